"""The parts of FHIR R4 resources that hkgdb reads. Other fields are skipped unparsed."""

from typing import Annotated, Literal

from msgspec import Meta, Raw, Struct

DateTime = Annotated[str, Meta(pattern=r"^\d{4}(-[01]\d(-[0-3]\d([T ].*)?)?)?$")]
Integer = Annotated[int, Meta(gt=-(2**63) + 1, lt=2**63 - 1)]


class Element(Struct, rename="camel", frozen=True, gc=False):
    pass


class Coding(Element, frozen=True):
    system: str = ""
    code: str = ""
    display: str = ""


class CodeableConcept(Element, frozen=True):
    coding: tuple[Coding, ...] = ()
    text: str = ""

    @property
    def codes(self) -> list[str]:
        return [coding.code for coding in self.coding]


class Identifier(Element, frozen=True):
    system: str = ""
    value: str = ""


class Reference(Element, frozen=True):
    reference: str = ""
    type: str = ""
    identifier: Identifier = Identifier()
    display: str = ""


class Period(Element, frozen=True):
    start: DateTime = ""
    end: DateTime = ""

    @property
    def date(self) -> str:
        return self.start or self.end


class Quantity(Element, frozen=True):
    value: float | None = None
    comparator: Literal["", "<", "<=", ">=", ">"] = ""
    unit: str = ""
    system: str = ""
    code: str = ""


class Range(Element, frozen=True):
    high: Quantity = Quantity()


class Attachment(Element, frozen=True):
    content_type: str = ""
    data: str = ""
    url: str = ""


class Content(Element, frozen=True):
    attachment: Attachment = Attachment()


class Context(Element, frozen=True):
    encounter: tuple[Reference, ...] = ()
    period: Period = Period()


class Operation(Element, frozen=True):
    method: str = ""
    url: str = ""


class BundleEntry(Element, frozen=True):
    full_url: str = ""
    resource: Raw = Raw()
    request: Operation = Operation()


class Bundle(Element, frozen=True):
    type: str = ""
    entry: tuple[BundleEntry, ...] = ()


class Version(Element, frozen=True):
    version_id: str | int = ""
    last_updated: str = ""


class Header(Element, frozen=True):
    """What any resource may have. Some types have a list for ``subject``, so it stays raw."""

    resource_type: str = ""
    id: str = ""
    meta: Version = Version()
    implicit_rules: str = ""
    subject: Raw = Raw()
    patient: Raw = Raw()


class Link(Element, frozen=True):
    other: Reference = Reference()
    type: str = ""


class Patient(Element, frozen=True):
    identifier: tuple[Identifier, ...] = ()
    gender: str = ""
    birth_date: DateTime = ""
    deceased_boolean: bool = False
    deceased_date_time: DateTime = ""
    link: tuple[Link, ...] = ()


class Event(Element, frozen=True):
    """``not_done`` and ``not_given`` are STU3's, whose other fields may well pass for R4's."""

    status: str = ""
    encounter: Reference = Reference()
    contained: tuple[Raw, ...] = ()
    not_done: bool = False
    not_given: bool = False


class Effective(Event, frozen=True):
    effective_date_time: DateTime = ""
    effective_period: Period = Period()
    effective_instant: DateTime = ""
    issued: DateTime = ""

    @property
    def effective(self) -> str:
        return self.effective_date_time or self.effective_period.date or self.effective_instant


class Diagnosis(Element, frozen=True):
    condition: Reference = Reference()


class Encounter(Event, frozen=True):
    identifier: tuple[Identifier, ...] = ()
    type: tuple[CodeableConcept, ...] = ()
    period: Period = Period()
    reason_code: tuple[CodeableConcept, ...] = ()
    reason_reference: tuple[Reference, ...] = ()
    diagnosis: tuple[Diagnosis, ...] = ()


class Evidence(Element, frozen=True):
    code: tuple[CodeableConcept, ...] = ()


class Condition(Event, frozen=True):
    """A Condition or an AllergyIntolerance."""

    code: CodeableConcept = CodeableConcept()
    verification_status: CodeableConcept = CodeableConcept()
    recorded_date: DateTime = ""
    onset_date_time: DateTime = ""
    onset_period: Period = Period()
    clinical_status: CodeableConcept = CodeableConcept()
    abatement_date_time: DateTime = ""
    abatement_period: Period | None = None
    abatement_age: Quantity | None = None
    abatement_range: Range | None = None
    abatement_string: str = ""
    evidence: tuple[Evidence, ...] = ()


class Coded(Element, frozen=True):
    code: CodeableConcept = CodeableConcept()


class FamilyMemberHistory(Event, frozen=True):
    date: DateTime = ""
    condition: tuple[Coded, ...] = ()


class Observation(Effective, frozen=True):
    """Also one of its components, which has only a code and a result."""

    code: CodeableConcept = CodeableConcept()
    value_quantity: Quantity = Quantity()
    value_codeable_concept: CodeableConcept = CodeableConcept()
    value_string: str = ""
    value_boolean: bool | None = None
    value_integer: Integer | None = None
    data_absent_reason: CodeableConcept | None = None
    interpretation: tuple[CodeableConcept, ...] = ()
    focus: tuple[Reference, ...] = ()
    specimen: Reference = Reference()
    category: tuple[CodeableConcept, ...] = ()
    component: tuple["Observation", ...] = ()


class Specimen(Event, frozen=True):
    type: CodeableConcept = CodeableConcept()


class Procedure(Event, frozen=True):
    code: CodeableConcept = CodeableConcept()
    performed_date_time: DateTime = ""
    performed_period: Period = Period()


class Ingredient(Element, frozen=True):
    item_codeable_concept: CodeableConcept = CodeableConcept()
    item_reference: Reference = Reference()
    is_active: bool = True


class Medication(Event, frozen=True):
    code: CodeableConcept = CodeableConcept()
    ingredient: tuple[Ingredient, ...] = ()


class MedicationUse(Effective, frozen=True):
    """A MedicationRequest, -Statement, -Administration or -Dispense. ``taken`` is STU3's."""

    medication_codeable_concept: CodeableConcept = CodeableConcept()
    medication_reference: Reference = Reference()
    context: Reference = Reference()
    intent: str = ""
    do_not_perform: bool = False
    reported_boolean: bool = False
    reported_reference: Reference | None = None
    taken: str = ""
    authored_on: DateTime = ""
    when_handed_over: DateTime = ""
    when_prepared: DateTime = ""
    date_asserted: DateTime = ""


class Immunization(Event, frozen=True):
    vaccine_code: CodeableConcept = CodeableConcept()
    occurrence_date_time: DateTime = ""


class DiagnosticReport(Effective, frozen=True):
    conclusion: str = ""
    conclusion_code: tuple[CodeableConcept, ...] = ()
    presented_form: tuple[Attachment, ...] = ()


class Relation(Element, frozen=True):
    code: str = ""
    target: Reference = Reference()


class DocumentReference(Event, frozen=True):
    doc_status: str = ""
    relates_to: tuple[Relation, ...] = ()
    identifier: tuple[Identifier, ...] = ()
    master_identifier: Identifier = Identifier()
    date: DateTime = ""
    content: tuple[Content, ...] = ()
    context: Context = Context()
