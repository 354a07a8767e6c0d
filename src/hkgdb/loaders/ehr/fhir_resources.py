"""The parts of FHIR R4 resources that hkgdb reads. Other fields are skipped unparsed."""

from typing import Annotated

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

    def has(self, *codes: str) -> bool:
        return any(coding.code in codes for coding in self.coding)

    @property
    def name(self) -> str:
        return self.display or self.text

    @property
    def display(self) -> str:
        return next((coding.display for coding in self.coding if coding.display), "")


class Identifier(Element, frozen=True):
    system: str = ""
    value: str = ""


class Identified(Element, frozen=True):
    identifier: tuple[Identifier, ...] = ()


class Reference(Element, frozen=True):
    reference: str = ""
    identifier: Identifier = Identifier()
    display: str = ""


class Period(Element, frozen=True):
    start: DateTime = ""


class Quantity(Element, frozen=True):
    value: float | None = None
    unit: str = ""


class Attachment(Element, frozen=True):
    content_type: str = ""
    data: str = ""


class Content(Element, frozen=True):
    attachment: Attachment = Attachment()


class Context(Element, frozen=True):
    encounter: tuple[Reference, ...] = ()
    period: Period = Period()


class BundleEntry(Element, frozen=True):
    full_url: str = ""
    resource: Raw = Raw()


class Header(Element, frozen=True):
    resource_type: str = ""
    id: str = ""


class Bundle(Element, frozen=True):
    entry: tuple[BundleEntry, ...] = ()


class Patient(Element, frozen=True):
    gender: str = ""
    birth_date: DateTime = ""


class Event(Element, frozen=True):
    status: str = ""
    subject: Reference = Reference()
    encounter: Reference = Reference()
    contained: tuple[Raw, ...] = ()


class Diagnosis(Element, frozen=True):
    condition: Reference = Reference()


class Encounter(Event, frozen=True):
    type: tuple[CodeableConcept, ...] = ()
    period: Period = Period()
    reason_code: tuple[CodeableConcept, ...] = ()
    reason_reference: tuple[Reference, ...] = ()
    diagnosis: tuple[Diagnosis, ...] = ()


class Condition(Event, frozen=True):
    code: CodeableConcept = CodeableConcept()
    verification_status: CodeableConcept = CodeableConcept()
    recorded_date: DateTime = ""
    onset_date_time: DateTime = ""
    onset_period: Period = Period()


class Result(Element, frozen=True):
    code: CodeableConcept = CodeableConcept()
    value_quantity: Quantity = Quantity()
    value_codeable_concept: CodeableConcept = CodeableConcept()
    value_string: str = ""
    value_boolean: bool | None = None
    value_integer: Integer | None = None
    data_absent_reason: CodeableConcept | None = None
    interpretation: tuple[CodeableConcept, ...] = ()


class Observation(Result, frozen=True):
    status: str = ""
    subject: Reference = Reference()
    encounter: Reference = Reference()
    category: tuple[CodeableConcept, ...] = ()
    effective_date_time: DateTime = ""
    effective_period: Period = Period()
    issued: DateTime = ""
    component: tuple[Result, ...] = ()


class Procedure(Event, frozen=True):
    code: CodeableConcept = CodeableConcept()
    performed_date_time: DateTime = ""
    performed_period: Period = Period()


class Medication(Element, frozen=True):
    code: CodeableConcept = CodeableConcept()


class MedicationUse(Event, frozen=True):
    """A MedicationRequest, MedicationStatement or MedicationAdministration."""

    medication_codeable_concept: CodeableConcept = CodeableConcept()
    medication_reference: Reference = Reference()
    authored_on: DateTime = ""
    effective_date_time: DateTime = ""
    effective_period: Period = Period()


class DiagnosticReport(Event, frozen=True):
    effective_date_time: DateTime = ""
    effective_period: Period = Period()
    issued: DateTime = ""
    conclusion: str = ""
    presented_form: tuple[Attachment, ...] = ()


class DocumentReference(Event, frozen=True):
    doc_status: str = ""
    date: DateTime = ""
    content: tuple[Content, ...] = ()
    context: Context = Context()
