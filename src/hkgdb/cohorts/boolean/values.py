"""The results of one test: those of rows that name it, and numbers after its name in text."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from hkgdb.cohorts.boolean.analytes import BLOOD, Analyte, analyte_of, without_specimen
from hkgdb.cohorts.boolean.concepts import concepts_named
from hkgdb.cohorts.boolean.contexts import map_contexts
from hkgdb.cohorts.boolean.found import tally
from hkgdb.cohorts.boolean.phrases import exact_phrase
from hkgdb.cohorts.boolean.written_values import Name, written_results
from hkgdb.cohorts.index.annotated import AnnotatedIndex
from hkgdb.cohorts.index.columns import columns_of
from hkgdb.cohorts.index.matching import Matcher, words_of
from hkgdb.cohorts.index.postings import DOCUMENT_SHIFT
from hkgdb.cohorts.index.reader import Index
from hkgdb.cohorts.index.tokens import terms_of
from hkgdb.core.arrays import Booleans, Floats, Integers
from hkgdb.core.errors import NotFoundError, listing
from hkgdb.core.mentions import CODED
from hkgdb.core.ordered import distinct
from hkgdb.vocabulary.concept import Concept

IN_TEXT = "in text"
_ENDS_IN_RESULT = re.compile(
    r"^(?P<name>.*?\S)[\s:=]+[<>≤≥=]*\s*(?P<number>-?\d*\.?\d+)\s*(?P<unit>[^\d\s.,].*|10[*^].*)?$"
)
_TITLES = ("diagnosis", "medication", "procedure", "allergy")  # "BMI 30+" is no result there.
_PRESSURES = {"systolic blood pressure": 0, "diastolic blood pressure": 1}


class Form(NamedTuple):
    """How a result is given. Its ``name`` is that of its row, or ``IN_TEXT``."""

    name: str
    specimen: str
    unit: str
    comparator: str

    @property
    def source(self) -> str:
        beside = self.specimen and " in " not in self.name
        return f"{self.name} in {self.specimen}" if beside else self.name

    @property
    def analyte(self) -> Analyte:
        return analyte_of(self.name, self.specimen)


class Series(NamedTuple):
    """Results of one form."""

    form: Form
    documents: Integers
    values: Floats

    def only(self, kept: Booleans) -> "Series":
        return Series(self.form, self.documents[kept], self.values[kept])


@dataclass(frozen=True)
class Results:
    """All that the index has of a test.

    ``left_out`` counts, by their name, the rows that may be of another test. The user may have
    ``pooled`` several, whose numbers are then compared as they stand unless a unit is given.
    """

    series: list[Series]
    name: str
    test: Concept | None = None
    left_out: dict[str, int] = field(default_factory=dict)
    pooled: bool = False


def coded_results(index: Index, annotated: AnnotatedIndex, documents: Integers) -> Results:
    rows = _rows(index, documents)
    tests = annotated.vocabulary.every(["test"])
    found = annotated.mentions.of([test.key for test in tests])
    used = np.unique(found.concept[(found.start == CODED) & np.isin(found.entry, documents)])
    test = tests[used[0]] if len(used) == 1 else None
    return Results(rows, test.name if test else "".join(one.form.name for one in rows[:1]), test)


def named_results(matcher: Matcher, annotated: AnnotatedIndex, name: str) -> Results:
    """A final * takes in the rows with longer names, which are else other tests."""
    index, longer, name = matcher.index, name.endswith("*"), name.rstrip("*")
    test, tests = _test(annotated, name), annotated.vocabulary.every(["test"])
    own = [name, *(_names(test) if test else ())]
    wordings = {tuple(terms_of(wording)): wording for wording in own}
    sought = {*wordings.values(), *map(without_specimen, wordings.values())}
    coded = annotated.mentions.of([one.key for one in tests])
    coded = coded.take(coded.start == CODED)
    is_own = np.array([one == test for one in tests], bool)[coded.concept]
    naming = [exact_phrase(matcher, wording).places >> DOCUMENT_SHIFT for wording in sought]
    rows = _rows(index, distinct(np.concatenate([coded.entry[is_own], *naming])))
    whole = {analyte_of(wording).words for wording in own}
    is_coded, is_other = np.zeros((2, len(index)), bool)
    is_coded[coded.entry[is_own]], is_other[coded.entry[~is_own]] = True, test is not None
    fitting = [_has_specimen(one.form, name, test) for one in rows]
    kept = [
        is_coded[documents] | (~is_other[documents] & (fits and form.analyte.words in whole))
        for (form, documents, _), fits in zip(rows, fitting, strict=True)
    ]
    if longer or not (test or any(mask.any() for mask in kept)):
        kept = [mask | fits for mask, fits in zip(kept, fitting, strict=True)]
    pairs = list(zip(rows, kept, strict=True))
    found = [one.only(mask) for one, mask in pairs if mask.any()]
    if not (longer or test):
        _check_is_one_test(found)
    others = _words_of_other_tests(own, test, tests)
    found += _in_text(matcher, list(wordings.values()), test, others)
    left_out = tally((one.form.source, int((~mask).sum())) for one, mask in pairs)
    return Results(found, test.name if test else name, test, left_out, longer)


def _in_text(
    matcher: Matcher, wordings: list[str], test: Concept | None, others: set[str]
) -> list[Series]:
    columns, parts = columns_of(matcher.index), dict.fromkeys(wordings)
    worded = np.isnan(columns.values) & ~columns.of_type(*_TITLES)
    if test and (pressure := _PRESSURES.get(test.name)) is not None:
        parts |= dict.fromkeys(("BP", "blood pressure"), pressure)
    forms: dict[tuple[str, str], dict[tuple[int, float], None]] = defaultdict(dict)
    for wording, part in parts.items():
        places, length = exact_phrase(matcher, wording)
        find = partial(written_results, Name(wording, bool(test), others, part))
        in_text = places[worded[places >> DOCUMENT_SHIFT]]
        batches = map_contexts(find, matcher.index, in_text, length)
        for document, value, comparator, unit in chain.from_iterable(batches):
            forms[unit, comparator][document, value] = None
    return [
        Series(Form(IN_TEXT, "", *form), *map(np.array, zip(*pairs, strict=True)))
        for form, pairs in forms.items()
    ]


def _test(annotated: AnnotatedIndex, name: str) -> Concept | None:
    vocabulary = annotated.vocabulary
    if not (tests := vocabulary.candidates(name, "test")):
        named = (vocabulary.get(*key) for key in concepts_named(annotated, name))
        tests = [concept for concept in named if concept and concept.kind == "test"]
    if len(tests) > 1:
        raise _several([test.name for test in tests])
    return tests[0] if tests else None


def _names(test: Concept) -> tuple[str, ...]:
    return test.name, *test.other_names, *test.abbreviations


def _rows(index: Index, documents: Integers) -> list[Series]:
    """Those that have a value. Without a ``name``, the text has it, and perhaps the result."""
    values = columns_of(index).values
    documents = documents[~np.isnan(values[documents])]
    table = index.table(documents, ("value", "name", "text", "specimen", "unit", "comparator"))
    cells = zip(*(column.to_pylist() for column in table.columns), strict=True)
    form_of, forms = cache(_form), defaultdict(list)
    for document, row in zip(documents.tolist(), cells, strict=True):
        forms[form_of(*row)].append(document)
    return [Series(form, np.array(own), values[own]) for form, own in forms.items()]


def _form(value: float, name: str | None, text: str, *details: str | None) -> Form:
    specimen, unit, comparator = details
    parts = _ENDS_IN_RESULT.search(text) if name is None else None
    if parts and math.isclose(float(parts["number"]), value, rel_tol=1e-3, abs_tol=1e-8):
        name, unit = parts["name"], unit or parts["unit"]
    return Form(name or text, specimen or "", unit or "", comparator or "")


def _has_specimen(form: Form, name: str, test: Concept | None) -> bool:
    """A row that states none is of blood, or of what the test is usually done on."""
    wanted = analyte_of(name, test.specimen if test else "").specimen
    usual = wanted == BLOOD or bool(test and not analyte_of(test.name).specimen)
    return not wanted or form.analyte.specimen in ({wanted, ""} if usual else {wanted})


def _check_is_one_test(found: list[Series]) -> None:
    forms = (one.form for one in reversed(found))
    sources = {(form.analyte.words, form.analyte.specimen or BLOOD): form.source for form in forms}
    if len(sources) > 1:
        raise _several(list(sources.values()))


def _several(names: list[str]) -> NotFoundError:
    return NotFoundError(
        f"this fits several tests: {listing(map(repr, sorted(names)))}. Write the name or the code "
        "of one. To compare them all, end the name with *."
    )


def _words_of_other_tests(names: list[str], test: Concept | None, tests: list[Concept]) -> set[str]:
    """The words that other tests have before one of these names: "glycated" of "hemoglobin"."""
    own = {tuple(words_of(name)) for name in names}
    ends = {words[-1] for words in own if words}
    longer = (name for other in tests if other != test for name in _names(other))
    # Most names need not be cut into words.
    likely = (n for n in longer if not n.isascii() or any(end in n.lower() for end in ends))
    others = map(tuple, map(words_of, likely))
    return {
        words[cut - 1] for words in others for cut in range(1, len(words)) if words[cut:] in own
    }
