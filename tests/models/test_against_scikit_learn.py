"""Each learner beside a plain scikit-learn version that sees every record."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.stats import spearmanr
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, PredefinedSplit, cross_val_score
from sklearn.naive_bayes import BernoulliNB, GaussianNB
from sklearn.svm import LinearSVC

from benchmarks.peers import scikit_learn as peers
from hkgdb import InputError
from hkgdb.models.auroc import aurocs
from hkgdb.models.causal import Causal
from hkgdb.models.causal_forest import CausalForest
from hkgdb.models.causal_logistic import CausalLogistic
from hkgdb.models.causal_naive_bayes import CausalNaiveBayes
from hkgdb.models.demographics import covariates
from hkgdb.models.frequency import Frequency
from hkgdb.models.logistic import Logistic
from hkgdb.models.logistic_search import tuned_regressions
from hkgdb.models.naive_bayes import NaiveBayes
from hkgdb.models.patterns import Patterns
from hkgdb.models.search import LOG_GRID, fold_numbers, split

FOLDS = PredefinedSplit(fold_numbers(4000, 3, seed=0))
DISEASES = range(16)

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def cv_auroc(model, inputs, labels):
    return cross_val_score(model, inputs, labels, cv=FOLDS, scoring="roc_auc").mean()


def exact_logistic(penalty, c):
    solver = {"intercept_scaling": 1000} if penalty == "l1" else {"solver": "newton-cholesky"}
    return peers.logistic(penalty, c, tol=1e-8, max_iter=1000, **solver)


@given(st.integers(0, 10**6), st.sampled_from([1e-9, 1, 1e9]), st.integers(1, 200))
def test_auroc(seed, scale, levels):
    random = np.random.default_rng(seed)
    inputs, labels = random.random((200, 7)) < 0.4, np.arange(200) < random.integers(1, 200)
    weights = scale * random.integers(levels, size=7) ** 3.0
    patterns = Patterns.of(csr_array(inputs), csr_array(labels[:, None]))
    assert aurocs((patterns.matrix @ weights)[None], patterns, 0) == pytest.approx(
        [roc_auc_score(labels, csr_array(inputs) @ weights)], abs=1e-12
    )


def test_frequency(xy):
    diseases, symptoms = xy
    expected = [symptoms[having].mean(axis=0) for having in diseases.T]
    assert Frequency().fit(*xy).importances_ == pytest.approx(np.array(expected))


def test_naive_bayes(xy):
    diseases, symptoms = xy
    model = NaiveBayes().fit(*xy)
    for disease in (0, 15):
        labels = diseases[:, disease]
        search = GridSearchCV(BernoulliNB(), {"alpha": LOG_GRID}, cv=FOLDS, scoring="roc_auc")
        without, given = search.fit(symptoms, labels).best_estimator_.feature_log_prob_
        assert model.smoothing_[disease] == search.best_params_["alpha"]
        assert model.cv_auroc_[disease] == pytest.approx(search.best_score_)
        kept = symptoms[labels].sum(axis=0) >= 5
        assert model.importances_[disease] == pytest.approx((given - without) * kept)


def test_causal_naive_bayes(small_records, xy):
    extra = covariates(small_records.details).toarray()
    inputs, model = np.hstack([xy[0], extra]), CausalNaiveBayes().fit(*xy, extra)
    for symptom in (0, 11):
        search = GridSearchCV(BernoulliNB(), {"alpha": LOG_GRID}, cv=FOLDS, scoring="roc_auc")
        search.fit(inputs, xy[1][:, symptom])
        assert model.smoothing_[symptom] == search.best_params_["alpha"]
        expected = peers.do_ratios(search.predict_proba, inputs, DISEASES)
        assert model.importances_[:, symptom] == pytest.approx(expected)


def test_logistic(xy):
    diseases, symptoms = xy
    model = Logistic().fit(*xy)
    for disease in (0, 15):
        labels = diseases[:, disease]
        scores = {c: cv_auroc(exact_logistic("l1", c), symptoms, labels) for c in LOG_GRID}
        assert scores[model.c_[disease]] == pytest.approx(max(scores.values()), abs=2e-4)
        assert model.cv_auroc_[disease] == pytest.approx(max(scores.values()), abs=5e-4)
        weights = exact_logistic("l1", model.c_[disease]).fit(symptoms, labels).coef_[0]
        assert model.importances_[disease] == pytest.approx(np.maximum(weights, 0), abs=1e-3)
        assert ((model.importances_[disease] > 0) == (weights > 0)).all()


def test_causal_logistic_chooses_as_well(xy):
    diseases, symptoms = xy
    model = CausalLogistic().fit(*xy)
    grid = [(penalty, c) for penalty in ("l1", "l2") for c in LOG_GRID]
    scores = {s: cv_auroc(exact_logistic(*s), diseases, symptoms[:, 5]) for s in grid}
    assert scores[model.penalty_[5], model.c_[5]] == pytest.approx(max(scores.values()), abs=2e-4)


@pytest.mark.parametrize("penalty", ["l1", "l2"])
@pytest.mark.parametrize("c", [0.01, 0.3, 10])
def test_causal_logistic(small_records, xy, penalty, c):
    extra = covariates(small_records.details).toarray()
    inputs = np.hstack([xy[0], extra])
    model = CausalLogistic([penalty], [c]).fit(*xy, extra)
    oracle = exact_logistic(penalty, c).fit(inputs, xy[1][:, 2])
    expected = peers.do_ratios(oracle.predict_proba, inputs, DISEASES)
    assert model.importances_[:, 2] == pytest.approx(expected, rel=1e-3)


def test_logistic_where_the_classes_separate(xy):
    diseases, symptoms = xy
    symptoms[:, 0] = diseases[:, 0]
    weights = exact_logistic("l1", 10).fit(symptoms, diseases[:, 0]).coef_[0]
    assert Logistic([10]).fit(*xy).importances_[0, 0] == pytest.approx(weights[0], rel=0.01)


@pytest.mark.parametrize("model", [NaiveBayes, Logistic])
def test_an_edge_needs_five_cooccurrences(model):
    disease = np.arange(300)[:, None] < 30
    symptoms = np.arange(300)[:, None] < [4, 5]
    settings = {"cs": [10]} if model is Logistic else {}
    assert (model(**settings).fit(disease, symptoms).importances_ > 0).tolist() == [[False, True]]


@pytest.mark.parametrize(("depth", "leaf"), [(3, 10), (64, 10), (64, 60)])
def test_the_forest_is_as_close_to_scikit_learns_as_another_seed_is(xy, depth, leaf):
    diseases, symptoms = xy[0], xy[1][:, :4]
    rows, counts = np.unique(diseases, axis=0, return_counts=True)

    def theirs(seed):
        forest = RandomForestClassifier(
            40, max_depth=depth, min_samples_leaf=leaf, random_state=seed
        )
        ratios = []
        for labels in symptoms.T:
            forest.fit(diseases, labels)
            changed = np.array([[rows | one, rows & ~one] for one in np.eye(16, dtype=bool)])
            means = forest.predict_proba(changed.reshape(-1, 16))[:, 1].reshape(16, 2, -1) @ counts
            ratios.append(means[:, 0] / means[:, 1])
        return np.ravel(ratios, order="F")

    first, second = theirs(0), theirs(1)
    ours = [
        CausalForest([depth], [leaf], 40, 1, seed=seed).fit(diseases, symptoms).importances_.ravel()
        for seed in range(4)
    ]
    pairs = [(mine, other) for mine in ours for other in (first, second)]
    assert np.mean([spearmanr(*pair)[0] for pair in pairs]) > spearmanr(first, second)[0] - 0.03
    distance = np.mean([np.abs(np.log(mine / other)).mean() for mine, other in pairs])
    assert distance < 1.4 * np.abs(np.log(first / second)).mean()


@pytest.mark.parametrize("depth", [1, 2, 64])
def test_a_deep_forest_cut_at_a_depth_scores_like_one_grown_to_it(xy, depth):
    diseases, labels = xy[0], xy[1][:, 0]
    depths, model = np.array([1, 2, 64]), CausalForest(search_trees=100)
    folds = split(csr_array(diseases), csr_array(labels[:, None]), 3, 0)
    ours = np.mean([model._aurocs(f, n, 0, depths, [200, 20]) for n, f in enumerate(folds)], axis=0)
    forest = RandomForestClassifier(100, max_depth=depth, min_samples_leaf=20, random_state=0)
    assert ours[1, depths == depth] == pytest.approx(cv_auroc(forest, diseases, labels), abs=0.01)


def test_the_forest_finds_the_depth_that_an_interaction_needs():
    diseases = np.random.default_rng(0).random((3000, 4)) < 0.5
    parity = diseases[:, :3].sum(axis=1, keepdims=True) % 2
    model = CausalForest().fit(diseases, parity)
    assert (model.max_depth_, model.cv_auroc_) == ([5], [1])


def test_sampling_records_per_tree_barely_moves_the_do_ratio(xy):
    settings = {"max_depths": [64], "min_leaves": [20], "search_trees": 1}
    sampled = CausalForest(**settings).fit(*xy).importances_
    exact = CausalForest(**settings, records_per_tree=None).fit(*xy).importances_
    assert sampled == pytest.approx(exact, rel=0.02)


def test_any_classifier_can_be_the_causal_model(xy):
    diseases, symptoms = xy[0], xy[1][:, :2]
    model = Causal(BernoulliNB(), {"alpha": [0.1, 100]}).fit(diseases, symptoms)
    ours = CausalNaiveBayes([0.1, 100]).fit(diseases, symptoms)
    assert model.importances_ == pytest.approx(ours.importances_)
    assert [setting["alpha"] for setting in model.parameters_] == ours.smoothing_.tolist()


def test_a_classifier_may_need_dense_input(xy):
    diseases, symptoms = xy[0], xy[1][:, :1]
    oracle = GaussianNB().fit(diseases, symptoms[:, 0])
    assert Causal(GaussianNB()).fit(diseases, symptoms).importances_[:, 0] == pytest.approx(
        peers.do_ratios(oracle.predict_proba, diseases, DISEASES)
    )


def test_a_classifier_without_probabilities_is_refused(xy):
    with pytest.raises(InputError, match="no probabilities"):
        Causal(LinearSVC()).fit(*xy)


@pytest.mark.parametrize("model", [CausalNaiveBayes, CausalLogistic, CausalForest])
def test_a_disease_does_not_raise_a_symptom_that_it_never_had(model):
    diseases, symptom = np.arange(2000)[:, None] < [4, 0], np.arange(2000)[:, None] >= 1990
    diseases[1000:, 1] = True
    never, always = model().fit(diseases, symptom).importances_[:, 0]
    assert never <= 1 + 1e-6 <= always + 1e-5
    assert CausalNaiveBayes([1], min_cooccurrences=0).fit(diseases, symptom).importances_[0] > 10


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_logistic_where_the_odds_exceed_single_precision():
    symptoms = np.random.default_rng(0).random((1500, 60)) < 0.5
    disease = symptoms.sum(axis=1, keepdims=True) > 30
    oracle = exact_logistic("l2", 10).fit(symptoms, disease[:, 0])
    fit = tuned_regressions(csr_array(symptoms), csr_array(disease), ["l2"], [10], 3, 0, "")
    assert oracle.intercept_ < -100
    assert fit.weights[:, 0] == pytest.approx([*oracle.intercept_, *oracle.coef_[0]], rel=0.01)
