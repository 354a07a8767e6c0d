"""A loaded graph scored against a loaded reference. ``cypher/evaluation`` does the arithmetic."""

from collections.abc import Collection
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING

from hkgdb.core.selection import DEFAULT_TOP_K, Selection, check_selection
from hkgdb.cypher.files import statement
from hkgdb.database.catalogue import find_among, loaded_graphs
from hkgdb.database.connection import Database, Row
from hkgdb.database.schema import holding

if TYPE_CHECKING:
    import pandas as pd

_COUNTS = ["chosen", "shared", "extra", "missed", "reference_edges", "out_of_scope"]
_DETAILS = {
    "by_disease": ["disease", "precision", "recall", "f1", *_COUNTS],
    "curve": ["threshold", "pairs", "precision", "recall"],
    "edges": ["disease", "symptom", "status", "importance", "rank"],
}


@dataclass(frozen=True, kw_only=True, eq=False)
class Evaluation:
    """The scope is ``diseases`` x ``symptoms``. Scores are None if the reference has no edge in it.

    The ``chosen`` edges are ``shared`` or ``extra``. Of the ``reference_edges`` in scope some are
    ``missed``; the reference has ``out_of_scope`` more. ``chance`` is the precision of a random
    choice, and the AUPRC of a graph that ranks all pairs alike. The tables are there on request.
    """

    graph: str
    reference: str
    reference_model_labelled: bool
    selection: str
    credit_related: bool
    precision: float | None
    recall: float | None
    f1: float | None
    auprc: float | None
    chance: float | None
    chosen: int
    shared: int
    extra: int
    missed: int
    reference_edges: int
    out_of_scope: int
    diseases: int
    symptoms: int
    by_disease: "pd.DataFrame | None" = None
    curve: "pd.DataFrame | None" = None
    edges: "pd.DataFrame | None" = None


def evaluate_graph(
    db: Database,
    graph: str,
    reference: str,
    selection: Selection,
    *,
    credit_related: bool = False,
    details: Collection[str] = (),
) -> Evaluation:
    """With no rule, each disease's top 25 edges count. Edges without importances have no top."""
    with holding(db, graph, reference):
        loaded = loaded_graphs(db)
        scored, known = find_among(loaded, graph), find_among(loaded, reference, "reference")
        check_selection(graph, selection, scored.columns["edges"], scored.scored)
        if selection.top_k or not selection.rules:
            selection = Selection((selection.top_k or DEFAULT_TOP_K) if scored.scored else None)
        parameters = asdict(selection)
        parameters |= {"graph": graph, "reference": reference, "credit_related": credit_related}
        # A load changes the statistics, and planning again takes longer than scoring. Only the
        # search for relatives depends on them: hints fix the rest of the plan.
        options = "" if credit_related else "CYPHER replan=skip\n"
        (summary,) = db.read(options + statement("evaluation/summary"), **parameters)
        tables = {
            name: _table(name, db.read(statement(f"evaluation/{name}"), **parameters))
            for name in _DETAILS
            if name in details
        }
    return Evaluation(
        graph=graph,
        reference=reference,
        reference_model_labelled=known.model_labelled,
        selection=_in_words(selection),
        credit_related=credit_related,
        **summary,
        **tables,
    )


def _table(name: str, rows: list[Row]) -> "pd.DataFrame":
    import pandas as pd

    table = pd.DataFrame(rows, columns=_DETAILS[name])
    return table.astype({"importance": float, "rank": "Int64"}) if name == "edges" else table


def _in_words(selection: Selection) -> str:
    if selection.top_k is not None:
        return f"top {selection.top_k} per disease"
    if selection.threshold is not None:
        return f"importance at least {selection.threshold}"
    if selection.fdr is not None:
        return f"q_value at most {selection.fdr}"
    return "as many per disease as the reference has" if selection.match_reference else "all edges"
