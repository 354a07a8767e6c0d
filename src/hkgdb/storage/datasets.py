"""Datasets as the workspace stores them."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from hkgdb.core.records import Records, record_details
from hkgdb.storage.bundle import TableReader, open_bundle, write_bundle
from hkgdb.storage.stores import DATASETS, DatasetManifest

_UNGROUPED = "ungrouped_"


def save_dataset(
    records: Records, ungrouped: Records | None = None, each: Callable[..., Any] = map
) -> None:
    """Store records under the name in their provenance, in place of any before.

    ``ungrouped`` are the notes or visits that episodes or patients were made from.
    ``each`` maps a function over the tables, and may do so on several cores.
    """
    provenance = replace(records.provenance, records=len(records))
    unit = None if ungrouped is None else ungrouped.provenance.unit
    manifest = DatasetManifest(records.disease_names, records.symptom_names, provenance, unit)
    tables = _record_tables(records, "")
    if ungrouped is not None:
        tables |= _record_tables(ungrouped, _UNGROUPED)
    write_bundle(DATASETS.place(provenance.name), manifest, tables, each)


def get_dataset(name: str, *, ungrouped: bool = False) -> Records:
    """The records that ``ingest`` or ``simulate`` stored under ``name``.

    With ``ungrouped``, a dataset of episodes or patients gives the notes or visits within them.
    """
    with open_bundle(DATASETS.find(name), DatasetManifest) as (manifest, table):
        return _records(manifest, table, ungrouped)


def get_dataset_with_parts(name: str) -> tuple[Records, Records]:
    """Both forms that ``get_dataset`` gives, of one version even if it is replaced meanwhile."""
    with open_bundle(DATASETS.find(name), DatasetManifest) as (manifest, table):
        records = _records(manifest, table, ungrouped=False)
        return records, _records(manifest, table, True) if manifest.ungrouped_unit else records


def _record_tables(records: Records, prefix: str) -> dict[str, pa.Table]:
    tables = {
        f"{prefix}symptoms": _row_lists(records.symptoms),
        f"{prefix}details": pa.table(dict(records.details.items())),
        f"{prefix}diseases": _row_lists(records.diseases),
    }
    if records.excluded is not None:
        tables[f"{prefix}excluded"] = _row_lists(records.excluded)
        tables["excluded_names"] = pa.table({"name": list(records.excluded_names)})
    return tables


def _records(manifest: DatasetManifest, table: TableReader, ungrouped: bool) -> Records:
    prefix, provenance = "", manifest.provenance
    if ungrouped and manifest.ungrouped_unit:
        prefix, provenance = _UNGROUPED, replace(provenance, unit=manifest.ungrouped_unit)
    details = record_details(table(f"{prefix}details").to_pandas())
    records = Records(
        diseases=_matrix(table(f"{prefix}diseases"), len(manifest.disease_names)),
        symptoms=_matrix(table(f"{prefix}symptoms"), len(manifest.symptom_names)),
        disease_names=manifest.disease_names,
        symptom_names=manifest.symptom_names,
        details=details,
        provenance=replace(provenance, records=len(details)),
    )
    try:
        names = tuple(table("excluded_names")["name"].to_pylist())
    except KeyError:
        return records
    excluded = _matrix(table(f"{prefix}excluded"), len(names))
    return replace(records, excluded=excluded, excluded_names=names)


def _row_lists(matrix: csr_array) -> pa.Table:
    return pa.table({"concepts": pa.LargeListArray.from_arrays(matrix.indptr, matrix.indices)})


def _matrix(table: pa.Table, width: int) -> csr_array:
    lists = table["concepts"].combine_chunks()
    indices = np.array(lists.values, dtype=np.int32)
    starts = np.array(lists.offsets, dtype=np.int32)
    return csr_array((np.ones(len(indices), dtype=bool), indices, starts), (len(lists), width))
