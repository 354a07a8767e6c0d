"""``hkgdb diagnose``: from symptoms to a ranked differential."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from hkgdb.analysis.diagnosis.differential import Candidate, Question, differential
from hkgdb.analysis.diagnosis.presentation import Reader
from hkgdb.analysis.diagnosis.probabilities import patient_probabilities
from hkgdb.analysis.diagnosis.profiles import Profiles
from hkgdb.api.graphs import get_graph, graph_manifest, is_built_in
from hkgdb.core.errors import InputError
from hkgdb.storage.files import StrPath
from hkgdb.vocabulary.current import current_vocabulary

if TYPE_CHECKING:
    from hkgdb.loaders.records.phenopackets import Phenopacket

GENERAL_GRAPHS = ("us_visits", "starter")
RARE_GRAPHS = ("rare_diseases",)
NOTICE = "A research tool, not medical advice. A disease that the graphs lack is never suggested."


@dataclass(frozen=True)
class Diagnosis:
    """``graph`` names the graphs, which have ``considered`` diseases between them.

    ``read_as`` gives the ancestor that stands in for each symptom that they lack. ``ignored``
    lists what plays no part, with the reason.
    """

    graph: str
    present: list[str]
    absent: list[str]
    age: float | None
    sex: str | None
    read_as: dict[str, str]
    ignored: list[str]
    considered: int
    diseases: list[Candidate]
    next_question: Question | None
    notice: str = NOTICE


def diagnose(
    symptoms: str | Sequence[str] = (),
    *,
    absent: str | Sequence[str] = (),
    age: float | None = None,
    sex: str | None = None,
    phenopacket: StrPath | None = None,
    graph: str | Sequence[str] = (),
    top: int = 10,
) -> Diagnosis:
    """Rank diseases by how well they explain one patient's symptoms.

    symptoms:
        Names or ontology ids, or a sentence such as "70 year old woman with fever and no rash".
    absent:
        Symptoms that the patient is known not to have.
    phenopacket:
        A file with the patient's features, age and sex. Its diagnosis plays no part.
    graph:
        One graph or several. By default ``us_visits`` and ``starter``, and for a phenopacket
        ``rare_diseases``.
    """
    if top < 1:
        raise InputError(f"--top is {top}. Give 1 or more.")
    names = dict.fromkeys(_listed(graph) or (RARE_GRAPHS if phenopacket else GENERAL_GRAPHS))
    profiles, entries = _profiles(names), None
    if phenopacket:
        packet = _only_packet(Path(phenopacket))
        entries, age, sex = (
            packet.feature_rows(),
            packet.age if age is None else age,
            sex or packet.sex,
        )
    patient, ignored = Reader(profiles).patient(
        _listed(symptoms), _listed(absent), entries, age, sex
    )
    chances = patient_probabilities(profiles, patient)
    candidates, question = differential(profiles, patient, top, chances)
    nearest = {name: profiles.nearest(name) or name for name in patient.present}
    return Diagnosis(
        ", ".join(names),
        **vars(patient),
        read_as={name: other for name, other in nearest.items() if other != name},
        ignored=ignored,
        considered=len(profiles.diseases),
        diseases=candidates,
        next_question=question,
    )


def _listed(words: str | Sequence[str]) -> Sequence[str]:
    return [words] if isinstance(words, str) else words


def _only_packet(path: Path) -> "Phenopacket":
    from hkgdb.loaders.records.phenopackets import read_phenopackets

    packets = list(read_phenopackets(path))
    if len(packets) != 1:
        raise InputError.at(
            path, None, f"this has {len(packets):,} patients. Give a file with one."
        )
    return packets[0]


def _profiles(names: Collection[str]) -> Profiles:
    """Those of built-in graphs are kept beside the vocabulary. A user's own leave no copy."""
    vocabulary = current_vocabulary()

    def build() -> Profiles:
        from hkgdb.api.sharing import nameable

        return Profiles.of([nameable(get_graph(name)) for name in names], vocabulary)

    if not all(map(is_built_in, names)):
        return build()
    key = repr([*Profiles.__annotations__, *map(graph_manifest, names)]).encode()
    file = f"profiles-{hashlib.sha256(key).hexdigest()[:16]}"
    return vocabulary.derived(
        file, lambda: build().packed(), partial(Profiles.unpacked, vocabulary)
    )
