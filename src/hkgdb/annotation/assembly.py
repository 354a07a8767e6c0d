"""Gathers pieces into records, one per id however often and wherever it occurs."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from hkgdb.annotation.marks import Marks, stacked
from hkgdb.annotation.pieces import Piece
from hkgdb.annotation.reused_ids import (
    OWN_IDS,
    check_details_agree,
    check_mentions_agree,
    check_same_patients,
)
from hkgdb.core.arrays import Booleans, Integers
from hkgdb.core.errors import InputError
from hkgdb.core.provenance import DatasetProvenance
from hkgdb.core.records import Records
from hkgdb.core.units import first_known, joined_records
from hkgdb.loaders.tables.grid import LineOf, lines_from

STORED = "the stored dataset"
MAX_MENTIONS = 2**31 - 1

_STEP = 1 << 20
_TWO_PATIENTS = f"two patients have a record with the same id. {OWN_IDS}"


@dataclass(frozen=True)
class Assembled:
    """``repeated`` counts records in more than one file; ``conflicts``, records per detail."""

    records: Records
    repeated: int = 0
    conflicts: dict[str, int] = field(default_factory=dict)
    misfiled: int = 0


class Assembly:
    """Holds per row only its details, and five bytes a mention."""

    def __init__(self, stored: Records | None = None) -> None:
        self.lines: dict[str, LineOf] = {}  # By file.
        self._pieces: list[Piece] = []
        self._sizes = np.zeros(4, np.int64)  # The rows, and the mentions of each kind.
        if stored is not None:
            none = csr_array((len(stored), 0), dtype=bool)
            matrices = stored.diseases, stored.symptoms, stored.excluded
            names = stored.disease_names, stored.symptom_names, stored.excluded_names
            marks = [Marks(m if n else none, n) for m, n in zip(matrices, names, strict=True)]
            self.add(Piece(stored.details, marks, STORED))

    def add(self, piece: Piece) -> None:
        self._pieces.append(piece)
        self._sizes += len(piece.details), *(marks.matrix.nnz for marks in piece.marks)
        if self._sizes.max() > MAX_MENTIONS:
            raise InputError(
                f"A dataset holds up to {MAX_MENTIONS:,} rows, and as many mentions of each kind. "
                "Split the patients over several datasets."
            )

    def finish(self, provenance: DatasetProvenance) -> Assembled:
        """The records, in order of first appearance, with concepts in order of name."""
        details = pd.concat((piece.details for piece in self._pieces), ignore_index=True)
        if self._pieces[0].file == STORED:
            held = len(self._pieces[0].details)
            check_same_patients(details[:held], details[held:])
        self._pieces = [replace(piece, details=piece.details[[]]) for piece in self._pieces]
        groups = _record_numbers(details["record_id"])
        diseases, symptoms, excluded = self._stacked()
        provenance = replace(provenance, records=int(groups.max(initial=-1)) + 1)
        rows = Records(
            diseases.matrix, symptoms.matrix, diseases.names, symptoms.names, details, provenance
        )
        if excluded.names:
            rows = replace(rows, excluded=excluded.matrix, excluded_names=excluded.names)
        return Assembled(rows) if provenance.records == len(rows) else self._merged(rows, groups)

    def _stacked(self) -> list[Marks]:
        kinds = list(zip(*(piece.marks for piece in self._pieces), strict=True))
        self._pieces = [replace(piece, marks=()) for piece in self._pieces]
        return [stacked(kinds.pop(0)) for _ in range(len(kinds))]  # Each is freed when it is done.

    def _merged(self, rows: Records, groups: Integers) -> Assembled:
        details, count = rows.details, rows.provenance.records
        within = self._per_row([piece.within_visits for piece in self._pieces])
        merged = first_known(details, groups, count, later=within)
        shared = np.flatnonzero(np.bincount(groups).take(groups) > 1)
        misfiled = _differing(details["patient_id"], merged["patient_id"], groups, shared)
        self._check_misfiled(misfiled)
        own = shared[~within[shared]]
        conflicts = {
            name: _among(groups[_differing(details[name], merged[name], groups, own)], count)
            for name in ("date", "age", "sex")
        }
        files = self._numbered([piece.file for piece in self._pieces])
        repeated = _repeated(groups[own], files[own], count)
        if repeated.any():
            check_details_agree(repeated, np.any(list(conflicts.values()), axis=0))
            origins = pd.DataFrame({"record": groups, "file": files, "layout": self._layouts()})
            check_mentions_agree(rows, origins[~within])
        groups[misfiled] = -1
        return Assembled(
            joined_records(rows, groups, merged),
            repeated=int(repeated.sum()),
            conflicts={name: int(found.sum()) for name, found in conflicts.items() if found.any()},
            misfiled=len(misfiled),
        )

    def _per_row(self, values: list[bool] | Integers) -> np.ndarray:
        return np.repeat(values, [len(piece.details) for piece in self._pieces])

    def _numbered(self, names: list[str]) -> Integers:
        return self._per_row(pd.Series(names).factorize()[0].astype(np.int32))

    def _layouts(self) -> Integers:
        """The stored records' columns are forgotten, and count as those of the first file."""
        first = next(piece for piece in self._pieces if piece.file != STORED)
        return self._numbered([(first if p.file == STORED else p).layout for p in self._pieces])

    def _check_misfiled(self, rows: Integers) -> None:
        """Large systems always have a few entries that are filed under another patient's visit.

        Anywhere else two patients in a record mean that its id is not unique.
        """
        for piece in self._pieces:
            own, rows = rows[rows < len(piece.details)], rows[rows >= len(piece.details)]
            rows = rows - len(piece.details)
            if len(own) and piece.layout:
                # What a worker read is Parquet, whose lines are its rows.
                line_of = self.lines.get(piece.file, lines_from(1))
                raise InputError.at(piece.file, line_of(piece.details.index[own[0]]), _TWO_PATIENTS)
            if len(own) and not piece.within_visits:
                raise InputError.at(piece.file, None, _TWO_PATIENTS)


def _record_numbers(ids: pd.Series) -> Integers:
    """By first appearance. Ids that only rise, as words or as numbers, need no hashing."""
    rising, longer = ids.array[1:] > ids.array[:-1], np.diff(ids.str.len())
    if rising.all() or np.where(longer, longer > 0, rising).all():
        return np.arange(len(ids), dtype=np.int32)
    return ids.factorize()[0].astype(np.int32)


def _repeated(groups: Integers, files: Integers, count: int) -> Booleans:
    """The records that have rows in more than one file."""
    one_file = np.empty(count, dtype=np.int32)
    one_file[groups] = files
    return _among(groups[one_file[groups] != files], count)


def _differing(stated: pd.Series, chosen: pd.Series, groups: Integers, rows: Integers) -> Integers:
    """Those of the rows that state another value than their record has. Dates go by the day."""
    found = []
    for part in np.array_split(rows[stated.notna().to_numpy()[rows]], len(rows) // _STEP + 1):
        own, other = stated.array.take(part), chosen.array.take(groups[part])
        if stated.name == "date":
            own, other = own.normalize(), other.normalize()
        found.append(part[np.asarray(own != other)])
    return np.concatenate(found)


def _among(groups: Integers, count: int) -> Booleans:
    return np.bincount(groups, minlength=count) > 0
