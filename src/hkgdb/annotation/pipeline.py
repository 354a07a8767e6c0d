"""Reads, annotates and gathers: the one way from files of any format to records."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from hkgdb.annotation.annotator import Annotator
from hkgdb.annotation.assembly import Assembled, Assembly
from hkgdb.annotation.pieces import Piece, Tally, annotated_piece
from hkgdb.core.entries import Entries
from hkgdb.core.errors import InputError
from hkgdb.core.progress import progress
from hkgdb.core.provenance import DatasetProvenance
from hkgdb.core.records import Records
from hkgdb.loaders.records.reading import Part, map_entries, parts
from hkgdb.loaders.records.request import Request
from hkgdb.vocabulary.vocabulary import Vocabulary


def read_records(
    requests: Sequence[Request],
    annotator: Annotator,
    provenance: DatasetProvenance,
    stored: Records | None = None,
) -> tuple[Assembled, Tally]:
    """The records of the files, by note or by visit as ``provenance`` says, after any stored."""
    assembly = Assembly(stored)
    annotate = partial(annotated_piece, annotator, provenance.unit)
    return assemble_records(map_entries(annotate, _parts(requests, assembly)), provenance, assembly)


def assemble_records(
    pieces: Iterable[tuple[Piece, Tally]],
    provenance: DatasetProvenance,
    assembly: Assembly | None = None,
) -> tuple[Assembled, Tally]:
    """The same for entries from any source, as ``piece_of`` leaves them."""
    assembly, total = assembly or Assembly(), Tally()
    with progress("Reading records") as advance:
        for piece, tally in pieces:
            assembly.add(piece)
            total.add(tally)
            advance(tally.rows)
    assembled = assembly.finish(provenance) if total.rows else None
    if not assembled or not len(assembled.records):
        what = "notes" if provenance.unit == "note" else "records"
        counts = "".join(f" Set aside: {n:,} {why}." for why, n in (+total.set_aside).items())
        raise InputError(f"The input holds no {what}.{counts} Check how it was exported.")
    total.set_aside["entries filed under another patient's visit"] += assembled.misfiled
    return assembled, total


def vocabulary_settings(vocabulary: Vocabulary) -> dict[str, Any]:
    """What a dataset's provenance says of the vocabulary that it was read with."""
    return {"vocabulary": vocabulary.digest, "ontologies": vocabulary.releases}


def _parts(requests: Sequence[Request], assembly: Assembly) -> Iterator[Part]:
    for request in requests:
        for part in parts([request]):
            if isinstance(part, Entries) and part.line_of:
                assembly.lines[part.file] = part.line_of
            if isinstance(part, Entries) and request.format == "text":
                part = _by_content(part)
            yield part


def _by_content(notes: Entries) -> Entries:
    """Next month's folder may also start at 1.txt, so a note is its name and its text."""
    checks = [f"#{zlib.crc32(text.encode()):08x}" for text in notes.rows["text"]]
    return replace(notes, rows=notes.rows.assign(note_id=notes.rows["note_id"] + checks))
