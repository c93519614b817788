"""One form for a pair, whatever its units, signs and column order.

Every method sees only this form, so one dataset has one answer by construction.
"""

from dataclasses import dataclass

import numpy as np

from core.base import Floats, Ints
from core.sample import choose_rows

_MANTISSA_BITS = 26
_ABSOLUTE_BITS = 36
_LARGEST = 1e60  # Fourth powers stay finite.


@dataclass(frozen=True)
class Units:
    """The map from a standardised column back to the user's units."""

    centre: float
    scale: float

    def restore(self, standardised: Floats) -> Floats:
        return self.centre + self.scale * standardised


@dataclass(frozen=True)
class CanonicalPair:
    """Standardised columns `x` and `y`, with rows in a seeded random order.

    Any leading slice is therefore a random sample. `swapped` says that `x` is the user's b,
    and `symmetric` that exchanging the columns gives the same dataset.
    """

    x: Floats
    y: Floats
    swapped: bool
    symmetric: bool
    rows: Ints
    a_units: Units
    b_units: Units
    dropped: dict[str, int]


def standardise(values: Floats) -> tuple[Floats, Units]:
    """Centre on the median, scale robustly, and turn the longer tail to the right.

    The result is rounded to about eight digits, which removes the floating-point noise of a
    change of units. That noise would otherwise decide between equidistant neighbours.
    """
    magnitude = 2.0 ** (int(np.frexp(np.abs(values).max())[1]) - 1)
    values = values / magnitude
    centre = float(np.median(values))
    deviation = values - centre
    scale = float(np.quantile(np.abs(deviation[deviation != 0]), 0.75))
    with np.errstate(over="ignore"):
        mantissa, exponent = np.frexp(np.clip(deviation / scale, -_LARGEST, _LARGEST))
    rounded = np.ldexp(_round_to_bits(mantissa, _MANTISSA_BITS), exponent)
    rounded = _round_to_bits(rounded, _ABSOLUTE_BITS)
    sign = -1.0 if np.arcsinh(rounded).mean() < -1e-9 else 1.0
    return sign * rounded + 0.0, Units(centre * magnitude, sign * scale * magnitude)


def _round_to_bits(values: Floats, bits: int) -> Floats:
    return np.asarray(np.ldexp(np.rint(np.ldexp(values, bits)), -bits))


def canonical_pair(
    a: Floats, b: Floats, subject: Floats | None = None, *, limit: int, seed: int
) -> CanonicalPair:
    """Put two complete, varying columns into canonical form, keeping at most `limit` rows."""
    (a, a_units), (b, b_units) = standardise(a), standardise(b)
    order = _compare(a, b)
    swapped = order > 0
    values = np.column_stack([b, a] if swapped else [a, b])
    rows, dropped = choose_rows(values, subject, limit=limit, seed=seed)
    x, y = values[rows, 0], values[rows, 1]
    return CanonicalPair(x, y, swapped, order == 0, rows, a_units, b_units, dropped)


def _compare(first: Floats, second: Floats) -> int:
    """An arbitrary but fixed order on two columns that ignores the order of rows."""
    forward = np.sort(first + 1j * second)
    backward = np.sort(second + 1j * first)
    differing = np.flatnonzero(forward != backward)
    if len(differing) == 0:
        return 0
    return -1 if forward[differing[0]] < backward[differing[0]] else 1
