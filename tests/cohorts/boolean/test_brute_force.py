"""Random definitions against loops over the facts from which the documents were written."""

import operator
from datetime import date, timedelta
from random import Random
from typing import NamedTuple

from hypothesis import given, settings
from hypothesis import strategies as st

import hkgdb
from hkgdb.cohorts.index.writer import add_documents
from tests.cohorts.indexes import batch

WORDINGS = {
    "hypertension": ["hypertension", "HTN", "high blood pressure"],
    "cough": ["cough", "coughing"],
    "warfarin": ["warfarin"],
}
SENTENCES = {"": "Has {}.", "negated": "No {}.", "doubt": "Possible {}."}
CODES = ["icd10:I10", "icd10:E11.9", "icd10:E10.9"]
OPERATORS = {"<": operator.lt, "<=": operator.le, "=": operator.eq, ">": operator.gt}
START = date(2020, 12, 20)


def records():
    random, found = Random(1), {}
    for number in range(40):
        sex, age = random.choice(["female", "male"]), random.randint(16, 20)
        found[f"p{number:02}"] = [
            document(random, f"p{number:02}", place, sex, age + random.randint(0, 1))
            for place in range(random.randint(1, 7))
        ]
    return found


def document(random, patient, place, sex, age):
    day = None if random.random() < 0.1 else START + timedelta(random.randint(0, 20))
    row = {"note_id": f"{patient}-{place}", "patient_id": patient, "sex": sex, "age": age}
    row |= {"date": day, "said": {}, "inr": None, "code": None, "value": None}
    row["type"] = random.choice(["note", "note", "lab", "diagnosis"])
    if row["type"] == "diagnosis":
        return row | {"text": "coded", "code": random.choice(CODES)}
    inr = random.randint(1, 4)
    if row["type"] == "lab":
        return row | {"text": "INR", "value": inr, "inr": inr}
    said = {name: random.choice(list(SENTENCES)) for name in WORDINGS if random.random() < 0.6}
    text = " ".join(SENTENCES[how].format(random.choice(WORDINGS[n])) for n, how in said.items())
    return row | {"text": f"{text} INR was {inr}.", "said": said, "inr": inr}


class Rule(NamedTuple):
    """``test`` takes a record, and gives its documents that fit, or whether the patient does."""

    text: str
    test: object


def where(text, fits):
    return Rule(text, lambda record: [row for row in record if fits(row)])


def mentioned(name, stance):
    hows = {"": [""], "possible": ["", "doubt"], "negated": ["negated"]}[stance]
    coded = name == "hypertension" and stance != "negated"
    return where(
        f"{stance} {name}",
        lambda row: row["said"].get(name) in hows or (coded and row["code"] == "icd10:I10"),
    )


def valued(sign, limit):
    return where(f"INR {sign} {limit}", lambda r: r["inr"] and OPERATORS[sign](r["inr"], limit))


def coded(prefix):
    return where(f"code {prefix}", lambda row: f":{prefix}" in (row["code"] or ""))


def narrowed(rule, limit):
    text, fits = limit
    return Rule(f"({rule.text}) {text}", lambda record: list(filter(fits, rule.test(record))))


def timed(subject, relation, anchor):
    text, fits = relation

    def test(record):
        days = [row["date"] for row in anchor.test(record) if row["date"]]
        dated = [row for row in subject.test(record) if row["date"]]
        return [row for row in dated if any(fits((row["date"] - day).days) for day in days)]

    return Rule(f"({subject.text}) {text} ({anchor.text})", test)


def extreme(word, rule):
    def test(record):
        dated = [row for row in rule.test(record) if row["date"]]
        day = {"first": min, "last": max}[word]((row["date"] for row in dated), default=None)
        return [row for row in dated if row["date"] == day]

    return Rule(f"{word} ({rule.text})", test)


def either(one, other):
    return Rule(f"({one.text} or {other.text})", lambda r: one.test(r) + other.test(r))


def counted(words, number, rule):
    compare = {"at least": operator.ge, "at most": operator.le, "exactly": operator.eq}[words]
    return Rule(
        f"{words} {number} {rule.text}",
        lambda r: compare(len({row["date"] or row["note_id"] for row in rule.test(r)}), number),
    )


def aged(sign, years):
    return Rule(f"age {sign} {years}", lambda r: OPERATORS[sign](max(d["age"] for d in r), years))


def combined(pattern, a, b, c):
    """Python gives not, and and or the precedence that a definition should."""
    return Rule(
        f"({pattern.format(a.text, b.text, c.text)})",
        lambda record: eval(pattern.format(*(bool(rule.test(record)) for rule in (a, b, c)))),
    )


RELATIONS = [
    ("before", lambda gap: gap < 0),
    ("after", lambda gap: gap > 0),
    ("within 3 days of", lambda gap: abs(gap) <= 3),
    ("within 1 week after", lambda gap: 0 <= gap <= 7),
    ("within 2 days before", lambda gap: -2 <= gap <= 0),
    ("more than 4 days after", lambda gap: gap > 4),
    ("at least 4 days before", lambda gap: gap <= -4),
    ("on the same day as", lambda gap: gap == 0),
]
LIMITS = [
    ("in notes", lambda row: row["type"] == "note"),
    ("in type lab", lambda row: row["type"] == "lab"),
    ("at age < 18", lambda row: row["age"] < 18),
    ("in 2020", lambda row: row["date"] and row["date"].year == 2020),
    ("after 2020-12", lambda row: row["date"] and row["date"].year > 2020),
    ("since 2021-01-03", lambda row: row["date"] and row["date"] >= date(2021, 1, 3)),
    ("until 2020-12-25", lambda row: row["date"] and row["date"] <= date(2020, 12, 25)),
    ("before 2020-12-25", lambda row: row["date"] and row["date"] < date(2020, 12, 25)),
]
PATTERNS = ["{} and {} or {}", "{} or {} and not {}", "not {} and {} and {}", "not ({} or {})"]

one_of = st.sampled_from
events = st.recursive(
    st.builds(mentioned, one_of(list(WORDINGS)), one_of(["", "possible", "negated"]))
    | st.builds(valued, one_of(list(OPERATORS)), st.integers(1, 4))
    | st.builds(coded, one_of(["E1", "E11", "E10.9", "I"])),
    lambda inner: (
        st.builds(timed, inner, one_of(RELATIONS), inner)
        | st.builds(narrowed, inner, one_of(LIMITS))
        | st.builds(extreme, one_of(["first", "last"]), inner)
        | st.builds(either, inner, inner)
    ),
    max_leaves=3,
)
definitions = st.recursive(
    events
    | st.builds(counted, one_of(["at least", "at most", "exactly"]), st.integers(0, 3), events)
    | st.builds(aged, one_of(list(OPERATORS)), st.integers(16, 21))
    | st.just(Rule("female", lambda record: record[0]["sex"] == "female")),
    lambda inner: st.builds(combined, one_of(PATTERNS), inner, inner, inner),
    max_leaves=4,
)


def test_random_definitions_select_what_loops_over_the_facts_do():
    patients = records()
    rows = [row for record in patients.values() for row in record]
    add_documents("i", [batch(rows[::2])])
    add_documents("i", [batch(rows[1::2])])

    def check(rule, spell=str):
        expected = [name for name, record in patients.items() if rule.test(record)]
        assert hkgdb.cohort.select(spell(rule.text), index="i").patient_ids == expected, rule.text

    for relation in RELATIONS:
        check(timed(valued(">", 2), relation, mentioned("hypertension", "")))
    for limit in LIMITS:
        check(narrowed(valued(">", 2), limit))
    randomly = given(definitions, one_of([str.lower, str.upper, str.title]))
    settings(max_examples=120, deadline=None)(randomly(lambda rule, spell: check(rule, spell)))()
