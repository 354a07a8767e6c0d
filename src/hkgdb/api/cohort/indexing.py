"""``hkgdb cohort index``."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from os import PathLike

from hkgdb.cohorts.index.catalog import describe_index
from hkgdb.cohorts.index.writer import add_documents, remove_patients
from hkgdb.core.errors import InputError
from hkgdb.core.files import StrPath
from hkgdb.loaders.documents import iter_documents


@dataclass(frozen=True)
class Indexed:
    """What the index now holds, then how many documents this call changed."""

    index: str
    documents: int
    patients: int
    tokens: int
    bytes: int
    added: int
    replaced: int
    skipped: int
    removed: int


def index(
    paths: StrPath | Sequence[StrPath] = (),
    *,
    index: str,
    format: str | None = None,
    columns: Mapping[str, str] | None = None,
    note_type: str | Iterable[str] = (),
    replace: bool = False,
    remove_patient: str | Iterable[str] = (),
) -> Indexed:
    """Add documents to an index, which is made if need be, or take patients out of it.

    paths:
        Tables of documents, or OMOP, FHIR or MIMIC folders. A document that the index has already
        is skipped, or replaced if it has changed.
    format, columns:
        As for ``ingest``: the format if it is not recognised, and your names for columns.
    note_type:
        Types of document that count as notes, besides ``note``. The index remembers them.
    replace:
        Keep nothing of what the index held.
    remove_patient:
        Ids of patients whose documents are deleted from the index's files.
    """
    files = [paths] if isinstance(paths, str | PathLike) else list(paths)
    patients, note_types = _texts(remove_patient), _texts(note_type)
    if patients and (files or note_types or replace):
        raise InputError("--remove-patient goes alone. Add documents with another command.")
    if patients:
        changes = remove_patients(index, patients)
    elif files or (note_types and not replace):
        batches = iter_documents(files, format, columns=columns) if files else ()
        changes = add_documents(index, batches, note_types=note_types, replace=replace)
    else:
        raise InputError("Give the files or folders to index, or --remove-patient.")
    held = describe_index(index)
    return Indexed(index, held.documents, held.patients, held.tokens, held.bytes, **asdict(changes))


def _texts(given: str | Iterable[str]) -> list[str]:
    return [text.strip() for text in ([given] if isinstance(given, str) else map(str, given))]
