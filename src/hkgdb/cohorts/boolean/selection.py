"""The patients who meet a definition, and how many each criterion leaves."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from hkgdb.cohorts.boolean import criteria as c
from hkgdb.cohorts.boolean.columns import Mask, columns_of
from hkgdb.cohorts.boolean.criteria import Criterion, DefinitionError
from hkgdb.cohorts.boolean.lookup import Found, Lookup
from hkgdb.cohorts.boolean.syntax import parse
from hkgdb.cohorts.boolean.timing import Timeline
from hkgdb.cohorts.index.reader import Index
from hkgdb.core.errors import NotFoundError
from hkgdb.vocabulary.vocabulary import Vocabulary

Leaf = TypeVar("Leaf", bound=Criterion)


@dataclass
class Step:
    """How many ``patients`` meet a criterion, which is part of the last one of lesser ``depth``.

    At depth 0, ``remaining`` are those who also meet all the criteria before it.
    """

    criterion: str
    depth: int
    patients: int = 0
    remaining: int | None = None
    read_as: str = ""


class Selector:
    """Evaluates definitions on one index."""

    def __init__(self, index: Index, vocabulary: Vocabulary) -> None:
        self._index, self._columns = index, columns_of(index)
        self._lookup = Lookup(index, vocabulary)
        self._names = [concept.name for concept in vocabulary.concepts]
        self._text, self._depth = "", 0
        self._steps: list[Step] = []
        self._slips: list[DefinitionError] = []

    def select(self, text: str) -> tuple[Mask, list[Step]]:
        """A mask of the patients, and a step for each criterion in the order written."""
        definition = parse(text, self._names)
        self._text, self._depth, self._steps, self._slips = text, 0, [], []
        chosen = np.ones(len(self._index.patient_ids), bool)
        for part in definition.parts if isinstance(definition, c.All) else [definition]:
            number = len(self._steps)
            chosen &= self._patients(part)
            self._steps[number].remaining = int(chosen.sum())
            if self._slips:
                raise self._slips[0]
        return chosen, self._steps

    def _patients(self, criterion: Criterion) -> Mask:
        if not isinstance(criterion, c.All | c.Either | c.Not | c.Count | c.Age):
            return self._owners(self._documents(criterion))
        with self._step(criterion) as step:
            match criterion:
                case c.All(_, parts):
                    met = self._patients(parts[0])
                    for part in parts[1:]:
                        met &= self._patients(part)
                case c.Either(_, parts):
                    met = self._any(parts, self._patients)
                case c.Not(_, subject):
                    met = ~self._patients(subject)
                case c.Count(_, subject, days):
                    met = days.holds(self._timeline.count_days(self._documents(subject)))
                    step.read_as = "separate days"
                case c.Age():
                    met = self._aged(criterion, self._columns.latest_ages)
                    step.read_as = "age at the latest document"
            step.patients = int(met.sum())
        return met

    def _documents(self, criterion: Criterion) -> Mask:
        with self._step(criterion) as step:
            met, step.read_as, unknown = self._find(criterion)
            step.patients = int(self._owners(met).sum())
        if unknown:
            self._slips.append(self._error(criterion, unknown))
        return met

    def _find(self, criterion: Criterion) -> Found:
        match criterion:
            case c.Words():
                return self._looked_up(self._lookup.words, criterion)
            case c.Codes():
                return self._looked_up(self._lookup.codes, criterion)
            case c.Type():
                return self._looked_up(self._lookup.type, criterion)
            case c.Value():
                return self._looked_up(self._lookup.value, criterion)
            case c.Sex(_, sex):
                self._need("a sex", criterion, self._columns.sexes.notna().to_numpy())
                return Found((self._columns.sexes == sex).to_numpy()[self._index.patients], "sex")
            case c.Age():
                return Found(self._aged(criterion, self._columns.ages), "age at the document")
        return Found(self._combined(criterion), "")

    def _combined(self, criterion: Criterion) -> Mask:
        match criterion:
            case c.Either(_, parts):
                return self._any(parts, self._documents)
            case c.Together(_, subject, c.Period(_, days) as period):
                self._need_dates(period)
                return self._documents(subject) & days.holds(self._columns.days)
            case c.Together(_, subject, other):
                return self._documents(subject) & self._documents(other)
            case c.Timed(_, subject, anchor, gap):
                self._need_dates(criterion)
                subjects, anchors = self._documents(subject), self._documents(anchor)
                return self._timeline.near(subjects, anchors, gap)
            case c.Extreme(_, subject, last):
                self._need_dates(criterion)
                return self._timeline.extreme(self._documents(subject), last=last)
        raise self._error(
            criterion,
            "AND, NOT and counts describe a patient, and have no date or document. Time or count "
            "each criterion by itself, or join them with ON THE SAME DAY AS.",
        )

    def _any(self, parts: tuple[Criterion, ...], evaluate: Callable[[Criterion], Mask]) -> Mask:
        """A list of synonyms may hold some that the index lacks, but not only such."""
        before, sound, met = len(self._slips), False, None
        for part in parts:
            slips = len(self._slips)
            found = evaluate(part)
            met = found if met is None else met | found
            sound |= len(self._slips) == slips
        if sound:
            del self._slips[before:]
        return np.asarray(met)

    @contextmanager
    def _step(self, criterion: Criterion) -> Iterator[Step]:
        step = Step(" ".join(self._text[slice(*criterion.span)].split()), self._depth)
        self._steps.append(step)
        self._depth += 1
        yield step
        self._depth -= 1

    def _looked_up(self, look_up: Callable[[Leaf], Found], criterion: Leaf) -> Found:
        try:
            return look_up(criterion)
        except NotFoundError as error:
            raise self._error(criterion, str(error)) from None

    def _aged(self, age: c.Age, ages: NDArray[np.float64]) -> Mask:
        self._need("an age", age, ~np.isnan(ages))
        # Ages are stored in single precision, where 0.1 is not the 0.1 that was typed.
        return age.years.holds(np.floor(ages) if age.whole else ages.round(5))

    def _owners(self, documents: Mask) -> Mask:
        owners = np.zeros(len(self._index.patient_ids), bool)
        owners[self._index.patients[documents]] = True
        return owners

    @cached_property
    def _timeline(self) -> Timeline:
        return Timeline(self._index.patients, self._columns.days)

    def _need_dates(self, criterion: Criterion) -> None:
        self._need("a date", criterion, ~np.isnan(self._columns.days))

    def _need(self, what: str, criterion: Criterion, known: Mask) -> None:
        if not known.any():
            message = f"no document in the index states {what}. Drop this criterion."
            raise self._error(criterion, message)

    def _error(self, criterion: Criterion, message: str) -> DefinitionError:
        return DefinitionError(self._text, criterion.span[0], message)
