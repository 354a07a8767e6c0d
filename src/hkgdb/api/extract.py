"""Concept mentions from files of notes."""

import logging
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from hkgdb.annotation.annotator import Annotator
from hkgdb.annotation.worded import TermFinder
from hkgdb.compute.cluster import on_cluster
from hkgdb.core.concepts import CONCEPT_KINDS, KINDS
from hkgdb.core.entries import NOTE, TYPES, Entries
from hkgdb.core.errors import InputError, NotFoundError
from hkgdb.core.mentions import ASSERTIONS, CODED
from hkgdb.core.progress import progress
from hkgdb.loaders.records.columns import Columns
from hkgdb.loaders.records.reading import map_entries, parts
from hkgdb.loaders.records.recognition import recognise
from hkgdb.loaders.records.request import Options
from hkgdb.storage.files import StrPath
from hkgdb.storage.remote import locations, shown
from hkgdb.storage.spreadsheet import check_table_path, table_writer
from hkgdb.text.extractor import Extractor
from hkgdb.vocabulary.current import current_vocabulary

MAX_PAGE_CHARACTERS = 5_000_000

_Note = tuple[str, str, pa.Table]  # Its id, its text and its mentions.

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Extraction:
    """Counts of what was read and found. Without ``out``, ``table`` holds the mentions."""

    notes: int
    notes_with_mentions: int
    mentions: int
    assertions: dict[str, int]
    out: Path | str | None
    html: Path | None
    table: pd.DataFrame | None
    set_aside: dict[str, int]


def extract(
    notes: StrPath | Sequence[StrPath],
    out: StrPath | None = None,
    *,
    terms: StrPath | None = None,
    nested: bool = False,
    coded: bool = False,
    kinds: Collection[str] = KINDS,
    html: StrPath | None = None,
    html_notes: int = 200,
    format: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    date_order: str | None = None,
    scheduler: str | None = None,
) -> Extraction:
    """Find concept mentions in notes: note_id, start, end, concept, kind, assertion and curie.

    ``notes`` are tables, folders of text files, or OMOP, FHIR or MIMIC exports; ``format`` and
    ``columns`` are those of ``ingest``. The mentions stream to ``out`` (CSV, TSV or Parquet), or
    without it come back as ``table``. ``terms``, a table or an ontology, replaces the vocabulary.
    ``nested`` adds the concepts within longer mentions. ``coded`` adds those of codes and
    structured rows, with no start or end. ``kinds`` may also have drug and test.
    ``html`` is a page to write, with the mentions of the first ``html_notes`` notes highlighted.
    ``notes`` and ``out`` may be URLs. With the address of a Dask ``scheduler``, its workers find
    the mentions.
    """
    paths = locations(notes)
    _check_outputs(out, html)
    for kind in set(kinds).difference(CONCEPT_KINDS):
        raise NotFoundError.among("kind of concept", kind, CONCEPT_KINDS)
    annotator = _annotator(terms, nested)
    named = Columns(dict(columns or {}), date_order, annotator.kinds_of)
    options = Options(named, types=TYPES if coded else (NOTE,), encoding=encoding)
    requests = recognise(paths, format, options, notes_first=True)
    tally, kept = _Tally(html_notes if html else 0), list[pa.Table]()
    find = partial(_find, annotator, {*kinds, ""}, coded, tally.most_shown)
    with on_cluster(scheduler), ExitStack() as stack:
        write = stack.enter_context(table_writer(out, private=True)) if out else kept.append
        advance = stack.enter_context(progress("Reading notes"))
        for found in map_entries(find, parts(requests)):
            tally.add(found)
            write(found.mentions)
            advance(found.notes)
        if not tally.notes:  # The header must be written all the same.
            write(find(Entries(pd.DataFrame())).mentions)
        assertions = dict(zip(ASSERTIONS, tally.assertions.tolist(), strict=True))
        if html:
            from hkgdb.report.mentions import write_mentions_page

            write_mentions_page(tally.shown, tally.notes, assertions, html)
    if not tally.notes_with_mentions:
        _log.warning("No term occurs in these notes. Check that 'text' is the column of free text.")
    offsets = {pa.int64(): pd.Int64Dtype()} if coded else {}
    return Extraction(
        notes=tally.notes,
        notes_with_mentions=tally.notes_with_mentions,
        mentions=sum(assertions.values()),
        assertions=assertions,
        out=shown(out) if out else None,
        html=Path(html) if html else None,
        table=None if out else pa.concat_tables(kept).to_pandas(types_mapper=offsets.get),
        set_aside=dict((+tally.set_aside).most_common()),
    )


@dataclass(frozen=True)
class _Found:
    """The mentions in a batch of notes. Of their text it has only what the page may show."""

    mentions: pa.Table
    notes: int
    notes_with_mentions: int
    assertions: NDArray[np.intp]
    first_notes: list[_Note]
    set_aside: Mapping[str, int]


class _Tally:
    """Running counts, and the first notes for the page."""

    def __init__(self, most_shown: int) -> None:
        self.notes = self.notes_with_mentions = 0
        self.assertions = np.zeros(len(ASSERTIONS), dtype=np.int64)
        self.set_aside: Counter[str] = Counter()
        self.shown: list[_Note] = []
        self.most_shown, self._room = most_shown, MAX_PAGE_CHARACTERS

    def add(self, found: _Found) -> None:
        self.notes += found.notes
        self.notes_with_mentions += found.notes_with_mentions
        self.assertions += found.assertions
        self.set_aside.update(found.set_aside)
        for note in found.first_notes[: self.most_shown - len(self.shown)]:
            if self._room > 0:
                self.shown.append(note)
                self._room -= len(note[1])


def _annotator(terms: StrPath | None, nested: bool) -> Annotator:
    if not terms:
        return Annotator(current_vocabulary(), TermFinder(current_vocabulary(), nested))
    from hkgdb.loaders.ontologies.formats import is_ontology, ontology_vocabulary
    from hkgdb.loaders.ontologies.terms import read_terms

    if is_ontology(terms):
        vocabulary = ontology_vocabulary(terms)
        return Annotator(vocabulary, TermFinder(vocabulary, nested))
    return Annotator(current_vocabulary(), TermFinder(Extractor(read_terms(terms)), nested))


def _check_outputs(out: StrPath | None, html: StrPath | None) -> None:
    if out:
        check_table_path(out)
    if html and "://" in str(html):
        raise InputError("The page holds the notes' text, so --html takes a local file, not a URL.")
    if html and Path(html).suffix.lower() not in (".html", ".htm"):
        raise InputError.at(html, None, "end the name of the page in .html.")


def _find(
    annotator: Annotator, kinds: Collection[str], coded: bool, most_shown: int, entries: Entries
) -> _Found:
    notes = entries.complete(["note_id", "text", "type", "codes", "name", "status", "part_of"])
    if not coded:
        notes = notes[notes["part_of"].isna()].reset_index(drop=True)
    found = annotator(notes)
    found = found.take(found.of_kind(*kinds) & (coded | (found.start != CODED)))
    labels = {
        "concept": [name for _, name in found.concepts],
        "kind": [kind for kind, _ in found.concepts],
    }
    known = (annotator.vocabulary.get(*key) for key in found.concepts)
    columns = {
        "note_id": pa.array(notes["note_id"]).take(found.entry),
        "start": pa.array(found.start, mask=found.start == CODED),
        "end": pa.array(found.end, mask=found.start == CODED),
        **{name: _labelled(found.concept, texts) for name, texts in labels.items()},
        "assertion": _labelled(found.assertion, ASSERTIONS),
        "curie": _labelled(
            found.concept, [(concept and concept.curie) or None for concept in known]
        ),
    }
    table = pa.table(columns)
    first = notes[["note_id", "text"]][:most_shown].fillna("").itertuples(index=False)
    bounds = pairwise(np.searchsorted(found.entry, range(min(most_shown, len(notes)) + 1)))
    return _Found(
        mentions=table,
        notes=len(notes),
        notes_with_mentions=int(np.count_nonzero(np.diff(found.entry, prepend=-1))),
        assertions=np.bincount(found.assertion, minlength=len(ASSERTIONS)),
        first_notes=[
            (note_id, text, table.take(np.arange(*rows)))
            for (note_id, text), rows in zip(first, bounds, strict=True)
        ],
        set_aside=entries.set_aside,
    )


def _labelled(numbers: NDArray[np.integer], labels: Sequence[str | None]) -> pa.DictionaryArray:
    return pa.array(labels, pa.string()).dictionary_encode().take(numbers)
