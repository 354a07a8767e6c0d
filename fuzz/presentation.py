"""Whatever is typed about a patient is refused, or gives symptoms of the graph, each once."""

from functools import cache

from hkgdb.analysis.diagnosis.presentation import read_presentation
from hkgdb.core.demographics import MAX_AGE
from hkgdb.vocabulary.packaged import packaged_vocabulary
from hkgdb.vocabulary.vocabulary import Vocabulary

SEEDS = [
    b"fever|chest|pain\nrash",
    b"70-year-old woman with fever and a cough, denies rash",
    b"2.5 y.o. boy|blue toes|mother has asthma",
    b"6 month old, pyrexia, fever\nblue toes|cough",
]
COMPILED = True
KNOWN = ["fever", "cough", "chest pain", "rash", "Blue toes"]


def one_input(data: bytes) -> None:
    """The first line has the arguments, and the rest those of ``--absent``, split at bars."""
    present, _, absent = data.decode(errors="surrogateescape").partition("\n")
    words = present.split("|"), absent.split("|") if absent else []
    patient, _ = read_presentation(*words, age=None, sex=None, known=KNOWN, vocabulary=_few())
    given = patient.present + patient.absent
    assert patient.present
    assert sorted(given) == sorted(set(given) & set(KNOWN))
    assert 0 <= (patient.age or 0) <= MAX_AGE
    assert patient.sex in (None, "female", "male")


@cache
def _few() -> Vocabulary:
    """An extractor of the whole vocabulary would take most of each run to build."""
    wanted = {*KNOWN, "asthma", "headache"}
    return Vocabulary([one for one in packaged_vocabulary().concepts if one.name in wanted])
