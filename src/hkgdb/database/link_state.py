"""The links in force, which the workspace decides and the loaded graphs show."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

from hkgdb.core.concepts import concept_id
from hkgdb.database.connection import Database, Transaction
from hkgdb.database.ontologies import LoadedConcept, loaded_concepts, write_links
from hkgdb.database.schema import writing
from hkgdb.vocabulary.concept import Concept
from hkgdb.vocabulary.current import vocabulary_with
from hkgdb.vocabulary.links import Link
from hkgdb.vocabulary.review import Ends
from hkgdb.vocabulary.store import Changes, changing, read_changes, write_changes
from hkgdb.vocabulary.vocabulary import Vocabulary


@dataclass(frozen=True)
class LinkState:
    """The workspace's changes and the loaded graphs' concepts, as one transaction sees them."""

    tx: Transaction
    changes: Changes
    loaded: list[LoadedConcept]

    @classmethod
    def seen_by(cls, tx: Transaction) -> "LinkState":
        return cls(tx, read_changes(), loaded_concepts(tx))

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return vocabulary_with(self.changes)

    @cached_property
    def concepts(self) -> dict[str, Concept]:
        """The vocabulary's concepts and the loaded graphs' own, by id."""
        own = (Concept(concept.kind, concept.name) for concept in self.loaded)
        return {concept_id(c.kind, c.name): c for c in (*own, *self.vocabulary.concepts)}

    @cached_property
    def links(self) -> dict[Ends, Link]:
        """The vocabulary's links and those that loaded graphs state, as edited."""
        stated = (link for concept in self.loaded for link in concept.links)
        links = self.vocabulary.edits.applied_to([*stated, *self.vocabulary.all_links])
        return {link.ends: link for link in links}

    def store(self, changes: Changes) -> "LinkState":
        """Put new changes in force, in Neo4j and in the workspace."""
        links = vocabulary_with(changes).all_links
        kept = {link.ends for link in links}
        gone = [link for link in self.vocabulary.all_links if link.ends not in kept]
        write_links(self.tx, links, [*gone, *changes.removed])
        write_changes(changes)
        return LinkState.seen_by(self.tx)


@contextmanager
def editing_links(db: Database) -> Iterator[LinkState]:
    """The state, which nobody else can change until the block ends."""
    with changing(), writing(db) as tx:
        yield LinkState.seen_by(tx)
