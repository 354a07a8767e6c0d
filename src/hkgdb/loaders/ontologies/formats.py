"""An ontology in any of the formats that ontologies are released in."""

from pathlib import Path

from hkgdb.core.errors import InputError
from hkgdb.core.provenance import SourceFile
from hkgdb.loaders.graphs.packed_graphs import refuse_bomb
from hkgdb.loaders.ontologies.obo_graphs import read_obo_graphs, read_owl
from hkgdb.loaders.tables.delimited import text_lines
from hkgdb.loaders.tables.grid import format_suffix
from hkgdb.storage.files import StrPath
from hkgdb.vocabulary.building.sources import PHENOTYPIC_ABNORMALITY
from hkgdb.vocabulary.importing import vocabulary_of
from hkgdb.vocabulary.obo import parse_obo
from hkgdb.vocabulary.rdf_terms import RDF_SUFFIXES
from hkgdb.vocabulary.terms import Ontology
from hkgdb.vocabulary.vocabulary import Vocabulary

MAX_TERMS = 1_000_000


def is_ontology(path: StrPath) -> bool:
    return format_suffix(Path(path)) in (".obo", *RDF_SUFFIXES)


def read_ontology(path: Path) -> Ontology:
    """OBO, OBO Graphs JSON, or OWL in any RDF syntax, by the file's suffix."""
    refuse_bomb(path)
    suffix = format_suffix(path)
    if suffix == ".obo":
        ontology = parse_obo(text_lines(path), path)
    else:
        ontology = read_obo_graphs(path) if suffix == ".json" else read_owl(path)
    if not ontology.terms:
        what = {".obo": "[Term]", ".json": "class"}.get(suffix, "owl:Class")
        raise InputError.at(path, None, f"there is no current {what} here. Give an ontology.")
    if len(ontology.terms) > MAX_TERMS:
        raise InputError.at(path, None, f"this has over {MAX_TERMS:,} terms. Use a subset.")
    return ontology


def findings_of(ontology: Ontology) -> Ontology:
    """HPO also has terms for inheritance, onset and severity, which no patient has."""
    whole_hpo = any(term.id == PHENOTYPIC_ABNORMALITY for term in ontology.terms)
    return ontology.branch(PHENOTYPIC_ABNORMALITY) if whole_hpo else ontology


def ontology_vocabulary(path: StrPath) -> Vocabulary:
    """The terms of one ontology, and no other concepts."""
    file = Path(path)
    return vocabulary_of(SourceFile.of(file).sha256, lambda: findings_of(read_ontology(file)))
