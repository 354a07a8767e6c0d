"""The one place that decides what an entry's text and codes mean."""

from __future__ import annotations

import hashlib
from collections.abc import Collection
from dataclasses import replace
from enum import IntEnum
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from hkgdb.annotation.worded import TermFinder, TextReader
from hkgdb.core.arrays import Booleans, Integers
from hkgdb.core.columns import gathered, numbered
from hkgdb.core.concepts import FINDING_SYSTEMS, name_key
from hkgdb.core.entries import DRUG_TYPES, NOTE, TEST_TYPES, TYPES, VISIT
from hkgdb.core.mentions import ASSERTIONS, Assertion, Mentions, joined_mentions, no_mentions
from hkgdb.vocabulary.vocabulary import Vocabulary

if TYPE_CHECKING:  # A request's few words are read before pandas would have loaded.
    import pandas as pd

    from hkgdb.annotation.coded import CodeReader

RULES_VERSION = 3  # Stored mentions are found again when this changes.


class Role(IntEnum):
    """How an entry is read, by its type. Those before ``TEST`` may state a finding.

    NumPy compares a long column with a member's ``value`` far more quickly than with the member.
    """

    PROSE = 0  # Its text and its codes both count.
    COMPLAINT = 1  # Its code counts; or else its name, as a whole; or else its text.
    DIAGNOSIS = 2  # The same, without the shorthand of triage.
    ENCOUNTER = 3  # The same, but its name is that of a kind of visit, and no finding's.
    OBSERVATION = 4  # The same, but one with a code of no finding is a question or a measurement.
    TEST = 5  # An influenza test is no influenza,
    DRUG = 6  # and nor is its vaccine.
    SILENT = 7


_ROLES = {
    **dict.fromkeys(TYPES, Role.SILENT),
    **dict.fromkeys((NOTE, VISIT), Role.PROSE),
    **dict.fromkeys(TEST_TYPES, Role.TEST),
    **dict.fromkeys(DRUG_TYPES, Role.DRUG),
    "complaint": Role.COMPLAINT,
    "diagnosis": Role.DIAGNOSIS,
    "encounter": Role.ENCOUNTER,
    "observation": Role.OBSERVATION,
}
_ONLY_KIND = {Role.TEST: "test", Role.DRUG: "drug"}
_LONGER_THAN_A_LABEL = 256  # Characters. OMOP and SNOMED CT allow their names 255.


class Annotator:
    """Turns entries into mentions. Threads can share one, and it can be sent to a worker.

    ``text`` reads the words in place of the vocabulary's own terms. ``note_types`` are types of
    entry to read as notes, whatever they are called. With ``findings_only``, no time goes into
    drugs and tests.
    """

    def __init__(
        self,
        vocabulary: Vocabulary,
        text: TextReader | None = None,
        *,
        note_types: Collection[str] = (),
        findings_only: bool = False,
    ) -> None:
        self.vocabulary, self._findings_only = vocabulary, findings_only
        self._text = text or TermFinder(vocabulary)
        self._note_types = sorted(set(map(name_key, note_types)))

    @property
    def digest(self) -> str:
        """Equal for annotators that find the same mentions."""
        settings = RULES_VERSION, self.vocabulary.digest, self._text.digest, self._note_types
        return hashlib.sha256(repr((*settings, self._findings_only)).encode()).hexdigest()

    def __call__(self, rows: pd.DataFrame, worded: Mentions | None = None) -> Mentions:
        """``rows`` has any of the columns of ``core.entries``. With no ``type``, they are notes.

        ``worded`` has what was found in the text of all rows, if that has been read already.
        """
        return self._read(rows, self.roles(rows), worded)

    def for_records(self, rows: pd.DataFrame) -> tuple[pd.DataFrame, Mentions, dict[str, int]]:
        """The rows ``with_stated_details``, their mentions, and counts of what was passed over."""
        roles = self.roles(rows)
        uncoded = _without_code(rows, roles == Role.DIAGNOSIS.value, FINDING_SYSTEMS)
        passed_over = {
            "tests, drugs, procedures and the like, which are no findings": ~_of_findings(roles),
            "diagnoses with no known code, of which only the words count": uncoded,
        }
        counts = {reason: int(np.count_nonzero(chosen)) for reason, chosen in passed_over.items()}
        return _with_stated_details(rows, roles), self._read(rows, roles), counts

    def texts(self, texts: Collection[str], type: str = NOTE) -> Mentions:
        """The mentions in some words, such as a request, read as entries of this type."""
        role = self.role_of(type)
        if isinstance(self._text, TermFinder) and role < Role.TEST and len(texts):
            return self._wanted(self._text.find(texts, np.full(len(texts), role == Role.COMPLAINT)))
        import pandas as pd

        return self(pd.DataFrame({"text": pd.Series(texts, dtype="str"), "type": type}))

    def with_stated_details(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The rows with the age and sex that their notes state, where the source gave none."""
        return _with_stated_details(rows, self.roles(rows))

    def kinds_of(self, name: str) -> set[str]:
        """The kinds of the concepts that have this name."""
        return {concept.kind for concept in self.vocabulary.candidates(name)}

    def role_of(self, type: str) -> Role:
        key = name_key(type)
        return Role.PROSE if key in self._note_types else _ROLES.get(key, Role.PROSE)

    def roles(self, rows: pd.DataFrame) -> Integers:
        if "type" not in rows:
            return np.full(len(rows), Role.PROSE, np.int8)
        places, types = numbered(rows["type"])
        roles = gathered(np.array([*map(self.role_of, types), Role.PROSE], np.int8), places)
        # A hospital may well have notes of the type "Procedure" or "Allergy".
        if "text" in rows and (silent := roles == Role.SILENT.value).any():
            roles[_notes_among(rows, silent)] = Role.PROSE
        return roles

    @cached_property
    def _codes(self) -> CodeReader:
        from hkgdb.annotation.coded import CodeReader

        return CodeReader(self.vocabulary)

    def _read(
        self, rows: pd.DataFrame, roles: Integers, worded: Mentions | None = None
    ) -> Mentions:
        found, coded = no_mentions(), np.zeros(len(rows), bool)
        if "codes" in rows or "name" in rows:
            of_visit = (roles == Role.ENCOUNTER.value) & _has(rows, "name")
            wanted = roles < Role.SILENT.value
            found, coded = self._codes(rows, _of_findings(roles) & ~of_visit, wanted)
            found = _fitting(found, roles)
        if "text" in rows and len(places := self._worded_rows(rows, roles, found, coded)):
            found = joined_mentions(found, self._in_text(rows, places, roles, worded))
        return _with_status(self._wanted(found), rows)

    def _worded_rows(
        self, rows: pd.DataFrame, roles: Integers, by_code: Mentions, coded: Booleans
    ) -> Integers:
        """The rows whose text is read: prose, and those that no code or name speaks for."""
        named = _has(rows, "name")
        # Where code and name give nothing, words may. Not so for ICD's statuses and causes.
        if "codes" in rows:
            stated = named & np.isin(roles, (Role.COMPLAINT, Role.DIAGNOSIS))
            named = named & ~_without_code(rows, stated, ("icd9", "icd10"))
        question = (roles == Role.OBSERVATION) & _has(rows, "codes") & ~coded
        others = (roles < Role.SILENT) & (not self._findings_only)
        read = np.where(_of_findings(roles), ~named & ~question, others)
        read[by_code.entry] = False
        return np.flatnonzero((read | (roles == Role.PROSE)) & _has(rows, "text"))

    def _in_text(
        self, rows: pd.DataFrame, places: Integers, roles: Integers, worded: Mentions | None
    ) -> Mentions:
        if worded is None:
            chosen = rows if len(places) == len(rows) else rows.iloc[places]
            found = self._text(chosen, roles[places] == Role.COMPLAINT)
            found = replace(found, entry=places[found.entry])
        else:
            found = worded.take(np.isin(worded.entry, places, kind="table"))
        if not _of_findings(roles).all():  # An order or a result is a fact, whatever its wording.
            found.assertion[roles[found.entry] >= Role.TEST] = Assertion.PRESENT
        return _fitting(found, roles)

    def _wanted(self, found: Mentions) -> Mentions:
        return found.take(~found.of_kind(*_ONLY_KIND.values())) if self._findings_only else found


def _has(rows: pd.DataFrame, column: str) -> Booleans:
    return rows[column].notna().to_numpy() if column in rows else np.zeros(len(rows), bool)


def _of_findings(roles: Integers) -> Booleans:
    return roles < Role.TEST.value


def _without_code(rows: pd.DataFrame, chosen: Booleans, systems: Collection[str]) -> Booleans:
    """Those of the chosen rows that have no code of these systems."""
    if "codes" not in rows or not chosen.any():
        return chosen
    coded = rows["codes"].astype("str").str.contains("|".join(f"{name}:" for name in systems))
    return chosen & ~coded.to_numpy(bool)


def _notes_among(rows: pd.DataFrame, chosen: Booleans) -> Integers:
    """Those of the chosen rows that have no code or name, and more text than a label has."""
    long = (rows["text"].str.len() >= _LONGER_THAN_A_LABEL).to_numpy(bool)
    places = np.flatnonzero(chosen & long & ~_has(rows, "codes") & ~_has(rows, "name"))
    if not len(places):
        return places
    from hkgdb.text.batches import visible_texts

    texts = visible_texts(rows["text"].iloc[places]).to_pylist()  # An index keeps no markup.
    return places[[len(text) >= _LONGER_THAN_A_LABEL for text in texts]]


def _fitting(found: Mentions, roles: Integers) -> Mentions:
    """A test names only a test, and a drug only a drug."""
    if _of_findings(roles).all():
        return found
    own = roles[found.entry]
    fits = _of_findings(own)
    for role, kind in _ONLY_KIND.items():
        fits |= (own == role) & found.of_kind(kind)
    return found.take(fits)


def _with_stated_details(rows: pd.DataFrame, roles: Integers) -> pd.DataFrame:
    lacking = ~(_has(rows, "age") & _has(rows, "sex")) & _has(rows, "text")
    if not len(places := np.flatnonzero(lacking & (roles <= Role.COMPLAINT.value))):
        return rows
    from hkgdb.text.demographics import stated_demographics

    texts = rows["text"] if len(places) == len(rows) else rows["text"].iloc[places]
    sources = np.full(len(rows), -1)
    sources[places] = np.arange(len(places))
    filled = {}
    for name, stated in stated_demographics(texts).items():
        filled[name] = stated.array.take(sources, allow_fill=True)
        if (given := _has(rows, name)).any():
            filled[name][given] = rows[name].astype(stated.dtype).array[given]
    return rows.assign(**filled)


def _with_status(found: Mentions, rows: pd.DataFrame) -> Mentions:
    """What the source says of an entry holds for all that the entry asserts."""
    if "status" not in rows:
        return found
    places, statuses = numbered(rows["status"])
    stated = np.array([*map(ASSERTIONS.index, statuses), 0], np.uint8).take(places[found.entry])
    asserted = found.are(Assertion.PRESENT) | found.are(Assertion.HISTORICAL)
    return replace(found, assertion=np.where(asserted & (stated > 0), stated, found.assertion))
