"""``hkgdb cohort grid``."""

import logging
from collections import Counter
from functools import partial
from pathlib import Path

import pandas as pd

from hkgdb.api.cohort.searching import lack_of_notes
from hkgdb.cohorts.index.reader import open_index
from hkgdb.cohorts.ranking.choices import ENHANCED, FORMS
from hkgdb.cohorts.ranking.grid import (
    RUN_DEPTH,
    Runs,
    plain_ranker,
    query_rankings,
    run_topics,
    write_runs,
)
from hkgdb.compute.cluster import check_workers_see, on_cluster
from hkgdb.core.errors import InputError, listing
from hkgdb.loaders.retrieval.topics import read_topics
from hkgdb.loaders.retrieval.trec import find_runs
from hkgdb.storage.files import StrPath

log = logging.getLogger(__name__)


def grid(
    *,
    index: str,
    topics: StrPath,
    out: StrPath,
    top: int = RUN_DEPTH,
    enhanced: bool = False,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Write the 48 runs, 16 for each form of the topics, as TREC files in the folder ``out``.

    topics:
        A table with ``topic``, ``text`` and ``form`` (A, B or C; A if absent).
    top:
        The most patients per topic in a run.
    enhanced:
        Add the enhanced model's 12 runs.
    scheduler:
        The address of a Dask cluster to do the work. Its workers must see the index's folder.

    Gives a row per run: ``run``, ``form``, ``subset``, ``aggregate``, ``model``, the ``topics``
    for which it found patients, and its ``file``.
    """
    if top < 1:
        raise InputError(f"--top is {top}. Give 1 or more.")
    if Path(out).exists() and not Path(out).is_dir():
        raise InputError.at(out, None, "this is a file. Give a folder for the runs.")
    requests, opened = read_topics(topics), open_index(index)
    if absent := sorted(set(FORMS) - set(requests["form"])):
        log.info("No topic has form %s, so those runs are left out.", listing(absent))
    if remedy := lack_of_notes(opened):
        log.warning("The runs over notes are empty. %s", remedy)
    with on_cluster(scheduler):
        check_workers_see(opened.folder)
        runs = run_topics(plain_ranker(opened, top), requests)
        if enhanced:
            from hkgdb.api.cohort.enhancing import enhanced_reader

            ranker = partial(query_rankings, enhanced_reader(opened), ENHANCED, top)
            runs |= run_topics(ranker, requests)
    files = write_runs(runs, opened.patient_ids, Path(out))
    _tell_of_gaps(runs, files)
    rows = [
        {
            "run": run.name,
            **run._asdict(),
            "topics": sum(len(ranking.patients) > 0 for ranking in rankings.values()),
            "file": str(file),
        }
        for (run, rankings), file in zip(runs.items(), files, strict=True)
    ]
    return pd.DataFrame(rows).sort_values("form", kind="stable", ignore_index=True)


def _tell_of_gaps(runs: Runs, files: list[Path]) -> None:
    """A run file cannot show a topic without patients, nor which grid wrote it."""
    found: Counter[str] = Counter()
    for rankings in runs.values():
        found.update({topic: len(ranking.patients) for topic, ranking in rankings.items()})
    if unmet := [topic for topic, count in found.items() if not count]:
        log.warning("No run finds a patient for these topics: %s.", listing(unmet))
    folder = files[0].parent
    if others := [name for name, file in find_runs(folder).items() if file not in files]:
        log.warning(
            "%s has earlier runs too, which pool and score will read: %s.",
            folder,
            listing(others, 3),
        )
