"""A few people who were lost to follow-up, whose number exact figures would give back.

One who leaves after the last event changes no risk, so risks set only a lower bound on that number.
But a search would find the drop-outs that fit all of a risk's digits, so it keeps only a few.
"""

from dataclasses import replace

import numpy as np

from core.analyses.effect.proportions import Proportion
from core.analyses.effect.sample import CENSORED, EVENT, Sample
from core.analyses.effect.scores import Fit
from core.base import SMALLEST_GROUP, Mask
from core.figures import to_digits

_FEW = range(1, SMALLEST_GROUP + 1)
"""Five too, or a lower bound of four would fix the number."""

A_FEW_LOST = f"{_FEW[0]} to {_FEW[-1]}"
TAKEN_AS = (_FEW[0] + _FEW[-1]) // 2
_PARTS_IN_A_TRIAL = 1000
_AT_LAST_VISIT = 0.1  # Of an arm's events.


def few_lost(sample: Sample, rows: Mask, before: float | None = None) -> int:
    """How many left without an event before this time or the horizon, if they are few. Else 0.

    Rows are counted, since a few subjects may be sites that lost many patients.
    """
    if (events := sample.events) is None:
        return 0
    left = events.time < (events.horizon if before is None else before)
    count = int((rows & left & (events.status == CENSORED)).sum())
    return count if count in _FEW else 0


def any_arm_lost_few(sample: Sample) -> bool:
    return any(few_lost(sample, arm) for arm in sample.arms)


def is_counted_by_visits(sample: Sample, arm: Mask) -> bool:
    """Where events heap at the horizon, no one can leave after them, and every drop-out shows.

    A trial's risks are its finding, as its events are, and are never moved.
    """
    return bool(few_lost(sample, arm)) and _has_set_visits(sample, arm)


def _has_set_visits(sample: Sample, rows: Mask) -> bool:
    if sample.randomised or not sample.events:
        return False
    times = sample.events.time[rows & sample.events.by_horizon(EVENT)]
    return bool((times == sample.events.horizon).sum() > max(1, _AT_LAST_VISIT * len(times)))


def is_counted_in_a_part(sample: Sample, rows: Mask) -> bool:
    """Whether plain risks would count these rows' few drop-outs, which their arm does not hide."""
    return any(
        few_lost(sample, arm & rows)
        and (_has_set_visits(sample, arm) or _has_set_visits(sample, arm & rows))
        and not is_counted_by_visits(sample, arm)
        for arm in sample.arms
    )


def with_drop_outs_hidden(sample: Sample) -> Sample:
    """In each such arm, `TAKEN_AS` people without an event leave when the true drop-outs did."""
    arms = [arm for arm in sample.arms if is_counted_by_visits(sample, arm)]
    if not (arms and (events := sample.events)):
        return sample
    time = events.time.copy()
    for arm in arms:
        free = np.flatnonzero(arm & (events.status == CENSORED))
        free = free[np.argsort(time[free], kind="stable")]
        lost, leaving = free[: few_lost(sample, arm)], free[:TAKEN_AS]
        middles = (np.arange(len(leaving)) + 0.5) / len(leaving)
        times = np.quantile(time[lost], middles, method="inverted_cdf")
        time[lost], time[leaving] = events.horizon, times
    return replace(sample, events=replace(events, time=time))


def rounded_risk(sample: Sample, found: Proportion, events: Mask, rows: Mask) -> Proportion:
    """To half a person, and in a trial at least three decimals; or the plain share, if nearer."""
    parts = max(2 * int(rows.sum()), _PARTS_IN_A_TRIAL if sample.randomised else 0)
    risks = (float(events[rows].mean()), round(found.risk * parts) / parts or found.risk)
    return Proportion(min(risks, key=lambda r: abs(r - found.risk)), max(round(found.size), 1))


def as_shown(sample: Sample, fit: Fit) -> Fit:
    """Six digits of a mean time or a hazard ratio follow the unknown times of the events."""
    if not any_arm_lost_few(sample):
        return fit
    error = np.array([[to_digits(fit.standard_error, 3)]])
    return Fit(to_digits(fit.estimate, 6), error, known_degrees=to_digits(fit.degrees, 1))
