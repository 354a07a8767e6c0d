"""diagnose beside Resnik similarity, and rare_diseases against Orphanet.

python -m benchmarks.rare_diseases

The phenopackets are split by publication, five ways. A patient counts if the training folds have
the disease. The ranking's settings were chosen on another split of the same publications.
"""

import hashlib
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import hkgdb
from benchmarks.inputs.public import DATA
from benchmarks.workspace import new_workspace
from hkgdb.analysis.comparison import compare
from hkgdb.analysis.diagnosis.differential import Patient, scores
from hkgdb.analysis.diagnosis.profiles import Profiles
from hkgdb.core.records import Records
from hkgdb.loaders.graphs.graph_files import import_graph
from hkgdb.loaders.records.phenopackets import read_phenopackets
from hkgdb.vocabulary.current import current_vocabulary

STORE = DATA / "records/phenopackets/phenopacket_store.tar.xz"
FOLDS = 5


def folds(records: Records) -> np.ndarray:
    papers = {p.id: p.meta_data.external_references[0]["id"] for p in read_phenopackets(STORE)}
    digests = (
        hashlib.sha256(papers[id_].encode()).digest() for id_ in records.details["record_id"]
    )
    return np.array([digest[-1] % FOLDS for digest in digests])


def patients(records: Records) -> list[Patient]:
    present, absent = np.array(records.symptom_names), np.array(records.excluded_names)
    details = records.details.astype(object).where(records.details.notna(), None)
    rows = (
        records.symptoms.tolil().rows,
        records.excluded.tolil().rows,
        details["age"],
        details["sex"],
    )
    return [
        Patient(present[has].tolist(), absent[lacks].tolist(), age, sex)
        for has, lacks, age, sex in zip(*rows, strict=True)
    ]


def resnik(profiles: Profiles, patient: Patient) -> np.ndarray:
    """The mean, over the patient's terms, of the rarest ancestor that a disease shares."""
    best = []
    for name in patient.present:
        has = profiles.totals(profiles.chances, profiles.under(profiles.lineage(name))).T > 0
        best.append((has * -np.log(np.maximum(has.mean(axis=0), 1e-9))).max(axis=1))
    return np.mean(best, axis=0)


def held_out(records: Records, held: np.ndarray) -> pd.DataFrame:
    """Each patient's place of the true disease, by method. Ties share their mean place."""
    graph = hkgdb.learn(records.take(~held), min_disease_records=1, min_symptom_records=1)
    profiles, test = Profiles.of([graph], current_vocabulary()), records.take(held)
    test = test.take((test.diseases.sum(axis=1) == 1) & (test.symptoms.sum(axis=1) > 0))
    truths = pd.Index(profiles.diseases).get_indexer(
        np.array(test.disease_names)[test.diseases.indices]
    )
    return pd.DataFrame(
        {
            name: pd.Series(method(profiles, patient)).rank(ascending=False)[truth]
            for name, method in (("diagnose", scores), ("Resnik", resnik))
        }
        for patient, truth in zip(patients(test), truths, strict=True)
        if truth >= 0
    )


def against_orphanet(folder: Path) -> None:
    rows = pd.read_csv(DATA / "ontologies/phenotype.hpoa.gz", sep="\t", skiprows=4, dtype=str)
    file = folder / "orphanet.hpoa"
    rows[rows["database_id"].str.startswith("ORPHA")].to_csv(file, sep="\t", index=False)
    orphanet = import_graph(file, "orphanet", "reference", current_vocabulary()).graph
    silent = replace(hkgdb.get_dataset("rare"), excluded=None)
    blind = hkgdb.learn(silent, name="no_exclusions", min_disease_records=1, min_symptom_records=1)
    for graph in (hkgdb.get_graph("rare_diseases"), blind):
        pairs = compare(graph, orphanet)
        top = pairs.by_disease(10)[["precision", "recall"]].mean()
        print(
            f"{graph.name} against Orphanet, {len(pairs.diseases)} diseases: AUPRC "
            f"{pairs.auprc():.3f} (chance {pairs.known.mean():.3f}); top 10: precision "
            f"{top['precision']:.3f}, recall {top['recall']:.3f}"
        )


def main(*chosen: str) -> None:
    with new_workspace() as folder:
        mappings = [f"ontologies/mondo_exactmatch_{to}.sssom.tsv.gz" for to in ("omim", "orphanet")]
        hkgdb.extend_vocabulary([DATA / file for file in mappings])
        hkgdb.ingest(STORE, "rare", public=True)
        records = hkgdb.get_dataset("rare")
        numbers, results = folds(records), {}
        for fold in map(int, chosen or range(FOLDS)):
            results[f"fold {fold}"] = held_out(records, numbers == fold)
        for label, places in (*results.items(), ("together", pd.concat(results))):
            tops = {top: (places <= top).mean().round(3).to_dict() for top in (1, 10)}
            print(f"{label}, {len(places)} patients: top 1 {tops[1]}, top 10 {tops[10]}")
        against_orphanet(folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
