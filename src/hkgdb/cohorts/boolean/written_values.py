"""The result that follows a test's name in text. It is read rightly, or not at all."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hkgdb.cohorts.boolean.contexts import Contexts, matches
from hkgdb.core.arrow import as_arrow, as_numpy
from hkgdb.core.mentions import Assertion

_WINDOW = 80
_NUMBER = r"-?(?:\d{1,3}(?:,\d{3})+\b(?:\.\d+)?|\d+(?:[.,]\d+)?|\.\d+)"
_UNIT = (
    r"%|percent\b|deg(?:rees?)? ?(?:[cf]|celsius|fahrenheit)\b|(?:x ?)?10[*^e]\d+/[a-z]+3?"
    r"|(?:[a-z]{1,6}|units|cells)?/(?:[a-z]{0,2}[lg]|mol|min|mm3|hr?|m\^?2)(?:/1\.73 ?m2?)?\b"
    r"|(?:[cf]|[kmu]?g|mcg|kgs|kilo(?:gram)?s?|grams?|gm|lbs?|pounds?|oz|ounces|[cm]?m|inches|feet|ft"
    r"|meq|mmol|ml|cc|mm ?hg|kpa|bpm)\b"
)
_LINKS = (
    "is|was|were|of|at|to|now|today|still|level|levels|value|score|result|count|titer|titre|igg|igm"
    "|ab|antibody|antibodies|measured|came|back|high|low|elevated|positive|negative|normal|about"
    "|around|approximately|has|had|stable|remains|remained|only|peaked"
)
# "Down 2" and "fell by 2" are changes. "Down to 7" and "fell from 9 to 7" end at a result.
_MOVES = (
    "up|down|rose|risen|fell|fallen|dropped|climbed|increased|decreased|improved|worsened|declined"
    "|went|trended|trending"
)
_MOVE = rf"\b(?:(?:{_MOVES}) +)+(?:from {_NUMBER} ?(?:{_UNIT})? +(?:(?:up|down) )?)?(?:to|at)\b"
_SLASH = r"(?:/| / )"
_NAME = r"[a-z][a-z0-9]*"
_RESULT = (
    rf"(?i)^(?P<later>(?:{_SLASH}{_NAME})*)(?:\s*\([^()]*\))?"
    rf"(?:[ \t\r:=~]|\b(?:{_LINKS})\b|{_MOVE}|-\s)*?(?:^--?)?"
    rf"(?P<comparator>[<>]=?|(?:less|greater|more) than|over|under|above|below)? *"
    rf"(?P<numbers>{_NUMBER}(?:{_SLASH}{_NUMBER})*) ?(?P<unit>{_UNIT})?(?P<rest>(?s:.*))"
)
_EARLIER = rf"(?i)(?P<earlier>(?:\b{_NAME}{_SLASH})*)$"
# A date, a time, a span of time, a count of repeats, the start of a word, a change, a dose, the
# first of two units, or a number that the window may have cut short.
_NO_RESULT = (
    r"(?i)^(?:[/.-]\d+[/.-]\d|:\d\d|(?:st|nd|rd|th)\b|[ -]*(?:times|(?:hour|hr|day|week|wk|month|mo"
    r"|year|yr)s?)\b| *(?:points? +)?(?:lower|higher|less|more|drop|rise|loss|gain|(?:in|de)crease"
    r"|(?:up|down)[.,;]|(?:above|below) baseline|daily|[bt]id|po)\b"
    r"|[ ,]*\d+ ?(?:oz|ounces?|inch(?:es)?)\b|' ?\d|\+|(?s:.?)$)"
)
_DATE = r"^\d+/\d+/\d+$|^\d+/\d{4}$"
_AIM = r"(?i)\b(?:goal|target|keep|maintain|(?:in|de)crease in|drop in|rise in)\b[^.;,\n]*$"
_SECOND_OF_TWO = (r"(?i)\w (?:and|&) $", r"(?i)^(?: ?[a-z]+)? ?(?:and|&) [\d.]")
_OTHER_TESTS = (
    "urine|urinary|csf|stool|fecal|pleural|ascitic|peritoneal|synovial|fluid|birth|ideal|fetal|dry"
    "|cell|pedal"
)
_COMPARATORS = dict.fromkeys(("less than", "under", "below"), "<")
_COMPARATORS |= dict.fromkeys(("greater than", "more than", "over", "above"), ">")
_OF_OTHERS = (Assertion.FAMILY, Assertion.HYPOTHETICAL)


class Name(NamedTuple):
    """A wording of a test, which may be ``listed`` by the vocabulary in its usual letter case.

    One of ``other_tests`` before it makes it the name of another test. Where it names a pair, as
    "BP" does, ``part`` is the place of the number that is wanted.
    """

    wording: str
    listed: bool
    other_tests: Collection[str]
    part: int | None = None


class Written(NamedTuple):
    document: int
    value: float
    comparator: str
    unit: str


def written_results(name: Name, found: Contexts) -> list[Written]:
    """For each place at which a result follows the name."""
    results = pc.extract_regex(_ascii(found.after(_WINDOW)), _RESULT)
    places = np.flatnonzero(as_numpy(results.is_valid()))
    results, before = results.drop_null(), found.before(_WINDOW // 2).take(as_arrow(places))
    rest = results.field("rest")
    others = "|".join([_OTHER_TESTS, *map(re.escape, name.other_tests)])
    unreal, negated = (own[places] for own in found.asserted_as(_OF_OTHERS, [Assertion.NEGATED]))
    # "No fever, pulse 80" gives a pulse, but "no temperature >38" gives no temperature.
    unreal |= negated & matches(results.field("comparator"), ".")
    unreal |= matches(rest, _NO_RESULT) | matches(before, rf"{_AIM}|\b(?:{others})[ -]+$")
    pair = matches(results.field("numbers"), "/") & matches(results.field("later"), "^$")
    pair &= name.part is None
    unreal |= matches(before, _SECOND_OF_TWO[0]) & (pair | matches(rest, _SECOND_OF_TWO[1]))
    if name.listed and len(name.wording) <= 2:  # "Pt" is the patient, and "CA 125" no calcium.
        spellings = {name.wording, name.wording.upper()} - {"CA", "MG"}
        unreal |= ~found.holds(f"^(?:{'|'.join(map(re.escape, spellings))})$")[places]
    columns = [
        as_arrow(found.documents[places]),
        pc.extract_regex(_ascii(before), _EARLIER).field("earlier"),
        *map(results.field, ("later", "numbers", "comparator", "unit")),
    ]
    rows = zip(*(column.filter(as_arrow(~unreal)).to_pylist() for column in columns), strict=True)
    return [
        Written(
            document, value, _COMPARATORS.get(sign.lower(), sign), "" if "/" in numbers else unit
        )
        for document, earlier, later, numbers, sign, unit in rows
        if (value := _own_number(numbers, earlier, later, name.part)) is not None
    ]


@lru_cache(maxsize=4096)
def _own_number(written: str, earlier: str, later: str, part: int | None) -> float | None:
    """In "AST/ALT 120/30" each name has its number. "BP 120/80" gives the first."""
    numbers, place = written.split("/"), earlier.count("/")
    names = place + 1 + later.count("/")
    fitting = names == len(numbers) or (names == 1 and not re.search(_DATE, written))
    if part is not None:
        place, fitting = part, fitting and names == 1 and len(numbers) == 2
    if not fitting:
        return None
    return float(re.sub(r",(\d{3})\b", r"\1", numbers[place]).replace(",", "."))


def _ascii(windows: pa.Array) -> pa.Array:
    """A window may have cut a character."""
    for character, letters in ("°", "deg "), ("µ", "u"), ("μ", "u"), ("≤", "<="), ("≥", ">="):
        windows = pc.replace_substring(windows, character, letters)
    return pc.replace_substring_regex(windows, r"[^\x00-\x7f]", "?").cast(pa.large_string())
