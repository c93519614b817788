"""What the spread of a column's values rules out, before any treatment is compared."""

from collections.abc import Iterable

import numpy as np
from scipy import special, stats

from core.base import Floats, Mask
from core.data.follow_up.values import DAYS, FEWEST, FINE, is_measured, may_be_a_scale

SIGNIFICANT = 1.96  # In standard errors.

_NEAR_ZERO = 0.1  # Of the longest time.
_LONGEST, _BELL_TAIL = 50, 0.7
"""In a bell curve, the mean excess of the top values is this share of the span of twice as many."""
_LEAST_TOTAL = 0.5  # Of the mean.
_EARLIER = 0.4  # The chance that an event comes later than an event-free person's last contact.
_UNLIKELY = 0.02
_RISE = 2
_TAIL = 4
_EVENTS_START = ((0.25, 0.5),)
_EXITS_START = ((0.1, 0.6), (0.25, 0.7))
"""Within this share of the median time, the rate is at least that share of the rate up to it."""


def ends_abruptly(values: Floats) -> bool:
    """Days of follow-up run from near zero until the study stops. A measurement tails off."""
    values = values[np.isfinite(values)]
    levels = np.unique(values)
    if len(levels) <= DAYS or levels[0] > _NEAR_ZERO * levels[-1] or may_be_a_scale(levels):
        return False
    count = int(np.clip(_LONGEST, len(values) / 100, len(values) / 10))
    longest = np.sort(np.fmin(values, np.quantile(values, 0.999)))[::-1]
    excess, before = longest[:count].mean() - longest[count], longest[count] - longest[3 * count]
    error = np.sqrt(1.5 / count)  # Of the logarithm of their ratio.
    return bool(excess <= _BELL_TAIL * np.exp(-SIGNIFICANT * error) * before)


def may_be_a_total(values: Floats) -> bool:
    """It is hardly ever negative, and is small in those who were hardly followed."""
    values = values[np.isfinite(values)]
    return len(values) > 0 and bool(0 <= np.quantile(values, 0.02) < _LEAST_TOTAL * values.mean())


def could_be_time(time: Floats, free: Mask, *, any_shape: bool) -> bool:
    """Cohorts have events from the start. A measurement thins out towards its lowest values."""
    event, levels = ~free, np.unique(time)
    if min(free.sum(), event.sum(), len(levels)) < FEWEST or is_measured(time, free):
        return False
    if any_shape:
        return True
    step = np.diff(levels).min()
    steps = (time - levels[0]) / step + 1  # Follow-up may start at a landmark.
    if _starts_slowly(steps, event, _EVENTS_START) or _rises(steps, event):
        return False
    test = stats.mannwhitneyu(time[event], time[free], alternative="less", method="asymptotic")
    if test.statistic < _EARLIER * event.sum() * free.sum() and test.pvalue < _UNLIKELY:
        return True
    # Events that come no sooner than last contacts mean that people leave from the start too.
    return not (is_like_a_scale(time) or _starts_slowly(steps, free | event, _EXITS_START))


def is_like_a_scale(time: Floats) -> bool:
    """Months of follow-up may end near 100 too, but after drop-out they have a long tail."""
    levels = np.unique(time)
    has_tail = len(levels) > FINE and levels[-1] > _TAIL * np.median(time)
    return may_be_a_scale(levels) and not has_tail


def _starts_slowly(steps: Floats, ends: Mask, least: Iterable[tuple[float, float]]) -> bool:
    median = np.quantile(steps[ends], 0.5, method="lower")
    count, at_risk = _up_to(steps, ends, median)
    for part, share in least:
        early, early_at_risk = _up_to(steps, ends, max(np.floor(part * median), 1))
        if special.pdtr(early, share * count * early_at_risk / at_risk) < _UNLIKELY:
            return True
    return False


def _rises(steps: Floats, event: Mask) -> bool:
    """Whether the later half of the events come at over twice the rate, give or take an error."""
    early, at_risk = _up_to(steps, event, np.quantile(steps[event], 0.5, method="lower"))
    counts = np.array([early, event.sum() - early]) + 0.5
    most = _RISE * np.exp(np.sqrt((1 / counts).sum()))
    return bool(counts[1] * at_risk > most * counts[0] * (steps.sum() - at_risk))


def _up_to(steps: Floats, ends: Mask, end: float) -> tuple[int, float]:
    """How many have ended by then, and the time at risk."""
    return int((ends & (steps < end + 0.5)).sum()), float(np.fmin(steps, end).sum())


def without_slips(time: Floats) -> Floats:
    """One mistyped time would flatten a slope. The unit is the longest that is believed."""
    longest = _TAIL * np.quantile(time, 0.9)
    return np.fmin(time, longest) / (longest or 1)
