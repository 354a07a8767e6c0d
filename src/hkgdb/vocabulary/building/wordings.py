"""Giving each wording to one concept, so that a text or a name has one meaning."""

from collections.abc import Iterable, Mapping

from hkgdb.vocabulary.building.draft import Draft, Entry
from hkgdb.vocabulary.concept import WORDING_COLUMNS, split_cell
from hkgdb.vocabulary.names import grouped, keys_within, only, spelling_key, word_set_key
from hkgdb.vocabulary.safety import Prose


class Wordings:
    """The core's wordings come first, then Mondo's, HPO's and ICD's.

    A concept that loses a wording to one of the other kind keeps it as an alias.
    """

    def __init__(self, draft: Draft, prose: Prose) -> None:
        self._draft, self._prose = draft, prose
        self._entries = [e for e in draft.entries.values() if e.kind in ("disease", "symptom")]
        self._owners: dict[str, Entry] = {}
        self._vouched: set[Entry] = set()  # Our own tables list their names as safe.
        self._core: dict[str, Entry] = {}
        self._by_words: dict[tuple[str, str], Entry] = {}

    def settle(self, additions: Iterable[Mapping[str, str]]) -> None:
        """Call once the ontologies' terms and their hierarchy are in the draft."""
        claims = grouped(
            (spelling_key(text), entry) for entry in self._entries for text in entry.names
        )
        for row in additions:
            entry = self._draft.named(row["kind"], row["name"])
            for column in ("synonyms", "abbreviations"):
                for text in split_cell(row[column]):
                    entry.lists[column].append(text)
                    claims[spelling_key(text)] = (entry,)
        for entry in self._entries:
            if entry.core or entry.lists.get("synonyms") or entry.lists.get("abbreviations"):
                self._keep_listed(entry, claims)
        for key, claimants in claims.items():
            if key not in self._owners and (owner := self._best_claim(key, claimants)):
                self._owners[key] = owner
        twins = {entry: self._twin(entry) for entry in self._entries}
        for entry in self._entries:
            self._list_names(entry, twins[entry])

    def find(self, title: str, kind: str | None = None) -> Entry | None:
        """The entry with the words of this title. Without a kind, the one that text would give."""
        words = word_set_key(title)
        if kind:
            return self._by_words.get((kind, words))
        either = self._by_words.get(("disease", words)) or self._by_words.get(("symptom", words))
        return self._owners.get(spelling_key(title)) or either

    def offer(self, entry: Entry, text: str, *, sought: bool) -> bool:
        """Add a wording that no concept has. Is it now sought in text?"""
        key = spelling_key(text)
        if key in self._owners:
            return False
        self._owners[key] = entry
        self._by_words.setdefault((entry.kind, word_set_key(text)), entry)
        sought = (
            sought
            and self._prose.column(text) == "synonyms"
            and all(self._draft.is_a(entry, core) for core in keys_within(key, self._core))
        )
        if text != entry.name:
            entry.lists["synonyms" if sought else "aliases"].append(text)
        return sought

    def has_core_wording(self, text: str) -> bool:
        return any(keys_within(spelling_key(text), self._core))

    def hand_over(self, phenotype: Entry, disease: Entry) -> None:
        """In text, a phenotype's wordings now mean the disease of the same name."""
        for text in (phenotype.name, *phenotype.names, *phenotype.lists["synonyms"]):
            if self._owners.get(spelling_key(text)) is phenotype:
                self._owners[spelling_key(text)] = disease
            self._by_words.setdefault((disease.kind, word_set_key(text)), disease)
        sought = phenotype.lists.pop("synonyms", [])
        if phenotype.name not in phenotype.lists["aliases"]:
            sought.append(phenotype.name)
        phenotype.lists["aliases"] += sought
        disease.lists["synonyms"] += [text for text in sought if text != disease.name]
        disease.lists["aliases"] = [t for t in disease.lists["aliases"] if t not in sought]

    def _keep_listed(self, entry: Entry, claims: dict[str, tuple[Entry, ...]]) -> None:
        """A wording in our own tables stays, unless it names a subtype: then it moves there."""
        self._own(entry.name, entry, entry)
        for column in WORDING_COLUMNS:
            for text in entry.lists.pop(column, []):
                claimants = () if column == "aliases" else claims.get(spelling_key(text), ())
                owner = self._subtype_called(text, entry, claimants) or entry
                if text != owner.name or column != "synonyms":
                    owner.lists[column].append(text)
                else:
                    self._vouched.add(owner)
                if column != "abbreviations":
                    self._own(text, owner, entry if column != "aliases" else None)

    def _subtype_called(self, text: str, entry: Entry, claimants: Iterable[Entry]) -> Entry | None:
        below = [e for e in claimants if not e.core and entry in self._draft.ancestors(e)]
        labelled = [e for e in below if spelling_key(e.names[0]) == spelling_key(text)]
        return only(labelled or ([] if entry in claimants else below))

    def _own(self, text: str, owner: Entry, lister: Entry | None) -> None:
        key = spelling_key(text)
        self._by_words.setdefault((owner.kind, word_set_key(text)), owner)
        if lister and lister.core:
            self._core[key] = lister
        if lister or key not in self._owners:
            self._owners[key] = owner

    def _best_claim(self, key: str, claimants: tuple[Entry, ...]) -> Entry | None:
        if len(claimants) == 1:
            return claimants[0]
        within = list(keys_within(key, self._core))

        def rank(entry: Entry) -> tuple[bool, ...]:
            refines_core = any(self._draft.is_a(entry, core) for core in within)
            return not refines_core, entry.kind != "disease", spelling_key(entry.names[0]) != key

        best = min(map(rank, claimants))
        tied = [entry for entry in claimants if rank(entry) == best]
        widest = [one for one in tied if all(self._draft.is_a(other, one) for other in tied)]
        return only(widest) or next((e for e in tied if spelling_key(e.name) == key), None)

    def _twin(self, entry: Entry) -> Entry | None:
        """The concept of the other kind that has this one's label, as HPO's asthma has Mondo's."""
        owner = self._owners.get(spelling_key(entry.names[0])) if entry.names else None
        return owner if owner and owner.kind != entry.kind and not entry.core else None

    def _list_names(self, entry: Entry, twin: Entry | None) -> None:
        vouched = entry.core or entry in self._vouched
        listed = {
            text.lower() for column in WORDING_COLUMNS for text in entry.lists.get(column, ())
        }
        for text in entry.names:
            if text.lower() in listed or (vouched and text.lower() == entry.name.lower()):
                continue
            listed.add(text.lower())
            key, column = spelling_key(text), self._prose.column(text, entry.names)
            owner = self._owners.get(key)
            if owner is not entry:
                other_kind = owner and owner.kind != entry.kind
                column = "aliases" if column and other_kind else None
            elif column == "synonyms" and twin:
                twin.lists["synonyms"].append(text)
                self._owners[key], column = twin, "aliases"
            elif column and entry.kind == "symptom" and self._names_a_core_disease(key):
                column = "aliases"  # HPO's "nocturnal asthma" must not hide the asthma.
            if text == entry.name and column != "synonyms":
                entry.lists[column or "aliases"].append(text)
            elif column and text != entry.name:
                entry.lists[column].append(text)
            if column:
                self._by_words.setdefault((entry.kind, word_set_key(text)), entry)
        if not entry.core and entry.name != entry.names[0]:
            entry.lists["aliases"].append(entry.name)

    def _names_a_core_disease(self, key: str) -> bool:
        return any(core.kind == "disease" for core in keys_within(key, self._core))
