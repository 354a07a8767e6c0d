"""Values as people read them, on a terminal and in reports."""

from numbers import Integral, Real


def is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def cell(value: object) -> str:
    """Counts with thousands separators, other numbers to four digits, a dash if missing."""
    if value is None or (str(value) in ("nan", "<NA>", "NaT") and not isinstance(value, str)):
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Integral):
        return f"{value:,}"
    if isinstance(value, Real):
        return f"{value:,.0f}" if abs(float(value)) >= 1000 else f"{value:.4g}"
    if isinstance(value, list | tuple):
        return ", ".join(map(cell, value))
    return " ".join(str(value).splitlines())
