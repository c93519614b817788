"""Counts of one to four people in an arm, which a result neither shows nor gives away.

A trial's event counts are its finding, and stay. Elsewhere the count is withheld, and since a risk
would give it back, every figure is made to hold for each count that it might be.
"""

from collections.abc import Iterable

import numpy as np

from core.analyses.effect.figures import Count
from core.analyses.effect.proportions import Proportion
from core.analyses.effect.sample import COMPETING, EVENT, Measure, Sample
from core.base import SMALLEST_GROUP, Floats, Mask, Refusal

_FEW = range(1, SMALLEST_GROUP)

A_FEW = f"{_FEW[0]} to {_FEW[-1]}"
MIDPOINT = (_FEW[0] + _FEW[-1]) / 2
COARSE_DEGREES = 2 * MIDPOINT
"""Satterthwaite's are two for each of a few events."""

_SMALLEST_ARM = 2 * _FEW[-1] + 1
"""In a smaller arm, to say which side has only a few would narrow the count down."""
_HIGHEST_RISK = 0.99


def are_few(sample: Sample, rows: Mask) -> bool:
    return sample.people(rows) in _FEW


def _is_withheld(sample: Sample, cell: Mask) -> bool:
    """Rows are counted, since a subject may be a site, and no result says whose they are."""
    return not sample.randomised and int(cell.sum()) in _FEW


def small_side(sample: Sample, rows: Mask) -> Count | None:
    """Whether those of the rows with the event, or those without it, are too few to be counted."""
    if not sample.outcome.levels:
        return None
    sides = _sides(sample, rows)
    return next((side for side in sides if _is_withheld(sample, sides[side])), None)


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
        each, size = (float(f"{figure:.2g}") for figure in (share, size))
    shares = (min(count * each, _HIGHEST_RISK) for count in _FEW)
    return [Proportion(share if side == "events" else 1 - share, size) for share in shares]


def stray_gaps(missing: Mask, arms: Floats) -> Mask:
    """The rows without an outcome, in each arm that has only a few.

    They are left out, in a trial too, since a risk and its events would give their number back.
    """
    few = [arm for arm in np.unique(arms) if (missing & (arms == arm)).sum() in _FEW]
    return missing & np.isin(arms, few)


def check_arms_can_be_shown(sample: Sample) -> None:
    for arm in sample.arms:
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
        if any(small_side(sample, measure.values == code) for code in range(len(measure.levels))):
            raise Refusal(
                "too_few_rows",
                f"Too few rows: in a level of {measure.name!r}, only {A_FEW} people have the "
                "event, or lack it. That is too few for an effect by an instrument or the front "
                "door. Use more rows; or if an offer of treatment was assigned at random, ask for "
                "its own effect, with `randomised`.",
                column=measure.name,
            )
