import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from benchmarks.peers import scipy_noisy_or as peers
from hkgdb.models.demographics import covariates
from hkgdb.models.noisy_or import NoisyOr
from hkgdb.simulation.population import Population
from hkgdb.simulation.records import simulate_records
from hkgdb.simulation.truth import planted_importances, random_graph


def assert_at_scipys_optimum(diseases, symptoms, extra=None):
    model = NoisyOr().fit(diseases, symptoms, extra)
    inputs = diseases if extra is None else np.hstack([diseases, extra])
    causes = peers.with_leak(csr_array(inputs))
    failures = 1 - np.vstack([model.leaks_, model.importances_, model.covariate_importances_])
    assert ((failures >= 0) & (failures <= 1)).all()
    for labels, f in zip(symptoms.T, failures.T, strict=True):
        absent = np.where(causes.toarray(), f, 1).prod(axis=1)
        loss = -np.log(np.where(labels, 1 - absent, absent)).sum()
        assert loss <= peers.noisy_or(causes[labels], causes.sum(axis=0))[1] + 1e-6
    return model


def test_it_reaches_scipys_optimum(xy):
    diseases, symptoms = xy
    model = assert_at_scipys_optimum(diseases, symptoms)
    causes = peers.with_leak(csr_array(diseases))
    t, _ = peers.noisy_or(causes[symptoms[:, 0]], causes.sum(axis=0))
    assert [model.leaks_[0], *model.importances_[:, 0]] == pytest.approx(-np.expm1(-t), abs=1e-5)


def test_it_reaches_the_optimum_with_covariates_that_add_up_to_the_leak(small_records, xy):
    assert_at_scipys_optimum(*xy, covariates(small_records.details).toarray())


def test_it_reaches_the_optimum_on_dense_records():
    records = simulate_records(random_graph(40, 6, 0, 0.1), Population(1500, None, 12))
    assert_at_scipys_optimum(records.diseases.toarray(), records.symptoms.toarray())


@given(st.integers(0, 10**6), st.integers(1, 40), st.floats(0.05, 0.95), st.floats(0.05, 0.95))
def test_it_reaches_the_optimum_on_any_tiny_table(seed, size, disease_rate, symptom_rate):
    random = np.random.default_rng(seed)
    assert_at_scipys_optimum(
        random.random((size, 6)) < disease_rate, random.random((size, 2)) < symptom_rate
    )


def test_one_disease_has_the_closed_form():
    diseases = np.repeat([[1], [1], [0], [0]], [60, 40, 20, 80], axis=0)
    symptoms = np.repeat([[1], [0], [1], [0]], [60, 40, 20, 80], axis=0)
    model = NoisyOr().fit(diseases, symptoms)
    assert model.leaks_ == pytest.approx([0.2], abs=1e-6)
    assert model.importances_[0] == pytest.approx([1 - 0.4 / 0.8], abs=1e-6)


def test_it_recovers_planted_parameters():
    truth = random_graph(20, 40)
    records = simulate_records(truth, Population(100_000, age_effect=0))
    model = NoisyOr().fit(records.diseases, records.symptoms)
    assert model.importances_ == pytest.approx(planted_importances(truth), abs=0.04)
    assert model.leaks_ == pytest.approx(truth.symptoms["leak"].to_numpy(), abs=0.005)


def test_a_symptom_in_every_record_is_all_leak(xy):
    model = NoisyOr().fit(xy[0], np.ones((len(xy[0]), 1)))
    assert model.leaks_ == [1]
    assert not model.importances_.any()


def test_a_disease_that_always_has_its_symptom_has_importance_one(xy):
    model = NoisyOr().fit(xy[0], xy[0][:, [3]])
    assert model.importances_[:, 0].tolist() == np.eye(16)[3].tolist()
    assert model.leaks_ == [0]


def test_identical_diseases_share_their_effect(xy):
    diseases, symptoms = xy
    alone = NoisyOr().fit(diseases, symptoms).importances_[0]
    twins = NoisyOr().fit(np.hstack([diseases, diseases[:, [0]]]), symptoms).importances_
    assert twins[0].tolist() == twins[-1].tolist()
    assert 1 - (1 - twins[0]) ** 2 == pytest.approx(alone, abs=1e-5)


def test_a_disease_in_every_record_explains_nothing(xy):
    diseases, symptoms = xy
    model = NoisyOr().fit(np.hstack([diseases, np.ones((len(diseases), 1))]), symptoms)
    assert not model.importances_[-1].any()
    assert model.leaks_ == pytest.approx(NoisyOr().fit(*xy).leaks_, abs=1e-5)


def test_a_covariate_takes_over_a_confounded_edge():
    random = np.random.default_rng(0)
    old = random.random((20_000, 1)) < 0.5
    disease, symptom = random.random((2, 20_000, 1)) < np.where(old, 0.5, 0.05)
    assert NoisyOr().fit(disease, symptom).importances_[0, 0] > 0.25
    adjusted = NoisyOr().fit(disease, symptom, old)
    assert adjusted.importances_[0, 0] < 0.03
    assert adjusted.symptom_columns()["leak"] == pytest.approx([0.275], abs=0.01)


def test_an_unfinished_fit_is_reported(xy, caplog):
    NoisyOr(max_sweeps=1).fit(*xy)
    assert "had not converged" in caplog.text


def test_overlapping_diseases_take_few_sweeps(caplog):
    records = simulate_records(random_graph(60, 10, 0, 0.1), Population(3000, None, 20))
    NoisyOr(max_sweeps=80).fit(records.diseases, records.symptoms)
    assert "converged" not in caplog.text
