"""A disease-to-symptom graph: its edges, the concepts that it covers and its provenance."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from hkgdb.core.concepts import KINDS, GraphKind, Kind
from hkgdb.core.provenance import Provenance

if TYPE_CHECKING:  # Some commands are over before pandas would have loaded.
    import pandas as pd

    from hkgdb.core.arrays import Integers

LINK_COLUMNS = ["kind", "concept", "term", "predicate", "justification"]
COMORBIDITY_COLUMNS = ["disease", "other"]
AGE_GROUP_STARTS = (0, 2, 12, 21, 30, 45, 65)
PATIENT_GROUPS = [*(f"from age {age}" for age in AGE_GROUP_STARTS), "sex female", "sex male"]


def _no_rows(columns: Sequence[str] | None = None) -> pd.DataFrame:
    import pandas as pd

    return pd.DataFrame(columns=columns, dtype="str")


@dataclass(frozen=True, eq=False, kw_only=True)
class Graph:
    """Any further column of a table is a property that is stored, loaded and exported with it.

    edges:
        ``disease``, ``symptom``, ``importance``, ``rank``; one row per pair, as ``ranked`` leaves
        them. Importance is missing throughout where the source has no scores. Graphs learned
        here add ``cooccurrences``, the records that mention both ends.
    diseases, symptoms:
        ``name``: every concept covered, with edges or not. Graphs learned here add ``records``;
        imports add ``source_name`` and ``source_id``, as the file had them.
    links:
        ``LINK_COLUMNS``: the concept's name, an ontology term's CURIE, and the SKOS predicate
        and SEMAPV justification as CURIEs.
    comorbidities:
        ``COMORBIDITY_COLUMNS``: pairs of diseases that occur together.
    calibration:
        No rows, or a row per disease with what diagnosis needs: the log ratios of
        ``PATIENT_GROUPS``, and perhaps the terms of a probability. It stays in the workspace.
    """

    name: str
    kind: GraphKind
    edges: pd.DataFrame
    diseases: pd.DataFrame
    symptoms: pd.DataFrame
    provenance: Provenance
    links: pd.DataFrame = field(default_factory=partial(_no_rows, LINK_COLUMNS))
    comorbidities: pd.DataFrame = field(default_factory=partial(_no_rows, COMORBIDITY_COLUMNS))
    calibration: pd.DataFrame = field(default_factory=_no_rows)

    def concepts(self, kind: Kind) -> pd.DataFrame:
        return self.diseases if kind == "disease" else self.symptoms


def ranked(edges: pd.DataFrame) -> pd.DataFrame:
    """Edges by disease, the most important first, with ``rank`` from 1. Ties go by symptom name."""
    import numpy as np

    scores = edges.reindex(columns=["importance"]).to_numpy(float, na_value=np.nan)[:, 0]
    diseases, symptoms = (edges[kind].factorize(sort=True)[0] for kind in KINDS)
    order = np.lexsort((symptoms, -scores, diseases))
    ranks = np.arange(1, len(order) + 1) - np.searchsorted(diseases[order], diseases[order])
    first = ["disease", "symptom", "importance", "rank"]
    ordered = edges.take(order).reset_index(drop=True).assign(importance=scores[order], rank=ranks)
    return ordered[first + [column for column in ordered if column not in first]]


def positions(names: pd.Series, among: Iterable[str], key: Callable[[str], str] = str) -> Integers:
    """Where each name is, or -1. Names with the same ``key`` match."""
    import numpy as np

    places = {key(name): place for place, name in enumerate(among)}
    codes, distinct = names.factorize()
    return np.array([places.get(key(name), -1) for name in distinct.tolist()], np.intp)[codes]
