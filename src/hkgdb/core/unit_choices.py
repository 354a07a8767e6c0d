"""What one record can stand for. The command line reads this, so it imports no numeric library."""

from typing import Literal

from hkgdb.core.errors import InputError, listing

Unit = Literal["note", "visit", "episode", "patient"]
UNITS: tuple[Unit, ...] = ("note", "visit", "episode", "patient")
GAP_DAYS = 30


def check_unit(unit: str, gap_days: int = GAP_DAYS) -> None:
    """Refuse a unit or a gap that no data could support."""
    if unit not in UNITS:
        raise InputError(f"There is no unit named {unit!r}. Choose one of: {listing(UNITS)}.")
    if gap_days < 0:
        raise InputError("The gap between episodes cannot be negative. Give a number of days.")
