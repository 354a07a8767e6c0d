"""negspacy and medspaCy. They need an environment of their own."""

import csv
import json
from functools import cache
from itertools import islice
from pathlib import Path

import spacy

from benchmarks.timing import timed

CONTEXT_LABELS = {
    "is_negated": "negated",
    "is_uncertain": "possible",
    "is_hypothetical": "hypothetical",
    "is_historical": "historical",
    "is_family": "family",
}


@cache
def pipeline(peer, terms):
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    if peer == "negspacy":
        import negspacy.negation  # noqa: F401  Registers the pipe.

        ruler = nlp.add_pipe("entity_ruler", "terms", config={"phrase_matcher_attr": "LOWER"})
        ruler.add_patterns([{"label": "TERM", "pattern": term} for term in terms])
        nlp.add_pipe("negex", "assertions")
    else:
        from medspacy.ner import TargetRule

        matcher = nlp.add_pipe("medspacy_target_matcher", "terms")
        matcher.add([TargetRule(term, "TERM") for term in terms])
        nlp.add_pipe("medspacy_context", "assertions")
    return nlp


def labels(peer, entity):
    if peer == "negspacy":
        return ["negated"] if entity._.negex else []
    return [label for name, label in CONTEXT_LABELS.items() if entity._.get(name)]


def extract(peer, notes, terms, count):
    """The first ``count`` notes' mentions, as note_id, start, end and whether it is negated."""
    nlp = pipeline(peer, tuple(Path(terms).read_text("utf-8").splitlines()))
    with Path(notes).open(encoding="utf-8", newline="") as file:
        rows = [(row["text"], row["note_id"]) for row in islice(csv.DictReader(file), int(count))]
    seconds, mentions = timed(
        lambda: [
            (note, found.start_char, found.end_char, "negated" in labels(peer, found))
            for doc, note in nlp.pipe(rows, as_tuples=True)
            for found in doc.ents
        ]
    )
    return {"sampled_seconds": seconds, "mentions": mentions}


def label(peer, spans):
    """The labels of each [text, start, end] in a JSON file."""
    nlp, found = pipeline(peer, ("none",)), []
    for text, start, end in json.loads(Path(spans).read_text("utf-8")):
        doc = nlp(text, disable=["terms", "assertions"])
        doc.ents = [doc.char_span(start, end, "TERM", alignment_mode="expand")]
        found.append(labels(peer, nlp.get_pipe("assertions")(doc).ents[0]))
    return {"labels": found}
