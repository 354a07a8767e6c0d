"""The formats of records, by name."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from hkgdb.loaders.ehr import fhir, mimic, omop
from hkgdb.loaders.ehr.entries import RECORD_TYPES, EntryReader, entry_batches, entry_documents
from hkgdb.loaders.public_sources import NHAMCS_TERMS
from hkgdb.loaders.records import mentions, nhamcs, notes, text_files, visits, wide
from hkgdb.loaders.records.batch import Batch
from hkgdb.loaders.records.columns import Columns, Header
from hkgdb.loaders.records.request import Request


@dataclass(frozen=True)
class Format:
    """How to read a format, and how to know it: by its header, or by the names of its tables.

    The first of ``tables`` marks the format; ``document_tables`` add nothing to records.
    Files with ``standard_names`` name no patient. A format is read ``in_parts`` if its rows mean
    the same without the rest of their file.
    """

    batches: Callable[[Request], Iterator[Batch]]
    documents: Callable[[Request, bool], Iterator[pd.DataFrame]] | None = None
    find_header: Callable[[Sequence[Header], Columns], Header | None] | None = None
    tables: Sequence[str] = ()
    document_tables: Sequence[str] = ()
    standard_names: bool = False
    in_parts: bool = False
    terms: str | None = None


def _system(read: EntryReader, tables: Mapping[str, str], terms: str | None = None) -> Format:
    """``tables`` gives the type of entry that each table serves."""
    unread = [name for name, type in tables.items() if type not in RECORD_TYPES]
    return Format(
        entry_batches(read),
        entry_documents(read),
        tables=list(tables),
        document_tables=unread,
        standard_names=bool(tables),
        terms=terms,
    )


# In the order in which recognition tries them.
FORMATS = {
    "omop": _system(omop.entries, omop.TABLES),
    "mimic-ed": _system(mimic.stay_entries, mimic.ED_TABLES, mimic.TERMS),
    "mimic-iv": _system(mimic.admission_entries, mimic.HOSPITAL_TABLES, mimic.TERMS),
    "fhir": _system(fhir.entries, {}),
    "nhamcs": Format(
        nhamcs.batches, find_header=nhamcs.find_header, standard_names=True, terms=NHAMCS_TERMS
    ),
    "mentions": Format(mentions.batches, find_header=mentions.find_header, in_parts=True),
    "notes": Format(notes.batches, notes.documents, notes.find_header, in_parts=True),
    "wide": Format(wide.batches, find_header=wide.find_header),
    "visits": Format(visits.batches, find_header=visits.find_header),
    "text": Format(text_files.batches, text_files.documents),
}
