"""A user's table of concepts, in the columns that ``hkgdb vocabulary export`` writes."""

import re
from pathlib import Path

from hkgdb.core.concepts import CONCEPT_KINDS, ConceptKind, concept_id
from hkgdb.core.errors import InputError
from hkgdb.loaders.graphs.edge_rows import refuse_long_names
from hkgdb.loaders.graphs.packed_graphs import refuse_bomb
from hkgdb.loaders.tables.reading import read_table
from hkgdb.vocabulary.codes import code_key
from hkgdb.vocabulary.concept import (
    CODE_SYSTEMS,
    HISTORY_COLUMNS,
    LIST_COLUMNS,
    ORIGINS,
    TERM_COLUMNS,
    TEXT_COLUMNS,
    Concept,
    join_cell,
    split_cell,
)
from hkgdb.vocabulary.extension import merged
from hkgdb.vocabulary.prefixes import standard_curie
from hkgdb.vocabulary.vocabulary import Vocabulary

MAX_ROWS = 500_000

_KINDS = {word: kind for kind in CONCEPT_KINDS for word in (kind, f"{kind}s")}
_CHOICES: dict[str, dict[str, str]] = {
    "origin": {"": ""} | {origin: origin for origin in ORIGINS},
    "grouping": {"": "", "no": "", "false": "", "yes": "yes", "true": "yes"},
}
_ALIASES = {
    "parents": ("parent",),
    "name": ("concept",),
    "kind": ("type",),
    "synonyms": ("synonym",),
    "lay_terms": ("lay_term",),
    "abbreviations": ("abbreviation",),
    "icd9": ("icd9cm", "icd9_code", "icd9_codes"),
    "icd10": ("icd10cm", "icd10_code", "icd10_codes"),
    "snomed": ("snomedct", "snomed_code", "snomed_codes"),
}
_CODE_EXAMPLES = {
    "icd9": "038.9",
    "icd10": "J18.9",
    "rfv": "1010.0",
    "snomed": "386661006",
    "rxnorm": "6809",
    "ndc": "0056-0172-70",
    "loinc": "4548-4",
}


def read_concepts(path: Path, known: Vocabulary) -> tuple[tuple[Concept, ...], list[str]]:
    """The concepts, one for all rows of a kind and name, and the columns that were not read.

    A parent is another row, or a name or id that ``known`` has.
    """
    refuse_bomb(path)
    columns = (*LIST_COLUMNS, *TEXT_COLUMNS)
    table = read_table(path, ["kind", "name"], columns, aliases=_ALIASES, others=True)
    if not 0 < len(table) <= MAX_ROWS:
        raise InputError.at(path, None, f"give from 1 to {MAX_ROWS:,} rows under the header.")
    names = table.filled("name").map(lambda name: " ".join(name.split()))
    refuse_long_names(table, "name")
    frame = table.frame.assign(name=names, kind=table.choices("kind", _KINDS))
    for column, choices in _CHOICES.items():
        if column in table:
            frame[column] = table.choices(column, choices)
    own = set(map(concept_id, frame["kind"], names))
    concepts = []
    for label, row in frame.to_dict("index").items():
        try:
            row |= _checked_ids(row)
            parents = split_cell(row.get("parents", ""))
            row["parents"] = join_cell(tuple(_parent(p, row["kind"], own, known) for p in parents))
        except ValueError as error:
            raise table.error(label, str(error)) from None
        concepts.append(Concept.from_row(row["kind"], row))
    unread = [column for column in table.frame if column not in ("kind", "name", *columns)]
    return merged(concepts), unread


def _parent(text: str, kind: ConceptKind, own: set[str], known: Vocabulary) -> str:
    if concept_id(kind, text) in own:
        return text
    if found := known.get(kind, text) or known.match_term(text, kind) or known.match(text, kind):
        return found.name
    raise ValueError(f"the parent {text[:60]!r} is no {kind} that hkgdb knows. Give it a row.")


def _checked_ids(row: dict[str, str]) -> dict[str, str]:
    cells = {}
    for column in filter(row.get, (*CODE_SYSTEMS, *TERM_COLUMNS, "former_terms", *HISTORY_COLUMNS)):
        # No code or id holds a comma, semicolon or space, so any of them may part two.
        values = split_cell(re.sub(r"[,;\s]+", "|", row[column]))
        cells[column] = join_cell(tuple(_checked(column, value) for value in values))
    return cells


def _checked(column: str, value: str) -> str:
    if column in HISTORY_COLUMNS:
        system, _, code = value.partition(":")
        if system not in CODE_SYSTEMS:
            raise ValueError(f"{value[:40]!r} names no code system. Write it like icd10:Z85.3.")
        return f"{system}:{_checked(system, code)}"
    if column in CODE_SYSTEMS:
        if not code_key(column, value):
            example = _CODE_EXAMPLES[column]
            raise ValueError(f"{value[:40]!r} is no {column} code. Write it like {example}.")
        return value
    if curie := standard_curie(value):
        return curie
    raise ValueError(f"{value[:40]!r} has no prefix that hkgdb knows. Write it like HP:0001945.")
