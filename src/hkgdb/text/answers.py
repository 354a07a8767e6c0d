"""Forms and tables: which label each answer belongs to, as in "Fever ....... No"."""

from hkgdb.compute.kernels import inner_kernel, kernel
from hkgdb.text.assertions import Scope
from hkgdb.text.cues import (
    BLOCK,
    LOOK_AHEAD,
    NOTE,
    Marks,
    closes_item,
    cue_start,
    is_answer,
    is_set_off,
)
from hkgdb.text.rulebook import Reach, Role, Signal
from hkgdb.text.tokens import GLUED, LINE, NUMBER, SYMBOL, Tokens, as_int, key_of

TABLE_ROWS = 60  # How far above a tick its column's heading may be.
LONGEST_ROW = 100  # Tokens.
PAIR_OF_BOXES = 4  # Tokens, at the least.

_ZERO, _SLASH, _TEN = map(key_of, ("0", "/", "10"))


@kernel
def mark_answers(marks: Marks, tokens: Tokens) -> None:
    """Add the scope of each answer to the ``scopes`` of its label."""
    for at in range(len(tokens)):
        mark, scope = marks[at], as_int(marks[at].opens)
        if mark.role == Role.TICK:
            scope = _column_scope(marks, tokens, at)
        elif tokens[at].key == _ZERO and _is_nought(marks, tokens, at):
            scope = Scope.NEGATED
        elif mark.role == Role.QUESTION and _is_unanswered(marks, tokens, at):
            scope = Scope.POSSIBLE
        elif mark.backward != Reach.LABEL:
            continue
        first, stop = at + mark.length, _label_after(marks, tokens, at)
        if first == stop:
            first, stop = _label(marks, tokens, at)
        for inner in range(first, stop):
            marks[inner].scopes |= scope


@inner_kernel
def _is_nought(marks: Marks, tokens: Tokens, zero: int) -> bool:
    """A zero that is a whole answer: "Fever: 0" or "pain 0/10"."""
    sign, set_off = marks[cue_start(marks, zero - 1)].role, is_set_off(marks, zero)
    if tokens[zero - 1].shape == NUMBER or tokens[zero - 2].shape == NUMBER:
        return False  # A range or a time.
    if zero + 2 < len(tokens) and tokens[zero + 1].key == _SLASH and tokens[zero + 2].key == _TEN:
        return (set_off or sign == Role.WORD) and closes_item(marks, zero + 3)
    return set_off and is_answer(marks, tokens, zero)


@inner_kernel
def _is_unanswered(marks: Marks, tokens: Tokens, at: int) -> bool:
    """A question with nothing after it, or only another question: "Pneumonia?"."""
    if tokens[at].gap != GLUED or marks[at + 1].starts >= BLOCK:
        return bool(tokens[at].gap == GLUED and marks[at + 1].backward != Reach.LABEL)
    for later in range(at + 1, at + LOOK_AHEAD):
        if (later > at + 1 and marks[later].starts) or _is_reply(marks, later):
            break
        if marks[later].role == Role.QUESTION and later > at + 1:
            return bool(tokens[at + 1].gap == LINE)
    return False


@inner_kernel
def _is_reply(marks: Marks, at: int) -> bool:
    return bool(marks[at].backward == Reach.LABEL or marks[at].role == Role.YES)


@inner_kernel
def _label(marks: Marks, tokens: Tokens, answer: int) -> tuple[int, int]:
    """The tokens that an answer is about: a whole question, a cell, a list, or its last item."""
    stop, sign = _label_end(marks, tokens, answer)
    if sign == Role.BAR and (marks[stop].starts or _is_reply(marks, cue_start(marks, stop - 1))):
        first = stop = _cell_above(marks, tokens, answer)
        while first and marks[stop].role != Role.BAR and not marks[stop + 1].starts:
            stop += 1
        return first, stop + (first > 0)
    at = item = stop
    while at > stop - LOOK_AHEAD and not (marks[at].starts and (at < stop or sign != Role.WORD)):
        before = cue_start(marks, at - 1)
        role = marks[before].role
        if role == Role.BAR or role == Role.QUESTION or _is_reply(marks, before):
            break
        if sign != Role.QUESTION and role != Role.FILLER and marks[before].ends & Scope.NEGATED:
            # Any earlier items are the answer to another label, or the objects of a verb.
            if role == Role.HEADING and at == stop:
                return before, stop
            return at if item == stop else item, stop
        if Role.COMMA <= role <= Role.AND or role == Role.WITH:
            if not (Role.COLON <= sign <= Role.BAR or sign == Role.QUESTION):
                break
            item = at if item == stop else item
        at = before
    return at, stop


@inner_kernel
def _label_after(marks: Marks, tokens: Tokens, answer: int) -> int:
    """The end of a label after its boxes, as in "[ ] Yes [x] No  Fever"; or of the answer."""
    first = stop = answer + marks[answer].length
    if tokens[answer].gap < LINE or first - answer < PAIR_OF_BOXES or closes_item(marks, first):
        return stop
    boxed = tokens[answer].shape == SYMBOL or tokens[first - 1].shape == SYMBOL
    while boxed and not (marks[first].opens or marks[stop].starts) and stop < first + LOOK_AHEAD:
        stop += 1
    return stop


@inner_kernel
def _label_end(marks: Marks, tokens: Tokens, answer: int) -> tuple[int, int]:
    """Where the label stops, and the sign that sets it off; ``WORD`` for a line break alone."""
    at, sign, denies = answer, marks[answer].role + 0, marks[answer].opens == Scope.NEGATED
    if marks[at].starts and marks[at + marks[at].length].role == Role.BAR:
        return at, Role.BAR
    while at > answer - LOOK_AHEAD and marks[at].starts < NOTE:
        before = cue_start(marks, at - 1)
        role = marks[before].role
        if marks[at].starts and role != Role.COLON and role != Role.QUESTION:
            alone = at == answer and marks[at + marks[at].length].starts and denies
            alone |= marks[at].role == Role.QUESTION  # "Answer: no".
            return at, Role.WORD if alone and role != Role.PERIOD else sign
        if sign == Role.BAR and tokens[before].shape >= NUMBER and role != Role.BAR:
            before = _figure_start(marks, tokens, before)  # "Fever | 2/3/2024 | No".
            role = marks[before].role
        appended = role == Role.COMMA and at == answer and (not denies or tokens[at].gap == GLUED)
        if not (Role.COLON <= role <= Role.OPEN or role == Role.QUESTION or appended):
            break
        at, sign = before, sign if sign in (Role.QUESTION, Role.BAR) else role
    return at, sign


@inner_kernel
def _figure_start(marks: Marks, tokens: Tokens, last: int) -> int:
    """The bar before a cell that has no words; or ``last`` if the cell has some."""
    at = last
    while tokens[at].shape >= NUMBER and not marks[at].starts and at > last - LOOK_AHEAD:
        at -= 1
        if marks[at].role == Role.BAR:
            return at
    return last


@inner_kernel
def _column_scope(marks: Marks, tokens: Tokens, tick: int) -> int:
    """The scope of the answer that heads a tick's column."""
    at, barred = tick, _row_start(marks, tokens, tick)[1] > 0
    for _ in range(TABLE_ROWS):
        at = _cell_above(marks, tokens, at) if barred else _head(marks, tokens, tick)
        said = marks[at].signals
        if said & Signal.DENIAL:
            return Scope.NEGATED
        if not at or said & Signal.CHOICE or _is_reply(marks, at):
            return as_int(marks[at].opens)
    return 0


@inner_kernel
def _head(marks: Marks, tokens: Tokens, tick: int) -> int:
    """The choice above a tick in a table that is laid out with tabs or spaces; or 0."""
    start = _row_start(marks, tokens, tick)[0]
    blanks = tokens[tick].start - tokens[tick - 1].end
    indent = tokens[tick].start - tokens[start].start
    for _ in range(TABLE_ROWS):
        if tokens[start].gap != LINE:
            break
        first = stop = start
        start = _row_start(marks, tokens, stop - 1)[0]
        while first > start and marks[first - 1].signals & Signal.CHOICE:
            first -= 1
        if stop - first < 2:
            continue
        if 0 < blanks <= stop - first:  # A tab for each column.
            return first + blanks - 1
        place = indent + (tokens[start].start if first > start else tokens[start - 1].end + 1)
        while first + 1 < stop and 2 * place >= tokens[first].end + tokens[first + 1].start:
            first += 1
        return first
    return 0


@inner_kernel
def _cell_above(marks: Marks, tokens: Tokens, cell: int) -> int:
    """The first token of the same column in the nearest row above that has it; or 0."""
    start, column = _row_start(marks, tokens, cell)
    for _ in range(3):
        if tokens[start].gap != LINE:
            break
        stop, start, bars = start, _row_start(marks, tokens, start - 1)[0], 0
        for at in range(start, stop):
            sign = marks[at - (marks[at].role == Role.BAR)].role
            ruled = sign == Role.DASH or sign == Role.COLON
            if bars == column and not ruled:
                return at
            bars += marks[at].role == Role.BAR
    return 0


@inner_kernel
def _row_start(marks: Marks, tokens: Tokens, cell: int) -> tuple[int, int]:
    """The first token of a line, and the number of bars from there up to the cell."""
    at, bars = cell, 0
    while tokens[at].gap < LINE and at > cell - LONGEST_ROW:
        at -= 1
        bars += marks[at].role == Role.BAR
    return at, bars
