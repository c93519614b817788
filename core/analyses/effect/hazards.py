"""Proportional hazards over a grid of times, with a baseline for each arm."""

from dataclasses import dataclass

import numpy as np

from core.analyses.effect.learners import AdaptiveRegression
from core.analyses.effect.nuisance import CrossFitted, predictors
from core.analyses.effect.remainder import Remainder
from core.analyses.effect.sample import Sample
from core.analyses.effect.terms import Term, is_in_covariates
from core.base import Floats, Ints, Mask

_PASSES = 3


@dataclass(frozen=True)
class Hazard:
    """The chance that something happens in each step of time, to those who reach it."""

    log_escapes: Floats
    """For each arm and step, the log chance that it does not, at a relative risk of one."""
    relative_risks: Floats
    """For each arm and row. A dose counts as one arm."""
    terms: list[Term]
    """Those in the covariates alone, by their columns in the design."""
    missed: Remainder | None
    """What the log relative risks lack. Only the outcome's hazard has it."""

    def chances(self, arm: int, rows: slice | Ints) -> Floats:
        return np.asarray(-np.expm1(self.relative_risks[arm, rows, None] * self.log_escapes[arm]))


def fit_hazard(
    sample: Sample, last: Ints, happened: Mask, steps: int, *, is_outcome: bool = False
) -> Hazard:
    """`last` is the last step at which each row is at risk, or −1.

    Given the baseline, Cox's model is a Poisson regression, so the two are fitted in turn.
    """
    arms = strata(sample)
    weights, count = sample.information_weights, int(arms.max()) + 1

    def totals(values: Floats) -> Floats:
        """By arm and last step."""
        sums = np.bincount(arms * (steps + 1) + last + 1, values, count * (steps + 1))
        return np.asarray(sums.reshape(count, -1)[:, 1:])

    def at_risk(values: Floats) -> Floats:
        return np.asarray(np.maximum(totals(values)[:, ::-1].cumsum(axis=1)[:, ::-1], 1e-300))

    events = totals(weights * happened)
    relative, terms, missed = np.ones((count, len(last))), [], None
    if happened.any() and (sample.is_adjusted or not sample.treatment.levels):
        learner = AdaptiveRegression("poisson", leading=sample.exposures.shape[1], warm_start=True)
        columns, fitted = predictors(sample.exposures, sample.design), relative[0]
        for _ in range(_PASSES):
            baseline = np.pad((events / at_risk(weights * fitted)).cumsum(axis=1), ((0, 0), (1, 0)))
            exposure = baseline[arms, last + 1]
            rate = happened / np.maximum(exposure, 1e-300)
            learner.fit(columns, rate, sample_weight=weights * exposure, groups=sample.clusters)
            fitted = learner.predict(columns)
        predict = CrossFitted.of(learner, sample, sample.exposures)
        terms = [
            tuple(factor._replace(column=factor.column - learner.leading) for factor in term)
            for term in learner.terms_
            if is_in_covariates(term, learner.leading)
        ]
        if is_outcome and sample.is_adjusted:
            missed = predict.remainder(sample)
        relative = np.array(
            [predict(sample.exposures_at(arm)) for arm in range(len(sample.arms))] or [predict()]
        )
    own = relative[arms, np.arange(len(last))]
    # So scaled, equal relative risks give Kaplan and Meier's estimate exactly.
    size = at_risk(weights)
    crude = np.minimum(events / size, 1 - 1e-9)
    return Hazard(np.log1p(-crude) * size / at_risk(weights * own), relative, terms, missed)


def strata(sample: Sample) -> Ints:
    values = sample.treatment.values
    return (values if sample.treatment.levels else np.zeros(len(values))).astype(np.int64)
