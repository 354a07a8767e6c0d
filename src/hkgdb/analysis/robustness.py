"""The tables of Chen et al.: how a graph's quality varies with the model and with the records."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hkgdb.analysis.comparison import Auprc, Comparison, compare, resampled_diseases
from hkgdb.analysis.fits import LEAD_MODEL, Fits, Variant
from hkgdb.core.arrays import Floats
from hkgdb.core.errors import InputError
from hkgdb.core.graph import Graph
from hkgdb.core.unit_choices import UNITS
from hkgdb.models.catalogue import make_estimator
from hkgdb.models.demographics import age_brackets
from hkgdb.privacy.tables import TableGate

BASELINE = "frequency"
HALVINGS = 6
SMALLEST_GROUP = 100

Row = dict[str, Any]


@dataclass(eq=False)
class Robustness:
    """Each public method gives a table, or raises ``InputError`` with why the data cannot."""

    fits: Fits
    reference: Graph
    models: list[str]
    gate: TableGate
    _comparisons: dict[Variant, Comparison] = field(default_factory=dict)
    _auprcs: dict[Variant, Auprc] = field(default_factory=dict)

    def model_scores(self) -> pd.DataFrame:
        rows = [self._model_row(Variant(model)) for model in self.models]
        return pd.DataFrame(rows).sort_values("auprc", ascending=False, ignore_index=True)

    def demographics(self) -> pd.DataFrame:
        """AUPRC with age and sex as inputs, and its difference from the same model without."""
        if self.fits.records.details[["age", "sex"]].isna().all(axis=None):
            raise InputError("The records have neither ages nor sexes.")
        models = [model for model in self.models if make_estimator(model).takes_covariates]
        return pd.DataFrame(
            self._model_row(Variant(model, True), Variant(model)) for model in models
        )

    def curves(self) -> pd.DataFrame:
        curves = {model: self._compared(Variant(model)).curve() for model in self.models}
        return pd.concat(curves, names=["model"]).reset_index(level=0).reset_index(drop=True)

    def subgroups(self) -> pd.DataFrame:
        records = self.fits.records
        groups = {"age": age_brackets(records.details), "sex": records.details["sex"]}
        rows = []
        for trait, labels in groups.items():
            sizes = pd.Series(labels).value_counts(sort=False)
            for label, shown in self.gate.sizes(labels).items():
                for model in self._quick_models if sizes[label] >= SMALLEST_GROUP else []:
                    variant = Variant(model, **{trait: label})
                    rows.append(
                        {"subgroup": label, "records": shown}
                        | self._model_row(variant, Variant(model))
                    )
        if not rows:
            raise InputError(f"No age bracket or sex has {SMALLEST_GROUP} records or more.")
        return pd.DataFrame(rows).astype({"records": "Int64"})

    def medians(self) -> pd.DataFrame:
        """Diseases and symptoms per record, by unit and age bracket."""
        tables = {unit: self._medians(unit) for unit in self._units[0]}
        return pd.concat(tables, names=["unit", "age"]).reset_index()

    def units(self) -> pd.DataFrame:
        units, obstacles = self._units
        if len(units) == 1:
            raise InputError(obstacles[-1])
        return pd.DataFrame(
            {"unit": unit, "records": self._unit_sizes[unit]}
            | self._model_row(Variant(model, unit=key), Variant(model))
            for unit, key in units.items()
            for model in self.models
        ).astype({"records": "Int64"})

    def learning_curve(self) -> pd.DataFrame:
        """AUPRC on nested random samples, each half the size of the next."""
        total = len(self.fits.records)
        sizes = [total >> n for n in range(HALVINGS, 0, -1) if total >> n >= SMALLEST_GROUP]
        if not sizes:
            raise InputError(f"There are fewer than {2 * SMALLEST_GROUP} records to sample from.")
        return pd.DataFrame(
            {"records": size or total}
            | self._model_row(Variant(model, sample=size), Variant(model))
            for model in self._quick_models
            for size in [*sizes, None]
        )

    @property
    def lead(self) -> Comparison:
        return self._compared(Variant(LEAD_MODEL))

    def _compared(self, variant: Variant) -> Comparison:
        if variant not in self._comparisons:
            self._comparisons[variant] = compare(self.fits.graph(variant), self.reference)
        return self._comparisons[variant]

    def _auprc(self, variant: Variant) -> Auprc:
        if variant not in self._auprcs:
            self._auprcs[variant] = Auprc.of(self._compared(variant), self._weights)
        return self._auprcs[variant]

    def _model_row(self, variant: Variant, against: Variant | None = None) -> Row:
        one, other = self._auprc(variant), self._auprc(against or Variant(LEAD_MODEL))
        scores = one.columns("auprc") | one.less(other).columns("difference")
        return {"model": variant.model, **scores, "chance": self._compared(variant).known.mean()}

    @property
    def _quick_models(self) -> list[str]:
        """Subgroups and samples take a dozen more fits, so the do-ratio models sit them out."""
        return [model for model in self.models if make_estimator(model).score.scale != "ratio"]

    @cached_property
    def _weights(self) -> Floats:
        return resampled_diseases(len(self.lead.diseases), self.fits.seed)

    @cached_property
    def _units(self) -> tuple[dict[str, str | None], list[str]]:
        """The units that the records support, as ``Variant.unit``, and what rules out the rest."""
        units: dict[str, str | None] = {}
        obstacles = []
        for unit in UNITS:
            key = None if unit == self.fits.records.provenance.unit else unit
            try:
                self.fits.in_unit(key)
                units[unit] = key
            except InputError as obstacle:
                obstacles.append(str(obstacle))
        return units, obstacles

    def _medians(self, unit: str) -> pd.DataFrame:
        records = self.fits.in_unit(key := self._units[0][unit])
        sizes = pd.DataFrame(
            {
                "median_diseases": np.diff(records.diseases.indptr),
                "median_symptoms": np.diff(records.symptoms.indptr),
            }
        )
        brackets = pd.Series(age_brackets(records.details))
        shown = replace(self.gate, records=records).sizes(brackets)
        if key and self.gate.closed:  # They could differ by a few from the dataset's own.
            shown[:] = pd.NA
        table = sizes.groupby(brackets, observed=True).median().loc[shown.index]
        table.insert(0, "records", shown)
        overall = sizes.median().to_frame("all").T.assign(records=self._unit_sizes[[unit]].array)
        return pd.concat([table.rename(index=str), overall])

    @cached_property
    def _unit_sizes(self) -> pd.Series:
        sizes = {unit: len(self.fits.in_unit(key)) for unit, key in self._units[0].items()}
        return self.gate.apart(pd.Series(sizes))
