"""Every example of every page runs: in order, in one folder and workspace, with real Neo4j."""

import os
import re
import sysconfig
from contextlib import ExitStack

import pytest

import hkgdb
from tests.docs.not_run import NOT_RUN
from tests.docs.pages import PAGES, Example, examples
from tests.docs.reader import Reader, needs_built_in_graph
from tests.docs.servers import Servers
from tests.neo4j_fixtures import empty, selected

BUILT_IN = {"noisy_or_ed", "starter"}
# Those that need the built-in graph come last, and in a row.
RUNNING = sorted((page for page in PAGES if any(examples(page))), key=needs_built_in_graph)


@pytest.fixture
def database(local_server, workspace, monkeypatch):
    """The server that tests share, as the empty workspace's own."""
    workspace.mkdir()
    (workspace / "neo4j").symlink_to(local_server.home)
    with selected(local_server.start()) as db:
        monkeypatch.delenv("NEO4J_URI")
        yield db
        monkeypatch.undo()


@pytest.fixture
def reader(request, cli, monkeypatch, database, tmp_path):
    """In an empty folder."""
    (tmp_path / "folder").mkdir()
    monkeypatch.chdir(tmp_path / "folder")
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    with ExitStack() as stack:
        yield Reader(cli, monkeypatch, database, Servers(request, stack))


@pytest.fixture(scope="module")
def loaded():
    """The size of the database with the built-in graph alone, once that is known."""
    return []


def size(db):
    return db.read("RETURN COUNT { () } AS nodes, COUNT { ()-->() } AS relationships")


def keep_only_the_built_in_graph(db, loaded):
    """Loading it takes seconds, so it stays if what the last page added can be dropped."""
    for graph in db.read("MATCH (g:Graph) RETURN g.name AS name") if loaded else ():
        if graph["name"] not in BUILT_IN:
            hkgdb.drop(graph=graph["name"])
    if size(db) != loaded:
        empty(db)
        hkgdb.load("noisy_or_ed")
        loaded[:] = size(db)


@pytest.mark.parametrize("page", RUNNING, ids=lambda page: page.name)
def test_the_page_runs(page, reader, database, loaded, request):
    shown = [example.code for example in examples(page) if example.shown]
    shows_a_first_load = any(code.startswith("hkgdb load --graph noisy_or_ed") for code in shown)
    if needs_built_in_graph(page) and not shows_a_first_load:
        keep_only_the_built_in_graph(database, loaded)
    else:
        empty(database)
    if page.name != "README.md":  # One page's study draws the figures.
        request.getfixturevalue("without_figures")
    for example in examples(page):
        try:
            reader.follow(example, smaller=not shown)
        except Exception as error:
            error.add_note(f"In {page.name}:\n{example.code}")
            raise


@pytest.mark.parametrize(
    "example",
    [
        Example("sh", "hkgdb learn --dataset absent"),
        Example("sh", "hkgdb --version", shown="hkgdb 0.0"),
        Example("sh", "hkgdb lode | cat"),
        Example("sh", "pip install '.[absent]'"),
        Example("sh", "hkgdb ingest unknown://store/visits.csv --dataset elsewhere"),
        Example("cypher", "MATCH (n:Absent) RETURN n"),
    ],
    ids=lambda example: example.code,
)
def test_a_wrong_example_fails(example, reader):
    with pytest.raises(AssertionError):
        reader.follow(example)


def test_no_command_of_ours_is_excused_in_vain():
    lines = [e.code for page in PAGES for e in examples(page) if e.language == "sh"]
    patterns = [pattern for pattern, *_ in NOT_RUN if pattern.startswith("^hkgdb")]
    assert [p for p in patterns if not any(re.search(p, line) for line in lines)] == []
