"""A statement's result as values that JSON can hold."""

from typing import Any

from neo4j import Result
from neo4j.graph import Node, Path, Relationship
from neo4j.spatial import Point

from hkgdb.database.connection import without_cycle_collection

_PLAIN_TYPES = {bool, int, float, str, type(None)}


@without_cycle_collection()
def result_columns(result: Result) -> dict[str, list[Any]]:
    """An empty result keeps its columns."""
    names = result.keys()
    rows = [tuple.__iter__(record) for record in result]  # A record's own iterator is slow.
    columns = list(zip(*rows, strict=True)) or [() for _ in names]
    return {name: _column(values) for name, values in zip(names, columns, strict=True)}


def _column(values: tuple[Any, ...]) -> list[Any]:
    plain = set(map(type, values)) <= _PLAIN_TYPES
    return list(values if plain else map(_plain, values))


def _plain(value: Any) -> Any:
    if type(value) in _PLAIN_TYPES:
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
