"""``hkgdb cohort index``."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass

import pandas as pd

from hkgdb.annotation.annotator import Annotator
from hkgdb.annotation.external import OwnAnnotator, own_reader
from hkgdb.cohorts.index.catalog import assessment_names, describe_index
from hkgdb.cohorts.index.reader import open_index
from hkgdb.cohorts.index.writer import Changes, add_documents, remove_patients
from hkgdb.cohorts.judging.store import Assessment
from hkgdb.compute.cluster import on_cluster
from hkgdb.core.errors import InputError
from hkgdb.loaders.records.columns import Columns
from hkgdb.loaders.records.ids import optional_ids
from hkgdb.loaders.records.reading import parts, sources_of
from hkgdb.loaders.records.recognition import recognise
from hkgdb.loaders.records.request import Options
from hkgdb.storage.files import StrPath
from hkgdb.storage.remote import locations
from hkgdb.vocabulary.current import current_vocabulary


@dataclass(frozen=True)
class Indexed:
    """What the index now holds, then how many documents and verdicts this call changed."""

    index: str
    documents: int
    patients: int
    tokens: int
    bytes: int
    added: int
    replaced: int
    skipped: int
    removed: int
    verdicts_removed: int
    set_aside: dict[str, int]


def index(
    paths: StrPath | Sequence[StrPath] = (),
    *,
    index: str,
    format: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    date_order: str | None = None,
    annotator: OwnAnnotator | None = None,
    mentions: StrPath | None = None,
    note_type: str | Iterable[str] = (),
    corrected: bool = False,
    replace: bool = False,
    remove_patient: str | Iterable[str] = (),
    scheduler: str | None = None,
) -> Indexed:
    """Add documents to an index, which is made if need be, or take patients out of it.

    paths:
        Paths or URLs of anything that ``ingest`` reads. A document that the index has already
        is skipped, or replaced if it is a correction: one of the same patient and day.
    format, columns, encoding, date_order:
        How to read them, as for ``ingest``.
    annotator, mentions:
        A function that finds the mentions in these documents' text, or a table of those that
        another tool found, in place of the vocabulary's terms.
    note_type:
        Types of document that count as notes, besides ``note``. The index remembers them.
    corrected:
        Any document whose id the index has already is a correction, and replaces it.
    replace:
        Keep nothing of what the index held.
    remove_patient:
        Ids of patients to erase from the index's files and from its assessments.
    scheduler:
        The address of a Dask cluster to do the work. Its workers must see the index's folder.
    """
    files = locations(paths)
    patients, note_types = _texts(remove_patient), _texts(note_type)
    if patients and (files or note_types or replace):
        raise InputError("--remove-patient goes alone. Add documents with another command.")
    if not (patients or files or (note_types and not replace)):
        raise InputError("Give the files or folders to index, or --remove-patient.")
    with on_cluster(scheduler):
        if patients:
            changes, verdicts = _remove(index, patients)
        else:
            vocabulary, verdicts = current_vocabulary(), 0
            named = Columns(dict(columns or {}), date_order, Annotator(vocabulary).kinds_of)
            options = Options(named, encoding=encoding)
            found = recognise(files, format, options, notes_first=True) if files else []
            changes = add_documents(
                index,
                parts(found),
                note_types=note_types,
                sources=sources_of(found),
                own=own_reader(vocabulary, annotator, mentions),
                corrected=corrected,
                afresh=replace,
            )
    held = describe_index(index)
    counts = held.documents, held.patients, held.tokens, held.bytes
    return Indexed(index, *counts, **asdict(changes), verdicts_removed=verdicts)


def _remove(index: str, patients: list[str]) -> tuple[Changes, int]:
    """After ``--replace``, or a removal that was cut short, only a pool may have the patient."""
    stores = [Assessment(index, name) for name in assessment_names(index)]
    opened = open_index(index)
    pooled = sorted({patient for store in stores for patient in store.patients()})
    # The pools of earlier releases may have 123.0 for 123.
    ids = pd.Series([*patients, *pooled], dtype="str")
    standard = optional_ids(ids).fillna(ids).tolist()
    wanted = standard[: len(patients)]
    judged = dict(zip(pooled, standard[len(patients) :], strict=True))
    found = zip(wanted, opened.find_patients(patients), strict=True)
    named = [
        opened.patient_ids[place].as_py() if place >= 0 else patient
        for patient, place in found
        if place >= 0 or patient not in judged.values()
    ]
    del opened  # Windows deletes no file that is mapped.
    changes = remove_patients(index, named)
    forgotten = [written for written, patient in judged.items() if patient in wanted]
    return changes, sum(store.forget(forgotten) for store in stores)


def _texts(given: str | Iterable[str]) -> list[str]:
    return [text.strip() for text in ([given] if isinstance(given, str) else map(str, given))]
