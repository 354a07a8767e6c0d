"""What makes two names the same concept."""

import unicodedata
from typing import Literal

Kind = Literal["disease", "symptom"]
ConceptKind = Literal["disease", "symptom", "drug", "test"]  # Graphs hold only the first two.
GraphKind = Literal["learned", "reference"]
KINDS: tuple[Kind, Kind] = ("disease", "symptom")
CONCEPT_KINDS: tuple[ConceptKind, ...] = (*KINDS, "drug", "test")
FINDING_SYSTEMS = ("icd9", "icd10", "rfv", "snomed")  # Those whose codes name a disease or symptom.

_PLAIN_PUNCTUATION = str.maketrans("‘’“”‐‑–—", "''\"\"----")


def name_key(name: str) -> str:
    """A name without the differences of typing: letter case, spacing and curly punctuation.

    >>> name_key(" Crohn’s  Disease")
    "crohn's disease"
    """
    if not name.isascii():
        name = unicodedata.normalize("NFKC", name).translate(_PLAIN_PUNCTUATION)
    return " ".join(name.casefold().split())


def concept_id(kind: str, name: str) -> str:
    """The id of the node that all graphs share for this concept.

    >>> concept_id("symptom", "Anemia")
    'symptom:anemia'
    """
    return f"{kind}:{name_key(name)}"
