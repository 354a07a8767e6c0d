import numpy as np
import pytest
from statsmodels.stats.contingency_tables import StratifiedTable

import hkgdb
from tests.analysis.populations import records_of, with_copies


@pytest.fixture(scope="module")
def records():
    """Smoking's disease brings a companion; two diseases of old age are unrelated."""
    random = np.random.default_rng(0)

    def draw(chance):
        return random.random(20_000) < chance

    old, lungs = draw(0.5), draw(0.1)
    diseases = {
        "lungs": lungs,
        "companion": draw(0.03 + 0.5 * lungs),
        "joints": draw(0.01 + 0.3 * old),
        "eyes": draw(0.01 + 0.3 * old),
    }
    symptoms = {"cough": draw(0.02 + 0.6 * lungs), "falls": draw(0.01 + 0.2 * old)}
    sex = np.where(draw(0.5), "female", "male")
    patients = np.arange(20_000).astype(str)
    return records_of(diseases, symptoms, age=30 + 50 * old, sex=sex, patient_id=patients)


def test_only_the_pair_that_age_does_not_explain_is_comorbid(records):
    pair = hkgdb.learn(records).comorbidities.squeeze()
    assert (pair["disease"], pair["other"]) == ("lungs", "companion")
    table = records.details.assign(
        a=records.diseases[:, 0].toarray(), b=records.diseases[:, 1].toarray()
    )
    strata = [
        group.groupby(["a", "b"]).size().unstack().to_numpy()
        for _, group in table.groupby(["age", "sex"])
    ]
    oracle = StratifiedTable(strata)
    assert pair["odds_ratio"] == pytest.approx(oracle.oddsratio_pooled)
    assert (pair["ci_low"], pair["ci_high"]) == pytest.approx(oracle.oddsratio_pooled_confint())


def test_copied_records_do_not_narrow_a_comorbiditys_interval(records):
    once, copied = (hkgdb.learn(r).comorbidities.iloc[0] for r in (records, with_copies(records)))
    assert copied["ci_high"] / copied["ci_low"] > once["ci_high"] / once["ci_low"]


def test_a_faded_edge_names_what_explains_it(records):
    edges = hkgdb.learn(records, "frequency").edges.dropna(subset="explained_by")
    assert set(
        edges[["disease", "symptom", "explained_by"]].itertuples(index=False, name=None)
    ) == {
        ("companion", "cough", "lungs"),
        ("joints", "falls", "age"),
        ("eyes", "falls", "age"),
    }


def test_scores_only_leaves_all_that_out(records):
    graph = hkgdb.learn(records, scores_only=True)
    assert graph.comorbidities.empty
    assert list(graph.edges) == ["disease", "symptom", "importance", "rank", "cooccurrences"]
