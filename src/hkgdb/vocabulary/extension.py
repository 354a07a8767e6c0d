"""Laying a user's concepts over others."""

from collections.abc import Iterable, Sequence

from hkgdb.core.concepts import concept_id, name_key
from hkgdb.vocabulary.codes import code_key
from hkgdb.vocabulary.concept import (
    CODE_SYSTEMS,
    LIST_COLUMNS,
    WORDING_COLUMNS,
    Concept,
    join_cell,
)

Claim = tuple[str, str]


def extended(base: Sequence[Concept], additions: Sequence[Concept]) -> tuple[Concept, ...]:
    """Both sets of concepts, joined where kind and name agree.

    A wording, code or exact term that an addition lists is taken from the concepts of ``base``
    that had it, so that the user's table decides what it means.
    """
    claimed = {claim for concept in additions for claim in _claims(concept)}
    concepts = {concept_id(old.kind, old.name): _without(old, claimed) for old in base}
    for addition in additions:
        key = concept_id(addition.kind, addition.name)
        concepts[key] = joined(concepts[key], addition) if key in concepts else addition
    return tuple(concepts.values())


def joined(first: Concept, *others: Concept) -> Concept:
    """``first``, with all that the others list."""
    cells = {
        column: join_cell(tuple(value for one in (first, *others) for value in one.listed(column)))
        for column in LIST_COLUMNS
    }
    return Concept.from_row(first.kind, {"name": first.name, **cells})


def _claims(concept: Concept) -> Iterable[Claim]:
    yield _claim(concept, "synonyms", concept.name)
    for column in (*WORDING_COLUMNS, *CODE_SYSTEMS, "terms"):
        yield from (_claim(concept, column, value) for value in concept.listed(column))


def _claim(concept: Concept, column: str, value: str) -> Claim:
    if column in CODE_SYSTEMS:
        return column, code_key(column, value)
    if column in WORDING_COLUMNS:
        return "wording", name_key(value)
    return f"{concept.kind} {column}", value


def _without(concept: Concept, claimed: set[Claim]) -> Concept:
    cells = {
        column: join_cell(
            tuple(v for v in concept.listed(column) if _claim(concept, column, v) not in claimed)
        )
        for column in LIST_COLUMNS
    }
    return Concept.from_row(concept.kind, {"name": concept.name, **cells})
