"""The annotator's mentions in an index, stored by concept for each segment."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from hkgdb.annotation.annotator import Annotator, Role
from hkgdb.annotation.worded import TermFinder
from hkgdb.cohorts.index.derived import Derived
from hkgdb.cohorts.index.documents import OWN_MENTIONS, TEXT, as_frame
from hkgdb.cohorts.index.segment import Segment
from hkgdb.core.arrays import Booleans, Integers
from hkgdb.core.arrow import as_numpy
from hkgdb.core.concepts import name_key
from hkgdb.core.mentions import ConceptKey, Mentions, joined_mentions, no_mentions
from hkgdb.core.ordered import among, spans_between
from hkgdb.text.strings import Strings
from hkgdb.vocabulary.vocabulary import Vocabulary

_TYPES = {"entry": np.uint16, "start": np.int32, "end": np.int32, "assertion": np.uint8}
_UNREAD = {"note_id", "patient_id", "visit_id", "part_of", "date", "end_date", "layout", "file"}


class MentionFinder:
    """Annotates segments. Their table of mentions has a row per concept, in the order of keys."""

    def __init__(self, vocabulary: Vocabulary, note_types: Collection[str]) -> None:
        self._terms = TermFinder(vocabulary)
        self.annotator = Annotator(vocabulary, self._terms, note_types=note_types)
        self.files = Derived(".mentions", self.annotator.digest)

    def __call__(self, segment: Segment) -> pa.Table:
        return self.find(segment.documents(np.arange(len(segment))))

    def find(self, documents: pa.Table, assertions: NDArray[np.uint8] | None = None) -> pa.Table:
        """The same pass fills ``assertions`` with that of each byte of the texts."""
        rows = as_frame(documents.drop_columns(list(_UNREAD.intersection(documents.column_names))))
        worded = self._terms(rows, self.annotator.roles(rows) == Role.COMPLAINT, assertions)
        if OWN_MENTIONS in rows:
            from hkgdb.cohorts.index.own_mentions import with_own_mentions

            worded = with_own_mentions(worded, rows[OWN_MENTIONS])
        return _table(self.annotator(rows, worded))

    def copy(self, segment: Segment, kept: Booleans, draft: Path) -> None:
        """Give a draft the mentions of the ``kept`` documents, with no trace of the others."""
        if (table := self.files.read(segment.path)) is not None:
            keys, bounds, columns = _arrays(table)
            own = kept[columns["entry"]]
            columns["entry"] = (np.cumsum(kept) - 1)[columns["entry"]]
            counts = np.diff(np.append(0, own.cumsum())[bounds])
            left = {name: column[own] for name, column in columns.items()}
            self.files.write(
                draft, _by_key(keys.to_arrow().filter(counts > 0), counts[counts > 0], left)
            )


class IndexMentions:
    """Of all segments. A mention's ``entry`` is the number of its document."""

    def __init__(self, segments: Sequence[Segment], finder: MentionFinder) -> None:
        self._tables = finder.files.of_all(segments, finder)
        self._starts = np.cumsum([0, *map(len, segments)]).tolist()

    def of(self, concepts: Collection[ConceptKey]) -> Mentions:
        """The mentions of just these concepts, by segment and then by concept."""
        keys = tuple(concepts)
        wanted = Strings.of(map("\t".join, keys))
        parts = [{name: getattr(no_mentions(), name) for name in (*_TYPES, "concept")}]
        for start, (known, bounds, columns) in zip(self._starts, self._arrays, strict=False):
            places, found = known.locate(wanted)
            if found.any():
                firsts, ends = bounds[places[found]], bounds[places[found] + 1]
                rows = spans_between(firsts, ends)
                part = {name: column[rows] for name, column in columns.items()}
                part["concept"] = np.repeat(np.flatnonzero(found), ends - firsts)
                parts.append(part | {"entry": part["entry"] + np.int64(start)})
        joined = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        return Mentions(**joined, concepts=keys)  # type: ignore[arg-type]

    def by_segment(self) -> Iterator[Mentions]:
        """Here an ``entry`` is a row of the segment."""
        return map(_mentions, self._tables)

    def in_documents(self, numbers: Integers) -> Mentions:
        """Those of a few documents. Here an ``entry`` is a position in ``numbers``."""
        found, order = no_mentions(), np.argsort(numbers)
        for segment in np.unique(np.searchsorted(self._starts, numbers, "right") - 1).tolist():
            own = _mentions(self._tables[segment])
            at, wanted = among(numbers[order], own.entry + self._starts[segment])
            found = joined_mentions(found, replace(own, entry=order[at]).take(wanted))
        return found.take(np.lexsort((found.start, found.entry)))

    def named(self, name: str) -> list[ConceptKey]:
        """The concepts with this name that the index has. The vocabulary may not."""
        return self._by_name.get(name_key(name), [])

    def names(self) -> list[str]:
        return [keys[0][1] for keys in self._by_name.values()]

    @cached_property
    def _by_name(self) -> dict[str, list[ConceptKey]]:
        keys = pa.chunked_array([c for table in self._tables for c in table["key"].chunks], TEXT)
        found: dict[str, list[ConceptKey]] = {}
        for kind, name in _keys(keys.unique()):
            found.setdefault(name_key(name), []).append((kind, name))
        return found

    @cached_property
    def _arrays(self) -> list[tuple[Strings, Integers, dict[str, Integers]]]:
        return [_arrays(table) for table in self._tables]


def _keys(keys: pa.Array) -> tuple[ConceptKey, ...]:
    return tuple(key.partition("\t")[::2] for key in keys.to_pylist())


def _table(found: Mentions) -> pa.Table:
    counts = np.bincount(found.concept, minlength=len(found.concepts))
    used = np.flatnonzero(counts)
    keys = pa.array(["\t".join(found.concepts[number]) for number in used.tolist()], TEXT)
    by_key = pc.sort_indices(keys).to_numpy()
    ranks = np.zeros(len(counts), np.min_scalar_type(len(used)))  # Short ones are radix sorted.
    ranks[used[by_key]] = np.arange(len(used))
    order = np.argsort(ranks[found.concept], kind="stable")
    columns = {name: getattr(found, name)[order] for name in _TYPES}
    return _by_key(keys.take(by_key), counts[used[by_key]], columns)


def _by_key(keys: pa.Array, counts: Integers, columns: dict[str, Integers]) -> pa.Table:
    bounds = np.append(0, counts.cumsum())
    lists = {
        name: pa.LargeListArray.from_arrays(bounds, columns[name].astype(type))
        for name, type in _TYPES.items()
    }
    return pa.table({"key": keys, **lists})


def _arrays(table: pa.Table) -> tuple[Strings, Integers, dict[str, Integers]]:
    """The keys, the bounds of each one's mentions, and the mentions' columns."""
    lists = {name: table[name].combine_chunks() for name in table.column_names}
    bounds = as_numpy(lists["entry"].offsets) if len(table) else np.zeros(1, np.int64)
    columns = {name: as_numpy(lists[name].values) for name in _TYPES}
    return Strings.from_arrow(lists["key"]), bounds, columns


def _mentions(table: pa.Table) -> Mentions:
    _, bounds, columns = _arrays(table)
    return Mentions(
        columns["entry"].astype(np.int64),
        columns["start"],
        columns["end"],
        np.repeat(np.arange(len(table), dtype=np.int32), np.diff(bounds)),
        columns["assertion"].astype(np.uint8),
        _keys(table["key"]),
    )


def stated_details(segments: Sequence[Segment], note_types: Collection[str]) -> list[pa.Table]:
    """Each document's age and sex: the source's, or else those that its text states."""
    annotator = Annotator(Vocabulary(), note_types=note_types)
    return Derived(".stated", annotator.digest).of_all(segments, partial(_stated, annotator))


def _stated(annotator: Annotator, segment: Segment) -> pa.Table:
    rows = as_frame(segment.documents(np.arange(len(segment))))
    stated = annotator.with_stated_details(rows).reindex(columns=["age", "sex"])
    sexes = pa.array(stated["sex"].astype("str")).cast(TEXT)
    return pa.table(
        {"age": pa.array(stated["age"], pa.float32()), "sex": sexes.dictionary_encode()}
    )
