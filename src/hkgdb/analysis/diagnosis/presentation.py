"""What a user typed about a patient, as the symptoms of a graph."""

import re
from collections.abc import Iterator, Sequence

from hkgdb.analysis.diagnosis.differential import Patient
from hkgdb.core.concepts import name_key
from hkgdb.core.demographics import MAX_AGE
from hkgdb.core.errors import InputError, NotFoundError, listing
from hkgdb.models.demographics import subgroup_filters
from hkgdb.text.extractor import Extractor
from hkgdb.text.terms import Term, concept_terms
from hkgdb.vocabulary.vocabulary import Vocabulary

_AGE_AND_SEX = re.compile(
    r"\b(?P<age>\d{1,3})[ -]?(?:y/?o|y\.o\.?|(?:years?|yrs?)[ -]old)\b[ ,-]*"
    r"(?:(?P<female>woman|female|girl|lady|f)\b|(?P<male>man|male|boy|gentleman|m)\b)?",
    re.IGNORECASE,
)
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
    names = {name_key(name): name for name in known}
    phrases = _rejoined(symptoms, names, vocabulary)
    findings = [found for words in phrases for found in _findings(words, names, vocabulary)]
    findings += [
        (kind, name, "negated")
        for words in absent
        for kind, name, _ in _findings(words, names, vocabulary)
    ]
    usable: dict[str, list[str]] = {"present": [], "negated": []}
    ignored = []
    for kind, name, assertion in dict.fromkeys(findings):
        if kind != "disease" and name_key(name) in names and assertion in usable:
            usable[assertion].append(names[name_key(name)])
        else:
            reason = (
                "a disease"
                if kind == "disease"
                else "not in the graph"
                if assertion in usable
                else assertion
            )
            ignored.append(f"{name} ({reason})")
    if both := set(usable["present"]) & set(usable["negated"]):
        raise InputError(f"Given as both present and absent: {listing(sorted(both))}. Choose one.")
    if not usable["present"]:
        left_out = f" Left out: {listing(ignored)}." if ignored else ""
        raise InputError(f"Give at least one symptom that the patient has.{left_out}")
    age, sex = _age_and_sex(" ".join(symptoms), age, sex)
    return Patient(usable["present"], usable["negated"], age, sex), ignored


def _symptom(words: str, names: dict[str, str], vocabulary: Vocabulary) -> str | None:
    concept = vocabulary.match(words, "symptom")
    return names.get(name_key(words), concept.name if concept else None)


def _rejoined(parts: Sequence[str], names: dict[str, str], vocabulary: Vocabulary) -> Iterator[str]:
    """A shell splits ``chest pain`` in two. A part that is no symptom takes what makes it one."""
    rest = list(parts)
    while rest:
        sizes = (1, *range(_MOST_WORDS, 1, -1))
        size = next((n for n in sizes if _symptom(" ".join(rest[:n]), names, vocabulary)), 1)
        yield " ".join(rest[:size])
        del rest[:size]


def _findings(words: str, names: dict[str, str], vocabulary: Vocabulary) -> Iterator[Finding]:
    if name := _symptom(words, names, vocabulary):
        yield "symptom", name, "present"
    else:
        extractor = _extractor(names, vocabulary)
        mentions = extractor.frame(extractor.mentions([words]))
        if mentions.empty and not _AGE_AND_SEX.search(words):
            remedy = "Put a whole sentence in quotes."
            raise NotFoundError.among("symptom", words, names.values(), remedy)
        yield from mentions[["kind", "concept", "assertion"]].itertuples(index=False, name=None)


def _extractor(names: dict[str, str], vocabulary: Vocabulary) -> Extractor:
    """The vocabulary's terms, and the graph's symptoms that are the user's own."""
    own = [Term(name, name, "symptom") for name in names.values() if not vocabulary.match(name)]
    return Extractor([*concept_terms(vocabulary.concepts), *own])


def _age_and_sex(text: str, age: float | None, sex: str | None) -> tuple[float | None, str | None]:
    if stated := _AGE_AND_SEX.search(text):
        age = float(stated["age"]) if age is None else age
        sex = sex or next((word for word in ("female", "male") if stated[word]), None)
    if age is not None and not 0 <= age <= MAX_AGE:
        raise InputError(f"The age is {age:g}. Give years, from 0 to {MAX_AGE}.")
    return age, subgroup_filters(sex=sex).get("sex")
