"""The figures of a rounded pair, for a reader who knows how common each column's values are.

A screen's other pairs give those margins away. Where few tables fit them, several rounded figures
together can fix a cell. So they all come from one band of correlations, which the margins lay out.
"""

import math

import numpy as np
from scipy import special

from core.analyses.pair.association import Association, Ranks, Span
from core.analyses.pair.rounding import Figures
from core.analyses.pair.sample import PairSample
from core.base import SMALLEST_GROUP, Floats
from core.stats.dependence import Dependence
from core.stats.rounding import (
    log_ways,
    round_dependence,
    round_down,
    round_strength,
    round_up,
    under,
)

BANDED = (
    "The correlation is given only as a range, rounded outward, and p-values are upper bounds, "
    f"since exact figures would give away a group of fewer than {SMALLEST_GROUP} people. The range "
    "covers several tables with the same totals, and the pair's own job gives closer figures."
)

_FEW_TABLES = 1e9
_CHANCE = 4  # Standard errors. A band's edge any nearer the verdict's would fence a table in.


def _has_few_tables(sample: PairSample) -> bool:
    """By Good's estimate of the number that have its margins."""
    a, b = (np.unique(side.values, return_counts=True)[1] for side in (sample.a, sample.b))
    groups = (a, len(b)), (b, len(a)), (a.sum(), len(a) * len(b))
    by_a, by_b, by_all = (log_ways(people, places) for people, places in groups)
    return by_a + by_b - by_all < math.log(_FEW_TABLES)


def _edges(u: Floats, v: Floats) -> Floats:
    """Of all the bands, from each column's rank scores in order."""
    rows = len(u)
    # One person's move to the next level of each column. A band outspans any small group's.
    step = float(np.diff(np.unique(u)).mean() * np.diff(np.unique(v)).mean()) / rows
    width = (SMALLEST_GROUP - 0.5) * step
    start = max(_CHANCE / math.sqrt(rows), width)
    # The bands end at the strongest correlation that the margins allow, so that none is a sliver.
    up, down = (
        [*np.linspace(start, end, int(max(end - start, 0) / width), endpoint=False), end]
        for end in (float(u @ v) / rows, -float(u @ v[::-1]) / rows)
    )
    return np.array([*np.negative(down[::-1]), *up])


def _band(edges: Floats, estimate: float, rises: bool | None, clear: float) -> Span:
    """The one that holds the estimate, less what a direction rules out."""
    low, high = edges[np.searchsorted(edges[1:-1], estimate) :][:2]
    if rises is None:
        return low, high
    return (max(low, clear), high) if rises else (low, min(high, -clear))


def _interval(band: Span, u: Floats, v: Floats, own: Span) -> Span:
    """Padded by the spread that the margins allow. The pair's own is only a safeguard."""
    peaks = [float(np.abs(side).max()) for side in (u, v)]
    reach = 2 * math.hypot(min(peaks) / math.sqrt(len(u)), math.prod(peaks) / len(u))
    return _outward(min(band[0] - reach, own[0]), max(band[1] + reach, own[1]))


def _outward(low: float, high: float) -> Span:
    return round_down(max(low, -1)), round_up(min(high, 1))


def _dependence(test: Dependence, rate: float, least: float, clear: float) -> Dependence:
    """Of a link. In the middle band, its p-value would tell how near the verdict's edge it is."""
    p_value = test.p_value if abs(least) > clear else under(rate)
    return Dependence(statistic=max(abs(least), clear), p_value=p_value, rows=test.rows)


def banded(sample: PairSample, test: Dependence, rate: float, *, linked: bool) -> Figures | None:
    """The pair's band, with the figures of its weak end and an interval for all of it."""
    if not _has_few_tables(sample):
        return None
    u, v = (np.sort(Ranks(side.values).scores) for side in (sample.a, sample.b))
    edges, trend = _edges(u, v), sample.trend()
    true = trend.association
    # Nearer zero than this, a link has no direction to tell.
    clear = -special.ndtri(max(rate, 0.05) / 2) / math.sqrt(len(u))
    directed = linked and abs(true.estimate) > clear and not trend.unordered
    rises = true.estimate > 0 if directed else None
    band = _band(edges, true.estimate, rises, clear)
    least = min(band, key=abs) if directed else 0.0
    unlinked = Dependence(statistic=0, p_value=1, rows=test.rows)
    shown = _dependence(test, rate, least, clear) if linked else unlinked
    interval = _interval(band, u, v, true.interval)
    association = Association(estimate=round_strength(least), interval=interval)
    # Such a link is given no correlation, so its figures stand for every band.
    told = (edges[0], edges[-1]) if linked and not directed and trend.coded else band
    return Figures(association, round_dependence(shown, rate), rises, _outward(*told))
