"""The concepts of an entry's codes and names."""

from collections import Counter
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hkgdb.annotation.names import named_concepts, named_finding
from hkgdb.core.arrays import Booleans, Integers
from hkgdb.core.columns import gathered, numbered
from hkgdb.core.concepts import CONCEPT_KINDS, FINDING_SYSTEMS
from hkgdb.core.entries import NEXT_FINDING, SAME_FINDING
from hkgdb.core.mentions import ASSERTIONS, CODED, Assertion, ConceptKey, Mentions
from hkgdb.vocabulary.concept import CODE_SYSTEMS, Concept
from hkgdb.vocabulary.vocabulary import CodeReading, Vocabulary

_NAMED = "\x1f"  # Between a finding's codes and its entry's name.


class Meaning(NamedTuple):
    """Of one finding. It ``is_finding`` if it has a code of the kind that diseases have."""

    concepts: tuple[ConceptKey, ...] = ()
    assertion: int = Assertion.PRESENT
    own: bool = False
    is_finding: bool = False


class CodeReader:
    """Each distinct finding is looked up once."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._meaning = cache(self._look_up)

    def __reduce__(self) -> tuple[type["CodeReader"], tuple[Vocabulary]]:
        """A worker fills a cache of its own."""
        return CodeReader, (self._vocabulary,)

    def __call__(
        self, rows: pd.DataFrame, findings: Booleans, wanted: Booleans
    ) -> tuple[Mentions, Booleans]:
        """The mentions of the ``wanted`` rows, and which rows have a finding's code.

        Only rows that are ``findings`` count by their name, and are tallied.
        """
        coded = np.zeros(len(rows), bool)
        entry, finding, distinct = _findings(rows, findings, wanted)
        meanings = [self._meaning(text) for text in distinct]
        is_finding = np.array([meaning.is_finding for meaning in meanings], bool)
        tallied = np.zeros(len(distinct), int)
        if is_finding.any():
            coded[entry[is_finding[finding]]] = True
            tallied = np.bincount(finding[findings[entry]], minlength=len(distinct)) * is_finding
        unmapped: Counter[str] = Counter()
        for number in np.flatnonzero(tallied).tolist():
            if not meanings[number].concepts:
                codes, _, name = distinct[number].partition(_NAMED)
                unmapped[f"{codes.partition(SAME_FINDING)[0]}\t{name}"] += int(tallied[number])
        numbers: dict[ConceptKey, int] = {}
        lists = [[numbers.setdefault(key, len(numbers)) for key in m.concepts] for m in meanings]
        each, concept = _items(pa.array(lists, pa.list_(pa.int32())), finding)
        nowhere = np.broadcast_to(np.int64(CODED), len(concept))
        return Mentions(
            entry=entry[each],
            start=nowhere,
            end=nowhere,
            concept=concept,
            assertion=gathered(np.array([m.assertion for m in meanings], np.uint8), finding[each]),
            concepts=tuple(numbers),
            codes=int(tallied.sum()),
            unmapped=unmapped,
            own_concepts=frozenset(key for m in meanings if m.own for key in m.concepts),
        ), coded

    def _look_up(self, finding: str) -> Meaning:
        """The first of the finding's codes that the vocabulary has, or else its name."""
        written, _, name = finding.partition(_NAMED)
        codes = [code.partition(":")[::2] for code in written.split(SAME_FINDING) if code]
        is_finding = any(system in FINDING_SYSTEMS for system, _ in codes)
        for system, code in codes:
            concepts, assertion = self._read(system, code)
            if concepts:
                return Meaning(_keys(concepts), ASSERTIONS.index(assertion), is_finding=is_finding)
        if own := [(system, code) for system, code in codes if system in CONCEPT_KINDS]:
            return Meaning((own[-1],), own=True)
        named = (
            named_finding(self._vocabulary, name) if name and (is_finding or not codes) else None
        )
        return Meaning(_keys((named,)) if named else (), is_finding=is_finding)

    def _read(self, system: str, code: str) -> CodeReading:
        if system in CONCEPT_KINDS:
            return CodeReading(named_concepts(self._vocabulary, system, code))
        return self._vocabulary.read_code(system, code) if system in CODE_SYSTEMS else CodeReading()


def _keys(concepts: tuple[Concept, ...]) -> tuple[ConceptKey, ...]:
    return tuple((concept.kind, concept.name) for concept in concepts)


def _findings(
    rows: pd.DataFrame, named: Booleans, wanted: Booleans
) -> tuple[Integers, Integers, list[str]]:
    """For each finding, its row and its place among the distinct ones; and those."""
    cells = rows["codes"] if "codes" in rows else pd.Series(None, rows.index, "str")
    if "name" in rows:
        names = rows["name"].astype("str").where(named)
        cells = (cells.astype("str").fillna("") + _NAMED + names).fillna(cells.astype("str"))
    places, distinct = numbered(cells)
    entries = np.flatnonzero(wanted & (places >= 0))
    texts = pa.chunked_array(pd.Series(distinct, dtype="str"), pa.large_string()).combine_chunks()
    lists = pc.split_pattern(texts, NEXT_FINDING)
    findings = lists.values.dictionary_encode()
    chosen = places if len(entries) == len(places) else places[entries]
    each, finding = _items(pa.ListArray.from_arrays(lists.offsets, findings.indices), chosen)
    return entries[each], finding, findings.dictionary.to_pylist()


def _items(lists: pa.ListArray, chosen: Integers) -> tuple[Integers | slice, Integers]:
    """The items of the chosen lists, each with its list's place among the chosen."""
    if (np.diff(lists.offsets) == 1).all():
        return slice(None), lists.values.to_numpy().take(chosen)
    taken = lists.take(chosen)
    return pc.list_parent_indices(taken).to_numpy(), taken.flatten().to_numpy()
