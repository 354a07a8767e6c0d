"""FHIR resources as rows. Plain Python that imports little, since worker processes run it."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from hkgdb.loaders.answers import UNKNOWN, answer_meaning, status_meaning
from hkgdb.loaders.ehr import fhir_resources as r4
from hkgdb.loaders.ehr.attachments import NO_TEXT, best_form, text_of
from hkgdb.loaders.ehr.fhir_bundles import Resource, decode, tokens
from hkgdb.loaders.ehr.statements import CACHED, NO_VALUE, CodedValue, statement

# Patterns for the addresses of code systems, best first. ICD has national and local editions.
_SYSTEMS = {
    "icd10:": r"icd-?10(?!-?pcs)|^urn:oid:2.16.840.1.113883.6.(90|3)$",
    "icd9:": r"icd-?9|^urn:oid:2.16.840.1.113883.6.103$",
    "snomed:": r"snomed.info/sct|^urn:oid:2.16.840.1.113883.6.96$",
    "disease:": r"obo/mondo|monarchinitiative.org",
    "symptom:": r"obo/hp\b|human-phenotype-ontology.org|hpo.jax.org",
    "loinc:": r"loinc.org|^urn:oid:2.16.840.1.113883.6.1$",
    "rxnorm:": r"umls/rxnorm|^urn:oid:2.16.840.1.113883.6.88$",
    "cpt4:": r"ama-assn.org/go/cpt",
    "icd9proc:": r"icd-?9.*procedure|procedure.*icd-?9|^urn:oid:2.16.840.1.113883.6.104$",
    "icd10pcs:": r"icd-?10-?pcs|icd-?10.*procedure|procedure.*icd-?10|cms.gov/.*icd10$",
    "ndc:": r"sid/ndc",
    "cvx:": r"sid/cvx",
    "null:": r"data-absent-reason|nullflavor",
    "hl7:": r"v2[-/]0(136|532|078)|observationinterpretation|v3[-/]actcode",
}
_NEVER_HAPPENED = {"entered-in-error", "cancelled", "planned", "not-done", "not-taken", "draft"}
_NEVER_HAPPENED |= {"intended", "preparation", "registered", "declined", "health-unknown"}
_MODIFIED = re.compile(rb'modifierExtension"\s*:\s*\[\s*\{')
_NO_VALUE_KNOWN = re.compile(rb'"_?value[A-Z]\w+"\s*:\s*\{[^}]*data-absent-reason')
_YEARS_IN = {"mo": 1 / 12, "wk": 7 / 365.25, "d": 1 / 365.25}
_TYPES = {"laboratory": "lab", "vital-signs": "vital"}
# A component with one of these codes qualifies its observation: interpretation, finding context,
# temporal context, subject relationship, certainty, presence.
_QUALIFIERS = {"363713009", "408729009", "408731000", "408732007", "246103008", "705057003"}
# An observation with another focus than these is not about the patient.
_OF_THE_PATIENT = {"Condition", "BodyStructure", "Observation", "Procedure", "Specimen"}
_OF_THE_PATIENT |= {"Encounter", "AllergyIntolerance", "MedicationRequest", "MedicationStatement"}
_NO = CodedValue(words="no")

# Types of row that are no entries. The last three link their ``note_id`` to what it ``cites``.
PATIENT, DRUG, SPECIMEN, BINARY = "Patient", "Medication", "Specimen", "Binary"
IDENTIFIER, CITATION, REPLACEMENT, SAME = "identifier", "citation", "replacement", "same"
DRUG_USES = [DRUG + use for use in ("Request", "Statement", "Administration", "Dispense")]


class Row(Struct, gc=False):
    """An entry of the ``resource`` with this type and id, or something that entries refer to.

    ``cites`` is the resource that has the rest of it: its drug, its specimen or its text.
    ``result`` is one that is written as text, or else the ``tokens`` of a patient, encounter or
    document. A patient's ``date`` is that of birth.
    A condition was over by the day ``ended``, as the number YYYYMMDD, or by the age ``ended_at``.
    If it is only known to be over, ``ended`` is infinite.
    """

    type: str
    note_id: str
    resource: str
    origin: str
    version: float
    patient_id: str | None = None
    visit_id: str | None = None
    aside: str | None = None
    date: str = ""
    text: str = ""
    codes: str | None = None
    name: str | None = None
    status: str | None = None
    specimen: str | None = None
    value: float | None = None
    comparator: str | None = None
    unit: str | None = None
    result: str = ""
    cites: str | None = None
    ended: float | None = None
    ended_at: float | None = None


def rows_of(resource: Resource) -> Iterator[Row]:
    shape, read = READERS[resource.type]
    found = decode(shape, resource.json)
    row = _row(resource)
    if isinstance(found, r4.Event):
        about, row.patient_id = resource.target(resource.subject)
        row.visit_id = resource.visit(found.encounter)
        if found.status in _NEVER_HAPPENED:
            row.aside = f"{resource.type} resources with status {found.status}"
        elif about in ("Group", "Device", "Location", "Practitioner"):
            row.aside = f"{resource.type} resources about no patient"
        elif found.not_done or found.not_given:
            row.aside = f"{resource.type} resources marked as not done"
    if resource.header.implicit_rules or _MODIFIED.search(resource.json):
        row.aside = row.aside or "resources with a modifierExtension or implicitRules"
    return read(found, row, resource)


def _row(of: Resource) -> Row:
    return Row(of.type, of.key, of.key, "\t".join(of.origin), of.version)


@cache
def _system(address: str) -> str | None:
    """ICD's procedure codes have the shape of its diagnoses, so their patterns go first."""
    found = [name for name, pattern in _SYSTEMS.items() if re.search(pattern, address.lower())]
    return found[-1] if found else None


def _code(coding: r4.Coding) -> str | None:
    """ICD-9-CM's address serves for its procedures too, which have two digits before the dot."""
    system, code = _system(coding.system), "_".join(coding.code.split())
    if not coding.system and re.fullmatch(r"(LA)?\d+-\d", code):
        system = "loinc:"
    if system == "icd9:" and re.match(r"\d\d\.", code):
        system = "icd9proc:"
    if system in ("disease:", "symptom:"):
        code = code.rpartition("/")[2].replace("_", ":")
        return system + code if re.fullmatch(r"(HP|MONDO):\d+", code) else None
    return "null" if system == "null:" else system + code if system and code else None


@lru_cache(CACHED)
def _term(concept: r4.CodeableConcept) -> CodedValue:
    """Only the display of a known system's code is a name. Any other may be free text."""
    coded = {code: coding.display for coding in concept.coding if (code := _code(coding))}
    codes = sorted(coded, key=lambda code: list(_SYSTEMS).index(code.partition(":")[0] + ":"))
    name = next(filter(None, map(coded.get, codes)), "")
    shown = next((coding.display for coding in concept.coding if coding.display), "")
    return CodedValue(tuple(codes), name, concept.text or name or shown)


def _said(
    row: Row,
    type: str,
    term: CodedValue,
    answer: CodedValue = NO_VALUE,
    stated: Sequence[str | None] = (),
) -> Row:
    """The row itself, with what the term says."""
    said = statement(type, term, answer, tuple(stated))
    row.type, row.codes, row.name, row.text, row.status, row.specimen, aside = said
    row.aside = row.aside or aside
    return row


def _part(row: Row, number: object) -> Row:
    return replace(row, note_id=f"{row.note_id}/{number}")


def _link(row: Row, type: str, resource: str, cites: str) -> Row:
    return replace(row, type=type, note_id=resource, cites=cites, date="", text="", aside=None)


def _cited(resource: Resource, reference: r4.Reference, type: str) -> str | None:
    id = resource.target(reference)[1]
    return id and f"{type}/{id}"


def _patient(patient: r4.Patient, row: Row, resource: Resource) -> Iterator[Row]:
    """Linked records are of one person. Where neither is the main one, the lower id serves."""
    row.patient_id = resource.id
    if patient.deceased_boolean or patient.deceased_date_time:
        yield replace(row, type="death", date=patient.deceased_date_time)
    for link in patient.link:
        other = _cited(resource, link.other, PATIENT)
        if not other or resource.target(link.other)[0] not in (PATIENT, ""):
            continue
        backwards = link.type == "replaces" or (link.type == "seealso" and other > row.resource)
        old, new = (other, row.resource) if backwards else (row.resource, other)
        if link.type in ("replaced-by", "replaces"):
            yield _link(row, REPLACEMENT, old, new)
        elif link.type in ("refer", "seealso") and resource.is_local(link.other):
            yield _link(row, SAME, old, new)
    yield replace(
        row, date=patient.birth_date, text=patient.gender, result=tokens(patient.identifier)
    )


def _drug(drug: r4.Medication, row: Row, resource: Resource) -> Iterator[Row]:
    yield _said(row, DRUG, _drug_term(drug))


def _drug_term(drug: r4.Medication) -> CodedValue:
    term = _term(drug.code)
    active = [each for each in drug.ingredient if each.is_active]
    parts = [_term(one.item_codeable_concept).label or one.item_reference.display for one in active]
    lacking = [part for part in parts if part.lower() not in term.label.lower()]
    return term._replace(words=" ".join([term.label, *lacking]).strip())


def _specimen(specimen: r4.Specimen, row: Row, resource: Resource) -> Iterator[Row]:
    yield replace(row, specimen=_specimen_name(_term(specimen.type).label))


def _specimen_name(words: str) -> str | None:
    return re.sub(r" (\(specimen\)|specimen|sample)", "", words.lower()) or None


def _encounter(encounter: r4.Encounter, row: Row, resource: Resource) -> Iterator[Row]:
    row.visit_id, row.date = resource.id, encounter.period.date
    kind = " ".join(term.name or term.words for term in map(_term, encounter.type))
    known_as = tokens(encounter.identifier)
    yield replace(
        row, type="encounter", name=kind, text=kind, status=encounter.status, result=known_as
    )
    if row.aside:
        return
    for number, reason in enumerate(encounter.reason_code):
        yield _said(_part(row, number), "complaint", _term(reason))
    for each in (*encounter.reason_reference, *(entry.condition for entry in encounter.diagnosis)):
        if resource.target(each)[0] in ("Condition", ""):
            yield _link(row, CITATION, row.resource, _cited(resource, each, "Condition") or "")
    for reference, inner in resource.contained(encounter.contained, "Condition"):
        own = replace(row, note_id=row.note_id + reference)
        yield from _condition(decode(r4.Condition, inner.json), own, inner)


def _condition(condition: r4.Condition, row: Row, resource: Resource) -> Iterator[Row]:
    """Whether it had ended by the time of its encounter shows only once that is known."""
    row.date = condition.recorded_date or condition.onset_date_time or condition.onset_period.date
    stated = _verification(condition.verification_status)
    row.ended, row.ended_at = _end(condition)
    signs = (sign for evidence in condition.evidence for sign in evidence.code)
    for number, sign in enumerate(signs):
        wrong = [meaning for meaning in stated if meaning not in ("negated", "possible")]
        yield _said(_part(row, f"evidence/{number}"), "complaint", _term(sign), stated=wrong)
    type = "diagnosis" if resource.type == "Condition" else "allergy"
    yield _said(row, type, _term(condition.code), stated=stated)


def _end(condition: r4.Condition) -> tuple[float | None, float | None]:
    """``ended`` and ``ended_at``. A year or month stands for its last day."""
    period, span = condition.abatement_period, condition.abatement_range
    words = condition.abatement_string
    written = condition.abatement_date_time or (period.end if period else words)
    if date := re.search(r"\b(?:19|20)\d\d(?:-\d\d){0,2}(?!\d)", written):
        return float(date[0].replace("-", "").ljust(8, "9")), None
    if (age := span.high if span else condition.abatement_age) and age.value is not None:
        return None, age.value * _YEARS_IN.get(age.code, 1)
    over = {"resolved", "inactive", "remission"}.intersection(condition.clinical_status.codes)
    return math.inf if over or period or span or words else None, None


@lru_cache(256)
def _verification(status: r4.CodeableConcept) -> tuple[str | None, ...]:
    coded = answer_meaning("", _term(status).codes)
    worded = map(status_meaning, status.codes or [status.text])
    return *worded, None if coded == UNKNOWN else coded


def _family(history: r4.FamilyMemberHistory, row: Row, resource: Resource) -> Iterator[Row]:
    row.date = history.date
    for number, condition in enumerate(history.condition):
        yield _said(_part(row, number), "diagnosis", _term(condition.code), stated=["family"])


def _observation(observation: r4.Observation, row: Row, resource: Resource) -> Iterator[Row]:
    row.date = observation.effective or observation.issued
    categories = [code for category in observation.category for code in category.codes]
    type = next((_TYPES[name] for name in _TYPES if name in categories), "observation")
    measured = observation.value_quantity.unit and not _term(observation.code).is_finding
    if measured and not categories:
        type = "lab"
    stated = ["possible"] if observation.status == "preliminary" and type == "observation" else []
    for focus, id in map(resource.target, observation.focus):
        if focus in ("RelatedPerson", "FamilyMemberHistory"):
            stated.append("family")
        elif focus not in _OF_THE_PATIENT and id != row.patient_id:
            row.aside = row.aside or "observations whose focus is not the patient"
    results, qualifiers = [(row, observation)], []
    for number, part in enumerate(observation.component, start=1):
        if type == "observation" and _QUALIFIERS.intersection(part.code.codes):
            answer = _answer(part)
            qualifiers.append(answer_meaning(answer.label, answer.codes))
        else:
            results.append((_part(row, number), part))
    specimen = _own_specimen(observation, resource)
    unknown = _NO_VALUE_KNOWN.search(resource.json)
    for own, result in results:
        if result.data_absent_reason is not None or (unknown and not _has_value(result)):
            own.aside = own.aside or "observations with no result"
        _result(result, own, type, [*stated, *qualifiers * (result is observation)])
        own.specimen = specimen or own.specimen
        own.cites = _cited(resource, observation.specimen, SPECIMEN)
        yield own


def _own_specimen(observation: r4.Observation, resource: Resource) -> str | None:
    inner = resource.inner(observation.contained, SPECIMEN, observation.specimen)
    words = _term(decode(r4.Specimen, inner.json).type).label if inner else ""
    return _specimen_name(words or observation.specimen.display)


def _has_value(result: r4.Observation) -> bool:
    values = result.value_quantity.value, result.value_integer, result.value_boolean
    return values != (None, None, None) or _answer(result) != NO_VALUE


def _answer(result: r4.Observation) -> CodedValue:
    if result.value_boolean is False:
        return _NO
    words = result.value_string
    return CodedValue(words=words) if words else _reply(result.value_codeable_concept)


def _reply(concept: r4.CodeableConcept) -> CodedValue:
    """A bare code of no known system, such as N or NEG, serves as words."""
    term = _term(concept)
    return term if term != NO_VALUE else CodedValue(words=" ".join(concept.codes))


def _result(result: r4.Observation, row: Row, type: str, stated: list[str | None]) -> None:
    term, answer, quantity = _term(result.code), _answer(result), result.value_quantity
    row.value = quantity.value if result.value_integer is None else result.value_integer
    meanings = [answer_meaning(t.label, t.codes) for t in map(_reply, result.interpretation)]
    if type == "observation" and (term.is_finding or not term.codes):
        stated += [*meanings, "negated" if row.value == 0 and quantity.comparator != ">" else None]
    elif row.value is None and answer == NO_VALUE and result.interpretation:
        answer = _reply(result.interpretation[0])
    _said(row, type, term, answer, stated)
    if row.value is None:
        row.result = result.value_string if row.type == type else ""
    else:
        ucum = quantity.code if "unitsofmeasure" in quantity.system else ""
        row.comparator, row.unit = quantity.comparator or None, ucum or quantity.unit or None
        row.text = f"{row.text} {quantity.comparator}{row.value:g} {quantity.unit}".rstrip()


def _procedure(procedure: r4.Procedure, row: Row, resource: Resource) -> Iterator[Row]:
    row.date = procedure.performed_date_time or procedure.performed_period.date
    yield _said(row, "procedure", _term(procedure.code))


def _medication(use: r4.MedicationUse, row: Row, resource: Resource) -> Iterator[Row]:
    """US Core gives the intent "plan" to what a patient reports taking."""
    given = use.when_handed_over or use.when_prepared
    row.date = use.authored_on or use.effective or given or use.date_asserted
    row.visit_id = row.visit_id or resource.visit(use.context)
    waiting = use.status in ("in-progress", "on-hold", "stopped") and not use.when_handed_over
    over = use.status in ("completed", "stopped") and not use.effective
    stated = ["historical"] if over and resource.type == "MedicationStatement" else []
    planned = use.intent == "plan" and not (use.reported_boolean or use.reported_reference)
    if use.do_not_perform or use.taken in ("n", "unk"):
        row.aside = row.aside or f"{resource.type} resources that say not to give, or not taken"
    elif planned or use.intent in ("proposal", "option"):
        row.aside = row.aside or f"{resource.type} resources with intent {use.intent}"
    elif waiting and resource.type == "MedicationDispense":
        row.aside = row.aside or "MedicationDispense resources that were not handed over"
    drug, term = use.medication_reference, _term(use.medication_codeable_concept)
    if inner := resource.inner(use.contained, DRUG, drug):
        term = _drug_term(decode(r4.Medication, inner.json))
    term = term if term != NO_VALUE else CodedValue(words=drug.display)
    row.cites = _cited(resource, drug, DRUG)
    yield _said(row, "medication", term, stated=stated)


def _immunization(shot: r4.Immunization, row: Row, resource: Resource) -> Iterator[Row]:
    row.date = shot.occurrence_date_time
    yield _said(row, "medication", _term(shot.vaccine_code))


def _note(forms: Sequence[r4.Attachment], row: Row, resource: Resource) -> Row:
    form = best_form(forms)
    row.type = "note"
    row.text, lacking = text_of(form, resource.encoding) if form else ("", NO_TEXT)
    if form and not form.data:
        row.cites = _cited(resource, r4.Reference(form.url), BINARY)
    row.aside = row.aside or (None if row.cites else lacking)
    return row


def _document(document: r4.DocumentReference, row: Row, resource: Resource) -> Iterator[Row]:
    """One that is superseded says what it said, unless the export has its replacement."""
    row.visit_id = resource.visit(*document.context.encounter) or row.visit_id
    row.date = document.context.period.date or document.date
    if document.doc_status == "entered-in-error":
        row.aside = "DocumentReference resources with status entered-in-error"
    yield _note([content.attachment for content in document.content], row, resource)


def document_links(resource: Resource) -> Iterator[Row]:
    """Which documents this one replaces, if it says anything itself; and how it is known."""
    document = decode(r4.DocumentReference, resource.json)
    row = _row(resource)
    if document.status == "superseded":
        known_as = [*document.identifier, document.master_identifier]
        yield replace(row, type=IDENTIFIER, result=tokens(known_as))
    wrong = "entered-in-error" in (document.status, document.doc_status)
    if not wrong and best_form(content.attachment for content in document.content):
        for relation in document.relates_to:
            old = _cited(resource, relation.target, resource.type)
            if old and relation.code == "replaces":
                yield _link(row, REPLACEMENT, old, resource.key)


def _report(report: r4.DiagnosticReport, row: Row, resource: Resource) -> Iterator[Row]:
    """One with no text only groups observations, which are read as such."""
    row.date = report.effective or report.issued
    stated = ["possible"] if report.status in ("partial", "preliminary") else []
    for number, conclusion in enumerate(report.conclusion_code):
        yield _said(_part(row, number), "diagnosis", _term(conclusion), stated=stated)
    note = _note(report.presented_form, replace(row), resource)
    if report.conclusion and not note.text:
        yield replace(note, text=report.conclusion, aside=row.aside)
    elif report.presented_form:
        yield note


def _binary(data: r4.Attachment, row: Row, resource: Resource) -> Iterator[Row]:
    row.text, row.aside = text_of(data, resource.encoding)
    yield row


READERS: dict[str, tuple[type, Callable[[Any, Row, Resource], Iterator[Row]]]] = {
    PATIENT: (r4.Patient, _patient),
    DRUG: (r4.Medication, _drug),
    SPECIMEN: (r4.Specimen, _specimen),
    BINARY: (r4.Attachment, _binary),
    "Encounter": (r4.Encounter, _encounter),
    "Condition": (r4.Condition, _condition),
    "AllergyIntolerance": (r4.Condition, _condition),
    "FamilyMemberHistory": (r4.FamilyMemberHistory, _family),
    "Observation": (r4.Observation, _observation),
    "Procedure": (r4.Procedure, _procedure),
    **dict.fromkeys(DRUG_USES, (r4.MedicationUse, _medication)),
    "Immunization": (r4.Immunization, _immunization),
    "DocumentReference": (r4.DocumentReference, _document),
    "DiagnosticReport": (r4.DiagnosticReport, _report),
}
