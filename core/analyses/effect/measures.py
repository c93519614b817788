"""An effect in the user's units, on each scale that a paper's table has."""

import math
from collections.abc import Iterable
from dataclasses import replace
from itertools import product
from statistics import fmean, pvariance

import numpy as np
from numpy.typing import ArrayLike

from core.analyses.effect import disclosure, drop_outs, proportions
from core.analyses.effect.estimators import Findings
from core.analyses.effect.figures import (
    Comparison,
    Estimate,
    EValue,
    Figure,
    Interval,
    NumberNeeded,
    Sensitivity,
)
from core.analyses.effect.proportions import Proportion
from core.analyses.effect.sample import Sample, kish_size
from core.analyses.effect.scores import Fit
from core.figures import to_digits

_FEW_EVENTS = 10
_LOG_RISK_RATIO_A_DEVIATION = 0.91
"""VanderWeele and Ding's approximation for an outcome that is a number."""


def compare(sample: Sample, found: Findings, unadjusted: Estimate, arm: int) -> Comparison:
    """An arm against the reference. A dose's slope counts as arm 1."""
    effect = effect_of(sample, found, arm)
    has_arms, is_risk = bool(sample.treatment.levels), bool(sample.outcome.levels)
    ratio = _risk_ratio(sample, found, arm) if has_arms and is_risk else None
    as_ratio = _as_risk_ratio(sample, effect) if has_arms and not is_risk else ratio
    gained = hazard_ratio = None
    both = sample.arms[[0, arm]] if has_arms else ()
    is_coarse = any(disclosure.small_side(sample, rows) for rows in both)
    if sample.events and (lost := found.times_lost) and not is_coarse:
        less = lost[0] - lost[arm] if has_arms else lost[0] * -1
        if less.standard_error:  # Without events, nothing says how uncertain it is.
            less *= sample.events.horizon / sample.treatment.unit
            gained = drop_outs.as_shown(sample, less).reported()
    if found.log_hazard_ratios and not any(disclosure.hides_hazard(sample, rows) for rows in both):
        log_ratio = found.log_hazard_ratios[arm - 1] * (1 / sample.treatment.unit)
        log_ratio = drop_outs.as_shown(sample, log_ratio)
        hazard_ratio = _exponentiated(log_ratio.estimate, log_ratio.interval)
    return Comparison(
        treated=sample.treatment.levels[arm] if has_arms else None,
        effect=effect,
        unadjusted=unadjusted,
        risk_ratio=ratio,
        restricted_mean=gained,
        hazard_ratio=hazard_ratio,
        number_needed_to_treat=_number_needed(effect) if has_arms and is_risk else None,
        e_value=as_ratio and _e_value(as_ratio),
    )


def effect_of(sample: Sample, found: Findings, arm: int = 1) -> Estimate:
    fit = found.effects[arm - 1]
    if sample.treatment.levels and sample.outcome.levels:
        return _risk_difference(sample, found, arm)
    if sample.treatment.levels and sample.is_simple:
        variances = np.array([found.means[each].standard_error ** 2 for each in (arm, 0)]) + 1e-100
        fit = replace(fit, known_degrees=_welch(variances, sample.arms[[arm, 0]].sum(1) - 1))
    return (fit * (sample.outcome.unit / sample.treatment.unit)).reported()


def mean_of(sample: Sample, found: Findings, arm: int) -> Figure:
    fit = found.means[arm]
    if sample.outcome.levels:
        return spanning(_risks(sample, found, arm), _degrees_of_arm(sample, found, arm))
    if sample.is_simple:
        fit = replace(fit, known_degrees=float(sample.arms[arm].sum() - 1))
    fit = fit * sample.outcome.unit + sample.outcome.centre
    return Figure(estimate=fit.estimate, interval=fit.interval)


def spanning(risks: list[Proportion], degrees: float) -> Figure:
    """The middle of the risks that are possible, with an interval that holds each one's."""
    interval = _hull(proportions.wilson_interval(risk, degrees) for risk in risks)
    return Figure(estimate=_middle(risks).risk, interval=interval)


def sensitivity(sample: Sample, found: Findings, effect: Estimate) -> Sensitivity | None:
    """With a share r of both residual variances, a confounder's bias is at most r / √(1 − r)
    times the scale (Cinelli and Hazlett 2020; Chernozhukov and others, "Long story short").

    None where a count is withheld, since the outcome's variance would give it back.
    """
    if any(disclosure.small_side(sample, rows) for rows in sample.arms):
        return None
    scale = found.bias_scale * sample.outcome.unit / sample.treatment.unit
    if drop_outs.any_arm_lost_few(sample):
        scale = to_digits(scale, 2)

    def strength(bias: float) -> float:
        return round(2 / (1 + math.hypot(1, 2 * scale / bias)), 6) if bias > 0 else 0.0

    low, high = effect.interval
    return Sensitivity(
        to_erase_estimate=strength(abs(effect.estimate)),
        to_erase_significance=strength(max(low, -high)),
    )


def _proportion(sample: Sample, found: Findings, arm: int) -> Proportion:
    fit, rows = found.means[arm], sample.arms[arm] & sample.observed
    events = int(sample.outcome.values[rows].sum())
    if sample.is_simple:
        return Proportion(events / int(rows.sum()), int(rows.sum()))
    weights = found.weighting.weights * rows if found.weighting else rows
    seen = 1.0
    # Few events say little of their own variance, so those seen to the end bound the size.
    known = weights * sample.events.is_known if sample.events else weights
    if drop_outs.few_lost(sample, rows):
        known, seen = weights, 1 - drop_outs.TAKEN_AS / int(rows.sum())
    rarer = min(events, int(rows.sum()) - events)
    if not rarer:
        return Proportion(float(events > 0), seen * sample.effective_size(known))
    # The augmentation can carry an estimate past what is possible. It stops at a tenth of an event.
    shares = (sample.weights * weights)[rows] / (sample.weights @ weights)
    low, high = (0.1 * shares[sample.outcome.values[rows] == each].mean() for each in (1, 0))
    risk = float(np.clip(fit.estimate, low, 1 - high))
    size = risk * (1 - risk) / max(fit.standard_error**2, 1e-12)
    if rarer < _FEW_EVENTS:
        size = min(size, seen * kish_size(sample.weights * known))
    return Proportion(risk, size)


def _risks(sample: Sample, found: Findings, arm: int) -> list[Proportion]:
    """One, unless the arm's count is withheld."""
    rows = sample.arms[arm]
    risks = disclosure.possible_risks(sample, rows, _proportion(sample, found, arm))
    if drop_outs.few_lost(sample, rows) and not risks[1:]:
        return [drop_outs.rounded_risk(sample, risks[0], sample.outcome.values == 1, rows)]
    return risks


def _middle(risks: list[Proportion]) -> Proportion:
    return Proportion(fmean(each.risk for each in risks), risks[0].size)


def _hull(intervals: Iterable[Interval]) -> Interval:
    lows, highs = zip(*intervals, strict=True)
    return min(lows), max(highs)


def _pair(
    sample: Sample, found: Findings, arm: int, *, ratio: bool
) -> tuple[list[Proportion], list[Proportion], float]:
    """Two arms as independent samples, resized for the error that they share; and the degrees."""
    firsts, seconds = (_risks(sample, found, each) for each in (arm, 0))
    if firsts[1:] or seconds[1:]:
        # The shared error, and the degrees of the difference, would tell of the withheld count.
        variances = [_middle(risks).variance for risks in (firsts, seconds)]
        degrees = [_degrees_of_arm(sample, found, each) for each in (arm, 0)]
        return firsts, seconds, math.inf if sample.is_simple else _welch(variances, degrees)
    first, second = firsts[0], seconds[0]
    a, b = found.means[arm], found.means[0]
    if ratio:
        a, b = a * (1 / first.risk), b * (1 / second.risk)
    apart = a.standard_error**2 + b.standard_error**2
    is_estimable = first.variance and second.variance and apart and not sample.is_simple
    factor = max((a - b).standard_error ** 2 / apart, 0.01) if is_estimable else 1
    factor = round(factor, 9)  # The last digits would follow what the risks' rounding hides.
    first, second = (Proportion(risk, size / factor) for risk, size in (first, second))
    return [first], [second], _degrees(sample, a - b)


def _degrees(sample: Sample, fit: Fit) -> float:
    return math.inf if sample.is_simple else drop_outs.as_shown(sample, fit).degrees


def _degrees_of_arm(sample: Sample, found: Findings, arm: int) -> float:
    if disclosure.small_side(sample, sample.arms[arm]) and not sample.is_simple:
        return disclosure.COARSE_DEGREES
    return _degrees(sample, found.means[arm])


def _welch(variances: ArrayLike, degrees: ArrayLike) -> float:
    """The degrees of freedom of a difference between independent estimates."""
    return float(np.sum(variances) ** 2 / np.sum(np.square(variances) / np.asarray(degrees)))


def _risk_difference(sample: Sample, found: Findings, arm: int) -> Estimate:
    firsts, seconds, degrees = _pair(sample, found, arm, ratio=False)
    first, second, pairs = _middle(firsts), _middle(seconds), list(product(firsts, seconds))
    between = pvariance([a.risk - b.risk for a, b in pairs])
    return Estimate(
        estimate=first.risk - second.risk,
        interval=_hull(proportions.difference_interval(*pair, degrees) for pair in pairs),
        standard_error=math.sqrt(first.variance + second.variance + between),
        p_value=max(proportions.chi_squared_p_value(*pair, degrees) for pair in pairs),
    )


def _risk_ratio(sample: Sample, found: Findings, arm: int) -> Figure | None:
    if not all(_proportion(sample, found, each).risk for each in (arm, 0)):
        return None
    firsts, seconds, degrees = _pair(sample, found, arm, ratio=True)
    intervals = (proportions.ratio_interval(*pair, degrees) for pair in product(firsts, seconds))
    return Figure(estimate=_middle(firsts).risk / _middle(seconds).risk, interval=_hull(intervals))


def _as_risk_ratio(sample: Sample, effect: Estimate) -> Figure | None:
    outcome, rows = sample.outcome.values, sample.arms & sample.observed
    deviation = math.sqrt(np.mean([outcome[arm].var() for arm in rows])) * sample.outcome.unit
    scale = _LOG_RISK_RATIO_A_DEVIATION / max(deviation, 1e-300)
    low, high = effect.interval
    return _exponentiated(scale * effect.estimate, (scale * low, scale * high))


def _exponentiated(estimate: float, interval: tuple[float, float]) -> Figure | None:
    """None for a ratio too far from one to mean anything."""
    low, high = interval
    if not -50 < low <= high < 50:
        return None
    return Figure(estimate=math.exp(estimate), interval=(math.exp(low), math.exp(high)))


def _number_needed(effect: Estimate) -> NumberNeeded | None:
    if abs(effect.estimate) < 1e-9:
        return None
    low, high = effect.interval
    nearer, further = sorted(map(abs, effect.interval))
    return NumberNeeded(
        estimate=1 / abs(effect.estimate),
        interval=(1 / further, 1 / nearer) if low * high > 0 else None,
        events="more" if effect.estimate > 0 else "fewer",
    )


def _e_value(ratio: Figure) -> EValue:
    def needed(value: float) -> float:
        value = max(value, 1 / value)
        return value + math.sqrt(value * (value - 1))

    low, high = ratio.interval
    return EValue(estimate=needed(ratio.estimate), limit=needed(min(max(low, 1), high)))
