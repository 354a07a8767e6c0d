"""Simulated scores with known effects, a small topic set, and the labelled TREC topics."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.special import expit

import hkgdb
from hkgdb.cohorts.ranking.choices import GRID
from hkgdb.cohorts.taxonomy.features import FEATURES
from hkgdb.cohorts.taxonomy.origin import Origin
from hkgdb.cohorts.taxonomy.topic_set import MENTION_COLUMNS, TopicSet
from hkgdb.core.provenance import SourceFile

# A topic that needs free text is best sought in the notes, and any other in all documents.
EFFECTS = {
    "temporal": -0.6,
    "form=B": -0.5,
    "form=C": 0.3,
    "subset=all": 0.6,
    "model=tfidf": 0.4,
    "aggregate=max:model=dfr": -0.3,
    "subset=all:text": -1.2,
}


def planted(seed, topics=56, effects=EFFECTS, topic_sd=0.0, precision=30):
    """Scores and features. Terms are read from their names, without the product's own design."""
    random = np.random.default_rng(seed)
    held = random.random((topics, 6)) < [0.3, 0.5, 0.4, 0.5, 0.2, 0.8]
    features = pd.DataFrame(held.astype(int), columns=FEATURES)
    features.insert(0, "topic", [f"T{number:02}" for number in range(topics)])
    rows = features.merge(pd.DataFrame(GRID), how="cross")
    logit = -1 + np.repeat(random.normal(0, topic_sd, topics), len(GRID))
    for term, size in effects.items():
        parts = [part.partition("=") for part in term.split(":")]
        logit += size * np.all([rows[name] == (level or 1) for name, _, level in parts], axis=0)
    rows["bpref"] = random.beta(expit(logit) * precision, expit(-logit) * precision)
    return rows.drop(columns=list(FEATURES)), features


def small_topic_set(name="default"):
    runs = [("A", "notes", "sum", "bm25"), ("C", "all", "max", "dfr")]
    bprefs = {"007": (0.125, 0.75), "a:b/ <é>": (0.5, 0.0)}
    return TopicSet(
        name,
        pd.DataFrame(
            [("007", 1, 0, 0, 0, 0, 1), ("a:b/ <é>", 0, 0, 0, 0, 0, 1)],
            columns=["topic", *FEATURES],
        ),
        pd.DataFrame(
            [(t, *run, b) for t, own in bprefs.items() for run, b in zip(runs, own, strict=True)],
            columns=["topic", "form", "subset", "aggregate", "model", "bpref"],
        ),
        pd.DataFrame(
            [
                ("007", "disease", "asthma", "negated"),
                ("007", "disease", "influenza", "present"),
                ("007", "symptom", "fever", "present"),
                ("a:b/ <é>", "disease", "influenza", "historical"),
            ],
            columns=MENTION_COLUMNS,
        ),
        pd.DataFrame(
            [("007", form, f'Flu, "{form}"\n') for form in "ABC"], columns=["topic", "form", "text"]
        ),
        Origin((SourceFile("scores.csv", "ab" * 32),), simulated=True),
    )


def tagged_and_labelled(data):
    """The tagger's features of the TREC Medical topics, and the model-labelled ones."""
    labels = pd.read_csv(Path(__file__).with_name("trec_medical_model_labelled.csv"), index_col=0)
    with TemporaryDirectory() as folder:
        topics = Path(folder, "topics.tsv")
        text = (data / "retrieval" / "trec_medical" / "topics_text.tsv").read_text()
        topics.write_text(f"topic\ttext\n{text}")
        tagged = hkgdb.cohort.taxonomy.tag(topics=topics).astype({"topic": int})
    return tagged.set_index("topic")[list(FEATURES)] == 1, labels == 1
