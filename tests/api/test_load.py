from dataclasses import replace

import pytest

import hkgdb
from hkgdb.core.provenance import Provenance, Score
from hkgdb.database.reading import read_graph
from hkgdb.storage.graphs import write_graph_file
from hkgdb.storage.stores import GRAPHS
from tests.database.graphs import assert_same_graph, graph_of

EDGES = "disease,symptom,importance\nasthma,wheezing,0.9\nasthma,cough,0.5\nblight,spots,0.1\n"


@pytest.fixture
def edges(tmp_path):
    path = tmp_path / "edges.csv"
    path.write_text(EDGES)
    return path


def store_learned(name):
    origin = Provenance(model="noisy_or", score=Score("probability"))
    graph = graph_of(name, [("asthma", "cough", 0.3)], provenance=origin)
    write_graph_file(graph, GRAPHS.place(name))
    return graph


def test_the_first_command_loads_the_built_in_graph_and_the_starter(neo4j, cli):
    first = cli("load", "--graph", "noisy_or_ed")
    assert "Loaded the built-in graph noisy_or_ed" in first.out
    assert "starter (model-labelled)" in first.out
    assert neo4j.browser is None or neo4j.browser in first.out
    again = cli("load", "--graph", "noisy_or_ed", "--json").json
    assert (again["changes"]["written"], again["starter_loaded"]) == (False, False)
    (overlap,) = again["overlap"]
    assert overlap["auprc"] > 3 * overlap["chance"]
    flu = ("query", "symptoms", "--param", "disease=flu")
    assert "first 25 rows" in cli(*flu).err
    assert not cli(*flu, "--param", "limit=3").err


def test_the_users_own_graph_takes_precedence(neo4j, cli, edges):
    hkgdb.load(reference="book", file=edges)
    store_learned("noisy_or_ed")
    out = cli("load", "--graph", "noisy_or_ed").out
    assert "Loaded your stored graph noisy_or_ed: 1 edge" in out
    assert "book" in out
    assert "starter" not in out


def test_an_import_accounts_for_every_row_and_is_kept(neo4j, cli, edges):
    edges.write_text(EDGES + "Asthma,Cough,0.5\n")
    out = cli("load", "--reference", "book", "--file", edges).out
    assert "Read 4 rows: 3 edges stored, 1 set aside." in out
    assert "line 5" in out
    assert "(1): blight" in out
    loaded = read_graph(neo4j, "book")
    assert_same_graph(replace(hkgdb.get_graph("book"), links=loaded.links), loaded)
    assert "disease" in set(loaded.links.kind)


def test_the_same_file_again_writes_nothing_and_a_new_score_replaces_the_old(neo4j, cli, edges):
    hkgdb.load(reference="book", file=edges)
    stored = GRAPHS.find("book").stat()
    assert "nothing was written" in cli("load", "--reference", "book", "--file", edges).out
    assert GRAPHS.find("book").stat().st_ino == stored.st_ino
    edges.write_text(EDGES.replace("0.9", "0.8"))
    assert (
        "0 added, 1 changed, 0 removed" in cli("load", "--reference", "book", "--file", edges).out
    )
    assert read_graph(neo4j, "book").edges.importance.tolist() == [0.8, 0.5, 0.1]


@pytest.mark.parametrize("last", ["gout,rash,NaN", "gout,rash,inf", "gout,,1", "asthma,cough,0.6"])
def test_a_bad_last_row_leaves_the_old_graph(neo4j, cli, edges, last):
    hkgdb.load(reference="book", file=edges)
    edges.write_text(EDGES.replace("0.9", "0.8") + last)
    refused = cli("load", "--reference", "book", "--file", edges)
    assert (refused.code, "line 5" in refused.err) == (1, True)
    for graph in (read_graph(neo4j, "book"), hkgdb.get_graph("book")):
        assert graph.edges.importance.tolist() == [0.9, 0.5, 0.1]


def test_a_file_overwrites_a_learned_graph_only_on_request(neo4j, cli, edges):
    learned = store_learned("mine")
    assert "--replace" in cli("load", "--reference", "mine", "--file", edges).err
    assert_same_graph(hkgdb.get_graph("mine"), learned)
    assert cli("load", "--reference", "mine", "--file", edges, "--replace").code == 0
    assert len(hkgdb.get_graph("mine").edges) == 3


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "either --graph"),
        (["--graph", "a", "--reference", "b"], "either --graph"),
        (["--graph", "noisy_or_e"], "Did you mean 'noisy_or_ed'"),
        (["--graph", " "], "empty"),
        (["--graph", "g", "--file", "absent.csv"], "no such file"),
        (["--reference", "ghkg"], "not public"),
    ],
)
def test_mistakes_get_a_remedy(neo4j, cli, words, message):
    refused = cli("load", *words)
    assert (refused.code, message in refused.err) == (1, True)


def test_the_published_graph_loads_whole(neo4j, cli, shared_data):
    graphs = shared_data / "graphs"
    hkgdb.load(reference="columbia", file=graphs / "columbia.tsv")
    loaded = hkgdb.load("bidmc_2017", file=graphs / "DerivedKnowledgeGraph_final.csv")
    stored = neo4j.read("MATCH ()-[e:HAS_SYMPTOM {graph: 'bidmc_2017'}]->() RETURN count(e) AS n")
    assert stored == [{"n": 3709}]
    assert loaded.overlap[0].auprc > 5 * loaded.overlap[0].chance


def test_loading_again_brings_a_new_synonym_to_browser(neo4j, edges, tmp_path):
    hkgdb.load(reference="book", file=edges)
    (tmp_path / "own.csv").write_text("kind,name,synonyms\ndisease,blight,black leaf\n")
    for _ in "a new concept", "a new synonym":
        hkgdb.extend_vocabulary(tmp_path / "own.csv")
        assert hkgdb.load(reference="book").changes.written
        (tmp_path / "own.csv").write_text("kind,name,synonyms\ndisease,blight,leaf rot\n")
    assert hkgdb.query("find", param={"text": "leaf rot"}).name.tolist() == ["blight"]


def test_an_import_says_which_names_the_vocabulary_changed(neo4j, cli, edges):
    edges.write_text("disease,symptom\nflu,fever\nblight,Cough\n")
    printed = cli("load", "--reference", "book", "--file", edges).out
    assert "Named as in the vocabulary (2): flu -> influenza, Cough -> cough" in printed


def test_a_loaded_graph_earns_credit_for_a_child_with_no_import(neo4j, cli, tmp_path):
    (tmp_path / "g.csv").write_text("disease,symptom\nasthma,productive cough\ngout,cough\n")
    (tmp_path / "r.csv").write_text("dx,link,sx\nasthma,shows,cough\nasthma,mimics,gout\n")
    columns = [
        w for pair in ("disease=dx", "symptom=sx", "predicate=link") for w in ("--column", pair)
    ]
    loaded = cli(
        "load", "--reference", "r", "--file", tmp_path / "r.csv", *columns, "--predicate", "shows"
    )
    assert (
        "Read 2 rows: 1 edge stored, 1 set aside.\n  1 row: the predicate is mimics" in loaded.out
    )
    assert hkgdb.load("g", file=tmp_path / "g.csv").overlap[0].recall == 0
    assert hkgdb.evaluate("g", "r", credit_related=True).recall == 1
