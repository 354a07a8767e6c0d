import filecmp
from dataclasses import replace

import pandas as pd
import pytest
from sklearn.naive_bayes import BernoulliNB

import hkgdb
from hkgdb.compute.cluster import on_cluster
from hkgdb.compute.pickling import Pickled
from hkgdb.models.catalogue import MODELS, make_estimator
from hkgdb.models.causal import Causal
from hkgdb.models.causal_forest import CausalForest
from hkgdb.models.noisy_or import NoisyOr
from hkgdb.storage.datasets import save_dataset
from hkgdb.storage.stores import GRAPHS
from tests.analysis.populations import simulated


@pytest.fixture(autouse=True)
def truth(monkeypatch):
    """Small blocks give these few records as many tasks as a hospital's would have."""
    monkeypatch.setattr("hkgdb.models.tasks._LEAST_ENTRIES", 1000)
    truth, records = simulated(2_000, 8, 12, diseases_per_record=2)
    save_dataset(records)
    return truth


def assert_identical(one, other):
    for table in ("edges", "diseases", "symptoms", "links", "comorbidities", "calibration"):
        pd.testing.assert_frame_equal(getattr(one, table), getattr(other, table), check_exact=True)
    assert replace(one.provenance, created="") == replace(other.provenance, created="")


def quick(name):
    if name == "causal":
        return Causal(BernoulliNB(), {"alpha": [1, 10]})
    return (
        CausalForest(trees=5, search_trees=1) if name == "causal_forest" else make_estimator(name)
    )


@pytest.mark.parametrize("name", [*MODELS, "causal"])
def test_each_model_gives_the_local_graph_to_the_last_digit(cluster, name, monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # Starting processes would take most of the time.
    options = {"demographics": quick(name).takes_covariates, "scores_only": name != "noisy_or"}
    options["scores_only"] &= name != "frequency"  # Its counts alone need no worker.
    before = cluster.tasks_run()
    there = hkgdb.learn("simulated", quick(name), scheduler=cluster.address, **options)
    assert cluster.tasks_run() > before + 1
    assert_identical(there, hkgdb.learn("simulated", quick(name), **options))


@pytest.mark.parametrize(("model", "after"), [("noisy_or", 4), ("logistic", 6)])
def test_a_worker_killed_during_learn_changes_nothing(cluster, cli, model, after):
    options = ["--dataset", "simulated", "--model", model, "--name", "there", "--json"]
    with cluster.losing_a_worker(after):
        assert cli("learn", *options, "--scheduler", cluster.address).json["edges"]
    hkgdb.learn("simulated", model, name="here")
    assert_identical(hkgdb.get_graph("there"), hkgdb.get_graph("here"))


def test_a_study_that_loses_a_worker_writes_the_local_report(
    cluster, cli, truth, tmp_path, monkeypatch, without_figures
):
    monkeypatch.setattr("hkgdb.models.tasks._LEAST_ENTRIES", 10**6)
    truth.edges.to_csv(tmp_path / "truth.csv", index=False)
    options = ["--dataset", "simulated", "--reference", tmp_path / "truth.csv"]
    options += ["--model", "noisy_or", "--json", "--out"]
    with cluster.losing_a_worker(after=2):
        there = cli("study", *options, tmp_path / "there", "--scheduler", cluster.address).json
    assert not (cluster.folder / "home").exists()
    assert cli("study", *options, tmp_path / "again").json["reused"] == there["fitted"]
    monkeypatch.setattr("hkgdb.analysis.kept_fits.KeptFits.get", lambda *_: None)
    assert cli("study", *options, tmp_path / "here").json["fitted"] == there["fitted"]
    files = [path.relative_to(tmp_path / "here") for path in (tmp_path / "here").glob("*/*.csv")]
    assert files
    for file in [*files, "report.html"]:
        assert filecmp.cmp(tmp_path / "here" / file, tmp_path / "there" / file, shallow=False)


@pytest.mark.parametrize("name", ["noisy_or", "naive_bayes", "logistic"])
def test_workers_get_the_records_a_few_times_at_most_and_no_ids(cluster, name, monkeypatch):
    records, sent, pack = simulated(20_000, 8, 12, diseases_per_record=2)[1], [], Pickled.__init__
    ids = "patient-" + records.details["patient_id"]
    records = replace(records, details=records.details.assign(patient_id=ids, record_id=ids))

    def noting(parcel, content):
        sent.append(content)
        pack(parcel, content)

    monkeypatch.setattr(Pickled, "__init__", noting)
    hkgdb.learn(records, name, scheduler=cluster.address)
    assert not any(b"patient-" in content for content in sent)
    assert sum(map(len, sent)) < 40 * (records.diseases.nnz + records.symptoms.nnz)


def test_an_unfinished_fit_on_a_worker_is_reported_here(cluster, caplog):
    records = hkgdb.get_dataset("simulated")
    with on_cluster(cluster.address):
        NoisyOr(max_sweeps=1).fit(records.diseases, records.symptoms)
    assert "12 symptoms had not converged" in caplog.text


def test_a_bad_address_stores_nothing(cli):
    outcome = cli("learn", "--dataset", "simulated", "--scheduler", "tcp://127.0.0.1:port")
    assert (outcome.code, GRAPHS.names()) == (1, [])
    assert "not the address of a scheduler" in outcome.err
