"""Cells of an instrument by its treatment that hold only a few people, as non-compliers often are.

The first stage would give such a count back, so it is found without them, and a fixed count is
put in their place.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from core.analyses.effect.disclosure import A_FEW, MIDPOINT, are_few, has_few_on_a_side
from core.analyses.effect.sample import Measure, Sample
from core.analyses.effect.scores import Fit
from core.base import Floats, Mask, Refusal
from core.figures import to_digits

_ERROR = 3
"""Of the fixed count, in people. Its interval then holds that of each count that it stands for."""
_LARGEST_SHARE = 1 / 20
"""Of one person in their group. Here the fixed count may be out by 7.5 percentage points."""


class Strays(NamedTuple):
    """The few people with one treatment, at one level of the instrument."""

    rows: Mask
    pull: float
    """What each of them adds to the first stage."""


def _cells(sample: Sample, instrument: Measure) -> Iterator[tuple[Mask, Mask, int]]:
    """Each cell, its level of the instrument, and which way it moves the first stage."""
    for level in range(len(instrument.levels)):
        group = instrument.values == level
        for taken, arm in enumerate(sample.arms):
            yield group & arm, group, 1 if taken == level else -1


def hides_treatment(sample: Sample, instrument: Measure) -> bool:
    """Whether the figures by treatment, less those by instrument, would describe a few people."""
    cells = (cell for cell, _, _ in _cells(sample, instrument))
    return any(are_few(sample, cell) or has_few_on_a_side(sample, cell) for cell in cells)


def find_strays(sample: Sample, instrument: Measure) -> list[Strays]:
    found = []
    for cell, group, sign in _cells(sample, instrument):
        if not are_few(sample, cell):
            continue
        own, usual = (sample.weights[rows].sum() / sample.people(rows) for rows in (cell, group))
        # In full, a share could be known as one person's own weight.
        share = to_digits(own / usual, 1) / sample.people(group)
        if share > _LARGEST_SHARE or are_few(sample, group & ~cell):
            raise too_large_a_part(sample, instrument)
        found.append(Strays(cell, sign * share))
    return found


def too_large_a_part(sample: Sample, instrument: Measure) -> Refusal:
    return Refusal(
        "too_few_rows",
        f"Too few rows: in a level of {instrument.name!r}, only {A_FEW} people have one of the "
        f"levels of {sample.treatment.name!r}, and they are too large a part of it for their count "
        "to be withheld. Use more people; or if an offer of treatment was assigned at random, ask "
        "for its own effect, with `randomised`.",
        column=instrument.name,
    )


def treatment_without(sample: Sample, strays: list[Strays]) -> Floats:
    """As if they had done as the rest of their group did."""
    taken = sample.treatment.values
    return np.where(np.any([each.rows for each in strays], axis=0), 1 - taken, taken)


def with_fixed_count(first_stage: Fit, strays: list[Strays]) -> Fit:
    """From the first stage of `treatment_without`."""
    pulls = [each.pull for each in strays]
    error = math.hypot(first_stage.allowance, _ERROR * math.hypot(*pulls))
    widened = replace(first_stage, allowance=math.copysign(error, first_stage.allowance))
    return widened + MIDPOINT * sum(pulls)
