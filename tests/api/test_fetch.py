"""Every request here goes to a server on loopback, through ``--mirror``."""

import hashlib
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from hkgdb.loaders.public_sources import SOURCES

GRAPH = "DerivedKnowledgeGraph_final.csv"


@pytest.fixture
def served(tmp_path):
    (tmp_path / "served").mkdir()
    return tmp_path / "served"


@pytest.fixture
def fetch(cli, served, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(SimpleHTTPRequestHandler, directory=served)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        mirror = f"http://127.0.0.1:{server.server_port}/"
        yield partial(cli, "fetch", "--mirror", mirror, "--out", tmp_path / "data")
        server.shutdown()


def test_with_no_name_it_lists_the_sources_and_their_terms(fetch, tmp_path):
    listed = fetch("--json").json
    assert {"nhamcs-2021", "bidmc-2017", "doid-symptoms", "symp"} <= {s["name"] for s in listed}
    assert all(source["terms"] and source["path"] is None for source in listed)
    assert "statistical reporting" in fetch().out
    assert not (tmp_path / "data").exists()


def test_the_checksums_are_those_of_the_public_files(fetch, served, shared_data):
    for file in [*shared_data.glob("records/nhamcs/*.zip"), shared_data / "graphs" / GRAPH]:
        shutil.copy(file, served)
    shutil.copy(shared_data / "graphs" / "doid_disease_symptom.tsv", served / "disease-symptom.tsv")
    fixed = [source.name for source in SOURCES if source.sha256]
    fetched = fetch(*fixed, "graphs", "--json").json
    assert [(file["name"], file["verified"]) for file in fetched] == [(n, True) for n in fixed]


def test_a_file_with_another_checksum_is_not_kept(fetch, served, tmp_path):
    (served / GRAPH).write_text("<html>Please sign in</html>")
    outcome = fetch("bidmc_2017")
    assert (outcome.code, list((tmp_path / "data").iterdir())) == (1, [])
    assert "SHA-256" in outcome.err


def test_a_users_own_file_of_that_name_is_left_alone(fetch, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / GRAPH).write_text("mine")
    assert "--refresh" in fetch("bidmc-2017").err
    assert (tmp_path / "data" / GRAPH).read_text() == "mine"


def test_a_changing_source_is_fetched_again_only_on_request(fetch, served, tmp_path):
    saved = tmp_path / "data" / "symp.obo"
    (served / "symp.obo").write_text("old")
    (first,) = fetch("symp", "--json").json
    assert (first["sha256"], first["verified"]) == (hashlib.sha256(b"old").hexdigest(), False)
    (served / "symp.obo").write_text("new")
    assert (fetch("symp").code, saved.read_text()) == (0, "old")
    assert (fetch("symp", "--refresh").code, saved.read_text()) == (0, "new")
    (served / "symp.obo").unlink()
    assert "answered 404" in fetch("symp", "--refresh").err
    assert (list(saved.parent.iterdir()), saved.read_text()) == ([saved], "new")


def test_an_unknown_name_suggests_the_nearest(fetch):
    assert "Did you mean 'ontologies'" in fetch("ontologes").err
