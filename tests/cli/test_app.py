import re
import subprocess
import sys
from pathlib import Path

import typer

import hkgdb
from hkgdb.cli.app import app

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def commands(group=None, words=()):
    for name, command in (group or typer.main.get_command(app)).commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*words, name))
        else:
            yield " ".join((*words, name))


def test_help_imports_no_numeric_library():
    run = [sys.executable, "-X", "importtime", "-m", "hkgdb", "--help"]
    done = subprocess.run(run, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "pandas", "scipy", "sklearn", "numba", "pyarrow", "neo4j"}


def test_every_command_is_in_the_docs():
    text = " ".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert [name for name in commands() if f"hkgdb {name}" not in text] == []


def test_the_readme_lists_every_page_and_no_link_is_broken():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
    for page in PAGES:
        links = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text(encoding="utf-8"))
        assert [link for link in links if not (page.parent / link).exists()] == [], page


def test_every_public_name_exists():
    for module in (hkgdb, hkgdb.cohort):
        assert all(getattr(module, name) for name in module.__all__)


def test_an_error_is_one_line_without_a_traceback(cli):
    outcome = cli("learn", "--dataset", "absent")
    assert (outcome.code, outcome.out) == (1, "")
    assert outcome.err.startswith("Error: There is no dataset named 'absent'.")
    assert outcome.err.count("\n") == 1
