"""What holds for every learner."""

import numpy as np
import pytest
from scipy.sparse import coo_matrix, csc_array
from sklearn.base import clone

from hkgdb import InputError, NotFoundError
from hkgdb.models.catalogue import MODELS, make_estimator

every_model = pytest.mark.parametrize("name", MODELS)


def quick(name, seed=0):
    model = make_estimator(name, seed)
    return model.set_params(trees=10, search_trees=2) if name == "causal_forest" else model


@every_model
def test_clone_and_parameters(name):
    model = make_estimator(name, seed=7)
    assert model.name == name
    assert clone(model).get_params() == model.get_params()
    assert not hasattr(model, "importances_")
    with pytest.raises(NotFoundError, match="colour"):
        model.set_params(colour=1)


@every_model
def test_neither_the_matrix_format_nor_the_cores_change_the_result(name, xy, monkeypatch):
    diseases, symptoms = xy[0][:1000], np.tile(xy[1][:1000], 2)
    expected = quick(name).fit(diseases, symptoms).importances_
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    again = quick(name).fit(coo_matrix(diseases * 1.0), csc_array(symptoms * 1)).importances_
    assert expected.shape == (16, 24)
    assert again.tolist() == expected.tolist()


@every_model
@pytest.mark.filterwarnings("error")
def test_degenerate_columns_give_finite_scores(name, xy, caplog):
    def awkward(matrix):
        single = np.arange(600) == 0
        return np.column_stack(
            [xy[0][:600, [0, 0]], matrix[:600, 1:4], single, np.ones(600), 0 * single]
        )

    importances = quick(name).fit(awkward(xy[0]), awkward(xy[1])).importances_
    assert np.isfinite(importances).all()
    assert importances[0, 0] > importances[2:5, 0].max()
    assert "converged" not in caplog.text


def test_another_seed_grows_another_forest(xy):
    first, second = (quick("causal_forest", seed).fit(*xy).importances_ for seed in (1, 2))
    assert (first != second).any()


@pytest.mark.parametrize(
    ("diseases", "message"),
    [
        ([[2], [0]], "other than 0 and 1"),
        ([[np.nan], [0]], "other than 0 and 1"),
        ([1, 0], "shape"),
        ([[1], [0], [1]], "shape"),
        (np.zeros((2, 0)), "shape"),
    ],
)
def test_bad_matrices_are_refused(diseases, message):
    with pytest.raises(InputError, match=message):
        make_estimator("noisy_or").fit(diseases, [[1], [0]])


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("logistic", {"cs": []}),
        ("logistic", {"folds": 1}),
        ("naive_bayes", {"smoothings": [0]}),
        ("causal_logistic", {"penalties": ["l3"]}),
        ("causal_forest", {"trees": 0}),
        ("causal_forest", {"min_leaves": [0]}),
    ],
)
def test_bad_settings_are_refused(name, settings, xy):
    with pytest.raises(InputError, match=next(iter(settings))):
        make_estimator(name).set_params(**settings).fit(*xy)


def test_a_stored_zero_is_no_mention_and_the_input_is_left_alone():
    diseases = csc_array(np.ones((2, 1))).tocsr()
    diseases.data[1] = 0
    assert make_estimator("frequency").fit(diseases, [[1], [0]]).importances_ == [[1]]
    assert diseases.nnz == 2
