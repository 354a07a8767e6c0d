import random
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from hkgdb.core.errors import InputError, NotFoundError, StoreError
from hkgdb.core.provenance import DatasetProvenance, Provenance, Score, SourceFile
from hkgdb.database import drafts, relationships, writing
from hkgdb.database.catalogue import loaded_graphs
from hkgdb.database.reading import read_graph
from hkgdb.database.writing import Changes, remove_graph, write_graph
from tests.database.graphs import assert_same_graph, graph_of, links_of, random_graph
from tests.database.reloads import assert_whole_then_tidy, reload_forever

FLU = [("flu", "fever", 0.9), ("flu", "cough", 0.5), ("cold", "cough", 0.4)]


@pytest.fixture(params=["at once", "through a draft"])
def either_way(request, monkeypatch):
    if request.param == "through a draft":
        monkeypatch.setattr(writing, "MOST_EDGES_AT_ONCE", 0)
        monkeypatch.setattr(relationships, "BATCH", 200)
        monkeypatch.setattr(drafts, "BATCH", 200)


def count(db, pattern):
    return db.read(f"MATCH {pattern} RETURN count(*) AS n")[0]["n"]


def last_transaction(db):
    """A bookmark names the last transaction that the server committed."""
    with db.session(read_only=True) as session:
        session.run("MATCH (n) RETURN count(n)").consume()
        return session.last_bookmarks().raw_values


def rich_graph():
    edges = pd.DataFrame(FLU, columns=["disease", "symptom", "importance"]).assign(
        cooccurrences=np.array([90, 50, 40], dtype="int32"),
        q_value=[0.001, np.nan, 0.2],
        explained_by=["cold", None, None],
        stable=[True, False, True],
        withheld=pd.array([1, None, 3], dtype="Int64"),
        graph="the user's own column",
        **{"odd `name`": np.float32(0.1)},
    )
    dataset = DatasetProvenance(
        name="ed", format="nhamcs", records=9, files=(SourceFile("a.csv", "ab"),), terms="CC0"
    )
    provenance = Provenance(
        dataset=dataset,
        model="noisy_or",
        score=Score("probability"),
        settings={"grid": [1, 2]},
        filters={"sex": None},
        seed=0,
    )
    graph = graph_of(
        "noisy-or `x`",
        edges,
        diseases=["no edges"],
        provenance=provenance,
        links=links_of(("disease", "flu", "DOID:8469"), ("symptom", "fever", "HP:0001945")),
        comorbidities=pd.DataFrame({"disease": ["cold"], "other": ["flu"], "odds": [2.5]}),
    )
    symptoms = pd.DataFrame({"name": ["fever", "cough"], "leak": [0.01, 0.0], "position": [7, 8]})
    return replace(graph, symptoms=symptoms)


def test_every_table_and_the_provenance_come_back(neo4j, either_way):
    graph = rich_graph()
    assert write_graph(neo4j, graph) == Changes(added=3, written=True)
    assert_same_graph(read_graph(neo4j, graph.name), graph)


def test_the_documented_labels_answer_plain_cypher(neo4j):
    write_graph(neo4j, rich_graph())
    write_graph(neo4j, graph_of("book", [("Flu", "FEVER")], "reference"))
    assert neo4j.read(
        """MATCH (d:Disease)-[e:HAS_SYMPTOM]->(s:Symptom)<-[:KNOWN_SYMPTOM {graph: 'book'}]-(d),
                 (s)<-[:COVERS]-(g:Graph {kind: 'learned'})-[:LEARNED_FROM]->(data:Dataset),
                 (s)-[:MAPS_TO]->(term:Term)
           RETURN [d.id, s.name, e.importance, e.rank, g.model, data.file_sha256, term.id] AS row"""
    ) == [{"row": ["disease:flu", "fever", 0.9, 1, "noisy_or", ["ab"], "HP:0001945"]}]
    assert read_graph(neo4j, "book").symptoms.name.tolist() == ["FEVER"]


def test_awkward_names_and_scores_survive(neo4j):
    names = ["Crohn's disease", "Ménière’s disease", "fracture #2", "pain[left]", "50%", "a|b"]
    names += ["NA", "None", "null", "001.0", "007", "anemia", "`}) DETACH DELETE n //", "a\x01b"]
    scores = [0.123456789012, 0.0, -2.5, 1e-300]
    graph = graph_of("g", [(name, name, scores[i % 4]) for i, name in enumerate(names)])
    write_graph(neo4j, graph)
    assert_same_graph(read_graph(neo4j, "g"), graph)
    assert count(neo4j, "({name: 'anemia'})<-[:COVERS]-()") == 2
    assert count(neo4j, "(:Disease:Symptom)") == 0


@pytest.mark.parametrize("edges", [[], [("flu", "fever")]])
def test_empty_and_unscored_graphs_come_back(neo4j, edges):
    graph = graph_of("g", edges, "reference")
    write_graph(neo4j, graph)
    assert_same_graph(read_graph(neo4j, "g"), graph)


def test_each_graph_keeps_its_own_edge_for_a_pair(neo4j):
    graphs = [graph_of(name, [("flu", "fever", score)]) for name, score in [("a", 0.9), ("b", 0.2)]]
    for graph in graphs:
        write_graph(neo4j, graph)
    for graph in graphs:
        assert_same_graph(read_graph(neo4j, graph.name), graph)
    assert count(neo4j, "(:Disease)") == 1


def test_a_reload_leaves_exactly_the_new_graph(neo4j, either_way):
    write_graph(neo4j, replace(rich_graph(), name="g"))
    new = graph_of("g", [("flu", "fever", 0.8), ("flu", "rash", 0.1)])
    assert write_graph(neo4j, new) == Changes(added=1, changed=1, removed=2, written=True)
    assert_same_graph(read_graph(neo4j, "g"), new)
    assert count(neo4j, "()-[:HAS_SYMPTOM]->()") == 2
    assert count(neo4j, "(n:Disease|Symptom|Term|Dataset)") == 3


def test_a_graph_may_become_a_reference(neo4j, either_way):
    write_graph(neo4j, graph_of("g", FLU))
    write_graph(neo4j, graph_of("g", FLU, "reference"))
    assert [count(neo4j, f"()-[:{t}]->()") for t in ("HAS_SYMPTOM", "KNOWN_SYMPTOM")] == [0, 3]


def test_an_unchanged_graph_writes_nothing(neo4j):
    graph = rich_graph()
    write_graph(neo4j, graph)
    before = last_transaction(neo4j)
    read_again = replace(graph, provenance=replace(graph.provenance, created="2099-01-01"))
    assert write_graph(neo4j, read_again) == Changes()
    read_graph(neo4j, graph.name)
    assert last_transaction(neo4j) == before
    write_graph(neo4j, graph_of("other", FLU))
    assert last_transaction(neo4j) != before


def test_a_reload_undoes_changes_made_by_hand(neo4j):
    graph = graph_of("g", FLU)
    write_graph(neo4j, graph)
    neo4j.write("MATCH ()-[e:HAS_SYMPTOM {importance: 0.9}]->() SET e.importance = 1, e.note = 1")
    neo4j.write(
        "MATCH (d)-[:HAS_SYMPTOM {rank: 2}]->(s) CREATE (d)-[:HAS_SYMPTOM {graph: 'g'}]->(s)"
    )
    write_graph(neo4j, graph)
    assert_same_graph(read_graph(neo4j, "g"), graph)


def test_links_stay_until_their_last_graph_goes(neo4j):
    links = links_of(("disease", "flu", "DOID:8469"))
    write_graph(neo4j, graph_of("a", FLU, links=links))
    write_graph(neo4j, graph_of("b", FLU, links=links))
    neo4j.write(
        """MATCH (s:Hkgdb {id: 'symptom:cough'})
           CREATE (s)-[:MAPS_TO {predicate: 'skos:exactMatch'}]->(:Hkgdb:Term {id: 'HP:0012735'})"""
    )
    write_graph(neo4j, graph_of("without links", FLU))
    remove_graph(neo4j, "a")
    assert read_graph(neo4j, "b").links.term.tolist() == ["DOID:8469", "HP:0012735"]
    remove_graph(neo4j, "b")
    assert neo4j.read("MATCH ()-[:MAPS_TO]->(t) RETURN t.id AS id") == [{"id": "HP:0012735"}]


def test_the_users_own_nodes_are_left_alone(neo4j, either_way):
    neo4j.write(
        """CREATE (d:Disease {id: 'disease:flu'}), (:Disease {id: 'disease:flu'}),
           (:Term {id: 'DOID:8469'}), (:Dataset), (s:Symptom {id: 'symptom:fever'}),
           (:Graph {id: 'graph:g', name: 'g', kind: 'learned'})-[:COVERS {graph: 'g'}]->(d),
           (d)-[:HAS_SYMPTOM {graph: 'g'}]->(s), (d)-[:HAS_SYMPTOM {graph: '~draft/'}]->(s)"""
    )
    everything = """MATCH (n) WHERE NOT n:Store OPTIONAL MATCH (n)-[e]->()
        RETURN elementId(n), properties(n), labels(n), elementId(e), properties(e)
        ORDER BY elementId(n), elementId(e)"""
    theirs = neo4j.read(everything)
    graph = replace(rich_graph(), name="g")
    write_graph(neo4j, graph)
    assert_same_graph(read_graph(neo4j, "g"), graph)
    assert len(loaded_graphs(neo4j)) == 1
    remove_graph(neo4j, "g")
    assert neo4j.read(everything) == theirs


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"symptoms": pd.DataFrame({"name": ["fever"]})}, "does not list: 'cough'"),
        ({"symptoms": pd.DataFrame({"name": ["fever", "Fever", "cough"]})}, "'fever', 'Fever'"),
        ({"edges": graph_of("g", FLU + FLU[:1]).edges}, "more than once: flu -> fever"),
        ({"links": links_of(("disease", "gout", "DOID:1"))}, "disease:gout"),
        ({"name": "~draft/1"}, "reserved"),
    ],
)
def test_an_inconsistent_graph_is_refused(neo4j, change, message):
    with pytest.raises(InputError, match=message):
        write_graph(neo4j, replace(graph_of("g", FLU), **change))
    assert count(neo4j, "()") == 0


def test_ctrl_c_at_the_last_moment_leaves_the_old_graph(neo4j, either_way, monkeypatch):
    old, new = random_graph("g", 1), random_graph("g", 2, symptoms=60)
    write_graph(neo4j, old)

    def interrupted(tx, name, relationship_type, gap):
        relationships.apply_difference(tx, name, relationship_type, gap)
        if relationship_type == "COVERS":
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(writing, "apply_difference", interrupted)
        write_graph(neo4j, new)
    assert_same_graph(read_graph(neo4j, "g"), old)
    assert write_graph(neo4j, old) == Changes()
    assert count(neo4j, "()-[:HAS_SYMPTOM]->()") == len(old.edges)
    assert count(neo4j, "(:Symptom)") == len(old.symptoms)


def test_a_killed_client_leaves_one_whole_graph(neo4j, forked):
    moments = random.Random(0)
    for kill in range(20):
        client = forked(reload_forever, kill % 2)
        assert client.stdout.readline()
        time.sleep(moments.uniform(0, 0.1))
        assert client.poll() is None
        client.close()
        assert_whole_then_tidy(neo4j)


def test_loads_at_once_end_whole_and_readers_see_no_mixture(neo4j, either_way):
    versions = [random_graph("g", seed, 10, 30) for seed in range(4)]
    other = random_graph("other", 9, 10, 30)
    write_graph(neo4j, versions[0])
    with ThreadPoolExecutor(4) as pool:
        loads = [pool.submit(write_graph, neo4j, graph) for graph in [*versions[1:], other]]
        while True:
            finished = all(load.done() for load in loads)
            seen = read_graph(neo4j, "g")
            assert_same_graph(seen, versions[seen.provenance.seed])
            if finished:
                break
    assert all(load.result().written for load in loads)
    assert_same_graph(read_graph(neo4j, "other"), other)
    assert count(neo4j, "()-[:HAS_SYMPTOM]->()") == len(seen.edges) + len(other.edges)


def test_two_first_loads_at_once_set_the_database_up(neo4j):
    neo4j.write("DROP CONSTRAINT hkgdb_id IF EXISTS")
    neo4j.write("DROP INDEX hkgdb_covers IF EXISTS")
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda name: write_graph(neo4j, graph_of(name, FLU)), "ab"))
    assert [count(neo4j, f"(:{label})") for label in ("Store", "Graph", "Disease")] == [1, 2, 2]


def test_a_database_of_a_later_version_is_refused(neo4j):
    write_graph(neo4j, graph_of("g", FLU))
    neo4j.write("MATCH (store:Store) SET store.format_version = store.format_version + 1")
    for action in (read_graph, remove_graph):
        with pytest.raises(StoreError, match="format version 3"):
            action(neo4j, "g")


def test_an_absent_graph_names_the_remedy(neo4j):
    with pytest.raises(NotFoundError, match="hkgdb load --graph g"):
        read_graph(neo4j, "g")
