"""The commands of docs/taxonomy.md on SIGIR 2016. tests/docs runs the others."""

import re
import shlex
from pathlib import Path

from benchmarks.taxonomy import sigir

PAGE = Path(__file__).parents[3] / "docs" / "taxonomy.md"


def test_sigir_2016(cli, shared_data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sigir(shared_data, "sigir")
    lines = re.findall(r"^hkgdb (.*sigir.*)", PAGE.read_text("utf-8"), re.MULTILINE)
    outcomes = [cli(*shlex.split(line)) for line in lines]
    assert [outcome.err for outcome in outcomes if outcome.code] == []
    told = "".join(outcome.out for outcome in outcomes)
    assert "The parameter subset is left out" in told
    assert "The parameter aggregate is left out" in told
    assert "Use C.all.max." in told
