"""Which tokens each cue governs."""

from typing import Any

from hkgdb.compute.kernels import inner_kernel, kernel
from hkgdb.text.assertions import Scope
from hkgdb.text.cues import LOOK_AHEAD, SENTENCE, Marks, closes_item, cue_start
from hkgdb.text.rulebook import Reach, Role
from hkgdb.text.tokens import as_int

LONGEST_SCOPE = 150  # Tokens. It keeps the work linear in text without punctuation.
ITEM_WORDS = 4


@kernel
def mark_scopes(marks: Marks) -> None:
    """Add each cue's scope to the ``scopes`` of the tokens in it."""
    for cue in range(len(marks) - 1):
        mark = marks[cue]
        if mark.opens:
            _paint(marks, cue + 1, cue + mark.length, mark.opens)  # "No (change in vision)".
        if mark.forward:
            first = cue + mark.length
            _paint(marks, first, _scope_end(marks, cue), mark.opens)
        if mark.backward and mark.backward != Reach.LABEL:
            stop = _subject_end(marks, cue)
            _paint(marks, _subject_start(marks, cue, stop), stop, mark.opens)


@inner_kernel
def _paint(marks: Marks, first: int, stop: int, scope: int) -> None:
    """Some scopes skip an aside: "no pain after the fall, or fever" does not deny the fall."""
    aside = False
    for at in range(first, stop):
        role = marks[at].role
        if _is_aside(role, scope):
            aside = True
        elif role == Role.COMMA or role == Role.OR:
            aside = False
        if not aside:
            marks[at].scopes |= scope


@inner_kernel
def _is_aside(role: int, scope: int) -> bool:
    """The cause of a past event is past too, but "with" may bring in today's complaint."""
    if role == Role.WITH:
        return scope in (Scope.NEGATED, Scope.HISTORICAL)
    return role == Role.ASIDE and scope == Scope.NEGATED


@inner_kernel
def _scope_end(marks: Marks, cue: int) -> int:
    """Where the scope that follows a cue stops."""
    scope, reach = marks[cue].opens, marks[cue].forward
    # A condition may hold for several clauses, but "allergic to" stops where a denial would.
    ending = scope | Scope.NEGATED * (scope == Scope.HYPOTHETICAL and reach < Reach.CLAUSE)
    first = _object_start(marks, cue)
    if reach == Reach.WORD:
        return first if marks[first].starts else first + 1
    depth = commas = words = as_int(0)
    separator, alternatives = as_int(-1), False
    for at in range(first, first + LONGEST_SCOPE):
        mark = marks[at]
        depth += (mark.role == Role.OPEN) - (mark.role == Role.CLOSE)
        if mark.starts or depth < 0:
            return at
        if depth:
            continue
        # "Neither scan showed a mass" denies the object of its verb.
        if mark.ends & ending and not (mark.role == Role.VERB and marks[cue].role == Role.NEITHER):
            return separator if _starts_clause(marks, cue, separator, at, commas) else at
        words += mark.role == Role.WORD and not mark.in_term
        if reach == Reach.ITEM and _leaves_item(marks, at, words):
            return at
        listing = at > first or mark.role == Role.COMMA
        if listing and _leaves_list(marks, cue, at, commas, alternatives):
            return at
        if Role.COMMA <= mark.role <= Role.OR:
            separator, words = at, 0
            commas += mark.role == Role.COMMA
            alternatives = mark.role == Role.OR or (alternatives and marks[at + 1].role == Role.AND)
    return first + LONGEST_SCOPE


@inner_kernel
def _object_start(marks: Marks, cue: int) -> int:
    """The first token after the words that only lead up to it: "doubt (that she has) sepsis"."""
    at = cue + marks[cue].length
    while not marks[at].starts and at < cue + LOOK_AHEAD:
        role = marks[at].role
        if not (Role.FILLER <= role <= Role.SUBJECT or role == Role.COLON or role == Role.PATIENT):
            break
        at += marks[at].length
    return at


@inner_kernel
def _leaves_item(marks: Marks, at: int, words: int) -> bool:
    role = marks[at].role
    if role == Role.AND or role == Role.PREPOSITION or role == Role.DETERMINER:
        return True
    return words > ITEM_WORDS or role == Role.PLUS or role == Role.MARK or role == Role.DASH


@inner_kernel
def _leaves_list(marks: Marks, cue: int, at: int, commas: int, alternatives: bool) -> bool:
    """Whether the list ends here. One that goes on to an "or" never does."""
    reach, role, following = marks[cue].forward, marks[at].role, marks[at + 1].role
    fresh = following == Role.QUALIFIER or following == Role.DETERMINER or following == Role.WITH
    # Far into a list, "severe headache" is one more term and no new observation.
    if commas and following == Role.QUALIFIER and not marks[at + 1].starts:
        fresh = not marks[at + 2].in_term
    if reach == Reach.CLAUSE:
        return False
    if role == Role.WITH or (role == Role.ASIDE and marks[cue].opens != Scope.HISTORICAL):
        doubtful = not commas and not alternatives
    elif role == Role.AND:
        doubtful = fresh or alternatives
    elif role != Role.COMMA:
        return False
    elif following == Role.AND:
        doubtful = not commas
    elif reach == Reach.PHRASE and not fresh and not alternatives:
        return not commas and not _lies_ahead(marks, at, Role.AND)
    else:
        detailed = not commas and marks[cue].role != Role.VERB and _is_detailed(marks, at)
        doubtful = fresh or reach < Reach.LIST or (detailed and marks[cue].opens == Scope.NEGATED)
    return doubtful and not _lies_ahead(marks, at, Role.OR)


@inner_kernel
def _is_detailed(marks: Marks, comma: int) -> bool:
    """Whether the item after a comma is the last, and has details: "diarrhea 5 times a day"."""
    detailed = False
    for at in range(comma + 1, comma + LOOK_AHEAD):
        detailed |= marks[at].role == Role.DETAIL and not marks[at].starts
        if marks[at].starts or marks[at].ends & Scope.NEGATED:
            break
        if marks[at].role == Role.COMMA:
            return detailed and marks[at + 1].opens == Scope.NEGATED
    return detailed


@inner_kernel
def _lies_ahead(marks: Marks, first: int, conjunction: int) -> bool:
    """Whether "or", or the given conjunction, comes before the clause ends."""
    for at in range(first + 1, first + LOOK_AHEAD):
        mark = marks[at]
        if mark.starts or (mark.ends | mark.opens) & Scope.NEGATED:
            return False
        if mark.role == Role.OR or mark.role == conjunction:
            return True
    return False


@inner_kernel
def _starts_clause(marks: Marks, cue: int, separator: int, verb: int, commas: int) -> bool:
    """Whether the last item is the subject of this verb, or the label of this colon.

    It is in "there is no rash and the pain is mild", but not in "no rash or pain is noted".
    """
    role = marks[verb].role
    if separator < 0 or not (Role.SINGULAR <= role <= Role.VERB or role == Role.COLON):
        return False
    after = verb + marks[verb].length
    if commas > 1 and (closes_item(marks, after) or marks[after].role == Role.FILLER):
        return False
    if marks[separator].role != Role.AND:
        return marks[separator].role == Role.COMMA
    at = cue
    while not marks[at].starts and at > cue - LOOK_AHEAD:
        at -= 1
        if Role.SINGULAR <= marks[at].role <= Role.VERB:
            return True
    return role == Role.SINGULAR or marks[cue].role == Role.VERB


@inner_kernel
def _subject_end(marks: Marks, cue: int) -> int:
    """Where the subject of a cue stops: "sepsis (has now been) ruled out", "fever(?) No"."""
    at = cue
    if marks[at].starts and marks[at - 1].role == Role.QUESTION:
        return at - 1 if marks[at].starts == SENTENCE else at
    while not marks[at].starts and at > cue - LOOK_AHEAD:
        before = cue_start(marks, at - 1)
        role = marks[before].role
        if not (Role.FILLER <= role <= Role.AUXILIARY or Role.COLON <= role <= Role.OPEN):
            break
        at = before
    appended = not marks[at].starts and marks[at - 1].role == Role.COMMA  # "Ileus, now resolved."
    return at - 1 if appended and closes_item(marks, cue + marks[cue].length) else at


@inner_kernel
def _subject_start(marks: Marks, cue: int, stop: int) -> int:
    """Where the subject that ends at ``stop`` starts: a whole list, or only its last item."""
    reach = marks[cue].backward
    if reach == Reach.WORD:
        at = stop - 1
        while marks[at].in_term:
            at -= 1
        found = marks[cue].opens == Scope.POSSIBLE and marks[at - 1].role == Role.QUALIFIER
        return stop if marks[stop].starts or found else stop - 1  # "A positive flu test".
    at, item, depth, commas = stop, -1, 0, 0
    while not marks[at].starts and at > stop - LOOK_AHEAD:
        before = cue_start(marks, at - 1)
        mark = marks[before]
        depth += (mark.role == Role.CLOSE) - (mark.role == Role.OPEN)
        if depth < 0 or (not depth and _bounds_subject(mark, at == stop, item < 0)):
            # After a verb, earlier items are its objects: "she had fever and tests were negative".
            if Role.SINGULAR <= mark.role <= Role.VERB and item >= 0:
                return item
            break
        if not depth and mark.role == Role.ASIDE and item >= 0:
            return item
        if not depth and Role.COMMA <= mark.role <= Role.OR:
            if item < 0 and _stands_alone(marks, cue, stop, mark.role):
                return at
            item = at if item < 0 else item
            commas += mark.role == Role.COMMA
        at = before
    two_clauses = commas == 1 and marks[item - 2].role == Role.COMMA
    return item if two_clauses and marks[item - 1].role == Role.AND else at


@inner_kernel
def _bounds_subject(mark: Any, adjacent: bool, last_item: bool) -> bool:
    if mark.role == Role.HEADING:
        return not adjacent  # "Allergies: none".
    if mark.role == Role.FILLER and last_item:
        return False  # "The effusion seen last week has resolved".
    return mark.role == Role.WITH or mark.ends & Scope.NEGATED != 0 or mark.backward > Reach.WORD


@inner_kernel
def _stands_alone(marks: Marks, cue: int, stop: int, separator: int) -> bool:
    """Whether the item after this separator is the whole subject."""
    if separator == Role.OR:
        return False
    if marks[cue].backward == Reach.ITEM:
        return True
    if separator == Role.COMMA:
        return marks[stop].role != Role.AUXILIARY
    return marks[stop].role == Role.SINGULAR
