"""Links as SSSOM/TSV, with the concepts under the IRIs that the RDF exports give them."""

import csv
import io
from collections.abc import Mapping, Sequence
from pathlib import Path

from hkgdb.core.concepts import KINDS, Kind
from hkgdb.core.errors import InputError
from hkgdb.core.provenance import SOFTWARE
from hkgdb.exports.iris import checked_base, concept_name, concept_slug
from hkgdb.exports.text_files import write_text
from hkgdb.storage.files import replacing
from hkgdb.storage.spreadsheet import guarded_text
from hkgdb.vocabulary.links import Link
from hkgdb.vocabulary.prefixes import PREFIXES
from hkgdb.vocabulary.rdf_terms import DEFAULT_BASE_IRI
from hkgdb.vocabulary.terms import prefix_of

HANDOUT_PREFIX = "links"

_COLUMNS = (
    "subject_id subject_label predicate_id predicate_modifier object_id object_label "
    "mapping_justification mapping_source"
)
_DESCRIPTION = (
    f"Links from concepts to ontology terms, written by {SOFTWARE}. Rows justified by "
    "semapv:UnspecifiedMatching are as a vocabulary or an imported graph lists them; the packaged "
    "vocabulary is model-labelled."
)


def check_sssom_path(path: Path) -> None:
    if not path.name.lower().endswith((".tsv", ".tsv.gz")):
        raise InputError.at(path, None, "SSSOM is tab-separated. End the name in .sssom.tsv.")


def write_sssom(
    links: Sequence[Link],
    path: Path,
    *,
    rejected: Sequence[Link] = (),
    labels: Mapping[str, str],
    handout_id: str,
    base_iri: str = DEFAULT_BASE_IRI,
) -> None:
    """``rejected`` links go out as negated rows. Every term must have a known prefix."""
    marked = sorted([*((link, "") for link in links), *((link, "Not") for link in rejected)])
    source = f"{HANDOUT_PREFIX}:{handout_id}"
    text = io.StringIO()
    table = csv.writer(text, delimiter="\t", lineterminator="\n")
    table.writerow(_COLUMNS.split())
    for link, modifier in marked:
        subject = (concept_curie(link.kind, link.concept), link.concept)
        term = (link.term, labels.get(link.term, ""))
        row = [*subject, link.predicate, modifier, *term, link.justification, source]
        table.writerow(map(guarded_text, row))
    ontologies = {prefix_of(link.term) for link, _ in marked}
    header = _header(ontologies, checked_base(base_iri), handout_id)
    with replacing(path) as draft:
        write_text([header, text.getvalue()], draft)


def concept_curie(kind: str, name: str) -> str:
    return f"{kind}:{concept_slug(name)}"


def concept_of(curie: str) -> tuple[Kind, str] | None:
    """The inverse of ``concept_curie``."""
    prefix, _, local = curie.partition(":")
    return next(((kind, concept_name(local)) for kind in KINDS if kind == prefix.lower()), None)


def _header(ontologies: set[str], base: str, handout_id: str) -> str:
    namespaces = {prefix: PREFIXES[prefix] for prefix in {*ontologies, "semapv", "skos"}}
    namespaces |= {prefix: f"{base}{prefix}/" for prefix in (*KINDS, HANDOUT_PREFIX)}
    lines = [
        "curie_map:",
        *(f"  {prefix}: {namespace}" for prefix, namespace in sorted(namespaces.items())),
        f"mapping_set_id: {namespaces[HANDOUT_PREFIX]}{handout_id}",
        f"mapping_set_description: {_DESCRIPTION}",
        "license: https://w3id.org/sssom/license/unspecified",
    ]
    return "".join(f"#{line}\n" for line in lines)
