import base64
import csv
import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hkgdb.core.mentions import ASSERTIONS, Assertion
from hkgdb.text.batches import visible_texts
from hkgdb.text.extractor import Extractor
from hkgdb.text.markup import visible
from hkgdb.text.terms import Term

CASES = Path(__file__).with_name("cases")
WORDS = ["fever", "cough", "diabetes", "stroke", "Crohn's disease", "chest pain", "pneumonia"]


@pytest.fixture(scope="module")
def extractor():
    return Extractor(Term(word, word) for word in WORDS)


def read(extractor, note):
    """Each mention as it is written in the note, with its assertion."""
    found = extractor.mentions(["é", note, "plain"])
    assert (found.text == 1).all()
    return {note[start:end]: ASSERTIONS[a] for _, start, end, _, a in zip(*found, strict=True)}


def notes(name):
    with (CASES / name).open(encoding="utf-8", newline="") as file:
        return dict(csv.reader(file))


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "h1": {"fever": "negated", "Cough": "present"},
        "h2": {"Diabetes": "family", "Stroke": "family"},
        "h3": {"fever": "negated", "Crohn&#39;s disease": "present"},
        "h4": {"Fever": "negated"},
        "h5": {"chest</b> pain": "negated"},
        "h6": {"fever": "negated"},
        "h7": {"fever": "negated", "cough": "negated"},
        "r1": {"fever": "negated", "Cough": "present"},
        "r2": {"Diabetes": "family", "Stroke": "family"},
        "r3": {r"Crohn\rquote s disease": "present", "fever": "negated", "cough": "negated"},
        "e1": {"fever": "negated", "Cough": "present", "Pneumonia": "present"},
        "e2": {"fever": "negated", "cough": "negated"},
        "x1": {"fever": "negated", "Cough": "present"},
        "m1": {"fever": "negated"},
    }.items(),
)
def test_exported_notes_read_as_they_are_shown(extractor, name, expected):
    assert read(extractor, (notes("html.csv") | notes("rtf.csv"))[name]) == expected


def test_every_attachment_has_a_cough_and_no_fever(extractor):
    resources = map(json.loads, (CASES / "fhir_html.ndjson").read_text("utf-8").splitlines())
    attachments = [row["content"][0]["attachment"] for row in resources if "content" in row]
    pages = [base64.b64decode(attachment["data"]).decode() for attachment in attachments]
    found = extractor.frame(extractor.mentions(pages)).query("assertion == 'present'")
    assert found[["text", "concept"]].to_numpy().tolist() == [[n, "cough"] for n in range(14)]


@pytest.mark.parametrize(
    ("note", "shown"),
    [
        ("<style>p {fever: 0}</style><!-- fever --><p>Well</p>", "Well\n"),
        (
            '<div hidden="">a<div>b</div>c</div><s>fever</s><span style="display: none">d</span>e',
            "e",
        ),
        (
            '<p><input type="checkbox"> Fever <input type="checkbox" checked> Rash',
            " ☐  Fever  ☒  Rash",
        ),
        ("Pain <s> fever", "Pain  fever"),
        ("<p>Rash <style> fever <!-- cough", "Rash <style> fever <!-- cough"),
        ("<ul><li><p>gout</p></li></ul>", "• gout\n"),
        ("<tr><td><p>a</p><p>b</p></td><td></td><td>c</td></tr>", "a\nb |  | c\n"),
        ("<pre>No fever\nCough</pre>", "No fever\nCough\n"),
        ("<b>Plan:</b>\nrest", "Plan:\nrest"),
        ("<p>Na <130, K<x and R&D</p>", "Na <130, K<x and R&D\n"),
        ("&lt;p&gt;No fever&lt;/p&gt;", "No fever\n"),
        (r"<p>Crohn&amp;#39;s\nrash</p>", "Crohn's\nrash\n"),
        (r"No fever\.br\Cough\r\nM\u00e9ni", "No fever\nCough\nMéni"),
        (r"{\rtf1{\fonttbl{\f0 Fever;}}{\*\generator rash;}{\v gout}M\u233?ni\'e8re}", "Ménière"),
        (r"{\rtf1\trowd Fever\cell No\cell\row}", "Fever | No | \n"),
        ("BP <b or <name> & co", "BP <b or <name> & co"),
    ],
)
def test_what_is_shown(note, shown):
    assert visible_texts([None, note]).to_pylist() == ["", shown]


def test_a_given_span_is_placed_in_the_original(extractor):
    note = '<p class="gout">Né. No <b>fever</b></p><p>Cough</p>'
    start = note.index("fever")
    assert extractor.assertions([note], [start], [start + 5]).tolist() == [Assertion.NEGATED]


PIECES = [
    *"<>&;\\{}\n é#",
    "<p>",
    "</p>",
    "<td>",
    "<li>",
    "<![",
    "<!--",
    "&amp;",
    "&lt;p&gt;",
    "&#",
]
PIECES += [r"\u-10179?", r"\ud83d", r"\'e9", r"\par ", r"\uc", "fever", "<input value=fever>"]


@given(st.sampled_from(["", r"{\rtf1 ", "<p>"]), st.lists(st.sampled_from(PIECES), max_size=12))
def test_broken_markup_keeps_its_offsets_in_order(extractor, opening, pieces):
    note = opening + "".join(pieces)
    text, starts, ends = visible(note)
    assert len(text) == len(starts) and (np.diff(starts) >= 0).all()
    assert ((starts <= ends) & (ends <= len(note))).all()
    found = extractor.mentions([note])
    assert (found.start < found.end).all()


@pytest.mark.parametrize(
    "markup",
    ["<B>", "</p>", "&#39;", "&amp;", r"\n", r"\.br\\", "_x000D_", "â€™", "Â°", "Ã©", r"\u00e9"],
)
def test_the_quick_look_misses_no_kind_of_markup(markup):
    texts = [markup, f"{'plain ' * 40}{markup}", "plain", f"{markup}{' plain' * 40}"]
    shown = visible_texts(texts).to_pylist()
    assert shown == [visible(text).text for text in texts]
    assert shown[0] != markup
