"""``hkgdb evaluate``."""

import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING, TypedDict, Unpack, overload

from hkgdb.api.graphs import graph_manifest
from hkgdb.core.errors import NotFoundError, StoreError
from hkgdb.core.selection import Selection
from hkgdb.database.catalogue import LoadedGraph, find_among, loaded_graphs, require_hierarchy
from hkgdb.database.connection import Database, connect
from hkgdb.database.evaluation import Evaluation, evaluate_graph
from hkgdb.database.properties import same_origin
from hkgdb.storage.stores import GRAPHS

if TYPE_CHECKING:
    from hkgdb.privacy.disclosure import SmallCounts

log = logging.getLogger(__name__)


class _Options(TypedDict, total=False):
    top_k: int | None
    threshold: float | None
    match_reference: bool
    fdr: float | None
    credit_related: bool
    by_disease: bool
    curve: bool
    edges: bool
    small_counts: "SmallCounts"


@overload
def evaluate(graph: str, reference: str, **options: Unpack[_Options]) -> Evaluation: ...
@overload
def evaluate(
    graph: str, reference: list[str] | tuple[str, ...] = (), **options: Unpack[_Options]
) -> list[Evaluation]: ...
def evaluate(
    graph: str,
    reference: str | Sequence[str] = (),
    *,
    top_k: int | None = None,
    threshold: float | None = None,
    match_reference: bool = False,
    fdr: float | None = None,
    credit_related: bool = False,
    by_disease: bool = False,
    curve: bool = False,
    edges: bool = False,
    small_counts: "SmallCounts" = "drop",
) -> Evaluation | list[Evaluation]:
    """Score a loaded graph against a loaded reference, in Cypher.

    reference:
        One name gives one evaluation. A list of names gives a list, and so does no name, which
        stands for every loaded reference.
    top_k, threshold, match_reference, fdr:
        Which edges count for precision, recall and F1; by default each disease's top 25.
    credit_related:
        Accept a symptom that is the parent or a child of the reference's.
    by_disease, curve, edges:
        Add the table of that name.
    small_counts:
        ``drop`` the tables' rows that rest on 1 to 10 patients of private records, or ``keep``
        them. The scores count every edge either way.
    """
    selection = Selection(top_k, threshold, match_reference, fdr)
    asked = {"by_disease": by_disease, "curve": curve, "edges": edges}
    details = [name for name, wanted in asked.items() if wanted]
    with connect() as db:
        loaded = loaded_graphs(db)
        _warn_if_outdated(find_among(loaded, graph))
        if credit_related:
            require_hierarchy(db, "--credit-related")
        names = [reference] if isinstance(reference, str) else reference
        evaluations = [
            evaluate_graph(
                db, graph, name, selection, credit_related=credit_related, details=details
            )
            for name in names or _references(loaded, graph)
        ]
        if details and small_counts != "keep":
            evaluations = [_through_the_gate(db, loaded, one) for one in evaluations]
    for one in evaluations:
        if not one.reference_edges:
            log.warning(
                "Nothing to score: %r has no edge between the diseases and symptoms that %r "
                "covers. Check that the two name their concepts alike.",
                one.reference,
                graph,
            )
    return evaluations[0] if isinstance(reference, str) else evaluations


def _through_the_gate(
    db: Database, loaded: list[LoadedGraph], evaluation: Evaluation
) -> Evaluation:
    for name in dict.fromkeys([evaluation.graph, evaluation.reference]):
        if find_among(loaded, name).provenance.private:
            from hkgdb.api.evaluation_tables import shareable_tables
            from hkgdb.database.reading import read_graph

            evaluation = shareable_tables(evaluation, read_graph(db, name))
    return evaluation


def _warn_if_outdated(loaded: LoadedGraph) -> None:
    if loaded.name not in GRAPHS.names():
        return
    try:
        if not same_origin(graph_manifest(loaded.name).provenance, loaded.provenance):
            log.warning("%r has changed since it was loaded. Run 'hkgdb load' again.", loaded.name)
    except StoreError as error:  # The scores need only what Neo4j holds.
        log.warning("%s", error)


def _references(loaded: list[LoadedGraph], graph: str) -> list[str]:
    names = [one.name for one in loaded if one.kind == "reference" and one.name != graph]
    if not names:
        raise NotFoundError("No reference is loaded. Run 'hkgdb load --reference starter'.")
    return names
