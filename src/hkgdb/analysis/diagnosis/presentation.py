"""What a user gave about a patient, as the symptoms that the annotator finds in it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from hkgdb.analysis.diagnosis.differential import Patient
from hkgdb.analysis.diagnosis.profiles import Profiles
from hkgdb.annotation.annotator import Annotator
from hkgdb.annotation.names import named_concepts
from hkgdb.core.concepts import name_key
from hkgdb.core.demographics import MAX_AGE
from hkgdb.core.errors import InputError, NotFoundError, listing
from hkgdb.core.mentions import ASSERTIONS, Mentions
from hkgdb.models.subgroups import subgroup_filters
from hkgdb.vocabulary.concept import Concept
from hkgdb.vocabulary.vocabulary import Vocabulary

if TYPE_CHECKING:
    import pandas as pd

_MOST_WORDS = 5
_TYPE = "complaint"


class Finding(NamedTuple):
    kind: str
    name: str
    assertion: str = "present"


@dataclass(frozen=True, eq=False)
class Reader:
    """Reads a patient for the graphs of ``profiles``."""

    profiles: Profiles

    def patient(
        self,
        symptoms: Sequence[str] = (),
        absent: Sequence[str] = (),
        entries: pd.DataFrame | None = None,
        age: float | None = None,
        sex: str | None = None,
    ) -> tuple[Patient, list[str]]:
        """The patient, and what cannot be used. ``age`` and ``sex`` outrank the text."""
        if re.search(r"[\ud800-\udfff]", "".join([*symptoms, *absent])):  # An argument's bad bytes.
            raise InputError("The symptoms are not UTF-8 text. Set the terminal to UTF-8.")
        pieces = list(self._rejoined(symptoms))
        findings = [found for words in pieces for found in self._findings(words)]
        if entries is not None:
            findings += self._of_mentions(self._annotator(entries))
        denied = [
            f._replace(assertion="negated") for words in absent for f in self._findings(words)
        ]
        present, lacking, ignored = self._sorted(findings + denied)
        if both := set(present) & {finding.name for finding in denied}:
            raise InputError(
                f"Given as both present and absent: {listing(sorted(both))}. Choose one."
            )
        if not present:
            left_out = f" Left out: {listing(ignored)}." if ignored else ""
            raise InputError(f"Give at least one symptom that the patient has.{left_out}")
        # Who has a symptom has its ancestors, whatever is denied.
        implied = {term for name in present for term in self.profiles.lineage(name)}
        ignored += [
            f"no {name} (a subtype is present)"
            for name in lacking
            if name in implied and name not in present
        ]
        sentences = [words for words in pieces if not self._named(words)]
        lacking = [name for name in lacking if name not in implied]
        return Patient(present, lacking, *self._age_and_sex(sentences, age, sex)), ignored

    def _sorted(self, findings: list[Finding]) -> tuple[list[str], list[str], list[str]]:
        """The symptoms that are present, those that are absent, and the rest with the reason."""
        usable: dict[str, list[str]] = {"present": [], "negated": []}
        ignored = []
        for kind, name, assertion in dict.fromkeys(findings):
            if kind != "symptom":
                ignored.append(f"{name} ({(kind and f'a {kind}') or 'not recognised'})")
            elif assertion not in usable:
                ignored.append(f"{name} ({assertion})")
            elif self.profiles.nearest(name) not in self._usable_as(name, assertion):
                ignored.append(f"{name} (not in the graph)")
            else:
                usable[assertion].append(name)
        return usable["present"], usable["negated"], ignored

    def _usable_as(self, name: str, assertion: str) -> list[str]:
        """Who has a symptom has its parent. Who lacks it may still have the parent."""
        return self.profiles.lineage(name) if assertion == "present" else [name]

    def _rejoined(self, parts: Sequence[str]) -> Iterator[str]:
        """A shell splits ``chest pain`` in two. A part that is no symptom takes what makes one."""
        rest, sizes = list(parts), (1, *range(_MOST_WORDS, 1, -1))
        while rest:
            size = next((n for n in sizes if self._named(" ".join(rest[:n]))), 1)
            yield " ".join(rest[:size])
            del rest[:size]

    def _findings(self, words: str) -> list[Finding]:
        if named := self._named(words):
            return named
        annotators = self._annotator, *self._of_own_names
        found = [f for one in annotators for f in self._of_mentions(one.texts([words], _TYPE))]
        if found or self._stated([words]):
            return found
        if len(words.split()) > 1:
            return [Finding("", words)]
        remedy = "Put a whole sentence in quotes."  # Or else "no fever" would be a fever.
        raise NotFoundError.among("symptom", words, self.profiles.symptoms, remedy)

    def _named(self, words: str) -> list[Finding]:
        """The symptoms that the words name as a whole, or give the id of."""
        if name_key(words) in self._spellings:
            return [Finding("symptom", self._spellings[name_key(words)])]
        concepts = named_concepts(self.profiles.vocabulary, "symptom", " ".join(words.split()))
        return [self._finding(concept.key) for concept in concepts]

    def _of_mentions(self, found: Mentions) -> list[Finding]:
        pairs = zip(found.concept, found.assertion, strict=True)
        return [self._finding(found.concepts[one], ASSERTIONS[said]) for one, said in pairs]

    def _finding(self, concept: tuple[str, str], assertion: str = "present") -> Finding:
        """A disease that the graphs have as a symptom, such as scoliosis, counts as that."""
        kind, name = concept
        own = self._spellings.get(name_key(name))
        return Finding("symptom" if own else kind, own or name, assertion)

    def _age_and_sex(
        self, sentences: list[str], age: float | None, sex: str | None
    ) -> tuple[float | None, str | None]:
        stated = self._stated(sentences) if sentences else {}
        if age is None and "age" in stated:
            age = round(float(stated["age"]), 2)
        if age is not None and not 0 <= age <= MAX_AGE:
            raise InputError(f"The age is {age:g}. Give years, from 0 to {MAX_AGE}.")
        return age, subgroup_filters(sex=sex or stated.get("sex")).get("sex")

    def _stated(self, sentences: list[str]) -> dict[str, Any]:
        """The ``age`` and ``sex``, if the words state them."""
        import pandas as pd

        rows = pd.DataFrame({"text": pd.Series([" ".join(sentences) or None], dtype="str")})
        stated = self._annotator.with_stated_details(rows).reindex(columns=["age", "sex"])
        return stated.iloc[0].dropna().to_dict()

    @cached_property
    def _annotator(self) -> Annotator:
        return Annotator(self.profiles.vocabulary, findings_only=True)

    @cached_property
    def _of_own_names(self) -> list[Annotator]:
        """For the graphs' symptoms that the vocabulary lacks, if there are any."""
        own = [Concept("symptom", name) for name in self.profiles.unknown]
        return [Annotator(Vocabulary(own))] if own else []

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {name_key(name): name for name in self.profiles.symptoms}
