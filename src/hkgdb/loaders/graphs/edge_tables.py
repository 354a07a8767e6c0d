"""The layouts in which people pass graphs around, each read into one row per edge."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from hkgdb.core.concepts import KINDS
from hkgdb.core.errors import NotFoundError
from hkgdb.loaders.graphs.edge_rows import (
    FACTS,
    HAS_SYMPTOM,
    MARKS,
    MAX_NAME_LENGTH,
    NUMBERS,
    TEXTS,
    EdgeRows,
    of_predicates,
    refuse_long_names,
)
from hkgdb.loaders.tables.cells import Table
from hkgdb.loaders.tables.reading import column_key, headers, iter_tables, read_table
from hkgdb.vocabulary.rdf_terms import KGX_NAMES

MAX_SYNONYMS = 12

_ALIASES = {
    "disease": ("diseases", "disease_label", "disease_name", "disease_id"),
    "symptom": ("symptoms", "symptom_label", "symptom_name", "symptom_id"),
    "importance": ("score", "weight", "probability"),
    "predicate": ("relation",),
    "negated": ("is_negated", "negation", "absent"),
    "present": ("is_present",),
    **{column: (slot,) for column, slot in KGX_NAMES.items()},
}
# Columns of ids: the end of the edge that each belongs to, and the prefix that its cells leave out.
_ID_COLUMNS = {
    "disease_id": ("disease", ""),
    "symptom_id": ("symptom", ""),
    "disease_cui": ("disease", "UMLS:"),
    "symptom_cui": ("symptom", "UMLS:"),
    "doid": ("disease", ""),
    "mesh": ("symptom", "MESH:"),
}
_COLUMNS = (*KINDS, "importance", "predicate", *_ID_COLUMNS, *MARKS, *NUMBERS, *TEXTS, *FACTS)
_SCORE = r"\(\s*([-+−]?[\d.,]*\d(?:[eE][-+]?\d+)?|(?i:nan|-?inf))\s*\)"
_SCORED_NAME = re.compile(rf"\s*(.{{1,{MAX_NAME_LENGTH}}}?){_SCORE}\s*(?:[,;]|$)|(.+)", re.DOTALL)
_UMLS_NAME = r"(UMLS:C\d+)_(.*)"


def read_edge_table(path: Path, columns: Mapping[str, str], predicates: Sequence[str]) -> EdgeRows:
    """``columns`` has the file's name for each of our columns that it calls otherwise."""
    aliases = _aliases(columns)
    others, exported = _other_columns(path, columns, aliases)
    required = dict.fromkeys([*KINDS, *columns, *(["predicate"] if predicates else [])])
    optional = [name for name in (*_COLUMNS, "symptoms") if name not in required]
    wanted = list(required), optional + (others if exported else [])
    if "predicate" in next(iter_tables(path, *wanted, aliases=aliases)):
        batches = iter_tables(path, *wanted, aliases=aliases)
        table, left_out = of_predicates(batches, predicates or HAS_SYMPTOM)
    else:
        table, left_out = read_table(path, *wanted, aliases=aliases), Counter()
    if not len(table):
        return EdgeRows(table)
    # First, since the row of a list of symptoms is copied for each of them.
    refuse_long_names(table, *table.frame.columns.intersection(["disease", *_ID_COLUMNS]))
    edges = replace(table, frame=_with_ids(_one_row_per_edge(table)))
    return EdgeRows(edges, left_out, *((others, ()) if exported else ((), others)))


def _aliases(columns: Mapping[str, str]) -> dict[str, Sequence[str]]:
    """A column that the user names is sought under that name first. An id serves as a name."""
    if unknown := [name for name in columns if name not in _COLUMNS]:
        raise NotFoundError.among("column of edges", unknown[0], _COLUMNS)
    ids = {kind: (*_ALIASES[kind], columns.get(f"{kind}_id", f"{kind}_id")) for kind in KINDS}
    return _ALIASES | ids | {ours: (yours, ours) for ours, yours in columns.items()}


def _other_columns(
    path: Path, columns: Mapping[str, str], aliases: Mapping[str, Sequence[str]]
) -> tuple[list[str], bool]:
    """The header's names that mean nothing here, and whether hkgdb's ``export`` wrote them."""
    if named := list(columns.values()):
        next(iter_tables(path, named))  # Its error names a column that the file lacks.
    diseases = set(map(column_key, ["disease", *aliases["disease"]]))
    header = next((h for h in headers(path) if diseases & set(map(column_key, h))), ())
    usual = (n for ours in _COLUMNS if ours not in columns for n in (ours, *aliases.get(ours, ())))
    known = set(map(column_key, [*named, *usual, "rank", ""]))
    return [
        name.strip() for name in header if column_key(name) not in known
    ], "score_scale" in header


def _one_row_per_edge(table: Table) -> pd.DataFrame:
    frame = table.frame
    if frame["symptom"].str.match(_UMLS_NAME).mean() > 0.5:
        return _columbia_blocks(table)
    if "importance" in table:
        return frame
    if frame["symptom"].str.count(_SCORE).mean() > 0.5:
        return _scored_lists(table)
    if "symptoms" in table and frame["disease"].is_unique:
        names = frame["symptom"].str.strip(",; ").str.split(r"\s*[,;]\s*", regex=True)
        return frame.drop(columns="symptoms").assign(symptom=names).explode("symptom").astype("str")
    return frame


def _scored_lists(table: Table) -> pd.DataFrame:
    """The published layout: a disease a row, with ``name (importance), ...`` in one cell."""
    items = table.filled("symptom").map(_SCORED_NAME.findall).explode()
    parts = pd.DataFrame(items.tolist(), items.index, ["symptom", "importance", "rest"])
    unscored = (parts["rest"] != "") | parts["symptom"].str.contains(r"\d\S*\)\s*[,;]")
    table.refuse(unscored, "a symptom has no readable score. Write each like: fever (0.25).")
    parts["symptom"] = parts["symptom"].str.strip()
    rest = table.frame.drop(columns=["symptom", "symptoms"], errors="ignore")
    return rest.join(parts[["symptom", "importance"]])


def _columbia_blocks(table: Table) -> pd.DataFrame:
    """Columbia's workbook: a disease heads its block, and ``^`` joins ``UMLS:id_name`` synonyms."""
    for kind in KINDS:
        too_many = table.frame[kind].str.count(r"\^") >= MAX_SYNONYMS
        table.refuse(too_many, f"the {kind} joins over {MAX_SYNONYMS} names. Keep fewer.")
    frame = table.frame[list(KINDS)].replace("", None)
    frame["disease"] = frame["disease"].ffill()
    frame = frame.dropna(subset="symptom")
    for kind in KINDS:
        frame = frame.assign(**{kind: frame[kind].str.split("^", regex=False)}).explode(kind)
        parts = frame[kind].str.strip().str.extract(_UMLS_NAME)
        frame[f"{kind}_id"] = parts[0].fillna("")
        frame[kind] = parts[1].fillna(frame[kind]).fillna("").str.strip()
    return frame


def _with_ids(frame: pd.DataFrame) -> pd.DataFrame:
    """The first column that gives a row an id counts. A concept with no name goes by its id."""
    ids: dict[str, pd.Series] = {kind: pd.Series("", frame.index, dtype="str") for kind in KINDS}
    for column, (kind, prefix) in _ID_COLUMNS.items():
        if column in frame:
            bare = (frame[column] != "") & ~frame[column].str.contains(":", regex=False)
            written = frame[column].mask(bare, prefix + frame[column])
            ids[kind] = ids[kind].mask(ids[kind] == "", written)
    names = {kind: frame[kind].mask(frame[kind] == "", ids[kind]) for kind in KINDS}
    return frame.assign(**names, **{f"{kind}_id": ids[kind] for kind in KINDS})
