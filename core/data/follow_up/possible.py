"""Whether a column could be a status's follow-up time, and the answer would be wrong if it were.

No pattern shows every such time: where people only drop out, it is independent of the status. So
a column counts here until something rules it out.
"""

from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np
from scipy import special, stats

from core.base import Floats, Ints, Mask
from core.data.follow_up.lengths import MOST_TERMS, log_rank_scores, terms_of
from core.data.follow_up.values import FEWEST, FINE, is_measured, may_be_a_scale
from core.data.question import Change
from core.data.sample import MIN_ROWS
from core.data.table import Column

_MOST_ROWS = 50_000
_MOST_CELLS = 4_000_000
_MOSTLY = 0.7  # Nearly everyone has a time.

# In standard errors.
_SIGNIFICANT = 1.96
_MOVED = 0.5
_CLEARLY_MOVED = 3

_EARLIER = 0.4  # The chance that an event comes later than an event-free person's last contact.
_UNLIKELY = 0.02
_RISE = 2
_TAIL = 4
_EVENTS_START = ((0.25, 0.5),)
_EXITS_START = ((0.1, 0.6), (0.25, 0.7))
"""Within this share of the median time, the rate is at least that share of the rate up to it."""


def change_by_time(
    statuses: Sequence[Floats], compared: Sequence[Column], covariates: Sequence[Column]
) -> Change:
    """Judges columns as the time of a status that is `compared` across arms or doses.

    `statuses` are the ways in which it can be read, each with 1 for no event.
    """
    known = np.flatnonzero(~np.isnan(sum((c.values for c in compared), statuses[0])))
    if len(known) < MIN_ROWS:
        return lambda _: 0
    width = sum(min(len(column.levels), MOST_TERMS) or 2 for column in covariates)
    size = min(len(known), _MOST_ROWS, _MOST_CELLS // max(width, 1))
    # Not the request's seed, which must never decide a refusal.
    rows = np.random.default_rng(0).choice(known, size, replace=False)
    terms = cache(lambda: _unexplained(compared, covariates, rows))

    def change(values: Floats) -> float:
        has = np.isfinite(time := values[rows]) & (time >= 0)
        if has.mean() < _MOSTLY:
            return 0
        time, frees = time[has], (status[rows[has]] == 1 for status in statuses)
        fitting = (free for free in frees if _could_be_time(time, free))
        return max((_change(time, free, terms()[has]) for free in fitting), default=0)

    return change


def _unexplained(compared: Sequence[Column], covariates: Sequence[Column], rows: Ints) -> Floats:
    """Each arm, or a dose's trend, less what the covariates predict of it."""

    def terms(column: Column) -> Floats:
        values = column.values[rows]
        # A gap ranks above all values, and is a level of its own.
        return terms_of(np.nan_to_num(values, nan=np.inf), nominal=column.type == "category")

    own = np.hstack([terms(c) if c.type == "category" else terms(c)[:, :1] for c in compared])
    design = np.hstack([np.ones((len(rows), 1)), *map(terms, covariates)])
    return np.asarray(own - design @ np.linalg.lstsq(design.T @ design, design.T @ own)[0])


def _could_be_time(time: Floats, free: Mask) -> bool:
    """Cohorts have events from the start. A measurement thins out towards its lowest values."""
    event, levels = ~free, np.unique(time)
    if min(free.sum(), event.sum(), len(levels)) < FEWEST or is_measured(time, free):
        return False
    step = np.diff(levels).min()
    steps = (time - levels[0]) / step + 1  # Follow-up may start at a landmark.
    if _starts_slowly(steps, event, _EVENTS_START) or _rises(steps, event):
        return False
    test = stats.mannwhitneyu(time[event], time[free], alternative="less", method="asymptotic")
    if test.statistic < _EARLIER * event.sum() * free.sum() and test.pvalue < _UNLIKELY:
        return True
    # Events that come no sooner than last contacts mean that people leave from the start too.
    return not (_is_like_a_scale(time) or _starts_slowly(steps, free | event, _EXITS_START))


def _is_like_a_scale(time: Floats) -> bool:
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


def _change(time: Floats, free: Mask, terms: Floats) -> float:
    """By how many standard errors the time moves a comparison; 0 if that does not matter."""
    ending, timed = _scores(time, free, terms), _scores(time, ~free, terms)
    plain = _scores(np.zeros(len(time)), ~free, terms)
    # A scale's mere link with the treatment would pass for a hidden effect.
    clearly = np.inf if _is_like_a_scale(time) else _CLEARLY_MOVED
    moved = np.abs(timed - plain)
    undone = (np.abs(plain) > _SIGNIFICANT) & (timed * np.sign(plain) < _SIGNIFICANT)
    matters = moved > np.where(undone, _MOVED, clearly)
    return float(moved[matters & (np.abs(ending) > _SIGNIFICANT)].max(initial=0))


def _scores(time: Floats, ends: Mask, terms: Floats) -> Floats:
    """Each term's log-rank statistic. With equal times it compares plain risks."""
    score, variance = log_rank_scores(time, ends, terms)
    return np.asarray(score / np.sqrt(np.maximum(np.diag(variance), 1e-9)))
