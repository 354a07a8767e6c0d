"""Which records and concepts a graph is learned from."""

from dataclasses import dataclass

from hkgdb.core.records import Records
from hkgdb.models.catalogue import MIN_DISEASE_RECORDS, MIN_SYMPTOM_RECORDS
from hkgdb.models.demographics import subgroup, subgroup_filters
from hkgdb.models.support import supported


@dataclass(frozen=True)
class Filters:
    """The records of this age and sex, and the concepts that enough of those mention."""

    age: str | None = None
    sex: str | None = None
    min_disease_records: int = MIN_DISEASE_RECORDS
    min_symptom_records: int = MIN_SYMPTOM_RECORDS

    @classmethod
    def keeping_all_concepts(cls, age: str | None = None, sex: str | None = None) -> "Filters":
        return cls(age, sex, 0, 0)

    def applied_to(self, records: Records) -> Records:
        chosen = subgroup(records, self.age, self.sex)
        return supported(chosen, self.min_disease_records, self.min_symptom_records)

    def stated(self) -> dict[str, str | int]:
        """For the provenance."""
        return {
            **subgroup_filters(self.age, self.sex),
            "min_disease_records": self.min_disease_records,
            "min_symptom_records": self.min_symptom_records,
        }
