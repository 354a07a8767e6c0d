"""Ontologies in the OBO flat file format, versions 1.0 to 1.4.

Published files break the strict grammar in lists of sources, dates and the like, so that OBO
libraries refuse them. Only the clauses that hkgdb uses are read here.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from hkgdb.core.errors import InputError
from hkgdb.vocabulary.terms import SYNONYM_SCOPES, Ontology, TermDraft, ontology_of, term_id

_QUOTED = re.compile(r'"((?:[^"\\]++|\\.)*+)"\s*(\w*)')
_ID = re.compile(r"(?:[^\s{\\]++|\\.)*+")
# A value ends at a comment, or at qualifiers such as {source="..."}.
_UNQUOTED = re.compile(r"(?:[^\s\\]++|\\.|\s(?!!|\{[^\s=}]+=))*+")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "f": "\f", "W": " "}
_ID_LISTS = {
    "is_a": "parents",
    "xref": "xrefs",
    "alt_id": "former_ids",
    "replaced_by": "replaced_by",
}
_SYNONYM_TAGS = {"synonym": "related"} | {f"{scope}_synonym": scope for scope in SYNONYM_SCOPES}


def parse_obo(lines: Iterable[str], path: Path) -> Ontology:
    """Stanzas with one id describe one term."""
    drafts: dict[str, TermDraft] = {}
    stanzas = _stanzas(lines, path)
    _, header = next(stanzas)
    for line, clauses in stanzas:
        ids = [_start(_ID, value) for tag, value in clauses if tag == "id"]
        if len(ids) != 1 or ":" not in ids[0]:
            raise InputError.at(path, line, "give this term one id, such as HP:0001945.")
        draft = drafts.setdefault(term_id(ids[0]), TermDraft())
        for tag, value in clauses:
            if tag in _SYNONYM_TAGS and not _QUOTED.match(value):
                raise InputError.at(path, line, "put each synonym of this term in quotes.")
            _add(draft, tag, value)
    versions = (_start(_UNQUOTED, value) for tag, value in header if tag == "data-version")
    return ontology_of(drafts, next(versions, None))


def _stanzas(lines: Iterable[str], path: Path) -> Iterator[tuple[int, list[tuple[str, str]]]]:
    """The line and the tags and values of the header, and then of each term."""
    start, clauses, wanted = 0, list[tuple[str, str]](), True
    for number, line in enumerate(map(str.strip, lines), start=1):
        tag, colon, value = line.partition(":")
        if line.startswith("["):
            if wanted:
                yield start, clauses
            start, clauses, wanted = number, [], line.lower().startswith("[term]")
        elif colon:
            clauses.append((tag, value.strip()))
        elif line and not line.startswith("!") and start and wanted:
            raise InputError.at(path, number, "this is not OBO. Write each line as 'tag: value'.")
    if wanted:
        yield start, clauses


def _add(draft: TermDraft, tag: str, value: str) -> None:
    if tag in _ID_LISTS:
        # An is_a with a gci_relation holds only in some context, such as one species.
        if (id_ := _start(_ID, value)) and "gci_relation" not in value:
            getattr(draft, _ID_LISTS[tag]).append(id_)
    elif tag in _SYNONYM_TAGS and (found := _QUOTED.match(value)):
        scope = found[2].lower() if found[2].lower() in SYNONYM_SCOPES else _SYNONYM_TAGS[tag]
        draft.synonyms.setdefault(scope, []).append(_unescaped(found[1]))
    elif tag == "def" and (found := _QUOTED.match(value)):
        draft.definition = draft.definition or _unescaped(found[1])
    elif tag == "name":
        draft.name = draft.name or _start(_UNQUOTED, value)
    elif tag == "is_obsolete" and _start(_UNQUOTED, value) == "true":
        draft.obsolete = True


def _start(pattern: re.Pattern[str], value: str) -> str:
    found = pattern.match(value)
    return _unescaped(found[0].strip()) if found else ""


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda m: _ESCAPES.get(m[1], m[1]), text) if "\\" in text else text
