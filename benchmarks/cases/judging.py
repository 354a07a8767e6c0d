"""cohort simulate, select, pool, judge and score, on the simulated collection."""

from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
from numpy.testing import assert_allclose, assert_equal

import hkgdb
from benchmarks.case import Bench, Case, Trial
from benchmarks.peer import Peer, python_peer
from hkgdb.cohorts.judging.store import Assessment

PATIENTS = {False: 2000, True: 10_000}
DEFINITION = "rheumatoid arthritis AND anti-CCP > 40 AND NOT (methotrexate OR MTX) AND age >= 50"


def simulate(bench: Bench, large: bool) -> Trial:
    options = {"out": bench.folder / str(PATIENTS[large]), "patients": PATIENTS[large]}
    return Trial(
        f"{PATIENTS[large]:,} patients", hkgdb.cohort.simulate, [], options | {"replace": True}
    )


@cache
def _collection(bench: Bench, large: bool) -> tuple[Path, str]:
    """Its folder, whose name is that of its index, and a description."""
    folder = bench.folder / str(PATIENTS[large])
    if not folder.exists():
        simulate(bench, large).run()
    indexed = hkgdb.cohort.index(folder / "documents.csv", index=folder.name)
    return folder, f"{indexed.documents:,} documents"


def select_text(bench: Bench, large: bool) -> Trial:
    folder, what = _collection(bench, large)
    return Trial(what, hkgdb.cohort.select, [DEFINITION], {"index": folder.name})


def select_codes(bench: Bench, large: bool) -> Trial:
    folder, what = _collection(bench, large)
    pd.read_csv(folder / "documents.csv", dtype=str).to_parquet(table := folder / "all.parquet")
    peer = Peer(
        "pandas on Parquet",
        python_peer("frames.select"),
        {"documents": table, "having": "E11", "lacking": "I10"},
        lambda ours, theirs: assert_equal(sorted(ours.patient_ids), theirs["patients"]),
    )
    definition = "code E11 AND NOT code I10"
    return Trial(what, hkgdb.cohort.select, [definition], {"index": folder.name}, [peer])


@cache
def _grid(bench: Bench) -> Path:
    folder, _ = _collection(bench, False)
    hkgdb.cohort.grid(index=folder.name, topics=folder / "topics.csv", out=folder / "runs")
    return folder


def _runs(bench: Bench, large: bool) -> tuple[Path, str]:
    runs = _grid(bench) / "runs"
    return (runs, "48 runs of 56 topics") if large else (runs / "A.all.max.bm25.run", "1 run")


def pool(bench: Bench, large: bool) -> Trial:
    run, what = _runs(bench, large)
    return Trial(what, hkgdb.cohort.pool, [], {"run": run, "out": bench.folder / "pool.csv"})


def judge(bench: Bench, large: bool) -> Trial:
    """The page itself is timed by benchmarks.judging."""
    folder, _ = _collection(bench, False)
    store, patients = Assessment(folder.name, str(large)), 500 if large else 5
    pairs = [(f"T{t}", f"P{p:05}") for t in range(56) for p in range(patients)]
    store.set_pool({topic: {"A": topic} for topic, _ in pairs}, pairs)
    for number, (item, _) in enumerate(store.queue("a", "T0")):
        store.judge("a", item, number % 3)
    options = {"index": folder.name, "assessment": store.name, "export": bench.folder / "qrels"}
    what = f"{len(pairs):,} pooled, {patients} verdicts"
    return Trial(what, hkgdb.cohort.judgements, [], options)


def score(bench: Bench, large: bool) -> Trial:
    def check(ours: Any, theirs: dict[str, dict[str, float]]) -> None:
        means = pd.DataFrame(theirs).T.drop(columns=["set_P", "set_recall"])
        assert_allclose(ours.runs.set_index("run").loc[means.index, means.columns], means)

    run, what = _runs(bench, large)
    options = {"qrels": bench.folder / "pool.qrels", "run": run}
    hkgdb.cohort.pool(run=run, truth=_grid(bench) / "qrels.txt", out=options["qrels"])
    peer = Peer("pytrec_eval", python_peer("trec.score"), options, check)
    return Trial(what, hkgdb.cohort.score, [], options, [peer])


CASES = [
    Case("cohort simulate", simulate, no_peer="hkgdb's own simulation"),
    Case("cohort select", select_codes, "codes"),
    Case("cohort select", select_text, "text and values", "no tool reads these criteria"),
    Case("cohort pool", pool, no_peer="the paper's own sampling"),
    Case("cohort judge", judge, "export", "hkgdb's own store"),
    Case("cohort score", score),
]
