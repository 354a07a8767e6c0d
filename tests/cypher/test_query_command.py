import subprocess
import sys

import pytest

from hkgdb.cypher.files import statement
from hkgdb.database.writing import write_graph
from tests.database.graphs import graph_of

NAMES = ["Crohn's disease", "Ménière’s disease", "fracture #2", "pain[left]", "50%", "a|b", "null"]


def test_the_named_queries_are_listed_without_a_server(cli, workspace):
    assert "symptoms disease [graph=noisy_or_ed] [limit=25]\n    What are" in cli("query").out
    assert len(cli("query", "--json").json) >= 20
    assert cli("query", "symptoms", "--show").out == statement("queries/symptoms")
    assert not workspace.exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("symptom", "Did you mean 'symptoms'"),
        ("symptoms", "needs --param disease=..."),
        ("symptoms --param flu", "Write NAME=VALUE"),
        ("symptoms --param illness=flu", "It takes disease [graph"),
        ("symptoms --param disease=a --param disease=b", "two values"),
        ("overlap --param limit=-1", "whole number"),
        ("overlap --param limit=null", "whole number"),
        ("evaluation_summary --param threshold=high", "Give a number"),
        ("evaluation_summary --param credit_related=2", "true or false"),
        ("graphs --cypher x", "not both"),
        ("graphs --write", "only read"),
        ("--param a=1", "needs a query"),
    ],
)
def test_a_mistake_is_named_before_a_server_starts(cli, workspace, arguments, message):
    outcome = cli("query", *arguments.split())
    assert outcome.code == 1
    assert message in outcome.err
    assert not workspace.exists()


def test_an_empty_database_gives_one_line_and_no_warnings(neo4j, cli, caplog):
    named = cli("query", "symptoms", "--param", "disease=flu")
    assert named.err == "Error: No graph is loaded. Start with 'hkgdb load --graph noisy_or_ed'.\n"
    own = cli("query", "--cypher", "MATCH (n:Unheard)-[:OF]->() RETURN n.ever")
    assert (own.out, own.err) == ("No rows.\n", "")
    assert cli("query", "graphs", "--json").json == []
    assert not [record for record in caplog.records if record.name.startswith("neo4j")]


@pytest.mark.parametrize(
    "writes",
    ["CREATE ()", "CREATE INDEX FOR (n:X) ON (n.x)", "CREATE USER x SET PASSWORD 'long enough'"],
)
def test_your_own_cypher_only_reads(neo4j, cli, writes):
    assert "Add --write" in cli("query", "--cypher", writes).err
    assert neo4j.read("MATCH (n) RETURN n") == []


def test_json_holds_every_kind_of_value(neo4j, cli):
    create = "CREATE p = (a:A {name: 'a', on: date('2020-01-02')})-[r:R {x: 1}]->(:B) RETURN *"
    [row] = cli("query", "--write", "--json", "--cypher", create).json
    assert row["a"]["labels"] == ["A"]
    assert row["a"]["properties"] == {"name": "a", "on": "2020-01-02"}
    assert (row["r"]["type"], row["r"]["start"]) == ("R", row["a"]["element_id"])
    assert (row["p"]["nodes"][0], row["p"]["relationships"]) == (row["a"], [row["r"]])
    shown = cli("query", "--cypher", "MATCH p = (a)-[r]->() RETURN a, r, p").out
    assert shown.splitlines()[1] == "(a)  [:R]  (a) - (B)"

    values = """UNWIND [9007199254740993, null] AS n
        RETURN n, 1.0 AS real, 0.0 / 0.0 AS nan, duration('P1DT2H') AS span,
               {at: [datetime('2020-01-02T03:04:05.123456789Z')]} AS map,
               point({x: 1, y: 2}) AS xy"""
    first, second = cli("query", "--json", "--cypher", values).json
    assert first == {
        "n": 9007199254740993,
        "real": 1.0,
        "nan": None,
        "span": "P1DT2H",
        "map": {"at": ["2020-01-02T03:04:05.123456789+00:00"]},
        "xy": {"srid": 7203, "coordinates": [1.0, 2.0]},
    }
    assert isinstance(first["real"], float)
    assert second["n"] is None


def test_parameters_are_json_or_else_text(neo4j, cli):
    words = [f"--param={pair}" for pair in ("a=3", "b=007", 'c="250.00"', "d=x=`1'", "e=[1.5]")]
    [row] = cli("query", "--json", "--cypher", "RETURN [$a, $b, $c, $d, $e] AS all", *words).json
    assert row["all"] == [3, "007", "250.00", "x=`1'", [1.5]]
    assert "as text" in cli("query", "--cypher", "RETURN $a", f"--param=a={10**30}").err
    assert "Invalid input" in cli("query", "--cypher", "RETRUN 1").err


def test_names_stay_text(neo4j, cli):
    write_graph(neo4j, graph_of("noisy-`or", [(name, name, 0.5) for name in [*NAMES, "007"]]))
    for name in [*NAMES, "007"]:
        outcome = cli("query", "symptoms", "--param", f"disease={name.upper()}", "--json")
        assert [row["symptom"] for row in outcome.json] == [name]
        assert outcome.err == "Using the graph noisy-`or.\n"


def test_a_graphs_own_concept_comes_before_the_vocabularys(neo4j, cli):
    write_graph(neo4j, graph_of("own", [("flu", "a", 1), ("influenza", "b", 1)]))
    write_graph(neo4j, graph_of("usual", [("influenza", "c", 1)]))
    for graph, symptom in [("own", "a"), ("usual", "c")]:
        rows = cli("query", "symptoms", "--param=disease=flu", f"--param=graph={graph}", "--json")
        assert [row["symptom"] for row in rows.json] == [symptom]
    assert "--param graph=NAME. Loaded: own, usual" in cli("query", "strongest_edges").err


def test_small_commands_import_no_numeric_library(neo4j):
    write_graph(neo4j, graph_of("g", [("influenza", "fever", 0.5)]))
    code = """if True:
        import sys
        from hkgdb.cli.app import main
        for words in sys.argv[1:]:
            try:
                main(words.split())
            except SystemExit as ended:
                assert not ended.code and "numpy" not in sys.modules, words
    """
    commands = ["query symptoms --param disease=flu", "evaluate --graph g --reference g", "list"]
    subprocess.run([sys.executable, "-c", code, *commands, "drop --graph g"], check=True)
