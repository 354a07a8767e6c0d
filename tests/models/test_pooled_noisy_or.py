import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays

from hkgdb.models.noisy_or import NoisyOr
from hkgdb.models.pooled_noisy_or import PooledNoisyOr
from tests.analysis.populations import simulated

PLAIN = {"frequency_share": 0, "pooling": 0, "prior_records": 0, "crowding": 0}


def test_with_every_step_off_it_is_noisy_or():
    _, records = simulated(3_000, 10, 20)
    models = PooledNoisyOr(**PLAIN), NoisyOr()
    pooled, plain = (model.fit(records.diseases, records.symptoms).importances_ for model in models)
    assert pooled == pytest.approx(plain)


def test_a_symptom_borrows_from_the_one_with_the_same_causes():
    diseases = np.repeat(np.eye(3), 100, axis=0)
    half = np.arange(300) % 2
    alike, other = diseases[:, 0] + diseases[:, 1], diseases[:, 2]
    symptoms = np.column_stack([alike * half, diseases[:, 0] * half, other * half])
    pooled = PooledNoisyOr(**PLAIN | {"pooling": 0.2}).fit(diseases, symptoms).importances_
    assert pooled[1:, 1] == pytest.approx([0.2**2 * 0.5, 0], abs=1e-4)


def test_of_two_equal_rates_the_one_in_crowded_records_ranks_higher():
    third = np.arange(3000) % 3
    ill = np.arange(3000) < 900
    symptoms = np.column_stack([third == 0, third == 1, third == 1]) & ill[:, None]
    alone, accompanied, _ = PooledNoisyOr().fit(ill[:, None], symptoms).importances_[0]
    assert accompanied > 2 * alone


@given(diseases=arrays(bool, (12, 3)), symptoms=arrays(bool, (12, 4)))
def test_importances_stay_between_0_and_1(diseases, symptoms):
    importances = PooledNoisyOr().fit(diseases, symptoms).importances_
    assert ((importances >= 0) & (importances <= 1)).all()
