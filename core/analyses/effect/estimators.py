"""Doubly robust estimates of an effect, after Chernozhukov and others (2018).

Each is right if either its model of the outcome or its model of the treatment is.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from core.analyses.effect.figures import Estimand
from core.analyses.effect.learners import Family
from core.analyses.effect.nuisance import cross_fit, partialled_slope
from core.analyses.effect.remainder import Remainder
from core.analyses.effect.sample import Sample
from core.analyses.effect.scores import Fit, solve
from core.analyses.effect.terms import Term
from core.analyses.effect.weighting import Weighting, response_weights, weigh
from core.base import Floats, Refusal

_MIN_FREE_SHARE = 0.02


@dataclass(frozen=True)
class Findings:
    """What one sample shows, in standardised units. Time is a share of the horizon."""

    effects: tuple[Fit, ...]
    """Each arm against the reference, or a dose's slope."""
    bias_scale: float
    """The first effect's bias from a hidden confounder is at most this, times its strength."""
    means: tuple[Fit, ...] = ()
    weighting: Weighting | None = None
    dose_curve: tuple[Fit, ...] = ()
    times_lost: tuple[Fit, ...] = ()
    """In each arm, or for each unit of a dose."""
    incidence: tuple[tuple[Fit, ...], ...] = ()
    log_hazard_ratios: tuple[Fit, ...] = ()


def average_effect(sample: Sample) -> Fit:
    """The effect in everyone of a two-level treatment, or the slope of a dose."""
    if sample.treatment.levels:
        return compare_arms(sample, "ate").effects[0]
    return PartiallyLinear(sample).slope(sample.outcome.values).effects[0]


def compare_arms(sample: Sample, estimand: Estimand) -> Findings:
    weighting, _ = weigh(sample, estimand)
    outcome, arms = sample.outcome.values, range(len(sample.arms))
    if sample.is_adjusted:
        family: Family = "binomial" if sample.outcome.levels else "gaussian"
        predict = cross_fit(sample, outcome, family=family, given=sample.exposures)
        predictions = np.array([predict(sample.exposures_at(arm)) for arm in arms])
        missed = predict.remainder(sample)
    else:
        seen = sample.arms & sample.observed
        means = [np.average(outcome[rows], weights=sample.weights[rows]) for rows in seen]
        predictions, missed = np.outer(means, np.ones(len(outcome))), None
    residuals = np.nan_to_num(outcome - (predictions * sample.arms).sum(axis=0))
    weighting = replace(weighting, weights=weighting.weights * response_weights(sample))
    return contrast_arms(sample, weighting, predictions, residuals, missed)


def contrast_arms(
    sample: Sample,
    weighting: Weighting,
    predictions: Floats,
    residuals: Floats,
    missed: Remainder | None,
) -> Findings:
    means = aipw(sample, weighting, predictions, residuals, missed)
    reference, treated = _normalised(sample, weighting)[:2] / sample.average(weighting.population)
    noise = sample.average(residuals**2) / sample.average(sample.observed)
    scale = math.sqrt(noise * sample.average((treated - reference) ** 2))
    return Findings(tuple(mean - means[0] for mean in means[1:]), scale, means, weighting)


def aipw(
    sample: Sample,
    weighting: Weighting,
    predictions: Floats,
    residuals: Floats,
    missed: Remainder | None,
) -> tuple[Fit, ...]:
    """Each arm's mean, by augmented inverse probability weighting.

    `predictions` has a row for each arm, and `residuals` are from each row's own arm. A mean is
    corrected for how far its arm differs from the population in what the outcome's model `missed`.
    """
    by_arm = zip(predictions, _normalised(sample, weighting), strict=True)
    if not sample.is_adjusted:
        return tuple(solve(sample, own * (mean + residuals), own) for mean, own in by_arm)
    population = weighting.population
    fits = []
    for (mean, own), arm in zip(by_arm, sample.arms, strict=True):
        fit = solve(sample, population * mean + own * residuals, population)
        if missed:
            slope, size = _slope_of_link(sample, mean), sample.average(population)
            imbalance, crude = own - population, arm * size / sample.average(arm) - population
            fit += missed.correction(imbalance * slope / size, crude * slope / size)
        fits.append(fit)
    return tuple(fits)


def _slope_of_link(sample: Sample, mean: Floats) -> Floats | float:
    """How fast a prediction changes with the log hazard or the log odds."""
    if sample.events:
        return np.asarray(special.entr(np.clip(1 - mean, 0, 1)))
    return mean * (1 - mean) if sample.outcome.levels else 1.0


def _normalised(sample: Sample, weighting: Weighting) -> Floats:
    """Each arm's weights, scaled so that it is as large as the population (Hájek)."""
    weights = sample.arms * weighting.weights
    return np.asarray(
        weights * (weighting.population @ sample.weights / (weights @ sample.weights))[:, None]
    )


class PartiallyLinear:
    """Robinson's model of a dose. Where the true slope varies, it gives a weighted average."""

    def __init__(self, sample: Sample) -> None:
        self._sample, dose = sample, sample.treatment.values
        self.response = response_weights(sample)
        self.terms: list[Term] = []
        self.expected_dose = np.full(len(dose), sample.average(dose))
        if sample.is_adjusted:
            model = cross_fit(sample, dose)
            self.expected_dose, self.terms = model(), model.learner.terms_
        self._free = dose - self.expected_dose
        spread = sample.average(sample.centred(dose) ** 2)
        if sample.average(self._free**2) < _MIN_FREE_SHARE * spread and not sample.is_redrawn:
            raise Refusal(
                "no_overlap",
                "The treatment's values do not overlap: the covariates all but decide it, so rows "
                "that are alike in them do not differ in treatment. Leave out a covariate that "
                "restates it.",
                column=sample.treatment.name,
                estimands=[],
            )

    def slope(self, outcome: Floats) -> Findings:
        sample, dose = self._sample, self._sample.treatment.values
        weights = self.response * self._free
        information = weights * self._free
        # Errors in the dose's model shrink the first slope. A second step removes that.
        first = 0.0
        if sample.is_adjusted:
            left = np.nan_to_num(outcome - cross_fit(sample, outcome)())
            first = solve(sample, weights * left, information).estimate
        rest = outcome - first * dose
        step, left = partialled_slope(sample, rest, dose, self._free, self.response)
        noise = sample.average(self.response * (left - step.estimate * self._free) ** 2)
        return Findings((step + first,), math.sqrt(noise / sample.average(information)))
