"""Which results of a test meet a criterion, once all are in its unit."""

from dataclasses import replace

import numpy as np

from hkgdb.cohorts.boolean.criteria import Interval, Value
from hkgdb.cohorts.boolean.found import Found, counted, patient_counts, tally
from hkgdb.cohorts.boolean.units import converted, is_unit, standard_unit
from hkgdb.cohorts.boolean.values import Results, Series
from hkgdb.cohorts.index.columns import columns_of
from hkgdb.cohorts.index.reader import Index
from hkgdb.core.arrays import Floats
from hkgdb.core.errors import NotFoundError, listing
from hkgdb.core.mentions import Assertion
from hkgdb.core.ordered import distinct
from hkgdb.vocabulary.concept import Concept

_TWO_SYSTEMS = ("kg", "g", "lb", "cm", "m", "inch")  # A bare number could be in either.
# A bare number is in the first unit up to a limit, and above it in the second.
_TEMPERATURE, _PLATELETS, _CELLS = (
    ("°C", 50, "°F"),
    ("10*3/uL", 2000, "/uL"),
    ("10*3/uL", 200, "/uL"),
)


def compared(index: Index, results: Results, criterion: Value) -> Found:
    """A result such as ">250" meets the criterion only if all that it could be does."""
    statuses, others = columns_of(index).statuses, counted(results.left_out)
    facts = (one.only(statuses[one.documents] <= Assertion.NEGATED.value) for one in results.series)
    results = replace(results, series=[one for one in facts if len(one.documents)])
    if not results.series:
        unknown = "no document gives a number for this. Check the name."
        if others:
            unknown += f" Rows with other names: {others}. To take them in, end the name with *."
        return Found(np.empty(0, np.int64), "no values", unknown)
    unit, sources = _unit(results, criterion), dict[str, int]()
    met, labels, used, lost = [], [], [], []
    for one in results.series:
        values = _in_unit(one, unit, results, stated=bool(criterion.unit))
        near, far = _bounds(values, one.form.comparator)
        met.append(one.documents[criterion.values.holds(near) & criterion.values.holds(far)])
        labels.append(np.full(len(met[-1]), sources.setdefault(one.form.source, len(sources))))
        used.append((one.form.source, int((~np.isnan(values)).sum())))
        lost.append((one.form.unit or "no unit", int(np.isnan(values).sum())))
    documents = np.concatenate(met)
    matched = patient_counts(np.concatenate(labels), index.patients[documents], [*sources])
    test = f"the test {results.name}" if results.test else "values"
    readings = [f"{test}{f' in {unit}' if unit else ''}: {counted(tally(used)) or 'none'}"]
    readings += [f"not convertible: {counted(tally(lost))}"] if tally(lost) else []
    readings += [f"left out: {others}"] if others else []
    return Found(distinct(documents), "; ".join(readings), matched=matched)


def _unit(results: Results, criterion: Value) -> str:
    """The criterion's unit, or else the one that a bare number can only mean."""
    written = dict.fromkeys(one.form.unit for one in results.series)
    spellings = {standard_unit(unit): unit for unit in written}
    if criterion.unit:
        if (unit := standard_unit(criterion.unit)) and unit not in spellings and not is_unit(unit):
            raise NotFoundError(
                f"{criterion.unit!r} is no unit. Write one like mg/dL, or join criteria with AND."
            )
        return criterion.unit
    if results.pooled:
        return ""
    usual = results.test.unit if results.test else ""
    stated = [unit for standard, unit in spellings.items() if standard]
    if (scales := _scales(results.test)) and np.isfinite(criterion.values).any():
        small, limit, large = scales
        return large if _finite_end(criterion.values) > limit else small
    if not stated or criterion.values == Interval():
        return usual or next(iter(stated), "")
    return _implied_unit(results, criterion.values, stated)


def _implied_unit(results: Results, wanted: Interval, stated: list[str]) -> str:
    """That of a bare number, where the results state these units."""
    usual = results.test.unit if results.test else ""
    if standard_unit(usual) in _TWO_SYSTEMS and len(stated) == 1:
        return stated[0]
    factors = [_factor(unit, usual, results.name) for unit in stated]
    alike = all(_factor(unit, stated[0], results.name) == 1 for unit in stated)
    # FEV1 is given in liters, or in percent of what is predicted.
    if alike and (not usual or (standard_unit(stated[0]) == "percent" and not any(factors))):
        return stated[0]
    if alike and factors[0] and 1 not in factors:
        values = np.concatenate([one.values for one in results.series if one.form.unit in stated])
        usually = converted(values, standard_unit(stated[0]), standard_unit(usual), results.name)
        if _divides(wanted, values) and not _divides(wanted, usually):
            return stated[0]
    mostly_bare = sum(len(v) * (-1 if form.unit else 1) for form, _, v in results.series) >= 0
    if usual and (1 in factors or not any(factors) or mostly_bare):
        return usual
    raise NotFoundError(
        f"the values are in {listing([*stated])}"
        + (f", and the test's usual unit is {usual}" if usual else "")
        + f". Write the unit after the number, such as {stated[0]}."
    )


def _divides(wanted: Interval, values: Floats | None) -> bool:
    """Whether the criterion's number lies among the results."""
    return values is not None and values.min() <= _finite_end(wanted) <= values.max()


def _scales(test: Concept | None) -> tuple[str, float, str] | None:
    if not test:
        return None
    cells = _PLATELETS if "platelet" in test.name else _CELLS
    return {"degC": _TEMPERATURE, "1e3/ul": cells}.get(standard_unit(test.unit))


def _finite_end(values: Interval) -> float:
    return values.low if np.isfinite(values.low) else values.high


def _factor(one: str, other: str, test: str) -> float | None:
    found = converted(np.ones(1), standard_unit(one), standard_unit(other), test)
    return None if found is None else float(found[0])


def _in_unit(series: Series, unit: str, results: Results, *, stated: bool) -> Floats:
    """NaN where there is no way. A value with no unit is in the test's usual one, if it has one."""
    wanted, usual = standard_unit(unit), standard_unit(results.test.unit if results.test else "")
    own, found = standard_unit(series.form.unit), np.full(len(series.values), np.nan)
    shares = {own: np.ones(len(found), bool)}
    if not own and wanted and (scales := _scales(results.test)):
        small, limit, large = scales
        above = series.values > limit
        shares = {standard_unit(small): ~above, standard_unit(large): above}
    elif not own and not (stated and wanted in _TWO_SYSTEMS):
        shares = {(usual or wanted) if stated else wanted: shares[own]}
    for own, share in shares.items():
        if share.any():
            same = converted(series.values[share], own, wanted or own, results.name)
            found[share] = np.nan if same is None else same
    return found


def _bounds(values: Floats, comparator: str) -> tuple[Floats, Floats]:
    """The ends of what each result could be. A missing number stays missing."""
    if not comparator.startswith(("<", ">")):
        return values, values
    far = np.inf if comparator.startswith(">") else -np.inf
    return values if comparator.endswith("=") else np.nextafter(values, far), values + far
