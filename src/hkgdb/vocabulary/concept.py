"""A disease or symptom, and its form as a row of a table."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from hkgdb.core.concepts import Kind

CodeSystem = Literal["icd9", "icd10", "rfv", "snomed"]
CODE_SYSTEMS: tuple[CodeSystem, ...] = ("icd9", "icd10", "rfv", "snomed")

WORDING_COLUMNS = ("synonyms", "lay_terms", "abbreviations", "aliases")
TERM_COLUMNS = ("terms", "close_terms", "broader_terms")
LIST_COLUMNS = (*WORDING_COLUMNS, *CODE_SYSTEMS, *TERM_COLUMNS)

_VALUE = re.compile(r"(?:\\.|[^|])++", re.DOTALL)
_ESCAPE = re.compile(r"\\([|\\])")


@dataclass(frozen=True)
class Concept:
    """Two concepts are equal when their kind and name are.

    synonyms, lay_terms:
        What clinicians and patients write, in any letter case.
    abbreviations:
        Safe in text only in the letter case given.
    aliases:
        Names that mean the concept in a table of diseases or symptoms, but not in running text.
    codes:
        By system. An ICD or Reason for Visit code stands for every code that starts with it.
    terms, close_terms, broader_terms:
        CURIEs of ontology terms that mean the same, nearly the same, and more.
    """

    kind: Kind
    name: str
    synonyms: tuple[str, ...] = field(default=(), compare=False)
    lay_terms: tuple[str, ...] = field(default=(), compare=False)
    abbreviations: tuple[str, ...] = field(default=(), compare=False)
    codes: Mapping[str, tuple[str, ...]] = field(default_factory=dict, compare=False)
    terms: tuple[str, ...] = field(default=(), compare=False)
    aliases: tuple[str, ...] = field(default=(), compare=False)
    close_terms: tuple[str, ...] = field(default=(), compare=False)
    broader_terms: tuple[str, ...] = field(default=(), compare=False)

    @classmethod
    def from_row(cls, kind: Kind, row: Mapping[str, str]) -> "Concept":
        """The concept in a row with ``name`` and any of ``LIST_COLUMNS``."""
        lists = {column: split_cell(row.get(column, "")) for column in LIST_COLUMNS}
        codes = {str(system): lists.pop(system) for system in CODE_SYSTEMS}
        return cls(kind, row["name"], codes=codes, **lists)

    def row(self) -> dict[str, str]:
        """The inverse of ``from_row``, with ``kind``."""
        cells = {column: join_cell(self.listed(column)) for column in LIST_COLUMNS}
        return {"kind": self.kind, "name": self.name, **cells}

    def listed(self, column: str) -> tuple[str, ...]:
        """The values of one of ``LIST_COLUMNS``."""
        return self.codes.get(column, ()) if column in CODE_SYSTEMS else getattr(self, column)

    @property
    def other_names(self) -> tuple[str, ...]:
        """Every wording but the name and the abbreviations."""
        return (*self.synonyms, *self.lay_terms, *self.aliases)


def split_cell(cell: str) -> tuple[str, ...]:
    r"""The distinct values between bars. A bar within a value is written ``\|``.

    >>> split_cell(r"flu | a\|b |")
    ('flu', 'a|b')
    """
    values = (
        [_ESCAPE.sub(r"\1", v) for v in _VALUE.findall(cell)] if "\\" in cell else cell.split("|")
    )
    return tuple(dict.fromkeys(filter(None, map(str.strip, values))))


def join_cell(values: tuple[str, ...]) -> str:
    return "|".join(value.replace("\\", r"\\").replace("|", r"\|") for value in values)
