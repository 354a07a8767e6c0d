"""FHIR R4: bulk exports in NDJSON, and bundles or single resources in JSON."""

import codecs
import logging
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hkgdb.compute.parallel import spread_tasks
from hkgdb.core.entries import NOTE, Entries
from hkgdb.core.errors import InputError, listing
from hkgdb.loaders.ehr.attachments import NO_TEXT
from hkgdb.loaders.ehr.entries import asked_for, reason
from hkgdb.loaders.ehr.fhir_bundles import DELETED, Json
from hkgdb.loaders.ehr.fhir_passes import rows, survey
from hkgdb.loaders.ehr.fhir_referents import Referents
from hkgdb.loaders.ehr.fhir_rows import BINARY, DRUG_USES, READERS
from hkgdb.loaders.records.request import Request
from hkgdb.loaders.tables.grid import Source, decompressed, format_suffix, read_whole

log = logging.getLogger(__name__)

Result = TypeVar("Result")

SUFFIXES = (".ndjson", ".jsonl", ".json")
MAX_JSON_BYTES = 1 << 30

_TASK_BYTES = 8 << 20
_REPORT = "DiagnosticReport"
# The types of entry that each resource may give, but for those of the first pass.
_GIVES = {
    "Condition": ["diagnosis", "complaint"],
    "FamilyMemberHistory": ["diagnosis"],
    "AllergyIntolerance": ["allergy"],
    "Observation": ["observation", "complaint", "allergy", "lab", "vital"],
    "Procedure": ["procedure"],
    **{name: ["medication"] for name in (*DRUG_USES, "Immunization")},
    "DocumentReference": [NOTE],
    _REPORT: [NOTE, "diagnosis"],
}


def is_fhir(file: Source) -> bool:
    """Writers put ``resourceType`` first, or last if they sort keys. An empty export counts."""
    with decompressed(file) as stream:
        opening = stream.read(1 << 20)
    return b'"resourceType"' in opening or not opening.strip()


def entries(request: Request) -> Iterator[Entries]:
    return asked_for(request, _Export(request).rows())


class _Export:
    """Read in two passes or more, since a resource may come before those that it refers to."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._referents = Referents(_spread(survey, request.files))

    def rows(self) -> Iterator[pd.DataFrame]:
        """US Core has servers give a note both as a document and as a report. It counts once."""
        self._report_unread()
        types = set(self._request.options.types)
        yield from self._referents.rows(types)
        wanted = {name for name, gives in _GIVES.items() if types.intersection(gives)}
        documents, has_reports = [np.empty(0, np.uint64)], bool(self._files([_REPORT]))
        for frame in self._with_binaries(wanted - {_REPORT}):
            if has_reports:
                documents.append(_note_hashes(frame[frame["type"] == NOTE]))
            yield frame
        known = pd.Index(np.unique(np.concatenate(documents)))
        for frame in self._with_binaries(wanted & {_REPORT}):
            twin = (frame["type"] == NOTE) & (known.get_indexer(_note_hashes(frame)) >= 0)
            again = reason(twin, "reports with the text of a document")
            yield frame.assign(aside=frame["aside"].fillna(again))

    def _with_binaries(self, types: Collection[str]) -> Iterator[pd.DataFrame]:
        """A note whose text is in a Binary resource waits for one more pass."""
        waiting = []
        for frame in self._frames(types):
            waits = (frame["type"] == NOTE) & frame["cites"].notna()
            if waits.any():
                waiting.append(frame[waits])
                frame = frame[~waits]
            yield frame
        if not waiting:
            return
        notes = pd.concat(waiting, ignore_index=True)
        for binaries in self._frames([BINARY]):
            texts = binaries[binaries["aside"].isna()].drop_duplicates("resource")
            text = notes["cites"].map(texts.set_index("resource")["text"]).astype("str")
            yield notes.assign(text=text)[text.notna()]
            notes = notes[text.isna()]
        yield notes.assign(aside=notes["aside"].fillna(reason(notes["text"] == "", NO_TEXT)))

    def _frames(self, types: Collection[str]) -> Iterator[pd.DataFrame]:
        read = partial(rows, types, self._request.options.encoding)
        return map(self._referents.complete, filter(None, _spread(read, self._files(types))))

    def _files(self, types: Collection[str]) -> list[Source]:
        holding = {origin[0] for origin, type in self._referents.counts if type in types}
        return [file for file in self._request.files if str(file) in holding]

    def _report_unread(self) -> None:
        unread = Counter[str]()
        for (_, type), count in self._referents.counts.items():
            unread[type] += count * (type not in READERS and type != DELETED)
        if counted := [f"{count:,} {type}" for type, count in (+unread).most_common()]:
            log.info("These FHIR resources were not read: %s.", listing(counted, 40))


def _note_hashes(notes: pd.DataFrame) -> NDArray[np.uint64]:
    return pd.util.hash_pandas_object(notes[["patient_id", "text"]], index=False).to_numpy()


def _spread(work: Callable[[list[Json]], Result], files: Sequence[Source]) -> Iterator[Result]:
    tasks = _tasks(_jsons(files))
    first = list(islice(tasks, 4))
    # Below that size, starting processes takes longer than the work.
    return spread_tasks(work, chain(first, tasks), processes=len(first) == 4)


def _tasks(jsons: Iterator[Json]) -> Iterator[list[Json]]:
    task, size = [], 0
    for json in jsons:
        task.append(json)
        if (size := size + len(json[2])) > _TASK_BYTES:
            yield task
            task, size = [], 0
    if task:
        yield task


def _jsons(files: Sequence[Source]) -> Iterator[Json]:
    for file in files:
        name = str(file)
        with decompressed(file) as stream:
            if format_suffix(file) == ".json":
                whole = read_whole(file, stream, MAX_JSON_BYTES, "Export NDJSON.")
                jsons: Iterable[tuple[int | None, bytes]] = [(None, whole)]
            else:
                jsons = enumerate(iter(partial(stream.readline, MAX_JSON_BYTES), b""), start=1)
            for line, json in jsons:
                if len(json) == MAX_JSON_BYTES:
                    raise InputError.at(name, line, "this line is over 1 GB. Split the resource.")
                if json and not json.isspace():
                    yield name, line, json.removeprefix(codecs.BOM_UTF8)
