"""The commands of docs/taxonomy.md, taken from the page and run."""

import re
import shlex
from pathlib import Path

import pandas as pd
import pytest

from benchmarks.taxonomy import sigir
from hkgdb.cohorts.taxonomy.features import FEATURES

PAGE = Path(__file__).parents[3] / "docs" / "taxonomy.md"


@pytest.fixture
def run_section(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(title):
        section = PAGE.read_text("utf-8").split(f"\n## {title}\n")[1].split("\n## ")[0]
        script = "".join(re.findall(r"```sh\n(.*?)```", section, re.DOTALL))
        script = script.replace("\\\n", "").replace("--patients 2000", "--patients 300")
        lines = [shlex.split(line, comments=True) for line in script.splitlines()]
        outcomes = [cli(*words[1:]) for words in lines if words[0] == "hkgdb"]
        assert [outcome.err for outcome in outcomes if outcome.code or not outcome.out] == []
        return "".join(outcome.out for outcome in outcomes)

    return run


def test_from_index_to_recommendation_and_neo4j(run_section, neo4j):
    assert "Predicted mean B-Pref on such topics (simulated)" in run_section("From index to advice")
    assert len(pd.read_csv("scores.csv")) == 56 * 48
    predictions = pd.read_csv("taxonomy/predictions.csv")
    assert list(predictions)[:11] == ["form", "subset", "aggregate", "model", *FEATURES, "bpref"]
    assert len(predictions) == 3072
    assert "(simulated)" in Path("taxonomy/report.html").read_text("utf-8")
    assert "Wrote the features of 56 topics" in run_section("Features from text")
    assert "Exported the simulated topic set" in run_section("In Neo4j and RDF")


def test_sigir_2016(run_section, shared_data):
    sigir(shared_data, "sigir")
    told = run_section("On SIGIR 2016")
    assert "The parameter subset is left out" in told
    assert "The parameter aggregate is left out" in told
    assert "Use C.all.max." in told
