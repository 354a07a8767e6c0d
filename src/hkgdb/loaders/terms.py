"""The terms table: ``term``, with optional ``concept`` and ``kind``. Or a list, one term a line."""

from pathlib import Path

from hkgdb.core.concepts import KINDS, name_key
from hkgdb.core.errors import InputError
from hkgdb.core.files import StrPath
from hkgdb.loaders.tables import has_columns, read_table
from hkgdb.text.terms import Term

MAX_TERMS = 2_000_000
MAX_TERM_LENGTH = 500
LONGEST_ABBREVIATION = 4

_TOO_LONG = f"the term is over {MAX_TERM_LENGTH} characters. Give one term on each line."
_ALIASES = {"term": ("terms",)}
_KINDS = {"": ""} | {f"{kind}{plural}": str(kind) for plural in ("", "s") for kind in KINDS}


def read_terms(path: StrPath) -> list[Term]:
    """The terms of a file. A term without a concept is its own; a kind may be left empty."""
    plain = Path(path).suffix.lower() == ".txt" and not has_columns(path, ["term"], _ALIASES)
    rows = _list_rows(Path(path)) if plain else _table_rows(path)
    if not 0 < len(rows) <= MAX_TERMS:
        raise InputError.at(path, None, f"give from 1 to {MAX_TERMS:,} terms, one on each line.")
    # In a list typed all in capitals, they do not mark abbreviations.
    texts = [text for text, _, _ in rows]
    shouted = all(map(str.isupper, texts)) and max(map(len, texts)) > LONGEST_ABBREVIATION + 1
    names: dict[str, str] = {}
    kinds = {name_key(concept): kind for _, concept, kind in reversed(rows) if kind}
    return [
        Term(
            text,
            names.setdefault(name_key(concept), concept),
            kind or kinds.get(name_key(concept), ""),
            exact_case=not shouted and _is_abbreviation(text),
        )
        for text, concept, kind in rows
    ]


def _is_abbreviation(text: str) -> bool:
    """Short and mostly capitals, like "ALL" or "AFib", which in lower case may be a plain word."""
    letters, capitals = sum(map(str.isalpha, text)), sum(map(str.isupper, text))
    return 0 < letters <= min(LONGEST_ABBREVIATION, 2 * capitals) and not (
        letters > 1 and text.istitle()
    )


def _table_rows(path: StrPath) -> list[tuple[str, str, str]]:
    table = read_table(path, ["term"], ["concept", "kind"], aliases=_ALIASES)
    terms = table.filled("term")
    table.refuse(terms.str.len() > MAX_TERM_LENGTH, _TOO_LONG)
    concepts = table.frame["concept"] if "concept" in table else terms
    kinds = table.choices("kind", _KINDS) if "kind" in table else [""] * len(table)
    return list(zip(terms, concepts.where(concepts != "", terms), kinds, strict=True))


def _list_rows(path: Path) -> list[tuple[str, str, str]]:
    try:
        lines = [line.strip() for line in path.read_text("utf-8-sig").split("\n")]
    except UnicodeDecodeError:
        raise InputError.at(path, None, "this is not UTF-8 text. Save it as UTF-8.") from None
    for number, line in enumerate(lines, start=1):
        if len(line) > MAX_TERM_LENGTH:
            raise InputError.at(path, number, _TOO_LONG)
        if "\t" in line:
            message = "this has columns but no header. Name them: term, concept, kind."
            raise InputError.at(path, number, message)
    return [(line, line, "") for line in lines if line]
