import pytest

import hkgdb
from hkgdb.cohorts.taxonomy.features import FEATURES
from hkgdb.cohorts.taxonomy.tagger import likely_form
from tests.cohorts.taxonomy.planted import tagged_and_labelled


def words(text):
    row = hkgdb.cohort.taxonomy.tag(text).iloc[0]
    return {name: row[f"{name}_words"] for name in FEATURES if row[name]}


def test_the_papers_example():
    assert words("Rheumatoid arthritis with anti-CCP IgG > 40") == {
        "procedure": "anti-CCP; IgG",
        "additional": "anti-CCP IgG > 40",
        "condition": "Rheumatoid arthritis",
    }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Patients over 65 years, or aged 18 to 40 years", {}),
        ("A 58-year-old", {}),
        ("On lisinopril for 6 months", {"temporal": "6 months", "medication": "lisinopril"}),
        ("Élise’s cough", {"text": "cough"}),
        ("BMI over 35", {"additional": "BMI over 35"}),
        ("Any diagnosis except the usual", {}),
        ("a" * 50_000 + " " * 50_000, {}),
    ],
    ids=range(7),
)
def test_words(text, expected):
    assert words(text) == expected


def test_a_case_counts_only_where_it_is_alone(cli, tmp_path):
    (tmp_path / "t.csv").write_text("topic,form,text\n1,A,gout\n1,B,on aspirin\n2,B,on aspirin\n")
    rows = cli("cohort", "taxonomy", "tag", "--topics", tmp_path / "t.csv", "--json").json
    assert [(row["condition"], row["medication"]) for row in rows] == [(1, 0), (0, 1)]


def test_an_age_group_is_no_case():
    assert likely_form("Children 2 to 5 years old with croup") == "A"
    assert likely_form("HER-2 positive, with MR imaging") == "A"
    assert likely_form("67 yo M with gout") == likely_form("Mrs Doe has gout") == "B"


def test_the_documented_score_on_trec_medical(shared_data):
    tagged, labels = tagged_and_labelled(shared_data)
    assert len(labels) == 85
    assert (tagged == labels).all(axis=1).sum() >= 58
