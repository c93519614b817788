"""Which rows meet a condition of `where`."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from app.tables.dataset import ColumnSummary, Limits
from app.tables.options import Condition
from app.tables.values import as_stored
from core.base import Floats, InputError, Mask
from core.data.account import suspect_values
from core.data.table import ABOVE_LIMIT, OUTSIDE_WINDOW, PAST_LIMIT, Column
from core.figures import to_digits

_BOUNDS = {"min": np.greater_equal, "max": np.less_equal, "above": np.greater, "below": np.less}
_OUTERMOST = 10

_Span = tuple[float, float]
_ANYWHERE = (-np.inf, np.inf)


class Met(NamedTuple):
    surely: Mask
    possibly: Mask
    """Those, and the rows whose value is not known well enough to tell."""


def meets(column: Column, condition: Condition, summary: ColumnSummary, *, sided: bool) -> Met:
    """`sided` is whether the dataset tells a bound above its column from one below."""
    wanted = _wanted(column, condition, summary)
    tests = list(_tests(column, condition))
    surely = ~np.isnan(column.values)
    if wanted is not None:
        surely &= np.isin(column.values, wanted)
    for test in tests:
        surely &= test(column.values)
    possibly = surely | column.lacks_for(OUTSIDE_WINDOW)
    if column.type != "number" or not column.lacks_for(PAST_LIMIT, ABOVE_LIMIT).any():
        return Met(surely, possibly)

    def holds_throughout(span: _Span) -> bool:
        return wanted is None and all(test(np.array(span)).all() for test in tests)

    def holds_somewhere(span: _Span) -> bool:
        is_listed = wanted is None or any(span[0] <= value <= span[1] for value in wanted)
        return is_listed and all(test(np.array(span)).any() for test in tests)

    below, above = _beyond(column, summary.limits)
    for gap, span in ((PAST_LIMIT, below if sided else _ANYWHERE), (ABOVE_LIMIT, above)):
        surely[column.lacks_for(gap)] = holds_throughout(span)
        possibly[column.lacks_for(gap)] = holds_somewhere(span)
    return Met(surely, possibly)


def _beyond(column: Column, limits: Limits) -> tuple[_Span, _Span]:
    """Where a value below the column's limit lies, and one above it.

    A limit without a number, such as "not detected", is put one step past the measured values.
    """
    codes = [suspect.value for suspect in suspect_values(column) if suspect.kind == "code"]
    levels = np.setdiff1d(column.values[~np.isnan(column.values)], codes)
    if not len(levels):
        return _ANYWHERE, _ANYWHERE
    low = levels[0] - np.diff(levels[:_OUTERMOST]).max(initial=0)
    high = levels[-1] + np.diff(levels[-_OUTERMOST:]).max(initial=0)
    most = to_digits(low, 12) if limits.at_most is None else limits.at_most
    least = to_digits(high, 12) if limits.at_least is None else limits.at_least
    # Where nothing that was measured is negative, as with a concentration, neither is <5.
    is_amount = levels[0] > 0 if limits.at_most is None else min(levels[0], most) >= 0
    return (0, max(0, most)) if is_amount else (-np.inf, most), (least, np.inf)


def _wanted(column: Column, condition: Condition, summary: ColumnSummary) -> list[float] | None:
    if condition.among is None:
        return None
    wanted = as_stored(condition.among, summary, column.levels, "where")
    if np.isnan(wanted).any():
        raise InputError(
            f"In `where`, entry {np.isnan(wanted).argmax() + 1} for column {column.name!r} "
            "is not among that column's values. Check its spelling."
        )
    return wanted


def _tests(column: Column, condition: Condition) -> Iterator[Callable[[Floats], Mask]]:
    def test(within: np.ufunc, bound: float) -> Callable[[Floats], Mask]:
        return lambda values: within(values, bound)

    for field, within in _BOUNDS.items():
        if (bound := getattr(condition, field)) is not None:
            if column.type != "number":
                raise InputError(
                    f"In `where`, a bound needs a column of numbers, which {column.name!r} is "
                    "not. For a category, list the values to keep."
                )
            yield test(within, bound)
