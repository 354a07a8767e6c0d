"""The settings of a simulation."""

from dataclasses import dataclass

from hkgdb.core.errors import InputError

MAX_RECORDS = 100_000_000
MAX_MENTIONS = 1_000_000_000


@dataclass(frozen=True)
class Population:
    """Who comes, how often and how ill. The defaults resemble the paper's emergency visits.

    patients:
        By default about half as many as records. Each has at least one record.
    diseases_per_record:
        The mean, before any go unrecorded.
    comorbidity:
        The share of a patient's diseases that come from the patient's own family of diseases.
        It also sets how much patients differ in how ill they are. At 0 they do not.
    age_effect:
        How strongly age bracket and sex change the rate of each disease and of each symptom's
        leak: the standard deviation of the log rate ratio per bracket, and between the sexes.
    unrecorded:
        The chance that a disease or symptom is left out of the record. An unrecorded disease
        still causes its symptoms.
    """

    records: int = 273_174
    patients: int | None = None
    diseases_per_record: float = 1.25
    comorbidity: float = 0.4
    age_effect: float = 0.3
    unrecorded: float = 0.0

    def __post_init__(self) -> None:
        check_range("records", self.records, 1, MAX_RECORDS)
        check_range("patients", self.patient_count, 1, self.records)
        check_range("diseases-per-record", self.diseases_per_record, 0.001, 1000)
        check_range("comorbidity", self.comorbidity, 0, 0.95)
        check_range("age-effect", self.age_effect, 0, 2)
        check_range("unrecorded", self.unrecorded, 0, 0.99)

    @property
    def patient_count(self) -> int:
        return (self.records + 1) // 2 if self.patients is None else self.patients


def check_range(option: str, value: float, least: float, most: float) -> None:
    """Refuse a value outside an option's range."""
    if not least <= value <= most:
        raise InputError(f"--{option} is {value:,}. Give a number from {least:,} to {most:,}.")
