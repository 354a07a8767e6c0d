"""Pooling and scoring a whole grid, and opening a long record, on the simulated collection.

python -m benchmarks.judging
"""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import pytrec_eval
import requests

import hkgdb
from benchmarks.timing import seconds
from hkgdb.cohorts.index.writer import add_documents
from hkgdb.cohorts.judging.store import Assessment
from hkgdb.core.documents import documents

LONG_RECORDS = {"first": 10, "long": 5_000, "longest": 50_000}
NOTES_PER_DOCUMENT = 6


def timed(label: str, work: Callable[[], object]) -> object:
    """Once only: a second call would be served from the caches."""
    results = []
    print(f"{label:48} {seconds(lambda: results.append(work()), runs=1):7.3f} s", flush=True)
    return results[0]


def bare_bpref(qrels: Path, runs: Path) -> dict[str, float]:
    with qrels.open() as lines:
        evaluator = pytrec_eval.RelevanceEvaluator(pytrec_eval.parse_qrel(lines), {"bpref"})
    means = {}
    for path in runs.glob("*.run"):
        with path.open() as lines:
            topics = evaluator.evaluate(pytrec_eval.parse_run(lines))
        means[path.stem] = sum(row["bpref"] for row in topics.values()) / len(topics)
    return means


def pool_and_score(folder: Path) -> None:
    runs, qrels = folder / "runs", folder / "pool.qrels"
    hkgdb.cohort.index(folder / "documents.csv", index="grid")
    hkgdb.cohort.grid(index="grid", topics=folder / "topics.csv", out=runs)
    timed("pool", lambda: hkgdb.cohort.pool(run=runs, truth=folder / "qrels.txt", out=qrels))
    ours = timed("score", lambda: hkgdb.cohort.score(qrels=qrels, run=runs))
    theirs = timed("pytrec_eval's readers, B-Pref alone", lambda: bare_bpref(qrels, runs))
    gap = (ours.runs.set_index("run")["bpref"] - pd.Series(theirs)).abs().max()
    print(f"Largest difference in mean B-Pref: {gap:.1g}")


def long_records(folder: Path) -> None:
    notes = pd.read_csv(folder / "documents.csv", dtype=str).query("type == 'note'")["text"]
    for patient, size in LONG_RECORDS.items():
        texts = notes.sample(size, replace=True, random_state=0).str.repeat(NOTES_PER_DOCUMENT)
        ids = [f"{patient}{number}" for number in range(size)]
        frame = pd.DataFrame({"note_id": ids, "patient_id": patient, "text": texts})
        add_documents("long", [documents(frame)])
        print(f"{size:,} documents hold {texts.str.len().sum() / 1e6:.0f} MB")
    pool = folder / "pool.csv"
    pd.DataFrame({"topic": "T01", "patient_id": list(LONG_RECORDS)}).to_csv(pool, index=False)
    server = hkgdb.cohort.judge(index="long", pool=pool, topics=folder / "topics.csv", assessor="a")
    store = Assessment("long", "main")
    items = {store.item(item)[1]: item for item, _ in store.queue("a", "T01")}
    address, token = server.links["a"].split("#")
    with server, requests.Session() as session:
        session.trust_env, session.headers["Authorization"] = False, f"Bearer {token}"

        def call(label: str, name: str, **body: object) -> None:
            timed(label, lambda: session.post(f"{address}api/{name}", json=body).raise_for_status())

        for patient, size in LONG_RECORDS.items():
            call(f"open {size:,} documents", "record", item=items[patient])
            call(f"search {size:,} documents", "record", item=items[patient], search="warfarin")
        call("store a verdict", "verdict", item=items["first"], grade=0)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HKGDB_HOME"] = scratch
        folder = Path(scratch, "collection")
        hkgdb.cohort.simulate(out=folder)
        pool_and_score(folder)
        long_records(folder)


if __name__ == "__main__":
    main()
