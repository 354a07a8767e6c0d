"""A statement's result as a data frame of values that JSON can hold."""

from typing import Any

import pandas as pd
from neo4j import Result
from neo4j.graph import Node, Path, Relationship
from neo4j.spatial import Point

_COLUMN_TYPES = {bool: "boolean", int: "Int64", float: "Float64", str: "str"}


def result_frame(result: Result) -> pd.DataFrame:
    """Whole numbers stay whole where some are missing, and an empty result keeps its columns."""
    names = result.keys()
    columns = list(zip(*result, strict=True)) or [() for _ in names]
    return pd.DataFrame({name: _column(v) for name, v in zip(names, columns, strict=True)})


def _column(values: tuple[Any, ...]) -> pd.Series:
    types = set(map(type, values)) - {type(None)}
    if len(types) == 1 and (dtype := _COLUMN_TYPES.get(types.pop())):
        return pd.Series(values, dtype=dtype)
    return pd.Series(list(map(_plain, values)), dtype=object)


def _plain(value: Any) -> Any:
    if value is None or type(value) in _COLUMN_TYPES:
        return value
    if isinstance(value, Node | Relationship | Path):
        return _element(value)
    if hasattr(value, "iso_format"):  # Dates, times and durations, to the nanosecond.
        return value.iso_format()
    if isinstance(value, Point):
        return {"srid": value.srid, "coordinates": list(value)}
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | bytes | bytearray):
        return list(map(_plain, value))
    return value.to_native() if hasattr(value, "to_native") else str(value)


def _element(element: Node | Relationship | Path) -> dict[str, Any]:
    if isinstance(element, Path):
        return {
            "nodes": list(map(_element, element.nodes)),
            "relationships": list(map(_element, element.relationships)),
        }
    if isinstance(element, Node):
        identity: dict[str, Any] = {"labels": sorted(element.labels)}
    else:
        start, end = (node.element_id for node in element.nodes if node is not None)
        identity = {"type": element.type, "start": start, "end": end}
    return {"element_id": element.element_id, **identity, "properties": _plain(dict(element))}
