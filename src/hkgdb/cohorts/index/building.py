"""From entries to new segments, on all cores or on a cluster's workers."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh32_hexdigest

from hkgdb.annotation.annotator import Annotator
from hkgdb.cohorts.index.catalog import DRAFTS
from hkgdb.cohorts.index.documents import DOCUMENTS, OWN_MENTIONS, REQUIRED, TEXT, stand_in_ids
from hkgdb.cohorts.index.mentions import MentionFinder
from hkgdb.cohorts.index.own_mentions import own_cells
from hkgdb.cohorts.index.postings import MAX_DOCUMENTS, invert
from hkgdb.cohorts.index.segment import Segment, accept_segment, draft_segment
from hkgdb.compute.parallel import spread_tasks
from hkgdb.core.entries import COLUMNS, Entries
from hkgdb.core.errors import InputError
from hkgdb.core.progress import progress
from hkgdb.loaders.records.reading import Part, read_entries
from hkgdb.text.batches import visible_texts
from hkgdb.text.buffers import zeros
from hkgdb.text.strings import Strings

MAX_DOCUMENT_BYTES = 100_000_000
SEGMENT_BYTES = 32_000_000

Convert = Callable[[Entries], pa.Table]


def documents_of(entries: Entries, prefix: str, own: Annotator | None = None) -> pa.Table:
    """The columns of ``DOCUMENTS`` that the entries have, with the text as it is shown.

    ``own`` is the user's annotator, whose mentions could not be found again and so are a column.
    """
    rows = entries.complete([name for name in COLUMNS if name in REQUIRED or name in entries.rows])
    if rows["patient_id"].hasnans:
        rows["patient_id"] = rows["patient_id"].fillna(stand_in_ids(rows, prefix))
    columns = {name: pa.array(cells) for name, cells in rows.items()}
    columns["text"] = visible_texts(rows["text"])
    if "broader" in entries.rows:
        columns["broader"] = pa.array(entries.rows["broader"].astype("str"))
    if entries.layout:
        origin = {"layout": entries.layout, "file": xxh32_hexdigest(os.fsencode(entries.file))}
        if "visit_id" not in rows:  # Only visits are told apart by their file.
            del origin["file"]
        columns |= {name: pa.repeat(pa.scalar(s, TEXT), len(rows)) for name, s in origin.items()}
    if own:
        as_given = pc.equal(columns["text"], pa.array(rows["text"]))
        columns[OWN_MENTIONS] = own_cells(own(entries.rows), np.asarray(as_given))
    return pa.table(
        {name: cells.cast(DOCUMENTS.field(name).type) for name, cells in columns.items()}
    )


def build_segments(
    folder: Path, parts: Iterable[Part], convert: Convert, finder: MentionFinder
) -> tuple[list[Segment], Counter[str]]:
    """The segments, and how many rows the readers set aside, by the reason."""
    here = _Reading((), convert)
    segments, set_aside = _build(folder, _tasks(parts, here), finder)
    return segments, set_aside + here.set_aside


def merge_segments(
    folder: Path, segments: Iterable[Segment], finder: MentionFinder
) -> list[Segment]:
    tables = (segment.documents(np.arange(len(segment))) for segment in segments)
    return _build(folder, map(_Held, _segment_sized(tables)), finder)[0]


@dataclass(frozen=True)
class _Held:
    """The task for one segment's documents that are in memory."""

    table: pa.Table

    def __call__(self) -> list[pa.Table]:
        return [self.table]

    def __reduce__(self) -> tuple[Any, ...]:
        """A slice would be pickled with all of the batch that it is cut from."""
        return _Held, (self.table.take(np.arange(len(self.table))),)


@dataclass(frozen=True)
class _Reading:
    """The task for the documents of one segment after another, which are yet to be read."""

    parts: Iterable[Part]
    convert: Convert
    set_aside: Counter[str] = field(default_factory=Counter)

    def __call__(self) -> Iterator[pa.Table]:
        return _segment_sized(self._tables())

    def _tables(self) -> Iterator[pa.Table]:
        for part in self.parts:
            for entries in read_entries(part):
                self.set_aside.update(entries.set_aside)
                if len(entries):
                    yield self.convert(entries)


def _tasks(parts: Iterable[Part], here: _Reading) -> Iterator[_Held | _Reading]:
    for is_read, group in groupby(parts, lambda part: isinstance(part, Entries)):
        if is_read:
            yield from map(_Held, replace(here, parts=group)())
        else:
            yield from (_Reading([part], here.convert) for part in group)


def _segment_sized(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    parts, rows, size = [], 0, 0
    for table in tables:
        sizes = pc.binary_length(table["text"]).to_numpy()
        if sizes.max(initial=0) > MAX_DOCUMENT_BYTES:
            raise InputError(f"A document has over {MAX_DOCUMENT_BYTES:,} bytes of text. Split it.")
        while len(sizes):
            ends = size + np.cumsum(sizes[: MAX_DOCUMENTS - rows])
            taken = min(len(ends), int(np.searchsorted(ends, SEGMENT_BYTES)) + 1)
            parts.append(table[:taken])
            table, sizes, rows, size = table[taken:], sizes[taken:], rows + taken, ends[taken - 1]
            if rows == MAX_DOCUMENTS or size >= SEGMENT_BYTES:
                yield pa.concat_tables(parts, promote_options="default")
                parts, rows, size = [], 0, 0
    if parts:
        yield pa.concat_tables(parts, promote_options="default")


def _build(
    folder: Path, tasks: Iterable[_Held | _Reading], finder: MentionFinder
) -> tuple[list[Segment], Counter[str]]:
    segments, set_aside = [], Counter[str]()
    with progress("Indexing documents") as advance:
        for names, counts in spread_tasks(partial(_drafts, folder, finder), tasks):
            set_aside.update(counts)
            for name in names:
                segments.append(accept_segment(folder, name))
                advance(len(segments[-1]))
    return segments, set_aside


def _drafts(
    folder: Path, finder: MentionFinder, task: _Held | _Reading
) -> tuple[list[str], Counter[str]]:
    names = [_draft(folder, finder, documents) for documents in task()]
    return names, task.set_aside if isinstance(task, _Reading) else Counter()


def _draft(folder: Path, finder: MentionFinder, documents: pa.Table) -> str:
    # A patient's documents lie together, so that ranking adds them up in one run.
    documents = documents.sort_by([("patient_id", "ascending"), ("type", "ascending")])
    documents = documents.combine_chunks()
    texts = documents["text"].chunk(0)
    assertions = zeros(len(Strings.from_arrow(texts).data), np.uint8)
    mentions = finder.find(documents, assertions)
    name = draft_segment(folder, documents, invert(texts, assertions))
    finder.files.write(folder / DRAFTS / name, mentions)
    return name
