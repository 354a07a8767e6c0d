"""The age and sex that notes state of their patient, as in "a 61-year-old man" and "45F"."""

import re
from collections.abc import Callable
from itertools import chain, product

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hkgdb.core.arrays import Floats, Integers
from hkgdb.core.arrow import as_numpy
from hkgdb.core.demographics import DAYS_IN, MAX_AGE
from hkgdb.text.batches import Texts, visible_texts
from hkgdb.text.rulebook import read_rules

OPENING = 1500  # Bytes. A note introduces its patient early, and other people later.

_YEARS = {unit[0]: days / DAYS_IN["year"] for unit, days in DAYS_IN.items()}
_ONES = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_ONES += " sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = {word: number for number, word in enumerate(_ONES.split(), 1)}
_NUMBERS |= {word: 10 * number for number, word in enumerate(_TENS.split(), 2)}
_SEXES = {
    "female": ("female", "woman", "lady", "girl", "f", "wf", "gravida"),
    "male": ("male", "man", "gentleman", "boy", "m", "wm"),
}

_WORD = "|".join(_NUMBERS)
_OLD = r"(?:years?|yrs?|months?|mos?|weeks?|wks?|days?)[ -]*(?:old|of age)|y[./ ]?o\.?|m/o"
_PHRASE = (
    rf"(?i)(?:^|[^\w.])(?P<number>\d{{1,3}}(?:\.\d)?|(?:{_WORD})(?:[ -](?:{_WORD}))?)"
    rf"(?:[ -]1/2|½|[ -]and[ -]a[ -]half)?[ -]*(?P<unit>{_OLD})"
    rf"(?:(?:[ ,]+[\w/-]+){{0,5}}?[ ,]*\b(?P<sex>{'|'.join(chain(*_SEXES.values()))})\b"
    r"|(?P<letter>[mf])\b|\W|$)"
)
_SHORT = (
    r"(?:^|\n|\bis an? |(?:HPI|CC|Pt|Patient):? )(?P<number>[1-8]?\d|9[0-5]) ?[yY]?(?P<sex>[MF])"
    r"(?:,| (?:[whp]|c/o|s/p|BIB|PMH))"
)
_AGE_FIELD = (
    r"(?im)(?:^|\s\s|[|,;] )\W*(?:patient )?age(?:/sex|/gender)?[ *]*[:|][ *]*(?P<number>\d{1,3})"
    r" ?(?:(?P<unit>mo|w|d)(?:nths?|s|eeks?|ks?|ays?)?\b|\D|$)"
)
_SEX_FIELD = r"(?i)\b(?:sex|gender)[ *]*[:|][ *\d/]*(?P<sex>female|male|f|m)(?:$|[^\w/])"
_FORMS = _AGE_FIELD, _SEX_FIELD, _SHORT  # Rarer than the phrase, and surer: the first the surest.


def stated_demographics(texts: Texts) -> pd.DataFrame:
    """A row for each text, with ``age`` in years and ``sex``; missing where it states none.

    >>> found = stated_demographics(["A 61-year-old obese man.", "6 month old girl", "Cough."])
    >>> found["age"].tolist(), found["sex"].tolist()
    ([61.0, 0.5, nan], ['male', 'female', nan])
    """
    openings = pc.binary_slice(visible_texts(texts).cast(pa.large_binary()), 0, OPENING)
    ages, sexes = np.full(len(openings), np.nan, np.float32), np.full(len(openings), -1)
    # A pass of several patterns takes no longer than one, and leaves fewer texts for the next.
    rows, openings = _with_any(np.arange(len(openings)), openings, *_FORMS, _PHRASE)
    openings = pc.replace_substring_regex(openings, _other_ages(), " ")
    forms = _with_any(rows, openings, *_FORMS)
    # What a later pattern finds replaces what an earlier one found.
    for pattern, (places, part) in (_PHRASE, (rows, openings)), *product(_FORMS[::-1], [forms]):
        found = pc.extract_regex(part, pattern)
        age = _read(found, "number", _number) * _read(found, "unit", _years)
        sex = np.maximum(_read(found, "sex", _sex), _read(found, "letter", _sex))
        ages[places[age <= MAX_AGE]], sexes[places[sex >= 0]] = age[age <= MAX_AGE], sex[sex >= 0]
    return pd.DataFrame({"age": ages, "sex": pd.Categorical.from_codes(sexes, list(_SEXES))})


def _with_any(rows: Integers, texts: pa.Array, *patterns: str) -> tuple[Integers, pa.Array]:
    unnamed = (re.sub(r"\?P<\w+>", "?:", pattern) for pattern in patterns)
    found = pc.match_substring_regex(texts, "|".join(f"(?:{one})" for one in unnamed))
    return rows[as_numpy(found)], texts.filter(found)


def _other_ages() -> str:
    """The age of a relative or a thing, or of the patient at some time in the past."""
    relative = "|".join(read_rules("words")["sets"]["relative"])
    age = rf"[\w.-]+[ -]*(?:{_OLD})"
    things = "fracture|infarct|wound|laceration|injury|scar|burn|hematoma|graft|fetus|child at"
    return (
        rf"(?i)\b(?:his|her|their|the patient's|(?:{relative})(?:,| is| was| who is)(?: an?)?"
        rf"|ha[sd] an?|at|when \w+ was|since(?: \w+ was)?|until|than|under|over) {age}"
        rf"|{age} (?:{things})\b|\b(?:gestational|bone|maternal|onset) age"
    )


def _read(found: pa.StructArray, group: str, meaning: Callable[[str], float]) -> Floats:
    """What a group of each match means. Where there is none, it is read as empty."""
    if group not in found.type.names:
        return np.full(len(found), meaning(""))
    written = pc.struct_field(found, group).dictionary_encode(null_encoding="encode")
    meanings = [meaning((one or b"").decode().lower()) for one in written.dictionary.to_pylist()]
    return np.array(meanings)[as_numpy(written.indices)]


def _number(written: str) -> float:
    words = written.replace("-", " ").split()
    return sum(_NUMBERS.get(word) or float(word) for word in words) if words else np.nan


def _years(unit: str) -> float:
    return _YEARS[unit[:1] or "y"]


def _sex(word: str) -> int:
    return next((code for code, words in enumerate(_SEXES.values()) if word in words), -1)
