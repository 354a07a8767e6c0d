"""Follows a page as a reader would, but calls ``hkgdb`` in this process to spare its start-up."""

import re
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyoxigraph
import requests

from hkgdb.cohorts.judging.server import JudgingServer
from tests.docs.example_files import TABLES, supply
from tests.docs.not_run import ADAPTED, NOT_RUN, SMALLER
from tests.docs.pages import Example, examples

_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"| #.*")
# An IRI, in angle brackets or as a base, names no server.
_SERVER = re.compile(r"(?<![<\w+])(?<!iri[ =])(?<!iri=\")[a-z][\w+]*://[\w.:-]+")

# A page may take the dataset `ed` and the loaded built-in graph for granted.
_DATASET = r"--dataset ed\b"
_MAKES_DATASET = r"(ingest|simulate) .*--dataset ed\b"
_BUILT_IN_GRAPH = r"noisy_or_ed|hkgdb query"


def needs_built_in_graph(page):
    return any(re.search(_BUILT_IN_GRAPH, example.code) for example in examples(page))


class Reader:
    """``servers`` stand for those that a page names."""

    def __init__(self, cli, monkeypatch, database, servers):
        self._cli, self._patch, self._database = cli, monkeypatch, database
        self._servers = servers
        self._names, self._prefixes, self._has_dataset = {}, "", False
        monkeypatch.setattr("webbrowser.open", lambda address: True)
        monkeypatch.setattr("builtins.input", _judge_some)
        monkeypatch.setattr(JudgingServer, "wait", lambda server: _judge_some(str(server.links)))

    def follow(self, example, smaller=False):
        for pattern, _reason, check in NOT_RUN if example.language == "sh" else ():
            if re.search(pattern, example.code):
                check(example.code)
                return
        example = replace(example, code=self._adapted(example, smaller))
        self._prepare(example.code)
        getattr(self, f"_{example.language}")(example)

    def _adapted(self, example, smaller):
        code = example.code
        for pattern, replacement in SMALLER if smaller else ():
            code = re.sub(pattern, replacement, code)
        for pattern, replacement, _reason in ADAPTED:
            code = re.sub(pattern, lambda _, new=replacement: new.format_map(self._servers), code)
        if example.language in ("sh", "python"):
            own = "".join(map(repr, self._servers.values()))
            foreign = [url for url in _SERVER.findall(code) if url not in own]
            assert not foreign, f"Give {foreign} a stand-in, in tests/docs/not_run.py."
        return code

    def _prepare(self, code):
        supply(re.findall(r"[\w.-]+/?", code), Path.cwd(), self._servers.public_data)
        for url in re.findall(r"s3://[\w./-]+", code):
            if (local := Path(url.rstrip("/").rpartition("/")[2])).name in TABLES:
                self._servers["bucket"].files.put(str(local), url)
        if not self._has_dataset and re.search(_DATASET, code):
            self._has_dataset = True
            if not re.search(_MAKES_DATASET, code):
                self.follow(Example("sh", "hkgdb ingest visits.csv --dataset ed"))

    def _sh(self, example):
        line = example.code
        if line.startswith(("dask scheduler", "dask worker")):
            self._servers.start_dask(line)
            return
        if line.startswith("hkgdb ") and not re.search(r"[|&;<>]", _QUOTED.sub("", line)):
            printed = self._hkgdb(_words(line)[1:], example.shown)
        elif line.startswith("export "):
            printed = _bash(f"{line}\nprintf '%s\\0' " + " ".join(_exported(line)))
            for setting in printed.split("\0")[:-1]:
                self._patch.setenv(*setting.split("=", 1))
        else:
            printed = _bash(line)
        assert _shows(printed, example.shown), printed
        if sheets := re.match(r"hkgdb cohort taxonomy sheets .*--out (\S+)", line):
            _fill_in(Path(sheets[1]))

    def _hkgdb(self, arguments, shown):
        outcome = self._cli(*arguments)
        assert outcome.code == int(shown.startswith("Error:")), outcome.err
        return outcome.err + outcome.out

    def _python(self, example):
        exec(compile(example.code, "<example>", "exec"), self._names)

    def _cypher(self, example):
        assert self._database.read(example.code), "The query has no answer."

    def _sparql(self, example):
        """Over the Turtle files that the page has made. A block of prefixes serves later ones."""
        if all(line.startswith("PREFIX") for line in example.code.splitlines()):
            self._prefixes = example.code
            return
        if "store" not in self._names:
            self._names["store"] = pyoxigraph.Store()
            for file in Path.cwd().glob("*.ttl"):
                self._names["store"].bulk_load(path=file)
        assert len(self._names["store"])
        list(self._names["store"].query(self._prefixes + example.code))


def _bash(script):
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script], capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def _words(line):
    """As bash reads them, which expands variables and patterns."""
    return _bash(rf"printf '%s\0' {line}").split("\0")[:-1]


def _exported(line):
    return [f'"{name}=${name}"' for name in re.findall(r"\b([A-Z][A-Z\d_]*)=", line)]


def _shows(printed, shown):
    """Whatever the spacing. Three dots stand for any text."""
    pattern = ".*".join(map(re.escape, "".join(shown.split()).split("...")))
    return re.search(pattern, "".join(printed.split()))


def _judge_some(text):
    """Give a few verdicts at each link in ``text``, through the calls that the page makes."""
    links = re.findall(r"(http://127.0.0.1:\d+)/#([\w-]+)", text)
    assert links
    for address, token in links:

        def call(name, address=address, token=token, **body):
            headers = {"Authorization": f"Bearer {token}"}
            answer = requests.post(f"{address}/api/{name}", json=body, headers=headers, timeout=30)
            assert answer.ok, answer.text
            return answer.json()

        for topic in call("topics")["topics"][:3]:
            for grade, entry in enumerate(call("queue", topic=topic["name"])["items"][:3]):
                call("verdict", item=entry["item"], grade=grade)


def _fill_in(folder):
    """As raters who answer at random."""
    random = np.random.default_rng(0)
    for sheet in sorted(folder.glob("*.csv")):
        rows = pd.read_csv(sheet, dtype=str)
        rows.assign(applies=random.binomial(1, 0.1, len(rows))).to_csv(sheet, index=False)
