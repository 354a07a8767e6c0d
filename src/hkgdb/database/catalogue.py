"""The graphs that Neo4j holds."""

from dataclasses import dataclass

import msgspec

from hkgdb.core.errors import NotFoundError
from hkgdb.core.graph import GraphKind
from hkgdb.cypher.files import statement
from hkgdb.database.connection import Database
from hkgdb.database.schema import is_set_up


@dataclass(frozen=True)
class LoadedGraph:
    name: str
    kind: GraphKind
    edges: int
    diseases: int
    symptoms: int
    scored: bool
    model_labelled: bool
    created: str
    columns: str
    model: str | None = None


def loaded_graphs(db: Database) -> list[LoadedGraph]:
    """Learned graphs and references, by name."""
    rows = db.read(statement("read/graphs")) if is_set_up(db) else []
    graphs = [msgspec.convert(row["node"], LoadedGraph) for row in rows]
    return sorted(graphs, key=lambda graph: graph.name)


def find_loaded(db: Database, name: str, option: str = "graph") -> LoadedGraph:
    """The loaded graph of this name. The error suggests ``hkgdb load --<option>``."""
    graphs = {graph.name: graph for graph in loaded_graphs(db)}
    if name not in graphs:
        remedy = f"Load it with 'hkgdb load --{option} {name}'."
        raise NotFoundError.among(f"loaded {option}", name, graphs, remedy)
    return graphs[name]
