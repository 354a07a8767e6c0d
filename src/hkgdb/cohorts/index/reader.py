"""An index as it stood when it was opened.

Documents are numbered from 0 through the segments, and patients in the order of their ids. The
numbers hold for one ``Index`` only.
"""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray

from hkgdb.cohorts.index.catalog import (
    MANIFEST,
    Manifest,
    damaged,
    index_folder,
    kept_open,
    manifest_in,
    read_manifest,
)
from hkgdb.cohorts.index.documents import DOCUMENTS, TEXT, as_frame
from hkgdb.cohorts.index.segment import Segment
from hkgdb.compute.parallel import map_tasks
from hkgdb.core.arrow import as_numpy
from hkgdb.core.concepts import name_key
from hkgdb.core.entries import NOTE
from hkgdb.core.errors import NotFoundError, StoreError
from hkgdb.text.strings import Strings, sorted_distinct

if TYPE_CHECKING:
    import pandas as pd

Derived = TypeVar("Derived")


class Labels(NamedTuple):
    """Text that repeats: its sorted ``values``, and each row's place among them, or -1 for none."""

    values: pa.Array
    places: NDArray[np.int32]

    @classmethod
    def of(cls, columns: Sequence[pa.DictionaryArray]) -> "Labels":
        dictionaries = [pa.nulls(0, TEXT), *(column.dictionary for column in columns)]
        values, places = sorted_distinct(pa.concat_arrays(dictionaries))
        shares = np.split(places, np.cumsum([len(d) for d in dictionaries]))
        rows = [
            np.append(share, np.int32(-1))[as_numpy(column.indices, -1)]
            for share, column in zip(shares[1:], columns, strict=False)
        ]
        return cls(values, np.concatenate([shares[0], *rows]))

    def mapped(self, function: Callable[[str], Any], missing: Any) -> NDArray[Any]:
        """``function`` of each row, worked out once for each value."""
        return np.array([*map(function, self.values.to_pylist()), missing])[self.places]


class Index:
    """A pickled index is only its place and its manifest: a cluster's worker maps the files."""

    def __init__(self, name: str, folder: Path, manifest: Manifest) -> None:
        self.name, self.folder, self._manifest = name, folder, manifest
        self.tokens = manifest.tokens
        self.sources, self.stand_in_prefix = manifest.sources, manifest.stand_in_prefix
        self.note_types = {NOTE, *manifest.note_types}
        self.segments = open_segments(folder, manifest)
        self.postings = [segment.postings for segment in self.segments]
        self.starts = np.cumsum([0, *map(len, self.segments)])

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopened, (self.name, self.folder, self._manifest)

    def __len__(self) -> int:
        return int(self.starts[-1])

    @property
    def patient_ids(self) -> pa.Array:
        """The id of each patient."""
        return self._patients.values

    @property
    def patients(self) -> NDArray[np.int32]:
        """The patient of each document."""
        return self._patients.places

    @cached_property
    def lengths(self) -> NDArray[np.uint32]:
        """The tokens in each document."""
        return np.concatenate([np.empty(0, np.uint32), *(p.lengths for p in self.postings)])

    @cached_property
    def searchable(self) -> int:
        """The documents that have a token, which are all that scoring formulas count."""
        return int(np.count_nonzero(self.lengths))

    @cached_property
    def is_note(self) -> NDArray[np.bool_]:
        return self.types.mapped(lambda name: name_key(name) in self.note_types, False)

    @cached_property
    def types(self) -> Labels:
        return self.labels("type")

    def documents_of(
        self, patients: NDArray[np.int64], counted: NDArray[np.bool_]
    ) -> NDArray[np.int64]:
        """The patients' ``counted`` documents by type, then in the order of their indexing.

        Unlike the order of the numbers, this one does not depend on where segments end.
        """
        wanted = np.zeros(len(self.patient_ids), bool)
        wanted[patients] = True
        numbers = np.flatnonzero(wanted[self.patients] & counted)
        return numbers[np.argsort(self.types.places[numbers], kind="stable")]

    def labels(self, column: str) -> Labels:
        """A column of text of ``DOCUMENTS``, other than ``note_id`` and ``text``."""
        return Labels.of([segment.detail(column) for segment in self.segments])

    def table(self, numbers: NDArray[np.integer], columns: Collection[str]) -> pa.Table:
        """These documents, whose numbers must ascend."""
        shares = np.split(numbers, np.searchsorted(numbers, self.starts[1:]))
        tasks = [number for number, share in enumerate(shares) if len(share)]
        parts = map_tasks(
            lambda n: self.segments[n].documents(shares[n] - self.starts[n], columns), tasks
        )
        empty = pa.Table.from_batches([], pa.schema(map(DOCUMENTS.field, columns)))
        return pa.concat_tables([empty, *parts], promote_options="default")

    def read(
        self, numbers: ArrayLike, columns: Collection[str] = DOCUMENTS.names
    ) -> "pd.DataFrame":
        """These documents, in ascending order, labelled by their numbers."""
        wanted = np.unique(np.asarray(numbers, np.int64))
        return as_frame(self.table(wanted, columns)).set_axis(wanted)

    def find_patients(self, patient_ids: Sequence[str]) -> NDArray[np.int64]:
        """The number of each patient, or -1 for one who is not in the index. 123.0 is 123."""
        known = Strings.from_arrow(self.patient_ids)
        places, found = known.locate(Strings.of(patient_ids))
        if not found.all():
            import pandas as pd

            from hkgdb.loaders.records.ids import optional_ids

            standard = optional_ids(pd.Series(patient_ids, dtype="str")).fillna("")
            others, also = known.locate(Strings.of(standard))
            places, found = np.where(found, places, others), found | also
        return np.where(found, places, -1)

    def record(self, patient_id: str) -> "pd.DataFrame":
        """One patient's documents, the earliest first."""
        if (patient := self.find_patients([patient_id])[0]) < 0:
            raise NotFoundError(f"The index {self.name!r} has no patient with that id.")
        return self.read(np.flatnonzero(self.patients == patient)).sort_values(["date", "note_id"])

    @cached_property
    def _patients(self) -> Labels:
        return self.labels("patient_id")


def open_index(name: str) -> Index:
    """The index as it stands. Opening it again is free until it changes."""
    while True:
        manifest = read_manifest(name)
        try:
            return cast(Index, kept_open(Index, name, index_folder(name), manifest))
        except StoreError:
            if read_manifest(name) == manifest:  # Else a writer has just deleted a segment.
                raise


def open_segments(folder: Path, manifest: Manifest) -> list[Segment]:
    segments = [Segment(folder, name) for name in manifest.segments]
    if sizes_of(segments) != (manifest.documents, manifest.tokens):
        raise damaged(folder / MANIFEST)
    return segments


def sizes_of(segments: Sequence[Segment]) -> tuple[int, int]:
    """How many documents and tokens they hold."""
    tokens = (int(segment.postings.occurrence_starts[-1]) for segment in segments)
    return sum(map(len, segments)), sum(tokens)


def _reopened(name: str, folder: Path, manifest: Manifest) -> Any:
    try:
        return kept_open(Index, name, folder, manifest)
    except StoreError:
        with suppress(FileNotFoundError):
            if manifest_in(folder) == manifest:
                raise
        raise StoreError(
            f"A worker finds another state of the index {name!r}. If it has just been changed, run "
            f"the command again. If not, the workers see a copy of {folder}: share the folder."
        ) from None


def per_index(derive: Callable[[Index], Derived]) -> Callable[[Index], Derived]:
    """Work ``derive`` out once for each open index. Its result must not refer to the index."""
    known: WeakKeyDictionary[Index, Derived] = WeakKeyDictionary()

    def cached(index: Index) -> Derived:
        if index not in known:
            known[index] = derive(index)
        return known[index]

    return cached
