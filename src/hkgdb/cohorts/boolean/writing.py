"""Cohorts by topic as files, for their owner alone."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from hkgdb.cohorts.boolean.selection import Selection
from hkgdb.cohorts.boolean.timing import Timeline
from hkgdb.cohorts.index.columns import columns_of
from hkgdb.cohorts.index.reader import Index
from hkgdb.loaders.retrieval.trec import trec_texts
from hkgdb.storage.files import replacing
from hkgdb.storage.spreadsheet import write_table


def write_run(path: Path, index: Index, cohorts: Mapping[str, Selection]) -> None:
    """Equal scores mark the patients as a set."""
    with (
        replacing(path, private=True) as draft,
        draft.open("w", encoding="utf-8", newline="") as file,
    ):
        for topic, selection in zip(trec_texts(cohorts), cohorts.values(), strict=True):
            ids = trec_texts(index.patient_ids.filter(selection.patients).to_pylist())
            file.writelines(f"{topic} Q0 {name} {n} 1 boolean\n" for n, name in enumerate(ids, 1))


def write_cohort_table(path: Path, index: Index, cohorts: Mapping[str, Selection]) -> None:
    timeline = Timeline(index.patients, columns_of(index).days)
    tables = {topic: _evidence(index, timeline, selection) for topic, selection in cohorts.items()}
    table = pd.concat(tables, names=["topic"]).reset_index("topic").reset_index(drop=True)
    write_table(table.drop(columns="topic") if "" in cohorts else table, path, private=True)


def _evidence(index: Index, timeline: Timeline, selection: Selection) -> pd.DataFrame:
    """A row per patient: the id, ``index_date``, and each criterion with its first entry.

    The index date is that of the first criterion for which the patient has a dated entry. An age,
    a sex and what is absent have no entry.
    """
    ids = index.patient_ids.filter(selection.patients).to_pylist()
    table = pd.DataFrame({"patient_id": ids, "index_date": None}, dtype="str")
    criteria = (step.criterion for step in selection.steps if not step.depth)
    for number, (text, documents) in enumerate(zip(criteria, selection.evidence, strict=True), 1):
        if len(documents):
            earliest = timeline.earliest(documents)[selection.patients]
            entries = index.read(earliest[earliest >= 0], ("note_id", "date")).reindex(earliest)
            days = pd.Series(np.datetime_as_string(entries["date"].to_numpy(), "D"), dtype="str")
            table[f"criterion_{number}"] = text
            table[f"entry_{number}"] = entries["note_id"].array
            table[f"date_{number}"] = days.mask(days == "NaT")
            table["index_date"] = table["index_date"].fillna(table[f"date_{number}"])
    return table
