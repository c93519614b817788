"""Whether a column could be an outcome's follow-up time, and the answer would be wrong if it were.

No pattern shows every such time: where people only drop out, it is independent of the status. So
a column counts here until something rules it out.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from core.base import Floats, Ints, Mask
from core.data.follow_up.lengths import MOST_TERMS, log_rank_scores, terms_of
from core.data.follow_up.names import is_total
from core.data.follow_up.shapes import (
    SIGNIFICANT,
    could_be_time,
    is_like_a_scale,
    may_be_a_total,
    without_slips,
)
from core.data.follow_up.values import FEWEST, is_a_threshold
from core.data.table import Column

_FEWEST_ROWS, _MOST_ROWS = 20, 50_000
_MOST_CELLS = 4_000_000
_MOSTLY = 0.7  # Nearly everyone has a time.

# In standard errors.
_HINT = 1
_MOVED = 0.5
_CLEARLY_MOVED = 3

_ACCRUED = 1 / 3  # The share of an outcome's mean that is in proportion to the time.
_NEARLY_ALL = 0.8
_EXPLAINED = 0.1  # The share of its variance that the time explains within the arms.
_OUTLAST = 0.1  # The share of the event-free that shows a period's end.
_AGE_GAP = 0.1  # The correlation of an age with the treatment.


class Time(NamedTuple):
    values: Floats
    is_named: bool
    is_evident: bool
    """By its name, or else by its end."""
    is_unexplained: bool = False
    """Its name does not say what else it is, so its shape is not held against it."""


def within_period(time: Floats, status: Floats) -> Time | None:
    """Up to the latest event, where a fixed period ends. None if it is no time to that event."""
    events, free = (time[np.isfinite(time) & (status == state)] for state in (0, 1))
    if min(len(events), len(free)) < FEWEST:
        return None
    end = np.quantile(events, 0.99, method="higher")
    if np.mean(free >= end) < _OUTLAST:
        return None
    return Time(np.minimum(time, end), is_named=True, is_evident=True)


class Comparison:
    """An outcome across arms or doses, and by how many standard errors a time would change that.

    A change that does not matter is 0.
    """

    def __init__(
        self,
        outcome: Column,
        compared: Sequence[Column],
        covariates: Sequence[Column],
        *,
        is_trial: bool,
    ) -> None:
        self._outcome, self._compared, self._covariates = outcome, compared, covariates
        # A trial's arms are seldom followed unequally, so a hint of it is not enough there.
        self._hint = SIGNIFICANT if is_trial else _HINT

    def differs(self, time: Time) -> bool:
        """Whether the time itself does. Its rate of ending would, even if it were noise."""
        if not (has := self._having(time)).any():
            return False
        ranks = stats.rankdata(time.values[self._rows[has]])
        return bool(_differs(ranks, self._terms[has], self._hint).any())

    def change_if_ended(self, statuses: Sequence[Floats], time: Time) -> float:
        """If the event ends the time. Each way to read the status has 1 for no event."""
        if not (statuses and (has := self._having(time)).any()):
            return 0
        rows = self._rows[has]
        lengths, frees = time.values[rows], (status[rows] == 1 for status in statuses)
        any_shape = time.is_evident or time.is_unexplained
        fitting = (free for free in frees if could_be_time(lengths, free, any_shape=any_shape))
        return max((_if_ended(lengths, free, self._terms[has]) for free in fitting), default=0)

    def is_undone_by_age(self, statuses: Sequence[Floats], age: Floats) -> bool:
        """If the age is that at the event or the last contact."""
        has = self._having(Time(age, is_named=False, is_evident=False))
        rows, terms = self._rows[has], self._terms[has]
        frees = (status[rows] == 1 for status in statuses)
        fitting = (free for free in frees if could_be_time(age[rows], free, any_shape=True))
        return any(_if_aged(without_slips(age[rows]), free, terms) for free in fitting)

    def change_if_accrued(self, totals: Sequence[Floats], time: Time) -> float:
        """If the outcome builds up over the time, as a count does, or a second event's chance."""
        if not (has := self._having(time)).any():
            return 0
        rows, terms = self._rows[has], self._terms[has]
        lengths = without_slips(time.values[rows])
        time, named = time._replace(values=lengths), is_total(self._outcome.name)
        return max(_if_accrued(time, total[rows], terms, is_named_total=named) for total in totals)

    def change_if_censored(self, statuses: Sequence[Floats]) -> float:
        """If the outcome is itself the time, and the status tells whose is incomplete."""
        changes = [0.0]
        for status in statuses:
            time = np.where(np.isnan(status), np.nan, self._outcome.values)
            rows = self._rows[has := self._having(Time(time, is_named=False, is_evident=False))]
            if could_be_time(time[rows], free := status[rows] == 1, any_shape=True):
                lengths = without_slips(time[rows])
                changes.append(_if_censored(lengths, free, self._terms[has], self._hint))
        return max(changes)

    def _having(self, time: Time) -> Mask:
        """Which of the rows have the time. None, if too few do."""
        has = np.isfinite(lengths := time.values[self._rows]) & (lengths >= 0)
        fewest = max(_FEWEST_ROWS, 0 if time.is_named else _MOSTLY * len(has))
        return has if has.sum() >= fewest else np.zeros_like(has)

    @cached_property
    def _rows(self) -> Ints:
        values = sum((column.values for column in self._compared), self._outcome.values)
        known = np.flatnonzero(np.isfinite(values))
        width = sum(min(len(column.levels), MOST_TERMS) or 2 for column in self._covariates)
        size = min(len(known), _MOST_ROWS, _MOST_CELLS // max(width, 1))
        # Not the request's seed, which must never decide a refusal.
        return np.random.default_rng(0).choice(known, size, replace=False)

    @cached_property
    def _terms(self) -> Floats:
        return _unexplained(self._compared, self._covariates, self._rows)


def _unexplained(compared: Sequence[Column], covariates: Sequence[Column], rows: Ints) -> Floats:
    """Each arm, or a dose's trend, less what the covariates predict of it."""

    def terms(column: Column) -> Floats:
        values = column.values[rows]
        # A gap ranks above all values, and is a level of its own.
        return terms_of(np.nan_to_num(values, nan=np.inf), nominal=column.type == "category")

    own = np.hstack([terms(c) if c.type == "category" else terms(c)[:, :1] for c in compared])
    design = np.hstack([np.ones((len(rows), 1)), *map(terms, covariates)])
    return np.asarray(own - design @ np.linalg.lstsq(design.T @ design, design.T @ own)[0])


def _if_ended(time: Floats, free: Mask, terms: Floats) -> float:
    ending, timed = _scores(time, free, terms), _scores(time, ~free, terms)
    plain = _scores(np.zeros(len(time)), ~free, terms)
    # A scale's mere link with the treatment would pass for a hidden effect.
    clearly = np.inf if is_like_a_scale(time) else _CLEARLY_MOVED
    return _change(plain, timed, np.abs(ending) > SIGNIFICANT, clearly)


def _if_aged(age: Floats, free: Mask, terms: Floats) -> bool:
    """Rates by an age at the start tend to overshoot, and reverse the difference.

    Such an age differs by arm with the event as without it. An age at the event differs less.
    """
    plain = _scores(np.zeros(len(age)), ~free, terms)
    terms = terms * np.sign(plain)
    timed = _scores(age, ~free, terms)
    (gap, error), (at_event, event_error) = (_slopes(age[m], terms[m]) for m in (free, ~free))
    differs = gap * terms[free].std(axis=0) > _AGE_GAP * age[free].std()
    is_narrower = gap - at_event > SIGNIFICANT * np.hypot(error, event_error)
    is_undone = (np.abs(plain) > SIGNIFICANT) & (timed < SIGNIFICANT)
    return bool((differs & is_undone & (is_narrower | (timed > -SIGNIFICANT))).any())


def _slopes(values: Floats, terms: Floats) -> tuple[Floats, Floats]:
    """On each term, with its standard error."""
    terms, values = terms - terms.mean(axis=0), values - values.mean()
    squares = np.maximum((terms**2).sum(axis=0), 1e-9)
    return values @ terms / squares, _errors(terms, values) / squares


def _if_censored(time: Floats, free: Mask, terms: Floats, hint: float) -> float:
    shorter = time.mean() - time
    plain, timed = shorter @ terms / _errors(terms, shorter), _scores(time, ~free, terms)
    # Any flag takes events away, and a mean and a rate differ in power. So half of that will do.
    expected = np.sqrt(1 - free.mean()) * plain
    stands = (np.abs(plain) > SIGNIFICANT) & (2 * timed * expected > expected**2)
    # A flag that goes with neither the treatment nor the time is noise.
    flag = free.astype(float)
    matters = _differs(flag, terms, hint) | _differs(flag, shorter[:, None], hint + 1)
    return _change(plain, timed, matters, np.where(stands, np.inf, _CLEARLY_MOVED))


def _if_accrued(time: Time, total: Floats, terms: Floats, *, is_named_total: bool) -> float:
    total = total / (np.abs(total).max() or 1)
    if np.isin(total, (0, 1)).all() and is_a_threshold(time.values, total == 1):
        return 0
    longer, more = time.values - time.values.mean(), total - total.mean()
    within_arms = longer - terms @ np.linalg.lstsq(terms, longer)[0]
    squares = max(within_arms @ within_arms, 1e-9)
    proportional = total.mean() / max(time.values.mean(), 1e-9)
    rate = within_arms @ more / squares
    margin = SIGNIFICANT * max(_errors(within_arms[:, None], more)[0], 1e-6) / squares
    if time.is_named and is_named_total and margin > proportional > 0:
        rate = proportional  # Times that hardly vary within the arms cannot show it.
    else:
        is_in_proportion = may_be_a_total(total) and rate >= _ACCRUED * proportional
        if not time.is_evident:  # An outcome is partly in proportion to its own baseline too.
            is_in_proportion &= rate + margin >= _NEARLY_ALL * proportional
        # As a change since baseline does, or the logarithm of a cost.
        follows_it = time.is_named and rate**2 * squares >= _EXPLAINED * (more @ more)
        if abs(rate) <= margin or not (is_in_proportion or follows_it):
            return 0
    plain, timed = np.array([more, more - rate * longer]) @ terms / _errors(terms, more)
    return _change(plain, timed, _differs(longer, terms, SIGNIFICANT), _CLEARLY_MOVED)


def _differs(values: Floats, terms: Floats, errors: float) -> Mask:
    centred = values - values.mean()
    return np.asarray(np.abs(centred @ terms) > errors * _errors(terms, centred))


def _errors(terms: Floats, centred: Floats) -> Floats:
    """Of each term's sum of products with the values, whatever their spread."""
    return np.asarray(np.sqrt(np.maximum(centred**2 @ terms**2, np.finfo(float).tiny)))


def _change(plain: Floats, timed: Floats, is_unequal: Mask, clearly: ArrayLike) -> float:
    """From each term's score without and with the time, if follow-up differs with that term."""
    moved = np.abs(timed - plain)
    undone = (np.abs(plain) > SIGNIFICANT) & (timed * np.sign(plain) < SIGNIFICANT)
    matters = moved > np.where(undone, _MOVED, clearly)
    return float(moved[matters & is_unequal].max(initial=0))


def _scores(time: Floats, ends: Mask, terms: Floats) -> Floats:
    """Each term's log-rank statistic. With equal times it compares plain risks."""
    score, variance = log_rank_scores(time, ends, terms)
    return np.asarray(score / np.sqrt(np.maximum(np.diag(variance), 1e-9)))
