"""Counts of one to four people in an arm, which a result neither shows nor gives away.

A trial's event counts are its finding, and stay. Elsewhere the count is withheld, and since a risk
would give it back, every figure is made to hold for each count that it might be.
"""

from collections.abc import Iterable

import numpy as np

from core.analyses.effect.figures import Count
from core.analyses.effect.proportions import Proportion
from core.analyses.effect.sample import COMPETING, EVENT, Measure, Sample
from core.base import SMALLEST_GROUP, Floats, Ints, Mask, Refusal
from core.figures import to_digits

_FEW = range(1, SMALLEST_GROUP)

A_FEW = f"{_FEW[0]} to {_FEW[-1]}"
MIDPOINT = (_FEW[0] + _FEW[-1]) / 2
COARSE_DEGREES = 2 * MIDPOINT
"""Satterthwaite's are two for each of a few events."""

_SMALLEST_ARM = 2 * _FEW[-1] + 1
"""In a smaller arm, to say which side has only a few would narrow the count down."""
_HIGHEST_RISK = 0.99
_MOST_STRAY_ROWS, _MOST_STRAY_SHARE = 20, 0.1
"""Of an arm. More gaps may be those of a few sites, and to leave them out could bias the effect."""


def are_few(sample: Sample, rows: Mask) -> bool:
    return sample.people(rows) in _FEW


def _is_withheld(sample: Sample, cell: Mask) -> bool:
    return not sample.randomised and are_few(sample, cell)


def has_few_on_a_side(sample: Sample, rows: Mask) -> bool:
    """Whether only a few people have the event, or lack it, in however many rows."""
    sides = _sides(sample, rows).values()
    return bool(sample.outcome.levels) and any(_is_withheld(sample, side) for side in sides)


def small_side(sample: Sample, rows: Mask) -> Count | None:
    """The side whose count is withheld and taken as `MIDPOINT`, which only a few rows can be."""
    if not has_few_on_a_side(sample, rows):
        return None
    return next((side for side, cell in _sides(sample, rows).items() if cell.sum() in _FEW), None)


def cannot_be_shown(sample: Sample, rows: Mask) -> bool:
    """A few subjects with many events may be sites, whose risk no fixed count could stand for."""
    return has_few_on_a_side(sample, rows) and not small_side(sample, rows)


def _sides(sample: Sample, rows: Mask) -> dict[Count, Mask]:
    outcome = sample.outcome.values
    return {"events": rows & (outcome == 1), "non_events": rows & (outcome == 0)}


def withheld_counts(sample: Sample, rows: Mask) -> tuple[Count, ...]:
    counts = [side] if (side := small_side(sample, rows)) else []
    if sample.events and _is_withheld(sample, rows & sample.events.by_horizon(COMPETING)):
        counts.append("competing_events")
    return tuple(counts)


def hides_hazard(sample: Sample, rows: Mask) -> bool:
    """A hazard ratio's error gives back the events of all follow-up, if they are few."""
    events = sample.events
    return events is not None and _is_withheld(sample, rows & (events.status == EVENT))


def possible_risks(sample: Sample, rows: Mask, found: Proportion) -> list[Proportion]:
    """An arm's risk as it was found, or else as it would be with each count that is withheld."""
    if (side := small_side(sample, rows)) is None:
        return [found]
    each, size = 1 / found.size, found.size
    if not sample.is_simple:
        rarer = found.risk if side == "events" else 1 - found.risk
        share = rarer / int(_sides(sample, rows)[side].sum())
        # In full, a share could be known as one person's own weight.
        each, size = (to_digits(figure, 2) for figure in (share, size))
    shares = (min(count * each, _HIGHEST_RISK) for count in _FEW)
    return [Proportion(share if side == "events" else 1 - share, size) for share in shares]


def stray_gaps(missing: Mask, arms: Floats, people: Ints) -> Mask:
    """The rows without an outcome, in each arm where only a few people have any.

    They are left out, in a trial too, since a risk and its events would give their number back.
    """

    def are_stray(arm: Mask) -> bool:
        gaps, most = people[missing & arm], min(_MOST_STRAY_ROWS, _MOST_STRAY_SHARE * arm.sum())
        return len(np.unique(gaps)) in _FEW and (len(gaps) in _FEW or len(gaps) <= most)

    return missing & np.isin(arms, [arm for arm in np.unique(arms) if are_stray(arms == arm)])


def check_arms_can_be_shown(sample: Sample) -> None:
    for arm in sample.arms:
        if cannot_be_shown(sample, arm):
            raise Refusal(
                "too_few_rows",
                f"Too few rows: in a level of {sample.treatment.name!r}, only {A_FEW} subjects "
                "have the event, or lack it. Its risk would single them out, and an interval from "
                "so few would not hold. Use more subjects, name two other levels as `treated` and "
                "`reference`, or set `randomised` if this is a trial.",
                column=sample.treatment.name,
            )
        if small_side(sample, arm) and (arm & sample.observed).sum() < _SMALLEST_ARM:
            raise Refusal(
                "too_few_rows",
                f"Too few rows: a level of {sample.treatment.name!r} has under {_SMALLEST_ARM} "
                "people with an outcome, and outside a trial its risk would single some of them "
                "out. Use more rows, or name two larger levels as `treated` and `reference`.",
                column=sample.treatment.name,
            )


def check_groups_can_be_shown(sample: Sample, measures: Iterable[Measure]) -> None:
    """For an instrument or the front door, whose intervals would not hold with so few anyway."""
    for measure in measures:
        groups = (measure.values == code for code in range(len(measure.levels)))
        if any(has_few_on_a_side(sample, group) for group in groups):
            raise Refusal(
                "too_few_rows",
                f"Too few rows: in a level of {measure.name!r}, only {A_FEW} people have the "
                "event, or lack it. That is too few for an effect by an instrument or the front "
                "door. Use more rows; or if an offer of treatment was assigned at random, ask for "
                "its own effect, with `randomised`.",
                column=measure.name,
            )
