"""The whole study of one dataset against one reference, as named tables."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import pandas as pd

from hkgdb.analysis.confounded_edges import Confounding
from hkgdb.analysis.diagnosis.accuracy import held_out_trial
from hkgdb.analysis.fits import Variant
from hkgdb.analysis.robustness import LEAD_MODEL, Robustness
from hkgdb.core.errors import InputError
from hkgdb.core.progress import progress
from hkgdb.core.provenance import DatasetProvenance, Provenance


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
    """``unsupported`` says, for each table that is missing, why the data cannot support it."""

    dataset: DatasetProvenance
    reference: str
    reference_provenance: Provenance
    scope: Scope
    top_k: int
    seed: int
    tables: dict[str, pd.DataFrame]
    unsupported: dict[str, str]

    @property
    def subject(self) -> str:
        """What was compared, with what a reader must know about each side."""
        dataset = self.dataset.name + " (simulated)" * self.dataset.simulated
        labelled = " (model-labelled)" * self.reference_provenance.model_labelled
        return f"{dataset} against {self.reference}{labelled}"


def run_study(robustness: Robustness) -> Findings:
    known, fits, reference = robustness.lead.known, robustness.fits, robustness.reference
    (diseases, symptoms), edges = known.shape, int(known.sum())
    confounding = Confounding(fits.graph(Variant(LEAD_MODEL)), fits.records)
    trial = cache(lambda: held_out_trial(fits.records, fits.seed))
    makers: dict[str, Callable[[], pd.DataFrame]] = {
        "demographics": robustness.demographics,
        "curves": robustness.curves,
        "diseases": robustness.diseases,
        "flags": robustness.flags,
        "edges": robustness.edges,
        "subgroups": robustness.subgroups,
        "medians": robustness.medians,
        "units": robustness.units,
        "learning_curve": robustness.learning_curve,
        "comorbidities": confounding.comorbidities,
        "faded_edges": confounding.faded_edges,
        "diagnosis": lambda: trial().accuracy(),
        "calibration": lambda: trial().calibration(),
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
        top_k=robustness.top_k,
        seed=fits.seed,
        tables=tables,
        unsupported=unsupported,
    )
