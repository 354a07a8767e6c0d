"""The CURIE prefixes that hkgdb knows. An id with any other prefix is never given a namespace."""

import re

_OBO = "http://purl.obolibrary.org/obo/"
_OBO_PREFIXES = (
    "CHEBI CIDO CL CMO DOID GO HP IDO MAXO MONDO MP MPATH NBO NCBITaxon NCIT OAE OBA OGMS PATO "
    "SYMP TRANS UBERON VO"
)

PREFIXES: dict[str, str] = {
    **{prefix: f"{_OBO}{prefix}_" for prefix in _OBO_PREFIXES.split()},
    "DECIPHER": "https://www.deciphergenomics.org/syndrome/",
    "EFO": "http://www.ebi.ac.uk/efo/EFO_",
    "ICD10CM": "http://purl.bioontology.org/ontology/ICD10CM/",
    "ICD9CM": "http://purl.bioontology.org/ontology/ICD9CM/",
    "MEDDRA": "http://identifiers.org/meddra/",
    "MESH": "http://id.nlm.nih.gov/mesh/",
    "OMIM": "https://omim.org/entry/",
    "ORPHA": "http://www.orpha.net/ORDO/Orphanet_",
    "SNOMEDCT": "http://snomed.info/id/",
    "UMLS": "http://identifiers.org/umls/",
    "semapv": "https://w3id.org/semapv/vocab/",
    "skos": "http://www.w3.org/2004/02/skos/core#",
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
    """
    found = _CURIE.fullmatch(_compressed(text.strip()))
    prefix = found and _SPELLINGS.get(found[1].upper())
    return f"{prefix}:{found[2]}" if found and prefix else None


def expand(curie: str) -> str | None:
    """The IRI of a CURIE, or None if its prefix is unknown."""
    prefix, _, local = (standard_curie(curie) or "").partition(":")
    return PREFIXES[prefix] + local if prefix else None


def _compressed(text: str) -> str:
    if text.startswith("http"):
        for prefix, namespace in PREFIXES.items():
            if text.startswith(namespace):
                return f"{prefix}:{text.removeprefix(namespace)}"
    return text
