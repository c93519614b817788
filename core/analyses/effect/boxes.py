"""The search for boxes: sets of people such as "over 65, with a fever and a low sodium".

Clinical rules have this form, and curves fit their sharp edges badly. A box grows a side at a time,
and each side is then placed where it fits best given the others.
"""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from core.analyses.effect.terms import MOST_FACTORS, Factor, Residuals, Term, evaluate, midway
from core.base import Floats, Ints, Mask

_ROWS_A_BIN = 10
_FEWEST_BINS, _MOST_BINS = 128, 1024
_FEWEST_ROWS = 20
_MOST_NEW = 8
_KNOT_PRICE = 5
_BOX_PRICE = 3
_NUDGE = 1e-5
_ABOVE, _UP_TO = 0.0, 1.0
"""The centres at which a step is zero on one side of its knot."""


def is_box(term: Term) -> bool:
    return all(factor.shape == "step" and factor.centre in (_ABOVE, _UP_TO) for factor in term)


def _with_neighbours(box: Term) -> Iterator[Term]:
    """The box, and those across each of its sides, which a greedy search mistakes for it."""
    yield tuple(sorted(box))
    for side in box if len(box) > 1 else ():
        yield tuple(sorted({*box} - {side} | {side._replace(centre=1 - side.centre)}))


class BoxSearch:
    def __init__(self, columns: Floats) -> None:
        self._columns = columns
        self._bin_count = int(np.clip(len(columns) // _ROWS_A_BIN, _FEWEST_BINS, _MOST_BINS))
        self._binned: dict[int, tuple[Floats, Ints]] = {}

    def price(self, box: Term, active: set[int]) -> float:
        everyone = self._columns.shape[1]
        rivals = (len(active) if side.column in active else everyone for side in box)
        return _BOX_PRICE + sum(_KNOT_PRICE + 2 * math.log(count) for count in rivals)

    def refitted(self, box: Term, among: Sequence[int], left: Residuals) -> Iterator[Term]:
        """With its sides moved, then with one more or fewer. `left` holds the box's own signal."""
        # In an order that the columns' names do not decide.
        box = tuple(sorted(box, key=lambda side: side.knot))
        for _ in box:
            box = self._with_best_side(box[1:], among, left)[1] or box
        yield from _with_neighbours(box)
        if len(box) > 1:
            yield from itertools.combinations(sorted(box), len(box) - 1)
        if len(box) < MOST_FACTORS and (grown := self._with_best_side(box, among, left)[1]):
            yield tuple(sorted(grown))

    def new(self, among: Sequence[int], active: set[int], left: Residuals) -> Iterator[Term]:
        """Boxes in these columns, each fitted to what those before it leave."""
        for _ in range(_MOST_NEW if among else 0):
            grown = [(gain, self.price(box, active), box) for gain, box in self._grow(among, left)]
            gain, price, box = max(grown, key=lambda each: each[0] - each[1], default=(0, 1, ()))
            if gain < price / 2:
                return
            yield from _with_neighbours(box)
            values = evaluate([box], self._columns)[:, 0]
            values -= np.average(values, weights=left.information)
            left = left.without(-values * (left.score @ values) / (left.information @ values**2))

    def _grow(self, among: Sequence[int], left: Residuals) -> Iterator[tuple[float, Term]]:
        box: Term = ()
        for size in range(MOST_FACTORS):
            gain, box = self._with_best_side(box, among, left)
            for _ in range(size if box else 0):
                gain, box = max((gain, box), self._with_best_side(box[1:], among, left))
            if not box:
                return
            yield gain, box

    def _with_best_side(
        self, sides: Term, among: Sequence[int], left: Residuals
    ) -> tuple[float, Term]:
        """The score statistic, and the box with one more side; or no box, if none would do."""
        rows = np.flatnonzero(self._inside(sides))
        total = float(left.information.sum())
        own = left.information[rows]
        parts = left.score[rows] - own * (left.score.sum() / total), own
        places = [self._bins(column)[1][rows] for column in among]
        up_to = np.cumsum(
            [[np.bincount(each, part, self._bin_count) for each in places] for part in parts], -1
        )
        score, inside = np.stack([up_to[..., -1:] - up_to, up_to], axis=1)
        least = _FEWEST_ROWS * total / len(left.score)
        is_fit = (np.minimum(inside, total - inside) >= least) & (inside.min(axis=0) > 0)
        gains = is_fit * score**2 / np.maximum(inside * (1 - inside / total), least / 2)
        # A first side's two halves tie, and rounding must not choose: the smaller is taken.
        gains *= 1 - _NUDGE * inside / total
        gains[1] *= 1 - _NUDGE**1.5
        centre, place, knot = best = np.unravel_index(gains.argmax(), gains.shape)
        if not gains[best]:
            return 0.0, ()
        side = Factor(among[place], "step", float(self._bins(among[place])[0][knot]), float(centre))
        return float(gains[best]), (*sides, side)

    def _inside(self, sides: Term) -> Mask:
        inside = np.ones(len(self._columns), dtype=bool)
        for side in sides:
            inside &= (self._columns[:, side.column] > side.knot) == (side.centre == _ABOVE)
        return inside

    def _bins(self, column: int) -> tuple[Floats, Ints]:
        """A column's possible knots, and how many of them lie below each row."""
        if column not in self._binned:
            ordered = np.sort(values := self._columns[:, column])
            knots = ordered[np.arange(1, self._bin_count) * len(ordered) // self._bin_count - 1]
            knots = midway(np.unique(knots[knots < ordered[-1]]), ordered)
            self._binned[column] = knots, np.searchsorted(knots, values).astype(np.int16)
        return self._binned[column]
