"""The symptoms of each disease, pooled over some graphs and laid out along their hierarchy.

They are plain arrays, which a diagnosis reads sooner than pandas or SciPy would have loaded.
"""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec
import numpy as np

from hkgdb.analysis.diagnosis.network import Network
from hkgdb.analysis.hierarchy import beneath
from hkgdb.core.arrays import Booleans, Floats, Integers
from hkgdb.core.errors import InputError
from hkgdb.core.graph import Graph
from hkgdb.vocabulary.vocabulary import Vocabulary

UNSCORED_CHANCE = 0.2  # For a reference without scores. Records, too, mention few symptoms.
SILENT_SHARE = 3.0  # Beside a disease's symptoms, so that one which causes few explains little.


@dataclass(frozen=True, eq=False)
class Profiles:
    """An edge has its disease in ``rows`` and its symptom in ``columns``.

    chances:
        By edge, the chance that the disease causes the symptom, added up over the graphs.
    sources:
        By graph's name and edge, whether that graph has it.
    records, groups:
        By disease, its records in all the graphs, and the log ratios of ``PATIENT_GROUPS``.
    beneath:
        For the symptoms and their ancestors, the symptoms at or under each.
    unknown:
        The symptoms that the vocabulary lacks.
    network, terms:
        For probabilities, if there is a single graph and ``learn`` calibrated it.
    """

    diseases: list[str]
    symptoms: list[str]
    rows: Integers
    columns: Integers
    chances: Floats
    sources: dict[str, Booleans]
    records: Floats
    groups: Floats
    beneath: dict[str, list[int]]
    unknown: list[str]
    network: Network | None
    terms: dict[str, Floats]
    vocabulary: Vocabulary

    @classmethod
    def of(cls, graphs: Sequence[Graph], vocabulary: Vocabulary) -> "Profiles":
        from hkgdb.analysis.evidence import Evidence

        evidence, first = Evidence.of(graphs), graphs[0]
        chances = np.zeros((len(graphs), len(evidence.ends[0])))
        for row, places, graph in zip(chances, evidence.places, graphs, strict=True):
            row[places] = _chances(graph)
        calibrated = len(graphs) == 1 and "intercept" in first.calibration
        return cls(
            diseases=evidence.diseases.tolist(),
            symptoms=(symptoms := evidence.symptoms.tolist()),
            rows=evidence.ends[0],
            columns=evidence.ends[1],
            chances=chances.sum(axis=0).clip(max=1),
            sources={graph.name: row > 0 for graph, row in zip(graphs, chances, strict=True)},
            records=evidence.total_records("disease"),
            groups=evidence.groups().to_numpy(),
            beneath=beneath("symptom", symptoms, vocabulary),
            unknown=[
                n
                for n in symptoms
                if not (vocabulary.get("symptom", n) or vocabulary.candidates(n, "symptom"))
            ],
            network=Network.of(first) if calibrated else None,
            terms={name: term.to_numpy() for name, term in first.calibration.items() if calibrated},
            vocabulary=vocabulary,
        )

    def packed(self) -> bytes:
        """All but the vocabulary, after a checksum."""

        def plain(value: Any) -> object:
            is_array = isinstance(value, np.ndarray)
            return (value.dtype.str, value.shape, value.tobytes()) if is_array else None

        content = msgspec.msgpack.encode(self, enc_hook=plain)
        return zlib.crc32(content).to_bytes(4) + content

    @classmethod
    def unpacked(cls, vocabulary: Vocabulary, data: memoryview) -> "Profiles":
        def restored(_kind: type, plain: Any) -> object:
            return (
                np.frombuffer(bytearray(plain[2]), plain[0]).reshape(plain[1])
                if plain
                else vocabulary
            )

        if zlib.crc32(data[4:]).to_bytes(4) != data[:4]:
            raise ValueError("The profiles are damaged.")
        return msgspec.msgpack.decode(data[4:], type=cls, dec_hook=restored)

    @cached_property
    def shares(self) -> Floats:
        """By edge, the part that its symptom has in all that its disease causes."""
        return self.chances / (np.bincount(self.rows, self.chances) + SILENT_SHARE)[self.rows]

    def totals(self, values: Floats | Booleans, groups: Iterable[Sequence[int]]) -> Floats:
        """By group of symptoms and by disease, the sum of the ``values`` of those edges."""
        sums = []
        for group in groups:
            members = np.zeros(len(self.symptoms), bool)
            members[group] = True
            edges = np.flatnonzero(members.take(self.columns))
            sums.append(np.bincount(self.rows[edges], values[edges], len(self.diseases)))
        return np.array(sums, float).reshape(len(sums), len(self.diseases))

    def under(self, names: Iterable[str]) -> list[list[int]]:
        """For each name, the symptoms that are the named one or a subtype of it."""
        return [self.beneath.get(name, []) for name in names]

    def exactly(self, names: Iterable[str]) -> list[list[int]]:
        """For each name, the symptom of that name, if there is one."""
        return [[s for s in self.beneath.get(n, [])[:1] if self.symptoms[s] == n] for n in names]

    def lineage(self, name: str) -> list[str]:
        """A symptom and what it is a subtype of, the nearest first."""
        return [name, *(one.name for one in self.vocabulary.ancestors(("symptom", name)))]

    def nearest(self, name: str) -> str | None:
        """The symptom, if the graphs have it or a subtype of it. Else its nearest such ancestor."""
        above = self.vocabulary.ancestors(("symptom", name))
        options = [name, *(one.name for one in above if not one.grouping)]
        return next((option for option in options if option in self.beneath), None)


def _chances(graph: Graph) -> Floats:
    score, chances = graph.provenance.score, graph.edges["importance"].fillna(UNSCORED_CHANCE)
    if (score and score.scale != "probability") or not chances.between(0, 1).all():
        raise InputError(
            f"The graph {graph.name!r} cannot diagnose, since its scores are not probabilities. "
            "Use one from 'hkgdb learn --model noisy_or'."
        )
    return chances.to_numpy()
