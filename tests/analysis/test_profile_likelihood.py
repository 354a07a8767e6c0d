import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize_scalar
from scipy.stats import norm

from hkgdb.analysis.profile_likelihood import Profile, Sample

COUNTS = st.sampled_from([0.5, 1, 3, 40, 2_000, 300_000])


def z_of(hazard, counts):
    """The root of the likelihood ratio, with the background's hazard found by SciPy."""

    def loss(*hazards):
        return sum(
            o * h - e * np.log(-np.expm1(-h)) for (e, o), h in zip(counts, hazards, strict=True)
        )

    def with_background(log):
        return loss(np.exp(log) + hazard, np.exp(log))

    best = minimize_scalar(with_background, bounds=(-30, 4), options={"xatol": 1e-10})
    return np.sqrt(2 * max(best.fun - loss(*(np.log1p(e / o) for e, o in counts)), 0))


@settings(max_examples=60)
@given(st.lists(st.tuples(COUNTS, COUNTS), min_size=2, max_size=2))
def test_bounds_and_p_values_are_those_of_the_likelihood(counts):
    counts.sort(key=lambda sample: -sample[0] / sample[1])
    own, rest = (Sample(*np.array(sample, float)[:, None]) for sample in counts)
    profile = Profile(own.hazard - rest.hazard, own, rest, np.ones(1))
    (low,), (high,), (p_value,) = profile.bounds_and_p_values()
    for bound in (high, low) if low else (high,):
        assert z_of(-np.log1p(-bound), counts) == pytest.approx(1.96, abs=0.001)
    assert p_value == pytest.approx(norm.sf(z_of(0, counts)), rel=0.001, abs=1e-300)
    assert (low > 0) == (p_value < 0.025)
