"""The patients who meet a definition, and how many each criterion leaves."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from hkgdb.cohorts.boolean import criteria as c
from hkgdb.cohorts.boolean.criteria import Criterion, DefinitionError
from hkgdb.cohorts.boolean.found import Found
from hkgdb.cohorts.boolean.lookup import Lookup
from hkgdb.cohorts.boolean.syntax import parse
from hkgdb.cohorts.boolean.timing import Timeline
from hkgdb.cohorts.index.columns import columns_of
from hkgdb.cohorts.index.reader import Index
from hkgdb.core.arrays import Booleans, Floats, Integers
from hkgdb.core.errors import InputError, NotFoundError
from hkgdb.core.ordered import distinct
from hkgdb.vocabulary.vocabulary import Vocabulary

Result = TypeVar("Result")

_NOTHING: Integers = np.empty(0, np.int64)


@dataclass
class Step:
    """How many ``patients`` meet a criterion, which is part of the last one of lesser ``depth``.

    At depth 0, ``remaining`` are those who also meet all the criteria before it. ``matched`` has
    the patients of each concept, code or test that met it.
    """

    criterion: str
    depth: int
    patients: int = 0
    remaining: int | None = None
    read_as: str = ""
    matched: dict[str, int] = field(default_factory=dict)


class Selection(NamedTuple):
    """A mask of the patients, and a step for each criterion in the order written.

    ``evidence`` has, for each step at depth 0, the documents by which patients meet it.
    """

    patients: Booleans
    steps: list[Step]
    evidence: list[Integers]


class _Met(NamedTuple):
    patients: Booleans
    evidence: Integers = _NOTHING


class Selector:
    """Evaluates definitions on one index."""

    def __init__(self, index: Index, vocabulary: Vocabulary) -> None:
        self._index, self._columns = index, columns_of(index)
        self._lookup = Lookup(index, vocabulary)
        self._text, self._depth = "", 0
        self._steps: list[Step] = []
        self._slips: list[DefinitionError] = []

    def select(self, text: str) -> Selection:
        if not len(self._index):
            raise InputError(
                f"The index {self._index.name!r} is empty. Add to it with 'hkgdb cohort index'."
            )
        definition = parse(text, self._lookup.joined_names)
        self._text, self._depth, self._steps, self._slips = text, 0, [], []
        chosen, evidence = np.ones(len(self._index.patient_ids), bool), []
        for part in definition.parts if isinstance(definition, c.All) else [definition]:
            number, met = len(self._steps), self._patients(part)
            chosen &= met.patients
            evidence.append(met.evidence)
            self._steps[number].remaining = int(chosen.sum())
            if self._slips:
                raise self._slips[0]
        return Selection(chosen, self._steps, evidence)

    @cached_property
    def _timeline(self) -> Timeline:
        return Timeline(self._index.patients, self._columns.days)

    def _patients(self, criterion: Criterion) -> _Met:
        if not _describes_patients(criterion):
            documents = self._documents(criterion)
            owners = np.zeros(len(self._index.patient_ids), bool)
            owners[self._index.patients[documents]] = True
            return _Met(owners, _NOTHING if isinstance(criterion, c.Sex) else documents)
        with self._step(criterion) as step:
            evidence = _NOTHING
            match criterion:
                case c.All(_, parts):
                    found = list(map(self._patients, parts))
                    met = np.logical_and.reduce([part.patients for part in found])
                    evidence = next(filter(len, (part.evidence for part in found)), evidence)
                case c.Either(_, parts):
                    found = self._any(parts, self._patients)
                    met = np.logical_or.reduce([part.patients for part in found])
                    evidence = distinct(np.concatenate([part.evidence for part in found]))
                case c.Not(_, subject):
                    met = ~self._patients(subject).patients
                case c.Count(_, subject, days):
                    evidence = self._documents(subject)
                    met = days.holds(self._timeline.count_days(evidence))
                    step.read_as = "separate days"
                case c.Age():
                    met = self._aged(criterion, self._columns.latest_ages)
                    step.read_as = "age at the latest document"
            step.patients = int(met.sum())
        return _Met(met, evidence[met[self._index.patients[evidence]]])

    def _documents(self, criterion: Criterion) -> Integers:
        with self._step(criterion) as step:
            met, step.read_as, unknown, matched = self._find(criterion)
            step.matched, step.patients = dict(matched), sum(matched.values())
            if len(matched) != 1:
                step.patients = len(distinct(self._index.patients[met]))
        if unknown:
            self._slips.append(self._error(criterion, unknown))
        return met

    def _find(self, criterion: Criterion) -> Found:
        match criterion:
            case c.Words() | c.Codes() | c.Type() | c.Value():
                try:
                    return self._lookup.find(criterion)
                except NotFoundError as error:
                    raise self._error(criterion, str(error)) from None
            case c.Sex(_, sex):
                self._need("a sex", criterion, self._columns.sexes != "")
                own = (self._columns.sexes == sex)[self._index.patients]
                return Found(np.flatnonzero(own), "sex")
            case c.Age():
                aged = self._aged(criterion, self._columns.ages)
                return Found(np.flatnonzero(aged), "age at the document")
        return Found(self._combined(criterion))

    def _combined(self, criterion: Criterion) -> Integers:
        match criterion:
            case c.Either(_, parts):
                return distinct(np.concatenate(self._any(parts, self._documents)))
            case c.Together(_, subject, c.Period(_, days) as period):
                self._need_dates(period)
                subjects = self._documents(subject)
                return subjects[days.holds(self._columns.days[subjects])]
            case c.Together(_, subject, other):
                subjects = self._documents(subject)
                return subjects[np.isin(subjects, self._documents(other), kind="table")]
            case c.Timed(_, subject, anchor, gap):
                self._need_dates(criterion)
                subjects, anchors = self._documents(subject), self._documents(anchor)
                return self._timeline.near(subjects, anchors, gap)
            case c.Observed(_, subject, around):
                periods = self._columns.of_type("observation period")
                self._need("an observation period", criterion, periods)
                subjects, ends = self._documents(subject), self._columns.end_days
                return self._timeline.observed(subjects, np.flatnonzero(periods), ends, around)
            case c.Extreme(_, subject, last):
                self._need_dates(criterion)
                return self._timeline.extreme(self._documents(subject), last=last)
        raise self._error(
            criterion,
            "AND, NOT and counts describe a patient, and have no date or document. Time or count "
            "each criterion by itself, or join them with ON THE SAME DAY AS.",
        )

    def _any(
        self, parts: tuple[Criterion, ...], evaluate: Callable[[Criterion], Result]
    ) -> list[Result]:
        """A list of synonyms may hold some that the index lacks, but not only such."""
        before, sound, found = len(self._slips), False, []
        for part in parts:
            slips = len(self._slips)
            found.append(evaluate(part))
            sound |= len(self._slips) == slips
        if sound:
            del self._slips[before:]
        return found

    @contextmanager
    def _step(self, criterion: Criterion) -> Iterator[Step]:
        step = Step(" ".join(self._text[slice(*criterion.span)].split()), self._depth)
        self._steps.append(step)
        self._depth += 1
        yield step
        self._depth -= 1

    def _aged(self, age: c.Age, ages: Floats) -> Booleans:
        self._need("an age", age, ~np.isnan(ages))
        # Ages are stored in single precision, where 0.1 is not the 0.1 that was typed.
        units = (ages * age.per_year).round(5)
        return age.units.holds(np.floor(units) if age.whole else units)

    def _need_dates(self, criterion: Criterion) -> None:
        self._need("a date", criterion, ~np.isnan(self._columns.days))

    def _need(self, what: str, criterion: Criterion, known: Booleans) -> None:
        if not known.any():
            message = f"no document in the index states {what}. Drop this criterion."
            raise self._error(criterion, message)

    def _error(self, criterion: Criterion, message: str) -> DefinitionError:
        return DefinitionError(self._text, criterion.span[0], message)


def _describes_patients(criterion: Criterion) -> bool:
    if isinstance(criterion, c.Either):
        return any(isinstance(p, c.Sex) or _describes_patients(p) for p in criterion.parts)
    return isinstance(criterion, c.All | c.Not | c.Count | c.Age)
