import json
import subprocess
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

import hkgdb
from hkgdb.analysis.diagnosis.accuracy import held_out_trial
from hkgdb.analysis.diagnosis.differential import Patient, scores
from hkgdb.analysis.diagnosis.network import Network
from hkgdb.analysis.diagnosis.probabilities import patient_probabilities
from hkgdb.analysis.diagnosis.profiles import Profiles
from hkgdb.models.counting import rows_of
from hkgdb.vocabulary.current import current_vocabulary
from tests.analysis.populations import records_of, simulated


@pytest.mark.parametrize(("present", "tolerance"), [([0, 1, 0, 0], 1e-9), ([1, 1, 0, 1], 0.03)])
def test_beliefs_are_close_to_the_sum_over_all_states(present, tolerance):
    random = np.random.default_rng(0)
    importances = random.random((6, 4)) * (random.random((6, 4)) < 0.5)
    causes = csr_array(importances.T)
    edges = *rows_of(causes), causes.data
    network = Network(list("abcdef"), list("wxyz"), *edges, np.full(4, 0.05), np.full(6, 0.1))
    states = np.array(list(product([0, 1], repeat=6)))
    spared = 0.95 * np.exp(states @ np.log1p(-importances))
    weights = 0.1 ** states.sum(axis=1) * np.where(present, 1 - spared, spared).prod(axis=1)
    odds = network.odds(rows_of(csr_array([present])))[0]
    assert odds / (1 + odds) == pytest.approx(weights @ states / weights.sum(), abs=tolerance)


def test_held_out_probabilities_are_calibrated_and_beat_prevalence():
    trial = held_out_trial(simulated(40_000)[1])
    learned, commonest = trial.accuracy()["top_3"]
    assert learned > commonest + 0.2
    bins = trial.calibration()
    assert len(bins) >= 8
    assert bins["observed"].tolist() == pytest.approx(bins["predicted"].tolist(), abs=0.06)


def ranking(*symptoms, **options):
    return [one.disease for one in hkgdb.diagnose(symptoms, **options).diseases]


def candidate(disease, *symptoms, **options):
    ranked = hkgdb.diagnose(symptoms, top=5000, **options).diseases
    return next(one for one in ranked if one.disease == disease)


def test_the_default_graphs_diagnose_and_say_what_they_are(cli):
    arguments = ["diagnose", "fever", "cough", "--absent", "rash", "--age", 70, "--sex", "f"]
    result = cli(*arguments, "--json").json
    pneumonia = next(one for one in result["diseases"][:5] if one["disease"] == "pneumonia")
    assert set(pneumonia["supported_by"]) == {"cough", "fever"}
    assert (pneumonia["sources"], pneumonia["probability"]) == (["us_visits", "starter"], None)
    assert result["considered"] > 1500
    assert result["next_question"]["symptom"] not in ("fever", "cough", "rash")
    shown = cli(*arguments).out
    assert "research tool" in shown
    assert "%" not in shown


@pytest.mark.parametrize(
    ("disease", "words"),
    [
        ("myocardial infarction", "58 yo man with crushing chest pain, sweating and nausea"),
        ("meningitis", "19-year-old with fever, headache, neck stiffness and photophobia"),
        (
            "subarachnoid hemorrhage",
            "50 yo woman with sudden severe headache, vomiting, stiff neck",
        ),
        ("ectopic pregnancy", "27 yo woman with a missed period, pelvic pain and vaginal bleeding"),
        ("aortic dissection", "65 yo man with sudden tearing chest pain radiating to the back"),
        ("testicular torsion", "14-year-old boy with testicular pain, scrotal swelling, vomiting"),
        ("ovarian torsion", "24 yo woman with sudden severe pelvic pain, nausea and vomiting"),
    ],
)
def test_an_emergency_reaches_the_top_five(disease, words):
    assert disease in ranking(words, top=5)


def test_chest_pain_alone_is_not_put_down_to_hypertension():
    ranked = ranking("crushing chest pain")
    assert "myocardial infarction" in ranked
    assert "hypertension" not in ranked


def test_a_common_disease_ranks_below_the_one_that_explains_the_symptoms():
    infarction, hypertension = (
        candidate(disease, "chest pain", "sweating", age=60, graph="noisy_or_ed")
        for disease in ("myocardial infarction", "hypertension")
    )
    assert infarction.score > hypertension.score
    assert infarction.probability < hypertension.probability


@pytest.mark.parametrize(("graph", "measure"), [("noisy_or_ed", "probability"), ((), "score")])
def test_denials_age_and_sex_count(graph, measure):
    def of(disease, symptom, **options):
        return getattr(candidate(disease, symptom, graph=graph, **options), measure)

    assert of("pneumonia", "fever", absent="cough") < of("pneumonia", "fever")
    assert of("otitis media", "fever", age=70) < of("otitis media", "fever", age=3)
    assert of("ovarian cyst", "pelvic pain", sex="m") < of("ovarian cyst", "pelvic pain", sex="f")


def test_a_sentence_names_and_ids_give_the_same():
    told = hkgdb.diagnose("70-year-old woman with gout, pyrexia and coughing, denies rash.")
    listed = hkgdb.diagnose(["Fever", "HP:0012735"], absent=["rash"], age=70, sex="female")
    assert told.diseases == listed.diseases
    assert told.ignored == ["gout (a disease)"]


def test_a_symptom_falls_back_to_its_parent_only_if_it_is_present():
    result = hkgdb.diagnose("barking cough", absent="thunderclap headache", graph="noisy_or_ed")
    assert result.read_as == {"barking cough": "cough"}
    assert result.ignored == ["thunderclap headache (not in the graph)"]
    assert result.diseases[0].supported_by == ["barking cough"]


def test_denying_the_parent_of_a_present_symptom_counts_against_nothing():
    result = hkgdb.diagnose("barking cough", absent="cough")
    assert (result.absent, result.ignored) == ([], ["no cough (a subtype is present)"])
    assert result.diseases == hkgdb.diagnose("barking cough").diseases


def test_kept_profiles_are_checked_and_give_way_to_a_graph_of_that_name():
    profiles = Profiles.of([hkgdb.get_graph("noisy_or_ed")], vocabulary := current_vocabulary())
    packed = bytearray(profiles.packed())
    kept, patient = Profiles.unpacked(vocabulary, memoryview(packed)), Patient(["fever"], ["rash"])
    assert scores(kept, patient).tolist() == scores(profiles, patient).tolist()
    assert patient_probabilities(kept, patient) == patient_probabilities(profiles, patient) != {}
    packed[len(packed) // 2] ^= 1
    with pytest.raises(ValueError, match="damaged"):
        Profiles.unpacked(vocabulary, memoryview(packed))
    assert "influenza" in ranking("fever", graph="noisy_or_ed")
    place = np.arange(400)
    hkgdb.learn(records_of({"a": place < 200}, {"fever": place < 100}), name="noisy_or_ed")
    assert ranking("fever", graph="noisy_or_ed") == ["a"]


def test_a_small_diagnosis_and_a_small_diff_load_no_heavy_library():
    hkgdb.diagnose("fever")
    program = (
        "import sys, hkgdb; hkgdb.diagnose('pyrexia', age=70); "
        "hkgdb.diff('noisy_or_ed', 'noisy_or_office', top_k=3); "
        "print(*{'pandas', 'scipy', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == []


def test_words_in_another_sense_are_no_symptom():
    notes = pd.read_csv(Path(__file__).with_name("other_senses.csv"))["text"]
    result = hkgdb.diagnose([*notes, "fever"], graph="starter")
    assert result.present == ["fever"]


def test_a_sentence_may_have_the_graphs_own_names():
    place = np.arange(400)
    records = records_of({"a": place < 200, "b": place >= 300}, {"zorp wobble": place < 100})
    hkgdb.learn(records, name="own")
    assert ranking("She has had a zorp wobble since noon.", graph="own") == ["a", "b"]


def test_a_phenopacket_is_ranked_among_rare_diseases_without_its_diagnosis(cli, tmp_path):
    terms = ["HP:0001083", "HP:0001166", "HP:0002616", "HP:0000767"]
    features = [{"type": {"id": term}} for term in terms]
    features.append({"type": {"id": "HP:0001249"}, "excluded": True})
    packet = {"id": "p", "subject": {"id": "p", "sex": "MALE"}, "phenotypicFeatures": features}
    packet["diseases"] = [{"term": {"id": "MONDO:0005393", "label": "Gout"}}]
    (tmp_path / "p.json").write_text(json.dumps(packet))
    result = cli("diagnose", "--phenopacket", tmp_path / "p.json", "--json").json
    assert (result["graph"], result["sex"], len(result["present"])) == ("rare_diseases", "male", 4)
    assert (result["absent"], result["ignored"]) == (["intellectual disability"], [])
    assert result["diseases"][0]["disease"] == "Marfan syndrome"
    (tmp_path / "two.json").write_text(json.dumps([packet, packet]))
    assert "2 patients" in cli("diagnose", "--phenopacket", tmp_path / "two.json").err


def test_names_of_several_words_need_no_quotes(cli):
    result = cli("diagnose", *["chest", "pain", "shortness", "of", "breath", "fever"], "--json")
    assert result.json["present"] == ["chest pain", "shortness of breath", "fever"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["feverr"], "Did you mean 'fever'?"),
        (["no", "fever"], "in quotes"),
        (["fever", "--absent", "pyrexia"], "both present and absent: fever"),
        (["no fever"], "at least one symptom"),
        ([], "at least one symptom"),
        (["fever", "--age", "200"], "from 0 to 130"),
        (["--phenopacket", "lost.json"], "no such file"),
    ],
)
def test_what_cannot_be_diagnosed_says_why(cli, arguments, message):
    outcome = cli("diagnose", *arguments, "--graph", "noisy_or_ed")
    assert outcome.code == 1
    assert message in outcome.err


def test_ratios_cannot_diagnose():
    graph = hkgdb.learn(simulated(2_000, 5, 8)[1], "naive_bayes", name="ratios", scores_only=True)
    with pytest.raises(hkgdb.InputError, match="not probabilities"):
        hkgdb.diagnose(graph.symptoms["name"][0], graph="ratios")


@pytest.mark.parametrize(
    ("words", "age", "sex"),
    [("2.5 year old girl", 2.5, "female"), ("58 y.o. man", 58, "male"), ("6-month-old", 0.5, None)],
)
def test_ages_as_they_are_written(words, age, sex):
    patient = hkgdb.diagnose(f"{words} with a fever", graph="noisy_or_ed")
    assert (patient.age, patient.sex) == (age, sex)
