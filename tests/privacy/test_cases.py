"""Small files that once leaked, from ingest to export."""

from pathlib import Path

import pandas as pd
import pytest

import hkgdb

CASES = Path(__file__).parent / "cases"
ONE_DISEASE = Path(__file__).parents[1] / "analysis" / "one_disease_small_counts.csv"


@pytest.mark.parametrize("model", ["noisy_or", "frequency"])
def test_edges_of_few_patients_are_in_no_file_unless_the_records_are_public(model, tmp_path):
    def exported(public):
        hkgdb.ingest(ONE_DISEASE, dataset="d", public=public, replace=True)
        graph = hkgdb.learn("d", model, name="g", out=tmp_path / "learned.csv")
        hkgdb.export("g", tmp_path / "exported.csv", all_edges=True)
        files = (pd.read_csv(tmp_path / f"{name}.csv") for name in ("learned", "exported"))
        return len(graph.edges), [sorted(table["cooccurrences"]) for table in files]

    assert exported(public=False)[1] == [[120, 150, 200]] * 2
    edges, (learned, sent) = exported(public=True)
    assert (len(learned), learned[:4], sent) == (edges, [1, 2, 3, 7], learned)


def test_one_patients_words_reach_neither_neo4j_nor_a_file(cli, neo4j, tmp_path):
    out = tmp_path / "g.ttl"
    outcomes = [
        cli("ingest", CASES / "one_patients_words.csv", "--dataset", "d"),
        cli("learn", "--dataset", "d", "--name", "g", "--model", "frequency"),
        cli("load", "--graph", "g"),
        cli("export", "--graph", "g", "--out", out, "--small-counts", "keep", "--all-edges"),
    ]
    assert [outcome.code for outcome in outcomes] == [0] * 4
    assert "Left out 1 of your own concept names" in outcomes[1].err
    nodes = neo4j.read("MATCH (node) RETURN properties(node)")
    assert "wheezing" in out.read_text()
    assert "mrn 4471" not in f"{outcomes}{nodes}{out.read_text()}".lower()
