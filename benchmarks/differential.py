"""How often diagnose ranks the right disease high: python -m benchmarks.differential

A ranked disease is right if it is the answer, a subtype of it, or else the core concept that the
answer counts for. Both sets served to choose the
ranking's settings, so these are figures of development.
"""

import json
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import hkgdb
from benchmarks.inputs.public import DATA, NHAMCS
from benchmarks.workspace import new_workspace
from hkgdb.analysis.diagnosis.differential import Patient, scores
from hkgdb.analysis.diagnosis.presentation import Reader
from hkgdb.analysis.diagnosis.profiles import Profiles
from hkgdb.annotation.annotator import Annotator
from hkgdb.vocabulary.current import current_vocabulary

SOURCES = (["us_visits", "starter"], ["us_visits"], ["starter"], ["noisy_or_ed"])
VISITS_PER_DISEASE = 3

Case = tuple[Patient | None, Collection[str]]


def right_diseases(profiles: Profiles, answers: Collection[str]) -> np.ndarray:
    vocabulary, accepted = profiles.vocabulary, list(answers)
    for key in (("disease", name) for name in answers):
        accepted += [one.name for one in vocabulary.descendants(key)]
        if key[1] not in profiles.diseases:
            accepted += [one.name for one in vocabulary.ancestors(key) if one.core][:1]
    return np.isin(profiles.diseases, accepted)


def place(profiles: Profiles, patient: Patient | None, answers: Collection[str]) -> float:
    """That of the first right disease, from 1. Ties count against it."""
    right = right_diseases(profiles, answers)
    if patient is None or not right.any():
        return np.inf
    totals = scores(profiles, patient)
    return 1 + (totals[~right] >= totals[right].max()).sum()


def vignettes(profiles: Profiles) -> list[Case]:
    """Semigran's 45, as written. One with no symptom or no answer that hkgdb knows is a miss."""
    reader, annotator, cases = Reader(profiles), Annotator(profiles.vocabulary), []
    for line in (DATA / "diagnosis/semigran_vignettes.jsonl").read_text("utf-8").splitlines():
        case = json.loads(line)
        found = annotator.texts([case["correct_diagnosis"]]).concepts
        try:
            patient = reader.patient([case["case_description"]])[0]
        except hkgdb.InputError:
            patient = None
        cases.append((patient, [name for kind, name in found if kind == "disease"]))
    return cases


def first_listed() -> list[Case]:
    """Emergency visits with two symptoms or more, and a few for each first diagnosis."""
    table = pd.read_csv(DATA / NHAMCS, dtype=str).drop(columns=[f"DIAG{n}" for n in "2345"])
    reasons = table.filter(like="RFV")
    table[list(reasons)] = reasons.where(reasons.apply(lambda codes: codes.str[0] == "1"), "-9")
    with TemporaryDirectory() as folder:
        table[table["YEAR"] >= "2020"].to_csv(Path(folder) / "first.csv", index=False)
        hkgdb.ingest(Path(folder) / "first.csv", "first", replace=True)
    records = hkgdb.get_dataset("first")
    records = records.take((records.diseases.sum(axis=1) == 1) & (records.symptoms.sum(axis=1) > 1))
    visits = records.details.assign(
        answer=np.array(records.disease_names)[records.diseases.indices]
    )
    visits["present"] = np.split(
        np.array(records.symptom_names)[records.symptoms.indices], records.symptoms.indptr[1:-1]
    )
    visits = visits[visits["answer"].isin(current_vocabulary().names("disease"))]
    return [
        (Patient(list(visit.present), [], visit.age, visit.sex), [visit.answer])
        for visit in visits.groupby("answer").head(VISITS_PER_DISEASE).itertuples()
    ]


def main() -> None:
    visits = first_listed()
    for names in SOURCES:
        profiles = Profiles.of([hkgdb.get_graph(name) for name in names], current_vocabulary())
        for label, cases in (("vignettes", vignettes(profiles)), ("visits", visits)):
            places = np.array([place(profiles, *case) for case in cases])
            tops = ", ".join(f"top {top} {np.mean(places <= top):.3f}" for top in (1, 5, 10))
            print(f"{' and '.join(names)}, {len(cases)} {label}: {tops}")


if __name__ == "__main__":
    with new_workspace():
        main()
