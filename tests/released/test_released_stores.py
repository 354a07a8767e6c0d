"""What each released hkgdb stored opens whole, answers as it did, and can be added to."""

import shlex
from pathlib import Path

import msgspec
import pandas as pd
import pytest

import hkgdb
from hkgdb.core.provenance import Score
from hkgdb.vocabulary.current import current_vocabulary
from hkgdb.vocabulary.store import changes_path
from tests.cohorts.judging.test_server import call
from tests.released.freeze import STUDY, contents


def differences(then, now, place=""):
    """Where ``now`` lacks or changes something of ``then``. It may say more."""
    if isinstance(then, dict) and isinstance(now, dict):
        return [d for key in then for d in differences(then[key], now.get(key), f"{place}/{key}")]
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return [d for pair in zip(then, now, strict=True) for d in differences(*pair, place)]
    same = now == (pytest.approx(then) if isinstance(then, float) else then)
    return [] if same else [f"{place}: {then!r:.80} became {now!r:.80}"]


def test_datasets_graphs_and_verdicts_are_whole(expected, cli):
    assert differences(expected["contents"], contents()) == []
    assert cli("cohort", "judge", "--index", "clinic", "--export", "qrels.txt").code == 0
    assert Path("qrels.txt").read_text() == expected["qrels"]


def test_commands_answer_as_they_did_and_the_database_takes_more(release, expected, cli):
    hkgdb.db.start()
    answers = {asked: cli(*shlex.split(asked), "--json").json for asked in expected["answers"]}
    for listed in (expected["answers"]["list"], answers["list"]):  # Built-in graphs are no store.
        listed["graphs"] = [graph for graph in listed["graphs"] if graph["source"] != "built-in"]
    assert differences(expected["answers"], answers) == []
    hkgdb.load(reference="starter")
    hkgdb.export(graph="noisy_or_sim", out="graph.ttl")
    assert "hkgdb 0." in Path("graph.ttl").read_text()
    if release == "0.2.0":  # Here, since a start of Neo4j takes seconds.
        assert_graphs_that_counted_no_patients_pass_the_gate()
        assert "Load it again" in cli("cohort", "taxonomy", "export", "--out", "topics.ttl").err


def assert_graphs_that_counted_no_patients_pass_the_gate():
    """They are counted again, whether stored or in Neo4j."""

    def exported(graph, **options):
        hkgdb.export(graph, "g.csv", all_edges=True, **options)
        return pd.read_csv("g.csv").set_index(["disease", "symptom"]).sort_index()["cooccurrences"]

    stored = hkgdb.get_graph("frequency_private")
    shown = exported(stored)
    assert "own wobbliness" in stored.symptoms["name"].tolist()  # 14 visits of 7 patients.
    assert shown.tolist() == [320, 80, 160, 40]
    assert shown.equals(exported(hkgdb.learn("private", "frequency", name="again")))
    assert shown.equals(exported("causal_naive_bayes_private"))
    hkgdb.load("causal_naive_bayes_private")
    assert hkgdb.query(cypher="MATCH (s:Symptom {name: 'own wobbliness'}) RETURN s.name").empty
    hkgdb.drop(dataset="private")
    with pytest.raises(hkgdb.InputError, match="Learn it again"):
        exported(stored)


def test_the_stores_can_be_added_to(expected, cli, without_figures):
    Path("new.csv").write_text("note_id,patient_id,date,text\nn1,new,2020-01-01,Zebra dengue.\n")
    hkgdb.cohort.index("new.csv", index="clinic")
    found = cli("cohort", "search", "zebra", "--index", "clinic", "--model", "bm25")
    assert "new" in found.out.split()
    before = len(hkgdb.get_dataset("clinic"))
    assert cli("ingest", "new.csv", "--dataset", "clinic", "--append").code == 0
    assert len(hkgdb.get_dataset("clinic")) == before + 1
    assert cli(*shlex.split(STUDY)).code == 0


def test_a_graph_says_what_its_scores_mean_and_can_diagnose_and_be_combined(expected):
    old = hkgdb.get_graph("noisy_or_sim")
    assert old.provenance.score == Score("probability")
    best = old.edges.loc[old.edges["importance"].idxmax()]
    ranked = hkgdb.diagnose(best["symptom"], graph="noisy_or_sim").diseases
    found = next(one for one in ranked if one.disease == best["disease"])
    assert found.supported_by == [best["symptom"]]
    assert 0 < found.probability < 1
    both = hkgdb.combine(["noisy_or_sim", "noisy_or_ed"], name="both")
    assert both.edges["importance_noisy_or_sim"].max() == best["importance"]


def test_judging_goes_on(expected):
    with hkgdb.cohort.judge(index="clinic", assessor="first") as server:
        link = server.links["first"]
        topic = next(each for each in call(link, "topics").json()["topics"] if each["done"])
        items = call(link, "queue", topic=topic["name"]).json()["items"]
        pages = [call(link, "record", item=each["item"]).json() for each in items[:10]]
    assert sum(each["grade"] is not None for each in items) == topic["done"]
    assert all(page["documents"] for page in pages)
    assert any(page["summary"]["terms"] for page in pages)


@pytest.mark.parametrize("release", ["0.2.0"])
def test_own_concepts_and_links_open_and_can_be_added_to(expected, tmp_path):
    # The frozen workspace has no edited links, so these are put in as that release wrote them.
    stored = msgspec.json.decode(changes_path().read_bytes())
    del stored["crc32"]
    stored["added"] = [["disease", "dengue", "DOID:12205", "skos:exactMatch", "semapv:X"]]
    stored["removed"] = [["symptom", "fever", "HP:0001945", "skos:exactMatch", "semapv:X"]]
    changes_path().write_bytes(msgspec.json.encode(stored))
    (table := tmp_path / "more.csv").write_text("kind,name\nsymptom,blue toes\n")

    assert hkgdb.show_vocabulary().own_concepts == 1
    assert hkgdb.extend_vocabulary(table).own_concepts == 2
    vocabulary = current_vocabulary()
    dengue = vocabulary.match("breakbone fever")
    assert (dengue.name, dengue.origin) == ("dengue", "own")
    assert vocabulary.match_term("DOID:12205", "disease") == dengue
    assert vocabulary.match_term("HP:0001945", "symptom") is None
