"""The built-in graph and the published BIDMC graph against the public references.

python -m benchmarks.references
"""

from dataclasses import replace

import hkgdb
from benchmarks.inputs.public import DATA
from benchmarks.workspace import new_workspace
from hkgdb.analysis.comparison import compare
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
    graph, columbia = hkgdb.get_graph("noisy_or_ed"), hkgdb.get_graph("columbia")
    listed = graph.symptoms[graph.symptoms["name"].isin(columbia.symptoms["name"])]
    narrow = compare(replace(graph, symptoms=listed), columbia)
    print(f"On the {len(narrow.symptoms)} symptoms that Columbia lists: AUPRC {narrow.auprc():.3f}")


if __name__ == "__main__":
    with new_workspace():
        main()
