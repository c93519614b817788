"""Cross-fitting: each row is predicted by a model that was fitted without its person.

With a fold for each person there is no random split, so no estimate hangs on the seed.
"""

from dataclasses import dataclass

import numpy as np

from core.analyses.effect.learners import AdaptiveRegression, Family
from core.analyses.effect.sample import Sample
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

    def missed(self, exposures: Floats) -> Floats:
        """The learner's stand-in for what it missed, in the target's units or on its link."""
        return self.unit * self.learner.missed(
            predictors(self.given, self.design), _as_columns(exposures)
        )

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


def residuals_of(
    sample: Sample, target: Floats, exposure: Floats, *, family: Family = "gaussian"
) -> tuple[Floats, Floats]:
    """What the covariates leave of a target, and a stand-in for the part that may confound."""
    if not sample.is_adjusted:
        known = ~np.isnan(target)
        mean = np.average(target[known], weights=sample.weights[known])
        return target - mean, np.zeros(len(target))
    model = cross_fit(sample, target, family=family)
    expected = model()
    slope = expected * (1 - expected) if family == "binomial" else 1
    return target - expected, model.missed(exposure) * slope


def predictors(given: Floats, design: Floats) -> Floats:
    return np.asfortranarray(np.hstack([given, design])) if given.shape[1] else design


def _as_columns(values: Floats | float) -> Floats:
    return np.reshape(values, (-1, 1)) if np.ndim(values) < 2 else np.asarray(values)
