"""Real processes, killed with SIGKILL at seeded random moments of a reload."""

import multiprocessing
import os
import random
import threading
import time
from contextlib import suppress

import pytest

from hkgdb.core.errors import DatabaseError
from hkgdb.database import drafts, relationships, writing
from hkgdb.database.connection import connect
from hkgdb.database.reading import read_graph
from hkgdb.database.server import LocalServer
from hkgdb.database.writing import write_graph
from tests.database.graphs import assert_same_graph, random_graph

VERSIONS = [random_graph("g", seed, 30, 60 + 5 * seed) for seed in range(2)]


def reload_forever(address, through_drafts, begun):
    """Whenever the kill comes, a reload is under way."""
    with pytest.MonkeyPatch.context() as patch, suppress(DatabaseError), connect(address) as db:
        patch.setattr(writing, "MOST_EDGES_AT_ONCE", 0 if through_drafts else 10**9)
        patch.setattr(relationships, "BATCH", 500)
        patch.setattr(drafts, "BATCH", 500)
        while True:
            for graph in VERSIONS:
                if write_graph(db, graph).written:
                    begun.set()


def assert_whole_then_tidy(db):
    found = read_graph(db, "g")
    expected = VERSIONS[found.provenance.seed]
    assert_same_graph(found, expected)
    assert not write_graph(db, expected).written
    stored = db.read("MATCH ()-[e:HAS_SYMPTOM]->() RETURN count(e) AS edges")
    assert stored == [{"edges": len(expected.edges)}]


@pytest.mark.skipif("forkserver" not in multiprocessing.get_all_start_methods(), reason="no fork")
def test_a_killed_client_leaves_one_whole_graph(neo4j):
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload([__name__, "neo4j"])
    moments = random.Random(0)
    for kill in range(20):
        begun = processes.Event()
        client = processes.Process(target=reload_forever, args=(neo4j.address, kill % 2, begun))
        client.start()
        try:
            assert begun.wait(120)
            time.sleep(moments.uniform(0, 0.25))
            assert client.is_alive()
        finally:
            client.kill()
            client.join()
        assert_whole_then_tidy(neo4j)


def test_a_killed_server_leaves_one_whole_graph(request):
    """Each kill costs a start of Neo4j, so ``HKGDB_TEST_SERVER_KILLS`` sets their number."""
    kills = int(os.environ.get("HKGDB_TEST_SERVER_KILLS", 1))
    server, moments = LocalServer(), random.Random(kills)
    request.addfinalizer(server.stop)
    for kill in range(1, 1 + kills):
        begun = threading.Event()
        client = threading.Thread(target=reload_forever, args=(server.start(), kill % 2, begun))
        client.start()
        process = server.find().process
        try:
            assert begun.wait(120)
            time.sleep(moments.uniform(0, 1))
            assert client.is_alive()
        finally:
            process.kill()
            client.join()
        while server.find():
            time.sleep(0.02)
        with connect() as db:
            assert_whole_then_tidy(db)
