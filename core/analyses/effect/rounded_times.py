"""Times rounded to whole periods, in which those who left tie with those who had the event.

Kaplan and Meier keep the first at risk to the period's end. That is right if they were seen at a
set visit. If they left during it, risks run low, and an arm that loses more people seems safer.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import stats

from core.analyses.effect.sample import CENSORED, EVENT, Events, Sample
from core.analyses.effect.spec import LONGEST_HORIZON, FollowUp
from core.base import Floats, InputError, Mask, Refusal
from core.data.follow_up.lengths import log_rank_scores

_PERIODS_TO_THE_END = {"up": 0, "nearest": 0.5, "down": 1}
_DECIMALS = 3
_SHORT = 0.02  # Of the horizon.
_CLOSING = 0.75  # The share of the event-free who leave when a study ends.
# In standard errors. These leave a 95% interval 94% and 92%.
_EFFECT_MOVED, _RISK_MOVED = 0.3, 0.5


def period_ends(times: Floats, follow_up: FollowUp) -> Floats:
    """The time by which each row's follow-up was over: 4 completed years end at 5."""
    if (shift := _PERIODS_TO_THE_END.get(follow_up.rounding or "")) is None:
        return times
    times = np.fmin(times, LONGEST_HORIZON)
    ticks = (times * 10**_DECIMALS).round().astype(np.int64)
    period = int(np.gcd.reduce(ticks)) / 10**_DECIMALS or 1
    past = round(follow_up.horizon / period - shift, 9) % 1 * period
    if past > _SHORT * follow_up.horizon:
        before = follow_up.horizon - past
        ends = " or ".join(f"{end:g}" for end in (before, before + period) if end > 0)
        raise InputError(f"With rounded times, `follow_up.horizon` must end a period. Use {ends}.")
    return (times + shift * period).round(_DECIMALS + 1)


def as_a_life_table(sample: Sample) -> Sample:
    """Without the last period, since those who left in it look like those who completed it."""
    if not ((events := sample.events) and events.read_as.is_rounded):
        return sample
    last = _last_period(events)
    is_late, end = events.time >= last, events.time[events.time < last].max(initial=0)
    time = np.where(is_late, end, _with_half_leaving_sooner(sample, events))
    status = np.where(is_late, CENSORED, events.status)
    return replace(sample, events=replace(events, time=time, status=status))


def check_rounding(sample: Sample, follow_up: FollowUp | None) -> None:
    if not (follow_up and follow_up.rounding is None and (events := sample.events)):
        return
    if any(_readings_differ(sample, events)):
        raise Refusal(
            "rounding_needed",
            f"In {follow_up.time!r}, many who left have the same time as others' events, and it "
            "matters which came first. If the times are whole periods, such as years, during which "
            "people left, give their `follow_up.rounding`: `up`, `down` or `nearest`. Give `none` "
            "if each was known to be without the event at that time, as at a set visit.",
            column=follow_up.time,
        )


def _readings_differ(sample: Sample, events: Events) -> Iterator[bool]:
    """In the effect by the horizon, in the hazard ratio, and in each arm's risk."""
    by_horizon = events.by_horizon(EVENT)
    exact = 1.0 * stats.rankdata(events.time, "dense")  # A period 0 needs a time before it.
    sooner = _with_half_leaving_sooner(sample, replace(events, time=exact))
    terms = sample.arms.T.astype(float) if sample.treatment.levels else sample.exposures
    for ends in (by_horizon, events.status == EVENT):
        score, variance = log_rank_scores(exact, ends, terms)
        moved = log_rank_scores(sooner, ends, terms)[0] - score
        yield any(moved**2 > _EFFECT_MOVED**2 * np.diag(variance) + 1e-9)
    for arm in sample.arms if sample.treatment.levels else [np.ones(len(exact), dtype=bool)]:
        first, second = (_hazard_steps(time[arm], by_horizon[arm]) for time in (exact, sooner))
        yield (second - first).sum() > _RISK_MOVED * np.linalg.norm(first)


def _hazard_steps(time: Floats, ends: Mask) -> Floats:
    """Nelson and Aalen's: for each event, one over the number at risk."""
    return np.asarray(1 / (len(time) - np.searchsorted(np.sort(time), time[ends])))


def _with_half_leaving_sooner(sample: Sample, events: Events) -> Floats:
    """Every other person who left in a period counts only to the end of the one before."""
    time = events.time.copy()
    order = np.lexsort((sample.weights, sample.design.sum(axis=1), sample.treatment.values, time))
    left = (events.status == CENSORED) & (time < _last_period(events))
    early = order[left[order]][::2]
    ends, period = np.unique(time, return_inverse=True)
    time[early] = np.r_[0, ends][period[early]]
    return time


def _last_period(events: Events) -> float:
    """The first after which few go on, as a few may after a study's planned end."""
    ends, period, rows = np.unique(events.time, return_inverse=True, return_counts=True)
    left, going_on = np.bincount(period, events.status == CENSORED), len(period) - rows.cumsum()
    return float(ends[np.argmax(left >= _CLOSING * (left + going_on))])
