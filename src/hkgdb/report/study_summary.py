"""The study's findings in plain sentences."""

from collections.abc import Callable

import pandas as pd

from hkgdb.analysis.robustness import LEAD_MODEL
from hkgdb.analysis.study import Findings
from hkgdb.core.errors import listing


def summary(findings: Findings) -> list[str]:
    return [
        tell(findings.tables[name]) for name, tell in _SENTENCES.items() if name in findings.tables
    ]


def _models(scores: pd.DataFrame) -> str:
    best, lead = scores.iloc[0], scores[scores["model"] == LEAD_MODEL].iloc[0]
    text = (
        f"{best['model']} scores highest: AUPRC {best['auprc']:.3f} (95% interval "
        f"{best['auprc_low']:.3f} to {best['auprc_high']:.3f}); chance is {best['chance']:.3f}."
    )
    if best["model"] != LEAD_MODEL:
        text += f" {LEAD_MODEL} scores {lead['auprc']:.3f}."
    others = scores[scores["model"] != LEAD_MODEL]
    return f"{text} Compared with {LEAD_MODEL}: {_verdicts(others)}."


def _demographics(scores: pd.DataFrame) -> str:
    return f"With age and sex as inputs: {_verdicts(scores)}."


def _verdicts(scores: pd.DataFrame) -> str:
    """Models by whether the paired interval of their difference leaves out zero."""
    better, worse = scores["difference_low"] > 0, scores["difference_high"] < 0
    groups = {"better": better, "no clear difference": ~better & ~worse, "worse": worse}
    return "; ".join(
        f"{verdict} for {listing(scores['model'][rows])}"
        for verdict, rows in groups.items()
        if rows.any()
    )


def _flags(shares: pd.DataFrame) -> str:
    row = shares.set_index("flag").loc["any"]
    size = int(row["diseases_per_group"])
    return (
        f"Of the {size} diseases learned best, {row['best']:.0%} have unusual records (few, "
        f"crowded, or of one age or sex); of the {size} learned worst, {row['worst']:.0%}."
    )


def _range_by(column: str, groups: str) -> Callable[[pd.DataFrame], str]:
    def tell(scores: pd.DataFrame) -> str:
        lead = scores[scores["model"] == LEAD_MODEL].set_index(column)["auprc"]
        return (
            f"Across {groups}, {LEAD_MODEL} ranges from {lead.min():.3f} ({lead.idxmin()}) "
            f"to {lead.max():.3f} ({lead.idxmax()})."
        )

    return tell


def _learning_curve(scores: pd.DataFrame) -> str:
    half, whole = scores.loc[scores["model"] == LEAD_MODEL, "auprc"].iloc[-2:]
    return f"On half of the records, {LEAD_MODEL} scores {half:.3f}, against {whole:.3f} on all."


def _faded_edges(edges: pd.DataFrame) -> str:
    return (
        f"{len(edges):,} associations of a disease with a symptom fade once the other diseases, "
        "age and sex are accounted for."
    )


def _diagnosis(accuracy: pd.DataFrame) -> str:
    learned, plain = accuracy["top_3"]
    return (
        f"From the symptoms of a held-out record, {LEAD_MODEL} has one of its diseases in the top "
        f"three {learned:.0%} of the time; the three commonest diseases would get {plain:.0%}."
    )


_SENTENCES = {
    "models": _models,
    "demographics": _demographics,
    "flags": _flags,
    "subgroups": _range_by("subgroup", "age brackets and sexes"),
    "units": _range_by("unit", "units"),
    "learning_curve": _learning_curve,
    "faded_edges": _faded_edges,
    "diagnosis": _diagnosis,
}
