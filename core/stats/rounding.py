"""What may be said of two columns whose table has few cells, one of them of only a few people.

Exact figures would give that count back, so the plot is withheld, correlations and strengths are
given to one decimal, and p-values as bounds. Every decision is made on the exact figures.
"""

import math
from typing import Annotated

import numpy as np
from pydantic import Field
from scipy import special

from core.base import SMALLEST_GROUP, Floats, Ints
from core.stats.dependence import Dependence

WHY_ROUNDED = (
    "Correlations and strengths are rounded to one decimal (0.9 at most), intervals are widened "
    "and p-values are upper bounds, "
    f"since exact figures would give away a group of fewer than {SMALLEST_GROUP} people."
)

Rounded = Annotated[
    bool,
    Field(exclude_if=lambda rounded: not rounded, description=f"Only if true. {WHY_ROUNDED}"),
]

_FEW_CELLS = 50  # Two scales of seven points.
_MOST_LEVELS = 11  # A scale from 0 to 10.
LARGEST = 0.9  # In a small table, 1.0 would say that exactly one person is the exception.
_P_BOUNDS = (0.001, 0.01, 0.05)


def any_small(counts: Ints) -> bool:
    return bool(((counts > 0) & (counts < SMALLEST_GROUP)).any())


def has_rare_level(counts: Ints) -> bool:
    return any_small(counts) and bool(np.count_nonzero(counts) <= _MOST_LEVELS)


def log_ways(people: Ints, places: Ints | int) -> float:
    """The ways to share each group of people among its places, as a logarithm."""
    return float(np.sum(-special.betaln(places, people + 1) - np.log(places + people)))


def is_nearly_constant(values: Floats) -> bool:
    """A correlation's interval would give the exceptions' number, whatever the other column."""
    return any_small(len(values) - np.unique(values, return_counts=True)[1].max(keepdims=True))


def has_small_cell(a: Floats, b: Floats) -> bool:
    (rows, row), (columns, column) = (np.unique(side, return_inverse=True) for side in (a, b))
    if len(rows) * len(columns) > _FEW_CELLS:
        return is_nearly_constant(a) or is_nearly_constant(b)
    return any_small(np.bincount(row * len(columns) + column))


def round_strength(value: float) -> float:
    # Adding zero drops the sign of −0.0.
    return round(max(-LARGEST, min(value, LARGEST)), 1) + 0.0


def round_up(value: float, parts: int = 10) -> float:
    return math.ceil(parts * value) / parts


def round_down(value: float, parts: int = 10) -> float:
    return math.floor(parts * value) / parts


def under(level: float) -> float:
    """The bound that stands for any value below the level. Six decimals make it known for one."""
    return math.nextafter(math.floor(round(level * 1e6, 3)) / 1e6, 0)


def p_bound(value: float, level: float = 1) -> float:
    """Just under the next usual level, or `level`, so that `p < 0.01` still holds where it did."""
    above = (bound for bound in map(under, (*_P_BOUNDS, level)) if value <= bound)
    return min(above, default=under(1))


def round_dependence(test: Dependence, level: float = 1) -> Dependence:
    statistic, p_value = round_strength(test.statistic), p_bound(test.p_value, level)
    return Dependence(statistic=statistic, p_value=p_value, rows=test.rows)
