"""The hidden truth: what happens to each simulated patient, whether or not it is written down."""

import heapq
from dataclasses import dataclass, field
from datetime import date
from random import Random
from typing import NamedTuple

from hkgdb.cohorts.collection.clinic import MEASURED, Item, clinic
from hkgdb.core.demographics import DAYS_IN

FIRST_DAY, LAST_DAY = date(2018, 1, 1).toordinal(), date(2023, 12, 31).toordinal()

_ACUTE_DAYS = 14
_MOST_ROUTINE_VISITS = 4


class Event(NamedTuple):
    """For what lasts, the day is that of its start."""

    day: int
    item: Item
    value: float | None


@dataclass
class Life:
    """Days are ordinals. ``events`` are in order, and ``visits`` include the day of each."""

    patient_id: str
    sex: str
    born: int
    visits: list[int] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)

    def age(self, day: int) -> int:
        return int((day - self.born) / DAYS_IN["year"])


def live(patient_id: str, random: Random) -> Life:
    """Things happen at routine visits with no cause, and each may bring others about."""
    born = FIRST_DAY - int(random.triangular(1, 90, 60) * DAYS_IN["year"])
    life = Life(patient_id, random.choice(("female", "male")), born)
    count = random.randint(1, _MOST_ROUTINE_VISITS)
    routine = [random.randint(FIRST_DAY, LAST_DAY) for _ in range(count)]
    due = []
    for item in clinic().values():
        if random.random() < item.share:
            day = random.choice(routine)
            if item.suits(life.age(day), life.sex):
                due.append(_due(day, item))
    _unfold(life, due, random)
    life.visits = sorted({*routine, *(event.day for event in life.events)})
    return life


def _due(day: int, item: Item) -> tuple[int, bool, str]:
    """A day's measurements come last, so that they reflect its conditions."""
    return day, item.kind in MEASURED, item.name


def _unfold(life: Life, due: list[tuple[int, bool, str]], random: Random) -> None:
    heapq.heapify(due)
    latest: dict[str, int] = {}
    while due and due[0][0] <= LAST_DAY:
        day, measured, name = heapq.heappop(due)
        item = clinic()[name]
        if name in latest and (item.lasting or latest[name] == day):
            continue
        latest[name] = day
        value = _measure(item, day, latest, random) if measured else None
        life.events.append(Event(day, item, value))
        for other, chance in item.now.items():
            if random.random() < chance:
                heapq.heappush(due, _due(day, clinic()[other]))
        for other, (chance, days) in item.later.items():
            if random.random() < chance:
                heapq.heappush(due, _due(day + random.randint(1, days), clinic()[other]))


def _measure(item: Item, day: int, latest: dict[str, int], random: Random) -> float:
    shifts = (
        shift
        for condition, shift in item.shifted.items()
        if condition in latest
        and (clinic()[condition].lasting or day - latest[condition] <= _ACUTE_DAYS)
    )
    value = random.gauss(*next(shifts, item.usual))
    return round(min(max(value, item.usual[0] / 4), item.most), item.digits)
