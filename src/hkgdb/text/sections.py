"""Scopes that span sentences: sections under a heading, and lists under a lead-in."""

from typing import Any

import numpy as np

from hkgdb.compute.kernels import inner_kernel, kernel
from hkgdb.text.assertions import Scope
from hkgdb.text.cues import (
    BLOCK,
    LOOK_AHEAD,
    NOTE,
    ROW,
    Marks,
    closing_bracket,
    cue_start,
    is_label,
    is_numbering,
    is_ornament,
)
from hkgdb.text.rulebook import Role, Signal
from hkgdb.text.tokens import LINE, LOWER, SYMBOL, UPPER, Tokens, as_int, key_of

# ``body`` is the first token after the heading, and ``level`` that of ``_heading_level``.
# ``said`` holds the signals of the last sentence.
SECTION = np.dtype([(name, "i8") for name in ("scope", "heading", "body", "level", "said")])
TITLE_TOKENS = 8
LONGEST_ACRONYM = 4
DEEPEST = 7  # The level of a heading that is marked in some other way than Markdown's.

_HASHES = key_of("#"), key_of("#\0")  # One, and three or more.


def mark_sections(marks: Marks, tokens: Tokens) -> None:
    """Add the scope of each section to the ``scopes`` of the tokens in it."""
    _mark_sections(marks, tokens, np.zeros(1, SECTION))


@kernel
def _mark_sections(marks: Marks, tokens: Tokens, state: Any) -> None:
    now = state[0]
    for at in range(len(tokens)):
        mark = marks[at]
        if now.scope and (mark.starts or Role.PRESENTING <= mark.role <= Role.PATIENT):
            now.scope *= not _leaves(marks, tokens, at, now)
        if mark.role == Role.HEADING:
            _open(marks, tokens, now, as_int(mark.section), at, at + mark.length)
        elif mark.role == Role.COLON and at >= now.body and _leads_in(marks, tokens, at):
            scopes = _lead_in_scopes(marks, at)
            if scopes & ~now.scope:
                _open(marks, tokens, now, scopes, at, at)
        elif now.scope and at >= now.body:
            # "Allergies: no known allergies" is a denial, though it stands among conditions.
            mark.scopes |= now.scope & ~(Scope.HYPOTHETICAL if mark.scopes & Scope.NEGATED else 0)


@inner_kernel
def _open(marks: Marks, tokens: Tokens, section: Any, scope: int, heading: int, stop: int) -> None:
    section.scope, section.heading, section.said, section.level = scope, heading, 0, 0
    if marks[heading].role == Role.HEADING:
        section.level = _heading_level(marks, tokens, _line_start(tokens, heading))
    if marks[stop].role == Role.OPEN and not marks[stop].starts:
        stop = closing_bracket(marks, stop, len(tokens))
    while stop < len(tokens) and marks[stop].starts < NOTE and _ends_heading(marks, tokens, stop):
        stop += 1
    section.body = stop


@inner_kernel
def _ends_heading(marks: Marks, tokens: Tokens, at: int) -> bool:
    """A sign after a heading's name, or the line under it."""
    if tokens[at].gap >= LINE:
        return _is_rule(tokens, at)
    return bool(is_ornament(marks, tokens, at) and marks[at].role != Role.OPEN)


@inner_kernel
def _is_rule(tokens: Tokens, at: int) -> bool:
    """A line such as "-----", which is one token."""
    alone = at + 1 == len(tokens) or tokens[at + 1].gap >= LINE
    return bool(alone and tokens[at].shape == SYMBOL and tokens[at].end - tokens[at].start > 2)


@inner_kernel
def _line_start(tokens: Tokens, at: int) -> int:
    first = at
    while tokens[first].gap < LINE and first > at - TITLE_TOKENS:
        first -= 1
    return first


@inner_kernel
def _heading_level(marks: Marks, tokens: Tokens, first: int) -> int:
    """0 unless this line is marked as a heading: "## Plan", "[Plan]", "= Plan =", or underlined."""
    stop = first + 1
    while stop < len(tokens) and tokens[stop].gap < LINE and stop <= first + TITLE_TOKENS:
        stop += 1
    if tokens[first].gap < LINE or stop > first + TITLE_TOKENS or _is_rule(tokens, first):
        return 0
    if tokens[first].key in _HASHES:
        second = stop > first + 1 and tokens[first + 1].key in _HASHES
        hashes = tokens[first].end - tokens[first].start + second
        return min(hashes, DEEPEST - 1) * (marks[stop - 1].role != Role.PERIOD)
    bracketed = marks[first].role == Role.OPEN and marks[stop - 1].role == Role.CLOSE
    framed = tokens[first].shape == SYMBOL and tokens[first].key == tokens[stop - 1].key
    underlined = stop < len(tokens) and tokens[stop].gap == LINE and _is_rule(tokens, stop)
    return DEEPEST * (bracketed or underlined or (framed and marks[first].role != Role.BAR))


@inner_kernel
def _has_parts(marks: Marks, tokens: Tokens, section: Any) -> bool:
    body = section.body
    return bool(tokens[body].gap >= LINE or is_label(marks, tokens, body))


@inner_kernel
def _leaves(marks: Marks, tokens: Tokens, at: int, section: Any) -> bool:
    """Whether a section ends before this token without a heading that we know."""
    mark, scope = marks[at], section.scope
    if mark.starts == NOTE or at < section.body:
        return bool(mark.starts == NOTE)
    if mark.role == Role.PRESENTING and scope != Scope.COMPLAINT:
        turns = marks[at - 1].role == Role.TURN or marks[at - 1].role == Role.COMMA
        return bool(scope == Scope.HISTORICAL or mark.starts or turns)
    if not mark.starts and scope == Scope.HISTORICAL:
        return False
    said, before = _sentence_signals(marks, tokens, at), section.said
    section.said = said | Signal.VERB * (at > section.body and before & Signal.VERB != 0)
    if at == section.body:
        within = said & (Signal.KIN | Signal.SUBHEADING)
        return bool(_heading_level(marks, tokens, at) and not within)
    if _is_relevant(said, scope) or not mark.starts:
        return bool(not _is_relevant(said, scope) and scope != Scope.COMPLAINT)
    if not before:
        before = _sentence_signals(marks, tokens, as_int(section.body))
    moves_on = _changes_subject(tokens, section, said, before)
    return moves_on or _changes_layout(marks, tokens, at, section)


@inner_kernel
def _sentence_signals(marks: Marks, tokens: Tokens, first: int) -> int:
    """The signals of a sentence's words. It is empty if all are, and has a subject only early."""
    said, empty = Signal.WORD, Signal.EMPTY
    for at in range(first, min(first + LOOK_AHEAD, len(tokens))):
        if at > first and marks[at].starts:
            break
        own = marks[at].signals
        said |= own & ~Signal.EMPTY & ~((Signal.PERSON | Signal.PRONOUN) * (at > first + 3))
        said |= Signal.NOW * (marks[at].opens == Scope.CURRENT)
        said |= Signal.PAST * (marks[at].opens == Scope.HISTORICAL)
        said |= Signal.VERB * (Role.SINGULAR <= marks[at].role <= Role.VERB)
        empty &= own if tokens[at].shape != SYMBOL else Signal.EMPTY
    return said | empty | Signal.NOW * _is_examination(marks, first)


@inner_kernel
def _is_examination(marks: Marks, first: int) -> bool:
    """A sentence such as "Lungs with crackles" or "Abdomen soft", but not "Heart disease"."""
    following = marks[first + 1]
    stated = Role.SINGULAR <= following.role <= Role.VERB or following.role == Role.WITH
    seen = stated or following.opens == Scope.NEGATED or following.signals & Signal.LOOKS != 0
    return bool(marks[first].signals & Signal.EXAMINED and seen and not following.starts)


@inner_kernel
def _is_relevant(said: int, scope: int) -> bool:
    """Whether a sentence names a relative under Family history, or a reaction under Allergies."""
    wanted = Signal.KIN * (scope == Scope.FAMILY) | Signal.REACTION * (scope == Scope.HYPOTHETICAL)
    return said & wanted != 0


@inner_kernel
def _changes_subject(tokens: Tokens, section: Any, said: int, before: int) -> bool:
    """Whether a sentence is about the patient today, as notes on one line go on to be."""
    inline = tokens[section.body].gap < LINE
    about_someone = said & (Signal.PERSON | Signal.PRONOUN) != 0
    past = said & (Signal.PAST | Signal.NOW) == Signal.PAST
    if section.scope == Scope.COMPLAINT or (section.scope == Scope.HISTORICAL and past):
        return False
    if before & Signal.EMPTY and (inline or about_someone):
        return True
    if section.scope == Scope.HISTORICAL:
        after_a_list = inline and not before & (Signal.VERB | Signal.PERSON | Signal.PRONOUN)
        if after_a_list and (about_someone or said & (Signal.TELLS | Signal.NEWS)):
            return True
        today = said & Signal.NOW and (about_someone or inline)
        return bool(today or (about_someone and said & Signal.TELLS))
    if section.scope == Scope.FAMILY and before & Signal.KIN and not said & Signal.PERSON:
        return bool(said & Signal.TELLS or said & Signal.NOW)  # "Mother is 80. She has diabetes."
    own_verb = said & Signal.VERB and not said & Signal.CONTINUES
    moves_on = own_verb or said & (Signal.NOW | Signal.NEWS | Signal.TELLS)
    return bool(about_someone or (inline and moves_on))


@inner_kernel
def _changes_layout(marks: Marks, tokens: Tokens, at: int, section: Any) -> bool:
    body, starts, level = section.body, marks[at].starts, _heading_level(marks, tokens, at)
    inline, listed = tokens[body].gap < LINE, _is_item(marks, tokens, body)
    name = at + _is_item(marks, tokens, at) * (1 + (marks[at + 1].role == Role.BULLET))
    part = marks[min(name, len(tokens) - 1)].signals & Signal.SUBHEADING != 0
    if level:
        as_high = level <= section.level and not (part and level == DEEPEST)
        return bool(as_high or not (section.level or part))
    if _is_item(marks, tokens, at) or _is_rule(tokens, at):
        return bool(starts == BLOCK and not listed and not section.level)
    if is_label(marks, tokens, at):
        return not _is_part(marks, tokens, at, section, part)
    if tokens[body].shape != UPPER and _is_shouted_title(marks, tokens, at):
        return not part
    if starts == BLOCK and not section.level:
        return not (part and not inline and tokens[min(at + 1, len(tokens) - 1)].gap >= LINE)
    prose = tokens[at].gap >= LINE and tokens[at].shape != LOWER and not section.level
    return bool((starts == ROW and inline) or (listed and prose and not part))


@inner_kernel
def _is_shouted_title(marks: Marks, tokens: Tokens, first: int) -> bool:
    """A line of a few words in capitals that are no term, the first too long to be an acronym."""
    for at in range(first, min(first + TITLE_TOKENS, len(tokens))):
        if tokens[at].shape != UPPER or marks[at].in_term:
            break
        if at + 1 == len(tokens) or tokens[at + 1].gap >= LINE:
            long = tokens[first].end - tokens[first].start > LONGEST_ACRONYM
            return bool(long and at > first and tokens[first].gap >= LINE)
    return False


@inner_kernel
def _is_part(marks: Marks, tokens: Tokens, label: int, section: Any, known: bool) -> bool:
    """Whether a label starts a part of the section, like "Cardiac:" under "Family history:"."""
    if section.scope == Scope.COMPLAINT or not _has_parts(marks, tokens, section):
        return False
    heading = section.heading
    shouted = tokens[heading].shape == UPPER and marks[heading].length > 1
    if tokens[label].shape == UPPER and tokens[section.body].shape != UPPER and not known:
        return False
    among_labels = is_label(marks, tokens, as_int(section.body)) and marks[label].starts < BLOCK
    if tokens[label].shape == UPPER and shouted:
        return bool(known and among_labels)
    return bool(known or among_labels or section.level or (shouted and marks[label].starts < BLOCK))


@inner_kernel
def _is_item(marks: Marks, tokens: Tokens, at: int) -> bool:
    """Whether a bullet or an item's number stands here."""
    role, numbered = marks[at].role, is_numbering(marks, tokens, at)
    return numbered or role == Role.DASH or role == Role.BULLET or role == Role.BAR


@inner_kernel
def _leads_in(marks: Marks, tokens: Tokens, colon: int) -> bool:
    if marks[colon + 1].starts == NOTE or marks[colon].starts:
        return False
    listed = _is_item(marks, tokens, colon + 1) and marks[colon + 1].role != Role.BAR
    return bool(listed or tokens[colon + 1].gap >= LINE)


@inner_kernel
def _lead_in_scopes(marks: Marks, colon: int) -> int:
    """The scopes that are open at the colon of "Denies:" or "Call us if you have:"."""
    cue = marks[cue_start(marks, colon - 1)]
    scopes = marks[colon - 1].scopes | (cue.opens if cue.forward else 0)
    # A denial must lead up to the colon. In "no distress Diagnoses:", it only ran into a label.
    introduces = cue.role != Role.WORD and cue.role != Role.CLOSE
    return scopes & (~Scope.CURRENT if introduces else Scope.HYPOTHETICAL)
