"""What goes beside an effect: its assumptions, its methods, and warnings."""

from collections.abc import Iterator

from core.analyses.effect import drop_outs
from core.analyses.effect.disclosure import A_FEW, MIDPOINT, small_side
from core.analyses.effect.figures import IMBALANCE, Estimate
from core.analyses.effect.imputation import count_imputations
from core.analyses.effect.quoting import quoted
from core.analyses.effect.result import EffectResult
from core.analyses.effect.sample import Sample
from core.analyses.effect.spec import EffectSpec
from core.analyses.effect.weighting import POPULATIONS
from core.base import SMALLEST_GROUP
from core.results import DataWarning, Rows
from core.wording import counted, listed

_MOST_NAMED = 5
_NOTABLE_SHARE = 0.2


def assumptions(spec: EffectSpec, sample: Sample) -> Iterator[str]:
    treatment, outcome = spec.treatment, spec.outcome
    if spec.randomised:
        yield f"{treatment} is the arm that was assigned at random, whatever was then taken."
        if spec.adjust_for:
            yield "The covariates were measured before randomisation."
    else:
        yield (
            f"No hidden confounder: every common cause of {treatment} and {outcome} is among the "
            "covariates, and is measured well."
        )
        if spec.adjust_for:
            if sample.is_clustered:
                yield "Subjects differ in no other common cause: they are not adjusted for."
            yield (
                f"No covariate is a mediator or a common effect of {treatment} and {outcome}. "
                "Adjusting for one biases the estimate."
            )
        yield f"{outcome} does not cause {treatment}."
    alike = "treatment and covariates" if sample.is_adjusted else "treatment"
    if sample.events:
        yield f"Follow-up starts when {treatment} is fixed, and each row holds all of it."
        yield f"Those who left early had the prospects of those who stayed, given their {alike}."
        if sample.events.read_as.is_rounded:
            yield "Those who left during a period were followed for half of it, on average."
    elif sample.outcome.levels:
        yield f"If {outcome} can happen at any time, everyone was followed equally long for it."
    else:
        yield f"{outcome} was measured at, or totalled over, a like time in everyone."
    if not (sample.events or sample.observed.all()):
        yield f"Those without an outcome are like those with one, given their {alike}."
    if not sample.treatment.levels:
        yield (
            "If the slope differs between rows, this average gives more weight to those in which "
            f"the covariates leave {treatment} freer to vary."
        )


def assumptions_of_gaps(sample: Sample) -> Iterator[str]:
    if count_imputations(sample):
        yield (
            "Whether a covariate is missing depends neither on its own value nor on the outcome, "
            "given the treatment and the other covariates."
        )
    yield "Any rows left out for missing values are like the rest."


def methods(spec: EffectSpec, sample: Sample) -> Iterator[str]:
    has_arms = bool(sample.treatment.levels)
    if has_arms and sample.is_adjusted:
        population = POPULATIONS[spec.estimand]
        yield f"The effect in {population} is by augmented inverse probability weighting."
    elif sample.is_adjusted:
        yield "The slope is that of a partially linear model, by double machine learning."
    elif not sample.events:
        yield "The arms were compared directly." if has_arms else "The slope is by least squares."
    if sample.is_adjusted:
        yield (
            "The treatment and the outcome were modelled by penalised regressions, with curves and "
            "interactions chosen stepwise. Each person's predictions come from coefficients fitted "
            "without them."
        )
    yield from on_the_correction(sample)
    yield from _follow_up_methods(sample)
    if not has_arms:
        yield "The curve is a cubic spline, fitted to doubly robust pseudo-outcomes."
        yield "A score test compares it with a straight line."
    if has_arms and sample.outcome.levels:
        yield (
            "Risks have score intervals: Wilson's, Mee's for a difference, Koopman's for a ratio. "
            + (
                "The p-value is that of Pearson's chi-squared test."
                if sample.is_simple
                else "They use the effective sample sizes that the influence function gives."
            )
        )
    elif has_arms and sample.is_simple:
        yield "The interval and p-value are Welch's."
    else:
        yield "Intervals use the influence function's variance, and Student's t distribution."
    yield from _on_drop_outs(sample)
    if any(small_side(sample, arm) for arm in sample.arms):
        yield (
            f"To protect privacy, where {A_FEW} people in an arm had the event, or lacked it, the "
            f"count was withheld and taken as {MIDPOINT}. Each interval spans those for counts of "
            f"{A_FEW}, the p-value is the largest of theirs, and figures that would reveal the "
            "count were omitted."
        )
    if not sample.observed.all():
        yield "People with an outcome were weighted by the inverse of their chance of having one."
        if not all((arm & ~sample.observed).any() for arm in sample.arms):
            yield f"In any arm where only {A_FEW} people had a few such gaps, those were left out."
    if spec.subgroups:
        yield "Each subgroup was analysed on its own, and Wald's test compares their effects."
        if has_arms and sample.outcome.levels:
            yield "That test takes its errors from the score intervals."
    if len(sample.arms) > 2:
        yield "The intervals do not allow for there being several comparisons."


def _on_drop_outs(sample: Sample) -> Iterator[str]:
    if not sample.events:
        return
    few, taken_as = drop_outs.A_FEW_LOST, drop_outs.TAKEN_AS
    left, when = "left", "at set visits"
    if sample.events.read_as.is_rounded:
        left, when = "were counted as leaving", "in whole periods"
    step = "three decimals or finer" if sample.randomised else "half a person"
    if drop_outs.any_arm_lost_few(sample):
        at_risk = f", and its numbers at risk take those people as {taken_as}"
        yield (
            f"To protect privacy, where {few} people in an arm {left} before the horizon, its "
            f"risks were rounded to {step}{'' if sample.is_clustered else at_risk}."
        )
    if any(drop_outs.is_counted_by_visits(sample, arm) for arm in sample.arms):
        yield (
            f"Its estimates take them as {taken_as}, since with events {when} they would "
            "give the number."
        )
    if sample.groupings and sample.treatment.levels:
        yield (
            f"For privacy, if {few} people in a subgroup's arm {left} before the horizon, its "
            f"risk was rounded to {step}."
        )


def on_the_correction(sample: Sample) -> Iterator[str]:
    if sample.is_adjusted and not sample.randomised:
        yield (
            "A second-order correction removes bias from curves and interactions too faint to be "
            "chosen, and errors allow for more of the kind."
        )


def _follow_up_methods(sample: Sample) -> Iterator[str]:
    if not sample.events:
        return
    competing = sample.events.read_as.competing
    if sample.is_adjusted or not sample.treatment.levels:
        yield (
            "Events and drop-out were each modelled by proportional hazards, and the risks were "
            "augmented by the inverse chance of still being followed."
        )
    else:
        yield f"Risks are by {'Aalen and Johansen' if competing else 'Kaplan and Meier'}'s method."
    if sample.events.read_as.is_rounded:
        yield (
            "Times are whole periods. As in a life table, half of those who left in a period were "
            "counted as at risk in it. The last period was not used."
        )
    if competing:
        name = sample.outcome.name
        yield f"Where {name} is {listed(competing)}, that competes with the event, and prevents it."
    yield (
        f"The {'cause-specific ' if competing else ''}hazard ratio is from Cox's regression over "
        f"all of follow-up, {'given the covariates, ' if sample.is_adjusted else ''}with Efron's "
        "rule for ties and a robust error."
    )


def methods_of_sampling(spec: EffectSpec, sample: Sample) -> Iterator[str]:
    if count := count_imputations(sample):
        yield (
            f"Missing covariates were imputed {count} times, by chained equations with predictive "
            "mean matching, and the results were pooled by Rubin's rules."
        )
    elif any(covariate.missing.any() for covariate in sample.covariates):
        yield "A missing covariate was given its mean and a flag, which randomisation makes valid."
    if spec.weights:
        yield f"Rows were weighted by {spec.weights}, as a sampling weight."
    if sample.is_clustered:
        yield (
            f"Each of the {sample.people():,} subjects counts equally, however many rows it has, "
            "and errors are clustered by subject."
        )


def on_rows_left_out(spec: EffectSpec, sample: Sample, rows: Rows) -> Iterator[str]:
    """Sentences for the summary, since these choices change what is compared."""
    if rows.dropped.get("other_arms") and spec.treated is None:
        yield f"Any arm of fewer than {SMALLEST_GROUP} subjects was left out."
    if sample.is_matched:
        lost = rows.dropped.get("lacking_an_arm")
        without = f", without the {counted(lost, 'row')} of those that lack one" if lost else ""
        yield f"The arms are compared within each subject{without}."


def gap_warnings(sample: Sample) -> Iterator[DataWarning]:
    rows = len(sample.weights)
    if (missing := int((~sample.observed).sum())) > _NOTABLE_SHARE * rows:
        name = sample.outcome.name
        message = (
            f"{name} is missing in {missing / rows:.0%} of the rows used, for which like people "
            "stand in."
        )
        yield DataWarning(code="outcome_missing", message=message, name=name, count=missing)
    for covariate in sample.covariates:
        if (missing := int(covariate.missing.sum())) > _NOTABLE_SHARE * rows:
            message = f"{covariate.name} is missing in {missing / rows:.0%} of the rows used."
            yield DataWarning(
                code="covariate_missing", message=message, name=covariate.name, count=missing
            )


def weighting_warnings(result: EffectResult) -> Iterator[DataWarning]:
    if result.overlap and (lacking := result.overlap.share_without) >= 0.01:
        message = (
            f"For {lacking:.0%} of the population, few in another arm are comparable, and the "
            "estimate leans on the model of the outcome."
        )
        yield DataWarning(code="poor_overlap", message=message, name=result.treatment)
    # Chance alone leaves this much imbalance between small arms.
    chance = 2.5 * (2 / min((arm.effective_size for arm in result.arms), default=1)) ** 0.5
    worst = sorted(result.balance, key=lambda row: -abs(row.after))
    names = [*dict.fromkeys(r.covariate for r in worst if abs(r.after) > max(IMBALANCE, chance))]
    if names and not result.is_randomised:
        more = len(names) - _MOST_NAMED
        shown = names[:_MOST_NAMED] + ([counted(more, "other")] if more > 0 else [])
        message = (
            f"Weighting leaves the arms unlike in {listed(shown)}, so the estimate leans on the "
            "model of the outcome."
        )
        yield DataWarning(code="imbalance", message=message, name=names[0])


def rival_warning(result: EffectResult, rival: Estimate) -> DataWarning:
    message = (
        "The estimate depends on why covariates are missing. It takes their being measured as a "
        "confounder; if the outcome instead decides who is measured, the effect is "
        f"{quoted(rival, result.contrast)}."
    )
    return DataWarning(code="depends_on_gaps", message=message)
