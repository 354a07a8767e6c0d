"""Mentions that the user's own annotator, or another tool, found in the notes."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from hkgdb.annotation.coded import CodeReader
from hkgdb.annotation.names import kind_of
from hkgdb.core.arrays import Booleans
from hkgdb.core.concepts import CONCEPT_KINDS
from hkgdb.core.errors import InputError, listing
from hkgdb.core.mentions import ASSERTIONS, Mentions
from hkgdb.loaders.records.columns import Columns
from hkgdb.loaders.records.ids import required_ids
from hkgdb.loaders.records.mentions import mention_tables, stated_assertions
from hkgdb.storage.files import StrPath
from hkgdb.storage.remote import location
from hkgdb.vocabulary.vocabulary import Vocabulary

# From a frame of notes, with ``note_id`` and ``text``, to one with a row per mention: ``note_id``,
# ``concept`` (a name or an ontology id), and any of ``kind``, ``assertion``, ``start`` and ``end``.
OwnAnnotator = Callable[[pd.DataFrame], pd.DataFrame]

_REQUIRED = ("note_id", "concept")


def own_reader(
    vocabulary: Vocabulary, annotator: OwnAnnotator | None, mentions: StrPath | None
) -> "OwnReader | None":
    """What reads the notes for the user who gave one of these. Codes stay the vocabulary's."""
    if annotator and mentions:
        raise InputError("Give an annotator or a table of mentions, not both.")
    find = partial(_listed, _read_mentions(mentions)) if mentions else annotator
    return OwnReader(vocabulary, find) if find else None


class OwnReader:
    digest = "own"

    def __init__(self, vocabulary: Vocabulary, find: OwnAnnotator) -> None:
        self._vocabulary, self._names, self._find = vocabulary, CodeReader(vocabulary), find

    def __call__(self, rows: pd.DataFrame, complaints: Booleans) -> Mentions:
        notes = rows.reset_index(drop=True)
        ids = notes.get("note_id", notes.get("visit_id")).astype("str")
        found = _checked(self._find(notes.assign(note_id=ids).drop_duplicates(["note_id", "text"])))
        if not found["note_id"].isin(ids).all():
            raise InputError("The annotator gave a note_id that it was not given. Keep the ids.")
        found = pd.DataFrame({"note_id": ids}).reset_index(names="entry").merge(found)
        names = found["concept"].str.replace(r"\s+", " ", regex=True).str.strip()
        kinds = found["kind"].fillna(
            names.map({name: self._kind(name) for name in set(names[found["kind"].isna()])})
        )
        every = np.ones(len(found), bool)
        named, _ = self._names(
            pd.DataFrame({"codes": kinds.astype("str") + ":" + names}), every, every
        )
        found = found.iloc[named.entry]
        return replace(
            named,
            entry=found["entry"].to_numpy(),
            start=found["start"].to_numpy(np.int64),
            end=found["end"].to_numpy(np.int64),
            assertion=pd.Categorical(found["assertion"], ASSERTIONS).codes.astype(np.uint8),
        )

    def _kind(self, name: str) -> str:
        if kind := kind_of(self._vocabulary, name):
            return kind
        raise InputError(
            "A mention has no kind, and the vocabulary does not know its concept. Add a column "
            "kind, with disease or symptom."
        )


def _listed(mentions: pd.DataFrame, notes: pd.DataFrame) -> pd.DataFrame:
    return mentions[mentions["note_id"].isin(notes["note_id"])]


def _read_mentions(path: StrPath) -> pd.DataFrame:
    frames, optional = [], ("kind", "start", "end", "curie")
    for table in mention_tables(location(path), Columns({"patient_id": ""}), _REQUIRED, optional):
        found: dict[str, Any] = {n: table.numbers(n) for n in ("start", "end") if n in table}
        if "kind" in table:
            found["kind"] = table.choices(
                "kind", {"": None} | {kind: kind for kind in CONCEPT_KINDS}
            )
        found |= {"note_id": required_ids(table, "note_id"), "concept": table.filled("concept")}
        frames.append(pd.DataFrame(found).assign(assertion=stated_assertions(table)))
    return pd.concat(frames)


def _checked(found: object) -> pd.DataFrame:
    """A mention with no offsets stands at the start of its note."""
    if not isinstance(found, pd.DataFrame) or (len(found) and not {*_REQUIRED} <= {*found}):
        raise InputError("The annotator must return a data frame with note_id and concept.")
    words = found.reindex(columns=[*_REQUIRED, "kind", "assertion"]).astype("str")
    for column, known in ("kind", CONCEPT_KINDS), ("assertion", ASSERTIONS):
        if not words[column].dropna().isin(known).all():
            raise InputError(f"The annotator's {column} must be one of: {listing(known)}.")
    offsets = found.reindex(columns=["start", "end"]).fillna(0)
    both = pd.concat([words.fillna({"assertion": "present"}), offsets], axis=1)
    return both.dropna(subset="concept")
