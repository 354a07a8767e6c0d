"""What each released hkgdb stored opens whole, answers as it did, and can be added to."""

import json
import shlex
import tarfile
from pathlib import Path

import pytest

import hkgdb
from tests.released.freeze import STUDY, contents

ARCHIVES = sorted(Path(__file__).parent.glob("*.tar.xz"))


def differences(then, now, place=""):
    """Where ``now`` lacks or changes something of ``then``. It may say more."""
    if isinstance(then, dict) and isinstance(now, dict):
        return [d for key in then for d in differences(then[key], now.get(key), f"{place}/{key}")]
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return [d for pair in zip(then, now, strict=True) for d in differences(*pair, place)]
    same = now == (pytest.approx(then) if isinstance(then, float) else then)
    return [] if same else [f"{place}: {then!r:.80} became {now!r:.80}"]


@pytest.fixture(params=ARCHIVES, ids=lambda archive: archive.name)
def expected(request, tmp_path, workspace, monkeypatch):
    """The archive's workspace becomes the test's."""
    with tarfile.open(request.param) as archive:
        archive.extractall(workspace.parent, filter="data")
    monkeypatch.chdir(tmp_path)
    yield json.loads(Path("expected.json").read_text())
    hkgdb.db.stop()


def test_the_first_release_is_kept():
    assert "0.1.0.tar.xz" in [archive.name for archive in ARCHIVES]


def test_datasets_graphs_and_verdicts_are_whole(expected, cli):
    assert differences(expected["contents"], contents()) == []
    assert cli("cohort", "judge", "--index", "clinic", "--export", "qrels.txt").code == 0
    assert Path("qrels.txt").read_text() == expected["qrels"]


def test_commands_answer_as_they_did_and_the_database_takes_more(expected, cli):
    hkgdb.db.start()
    answers = {asked: cli(*shlex.split(asked), "--json").json for asked in expected["answers"]}
    for listed in (expected["answers"]["list"], answers["list"]):  # Built-in graphs are no store.
        listed["graphs"] = [graph for graph in listed["graphs"] if graph["source"] != "built-in"]
    assert differences(expected["answers"], answers) == []
    hkgdb.load(reference="starter")
    hkgdb.export(graph="noisy_or_sim", out="graph.ttl")
    assert "hkgdb 0." in Path("graph.ttl").read_text()


def test_the_stores_can_be_added_to(expected, cli):
    Path("new.csv").write_text("note_id,patient_id,date,text\nn1,new,2020-01-01,Zebra dengue.\n")
    hkgdb.cohort.index("new.csv", index="clinic")
    found = cli("cohort", "search", "zebra", "--index", "clinic", "--model", "bm25")
    assert "new" in found.out.split()
    before = len(hkgdb.get_dataset("clinic"))
    assert cli("ingest", "new.csv", "--dataset", "clinic", "--append").code == 0
    assert len(hkgdb.get_dataset("clinic")) == before + 1
    assert cli(*shlex.split(STUDY)).code == 0
