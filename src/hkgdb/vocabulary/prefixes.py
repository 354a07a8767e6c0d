"""The CURIE prefixes that hkgdb knows. An id with any other prefix is never given a namespace."""

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from curies import Converter

_OBO = "http://purl.obolibrary.org/obo/"
_BIOPORTAL = "http://purl.bioontology.org/ontology/"
_OBO_PREFIXES = (
    "CHEBI CIDO CL CMO DOID ECO GO HP IDO MAXO MONDO MP MPATH NBO NCBITaxon NCIT OAE OBA OGMS PATO "
    "RO SYMP TRANS UBERON VO"
)

# Where ontologies disagree on an IRI, these are Mondo's, so that exports join its mappings.
PREFIXES: dict[str, str] = {
    **{prefix: f"{_OBO}{prefix}_" for prefix in _OBO_PREFIXES.split()},
    "DECIPHER": "https://www.deciphergenomics.org/syndrome/",
    "EFO": "http://www.ebi.ac.uk/efo/EFO_",
    "ICD10CM": f"{_BIOPORTAL}ICD10CM/",
    "ICD9CM": f"{_BIOPORTAL}ICD9CM/",
    "MEDDRA": "http://identifiers.org/meddra/",
    "MESH": "http://identifiers.org/mesh/",
    "OMIM": "https://omim.org/entry/",
    "ORPHA": "http://www.orpha.net/ORDO/Orphanet_",
    "SNOMEDCT": "http://snomed.info/id/",
    "UMLS": "http://linkedlifedata.com/resource/umls/id/",
    "semapv": "https://w3id.org/semapv/vocab/",
    "skos": "http://www.w3.org/2004/02/skos/core#",
}

# In these, one concept rightly has several ids.
THESAURI = frozenset({"ICD10CM", "ICD9CM", "MEDDRA", "MESH", "SNOMEDCT", "UMLS"})

# What Biolink, BioPortal and others write instead. They are read, and never written.
_OTHER_NAMESPACES = {
    "ICD9CM": [f"{_OBO}mondo/mappings/unknown_prefix/ICD9/"],
    "MESH": ["http://id.nlm.nih.gov/mesh/", f"{_BIOPORTAL}MESH/", f"{_OBO}MESH_"],
    "OMIM": ["http://omim.org/entry/", f"{_BIOPORTAL}OMIM/", f"{_OBO}OMIM_"],
    "SNOMEDCT": ["http://identifiers.org/snomedct/", f"{_BIOPORTAL}SNOMEDCT/"],
    "UMLS": ["http://identifiers.org/umls/", f"{_OBO}UMLS_"],
}

# The spellings that the ontologies themselves use in their cross-references.
_SPELLINGS = {prefix.upper(): prefix for prefix in PREFIXES} | {
    "ICD9": "ICD9CM",
    "MIM": "OMIM",
    "MSH": "MESH",
    "NCI": "NCIT",
    "ORDO": "ORPHA",
    "ORPHANET": "ORPHA",
    "SCTID": "SNOMEDCT",
    "SNOMED": "SNOMEDCT",
    "SNOMEDCT_US": "SNOMEDCT",
    "UMLS_CUI": "UMLS",
}
_CURIE = re.compile(r"([A-Za-z][\w.]*?)(?:_\d{4}_\d\d_\d\d)?:([\w.-]+)", re.ASCII)


def standard_curie(text: str) -> str | None:
    """A CURIE or IRI under our spelling of its prefix, or None if the prefix is unknown.

    >>> standard_curie("mesh:D003371"), standard_curie("HPO:0001945")
    ('MESH:D003371', None)
    >>> standard_curie("http://id.nlm.nih.gov/mesh/D003371")
    'MESH:D003371'
    >>> standard_curie("https://identifiers.org/HP:0001945")
    'HP:0001945'
    """
    text = text.strip()
    found = _CURIE.fullmatch(_compressed(text) if text.startswith("http") else text)
    prefix = found and _SPELLINGS.get(found[1].upper())
    return f"{prefix}:{found[2]}" if found and prefix else None


def expand(curie: str) -> str | None:
    """The IRI of a CURIE, or None if its prefix is unknown."""
    prefix, _, local = (standard_curie(curie) or "").partition(":")
    return PREFIXES[prefix] + local if prefix else None


def _compressed(iri: str) -> str:
    resolved = re.sub(r"^https?://(identifiers\.org|bioregistry\.io)/(?=[^/]+:)", "", iri)
    return _converter().compress(resolved) or resolved


@cache
def _converter() -> "Converter":
    """Importing curies takes a tenth of a second, so it waits for the first IRI."""
    from curies import Converter, Record

    return Converter(
        Record(prefix=prefix, uri_prefix=iri, uri_prefix_synonyms=_OTHER_NAMESPACES.get(prefix, []))
        for prefix, iri in PREFIXES.items()
    )
