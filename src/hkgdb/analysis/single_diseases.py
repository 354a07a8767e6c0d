"""Intervals and p-values for noisy-OR's edges where records have one disease each.

No record then shows the leak alone, so the data cannot fix it. They do bound it: it is at least 0,
and at most the symptom's rate in any group of records. So a disease's importance is at most its
own rate, and at least its excess over a group without it. An interval spans both bounds.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from hkgdb.analysis.discoveries import LEVEL
from hkgdb.analysis.profile_likelihood import HALF_A_RECORD, Profile, Sample
from hkgdb.core.arrays import Floats, Integers
from hkgdb.core.records import column_counts
from hkgdb.models.absence import weighed
from hkgdb.models.counting import cooccurrences, pairs_of, values_at, with_values

LEAST_SHARE = 0.95  # Of records with exactly one disease. The few others say little of the leak.
_BASELINES = 20


@dataclass(frozen=True, eq=False)
class SingleDiseases:
    """The records that have exactly one disease.

    diseases:
        By record and disease. The rows of other records are empty.
    covariates:
        By disease and age bracket or sex, the number of those records.
    """

    diseases: csr_array
    covariates: Integers
    silence: float

    @classmethod
    def among(cls, inputs: csr_array, diseases: int, silence: float) -> "SingleDiseases | None":
        """None unless they are nearly all the records."""
        ill = inputs[:, :diseases]
        sizes = np.diff(ill.indptr)
        if np.mean(sizes == 1) < LEAST_SHARE or diseases == 1:
            return None
        single = with_values(ill, np.repeat(sizes == 1, sizes))
        return cls(single, cooccurrences(single, inputs[:, diseases:]).toarray(), silence)

    def bounds_and_p_values(
        self, mentions: csr_array, exclusions: csr_array, hazards: csr_array, inflation: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """For the edges among ``hazards``. All three matrices have a row per symptom.

        The group without the disease is all other records, or the one of the commonest diseases
        that has the symptom least. Each of the two gets half of the chance of error.
        """
        from scipy.special import betaincinv

        records, count = column_counts(self.diseases), self.diseases.shape[1]
        symptoms, diseases = pairs_of(hazards[:, :count])
        having, excluding = (m.astype(np.int32) @ self.diseases for m in (mentions, exclusions))
        effects = hazards[:, count:].toarray()[symptoms]

        def totals(chosen: Integers) -> Floats:
            counts = [values_at(m, (symptoms, chosen)) for m in (having, excluding)]
            return np.array([records[chosen], *counts, (self.covariates[chosen] * effects).sum(1)])

        overall = np.broadcast_arrays(
            records.sum(),
            having.sum(axis=1)[symptoms],
            excluding.sum(axis=1)[symptoms],
            effects @ self.covariates.sum(axis=0),
        )
        common = np.argsort(-records, kind="stable")[:_BASELINES]
        events = having[:, common].toarray()
        others = weighed(records[common] - events, excluding[:, common].toarray(), self.silence)
        lowest = common[np.argmin((events + 2) / (events + others + 2), axis=1)]
        own_totals = totals(diseases)
        own, own_hazard = self._sample(own_totals)
        results = []
        for group, choices in ((overall - own_totals, 1), (totals(lowest[symptoms]), len(common))):
            sample, hazard = self._sample(group)
            profile = Profile(own_hazard - hazard, own, sample, inflation)
            results.append(profile.bounds_and_p_values(2 * choices))
        lows, _, p_values = np.swapaxes(results, 0, 1)
        high = betaincinv(own.events / inflation + 1, own.others / inflation, (1 + LEVEL) / 2)
        return lows.max(axis=0), high, p_values.min(axis=0)

    def _sample(self, totals: Floats) -> tuple[Sample, Floats]:
        """A group's records, and their hazard beyond what their age and sex account for."""
        records, having, excluding, background = totals
        counts = having, weighed(records - having, excluding, self.silence)
        sample = Sample(*np.maximum(counts, HALF_A_RECORD))
        return sample, sample.hazard - background / np.maximum(records, 1)
