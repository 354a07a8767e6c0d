"""The formats of records, by name."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from hkgdb.loaders.ehr import fhir, mimic, omop
from hkgdb.loaders.ehr.entries import EntryReader, entry_batches, entry_documents
from hkgdb.loaders.records import mentions, nhamcs, notes, text_files, visits, wide
from hkgdb.loaders.records.batch import Batch
from hkgdb.loaders.records.columns import Columns
from hkgdb.loaders.records.request import Request


@dataclass(frozen=True)
class Format:
    """How to read a format, and how to know it: by its header, or by the names of its tables.

    The first of ``tables`` marks the format. Files with ``standard_names`` name no patient.
    """

    batches: Callable[[Request], Iterator[Batch]]
    documents: Callable[[Request, bool], Iterator[pd.DataFrame]] | None = None
    fits: Callable[[Sequence[str], Columns], bool] | None = None
    tables: Sequence[str] = ()
    standard_names: bool = False
    terms: str | None = None


def _system(read: EntryReader, tables: Sequence[str] = (), terms: str | None = None) -> Format:
    return Format(entry_batches(read), entry_documents(read), None, tables, bool(tables), terms)


# In the order in which recognition tries them.
FORMATS = {
    "omop": _system(omop.entries, omop.TABLES),
    "mimic-ed": _system(mimic.stay_entries, mimic.ED_TABLES, mimic.TERMS),
    "mimic-iv": _system(mimic.admission_entries, mimic.HOSPITAL_TABLES, mimic.TERMS),
    "fhir": _system(fhir.entries),
    "nhamcs": Format(nhamcs.batches, fits=nhamcs.fits, standard_names=True, terms=nhamcs.TERMS),
    "mentions": Format(mentions.batches, fits=mentions.fits),
    "notes": Format(notes.batches, notes.documents, notes.fits),
    "visits": Format(visits.batches, fits=visits.fits),
    "wide": Format(wide.batches, fits=wide.fits),
    "text": Format(text_files.batches, text_files.documents),
}
