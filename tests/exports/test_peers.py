"""Apache Jena and the kgx validator, each run as its own program."""

import json
import os
from pathlib import Path

import pyoxigraph as ox

from hkgdb import export
from hkgdb.exports.rdf import SCHEMA_FOLDER
from tests.exports.graphs import SUFFIXES, awkward_graph, full_graph, reference_graph
from tests.maven import class_path, needed, run

PEERS = Path(__file__).with_name("peers")


def test_jena_reads_and_validates_every_syntax(tmp_path):
    jars = class_path(PEERS / "pom.xml", tmp_path)
    graphs = [full_graph(), awkward_graph(), reference_graph()]
    paths = [export(graphs, tmp_path / f"g{s}", view="both").files[0] for s in SUFFIXES]
    triples = len(set(ox.parse(path=paths[0])))
    damaged = tmp_path / "damaged.ttl"
    damaged.write_text(paths[0].read_text().replace("0.123456789012e0", '"high"'))
    java = (
        "java",
        "-XX:TieredStopAtLevel=1",
        "-XX:+UseSerialGC",
        "-cp",
        jars,
        PEERS / "JenaCheck.java",
    )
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
