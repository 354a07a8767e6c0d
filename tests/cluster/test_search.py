"""Indexing, searching and selecting on real workers give exactly the local results."""

import pandas as pd
import pytest

import hkgdb
from hkgdb import StoreError
from hkgdb.cohorts.index import building
from hkgdb.cohorts.index.catalog import index_folder, read_manifest
from hkgdb.cohorts.index.reader import open_index
from hkgdb.cohorts.ranking.search import PlainQuery
from hkgdb.compute.cluster import on_cluster
from hkgdb.loaders.tables import parquet
from tests.folders import contents

REQUEST = "rheumatoid arthritis with joint pain on methotrexate, without diabetes"


@pytest.fixture(scope="module")
def collection(tmp_path_factory):
    folder = tmp_path_factory.mktemp("collection")
    hkgdb.cohort.simulate(out=folder, patients=150)
    pd.read_csv(folder / "topics.csv")[:6].to_csv(folder / "topics.csv", index=False)
    return folder


@pytest.fixture(autouse=True)
def local(collection, monkeypatch):
    monkeypatch.setattr(building, "MAX_DOCUMENTS", 400)
    return hkgdb.cohort.index(collection / "documents.csv", index="local")


def segments_of(name):
    """The bytes of each segment in order. The folder must hold nothing else."""
    segments, files = read_manifest(name).segments, sorted(index_folder(name).iterdir())
    assert {file.stem for file in files} == {"manifest", *segments}
    return [[file.read_bytes() for file in files if file.stem == s] for s in segments]


def test_an_index_is_the_same_byte_for_byte_though_a_worker_dies(cluster, collection, cli):
    with cluster.losing_a_worker(after=1):
        command = "cohort", "index", collection / "documents.csv", "--index", "spread"
        assert cli(*command, "--scheduler", cluster.address).code == 0
    assert len(segments_of("local")) > 4
    assert segments_of("spread") == segments_of("local")


def test_workers_read_parquet_for_themselves(cluster, collection, tmp_path, monkeypatch, caplog):
    """Their segments end elsewhere, which must show in no score and no passage."""
    monkeypatch.setattr(parquet, "PART_BYTES", 1)
    documents = pd.read_csv(collection / "documents.csv", dtype=str)
    documents.to_parquet(tmp_path / "documents.parquet", row_group_size=550)
    with caplog.at_level("INFO"), cluster.losing_a_worker():
        hkgdb.cohort.index(tmp_path / "documents.parquet", index="own", scheduler=cluster.address)
    assert "This machine reads" not in caplog.text
    assert len(segments_of("own")) == -(-len(documents) // 550)
    for model in "enhanced", "dfr":
        here, there = (hkgdb.cohort.search(REQUEST, index=i, model=model) for i in ("local", "own"))
        assert there.to_dict("records") == here.to_dict("records")


def test_replacing_documents_and_removing_patients(cluster, collection, tmp_path):
    hkgdb.cohort.index(collection / "documents.csv", index="spread")
    some = pd.read_csv(collection / "documents.csv", dtype=str)[::300]
    some.assign(text="Amended: no gout.").to_csv(tmp_path / "amended.csv", index=False)
    before = cluster.tasks_run()
    for name, scheduler in ("local", None), ("spread", cluster.address):
        changed = hkgdb.cohort.index(tmp_path / "amended.csv", index=name, scheduler=scheduler)
        assert changed.replaced == len(some)
        hkgdb.cohort.index(index=name, remove_patient="P00007", scheduler=scheduler)
    assert cluster.tasks_run() > before + len(some)
    assert segments_of("spread") == segments_of("local")


@pytest.mark.parametrize(
    "options",
    [
        {"model": "bm25"},
        {"model": "lm_dirichlet", "aggregate": "sum", "subset": "notes", "min_age": 40},
        {"aggregate": "sum", "sex": "female"},
    ],
)
def test_one_request_is_split_over_the_workers(cluster, options):
    expected = hkgdb.cohort.search(REQUEST, index="local", top=1000, **options)
    before = cluster.tasks_run()
    found = hkgdb.cohort.search(
        REQUEST, index="local", top=1000, scheduler=cluster.address, **options
    )
    assert cluster.tasks_run() >= before + 2
    assert len(found) > 20
    assert found.to_dict("records") == expected.to_dict("records")


def test_a_search_keeps_its_ties_though_a_worker_dies(cluster, cli):
    command = "cohort", "search", "hemoglobin", "--index", "local", "--model", "bm25", "--json"
    expected = cli(*command).json
    assert len({hit["score"] for hit in expected}) < len(expected)
    with cluster.losing_a_worker():
        assert cli(*command, "--scheduler", cluster.address).json == expected


def test_the_grids_files_are_the_same_though_a_worker_dies(cluster, collection, tmp_path, cli):
    command = "cohort", "grid", "--index", "local", "--topics", collection / "topics.csv"
    cli(*command, "--enhanced", "--out", tmp_path / "here")
    with cluster.losing_a_worker(after=1):
        cli(*command, "--enhanced", "--out", tmp_path / "there", "--scheduler", cluster.address)
    assert contents(tmp_path / "there") == contents(tmp_path / "here") != {}


def test_workers_read_the_texts_for_a_boolean_cohort(cluster, cli):
    command = "cohort", "select", "hypertension OR HbA1c > 7", "--index", "local", "--json"
    expected, before = cli(*command).json, cluster.tasks_run()
    assert expected["size"] > 10
    assert cli(*command, "--scheduler", cluster.address).json == expected
    assert cluster.tasks_run() > before + 2


def test_an_index_that_changes_before_the_workers_open_it(cluster):
    query = PlainQuery(open_index("local"), "gout", "bm25")
    hkgdb.cohort.index(index="local", remove_patient="P00007")
    with on_cluster(cluster.address), pytest.raises(StoreError, match="run the command again"):
        query.patient_scores("all", "max", None)
