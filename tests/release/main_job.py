"""The main job, by the ``hkgdb`` beside this Python, in the present folder. See ``.ci/release``."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pyoxigraph

import hkgdb

COMMAND = Path(sys.executable).with_name("hkgdb")
EXTRAS = {"cloudpickle", "dask", "distributed", "networkx", "rdflib", "s3fs"}


def run(line):
    start = time.perf_counter()
    done = subprocess.run([COMMAND, *line.split(), "--json"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Warning" not in done.stderr, done.stderr
    sys.stdout.write(f"  {time.perf_counter() - start:5.1f} s  hkgdb {line}\n")
    return json.loads(done.stdout)


def built_in_graph():
    run("load --graph noisy_or_ed")
    assert 0.2 < run("evaluate --graph noisy_or_ed --reference starter")["auprc"] < 1
    run("export --graph noisy_or_ed --out graph.ttl")
    triples = pyoxigraph.parse(path="graph.ttl")
    scores = [triple for triple in triples if triple.predicate.value.endswith("#importance")]
    assert len(scores) == (hkgdb.get_graph("noisy_or_ed").edges["q_value"] <= 0.05).sum()


def own_records():
    visits = ["J45.909,wheezing", "J45.909,", "G43.909,headache; no wheezing", "G43.909,"] * 60
    rows = [f"{number},{visit}\n" for number, visit in enumerate(visits)]
    Path("visits.csv").write_text("".join(["record_id,icd10,chief_complaint\n", *rows]), "utf-8")
    assert run("ingest visits.csv --dataset mine")["records"] == len(visits)
    run("learn --dataset mine --model noisy_or")
    run("load --graph noisy_or_mine")
    strongest = run("query symptoms --param disease=asthma --param graph=noisy_or_mine")[0]
    assert strongest["symptom"] == "wheezing"
    assert abs(strongest["importance"] - 0.5) < 0.01


def nothing_is_compiled_twice():
    """What the build did not compile for this Python, the first use has kept in the home folder."""
    learn = [sys.executable, "-X", "importtime", "-m", "hkgdb", "learn", "--dataset", "mine"]
    imports = subprocess.run(learn, capture_output=True, text=True, check=True).stderr
    assert "hkgdb.compute.kernels" in imports
    assert " numba\n" not in imports


def every_module_imports():
    """With the core dependencies alone: an extra's library must be imported only when used."""
    package = Path(hkgdb.__file__).parent
    for file in package.rglob("[!_]*.py"):
        _, part, *_ = module = file.relative_to(package.parent).with_suffix("").parts
        try:
            __import__(".".join(module))
        except ModuleNotFoundError as error:
            assert error.name in EXTRAS and part not in ("api", "cli"), (module, error)


if __name__ == "__main__":
    assert os.geteuid() != 0
    assert Path(hkgdb.__file__).is_relative_to(sys.prefix)
    assert not os.access(Path(hkgdb.__file__).parent, os.W_OK)
    try:
        built_in_graph()
        own_records()
    finally:
        run("db stop")
    every_module_imports()
    nothing_is_compiled_twice()
