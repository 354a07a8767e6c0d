"""The age brackets and sexes, and how an option names a subgroup of patients."""

import math
import re
from dataclasses import dataclass

from hkgdb.core.concepts import name_key
from hkgdb.core.demographics import SEX_NAMES
from hkgdb.core.errors import InputError

AGE_BRACKETS = ("under 21", "21-44", "45-64", "65-84", "85+")
BRACKET_STARTS = (0, 21, 45, 65, 85)
SEXES = ("female", "male")
INDICATORS = (*AGE_BRACKETS, *SEXES)


@dataclass(frozen=True)
class AgeRange:
    """Ages in completed years, from ``first`` to ``last`` inclusive."""

    first: int
    last: float

    @classmethod
    def parse(cls, text: str) -> "AgeRange":
        """Read ``21-44``, ``85+``, ``under 21`` or ``40``.

        >>> str(AgeRange.parse("<21")), str(AgeRange.parse("18 to 64"))
        ('under 21', '18-64')
        """
        typed = name_key(str(text)).replace(" ", "")
        if (under := re.fullmatch(r"(?:under[-_]?|<)(\d{1,4})", typed)) and int(under[1]):
            return cls(0, int(under[1]) - 1)
        if over := re.fullmatch(r"(\d{1,3})(?:\+|-|plus)|>=(\d{1,3})", typed):
            return cls(int(over[1] or over[2]), math.inf)
        span = re.fullmatch(r"(\d{1,3})(?:(?:-|to)(\d{1,3}))?", typed)
        if span and int(span[1]) <= int(span[2] or span[1]):
            return cls(int(span[1]), int(span[2] or span[1]))
        raise InputError(f"--age is {text!r}. Give years such as 21-44, 85+ or 'under 21'.")

    def __str__(self) -> str:
        if self.last == math.inf:
            return f"{self.first}+"
        return f"{self.first}-{self.last}" if self.first else f"under {self.last + 1}"


def subgroup_filters(age: str | None = None, sex: str | None = None) -> dict[str, str]:
    """The filters that are set, each in its one spelling."""
    filters = {} if age is None else {"age": str(AgeRange.parse(age))}
    if sex is None:
        return filters
    if name_key(sex) not in SEX_NAMES:
        raise InputError(f"--sex is {sex!r}. Give female or male.")
    return filters | {"sex": SEX_NAMES[name_key(sex)]}
