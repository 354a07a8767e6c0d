"""What makes two names the same concept."""

import unicodedata
from typing import Literal

Kind = Literal["disease", "symptom"]
GraphKind = Literal["learned", "reference"]
KINDS: tuple[Kind, Kind] = ("disease", "symptom")

_PLAIN_PUNCTUATION = str.maketrans("‘’“”‐‑–—", "''\"\"----")


def name_key(name: str) -> str:
    """A name without the differences of typing: letter case, spacing and curly punctuation.

    >>> name_key(" Crohn’s  Disease")
    "crohn's disease"
    """
    folded = unicodedata.normalize("NFKC", name).casefold().translate(_PLAIN_PUNCTUATION)
    return " ".join(folded.split())


def concept_id(kind: Kind, name: str) -> str:
    """The id of the node that all graphs share for this concept.

    >>> concept_id("symptom", "Anemia")
    'symptom:anemia'
    """
    return f"{kind}:{name_key(name)}"
