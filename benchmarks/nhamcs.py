"""The public records and references that the benchmarks of quality share."""

import os
import tempfile
from pathlib import Path

import hkgdb
from hkgdb.core.graph import Graph
from hkgdb.core.records import Records
from hkgdb.loaders.graph_files import import_graph
from hkgdb.vocabulary.current import packaged_vocabulary

DATA = Path(__file__).parents[2] / "shared" / "data"


def visits() -> Records:
    """All 128,076 visits, ingested in a workspace of their own."""
    with tempfile.TemporaryDirectory() as home:
        os.environ["HKGDB_HOME"] = home
        hkgdb.ingest(DATA / "records/nhamcs/nhamcs_ed_2015_2021.csv.gz", dataset="ed")
        return hkgdb.get_dataset("ed")


def reference(file: str) -> Graph:
    return import_graph(DATA / "graphs" / file, file, "reference", packaged_vocabulary()).graph
