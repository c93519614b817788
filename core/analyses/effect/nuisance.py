"""Cross-fitting: each row is predicted by a model that was fitted without its person.

With a fold for each person there is no random split, so no estimate hangs on the seed.
"""

from dataclasses import dataclass

import numpy as np

from core.analyses.effect.learners import AdaptiveRegression, Family
from core.analyses.effect.remainder import Remainder
from core.analyses.effect.sample import Sample
from core.analyses.effect.scores import Fit, solve
from core.base import Floats, Ints


@dataclass(frozen=True)
class CrossFitted:
    learner: AdaptiveRegression
    design: Floats
    given: Floats
    clusters: Ints
    coefficients: Floats
    centre: float = 0.0
    unit: float = 1.0

    @classmethod
    def of(
        cls,
        learner: AdaptiveRegression,
        sample: Sample,
        given: Floats,
        centre: float = 0.0,
        unit: float = 1.0,
    ) -> "CrossFitted":
        """From a learner that was fitted to `given` beside the sample's design."""
        columns = predictors(given, sample.design)
        coefficients = learner.coefficients_without(columns, sample.clusters)
        return cls(learner, sample.design, given, sample.clusters, coefficients, centre, unit)

    def remainder(self, sample: Sample, effect: Floats | None = None) -> Remainder | None:
        """What the learner missed, apart from an `effect` on its linear predictor.

        None in a trial, where nothing can confound.
        """
        if sample.randomised:
            return None
        fit = self.learner.fitted_to(predictors(self.given, self.design))
        if effect is not None:
            fit = fit._replace(left=fit.left.without(-effect / self.unit))
        return Remainder(sample, fit, self.learner.leading, self.unit)

    def __call__(self, given: Floats | float | None = None) -> Floats:
        """Each row's prediction, as it was or had it had other values of the given predictors."""
        instead = self.given if given is None else _as_columns(given)
        columns = predictors(np.broadcast_to(instead, self.given.shape), self.design)
        return self.centre + self.unit * self.learner.predict_with(
            columns, self.coefficients, self.clusters
        )


def cross_fit(
    sample: Sample, target: Floats, *, family: Family = "gaussian", given: Floats | None = None
) -> CrossFitted:
    """Regress the target on the covariates and the `given` columns, skipping its gaps."""
    given = np.empty((len(target), 0)) if given is None else _as_columns(given)
    known = ~np.isnan(target)
    centre, unit = 0.0, 1.0
    if family == "gaussian":
        centre, unit = float(target[known].mean()), float(target[known].std()) or 1.0
    learner = AdaptiveRegression(family, leading=given.shape[1])
    learner.fit(
        predictors(given, sample.design),
        np.where(known, (target - centre) / unit, 0),
        sample_weight=sample.information_weights * known,
        groups=sample.clusters,
    )
    return CrossFitted.of(learner, sample, given, centre, unit)


def partialled_slope(
    sample: Sample,
    target: Floats,
    exposure: Floats,
    free: Floats,
    weights: Floats | float = 1.0,
    family: Family = "gaussian",
) -> tuple[Fit, Floats]:
    """A target's slope on `free`, the part of an exposure that the covariates leave.

    Also gives what they leave of the target.
    """
    known, information = ~np.isnan(target), weights * free**2
    if not sample.is_adjusted:
        left = np.nan_to_num(target - np.average(target[known], weights=sample.weights[known]))
        return solve(sample, weights * free * left, information), left
    model = cross_fit(sample, target, family=family)
    expected = model()
    left = np.nan_to_num(target - expected)
    fit = solve(sample, weights * free * left, information)
    slope = expected * (1 - expected) if family == "binomial" else 1
    if remainder := model.remainder(sample, fit.estimate * free / slope):
        correction = remainder.correction(weights * free * slope, sample.centred(exposure) * slope)
        fit += correction * (1 / sample.average(information))
    return fit, left


def predictors(given: Floats, design: Floats) -> Floats:
    return np.asfortranarray(np.hstack([given, design])) if given.shape[1] else design


def _as_columns(values: Floats | float) -> Floats:
    return np.reshape(values, (-1, 1)) if np.ndim(values) < 2 else np.asarray(values)
