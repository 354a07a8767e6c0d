"""The nodes of a graph, chosen from the specific concepts that records keep."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from scipy.sparse import csr_array

from hkgdb.core.concepts import Kind
from hkgdb.core.records import Records, column_counts, incidence
from hkgdb.vocabulary.concept import CATCH_ALLS, Concept
from hkgdb.vocabulary.vocabulary import Vocabulary


@dataclass(frozen=True)
class Nodes:
    """What became of the concepts of one kind that some record mentions.

    ``members`` has, for each node, the concepts that count for it. ``rolled_up`` concepts count
    only for an ancestor, and those ``left_out`` for no node.
    """

    members: dict[str, tuple[str, ...]]
    rolled_up: tuple[str, ...]
    left_out: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class RollUp:
    """``records`` has a column for each node."""

    records: Records
    diseases: Nodes
    symptoms: Nodes

    def counts(self) -> dict[str, int]:
        return {
            "diseases_rolled_up": len(self.diseases.rolled_up),
            "diseases_left_out": len(self.diseases.left_out),
            "symptoms_rolled_up": len(self.symptoms.rolled_up),
            "symptoms_left_out": len(self.symptoms.left_out),
        }


def roll_up(
    records: Records,
    vocabulary: Vocabulary,
    min_disease_records: int,
    min_symptom_records: int,
    *,
    subtypes: bool = False,
) -> RollUp:
    """The records, with a column for each node that enough of them mention.

    A core concept takes in its descendants, up to the next core concept that is a node. Any
    other concept stands alone if it has the support, and otherwise counts for its nearest
    ancestor that has. A grouping is never a node. With ``subtypes``, a core concept is treated
    like any other, so that its subtypes stand alone where they can.
    """
    choose = partial(_rolled_up, vocabulary, subtypes)
    diseases, disease_nodes = choose(
        "disease", records.diseases, records.disease_names, min_disease_records
    )
    symptoms, symptom_nodes = choose(
        "symptom", records.symptoms, records.symptom_names, min_symptom_records
    )
    rolled = replace(
        records,
        diseases=diseases,
        symptoms=symptoms,
        disease_names=tuple(disease_nodes.members),
        symptom_names=tuple(symptom_nodes.members),
    )
    return RollUp(rolled, disease_nodes, symptom_nodes)


def _rolled_up(
    vocabulary: Vocabulary,
    subtypes: bool,
    kind: Kind,
    matrix: csr_array,
    names: Sequence[str],
    least: int,
) -> tuple[csr_array, Nodes]:
    concepts = [vocabulary.get(kind, name) or Concept(kind, name) for name in names]
    support = _Support(matrix, least)
    chosen = _members(concepts, vocabulary, support, subtypes)
    spelled = dict(zip(concepts, names, strict=True))
    members = {spelled.get(node, node.name): columns for node, columns in chosen.items()}
    position = {name: column for column, name in enumerate(names)}
    in_place = members.keys() <= position.keys()
    nodes = sorted(members, key=position.__getitem__) if in_place else sorted(members)
    columns = [column for node in nodes for column in members[node]]
    if len(columns) == len(nodes):
        rolled = matrix if columns == list(range(len(names))) else matrix[:, columns]
    else:
        owners = np.repeat(np.arange(len(nodes)), [len(members[node]) for node in nodes])
        rolled = matrix @ incidence(columns, owners, (len(names), len(nodes)))
    rolled.sort_indices()
    counted = {names[column] for column in columns}
    others = [
        name for name, n in zip(names, support.counts, strict=True) if n and name not in members
    ]
    return rolled, Nodes(
        {node: tuple(names[column] for column in members[node]) for node in nodes},
        tuple(name for name in others if name in counted),
        tuple(name for name in others if name not in counted),
    )


class _Support:
    """Whether enough records mention any of some columns."""

    def __init__(self, matrix: csr_array, least: int) -> None:
        self.counts, self._matrix, self._least = column_counts(matrix), matrix, least

    @cached_property
    def _rare(self) -> csr_array:
        """Only the rare columns are ever added up, and they are a small part of the matrix."""
        matrix = self._matrix
        places = np.flatnonzero((self.counts < self._least)[matrix.indices])
        rows = np.searchsorted(matrix.indptr, places, side="right") - 1
        return incidence(matrix.indices[places], rows, matrix.shape[::-1])

    def __call__(self, columns: list[int]) -> bool:
        counts = self.counts[columns]
        if counts.max() >= self._least or counts.sum() < self._least:
            return bool(counts.max() >= self._least)
        return len(np.unique(self._rare[columns].indices)) >= self._least


def _members(
    concepts: list[Concept], vocabulary: Vocabulary, supported: _Support, subtypes: bool
) -> dict[Concept, list[int]]:
    """The columns that count for each node."""
    above = {concept: vocabulary.ancestors(concept.key) for concept in concepts}
    beneath: dict[Concept, list[int]] = {}
    for column, concept in enumerate(concepts):
        for candidate in (concept, *above[concept]):
            beneath.setdefault(candidate, []).append(column)
    above |= {one: vocabulary.ancestors(one.key) for one in beneath if one not in above}
    # A concept has more ancestors than any of them has, so subtypes come first.
    candidates = sorted(beneath, key=lambda one: (-len(above[one]), one.name))
    takers = {one for one in candidates if one.core and one.key not in CATCH_ALLS and not subtypes}
    nodes: dict[Concept, list[int]] = {}
    placed: set[int] = set()
    held_beneath: dict[Concept, set[int]] = {}
    for concept in sorted(candidates, key=lambda one: one not in takers):
        from_ontology = concept.origin == "ontology"
        if concept.grouping or (from_ontology and not takers.isdisjoint(above[concept])):
            continue
        # An ontology's concept gets only what is left. The others may share with their cousins.
        shares = concept in takers or concept.origin == "own"
        gone = held_beneath.get(concept, set()) if shares else placed
        columns = [column for column in beneath[concept] if column not in gone]
        if columns and supported(columns):
            nodes[concept] = columns
            placed.update(columns)
            for ancestor in above[concept] if shares else ():
                held_beneath.setdefault(ancestor, set()).update(columns)
    return nodes
