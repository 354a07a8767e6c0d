"""A cohort definition, once it has been read.

``All``, ``Not`` and ``Count`` are true of patients. The others are true of documents, and so of
the patients who have one.
"""

import math
from datetime import date
from enum import Enum, auto
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from hkgdb.core.errors import InputError

Span = tuple[int, int]

EPOCH = date(1970, 1, 1)

_SHOWN_AROUND = 60


class DefinitionError(InputError):
    """A fault at one place in a definition. The message draws an arrow under it."""

    def __init__(self, text: str, position: int, message: str) -> None:
        self.line = text.count("\n", 0, position) + 1
        self.column = position - text.rfind("\n", 0, position)
        line = text.split("\n")[self.line - 1].replace("\t", " ").rstrip()
        first = max(0, self.column - 1 - _SHOWN_AROUND)
        place = f"Line {self.line}, column" if "\n" in text.strip() else "Column"
        super().__init__(
            f"{place} {self.column}: {message}\n  {line[first : self.column + _SHOWN_AROUND]}\n"
            f"  {'^':>{self.column - first}}"
        )


class Stance(Enum):
    """Which mentions count."""

    DEFINITE = auto()
    CURRENT = auto()
    POSSIBLE = auto()
    NEGATED = auto()
    FAMILY = auto()


class Interval(NamedTuple):
    """Both ends are included."""

    low: float = -math.inf
    high: float = math.inf

    def holds(self, values: NDArray[np.number]) -> NDArray[np.bool_]:
        return (values >= self.low) & (values <= self.high)


class Criterion(msgspec.Struct, frozen=True):
    """``span`` is where it stands in the definition."""

    span: Span


class Words(Criterion, frozen=True):
    """Unless they are ``quoted``, the concept that the words name, or else any form of them.

    An ``exact`` concept has no descendants. Words are sought ``in_allergies`` only on request.
    """

    text: str
    quoted: bool = False
    must_be_concept: bool = False
    stance: Stance = Stance.DEFINITE
    exact: bool = False
    in_allergies: bool = False


class Codes(Criterion, frozen=True):
    codes: tuple[str, ...]
    stance: Stance = Stance.DEFINITE
    exact: bool = False


class Type(Criterion, frozen=True):
    name: str


class Sex(Criterion, frozen=True):
    sex: str


class Age(Criterion, frozen=True):
    """In units of which there are ``per_year``. With ``whole`` ones, 65 and a half is 65."""

    units: Interval
    per_year: float
    whole: bool


class Value(Criterion, frozen=True):
    of: Words | Codes
    values: Interval
    unit: str = ""


class Period(Criterion, frozen=True):
    """Days are counted from ``EPOCH``."""

    days: Interval


class Together(Criterion, frozen=True):
    """Both hold of one document."""

    subject: Criterion
    other: Criterion


class Timed(Criterion, frozen=True):
    """The subject's day less that of one of the patient's anchors lies within ``gap``."""

    subject: Criterion
    anchor: Criterion
    gap: Interval


class Observed(Criterion, frozen=True):
    """One observation period holds the days ``around`` that of the subject."""

    subject: Criterion
    around: Interval


class Extreme(Criterion, frozen=True):
    """The documents of the patient's first day with the subject, or of the last."""

    subject: Criterion
    last: bool


class Count(Criterion, frozen=True):
    subject: Criterion
    days: Interval


class Not(Criterion, frozen=True):
    subject: Criterion


class Either(Criterion, frozen=True):
    parts: tuple[Criterion, ...]


class All(Criterion, frozen=True):
    parts: tuple[Criterion, ...]
