"""Telling a status and its follow-up time by their values, whatever they are called.

A follow-up time starts at zero and stops short when the study does. Events come at a steady rate
from the start, so they thin out as people leave, and those who last longest have had none. An
adult's age, a score and most biomarkers start away from zero; income and counts have long tails.
"""

from typing import NamedTuple

import numpy as np
from scipy import stats

from core.base import Floats, Ints, Mask
from core.data.follow_up.names import MOST_STATES
from core.data.sample import MIN_ROWS

_LATE_EVENTS = 0.5  # Among the longest tenth of the times, as a share of what chance would give.
_THINNED = 0.4  # The same share, where events are too many for chance to excuse it.
_END = 0.98  # The quantile that stands for the end of the study, which a few codes cannot move.
_OVERRUN = 1.3
_SHARP_OVERRUN = 1.15
_START, _LANDMARK, _LATEST = 0.2, 0.5, 2 / 3  # The shortest time, as a share of the longest.
_CUT_OFF = 0.05  # The share of the rows in the first or last tenth of the range.
DAYS = 100
FEWEST = 5
_MOST_ZEROS = 0.05
_MOST_AT_ONCE = 0.2  # In whole months, or of a relapse, many times are zero.
_MOST_SLIPS = 3
_SCORE = 3
FINE = 30
_AGE_OR_PERCENTAGE = (79, 105)
_STEADY = 3
_DIES_AWAY = 10
_PERIODS = (((0, 0.1), (0.1, 0.5)), ((0, 0.25), (0.5, 1)))


class Fit(NamedTuple):
    score: float
    """By how many standard errors the events come earlier."""
    event: Mask


def may_be_time(numbers: Floats, *, landmark: bool = False) -> bool:
    """What can be told without a status. A few values below zero may be slips or codes."""
    levels, counts = np.unique(numbers[np.isfinite(numbers)], return_counts=True)
    if not _are_lengths(levels, counts, _MOST_ZEROS):
        return False
    may_be_days = len(levels) > DAYS and counts[0] < _MOST_ZEROS * counts.sum()
    starts_low = levels[0] <= (_LANDMARK if landmark and may_be_days else _START) * levels[-1]
    # Whole years or visits start at the first, and a score from 1 by halves does not.
    return bool(starts_low and (len(levels) > FINE or levels[0] <= 1.001 * np.diff(levels).max()))


def may_be_any_time(numbers: Floats) -> bool:
    """The same, more widely. One that starts late is cut off at an end, as no bell curve is."""
    levels, counts = np.unique(numbers[np.isfinite(numbers)], return_counts=True)
    if not _are_lengths(levels, counts, _MOST_AT_ONCE) or levels[0] > _LATEST * levels[-1]:
        return False
    ends = np.histogram(levels, 10, weights=counts)[0][[0, -1]]
    return bool(levels[0] <= _START * levels[-1] or ends.max() >= _CUT_OFF * counts.sum())


def _are_lengths(levels: Floats, counts: Ints, most_zeros: float) -> bool:
    if len(levels) <= MOST_STATES:
        return False
    is_numbering = np.ptp(counts) == 0 and np.ptp(np.diff(levels)) == 0
    has_few_zeros = counts[levels <= 0].sum() < most_zeros * counts.sum()
    return bool(levels[_MOST_SLIPS] >= 0 and has_few_zeros and not is_numbering)


def may_be_a_scale(levels: Floats) -> bool:
    """Whether these sorted values are as few as a score's, or end as an age or a share does."""
    low, high = _AGE_OR_PERCENTAGE
    return bool(len(levels) <= FINE or levels[-1] <= 1 or low <= levels[-1] <= high)


def longest_followed(states: Floats, lengths: Floats) -> float:
    """The level that means no event. One with a handful of rows may be longest by chance."""
    codes, counts = np.unique(states, return_counts=True)
    common = codes[counts >= min(FEWEST, counts.max())]
    return float(max(common, key=lambda code: float(lengths[states == code].mean())))


def fit(states: Floats, numbers: Floats) -> Fit | None:
    """How well the numbers fit as a time that the status's events cut short, if they do."""
    known = ~np.isnan(states) & np.isfinite(numbers) & (numbers >= 0)
    time = numbers[known]
    if len(time) < MIN_ROWS:
        return None
    no_event = longest_followed(states[known], time)
    free = states[known] == no_event
    if min(free.sum(), (~free).sum()) < FEWEST or not _is_cut_short(time, free):
        return None
    score = float(np.corrcoef(free, stats.rankdata(time))[0, 1] * np.sqrt(len(time)))
    return Fit(score, known & (states != no_event)) if score > _SCORE else None


def is_measured(time: Floats, free: Mask) -> bool:
    """Whether the events lie along it as they can only along a measurement."""
    event, levels = ~free, np.unique(time)
    # The event-free may heap at the end of a study. Events do so only at a scale's ceiling.
    if (time[event] == levels[-1]).sum() > FEWEST + _STEADY * event.sum() / len(levels):
        return True
    # A flag for being below a threshold. Only a fixed end of follow-up parts the two as cleanly.
    is_below = time[event].max() <= time[free].min() < time[free].max()
    return bool(is_below) or is_a_threshold(time, event)


def is_a_threshold(numbers: Floats, flag: Mask) -> bool:
    """Whether the flag is just for being above some value, as `depressed` is of a score."""
    return bool(numbers[flag].min(initial=np.inf) > numbers[~flag].max(initial=-np.inf))


def _is_cut_short(time: Floats, free: Mask) -> bool:
    event, levels = ~free, np.unique(time)
    if len(levels) <= MOST_STATES or not _thins_out(time, event) or is_measured(time, free):
        return False
    first, most, end = np.quantile(time[free], [0.1, 0.8, _END])
    overrun = np.quantile(time, 0.999)
    stops_short = most > 0.6 * end and overrun < _OVERRUN * end
    near_zero = max(end * max(0.02, 1 / event.sum()), 1.001 * np.diff(levels).min())
    if not stops_short or levels[0] > near_zero:
        return False
    # Unless nearly all of the event-free lasted a good while, a scale that starts at zero fits too.
    has_least_follow_up = first >= 0.3 * end
    if may_be_a_scale(levels) and not has_least_follow_up:
        return False
    fall: float = _DIES_AWAY if has_least_follow_up else _STEADY
    # After a cure the rate dies away altogether, which is believed only on a scale such as days.
    may_be_days = min(len(levels), end) > DAYS and time[event].max() > 0.1 * end
    if may_be_days and overrun < _SHARP_OVERRUN * end:
        fall = np.inf
    return all(_is_steady(time / end, event, periods, fall) for periods in _PERIODS)


def _thins_out(time: Floats, event: Mask) -> bool:
    late = event[time >= np.quantile(time, 0.9)]
    seen, expected = late.sum(), len(late) * event.mean()
    return bool(seen < min(_LATE_EVENTS * expected, _THINNED * expected + np.sqrt(seen)))


def _is_steady(
    time: Floats, event: Mask, periods: tuple[tuple[float, float], ...], fall: float
) -> bool:
    """Whether the rate of events changes little between two periods, give or take an error."""
    events = np.array([(event & (time > a) & (time <= b)).sum() + 0.5 for a, b in periods])
    at_risk = np.array([np.clip(time - a, 0, b - a).sum() for a, b in periods])
    early, late = np.log(events / at_risk)
    error = np.sqrt((1 / events).sum())
    return bool(-np.log(fall) - error < late - early < np.log(_STEADY) + error)
