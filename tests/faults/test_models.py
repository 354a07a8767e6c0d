"""Faults of ``learn``, ``study``, ``simulate`` and ``diagnose``."""

import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

import hkgdb
from hkgdb.analysis.fits import Fits
from hkgdb.storage.stores import DATASETS, GRAPHS

SIZE = {"records": 1500, "diseases": 5, "symptoms": 8}
STUDY = ["study", "--dataset", "sim", "--reference", "truth_sim", "--model", "noisy_or", "--out"]


@pytest.fixture(autouse=True)
def sim(monkeypatch, without_figures):
    """A study's many variants would take most of the time."""
    monkeypatch.setattr("hkgdb.analysis.robustness.SMALLEST_GROUP", 750)
    monkeypatch.setattr("hkgdb.analysis.comparison.RESAMPLES", 50)
    hkgdb.simulate(**SIZE)


@pytest.fixture
def on_disk(small_disk, workspace, monkeypatch):
    """The workspace, moved to a small disk."""
    disk = small_disk()
    monkeypatch.setenv("HKGDB_HOME", str(shutil.copytree(workspace, disk.path / "home")))
    return disk


def study(out, **options):
    return hkgdb.study("sim", "truth_sim", out, model="noisy_or", **options)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def during_a_study(monkeypatch, event):
    """``event`` happens once, between two fits."""
    graph, waiting = Fits.graph, [event]

    def interrupted(fits, variant):
        if len(fits.used) == 3 and waiting:
            waiting.pop()()
        return graph(fits, variant)

    monkeypatch.setattr(Fits, "graph", interrupted)


def make_newer(path):
    with zipfile.ZipFile(path, "w") as bundle:
        bundle.writestr("manifest.json", '{"format_version": 99}')


def test_damaged_fits_are_made_again_and_newer_ones_refused(workspace, tmp_path):
    first = study(tmp_path / "out")
    report = contents(tmp_path / "out")
    cut, flipped, newer, *_ = sorted(workspace.glob("fits/sim/*/*"))
    cut.write_bytes(cut.read_bytes()[:-50])
    content = bytearray(flipped.read_bytes())
    content[len(content) // 3] ^= 1
    flipped.write_bytes(content)
    second = study(tmp_path / "out")
    assert (second.fitted, second.reused) == (2, first.fitted - 2)
    make_newer(newer)
    content = newer.read_bytes()
    with pytest.raises(hkgdb.StoreError, match="Upgrade"):
        study(tmp_path / "out")
    assert newer.read_bytes() == content
    assert contents(tmp_path / "out") == report


def test_a_study_needs_no_room_in_the_workspace_nor_the_right_to_write(
    on_disk, read_only, tmp_path, caplog
):
    with read_only(on_disk.path):
        study(tmp_path / "read only")
    with on_disk.full():
        study(tmp_path / "é [full]")
    assert caplog.text.count("cannot keep") == 2
    assert contents(tmp_path / "read only") == contents(tmp_path / "é [full]") != {}
    assert not contents(on_disk.path / "home/fits")


def test_a_report_stays_whole_on_a_full_or_read_only_disk(cli, small_disk, read_only):
    disk = small_disk()
    study(disk.path / "out")
    report = contents(disk.path)
    with disk.full(spare=20_000):
        full = cli(*STUDY, disk.path / "out", "--top-k", 1)
    with read_only(disk.path):
        locked = cli(*STUDY, disk.path / "out", "--top-k", 1)
    assert (full.code, locked.code) == (1, 1)
    assert "No space" in full.err
    assert "read-only" in locked.err.lower()
    assert ".hkgdb-" not in full.err + locked.err
    assert contents(disk.path) == report


def test_a_killed_study_leaves_the_last_report_and_its_own_fits(killed, workspace, tmp_path):
    out = tmp_path / "out"
    study(out, seed=1)
    report = contents(out)
    killed(*STUDY, out, when=lambda: any(out.glob(".*study/tables/[!.]*.csv")))
    assert contents(out).items() > report.items()
    assert study(out).reused > 5
    assert contents(out).keys() == report.keys()


def test_two_studies_into_one_folder_leave_one_of_them(tmp_path):
    options = [{"top_k": 1}, {"top_k": 2, "min_symptom_records": 200}]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda one: study(tmp_path / "both", **one), options))
    for number, one in enumerate(options):
        study(tmp_path / str(number), **one)
    assert contents(tmp_path / "both") in (contents(tmp_path / "0"), contents(tmp_path / "1"))


def test_a_dataset_replaced_during_a_study_mixes_into_neither_study(tmp_path, monkeypatch):
    study(tmp_path / "old")

    def replace_and_study():
        hkgdb.simulate(**SIZE, seed=1)
        assert study(tmp_path / "new").reused == 0

    during_a_study(monkeypatch, replace_and_study)
    study(tmp_path / "during")
    study(tmp_path / "after")
    assert contents(tmp_path / "during") == contents(tmp_path / "old")
    assert contents(tmp_path / "after") == contents(tmp_path / "new") != contents(tmp_path / "old")


def test_a_study_refuses_a_url_or_a_file_for_its_folder(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").write_text("mine")
    assert "URL" in cli(*STUDY, "memory://bucket/study").err
    assert "folder" in cli(*STUDY, "file").err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["file", "workspace"]


@pytest.mark.parametrize("spare", [0, 16_000, 28_000])
def test_on_a_full_disk_a_simulation_keeps_its_own_truth(cli, on_disk, spare):
    before = contents(on_disk.path)
    with on_disk.full(spare):
        outcome = cli("simulate", "--records", 4000, "--diseases", 5, "--symptoms", 8, "--seed", 1)
    assert (outcome.code, "No space" in outcome.err) == (1, True)
    assert contents(on_disk.path) == before


def test_learn_on_a_full_or_read_only_disk_keeps_the_graph(cli, on_disk, read_only):
    hkgdb.learn("sim")
    before = contents(on_disk.path)
    with on_disk.full(spare=4096):
        assert "No space" in cli("learn", "--dataset", "sim", "--seed", 1).err
    with read_only(on_disk.path):
        assert "read-only" in cli("learn", "--dataset", "sim", "--seed", 1).err.lower()
        assert cli("diagnose", "symptom 1", "--graph", "noisy_or_sim").code == 0
    assert contents(on_disk.path) == before


def test_two_learn_at_once_store_one_whole_graph(start, workspace):
    models = ("noisy_or", "frequency")
    running = [start("learn", "--dataset", "sim", "--model", one, "--name", "g") for one in models]
    assert [process.wait() for process in running] == [0, 0]
    stored = hkgdb.get_graph("g")
    assert stored.edges.equals(hkgdb.learn("sim", stored.provenance.model).edges)
    assert not list(workspace.rglob(".*"))


def test_what_is_damaged_can_be_made_again_but_not_what_is_newer(cli):
    hkgdb.learn("sim")
    for path in (GRAPHS.find("noisy_or_sim"), GRAPHS.find("truth_sim"), DATASETS.find("sim")):
        path.write_bytes(path.read_bytes()[:-50])
    assert "is damaged" in cli("diagnose", "symptom 1", "--graph", "noisy_or_sim").err
    # Nothing shows any more that the dataset was simulated, so it is not replaced unasked.
    assert "hkgdb drop --dataset" in cli("simulate").err
    hkgdb.drop(dataset="sim")
    hkgdb.simulate(**SIZE)
    hkgdb.learn("sim")
    make_newer(GRAPHS.find("noisy_or_sim"))
    assert "Upgrade" in cli("learn", "--dataset", "sim").err
