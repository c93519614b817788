"""The arms' table, the curves and the diagnostics. No line of them stands for under five people."""

import math
from collections.abc import Iterable, Iterator

import numpy as np
from scipy import special

from core.analyses.effect import drop_outs
from core.analyses.effect.disclosure import (
    COARSE_DEGREES,
    cannot_be_shown,
    possible_risks,
    small_side,
    withheld_counts,
)
from core.analyses.effect.dose import dose_grid
from core.analyses.effect.estimators import Findings
from core.analyses.effect.figures import (
    Arm,
    AtRisk,
    Balance,
    Bin,
    DosePoint,
    Figure,
    GroupSize,
    GroupSizes,
    Histogram,
    Overlap,
    RiskByTime,
)
from core.analyses.effect.measures import mean_of, spanning
from core.analyses.effect.proportions import Proportion, wilson_interval
from core.analyses.effect.sample import COMPETING, EVENT, Events, Measure, Sample, shares_of_people
from core.analyses.effect.survival import CURVE_TIMES
from core.analyses.effect.weighting import Weighting
from core.base import SMALLEST_GROUP, Floats, Ints, Mask
from core.figures import to_digits

_BIN_WIDTHS = (0.05, 0.1, 0.25, 0.5, 1, 2)
_MOST_BINS = 24
_FEW_DOSES = 8
_MOST_STRETCHES_AT_RISK = 6


def tabulate_arm(
    sample: Sample, found: Findings, weighting: Weighting, arm: int, crude: float
) -> Arm:
    rows, events = sample.arms[arm], sample.events
    mean, restricted = mean_of(sample, found, arm), None
    withheld, is_coarse = withheld_counts(sample, rows), bool(small_side(sample, rows))
    if events and not is_coarse:
        free = drop_outs.as_shown(sample, found.times_lost[arm] * -events.horizon + events.horizon)
        middle, low, high = np.clip([free.estimate, *free.interval], 0, events.horizon)
        restricted = Figure(estimate=middle, interval=(low, high))
    competes = events and (events.status == COMPETING).any() and "competing_events" not in withheld
    at_risk = tuple(_at_risk(sample, events, rows)) if events else ()
    return Arm(
        level=sample.treatment.levels[arm],
        rows=int(rows.sum()),
        people=sample.people(rows),
        events=_count_events(sample, rows),
        competing_events=int(events.by_horizon(COMPETING)[rows].sum())
        if events and competes
        else None,
        withheld=withheld,
        missing_outcomes=int((rows & ~sample.observed).sum()),
        mean=mean.estimate,
        interval=mean.interval,
        unadjusted_mean=crude,
        # The last digits follow the order of the rows, which their outcomes decide.
        effective_size=round(sample.effective_size(weighting.weights * rows), 6),
        restricted_mean=restricted,
        incidence=tuple(_incidence(sample, events, found, arm, mean)) if events else (),
        # Those who are no longer at risk, less the counts that are shown, may be the withheld ones.
        at_risk=at_risk[:1] if withheld else at_risk,
    )


def tabulate_sizes(sample: Sample, measure: Measure) -> GroupSizes:
    """Of the treatment or an instrument, whose every level has been checked to be large enough."""
    groups = ((level, measure.values == code) for code, level in enumerate(measure.levels))
    sizes = (
        GroupSize(
            level=level,
            people=sample.people(rows),
            rows=int(rows.sum()) if sample.is_clustered else None,
            events=_count_events(sample, rows),
            withheld=tuple(filter(None, [small_side(sample, rows)])),
        )
        for level, rows in groups
    )
    return GroupSizes(column=measure.name, levels=tuple(sizes))


def _count_events(sample: Sample, rows: Mask) -> int | None:
    is_shown = sample.outcome.levels and not small_side(sample, rows)
    return int(np.nansum(sample.outcome.values[rows])) if is_shown else None


def _incidence(
    sample: Sample, events: Events, found: Findings, arm: int, final: Figure
) -> Iterator[RiskByTime]:
    rows = sample.arms[arm]
    happened, times = rows & events.by_horizon(EVENT), CURVE_TIMES * events.horizon
    counts = [sample.people(happened & (events.time <= time)) for time in times]
    risk = 0.0
    for place in _group_ends(np.diff(counts, prepend=0))[:-1]:
        fit = found.incidence[arm][place]
        estimate, degrees = min(max(risk, fit.estimate), final.estimate), fit.degrees
        size = max(estimate * (1 - estimate), 1e-6) / max(fit.standard_error**2, 1e-12)
        if drop_outs.few_lost(sample, rows, before=times[place]):
            so_far = happened & (events.time <= times[place])
            estimate, size = drop_outs.rounded_risk(
                sample, Proportion(estimate, size), so_far, rows
            )
            degrees = to_digits(degrees, 1)
        # The estimates at different times need not rise, though the truth must.
        risk = min(max(risk, estimate), final.estimate)
        interval = wilson_interval(Proportion(risk, size), degrees)
        yield RiskByTime(time=to_digits(times[place], 12), risk=risk, interval=interval)
    yield RiskByTime(time=events.horizon, risk=final.estimate, interval=final.interval)


def _at_risk(sample: Sample, events: Events, rows: Mask) -> Iterator[AtRisk]:
    """Rounded after the start, or a subtraction would give a few drop-outs or events away."""
    everyone = sample.people(rows)
    for time in _round_times(events.horizon):
        people = sample.people(rows & (events.time >= time))
        if not sample.is_clustered and (lost := drop_outs.few_lost(sample, rows, before=time)):
            people = max(people + lost - drop_outs.TAKEN_AS, 0)
        nearest = min(SMALLEST_GROUP * round(people / SMALLEST_GROUP), everyone)
        yield AtRisk(time=time, people=nearest if time else everyone)


def _round_times(horizon: float) -> list[float]:
    """Times that can serve as an axis's ticks, and the horizon."""
    least = horizon / _MOST_STRETCHES_AT_RISK
    power = 10.0 ** math.floor(math.log10(least))
    step = next(s * power for s in (1, 2, 5, 10) if s * power >= least)
    return [*(to_digits(t, 12) for t in np.arange(0, horizon - 0.51 * step, step)), horizon]


def _group_ends(people: Iterable[float]) -> list[int]:
    """The last place of each run of neighbours that together have people enough."""
    ends, held, place = [], 0.0, 0
    for place, count in enumerate(people):
        if (held := held + count) >= SMALLEST_GROUP - 1e-6:
            ends.append(place)
            held = 0
    return [*ends[:-1], place]


def tabulate_doses(sample: Sample, found: Findings) -> Iterator[DosePoint]:
    bounds = (0, 1) if sample.outcome.levels else (-np.inf, np.inf)
    doses = dose_grid(sample)
    given = sample.treatment.centre + sample.treatment.unit * sample.treatment.values
    has_few_doses = len(np.unique(given)) <= _FEW_DOSES
    for dose, fit in zip(doses, found.dose_curve[: len(doses)], strict=True):
        fit = fit * sample.outcome.unit + sample.outcome.centre
        mean, low, high = np.clip([fit.estimate, *fit.interval], *bounds)
        rows = np.isclose(given, dose, atol=1e-3 * sample.treatment.unit, rtol=0)
        if has_few_doses and cannot_be_shown(sample, rows):
            continue
        if has_few_doses and small_side(sample, rows):
            # With about a knot for each dose, the curve passes through each one's own risk.
            size = int(rows.sum())
            risk = Proportion(float(np.clip(mean, 0.5 / size, 1 - 0.5 / size)), size)
            coarse = spanning(possible_risks(sample, rows, risk), COARSE_DEGREES)
            mean, (low, high) = coarse.estimate, coarse.interval
        yield DosePoint(dose=dose, mean=mean, interval=(low, high))


def tabulate_balance(sample: Sample, weighting: Weighting) -> Iterator[Balance]:
    """Among the values that were recorded, in units of the arms' pooled standard deviation."""
    for covariate in sample.covariates:
        known = ~np.isnan(covariate.values[:, 0])
        if any(sample.people(arm & known) < SMALLEST_GROUP for arm in sample.arms):
            continue
        values = covariate.values[known].astype(float)
        plain = sample.arms[:, known] * sample.weights[known]
        before, after = (_means(values, each) for each in (plain, plain * weighting.weights[known]))
        variances = np.maximum(_means(values**2, plain) - before**2, 0)
        deviations = np.sqrt((variances[1:] + variances[0]) / 2)
        for place, level in enumerate(covariate.levels):
            if (level is not None or covariate.is_number) and deviations[:, place].min() > 1e-9:
                first, second = (
                    _largest((means[1:, place] - means[0, place]) / deviations[:, place])
                    for means in (before, after)
                )
                yield Balance(covariate=covariate.name, level=level, before=first, after=second)


def _largest(differences: Floats) -> float:
    """To two decimals, since in full it would give back a category's counts in each arm."""
    return round(float(max(differences, key=abs)), 2) + 0.0


def _means(values: Floats, weights: Floats) -> Floats:
    return np.asarray(weights @ values / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300))


def tabulate_overlap(sample: Sample, weighting: Weighting) -> Overlap:
    """Bins are even in the log odds, where a rare treatment's propensities can be told apart."""
    odds = special.logit(np.clip(weighting.propensities[1], 1e-6, 1 - 1e-6))
    width = next(w for w in _BIN_WIDTHS if np.ptp(odds) <= _MOST_BINS * w)
    histograms = []
    for level, rows in zip(sample.treatment.levels, sample.arms, strict=True):
        places = np.floor(odds[rows] / width).astype(np.int64)
        people = np.bincount(places - places.min(), shares_of_people(sample.clusters[rows]))
        ends: Ints = np.add(_group_ends(people), 1)
        filled = np.flatnonzero(people)
        starts = filled[np.searchsorted(filled, np.r_[0, ends[:-1]])]
        shares = np.add.reduceat(people, starts) / people.sum()
        # The outer edges are drawn in to where five people lie beyond, so they are no one's own.
        first = np.searchsorted(people.cumsum(), SMALLEST_GROUP - 1e-6)
        last = len(people) - np.searchsorted(people[::-1].cumsum(), SMALLEST_GROUP - 1e-6)
        starts[0], ends[-1] = min(first, last - 1), max(last, first + 1)
        lows, highs = special.expit((places.min() + np.array([starts, ends])) * width)
        bins = (Bin(low=a, high=b, share=s) for a, b, s in zip(lows, highs, shares, strict=True))
        histograms.append(Histogram(level=level, bins=tuple(bins)))
    return Overlap(histograms=tuple(histograms), share_without=weighting.share_without_overlap)
