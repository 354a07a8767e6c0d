"""``hkgdb ingest``: files of health records to a stored dataset."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from hkgdb.annotation.annotator import Annotator
from hkgdb.annotation.external import OwnAnnotator, own_reader
from hkgdb.annotation.pipeline import read_records, vocabulary_settings
from hkgdb.annotation.summary import IngestSummary, summarise
from hkgdb.compute.background import in_background
from hkgdb.compute.cluster import on_cluster
from hkgdb.compute.parallel import map_tasks
from hkgdb.core.entries import RECORD_TYPES
from hkgdb.core.errors import InputError, StoreError
from hkgdb.core.provenance import DatasetProvenance, SourceFile
from hkgdb.core.records import Records
from hkgdb.core.unit_choices import GAP_DAYS, check_unit
from hkgdb.core.units import regroup
from hkgdb.loaders.records.columns import Columns
from hkgdb.loaders.records.files import Paths
from hkgdb.loaders.records.reading import files_read, sources_of
from hkgdb.loaders.records.recognition import recognise
from hkgdb.loaders.records.request import Options, Request
from hkgdb.storage.bundle import read_manifest
from hkgdb.storage.datasets import get_dataset, save_dataset
from hkgdb.storage.files import StrPath
from hkgdb.storage.stores import DATASETS, DatasetManifest
from hkgdb.vocabulary.current import current_vocabulary

log = logging.getLogger(__name__)


def ingest(
    paths: Paths,
    dataset: str,
    *,
    format: str | None = None,
    unit: str | None = None,
    gap_days: int | None = None,
    columns: Mapping[str, str] | None = None,
    chronic_conditions: bool = False,
    public: bool = False,
    encoding: str | None = None,
    date_order: str | None = None,
    annotator: OwnAnnotator | None = None,
    mentions: StrPath | None = None,
    append: bool = False,
    replace: bool = False,
    scheduler: str | None = None,
) -> IngestSummary:
    """Read files or folders of records, and store them as ``dataset``.

    Args:
        paths: One path or URL, or several. Rows with the same record id make one record.
        dataset: The name to store them under, in place of any dataset before.
        format: One of mentions, notes, text, visits, wide, nhamcs, namcs, phenopackets, omop,
            fhir, mimic-ed, mimic-iv and mimic-iii. By default the files tell.
        unit: What a record is: note, visit, episode or patient. By default a note for notes
            alone, and else a visit.
        gap_days: A longer gap starts a new episode; 30 by default.
        columns: A table's own names for columns, such as ``{"text": "Report"}``.
        chronic_conditions: For NHAMCS, count the chronic-condition boxes as diseases.
        public: The records are public, so that their small counts may leave the workspace.
        encoding: That of the text files, if it is not UTF-8.
        date_order: dmy, mdy or ymd, for dates that do not show it.
        annotator: A function that finds the mentions in notes, in place of the vocabulary's terms.
        mentions: A table of the mentions that another tool found in the notes.
        append: Add to the dataset. A record that it has already is not counted again.
        replace: Replace a dataset even if it was built up by appending.
        scheduler: The address of a Dask scheduler, whose workers then find the concepts.
    """
    check_unit(unit or "visit", gap_days or 0)
    if append and replace:
        raise InputError("Choose one of --append and --replace.")
    vocabulary = current_vocabulary()
    reader = Annotator(vocabulary, own_reader(vocabulary, annotator, mentions), findings_only=True)
    named = Columns(dict(columns or {}), date_order, reader.kinds_of)
    requests = recognise(paths, format, Options(named, chronic_conditions, RECORD_TYPES, encoding))
    with on_cluster(scheduler), DATASETS.lock(dataset):
        provenance = _provenance(dataset, requests, unit, public)
        files = files_read(requests)
        if annotator or mentions:
            provenance.settings["annotator"] = "the user's own"
        before = _stored_provenance(dataset) if not replace else None
        stored = get_dataset(dataset, ungrouped=True) if append and before else None
        if before and stored is not None:
            unit, gap_days = _appended_unit(before, unit, gap_days)
            provenance = _appended(stored.provenance, provenance)
        elif before:
            _check_nothing_is_lost(before, files)
        if gap_days is not None and unit != "episode":
            raise InputError("--gap-days separates episodes. Add --unit episode.")
        assembled, tally = read_records(requests, reader, provenance, stored)
        ungrouped = _with_files(assembled.records, files())
        gap = GAP_DAYS if gap_days is None else gap_days
        records = regroup(ungrouped, unit or provenance.unit, gap)
        replaced = not append and dataset in DATASETS.names()
        added = len(records) - (before.records if before and append else 0)
        summary = in_background(
            partial(summarise, records, vocabulary, assembled, tally, added, replaced)
        )
        try:
            save_dataset(records, None if records is ungrouped else ungrouped, map_tasks)
        finally:
            summary()  # Python must not exit while another thread is within Arrow.
    if replaced:
        log.warning("This replaced the dataset %r. To add to a dataset, use --append.", dataset)
    if not records.disease_names and not records.symptom_names:
        log.warning("No record has a disease or a symptom. Check the files, --format and --column.")
    return summary()


def _provenance(
    dataset: str, requests: Sequence[Request], unit: str | None, public: bool
) -> DatasetProvenance:
    formats = [request.format for request in requests]
    if unit not in ("note", "visit"):
        unit = "note" if set(formats) <= {"notes", "text"} else "visit"
    settings: dict[str, Any] = vocabulary_settings(current_vocabulary())
    if own := requests[0].options.columns.own:
        settings["columns"] = dict(own)
    if "nhamcs" in formats:
        settings["chronic_conditions"] = requests[0].options.chronic_conditions
    elif requests[0].options.chronic_conditions:
        raise InputError("--chronic-conditions is for NHAMCS. Leave it out for these files.")
    origin = sources_of(requests)
    return DatasetProvenance(
        name=dataset,
        format=_joined(formats, "+"),
        unit=unit,
        terms="\n".join(origin.terms) or None,
        simulated=origin.simulated,
        public=public,
        settings=settings,
    )


def _with_files(records: Records, files: Sequence[SourceFile]) -> Records:
    every = tuple(dict.fromkeys([*records.provenance.files, *files]))
    return replace(records, provenance=replace(records.provenance, files=every))


def _joined(texts: Iterable[str | None], separator: str) -> str:
    parts = (part for text in texts if text for part in text.split(separator))
    return separator.join(dict.fromkeys(parts))


def _stored_provenance(dataset: str) -> DatasetProvenance | None:
    if dataset not in DATASETS.names():
        return None
    try:
        return read_manifest(DATASETS.find(dataset), DatasetManifest).provenance
    except StoreError as error:
        raise StoreError(f"{error} To write over it, add --replace.") from error


def _check_nothing_is_lost(
    before: DatasetProvenance, files: Callable[[], list[SourceFile]]
) -> None:
    """One command makes a dataset again; months of appending would be lost to a missing flag."""
    held = {file.sha256 for file in before.files}
    if before.settings.get("appended") and held - {file.sha256 for file in files()}:
        raise InputError(
            f"The dataset {before.name!r} was built up with --append and has {before.records:,} "
            "records. Use --append to add to it, or --replace to start again."
        )


def _appended_unit(
    before: DatasetProvenance, unit: str | None, gap_days: int | None
) -> tuple[str, int | None]:
    gap = before.settings.get("gap_days")
    if unit not in (None, before.unit) or gap_days not in (None, gap):
        raise InputError(
            f"The dataset {before.name!r} is by {before.unit}, and stays so when appended to. "
            "Leave out --unit and --gap-days."
        )
    return before.unit, gap


def _appended(stored: DatasetProvenance, new: DatasetProvenance) -> DatasetProvenance:
    setting = "chronic_conditions"
    if len({s[setting] for s in (stored.settings, new.settings) if setting in s}) > 1:
        raise InputError("Give --chronic-conditions for all of a dataset's files or for none.")
    if stored.settings.get("vocabulary") != new.settings["vocabulary"]:
        log.warning(
            "The stored records were not read with today's vocabulary, and stay as they are."
        )
    if stored.public and not (new.public or new.simulated):
        log.warning("These records were not marked --public, so the dataset is now private.")
    return replace(
        new,
        format=_joined([stored.format, new.format], "+"),
        unit=stored.unit,
        files=stored.files,
        terms=_joined([stored.terms, new.terms], "\n") or None,
        simulated=stored.simulated and new.simulated,
        public=all(part.public or part.simulated for part in (stored, new))
        and (stored.public or new.public),
        settings=stored.settings | new.settings | {"appended": True},
    )
