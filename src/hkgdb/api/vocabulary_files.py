"""What each kind of file adds to the workspace's vocabulary."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from hkgdb.core.concepts import ConceptKind
from hkgdb.core.errors import InputError, listing
from hkgdb.core.progress import progress
from hkgdb.core.provenance import SourceFile
from hkgdb.loaders.ontologies.athena import is_athena, read_athena
from hkgdb.loaders.ontologies.concept_tables import read_concepts
from hkgdb.loaders.ontologies.formats import findings_of, is_ontology, read_ontology
from hkgdb.loaders.ontologies.sssom import MappingSet, is_sssom, read_sssom
from hkgdb.vocabulary.concept import Concept
from hkgdb.vocabulary.current import current_vocabulary
from hkgdb.vocabulary.extension import extended
from hkgdb.vocabulary.importing import mapped_concepts, term_concepts
from hkgdb.vocabulary.layer import Layer, compiled
from hkgdb.vocabulary.store import Changes, Imported
from hkgdb.vocabulary.terms import Ontology
from hkgdb.vocabulary.vocabulary import Vocabulary

log = logging.getLogger(__name__)


def extended_by(changes: Changes, paths: Sequence[Path], kind: ConceptKind | None) -> Changes:
    """Each file sees what the earlier ones have added."""
    layers = list(current_vocabulary().layers)
    added: tuple[Concept, ...] = ()
    releases: dict[str, str] = {}
    for path in paths:
        if added:
            layers.insert(0, Layer(compiled(added, releases)))
        with progress(f"Reading {path.name}"):
            if (source := _read_source(path)) is None:
                added, releases = table_concepts(path, Vocabulary(layers=layers)), {}
                changes = replace(changes, concepts=extended(changes.concepts, added))
                continue
            name = source.prefix if isinstance(source, Ontology) else source.name
            name = f"{name} (imported)"
            layers = [layer for layer in layers if name not in layer.releases]
            imported = _imported(path, name, source, Vocabulary(layers=layers), kind)
        others = (one for one in changes.imports if one.name != name)
        changes = replace(changes, imports=(*others, imported))
        added, releases = imported.concepts, {name: imported.version}
    return changes


def table_concepts(path: Path, known: Vocabulary) -> tuple[Concept, ...]:
    if is_ontology(path) or path.is_dir():
        remedy = "Give a table here, and add this with 'hkgdb vocabulary extend'."
        raise InputError.at(path, None, f"this is no table of concepts. {remedy}")
    concepts, unread = read_concepts(path, known)
    if unread:
        log.warning("These columns mean nothing to hkgdb, and were not read: %s.", listing(unread))
    return concepts


def _read_source(path: Path) -> Ontology | MappingSet | None:
    """None for a table of concepts."""
    if is_athena(path):
        return read_athena(path)
    if is_ontology(path):
        return findings_of(read_ontology(path))
    return read_sssom(path) if is_sssom(path) else None


def _imported(
    path: Path,
    name: str,
    source: Ontology | MappingSet,
    known: Vocabulary,
    kind: ConceptKind | None,
) -> Imported:
    if isinstance(source, MappingSet):
        concepts, version = mapped_concepts(source.mappings.values(), known), None
        outcome = f"mappings gave new ids or codes to {len(concepts):,} concepts"
        log.info("%s: %s %s.", path.name, f"{len(source.mappings):,}", outcome)
    else:
        concepts, version = term_concepts(source, known, kind), source.version
        new = sum(not known.get(*concept.key) for concept in concepts)
        outcome = f"terms, of which {new:,} are new concepts"
        log.info("%s: %s %s.", path.name, f"{len(source.terms):,}", outcome)
    unversioned = f"sha256:{SourceFile.of(path).sha256[:12]}" if path.is_file() else "unknown"
    return Imported(name, version or unversioned, concepts)
