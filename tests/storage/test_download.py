from contextlib import nullcontext
from hashlib import sha256

import pytest
from urllib3.exceptions import LocationParseError

from hkgdb.core.progress import showing_progress
from hkgdb.storage.download import Download, DownloadError, download
from tests.web_server import serving

FILES = {f"/{n}.bin": bytes([n]) * (1000 + n) for n in range(10)}


def wanted(address, folder):
    return [
        Download(address + name, folder / name[1:], sha256(body).hexdigest(), len(body))
        for name, body in FILES.items()
    ]


def held(folder):
    return {f"/{path.name}": path.read_bytes() for path in folder.iterdir()}


def test_files_arrive_once_with_progress_in_bytes(tmp_path):
    totals, steps = [], []
    with (
        serving(FILES) as (address, asked),
        showing_progress(lambda _, total: totals.append(total) or nullcontext(steps.append)),
    ):
        download(wanted(address, tmp_path), "Test")
        download(wanted(address, tmp_path), "Test")
    assert held(tmp_path) == FILES
    assert sorted(asked) == sorted(FILES)
    assert totals == [sum(steps)] == [sum(map(len, FILES.values()))]


def test_a_broken_connection_leaves_only_whole_files_and_a_rerun_fetches_the_rest(tmp_path):
    with serving(FILES, cut=["/7.bin"]) as (address, _), pytest.raises(DownloadError, match="/7"):
        download(wanted(address, tmp_path), "Test")
    kept = held(tmp_path)
    assert kept.items() < FILES.items()
    with serving(FILES) as (address, asked):
        download(wanted(address, tmp_path), "Test")
    assert held(tmp_path) == FILES
    assert set(asked) == FILES.keys() - kept.keys()


def test_a_file_with_another_checksum_is_not_kept(tmp_path):
    with (
        serving({"/0.bin": b"x" * 1000}) as (address, _),
        pytest.raises(DownloadError, match="SHA"),
    ):
        download(wanted(address, tmp_path)[:1], "Test")
    assert held(tmp_path) == {}


def test_a_copy_that_was_cut_short_is_fetched_again(tmp_path):
    (tmp_path / "3.bin").write_bytes(b"\3")
    with serving(FILES) as (address, _):
        download(wanted(address, tmp_path), "Test")
    assert held(tmp_path) == FILES


def test_an_error_does_not_show_a_mirrors_password(tmp_path):
    with serving({}) as (address, _), pytest.raises(DownloadError, match="answered 404") as raised:
        download(wanted(address.replace("//", "//me:secret@"), tmp_path), "Test")
    assert "secret" not in str(raised.value)


def test_a_host_name_that_cannot_be_parsed_is_an_error_with_a_message(tmp_path, monkeypatch):
    def refuse(*_arguments, **_options):
        raise LocationParseError("label empty or too long")  # Requests lets this one through.

    monkeypatch.setattr("requests.Session.get", refuse)
    with pytest.raises(DownloadError, match="Could not download"):
        download(wanted("http://mirror..invalid", tmp_path), "Test")
