"""What a user typed about a patient, as the symptoms of a graph."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from hkgdb.analysis.diagnosis.differential import Patient
from hkgdb.core.concepts import name_key
from hkgdb.core.demographics import MAX_AGE
from hkgdb.core.errors import InputError, NotFoundError, listing
from hkgdb.models.demographics import subgroup_filters
from hkgdb.text.extractor import Extractor
from hkgdb.text.terms import Term, concept_terms
from hkgdb.vocabulary.vocabulary import Vocabulary

_AGE_AND_SEX = re.compile(
    r"\b(?P<age>\d{1,3}(?:\.\d{1,2})?)[ -]?"
    r"(?:y[/.]?o|(?:year|yr|(?P<part>month|week|day))s?[ -]old)\b[ ,.-]*"
    r"(?:(?P<female>woman|female|girl|lady|f)\b|(?P<male>man|male|boy|gentleman|m)\b)?",
    re.IGNORECASE | re.ASCII,
)
_PER_YEAR = {"": 1, "month": 12, "week": 52, "day": 365}
_MOST_WORDS = 5

Finding = tuple[str, str, str]  # Kind, name and assertion.


def read_presentation(
    symptoms: Sequence[str],
    absent: Sequence[str],
    *,
    age: float | None,
    sex: str | None,
    known: Sequence[str],
    vocabulary: Vocabulary,
) -> tuple[Patient, list[str]]:
    """The patient, and what was recognised but cannot be used. Options outrank the text."""
    reader = _Reader({name_key(name): name for name in known}, vocabulary)
    findings = [found for words in reader.rejoined(symptoms) for found in reader.findings(words)]
    findings += [
        (kind, name, "negated") for words in absent for kind, name, _ in reader.findings(words)
    ]
    usable: dict[str, list[str]] = {"present": [], "negated": []}
    ignored = []
    for kind, name, assertion in dict.fromkeys(findings):
        if kind == "disease":
            ignored.append(f"{name} (a disease)")
        elif assertion not in usable:
            ignored.append(f"{name} ({assertion})")
        elif name_key(name) not in reader.names:
            ignored.append(f"{name} (not in the graph)")
        else:
            usable[assertion].append(reader.names[name_key(name)])
    if both := set(usable["present"]) & set(usable["negated"]):
        raise InputError(f"Given as both present and absent: {listing(sorted(both))}. Choose one.")
    if not usable["present"]:
        left_out = f" Left out: {listing(ignored)}." if ignored else ""
        raise InputError(f"Give at least one symptom that the patient has.{left_out}")
    age, sex = _age_and_sex(" ".join(symptoms), age, sex)
    return Patient(usable["present"], usable["negated"], age, sex), ignored


@dataclass(frozen=True)
class _Reader:
    """``names`` are the graph's symptoms, by their keys."""

    names: dict[str, str]
    vocabulary: Vocabulary

    def rejoined(self, parts: Sequence[str]) -> Iterator[str]:
        """A shell splits ``chest pain`` in two. A part that is no symptom takes what makes one."""
        rest, sizes = list(parts), (1, *range(_MOST_WORDS, 1, -1))
        while rest:
            size = next((n for n in sizes if self._symptom(" ".join(rest[:n]))), 1)
            yield " ".join(rest[:size])
            del rest[:size]

    def findings(self, words: str) -> list[Finding]:
        if name := self._symptom(words):
            return [("symptom", name, "present")]
        if re.search(r"[\ud800-\udfff]", words):  # How Python passes on an argument's bad bytes.
            raise InputError("The symptoms are not UTF-8 text. Set the terminal to UTF-8.")
        mentions = self._extractor.frame(self._extractor.mentions([words]))
        if mentions.empty and not _AGE_AND_SEX.search(words):
            remedy = "Put a whole sentence in quotes."
            raise NotFoundError.among("symptom", words, self.names.values(), remedy)
        return list(mentions[["kind", "concept", "assertion"]].itertuples(index=False, name=None))

    def _symptom(self, words: str) -> str | None:
        concept = self.vocabulary.match(words, "symptom")
        return self.names.get(name_key(words), concept.name if concept else None)

    @cached_property
    def _extractor(self) -> Extractor:
        """The vocabulary's terms, and the graph's symptoms that are the user's own."""
        own = [name for name in self.names.values() if not self.vocabulary.match(name)]
        terms = (Term(name, name, "symptom") for name in own)
        return Extractor([*concept_terms(self.vocabulary.concepts), *terms])


def _age_and_sex(text: str, age: float | None, sex: str | None) -> tuple[float | None, str | None]:
    if stated := _AGE_AND_SEX.search(text):
        years = round(float(stated["age"]) / _PER_YEAR[(stated["part"] or "").lower()], 2)
        age = years if age is None else age
        sex = sex or next((word for word in ("female", "male") if stated[word]), None)
    if age is not None and not 0 <= age <= MAX_AGE:
        raise InputError(f"The age is {age:g}. Give years, from 0 to {MAX_AGE}.")
    return age, subgroup_filters(sex=sex).get("sex")
