"""The OMOP Common Data Model, version 5."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

import pandas as pd

from hkgdb.core.entries import NOTE, TYPES, Entries
from hkgdb.loaders.answers import IN_ERROR, answer_meaning, status_meaning
from hkgdb.loaders.ehr.entries import asked_for, per_distinct, reason, with_results, words
from hkgdb.loaders.ehr.omop_concepts import Concepts, ancestors, codes_by_shape, joined
from hkgdb.loaders.ehr.patients import Patients, deaths
from hkgdb.loaders.ehr.statements import CodedValue, Statement, statement
from hkgdb.loaders.ehr.table_set import UNREAD, TableSet, keys, lookup
from hkgdb.loaders.records.request import Request
from hkgdb.loaders.tables.cells import SEXES, Table
from hkgdb.loaders.tables.numbers import parse_numbers

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Domain:
    """A clinical table, whose columns start with ``prefix``. Its first type is the usual one.

    ``qualifier`` starts the columns of a concept and a source value that change a row's meaning.
    """

    table: str
    types: Sequence[str]
    prefix: str
    date: str
    qualifier: str = ""
    has_results: bool = False


DOMAINS = (
    Domain("visit_occurrence", ["encounter"], "visit", "visit_start_date"),
    Domain(
        "condition_occurrence",
        ["diagnosis", "complaint"],
        "condition",
        "condition_start_date",
        "condition_status",
    ),
    Domain(
        "observation",
        ["observation", "complaint", "allergy"],
        "observation",
        "observation_date",
        "qualifier",
        has_results=True,
    ),
    Domain("drug_exposure", ["medication"], "drug", "drug_exposure_start_date"),
    Domain("measurement", ["lab"], "measurement", "measurement_date", has_results=True),
    Domain("procedure_occurrence", ["procedure"], "procedure", "procedure_date"),
)
_UNREAD_TABLES = (
    "visit_detail device_exposure note_nlp specimen fact_relationship condition_era drug_era "
    "dose_era episode episode_event payer_plan_period cost location care_site provider"
)
TABLES = {
    "person": "encounter",
    "concept": "diagnosis",
    "concept_ancestor": "medication",
    "note": NOTE,
    "death": "death",
    "observation_period": "observation period",
    **{domain.table: domain.types[0] for domain in DOMAINS},
    **dict.fromkeys(_UNREAD_TABLES.split(), UNREAD),
}

_OF_NOBODY = "observation periods of people who are not in the person table"
_REVERSED = "drug rows with a negative supply"
_SEXES = {"8532": "female", "8507": "male"}
_OPERATORS = {"4171756": "<", "4171754": "<=", "4171755": ">=", "4172704": ">"}
# Names that an export with no concept table needs too.
_NAMES = {
    "omop:262": "Emergency Room and Inpatient Visit",
    "omop:9201": "Inpatient Visit",
    "omop:9202": "Outpatient Visit",
    "omop:9203": "Emergency Room Visit",
    "omop:32892": "Condition to be diagnosed by procedure",
    "omop:32899": "Preliminary diagnosis",
    "omop:4033240": "Preliminary diagnosis",
    "omop:32906": "Resolved condition",
    "omop:4188893": "History of",
}
_CHIEF_COMPLAINT = ("32822", "42894222")  # As a type concept, today and in earlier vocabularies.
# Further columns that may say that a row does not hold, or what sort of entry it is.
_REMARKS = {
    "condition": ["stop_reason", "condition_type_concept_id"],
    "observation": ["observation_type_concept_id"],
    "drug": ["stop_reason", "days_supply"],
    "procedure": ["modifier_concept_id", "modifier_source_value"],
}
_NDC = r"\d{11}|\d{4,5}-\d{3,4}-\d\d?"
_CALLED_OFF = "73"  # CPT's modifier for a procedure that was discontinued before anesthesia.
_ANSWERS = ("value_as_concept_id", "value_as_string", "value_source_value")
_MEASURES = ("value_as_number", "operator_concept_id", "unit_concept_id", "unit_source_value")


def entries(request: Request) -> Iterator[Entries]:
    tables = TableSet(request)
    patients = Patients(_persons(tables))
    yield from asked_for(request, [patients.demographics()])
    yield from asked_for(
        request, map(patients.complete, chain(_coded(tables), _uncoded(tables, patients)))
    )
    tables.report_unread(TABLES)


def _coded(tables: TableSet) -> Iterator[pd.DataFrame]:
    types = set(tables.request.options.types)
    if domains := [domain for domain in DOMAINS if types.intersection(domain.types)]:
        concepts = Concepts(tables)
        if not concepts:
            log.warning("No concept table explains the concept ids. Only source values are read.")
        broader = None
        if types.issuperset(TYPES) and tables.files("concept_ancestor"):
            broader = ancestors(tables, _concept_ids(tables))
        for domain in domains:
            for rows, ids in _clinical(tables, domain, concepts):
                yield rows if broader is None else rows.assign(broader=lookup(ids, broader))


def _uncoded(tables: TableSet, patients: Patients) -> Iterator[pd.DataFrame]:
    types = tables.request.options.types
    if NOTE in types:
        required = ["note_id", "person_id", "note_date", "text"]
        for table in tables.read("note", required, ["visit_occurrence_id"]):
            yield _common(table, "note", "note_date").assign(type=NOTE, text=table.frame["text"])
    if "death" in types:
        for table in tables.read("death", ["person_id", "death_date"]):
            table.filled("person_id")
            yield deaths(keys(table, "person_id"), table.dates("death_date"))
    if "observation period" in types:
        id, start, end = (f"observation_period_{c}" for c in ("id", "start_date", "end_date"))
        for table in tables.read("observation_period", [id, "person_id", start, end]):
            rows = _common(table, "observation_period", start)
            # A sample cut from a larger export may keep the periods of everyone.
            others = reason(patients.lack(rows["patient_id"]), _OF_NOBODY)
            yield rows.assign(
                type="observation period", text="", end_date=table.dates(end), aside=others
            )


def _persons(tables: TableSet) -> Iterator[pd.DataFrame]:
    optional = ["month_of_birth", "day_of_birth", "gender_concept_id", "gender_source_value"]
    optional += ["race_source_value", "ethnicity_source_value"]
    for table in tables.read("person", ["person_id", "year_of_birth"], optional):
        parts = {unit: table.numbers(f"{unit}_of_birth") for unit in ("year", "month", "day")}
        table.refuse(parts["year"] % 1 > 0, "year_of_birth is not a year. Write it like 1980.")
        birth = pd.DataFrame(parts).replace(0, 1).fillna({"month": 1, "day": 1})
        stated = table.frame["gender_source_value"].str.lower().map(SEXES)
        yield pd.DataFrame(
            {
                "patient_id": keys(table, "person_id"),
                "birth": pd.to_datetime(birth, errors="coerce"),
                "sex": keys(table, "gender_concept_id").map(_SEXES).astype("str").fillna(stated),
                "about": words(
                    table.frame["race_source_value"], table.frame["ethnicity_source_value"]
                ),
            }
        )


def _common(table: Table, name: str, date: str) -> pd.DataFrame:
    table.filled(f"{name}_id")
    table.filled("person_id")
    rows = {"note_id": f"{name}/" + keys(table, f"{name}_id"), "date": table.dates(date)}
    if "visit_occurrence_id" in table:
        rows["visit_id"] = keys(table, "visit_occurrence_id").replace("0", None)
    return pd.DataFrame(rows).assign(patient_id=keys(table, "person_id"))


def _concept_ids(tables: TableSet) -> Iterator[pd.Series]:
    for domain in DOMAINS:
        column = f"{domain.prefix}_concept_id"
        yield from (keys(table, column) for table in tables.read(domain.table, [column]))


def _clinical(
    tables: TableSet, domain: Domain, concepts: Concepts
) -> Iterator[tuple[pd.DataFrame, pd.Series]]:
    """Batches of rows, each with its rows' standard concept ids."""
    required = [f"{domain.table}_id", "person_id", domain.date, f"{domain.prefix}_concept_id"]
    optional = ["visit_occurrence_id", *_REMARKS.get(domain.prefix, ())]
    if domain.prefix != "visit":
        optional += [f"{domain.prefix}_source_value", f"{domain.prefix}_source_concept_id"]
    if domain.qualifier:
        optional += [f"{domain.qualifier}_concept_id", f"{domain.qualifier}_source_value"]
    if domain.has_results:
        optional += [*_ANSWERS, *_MEASURES]
    for table in tables.read(domain.table, required, optional):
        rows, ids = _common(table, domain.table, domain.date), keys(table, required[-1])
        if domain.prefix == "visit":
            names = list(map(_name, concepts.terms(table.frame["visit_concept_id"])))
            kinds = pd.Series(names, rows.index, "str")
            codes = "omop:" + ids.replace("0", None)
            rows = rows.assign(type="encounter", codes=codes, name=kinds, text=kinds)
        elif domain.has_results:
            rows = _with_results(table, rows, domain, concepts)
        else:
            rows = rows.join(_statements(_described(table, rows, domain), domain, concepts))
        yield _without_undone(table, rows, concepts), ids


def _without_undone(table: Table, rows: pd.DataFrame, concepts: Concepts) -> pd.DataFrame:
    """The specification has a negative supply, which reverses a prescription, count as none."""
    if "days_supply" in table:
        undone = reason(table.frame["days_supply"].str.match(r"-0*[1-9]"), _REVERSED)
    elif "modifier_concept_id" in table:
        modifiers = per_distinct(
            partial(_code, concepts, "cpt4:"), table.frame["modifier_concept_id"]
        )
        called_off = modifiers.fillna(table.frame["modifier_source_value"]) == _CALLED_OFF
        undone = reason(called_off, "procedures that were called off")
    else:
        return rows
    return rows.assign(aside=rows["aside"].fillna(undone))


def _described(table: Table, rows: pd.DataFrame, domain: Domain) -> pd.DataFrame:
    """The cells that decide what each row says, under the same names for every table."""
    frame = table.frame
    cells = {
        name: frame[f"{domain.prefix}_{name}"]
        for name in ("concept_id", "source_concept_id", "source_value")
    }
    if domain.qualifier:
        visits = rows["visit_id"] if domain.prefix == "condition" else None
        cells["shaped"] = codes_by_shape(cells["source_value"], visits)
        cells["qualifier_id"] = frame[f"{domain.qualifier}_concept_id"]
        cells["qualifier"] = frame[f"{domain.qualifier}_source_value"]
        cells["complaint"] = keys(table, f"{domain.prefix}_type_concept_id").isin(_CHIEF_COMPLAINT)
    elif domain.prefix == "drug":
        cells["shaped"] = ("ndc:" + cells["source_value"]).where(
            cells["source_value"].str.fullmatch(_NDC), ""
        )
    if "stop_reason" in table:
        cells["stopped"] = frame["stop_reason"]
    return pd.DataFrame(cells)


def _with_results(
    table: Table, rows: pd.DataFrame, domain: Domain, concepts: Concepts
) -> pd.DataFrame:
    frame = table.frame
    number = frame["value_as_number"]
    written = frame["value_as_string"].mask(lambda cells: cells == "", frame["value_source_value"])
    units = per_distinct(partial(_code, concepts, "ucum:"), frame["unit_concept_id"])
    rows = rows.assign(
        value=per_distinct(parse_numbers, number),
        comparator=keys(table, "operator_concept_id").map(_OPERATORS).astype("str"),
        unit=units.fillna(frame["unit_source_value"].replace("", None)),
    )
    rows = with_results(rows, written)
    cells = _described(table, rows, domain).assign(
        answer_id=frame["value_as_concept_id"],
        answer=written.where(rows["value"].isna() | written.str.endswith(" ago"), ""),
        zero=(rows["value"] == 0) & (domain.prefix == "observation"),
    )
    rows = rows.join(_statements(cells, domain, concepts))
    measured = words(rows["comparator"].fillna("") + number, frame["unit_source_value"])
    measured = measured.mask(number == "", written).where(rows["value"].notna())
    return rows.assign(text=words(rows["text"], measured))


def _statements(cells: pd.DataFrame, domain: Domain, concepts: Concepts) -> pd.DataFrame:
    """Each distinct row is worked out once."""
    places = cells.groupby(list(cells), sort=False).ngroup()
    distinct = cells[~places.duplicated()]
    columns = ["source_concept_id", "concept_id", "source_value", "shaped"]
    columns += ["answer_id", "answer", "zero", "qualifier_id", "qualifier", "complaint", "stopped"]
    distinct = distinct.reindex(columns=columns, fill_value="")
    lists = (concepts.terms(c) if n.endswith("_id") else c.tolist() for n, c in distinct.items())
    found = [_statement(domain, *row) for row in zip(*lists, strict=True)]
    statements = pd.DataFrame(found, columns=Statement._fields).astype("str")
    return statements.take(places).set_axis(cells.index)


def _statement(
    domain: Domain,
    source: CodedValue,
    standard: CodedValue,
    value: str,
    shaped: str,
    answer: CodedValue,
    written: str,
    zero: bool,
    qualifier: CodedValue,
    qualifier_words: str,
    complaint: bool,
    stopped: str,
) -> Statement:
    term = joined(source, standard, value, shaped)
    said = [_name(qualifier), qualifier_words]
    stated = [status_meaning(words) for words in said if words]
    if stopped and (why := status_meaning(stopped)) in (IN_ERROR, "negated"):
        stated.append(why)  # One that stopped for any other reason did hold on its date.
    if domain.prefix == "observation":
        stated += [answer_meaning(said[0], qualifier.codes), answer_meaning(qualifier_words)]
        stated += ["negated"] * (zero and term.is_finding)
        stated += [answer_meaning(written)] * bool(answer.name)
    answer = answer._replace(words="" if answer.name else written)
    return statement("complaint" if complaint else domain.types[0], term, answer, tuple(stated))


def _name(concept: CodedValue) -> str:
    return concept.name or next((_NAMES[code] for code in concept.codes if code in _NAMES), "")


def _code(concepts: Concepts, system: str, ids: pd.Series) -> pd.Series:
    codes = pd.Series(["".join(term.codes[:1]) for term in concepts.terms(ids)], dtype="str")
    return codes.str.removeprefix(system).where(codes.str.startswith(system))
