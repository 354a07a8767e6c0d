"""``hkgdb load``. What needs pandas is imported once the server is on its way."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from hkgdb.core.concepts import GraphKind
from hkgdb.core.errors import InputError
from hkgdb.database.connection import launch
from hkgdb.storage.files import StrPath
from hkgdb.storage.home import file_name

if TYPE_CHECKING:
    from hkgdb.api.load_steps import Loaded


def load(
    graph: str | None = None,
    *,
    reference: str | None = None,
    file: StrPath | None = None,
    replace: bool = False,
    columns: Mapping[str, str] | None = None,
    predicate: str | Sequence[str] = (),
) -> "Loaded":
    """Put one graph into Neo4j, in place of any of that name, all or nothing.

    graph, reference:
        The name of a learned graph, or of a reference. Give one of the two.
    file:
        Import the graph from this file, and store it in the workspace too. Without a file, the
        workspace's graph of that name is loaded, or else the built-in one.
    replace:
        Let the file take the place of a graph that was learned in this workspace.
    columns:
        Your table's names for our columns, such as ``{"disease": "Condition"}``.
    predicate:
        The predicates whose rows are edges. By default, the usual ones for "has the symptom".
    """
    name = reference if graph is None else graph
    if name is None or (graph is not None and reference is not None):
        raise InputError("Give either --graph NAME or --reference NAME.")
    file_name(name)
    if file is None and (columns or predicate):
        raise InputError("--column and --predicate say how to read a file. Give it with --file.")
    # What was exported to g.kgx lies in two files that are named after it.
    if file is not None and not (Path(file).exists() or ".kgx" in Path(file).suffixes):
        raise InputError.at(file, None, "there is no such file.")
    launch()
    from hkgdb.api.load_steps import load_file, load_stored

    if file is None:
        return load_stored(name)
    kind: GraphKind = "reference" if graph is None else "learned"
    predicates = [predicate] if isinstance(predicate, str) else predicate
    return load_file(Path(file), name, kind, replace, columns, predicates)
