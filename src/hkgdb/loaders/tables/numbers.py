"""Numbers and ages as people write them, read exactly."""

import numpy as np
import pandas as pd
import pyarrow as pa

from hkgdb.core.demographics import DAYS_IN, MAX_AGE

_PLAIN = r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?"
_DECIMAL_COMMA = r"[-+]?(\d*|[1-9]\d{0,2}(\.\d{3})+),\d+([eE][-+]?\d+)?"
_COMMA_GROUPS = r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?"

_NUMBER = r"\d+(?:[.,]\d+)?"
_AGE = (
    rf"^(?:>=?|≥)?\s*(?:(?P<year>{_NUMBER})\s*(?:\+|y|yo|y[/.]o|yrs?|years?)[\s,.]*)?"
    rf"(?:(?P<month>{_NUMBER})\s*(?:m|mos?|mths?|months?|m\.o)[\s,.]*)?"
    rf"(?:(?P<week>{_NUMBER})\s*(?:w|wks?|weeks?)[\s,.]*)?"
    rf"(?:(?P<day>{_NUMBER})\s*(?:d|days?)[\s,.]*)?(?:old|or older|and over|or over)?\.?$"
)
_RESULT = (
    r"^(?P<comparator>[<>]=?|[≤≥]|=[<>]?)?\s*(?P<value>[-+−]?[\d.,]*\d)\s*"
    r"(?P<unit>[^\W\d_].*|[%°].*|/\D.*)?$"
)
_SIGNS = {"≤": "<=", "≥": ">=", "=<": "<=", "=>": ">=", "=": None}


def parse_numbers(texts: pd.Series) -> pd.Series:
    """Floats; NaN for what is not a finite number.

    The column as a whole tells whether ``1,234`` has a decimal comma. If it does not, that is NaN.
    """
    if not texts.str.fullmatch(_PLAIN).all():
        texts = texts.str.normalize("NFKC").str.replace("−", "-")
        texts = _without_commas(texts.str.replace(r"(\d)[ '](\d{3})", r"\1\2", regex=True))
        texts = texts.where(texts.str.fullmatch(_PLAIN))
    numbers = np.asarray(pa.array(texts, pa.large_string()).cast(pa.float64()))
    return pd.Series(np.where(np.isfinite(numbers), numbers, np.nan), texts.index, name=texts.name)


def parse_ages(texts: pd.Series) -> pd.Series:
    """Years; NaN for what is not an age.

    >>> parse_ages(pd.Series(["1y 6m", "≥90", ">89", "<1", "45 M"])).tolist()
    [1.5, 90.0, 90.0, 0.0, nan]
    """
    ages = parse_numbers(texts)
    if ages.hasnans:
        rest = texts[ages.isna()].str.replace(r"^(\d+) ?M$", "?", regex=True)  # Months, or male.
        rest = rest.str.lower().str.replace(r"^< ?1\b.*", "0", regex=True)
        rest = rest.str.replace(r"(\d)( or older| and over| or over)?$", r"\1y", regex=True)
        parts = rest.str.extract(_AGE).apply(lambda part: part.str.replace(",", ".").astype(float))
        years = (parts / (DAYS_IN["year"] / pd.Series(DAYS_IN))).sum(axis=1, min_count=1)
        ages = ages.fillna(years + rest.str.match(r">\s*\d+\s*y"))
    years = ages.to_numpy()
    return pd.Series(np.where((years >= 0) & (years <= MAX_AGE), years, np.nan), texts.index)


def parse_results(texts: pd.Series) -> pd.DataFrame:
    """The ``value``, ``comparator`` and ``unit`` of results such as ``<5`` and ``85 U/mL``."""
    values = parse_numbers(texts)
    found = texts[values.isna() & (texts != "")].str.extract(_RESULT).dropna(subset="value")
    values = values.fillna(parse_numbers(found["value"]))
    found = found.reindex(texts.index).where(values.notna())
    return found.assign(value=values, comparator=found["comparator"].replace(_SIGNS).astype("str"))


def _without_commas(texts: pd.Series) -> pd.Series:
    decimal, grouped = texts.str.fullmatch(_DECIMAL_COMMA), texts.str.fullmatch(_COMMA_GROUPS)
    if (decimal & ~grouped).any():
        pointed = texts.str.replace(".", "").str.replace(",", ".")
        unclear = texts.str.fullmatch(r"[-+]?[1-9]\d{0,2}\.\d{3}")
        return texts.mask(decimal, pointed).mask(unclear)
    if (grouped & ~decimal).any() or texts.str.contains(".", regex=False).any():
        return texts.mask(grouped, texts.str.replace(",", ""))
    return texts
