"""What a graph's scores mean, in Neo4j: as written, and in a database of an earlier release."""

from dataclasses import replace

import pytest

import hkgdb
from hkgdb.core.provenance import Score
from hkgdb.database.catalogue import find_loaded
from hkgdb.database.reading import read_graph
from hkgdb.database.writing import write_graph
from hkgdb.loaders.graphs.rdf import read_rdf
from tests.database.graphs import graph_of
from tests.exports.graphs import PROVENANCE

RATIOS = replace(PROVENANCE, score=Score("ratio", 1.0), description="Importance is the do-ratio.")
GRAPH = graph_of("g", [("flu", "fever", 2.0)], provenance=RATIOS)
MEANING = "MATCH (g:Graph {name: 'g'}) RETURN [g.score_scale, g.no_effect, g.public] AS meaning"


def test_the_graphs_node_says_it(neo4j):
    write_graph(neo4j, GRAPH)
    assert neo4j.read(MEANING) == [{"meaning": ["ratio", 1.0, True]}]
    assert read_graph(neo4j, "g").provenance == RATIOS


@pytest.mark.parametrize(
    "use",
    [
        lambda _: hkgdb.query("graphs"),
        lambda db: write_graph(db, graph_of("other", [])),
        lambda _: hkgdb.db.browser(open=False),
    ],
    ids=["query", "load", "browser"],
)
def test_a_database_of_format_1_learns_it_on_first_use(neo4j, use, monkeypatch):
    monkeypatch.setenv("HKGDB_BROWSER_URL", "http://localhost/browser/")
    write_graph(neo4j, GRAPH)
    neo4j.write(
        """MATCH (n:Hkgdb) REMOVE n.score_scale, n.no_effect, n.spells_counts, n.public
           WITH n WHERE n:Store SET n.format_version = 1"""
    )
    assert find_loaded(neo4j, "g").provenance.score == RATIOS.score
    use(neo4j)
    assert neo4j.read(MEANING) == [{"meaning": ["ratio", 1.0, False]}]
    assert neo4j.read("MATCH (n:Store) RETURN n.format_version AS version") == [{"version": 2}]


def test_drafts_that_an_earlier_release_left_go_with_the_next_load(neo4j):
    write_graph(neo4j, GRAPH)
    neo4j.write(
        """MATCH (store:Store), (d)-[:HAS_SYMPTOM]->(s) SET store.format_version = 1
           CREATE (d)-[:HAS_SYMPTOM {graph: '~draft/1'}]->(s)"""
    )
    write_graph(neo4j, GRAPH)
    assert neo4j.read("MATCH ()-[e:HAS_SYMPTOM]->() RETURN e.graph AS graph") == [{"graph": "g"}]


def test_an_export_of_an_earlier_release_learns_it_too(tmp_path):
    (path,) = hkgdb.export(GRAPH, tmp_path / "g.nt").files
    new = ("#scoreScale", "#noEffect", "#spellsCounts")
    lines = path.read_text().splitlines(keepends=True)
    path.write_text("".join(line for line in lines if not any(name in line for name in new)))
    assert read_rdf(path).provenance.score == RATIOS.score
