import math
from collections import Counter, defaultdict
from itertools import product

import numpy as np
import pandas as pd
import pytest

from benchmarks.cohort_collections import med
from hkgdb.cohorts.index import building, writer
from hkgdb.cohorts.ranking import plain
from hkgdb.core.entries import Entries
from tests.cohorts.indexes import scores

LUCENE_RUNS = {
    "bm25": "bm25",
    "lm_dirichlet": "lmdir",
    "tfidf": "tfidf",
    "dfr": "dfr_ine_b_h2c1",
    "dfr_g_l_h2": "dfr_g_l_h2c3",
}


def test_scores_equal_lucenes(shared_data, monkeypatch):
    monkeypatch.setattr(building, "SEGMENT_BYTES", 200_000)
    collection = med(shared_data / "retrieval/med")
    writer.add_documents("i", [Entries(collection.documents)])
    for model in LUCENE_RUNS:
        run = shared_data / f"retrieval/lucene_scores/lucene8/{LUCENE_RUNS[model]}.run"
        lucene = pd.read_csv(
            run, sep=" ", names=["topic", "q", "id", "rank", "score", "run"], dtype=str
        )
        assert lucene["topic"].nunique() == 30
        for topic, theirs in lucene.groupby("topic"):
            ours = scores(collection.topics["query"][topic], model=model)
            expected = pytest.approx(theirs["score"].astype(float).tolist(), abs=1e-5, rel=0)
            assert [ours[document] for document in theirs["id"]] == expected
            assert list(ours.values())[:100] == expected


def textbook_bm25(texts, query):
    bags = [Counter(text.split()) for text in texts]
    filled = sum(map(bool, bags))
    mean = sum(bag.total() for bag in bags) / filled
    holders = Counter(word for bag in bags for word in bag)
    for bag in bags:
        extra = max(bag.total() - 24, 0)
        length = bag.total() - extra % (1 << max(extra.bit_length() - 4, 0))
        yield sum(
            math.log(1 + (filled - holders[word] + 0.5) / (holders[word] + 0.5))
            * bag[word]
            / (bag[word] + 1.2 * (0.25 + 0.75 * length / mean))
            for word in query.split()
        )


def test_every_document_of_a_patient_counts(monkeypatch):
    monkeypatch.setattr(building, "MAX_DOCUMENTS", 4500)
    monkeypatch.setattr(plain, "_POSTINGS_PER_THREAD", 1000)
    random = np.random.default_rng(0)
    texts = [
        " ".join(f"w{n}" for n in random.zipf(1.5, size)) for size in random.integers(0, 9, 14_000)
    ]
    texts[:2] = "w1 " * 300, "w2 " * 70_000
    frame = pd.DataFrame(
        {
            "note_id": range(len(texts)),
            "text": texts,
            "patient_id": random.integers(0, 300, len(texts)),
            "type": random.choice(["Note", "lab"], len(texts)),
        }
    )
    writer.add_documents("i", [Entries(frame)])
    query = "w1 w2 w2 w9 absent"
    scored = list(zip(frame.itertuples(), textbook_bm25(texts, query), strict=True))
    for aggregate, subset in product(["sum", "max"], ["notes", "all"]):
        each = defaultdict(list)
        for row, score in scored:
            if score and (subset == "all" or row.type == "Note"):
                each[str(row.patient_id)].append(score)
        expected = {patient: {"sum": sum, "max": max}[aggregate](s) for patient, s in each.items()}
        found = scores(query, model="bm25", aggregate=aggregate, subset=subset)
        assert found == pytest.approx(expected, rel=1e-6)
        assert list(found) == sorted(found, key=lambda patient: (-found[patient], patient))


def test_a_match_worth_nothing_is_still_listed():
    texts = {"note_id": ["long", "short", "other"], "text": ["a " + "b " * 500, "a a a", "c"]}
    writer.add_documents("i", [Entries(pd.DataFrame(texts))])
    found = scores("a", model="lm_dirichlet")
    assert list(found) == ["short", "long"]
    assert found["long"] == 0
