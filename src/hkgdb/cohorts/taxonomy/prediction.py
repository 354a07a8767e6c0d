"""What a fitted regression says: coefficients, predictions and effects, with 95% intervals."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import expit, stdtr, stdtrit

from hkgdb.cohorts.taxonomy.design import Term, design_matrix, term_name
from hkgdb.cohorts.taxonomy.features import FEATURES
from hkgdb.core.arrays import Floats


def margin(standard_error: float | Floats, topics: int) -> Floats:
    """Half of a 95% interval. Each topic is one piece of evidence, however many runs it has."""
    return stdtrit(topics - 1, 0.975) * standard_error


@dataclass(frozen=True, eq=False)
class Predictor:
    runs: pd.DataFrame
    terms: list[Term]
    coefficients: Floats
    covariance: Floats
    topics: int

    def predict(self, features: pd.DataFrame) -> pd.DataFrame:
        """The mean ``bpref`` of every run on topics with each row of features."""
        rows = self.runs.merge(features, how="cross")
        design = design_matrix(rows, self.terms)
        logit, half = design @ self.coefficients, margin(self._errors(design), self.topics)
        return rows.assign(
            bpref=expit(logit), bpref_low=expit(logit - half), bpref_high=expit(logit + half)
        )

    def predictions(self) -> pd.DataFrame:
        """Every run by the 64 combinations of features."""
        return self.predict(pd.DataFrame(product((0, 1), repeat=len(FEATURES)), columns=FEATURES))

    def coefficient_table(self) -> pd.DataFrame:
        """On the logit scale."""
        names = pd.DataFrame({"term": list(map(term_name, self.terms))})
        tests = self._tested("estimate", self.coefficients, np.eye(len(self.terms)))
        return names.join(tests)

    def effects(self, features: pd.DataFrame) -> pd.DataFrame:
        """How far a feature or a level moves the mean prediction, with the rest held fixed.

        The mean is over these topics: one over the 64 combinations would lean on those that no
        topic has. A feature has a row for all forms together, and one for each form.
        """
        kinds = features[list(FEATURES)].value_counts().reset_index(name="topics")
        grid = self.runs.merge(kinds, how="cross")
        labels, sizes, gradients = [], [], []
        for name, level, base, form in self._contrasts():
            rows = grid if form == "all" else grid[grid["form"] == form]
            (high, up), (low, down) = (self._mean(rows.assign(**{name: v})) for v in (level, base))
            shown = name if name in FEATURES else f"{name} {level} against {base}"
            labels.append((shown, "feature" if name in FEATURES else "parameter", form, low, high))
            sizes.append(high - low)
            gradients.append(up - down)
        table = pd.DataFrame(labels, columns=["factor", "kind", "form", "without", "with"])
        slopes = np.reshape(gradients, (len(sizes), len(self.terms)))
        return table.join(self._tested("effect", np.array(sizes), slopes))

    def _contrasts(self) -> Iterator[tuple[str, str | int, str | int, str]]:
        forms = self.runs["form"].unique().tolist() if "form" in self.runs else []
        for name, level in (term[0] for term in self.terms if len(term) == 1):
            if name in FEATURES:
                yield from ((name, 1, 0, form) for form in ["all", *forms * (len(forms) > 1)])
            else:
                yield name, level, self.runs[name].unique()[0], "all"

    def _mean(self, rows: pd.DataFrame) -> tuple[float, Floats]:
        """The mean prediction, and its gradient for the delta method."""
        design = design_matrix(rows, self.terms)
        means = expit(design @ self.coefficients)
        shares = rows["topics"].to_numpy() / rows["topics"].sum()
        return float(shares @ means), shares * means * (1 - means) @ design

    def _errors(self, gradients: Floats) -> Floats:
        return np.sqrt(np.maximum((gradients @ self.covariance * gradients).sum(axis=1), 0))

    def _tested(self, name: str, estimates: Floats, gradients: Floats) -> pd.DataFrame:
        errors = self._errors(gradients)
        half = margin(errors, self.topics)
        statistic = np.abs(estimates) / np.maximum(errors, 1e-9)  # Rounding is not evidence.
        return pd.DataFrame(
            {
                name: estimates,
                f"{name}_low": estimates - half,
                f"{name}_high": estimates + half,
                "standard_error": errors,
                "p_value": 2 * stdtr(self.topics - 1, -statistic),
            }
        )
