"""OMOP's concept ids as codes and names, by the export's own concept tables."""

import re
from collections.abc import Iterable, Iterator

import pandas as pd

from hkgdb.core.entries import SAME_FINDING
from hkgdb.loaders.ehr.statements import NO_VALUE, CodedValue
from hkgdb.loaders.ehr.table_set import TableSet, keys
from hkgdb.loaders.records.codes import ICD9, ICD10
from hkgdb.loaders.records.digits import plain_digits
from hkgdb.loaders.tables.numbers import parse_numbers

_SYSTEMS = {"icd9cm": "icd9", "icd10cm": "icd10", "icd10gm": "icd10", "cim10": "icd10"}
_ANCESTRY = ("ancestor_concept_id", "descendant_concept_id")
_FIRST_LOCAL_ID = 2_000_000_000
_STATED_SYSTEM = r"(?i)^(icd[-_ ]?(9|10)[-_ ]?(cm)?|snomed) ?[:|] ?"


class Concepts:
    def __init__(self, tables: TableSet) -> None:
        none = pd.Series(index=pd.Index([], dtype=float), dtype="str")
        known = pd.concat([none, *_described(tables)])
        self._known = known[(known.index > 0) & ~known.index.duplicated()]

    def __len__(self) -> int:
        return len(self._known)

    def terms(self, ids: pd.Series) -> list[CodedValue]:
        """An id that the tables lack is still a code, with no name. The id 0 is no concept."""
        places, distinct = ids.factorize()
        numbers = _numbers(pd.Series(distinct, dtype="str"))
        found = self._known.reindex(numbers).fillna("").tolist()
        terms = list(map(_term, numbers.tolist(), found))
        return [terms[place] for place in places.tolist()]


def ancestors(tables: TableSet, used: Iterable[pd.Series]) -> pd.Series:
    """By each concept id in use, its ancestors as ``omop:ID`` with tabs between.

    Athena's table has some 75 million rows, so only those are kept.
    """
    wanted = pd.Index([id for ids in used for id in ids.dropna().unique()], dtype="str").unique()
    kept = []
    for table in tables.read("concept_ancestor", _ANCESTRY):
        above, below = (keys(table, name) for name in _ANCESTRY)
        chosen = below.isin(wanted) & (above != below)
        kept.append(("omop:" + above[chosen]).set_axis(below[chosen]))
    return pd.concat(kept).dropna().groupby(level=0).agg(SAME_FINDING.join).astype("category")


def joined(source: CodedValue, standard: CodedValue, value: str, shaped: str) -> CodedValue:
    """A row's two concepts as one term. Its source value serves only if neither is explained."""
    codes = dict.fromkeys((*source.codes, *standard.codes))
    local = any(int(c[5:]) >= _FIRST_LOCAL_ID for c in source.codes if c.startswith("omop:"))
    if shaped and not (source.name or standard.name or local):
        codes[shaped] = None
    names = dict.fromkeys(filter(None, [standard.name, source.name]))
    best_first = sorted(codes, key=lambda code: code.startswith("omop:"))
    return CodedValue(tuple(best_first), next(iter(names), ""), " ".join(names) or value)


def codes_by_shape(values: pd.Series, visits: pd.Series | None) -> pd.Series:
    """Source values as codes, or "". Only conditions, which come with ``visits``, need no dot.

    Billing codes have ICD's shape too. ``E8770`` fits both revisions, and follows its visit.
    """
    places, distinct = values.factorize()
    codes = pd.Series(distinct, dtype="str").str.replace(_STATED_SYSTEM, "", regex=True)
    digits = plain_digits(codes)
    codes = digits.where(digits.str.fullmatch("[0-9]{6,18}"), codes.str.upper())
    dotted = codes.str.contains(".", regex=False) | (visits is not None)
    nine = dotted & codes.str.fullmatch(ICD9)
    ten = dotted & codes.str.fullmatch(ICD10) & ~codes.str.endswith(".")
    shapes = [(nine & ten, "either"), (nine, "icd9:"), (ten, "icd10:")]
    shapes += [(codes.map(_is_snomed).astype(bool), "snomed:")]
    systems = pd.Series(index=codes.index, dtype="str").case_when(shapes)
    systems, codes = (each.take(places).set_axis(values.index) for each in (systems, codes))
    if (either := systems == "either").any():
        systems = systems.mask(either)
        if visits is not None:
            in_visit = systems.groupby(visits)
            agreed = in_visit.transform("first").where(in_visit.transform("nunique") == 1)
            systems = systems.mask(either & (agreed != "snomed:"), agreed)
        # ICD-10's V codes are traffic accidents, and much the rarer.
        systems = systems.mask(either & systems.isna() & codes.str.startswith("V"), "icd9:")
    return (systems + codes).fillna("")


def _is_snomed(code: str) -> bool:
    """A concept's id ends in the partition 00 or 10, and then a check digit."""
    return re.fullmatch(r"[1-9]\d{2,14}00\d|[1-9]\d{7,14}10\d", code) is not None


def _described(tables: TableSet) -> Iterator[pd.Series]:
    """``system:code``, a tab and the name, by concept id."""
    columns = ["concept_id", "concept_name", "vocabulary_id", "concept_code"]
    for table in tables.read("concept", columns):
        frame = table.frame
        systems = frame["vocabulary_id"].str.lower().str.replace(" ", "").replace(_SYSTEMS)
        codes = systems + ":" + frame["concept_code"].str.replace(r"\s", "_", regex=True)
        yield (codes + "\t" + frame["concept_name"]).set_axis(_numbers(frame["concept_id"]))


def _numbers(ids: pd.Series) -> pd.Series:
    return parse_numbers(plain_digits(ids).replace("", "0"))


def _term(id: float, described: str) -> CodedValue:
    if not id > 0:
        return NO_VALUE
    code, _, name = described.partition("\t")
    return CodedValue((*filter(None, [code]), f"omop:{id:.0f}"), name)
