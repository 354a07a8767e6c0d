"""A graph that is reloaded without end, for tests that kill the client or the server."""

import sys
from contextlib import suppress

import pytest

from hkgdb.core.errors import DatabaseError
from hkgdb.database import drafts, relationships, writing
from hkgdb.database.connection import connect
from hkgdb.database.reading import read_graph
from tests.database.graphs import assert_same_graph, random_graph

VERSIONS = [random_graph("g", seed, 10, 30 + 5 * seed) for seed in range(2)]


def reload_forever(through_drafts):
    """Prints a line once a graph is there. Whenever the kill comes, a reload is under way."""
    with pytest.MonkeyPatch.context() as patch, suppress(DatabaseError), connect() as db:
        patch.setattr(writing, "MOST_EDGES_AT_ONCE", 0 if through_drafts else 10**9)
        patch.setattr(relationships, "BATCH", 100)
        patch.setattr(drafts, "BATCH", 100)
        while True:
            for graph in VERSIONS:
                if writing.write_graph(db, graph).written:
                    sys.stdout.write("reloaded\n")


def assert_whole_then_tidy(db):
    found = read_graph(db, "g")
    expected = VERSIONS[found.provenance.seed]
    assert_same_graph(found, expected)
    assert not writing.write_graph(db, expected).written
    stored = db.read("MATCH ()-[e:HAS_SYMPTOM]->() RETURN count(e) AS edges")
    assert stored == [{"edges": len(expected.edges)}]
