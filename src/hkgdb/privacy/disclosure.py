"""The gate for what leaves the workspace: nothing that rests on 1 to 10 private patients.

Nor does a number from which such a count follows, as a fraction or as a total less the parts that
are shown. What passes is never rounded or perturbed. docs/privacy.md states the rule's limits.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, get_args

import numpy as np

from hkgdb.core.arrays import Booleans, Floats, Integers
from hkgdb.core.concepts import KINDS, Kind
from hkgdb.core.errors import InputError, NotFoundError
from hkgdb.core.graph import Graph, ranked
from hkgdb.core.provenance import Provenance

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import ArrayLike

LARGEST_SMALL_COUNT = 10
COUNT_COLUMNS = ("records", "cooccurrences")

SmallCounts = Literal["drop", "keep"]
Counts = Floats | Integers

COUNTED_TABLES = ("edges", "diseases", "symptoms", "comorbidities")
# Boolean columns of a private graph's tables, true where the row, or its leak, may not leave.
MARK, LEAK_MARK = "withheld", "leak_withheld"


def is_small(counts: ArrayLike) -> Booleans:
    """Which counts are from 1 to 10. Zero and missing counts are not."""
    values = np.asarray(counts, dtype=float)
    return (values >= 1) & (values <= LARGEST_SMALL_COUNT)


def check_rule(small_counts: SmallCounts) -> None:
    if small_counts not in get_args(SmallCounts):
        raise NotFoundError.among("rule for small counts", small_counts, get_args(SmallCounts))


def hidden_parts(records: ArrayLike, patients: ArrayLike, total: float) -> Booleans:
    """Which parts of ``total`` records stay in: those of few patients, and one to cover for them.

    >>> hidden_parts([40, 30, 66], [2, 30, 66], total=136).tolist()
    [True, True, False]
    """
    counts, fewest = np.asarray(records, dtype=float), np.asarray(patients, dtype=float)
    hidden = (is_small(fewest) & (counts > 0)) | is_small(total - counts)
    return hidden | cover(hidden, counts, fewest, np.zeros(len(counts), int), np.array([total]))


def cover(
    hidden: Booleans, counts: Counts, fewest: Counts, groups: Integers, totals: Counts
) -> Booleans:
    """The least shown part of each group whose total, less its shown parts, is small.

    That remainder is counted in records, and again with each hidden part at its ``fewest``
    patients. Parts that add up to more than their total overlap, and leave no remainder.
    """

    def less(parts: Counts) -> Counts:
        return totals - np.bincount(groups, parts, len(totals))

    remainders = [less(counts - hidden * size) for size in (counts, np.fmin(counts, fewest))]
    exposed = is_small(remainders).any(axis=0) & (less(counts) >= 0)
    candidates = np.flatnonzero(~hidden & (counts > 0) & exposed[groups])
    candidates = candidates[np.argsort(counts[candidates], kind="stable")]
    chosen = np.zeros_like(hidden)
    chosen[candidates[np.unique(groups[candidates], return_index=True)[1]]] = True
    return chosen


def disclosed(graph: Graph, small_counts: SmallCounts = "drop") -> Graph:
    """The graph as it may leave the workspace. Its provenance says whether anything may be absent.

    Under ``keep`` it is whole, and so is one that is not of private records.
    """
    check_rule(small_counts)
    origin = graph.provenance
    if origin.private and small_counts == "drop":
        graph = _without_marked(graph)
    rule = small_counts if origin.private else origin.small_counts or "keep"
    marks = [MARK, LEAK_MARK] if origin.private else []
    tables = {
        name: getattr(graph, name).drop(columns=marks, errors="ignore") for name in COUNTED_TABLES
    }
    provenance = replace(graph.provenance, small_counts=rule, patients=None)
    return replace(graph, provenance=provenance, **tables)


def without_concepts(graph: Graph, names: Mapping[Kind, Collection[str]]) -> Graph:
    """The graph with no trace of these concepts."""
    if not any(map(len, names.values())):
        return graph
    diseases, symptoms = (list(names[kind]) for kind in KINDS)
    edges, pairs, links = graph.edges, graph.comorbidities, graph.links
    if "explained_by" in edges:
        edges = edges.assign(
            explained_by=edges.explained_by.mask(edges.explained_by.isin(diseases))
        )
    gone, settings = {*diseases, *symptoms}, dict(graph.provenance.settings)
    if "chosen" in settings:
        settings["chosen"] = {k: v for k, v in settings["chosen"].items() if k not in gone}
    unnamed = graph.diseases["name"].isin(diseases).to_numpy()
    unlinked = [(links.kind == kind) & links.concept.isin(list(names[kind])) for kind in KINDS]
    return replace(
        graph,
        edges=_without_edges(edges, edges.disease.isin(diseases) | edges.symptom.isin(symptoms)),
        diseases=_without(graph.diseases, unnamed),
        symptoms=_without(graph.symptoms, graph.symptoms["name"].isin(symptoms)),
        links=_without(links, np.any(unlinked, axis=0)),
        comorbidities=_without(pairs, pairs.disease.isin(diseases) | pairs.other.isin(diseases)),
        calibration=_without(graph.calibration, unnamed[: len(graph.calibration)]),
        provenance=replace(graph.provenance, settings=settings),
    )


def _without_marked(graph: Graph) -> Graph:
    if graph.provenance.patients is None:
        raise InputError(
            f"{graph.name!r} does not say how many patients stand behind its edges, and the "
            "records that it was learned from are not in this workspace. Learn it again, or load "
            "its file again. --small-counts keep writes it whole, for you alone."
        )
    symptoms = graph.symptoms
    if "leak" in symptoms:
        symptoms = symptoms.assign(leak=symptoms["leak"].mask(_marked(symptoms, LEAK_MARK)))
    shown = replace(
        graph,
        edges=_without_edges(graph.edges, _marked(graph.edges)),
        symptoms=symptoms,
        comorbidities=_without(graph.comorbidities, _marked(graph.comorbidities)),
        provenance=_with_safe_totals(graph.provenance),
    )
    concepts = {kind: graph.concepts(kind) for kind in KINDS}
    return without_concepts(shown, {k: t["name"][_marked(t)] for k, t in concepts.items()})


def _marked(table: pd.DataFrame, mark: str = MARK) -> Booleans:
    """A row that was added since, and so has no mark, stays in too."""
    return table.reindex(columns=[mark])[mark].astype("boolean").to_numpy(bool, na_value=True)


def _with_safe_totals(origin: Provenance) -> Provenance:
    """Beside the records that a filter kept, the dataset's would show how few it left out."""
    few = bool(is_small(origin.patients or 0))
    if origin.dataset and (few or origin.dataset.records != origin.records):
        origin = replace(origin, dataset=replace(origin.dataset, records=0))
    return replace(origin, records=None) if few else origin


def _without_edges(edges: pd.DataFrame, hidden: Booleans) -> pd.DataFrame:
    """Ranks close up, since a gap would place the missing score between its neighbours'."""
    return ranked(edges[~hidden]) if hidden.any() else edges


def _without(table: pd.DataFrame, hidden: Booleans) -> pd.DataFrame:
    return table[~hidden].reset_index(drop=True)
