"""The figures of two flags with a small cell, for a reader who knows how common each flag is.

A screen's other pairs give those margins away, and with them even a rounded figure can fix the
cell. So the figures stand for each table that has the same margins and a small cell.
"""

from collections.abc import Sequence

import numpy as np

from core.analyses.pair.association import Association, rank_correlation
from core.analyses.pair.rounding import Figures, round_association
from core.base import Floats, Ints
from core.stats.dependence import measure_dependence
from core.stats.rounding import any_small, round_dependence

WEAKEST = "The correlation is the weakest that any such group would give."

_SWAP = np.array([1, -1, -1, 1])
"""The one change to the four cells that keeps the margins."""


def possible_figures(a: Floats, b: Floats, seed: int) -> list[Figures]:
    """Exact, for this table and each of its neighbours. Empty unless the columns are flags."""
    if len(np.unique(a)) != 2 or len(np.unique(b)) != 2:
        return []
    cells = np.bincount(2 * (a > a.min()) + (b > b.min()), minlength=4)
    if not any_small(cells):
        return []
    while _is_possible(cells - _SWAP):
        cells -= _SWAP
    found = []
    while _is_possible(cells):
        x, y = (np.repeat(side, cells) for side in ([0.0, 0, 1, 1], [0.0, 1, 0, 1]))
        found.append(Figures(rank_correlation(x, y), measure_dependence(x, y, seed=seed)))
        cells += _SWAP
    return found


def _is_possible(cells: Ints) -> bool:
    return bool(cells.min() >= 0) and any_small(cells)


def weakest(possible: Sequence[Figures], rate: float) -> Figures:
    """Rounded, with an interval that holds each one's."""
    lows, highs = zip(*(each.association.interval for each in possible), strict=True)
    least = min(possible, key=lambda each: abs(each.association.estimate))
    association = Association(estimate=least.association.estimate, interval=(min(lows), max(highs)))
    p_value = max(each.dependence.p_value for each in possible)
    test = least.dependence.model_copy(update={"p_value": p_value})
    return Figures(round_association(association), round_dependence(test, rate))
