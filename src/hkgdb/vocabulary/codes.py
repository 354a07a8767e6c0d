"""Codes of diagnoses, reasons, drugs and tests, however they are punctuated."""

import re

_SHAPES = {
    "icd9": re.compile(r"\d{3,5}|V\d{2,4}|E\d{3,4}"),
    "icd10": re.compile(r"(?:[A-Z]\d|QA)[0-9A-Z]{1,5}"),
    "rfv": re.compile(r"\d{4,5}"),
    "snomed": re.compile(r"\d{6,18}"),
    "rxnorm": re.compile(r"\d{1,8}"),
    "ndc": re.compile(r"\d{9}|\d{11}"),  # A product, or a package of it.
    "loinc": re.compile(r"\d{1,7}-\d"),
}
_NESTED = ("icd9", "icd10", "rfv", "ndc")  # The others' digits say nothing of a hierarchy.
_SHORTEST_PREFIX = 3


def code_key(system: str, code: str) -> str:
    """A code without its dot and padding; empty if it has not the shape of the system's codes.

    >>> code_key("icd10", "j45-"), code_key("icd9", "38.9"), code_key("rfv", "-9")
    ('J45', '0389', '')
    >>> code_key("ndc", "0056-0172-70"), code_key("ndc", "0056017270")  # Which part lacks a zero?
    ('00056017270', '')
    """
    category, dot, detail = code.strip().upper().rstrip("-").partition(".")
    if system == "icd9" and dot and category.isdigit():
        category = category.zfill(3)  # Spreadsheets drop the zeros of 038.9.
    elif system == "ndc" and "-" in category:
        category = "".join(map(str.zfill, category.split("-", 2), (5, 4, 2)))
    key = category + detail
    return key if _SHAPES[system].fullmatch(key) else ""


def enclosing_keys(system: str, code: str) -> list[str]:
    """The code's key, then those of the ever wider categories that hold it."""
    key = code_key(system, code)
    if system not in _NESTED:
        return [key] if key else []
    return [key[:length] for length in range(len(key), _SHORTEST_PREFIX - 1, -1)]


def is_sequela(system: str, code: str) -> bool:
    """ICD-10-CM marks the late effect of an injury or poisoning by a seventh character, S.

    >>> is_sequela("icd10", "S06.0X0S"), is_sequela("icd10", "S06.0X0A")
    (True, False)
    """
    key = code_key(system, code) if system == "icd10" and len(code) > 6 else ""
    return key[6:] == "S" and not key.startswith("M80")  # There the osteoporosis goes on.
