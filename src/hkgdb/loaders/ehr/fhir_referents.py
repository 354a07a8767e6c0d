"""What FHIR resources refer to, from a first pass: patients, encounters, drugs and versions."""

import logging
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from hkgdb.loaders.ehr.entries import reason, with_results
from hkgdb.loaders.ehr.fhir_bundles import BY_IDENTIFIER, OLDER
from hkgdb.loaders.ehr.fhir_passes import Cells, Survey
from hkgdb.loaders.ehr.fhir_rows import (
    CITATION,
    DRUG,
    IDENTIFIER,
    PATIENT,
    REPLACEMENT,
    SAME,
    SPECIMEN,
    Row,
)
from hkgdb.loaders.ehr.fhir_servers import Origin, Person, id_prefixes, refuse_shared_ids
from hkgdb.loaders.ehr.patients import Patients, deaths
from hkgdb.loaders.ehr.statements import OPENINGS
from hkgdb.loaders.ehr.table_set import indexed, lookup
from hkgdb.loaders.tables.cells import SEXES
from hkgdb.loaders.tables.dates import DateReader

log = logging.getLogger(__name__)

_COLUMNS = dict.fromkeys(Row.__struct_fields__, pa.large_string())
_COLUMNS |= dict.fromkeys(("version", "value", "ended", "ended_at"), pa.float64())
_IDS = ("note_id", "resource", "patient_id", "visit_id", "cites")
_LINKS = (IDENTIFIER, REPLACEMENT, SAME)
_OLDER = "older versions of resources, and deleted ones"
_NOT_HELD = ("entered-in-error", "cancelled", "planned")
_MOST_MERGES = 20


def frame_of(rows: Sequence[Cells]) -> pd.DataFrame:
    cells = np.array(rows, dtype=object).reshape(-1, len(_COLUMNS)).T
    columns = (
        pa.array(column, type) for column, type in zip(cells, _COLUMNS.values(), strict=True)
    )
    return pa.table(dict(zip(_COLUMNS, columns, strict=True))).to_pandas()


def _local_dates(written: pd.Series) -> pd.Series:
    """With no zone, fraction or leap second, they take the reader's quick way."""
    given = written[written != ""].str.replace(r"(:\d\d)[-+Z.].*", r"\1", regex=True)
    return DateReader()(given.str.replace(":59:60", ":59:59")).reindex(written.index)


class Referents:
    """``counts`` has the number of resources by origin and type."""

    def __init__(self, surveys: Iterable[Survey]) -> None:
        self.counts = Counter[tuple[Origin, str]]()
        frames, versions = [], []
        for survey in surveys:
            self.counts.update(survey.counts)
            frames.append(frame_of(survey.rows))
            versions += [_versions(survey.versions)] if survey.versions else []
        found = pd.concat(frames or [frame_of([])], ignore_index=True)
        prefixes = id_prefixes({origin for origin, _ in self.counts}, _people(found))
        if servers := len(set(prefixes.values()) - {""}):
            log.info("The FHIR files are from %d servers, so each id starts with its own.", servers)
        self._prefixes = pd.Series(prefixes, dtype="str") if servers else None
        self._newest = pd.Series()
        if versions:
            self._newest = _newest(self._prefixed(pd.concat(versions, ignore_index=True)))
        found = self._current(found)
        self._found = self._prefixed(found[found["aside"] != _OLDER])
        refuse_shared_ids(_people(self._found))
        self._learn_links()
        self._own = self._with_ids(found[~found["type"].isin(_LINKS)])
        self._learn(self._own[self._own["aside"] != _OLDER])

    def rows(self, types: Collection[str]) -> Iterator[pd.DataFrame]:
        """The entries of these types that the first pass has read."""
        own = self._own[self._own["type"].isin(["encounter", "complaint", "diagnosis"])]
        own = own.assign(status=own["status"].mask(own["type"] == "encounter"))
        if "demographics" in types:
            yield self._patients.demographics()
        if "death" in types:
            dead = self._own[(self._own["type"] == "death") & self._own["aside"].isna()]
            dead = dead.drop_duplicates("patient_id")
            yield self._patients.complete(deaths(dead["patient_id"], dead["date"]))
        visited = lookup(own["visit_id"], self._visits["date"])
        yield self._with_past(self._patients.complete(own), visited)

    def complete(self, rows: Sequence[Cells]) -> pd.DataFrame:
        """The rows of a later pass, with all that they take from other resources."""
        frame = self._with_citations(self._with_ids(self._current(frame_of(rows))))
        if frame["cites"].notna().any():
            given = {name: lookup(frame["cites"], known) for name, known in self._given.items()}
            frame = frame.assign(**{name: given[name].fillna(frame[name]) for name in given})
        visits = self._visits.reindex(frame["visit_id"]).set_axis(frame.index)
        replaced = reason(frame["resource"].isin(self._replaced), "documents that another replaces")
        frame = frame.assign(
            patient_id=frame["patient_id"].fillna(visits["patient_id"]),
            date=frame["date"].fillna(visits["date"]),
            aside=frame["aside"].fillna(visits["aside"]).fillna(replaced),
        )
        frame = self._patients.complete(with_results(frame, frame["result"]))
        return self._with_past(frame, visits["date"])

    def _with_past(self, frame: pd.DataFrame, visited: pd.Series) -> pd.DataFrame:
        """A condition is history in an encounter after its end, or in none if that is not dated."""
        if frame["ended"].isna().all() and frame["ended_at"].isna().all():
            return frame
        date = visited.fillna(frame["date"])
        past = frame["ended"] < date.dt.year * 10_000 + date.dt.month * 100 + date.dt.day
        past |= np.isinf(frame["ended"]) & frame["visit_id"].isna()
        if frame["ended_at"].notna().any():
            past |= frame["ended_at"] < self._patients.complete(frame.assign(date=date))["age"]
        past &= frame["status"].isna()
        return frame.assign(
            status=frame["status"].mask(past, "historical"),
            text=frame["text"].mask(past, OPENINGS["historical"] + frame["text"]),
        )

    @cached_property
    def _identified(self) -> pd.Series:
        """The resource that each ``Type/?identifier`` stands for. Few exports refer to any so."""
        known = self._found[self._found["type"].isin([PATIENT, "encounter", IDENTIFIER])]
        known = known.assign(token=known["result"].str.split("\t")).explode("token")
        types = known["resource"].str.replace("[^/]*$", "", regex=True)
        return indexed([(types + known["token"].astype("str"), known["resource"])])

    def _learn_links(self) -> None:
        """Which resources others replace, and which patient stands for each that was merged."""
        links = self._found[self._found["type"].isin([REPLACEMENT, SAME])]
        self._replaced = self._merged = links["note_id"]
        if links.empty:
            return
        old, new = (
            lookup(links[c], self._identified).fillna(links[c]) for c in ("note_id", "cites")
        )
        here = self._found.loc[self._found["type"] == PATIENT, "resource"]
        holds = (old != new) & ((links["type"] != SAME) | (old.isin(here) & new.isin(here)))
        self._replaced = old[holds]
        is_patient = holds & links["resource"].str.contains(f"(?:^|/){PATIENT}/")
        old, new = (keys[is_patient].str.replace(f"{PATIENT}/", "") for keys in (old, new))
        self._merged = indexed([(old, new)])
        for _ in range(_MOST_MERGES if len(self._merged) else 0):
            self._merged = lookup(self._merged, self._merged).fillna(self._merged)

    def _learn(self, found: pd.DataFrame) -> None:
        people, visits, cited, drugs, specimens = (
            found[found["type"] == type]
            for type in (PATIENT, "encounter", CITATION, DRUG, SPECIMEN)
        )
        people = people.sort_values("resource", key=lambda k: k.isin(self._replaced), kind="stable")
        self._patients = Patients(
            [people.assign(birth=people["date"], sex=people["text"].map(SEXES))]
        )
        why = "resources of an encounter that did not take place"
        visits = visits.assign(aside=reason(visits["status"].isin(_NOT_HELD), why))
        self._visits = visits.drop_duplicates("visit_id").set_index("visit_id")
        self._visits = self._visits[["patient_id", "date", "aside"]]
        self._citing = cited[["cites", "visit_id"]].set_axis(["resource", "citing"], axis=1)
        self._citing = self._citing.drop_duplicates()
        self._drugs, self._specimens = drugs, specimens

    @cached_property
    def _given(self) -> dict[str, pd.Series]:
        """By column, what a row takes from the drug or the specimen that it cites."""
        sources = dict.fromkeys(("text", "codes", "name"), self._drugs)
        sources |= {"specimen": self._specimens, "aside": pd.concat([self._drugs, self._specimens])}
        return {
            name: indexed([(rows["resource"], rows[name].replace("", None))])
            for name, rows in sources.items()
        }

    def _prefixed(self, frame: pd.DataFrame) -> pd.DataFrame:
        if self._prefixes is None:
            return frame
        prefixes = lookup(frame["origin"], self._prefixes)
        return frame.assign(**{name: prefixes + frame[name] for name in _IDS if name in frame})

    def _current(self, frame: pd.DataFrame) -> pd.DataFrame:
        older = frame["version"] == OLDER
        if len(self._newest):
            newest = lookup(self._prefixed(frame)["resource"], self._newest)
            older |= (frame["version"] < newest) | (newest == -OLDER)
        return frame.assign(aside=frame["aside"].mask(older, _OLDER))

    def _with_ids(self, frame: pd.DataFrame) -> pd.DataFrame:
        """With dates, and with the ids for which the ones that were written stand."""
        ids = {
            name: self._resolved(frame, name, type)
            for name, type in (("patient_id", PATIENT), ("visit_id", "Encounter"))
        }
        frame = self._prefixed(frame.assign(date=_local_dates(frame["date"]), **ids))
        if len(self._merged):
            merged = lookup(frame["patient_id"], self._merged)
            frame = frame.assign(patient_id=merged.fillna(frame["patient_id"]))
        return frame

    def _resolved(self, frame: pd.DataFrame, name: str, type: str) -> pd.Series:
        """An identifier that no resource has still tells one patient or visit from another."""
        ids = frame[name]
        if not ids.str.startswith(BY_IDENTIFIER).any():
            return ids
        keys = self._prefixed(frame[["origin"]].assign(resource=f"{type}/" + ids))["resource"]
        found = lookup(keys, self._identified).str.replace(f"^(.*/)?{type}/", "", regex=True)
        return found.fillna(ids.str.replace(r"^\?(.*\|)?", "", regex=True))

    def _with_citations(self, frame: pd.DataFrame) -> pd.DataFrame:
        """A condition is also an entry of each further encounter that cites it, on that date."""
        if self._citing.empty:
            return frame
        first = indexed([(self._citing["resource"], self._citing["citing"])])
        frame = frame.assign(visit_id=frame["visit_id"].fillna(lookup(frame["resource"], first)))
        cited = frame[frame["type"] == "diagnosis"].merge(self._citing, on="resource")
        cited = cited[cited["citing"] != cited["visit_id"]]
        further = cited.assign(
            note_id=cited["note_id"] + "@" + cited["citing"],
            visit_id=cited["citing"],
            date=lookup(cited["citing"], self._visits["date"]).fillna(cited["date"]),
        )
        return pd.concat([frame, further[frame.columns]], ignore_index=True)


def _people(found: pd.DataFrame) -> list[Person]:
    people = found.loc[found["type"] == PATIENT, ["origin", "patient_id", "date", "result"]]
    return list(map(Person._make, people.itertuples(index=False)))


def _versions(found: Sequence[tuple[str, str, float]]) -> pd.DataFrame:
    types = {"resource": "str", "origin": "category", "version": "float"}
    return pd.DataFrame(found, columns=list(types)).astype(types)


def _newest(versions: pd.DataFrame) -> pd.Series:
    """Of each resource that comes more than once, or was deleted."""
    doubtful = versions["resource"].duplicated(keep=False) | (versions["version"] == -OLDER)
    return versions[doubtful].groupby("resource")["version"].max()
