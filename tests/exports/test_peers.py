"""Apache Jena and the kgx validator, each run as its own program."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pyoxigraph as ox
import pytest

from hkgdb import export
from hkgdb.exports.rdf import SCHEMA_FOLDER
from tests.exports.graphs import SUFFIXES, awkward_graph, full_graph, reference_graph

PEERS = Path(__file__).with_name("peers")
CLASS_PATH_GOAL = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath"


def needed(program, reason):
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return program


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_jena_reads_and_validates_every_syntax(tmp_path):
    maven = needed(shutil.which("mvn"), "needs Maven and a JDK, to fetch and run Apache Jena")
    jars = tmp_path / "class_path"
    run(maven, "-q", "-B", "-f", PEERS / "pom.xml", CLASS_PATH_GOAL, f"-Dmdep.outputFile={jars}")
    graphs = [full_graph(), awkward_graph(), reference_graph()]
    paths = [export(graphs, tmp_path / f"g{s}", view="both").files[0] for s in SUFFIXES]
    triples = len(set(ox.parse(path=paths[0])))
    damaged = tmp_path / "damaged.ttl"
    damaged.write_text(paths[0].read_text().replace("0.123456789012e0", '"high"'))
    java = ("java", "-XX:TieredStopAtLevel=1", "-cp", jars.read_text(), PEERS / "JenaCheck.java")
    *sound, unsound = run(*java, SCHEMA_FOLDER / "hkgdb-shapes.ttl", *paths, damaged).splitlines()
    assert sound == [f"{triples} 0"] * len(SUFFIXES)
    assert int(unsound.split()[1]) > 0


def test_the_kgx_validator_accepts_our_files_and_objects_to_one_planted_fault(tmp_path):
    reason = "needs HKGDB_KGX_PYTHON: a Python with tests/exports/peers/kgx-requirements.txt"
    python = needed(os.environ.get("HKGDB_KGX_PYTHON"), reason)
    graphs = [full_graph(), awkward_graph(), reference_graph()]
    files = [f for i, g in enumerate(graphs) for f in export(g, tmp_path / f"{i}.kgx").files]
    planted = tmp_path / "planted_nodes.tsv"
    planted.write_text("id\tcategory\tname\nHP:0000001\tbiolink:Nonsense\tall\n")
    run(python, PEERS / "kgx_validate.py", tmp_path / "report.json", *files, planted)
    report = json.loads((tmp_path / "report.json").read_text())
    complaints = [
        (fault, set(entities))
        for level in report.values()
        for fault, messages in level.items()
        for entities in messages.values()
    ]
    assert complaints == [("INVALID_CATEGORY", {"HP:0000001"})]
