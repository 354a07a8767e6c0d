"""Topic sets in Neo4j and in RDF. The named queries' answers are in tests/cypher."""

from dataclasses import replace

import pandas as pd
import pyoxigraph as ox
import pytest

import hkgdb
from hkgdb.database.topics import read_topic_set, write_topic_set
from hkgdb.database.writing import remove_graph, write_graph
from hkgdb.exports.topics import write_topic_rdf
from hkgdb.vocabulary.current import current_vocabulary
from hkgdb.vocabulary.rdf_terms import NAMESPACES, SYNTAXES
from tests.cohorts.taxonomy.planted import planted, small_topic_set
from tests.database.graphs import graph_of

taxonomy = hkgdb.cohort.taxonomy
SMALL = small_topic_set()


def everything(db):
    return db.read("MATCH (n) WHERE NOT n:Store RETURN properties(n) AS n ORDER BY n.id")


def assert_holds(db, expected):
    found = read_topic_set(db, expected.name)
    assert found.origin == expected.origin
    for table in ("features", "scores", "mentions", "texts"):
        pd.testing.assert_frame_equal(getattr(found, table), getattr(expected, table))


def test_sets_are_replaced_and_dropped_without_touching_anything_else(neo4j):
    write_graph(neo4j, graph_of("g", [("influenza", "cough", 0.5)]), current_vocabulary())
    neo4j.write("CREATE (:Topic {id: 'topic:default:007'})-[:IN_SET]->(:TopicSet {id: 'theirs'})")
    before = everything(neo4j)
    changed = replace(SMALL, scores=SMALL.scores.assign(bpref=0.3), texts=SMALL.texts[:1])
    for topics in (SMALL, small_topic_set("default:007`"), changed):
        write_topic_set(neo4j, topics)
    assert_holds(neo4j, changed)
    taxonomy.drop()
    assert hkgdb.query("topic_runs")["bpref"].tolist() == [0.375, 0.3125]  # The only set left.
    taxonomy.drop(name="default:007`")
    assert everything(neo4j) == before


def test_dropping_a_graph_keeps_the_concepts_of_topics(neo4j):
    write_graph(neo4j, graph_of("g", [("influenza", "fever", 0.5)]))
    write_topic_set(neo4j, SMALL)
    remove_graph(neo4j, "g")
    assert_holds(neo4j, SMALL)
    assert len(hkgdb.query("topics_with_disease", param={"disease": "flu"})) == 2


def test_a_load_that_fails_at_its_last_row_leaves_the_old_set(neo4j):
    write_topic_set(neo4j, SMALL)
    unstorable = SMALL.scores.assign(bpref=[0.1, 0.1, 0.1, {"a": "map"}])
    with pytest.raises(hkgdb.DatabaseError):
        write_topic_set(neo4j, replace(SMALL, scores=unstorable))
    assert_holds(neo4j, SMALL)


def test_nothing_of_a_case_enters_unless_asked_for(neo4j, tmp_path):
    files = {name: tmp_path / f"{name}.csv" for name in ("scores", "features", "topics")}
    for name, table in zip(files, planted(0, topics=2), strict=False):
        table.to_csv(files[name], index=False)
    files["topics"].write_text(
        "topic,form,text\nT00,A,Adults with gout\nT00,B,Doe has syphilis\n"
        "T01,A,A 41-year-old man with cirrhosis\n"
    )
    taxonomy.load(**files)
    taxonomy.export(out=tmp_path / "t.nt")
    for held in (str(everything(neo4j)), (tmp_path / "t.nt").read_text()):
        assert "gout" in held
        assert not any(word in held for word in ("Adults", "Doe", "syphilis", "cirrhosis"))
    taxonomy.load(**files, text="b")
    assert all(word in str(everything(neo4j)) for word in ("Doe has", "disease:syphilis"))


@pytest.mark.parametrize(
    ("simulated", "rule", "scores"), [(False, "drop", 2), (False, "keep", 4), (True, "drop", 4)]
)
def test_the_scores_of_a_topic_of_ten_patients_stay_in(neo4j, tmp_path, simulated, rule, scores):
    counted = SMALL.scores.assign(relevant=[10, 10, 11, 11])
    origin, out = replace(SMALL.origin, simulated=simulated), tmp_path / "t.nt"
    write_topic_set(neo4j, replace(SMALL, scores=counted, origin=origin))
    assert taxonomy.export(out=out, small_counts=rule).scores == scores
    assert ('"0.125e0"' in out.read_text()) == (scores == 4)
    assert bool(out.stat().st_mode & 0o077) == (rule == "drop")


@pytest.mark.parametrize("software", ["hkgdb 0.1.0", "hkgdb 0.2.0"])
def test_real_scores_that_an_earlier_release_loaded_stay_in(neo4j, tmp_path, software):
    origin, out = replace(SMALL.origin, software=software), tmp_path / "t.nt"
    write_topic_set(neo4j, replace(SMALL, origin=replace(origin, simulated=False)))
    with pytest.raises(hkgdb.InputError, match="Load it again"):
        taxonomy.export(out=out)
    assert not out.exists()
    assert taxonomy.export(out=out, small_counts="keep").scores == 4
    write_topic_set(neo4j, replace(SMALL, origin=origin))
    assert taxonomy.export(out=out).scores == 4


def test_names_that_stand_for_nothing(neo4j, cli):
    assert "taxonomy load" in cli("query", "topic_runs").err
    assert "taxonomy load" in cli("cohort", "taxonomy", "drop").err
    write_topic_set(neo4j, SMALL)
    assert "no topic named '7'" in cli("query", "topic_scores", "--param", "topic=7").err


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_rdf_as_a_strict_parser_reads_it(tmp_path, syntax):
    suffixes = {"turtle": "ttl", "ntriples": "nt", "rdfxml": "rdf", "nquads": "nq"}
    path = tmp_path / f"topics.{suffixes.get(syntax, syntax)}"
    write_topic_rdf(SMALL, path, syntax, "https://example.org/")
    store = ox.Store()
    store.load(path=path)

    def rows(query):
        found = store.query(query, prefixes=NAMESPACES, use_default_graph_as_union=True)
        return sorted(tuple(node.value for node in row) for row in found)

    scores = rows(
        "SELECT ?t ?m ?b { [] hkg:topic/rdfs:label ?t; hkg:run/hkg:runModel ?m; hkg:bpref ?b }"
    )
    expected = SMALL.scores[["topic", "model", "bpref"]].to_numpy().tolist()
    assert [[topic, model, float(bpref)] for topic, model, bpref in scores] == expected
    assert rows(
        """SELECT ?text ?c { ?t hkg:hasFeature/rdfs:label "temporal"; hkg:textC ?text .
        [] hkg:topic ?t; hkg:mentions ?c; hkg:assertion "negated" }"""
    ) == [('Flu, "C"\n', "https://example.org/disease/asthma")]
