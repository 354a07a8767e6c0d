"""The whole study of one dataset against one reference, as named tables."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import pandas as pd

from hkgdb.analysis.adjustment import adjusted_fit
from hkgdb.analysis.confounding import explanations
from hkgdb.analysis.diagnosis.accuracy import held_out_trial
from hkgdb.analysis.disease_scores import DiseaseScores
from hkgdb.analysis.fits import Variant
from hkgdb.analysis.robustness import BASELINE, Robustness
from hkgdb.core.errors import InputError
from hkgdb.core.graph import Graph
from hkgdb.core.progress import progress
from hkgdb.core.provenance import DatasetProvenance, Provenance
from hkgdb.core.records import Records
from hkgdb.models.learning import edge_table
from hkgdb.privacy.disclosure import disclosed
from hkgdb.privacy.tables import TableGate


@dataclass(frozen=True)
class Scope:
    """What the scores cover. ``outside`` counts the reference's edges that they do not."""

    diseases: int
    symptoms: int
    reference_edges: int
    outside: int
    chance: float


@dataclass(frozen=True, eq=False)
class Findings:
    """``unsupported`` says, for each table that is missing, why the data cannot support it.

    ``details`` are those of age and sex that the records have. If the tables are ``gated``, they
    lack what rests on few patients.
    """

    dataset: DatasetProvenance
    reference: str
    reference_provenance: Provenance
    scope: Scope
    top_k: int
    seed: int
    details: tuple[str, ...]
    gated: bool
    tables: dict[str, pd.DataFrame]
    unsupported: dict[str, str]

    @property
    def subject(self) -> str:
        """What was compared, with what a reader must know about each side."""
        dataset = self.dataset.name + " (simulated)" * self.dataset.simulated
        labelled = " (model-labelled)" * self.reference_provenance.model_labelled
        return f"{dataset} against {self.reference}{labelled}"


def run_study(robustness: Robustness, shown: Graph, top_k: int) -> Findings:
    """``shown`` is the lead model's graph, once it has passed the gate."""
    known, fits, reference = robustness.lead.known, robustness.fits, robustness.reference
    (diseases, symptoms), edges = known.shape, int(known.sum())
    gate = robustness.gate
    each = DiseaseScores(robustness.lead, shown, reference, gate, top_k)
    pairs = disclosed(fits.graph(Variant(BASELINE)), "drop" if gate.closed else "keep")
    trial = cache(lambda: held_out_trial(fits.records, fits.seed))
    makers: dict[str, Callable[[], pd.DataFrame]] = {
        "demographics": robustness.demographics,
        "curves": robustness.curves,
        "diseases": each.diseases,
        "flags": each.flags,
        "edges": each.edges,
        "subgroups": robustness.subgroups,
        "medians": robustness.medians,
        "units": robustness.units,
        "learning_curve": robustness.learning_curve,
        "comorbidities": lambda: _comorbid_pairs(shown),
        "faded_edges": lambda: _faded_edges(fits.records, pairs),
        "diagnosis": lambda: _rounded_shares(trial().accuracy(), gate),
        "calibration": lambda: trial().calibration(gate.closed),
    }
    tables, unsupported = {"models": robustness.model_scores()}, {}
    with progress("Working out the study's tables", len(makers)) as advance:
        for name, make in makers.items():
            try:
                tables[name] = make()
            except InputError as reason:
                unsupported[name] = str(reason)
            advance(1)
    return Findings(
        dataset=fits.records.provenance,
        reference=reference.name,
        reference_provenance=reference.provenance,
        scope=Scope(diseases, symptoms, edges, len(reference.edges) - edges, float(known.mean())),
        top_k=top_k,
        seed=fits.seed,
        details=tuple(d for d in ("age", "sex") if fits.records.details[d].notna().any()),
        gated=gate.closed,
        tables=tables,
        unsupported=unsupported,
    )


def _rounded_shares(table: pd.DataFrame, gate: TableGate) -> pd.DataFrame:
    shares = table.select_dtypes(float)
    return table.assign(**{name: gate.rounded(shares[name], table["records"]) for name in shares})


def _comorbid_pairs(shown: Graph) -> pd.DataFrame:
    bounds = {"ci_low": "odds_ratio_low", "ci_high": "odds_ratio_high"}
    return shown.comorbidities.rename(columns=bounds).drop(columns="p_value")


def _faded_edges(records: Records, pairs: Graph) -> pd.DataFrame:
    """Also those that fade so far that noisy-OR gives them no edge at all.

    ``pairs`` has an edge for each pair that occurs in the records and may be shown.
    """
    faded = explanations(records, adjusted_fit(records))
    columns = {
        "importance": faded.crude_importance,
        "adjusted_importance": faded.adjusted_importance,
        "explained_by": faded.explained_by,
    }
    edges = edge_table(records, faded.pairs, columns).merge(pairs.edges[["disease", "symptom"]])
    unnamed = set(records.disease_names).difference(pairs.diseases["name"])
    edges["explained_by"] = edges["explained_by"].mask(edges["explained_by"].isin(unnamed))
    table = edges[["disease", "symptom", *columns]].nlargest(len(edges), "importance")
    return table.rename(columns={"importance": "crude_importance"}).reset_index(drop=True)
