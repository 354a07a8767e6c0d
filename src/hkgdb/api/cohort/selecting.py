"""``hkgdb cohort select``."""

import dataclasses
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from hkgdb.api.cohort.saving import SavedDataset, check_dataset, save_cohort
from hkgdb.cohorts.boolean.selection import Selection, Selector, Step
from hkgdb.cohorts.index.reader import Index, open_index
from hkgdb.compute.cluster import check_workers_see, on_cluster
from hkgdb.core.arrow import as_arrow
from hkgdb.core.errors import InputError
from hkgdb.storage.files import StrPath
from hkgdb.vocabulary.current import current_vocabulary


@dataclass(frozen=True)
class Cohort:
    """The ``size`` patients who meet a definition, ``out_of`` all in the index, by id."""

    size: int
    out_of: int
    steps: list[Step]
    patient_ids: list[str] = field(repr=False)
    dataset: SavedDataset | None = None


def select(
    definition: str,
    *,
    index: str,
    out: StrPath | None = None,
    topic: str | None = None,
    dataset: str | None = None,
    replace: bool = False,
    scheduler: str | None = None,
) -> Cohort:
    """The patients who meet a Boolean definition, such as ``"asthma AND NOT age >= 18"``.

    out, topic:
        Write a table of their ids, index dates and the entries that met each criterion; or a
        TREC ``.run`` file, which needs a ``topic``.
    dataset, replace:
        Save their documents as a dataset for ``learn``, over one of that name if asked.
    scheduler:
        The address of a Dask cluster to do the work. Its workers must see the index's folder.
    """
    topic = (topic or "").strip()
    write = _writer(out, has_topic=bool(topic))
    check_dataset(dataset, replace)
    opened = open_index(index)
    with on_cluster(scheduler):
        check_workers_see(opened.folder)
        selection = Selector(opened, current_vocabulary()).select(definition)
        cohort = _cohort(opened, selection)
        if dataset is not None:
            saved = save_cohort(opened, cohort.patient_ids, dataset, replace=replace)
            cohort = dataclasses.replace(cohort, dataset=saved)
    write(opened, {topic: selection})
    return cohort


def select_topics(
    definitions: StrPath, *, index: str, out: StrPath | None = None, scheduler: str | None = None
) -> dict[str, Cohort]:
    """``select`` for each row of a table with ``topic`` and ``definition``, all to one ``out``."""
    from hkgdb.loaders.retrieval.definitions import read_definitions

    write = _writer(out, has_topic=True)
    texts, opened = read_definitions(definitions), open_index(index)
    selector, selections = Selector(opened, current_vocabulary()), {}
    with on_cluster(scheduler):
        check_workers_see(opened.folder)
        for topic, text in texts.items():
            try:
                selections[topic] = selector.select(text)
            except InputError as error:
                raise InputError.at(definitions, None, f"topic {topic}. {error}") from None
    write(opened, selections)
    return {topic: _cohort(opened, selection) for topic, selection in selections.items()}


def _cohort(index: Index, selection: Selection) -> Cohort:
    ids = index.patient_ids.filter(as_arrow(selection.patients)).to_pylist()
    return Cohort(len(ids), len(index.patient_ids), selection.steps, ids)


def _writer(
    out: StrPath | None, *, has_topic: bool
) -> Callable[[Index, Mapping[str, Selection]], None]:
    """Refuses an unusable ``out`` before the work starts."""
    if out is None:
        return lambda _index, _selections: None
    from hkgdb.cohorts.boolean.writing import write_cohort_table, write_run
    from hkgdb.storage.spreadsheet import check_table_path

    if Path(out).suffix.lower() != ".run":
        check_table_path(out)
        return partial(write_cohort_table, Path(out))
    if not has_topic:
        raise InputError("A TREC run names its topic. Add --topic, or write to a .csv file.")
    return partial(write_run, Path(out))
