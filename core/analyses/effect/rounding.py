"""The figures of a cohort in which an arm has only a few drop-outs.

A search for the data that fit exact figures would find their number. So each is rounded to a small
part of its own error, and no finding changes.
"""

import math
from collections.abc import Callable
from typing import Any

from core.analyses.effect.figures import (
    NOTABLE,
    Arm,
    Estimate,
    Figure,
    FurtherMeasures,
    Interval,
    RiskByTime,
    Sensitivity,
    Subgroups,
)
from core.analyses.effect.measures import e_value, number_needed
from core.analyses.effect.result import EffectResult
from core.base import Frozen
from core.stats.rounding import p_bound

_STEP = 0.25
"""In standard errors, at most. An estimate moves by up to half of it."""


def round_figures(result: EffectResult) -> EffectResult:
    groups = (group for each in result.comparisons or (result,) for group in each.subgroups)
    tests = sum(group.interaction_p_value is not None for group in groups)
    horizon = result.follow_up.horizon if result.follow_up else math.inf

    def rounded(part: Any) -> Any:
        if isinstance(part, tuple):
            return tuple(map(rounded, part))
        if isinstance(part, Estimate):
            return _difference(part)
        if isinstance(part, Arm):
            return _arm(part, horizon)
        if not isinstance(part, Frozen):
            return part
        new = {name: rounded(value) for name, value in part}
        if isinstance(part, Sensitivity):
            new = {name: _to_step(share, share / 2) for name, share in part}
        if isinstance(part, Subgroups):
            for name in ("interaction_p_value", "ratio_interaction_p_value"):
                # The summary shares its level among the tests.
                new[name] = _p_value(new[name], NOTABLE / max(tests, 1))
        if isinstance(part, FurtherMeasures):
            new |= {name: _ratio(new[name]) for name in ("risk_ratio", "hazard_ratio")}
            new["e_value"] = new["risk_ratio"] and e_value(new["risk_ratio"])
            new["number_needed_to_treat"] = number_needed(new["effect"])
        return part.model_copy(update=new)

    return result.model_copy(update=dict(rounded(result)))


def _to_step(value: float, error: float, way: Callable[[float], int] = round) -> float:
    """To a multiple of 1, 2 or 5 times a power of ten."""
    if (most := _STEP * error) <= 0:
        return value
    power = 10.0 ** math.floor(math.log10(most))
    step = power * max(each for each in (1, 2, 5) if each == 1 or each * power <= most)
    return float(f"{step * way(round(value / step, 9)):.12g}")


def _outward(interval: Interval, errors: Interval, null: float = math.nan) -> Interval:
    """In finer steps, where an end would otherwise reach the value that means no effect."""
    low, high = map(_to_step, interval, errors, (math.floor, math.ceil))
    if low <= null < interval[0] or interval[1] < null <= high:
        return _outward(interval, (errors[0] / 2, errors[1] / 2), null)
    return low, high


def _p_value(value: float | None, level: float = NOTABLE) -> float | None:
    """A bound of one digit, and within `level` if the value is."""
    if value is None:
        return None
    power = 10.0 ** math.floor(math.log10(max(value, 0.001)))
    return min(p_bound(value, power * (value // power + 1)), p_bound(value, level))


def _difference(found: Estimate) -> Estimate:
    error = found.standard_error
    return Estimate(
        estimate=_to_step(found.estimate, error),
        interval=_outward(found.interval, (error, error), null=0),
        standard_error=_to_step(error, error / 4),
        p_value=_p_value(found.p_value),
    )


def _ratio(found: Figure | None) -> Figure | None:
    if found is None:
        return None
    low, high = found.interval
    share = min(math.log(high / low) / 4, 1)
    return Figure(
        estimate=_to_step(found.estimate, share * found.estimate),
        interval=_outward(found.interval, (share * low, share * high), null=1),
    )


def _level(value: float, interval: Interval, most: float = 1) -> Figure:
    """A risk, or a mean time."""
    error = (interval[1] - interval[0]) / 4
    low, high = _outward(interval, (error, error))
    return Figure(estimate=min(_to_step(value, error), most), interval=(low, min(high, most)))


def _arm(arm: Arm, horizon: float) -> Arm:
    curve: list[RiskByTime] = []
    for point in reversed(arm.incidence):
        found = _level(point.risk, point.interval)
        risk = min(found.estimate, curve[0].risk if curve else 1)  # Steps differ along the curve.
        curve.insert(0, RiskByTime(time=point.time, risk=risk, interval=found.interval))
    free, crude = arm.restricted_mean, arm.unadjusted_mean
    error = math.sqrt(crude * (1 - crude) / arm.rows)
    update = {
        "mean": curve[-1].risk,
        "interval": curve[-1].interval,
        "unadjusted_mean": curve[-1].risk if crude == arm.mean else _to_step(crude, error),
        "restricted_mean": free and _level(free.estimate, free.interval, horizon),
        "incidence": tuple(curve),
    }
    return arm.model_copy(update=update)
