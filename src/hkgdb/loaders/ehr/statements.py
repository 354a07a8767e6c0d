"""What a coded row says, given its answer and qualifiers. OMOP and FHIR share these rules."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from hkgdb.core.concepts import FINDING_SYSTEMS, KINDS
from hkgdb.loaders.answers import IN_ERROR, PRESENT, UNKNOWN, answer_meaning

CACHED = 1 << 16


class CodedValue(NamedTuple):
    """``name`` is a code system's own. ``words`` may be a clinician's, and so a patient's."""

    codes: tuple[str, ...] = ()
    name: str = ""
    words: str = ""

    @property
    def label(self) -> str:
        return self.words or self.name

    @property
    def is_finding(self) -> bool:
        return any(code.partition(":")[0] in (*FINDING_SYSTEMS, *KINDS) for code in self.codes)


class Statement(NamedTuple):
    """The columns of an entry that its codes and words decide."""

    type: str
    codes: str | None = None
    name: str | None = None
    text: str = ""
    status: str | None = None
    specimen: str | None = None
    aside: str | None = None


NO_VALUE = CodedValue()

# Questions whose answer is the finding, by the type and the status that they give it.
_OPEN_QUESTIONS = {
    ("complaint", None): "loinc:75325-1 loinc:75322-8 loinc:8661-1 loinc:10154-3 loinc:29299-5"
    " loinc:46239-0 snomed:418799008 snomed:422843007 snomed:33962009 snomed:409586006",
    ("observation", None): "hl7:ASSERTION loinc:75321-0 loinc:29308-4 loinc:75326-9"
    " snomed:404684003 snomed:373573001 snomed:439401001 snomed:55607006 snomed:64572001",
    ("observation", "negated"): "snomed:373572006 snomed:160266009",
    ("observation", "possible"): "snomed:41769001 omop:4219847",
    ("observation", "historical"): "snomed:417662000 snomed:392521001 loinc:11348-0 omop:1340204"
    " omop:4214956 omop:4188893",
    ("observation", "family"): "snomed:416471007 snomed:281666001 snomed:57177007 loinc:10157-6"
    " loinc:54116-9 omop:4167217 omop:4210989",
    ("allergy", None): "snomed:416098002 snomed:419199007 snomed:609328004 omop:439224"
    " omop:43530807",
}
_ASKED = {code: asked for asked, codes in _OPEN_QUESTIONS.items() for code in codes.split()}
# SNOMED CT has codes for a finding in a situation, which their names state.
_SITUATIONS = {
    "negated": r"no (known|(family )?history of|h/o:?|fh:?)",
    "family": r"(family|maternal|paternal) history( of|:)|fh:",
    "historical": r"(past |personal )?history of|h/o:",
    "possible": r"suspected",
    "hypothetical": r"at (increased |high )?risk (of|for)",
}
OPENINGS = {"family": "Family history of ", "historical": "History of ", "possible": "Possible "}
OPENINGS |= {"hypothetical": "Risk of "}
_STRONGEST_FIRST = (
    IN_ERROR,
    UNKNOWN,
    "negated",
    "family",
    "hypothetical",
    "possible",
    "historical",
)
_SAYS_NOTHING = {IN_ERROR: "entries made in error", UNKNOWN: "observations with no known answer"}
_TAG = r" \((disorder|finding|situation|qualifier value|observable entity|procedure|substance)\)$"
# As LOINC's long names give it: "Glucose [Mass/volume] in Urine by Test strip".
_SPECIMEN = (
    r" (?:in|of) ((?:[\w,]+ ){0,3}?(?:serum|plasma|blood|urine|fluid|stool|saliva|sputum|semen)"
    r"(?:,? (?:or )?(?:plasma|blood|sediment))*)\b"
)


@lru_cache(CACHED)
def statement(
    type: str, term: CodedValue, answer: CodedValue = NO_VALUE, stated: tuple[str | None, ...] = ()
) -> Statement:
    """``stated`` has what the row's status and qualifiers mean, in the words of ``answers``."""
    said, named = (re.sub(_TAG, "", words) for words in (answer.label, answer.name))
    meaning = answer_meaning(named, answer.codes) or answer_meaning(said)
    if type not in ("observation", "diagnosis", "complaint", "allergy"):
        return _fact(type, term, said, _strongest(stated))
    asked = next((_ASKED[code] for code in term.codes if code in _ASKED), None)
    if asked and (answer.is_finding or (said and not (meaning and len(said.split()) < 4))):
        # OMOP keeps Z80.3 as the source of "family history", with the cancer as its answer.
        answer = answer._replace(codes=(*answer.codes, *(c for c in term.codes if c[:3] == "icd")))
        return _finding(asked[0], answer, "", (*stated, asked[1]), in_words=True)
    return _finding(type, term, said, (*stated, meaning), in_words=type != "observation")


def _fact(type: str, term: CodedValue, result: str, status: str | None) -> Statement:
    """A test was done, whatever its result."""
    name = re.sub(_TAG, "", term.name or ("" if term.is_finding else term.words))
    specimen = re.search(_SPECIMEN, name.lower()) if type == "lab" else None
    text = " - ".join(filter(None, [term.label, result]))
    return _statement(type, term, name, text, status)._replace(specimen=specimen and specimen[1])


def _finding(
    type: str, term: CodedValue, result: str, stated: Iterable[str | None], in_words: bool
) -> Statement:
    """With no finding's code, it is read ``in_words``, or else only by its whole name."""
    name = term.name if term.is_finding else "" if in_words else term.label
    situation, name = _situation(re.sub(_TAG, "", name))
    status = _strongest([*stated, situation])
    text = " - ".join(filter(None, [term.label, "no" if status == "negated" else result]))
    opening = OPENINGS.get(status or PRESENT, "") if status != situation else ""
    return _statement(type, term, name, opening + text, status)


def _statement(type: str, term: CodedValue, name: str, text: str, status: str | None) -> Statement:
    aside = _SAYS_NOTHING.get(status or PRESENT)
    codes = "\t".join(term.codes) or None
    return Statement(type, codes, name or None, text, None if aside else status, None, aside)


def _situation(name: str) -> tuple[str | None, str]:
    """
    >>> _situation("Family history of asthma"), _situation("Asthma")
    (('family', 'asthma'), (None, 'Asthma'))
    """
    for status, opening in _SITUATIONS.items():
        if found := re.match(rf"(?i)(?:{opening}) +", name):
            return status, name[found.end() :]
    return None, name


def _strongest(meanings: Iterable[str | None]) -> str | None:
    given = set(meanings)
    return next((meaning for meaning in _STRONGEST_FIRST if meaning in given), None)
