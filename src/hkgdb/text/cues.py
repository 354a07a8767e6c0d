"""Where the cues and sentences of a run of tokens are, and which sense each cue has there."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hkgdb.compute.kernels import inner_kernel, kernel
from hkgdb.text.assertions import Scope
from hkgdb.text.batches import Positions
from hkgdb.text.buffers import zeros
from hkgdb.text.hashing import Rows
from hkgdb.text.phrases import NO_PHRASE
from hkgdb.text.rulebook import NO_RULE, RULE, Role, Rulebook, Signal, When, rulebook
from hkgdb.text.tokens import (
    GLUED,
    HYPHENATED,
    LINE,
    LOWER,
    NUMBER,
    SPACE,
    SYMBOL,
    TEXT,
    TITLE,
    UPPER,
    Tokens,
    key_of,
)

Marks: TypeAlias = NDArray[np.void]

# What is known of a token. A cue's rule stands on its first token. One more mark closes the run.
MARK = np.dtype(
    [
        *RULE.descr,
        ("length", "u1"),
        ("in_term", "?"),  # A term that began earlier covers this token.
        ("starts", "u1"),
        ("scopes", "u1"),
        ("signals", "u4"),
    ],
    align=True,
)
# What starts at a token. A row is a sentence on a new line that does not look like wrapped prose.
NOTHING, SENTENCE, ROW, BLOCK, NOTE = range(5)

WRAP_WIDTHS = (48, 135)  # Programs wrap prose at between about 60 and 132 columns.
LOOK_AHEAD = 40
LABEL_TOKENS = 6
HEDGE_TOKENS = 12

_ONLOOKING = int(Signal.WITNESS | Signal.PERSON | Signal.PRONOUN | Signal.TELLS)
_COLON = key_of(":")


def mark_cues(tokens: Tokens, firsts: Positions, stops: Positions) -> Marks:
    """A mark per token. A cue inside one of the given terms, as in "not eating", is no cue."""
    book = rulebook()
    marks, (words, cues) = zeros(len(tokens) + 1, MARK), book.phrases.find(tokens)
    _place(marks, firsts, stops, words, cues, book)
    _split_sentences(marks, tokens)
    _choose_senses(marks, tokens, cues, book)
    return marks


@kernel
def _place(
    marks: Marks, firsts: Positions, stops: Positions, words: Rows, cues: Rows, book: Rulebook
) -> None:
    """Keep the longest ``cues``, from left to right, with the sense that they have anywhere."""
    lengths, senses, rules, signals = book.phrases.lengths, book.senses, book.rules, book.signals
    for term in range(len(firsts)):
        for at in range(firsts[term] + 1, stops[term]):
            marks[at].in_term = True
    free = 0
    for at in range(len(marks) - 1):
        marks[at].signals = signals[words[at]]
        if at < free:
            marks[at].role, cues[at] = Role.INSIDE, NO_PHRASE
            continue
        phrase = cues[at]
        length = lengths[phrase]
        # Part of a longer term, unless the cue reaches out of that term.
        if marks[at].in_term | marks[at + length].in_term:
            qualifies = rules[senses[phrase, When.ANYWHERE]].role == Role.QUALIFIER
            hidden = marks[at].in_term or not qualifies
            for inner in range(at + 1, at + length):
                hidden &= marks[inner].in_term
            if hidden:
                phrase, length = np.uint32(NO_PHRASE), np.uint8(0)
        cues[at], marks[at].length, free = phrase, length, at + length
        _follow(marks[at], rules[senses[phrase, When.ANYWHERE]])


@inner_kernel
def _follow(mark: Any, rule: Any) -> None:
    mark.role, mark.opens, mark.ends, mark.section = rule.role, rule.opens, rule.ends, rule.section
    mark.forward, mark.backward = rule.forward, rule.backward


@kernel
def _split_sentences(marks: Marks, tokens: Tokens) -> None:
    line_start = 0
    for at in range(len(tokens)):
        token, mark = tokens[at], marks[at]
        if token.gap > LINE:
            mark.starts = NOTE if token.gap == TEXT else BLOCK
        elif token.gap == LINE:
            wrapped = WRAP_WIDTHS[0] <= tokens[at - 1].end - line_start <= WRAP_WIDTHS[1]
            if not _runs_on(marks, tokens, at, wrapped):
                mark.starts = SENTENCE if wrapped else ROW
        elif Role.PERIOD <= marks[at - 1].role <= Role.QUESTION and _stops(tokens, at - 1):
            mark.starts = NOTHING if mark.role == Role.INSIDE else SENTENCE
        if token.gap >= LINE:
            line_start = token.start
    marks[len(tokens)].starts = NOTE


@inner_kernel
def _stops(tokens: Tokens, sign: int) -> bool:
    """Whether a period or question mark ends a sentence: not in "E. coli" or "?fracture"."""
    if tokens[sign].gap != GLUED:
        return tokens[sign + 1].gap != GLUED
    initial = tokens[sign - 1].end - tokens[sign - 1].start == 1
    if initial and tokens[sign - 1].shape < NUMBER:
        return tokens[sign + 1].gap != GLUED and tokens[sign + 1].shape != LOWER
    return True


@inner_kernel
def _runs_on(marks: Marks, tokens: Tokens, at: int, wrapped: bool) -> bool:
    """Whether the sentence of the line before goes on in the line that starts at ``at``."""
    if marks[at].in_term or marks[at].role == Role.INSIDE:
        return True
    cue = cue_start(marks, at - 1)
    before, role, shape = marks[cue].role, marks[at].role, tokens[at].shape
    if before == Role.PERIOD or before == Role.QUESTION or Role.COLON <= before <= Role.BAR:
        return False
    if role == Role.BAR or _is_answered(marks, cue):
        return False
    if role == Role.DASH or role == Role.BULLET or role == Role.PLUS or role == Role.MARK:
        return False
    if Role.COMMA <= before <= Role.OR or role == Role.AND or role == Role.OR:
        return shape == LOWER or not is_label(marks, tokens, at)
    if shape == TITLE or is_label(marks, tokens, at):
        return False
    if is_numbering(marks, tokens, at):
        return False
    dangling = marks[cue].forward or Role.PREPOSITION <= before <= Role.DETERMINER
    return wrapped or dangling


@inner_kernel
def is_numbering(marks: Marks, tokens: Tokens, at: int) -> bool:
    """The number or letter of an item: "2.", "2)" or "b)"."""
    following = marks[at + 1].role
    if tokens[at].shape == LOWER and tokens[at].end - tokens[at].start == 1:
        return bool(following == Role.CLOSE and tokens[at].gap >= SPACE)
    return bool(tokens[at].shape == NUMBER and Role.CLOSE <= following <= Role.PERIOD)


@inner_kernel
def _is_answered(marks: Marks, cue: int) -> bool:
    """Whether the last word of a line is a "no" that answers a label."""
    return bool(marks[cue].opens == Scope.NEGATED and is_set_off(marks, cue))


@inner_kernel
def is_set_off(marks: Marks, at: int) -> bool:
    """Whether a colon, bar, dash or question mark stands before this token."""
    sign = marks[cue_start(marks, at - 1)].role
    return bool(Role.COLON <= sign <= Role.DASH or sign == Role.QUESTION)


@inner_kernel
def cue_start(marks: Marks, at: int) -> int:
    """The first token of the cue that covers ``at``; else ``at`` itself."""
    while marks[at].role == Role.INSIDE:
        at -= 1
    return at


@inner_kernel
def is_label(marks: Marks, tokens: Tokens, first: int) -> bool:
    """Whether a few words on one line, then a colon, start here."""
    for at in range(first + 1, min(first + LABEL_TOKENS, len(tokens))):
        role = marks[at].role
        if tokens[at].gap >= LINE or role == Role.PERIOD or role == Role.COMMA:
            return False
        if role == Role.COLON or tokens[at].key == _COLON:
            return tokens[at - 1].shape != NUMBER
    return False


@kernel
def _choose_senses(marks: Marks, tokens: Tokens, cues: Rows, book: Rulebook) -> None:
    varies, senses, rules = book.varies, book.senses, book.rules
    for at in range(len(tokens)):
        if varies[cues[at]]:
            for when in range(When.ANYWHERE):
                row = senses[cues[at], when]
                if row == NO_RULE:
                    continue
                doubts = rules[row].opens == Scope.POSSIBLE
                hedge = _hedge(marks, at, doubts) if when == When.HEDGED else 0
                if hedge or _fits(marks, tokens, at, when):
                    _follow(marks[at], rules[row])
                    if hedge:
                        _join_hedge(marks, tokens, hedge, at)
                    break


@inner_kernel
def _hedge(marks: Marks, cue: int, doubts: bool) -> int:
    """Where the "not" or "unable" stands that turns this cue round, as in "not free of"; or 0."""
    at, aside = cue, False
    while not marks[at].starts and at > cue - HEDGE_TOKENS:
        at -= 1
        role, said = marks[at].role, marks[at].signals
        if doubts and not aside and said & Signal.PENDING:
            return at
        if role in (Role.AND, Role.COLON, Role.OPEN):
            break
        if role == Role.TURN and not aside:
            break
        aside ^= role == Role.COMMA  # "Cannot, on this film, be excluded".
        if not aside and (said & Signal.HEDGE or role == Role.NEITHER):
            start = cue_start(marks, at)
            interrupted = marks[at + 1].role == Role.COMMA or marks[at + 2].role == Role.COMMA
            for between in range(at + 1, cue):
                if marks[between].role == Role.COMMA and not interrupted:
                    return 0
            return 0 if marks[at].in_term or marks[start].backward else start
    return 0


@inner_kernel
def _join_hedge(marks: Marks, tokens: Tokens, hedge: int, cue: int) -> None:
    """The hedge denies nothing itself, and the subject of both stands before it."""
    for at in range(hedge, cue):
        joined = at == hedge or marks[at].role == Role.OR  # "Nor".
        if joined and marks[at].opens == Scope.NEGATED:
            marks[at].opens = marks[at].forward = marks[at].backward = 0
    if marks[cue].backward and _is_predicate(marks, tokens, cue):
        marks[cue].forward = 0
        if marks[hedge].role != Role.ASIDE and marks[hedge].role != Role.TURN:  # Not "until".
            marks[hedge].opens, marks[hedge].backward = marks[cue].opens, marks[cue].backward
    else:
        marks[cue].backward = 0


@inner_kernel
def _fits(marks: Marks, tokens: Tokens, at: int, when: int) -> bool:
    if when == When.HEADING:
        return _is_heading(marks, tokens, at)
    if when == When.SUFFIX:
        return tokens[at].gap == HYPHENATED
    if when == When.ANSWER:
        return is_answer(marks, tokens, at)
    if when == When.PREDICATE:
        return _is_predicate(marks, tokens, at)
    if when == When.AFFECTED:
        return _is_affected(marks, at)
    return when == When.PREFIX and _is_prefix(marks, tokens, at)


@inner_kernel
def _is_affected(marks: Marks, at: int) -> bool:
    """Someone who is ill, as in "a brother, now 40, has", and does not only tell or bring."""
    owns, after = False, at + marks[at].length
    if marks[after].role == Role.BAR and (marks[at].starts or marks[at - 1].starts):
        return not marks[after + 1].starts  # The first cell of a row.
    for later in range(after, at + HEDGE_TOKENS):
        if marks[later].starts or marks[later].role == Role.PRESENTING:
            break
        said = marks[later].signals
        if said & _ONLOOKING and (not owns or said & Signal.WITNESS):
            return False
        if owns and marks[later].role == Role.WORD:
            return True
        owns |= said & Signal.OWNS != 0
    return False


@inner_kernel
def _is_heading(marks: Marks, tokens: Tokens, at: int) -> bool:
    """A name before a colon, on a line of its own, or in capitals before a sentence."""
    first, after, earliest = at, at + marks[at].length, at - LABEL_TOKENS
    while tokens[first].gap < LINE and first > earliest and _may_lead(marks, tokens, first - 1):
        first -= 1
    leads = marks[at].starts or tokens[first].gap >= LINE
    if marks[after].role == Role.OPEN and leads:  # "Family history (reviewed):".
        after = closing_bracket(marks, after, at + LOOK_AHEAD) + 1
    if marks[after].role == Role.COLON and tokens[after].gap < LINE:
        return leads or tokens[at].shape != LOWER or marks[at - 1].role >= Role.COMMA
    if not leads:
        return False
    if not marks[after].starts and Role.BAR <= marks[after].role <= Role.DASH:
        return True
    marked = first < at and marks[first].role != Role.DASH and tokens[first].shape == SYMBOL
    while after < len(tokens) and tokens[after].gap < LINE and is_ornament(marks, tokens, after):
        after += 1
    if after == len(tokens) or tokens[after].gap >= LINE:
        titled = tokens[at].shape != LOWER or tokens[first].shape == TITLE
        return marked or titled or (tokens[at].gap >= LINE and marks[at].length > 1)
    shouted = tokens[at].shape == UPPER and marks[at].length > 1 and tokens[after].shape == TITLE
    return shouted or (marked and marks[after - 1].role == Role.CLOSE)


@inner_kernel
def closing_bracket(marks: Marks, at: int, latest: int) -> int:
    """Where an open bracket closes, or else the last token of its sentence."""
    while marks[at].role != Role.CLOSE and not marks[at + 1].starts and at < latest:
        at += 1
    return at


@inner_kernel
def _may_lead(marks: Marks, tokens: Tokens, at: int) -> bool:
    """What may stand before a heading's name: "## ", "3. " or "Relevant"."""
    numbering = tokens[at].shape == NUMBER or marks[at].role == Role.PERIOD
    preface = marks[at].signals & Signal.PREFACE != 0
    return numbering or preface or is_ornament(marks, tokens, at)


@inner_kernel
def is_ornament(marks: Marks, tokens: Tokens, at: int) -> bool:
    role = marks[at].role
    signed = Role.COLON <= role <= Role.CLOSE or role == Role.BULLET or role <= Role.INSIDE
    return signed and tokens[at].shape == SYMBOL


@inner_kernel
def is_answer(marks: Marks, tokens: Tokens, at: int) -> bool:
    """The last thing in its item, as in "Fever: no" and "fever (-) cough (+)"."""
    after = at + max(marks[at].length, 1)
    if marks[at].role == Role.MARK:
        while not closes_item(marks, after) and after < at + LOOK_AHEAD:
            after += 1
        return marks[cue_start(marks, after - 1)].role == Role.MARK
    if closes_item(marks, after):
        return True
    sign = marks[cue_start(marks, at - 1)].role
    if not Role.COLON <= sign <= Role.QUESTION or sign == Role.PERIOD:
        return False
    if Role.DASH <= marks[after].role <= Role.OPEN and tokens[after].gap == SPACE:
        return bool(sign != Role.OPEN and not marks[at].starts)  # "Fever: no (checked at home)".
    next_question = sign == Role.QUESTION and tokens[after].shape == TITLE
    if next_question or is_numbering(marks, tokens, after):
        return True
    if not is_label(marks, tokens, after):
        return False
    return tokens[after].shape == TITLE or marks[after + 1].role == Role.COLON


@inner_kernel
def closes_item(marks: Marks, at: int) -> bool:
    role = marks[at].role
    if marks[at].starts or role == Role.COMMA or role == Role.TURN or role == Role.BAR:
        return True
    return role == Role.CLOSE or role == Role.PERIOD


@inner_kernel
def _is_predicate(marks: Marks, tokens: Tokens, at: int) -> bool:
    """With no object of its own, as in "was denied", "absent on the left" and "resolved and"."""
    after = at + marks[at].length
    while marks[after].role == Role.FILLER and not marks[after].starts:
        after += marks[after].length
    role = marks[after].role
    if Role.PREPOSITION <= role <= Role.WITH or role == Role.AND or role == Role.OPEN:
        return True
    if closes_item(marks, after) or is_answer(marks, tokens, at):
        return True
    if role != Role.WORD:
        starts_object = role in (Role.DETERMINER, Role.QUALIFIER)
        return not starts_object and marks[after].ends & Scope.NEGATED != 0
    return tokens[after].shape == NUMBER


@inner_kernel
def _is_prefix(marks: Marks, tokens: Tokens, at: int) -> bool:
    """A sign on the front of a word, as in "-CP" and "?fracture", that is not a bullet."""
    after = at + 1
    if after == len(tokens) or tokens[after].gap != GLUED or tokens[after].shape >= NUMBER:
        return False
    if tokens[at].gap < SPACE:
        return marks[at - 1].role == Role.COMMA or marks[at - 1].role == Role.OPEN
    if tokens[at].gap == SPACE or marks[at].role != Role.DASH:
        return True
    # At the start of a line, a dash is a minus only among other signs or as the whole text.
    for near in range(after, min(at + LOOK_AHEAD, len(tokens))):
        if tokens[near].gap >= LINE:
            break
        signed = marks[near].role == Role.DASH or marks[near].role == Role.PLUS
        if signed and tokens[near].gap == SPACE and not marks[near + 1].starts:
            return tokens[near + 1].gap == GLUED and tokens[near + 1].shape < NUMBER
    if _plus_line_near(marks, tokens, at):
        return True
    return tokens[at].gap == TEXT and tokens[after].shape == UPPER and marks[at + 2].starts != ROW


@inner_kernel
def _plus_line_near(marks: Marks, tokens: Tokens, at: int) -> bool:
    """Whether a nearby line of the same block starts with a plus sign."""
    for step in (-1, 1):
        near = at
        while abs(near - at) < LOOK_AHEAD and marks[near + (step > 0)].starts < BLOCK:
            near += step
            if marks[near].role == Role.PLUS and tokens[near].gap >= LINE:
                return True
    return False
