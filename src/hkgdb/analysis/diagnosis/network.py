"""Inference in the noisy-OR network, by belief propagation."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from hkgdb.analysis.edge_matrices import edge_matrix
from hkgdb.compute.kernels import kernel
from hkgdb.core.arrays import Floats, Integers
from hkgdb.core.graph import Graph
from hkgdb.models.counting import rows_of

_SWEEPS = 4
_VECTOR = 32  # A loop over a multiple of this many diseases runs wholly in vector instructions.
_LONGEST_ODDS = 1e15


@dataclass(frozen=True, eq=False)
class Network:
    """Diseases that occur independently, and cause symptoms by noisy-OR. Nothing is certain."""

    diseases: list[str]
    symptoms: list[str]
    importances: csr_array
    leaks: Floats
    prior_odds: Floats

    @classmethod
    def of(cls, graph: Graph) -> "Network":
        diseases, symptoms = graph.diseases["name"].tolist(), graph.symptoms["name"].tolist()
        total, counts = graph.provenance.records or 1, graph.diseases["records"].to_numpy(float)
        return cls(
            diseases,
            symptoms,
            edge_matrix(
                graph,
                graph.edges["importance"].to_numpy().clip(0, 0.999),
                pd.Index(diseases),
                pd.Index(symptoms),
            ),
            graph.symptoms["leak"].to_numpy(float).clip(1 / (total + 2), 0.999),
            (counts + 0.5) / (total - counts + 0.5),
        )

    def odds(self, records: csr_array, denied: Integers | None = None) -> Floats:
        """By record and disease: the odds, given that the record has exactly these symptoms.

        Records leave out many symptoms that patients have, and do not say how many. Taking that
        to be half, a ``denied`` symptom speaks against a disease twice as strongly as one that
        is just not mentioned.
        """
        silent, causes = self._silent_odds, self._causes
        if denied is not None:
            silent = silent * np.exp((-causes[denied]).log1p().sum(axis=0))
        longest = np.diff(records.indptr).max(initial=0)
        width = -(-len(silent) // _VECTOR) * _VECTOR
        odds = np.zeros((records.shape[0], width))
        odds[:, : len(silent)] = silent
        room = np.zeros((longest, width)), np.empty((longest, width)), np.empty(width)
        _propagate(*rows_of(records), *rows_of(causes), causes.data, self.leaks, *room, odds)
        return odds[:, : len(silent)].clip(1 / _LONGEST_ODDS, _LONGEST_ODDS)

    @cached_property
    def _silent_odds(self) -> Floats:
        """Those of a record with no symptom."""
        return self.prior_odds * np.exp((-self.importances).log1p().sum(axis=1))

    @cached_property
    def _causes(self) -> csr_array:
        return csr_array(self.importances.T)


@kernel
def _propagate(
    starts: Integers,
    present: Integers,
    cause_starts: Integers,
    causes: Integers,
    importances: Floats,
    leaks: Floats,
    effects: Floats,
    messages: Floats,
    spares: Floats,
    odds: Floats,
) -> None:
    """Turn each record's ``odds`` from those of a record with no symptom into its own.

    A present symptom's message to a disease is P(symptom | disease) / P(symptom | no disease),
    with its other causes at their present beliefs. It replaces the factor f of an absent one.
    ``effects`` and ``messages`` are room for a dense row for each of a record's symptoms.
    """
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
                a, b, c, d = 1 - leaks[present[first + place]], 1.0, 1.0, 1.0
                for disease in range(len(spares) // 4):  # Four products at once hide their delay.
                    a, b = a * spares[4 * disease], b * spares[4 * disease + 1]
                    c, d = c * spares[4 * disease + 2], d * spares[4 * disease + 3]
                none = a * b * c * d
                for disease in range(len(spares)):
                    others = spares[disease] - none
                    old = messages[place, disease]
                    change = (others + none * effects[place, disease]) / (others * old)
                    odds[record, disease] *= change
                    messages[place, disease] = old * change
