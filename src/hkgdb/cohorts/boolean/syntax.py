"""From the text of a definition to its criteria. ``grammar.lark`` has the grammar."""

import calendar
import io
import math
import re
from collections.abc import Callable, Iterable, Iterator
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any

import lark
from lark import Lark, Token, Tree, UnexpectedInput
from msgspec.structs import replace
from xxhash import xxh3_64_hexdigest

from hkgdb.cohorts.boolean import criteria as c
from hkgdb.cohorts.boolean.criteria import Criterion, DefinitionError, Interval, Stance
from hkgdb.cohorts.index.checksums import sealed, unsealed
from hkgdb.core.demographics import DAYS_IN
from hkgdb.core.errors import InputError
from hkgdb.loaders.retrieval.topics import MAX_REQUEST_CHARACTERS
from hkgdb.storage import home
from hkgdb.storage.cached import cached

MAX_CRITERIA = 2000
MAX_DEPTH = 100

_COMPARED = re.compile(r"(-?\d*\.?\d+)(.*?)(?:\s+and\s*(?=-?[\d.])|$)", re.IGNORECASE | re.DOTALL)
_AGE_UNIT = re.compile(r"(?:(day|week|month|year)s?|y|yrs?)?(?:\s+old)?")
_ONLY_CODES = re.compile(r"(?i)(?:[\s()]|and|or|not|codes? +[\w.:*-]++(?:, *[\w.:*-]++)*+)*+")
_WORD = re.compile(r"\w+")
_CODE_WORD = re.compile(r"^codes?[\s:=]+")
_CODES_OR = re.compile(r"(?is)(code.+?[^,\s])\s+or\s+(?=code|\Z)")
_TIME_HINT = "Write it like 'fever WITHIN 30 DAYS AFTER colectomy', or with BEFORE or OF."
_VALUE_HINT = "Write a value like 'HbA1c > 7.5' or 'weight BETWEEN 60 AND 80 kg'."
_HINTS = {
    r"within|(day|week|month|year)s?\b": _TIME_HINT,
    r"since|until": "Give a date, like 2021, 2021-03 or 2021-03-31.",
    r"[<>=≤≥≠!]|between": _VALUE_HINT,
    r'["“”]': "A phrase has a quote at each end, and AND or OR joins it to the rest.",
    r"\(": "Put AND or OR before it. A count is written like 'AT LEAST 2 asthma'.",
    r"\)": "A criterion is missing here, or this parenthesis closes nothing.",
    r"(and|or|but|with|before|after)\b": "A criterion should come before it.",
    r"": "Join criteria with AND, OR or NOT, and put other text in quotes.",
}


def parse(text: str, names: Callable[[], Iterable[str]] = tuple) -> Criterion:
    """``names`` stay whole although they hold a keyword, as "head and neck cancer" does."""
    if len(text) > MAX_REQUEST_CHARACTERS:
        raise InputError(
            f"The definition has over {MAX_REQUEST_CHARACTERS:,} characters. Shorten it."
        )
    if not text.strip():
        raise InputError("The definition is empty. Write one like 'asthma AND age < 18'.")
    try:
        tree = _parser().parse(_with_names_joined(text, names))
    except UnexpectedInput as error:
        raise _syntax_error(text, error) from None
    return _Reader(text).read(tree)


@cache
def _parser() -> Lark:
    """Its tables are built once, and kept in the cache."""
    grammar = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")

    def build() -> bytes:
        Lark(grammar, parser="lalr", propagate_positions=True).save(file := io.BytesIO())
        return sealed(file.getvalue())

    name = xxh3_64_hexdigest(f"{lark.__version__} {grammar}".encode())
    path = home.cache() / "grammars" / f"cohort-{name}"
    return cached(path, build, lambda contents: Lark.load(io.BytesIO(unsealed(contents))))


def _with_names_joined(text: str, names: Callable[[], Iterable[str]]) -> str:
    """Every character keeps its place, and words are later read from the text as it was."""
    text = re.sub("[İıſ]", "_", text)  # Patterns that ignore case would take these for i and s.
    if _ONLY_CODES.fullmatch(text):  # They need not wait for the vocabulary.
        return text
    words = set(_WORD.findall(text.lower()))
    present = [name for name in names() if words >= _words_of(name)]
    for name in sorted(present, key=len, reverse=True):
        pattern = r"[\s,]+".join(map(re.escape, name.replace(",", " ").split()))
        text = re.sub(rf"(?i)\b{pattern}\b", lambda found: "_" * len(found[0]), text)
    return text


@cache
def _words_of(name: str) -> set[str]:
    return set(_WORD.findall(name.lower()))


def _syntax_error(text: str, error: UnexpectedInput) -> DefinitionError:
    if getattr(error, "token", Token("", "")).type == "$END":
        unclosed = text.count("(") > text.count(")")
        missing = "a closing parenthesis" if unclosed else "a criterion"
        return DefinitionError(text, len(text.rstrip()), f"{missing} is missing at the end.")
    position = error.pos_in_stream or 0
    rest = text[position:]
    hint = next(hint for start, hint in _HINTS.items() if re.match(start, rest, re.IGNORECASE))
    return DefinitionError(text, position, f"{rest.split()[0][:30]!r} cannot stand here. {hint}")


class _Reader:
    """A method for each rule of the grammar."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._criteria = 0

    def read(self, tree: Tree[Token], depth: int = 0) -> Criterion:
        span = tree.meta.start_pos, tree.meta.end_pos
        if tree.data in ("words", "codes", "notes", "sex"):
            self._note_criterion(span)
        if depth > MAX_DEPTH:
            raise self._error(span, f"criteria are nested over {MAX_DEPTH} deep. Flatten them.")
        parts: list[Criterion | str] = []
        for child in tree.children:
            if isinstance(child, Tree):
                parts.append(self.read(child, depth + 1))
            else:
                parts += self._alternatives(child) if child.type == "CODES_OR" else [child.lower()]
        criterion: Criterion = getattr(self, f"_{tree.data}")(span, *parts)
        return criterion

    def _note_criterion(self, span: c.Span) -> None:
        self._criteria += 1
        if self._criteria > MAX_CRITERIA:
            raise self._error(span, f"there are over {MAX_CRITERIA:,} criteria. Give fewer.")

    def _alternatives(self, token: Token) -> Iterator[Criterion]:
        for found in _CODES_OR.finditer(self._text, token.start_pos or 0, token.end_pos or 0):
            self._note_criterion(found.span(1))
            yield self._codes(found.span(1), found[1].lower())

    def _either(self, span: c.Span, *parts: Criterion) -> Criterion:
        return c.Either(span, parts)

    def _all(self, span: c.Span, *parts: Criterion) -> Criterion:
        return c.All(span, parts)

    def _excluded(self, span: c.Span, subject: Criterion) -> Criterion:
        return c.Not(span, subject)

    def _group(self, span: c.Span, inner: Criterion) -> Criterion:
        return inner

    def _count(self, span: c.Span, count: str, subject: Criterion) -> Criterion:
        number = int(count.split()[-1])
        days = Interval(0 if "most" in count else number, math.inf if "least" in count else number)
        return c.Count(span, subject, days)

    def _gap(self, span: c.Span, subject: Criterion, gap: str, anchor: Criterion) -> Criterion:
        if (days := _length(gap)) is None:
            return c.Timed(span, subject, anchor, Interval(0, 0))
        if gap.startswith("within"):
            low, high = -days if gap.endswith("of") else 0, float(days)
        elif gap.endswith("of"):
            raise self._error((subject.span[1], 0), "say whether it is BEFORE or AFTER.")
        else:
            low, high = days + gap.startswith("more"), math.inf
        before = gap.endswith("before")
        return c.Timed(span, subject, anchor, Interval(*((-high, -low) if before else (low, high))))

    def _order(self, span: c.Span, subject: Criterion, order: str, anchor: Criterion) -> Criterion:
        gap = Interval(low=1) if order == "after" else Interval(high=-1)
        return c.Timed(span, subject, anchor, gap)

    def _period(self, span: c.Span, subject: Criterion, period: str) -> Criterion:
        word, written = period.split()
        place = span[1] - len(written), span[1]
        try:
            first, last = _days_of(*map(int, written.split("-")))
        except ValueError:
            raise self._error(place, "this is no clear date. Write it like 2024-01-31.") from None
        days = {
            "before": Interval(high=first - 1),
            "after": Interval(low=last + 1),
            "since": Interval(low=first),
            "until": Interval(high=last),
            "in": Interval(first, last),
        }
        return c.Together(span, subject, c.Period(place, days[word]))

    def _together(self, span: c.Span, subject: Criterion, other: Criterion) -> Criterion:
        if isinstance(other, c.Type) and other.name.lower().startswith("allerg"):
            subject = self._with(subject, "IN type allergy", in_allergies=True)
        return c.Together(span, subject, other)

    def _observed(self, span: c.Span, subject: Criterion, words: str) -> Criterion:
        days = _length(words) or 0
        around = Interval(0, days) if words.endswith("after") else Interval(-days, 0)
        return c.Observed(span, subject, around)

    def _extreme(self, span: c.Span, which: str, subject: Criterion) -> Criterion:
        """``LAST HbA1c > 9`` tests the last result; ``LAST (HbA1c > 9)`` is the last high one."""
        if isinstance(subject, c.Value) and subject.span[1] == span[1]:
            results = c.Value(subject.of.span, subject.of, Interval(), subject.unit)
            extreme = c.Extreme((span[0], results.span[1]), results, which == "last")
            return c.Together(span, extreme, subject)
        return c.Extreme(span, subject, which == "last")

    def _stance(self, span: c.Span, stance: str, subject: Criterion) -> Criterion:
        if (word := stance.split()[0].upper()) == "HISTORY":
            return subject
        return replace(self._with(subject, word, span, stance=Stance[word]), span=span)

    def _exact(self, span: c.Span, subject: Criterion) -> Criterion:
        return replace(self._with(subject, "EXACT", span, exact=True), span=span)

    def _with(
        self, subject: Criterion, keyword: str, span: c.Span | None = None, **settings: Any
    ) -> Criterion:
        """A keyword before alternatives applies to each. With a ``span``, it must apply."""
        if isinstance(subject, c.Either):
            parts = tuple(self._with(part, keyword, span, **settings) for part in subject.parts)
            return replace(subject, parts=parts)
        unset = (Stance.DEFINITE, False)
        if all(getattr(subject, name, None) in unset for name in settings):
            return replace(subject, **settings)
        if span:
            raise self._error(span, f"{keyword} goes directly before a concept, phrase or code.")
        return subject

    def _value(self, span: c.Span, of: c.Words | c.Codes, comparison: str) -> Criterion:
        start = span[1] - len(comparison)
        found = _COMPARED.findall(self._text[start : span[1]])
        numbers, units = [float(n) for n, _ in found], {u.strip() for _, u in found} - {""}
        values = _interval(comparison, numbers)
        if values.low > values.high:
            raise self._error((start, 0), "put the lower number first.")
        if len(units) > 1:
            raise self._error((start, 0), "give both numbers in one unit.")
        unit = units.pop() if units else ""
        if isinstance(of, c.Words) and re.fullmatch(r"aged?(\s+is|:)?", of.text, re.IGNORECASE):
            if not (period := _AGE_UNIT.fullmatch(unit.lower())):
                raise self._error((start, 0), "give the age in years, months, weeks or days.")
            per_year = DAYS_IN["year"] / DAYS_IN[period[1] or "year"]
            return c.Age(span, values, per_year, all(number.is_integer() for number in numbers))
        return c.Value(span, of, values, unit)

    def _words(self, span: c.Span, *words: str) -> Criterion:
        text, quoted = self._text[slice(*span)], words[0][0] in '"“”'
        if not quoted and re.match(r"aged?\s+\d", text, re.IGNORECASE):
            raise self._error(span, "write an age like 'age >= 65' or 'age BETWEEN 18 AND 64'.")
        if not re.search(r"[^\W_]", text):
            raise self._error(span, "there is no word to look for. Write one, or remove this.")
        text = text[1:-1] if quoted else re.sub("#.*", "", text)
        return c.Words(span, " ".join(text.split()), quoted)

    def _concept(self, span: c.Span, words: c.Words) -> Criterion:
        return replace(words, span=span, must_be_concept=True)

    def _type(self, span: c.Span, words: c.Words) -> Criterion:
        return c.Type(span, words.text)

    def _notes(self, span: c.Span, _word: str) -> Criterion:
        return c.Type(span, "notes")

    def _sex(self, span: c.Span, sex: str) -> Criterion:
        return c.Sex(span, "female" if re.search("female|wom|f$", sex) else "male")

    def _codes(self, span: c.Span, codes: str) -> Criterion:
        return c.Codes(span, tuple(_CODE_WORD.sub("", codes).replace(",", " ").split()))

    def _error(self, span: c.Span, message: str) -> DefinitionError:
        return DefinitionError(self._text, span[0], message)


def _length(words: str) -> int | None:
    length = re.search(r"(\d+)\s*(day|week|month|year)", words)
    return round(int(length[1]) * DAYS_IN[length[2]]) if length else None


def _interval(comparison: str, numbers: list[float]) -> Interval:
    if len(numbers) == 2 or comparison.startswith("="):
        return Interval(numbers[0], numbers[-1])
    inclusive = re.match(r"[<>]=|[≤≥]|at", comparison)
    if re.match(r">|≥|above|over|greater|more|at\s+least", comparison):
        return Interval(low=numbers[0] if inclusive else math.nextafter(numbers[0], math.inf))
    return Interval(high=numbers[0] if inclusive else math.nextafter(numbers[0], -math.inf))


def _days_of(year: int, month: int | None = None, day: int | None = None) -> tuple[int, int]:
    """The first and last day of a year, a month or a day."""
    first = date(year, 1 if month is None else month, 1 if day is None else day)
    last = date(year, month or 12, day or calendar.monthrange(year, month or 12)[1])
    return (first - c.EPOCH).days, (last - c.EPOCH).days
