"""What an instrument and the front door share: they find an effect despite a hidden confounder."""

from dataclasses import dataclass

import numpy as np

from core.analyses.effect.figures import Contrast, Estimate
from core.analyses.effect.learners import Family
from core.analyses.effect.nuisance import cross_fit
from core.analyses.effect.quoting import TOO_WEAK, quoted
from core.analyses.effect.sample import Sample
from core.analyses.effect.strategy import InstrumentStrength, Unbounded
from core.analyses.effect.weighting import chance_of_an_outcome
from core.base import Floats
from core.results import DataWarning


@dataclass(frozen=True)
class Indirect:
    """An effect in the user's units, and what to say of it."""

    effect: Estimate | Unbounded
    lead: str
    """What a summary says before the estimate, such as `Traced through tar`."""
    sentences: tuple[str, ...]
    assumptions: tuple[str, ...]
    methods: tuple[str, ...]
    warnings: tuple[DataWarning, ...] = ()
    instrument: InstrumentStrength | None = None

    def summary(self, contrast: Contrast, unadjusted: Estimate | None) -> str:
        if isinstance(self.effect, Unbounded):
            lead = f"{TOO_WEAK.capitalize()} to {contrast.description}."
            return " ".join([lead, "The 95% interval has no ends.", *self.sentences])
        lead = f"{self.lead}, {contrast.description}, is {quoted(self.effect, contrast)}."
        beside = [f"Unadjusted, it is {quoted(unadjusted, contrast)}."] if unadjusted else []
        return " ".join([lead, *beside, *self.sentences])


def filled_outcome(sample: Sample, beside: Floats) -> Floats:
    """A doubly robust stand-in for an outcome with gaps, which has the same conditional mean.

    Drop-out may depend on the covariates, the treatment taken and the columns `beside` them.
    """
    outcome, observed = sample.outcome.values, sample.observed
    if observed.all():
        return outcome
    given = np.column_stack([sample.exposures, beside])
    expected = cross_fit(sample, outcome, given=given)()
    chance = chance_of_an_outcome(sample, given)
    return np.asarray(expected + np.nan_to_num(outcome - expected) / chance)


def unexplained(sample: Sample, target: Floats, given: Floats | None = None) -> Floats:
    """What is left of a target after its regression on the covariates and `given`."""
    if given is None and not sample.is_adjusted:
        return sample.centred(target)
    return np.asarray(target - cross_fit(sample, target, family=family_of(target), given=given)())


def family_of(target: Floats) -> Family:
    return "binomial" if np.isin(target, (0, 1)).all() else "gaussian"


def variance(sample: Sample, values: Floats) -> float:
    return sample.average(sample.centred(values) ** 2)
