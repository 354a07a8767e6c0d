"""Codes in plain tables: which columns hold them, and which system each belongs to."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from hkgdb.core.entries import NEXT_FINDING, split_code
from hkgdb.loaders.records.columns import Columns
from hkgdb.loaders.tables.cells import MISSING, Table
from hkgdb.loaders.tables.reading import column_key

ICD9 = r"(\d{3}\.?\d{0,2}|\d{1,2}\.\d{1,2}|V\d\d\.?\d{0,2}|E(0[0-3]|[89]\d)\d\.?\d?)"
ICD10 = r"[A-Z]\d[0-9AB]\.?[0-9A-Z]{0,4}"
VERSIONS = {
    **dict.fromkeys(("9", "icd9", "icd-9", "icd9cm", "icd-9-cm"), "icd9"),
    **dict.fromkeys(("10", "icd10", "icd-10", "icd10cm", "icd-10-cm"), "icd10"),
    "": None,
}

_ROLE = "(primary|principal|secondary|discharge|final|ed|current|admit|admitting)?"
_CODE_COLUMN = re.compile(
    rf"{_ROLE}(icd(9|10)?(cm)?|dx|diag|diagnos[ei]s){{1,2}}(codes?|cd|list)?\d{{0,2}}(code|cd)?"
)
_CODE = re.compile(rf"({ICD9}|{ICD10})-*")
_SYSTEM = re.compile(r"ICD[- ]?(9|10)[- ]?(CM)?\b *:?")
_BEFORE_A_DOUBTED_CODE = (
    r"NO|NOT|NEG(ATIVE)?|WITHOUT|DENIES|R/O|RO|RULED?[- ]OUT|EXCLUDED?|POSS(IBLE)?|PROB(ABLE)?"
    r"|SUSPECT(ED)?|SUSP|QUERY|QUESTIONABLE|LIKELY|DDX|CONCERN|RISK|SCREEN(ING)?|FH|FHX|FAMILY"
    r"|MOTHER|FATHER|SISTER|BROTHER"
)
_AFTER_A_DOUBTED_CODE = (
    r"R/O|RULED?[- ]OUT|EXCLUDED|SUSPECTED|POSSIBLE|PROBABLE|(UN)?LIKELY|NEGATIVE|ABSENT|DENIED"
    r"|NO|NOT (PRESENT|CONFIRMED)|UNCONFIRMED|IN ERROR"
)
_DOUBT = re.compile(rf"^\W*({_BEFORE_A_DOUBTED_CODE})\b|\b({_AFTER_A_DOUBTED_CODE})\W*$|\?")
_ITEM = re.compile(rf"(?i)((?:[^,;|\n]|,(?= *(?:{_AFTER_A_DOUBTED_CODE})\W*(?:$|[,;|])))+)")
_DOUBTED = "?"

_STORED_AS_NUMBERS = (
    "was stored as numbers, which lose zeros: 0389 (sepsis) becomes 389 (hearing loss). "
    "Export the column again as text."
)


class Diagnoses(NamedTuple):
    """By row label, each ``system:code``, and each stretch of words with no code."""

    codes: pd.Series
    worded: pd.Series
    set_aside: Counter[str]


def code_columns(header: Sequence[str], columns: Columns) -> list[str]:
    """The columns that the user named for ``icd``, or else those named like ``icd10``, ``dx2``."""
    if "icd" in columns.own:
        return list(columns.spellings("icd"))
    return [name.strip() for name in header if _CODE_COLUMN.fullmatch(column_key(name))]


def icd_codes(table: Table, names: Sequence[str], columns: Columns) -> Diagnoses:
    items = pd.concat(_items(table, name, "icd" in columns.own) for name in names)
    doubted, worded = items["code"] == _DOUBTED, items["code"] == ""
    procedures = items["procedure"]
    codes = items[~(doubted | worded | procedures)]
    set_aside = {
        "codes beside words that deny or doubt them": doubted,
        "ICD-9 procedure codes, such as 38.93 (if they are diagnoses, use --column icd=NAME)": (
            procedures
        ),
    }
    return Diagnoses(
        _revisions(table, codes) + ":" + codes["code"],
        items["words"][worded],
        Counter({reason: int(rows.sum()) for reason, rows in set_aside.items()}),
    )


def written_codes(cells: pd.Series) -> pd.Series:
    r"""A column ``code`` of any systems, as entries hold it. A doubtful system is left out.

    >>> written_codes(pd.Series(["ICD-10-CM:e11.9", "I10, 99213", ""])).tolist()
    ['icd10:E11.9', 'icd10:I10\n99213', nan]
    """
    places, distinct = cells.fillna("").factorize()
    items = ([item for item in re.split(r"[,;|\n]", cell) if item.strip()] for cell in distinct)
    joined = [NEXT_FINDING.join(map(_with_system, codes)) or None for codes in items]
    return pd.Series(joined, dtype="str").take(places).set_axis(cells.index)


def _with_system(written: str) -> str:
    """With no system, digits alone could as well be a procedure's, so ICD-9 needs its dot."""
    system, code = split_code(written)
    nine, ten = re.fullmatch(ICD9, code), re.fullmatch(ICD10, code)
    if not system and ten and not (nine and code[0] == "V"):
        system = "icd10"
    elif not system and nine and "." in code[3:] and not ten:
        system = "icd9"
    elif not system and re.fullmatch(r"\d{6,18}", code):
        system = "snomed"
    return f"{system}:{code}" if system else code


def _items(table: Table, name: str, named_by_user: bool) -> pd.DataFrame:
    places, cells = table.frame[name].factorize()
    _refuse_numbers(table, name, pd.Series(cells, dtype="str"))
    split = [_split(cell) for cell in cells]
    owners = [place for place, items in enumerate(split) for _ in items]
    distinct = pd.DataFrame([i for items in split for i in items], owners, ["code", "words"], "str")
    nine, ten = (distinct["code"].str.fullmatch(shape) for shape in (ICD9, ICD10))
    distinct["by_shape"] = pd.Series("icd10", owners, "str").mask(nine, "icd9").mask(nine & ten)
    # 38.93 is a catheter, or else sepsis (038.93) after a spreadsheet has taken its zero.
    diagnoses = named_by_user or re.search("dx|diag", column_key(name))
    distinct["procedure"] = distinct["code"].str.match(r"\d\d?\.") & (not diagnoses)
    items = pd.DataFrame({"cell": places}, table.frame.index).join(distinct, on="cell", how="inner")
    named = re.search("icd(9|10)", column_key(name))
    stated = pd.Series(named and named[0], table.frame.index, "str")
    if "icd_version" in table:
        stated = table.choices("icd_version", VERSIONS).astype("str").fillna(stated)
    return items.assign(stated=stated.reindex(items.index))


def _refuse_numbers(table: Table, name: str, cells: pd.Series) -> None:
    """Codes that kept their dots show where the zeros were. No code has fewer than three digits."""
    lossy = r"\d{4,5}[.,]0"
    if not cells.str.fullmatch(r"\d{1,3}\.\d+").any():
        if name in table.numeric:
            lossy = r"\d{1,4}"
        elif cells.str.fullmatch(r"\d{3,5}").any() and not cells.str.match(r"0\d*[1-9]").any():
            lossy += r"|[1-8]\d?"  # 0, 9 and 99 often mark an empty cell.
    if cells.str.fullmatch(lossy).any():
        table.refuse(table.frame[name].str.fullmatch(lossy), f"{name} {_STORED_AS_NUMBERS}")


def _split(cell: str) -> list[tuple[str, str]]:
    """The items of a cell, each a code or else words.

    >>> _split("['j45.909', 'I10']")
    [('J45.909', ''), ('I10', '')]
    >>> _split("486 - pneumonia; B12 deficiency; r/o J18.9")
    [('486', ''), ('', 'B12 deficiency'), ('?', '')]
    """
    if _CODE.fullmatch(cell):
        return [(cell.rstrip(".-"), "")]
    cell = re.sub(r"^(\d{1,3}),(\d\d?)$", r"\1.\2", cell)  # 250.00 saved as a number.
    items = [item[0].strip() for item in _ITEM.finditer(cell)]
    coded = [(item, _codes(item)) for item in items if item.strip("[]'\"").lower() not in MISSING]
    if coded and not any(codes for _, codes in coded):
        return [("", cell)]
    return [(code, "" if code else item) for item, codes in coded for code in codes or [""]]


def _codes(item: str) -> list[str]:
    """Among words, B12 or 100 is a code only if punctuation sets it apart."""
    item = _SYSTEM.sub(" ", item.upper())
    words = [word.strip(".-") for word in re.split(r"[\s\[\]{}()'\"*+†!?:/&,]+", item)]
    words = [word for word in words if word not in ("", "AND")]
    codes = [word for word in words if _CODE.fullmatch(word)]
    if len(codes) < len(words):
        apart = re.findall(r"^ *([\w.]+) *[-–:(]|[-–:(\[] *([\w.]+)[)\] ]*$", item)
        marked = {word for pair in apart for word in pair}
        codes = [code for code in codes if code in marked or _stands_out(code, code == words[0])]
    if not codes:
        return []
    before, _, after = item.partition(codes[0])
    return [_DOUBTED] if _DOUBT.search(item if re.search(r"\w", before) else after) else codes


def _stands_out(code: str, first: bool) -> bool:
    return len(code) > 3 and (code[0].isalpha() or (first and not re.match(r"\d\d?\.", code)))


def _revisions(table: Table, codes: pd.DataFrame) -> pd.Series:
    """``E8490`` is a place in ICD-9 and cystic fibrosis in ICD-10.

    Such a code follows the table's word, or else the codes around it if they all agree.
    """
    by_shape = codes["by_shape"]
    found = by_shape.fillna(codes["stated"])
    if found.hasnans:
        in_row = by_shape.groupby(level=0)
        found = found.fillna(in_row.transform("first").where(in_row.transform("nunique") == 1))
        if by_shape.nunique() == 1:
            found = found.fillna(by_shape.dropna().iloc[0])
        table.refuse(
            found.isna(),
            "this code could be ICD-9 or ICD-10. Add a column icd_version, or name the column "
            "of codes icd9 or icd10.",
        )
    return found
