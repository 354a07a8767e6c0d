"""What an answer or a status says of a finding: that it is absent, in doubt, past or unknown."""

import re
from collections.abc import Collection
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

PRESENT, UNKNOWN, IN_ERROR = "present", "unknown", "entered in error"

_NO = r"no?|0|false|absent|neg(?:ative)?|denie[sd]|none|never|not (?:present|detected|at all)"
_NOT_KNOWN = (
    r"unk(?:nown)?|n/?a|not (?:asked|assessed|known|done|performed|applicable|recorded|available"
    r"|examined|evaluated|tested|answered|stated|documented|sure)|no (?:information|answer|data)"
)
_SODIUM = r"(?i)(?:^|[\w,] |\()na\W*$"  # Beside a number, and with no colon before it.
# Each is for a whole answer, and the first that fits counts.
_ANSWERS = {
    UNKNOWN: rf"{_NOT_KNOWN}|.*\b(unknown|declined?|refused)\b.*|(do not|don'?t) know|unsure"
    r"|(unable|prefer not|choose not) to .*|masked|deferred",
    "possible": r"(known )?possibl[ey]( present)?|probabl[ey]( present)?|suspected|likely|maybe"
    r"|uncertain|equivocal|indeterminate|inconclusive|questionable|rule.?out|r/o",
    "negated": rf"({_NO})|(no|not|denie[sd]|none|never|absent|negative|without)\b"
    r"(?! (change|better|worse|improv|resolv|relie|controll|well|severe)).*|nil|normal|wnl"
    r"|known absent|(definitely|probably) not( present)?|ruled.?out|refuted|excluded|non.?reactive",
    "historical": r"resolved|(in the )?past|previous(ly)?|former(ly)?|(past )?history( of)?"
    r"|.*\b(years?|months) ago",
    "family": r"family (history|member).*|person in (the )?family.*|mother|father|sister|brother",
    PRESENT: r"y(es)?|true|present|positive",
}
_CODES = {
    UNKNOWN: "null snomed:261665006 snomed:385660001 snomed:385432009 snomed:1631000175102"
    " loinc:LA4489-6 loinc:LA4720-4 loinc:LA12688-0 loinc:LA30122-8 omop:4129922 omop:45877986",
    "possible": "snomed:410590009 snomed:410592001 snomed:415684004 snomed:60022001"
    " snomed:419984006 snomed:42425007 snomed:82334004 hl7:IND hl7:E",
    "negated": "snomed:373067005 snomed:2667000 snomed:260385009 snomed:260415000"
    " snomed:260413007 snomed:410516002 snomed:410593006 snomed:410594000 loinc:LA32-8"
    " loinc:LA9634-2 loinc:LA6577-6 loinc:LA6568-5 loinc:LA6270-8 loinc:LA137-2 loinc:LA11883-8"
    " hl7:N hl7:NEG hl7:ND hl7:NR omop:4188540 omop:4132135 omop:9189 omop:9190 omop:45878245"
    " omop:45884086 omop:45878583",
    "historical": "snomed:410513005",
    "family": "snomed:444148008 snomed:303071001",
    PRESENT: "snomed:373066001 snomed:52101004 snomed:10828004 snomed:410515003 loinc:LA33-6"
    " loinc:LA9633-4 hl7:Y omop:4188539 omop:4181412 omop:45877994",
}
_BY_CODE = {code: meaning for meaning, codes in _CODES.items() for code in codes.split()}
# Each is sought anywhere in a status.
_STATUSES = {
    IN_ERROR: r"\berror|erroneous|deleted",
    "negated": r"ruled.?out|refuted|excluded|disproved",
    "family": r"family",
    "possible": r"rule.?out|\br/o\b|differential|provisional|preliminary|(un|not )confirmed"
    r"|suspect|possible|probable|questionable|tentative|working|to be diagnosed",
    "historical": r"resolved|history of|\bh/o\b|\bpast\b|status post",
}


def answer_meaning(words: str, codes: Collection[str] = ()) -> str | None:
    """An assertion, or ``UNKNOWN``; None for an answer such as "mild" or "chest pain".

    >>> [answer_meaning(a) for a in ("Not at all", "Not asked", "No change", "Yes")]
    ['negated', 'unknown', None, 'present']
    """
    if coded := next((_BY_CODE[code] for code in codes if code in _BY_CODE), None):
        return coded
    plain = words.lower().strip(" .")
    return next((key for key, pattern in _ANSWERS.items() if re.fullmatch(pattern, plain)), None)


def status_meaning(words: str) -> str | None:
    """An assertion, or ``IN_ERROR``. "No" means nothing here: it may be "not on admission".

    >>> [status_meaning(s) for s in ("Rule out", "Ruled out", "Primary", "N")]
    ['possible', 'negated', None, None]
    """
    plain = words.lower()
    return next((key for key, pattern in _STATUSES.items() if re.search(pattern, plain)), None)


def observation_status(rows: "pd.DataFrame", unknown: str = "negated") -> "pd.Series":
    """The status of rows with only ``type``, ``value`` and a ``text`` that may end in an answer.

    A column ``answer`` has the words that stood in place of a value, and overrules the text.
    """
    asked = rows[rows["type"].str.lower() == "observation"]
    status = (asked["value"] == 0).map({True: "negated"}).astype("str")
    if len(asked):
        texts = asked["text"].mask(asked["value"].notna() & asked["text"].str.contains(_SODIUM))
        for meaning, ending in ("negated", _NO), (UNKNOWN, _NOT_KNOWN):
            # The 0 of "Fever 39.0" is no answer.
            pattern = rf"(?:^|[^\w.,]|\D[.,])(?:{ending})\W*$"
            status = status.mask(texts.str.contains(pattern, case=False), meaning)
        if "answer" in asked:
            meanings = {words: answer_meaning(words) for words in asked["answer"].dropna().unique()}
            status = asked["answer"].map(meanings).astype("str").fillna(status)
    return status.mask(status == PRESENT).replace(UNKNOWN, unknown).reindex(rows.index)
