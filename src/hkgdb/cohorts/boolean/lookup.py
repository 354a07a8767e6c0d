"""The documents that meet a criterion which has no parts."""

import re
from functools import cached_property

import numpy as np

from hkgdb.cohorts.boolean import criteria as c
from hkgdb.cohorts.boolean.codes import codes_of
from hkgdb.cohorts.boolean.comparing import compared
from hkgdb.cohorts.boolean.concepts import concept_listing, concepts_named, did_you_mean
from hkgdb.cohorts.boolean.contexts import Contexts, map_contexts
from hkgdb.cohorts.boolean.criteria import Stance
from hkgdb.cohorts.boolean.found import Found, counted, patient_counts
from hkgdb.cohorts.boolean.phrases import exact_phrase, inflected_phrase
from hkgdb.cohorts.boolean.values import coded_results, named_results
from hkgdb.cohorts.index import postings
from hkgdb.cohorts.index.annotated import AnnotatedIndex, annotated
from hkgdb.cohorts.index.columns import columns_of
from hkgdb.cohorts.index.matching import Matcher, Phrase
from hkgdb.cohorts.index.reader import Index
from hkgdb.core.arrays import Booleans, Integers
from hkgdb.core.concepts import name_key
from hkgdb.core.errors import NotFoundError, listing
from hkgdb.core.mentions import Assertion, ConceptKey
from hkgdb.core.ordered import distinct
from hkgdb.vocabulary.vocabulary import Vocabulary

_DEFINITE = (Assertion.PRESENT, Assertion.HISTORICAL)
_COUNTED = {
    Stance.DEFINITE: _DEFINITE,
    Stance.CURRENT: (Assertion.PRESENT,),
    Stance.POSSIBLE: (*_DEFINITE, Assertion.POSSIBLE, Assertion.HYPOTHETICAL),
    Stance.NEGATED: (Assertion.NEGATED,),
    Stance.FAMILY: (Assertion.FAMILY,),
}
_COUNTS = {stance: np.isin(list(Assertion), counted) for stance, counted in _COUNTED.items()}
_OF_STATES = {postings.NEGATED: Assertion.NEGATED, postings.FAMILY: Assertion.FAMILY}
_STATE_ASSERTIONS = np.array([_OF_STATES.get(state, 0) for state in range(postings.STATE + 1)])
_TYPES_BY_WORD = {
    **dict.fromkeys(("death", "died", "dead", "deceased"), "death"),
    **dict.fromkeys(("observation period", "observation periods"), "observation period"),
}
_SENTENCE_END = r"\w{3}[.!?]\s|\n\s*\n"
_UNKNOWN_PREFIX = (
    "no document has a word that starts so. Write a code like 'code E11'. To keep the word all "
    "the same, put it in quotes."
)


class Lookup:
    """Raises ``NotFoundError`` for a name that can only be a slip."""

    def __init__(self, index: Index, vocabulary: Vocabulary) -> None:
        self._index, self._vocabulary = index, vocabulary
        self._columns, self._matcher = columns_of(index), Matcher(index)

    def find(self, criterion: c.Words | c.Codes | c.Type | c.Value) -> Found:
        match criterion:
            case c.Words():
                return self._words(criterion)
            case c.Codes():
                return self._codes(criterion)
            case c.Type():
                return self._type(criterion.name)
            case c.Value(_, c.Codes() as codes):
                documents = self._codes(codes, facts=False).documents
                results = coded_results(self._index, self._annotated, documents)
            case c.Value(_, c.Words(_, name)):
                results = named_results(self._matcher, self._annotated, name)
        return compared(self._index, results, criterion)

    def _words(self, words: c.Words) -> Found:
        if not words.must_be_concept and (words.quoted or words.text.endswith("*")):
            return self._literal(words)
        type = _TYPES_BY_WORD.get(name_key(words.text))
        if type and words.stance == Stance.DEFINITE and self._columns.of_type(type).any():
            return self._type(type)
        if not words.in_allergies and (concepts := concepts_named(self._annotated, words.text)):
            return self._concepts(concepts, words)
        phrase = inflected_phrase(self._matcher, words.text)
        if len(phrase.places) and not words.must_be_concept:
            reading = "these words in a row" if " " in words.text else "a word"
            return Found(self._asserted(phrase, words), reading)
        if concepts := concept_listing(self._vocabulary, words.text):
            return self._concepts(concepts, words)
        nearest = did_you_mean(self._vocabulary, words.text)
        if words.must_be_concept:
            raise NotFoundError(
                f"the vocabulary has no concept {words.text!r}.{nearest} "
                "Look one up with 'hkgdb vocabulary', or put the words in quotes."
            )
        unknown = (
            f"{words.text!r} is no concept, and is in no document.{nearest} "
            "Join criteria with AND or OR. To keep the words all the same, put them in quotes."
        )
        return Found(phrase.places, "in no document", unknown)

    def _codes(self, codes: c.Codes, *, facts: bool = True) -> Found:
        """Of the ``facts`` alone, a code does not count if its source denies or doubts it."""
        table = codes_of(self._index)
        if not table.names:
            raise NotFoundError("no document in the index has a code. Use a concept or words.")
        chosen = {code.upper(): table.matching(code, exact=codes.exact) for code in codes.codes}
        labels, documents = table.documents(
            sorted(set().union(*chosen.values())), exact=codes.exact
        )
        if facts:
            kept = _COUNTS[codes.stance][self._columns.statuses[documents]]
            labels, documents = labels[kept], documents[kept]
        matched = patient_counts(labels, self._index.patients[documents], table.names)
        absent = [code for code, found in chosen.items() if not found]
        readings = counted(matched), absent and f"no code is {listing(absent, 5)}"
        unknown = self._unknown_code if len(absent) == len(chosen) else None
        reading = "; ".join(map(str, filter(None, readings)))
        return Found(distinct(documents), reading, unknown, matched)

    def _type(self, name: str) -> Found:
        key = name_key(name)
        if key in ("note", "notes") and self._index.is_note.any():
            return Found(np.flatnonzero(self._index.is_note), "notes")
        singulars = key.removesuffix("s"), re.sub("es$", "is", key), re.sub("ies$", "y", key)
        if not (chosen := self._columns.of_type(key, *singulars)).any():
            names = listing(self._index.types.values.to_pylist(), 20)
            raise NotFoundError(f"no document has the type {name!r}. The types are: {names}.")
        return Found(np.flatnonzero(chosen), f"documents of the type {name}")

    def joined_names(self) -> list[str]:
        return self._annotated.joined_names

    @cached_property
    def _annotated(self) -> AnnotatedIndex:
        return annotated(self._index, self._vocabulary)

    @cached_property
    def _unknown_code(self) -> str:
        systems = listing(sorted(set(codes_of(self._index).systems) - {""}))
        return f"no document has such a code. Code systems in the index: {systems or 'none'}."

    def _concepts(self, concepts: list[ConceptKey], words: c.Words) -> Found:
        read = self._annotated
        found = read.mentions.of(concepts) if words.exact else read.mentions_under(concepts)
        found = found.take(_COUNTS[words.stance][found.assertion])
        # A disease and a symptom may have one name.
        names = [name for _, name in found.concepts]
        firsts: dict[str, int] = {}
        labels = np.array([firsts.setdefault(name, n) for n, name in enumerate(names)], int)
        patients = self._index.patients[found.entry]
        matched = patient_counts(labels[found.concept], patients, names)
        kinds = {name: kind for kind, name in reversed(concepts)}
        reading = " and ".join(f"the {kind} {name}" for name, kind in kinds.items())
        if matched.keys() - kinds.keys():
            reading += f": {counted(matched)}"
        return Found(distinct(found.entry), reading, matched=matched)

    def _literal(self, words: c.Words) -> Found:
        phrase = exact_phrase(self._matcher, words.text)
        documents = self._asserted(phrase, words)
        if words.quoted:
            return Found(documents, "exactly this")
        return Found(
            documents, "words that start so", None if len(phrase.places) else _UNKNOWN_PREFIX
        )

    def _asserted(self, phrase: Phrase, words: c.Words) -> Integers:
        """The documents in which the phrase has the stance. An allergy to a drug is no drug."""
        documents = phrase.places >> postings.DOCUMENT_SHIFT
        stated = self._columns.statuses[documents]
        found = np.where(stated, stated, _STATE_ASSERTIONS[phrase.places & postings.STATE])
        kept = _COUNTS[words.stance][found]
        if not words.in_allergies:
            kept &= ~self._allergies[documents]
        # Postings do not tell doubt, the past or the end of a sentence, so text is read.
        # An order or a result is a fact, whatever its wording.
        passed_over = [a for a in _COUNTED[Stance.POSSIBLE] if a not in _COUNTED[words.stance]]
        doubt = words.stance in (Stance.DEFINITE, Stance.CURRENT)
        one_sentence = phrase.length > 1 and not re.search(_SENTENCE_END, words.text)
        prose = kept & self._annotated.records_findings[documents] & (doubt or one_sentence)

        def fitting(found: Contexts) -> Integers:
            unfit = found.asserted_as(passed_over)[0] if doubt else np.zeros(len(found.rows), bool)
            return found.documents[~(unfit | found.holds(_SENTENCE_END) if one_sentence else unfit)]

        read = map_contexts(fitting, self._index, phrase.places[prose], phrase.length)
        return distinct(np.concatenate([documents[kept & ~prose], *read]))

    @cached_property
    def _allergies(self) -> Booleans:
        return self._columns.of_type("allergy")
