import csv
import re
from pathlib import Path

import pytest

from benchmarks.assertions import our_labels, read_kit, read_marked, scores, spans_found
from hkgdb.text.extractor import Extractor
from hkgdb.text.rulebook import RULE_FILES, expand, read_rules
from hkgdb.text.terms import Term

HERE = Path(__file__).parent
CASES = list(zip(*read_marked(HERE / "assertion_cases.txt"), strict=True))
ROWS = (HERE / "cases" / "sentences.tsv").read_text("utf-8").splitlines()
SENTENCES = list(csv.DictReader(ROWS, delimiter="\t"))


def found_in(extractor, texts):
    found = extractor.frame(extractor.mentions(texts))
    return [(texts[row.text][row.start : row.end], row.assertion) for row in found.itertuples()]


@pytest.mark.parametrize(("text", "expected"), CASES)
def test_example(text, expected):
    assert spans_found([span for span, _ in expected], text) == expected


def test_every_example_expects_something():
    assert [text for text, expected in CASES if not expected] == []


def test_no_scope_passes_from_one_text_to_the_next():
    extractor = Extractor(Term(span, span.lower()) for _, spans in CASES for span, _ in spans)
    edges = ["Denies", "cough", "was ruled out", "fever?", "No", "Family history:", "cough", "-"]
    texts = [text for text, _ in CASES] + edges
    assert found_in(extractor, texts) == [m for text in texts for m in found_in(extractor, [text])]


def test_the_tuning_half_of_the_context_kit(shared_data):
    kit = read_kit(shared_data / "negation" / "context_kit.tsv")
    rows = kit[~kit["held_out"]]
    labels = our_labels(rows)
    assert set(rows["text"]).isdisjoint(kit["text"][kit["held_out"]])
    for name, floor in {"negated": 0.97, "hypothetical": 0.88, "historical": 0.62}.items():
        assert scores(rows[name], labels, {name})["f1"] >= floor


def test_every_pattern_of_the_rules_expands():
    groups = (group for name in RULE_FILES for group in read_rules(name)["cues"])
    patterns = [pattern for group in groups for pattern in group["phrases"]]
    for pattern in (*patterns, *read_rules("senses")["other_senses"]):
        assert not re.search(r"[{}$]|\w\|", expand(pattern)[0])


@pytest.mark.parametrize("row", SENTENCES, ids=lambda row: f"{row['text']} {row['concept']}")
def test_sentence_with_the_vocabulary(whole, row):
    found = whole.frame(whole.mentions([row["text"].replace("\\n", "\n")]))
    stated = found["assertion"][found["concept"] == row["concept"]].tolist()
    assert (stated or ["none"]) == [row["expected"]]


def test_sob_in_capitals_is_a_symptom_unless_it_is_a_verb(whole):
    texts = ["HE BEGAN TO SOB.", "STOPPED DUE TO SOB.", "PT C/O SOB."]
    assert whole.mentions(texts).text.tolist() == [1, 2]
