"""Which of an ontology's names are safe to seek in running text."""

import re
from collections.abc import Iterable, Sequence
from functools import cache

from hkgdb.vocabulary.names import grouped, spelling_key, word_set_key
from hkgdb.vocabulary.packaged import rows_of
from hkgdb.vocabulary.terms import OntologyTerm

SHORTEST_ACRONYM = 5
SHORTEST_WORD = 4
LONGEST_WORDING = 80

_ACRONYM = re.compile(r"\S*[A-Z]\S*[A-Z0-9]\S*")
_NOT_PROSE = re.compile(r"[()\[\]<>;:]|\b(?:NOS|unspecified|obsolete)\b")
_MEDICAL_ENDING = re.compile(
    r"(?:[a-z]a|sis|itis|ism|cele|pathy|trophy|megaly|cephaly|dactyly|plexy|lepsy|ax|pox|plasm"
    r"|tumou?r|ache|spasm|lith|cyst|ulcer|ceph.+us|mus|ion|ness)s?$"
)
_CONDITION = re.compile(
    r"(?:itis|osis|oma|ia|pathy|cancer|neoplasm|tumou?r|fracture|dis(?:ease|order)|syndrome)s?\b"
    r"|abnormal|anomal|malform|inflam"
)
_OF_A_SITE = frozenset(["abnormal", "bone", "cancer", "fracture", "inflammation", "morphology"])
_TUMOURS = ("cancer", "carcinoma", "neoplasm", "tumor")
_OF_A_TUMOUR = re.compile(
    r"malign|neopla|polyp|cyst|growth|mass|lesion|nev|\bca\b|\w+[0-9A-Z]|omata"
)
_WORD = re.compile(r"[^\W\d_]+")


class Prose:
    """How the definitions and names of some terms write their words."""

    def __init__(self, terms: Iterable[OntologyTerm]) -> None:
        texts = (text for term in terms for text in (term.name, term.definition or ""))
        later_words = " ".join(text.partition(" ")[2] for text in texts)
        self._words = set(_WORD.findall(" ".join(set(later_words.split()))))

    def uncapitalised(self, label: str) -> str:
        """A label as it is written within a sentence: "Seizure" loses its capital, "Down" not."""
        first = _WORD.match(label)
        word = first[0] if first else ""
        proper = word in self._words and word.lower() not in self._words
        eponym = label.startswith(f"{word}'s")
        plain = len(word) > 1 and word.istitle() and not proper and not eponym
        return label[0].lower() + label[1:] if plain else label

    def column(self, text: str, names: Sequence[str] = ()) -> str | None:
        """Where a concept lists this name. None for one that mostly means something else.

        ``names`` are all those of the term, its label first.
        """
        listed = _is_listed(text)
        if _is_acronym(text):
            common = listed or text.lower() in self._words
            return None if len(text) < SHORTEST_ACRONYM or common else "abbreviations"
        if names and text != names[0] and (_is_plain_word(text) or _is_site_or_germ(text, names)):
            return None
        unsafe = not SHORTEST_WORD <= len(text) <= LONGEST_WORDING or _NOT_PROSE.search(text)
        return "aliases" if listed or unsafe else "synonyms"


def looser_synonyms(
    terms: Sequence[OntologyTerm], sought: Iterable[str]
) -> dict[str, tuple[str, ...]]:
    """By id, the synonyms of any scope that are not yet sought and that one term alone claims.

    They serve a user who looks for this ontology and nothing else.
    """
    taken, found = set(map(spelling_key, sought)), dict[str, tuple[str, ...]]()
    for scope in ("exact", "related", "narrow", "broad"):
        claims = grouped(
            (spelling_key(text), (term.id, text))
            for term in terms
            for text in term.synonyms.get(scope, ())
            if len(text) >= SHORTEST_WORD and not (_is_acronym(text) or _NOT_PROSE.search(text))
        )
        for key, ((id_, text), *others) in claims.items():
            if (
                key not in taken
                and not _is_listed(text)
                and all(other == id_ for other, _ in others)
            ):
                found[id_] = (*found.get(id_, ()), text)
        taken.update(claims)
    return found


def _is_plain_word(text: str) -> bool:
    """Ontologies give words such as "sterile" and "cutting" as synonyms."""
    return text.isalpha() and not _MEDICAL_ENDING.search(text)


def _is_site_or_germ(text: str, names: Sequence[str]) -> bool:
    """Mondo gives "epididymis" for epididymitis, and "Escherichia coli" for its infection."""
    if not text.islower() and f"{text} caused disease or disorder" in names:
        return True
    if _CONDITION.search(text.lower()):
        return False
    if names[0].endswith(_TUMOURS) and not _OF_A_TUMOUR.search(text):
        return True
    words = set(word_set_key(text).split())
    others = (set(word_set_key(name).split()) for name in names)
    return any(words < other and other - words <= _OF_A_SITE for other in others)


def _is_acronym(text: str) -> bool:
    is_one_word = " " not in text and bool(_ACRONYM.fullmatch(text))
    return is_one_word and sum(map(str.islower, text)) < SHORTEST_WORD


def _is_listed(text: str) -> bool:
    """In any order of its words, since the text's matcher tries others."""
    return word_set_key(text.replace(" to ", " ")) in _unsafe()


@cache
def _unsafe() -> frozenset[str]:
    """Names of concepts that mostly mean something else in a note."""
    wordings = (row["wording"] for row in rows_of("unsafe_wordings.tsv"))
    return frozenset(word_set_key(text.replace(" to ", " ")) for text in wordings)
