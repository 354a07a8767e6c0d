"""Mentions and their assertions, for many texts at a time."""

from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hkgdb.compute.kernels import kernel
from hkgdb.core.arrays import Booleans
from hkgdb.core.concepts import CONCEPT_KINDS
from hkgdb.core.errors import InputError
from hkgdb.core.mentions import ASSERTIONS, Assertion
from hkgdb.core.progress import progress
from hkgdb.text.answers import mark_answers
from hkgdb.text.assertions import Scope, settle
from hkgdb.text.batches import Positions, ShownTexts, Texts, batches, strings_of
from hkgdb.text.compiling import SOURCES, compiled
from hkgdb.text.cues import mark_cues
from hkgdb.text.digest import rules_digest
from hkgdb.text.lexicon import Lexicon
from hkgdb.text.rulebook import read_rules, rulebook
from hkgdb.text.scopes import mark_scopes
from hkgdb.text.sections import mark_sections
from hkgdb.text.spellings import Origin
from hkgdb.text.strings import Bytes
from hkgdb.text.terms import Term
from hkgdb.text.tokens import TEXT, Tokens, tokenize
from hkgdb.vocabulary.concept import Wording
from hkgdb.vocabulary.names import indexing_many_names
from hkgdb.vocabulary.vocabulary import Vocabulary

if TYPE_CHECKING:
    import pandas as pd

NOT_THE_PATIENTS = (Assertion.NEGATED, Assertion.FAMILY)


class Mentions(NamedTuple):
    """Columns with a row per mention: ``texts[text][start:end]`` names ``concepts[concept]``."""

    text: Positions
    start: Positions
    end: Positions
    concept: NDArray[np.int32]
    assertion: Bytes


class Spans(NamedTuple):
    """Columns with a row per stretch of words that share an assertion."""

    text: Positions
    start: Positions
    end: Positions
    assertion: Bytes


class Extractor:
    """Finds terms in texts. Threads can share one, and it works without the GIL.

    >>> extractor = Extractor([Term("fever", "fever"), Term("cough", "cough")])
    >>> found = extractor.frame(extractor.mentions(["No fevers, but a cough."]))
    >>> found[["start", "end", "concept", "assertion"]].to_numpy().tolist()
    [[3, 9, 'fever', 'negated'], [17, 22, 'cough', 'present']]
    """

    def __init__(self, terms: Iterable[Term] | Lexicon) -> None:
        self._lexicon = terms if isinstance(terms, Lexicon) else Lexicon(compiled(terms, {}))
        self._vocabulary: Vocabulary | None = None
        self.concepts = self._lexicon.concepts
        rulebook()  # Opened here once, and not by every thread.

    @classmethod
    def from_vocabulary(cls, vocabulary: Vocabulary) -> "Extractor":
        """For concepts of every kind. The lexicon is built once, and kept beside the vocabulary."""

        def build() -> bytes:
            with progress("Preparing the vocabulary for text"), indexing_many_names():
                terms = vocabulary.wordings(CONCEPT_KINDS)
                return compiled(terms, read_rules("senses"), _phenotypes(vocabulary))

        name = f"lexicon-{vocabulary.digest[:16]}-{rules_digest(SOURCES)}"
        extractor = cls(vocabulary.derived(name, build, Lexicon))
        extractor._vocabulary = vocabulary
        return extractor

    def __reduce__(self) -> tuple[Any, ...]:
        """A cluster's worker maps its own copy of a vocabulary's lexicon."""
        if self._vocabulary:
            return Extractor.from_vocabulary, (self._vocabulary,)
        return Extractor, (self._lexicon,)

    def mentions(
        self,
        texts: Texts,
        nested: bool = False,
        complaints: ArrayLike | None = None,
        byte_assertions: Bytes | None = None,
    ) -> Mentions:
        """Every mention, in the order of the texts. Offsets count characters, as Python does.

        ``nested`` adds the concepts within a longer mention. ``complaints`` says of each text
        whether it is a chief complaint, where triage shorthand counts. An array of zeros given as
        ``byte_assertions`` is filled in the same pass, on the terms of the method of that name.
        """
        strings = strings_of(texts)
        chief = np.zeros(strings.size, bool) if complaints is None else np.asarray(complaints, bool)
        if chief.shape != (strings.size,):
            raise InputError("Say of each text whether it is a chief complaint.")
        parts = (
            self._batch_mentions(batch, nested, chief, byte_assertions)
            for batch in batches(strings, plain=byte_assertions is not None)
        )
        return Mentions(*map(np.concatenate, zip(*parts, strict=True)))

    def frame(self, mentions: Mentions) -> "pd.DataFrame":
        """The mentions with names for their concepts, kinds and assertions."""
        import pandas as pd

        used, places = np.unique(mentions.concept, return_inverse=True)
        keys = [self.concepts[number] for number in used.tolist()]
        return pd.DataFrame(
            {
                "text": mentions.text,
                "start": mentions.start,
                "end": mentions.end,
                "concept": pd.array([name for _, name in keys], "str")[places],
                "kind": pd.Categorical([kind for kind, _ in keys], self.concepts.kinds)[places],
                "assertion": pd.Categorical.from_codes(mentions.assertion, ASSERTIONS),
            }
        )

    def assertions(self, texts: Texts, starts: ArrayLike, ends: ArrayLike) -> Bytes:
        """The assertion of one given span of characters in each text, read as if it were a term."""
        strings, spans = strings_of(texts), np.array([starts, ends], dtype=np.int64)
        if spans.shape != (2, strings.size):
            raise InputError("Give one start and one end for each text.")
        parts = [
            _span_assertions(batch, *spans[:, batch.first : batch.first + batch.strings.size])
            for batch in batches(strings)
        ]
        return np.concatenate(parts)

    def spans(self, texts: Texts, assertions: Collection[Assertion] = NOT_THE_PATIENTS) -> Spans:
        """The stretches of text with one of these assertions, whether or not they are terms."""
        parts = []
        for batch in batches(strings_of(texts)):
            starts, ends, found = self._stretches(batch, assertions)
            parts.append((*batch.locate(starts, ends), found))
        return Spans(*map(np.concatenate, zip(*parts, strict=True)))

    def byte_assertions(self, texts: Texts) -> Bytes:
        """An assertion for each UTF-8 byte of the texts, end to end: that of the word it is in.

        The texts are taken as they are, so give ``visible_texts`` of any that may have markup.
        """
        strings = strings_of(texts)
        spread = np.zeros(len(strings.data), dtype=np.uint8)
        for batch in batches(strings, plain=True):
            _spread(*self._token_assertions(batch), spread[batch.offset :])
        return spread

    def _token_assertions(self, batch: ShownTexts) -> tuple[Tokens, Bytes]:
        tokens = tokenize(batch.strings)
        firsts, stops, *_ = self._lexicon.find(batch.strings.data, tokens)
        return tokens, settle(_token_scopes(tokens, firsts, stops))

    def _batch_mentions(
        self, batch: ShownTexts, nested: bool, chief: Booleans, spread: Bytes | None
    ) -> Mentions:
        tokens = tokenize(batch.strings)
        first, stop, concept, origin = self._lexicon.find(batch.strings.data, tokens, nested)
        around = _token_scopes(tokens, first, stop)
        if spread is not None:
            _spread(tokens, settle(around), spread[batch.offset :])
        scopes = around[first] | around[stop - 1]
        scopes[origin == Origin.DENIAL] |= np.uint8(Scope.NEGATED)
        text, start, end = batch.locate(tokens["start"][first], tokens["end"][stop - 1])
        meant = (origin != Origin.SHORTHAND) | chief[text] | (scopes & int(Scope.COMPLAINT) != 0)
        return Mentions(*(column[meant] for column in (text, start, end, concept, settle(scopes))))

    def _stretches(
        self, batch: ShownTexts, assertions: Collection[Assertion]
    ) -> tuple[Positions, Positions, Bytes]:
        """The bytes at which runs of tokens with one of the assertions start and end."""
        tokens, found = self._token_assertions(batch)
        changes = tokens["gap"] == TEXT
        changes[1:] |= found[1:] != found[:-1]
        first = np.flatnonzero(changes)
        last = np.append(first, len(tokens))[1:] - 1
        wanted = np.isin(found[first], list(assertions)) & (tokens["key"][first] != 0)
        first, last = first[wanted], last[wanted]
        return tokens["start"][first], tokens["end"][last], found[first]


def _phenotypes(vocabulary: Vocabulary) -> Iterator[Wording]:
    """The names that symptoms have left to diseases: scoliosis is both, in HPO and in Mondo."""
    for concept in vocabulary.every(["symptom"]):
        if concept.origin == "ontology":
            for text in concept.aliases:
                yield Wording(text, concept.name, concept.kind, False)


def _token_scopes(tokens: Tokens, firsts: Positions, stops: Positions) -> Bytes:
    marks = mark_cues(tokens, firsts, stops)
    mark_scopes(marks)
    mark_sections(marks, tokens)
    mark_answers(marks, tokens)
    return marks["scopes"][:-1]


def _span_assertions(batch: ShownTexts, starts: Positions, ends: Positions) -> Bytes:
    tokens, bounds = tokenize(batch.strings), batch.characters(batch.strings.offsets)
    for number, shown in batch.shown.items():
        starts[number], ends[number] = np.searchsorted(shown.starts, [starts[number], ends[number]])
    first = np.searchsorted(batch.characters(tokens["end"]), bounds[:-1] + starts, side="right")
    stop = np.searchsorted(batch.characters(tokens["start"]), bounds[:-1] + ends)
    if ((starts < 0) | (ends > np.diff(bounds)) | (first >= stop)).any():
        raise InputError("A span is empty or lies outside its text. Give offsets in characters.")
    scopes = _token_scopes(tokens, first, stop)
    return settle(scopes[first] | scopes[stop - 1])


@kernel
def _spread(tokens: Tokens, values: Bytes, spread: Bytes) -> None:
    for at in range(len(tokens)):
        if values[at]:
            for byte in range(tokens[at].start, tokens[at].end):
                spread[byte] = values[at]
