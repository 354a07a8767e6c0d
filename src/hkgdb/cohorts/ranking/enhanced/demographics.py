"""The ages and the sex that a request asks for, as in "women over 65" and "children"."""

import math
import re
from typing import NamedTuple

import numpy as np

from hkgdb.cohorts.index.columns import columns_of
from hkgdb.cohorts.index.matching import words_of
from hkgdb.cohorts.index.reader import Index
from hkgdb.cohorts.ranking.formulas import Numbers

UNKNOWN, CONTRADICTED = 0.5, 0.05  # What is left of a patient's score.

_PEOPLE = r"(?: patients| subjects| people)"
_PERSON = r"(?:(?:wo)?man|lady|gentleman|(?:fe)?male|patient)\b"
# Only groups. "A 58-year-old woman" describes a case, and excludes nobody.
_SEXES = {
    "female": rf"women|females|girls|female{_PEOPLE}|female (?:adults|children)",
    "male": rf"men|males|boys|male{_PEOPLE}|male (?:adults|children)",
}
_GROUPS = {
    r"newborns|neonates": (0, 1 / 12),
    r"infants|babies": (0, 2),
    rf"children|kids|boys|girls|pa?ediatric{_PEOPLE}": (0, 18),
    rf"adolescents|teenagers|teens|adolescent{_PEOPLE}": (10, 20),
    r"young adults": (18, 40),
    rf"elderly(?! {_PERSON})|older adults|seniors|geriatric{_PEOPLE}": (65, math.inf),
    rf"(?<!young )(?<!older )adults|adult{_PEOPLE}|adult (?:wo)?men": (18, math.inf),
}
_WHO = (
    r"\b(?:patients|people|adults|children|(?:wo)?men|(?:fe)?males|boys|girls|those|age[ds]?)"
    r"(?: who are)?(?: aged?)?"
)
_LIMIT = re.compile(
    rf"{_WHO} (?:between |from )?(?P<low>\d{{1,3}}) ?(?:-|–|to|and) ?(?P<high>\d{{1,3}})\b"
    rf"|{_WHO} ?(?P<side>over|above|older than|under|below|younger than|[<>]=?|[≤≥])"
    r"(?: the age of| age)? ?(?P<limit>\d{1,3})\b"
    r"|\b(?P<least>\d{1,3})(?: years?)?(?: old| of age)? (?:or|and) older"
)
_NO_AGE = re.compile(r" ?(?:kg|lb|pounds|%|cm|mg|days?|weeks?|months?|hours?)")


class Demographics(NamedTuple):
    """A factor for each patient's score, and the ``words`` of the request that it settles."""

    factors: Numbers | float = 1.0
    words: frozenset[str] = frozenset()


def asked_demographics(index: Index, text: str) -> Demographics:
    """Where few patients have an age or a sex, the request's words for it stay words."""
    text = re.split(r"\b(?:exclu|except|without\b|not\b)", " ".join(text.lower().split()))[0]
    factors, said = np.ones(len(index.patient_ids)), []
    sexes = {sex: found[0] for sex, words in _SEXES.items() if (found := _search(words, text))}
    if len(sexes) == 1:
        ((sex, words),), stated = sexes.items(), columns_of(index).sexes
        if _apply(factors, stated != "", stated == sex):
            said.append(words)
    if spans := _age_spans(text):
        ages = columns_of(index).ages
        fitting = np.logical_or.reduce(
            [(ages >= low) & (ages < end) for low, end in spans.values()]
        )
        known, met = (
            np.bincount(index.patients, m, len(factors)) > 0 for m in (ages >= 0, fitting)
        )
        if _apply(factors, known, met):
            said += spans
    return Demographics(factors, frozenset(words_of(" ".join(said))))


def _age_spans(text: str) -> dict[str, tuple[float, float]]:
    """From an age, and up to but not including another, by the words that say so."""
    for found in _LIMIT.finditer(text):
        if _NO_AGE.match(text, found.end()):
            continue
        if found["low"]:
            return {found[0]: (int(found["low"]), int(found["high"]) + 1)}
        limit, side = int(found["limit"] or found["least"]), found["side"] or "≥"
        if side[0] in "oa>≥":
            return {found[0]: (limit + (side[-1] not in "=≥"), math.inf)}
        return {found[0]: (0, limit + (side[-1] in "=≤"))}
    return {group[0]: span for words, span in _GROUPS.items() if (group := _search(words, text))}


def _search(words: str, text: str) -> re.Match[str] | None:
    return re.search(rf"\b(?:{words})\b", text)


def _apply(factors: Numbers, known: np.ndarray, met: np.ndarray) -> bool:
    if usable := bool(known.sum() * 4 > len(known)):
        factors *= np.where(met, 1, np.where(known, CONTRADICTED, UNKNOWN))
    return usable
