"""A few people who were lost to follow-up, whose number exact figures would give back.

A search over the ways in which they could have left finds the one that fits all of a Kaplan–Meier
risk's digits. So such figures keep only the digits that a paper prints.
"""

import numpy as np

from core.analyses.effect.proportions import Proportion
from core.analyses.effect.sample import CENSORED, Sample
from core.analyses.effect.scores import Fit
from core.base import SMALLEST_GROUP, Mask

_FEW = range(1, SMALLEST_GROUP + 1)
"""Five too, or a risk that fewer than four could not explain would fix the count."""

A_FEW_LOST = f"{_FEW[0]} to {_FEW[-1]}"
TAKEN_AS = (_FEW[0] + _FEW[-1]) // 2
_PARTS = 1000


def few_lost(sample: Sample, rows: Mask, before: float | None = None) -> int:
    """How many left without an event before this time or the horizon, if they are few. Else 0."""
    if (events := sample.events) is None:
        return 0
    left = events.time < (events.horizon if before is None else before)
    count = sample.people(rows & left & (events.status == CENSORED))
    return count if count in _FEW else 0


def any_arm_lost_few(sample: Sample) -> bool:
    return any(few_lost(sample, arm) for arm in sample.arms)


def rounded_risk(found: Proportion, people: int) -> Proportion:
    """To three decimals, or to half a person where that is finer."""
    parts = max(_PARTS, 2 * people)
    risk = round(found.risk * parts) / parts
    return Proportion(risk if 0 < risk < 1 else found.risk, max(round(found.size), 1))


def as_shown(sample: Sample, fit: Fit) -> Fit:
    """Five digits of a mean time or a hazard ratio follow the unknown times of the events."""
    if not any_arm_lost_few(sample):
        return fit
    error = np.array([[to_digits(fit.standard_error, 3)]])
    return Fit(to_digits(fit.estimate, 5), error, known_degrees=to_digits(fit.degrees, 1))


def to_digits(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")
