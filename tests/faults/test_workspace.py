"""What every store gets from core: whole files, clear messages, no stray drafts."""

import os
import zipfile

import pytest

import hkgdb
from hkgdb.storage.files import replacing
from hkgdb.storage.stores import DATASETS

SMALL = {"records": 300, "diseases": 4, "symptoms": 6}
SIMULATE = ["simulate", "--dataset", "sim", "--diseases", 4, "--symptoms", 6, "--records"]


def die_writing(path):
    with replacing(path) as draft:
        draft.write_text("half")
        os._exit(1)


def test_a_full_disk_leaves_the_stored_dataset_and_no_draft(cli, small_disk, monkeypatch):
    disk = small_disk(4)
    monkeypatch.setenv("HKGDB_HOME", str(disk.path / "my données"))
    hkgdb.simulate(dataset="sim", **SMALL)
    before = sorted(disk.path.rglob("*"))
    with disk.full(spare=8192):
        outcome = cli(*SIMULATE, 50_000)
    assert outcome.code == 1
    assert "No space left on device. Free some space" in outcome.err
    assert str(disk.path) in outcome.err
    assert len(hkgdb.get_dataset("sim")) == 300
    assert sorted(disk.path.rglob("*")) == before


def test_a_read_only_workspace_can_be_read_and_refuses_changes(cli, workspace, read_only):
    hkgdb.simulate(dataset="sim", **SMALL)
    with read_only(workspace):
        assert len(hkgdb.get_dataset("sim")) == 300
        outcome = cli(*SIMULATE, 500)
    assert outcome.code == 1
    assert "Read-only file system" in outcome.err
    assert "Choose" in outcome.err


def test_a_workspace_that_cannot_be_made_names_the_setting(cli, tmp_path, read_only):
    with read_only(tmp_path):
        outcome = cli(*SIMULATE, 500)
    assert outcome.code == 1
    assert "HKGDB_HOME" in outcome.err


def test_the_next_write_removes_a_dead_commands_draft_but_not_a_live_ones(forked, tmp_path):
    forked(die_writing, tmp_path / "a.csv").wait()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["half"]
    with replacing(tmp_path / "b.csv") as live:
        with replacing(tmp_path / "c.csv"):
            pass
        live.write_text("whole")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {
        "b.csv": "whole",
        "c.csv": "",
    }


def test_commands_that_write_one_dataset_at_once_leave_one_whole(start):
    commands = [start(*SIMULATE, records) for records in (1000, 2000, 3000)]
    assert [command.wait() for command in commands] == [0, 0, 0]
    assert len(hkgdb.get_dataset("sim")) in (1000, 2000, 3000)


def test_no_flipped_bit_of_a_dataset_changes_what_is_read():
    hkgdb.simulate(dataset="sim", **SMALL)
    path, expected = DATASETS.find("sim"), hkgdb.get_dataset("sim")
    whole, refused = path.read_bytes(), 0
    directory = whole.index(b"PK\x01\x02")
    for place in [*range(0, directory, 97), *range(directory, len(whole))]:
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0x41]) + whole[place + 1 :])
        try:
            found = hkgdb.get_dataset("sim")
        except hkgdb.StoreError as error:
            assert "is damaged" in str(error)
            refused += 1
        else:
            assert found.details.equals(expected.details)
            assert (found.symptoms != expected.symptoms).nnz == 0
    assert refused > 100


@pytest.mark.parametrize("share", [0, 0.5, 0.999])
def test_a_cut_off_dataset_is_called_damaged(cli, share):
    hkgdb.simulate(dataset="sim", **SMALL)
    path = DATASETS.find("sim")
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    outcome = cli("learn", "--dataset", "sim")
    assert (outcome.code, "is damaged" in outcome.err) == (1, True)


def test_a_bomb_in_a_datasets_place_is_not_unpacked():
    with zipfile.ZipFile(DATASETS.place("bomb"), "w", zipfile.ZIP_DEFLATED) as bomb:
        bomb.writestr("manifest.json", bytes(20_000_000))
    with pytest.raises(hkgdb.StoreError, match="not as hkgdb writes it"):
        hkgdb.get_dataset("bomb")


def test_a_url_is_not_made_into_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(hkgdb.InputError, match="URL"), replacing("s3:/bucket/graph.ttl"):
        pass
    assert not list(tmp_path.iterdir())
