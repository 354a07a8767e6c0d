"""Inference in the noisy-OR network, by belief propagation."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hkgdb.compute.kernels import inner_kernel, kernel
from hkgdb.core.arrays import Floats, Integers
from hkgdb.core.graph import Graph, positions

_SWEEPS = 4
_VECTOR = 32  # A loop over a multiple of this many diseases runs wholly in vector instructions.
_LONGEST_ODDS = 1e15


@dataclass(frozen=True, eq=False)
class Network:
    """Diseases that occur independently, and cause symptoms by noisy-OR. Nothing is certain.

    A symptom's ``causes`` and their ``importances`` begin at its place in ``starts``.
    """

    diseases: list[str]
    symptoms: list[str]
    starts: Integers
    causes: Integers
    importances: Floats
    leaks: Floats
    prior_odds: Floats

    @classmethod
    def of(cls, graph: Graph) -> "Network":
        diseases, symptoms = graph.diseases["name"].tolist(), graph.symptoms["name"].tolist()
        total, counts = graph.provenance.records or 1, graph.diseases["records"].to_numpy(float)
        effects = positions(graph.edges["symptom"], symptoms)
        order = np.argsort(effects)
        return cls(
            diseases,
            symptoms,
            np.searchsorted(effects[order], np.arange(len(symptoms) + 1)),
            positions(graph.edges["disease"], diseases)[order].astype(np.uint32),
            graph.edges["importance"].to_numpy()[order].clip(0, 0.999),
            graph.symptoms["leak"].to_numpy(float).clip(1 / (total + 2), 0.999),
            (counts + 0.5) / (total - counts + 0.5),
        )

    def odds(self, records: tuple[Integers, Integers], denied: Sequence[int] = ()) -> Floats:
        """By record and disease: the odds, given that its row of symptoms is all that it has.

        Records leave out many symptoms that patients have, and do not say how many. Taking that
        to be half, a ``denied`` symptom speaks against a disease twice as strongly as one that
        is just not mentioned.
        """
        starts, count = records[0], len(self.diseases)
        odds = np.zeros((len(starts) - 1, -(-count // _VECTOR) * _VECTOR))
        odds[:, :count] = self._silent_odds
        for span in (slice(*self.starts[symptom : symptom + 2]) for symptom in denied):
            odds[:, self.causes[span]] *= 1 - self.importances[span]
        effects, messages = np.empty((2, np.diff(starts).max(initial=0), odds.shape[1]))
        edges = self.starts, self.causes, self.importances, self.leaks
        _propagate(records, edges, (effects, messages, np.empty(odds.shape[1])), odds)
        return odds[:, :count].clip(1 / _LONGEST_ODDS, _LONGEST_ODDS)

    @cached_property
    def _silent_odds(self) -> Floats:
        """Those of a record with no symptom."""
        spared = np.bincount(self.causes, np.log1p(-self.importances), len(self.diseases))
        return self.prior_odds * np.exp(spared)


@kernel
def _propagate(
    records: tuple[Integers, Integers],
    network: tuple[Integers, Integers, Floats, Floats],
    room: tuple[Floats, Floats, Floats],
    odds: Floats,
) -> None:
    """Turn each record's ``odds`` from those of a record with no symptom into its own.

    A present symptom's message to a disease is P(symptom | disease) / P(symptom | no disease),
    with its other causes at their present beliefs. It replaces the factor f of an absent one.
    """
    (starts, present), (cause_starts, causes, importances, leaks) = records, network
    effects, messages, spares = room  # The first two have a dense row for each present symptom.
    for record in range(len(odds)):
        first, count = np.int64(starts[record]), np.int64(starts[record + 1] - starts[record])
        for place in range(count):
            for disease in range(len(spares)):
                effects[place, disease] = 0
            symptom = present[first + place]
            for edge in range(cause_starts[symptom], cause_starts[symptom + 1]):
                effects[place, causes[edge]] = importances[edge]
            for disease in range(len(spares)):
                odds[record, disease] /= 1 - effects[place, disease]
                messages[place, disease] = 1
        for _ in range(_SWEEPS if count > 1 else 1):
            for place in range(count):
                for disease in range(len(spares)):
                    belief = min(odds[record, disease], 1e300)
                    chance = belief / (belief + messages[place, disease])
                    spares[disease] = 1 - chance * effects[place, disease]
                none = (1 - leaks[present[first + place]]) * _product(spares)
                for disease in range(len(spares)):
                    others = spares[disease] - none
                    old = messages[place, disease]
                    change = (others + none * effects[place, disease]) / (others * old)
                    odds[record, disease] *= change
                    messages[place, disease] = old * change


@inner_kernel
def _product(values: Floats) -> float:
    """Four products at once, since each multiplication waits for the last."""
    a = b = c = d = 1.0
    for place in range(len(values) // 4):
        a, b = a * values[4 * place], b * values[4 * place + 1]
        c, d = c * values[4 * place + 2], d * values[4 * place + 3]
    return a * b * c * d
