"""The topics of ``topics.toml``: their three forms, their features, and who meets them."""

import tomllib
from datetime import date
from functools import cache
from pathlib import Path

import msgspec

from hkgdb.cohorts.collection.clinic import Item, clinic
from hkgdb.cohorts.collection.lives import Event, Life

Names = str | tuple[str, ...]

_FEATURE_OF_KIND = {
    "condition": "condition",
    "medication": "medication",
    "procedure": "procedure",
    "lab": "procedure",
    "vital": "additional",
    "symptom": "text",
    "circumstance": "text",
}
_NAMING = {"condition": "a diagnosis of {}", "medication": "treatment with {}"}


class Criterion(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Events that a patient ``has`` at least ``times``, or ``lacks``. Several names mean any.

    ``after`` takes in the same day only together with ``within``, a number of days.
    """

    has: Names = ()
    lacks: Names = ()
    above: float | None = None
    below: float | None = None
    after: Names = ()
    within: int | None = None
    since: int | None = None
    younger: int | None = None
    older: int | None = None
    sex: str | None = None
    times: int = 1

    def met_by(self, life: Life) -> bool:
        events = _events(life, self.has or self.lacks)
        count = sum(self._fits(event, life) for event in events)
        return count >= self.times if self.has else not count

    def _fits(self, event: Event, life: Life) -> bool:
        gaps = [event.day - other.day for other in _events(life, self.after)]
        timely = (gap > 0 if self.within is None else 0 <= gap <= self.within for gap in gaps)
        return (
            (self.above is None or (event.value or 0) > self.above)
            and (self.below is None or (event.value or 0) < self.below)
            and (not self.after or any(timely))
            and (self.since is None or date.fromordinal(event.day).year >= self.since)
            and (self.younger is None or life.age(event.day) < self.younger)
            and (self.older is None or life.age(event.day) > self.older)
            and self.sex in (None, life.sex)
        )

    @property
    def features(self) -> set[str]:
        items = _items(self.has) + _items(self.lacks) + _items(self.after)
        features = {_FEATURE_OF_KIND[item.kind] for item in items}
        if self.above is not None or self.below is not None:
            features.add("additional")
        if self.after or self.since:
            features.add("temporal")
        return features

    def __str__(self) -> str:
        unit = _items(self.has or self.lacks)[0].unit
        gap = {None: "after", 0: "on the same day as"}.get(
            self.within, f"within {self.within} days after"
        )
        parts = [
            _named(self.has or self.lacks),
            self.above is not None and f"above {self.above:g} {unit}".rstrip(),
            self.below is not None and f"below {self.below:g} {unit}".rstrip(),
            self.times > 1 and f"in {self.times} or more separate episodes",
            self.after and f"{gap} {_named(self.after, 'the start of ')}",
            self.since and f"in {self.since} or later",
            self.younger and f"before the age of {self.younger}",
            self.older and f"at the age of {self.older + 1} or more",
            self.sex and f"in a {self.sex} patient",
        ]
        return " ".join(part for part in parts if isinstance(part, str))


class Topic(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    summary: str
    case: str
    criteria: tuple[Criterion, ...]
    definition: str

    def met_by(self, life: Life) -> bool:
        return all(criterion.met_by(life) for criterion in self.criteria)

    @property
    def features(self) -> set[str]:
        return {feature for criterion in self.criteria for feature in criterion.features}

    @property
    def forms(self) -> dict[str, str]:
        lists = {
            "Inclusion": [str(criterion) for criterion in self.criteria if criterion.has],
            "Exclusion": [str(criterion) for criterion in self.criteria if criterion.lacks],
        }
        detailed = (f"{side} criteria: {'; '.join(told)}." for side, told in lists.items() if told)
        return {"A": self.summary, "B": self.case, "C": " ".join(detailed)}


@cache
def topics() -> dict[str, Topic]:
    listed = tomllib.loads(Path(__file__).with_name("topics.toml").read_text(encoding="utf-8"))
    return {
        f"T{number:02}": msgspec.convert(fields, Topic)
        for number, fields in enumerate(listed["topic"], 1)
    }


def _each(names: Names) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else names


def _items(names: Names) -> list[Item]:
    return [clinic()[name] for name in _each(names)]


def _events(life: Life, names: Names) -> list[Event]:
    wanted = _each(names)
    return [event for event in life.events if event.item.name in wanted]


def _named(names: Names, start: str = "") -> str:
    items = _items(names)
    listed = " or ".join(f"{i.name} (ICD-10 {i.code})" if i.code else i.name for i in items)
    lead = start if items[0].kind == "medication" else ""
    return lead + _NAMING.get(items[0].kind, "{}").format(listed)
