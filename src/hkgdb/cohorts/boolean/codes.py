"""The codes of an index's documents, by which a prefix or a range finds them."""

import re
from bisect import bisect_left

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hkgdb.cohorts.index.reader import Index, per_index
from hkgdb.core.arrays import Integers
from hkgdb.core.arrow import as_numpy
from hkgdb.core.concepts import CONCEPT_KINDS
from hkgdb.core.entries import split_code
from hkgdb.core.errors import NotFoundError, listing
from hkgdb.core.ordered import spans_between

# The digits of these say nothing of a hierarchy, so a code is no prefix of others.
_FLAT_SYSTEMS = ("snomed", "rxnorm", "loinc", "ndc", "omop")
_RANGE = re.compile(r"([A-Z]\d[\w.]*)[-–]([A-Z]\d[\w.]*)|(\d[\d.]{1,5})[-–](\d[\d.]{1,5})")
_WILDCARDS = re.compile(r"\.X+$|[.*]")
_LAST = "\U0010ffff"


class CodeTable:
    """The distinct codes, in the order of their keys, which are the codes without their dots.

    A document has its own codes, and the ``broader`` ones that its source puts above them.
    """

    def __init__(self, index: Index) -> None:
        own, broader = index.labels("codes"), index.labels("broader")
        cells = pc.split_pattern_regex(pa.concat_arrays([own.values, broader.values]), r"[\t\n]")
        written = cells.flatten().dictionary_encode()
        split = [split_code(code) for code in written.dictionary.to_pylist()]
        keys = [(code.replace(".", ""), system) for system, code in split]
        known = sorted({key for key in keys if key[0] and key[1] not in CONCEPT_KINDS})
        numbers = {key: number for number, key in enumerate(known)}
        rows = np.array([numbers.get(key, -1) for key in keys], int)[as_numpy(written.indices)]
        self._keys, self.systems = ([key[part] for key in known] for part in (0, 1))
        self.names = {
            numbers[key]: f"{system}:{code}".lstrip(":")
            for key, (system, code) in zip(keys, split, strict=True)
            if key in numbers
        }
        self._own_cells = len(own.values)
        self._cells = _Lists(len(known), (rows, as_numpy(pc.list_parent_indices(cells))))
        above = np.where(broader.places >= 0, broader.places + self._own_cells, -1)
        every = np.arange(len(index), dtype=np.int32)
        self._documents = _Lists(len(cells), (own.places, every), (above, every))

    def matching(self, written: str, *, exact: bool) -> list[int]:
        """The codes that a code, its start or a range stands for, which must be of one system."""
        system, code = split_code(written)
        found = self._between(system, code, code)
        if exact:
            found = [place for place in found if self._keys[place] == code.replace(".", "")]
        if not found and (ends := _RANGE.fullmatch(code)):
            low, high = filter(None, ends.groups())
            if _WILDCARDS.sub("", low) > _WILDCARDS.sub("", high) + _LAST:
                raise NotFoundError("put the lower code of the range first.")
            found = self._between(system, low, high)
        if len(systems := sorted({self.systems[number] for number in found} - {""})) > 1:
            choices = " or ".join(f"'code {name}:{code}'" for name in systems)
            raise NotFoundError(
                f"{code} fits codes of several systems in the index: {listing(systems)}. "
                f"Write {choices}."
            )
        return found

    def documents(self, codes: list[int], *, exact: bool) -> tuple[Integers, Integers]:
        """Each pair of one of the codes and a document that has it, as its own if ``exact``."""
        numbers = np.array(codes, int)
        labels, cells = self._cells.of(numbers, numbers)
        kept = cells < self._own_cells if exact else slice(None)
        return self._documents.of(cells[kept], labels[kept])

    def _between(self, system: str, low: str, high: str) -> list[int]:
        first, last = _WILDCARDS.sub("", low), _WILDCARDS.sub("", high)
        places = range(bisect_left(self._keys, first), bisect_left(self._keys, last + _LAST))
        return [
            place
            for place in places
            if (self.systems[place] == system if system else _may_be(self.systems[place], low))
            and (
                self.systems[place] not in _FLAT_SYSTEMS
                or low.endswith("*")
                or self._keys[place] == first == last
            )
        ]


codes_of = per_index(CodeTable)


def _may_be(system: str, code: str) -> bool:
    """The dot tells ICD-10's E87.8 from ICD-9's E878.2."""
    if not re.match(r"E\d+\.", code) or system not in ("icd9", "icd10"):
        return True
    return (code.index(".") == 4) == (system == "icd9")


class _Lists:
    """The items of each of ``count`` rows, from pairs of arrays. The row -1 is none."""

    def __init__(self, count: int, *pairs: tuple[Integers, Integers]) -> None:
        parts = [rows[rows >= 0].astype(np.int64) << 32 | items[rows >= 0] for rows, items in pairs]
        keys = np.sort(np.concatenate(parts))
        self._bounds = np.searchsorted(keys, np.arange(count + 1) << 32)
        self._items = keys.astype(np.int32)

    def of(self, rows: Integers, labels: Integers) -> tuple[Integers, Integers]:
        """The label of each item's row, and the items."""
        if len(rows) == 1:  # As for each of thousands of codes joined by OR.
            items = self._items[self._bounds[rows[0]] : self._bounds[rows[0] + 1]]
            return labels.repeat(len(items)), items
        firsts, ends = self._bounds[rows], self._bounds[rows + 1]
        return labels.repeat(ends - firsts), self._items[spans_between(firsts, ends)]
