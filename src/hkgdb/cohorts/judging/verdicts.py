"""From several assessors' verdicts to one grade each, and how far the assessors agree."""

import pandas as pd

from hkgdb.cohorts.agreement import fleiss_kappa

GRADES = {0: "not_relevant", 1: "possibly_relevant", 2: "relevant"}
RULES = {"median": 0.5, "lowest": 0.0, "highest": 1.0}


def merged(verdicts: pd.DataFrame, rule: str) -> pd.DataFrame:
    """``topic``, ``patient_id`` and ``relevance``. A median between two grades is the lower."""
    grades = verdicts.groupby(["topic", "patient_id"], sort=False)["grade"]
    chosen = grades.quantile(RULES[rule], interpolation="lower")
    return chosen.astype(int).reset_index(name="relevance")


def concordance(verdicts: pd.DataFrame) -> dict[str, float | None]:
    """Over the patients with two or more verdicts. What is undefined is None.

    ``kappa`` is Fleiss's over the three grades; ``binary_kappa`` joins grades 1 and 2.
    """
    grades = verdicts.pivot(index=["topic", "patient_id"], columns="assessor", values="grade")
    shared = grades[grades.count(axis=1) > 1]
    values = {
        "judged": len(grades),
        "shared": len(shared),
        "disputed": int((shared.max(axis=1) != shared.min(axis=1)).sum()),
        "kappa": fleiss_kappa(shared) if len(shared) else None,
        "binary_kappa": fleiss_kappa(shared.clip(upper=1)) if len(shared) else None,
    }
    return {name: None if pd.isna(value) else value for name, value in values.items()}


def tallies(verdicts: pd.DataFrame) -> pd.DataFrame:
    """Each assessor's count of verdicts, in all and by grade."""
    counts = {name: verdicts["grade"] == grade for grade, name in GRADES.items()}
    table = pd.DataFrame({"judged": verdicts["grade"].notna(), **counts})
    return table.groupby(verdicts["assessor"]).sum().reset_index()
