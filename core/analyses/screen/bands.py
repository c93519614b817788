"""The figures of a rounded pair, for a reader who knows how common each column's values are.

A screen's other pairs give those margins away. Where few tables fit them, several rounded figures
together can fix a cell. So they all come from one band of correlations, which the margins lay out.
"""

import math

import numpy as np
from scipy import special

from core.analyses.pair.association import Association, Ranks
from core.analyses.pair.rounding import Figures
from core.analyses.pair.sample import PairSample
from core.base import SMALLEST_GROUP
from core.stats.dependence import Dependence
from core.stats.rounding import log_ways, round_dependence, round_strength, round_up, under

WEAKEST = (
    "These figures stand for a range of tables with the same totals: the correlation is the "
    "weakest of them, and the interval spans them all."
)

_FEW_TABLES = 1e9
_CHANCE = 4  # Standard errors. A band's edge any nearer the verdict's would fence a table in.


def _has_few_tables(sample: PairSample) -> bool:
    """By Good's estimate of the number that have its margins."""
    a, b = (np.unique(side.values, return_counts=True)[1] for side in (sample.a, sample.b))
    groups = (a, len(b)), (b, len(a)), (a.sum(), len(a) * len(b))
    by_a, by_b, by_all = (log_ways(people, places) for people, places in groups)
    return by_a + by_b - by_all < math.log(_FEW_TABLES)


def weakest(sample: PairSample, test: Dependence, rate: float, *, linked: bool) -> Figures | None:
    """The weak end of the pair's band, with an interval for the whole band."""
    if not _has_few_tables(sample):
        return None
    u, v = (np.sort(Ranks(side.values).scores) for side in (sample.a, sample.b))
    rows, trend = len(u), sample.trend()
    true, error = trend.association, 1 / math.sqrt(rows)
    # One person's move to the next level of each column. A band outspans any small group's.
    step = float(np.diff(np.unique(u)).mean() * np.diff(np.unique(v)).mean()) / rows
    width = (SMALLEST_GROUP - 0.5) * step
    start = max(_CHANCE * error, width)
    # The bands end at the strongest correlation that the margins allow, so that none is a sliver.
    up, down = (
        [*np.linspace(start, end, int(max(end - start, 0) / width), endpoint=False), end]
        for end in (float(u @ v) / rows, -float(u @ v[::-1]) / rows)
    )
    edges = np.r_[np.negative(down[::-1]), up]
    low, high = edges[np.searchsorted(edges[1:-1], true.estimate) :][:2]

    least, p_value, rises = 0.0, under(rate) if linked else 1, None
    # Nearer zero than this, a link has no direction to tell.
    clear = -special.ndtri(max(rate, 0.05) / 2) * error
    if linked and abs(true.estimate) > clear and not trend.unordered:
        rises = true.estimate > 0
        low, high = (max(low, clear), high) if rises else (low, min(high, -clear))
        least = low if rises else high
        p_value = test.p_value if abs(least) > clear else p_value
    # The spread that the margins allow. The true interval is only a safeguard.
    peaks = [float(np.abs(side).max()) for side in (u, v)]
    reach = 2 * math.hypot(min(peaks) * error, math.prod(peaks) / rows)
    low, high = min(low - reach, true.interval[0]), max(high + reach, true.interval[1])
    interval = 0 - round_up(min(-low, 1)), round_up(min(high, 1))
    shown = Dependence(statistic=max(abs(least), clear * linked), p_value=p_value, rows=test.rows)
    association = Association(estimate=round_strength(least), interval=interval)
    return Figures(association, round_dependence(shown, rate), rises)
