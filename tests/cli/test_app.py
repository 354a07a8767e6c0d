import subprocess
import sys

import pytest

import hkgdb
from hkgdb.cli.app import main


def test_help_imports_no_numeric_library():
    run = [sys.executable, "-X", "importtime", "-m", "hkgdb", "--help"]
    done = subprocess.run(run, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "pandas", "scipy", "sklearn", "numba", "pyarrow", "neo4j"}


def test_every_public_name_exists():
    for module in (hkgdb, hkgdb.cohort):
        assert all(getattr(module, name) for name in module.__all__)


def test_an_error_is_one_line_without_a_traceback(cli):
    outcome = cli("learn", "--dataset", "absent")
    assert (outcome.code, outcome.out) == (1, "")
    assert outcome.err.startswith("Error: There is no dataset named 'absent'.")
    assert outcome.err.count("\n") == 1


def test_a_command_runs_with_standard_error_closed(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stderr", None)  # As after 2>&-.
    with pytest.raises(SystemExit) as ended:
        main(["--version"])
    assert (ended.value.code, capsys.readouterr().out[:6]) == (0, "hkgdb ")
