"""The profile likelihood of a difference in hazard between two binomial samples.

Unlike a standard error it keeps its skew, so it holds for a handful of events, and at 0 and 1.
"""

from dataclasses import dataclass

import numpy as np

from hkgdb.analysis.discoveries import critical_z, normal_p_values
from hkgdb.core.arrays import Floats

HALF_A_RECORD = 0.5  # What stands in for a count of none.
_MOST_STEPS = 50
_FURTHEST = 1 - 2**-30  # Of the force at which a hazard is infinite.
_TOLERANCE = 1e-7  # In standard errors.


@dataclass(frozen=True)
class Sample:
    """Binomial counts of records with and without the symptom, one pair per edge."""

    events: Floats
    others: Floats

    @property
    def hazard(self) -> Floats:
        return np.log1p(self.events / self.others)

    def pulled(self, force: Floats) -> tuple[Floats, Floats]:
        """Where the log-likelihood has slope ``force``: the change in hazard, and the loss."""
        odds, best = self.events / (self.others + force), self.events / self.others
        change = np.log1p(odds) - np.log1p(best)
        return change, (self.events + self.others) * change - self.events * np.log(odds / best)

    def give(self, force: Floats) -> Floats:
        """How fast the hazard falls as ``force`` rises."""
        return self.events / (self.others + force) / (self.events + self.others + force)


@dataclass(frozen=True)
class Profile:
    """The likelihood of each edge's hazard, with the symptom's background rate free."""

    hazard: Floats
    exposed: Sample
    unexposed: Sample
    inflation: Floats

    def bounds_and_p_values(self, choices: int = 1) -> tuple[Floats, Floats, Floats]:
        """The interval of each importance, and its one-sided p-value.

        Both allow, by Bonferroni's rule, for this comparison being the best of so many ``choices``.
        """
        critical = critical_z(choices)
        low = self._bound(self.unexposed.others, critical)
        high = self._bound(-self.exposed.others, critical)
        p_values = np.minimum(choices * normal_p_values(self._at(self._null_force())[1]), 1)
        return -np.expm1(-np.maximum(low, 0)), -np.expm1(-high), p_values

    def _at(self, force: Floats) -> tuple[Floats, Floats]:
        """The hazard, which falls as the Lagrange multiplier ``force`` rises, and its |z|."""
        own, own_loss = self.exposed.pulled(force)
        rest, rest_loss = self.unexposed.pulled(-force)
        statistic = 2 * np.maximum(own_loss + rest_loss, 0) / self.inflation
        return self.hazard + own - rest, np.sqrt(statistic)

    def _null_force(self) -> Floats:
        """The force that brings a positive hazard to 0. It is the root of a quadratic."""
        own, rest = self.exposed, self.unexposed
        # With n = events + others: (n1 + force) (o2 - force) = ratio (o1 + force) (n2 - force)
        n1, o1, n2, o2 = own.events + own.others, own.others, rest.events + rest.others, rest.others
        ratio = np.exp(own.hazard - rest.hazard - np.maximum(self.hazard, 0))
        a, b, c = ratio - 1, o2 - n1 - ratio * (n2 - o1), n1 * o2 - ratio * o1 * n2
        root = np.sqrt(np.maximum(b * b - 4 * a * c, 0))
        force = 2 * c / np.maximum(root - b, 1e-300)
        return force.clip(0, o2 * _FURTHEST) * (self.hazard > 0)

    def _bound(self, limit: Floats, z: float) -> Floats:
        """The hazard with this ``z``, by Newton's method on the force's share of its ``limit``.

        A step that would leave the shares which are still possible halves them instead.
        """
        low, high = np.zeros_like(limit), np.full_like(limit, _FURTHEST)
        slope = np.abs(limit) * np.sqrt(self._give(low) / self.inflation)
        share = -np.expm1(-z / slope) * _FURTHEST
        for _ in range(_MOST_STEPS):
            hazard, reached = self._at(share * limit)
            low, high = np.where(reached < z, share, low), np.where(reached < z, high, share)
            going = (np.abs(reached - z) > _TOLERANCE) & (high - low > 1 - _FURTHEST)
            if not going.any():
                break
            slope = share * limit**2 * self._give(share * limit) / self.inflation
            newton = share + (z - reached) * reached / slope
            better = np.where((low < newton) & (newton < high), newton, (low + high) / 2)
            share = np.where(going, better, share)
        return hazard

    def _give(self, force: Floats) -> Floats:
        return self.exposed.give(force) + self.unexposed.give(-force)
