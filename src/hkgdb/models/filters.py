"""Which records and concepts a graph is learned from."""

from dataclasses import dataclass, replace

from hkgdb.core.records import Records
from hkgdb.models.catalogue import MIN_DISEASE_RECORDS, MIN_SYMPTOM_RECORDS
from hkgdb.models.demographics import subgroup
from hkgdb.models.subgroups import subgroup_filters
from hkgdb.models.support import diseases_first, supported
from hkgdb.vocabulary.roll_up import RollUp, roll_up
from hkgdb.vocabulary.vocabulary import Vocabulary


@dataclass(frozen=True)
class Filters:
    """The records of this age and sex, and the concepts that enough of those mention.

    With ``subtypes``, a core concept does not take in the subtypes that can stand alone.
    """

    age: str | None = None
    sex: str | None = None
    min_disease_records: int = MIN_DISEASE_RECORDS
    min_symptom_records: int = MIN_SYMPTOM_RECORDS
    subtypes: bool = False

    @staticmethod
    def keeps_subtypes(records: Records) -> bool:
        """The default: a phenopacket's terms are exact, and most are subtypes of a core concept."""
        return records.provenance.format == "phenopackets"

    @classmethod
    def keeping_all_concepts(cls, age: str | None = None, sex: str | None = None) -> "Filters":
        return cls(age, sex, 0, 0)

    def applied_to(self, records: Records) -> Records:
        chosen = subgroup(records, self.age, self.sex)
        return supported(chosen, self.min_disease_records, self.min_symptom_records)

    def rolled_up(self, records: Records, vocabulary: Vocabulary) -> RollUp:
        """Like ``applied_to``, but a concept that is no node counts for one of its ancestors."""
        least = self.min_disease_records, self.min_symptom_records
        chosen = diseases_first(subgroup(records, self.age, self.sex))
        rolled = roll_up(chosen, vocabulary, *least, subtypes=self.subtypes)
        if not (rolled.diseases.members and rolled.symptoms.members):
            supported(chosen, *least)  # It says what is lacking.
        return replace(rolled, records=supported(rolled.records, *least))

    def stated(self) -> dict[str, str | int]:
        """For the provenance."""
        return {
            **subgroup_filters(self.age, self.sex),
            "min_disease_records": self.min_disease_records,
            "min_symptom_records": self.min_symptom_records,
            **({"subtypes": True} if self.subtypes else {}),
        }
