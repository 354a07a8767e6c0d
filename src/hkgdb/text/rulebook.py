"""The cue phrases of ``rules/*.toml``, compiled. ``rules/words.toml`` explains the notation."""

import re
from collections.abc import Mapping
from enum import IntEnum, IntFlag, auto
from functools import cache
from itertools import chain, product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hkgdb.text.assertions import Scope
from hkgdb.text.buffers import Arrays, built_once
from hkgdb.text.phrases import Phrases
from hkgdb.text.tokens import key_of

RULE_FILES = (
    "grammar",
    "negation",
    "uncertainty",
    "conditions",
    "history",
    "family",
    "answers",
    "sections",
)
RULE = np.dtype(
    [(name, "u1") for name in ("role", "opens", "ends", "forward", "backward", "section")]
)
NO_RULE = 0

_LAYOUT: dict[str, Any] = {
    **dict(zip(Phrases._fields, ("u4", "u8", "u4", "u8", "u8", "u1"), strict=True)),
    "varies": "?",
    "senses": "u2",
    "rules": RULE,
    "signals": "u4",
}
_CHOICE = re.compile(r"(\{[^{}]*\}|\[[^\[\]]+\])")


class Role(IntEnum):
    """The part that a cue plays in the shape of a sentence. Kernels test ranges of these."""

    WORD = 0  # No cue at all.
    INSIDE = 1  # A later token of a cue.
    PLAIN = 2
    FILLER = 3
    SINGULAR = 4
    AUXILIARY = 5
    VERB = 6
    SUBJECT = 7
    COMMA = 8
    AND = 9
    OR = 10
    COLON = 11
    BAR = 12
    DASH = 13
    OPEN = 14
    CLOSE = 15
    PERIOD = 16
    QUESTION = 17
    BULLET = 18
    PLUS = 19
    MARK = 20
    PREPOSITION = 21
    ASIDE = 22
    WITH = 23
    QUALIFIER = 24
    DETERMINER = 25
    TURN = 26
    RELATIVE = 27
    PRESENTING = 28
    PATIENT = 29
    HEADING = 30
    NEITHER = 31
    YES = 32
    TICK = 33
    DETAIL = 34


class Reach(IntEnum):
    """How far a scope goes from its cue."""

    NONE = 0
    WORD = 1
    ITEM = 2
    PHRASE = 3
    LIST = 4
    CLAUSE = 5
    LABEL = 6  # What an answer in a form belongs to.


class When(IntEnum):
    """The place in which a phrase has a meaning. The first that fits decides."""

    HEADING = 0
    HEDGED = 1
    SUFFIX = 2
    AFFECTED = 3
    ANSWER = 4
    PREDICATE = 5
    PREFIX = 6
    ANYWHERE = 7


class Signal(IntFlag):
    """What a single word tells about its sentence, be it in a cue or not. See ``words.toml``."""

    WORD = auto()
    HEDGE = auto()
    KIN = auto()
    REACTION = auto()
    PERSON = auto()
    PRONOUN = auto()
    VERB = auto()
    OWNS = auto()
    WITNESS = auto()
    CONTINUES = auto()
    TELLS = auto()
    NOW = auto()
    NEWS = auto()
    PAST = auto()
    EMPTY = auto()
    SUBHEADING = auto()
    CHOICE = auto()
    DENIAL = auto()
    PENDING = auto()
    PREFACE = auto()
    EXAMINED = auto()
    LOOKS = auto()


class Rulebook(NamedTuple):
    """``senses[phrase, when]`` is the row of ``rules`` that a phrase follows in that place.

    A phrase ``varies`` if it has a sense that depends on its place. ``signals`` are by word.
    """

    phrases: Phrases
    varies: NDArray[np.bool_]
    senses: NDArray[np.uint16]
    rules: NDArray[np.void]
    signals: NDArray[np.uint32]


@cache
def read_rules(name: str) -> dict[str, Any]:
    import tomllib

    return tomllib.loads((Path(__file__).parent / "rules" / f"{name}.toml").read_text("utf-8"))


@cache
def rulebook() -> Rulebook:
    *tree, varies, senses, rules, signals = built_once("cues", _LAYOUT, _compiled).values()
    return Rulebook(Phrases(*tree), varies, senses.reshape(-1, len(When)), rules, signals)


def _compiled() -> Arrays:
    groups = [group for name in RULE_FILES for group in read_rules(name)["cues"]]
    spelled = [
        [text for pattern in group["phrases"] for text in expand(pattern)] for group in groups
    ]
    signalling = {
        Signal[name.upper()]: np.array([key_of(word) for word in words.split()])
        for name, words in read_rules("words")["signals"].items()
    }
    phrases, nodes = Phrases.of(list(chain(*spelled)), np.concatenate(list(signalling.values())))
    senses = np.zeros((len(phrases.lengths), len(When)), np.uint16)
    by_group = np.split(nodes, np.cumsum([len(texts) for texts in spelled]))
    for row, group in enumerate(groups):
        senses[by_group[row], When[group.get("when", "anywhere").upper()]] = row + 1
    signals = np.zeros(len(phrases.word_keys), np.uint32)
    for signal, keys in signalling.items():
        signals[np.searchsorted(phrases.word_keys, keys)] |= np.uint32(signal)
    return phrases._asdict() | {
        "varies": np.count_nonzero(senses[:, : When.ANYWHERE], axis=1) > 0,
        "senses": senses,
        "rules": np.array([(Role.WORD, 0, 0, 0, 0, 0), *map(_rule, groups)], RULE),
        "signals": signals,
    }


def expand(pattern: str) -> list[str]:
    """Every phrase that a pattern stands for.

    >>> [" ".join(phrase.split()) for phrase in expand("{no|without} [any]")]
    ['no any', 'no', 'without any', 'without']
    """
    parts = [_choices(part) for part in _CHOICE.split(pattern)]
    return ["".join(choice) for choice in product(*parts)]


def _choices(part: str) -> list[str]:
    if not _CHOICE.fullmatch(part):
        return [part]
    sets = read_rules("words")["sets"]
    choices = [
        word
        for choice in part[1:-1].split("|")
        for word in (sets[choice[1:]] if choice.startswith("$") else [choice])
    ]
    return [*choices, ""] if part.startswith("[") else choices


def _rule(group: Mapping[str, Any]) -> tuple[int, ...]:
    opens, ends, section = (
        sum(Scope[name.upper()] for name in group.get(field, "").split())
        for field in ("opens", "ends", "section")
    )
    forward, backward = (Reach[group.get(way, "none").upper()] for way in ("forward", "backward"))
    return Role[group.get("role", "plain").upper()], opens, ends, forward, backward, section
