"""Texts as a reader sees them, in batches of UTF-8 bytes that the kernels read."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from hkgdb.compute.kernels import kernel
from hkgdb.core.arrays import Booleans
from hkgdb.core.arrow import as_arrow
from hkgdb.core.errors import InputError
from hkgdb.text.strings import Bytes, Strings

if TYPE_CHECKING:
    from hkgdb.text.markup import Visible

Texts: TypeAlias = Any  # An Arrow string array, chunked or not, a pandas Series or a list.
Positions: TypeAlias = NDArray[np.int64]

BATCH_BYTES = 1 << 20  # Enough that each pass pays off what it draws into the processor's cache.
MAX_TEXT_BYTES = 100_000_000

_LESS, _SLASH, _AMPERSAND, _BACKSLASH, _UNDERSCORE, _X, _SPACE, _NINE = b"</&\\_x 9"
_LATIN, _GARBLED_1, _GARBLED_2, _GARBLED_3 = b"\xc3\x82\x83\xa2"  # The bytes of Â, Ã and â.


@dataclass(frozen=True)
class ShownTexts:
    """Consecutive texts from number ``first`` on. The texts before them have ``offset`` bytes.

    Those that had markup stand here as they are shown, and ``shown[i]`` leads back to the original.
    """

    strings: Strings
    first: int
    offset: int
    shown: Mapping[int, "Visible"]

    def locate(self, starts: Positions, ends: Positions) -> tuple[Positions, Positions, Positions]:
        """Spans of bytes as the number of their text, and their characters in its original."""
        text = np.searchsorted(self.strings.offsets, starts, side="right") - 1
        origin = self.characters(self.strings.offsets)[text]
        starts, ends = self.characters(starts) - origin, self.characters(ends) - origin
        for number, shown in self.shown.items():
            rows = slice(*np.searchsorted(text, [number, number + 1]))
            starts[rows], ends[rows] = shown.starts[starts[rows]], shown.ends[ends[rows] - 1]
        return self.first + text, starts, ends

    def characters(self, places: Positions) -> Positions:
        """How many characters come before each byte."""
        return places - np.searchsorted(self._continuations, places)

    @cached_property
    def _continuations(self) -> Positions:
        return np.flatnonzero(self.strings.data.view(np.int8) < -64)  # The bytes 10xxxxxx.


def strings_of(texts: Texts) -> Strings:
    """The texts end to end, without a copy where Arrow already holds them. A null is empty."""
    if isinstance(texts, str):
        raise InputError("Give a list of texts, not one text.")
    if isinstance(texts, list) and all(isinstance(text, str) for text in texts):
        return Strings.of(texts)  # Arrow would import pandas.
    array = texts if isinstance(texts, pa.Array | pa.ChunkedArray) else pa.array(texts)
    if array.type != pa.large_string():
        array = array.cast(pa.large_string())
    if isinstance(array, pa.ChunkedArray):
        array = array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()
    if array.null_count:
        array = array.fill_null(Strings.of([""]).to_arrow()[0])
    return Strings.from_arrow(array).part(0, len(array))


def batches(whole: Strings, plain: bool = False) -> Iterator[ShownTexts]:
    """At least one batch, each of about ``BATCH_BYTES``. With ``plain``, markup stays."""
    if np.diff(whole.offsets).max(initial=0) > MAX_TEXT_BYTES:
        raise InputError(f"A text is over {MAX_TEXT_BYTES // 10**6} MB. Split it into notes.")
    marked = np.zeros(whole.size, bool) if plain else _marked(whole)
    cuts = np.flatnonzero(np.diff(whole.offsets[:-1] // BATCH_BYTES)) + 1
    for first, stop in pairwise([0, *cuts.tolist(), whole.size]):
        strings, shown = _without_markup(whole.part(first, stop), marked[first:stop])
        yield ShownTexts(strings, first, whole.offsets[first], shown)


def visible_texts(texts: Texts) -> pa.LargeStringArray:
    """The texts as a reader sees them. One without markup stays as it is."""
    strings = strings_of(texts)
    return _without_markup(strings, _marked(strings))[0].to_arrow()


def _marked(strings: Strings) -> Booleans:
    """Which texts have markup. A quick look rules most out."""
    marked = np.zeros(strings.size, bool)
    _may_be_marked(*strings, marked)
    if marked.any():
        from hkgdb.text.markup import has_markup

        marked[marked] = has_markup(strings.to_arrow().filter(as_arrow(marked)))
    return marked


@kernel
def _may_be_marked(data: Bytes, offsets: Positions, marked: Booleans) -> None:
    """Each tag and escape of ``markup`` starts with one of these pairs of bytes."""
    for text in range(len(marked)):
        found, own = False, data[offsets[text] : offsets[text + 1]]
        for at in range(len(own) - 1):
            byte, then = own[at], own[at + 1]
            found |= (byte == _LESS) & ((then > _NINE) | (then == _SLASH))
            found |= (byte == _AMPERSAND) & (then > _SPACE) | (byte == _BACKSLASH)
            found |= (byte == _UNDERSCORE) & (then == _X)
            garbled = (then == _GARBLED_1) | (then == _GARBLED_2) | (then == _GARBLED_3)
            found |= (byte == _LATIN) & garbled
        marked[text] = found


def _without_markup(strings: Strings, marked: Booleans) -> tuple[Strings, dict[int, "Visible"]]:
    if not marked.any():
        return strings, {}
    import pyarrow.compute as pc

    from hkgdb.text.markup import visible

    texts = strings.to_arrow()
    shown = {number: visible(texts[number].as_py()) for number in np.flatnonzero(marked).tolist()}
    plain = Strings.of(note.text for note in shown.values()).to_arrow()
    return strings_of(pc.replace_with_mask(texts, as_arrow(marked), plain)), shown
