"""What all graphs share: the nodes of concepts, their ancestors and their links to ontology terms.

A link lists in ``graphs`` those that assert it, and goes with the last of them. A link without
that list was made by hand, and loading a graph leaves it alone.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from hkgdb.core.concepts import KINDS, Kind, concept_id, name_key
from hkgdb.cypher.files import statement
from hkgdb.database.connection import Transaction
from hkgdb.database.relationships import Difference, Stored, Wanted, apply_difference
from hkgdb.database.schema import Properties

if TYPE_CHECKING:
    from hkgdb.vocabulary.concept import Concept
    from hkgdb.vocabulary.vocabulary import Vocabulary


class StoredNodes:
    """Those of some nodes that Neo4j has: their ``properties`` by id, and what leads from them."""

    def __init__(self, tx: Transaction, ids: Iterable[str]) -> None:
        (found,) = tx.run(statement("read/shared_nodes"), ids=list(set(ids)))
        self.properties: dict[str, Properties] = {}
        self.relationships: dict[str, list[Stored]] = defaultdict(list)
        for start, properties, fan in found["nodes"]:
            self.properties[start] = properties
            for relationship_type, element, end, values in fan:
                self.relationships[relationship_type].append(Stored(element, (start, end), values))

    def link_difference(self, graph: str, asserted: Wanted) -> Difference:
        """What must change for ``graph`` to assert these links and no others."""
        links = self.relationships["MAPS_TO"]
        from_graphs = [link for link in links if "graphs" in link.properties]
        by_hand = {link.pair for link in links if "graphs" not in link.properties}
        wanted: Wanted = {}
        for link in from_graphs:
            if others := [name for name in link.properties["graphs"] if name != graph]:
                wanted[link.pair] = link.properties | {"graphs": others}
        for pair, properties in asserted.items():
            if pair not in by_hand:
                others = wanted[pair]["graphs"] if pair in wanted else []
                wanted[pair] = properties | {"graphs": sorted([*others, graph])}
        return Difference(wanted).compare(from_graphs)


@dataclass(frozen=True)
class Concepts:
    """Concepts as Neo4j should have them, by id. ``facts`` are what the vocabulary says of each."""

    names: dict[str, str] = field(default_factory=dict)
    facts: dict[str, Properties] = field(default_factory=lambda: defaultdict(dict))
    parents: dict[str, list[str]] = field(default_factory=dict)

    def outdated(self, stored: StoredNodes) -> list[Properties]:
        """The nodes that Neo4j lacks, or has otherwise."""
        return [
            {"id": id_, "name": self.names[id_], "facts": facts}
            for id_, facts in self.facts.items()
            if (old := stored.properties.get(id_)) is None
            or any(old.get(key) != value for key, value in facts.items())
        ]

    def parent_difference(self, stored: StoredNodes) -> Difference:
        wanted: Wanted = {(id_, up): {} for id_, parents in self.parents.items() for up in parents}
        known = (one for one in stored.relationships["IS_A"] if one.pair[0] in self.parents)
        return Difference(wanted).compare(known)


def concepts_of(names: Mapping[Kind, Sequence[str]], hierarchy: "Vocabulary | None") -> Concepts:
    """With their ancestors, if a vocabulary is given."""
    from hkgdb.vocabulary.current import current_vocabulary

    vocabulary, concepts = current_vocabulary(), Concepts()
    for kind in KINDS:
        for name in names[kind]:
            concepts.names[id_ := concept_id(kind, name)] = name
            concepts.facts[id_]["synonyms"] = _synonyms(name, vocabulary.match(name, kind))
        if hierarchy:
            _add_ancestors(concepts, kind, names[kind], hierarchy)
    return concepts


def write_concepts(
    tx: Transaction, names: Mapping[Kind, Sequence[str]], vocabulary: "Vocabulary"
) -> None:
    """Have these concepts and their ancestors in Neo4j, as the vocabulary has them."""
    concepts = concepts_of(names, vocabulary)
    stored = StoredNodes(tx, concepts.names)
    merge_nodes(tx, concepts.outdated(stored))
    apply_difference(tx, "", "IS_A", concepts.parent_difference(stored))


def merge_nodes(
    tx: Transaction,
    concepts: Sequence[Properties],
    datasets: Sequence[Properties] = (),
    terms: Sequence[str] = (),
) -> None:
    if concepts or datasets or terms:
        rows = {kind: [row for row in concepts if kind_of(row["id"]) == kind] for kind in KINDS}
        tx.run(statement("load/merge_nodes"), datasets=datasets, terms=terms, **rows)


def kind_of(concept: str) -> str:
    """From a concept's id."""
    return concept.partition(":")[0]


def _synonyms(name: str, known: "Concept | None") -> list[str]:
    """They let a query in Browser take any name that the command line takes."""
    if not known:
        return []
    others = (known.name, *known.other_names, *known.abbreviations, *known.terms, known.curie)
    return sorted({name_key(other) for other in others if other} - {name_key(name)})


def _add_ancestors(
    concepts: Concepts, kind: Kind, names: Sequence[str], vocabulary: "Vocabulary"
) -> None:
    pairs = vocabulary.ancestry(kind, names)
    own = filter(None, (vocabulary.get(kind, name) for name in names))
    for concept in (*own, *(parent for _, parent in pairs)):
        concepts.names.setdefault(id_ := concept_id(kind, concept.name), concept.name)
        concepts.facts[id_]["curie"] = concept.curie
        concepts.parents[id_] = []
    for child, parent in pairs:
        concepts.parents[concept_id(kind, child.name)].append(concept_id(kind, parent.name))
