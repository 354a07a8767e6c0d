from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hkgdb
from hkgdb.cohorts.boolean.criteria import DefinitionError
from hkgdb.core.errors import InputError
from tests.cohorts.indexes import indexed


def chosen(definition):
    return " ".join(hkgdb.cohort.select(definition, index="i").patient_ids)


def row(patient, text, **others):
    return {"patient_id": patient, "text": text, **others}


def test_a_concept_counts_when_the_patient_has_or_had_it():
    indexed(
        [
            row("a", "Dx: pneumonia."),
            row("b", "Ménière’s. Treated for PNA."),
            row("c", "History of pneumonia."),
            row("d", "x", type="diagnosis", code="ICD-10-CM:J18.9"),
            row("e", "x", type="diagnosis", code="J189"),
            row("f", "No pneumonia."),
            row("g", "Her mother had pneumonia."),
            row("h", "Ça va, naïve café. Possible pneumonia."),
            row("i", "Return if pneumonia develops."),
            row("j", "Pneumonia vaccine", type="medication"),
            row("k", "Pneumonia no", type="observation", code="icd10:J18.9"),
        ]
    )
    assert chosen("pneumonia") == chosen("History of concept PNA") == "a b c d e"
    assert chosen("CURRENT pneumonia") == "a b d e"
    assert chosen("POSSIBLE pneumonia") == "a b c d e h i"
    assert chosen("NEGATED pneumonia IN notes") == "f"
    assert chosen("family history of (pneumonia OR gout)") == "g"
    assert chosen("“pneumonia vaccine”") == chosen("vacc*") == chosen("vaccines") == "j"


def test_keywords_within_medical_names_stay_words():
    names = ["type 2 diabetes", "head and neck cancer", "blood in stool", "pain at rest"]
    names += ["hand, foot and mouth disease", "first degree block", "male pattern baldness"]
    names += ["type A dissection", "non-healing ulcer", "orthopnea"]
    indexed([row(f"p{n}", name) for n, name in enumerate(names)] + [row("z", "head; neck; cancer")])
    for number, name in enumerate(names):
        assert chosen(name) == chosen(name.upper()) == f"p{number}"


def test_the_number_after_a_name():
    high = ["CRP 41", "crp: 55.5 mg/L", "CRP=41.", "CRP level was elevated at 90", "CRP >250"]
    high += [
        "CRP (serum) 1,200",
        "CRP-50",
        "CRP - 50",
        "CRP 40,5",
        "No fever, CRP of 77",
        "CRP >40",
    ]
    low = ["CRP 40", "CRP -50", "CRP <100", "CRP >5", "CRP 40,0", "CRP >=40"]
    none = ["CRP pending. 90 kg", "CRP 2021-03-04", "CRP 48 hours ago", "CRP\n50. Next", "CRP"]
    none += ["Goal CRP 50", "No CRP >50", "Call if CRP 60", "Her mother had a CRP of 99", "99"]
    indexed([row(text, text) for text in high + low + none])
    assert hkgdb.cohort.select("CRP > 40", index="i").patient_ids == sorted(high)
    assert chosen("CRP between -60 and -40") == "CRP -50"
    assert chosen("CRP below 100 AND NOT CRP at least -99") == "CRP <100"


def test_rows_with_a_longer_name_are_another_test():
    indexed(
        [
            row("a", "Hemoglobin [Mass/volume] in Blood", value=9, code="loinc:718-7"),
            row("b", "Hemoglobin A1c 6.1 %", value=6.1, code="loinc:718-75"),
            row("c", "Anti-CCP IgG 65 U/mL", value=65),
        ]
    )
    assert chosen("hemoglobin < 11") == chosen("code 718-7 < 11") == "a"
    assert chosen("hemoglobin* < 11") == "a b"
    assert chosen("hemoglobin a1c ≥ 6.1%") == "b"
    assert chosen("anti-CCP > 40") == "c"


def test_last_tests_the_last_result():
    results = [("a", 10, "2020-01-01"), ("a", 7, "2021-01-01"), ("b", 10, "2021-01-01")]
    indexed([row(patient, "HbA1c", value=value, date=day) for patient, value, day in results])
    assert chosen("LAST HbA1c > 9") == "b"
    assert chosen("LAST (HbA1c > 9)") == chosen("FIRST HbA1c > 9") == "a b"


def test_code_prefixes():
    codes = {"a": "icd10:E11.9", "b": "icd10:E119", "c": "icd9:250.00", "d": "snomed:25064002"}
    indexed([row(patient, "x", code=code) for patient, code in codes.items()])
    assert chosen("code e11") == chosen("code ICD-10:E11.*") == chosen("code E11.x") == "a b"
    assert chosen("code 250") == "c"
    assert chosen("codes 25064002, 250.0, Z99") == "c d"


def test_steps_count_each_criterion_and_those_left():
    indexed({"a": "asthma cough", "b": "asthma", "c": "gout cough", "d": "asthma gout fever"})
    text = "asthma  # first\n WITH (cough OR fever OR xyzzy)\n WITHOUT gout"
    steps = hkgdb.cohort.select(text, index="i").steps
    assert [(s.criterion, s.depth, s.patients, s.remaining) for s in steps] == [
        ("asthma", 0, 3, 3),
        ("cough OR fever OR xyzzy", 0, 3, 2),
        ("cough", 1, 2, None),
        ("fever", 1, 1, None),
        ("xyzzy", 1, 0, None),
        ("WITHOUT gout", 0, 2, 1),
        ("gout", 1, 2, None),
    ]
    assert (steps[0].read_as, steps[4].read_as) == ("the disease asthma", "in no document")


def test_faults_are_named_at_their_place():
    indexed([row("a", "asthma", code="icd10:J45")])
    faults = {
        "asthma AND ^AND gout": "should come before",
        "asthma AND^": "criterion is missing",
        "(asthma OR gout^": "closing parenthesis",
        "asthma^)": "closes nothing",
        'asthma AND ^"gout': "quote at each end",
        "asthma ^WITHIN 3 hours OF gout": "WITHIN 30 DAYS",
        "CRP > 40 mg/L ^gout": "Join criteria",
        "CRP ^> high": "HbA1c > 7.5",
        "CRP ^between 5 and 1": "lower number first",
        "asthma SINCE ^2021-02-30": "no clear date",
        "asthma AFTER ^3/4/2021": "no clear date",
        "asthma AND ^age 65": "age >= 65",
        "asthma AND NOT ^astma": "Did you mean 'asthma'",
        "^xyzzy OR plugh": "in no document",
        "^concept xyzzy OR asthma": "no concept",
        "asthma IN ^type labs": "The types are: note",
        "^code E11": "no document has such a code",
        "^CRP > 4": "gives a number",
        "^age > 4": "states an age",
        "^female": "states a sex",
        "^asthma AFTER gout": "states a date",
        "AT LEAST 2 (^asthma AND gout)": "describe a patient",
        "^NEGATED type lab": "directly before",
        '^""': "no word",
        "asthma AND NOT ^E11*": "code E11",
        "COUNT^(asthma) > 2": "AT LEAST 2",
        "^sex:F": "states a sex",
        "^age:>4": "states an age",
        "^a*": "at least 3 letters",
    }
    for marked, message in faults.items():
        with pytest.raises(DefinitionError, match=message) as raised:
            chosen(marked.replace("^", ""))
        assert str(raised.value).splitlines()[-1] == " " * (2 + marked.index("^")) + "^", marked
    with pytest.raises(DefinitionError, match="Line 2, column 4"):
        chosen("asthma\nOR OR gout")
    assert chosen('"xyzzy"') == chosen("gout") == ""


def test_limits():
    indexed({"a": "asthma"})
    assert chosen("NOT " * 98 + "asthma") == chosen("(" * 99 + "asthma" + ")" * 99) == "a"
    too_much = {
        "(" * 5000 + "asthma" + ")" * 5000: "nested over",
        "asthma" + " IN notes" * 200: "nested over",
        " OR ".join(["asthma"] * 2001): "over 2,000 criteria",
        "asthma " * 20_000: "characters",
        " ": "empty",
    }
    for text, message in too_much.items():
        with pytest.raises(InputError, match=message):
            chosen(text)


def test_codes_joined_by_or_keep_their_steps_and_bind_last():
    indexed([row(name, "", code=f"icd10:{name}") for name in ("E11", "I10", "J45")])
    cohort = hkgdb.cohort.select("code E11, J45 OR\ncodes: I10 or code J45 AND code I10", index="i")
    told = [(step.criterion, step.patients) for step in cohort.steps if step.depth == 1]
    assert told == [("code E11, J45", 2), ("codes: I10", 1), ("code J45 AND code I10", 0)]
    assert hkgdb.cohort.select("NOT code E11 OR code I10 OR code J45", index="i").size == 2
    assert hkgdb.cohort.select("code J45 AND code E11 OR code I10", index="i").size == 1
    with pytest.raises(InputError, match="over 2,000 criteria"):
        hkgdb.cohort.select(" OR ".join(["code E11"] * 2001), index="i")


def test_any_text_gives_a_cohort_or_a_message():
    indexed([row("a", "asthma, CRP 5", code="icd10:J45", date="2020-01-01", age=5, sex="male")])
    pieces = ["asthma", "CRP", "age", "AND", "OR", "NOT", "(", ")", '"', "“", "> 4", "<", "-", "*"]
    pieces += ["first", "last", "after", "since 0000", "in 2020", "in 2020-00", "code", "J45", ":"]
    pieces += ["type", "in notes", "at least 1", "within 999999 years of", "negated", "concept"]
    pieces += [
        "between 1 and 2",
        "male",
        "#",
        "\n",
        "\0",
        "\udc80",
        "İ",
        "ſince 2020",
        "fırst",
        "_",
    ]
    pieces += ["within 1 dayſ after", "poſſible", "> ٤", "at leaſt 2", "history of"]

    @settings(max_examples=400)
    @given(st.lists(st.sampled_from(pieces), max_size=3), st.sampled_from(["", "asthma", "CRP"]))
    def check(words, end):
        with suppress(InputError):
            assert chosen(" ".join([end, *words, end])) in ("", "a")

    check()


@pytest.mark.parametrize(
    ("definition", "patients"),
    [
        ("heart_rate > 100", ["a"]),
        ('"heart_rate"', ["a", "b"]),
        ("heart_rate", ["a", "b"]),
        ("heart_ra*", ["a", "b"]),
        ("gout", ["c"]),
    ],
)
def test_words_joined_by_underscores(definition, patients):
    indexed({"a": "heart_rate: 110", "b": "heart_rate: 70", "c": "Dr ___ saw gout___today"}, "u")
    assert hkgdb.cohort.select(definition, index="u").patient_ids == patients


def test_a_number_far_from_its_name_is_never_read_in_part():
    texts = {str(gap): f"CRP ({'x' * gap}) 125.5" for gap in range(50, 64)}
    indexed(texts | {"near": "CRP 3"}, "far")
    assert hkgdb.cohort.select("CRP < 125.5", index="far").patient_ids == ["near"]
    assert "50" in hkgdb.cohort.select("CRP = 125.5", index="far").patient_ids
