"""Every example of every page runs: in order, in one folder and workspace, with real Neo4j."""

import os
import re
import sysconfig
from contextlib import ExitStack

import pytest

from tests.docs.not_run import NOT_RUN
from tests.docs.pages import PAGES, Example, examples
from tests.docs.reader import Reader
from tests.docs.servers import Servers
from tests.neo4j_fixtures import emptied


@pytest.fixture
def reader(request, cli, monkeypatch, local_server, workspace, tmp_path):
    """In an empty folder, with an empty workspace whose own server is the one that tests share."""
    workspace.mkdir()
    (workspace / "neo4j").symlink_to(local_server.home)
    (tmp_path / "folder").mkdir()
    monkeypatch.chdir(tmp_path / "folder")
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    with ExitStack() as stack:
        database = stack.enter_context(emptied(local_server.start()))
        monkeypatch.delenv("NEO4J_URI")
        servers = Servers(request, stack)
        yield Reader(
            cli, monkeypatch, database, servers, lambda: request.getfixturevalue("shared_data")
        )
        monkeypatch.undo()


@pytest.mark.parametrize("page", [p for p in PAGES if any(examples(p))], ids=lambda p: p.name)
def test_the_page_runs(page, reader):
    for example in examples(page):
        try:
            reader.follow(example)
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
