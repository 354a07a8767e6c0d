"""GA4GH phenopackets as JSON, versions 1 and 2: alone, as a family or a cohort, or in a tar."""

import json
import re
import tarfile
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from pathlib import PurePosixPath
from typing import Annotated, Any

import msgspec
import pandas as pd

from hkgdb.core.demographics import DAYS_IN, MAX_AGE
from hkgdb.core.entries import SAME_FINDING, Entries
from hkgdb.core.errors import InputError
from hkgdb.loaders.records.request import Request
from hkgdb.loaders.tables.compression import unpacking
from hkgdb.loaders.tables.grid import Source, decompressed, format_suffix, read_whole

ARCHIVE_SUFFIXES = (".tar", ".tgz")
SUFFIXES = (".json", *ARCHIVE_SUFFIXES)
MAX_BYTES = 256 << 20

_PACKETS_PER_BATCH = 5_000
_OPENING_BYTES = 1 << 16
_MARKS = re.compile(rb'"(?:phenotypic_?[fF]eatures|meta_?Data|meta_data|interpretations)"\s*:')
_UNITS = ("year", "month", "week", "day")
_DURATION = re.compile(
    "P" + "".join(rf"(?:(\d{{1,6}}(?:\.\d+)?){unit[0].upper()})?" for unit in _UNITS) + "(?:T.*)?"
)
_SEXES = {"FEMALE": "female", 1: "female", "MALE": "male", 2: "male"}
_SOLVED = ("SOLVED", 3)
_COLUMNS = ["visit_id", "age", "sex", "type", "text", "codes", "status"]


class _Part(msgspec.Struct, rename="camel", frozen=True):
    pass


class OntologyClass(_Part, frozen=True):
    id: str
    label: str = ""


class _Feature(_Part, frozen=True):
    type: OntologyClass
    excluded: bool = False
    negated: bool = False  # Version 1's word for it.


class _Disease(_Part, frozen=True):
    term: OntologyClass
    excluded: bool = False


class _Diagnosis(_Part, frozen=True):
    disease: OntologyClass | None = None


class _Interpretation(_Part, frozen=True):
    progress_status: str | int = ""
    diagnosis: _Diagnosis = _Diagnosis()


class _Age(_Part, frozen=True):
    iso8601duration: str = ""


class _Time(_Part, frozen=True):
    age: _Age | str = ""


class _Subject(_Part, frozen=True):
    sex: str | int = ""
    time_at_last_encounter: _Time | None = None
    age_at_collection: _Time = _Time()  # Version 1's.


class _MetaData(_Part, frozen=True):
    external_references: tuple[dict[str, str], ...] = ()


class Phenopacket(_Part, frozen=True):
    """One patient. A subject's id need only be unique in its file, so ``id`` stands for it."""

    id: Annotated[str, msgspec.Meta(min_length=1)] | int
    subject: _Subject = _Subject()
    phenotypic_features: tuple[_Feature, ...] = ()
    diseases: tuple[_Disease, ...] = ()
    interpretations: tuple[_Interpretation, ...] = ()
    meta_data: _MetaData = _MetaData()

    @property
    def age(self) -> float | None:
        age = (self.subject.time_at_last_encounter or self.subject.age_at_collection).age
        stated = _DURATION.fullmatch(age if isinstance(age, str) else age.iso8601duration)
        counts = zip(stated.groups(), _UNITS, strict=True) if stated else ()
        parts = [float(n) / (DAYS_IN["year"] / DAYS_IN[unit]) for n, unit in counts if n]
        return sum(parts) if parts and sum(parts) <= MAX_AGE else None

    @property
    def sex(self) -> str | None:
        return _SEXES.get(self.subject.sex)

    def feature_rows(self) -> pd.DataFrame:
        """The entries of the features alone."""
        rows = entry_rows([self])
        return rows[rows["type"] == "observation"]

    def findings(self) -> Iterator[tuple[str, OntologyClass, str | None]]:
        """Each kind, term and status. Only a solved interpretation is a diagnosis."""
        for feature in self.phenotypic_features:
            excluded = feature.excluded or feature.negated
            yield "symptom", feature.type, "negated" if excluded else None
        for disease in self.diseases:
            yield "disease", disease.term, "negated" if disease.excluded else None
        listed = {disease.term.id for disease in self.diseases}
        for reading in self.interpretations:
            if (term := reading.diagnosis.disease) and term.id not in listed:
                yield "disease", term, None if reading.progress_status in _SOLVED else "possible"


def is_phenopacket(file: Source) -> bool:
    """Whether a JSON file has the fields of one. No other format is read from a tar."""
    if format_suffix(file) in ARCHIVE_SUFFIXES:
        return True
    with decompressed(file) as stream:
        return bool(_MARKS.search(stream.read(_OPENING_BYTES)))


def entries(request: Request) -> Iterator[Entries]:
    packets = (packet for file in request.files for packet in read_phenopackets(file))
    while batch := list(islice(packets, _PACKETS_PER_BATCH)):
        yield Entries(entry_rows(batch))


def entry_rows(packets: Iterable[Phenopacket]) -> pd.DataFrame:
    """An encounter for each patient, and an entry for each finding."""
    rows: list[tuple[object, ...]] = []
    for packet in packets:
        own = str(packet.id), packet.age, packet.sex
        rows.append((*own, "encounter", None, None, None))
        for kind, term, status in packet.findings():
            names = [name for text in (term.id, term.label) if (name := " ".join(text.split()))]
            codes = SAME_FINDING.join(f"{kind}:{name}" for name in names)
            type_ = "diagnosis" if kind == "disease" else "observation"
            rows.append((*own, type_, term.label, codes, status))
    frame = pd.DataFrame(rows, columns=_COLUMNS)
    frame = frame.astype(dict.fromkeys(_COLUMNS, "str") | {"age": "float32"})
    return frame.assign(patient_id=frame["visit_id"])


def read_phenopackets(file: Source) -> Iterator[Phenopacket]:
    """Those of a JSON file, or of every JSON file in a tar."""
    with decompressed(file) as stream:
        if format_suffix(file) not in ARCHIVE_SUFFIXES:
            yield from _parsed(str(file), read_whole(file, stream, MAX_BYTES, "Split it."))
            return
        found = False
        with unpacking(file, (tarfile.TarError,)), tarfile.open(fileobj=stream, mode="r|*") as tar:
            for member in tar:
                name = PurePosixPath(member.name)
                if member.isfile() and name.suffix.lower() == ".json" and name.name[0] != ".":
                    content = read_whole(file, tar.extractfile(member), MAX_BYTES, "Split it.")  # type: ignore[arg-type]
                    found = True
                    yield from _parsed(f"{file}/{name}", content)
        if not found:
            message = "a tar is read only for phenopackets, and this has none. Unpack it first."
            raise InputError.at(str(file), None, message)


def _parsed(name: str, content: bytes) -> list[Phenopacket]:
    try:
        packets = _members(json.loads(content, object_hook=_in_camel_case))
        # By way of bytes, so that half of a surrogate pair is refused here.
        return msgspec.json.decode(msgspec.json.encode(packets), type=list[Phenopacket])
    except json.JSONDecodeError as error:
        message = f"this is not valid JSON ({error.msg}). Export it again."
        raise InputError.at(name, error.lineno, message) from None
    except (msgspec.MsgspecError, ValueError, RecursionError) as error:
        message = f"this is not a phenopacket ({error}). Check it against the GA4GH schema."
        raise InputError.at(name, None, message) from None


def _members(document: Any) -> Any:
    """The patients of a list, a cohort or a family."""
    if not isinstance(document, dict):
        return document
    if "proband" in document:
        return [document["proband"], *msgspec.convert(document.get("relatives", []), list)]
    if not document.keys() & {"members", "subject", "phenotypicFeatures", "diseases", "metaData"}:
        raise ValueError("it has no subject, features or diseases")
    return document.get("members", [document])


def _in_camel_case(fields: dict[str, Any]) -> dict[str, Any]:
    """Protobuf's JSON allows either spelling of a field, and null for one that is not set."""
    return {_camel(key): value for key, value in fields.items() if value is not None}


@cache
def _camel(key: str) -> str:
    return re.sub("_([a-z])", lambda match: match[1].upper(), key)
