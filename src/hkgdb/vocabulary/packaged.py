"""The model-labelled tables that ship with hkgdb."""

import csv
from functools import cache
from pathlib import Path

from hkgdb.core.concepts import KINDS
from hkgdb.vocabulary.concept import Concept
from hkgdb.vocabulary.vocabulary import Vocabulary

TABLES = Path(__file__).with_name("tables")


@cache
def packaged_vocabulary() -> Vocabulary:
    """The vocabulary as shipped, whatever the workspace holds."""
    return Vocabulary(
        tuple(Concept.from_row(kind, row) for kind in KINDS for row in rows_of(f"{kind}s.tsv"))
    )


def rows_of(table: str) -> list[dict[str, str]]:
    with (TABLES / table).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
