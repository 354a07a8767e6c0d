"""The graphs of a study, each fitted once and kept for the next run."""

import hashlib
import shutil
from dataclasses import astuple, dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from hkgdb.core.graph import Graph
from hkgdb.core.provenance import SOFTWARE
from hkgdb.core.records import Records
from hkgdb.core.shelves import SUFFIX
from hkgdb.core.units import GAP_DAYS, regroup
from hkgdb.core.workspace import read_graph_file, write_graph_file
from hkgdb.models.filters import Filters
from hkgdb.models.learning import learn_graph


@dataclass(frozen=True)
class Variant:
    """A model, and the records that it sees. ``sample`` is a number of them, drawn at random."""

    model: str
    demographics: bool = False
    age: str | None = None
    sex: str | None = None
    unit: str | None = None
    sample: int | None = None

    def graph_name(self, dataset: str) -> str:
        model, demographics, *rest = astuple(self)
        words = ["study", model, dataset, "demographics" * demographics, *rest]
        return "_".join(str(word).replace(" ", "_") for word in words if word)


@dataclass(eq=False)
class Fits:
    """Every graph covers all the concepts of ``records``, so that their scores compare.

    ``finest`` are the same records before they were grouped into the dataset's unit.
    """

    records: Records
    finest: Records
    folder: Path
    seed: int = 0
    gap_days: int = GAP_DAYS
    used: dict[Variant, Path] = field(default_factory=dict)
    fitted: int = 0
    _units: dict[str, Records] = field(default_factory=dict)

    def graph(self, variant: Variant) -> Graph:
        gap = self.gap_days if variant.unit == "episode" else None
        key = hashlib.sha256(repr((variant, self.seed, gap)).encode()).hexdigest()[:24]
        path = self._shelf / (key + SUFFIX)
        if not path.exists():
            write_graph_file(self._fit(variant), path)
            self.fitted += 1
        self.used[variant] = path
        return read_graph_file(path)

    def in_unit(self, unit: str | None) -> Records:
        if unit is None:
            return self.records
        if unit not in self._units:
            self._units[unit] = regroup(self.finest, unit, self.gap_days)
        return self._units[unit]

    def _fit(self, variant: Variant) -> Graph:
        records = self.in_unit(variant.unit)
        if variant.sample:
            shuffled = np.random.default_rng(self.seed).permutation(len(records))
            records = records.take(np.sort(shuffled[: variant.sample]))
        graph = learn_graph(
            records,
            variant.model,
            filters=Filters.keeping_all_concepts(variant.age, variant.sex),
            demographics=variant.demographics,
            seed=self.seed,
        )
        return replace(graph, name=variant.graph_name(records.provenance.name))

    @cached_property
    def _shelf(self) -> Path:
        """The fits of exactly these records. Those of the dataset's earlier states are removed."""
        shelf = self.folder / _digest(self.records, self.finest)
        for stale in set(self.folder.glob("*")) - {shelf}:
            shutil.rmtree(stale, ignore_errors=True)
        return shelf


def _digest(*versions: Records) -> str:
    digest = hashlib.sha256(SOFTWARE.encode())
    for records in dict.fromkeys(versions):
        digest.update(
            repr((records.disease_names, records.symptom_names, records.provenance)).encode()
        )
        for matrix in (records.diseases, records.symptoms):
            digest.update(matrix.indptr.tobytes() + matrix.indices.tobytes())
        details = records.details.drop(columns="record_id")
        digest.update(pd.util.hash_pandas_object(details, index=False).to_numpy().tobytes())
    return digest.hexdigest()[:24]
