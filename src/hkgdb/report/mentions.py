"""A page of notes with their mentions highlighted, for review."""

import base64
import hashlib
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from hkgdb.report.page import write_page
from hkgdb.storage.files import StrPath
from hkgdb.text.markup import visible


class Piece(NamedTuple):
    """A stretch of a note. One that is no mention has neither assertion nor concepts."""

    text: str
    assertion: str = ""
    concepts: str = ""


def pieces_of(text: str, mentions: pa.Table) -> Iterator[Piece]:
    """The text as it is shown, in order. Mentions that overlap share the piece of the first."""
    shown, done = visible(text), 0
    rows = [row for row in mentions.to_pylist() if row["start"] is not None]
    rows.sort(key=lambda row: (row["start"], -row["end"]))
    starts = np.searchsorted(shown.ends, [row["start"] for row in rows], side="right")
    reached = np.maximum.accumulate(np.searchsorted(shown.starts, [row["end"] for row in rows]))
    firsts = np.flatnonzero(starts >= np.append(0, reached[:-1]))
    for first, stop in pairwise([*firsts, len(rows)]):
        start, end = starts[first], reached[stop - 1]
        concepts = "; ".join(row["concept"] for row in rows[first:stop])
        yield Piece(shown.text[done:start])
        yield Piece(shown.text[start:end], rows[first]["assertion"], concepts)
        done = end
    yield Piece(shown.text[done:])


def write_mentions_page(
    notes: Sequence[tuple[str, str, pa.Table]],
    total: int,
    assertions: Mapping[str, int],
    path: StrPath,
) -> None:
    """Show the id, text and mentions of the first notes. It is patients' text, so it is private."""
    script = (files("hkgdb.report") / "templates" / "mentions.js").read_text("utf-8")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    shown = [(note_id, pieces_of(text, mentions)) for note_id, text, mentions in notes]
    values = {"notes": shown, "total": total, "assertions": assertions}
    write_page("mentions.html", values | {"script": script, "digest": digest}, path, private=True)
