"""Choosing the thresholds that best tell directed pairs from confounded ones."""

from itertools import combinations

import numpy as np
from scipy import special

from core.analyses.pair.paper.thresholds import RatioBounds, Regions, four_regions
from core.base import Floats
from core.figures import to_digits

_EDGES = (*(step / 20 for step in range(1, 19)), 0.925, 0.95, 0.97, 0.98, 0.99, 0.995, 0.999)
_BOUNDS = tuple(to_digits(10 ** (step / 10), 2) for step in range(-100, -5))
_RATIOS = (1.25, 1.6, 2.0, 2.5, 4.0, 5.0, 10.0, 20.0, 50.0, *(10.0**power for power in range(2, 7)))
# Each pair is blurred over this much of a log or logit scale, so that a threshold settles in the
# middle of a gap and not against one pair.
_BLUR = 0.15


def search_regions(means: Floats, variances: Floats, worth: Floats) -> Regions:
    """The best regions in the paper's layout: four bands, with bounds that never fall.

    Calling pair i directed gains `worth[i]`, which is negative for a confounded pair. Calling it
    confounded gains the opposite, and a failure gains nothing.
    """
    under_edge = special.expit((special.logit(_EDGES)[:, None] - special.logit(means)) / _BLUR)
    steady = special.expit(np.log(np.array(_BOUNDS) / (variances[:, None] + 1e-300)) / _BLUR)
    as_directed, as_confounded = worth[:, None] * steady, -worth[:, None] * (1 - steady)
    middle = under_edge @ (as_directed + as_confounded)
    lowest, highest = under_edge @ as_confounded, (1 - under_edge) @ as_directed

    # Each array is indexed by the choice of three edges, and then by a band's bound.
    first, second, third = np.array(list(combinations(range(len(_EDGES)), 3))).T
    gains = [lowest[first], middle[second] - middle[first], middle[third] - middle[second]]
    totals = [gains[0]]
    for gain in (*gains[1:], highest[third]):
        totals.append(gain + np.maximum.accumulate(totals[-1], axis=1))

    best = totals[-1].max(axis=1).argmax()
    chosen = [len(_BOUNDS) - 1]
    for total in reversed(totals):
        chosen.append(int(total[best, : chosen[-1] + 1].argmax()))
    edges = tuple(_EDGES[edge[best]] for edge in (first, second, third))
    return four_regions(edges, tuple(_BOUNDS[bound] for bound in chosen[:0:-1]))


def search_ratio_bounds(ratios: Floats, worth: Floats) -> RatioBounds:
    """The best reciprocal bounds for CAN. A directed pair's ratio has its cause's noise on top."""
    # Each gain is against reading a common cause, so a backward direction costs no more.
    gain = np.where((worth > 0) & (ratios > 1), 0.0, worth)
    lopsided = special.expit((np.abs(np.log(ratios))[:, None] - np.log(_RATIOS)) / _BLUR)
    high = _RATIOS[(gain @ lopsided).argmax()]
    return RatioBounds(low=1 / high, high=high)
