"""Everyday commands are over before pandas alone would have loaded."""

import json
import subprocess
import sys

from tests.cohorts.indexes import indexed

RUN = """
import contextlib, json, sys
from hkgdb.cli.app import main
for words in json.loads(sys.argv[1]):
    with contextlib.suppress(SystemExit):
        main(words)
print(sorted({"pandas", "scipy", "pint"} & set(sys.modules)))
"""
COMMANDS = [
    ("select", "code E11 AND NOT code I10"),
    ("select", 'gout SINCE 2020 AND CRP > 4 AND "left foot" AND age >= 18 AND female IN notes'),
    ("search", "gout", "--model", "bm25", "--since", "2020-01", "--sex", "f", "--json"),
    ("search", "women with gout and fever, without asthma", "--min-age", "18"),
]


def test_select_and_search_import_nothing_heavy(cli):
    row = {"patient_id": "p", "date": "2021-01-01", "age": 40, "sex": "female"}
    texts = "Gout of the left foot. CRP 9 mg/L.", "Gout and fever in the left foot."
    lab = row | {"type": "lab", "text": "CRP 7 mg/L", "value": 7, "code": "I10"}
    indexed([*(row | {"text": text, "code": "E11"} for text in texts), lab])
    commands = [["cohort", *words, "--index", "i"] for words in COMMANDS]
    outcomes = [cli(*words) for words in commands]  # These fill the cache.
    assert [outcome.code for outcome in outcomes] == [0] * len(commands)
    done = subprocess.run(
        [sys.executable, "-c", RUN, json.dumps(commands)], capture_output=True, text=True
    )
    assert done.stdout == "".join(outcome.out for outcome in outcomes) + "[]\n"
