"""The base of every estimator: an estimate and its error, from a score for each row."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy import special

from core.analyses.effect.figures import Estimate
from core.analyses.effect.sample import Sample
from core.base import Floats


@dataclass(frozen=True)
class Fit:
    """An estimate with each person's share of its error, so that fits can be combined."""

    estimate: float
    influence: Floats
    """A row for each imputation, and a column for each person."""
    deviations: Floats = field(default_factory=lambda: np.zeros(1))
    """How far each imputation's estimate lies from their mean."""
    known_degrees: float | None = None
    allowance: float = 0.0
    """The size and sign of the bias that the models may leave. It counts as a further error."""

    def __add__(self, other: "Fit | float") -> "Fit":
        if not isinstance(other, Fit):
            return replace(self, estimate=self.estimate + other)
        return Fit(
            self.estimate + other.estimate,
            self.influence + other.influence,
            self.deviations + other.deviations,
            allowance=self.allowance + other.allowance,
        )

    def __mul__(self, factor: float) -> "Fit":
        parts = (factor * self.influence, factor * self.deviations)
        return Fit(factor * self.estimate, *parts, self.known_degrees, factor * self.allowance)

    def __sub__(self, other: "Fit") -> "Fit":
        return self + other * -1

    def __truediv__(self, other: "Fit") -> "Fit":
        ratio = self.estimate / other.estimate
        return (self - other * ratio) * (1 / other.estimate) + ratio

    def covariance(self, other: "Fit") -> float:
        """Within and between imputations, by Rubin's rules, and from the allowances."""
        return sum(self._covariances(other)) + self.allowance * other.allowance

    def _covariances(self, other: "Fit") -> tuple[float, float]:
        count = len(self.deviations)
        between = float(self.deviations @ other.deviations) / max(count - 1, 1)
        return float(np.vdot(self.influence, other.influence)) / count, (1 + 1 / count) * between

    @property
    def standard_error(self) -> float:
        return math.sqrt(self.covariance(self))

    @property
    def degrees(self) -> float:
        """Satterthwaite's degrees of freedom, which are few where few people carry the error."""
        if self.known_degrees:
            return self.known_degrees
        within, between = self._covariances(self)
        if not within:
            return math.inf
        shares = (self.influence**2).mean(axis=0) / within
        people = int(np.count_nonzero(shares))
        degrees = max(min(people - 2, 2 / float(shares @ shares)), 1)
        ratio = between / within
        return (1 + ratio) ** 2 / (1 / degrees + ratio**2 / max(len(self.deviations) - 1, 1))

    @property
    def half_width(self) -> float:
        return critical_value(self.degrees) * self.standard_error

    @property
    def interval(self) -> tuple[float, float]:
        half_width = self.half_width
        return self.estimate - half_width, self.estimate + half_width

    @property
    def p_value(self) -> float:
        if not (error := self.standard_error):
            return float(not self.estimate)
        return two_sided(self.estimate / error, self.degrees)

    def alone(self) -> "Fit":
        """The same estimate and error in little memory. It can be pooled, but not combined."""
        return Fit(self.estimate, np.array([[self.standard_error]]), known_degrees=self.degrees)

    def reported(self) -> Estimate:
        return Estimate(
            estimate=self.estimate,
            interval=self.interval,
            standard_error=self.standard_error,
            p_value=self.p_value,
        )


def solve(sample: Sample, numerator: Floats, denominator: Floats | float = 1.0) -> Fit:
    """The root of the linear score `numerator − θ denominator`, weighted and clustered."""
    top, bottom = (sample.by_person(part) for part in (numerator, denominator))
    estimate = float(top.sum() / bottom.sum())
    # A person pulls the estimate towards them, which hides part of their error (HC2).
    leverage = np.clip(bottom / bottom.sum(), 0, 0.9)
    influence = (top - estimate * bottom) / bottom.sum() / np.sqrt(1 - leverage)
    return Fit(estimate, influence[None])


def rubins_rules(fits: Sequence[Fit]) -> Fit:
    """One fit from those of several imputations."""
    estimates = np.array([fit.estimate for fit in fits])
    mean = float(estimates.mean())
    influence = np.vstack([fit.influence for fit in fits])
    allowance = float(np.mean([fit.allowance for fit in fits]))
    return Fit(mean, influence, estimates - mean, fits[0].known_degrees, allowance)


def critical_value(degrees: float) -> float:
    """Of a 95% interval."""
    return float(special.stdtrit(degrees, 0.975))


def two_sided(statistic: float, degrees: float) -> float:
    return float(2 * special.stdtr(degrees, -abs(statistic)))
