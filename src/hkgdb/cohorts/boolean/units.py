"""Units of results, as laboratories and UCUM spell them, and conversions between them."""

import re
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from hkgdb.core.arrays import Floats

if TYPE_CHECKING:
    import pint


# Whole spellings, in lower case and without spaces, and pint's for them.
_SPELLINGS = {
    r"°c?|(°|deg(rees?)?\.?)?(c|cel|celsius|centigrade)": "degC",
    r"(°|deg(rees?)?\.?)?(f|fahrenheit)": "degF",
    r"lbs?|lb_av|pounds?": "lb",
    r"kgs|kilos?": "kg",
    r"in|in_i|inch(es)?": "inch",
    r"oz_av": "oz",
    r"mmhg": "mmHg",
    r"kpa": "kPa",
    r"(%|percent)((of)?pred(icted)?)?": "percent",
    r"(beats|breaths|insp|resp|1)?(/|per)min(ute)?|bpm": "1/min",
    r"secs?|seconds?": "s",
    r"ml/min/?(1\.73_?m\^?[2²])?": "ml/min",
    r"m/ul": "1e6/ul",
    r"mmol/mol(hb)?": "ifcc",  # No percentage, though it is a ratio too.
}
_PARTS = (
    (r"[µμ]|mc(?=[gl])", "u"),
    (r"^x?10[*^e]?(3|6|9|12)(?=/)", r"1e\1"),
    (r"^(k|thou(s|sand)?)(?=/)", "1e3"),
    (r"^(mil|million)(?=/)", "1e6"),
    (r"^(#|cells)?(?=/)", "1"),
    (r"(?<![a-z])([mku]?)i?u(nits?)?(?![a-z])", r"\1IU"),
    (r"cumm", "mm3"),
    (r"m\^?([23])$|m²", r"m**\g<1>"),
)
_DEFINITIONS = ("IU = [activity]", "eq = [charge_equivalent]", "ifcc = [ifcc]")
_SIMPLE = re.compile(r"[\w/*]{1,24}")

# By the test's name: grams in a mole, and the charge of its ion.
_SUBSTANCES = {
    r"glucose": (180.16, None),
    r"creatinine": (113.12, None),
    r"cholesterol|\b[hl]dl\b": (386.65, None),
    r"triglyceride": (885.7, None),
    r"bilirubin": (584.66, None),
    r"urea nitrogen|\bbun\b": (28.014, None),
    r"uric acid|urate": (168.11, None),
    r"lactate$|lactic acid": (90.08, 1),
    r"calcium": (40.078, 2),
    r"magnesium": (24.305, 2),
    r"^phosph(ate|orus)": (30.974, None),
    r"^iron": (55.845, None),
    r"vitamin d": (400.64, None),
    r"sodium": (22.99, 1),
    r"potassium": (39.098, 1),
    r"chloride": (35.45, 1),
    r"bicarbonate|anion gap|carbon dioxide": (None, 1),
}
_A1C = re.compile(r"a1c|glyc\w+ h")
_NGSP = (0.09148, 2.152)  # Percent of HbA1c from mmol/mol: the NGSP-IFCC master equation.


@cache
def standard_unit(written: str) -> str:
    """One spelling for a unit. It is empty if the words say nothing of one.

    >>> [standard_unit(unit) for unit in ("mm[Hg]", "10*3/uL", "K/µL", "mIU/L", "{score}")]
    ['mmHg', '1e3/ul', '1e3/ul', 'mIU/l', '']
    """
    unit = re.sub(r"\{(?!1\.73)[^{}]*\}|[\[\]{}\s]|\.$", "", written.lower())
    for pattern, spelling in _SPELLINGS.items():
        if re.fullmatch(pattern, unit):
            return spelling
    for pattern, spelling in _PARTS:
        unit = re.sub(pattern, spelling, unit.replace("²", "2"))
    return "" if unit in ("ratio", "score", "1", "IU", "ph") else unit


def is_unit(unit: str) -> bool:
    return _quantity(unit) is not None


def converted(values: Floats, unit: str, wanted: str, test: str) -> Floats | None:
    """From one ``standard_unit`` to another, for the test of this name; None if there is no way."""
    if unit == wanted:
        return values
    if {unit, wanted} == {"ifcc", "percent"} and _A1C.search(test.lower()):
        slope, offset = _NGSP
        return values * slope + offset if unit == "ifcc" else (values - offset) / slope
    source, target = _quantity(unit), _quantity(wanted)
    if source is None or target is None:
        return None
    given, ways = _registry().Quantity(values * source.m, source.u), _equivalences(test)
    for factor in (ours / theirs for ours in ways for theirs in ways):
        if (source.u * factor.u).dimensionality == target.dimensionality:
            found = (given if factor.unitless else given * factor).m_as(target.u) / target.m
            return np.round(found, 9)  # So that 100.4 °F is 38 °C, and not a hair above.
    return None


def _equivalences(test: str) -> list[Any]:
    """What one mole of the test's substance is, in each way that is known."""
    units = _registry()
    known = (facts for name, facts in _SUBSTANCES.items() if re.search(name, test.lower()))
    mass, charge = next(known, (None, None))
    ways = {"mol": 1, "g": mass, "eq": charge}
    return [units.Quantity(amount, unit) for unit, amount in ways.items() if amount]


@cache
def _quantity(unit: str) -> Any:
    """Pint evaluates what it is given, so no power but a square or a cube is passed on."""
    if not _SIMPLE.fullmatch(unit) or "*" in re.sub(r"m\*\*[23]$", "", unit):
        return None
    scale, _, rest = unit.partition("/") if unit[0].isdigit() else ("1", "", "")
    with suppress(Exception):  # Its parser raises errors of many kinds.
        return _registry().Quantity(float(scale), f"1/{rest}" if rest else unit)
    return None


@cache
def _registry() -> "pint.UnitRegistry[Any]":
    """It takes a third of a second, which only a conversion waits for."""
    import pint

    registry: pint.UnitRegistry[Any] = pint.UnitRegistry(on_redefinition="ignore")
    for definition in _DEFINITIONS:
        registry.define(definition)
    return registry
