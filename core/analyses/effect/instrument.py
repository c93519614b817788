"""An effect from an instrument: its shift of the outcome, divided by its shift of the treatment.

The interval inverts Anderson and Rubin's (1949) test, so it holds however weak the instrument is.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from core.analyses.effect import compliance
from core.analyses.effect.disclosure import A_FEW, MIDPOINT
from core.analyses.effect.figures import NOTABLE, Estimate, Figure, Interval
from core.analyses.effect.imputation import pooled
from core.analyses.effect.indirect import Indirect, family_of, filled_outcome, unexplained, variance
from core.analyses.effect.notes import on_the_correction
from core.analyses.effect.nuisance import partialled_slope
from core.analyses.effect.sample import Measure, Sample
from core.analyses.effect.scores import Fit, critical_value, two_sided
from core.analyses.effect.strategy import InstrumentStrength, Unbounded
from core.base import SMALLEST_GROUP, Floats, InputError, Refusal
from core.figures import with_interval
from core.results import DataWarning

WEAK_BELOW = 10
"""Staiger and Stock's rule for the first stage's F."""

_MIN_FREE_SHARE = 0.02
_NEGLIGIBLE = 1e-9
_WITHHELD = (
    f"At a level of the instrument, only {A_FEW} people differ from the rest in their treatment. "
    f"So small a count is withheld for privacy: it is taken as {MIDPOINT}, and the intervals allow "
    "for that."
)


class ConfidenceSet(NamedTuple):
    """An interval; or the whole line, but for any range that is ruled out."""

    interval: Interval | None = None
    ruled_out: Interval | None = None


def anderson_rubin(reduced_form: Fit, first_stage: Fit, critical: float) -> ConfidenceSet:
    """Every effect θ for which `reduced_form − θ first_stage` is not significant."""

    def surplus(a: Fit, b: Fit) -> float:
        return a.estimate * b.estimate - critical**2 * a.covariance(b)

    square, cross = surplus(first_stage, first_stage), surplus(first_stage, reduced_form)
    discriminant = cross**2 - square * surplus(reduced_form, reduced_form)
    if square <= 0 and (discriminant <= 0 or not square):
        return ConfidenceSet()
    low, high = sorted(
        (cross + sign * math.sqrt(max(discriminant, 0))) / square for sign in (-1, 1)
    )
    return ConfidenceSet(interval=(low, high)) if square > 0 else ConfidenceSet(None, (low, high))


def check_instrument(sample: Sample, name: str) -> None:
    instrument = sample.measure(name)
    if len(instrument.levels) > 2:
        raise InputError(
            f"The instrument {name!r} is a category with {len(instrument.levels)} levels. Keep two "
            "of them with `where`, or give a number as `instrument`."
        )
    groups = (instrument.values == level for level in range(len(instrument.levels)))
    if any(sample.people(group & sample.observed) < SMALLEST_GROUP for group in groups):
        raise Refusal(
            "too_few_rows",
            f"Too few rows: a level of the instrument {name!r} has fewer than {SMALLEST_GROUP} "
            "people with an outcome.",
            column=name,
        )
    compliance.find_strays(sample, instrument)


def by_instrument(sample: Sample, name: str) -> Indirect:
    instrument, treatment = sample.measure(name), sample.treatment
    strays = compliance.find_strays(sample, instrument)
    taken = [treatment.values, *([compliance.treatment_without(sample, strays)] if strays else [])]
    reduced_form, exact, *without = pooled(sample, lambda each: _shifts(each, instrument, taken))
    first_stage = compliance.with_fixed_count(without[0], strays) if strays else exact
    if min(abs(exact.estimate), abs(first_stage.estimate)) < _NEGLIGIBLE:
        raise Refusal(
            "weak_instrument",
            f"The instrument {name!r} does not move {treatment.name!r} at all in these rows, so it "
            "says nothing of the effect.",
            column=name,
        )
    reduced_form *= sample.outcome.unit / instrument.unit
    first_stage *= treatment.unit / instrument.unit
    ratio = reduced_form / first_stage
    found = anderson_rubin(reduced_form, first_stage, critical_value(ratio.degrees))
    noise = exact.standard_error / abs(exact.estimate)
    if strays and not found.interval and noise**2 <= 1 / WEAK_BELOW:
        # Only the withheld count takes the interval's ends away: the instrument is not weak.
        raise compliance.too_large_a_part(sample, instrument)
    error = reduced_form.standard_error
    p_value = two_sided(reduced_form.estimate / error, ratio.degrees) if error else 0.0
    effect = (
        Estimate(
            estimate=ratio.estimate,
            interval=found.interval,
            standard_error=ratio.standard_error,
            p_value=p_value,
        )
        if found.interval
        else Unbounded(estimate=ratio.estimate, p_value=p_value)
    )
    # Two shares differ by at most one.
    most = 1 if instrument.levels and treatment.levels else math.inf
    estimate, low, high = (
        min(max(x, -most), most) for x in (first_stage.estimate, *first_stage.interval)
    )
    strength = InstrumentStrength(
        step=_step(instrument),
        first_stage=Figure(estimate=estimate, interval=(low, high)),
        reduced_form=Figure(estimate=reduced_form.estimate, interval=reduced_form.interval),
        f_statistic=noise**-2 if noise > _NEGLIGIBLE and not strays else None,
        weak=noise**2 > 1 / WEAK_BELOW or not found.interval,
        ruled_out=found.ruled_out,
    )
    worded = _worded(sample, name, effect, strength)
    return replace(worded, sentences=(*worded.sentences, _WITHHELD)) if strays else worded


def _shifts(sample: Sample, instrument: Measure, taken: list[Floats]) -> tuple[Fit, ...]:
    """The reduced form and each first stage, with the covariates partialled out of both sides."""
    free = unexplained(sample, instrument.values)
    is_fixed = variance(sample, free) < _MIN_FREE_SHARE * variance(sample, instrument.values)
    if is_fixed and not sample.is_redrawn:
        raise Refusal(
            "no_overlap",
            f"The covariates all but decide the instrument {instrument.name!r}, so rows that are "
            "alike in them do not differ in it. Leave out a covariate that restates it.",
            column=instrument.name,
            estimands=[],
        )

    def shift(target: Floats) -> Fit:
        family = family_of(target)
        return partialled_slope(sample, target, instrument.values, free, family=family)[0]

    return shift(filled_outcome(sample, instrument.values)), *map(shift, taken)


def _step(instrument: Measure) -> str:
    if not instrument.levels:
        return f"For one unit more of {instrument.name}"
    reference, other = instrument.levels
    return f"Where {instrument.name} is {other}, not {reference}"


def _worded(
    sample: Sample, name: str, effect: Estimate | Unbounded, strength: InstrumentStrength
) -> Indirect:
    treatment, outcome = sample.treatment.name, sample.outcome.name
    beyond = _beyond(sample)
    partialled = (
        ", with the covariates regressed out of all three by cross-fitting" if beyond else ""
    )
    weakness = (
        "does not stand out from chance, so it cannot say how large the effect is."
        if isinstance(effect, Unbounded)
        else "barely stands out from chance. The interval allows for that, but the estimate is "
        "unreliable, and a slight fault in the instrument would bias it greatly."
    )
    message = f"{name} is a weak instrument: its link with {treatment} {weakness}"
    warning = DataWarning(code="weak_instrument", message=message, name=name)
    return Indirect(
        effect=effect,
        lead=f"Among those in whom {name} changes {treatment}",
        sentences=(_first_stage(sample, strength), *_cautions(sample, name, effect, strength)),
        assumptions=(
            f"{name} is as good as random{beyond}: it shares no hidden cause with {outcome}.",
            f"{name} affects {outcome} only through {treatment}. The data cannot confirm this.",
            f"{name} moves {treatment} the same way for everyone that it moves.",
            "The effect is an average over those people, the compliers. It may differ in others.",
        ),
        methods=(
            f"The effect is the ratio of the instrument's slopes on {outcome} and on {treatment}"
            f"{partialled}. The interval and p-value are Anderson and Rubin's, with robust errors.",
            *on_the_correction(sample),
        ),
        warnings=(warning,) if strength.weak else (),
        instrument=strength,
    )


def _first_stage(sample: Sample, strength: InstrumentStrength) -> str:
    name, levels = sample.treatment.name, sample.treatment.levels
    moved = f"the share in whom {name} is {levels[1]}" if levels else f"mean {name}"
    factor, unit = (100, "percentage points") if levels else (1, "")
    low, high = (factor * end for end in strength.first_stage.interval)
    shift = with_interval(factor * strength.first_stage.estimate, (low, high), unit)
    return f"{strength.step}, {moved} changes by {shift}."


def _cautions(
    sample: Sample, name: str, effect: Estimate | Unbounded, strength: InstrumentStrength
) -> Iterator[str]:
    treatment, outcome = sample.treatment.name, sample.outcome.name
    if isinstance(effect, Unbounded):
        if effect.p_value < NOTABLE:
            yield (
                f"Yet {name} is linked with {outcome}, which may be by some other way than "
                f"{treatment}. It would then be no instrument."
            )
        return
    if strength.weak:
        yield "That makes a weak instrument, so go by the interval and not by the estimate."
    yield (
        f"This is a causal effect only if {name} is as good as random{_beyond(sample)}, and "
        f"affects {outcome} in no other way."
    )


def _beyond(sample: Sample) -> str:
    return ", given the covariates" if sample.is_adjusted else ""
