"""Cox's regression, with Efron's rule for ties and Lin and Wei's robust error."""

import numpy as np

from core.analyses.effect.remainder import Remainder
from core.analyses.effect.sample import Sample
from core.analyses.effect.scores import Fit
from core.analyses.effect.terms import gram
from core.base import Floats, Mask

_PENALTY = 1 / 9
_COLUMNS_AT_ONCE = 16


def log_hazard_ratios(
    sample: Sample, time: Floats, event: Mask, covariates: Floats, missed: Remainder | None
) -> tuple[Fit, ...]:
    """The exposures' coefficients. The covariates' are lightly penalised, to keep them finite."""
    exposures, order = sample.exposures, np.argsort(-time, kind="stable")
    columns = np.hstack([exposures[order], covariates[order]])
    columns -= columns.mean(axis=0)
    risk_sets = _RiskSets(time[order], event[order], sample.information_weights[order], columns)
    penalty = np.r_[np.full(exposures.shape[1], 1e-8), np.full(covariates.shape[1], _PENALTY)]

    def objective(coefficients: Floats) -> float:
        return risk_sets.log_likelihood(coefficients) - float(penalty @ coefficients**2) / 2

    coefficients = np.zeros(len(penalty))
    for _ in range(50):
        gradient, information = risk_sets.derivatives(coefficients)
        gradient -= penalty * coefficients
        covariance = np.linalg.inv(information + np.diag(penalty))
        step, before = covariance @ gradient, objective(coefficients)
        if step @ gradient < 1e-8:
            break
        steps = (step / 2**halvings for halvings in range(30))
        coefficients += next((s for s in steps if objective(coefficients + s) > before), 0)

    fits, spread = [], exposures - np.average(exposures, axis=0, weights=sample.weights)
    crude = spread @ np.linalg.inv(gram(spread, sample.weights / sample.weights.sum()))
    # The robust error runs low where the coefficients are many beside the events.
    inflation = np.sqrt(event.sum() / max(event.sum() - len(penalty), event.sum() / 2))
    for index in range(exposures.shape[1]):
        residuals, imbalance = np.empty((2, len(time)))
        residuals[order], imbalance[order] = risk_sets.pulls(coefficients, covariance[index])
        influence = np.bincount(
            sample.clusters, residuals * sample.information_weights, minlength=sample.cluster_count
        )
        fit = Fit(float(coefficients[index]), inflation * influence[None])
        if missed:
            fit += missed.correction(imbalance * sample.information_weights.sum(), crude[:, index])
        fits.append(fit)
    return tuple(fits)


class _RiskSets:
    """Rows from the latest time to the earliest, so that each risk set is a run from the top."""

    def __init__(self, time: Floats, event: Mask, weights: Floats, columns: Floats) -> None:
        self._columns, self._weights, self._events = columns, weights, np.flatnonzero(event)
        _, self._starts, self._tie, sizes = np.unique_all(-time[event])
        self._ends = np.searchsorted(-time, -time[event], side="right") - 1
        self._first_event = np.searchsorted(-time[event], -time)
        self._sizes = sizes[self._tie]
        # Tied events leave the risk set in an unknown order, so each sees a share of them gone.
        self._gone = (np.arange(len(self._events)) - self._starts[self._tie]) / self._sizes
        self._event_weights = self._tied(weights[event]) / self._sizes

    def log_likelihood(self, coefficients: Floats) -> float:
        risks = self._weights * self._relative_risks(coefficients)
        linear = self._columns[self._events] @ coefficients
        logs = np.log(self._at_risk(risks[:, None])[:, 0])
        return float(self._weights[self._events] @ linear - self._event_weights @ logs)

    def derivatives(self, coefficients: Floats) -> tuple[Floats, Floats]:
        risks = self._weights * self._relative_risks(coefficients)
        totals = self._at_risk(risks[:, None])
        means = np.empty((len(totals), len(coefficients)))
        for start in range(0, len(coefficients), _COLUMNS_AT_ONCE):
            some = slice(start, start + _COLUMNS_AT_ONCE)
            means[:, some] = self._at_risk(risks[:, None] * self._columns[:, some]) / totals
        expected = risks * self._while_at_risk(self._event_weights / totals[:, 0])
        gradient = self._weights[self._events] @ self._columns[self._events]
        information = gram(self._columns, expected) - gram(means, self._event_weights)
        return gradient - expected @ self._columns, information

    def pulls(self, coefficients: Floats, direction: Floats) -> tuple[Floats, Floats]:
        """Each row's score residual, and how far that would rise with its log hazard."""
        relative, values = self._relative_risks(coefficients), self._columns @ direction
        risks = self._weights * relative
        totals, sums = self._at_risk(np.column_stack([risks, risks * values])).T
        hazards, means = self._event_weights / totals, sums / totals
        expected = values * self._while_at_risk(hazards) - self._while_at_risk(hazards * means)
        residuals = -relative * expected
        residuals[self._events] += values[self._events] - self._tied(means) / self._sizes
        return residuals, relative * expected

    def _relative_risks(self, coefficients: Floats) -> Floats:
        return np.exp(np.clip(self._columns @ coefficients, -200, 200))

    def _tied(self, values: Floats) -> Floats:
        """For each event, the sum over the events at its time."""
        return np.asarray(np.add.reduceat(values, self._starts)[self._tie])

    def _at_risk(self, values: Floats) -> Floats:
        """For each event, the sum over the rows at risk."""
        gone = self._gone[:, None] * self._tied(values[self._events])
        return np.asarray(values.cumsum(axis=0)[self._ends] - gone)

    def _while_at_risk(self, values: Floats) -> Floats:
        """For each row, the sum over the events at which it was at risk."""
        sums = np.r_[values[::-1].cumsum()[::-1], 0][self._first_event]
        sums[self._events] -= self._tied(self._gone * values)
        return np.asarray(sums)
