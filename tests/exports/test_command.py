"""``hkgdb export`` against real Neo4j."""

import pandas as pd
import pytest

from hkgdb import export
from hkgdb.database.connection import connect
from hkgdb.database.server import LocalServer
from hkgdb.database.writing import write_graph
from hkgdb.loaders.graphs.rdf import read_rdf
from tests.exports.graphs import assert_same_content, awkward_graph, full_graph, reference_graph

AWKWARD = awkward_graph()


@pytest.fixture(scope="module", autouse=True)
def loaded(module_neo4j):
    with connect() as db:
        for graph in (full_graph(), AWKWARD, reference_graph()):
            write_graph(db, graph)


@pytest.mark.parametrize("graph", [full_graph(), AWKWARD], ids=["full", "awkward"])
def test_a_graph_comes_out_of_neo4j_as_it_went_in(cli, tmp_path, graph):
    out = tmp_path / "new" / "graph.ttl"
    result = cli("export", "--graph", graph.name, "--out", out, "--json").json
    assert result == {
        "graphs": [graph.name],
        "format": "turtle",
        "files": [str(out)],
        "edges": len(graph.edges),
        "edges_withheld": 0,
        "edges_unsupported": 0,
        "small_counts": "drop",
    }
    assert_same_content(read_rdf(out), graph)
    assert out.read_bytes() == export(graph, tmp_path / "direct.ttl").files[0].read_bytes()


@pytest.mark.parametrize(
    ("options", "symptoms"),
    [
        ([], ["wheezing", "cough", "cough", "fever"]),
        (["--top-k", 1], ["wheezing", "cough"]),
        (["--threshold", 0.1], ["cough", "fever"]),
        (["--fdr", 0.001], ["fever"]),
        (["--match-reference", "--reference", "textbook"], ["wheezing", "cough"]),
    ],
)
def test_edges_are_chosen_as_in_evaluate(cli, tmp_path, options, symptoms):
    outcome = cli("export", "--graph", "clinic", "--out", tmp_path / "g.csv", *options)
    assert f"Wrote {len(symptoms)} edges of clinic" in outcome.out
    assert pd.read_csv(tmp_path / "g.csv").symptom.tolist() == symptoms


def test_several_graphs_go_into_one_file_and_load_again(cli, tmp_path):
    out = tmp_path / "all.nq"
    assert cli("export", "--graph", "clinic", "--graph", "textbook", "--out", out).code == 0
    assert cli("load", "--reference", "textbook", "--file", out, "--json").json["edges"] == 3
    assert cli("export", "--graph", "textbook", "--out", tmp_path / "again.ttl").code == 0
    assert read_rdf(tmp_path / "again.ttl").edges.equals(reference_graph().edges)


def test_the_format_option_wins_over_the_suffix(cli, tmp_path):
    cli("export", "--graph", "textbook", "--out", tmp_path / "g.txt", "--format", "N-Triples")
    assert (tmp_path / "g.txt").read_text().startswith("<https://hkgdb.example/graph/textbook> ")


def test_a_stored_graph_gives_the_same_file_as_when_it_is_loaded(cli, tmp_path, monkeypatch):
    def exported(*options):
        outcome = cli("export", "--graph", "starter", "--out", tmp_path / "g.nt", *options)
        assert outcome.code == 0, outcome.err
        return (tmp_path / "g.nt").read_text()

    stored = exported()
    with monkeypatch.context() as without_server:
        without_server.delenv("NEO4J_URI")
        assert exported() == stored
        assert not LocalServer().home.exists()
    cli("load", "--reference", "starter")
    assert exported() == stored
    with connect() as db:
        db.write("MATCH (:Disease {name: 'gout'})-[edge]->(:Symptom) DELETE edge")
    assert len(exported()) < len(stored)
    assert exported("--stored") == stored


def test_an_unknown_graph_is_one_line_and_no_file(cli, tmp_path):
    outcome = cli("export", "--graph", "clinik", "--out", tmp_path / "g.ttl")
    assert (outcome.code, len(outcome.err.splitlines())) == (1, 1)
    assert "Did you mean 'clinic'?" in outcome.err
    assert not (tmp_path / "g.ttl").exists()
