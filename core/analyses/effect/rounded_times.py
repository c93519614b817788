"""Times rounded to whole periods, in which those who left tie with those who had the event.

Kaplan and Meier keep the first at risk to the period's end. That is right if they were seen at a
set visit. If they left during it, an arm that loses more people seems safer than it is.
"""

from dataclasses import replace

import numpy as np

from core.analyses.effect.sample import CENSORED, EVENT, Events, Sample
from core.analyses.effect.spec import FollowUp
from core.base import Floats, Refusal
from core.data.follow_up.lengths import log_rank_scores

_MOVED = 0.3
"""In standard errors. So much bias makes a test at 5% one at 6%."""


def with_timing(sample: Sample, follow_up: FollowUp | None) -> Sample:
    """Rounded times as a life table takes them.

    The last period is not used, since those who left in it look like those who completed it.
    """
    if not (follow_up and follow_up.timing == "rounded" and (events := sample.events)):
        return sample
    is_last = events.time == events.time.max()
    time = np.where(is_last, _period_before(events.time), _life_table_times(sample, events))
    status = np.where(is_last, CENSORED, events.status)
    return replace(sample, events=replace(events, time=time, status=status))


def check_timing(sample: Sample, follow_up: FollowUp | None) -> None:
    """Ask where the two readings differ, in the risks or in the hazard ratio."""
    if not (follow_up and follow_up.timing is None and (events := sample.events)):
        return
    terms = sample.arms.T.astype(float) if sample.treatment.levels else sample.exposures
    earlier = _life_table_times(sample, events)
    for ends in (events.by_horizon(EVENT), events.status == EVENT):
        score, variance = log_rank_scores(events.time, ends, terms)
        moved = np.abs(log_rank_scores(earlier, ends, terms)[0] - score)
        if (moved**2 > _MOVED**2 * np.diag(variance) + 1e-9).any():
            raise Refusal(
                "timing_needed",
                f"In {follow_up.time!r}, many who left have the same time as others' events, and "
                "it matters which came first. Set `follow_up.timing` to `rounded` if the times "
                "are whole periods, such as years, during which people left; or to `exact` if "
                "each was known to be without the event at that time, as at a set visit.",
                column=follow_up.time,
            )


def _life_table_times(sample: Sample, events: Events) -> Floats:
    """Every other person who left in a period counts only to the end of the one before."""
    order = np.lexsort(
        (sample.weights, sample.design.sum(axis=1), sample.treatment.values, events.time)
    )
    left = (events.status == CENSORED) & (events.time < events.time.max())
    early, time = order[left[order]][::2], events.time.copy()
    time[early] = _period_before(events.time)[early]
    return time


def _period_before(time: Floats) -> Floats:
    """In completed years, the first period is 0."""
    ends, period = np.unique(time, return_inverse=True)
    return np.asarray(np.r_[0 if ends[0] else -1, ends][period], dtype=np.float64)
