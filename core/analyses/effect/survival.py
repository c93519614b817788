"""Effects on the time to an event, with drop-out and competing events.

Each row gets a predicted risk under each arm, and a residual: the sum of its surprises while it was
followed, weighted by the inverse chance of still being followed. That is the efficient influence
function in discrete time (Moore and van der Laan 2009; Benkeser, Carone and Gilbert 2018). Without
covariates it gives Aalen and Johansen's estimate, which is Kaplan and Meier's if nothing competes.
"""

from dataclasses import replace

import numpy as np

from core.analyses.effect.cox import log_hazard_ratios
from core.analyses.effect.dose import dose_curve
from core.analyses.effect.estimators import Findings, PartiallyLinear, aipw, contrast_arms
from core.analyses.effect.figures import Estimand
from core.analyses.effect.hazards import fit_hazard, strata
from core.analyses.effect.sample import COMPETING, EVENT, Events, Sample
from core.analyses.effect.scores import Fit
from core.analyses.effect.terms import Term, chunks, evaluate
from core.analyses.effect.weighting import weigh
from core.base import SMALLEST_GROUP, Floats, Ints, Mask

CURVE_TIMES = np.linspace(0, 1, 21)[1:]
"""As shares of the horizon."""

_STEPS = 100
_LEAST_FOLLOWED = 0.05


def time_to_event(sample: Sample, events: Events, estimand: Estimand, *, full: bool) -> Findings:
    """The risks by the horizon; and if `full`, the curves, time lost and hazard ratios."""
    if sample.treatment.levels:
        weighting, confounding = weigh(sample, estimand)
        model = _RiskModel(sample, events)
        *curve, lost = zip(model.predictions, model.residuals, strict=True)
        found = contrast_arms(sample, weighting, *curve[-1], model.missed)
        if not full:
            return found
        by_time = [[f.alone() for f in aipw(sample, weighting, *at, model.missed)] for at in curve]
        found = replace(
            found,
            incidence=tuple(zip(*by_time, strict=True)),
            times_lost=aipw(sample, weighting, *lost, model.missed),
        )
    else:
        dose = PartiallyLinear(sample)
        model, confounding = _RiskModel(sample, events), dose.terms
        # On average these equal the outcomes that full follow-up would have shown.
        *_, risk, time_lost = model.predictions[:, 0] + model.residuals
        found = dose.slope(risk)
        if not full:
            return found
        found = replace(
            found,
            times_lost=dose.slope(time_lost).effects,
            dose_curve=dose_curve(sample, dose, risk),
        )
    del model  # It is as large as the one that follows.
    return replace(found, log_hazard_ratios=_hazard_ratios(sample, events, confounding))


def _hazard_ratios(sample: Sample, events: Events, terms: list[Term]) -> tuple[Fit, ...]:
    """Over all of follow-up, given the treatment's `terms` and those that predict the event."""
    happened, missed = np.asarray(events.status == EVENT), None
    # An arm without events has no finite ratio, and a dose needs a few.
    fewest = 1 if sample.treatment.levels else SMALLEST_GROUP
    if np.bincount(strata(sample), happened).min() < fewest:
        return ()
    if sample.is_adjusted:
        last, times = _last_steps(events.time / events.time.max(), happened)
        hazard = fit_hazard(sample, last, happened, len(times), is_outcome=True)
        terms, missed = [*terms, *hazard.terms], hazard.missed
    curved = [term for term in dict.fromkeys(terms) if term[1:] or term[0].shape != "line"]
    covariates = np.hstack([sample.design, evaluate(curved, sample.design)])
    return log_hazard_ratios(sample, events.time, happened, covariates, missed)


class _RiskModel:
    """Predictions and residuals for the risk by each of `CURVE_TIMES`, then for the time lost."""

    def __init__(self, sample: Sample, events: Events) -> None:
        time = events.time / events.horizon
        self._event, self._competing = (events.by_horizon(each) for each in (EVENT, COMPETING))
        ended = self._event | self._competing
        self._last, times = _last_steps(time, ended)
        steps = len(times)
        dropped = ~ended & (self._last < steps - 1)
        self._hazards = [
            fit_hazard(sample, self._last, self._event, steps, is_outcome=True),
            fit_hazard(sample, self._last, self._competing, steps),
        ]
        # Drop-out after one step is counted just before the next.
        self._drop_out = fit_hazard(sample, self._last + dropped, dropped, steps)
        self._earliness = np.where(self._event, times[self._last] - time, 0)

        reached = np.searchsorted(times, CURVE_TIMES + 1e-12, side="right") - 1
        self._summaries = np.column_stack(
            [np.arange(steps)[:, None] == reached, np.diff(times, append=1)]
        )
        arms = strata(sample)
        self.predictions = np.empty((self._summaries.shape[1], arms.max() + 1, len(time)))
        self.residuals = np.empty((self._summaries.shape[1], len(time)))
        for chunk in chunks(len(time)):
            rows = np.arange(*chunk.indices(len(time)))
            for arm in range(arms.max() + 1):
                self._fill(arm, rows, own=arms[rows] == arm)

        self.missed = self._hazards[0].missed

    def _fill(self, arm: int, rows: Ints, own: Mask) -> None:
        event, competing = (hazard.chances(arm, rows) for hazard in self._hazards)
        excess = np.maximum((event + competing) / (1 - 1e-6), 1)
        event, either = event / excess, (event + competing) / excess
        survival = np.cumprod(1 - either, axis=1)
        risk = np.cumsum(event * survival / (1 - either), axis=1)
        self.predictions[:, arm, rows] = (risk @ self._summaries).T

        rows = rows[own]
        event, either, survival, risk = event[own], either[own], survival[own], risk[own]
        steps, last = np.arange(risk.shape[1]), self._last[rows, None]
        followed = np.cumprod(1 - self._drop_out.chances(arm, rows), axis=1)
        weights = (steps <= last) / np.maximum(followed, _LEAST_FOLLOWED)
        had_event, had_other = (
            (steps == last) & x[rows, None] for x in (self._event, self._competing)
        )
        surprise = weights * (had_event - event)
        # Whoever leaves the risk set also loses the risk that was still to come.
        leaving = weights * ((had_event | had_other) - either) / np.maximum(survival, 1e-9)
        residuals = np.cumsum(surprise + leaving * risk, axis=1) - risk * leaving.cumsum(axis=1)
        self.residuals[:, rows] = (residuals @ self._summaries).T
        self.residuals[-1, rows] += self._earliness[rows] * (weights * had_event).sum(axis=1)


def _last_steps(time: Floats, ended: Mask) -> tuple[Ints, Floats]:
    """The last step up to time 1 at which each row is at risk, and the steps' times."""
    step_of_ended, times = _time_grid(time[ended])
    last = np.where(time >= 1, len(times), np.searchsorted(times, time, side="right")) - 1
    last[ended] = step_of_ended
    return last, times


def _time_grid(times: Floats) -> tuple[Ints, Floats]:
    """Each event's step, and each step's mean time. Few events get a step for each time."""
    edges = np.unique(times)
    if not len(edges):
        return np.zeros(0, dtype=np.int64), np.ones(1)
    if len(edges) > _STEPS:
        quantiles = np.quantile(times, np.linspace(0, 1, _STEPS + 1), method="lower")
        edges = np.union1d(quantiles, CURVE_TIMES + 1e-12)
    _, step = np.unique(np.searchsorted(edges, times), return_inverse=True)
    # Rounding must not put a step after a drop-out that is tied with its events.
    latest = np.zeros(step.max() + 1)
    np.maximum.at(latest, step, times)
    return step, np.minimum(np.bincount(step, times) / np.bincount(step), latest)
