"""Concepts with an index, as bytes that are searched where they lie.

Opening a layer reads nothing but its header, so a small command pays only for the concepts that
it asks about. The index is a sorted array of 64-bit hashes of labels, with a row for each.
"""

import hashlib
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import accumulate
from operator import attrgetter
from pathlib import Path
from typing import Any

import msgspec
from xxhash import xxh3_64_intdigest

from hkgdb.core.concepts import concept_id
from hkgdb.vocabulary.codes import code_key
from hkgdb.vocabulary.concept import HISTORY_COLUMNS, WORDING_COLUMNS, Concept
from hkgdb.vocabulary.names import word_set_key

_MOST_DECODED = 1 << 13
_MEANINGFUL = attrgetter(*WORDING_COLUMNS, *HISTORY_COLUMNS)


class _Stored(msgspec.Struct):
    digest: str
    releases: dict[str, str]
    offsets: memoryview
    rows: memoryview
    hashes: memoryview
    owners: memoryview


class Layer:
    """``folder`` is where files derived from it may be kept.

    With ``reopen``, another process gets the layer by calling it with the digest.
    """

    def __init__(
        self,
        data: bytes | memoryview,
        folder: Path | None = None,
        reopen: "Callable[[str], Layer] | None" = None,
    ) -> None:
        try:
            stored = msgspec.msgpack.decode(data, type=_Stored)
        except msgspec.MsgspecError as error:
            raise ValueError(str(error)) from error
        self.digest, self.releases, self.folder = stored.digest, stored.releases, folder
        self._data, self._reopen, self._rows = data, reopen, stored.rows
        self._offsets, self._hashes = stored.offsets.cast("Q"), stored.hashes.cast("Q")
        self._owners = stored.owners.cast("I")
        self._decode = msgspec.msgpack.Decoder(Concept).decode
        self._concept = lru_cache(_MOST_DECODED)(self._decoded)

    def __reduce__(self) -> tuple[Any, ...]:
        return (self._reopen, (self.digest,)) if self._reopen else (Layer, (bytes(self._data),))

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __iter__(self) -> Iterator[Concept]:
        return map(self._concept, range(len(self)))

    def find(self, sort: str, key: str) -> list[Concept]:
        """The concepts that ``_labels`` files under this sort of key."""
        return list(map(self._concept, self._owned(sort, key)))

    def count(self, sort: str, key: str) -> int:
        return len(self._owned(sort, key))

    def _owned(self, sort: str, key: str) -> memoryview:
        hashed = _hash(sort, key)
        start = bisect_left(self._hashes, hashed)
        return self._owners[start : bisect_right(self._hashes, hashed, start)]

    def _decoded(self, row: int) -> Concept:
        return self._decode(self._rows[self._offsets[row] : self._offsets[row + 1]])


def compiled(concepts: Iterable[Concept], releases: Mapping[str, str] | None = None) -> bytes:
    """A layer's bytes. ``releases`` names the version of each ontology that the concepts are of."""
    rows, meanings, entries = [], [], []
    encode = msgspec.msgpack.Encoder().encode
    for row, concept in enumerate(concepts):
        rows.append(encode(concept))
        meanings.append(encode(_meaning(concept)))
        entries += [_hash(sort, key) << 32 | row for sort, key in _labels(concept)]
    entries.sort()
    stored = _Stored(
        digest=hashlib.sha256(b"".join(sorted(meanings))).hexdigest(),
        releases=dict(releases or {}),
        offsets=memoryview(array("Q", accumulate(map(len, rows), initial=0))),
        rows=memoryview(b"".join(rows)),
        hashes=memoryview(array("Q", (entry >> 32 for entry in entries))),
        owners=memoryview(array("I", (entry & 0xFFFFFFFF for entry in entries))),
    )
    return msgspec.msgpack.encode(stored)


def _labels(concept: Concept) -> set[tuple[str, str]]:
    kind = concept.kind
    labels = {("id", concept_id(kind, concept.name)), ("kind", kind), ("origin", concept.origin)}
    # Names that agree under any stricter reading agree under this one.
    for text in (concept.name, *concept.other_names, *concept.abbreviations):
        labels.add(("words", word_set_key(text)))
    for term in (*concept.terms, *concept.former_terms):
        labels.add(("term", term))
    for term in concept.close_terms:
        labels.add(("close", term))
    for parent in concept.parents:
        labels.add(("parent", concept_id(kind, parent)))
    for system, codes in concept.codes.items():
        labels.update(("codes", f"{system}:{code_key(system, code)}") for code in codes)
    for column in HISTORY_COLUMNS:
        for value in getattr(concept, column):
            system, _, code = value.partition(":")
            labels.update((s, f"{system}:{code_key(system, code)}") for s in (column, "codes"))
    return labels


def _meaning(concept: Concept) -> list[object]:
    """What decides the concepts in a record, in a form that does not depend on any order."""
    codes = sorted([(system, sorted(codes)) for system, codes in concept.codes.items() if codes])
    lists = list(map(sorted, _MEANINGFUL(concept)))
    return [concept.kind, concept.name, lists, codes, sorted(concept.parents)]


def _hash(sort: str, key: str) -> int:
    return xxh3_64_intdigest(f"{sort} {key}".encode(errors="surrogatepass"))
