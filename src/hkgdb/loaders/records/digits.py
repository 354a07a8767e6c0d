"""Ids and codes that are whole numbers, after a program has saved them as quantities."""

import re
import unicodedata
from decimal import Decimal

import pandas as pd


def plain_digits(texts: pd.Series) -> pd.Series:
    """``21.0``, ``1e+05`` and ``19,351`` as digits alone. Other texts stay as they are."""
    odd = ~texts.str.fullmatch("-?[0-9]*")
    if not odd.any():
        return texts
    places, distinct = texts[odd].factorize()
    plain = pd.Series(map(_plain, distinct), dtype="str").take(places)
    return texts.mask(odd, plain.set_axis(texts.index[odd]))


def _plain(text: str) -> str:
    number = unicodedata.normalize("NFKC", text)
    if re.fullmatch(r"[1-9]\d{0,2}([,. ']\d{3})+", number):
        return re.sub(r"\D", "", number)
    if re.fullmatch(r"\d+([.,]0+)?|\d([.,]\d+)?[eE]\+?\d\d?", number):
        return format(Decimal(number.replace(",", ".")).normalize(), "f")
    return text
