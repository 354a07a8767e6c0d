import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

import hkgdb
from hkgdb.models.catalogue import MODELS
from hkgdb.storage.datasets import save_dataset
from tests.analysis.populations import records_of, simulated
from tests.privacy import planted


@pytest.fixture
def truth():
    truth, records = simulated(3_000, 8, 12)
    save_dataset(records)
    return truth


def test_the_whole_study_from_the_command_line(cli, truth, tmp_path):
    names = {"disease 1": "<b>=$x_1$"}
    records = hkgdb.get_dataset("simulated")
    save_dataset(
        replace(records, disease_names=tuple(names.get(n, n) for n in records.disease_names))
    )
    edges = truth.edges.replace(names)
    edges.to_csv(tmp_path / "truth.csv", index=False)
    options = ["--dataset", "simulated", "--reference", tmp_path / "truth.csv"]
    result = cli("study", *options, "--out", tmp_path / "out", "--json").json
    assert result["subject"] == "simulated (simulated) against truth"
    assert result["unsupported"] == {}
    scores = pd.read_csv(tmp_path / "out/tables/models.csv", index_col="model")
    assert set(scores.index) == set(MODELS)
    assert (scores["auprc"].between(scores["auprc_low"], scores["auprc_high"])).all()
    learned = hkgdb.learn("simulated").edges.pivot(
        index="disease", columns="symptom", values="importance"
    )
    known = pd.crosstab(edges["disease"], edges["symptom"]).reindex_like(learned).fillna(0)
    expected = average_precision_score(np.ravel(known), np.ravel(learned.fillna(0)))
    assert scores.loc["noisy_or", "auprc"] == pytest.approx(expected)
    assert {row["unit"] for row in result["tables"]["units"]} >= {"episode", "patient"}
    page = (tmp_path / "out/report.html").read_text()
    assert "&lt;b&gt;=$x_1$" in page
    assert "simulated" in page
    assert page.count('<section class="disease"') == 8
    assert not re.search(r'(src|href)="(?!data:|#)', page)
    assert len(list((tmp_path / "out/figures").glob("*.pdf"))) == 7


def test_a_second_run_reuses_its_fits_until_the_data_changes(
    truth, tmp_path, workspace, without_figures
):
    def run():
        return hkgdb.study("simulated", truth, tmp_path / "out", model="noisy_or")

    first, second = run(), run()
    assert (second.fitted, second.reused) == (0, first.fitted)
    assert second.summary == first.summary
    save_dataset(hkgdb.get_dataset("simulated").take(np.arange(2_900)))
    assert run().reused == 0
    hkgdb.drop(dataset="simulated")
    assert not list(workspace.glob("fits/*"))


def test_a_table_that_the_data_cannot_support_says_why(truth, tmp_path, without_figures):
    hkgdb.study("simulated", truth, tmp_path / "out", model="noisy_or")
    records = hkgdb.get_dataset("simulated")
    save_dataset(
        replace(records, details=records.details.assign(patient_id=None, age=np.nan, sex=None))
    )
    study = hkgdb.study("simulated", truth, tmp_path / "out", model="noisy_or")
    assert set(study.unsupported) == {"demographics", "subgroups", "units"}
    assert "no patient ids" in study.report.read_text()
    assert not (tmp_path / "out/tables/units.csv").exists()


def test_a_small_subgroup_cannot_be_worked_out_from_the_others(truth, tmp_path, without_figures):
    records = hkgdb.get_dataset("simulated")
    ages = np.where(np.arange(3_000) < 4, 90, np.resize([10, 30, 50], 3_000))
    private = replace(records.provenance, simulated=False)
    save_dataset(replace(records, details=records.details.assign(age=ages), provenance=private))
    tables = hkgdb.study("simulated", truth, tmp_path / "out", model="noisy_or").tables
    medians = tables["medians"].query("unit == @records.provenance.unit and age != 'all'")
    by_age = (
        tables["subgroups"].query("subgroup not in ('female', 'male')").drop_duplicates("subgroup")
    )
    for sizes in (medians["records"], by_age["records"]):
        assert len(sizes) == 3
        assert 3_000 - sizes.sum() > 10


def test_load_puts_the_graphs_into_neo4j(truth, tmp_path, neo4j, without_figures):
    study = hkgdb.study("simulated", truth, tmp_path / "out", model="noisy_or", load=True)
    assert {"study_noisy_or_simulated", "study_frequency_simulated_female"} < set(study.loaded)
    in_study = study.tables["models"].set_index("model").loc["noisy_or", "auprc"]
    assert hkgdb.evaluate("study_noisy_or_simulated", truth.name).auprc == pytest.approx(in_study)


def test_a_private_study_hides_few_patients_and_keep_is_for_the_owner(tmp_path, without_figures):
    planted.write_clinic(tmp_path)
    hkgdb.ingest(tmp_path / "mentions.csv", dataset="clinic")

    def run(rule):
        options = {"model": "noisy_or", "min_disease_records": 10, "small_counts": rule}
        study = hkgdb.study("clinic", tmp_path / "known.csv", tmp_path / rule, **options)
        edges = pd.read_csv(tmp_path / rule / "tables" / "edges.csv")
        return study, edges.set_index(["disease", "symptom"])

    (shared, edges), (kept, whole) = run("drop"), run("keep")
    assert whole.loc[("gout", "fever"), "status"] == "shared"
    assert edges.loc[("gout", "fever"), "status"] == "missed or left out"
    assert edges["importance"].reindex(planted.SMALL).isna().all()
    assert whole["importance"].reindex(planted.SMALL).notna().all()
    assert shared.tables["models"].equals(kept.tables["models"])
    assert set(kept.tables["medians"]["age"]) - set(shared.tables["medians"]["age"]) == {"85+"}
    assert "Do not share it" in kept.report.read_text()
    written = [path for path in kept.report.parent.rglob("[!.]*") if path.is_file()]
    assert not any(path.stat().st_mode & 0o077 for path in written)


def test_every_unit_has_the_nodes_that_learn_chooses(tmp_path, without_figures):
    codes = np.resize(["E11.9", "E11.22", "J45.909", "I10"], 600)
    complaints = np.resize(["fatigue", "fatigue", "wheezing", "headache"], 600)
    visits = {"record_id": range(600), "patient_id": np.arange(600) // 3, "date": "2024-01-31"}
    table = pd.DataFrame(visits | {"icd10": codes, "chief_complaint": complaints})
    table.to_csv(tmp_path / "visits.csv", index=False)
    hkgdb.ingest(tmp_path / "visits.csv", dataset="d", unit="patient", public=True)
    study = hkgdb.study("d", "starter", tmp_path / "out", model="noisy_or")
    learned = hkgdb.learn("d", scores_only=True).diseases.set_index("name")["records"]
    assert study.tables["diseases"].set_index("disease")["records"].to_dict() == learned.to_dict()
    assert learned["type 2 diabetes"] == 200
    medians = study.tables["medians"].query("age == 'all'").set_index("unit")
    assert medians.loc["visit", ["records", "median_diseases"]].tolist() == [600, 1]


def test_a_study_of_phenopackets_keeps_the_subtypes_that_learn_keeps(tmp_path, without_figures):
    place = np.arange(300)
    records = records_of(
        {"croup": place < 150, "asthma": place >= 150},
        {"barking cough": place < 100, "cough": place >= 200},
    )
    save_dataset(replace(records, provenance=replace(records.provenance, format="phenopackets")))
    study = hkgdb.study("planted", "starter", tmp_path / "out", model="noisy_or")
    assert study.scope.symptoms == len(hkgdb.learn("planted", scores_only=True).symptoms) == 2
