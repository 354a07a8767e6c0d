from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import combine_pvalues

import hkgdb
from tests.analysis.populations import records_of


def site(name, model="noisy_or", private=False, disease="influenza", size=400, **having):
    """A stored graph of ``size`` patients with the disease, and 1,000 without it."""
    place = np.arange(size + 1000)
    records = records_of(
        {disease: place < size, "gout": place >= size + 500},
        {"toe pain": place >= size + 700}
        | {s: (place < n) | (place >= size + 960) & (s == "rash") for s, n in having.items()},
    )
    origin = replace(records.provenance, simulated=not private)
    return hkgdb.learn(replace(records, provenance=origin), model, name=name, min_disease_records=1)


def edge(graph, symptom, disease="influenza"):
    return graph.edges.set_index(["disease", "symptom"]).loc[disease, symptom]


def test_sources_are_weighted_by_their_records_and_each_score_is_kept(cli):
    north, south = site("north", fever=200), site("South Side", size=100, fever=20)
    assert cli("combine", "north", "South Side", "--name", "both").code == 0
    both = hkgdb.get_graph("both")
    fever = edge(both, "fever")
    assert fever["importance"] == pytest.approx((0.8 * 0.5 + 0.5 * 0.2) / 1.3, abs=1e-4)
    kept = fever[["importance_north", "importance_south_side", "disagreement"]].tolist()
    assert kept == pytest.approx([0.5, 0.2, 0.3], abs=1e-4)
    assert (fever["sources"], fever["cooccurrences"]) == (2, 220)
    own = [edge(graph, "fever")["p_value"] for graph in (north, south)]
    assert fever["p_value"] == pytest.approx(combine_pvalues(own).pvalue, rel=1e-6, abs=0)
    assert both.diseases.set_index("name")["records"]["influenza"] == 500
    assert both.provenance.score == north.provenance.score


def test_a_whole_graphs_missing_edge_is_a_zero_but_a_symptom_it_lacks_is_unknown():
    both = hkgdb.combine([site("a", rash=200, fever=100), site("b", rash=0)], name="both")
    assert edge(both, "rash")[["importance", "importance_b"]].tolist() == pytest.approx(
        [0.25, 0], abs=1e-4
    )
    assert edge(both, "fever")[["importance", "sources"]].tolist() == pytest.approx(
        [0.25, 1], abs=1e-4
    )
    assert np.isnan(edge(both, "fever")["disagreement"])


@pytest.mark.parametrize("suffix", [None, ".csv", ".parquet", ".ttl", ".kgx"])
def test_an_edge_left_out_for_privacy_is_no_zero_and_does_not_leave(tmp_path, suffix):
    site("north", private=True, rash=200, fever=100)
    site("south", private=True, rash=5, fever=300)
    sources = ["north", "south"]
    if suffix:
        sources = [tmp_path / f"{name}{suffix}" for name in sources]
        for path in sources:
            hkgdb.export(graph=hkgdb.get_graph(path.stem), out=path)
    both = hkgdb.combine(sources, name="both")
    rash = edge(both, "rash")
    assert (rash["importance"], rash["cooccurrences"]) == pytest.approx((0.5, 200), abs=1e-4)
    assert np.isnan(rash["importance_south"])
    assert edge(both, "fever")["importance"] == pytest.approx(0.5, abs=1e-4)
    hkgdb.export(graph=both, out=tmp_path / "both.csv")
    written = pd.read_csv(tmp_path / "both.csv").query("disease == 'influenza'")
    assert written["disease_records"].tolist() == [800, 800]


@pytest.mark.parametrize("exported", [False, True])
@pytest.mark.parametrize("model", ["frequency", "naive_bayes", "causal_naive_bayes", "logistic"])
def test_scores_of_unlike_meaning_are_refused_and_like_ones_are_not(tmp_path, model, exported):
    site("a", fever=200), site("b", model, fever=100), site("c", model, fever=150)
    other = tmp_path / "b.csv" if exported else "b"
    if exported:
        hkgdb.export(graph=hkgdb.get_graph("b"), out=other)
    with pytest.raises(hkgdb.InputError, match="unlike meanings"):
        hkgdb.combine(["a", other], name="both")
    fever = edge(hkgdb.combine([other, "c"], name="both"), "fever")
    assert (
        fever["importance_b"] < fever["importance"] < fever["importance_c"] or model == "logistic"
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a", "--name", "both"], "two or more"),
        (["a", "a", "--name", "both"], "the same graph"),
        (["a", "starter", "--name", "both"], "does not say what its scores mean"),
        (["a", "noisy_or_ed", "--name", "a"], "one of the sources"),
        (["a", "noisy_or_edd", "--name", "both"], "Did you mean 'noisy_or_ed'"),
        (["a", "lost.csv", "--name", "both"], "lost.csv"),
    ],
)
def test_what_cannot_be_combined_says_why(cli, arguments, message):
    site("a", fever=200)
    outcome = cli("combine", *arguments)
    assert (outcome.code, message in outcome.err) == (1, True)


def test_a_disease_with_few_records_leans_on_its_parent():
    sites = [
        site("a", disease="pneumonia", cough=320),
        site("b", disease="aspiration pneumonia", size=30, cough=0, fever=15),
    ]
    plain, leaning = (hkgdb.combine(sites, name="both", shrink=shrink) for shrink in (False, True))
    assert len(plain.edges.query("disease == 'aspiration pneumonia'")) == 1
    cough = edge(leaning, "cough", "aspiration pneumonia")
    assert cough["importance"] == pytest.approx(0.5 * 0.5 * 0.8, abs=1e-3)
    assert cough[["sources", "cooccurrences", "q_value"]].tolist() == [0, 0, 1]
    assert edge(leaning, "fever", "aspiration pneumonia")["importance"] == pytest.approx(
        0.25, abs=1e-3
    )


def test_shrinking_gives_an_edge_with_a_score_of_zero_no_twin():
    parent, child = (
        site("a", disease="pneumonia", cough=320),
        site("b", disease="aspiration pneumonia", size=30, cough=15),
    )
    child = replace(child, edges=child.edges.assign(importance=0.0))
    edges = hkgdb.combine([parent, child], name="both", shrink=True).edges
    assert len(edges.query("disease == 'aspiration pneumonia' and symptom == 'cough'")) == 1


def test_two_spellings_of_an_own_name_are_one_concept():
    both = hkgdb.combine([site("a", Zorp=200), site("b", zorp=100)], name="both")
    assert edge(both, "Zorp")["sources"] == 2
    assert "zorp" not in set(both.symptoms["name"])


def test_a_source_of_which_nothing_may_leave_adds_nothing():
    place = np.arange(12)
    records = records_of({"influenza": place < 6}, {"fever": place < 3})
    records = replace(records, provenance=replace(records.provenance, simulated=False))
    hkgdb.learn(records, name="tiny", min_disease_records=1, min_symptom_records=1)
    both = hkgdb.combine(["tiny", site("a", fever=200)], name="both")
    assert both.edges["importance_tiny"].isna().all()
    assert both.diseases.set_index("name")["records"]["influenza"] == 400
