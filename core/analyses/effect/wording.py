"""An effect in words: what it compares, and what was found."""

import re
from collections.abc import Iterator

from core.analyses.effect.disclosure import A_FEW, MIDPOINT
from core.analyses.effect.figures import NOTABLE, Comparison, Contrast, Estimate, Figure
from core.analyses.effect.quoting import by_horizon, quoted, shown_in, time_unit
from core.analyses.effect.result import EffectResult
from core.analyses.effect.sample import CENSORED, COMPETING, Events, Sample
from core.data.follow_up.names import has_fixed_period, is_total
from core.figures import p_value, rounded, rounded_interval, significant, with_interval
from core.wording import listed

_MOST_NAMED = 10
_EFFECT_NAMES = {
    "mean_difference": "effect",
    "risk_difference": "risk difference",
    "slope": "average slope",
}


def describe_contrast(sample: Sample) -> Contrast:
    treatment, outcome = sample.treatment, sample.outcome
    event = outcome.levels[1] if outcome.levels else None
    measured = (
        f"the probability that {outcome.name} is {event}" if event else f"mean {outcome.name}"
    )
    if sample.events:
        measured += f" {by_horizon(sample.events.read_as)}"
    if not treatment.levels:
        step = re.sub(r"^(hour|day|week|month|year)s$", r"\1", treatment.unit_name or "unit")
        description = f"the average change in {measured} for one {step} more of {treatment.name}"
        return Contrast(
            scale="slope",
            treated=None,
            reference=None,
            event=event,
            description=description,
            unit=outcome.unit_name,
        )
    reference, treated, *_ = treatment.levels
    return Contrast(
        scale="mean_difference" if event is None else "risk_difference",
        treated=treated,
        reference=reference,
        event=event,
        description=f"the change in {measured} if {treatment.name} is {treated}, not {reference}",
        unit=outcome.unit_name,
    )


def covariates_in_words(names: tuple[str, ...]) -> str:
    return listed(names) if len(names) <= _MOST_NAMED else f"{len(names)} covariates"


def summarise(result: EffectResult, effect: Estimate, sample: Sample) -> str:
    contrast, is_shown = result.contrast, _excludes_zero(effect)
    sentences = [f"{_lead(result)}, {contrast.description}, is {quoted(effect, contrast)}."]
    on = " on that risk" if result.follow_up else ""
    if result.comparisons:
        sentences += [_further_arm(result, comparison) for comparison in result.comparisons[1:]]
        if unclear := [c.treated or "" for c in result.comparisons if not _excludes_zero(c.effect)]:
            sentences.append(f"No effect{on} is shown for {listed(unclear)}.")
    else:
        if not is_shown:
            what = "average trend" if contrast.scale == "slope" else f"effect{on}"
            sentences.append(f"The interval includes zero, so no {what} is shown.")
        if result.adjust_for and result.unadjusted:
            sentences.append(f"Unadjusted, it is {quoted(result.unadjusted, contrast)}.")
        sentences += _bend(result)
        sentences += _other_scales(result)
    sentences += _withheld(result)
    if sample.events:
        sentences += _statuses(result.outcome, sample.events)
    sentences += _interactions(result)
    if not result.is_randomised:
        sentences += _cautions(result, is_shown)
    return " ".join(sentences)


def _excludes_zero(effect: Estimate) -> bool:
    return effect.interval[0] > 0 or effect.interval[1] < 0


def _lead(result: EffectResult) -> str:
    randomised = result.is_randomised
    parts = ["in this randomised trial"] if randomised else []
    if result.estimand == "att":
        parts.append(f"among those whose {result.treatment} is {result.contrast.treated}")
    elif result.estimand == "ato":
        parts.append("among those who might have had either treatment")
    if result.adjust_for:
        parts.append(f"allowing for {covariates_in_words(result.adjust_for)}")
    elif not randomised:
        parts.append("with no adjustment")
    if weights := result.provenance.options.get("weights"):
        parts.append(f"weighted by {weights}")
    lead = ", ".join(parts)
    return lead[0].upper() + lead[1:]


def _bend(result: EffectResult) -> Iterator[str]:
    if not (result.bends and result.curve[1:]):
        return
    factor = shown_in(result.contrast)[0]
    measured, unit = f"mean {result.outcome}", ""
    if result.contrast.event:
        measured, unit = "the risk", "%"
    points = sorted(result.curve, key=lambda point: point.mean)
    error = factor * max(point.interval[1] - point.mean for point in (points[0], points[-1]))
    low, high = (
        f"{rounded(factor * point.mean, error)}{unit}, at a dose of {point.dose:,.12g}"
        for point in (points[0], points[-1])
    )
    yield (
        f"The curve bends (p {p_value(result.straightness_p_value or 0)}), which the average "
        f"slope hides: {measured} is lowest, {low}, and highest, {high}."
    )


def _withheld(result: EffectResult) -> Iterator[str]:
    for side, verb in (("events", "have"), ("non_events", "lack")):
        if levels := [arm.level for arm in result.arms if side in arm.withheld]:
            yield (
                f"Where {result.treatment} is {listed(levels)}, only {A_FEW} people "
                f"{'in each ' if levels[1:] else ''}{verb} the event."
            )
    if any(arm.is_coarse for arm in result.arms):
        yield (
            f"So small a count is withheld for privacy: the estimates take it as {MIDPOINT}, and "
            f"the intervals allow for any of {A_FEW}."
        )


def _statuses(outcome: str, events: Events) -> Iterator[str]:
    if not (events.status == COMPETING).any():
        return
    unnamed = "a status too rare to name"
    censored, competing = events.read_as.censored, events.read_as.competing or (unnamed,)
    if not censored:
        censored = (unnamed if (events.status == CENSORED).any() else "none",)
    yield (
        f"Of the levels of {outcome}, {listed(censored)} count{'' if censored[1:] else 's'} as "
        f"censored, and {listed(competing)} compete{'' if competing[1:] else 's'} with the event."
    )


def _other_scales(result: EffectResult) -> Iterator[str]:
    if result.arms and result.contrast.event:
        reference, treated, *_ = (f"{significant(100 * arm.mean)}%" for arm in result.arms)
        ratio = result.risk_ratio
        as_ratio = f", a ratio of {with_interval(ratio.estimate, ratio.interval)}" if ratio else ""
        risks = "adjusted risks" if result.adjust_for else "risks"
        yield f"The {risks} are {treated} and {reference}{as_ratio}."
    if (gained := result.restricted_mean) and (follow_up := result.follow_up):
        unit = time_unit(follow_up)
        yield (
            f"The mean time without the event changes by "
            f"{with_interval(gained.estimate, gained.interval, unit)}."
        )
    if ratio := result.hazard_ratio:
        yield (
            "Over all of follow-up, and not only up to the horizon, the hazard ratio is "
            f"{_in_brackets(ratio)}."
        )


def _in_brackets(figure: Figure) -> str:
    return "{} ({} to {})".format(*rounded_interval(figure.estimate, figure.interval))


def _further_arm(result: EffectResult, comparison: Comparison) -> str:
    return (
        f"For {comparison.treated}, not {result.contrast.reference}, the change is "
        f"{quoted(comparison.effect, result.contrast)}."
    )


def _interactions(result: EffectResult) -> Iterator[str]:
    by_arm = {f" of {each.treated}": each.subgroups for each in result.comparisons}
    tested = {
        of: {g.column: p for g in groups if (p := g.interaction_p_value) is not None}
        for of, groups in (by_arm or {"": result.subgroups}).items()
    }
    count = sum(map(len, tested.values()))
    allowing = f", allowing for {count} tests" if count > 1 else ""
    effect = _EFFECT_NAMES[result.contrast.scale]
    differing = {
        of: [f"{column} (p {p_value(p)})" for column, p in tests.items() if p * count < NOTABLE]
        for of, tests in tested.items()
    }
    for of, columns in differing.items():
        if columns:
            yield f"The {effect}{of} differs by {listed(columns)}{allowing}."
    if count and not any(differing.values()):
        of = " of each arm" if by_arm else ""
        is_partial = any(group.levels and group.levels_left_out for group in result.subgroups)
        which = "those subgroups that could be given" if is_partial else "the subgroups"
        yield f"The {effect}{of} is not shown to differ between {which}{allowing}."
    if unshown := [group.column for group in result.subgroups if not group.levels]:
        yield (
            f"No subgroups of {listed(unshown)} are shown, for privacy or for want of people, "
            "events or overlap."
        )


def _cautions(result: EffectResult, is_shown: bool) -> Iterator[str]:
    if not result.adjust_for:
        yield (
            f"This is a causal effect only if {result.treatment} was assigned at random, or there "
            "is otherwise no hidden confounder."
        )
    else:
        yield "This is a causal effect only if there is no hidden confounder."
    if is_shown and result.sensitivity and not result.comparisons:
        yield (
            f"One that explained {result.sensitivity.to_erase_estimate:.1%} of the remaining "
            f"variation in both {result.treatment} and {result.outcome} could erase it."
        )
    if result.adjust_for:
        yield "Adjusting for a mediator or a common effect of the two biases it."
    is_event = result.contrast.event and not has_fixed_period(result.outcome)
    if not result.follow_up and (is_event or is_total(result.outcome)):
        yield "The outcome is taken as recorded, with no allowance for unequal follow-up."
