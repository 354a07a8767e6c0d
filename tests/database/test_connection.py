import os
import signal
import socket
import time

import pytest

import hkgdb
from hkgdb.cli.app import main
from hkgdb.database.connection import connect
from hkgdb.database.writing import write_graph
from tests.database.graphs import graph_of

COUNT = "MATCH (n) RETURN count(n) AS n"


def test_a_transaction_is_all_or_nothing(neo4j):
    with pytest.raises(hkgdb.DatabaseError, match="by zero"), neo4j.transaction() as tx:
        tx.run("CREATE ()")
        tx.run("RETURN 1 / $zero", zero=0)
    with (
        pytest.raises(hkgdb.DatabaseError, match="read-only"),
        neo4j.transaction(read_only=True) as tx,
    ):
        tx.run("CREATE ()")
    assert neo4j.read(COUNT) == [{"n": 0}]
    with neo4j.transaction() as tx:
        tx.run("CREATE ()")
    assert neo4j.read(COUNT) == [{"n": 1}]


def test_a_server_that_is_down_is_an_error_without_retries(cli, monkeypatch, workspace):
    monkeypatch.setattr(time, "sleep", lambda _: pytest.fail("waited to try again"))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for scheme in ("bolt://", "neo4j://", ""):
            monkeypatch.setenv("NEO4J_URI", f"{scheme}127.0.0.1:{closed.getsockname()[1]}")
            outcome = cli("query", "--cypher", "RETURN 1")
            assert (outcome.code, outcome.err.count("\n")) == (1, 1)
            assert "Cannot reach Neo4j" in outcome.err
        assert cli("db", "status", "--json").json["state"] == "unreachable"
    assert not workspace.exists()


@pytest.mark.parametrize(
    ("variable", "value", "remedy"),
    [
        ("NEO4J_PASSWORD", "not the password", "Check NEO4J_USERNAME and NEO4J_PASSWORD"),
        ("NEO4J_PASSWORD", "", "Check NEO4J_USERNAME and NEO4J_PASSWORD"),
        ("NEO4J_DATABASE", "absent", "Check NEO4J_DATABASE"),
        ("NEO4J_URI", "ftp://127.0.0.1:0", "such as bolt://"),
        ("NEO4J_URI", "bolt://me:secret@127.0.0.1:0", "Move them to"),
    ],
)
def test_a_wrong_setting_is_named(neo4j, monkeypatch, variable, value, remedy):
    with monkeypatch.context() as patch, pytest.raises(hkgdb.DatabaseError, match=remedy) as raised:
        patch.setenv(variable, value)
        with connect() as db:
            db.read(COUNT)
    assert "secret" not in str(raised.value)


def test_status_of_another_server(neo4j, cli, monkeypatch):
    status = cli("db", "status", "--json").json
    assert (status["local"], status["running"], status["uri"]) == (False, True, neo4j.uri)
    assert status["version"].startswith("5.")
    monkeypatch.setenv("HKGDB_BROWSER_URL", "")
    assert "Set HKGDB_BROWSER_URL" in cli("db", "browser").err


def test_running_out_of_memory_names_the_remedy_and_the_server_lives_on(neo4j):
    hungry = "WITH reduce(s = 'x', i IN range(1, 23) | s + s) AS s UNWIND range(1, 5000) AS i "
    with pytest.raises(hkgdb.DatabaseError, match=r"out of memory.*heap"):
        neo4j.read(hungry + "WITH [s, i] AS row ORDER BY -i RETURN size(collect(row))")
    assert neo4j.read(COUNT) == [{"n": 0}]


def interruptible(*arguments):
    """A shell's background job ignores Ctrl-C, and its children inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    main(list(arguments))


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
def test_ctrl_c_ends_a_long_query_on_both_sides(neo4j, forked):
    endless = "UNWIND range(1, 1000000) AS a UNWIND range(1, 1000000) AS b RETURN sum(a % b)"
    running = "SHOW TRANSACTIONS WHERE currentQuery STARTS WITH 'UNWIND range'"

    def wait_for(count):
        for _ in range(600):
            if len(neo4j.read(running)) == count:
                return
            time.sleep(0.1)
        pytest.fail(f"never saw {count} such queries")

    client = forked(interruptible, "query", "--cypher", endless)
    wait_for(1)
    client.send_signal(signal.SIGINT)
    assert client.wait(30) == 130
    wait_for(0)


def test_py2neo_reads_a_loaded_graph(neo4j, neo4j_address):
    import py2neo

    write_graph(neo4j, graph_of("g", [("flu", "fever", 0.9), ("flu", "cough", 0.123456789012)]))
    client = py2neo.Graph(neo4j.uri, auth=(neo4j_address.username, neo4j_address.password))
    flu = client.nodes.match("Disease", name="flu").first()
    edges = client.relationships.match((flu, None), "HAS_SYMPTOM", graph="g")
    assert {edge.end_node["name"]: edge["importance"] for edge in edges} == {
        "fever": 0.9,
        "cough": 0.123456789012,
    }
    frame = client.run("MATCH (s:Symptom) RETURN s.name AS name ORDER BY name").to_data_frame()
    assert frame.name.tolist() == ["cough", "fever"]
    client.service.connector.close()
