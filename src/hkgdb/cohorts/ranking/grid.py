"""Every run of the grid for a set of topics, and the TREC files that hold them."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hkgdb.cohorts.index.reader import Index
from hkgdb.cohorts.index.tokens import terms_of
from hkgdb.cohorts.ranking.choices import AGGREGATES, GRID_MODELS, SUBSETS, Run
from hkgdb.cohorts.ranking.order import Ranking, best_patients
from hkgdb.cohorts.ranking.plain import scorer_of
from hkgdb.cohorts.ranking.search import Query
from hkgdb.compute.parallel import map_tasks, spread_tasks
from hkgdb.core.progress import progress
from hkgdb.loaders.retrieval.trec import trec_ids
from hkgdb.storage.files import replacing
from hkgdb.text.strings import Strings

RUN_DEPTH = 1000

Runs = dict[Run, dict[str, Ranking]]
Rankings = dict[tuple[str, str, str], Ranking]
Ranker = Callable[[str], Rankings]


def plain_ranker(index: Index, top: int = RUN_DEPTH) -> Ranker:
    """Ranks the patients for a text by every subset, aggregate and plain model."""
    scorer_of(index)  # Here once, and not by every thread.
    return partial(_plain_rankings, index, top)


def _plain_rankings(index: Index, top: int, text: str) -> Rankings:
    scorer = scorer_of(index)
    request = scorer.request(terms_of(text), GRID_MODELS)
    totals = scorer.totals(request, None, range(len(index.segments)))
    return {
        (subset, aggregate, model): best_patients(scores, top)
        for subset, aggregate in product(SUBSETS, AGGREGATES)
        for model, scores in zip(GRID_MODELS, totals.scores(subset, aggregate), strict=True)
    }


def query_rankings(read: Callable[[str], Query], model: str, top: int, text: str) -> Rankings:
    """By every subset and aggregate, for the one model that ``read`` stands for."""
    query = read(text)
    return {
        (*choices, model): best_patients(query.patient_scores(*choices, None), top)
        for choices in product(SUBSETS, AGGREGATES)
    }


def run_topics(ranker: Ranker, topics: pd.DataFrame) -> Runs:
    """Each run's ranking of each topic."""
    runs: Runs = defaultdict(dict)
    results = spread_tasks(ranker, topics["text"])
    with progress("Ranking patients", len(topics)) as advance:
        for topic, form, rankings in zip(topics["topic"], topics["form"], results, strict=True):
            for choices, ranking in rankings.items():
                runs[Run(form, *choices)][topic] = ranking
            advance(1)
    return dict(runs)


def write_runs(runs: Runs, patient_ids: pa.Array, folder: Path) -> list[Path]:
    """A file per run, for its owner alone, with lines of ``topic Q0 patient rank score run``.

    No file takes its place until all are written, so a full disk mixes no old runs with new.
    """
    ids, paths = trec_ids(patient_ids), [folder / f"{run.name}.run" for run in runs]
    texts = map_tasks(lambda run: _lines(run, runs[run], ids), runs)
    with ExitStack() as drafts:
        for path, text in zip(paths, texts, strict=True):
            drafts.enter_context(replacing(path, private=True)).write_bytes(text)
    return paths


def _lines(run: Run, rankings: Mapping[str, Ranking], ids: pa.Array) -> memoryview:
    sizes = [len(ranking.patients) for ranking in rankings.values()]
    patients, scores = map(np.concatenate, zip(*rankings.values(), strict=True))
    text = pa.large_string()
    lines = pc.binary_join_element_wise(
        trec_ids(pa.array(rankings, text)).take(np.repeat(np.arange(len(sizes)), sizes)),
        pa.scalar("Q0", text),
        ids.take(patients),
        pa.array(np.concatenate([np.arange(1, size + 1) for size in sizes])).cast(text),
        pa.array(scores).cast(text),
        pa.scalar(f"{run.name}\n", text),
        pa.scalar(" ", text),
    )
    data, offsets = Strings.from_arrow(lines)
    return data[: offsets[-1]].data
