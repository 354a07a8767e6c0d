"""The datasets and graphs that the workspace stores by name."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
from filelock import BaseFileLock, FileLock
from scipy.sparse import csr_array

from hkgdb.core.bundle import read_bundle, write_bundle
from hkgdb.core.errors import NotFoundError
from hkgdb.core.graph import Graph, GraphKind
from hkgdb.core.home import file_name, folder, home, stored_names
from hkgdb.core.provenance import DatasetProvenance, Provenance
from hkgdb.core.records import Records, record_details

SUFFIX = ".hkgdb"
_UNGROUPED = "ungrouped_"
_GRAPH_TABLES = ("edges", "diseases", "symptoms", "links", "comorbidities", "calibration")


@dataclass(frozen=True)
class Shelf:
    """The folder of bundles of one kind."""

    what: str
    remedy: str

    def names(self) -> list[str]:
        return stored_names(f"{self.what}s", SUFFIX)

    def place(self, name: str) -> Path:
        """Where to store ``name``."""
        return folder(f"{self.what}s") / (file_name(name) + SUFFIX)

    def find(self, name: str) -> Path:
        """Where ``name`` is stored."""
        path = home() / f"{self.what}s" / (file_name(name) + SUFFIX)
        if not path.exists():
            raise NotFoundError.among(self.what, name, self.names(), self.remedy)
        return path

    def lock(self, name: str) -> BaseFileLock:
        """To hold from reading ``name`` until its changed form is stored."""
        return FileLock(self.place(name).with_suffix(".lock"))


DATASETS = Shelf("dataset", "Make one with 'hkgdb ingest' or 'hkgdb simulate'.")
GRAPHS = Shelf("graph", "Make one with 'hkgdb learn', or import one with 'hkgdb load --file'.")


@dataclass(frozen=True)
class DatasetManifest:
    disease_names: tuple[str, ...]
    symptom_names: tuple[str, ...]
    provenance: DatasetProvenance
    ungrouped_unit: str | None = None


@dataclass(frozen=True)
class GraphManifest:
    name: str
    kind: GraphKind
    edges: int
    provenance: Provenance


def save_dataset(records: Records, ungrouped: Records | None = None) -> None:
    """Store records under the name in their provenance, in place of any before.

    ``ungrouped`` are the notes or visits that episodes or patients were made from.
    """
    provenance = replace(records.provenance, records=len(records))
    unit = None if ungrouped is None else ungrouped.provenance.unit
    manifest = DatasetManifest(records.disease_names, records.symptom_names, provenance, unit)
    tables = _record_tables(records, "")
    if ungrouped is not None:
        tables |= _record_tables(ungrouped, _UNGROUPED)
    write_bundle(DATASETS.place(provenance.name), manifest, tables)


def get_dataset(name: str, *, ungrouped: bool = False) -> Records:
    """The records that ``ingest`` or ``simulate`` stored under ``name``.

    With ``ungrouped``, a dataset of episodes or patients gives the notes or visits within them.
    """
    manifest, tables = read_bundle(DATASETS.find(name), DatasetManifest)
    prefix, provenance = "", manifest.provenance
    if ungrouped and manifest.ungrouped_unit:
        prefix = _UNGROUPED
        count = len(tables[f"{prefix}details"])
        provenance = replace(provenance, unit=manifest.ungrouped_unit, records=count)
    return Records(
        diseases=_matrix(tables[f"{prefix}diseases"], len(manifest.disease_names)),
        symptoms=_matrix(tables[f"{prefix}symptoms"], len(manifest.symptom_names)),
        disease_names=manifest.disease_names,
        symptom_names=manifest.symptom_names,
        details=record_details(tables[f"{prefix}details"].to_pandas()),
        provenance=provenance,
    )


def fits_folder(dataset: str) -> Path:
    """Where a study keeps its graphs of this dataset for the next run."""
    return folder("fits") / file_name(dataset)


def write_graph_file(graph: Graph, path: Path) -> None:
    """Store a graph at ``path``, such as ``GRAPHS.place(graph.name)``."""
    manifest = GraphManifest(graph.name, graph.kind, len(graph.edges), graph.provenance)
    tables = {
        name: pa.Table.from_pandas(getattr(graph, name), preserve_index=False)
        for name in _GRAPH_TABLES
    }
    write_bundle(path, manifest, tables)


def read_graph_file(path: Path) -> Graph:
    """The graph that ``write_graph_file`` stored."""
    manifest, tables = read_bundle(path, GraphManifest)
    frames = {name: table.to_pandas() for name, table in tables.items()}
    return Graph(name=manifest.name, kind=manifest.kind, provenance=manifest.provenance, **frames)


def _record_tables(records: Records, prefix: str) -> dict[str, pa.Table]:
    return {
        f"{prefix}details": pa.Table.from_pandas(records.details, preserve_index=False),
        f"{prefix}diseases": _row_lists(records.diseases),
        f"{prefix}symptoms": _row_lists(records.symptoms),
    }


def _row_lists(matrix: csr_array) -> pa.Table:
    return pa.table({"concepts": pa.LargeListArray.from_arrays(matrix.indptr, matrix.indices)})


def _matrix(table: pa.Table, width: int) -> csr_array:
    lists = table["concepts"].combine_chunks()
    indices = np.array(lists.values, dtype=np.int32)
    starts = np.array(lists.offsets, dtype=np.int32)
    return csr_array((np.ones(len(indices), dtype=bool), indices, starts), (len(lists), width))
