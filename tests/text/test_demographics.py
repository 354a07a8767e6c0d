import numpy as np
import pytest

from hkgdb.text.demographics import stated_demographics


@pytest.mark.parametrize(
    ("text", "age", "sex"),
    [
        ("She is a pleasant, 61-year-old, obese, African-American female.", 61, "female"),
        ("Forty-two year old gentleman with gout.", 42, "male"),
        ("HPI: 45F with chest pain", 45, "female"),
        ("72 yo M c/o SOB", 72, "male"),
        ("72yoF, fell", 72, "female"),
        ("This 18-month-old boy has a rash.", 1.5, "male"),
        ("A 2-1/2-year-old with croup.", 2, None),
        ("Name: X\nAge: 83\nSex: F", 83, "female"),
        ("<table><tr><td>Age</td><td>9</td></tr><tr><td>Gender</td><td>Male</td></tr>", 9, "male"),
        ("Brought by her 30-year-old son. She is a 58-year-old woman.", 58, "female"),
        ("His mother is a 70-year-old woman with gout.", None, None),
        ("Asthma since he was 5 years old.", None, None),
        ("A 3-day-old laceration.", None, None),
        ("Temp\n101F with chills. A 16F Foley was placed.", None, None),
        ("Sex: M/F", None, None),
        ("A 200-year-old house.", None, None),
        ("A 50-year-old woman.\nAge: 51", 51, "female"),
        (None, None, None),
    ],
)
def test_what_a_note_states(text, age, sex):
    [found] = stated_demographics([text]).replace({np.nan: None}).to_numpy().tolist()
    assert found == [age, sex]


def test_no_texts():
    assert stated_demographics([]).dtypes.astype(str).tolist() == ["float32", "category"]
