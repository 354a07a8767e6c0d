"""A disease, symptom, drug or test, and its form as a row of a table."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, get_args

from hkgdb.core.concepts import ConceptKind

CodeSystem = Literal["icd9", "icd10", "rfv", "snomed", "rxnorm", "ndc", "loinc"]
CODE_SYSTEMS: tuple[CodeSystem, ...] = get_args(CodeSystem)
CODE_PREFIXES = {"ICD9CM": "icd9", "ICD10CM": "icd10", "SNOMEDCT": "snomed"}

Origin = Literal["core", "own", "ontology"]
ORIGINS: tuple[Origin, ...] = get_args(Origin)

WORDING_COLUMNS = ("synonyms", "lay_terms", "abbreviations", "aliases")
TERM_COLUMNS = ("terms", "close_terms", "broader_terms")
HISTORY_COLUMNS = ("history_codes", "family_history_codes")
LIST_COLUMNS = (
    *WORDING_COLUMNS,
    *CODE_SYSTEMS,
    *TERM_COLUMNS,
    "former_terms",
    "parents",
    *HISTORY_COLUMNS,
)
TEXT_COLUMNS = ("specimen", "unit", "origin", "grouping")

# These core concepts are so wide that they would hide whole fields of medicine. In a graph they
# take in only the descendants that cannot stand alone.
CATCH_ALLS = frozenset(
    [
        ("disease", name)
        for name in ("cancer", "kidney disease", "thyroid disease", "viral infection")
    ]
    + [("symptom", name) for name in ("bleeding", "discomfort", "pain", "skin lesion", "swelling")]
)

_PREFERRED_PREFIXES = {
    "disease": ("MONDO:", "DOID:", "ORPHA:", "OMIM:", "ICD10CM:"),
    "symptom": ("HP:", "SYMP:", "ICD10CM:"),
}
_VALUE = re.compile(r"(?:\\.|[^|])++", re.DOTALL)
_ESCAPE = re.compile(r"\\([|\\])")


class Wording(NamedTuple):
    """A way to write a concept that is safe in text, perhaps only in its ``exact_case``."""

    text: str
    concept: str
    kind: str
    exact_case: bool


@dataclass(frozen=True)
class Concept:
    """Two concepts are equal when their kind and name are.

    synonyms, lay_terms:
        What clinicians and patients write, in any letter case.
    abbreviations:
        Safe in text only in the letter case given.
    aliases:
        Names that mean the concept in a table, but not in running text. The name may be one.
    codes:
        By system. An ICD or Reason for Visit code stands for every code that starts with it.
    terms, close_terms, broader_terms:
        CURIEs of ontology terms that mean the same, nearly the same, and more.
    former_terms:
        Ids that an ontology has retired in favour of one of ``terms``.
    parents:
        The names of the concepts, of the same kind, that this is a subtype of.
    history_codes, family_history_codes:
        Codes such as ``icd10:Z85.3``, which say that the patient, or a relative, once had this.
    specimen, unit:
        What a test is usually done on, and reported in.
    origin:
        Whether the package's own tables list it, the user's do, or only an ontology does.
    grouping:
        A heading such as "disorder of the nervous system", which is never a node of a graph.
    """

    kind: ConceptKind
    name: str
    synonyms: tuple[str, ...] = field(default=(), compare=False)
    lay_terms: tuple[str, ...] = field(default=(), compare=False)
    abbreviations: tuple[str, ...] = field(default=(), compare=False)
    codes: Mapping[str, tuple[str, ...]] = field(default_factory=dict, compare=False)
    terms: tuple[str, ...] = field(default=(), compare=False)
    aliases: tuple[str, ...] = field(default=(), compare=False)
    close_terms: tuple[str, ...] = field(default=(), compare=False)
    broader_terms: tuple[str, ...] = field(default=(), compare=False)
    former_terms: tuple[str, ...] = field(default=(), compare=False)
    parents: tuple[str, ...] = field(default=(), compare=False)
    history_codes: tuple[str, ...] = field(default=(), compare=False)
    family_history_codes: tuple[str, ...] = field(default=(), compare=False)
    specimen: str = field(default="", compare=False)
    unit: str = field(default="", compare=False)
    origin: Origin = field(default="own", compare=False)
    grouping: bool = field(default=False, compare=False)

    @classmethod
    def from_row(cls, kind: ConceptKind, row: Mapping[str, Any]) -> "Concept":
        """The concept in a row with ``name`` and any of ``LIST_COLUMNS`` and ``TEXT_COLUMNS``."""
        texts = {column: row[column] for column in TEXT_COLUMNS if row.get(column)}
        texts["grouping"] = "grouping" in texts
        concept = cls(kind, row["name"], **texts)
        return concept.listing({c: split_cell(row[c]) for c in LIST_COLUMNS if row.get(c)})

    def row(self) -> dict[str, str]:
        """The inverse of ``from_row``, with ``kind``."""
        listed = vars(self) | dict(self.codes)
        lists = {c: join_cell(values) if (values := listed.get(c)) else "" for c in LIST_COLUMNS}
        texts = {"specimen": self.specimen, "unit": self.unit, "origin": self.origin}
        grouping = "yes" if self.grouping else ""
        return {"kind": self.kind, "name": self.name, **lists, **texts, "grouping": grouping}

    def listed(self, column: str) -> tuple[str, ...]:
        """The values of one of ``LIST_COLUMNS``."""
        return self.codes.get(column, ()) if column in CODE_SYSTEMS else getattr(self, column)

    def listing(self, lists: Mapping[str, tuple[str, ...]]) -> "Concept":
        """A copy with these values in some of ``LIST_COLUMNS``."""
        codes = {**self.codes, **{str(c): lists[c] for c in lists if c in CODE_SYSTEMS}}
        others: dict[str, Any] = {c: lists[c] for c in lists if c not in CODE_SYSTEMS}
        return replace(self, codes=codes, **others)

    @property
    def key(self) -> tuple[str, str]:
        return self.kind, self.name

    @property
    def core(self) -> bool:
        return self.origin == "core"

    @property
    def curie(self) -> str | None:
        """The id of the term that means the same: Mondo's for a disease, HPO's for a symptom."""
        for prefix in _PREFERRED_PREFIXES.get(self.kind, ()):
            if found := next((term for term in self.terms if term.startswith(prefix)), None):
                return found
        return next(iter(self.terms), None)

    @property
    def other_names(self) -> tuple[str, ...]:
        """Every wording but the name and the abbreviations."""
        return (*self.synonyms, *self.lay_terms, *self.aliases)

    def wordings(self) -> Iterator[Wording]:
        """The wordings that are sought in text."""
        names = () if self.name in self.aliases else (self.name,)
        for text in (*names, *self.synonyms, *self.lay_terms):
            if text not in self.abbreviations:
                yield Wording(text, self.name, self.kind, exact_case=False)
        for text in self.abbreviations:
            yield Wording(text, self.name, self.kind, exact_case=True)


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
    return "|".join([value.replace("\\", r"\\").replace("|", r"\|") for value in values])
