"""What can happen to a simulated patient, as ``clinic.toml`` lists it."""

import tomllib
from functools import cache
from pathlib import Path

import msgspec

MEASURED = ("lab", "vital")


class Item(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A condition, medication, procedure, lab test, vital sign, symptom or circumstance."""

    name: str
    kind: str
    says: tuple[str, ...] = ()
    label: str = ""
    code: str = ""
    share: float = 0
    ages: tuple[int, int] = (0, 120)
    sex: str | None = None
    lasting: bool = False
    now: dict[str, float] = {}
    later: dict[str, tuple[float, int]] = {}
    unit: str = ""
    digits: int = 0
    most: float = float("inf")
    usual: tuple[float, float] = (0, 0)
    shifted: dict[str, tuple[float, float]] = {}

    def suits(self, age: int, sex: str) -> bool:
        return self.ages[0] <= age <= self.ages[1] and self.sex in (None, sex)


@cache
def clinic() -> dict[str, Item]:
    kinds = tomllib.loads(Path(__file__).with_name("clinic.toml").read_text(encoding="utf-8"))
    return {
        name: msgspec.convert({"name": name, "kind": kind, **fields}, Item)
        for kind, items in kinds.items()
        for name, fields in items.items()
    }


@cache
def items_of(kind: str) -> list[Item]:
    return [item for item in clinic().values() if item.kind == kind]
