"""The gate, tested by trying to get small counts back out of exports."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hkgdb
from hkgdb.api.graphs import store_graph
from hkgdb.api.sharing import nameable, shareable
from hkgdb.core.errors import InputError
from hkgdb.loaders.graphs.rdf import read_rdf
from hkgdb.models.frequency import Frequency
from hkgdb.models.learning import learn_graph
from hkgdb.privacy.disclosure import disclosed, hidden_parts
from hkgdb.privacy.own_names import patient_text
from hkgdb.storage.datasets import save_dataset
from hkgdb.vocabulary.packaged import packaged_vocabulary
from tests.privacy.clinics import one_disease_each, records_of

SIZES = {"influenza": 307, "gout": 211, "asthma": 149, "pneumonia": 401}
SYMPTOMS = ["fever", "cough", "rash", "nausea", "headache"]
# 204 of 211 is small too, and so are the 10 records with a headache.
COUNTS = [[200, 90, 3, 0, 6], [204, 7, 60, 30, 4], [40, 120, 0, 70, 0], [1, 300, 45, 99, 0]]
TABLE = {
    name: dict(zip(SYMPTOMS, row, strict=True)) for name, row in zip(SIZES, COUNTS, strict=True)
}
WORDS = "Jo Bloggs MRN 4471 wants refill"


class Renamed(Frequency):
    name = "mine"


def small(counts):
    return pd.Series(counts).astype(float).between(1, 10)


def learned(records, model="frequency", **options):
    return hkgdb.learn(records, model, scores_only=True, min_symptom_records=1, **options)


def pairs(graph):
    return set(zip(graph.edges.disease, graph.edges.symptom, strict=True))


@pytest.fixture(scope="module")
def records():
    return one_disease_each(SIZES, TABLE, (500, {}))


@pytest.fixture
def published(tmp_path):
    """What a reader of the export has."""
    return lambda graph, **options: read_rdf(
        hkgdb.export(graph, tmp_path / "g.ttl", **options).files[0]
    )


def counts(graph):
    """Each edge's row, with its disease's and its symptom's records."""
    edges = graph.edges[["disease", "symptom", "importance", "cooccurrences"]].copy()
    for end in ("disease", "symptom"):
        edges[f"{end}s"] = edges[end].map(graph.concepts(end).set_index("name")["records"])
    return edges.set_index(["disease", "symptom"]).astype(float)


@pytest.mark.parametrize("model", ["noisy_or", "frequency", "naive_bayes", "logistic", Renamed()])
def test_no_small_count_is_shown_or_follows_by_subtraction(records, published, model):
    graph = learned(records, model)
    shown = published(graph)
    rows, total = counts(shown), shown.provenance.records
    both, diseases, symptoms = rows.cooccurrences, rows.diseases, rows.symptoms
    cells = [both, diseases - both, symptoms - both, total - diseases - symptoms + both]
    remainders = (symptoms - both.groupby("symptom").transform("sum")).tolist()
    assert not any(small(values).any() for values in [*cells, remainders])
    assert ("pneumonia", "nausea") in pairs(shown)
    assert "headache" not in shown.symptoms["name"].tolist()
    assert rows.equals(counts(graph).loc[rows.index])
    assert shown.diseases["records"].notna().all()


@given(st.integers(0, 10_000))
def test_no_chain_of_subtractions_gives_a_small_count(seed):
    """With one disease and one symptom a record, each margin is an equation in the absent pairs."""
    random = np.random.default_rng(seed)
    table = np.where(random.random((5, 5)) < 0.15, 3, random.integers(100, 200, (5, 5)))
    ends = np.repeat(np.argwhere(table), table.ravel(), axis=0).T
    diseases, symptoms = (
        {f"{k}{n}": end == n for n in range(5)} for k, end in zip("ds", ends, strict=True)
    )
    shown = pairs(disclosed(learn_graph(records_of(diseases, symptoms), "frequency")))
    absent = [(d, s) for d, s in np.ndindex(5, 5) if (f"d{d}", f"s{s}") not in shown]
    equations = np.array([[pair[end] == n for pair in absent] for end in (0, 1) for n in range(5)])
    for pair, wanted in zip(absent, np.eye(len(absent)), strict=True):
        solved = np.linalg.matrix_rank([*equations, wanted]) == np.linalg.matrix_rank(equations)
        assert not (solved and table[pair] <= 10)


@pytest.mark.parametrize(("seed", "size"), list(enumerate([1, 2, 12, 12, 30, 30, 60, 200])))
def test_the_least_of_datasets_pass_the_gate_and_every_export(tmp_path, seed, size):
    random = np.random.default_rng(seed)
    columns = random.random((4, size)) < random.choice([0.05, 0.5, 1], (4, 1))
    columns[:, 0] = True
    diseases, symptoms = {"gout": columns[0], "asthma": columns[1]}, {"rash": columns[2]}
    records = records_of(diseases, symptoms, random.integers(size, size=size))
    graph = hkgdb.learn(records, min_disease_records=1, min_symptom_records=1)
    shown = shareable(graph)
    assert not small([*shown.edges["cooccurrences"], *shown.diseases["records"]]).any()
    assert not any(map(len, hkgdb.diff(graph, graph).tables.values()))
    out = tmp_path / f"g.{['ttl', 'kgx', 'graphml', 'csv'][seed % 4]}"
    assert hkgdb.export(graph, out, all_edges=True).edges == len(shown.edges)


def test_two_models_hide_the_same_pairs_and_no_absence_tells_of_a_small_count(records):
    every = learned(records, "frequency")
    dense = learned(records, "causal_naive_bayes")
    assert pairs(dense) > pairs(every)
    assert pairs(disclosed(learned(records, "noisy_or"))) <= pairs(disclosed(every))
    assert pairs(disclosed(dense)) == pairs(disclosed(every))


def test_a_frequency_is_a_fraction_that_spells_out_its_count(records, published):
    def spelled(graph):
        shares = [Fraction(score).limit_denominator(2000) for score in graph.edges.importance]
        return {n for f in shares for n in (f.numerator, f.denominator - f.numerator) if n <= 10}

    graph = learned(records)
    assert spelled(published(graph, small_counts="keep")) == {1, 3, 4, 6, 7}
    shown = published(graph)
    assert spelled(shown) == set()
    assert (shown.edges["rank"] == shown.edges.groupby("disease").cumcount() + 1).all()


def test_a_selection_shows_nothing_that_the_whole_export_leaves_out(records, published):
    graph = learned(records, "noisy_or")
    assert set() < pairs(published(graph, top_k=1)) < pairs(published(graph))


@pytest.mark.parametrize(("visitors", "leaves"), [(10, False), (11, True)])
def test_patients_count_and_not_their_records(visitors, leaves):
    rows = np.arange(400)
    gout, rash = rows < 200, (rows < 40) | (rows >= 300)
    patients = np.where(rows < 40, rows % visitors, rows)
    graph = learned(records_of({"gout": gout}, {"rash": rash}, patients))
    shown = disclosed(graph)
    assert pairs(shown) == ({("gout", "rash")} if leaves else set())
    assert "withheld" not in {*shown.edges, *shown.diseases, *shown.symptoms}


def test_many_records_of_one_patient_do_not_follow_by_subtraction():
    table = {"gout": {"rash": 40}, "asthma": {"rash": 50}, "influenza": {"rash": 60}}
    records = one_disease_each(dict.fromkeys(table, 200), table)
    theirs = (records.diseases.toarray()[:, 0] & records.symptoms.toarray()[:, 0]).astype(bool)
    records.details["patient_id"] = pd.Series("P", range(600), dtype="str").where(theirs)
    assert pairs(disclosed(learned(records))) == {("influenza", "rash")}


@pytest.mark.parametrize(("unexplained", "leaves"), [(4, False), (40, True)])
def test_a_noisy_or_score_does_not_spell_out_a_small_leak(unexplained, leaves):
    table = {"gout": {"rash": 40}, "asthma": {"rash": 50}, "influenza": {"rash": 60}}
    records = one_disease_each(dict.fromkeys(table, 200), table, (500, {"rash": unexplained}))
    shown = disclosed(learned(records, "noisy_or"))
    assert (len(shown.edges), shown.symptoms["leak"].count()) == ((3, 1) if leaves else (0, 0))


@pytest.mark.parametrize(("patients", "edges"), [(1, 0), (20, 2)])
def test_nor_the_lowest_rate_where_every_record_has_one_disease(patients, edges):
    table = {"gout": {"rash": 20}, "asthma": {"rash": 50}, "influenza": {"rash": 60}}
    records = one_disease_each(dict.fromkeys(table, 200), table)
    theirs = records.diseases.toarray()[:, 0] & records.symptoms.toarray()[:, 0]
    ids = pd.Series(np.cumsum(theirs) % patients).astype("str")
    records.details["patient_id"] = ids.where(theirs)
    shown = disclosed(learned(records, "noisy_or"))
    assert len(shown.edges) == edges
    assert set(shown.symptoms.dropna(axis=1)) == {"name", "records", *["leak"] * bool(edges)}


def test_a_rare_concept_leaves_no_trace(tmp_path):
    rows = np.arange(600)
    diseases = {"gout": rows < 300, "asthma": rows % 3 == 0, "syphilis": rows % 50 == 0}
    diseases["influenza"] = rows >= 200
    records = records_of(diseases, {"fever": rows % 5 == 0}, np.where(rows % 50, rows, 0))
    graph = hkgdb.learn(records, "logistic", min_disease_records=1)
    for rule in ("drop", "keep"):
        text = hkgdb.export(graph, tmp_path / "g.nt", small_counts=rule).files[0].read_text()
        assert "gout" in text
        assert ("syphilis" in text) == (rule == "keep")


@pytest.mark.parametrize("mark", ["public", "simulated"])
def test_public_records_keep_every_count_and_name(published, mark):
    table = TABLE | {"gout": TABLE["gout"] | {WORDS: 2}}
    graph = learned(one_disease_each(SIZES, table, **{mark: True}))
    assert ("gout", WORDS) in pairs(graph)
    assert counts(published(graph)).sort_index().equals(counts(graph).sort_index())


def test_the_built_in_graph_is_public():
    graph = hkgdb.get_graph("noisy_or_ed")
    assert shareable(graph).edges.equals(graph.edges)


def test_a_graph_that_passed_says_so_and_passes_again_whole(records):
    shown = disclosed(learned(records))
    again = disclosed(shown)
    assert again.edges.equals(shown.edges)
    assert again.provenance.small_counts == "drop"


def test_the_total_does_not_show_how_few_a_filter_left_out(records):
    graph = disclosed(learned(records.take(np.arange(len(records) - 3))))
    assert (graph.provenance.dataset.records, graph.provenance.records) == (0, len(records) - 3)


@given(st.lists(st.integers(0, 40), min_size=2, max_size=6).filter(lambda parts: sum(parts) > 10))
def test_a_table_of_parts_never_leaves_a_small_remainder(parts):
    shown = np.array(parts)[~hidden_parts(parts, parts, sum(parts))]
    assert not small([*shown, sum(parts) - shown.sum()]).any()


@pytest.mark.parametrize("name", ["g.ttl", "g.csv", "g.graphml", "g.kgx"])
def test_what_keeps_small_counts_is_for_its_owner_alone(records, tmp_path, name):
    graph = learned(records)
    assert all(f.stat().st_mode & 0o044 for f in hkgdb.export(graph, tmp_path / name).files)
    kept = hkgdb.export(graph, tmp_path / name, small_counts="keep")
    assert kept.edges == len(graph.edges)
    assert not any(file.stat().st_mode & 0o077 for file in kept.files)


def test_so_is_its_export_after_it_is_imported_again(records, tmp_path):
    for rule in "drop", "keep":
        (first,) = hkgdb.export(learned(records), tmp_path / "g.ttl", small_counts=rule).files
        (again,) = hkgdb.export(read_rdf(first), tmp_path / f"{rule}.csv").files
        assert bool(again.stat().st_mode & 0o077) == (rule == "drop")


def test_own_names_are_counted_by_patient_over_all_of_a_large_dataset():
    rows = np.arange(30_000)
    names = {
        "xq early": rows < 22,
        "xq late": rows >= 29_978,
        "xq few": rows % 3000 < 2,
        "fever": rows < 1,
    }
    records = records_of({"gout": rows < 50}, names, rows // 2)
    hidden = patient_text(records, packaged_vocabulary())
    assert hidden == {"disease": set(), "symptom": {"xq few"}}


def test_learn_says_how_much_its_file_lacks(records, tmp_path, cli):
    save_dataset(records)
    out = tmp_path / "edges.csv"
    learn = "learn", "--dataset", "clinic", "--model", "frequency", "--scores-only", "--out", out
    told = cli(*learn).err
    assert f"{16 - len(pd.read_csv(out))} of 16 edges, 1 of 5 symptoms" in told
    assert "Left out" not in cli(*learn, "--small-counts", "keep").err
    assert (len(pd.read_csv(out)), out.stat().st_mode & 0o077) == (16, 0)


def test_a_diff_does_not_subtract_one_graph_from_another(records):
    fewer = records.take(np.arange(3, len(records)))  # Three records of influenza less.
    a, b = learned(records), learned(fewer)
    assert len(hkgdb.diff(a, b, small_counts="keep").rescored)
    assert not any(map(len, hkgdb.diff(a, b).tables.values()))


@pytest.fixture
def earlier():
    """A dataset, and its graph as 0.2.0 learned it: with no patient counts, and every name."""
    rows = np.arange(600)
    one = (rows < 200) & (rows % 10 == 0)
    symptoms = {"fever": rows % 3 == 0, "rash": one | (rows >= 500), WORDS: one}
    records = records_of({"gout": rows < 200}, symptoms, np.where(one, 0, rows))
    graph = learn_graph(records, "frequency")
    tables = {
        name: getattr(graph, name).drop(columns=["withheld"], errors="ignore")
        for name in ("edges", "diseases", "symptoms")
    }
    return records, replace(graph, provenance=replace(graph.provenance, patients=None), **tables)


def test_an_earlier_graphs_patients_are_counted_in_its_dataset(earlier):
    records, graph = earlier
    save_dataset(records)
    assert pairs(nameable(graph)) == {("gout", "fever"), ("gout", "rash")}
    assert pairs(shareable(graph)) == {("gout", "fever")}


@pytest.mark.parametrize("replaced", [False, True])
def test_without_its_dataset_an_earlier_graph_stays_in(earlier, replaced):
    records, graph = earlier
    if replaced:
        save_dataset(records.take(np.arange(1, 600)))
    with pytest.raises(InputError, match="Learn it again"):
        shareable(graph)
    assert pairs(shareable(graph, "keep")) == {("gout", "fever"), ("gout", "rash")}


def test_a_file_that_was_kept_whole_is_not_released_by_diff_or_combine(records, tmp_path):
    whole, changes = tmp_path / "whole.ttl", tmp_path / "changes.csv"
    hkgdb.export(learned(records), whole, small_counts="keep")
    with pytest.raises(hkgdb.InputError, match="Export it again"):
        hkgdb.combine([whole, "noisy_or_ed"], name="both")
    store_graph(imported := read_rdf(whole))
    for graph in (imported.name, imported):
        changes.unlink(missing_ok=True)
        hkgdb.diff("starter", graph, out=changes)
        assert not changes.stat().st_mode & 0o077
