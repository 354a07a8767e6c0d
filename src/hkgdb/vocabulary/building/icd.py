"""ICD-10-CM and ICD-9-CM, joined to the concepts that their titles name.

A code that names nothing we have becomes a concept under that of its category. Whatever a code
becomes, it stays under the core concepts that list it or its category.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from hkgdb.core.concepts import ConceptKind
from hkgdb.vocabulary.building.draft import Draft, Entry
from hkgdb.vocabulary.building.sources import Equivalents, Rubric
from hkgdb.vocabulary.building.wordings import Wordings
from hkgdb.vocabulary.codes import code_key
from hkgdb.vocabulary.concept import CATCH_ALLS, HISTORY_COLUMNS, split_cell
from hkgdb.vocabulary.names import word_set_key
from hkgdb.vocabulary.safety import Prose

_PREFIXES = {"icd10": "ICD10CM", "icd9": "ICD9CM"}
_SYMPTOM_KEYS = {"icd10": ("R",), "icd9": ("78", "79")}
_STATUS_AND_CAUSE_KEYS = {"icd10": tuple("VWXYZ"), "icd9": ("V", "E")}

_OPTIONAL_WORDS = re.compile(r" ?\([^)]*\)| ?\[[^]]*\]")
_SAYS_NOTHING = re.compile(
    r"^Other and (?=unspecified)"
    r"|,? (?:not elsewhere classified|uncomplicated|site not specified|not intractable|NOS)\b"
    r"|,? unspecified (?:as to|whether) .*|, unspecified [\w ]+|, [\w ]+ unspecified\b"
    r"| (?:of|in|due to) unspecified (?:site|side|part|type|cause|organism|joint|eye|ear)$"
    r"|,? ?\b[Uu]nspecified\b"
)
_MAY_SAY_NOTHING = re.compile("specified|not |uncomplicated|NOS")  # A quick test for that one.
_WITHOUT = re.compile(r",? without .*")
_SIDES = frozenset({"left", "right", "bilateral", "unspecified", "side", "eye", "ear"})
_SIDE = re.compile(r"\b(?:left|right|bilateral)\b", re.IGNORECASE)
_QUALIFIER = re.compile(
    r"^(?:Other(?: specified)?(?: (?:forms|types) of)?"
    r"|Acute|Chronic|Recurrent|Mild|Moderate|Severe) "
    r"|,? (?:with|due to|in|complicating|following) .*|, .*"
)
_RESIDUAL = re.compile(
    r"^(?:oth|certain|encounter|supervision|symptoms|abnormal|nonspecific|complications|ill|finding)|\buse(?:,|$)"
    r"|not (?:otherwise specified|elsewhere classified)|unspecified (?:body|symptom)|"
    r"\bother\b|\b(?:dis(?:order|ease)s|conditions)\b"
    r"|classified elsewhere|^(?:unspecified )?dis(?:order|ease) of\b"
)
_NOT_SAID = re.compile(r",|\b(?:other|and|or|without|specified|classified|classifiable)\b", re.I)
_PAST = re.compile(r"(Personal history|Family history|Sequelae?|Late effects?) of (.+)")
_CLASSIFIABLE = re.compile(r"Conditions classifiable to ([A-Z]\d\w(?:\.\w+)?)\.?-?")
_MOST_WORDS_SAID = 6
_SHARED_WORDS = 0.6  # Of two titles that the equivalence table joins, to be one concept.


class Classification:
    """One of the two lists. ``listed`` has the entries of each key that means something new."""

    def __init__(self, system: str, draft: Draft, wordings: Wordings, prose: Prose) -> None:
        self.system, self._draft, self._wordings, self._prose = system, draft, wordings, prose
        self.listed: dict[str, list[Entry]] = {}
        self.past: dict[str, tuple[str, Entry]] = {}
        self._titles: dict[str, str] = {}
        self._ranges: list[tuple[str, str, Entry]] = []
        self._core: dict[str, list[Entry]] = {}
        for entry in draft.core:
            for key in (code_key(system, code) for code in entry.lists[system]):
                self._core.setdefault(key, []).append(entry)
        self.listed |= self._core

    def add_decisions(self, additions: Iterable[Mapping[str, str]]) -> None:
        """The codes and ranges of categories that the package's table places."""
        for row in additions:
            entry = self._draft.named(row["kind"], row["name"])
            for code in split_cell(row[self.system]):
                first, _, last = code.partition("-")
                if last:
                    self._ranges.append((first, last, entry))
                else:
                    self._list(code_key(self.system, code), [entry])
            for column in HISTORY_COLUMNS:
                for system, _, code in (c.partition(":") for c in split_cell(row[column])):
                    if system == self.system:
                        self._list_past(code_key(system, code), column, entry)

    def add(self, rubric: Rubric, same: Entry | None = None, wider: Entry | None = None) -> None:
        """Place a rubric after its category. The other list may know what it is, or is part of."""
        key = rubric.key
        self._titles[key] = rubric.title
        if key in self._core:
            self._refine_core_code(rubric, same)
        elif key in self.listed:
            self._wordings.offer(self.listed[key][0], rubric.title, sought=False)
        elif not (self._add_past(rubric) or key.startswith(_STATUS_AND_CAUSE_KEYS[self.system])):
            self._add_condition(rubric, same, wider)

    def above(self, key: str) -> list[Entry]:
        """The entries of the key, or of the narrowest category that holds it."""
        for prefix in _prefixes(key):
            if prefix in self.listed or prefix in self.past:
                return self.listed.get(prefix, [])
        return []

    def add_equivalents(
        self, rubrics: Sequence[Rubric], table: Mapping[str, Equivalents], to: "Classification"
    ) -> None:
        """Place the codes of a list without categories, with the help of the other list."""
        targets: dict[str, list[str]] = {}
        for rubric in rubrics:
            keys, exact = table.get(rubric.key, Equivalents([], False))
            shared = _common_start(keys)
            for prefix in _prefixes(rubric.key[:-1]):
                targets.setdefault(prefix, []).append(shared)
            entry = next(iter(to.above(shared)), None)
            alike = len(keys) == 1 and (exact or _are_alike(rubric.title, to.title_of(shared)))
            past = next((to.past[p] for p in _prefixes(shared) if p in to.past), None)
            if past and not entry and not self.above(rubric.key) and not self._add_past(rubric):
                self._list_past(rubric.key, *past)
            self.add(rubric, entry if alike else None, entry)
        for prefix, keys in targets.items():
            if (
                not _longest(self._core, prefix)
                and prefix not in self.listed
                and (entries := to.above(_common_start(keys)))
            ):
                self._list(prefix, entries)

    def title_of(self, key: str) -> str:
        return next((self._titles[p] for p in _prefixes(key) if p in self._titles), "")

    def _refine_core_code(self, rubric: Rubric, same: Entry | None) -> None:
        """A code that a core concept lists moves to the subtype that its title names."""
        owner, *others = self._core[rubric.key]
        named = self._named(rubric) or same
        if named and not others and not named.core and self._draft.is_a(named, owner):
            codes = owner.lists[self.system]
            codes[:] = [code for code in codes if code_key(self.system, code) != rubric.key]
            self._list(rubric.key, [named])
        elif not others:
            self._wordings.offer(owner, rubric.title, sought=False)

    def _add_past(self, rubric: Rubric) -> bool:
        """Is it a history or sequela code of a concept that we have, or in such a category?"""
        if rubric.key in self.past:
            return True
        if found := _PAST.match(rubric.title):
            pointed = filter(None, map(_CLASSIFIABLE.fullmatch, rubric.included))
            coded = (e for one in pointed for e in self.above(one[1].replace(".", "")))
            about = self._named(Rubric("", re.sub(r"^(primary|other) ", "", found[2])))
            if about := about or next(coded, None):
                self._list_past(rubric.key, HISTORY_COLUMNS[found[1] == "Family history"], about)
                return True
        return any(p in self.past for p in _prefixes(rubric.key)) and not self.above(rubric.key)

    def _add_condition(self, rubric: Rubric, same: Entry | None, wider: Entry | None) -> None:
        key, above = rubric.key, self.above(rubric.key)
        owners = _longest(self._core, key)
        named = self._named(rubric) or same
        if named and not owners and self._is_diagnosis(rubric, named):
            entry = self._new_entry(rubric._replace(title=named.name), above, [], [wider])
            self._wordings.hand_over(named, entry)
            named = entry
        fits = named and all(self._draft.is_a(named, owner) for owner in owners)
        if named and not fits and any(self._draft.is_a(entry, named) for entry in above):
            entries = above  # The title says no more than its category does.
        elif named and (fits or named.core):
            entries = [named, *(one for one in owners if not self._draft.is_a(named, one))]
        elif above and self._repeats_category(rubric):
            entries = above
        else:
            entry = self._new_entry(rubric, above, owners, [named, wider])
            entries = [entry, *(owner for owner in owners if owner.kind != entry.kind)]
        if entries != above:
            self._list(key, entries)
        if len(entries) == 1:
            self._wordings.offer(entries[0], rubric.title, sought=False)

    def _new_entry(
        self, rubric: Rubric, above: list[Entry], owners: list[Entry], wider: list[Entry | None]
    ) -> Entry:
        kind: ConceptKind = "symptom" if self._is_symptom(rubric) else "disease"
        kind = owners[0].kind if owners else kind
        title = rubric.title.removesuffix(", unspecified").removeprefix("Unspecified ")
        name = self._prose.uncapitalised(title)
        entry = self._draft.add(kind, name, self._curie(rubric.key))
        general = _QUALIFIER.sub("", _plain(title))
        ranges = (one for first, last, one in self._ranges if first <= rubric.key[:3] <= last)
        candidates = [*above, *owners, *wider, self._wordings.find(general, kind), *ranges]
        parents = list(dict.fromkeys(one for one in candidates if one and one.kind == kind))
        implied = frozenset[Entry]().union(*map(self._draft.ancestors, parents))
        entry.parents = [parent for parent in parents if parent not in implied]
        entry.grouping = bool(_RESIDUAL.search(rubric.title.lower()))
        said = not entry.grouping and entry.name == name and _is_said(name)
        if not self._wordings.offer(entry, entry.name, sought=said):
            entry.lists["aliases"].append(entry.name)
        for text in map(_plain, (title, *rubric.included)):
            if _is_said(text) and " " in text:
                # Where the text has a core wording, that says more surely what is meant.
                sought = not entry.grouping and not self._wordings.has_core_wording(text)
                self._wordings.offer(entry, text, sought=sought)
        return entry

    def _is_diagnosis(self, rubric: Rubric, named: Entry) -> bool:
        """Does only HPO have what the list files as a disease, such as a brain abscess?"""
        line = (named, *self._draft.ancestors(named))
        complaint = any(one.core and one.core.key not in CATCH_ALLS for one in line)
        from_hpo = named.kind == "symptom" and bool(named.names) and not named.core
        return from_hpo and not complaint and not self._is_symptom(rubric)

    def _is_symptom(self, rubric: Rubric) -> bool:
        return rubric.key.startswith(_SYMPTOM_KEYS[self.system])

    def _named(self, rubric: Rubric) -> Entry | None:
        """The concept that the title names, once what it leaves open is taken away."""
        if by_id := self._draft.by_term.get(self._curie(rubric.key)):
            return by_id
        kind = "symptom" if self._is_symptom(rubric) else None
        plain = _plain(rubric.title)
        for title in dict.fromkeys([rubric.title, plain, _WITHOUT.sub("", plain)]):
            if found := self._wordings.find(title, kind) or self._wordings.find(title):
                return found
        return None

    def _repeats_category(self, rubric: Rubric) -> bool:
        """Does it add only a side of the body, or that something is not specified or absent?"""
        title = _WITHOUT.sub("", _plain(rubric.title))
        words = set(word_set_key(title).split())
        sided = "unspecified" in rubric.title or _SIDE.search(rubric.title)
        category = set(word_set_key(self.title_of(rubric.key[:-1])).split())
        return words - (_SIDES if sided else frozenset()) <= category and (
            bool(_SIDE.search(title)) or len(words) >= len(category - {"other", "and"})
        )

    def _list(self, key: str, entries: list[Entry]) -> None:
        self.listed[key] = entries
        for entry in entries:
            entry.lists[self.system].append(self._dotted(key))

    def _list_past(self, key: str, column: str, entry: Entry) -> None:
        self.past[key] = column, entry
        entry.lists[column].append(f"{self.system}:{self._dotted(key)}")

    def _curie(self, key: str) -> str:
        return f"{_PREFIXES[self.system]}:{self._dotted(key)}"

    def _dotted(self, key: str) -> str:
        length = 4 if self.system == "icd9" and key.startswith("E") else 3
        return f"{key[:length]}.{key[length:]}".rstrip(".")


def _prefixes(key: str) -> list[str]:
    return [key[:length] for length in range(len(key), 2, -1)]


def _common_start(keys: list[str]) -> str:
    """The narrowest category that holds all the codes, if there is one."""
    starts = _prefixes(keys[0]) if keys else ()
    return next((start for start in starts if all(key.startswith(start) for key in keys)), "")


def _longest(by_key: Mapping[str, list[Entry]], key: str) -> list[Entry]:
    return next((by_key[prefix] for prefix in _prefixes(key) if prefix in by_key), [])


@lru_cache(maxsize=64)  # Each rubric asks for its own title several times.
def _plain(title: str) -> str:
    title = _OPTIONAL_WORDS.sub("", title)
    return (_SAYS_NOTHING.sub("", title) if _MAY_SAY_NOTHING.search(title) else title).strip()


def _is_said(text: str) -> bool:
    """Might a clinician write this title in a note?"""
    return text.count(" ") < _MOST_WORDS_SAID and not _NOT_SAID.search(text)


def _are_alike(title: str, other: str) -> bool:
    first, second = (set(word_set_key(_plain(one)).split()) for one in (title, other))
    return len(first & second) >= _SHARED_WORDS * len(first | second)
