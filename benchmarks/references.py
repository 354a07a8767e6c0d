"""The built-in graph and the published BIDMC graph against the public references."""

import hkgdb
from benchmarks.load import in_new_workspace
from benchmarks.nhamcs import DATA
from hkgdb.cli.output import show_table

REFERENCES = {"columbia": "columbia.xlsx", "disease_ontology": "doid_disease_symptom.tsv"}
COLUMNS = ["graph", "reference", "diseases", "symptoms", "reference_edges"]


def main() -> None:
    for name, file in REFERENCES.items():
        hkgdb.load(reference=name, file=DATA / "graphs" / file)
    hkgdb.load(reference="starter")
    published = DATA / "graphs" / "DerivedKnowledgeGraph_final.csv"
    overlap = hkgdb.load("noisy_or_ed").overlap + hkgdb.load("bidmc_2017", file=published).overlap
    show_table(list(map(vars, overlap)), [*COLUMNS, "precision", "recall", "f1", "auprc", "chance"])


if __name__ == "__main__":
    in_new_workspace(main)
