"""Concept mentions from files of notes."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from hkgdb.core.errors import InputError
from hkgdb.core.files import StrPath, check_not_an_input, path_list
from hkgdb.core.parallel import map_tasks
from hkgdb.core.progress import progress
from hkgdb.core.spreadsheet import check_table_path, table_writer
from hkgdb.loaders.documents import iter_documents
from hkgdb.loaders.terms import read_terms
from hkgdb.report.mentions import ReviewedNote, write_mentions_page
from hkgdb.text.assertions import ASSERTIONS
from hkgdb.text.extractor import Extractor
from hkgdb.vocabulary.current import current_vocabulary

MAX_PAGE_CHARACTERS = 5_000_000

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Extraction:
    """Counts of what was read and found. Without ``out``, ``table`` holds the mentions."""

    notes: int
    notes_with_mentions: int
    mentions: int
    assertions: dict[str, int]
    out: Path | None
    html: Path | None
    table: pd.DataFrame | None


def extract(
    notes: StrPath | Sequence[StrPath],
    out: StrPath | None = None,
    *,
    terms: StrPath | None = None,
    html: StrPath | None = None,
    html_notes: int = 200,
    format: str | None = None,
    columns: Mapping[str, str] | None = None,
) -> Extraction:
    """Find concept mentions in notes: note_id, start, end, concept, kind and assertion.

    ``notes`` are tables, folders of text files, or OMOP, FHIR or MIMIC exports; ``format`` and
    ``columns`` are those of ``ingest``. The mentions stream to ``out`` (CSV, TSV or Parquet), or
    without it come back as ``table``. ``terms`` is a file to use in place of the vocabulary.
    ``html`` is a page to write, with the mentions of the first ``html_notes`` notes highlighted.
    """
    paths = path_list(notes)
    _check_outputs([*paths, terms], out, html)
    extractor = (
        Extractor(read_terms(terms)) if terms else Extractor.from_vocabulary(current_vocabulary())
    )
    documents = iter_documents(paths, format, columns=columns, notes_only=True)
    tally, kept = _Tally(html_notes if html else 0), list[pa.Table]()
    with ExitStack() as stack:
        write = stack.enter_context(table_writer(out, private=True)) if out else kept.append
        advance = stack.enter_context(progress("Reading notes"))
        for task, found in map_tasks(
            lambda task: (task, _find(extractor, task)), _tasks(documents)
        ):
            tally.add(task, found)
            write(_with_note_ids(found, task))
            advance(len(task))
        assertions = dict(zip(ASSERTIONS, tally.assertions.tolist(), strict=True))
        if html:
            write_mentions_page(tally.shown, tally.notes, assertions, html)
    if not tally.notes_with_mentions:
        _log.warning("No term occurs in these notes. Check that 'text' is the column of free text.")
    return Extraction(
        notes=tally.notes,
        notes_with_mentions=tally.notes_with_mentions,
        mentions=sum(assertions.values()),
        assertions=assertions,
        out=Path(out) if out else None,
        html=Path(html) if html else None,
        table=None if out else pa.concat_tables(kept).to_pandas(),
    )


class _Tally:
    """Running counts, and the first notes for the page."""

    def __init__(self, most_shown: int) -> None:
        self.notes = self.notes_with_mentions = 0
        self.assertions = np.zeros(len(ASSERTIONS), dtype=np.int64)
        self.shown: list[ReviewedNote] = []
        self._most_shown, self._room = most_shown, MAX_PAGE_CHARACTERS

    def add(self, notes: pd.DataFrame, found: pd.DataFrame) -> None:
        self.notes += len(notes)
        self.notes_with_mentions += found["text"].nunique()
        self.assertions += np.bincount(found["assertion"].cat.codes, minlength=len(ASSERTIONS))
        for row in range(min(len(notes), self._most_shown - len(self.shown))):
            if self._room > 0:
                note_id, text = notes.iloc[row][["note_id", "text"]]
                self.shown.append(ReviewedNote(note_id, text, found[found["text"] == row]))
                self._room -= len(text)


def _check_outputs(
    inputs: Sequence[StrPath | None], out: StrPath | None, html: StrPath | None
) -> None:
    if out:
        check_table_path(out)
    if html and Path(html).suffix.lower() not in (".html", ".htm"):
        raise InputError.at(html, None, "end the name of the page in .html.")
    for output in (out, html):
        check_not_an_input(output, inputs)


def _tasks(documents: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    """Batches of notes: at least one, so that a header is written."""
    empty = True
    for batch in documents:
        empty = False
        yield batch[["note_id", "text"]]
    if empty:
        yield pd.DataFrame({"note_id": [], "text": []}, dtype="str")


def _find(extractor: Extractor, notes: pd.DataFrame) -> pd.DataFrame:
    return extractor.frame(extractor.mentions(notes["text"]))


def _with_note_ids(found: pd.DataFrame, notes: pd.DataFrame) -> pa.Table:
    table = pa.Table.from_pandas(found, preserve_index=False).replace_schema_metadata()
    return table.set_column(0, "note_id", pa.array(notes["note_id"]).take(table["text"]))
