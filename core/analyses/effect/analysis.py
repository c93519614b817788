"""The effect of a treatment on an outcome: identify, prepare, estimate, word."""

from dataclasses import dataclass
from typing import Any

from core.analyses.effect import drop_outs, notes, tables
from core.analyses.effect.checks import check_request, check_treatment
from core.analyses.effect.compliance import hides_treatment
from core.analyses.effect.disclosure import check_arms_can_be_shown, check_groups_can_be_shown
from core.analyses.effect.dose import straightness_p_value
from core.analyses.effect.estimators import Findings
from core.analyses.effect.findings import find
from core.analyses.effect.front_door import by_front_door, check_mediators
from core.analyses.effect.identification import identify
from core.analyses.effect.imputation import pooled
from core.analyses.effect.indirect import Indirect
from core.analyses.effect.instrument import by_instrument, check_instrument
from core.analyses.effect.measures import compare, effect_of, mean_of, sensitivity
from core.analyses.effect.missingness import rival_effect
from core.analyses.effect.preparation import prepare
from core.analyses.effect.quoting import quoted
from core.analyses.effect.result import EffectResult
from core.analyses.effect.sample import Measure, Sample
from core.analyses.effect.spec import EffectSpec
from core.analyses.effect.strategy import Identification, Unbounded
from core.analyses.effect.subgroups import by_subgroup
from core.analyses.effect.wording import describe_contrast, summarise
from core.base import Progress, no_progress
from core.data.retry import retry_without_suspects
from core.data.sample import describe_run
from core.data.table import Table
from core.results import Rows

_IN_THE_SUMMARY = ("depends_on_gaps", "poor_overlap", "outcome_missing")
_OPTIONS = {"real_spikes", "types", "randomised", "estimand", "follow_up", "weights", "subgroups"}


@dataclass(frozen=True)
class Study:
    """A request that has passed every check that needs no model."""

    spec: EffectSpec
    """With what any diagram decides in its place."""
    identification: Identification
    sample: Sample
    rows: Rows


def plan_study(spec: EffectSpec, table: Table) -> Study:
    found = identify(spec)
    check_request(spec, found)
    spec = spec.model_copy(
        update={"adjust_for": found.adjust_for, "instrument": found.instrument, "diagram": None}
    )
    sample, rows = prepare(spec, table, also=found.mediators)
    check_treatment(spec, found, sample)
    if found.instrument:
        check_instrument(sample, found.instrument)
    if found.mediators:
        check_mediators(sample, found.mediators)
    if found.instrument or found.mediators:
        check_groups_can_be_shown(sample, _grouped_by(sample, found))
    check_arms_can_be_shown(sample)
    return Study(spec, found, drop_outs.with_drop_outs_hidden(sample), rows)


def _grouped_by(sample: Sample, found: Identification) -> list[Measure]:
    """The columns of `group_sizes`."""
    measures = [sample.measure(found.instrument)] if found.instrument else []
    return [measure for measure in (*measures, sample.treatment) if measure.levels]


def estimate_effect(
    spec: EffectSpec, table: Table, progress: Progress = no_progress
) -> EffectResult:
    """Raises `InputError` if the groups do not overlap, or the figure rests on suspect values."""
    result = _estimate(plan_study(spec, table), table, lambda share: progress(0.9 * share))
    brief = spec.model_copy(update={"subgroups": ()})
    retry = retry_without_suspects(
        brief, table, lambda rest: _estimate(plan_study(brief, rest), rest, no_progress)
    )
    if retry is None:
        return result
    if (without := retry.finding) is None:
        raise retry.refusal("The other rows are not enough to check the effect.")
    is_alike = isinstance(without.effect, Unbounded) or (
        without.effect.interval[0] <= result.effect.estimate <= without.effect.interval[1]
    )
    if without.contrast != result.contrast or not is_alike:
        raise retry.refusal("The effect is different without those values.")
    again = f"Without those values, the effect is {quoted(without.effect, result.contrast)}."
    return result.model_copy(update={"summary": f"{result.summary} {retry.sentence} {again}"})


def _estimate(study: Study, table: Table, progress: Progress) -> EffectResult:
    spec, sample, found = study.spec, study.sample, study.identification
    plain = sample.without_covariates()
    crude = find(plain, spec.estimand, full=not sample.is_adjusted)
    unadjusted = effect_of(plain, crude)
    names = [*(spec.column_names() or ()), *found.mediators]
    result = EffectResult(
        summary="",
        treatment=spec.treatment,
        outcome=spec.outcome,
        adjust_for=spec.adjust_for,
        identification=found,
        estimand=spec.estimand,
        follow_up=sample.events and sample.events.read_as,
        contrast=describe_contrast(sample),
        effect=unadjusted,
        unadjusted=unadjusted,
        assumptions=tuple(notes.assumptions_of_gaps(sample)),
        methods=tuple(notes.methods_of_sampling(spec, sample)),
        warnings=tuple(notes.gap_warnings(sample)),
        rows=study.rows,
        provenance=describe_run(table, names, seed=spec.seed, options=_options(spec, sample)),
    )
    if found.instrument:
        return _with_indirect(result, study, by_instrument(sample, found.instrument))
    if found.mediators:
        return _with_indirect(result, study, by_front_door(sample, found.mediators))
    return _with_adjustment(result, study, crude, progress)


def _options(spec: EffectSpec, sample: Sample) -> dict[str, Any]:
    options = spec.model_dump(mode="json", include=_OPTIONS, exclude_defaults=True)
    if sample.events and "censored" in options["follow_up"]:
        # The request may name a status that only a few people have, and a result outlives them.
        options["follow_up"]["censored"] = list(sample.events.read_as.censored)
    return options


def _with_indirect(result: EffectResult, study: Study, found: Indirect) -> EffectResult:
    measures, unadjusted = _grouped_by(study.sample, study.identification), result.unadjusted
    if found.instrument and measures[1:] and hides_treatment(study.sample, measures[0]):
        measures, unadjusted = measures[:1], None
    return result.model_copy(
        update={
            "summary": found.summary(result.contrast, unadjusted),
            "unadjusted": unadjusted,
            "group_sizes": tuple(tables.tabulate_sizes(study.sample, each) for each in measures),
            "effect": found.effect,
            "instrument": found.instrument,
            "assumptions": (*found.assumptions, *result.assumptions),
            "methods": (*found.methods, *result.methods),
            "warnings": (*found.warnings, *result.warnings),
        }
    )


def _with_adjustment(
    result: EffectResult, study: Study, crude: Findings, progress: Progress
) -> EffectResult:
    spec, sample, plain = study.spec, study.sample, study.sample.without_covariates()
    passes, found = 1 + len(spec.subgroups), crude
    if sample.is_adjusted:
        found = pooled(
            sample,
            lambda completed: find(completed, spec.estimand, full=True),
            lambda share: progress(share / passes),
        )
    subgroups = by_subgroup(
        sample, spec.estimand, lambda share: progress((1 + share * (passes - 1)) / passes)
    )

    arms = range(1, len(found.effects) + 1)
    comparisons = [
        compare(sample, found, effect_of(plain, crude, arm), arm).model_copy(
            update={"subgroups": subgroups[arm - 1]}
        )
        for arm in arms
    ]
    effect = comparisons[0].effect
    parts = {
        **{field: value for field, value in comparisons[0] if field != "treated"},
        "comparisons": tuple(comparisons) if len(comparisons) > 1 else (),
        "sensitivity": sensitivity(sample, found, effect),
        "assumptions": (*notes.assumptions(spec, sample), *result.assumptions),
        "methods": (*notes.methods(spec, sample), *result.methods),
    }
    if (weighting := found.weighting) is None:
        parts["curve"] = tuple(tables.tabulate_doses(sample, found))
        parts["straightness_p_value"] = straightness_p_value(sample, found.dose_curve)
    else:
        parts["arms"] = tuple(
            tables.tabulate_arm(sample, found, weighting, arm, mean_of(plain, crude, arm).estimate)
            for arm in (0, *arms)
        )
        if sample.is_adjusted:
            parts["balance"] = tuple(tables.tabulate_balance(sample, weighting))
            parts["overlap"] = tables.tabulate_overlap(sample, weighting)
    result = result.model_copy(update=parts)
    warnings = (*notes.weighting_warnings(result), *result.warnings)
    if rival := rival_effect(sample, spec.estimand, effect):
        warnings = (notes.rival_warning(result, rival), *warnings)
    said = [warning.message for warning in warnings if warning.code in _IN_THE_SUMMARY]
    left_out = notes.on_rows_left_out(spec, sample, study.rows)
    summary = " ".join([summarise(result, effect, sample), *left_out, *said])
    return result.model_copy(update={"summary": summary, "warnings": warnings})
