"""``hkgdb cohort search``."""

import logging
from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING

import numpy as np

from hkgdb.cohorts.index.reader import Index, open_index
from hkgdb.cohorts.index.tokens import has_tokens
from hkgdb.cohorts.ranking.choices import (
    AGGREGATES,
    DEFAULT_GRAPHS,
    ENHANCED,
    MODELS,
    SUBSETS,
    choose,
)
from hkgdb.cohorts.ranking.filters import Filters
from hkgdb.cohorts.ranking.search import Hits, PlainQuery, Query, search_patients
from hkgdb.compute.cluster import check_workers_see, on_cluster
from hkgdb.core.errors import InputError, listing
from hkgdb.loaders.retrieval.topics import MAX_REQUEST_CHARACTERS

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)


def search(
    text: str,
    *,
    index: str,
    model: str | None = None,
    aggregate: str | None = None,
    subset: str | None = None,
    auto: bool = False,
    form: str | None = None,
    recommender: str | None = None,
    top: int = 20,
    passages: int = 2,
    graph: str | Sequence[str] = DEFAULT_GRAPHS,
    min_age: float | None = None,
    max_age: float | None = None,
    sex: str | None = None,
    since: str | date | None = None,
    until: str | date | None = None,
    dataset: str | None = None,
    replace: bool = False,
    scheduler: str | None = None,
) -> "pd.DataFrame":
    """The patients who best match a request: ``rank``, ``patient_id``, ``score``, ``passages``.

    model:
        ``enhanced``, the default, heeds negation, synonyms, graphs and the whole request.
        ``bm25``, ``dfr``, ``lm_dirichlet``, ``tfidf`` or ``dfr_g_l_h2`` score as Lucene does.
    aggregate:
        A patient's score is the ``sum`` or, by default, the ``max`` over their documents. The
        enhanced model does this for each part of the request.
    subset:
        Search the ``notes`` alone, or by default ``all`` documents.
    auto, form, recommender:
        Take whichever of those three you leave open from ``recommend``, for a request in this
        form (by default, the one that it reads like).
    top, passages:
        How many patients to give, and passages for each.
    graph:
        The graphs by which the enhanced model expands a request.
    min_age, max_age, sex, since, until:
        Count only documents within these inclusive limits. Age is that at the document.
    dataset, replace:
        Save all documents of the ``top`` patients as a dataset, over one of that name if asked.
    scheduler:
        The address of a Dask cluster to do the work. Its workers must see the index's folder.
    """
    hits = search_hits(**locals())
    import pandas as pd

    columns = {
        "rank": np.arange(1, len(hits.scores) + 1),
        "patient_id": pd.array(hits.patient_ids, dtype=pd.StringDtype(na_value=np.nan)),
        "score": hits.scores,
    }
    if hits.passages is not None:
        columns["passages"] = pd.Series(hits.passages, dtype=object)
    return pd.DataFrame(columns, pd.RangeIndex(len(hits.scores)), copy=False)


def search_hits(
    text: str,
    *,
    index: str,
    model: str | None,
    aggregate: str | None,
    subset: str | None,
    auto: bool,
    form: str | None,
    recommender: str | None,
    top: int,
    passages: int,
    graph: str | Sequence[str],
    min_age: float | None,
    max_age: float | None,
    sex: str | None,
    since: str | date | None,
    until: str | date | None,
    dataset: str | None,
    replace: bool,
    scheduler: str | None,
) -> Hits:
    """``search`` for the command line, which would wait longer for pandas than for the search."""
    _check_request(text, top, passages)
    opened = open_index(index)
    asked = {"model": model, "subset": subset, "aggregate": aggregate}
    run = {name: level for name, level in asked.items() if level is not None}
    if auto:
        from hkgdb.api.cohort.recommending import automatic_run

        run |= automatic_run(text, form, recommender, run)
    elif form is not None or recommender is not None:
        raise InputError("--form and --recommender go with --auto.")
    model = choose("model", run.get("model", ENHANCED), MODELS)
    subset = choose("subset", run.get("subset", "all"), SUBSETS)
    aggregate = choose("aggregate", run.get("aggregate", "max"), AGGREGATES)
    if subset == "notes" and (remedy := lack_of_notes(opened)):
        raise InputError(remedy)
    allowed = Filters(min_age, max_age, sex, since, until).allowed(opened)
    with on_cluster(scheduler):
        check_workers_see(opened.folder)
        found = search_patients(
            opened,
            _query(opened, text, model, graph),
            subset=subset,
            aggregate=aggregate,
            allowed=allowed,
            top=top,
            passages=passages,
        )
    if dataset is not None:
        from hkgdb.api.cohort.saving import save_cohort

        saved = save_cohort(opened, found.patient_ids.to_pylist(), dataset, replace=replace)
        log.info("Saved %s records as the dataset %s.", f"{saved.records:,}", saved.name)
    return found


def lack_of_notes(index: Index) -> str | None:
    """What to tell the user if no document of the index counts as a note."""
    if not len(index) or index.is_note.any():
        return None
    return (
        f"No document in the index {index.name!r} is a note. Its types are: "
        f"{listing(index.types.values.to_pylist())}. Name those that are notes with "
        "'hkgdb cohort index --note-type'."
    )


def _query(index: Index, text: str, model: str, graphs: str | Sequence[str]) -> Query:
    if model != ENHANCED:
        return PlainQuery(index, text, model)
    from hkgdb.api.cohort.enhancing import enhanced_reader

    return enhanced_reader(index, graphs)(text)


def _check_request(text: str, top: int, passages: int) -> None:
    if top < 1:
        raise InputError(f"--top is {top}. Give 1 or more.")
    if passages < 0:
        raise InputError(f"--passages is {passages}. Give 0 or more.")
    if len(text) > MAX_REQUEST_CHARACTERS:
        raise InputError(f"The request has over {MAX_REQUEST_CHARACTERS:,} characters. Shorten it.")
    if not has_tokens(text):
        raise InputError("The request has no words. Describe the patients that you want.")
