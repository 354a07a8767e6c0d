"""The graphs that Neo4j holds."""

from collections.abc import Iterable
from dataclasses import dataclass

import msgspec

from hkgdb.core.concepts import GraphKind
from hkgdb.core.errors import DamagedError, NotFoundError
from hkgdb.core.provenance import Provenance
from hkgdb.cypher.files import statement
from hkgdb.database.connection import Database
from hkgdb.database.properties import column_types, provenance_from
from hkgdb.database.schema import STORE_ID, Properties, own_nodes


@dataclass(frozen=True)
class LoadedGraph:
    """What a Graph node says. ``columns`` has each table's column names and types."""

    name: str
    kind: GraphKind
    edges: int
    diseases: int
    symptoms: int
    scored: bool
    columns: dict[str, dict[str, str]]
    provenance: Provenance

    @property
    def model_labelled(self) -> bool:
        return self.provenance.model_labelled


def loaded_graphs(db: Database) -> list[LoadedGraph]:
    """Learned graphs and references, by name."""
    graphs = (_loaded(**row) for id_, row in own_nodes(db).items() if id_ != STORE_ID)
    return sorted(graphs, key=lambda graph: graph.name)


def find_loaded(db: Database, name: str, option: str = "graph") -> LoadedGraph:
    """The loaded graph of this name. The error suggests ``hkgdb load --<option>``."""
    return find_among(loaded_graphs(db), name, option)


def find_among(loaded: Iterable[LoadedGraph], name: str, option: str = "graph") -> LoadedGraph:
    """As ``find_loaded``, without asking the server again."""
    graphs = {graph.name: graph for graph in loaded}
    if name not in graphs:
        refuse_absent_ghkg(name)
        remedy = f"Load it with 'hkgdb load --{option} {name}'."
        raise NotFoundError.among(f"loaded {option}", name, graphs, remedy)
    return graphs[name]


def refuse_absent_ghkg(name: str) -> None:
    """Explain why the papers' reference, if that is the absent ``name``, is not there."""
    if name.casefold() == "ghkg":
        raise NotFoundError(
            "Google's Health Knowledge Graph (GHKG) is not public, so hkgdb does not come with "
            "it. If you have a copy, run 'hkgdb load --reference ghkg --file FILE'. Otherwise "
            "load another reference under its own name, or use the model-labelled 'starter'."
        )


def require_hierarchy(db: Database, needed_by: str) -> None:
    """While nothing has a parent, relatives and roll-ups would be empty without a word."""
    if not db.read(statement("read/has_hierarchy")):
        raise NotFoundError(
            f"{needed_by} needs the parents of concepts, and Neo4j holds none. Load the graph "
            "again, which brings them. For concepts of your own, run 'hkgdb ontology import FILE'."
        )


def _loaded(node: Properties, dataset: Properties | None) -> LoadedGraph:
    plain = ("name", "kind", "edges", "diseases", "symptoms", "scored")
    try:
        return LoadedGraph(
            **{key: node[key] for key in plain},
            columns=column_types(node),
            provenance=provenance_from(node, dataset),
        )
    except (KeyError, TypeError, ValueError, msgspec.MsgspecError) as error:
        raise DamagedError(
            f"The node {node.get('id')!r} in Neo4j has been changed or damaged ({error}). "
            "Load that graph again."
        ) from error
