"""Adding documents and removing patients. Only the segments concerned are written."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from hkgdb.annotation.annotator import Annotator
from hkgdb.annotation.worded import TextReader
from hkgdb.cohorts.index.building import Convert, build_segments, documents_of, merge_segments
from hkgdb.cohorts.index.catalog import (
    DRAFTS,
    FORMAT_VERSION,
    Manifest,
    changing,
    index_folder,
    read_manifest,
    write_manifest,
)
from hkgdb.cohorts.index.documents import stand_in_prefix
from hkgdb.cohorts.index.mentions import MentionFinder
from hkgdb.cohorts.index.patients import (
    check_patients,
    check_stand_ins,
    check_visits,
    patients_by_visit,
)
from hkgdb.cohorts.index.postings import MAX_DOCUMENTS
from hkgdb.cohorts.index.reader import open_segments, sizes_of
from hkgdb.cohorts.index.repeats import find_repeats
from hkgdb.cohorts.index.segment import Segment, accept_segment, draft_segment
from hkgdb.compute.cluster import check_workers_see
from hkgdb.compute.parallel import spread_tasks
from hkgdb.core.concepts import name_key
from hkgdb.core.entries import NOTE
from hkgdb.core.errors import InputError, NotFoundError
from hkgdb.core.provenance import Sources, now
from hkgdb.loaders.records.reading import Part, read_entries
from hkgdb.vocabulary.current import current_vocabulary

SMALL_SEGMENT_TOKENS = 200_000
MAX_SMALL_SEGMENTS = 8

_UNKNOWN = Sources()
_NO_ROWS = np.empty(0, np.int64)


@dataclass(frozen=True)
class Changes:
    """Counts of documents. ``skipped`` ones repeat another exactly."""

    added: int = 0
    replaced: int = 0
    skipped: int = 0
    removed: int = 0
    set_aside: dict[str, int] = field(default_factory=dict)


def add_documents(
    name: str,
    parts: Iterable[Part],
    *,
    note_types: Collection[str] = (),
    sources: Sources = _UNKNOWN,
    own: TextReader | None = None,
    corrected: bool = False,
    afresh: bool = False,
) -> Changes:
    """Add entries to an index, which is made if need be: all of them or, on any failure, none.

    ``own`` reads their text in place of the vocabulary. ``corrected`` is the user's word that an
    id which the index has already stands for the same document.
    """
    with changing(name) as manifest:
        manifest, parts = _with_origin(Manifest() if afresh else manifest, parts, sources)
        types = tuple(sorted({*manifest.note_types, *map(name_key, note_types)}))
        annotator = Annotator(current_vocabulary(), own, note_types=types) if own else None
        convert = partial(documents_of, prefix=manifest.stand_in_prefix, own=annotator)
        return _add(name, replace(manifest, note_types=types), parts, convert, corrected)


def remove_patients(name: str, patient_ids: Collection[str]) -> Changes:
    """Take every trace of these patients out of an index's files."""
    read_manifest(name)
    with changing(name) as manifest:
        return _remove(name, manifest, pa.array(set(patient_ids), pa.large_string()))


# These two let go of their mapped files as they return, before ``changing`` deletes the old ones.
def _add(
    name: str, manifest: Manifest, parts: Iterable[Part], convert: Convert, corrected: bool
) -> Changes:
    folder, finder, prefix = index_folder(name), _finder(manifest), manifest.stand_in_prefix
    check_workers_see(folder / DRAFTS)
    old = open_segments(folder, manifest)
    new, set_aside = build_segments(folder, parts, convert, finder)
    if not old and not new:
        counts = "".join(f" Set aside: {n:,} {why}." for why, n in set_aside.items())
        raise InputError(f"There are no documents to index.{counts} Give a file that has some.")
    both = [*old, *new]
    if not prefix:
        check_stand_ins(both)
    both = _rewritten(finder, both, {}, patients_by_visit(both, prefix))
    old, new = both[: len(old)], both[len(old) :]
    if not corrected:
        check_visits(old, new, prefix)
        check_patients(old, new, prefix)
    repeats = find_repeats(old, new, prefix, corrected=corrected)
    _commit(name, _merge_small(folder, finder, _rewritten(finder, both, repeats.dropped)), manifest)
    added = sum(map(len, new)) - repeats.skipped - repeats.replaced
    reasons = dict(set_aside.most_common())
    return Changes(added, repeats.replaced, repeats.skipped, set_aside=reasons)


def _remove(name: str, manifest: Manifest, wanted: pa.Array) -> Changes:
    folder = index_folder(name)
    check_workers_see(folder / DRAFTS)
    segments = open_segments(folder, manifest)
    known = pc.is_in(wanted, _patient_ids(segments))
    if known.false_count:
        raise NotFoundError(
            f"The index {name!r} lacks {known.false_count:,} of the {len(wanted):,} patients "
            "named, so none was removed. Write each id as the documents do."
        )
    dropped = {s.name: rows for s in segments if len(rows := s.rows_of(wanted))}
    _commit(name, _rewritten(_finder(manifest), segments, dropped), manifest)
    return Changes(removed=sum(map(len, dropped.values())))


def _finder(manifest: Manifest) -> MentionFinder:
    return MentionFinder(current_vocabulary(), {NOTE, *manifest.note_types})


def _with_origin(
    manifest: Manifest, parts: Iterable[Part], sources: Sources
) -> tuple[Manifest, Iterable[Part]]:
    """The manifest once it has these sources, and the parts, of which some have been looked at."""
    remaining, seen = iter(parts), []
    for part in remaining:
        seen.append(part)
        if first := next(filter(None, read_entries(part)), None):
            break
    else:
        return manifest, seen
    if manifest.segments:
        manifest = replace(manifest, sources=manifest.sources + sources)
    else:
        manifest = replace(manifest, sources=sources, stand_in_prefix=stand_in_prefix(first.rows))
    return manifest, chain(iter(seen), remaining)  # An iterator lets go of the batch.


def _rewritten(
    finder: MentionFinder,
    segments: Sequence[Segment],
    dropped: Mapping[str, NDArray[np.int64]],
    patients: Mapping[str, pa.Array] = {},
) -> list[Segment]:
    """The segments, with those that lose rows or get other patients copied. No text is read."""
    left = [s for s in segments if len(dropped.get(s.name, ())) < len(s)]
    changed = [s for s in left if s.name in dropped or s.name in patients]
    tasks = ((s, dropped.get(s.name, _NO_ROWS), patients.get(s.name)) for s in changed)
    drafts = dict(zip(changed, spread_tasks(partial(_copy, finder), tasks), strict=True))
    return [accept_segment(s.path.parent, drafts[s]) if s in drafts else s for s in left]


def _copy(finder: MentionFinder, task: tuple[Segment, NDArray[np.int64], pa.Array | None]) -> str:
    segment, rows, patients = task
    kept, folder = np.ones(len(segment), dtype=bool), segment.path.parent
    kept[rows] = False
    documents = segment.documents(np.flatnonzero(kept))
    if patients is not None:
        documents = documents.drop_columns("patient_id").append_column("patient_id", patients)
    name = draft_segment(folder, documents, segment.all_postings().only(kept))
    finder.copy(segment, kept, folder / DRAFTS / name)
    return name


def _merge_small(folder: Path, finder: MentionFinder, segments: list[Segment]) -> list[Segment]:
    """Keep many small additions from slowing every search."""
    few = (segment for segment in segments if len(segment) < MAX_DOCUMENTS / 2)
    small = [segment for segment in few if segment.postings.lengths.sum() < SMALL_SEGMENT_TOKENS]
    if len(small) <= MAX_SMALL_SEGMENTS:
        return segments
    merged = merge_segments(folder, small, finder)
    return [segment for segment in segments if segment not in small] + merged


def _commit(name: str, segments: Sequence[Segment], manifest: Manifest) -> None:
    documents, tokens = sizes_of(segments)
    manifest = replace(
        manifest,
        format_version=FORMAT_VERSION,
        segments=tuple(segment.name for segment in segments),
        updated=now(),
        documents=documents,
        patients=pc.count_distinct(_patient_ids(segments)).as_py(),
        tokens=tokens,
    )
    write_manifest(name, manifest)


def _patient_ids(segments: Sequence[Segment]) -> pa.ChunkedArray:
    return pa.chunked_array([s.patients.dictionary for s in segments], pa.large_string())
