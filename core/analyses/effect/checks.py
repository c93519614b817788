"""What makes a request for an effect unanswerable, as far as is known before fitting."""

import math
from collections.abc import Sequence

import numpy as np

from core.analyses.effect.design import Covariate
from core.analyses.effect.levels import too_few_in_an_arm
from core.analyses.effect.sample import CENSORED, Events, Sample
from core.analyses.effect.spec import EffectSpec
from core.analyses.effect.strategy import Identification
from core.base import SMALLEST_GROUP, Floats, InputError, Ints, Refusal, check_distinct
from core.data.table import Table
from core.data.variables import MAX_COVARIATE_LEVELS
from core.figures import to_digits

MAX_TERMS = 400
MAX_SUBGROUP_LEVELS = 12

_PEOPLE_A_TERM = 4
_FEWEST_FOR_A_DOSE = 20
_LEAST_SHARE_FOLLOWED = 0.1
_MOST_LEFT_OUT = 0.01


def check_request(spec: EffectSpec, found: Identification) -> None:
    said = {"adjust_for"} & spec.model_fields_set or spec.treatment in spec.exogenous
    if found.strategy == "back_door" and spec.diagram is None and not said:
        raise Refusal(
            "adjustment_needed",
            "Name the common causes of the treatment and the outcome in `adjust_for`, or set "
            "`randomised` if the treatment was assigned at random.",
            column=spec.treatment,
        )
    if not spec.may_cause(spec.treatment, spec.outcome):
        raise InputError(
            f"By `exogenous`, `tiers` or `forbidden`, {spec.treatment!r} cannot cause "
            f"{spec.outcome!r}, so it has no effect to estimate. Change one or the other."
        )
    place = {name: index for index, tier in enumerate(spec.tiers) for name in tier}
    for name in (*spec.adjust_for, *spec.subgroups):
        is_later = place.get(name, -1) > place.get(spec.treatment, math.inf)
        if is_later and spec.may_cause(spec.treatment, name):
            raise Refusal(
                "covariate_after_treatment",
                f"By `tiers`, {name!r} comes after the treatment, so holding it fixed could hide "
                "or create an effect. Leave it out of `adjust_for` and `subgroups`.",
                column=name,
            )
    if found.strategy in ("instrument", "front_door"):
        asked = {
            "follow_up": spec.follow_up,
            "estimand": spec.estimand != "ate",
            "subgroups": spec.subgroups,
        }
        if field := next((field for field, given in asked.items() if given), None):
            way = "an instrument" if found.strategy == "instrument" else "the front door"
            raise InputError(f"An effect by {way} cannot take `{field}`. Leave it out.")


def check_treatment(spec: EffectSpec, found: Identification, sample: Sample) -> None:
    if spec.estimand != "ate" and not sample.treatment.levels:
        raise InputError(
            f"The treatment {spec.treatment!r} is a dose, which has no treated group. Leave out "
            "`estimand`, or compare two of its values as `treated` and `reference`."
        )
    if len(sample.arms) > 2 and found.instrument:
        raise _too_many_arms_for_an_instrument(spec)
    if len(sample.arms) > 2 and found.mediators:
        raise InputError(
            "The front door compares only two levels. Name them as `treated` and `reference`."
        )


def check_arms_left_out(spec: EffectSpec, share: float) -> None:
    """An instrument moves who takes what, so choosing rows by that undoes its randomness."""
    if spec.instrument and share > _MOST_LEFT_OUT:
        raise _too_many_arms_for_an_instrument(spec)


def _too_many_arms_for_an_instrument(spec: EffectSpec) -> InputError:
    return InputError(
        f"With an instrument, {spec.treatment!r} may have only two levels, and leaving out those "
        "who had another would bias the effect. Recode it in the file as one treatment or not, or "
        f"ask for the effect of {spec.instrument!r} itself, which is the intention to treat."
    )


def check_columns(spec: EffectSpec, table: Table, further: Sequence[str]) -> int:
    """Returns about how many columns the design matrix will have."""
    time = spec.follow_up.time if spec.follow_up else None
    own = [spec.treatment, spec.outcome, *further, *filter(None, [time, spec.weights])]
    check_distinct([*own, *spec.adjust_for], "the request")
    check_distinct([*own, *spec.subgroups], "the request")
    terms = 0
    for name in dict.fromkeys([*own, *spec.adjust_for, *spec.subgroups]):
        column = table.column(name)
        if column.type == "identifier":
            raise InputError(
                f"Column {name!r} is an identifier, not a measurement. Leave it out, or give it "
                "as `subject` if it says which rows are one person's."
            )
        if name in own:
            continue
        known = column.values[np.isfinite(column.values)]
        levels = len(np.unique(known)) if column.type == "category" else 1
        limit = MAX_SUBGROUP_LEVELS if name in spec.subgroups else MAX_COVARIATE_LEVELS
        if levels > limit:
            raise InputError(
                f"Column {name!r} has {levels:,} levels, and the limit is {limit}. Merge some of "
                "them, or leave the column out."
            )
        terms += (levels if levels > 2 else 1) * (name in spec.adjust_for)
    if terms > MAX_TERMS:
        raise InputError(
            f"The covariates have {terms} numbers and levels between them, and the limit is "
            f"{MAX_TERMS}. Merge some levels, or leave a column out."
        )
    return terms


def check_sample(sample: Sample) -> None:
    """Whether there are people enough, for a whole sample or for a subgroup."""
    observed, treatment, outcome = sample.observed, sample.treatment, sample.outcome
    if any(sample.people(arm & observed) < SMALLEST_GROUP for arm in sample.arms):
        raise too_few_in_an_arm(treatment.name)
    for measure in (treatment, outcome):
        if not measure.levels:
            _check_variation(sample, measure.name, np.where(observed, measure.values, np.nan))
    fixed = sample.covariates
    if sample.is_clustered:
        fixed = tuple(each for each in fixed if _is_fixed_within_people(each, sample.clusters))
    _check_size(sample, sample.people(observed), "people", fixed)
    _check_size(sample, int(observed.sum()), "rows", sample.covariates)
    if sample.events:
        _check_one_follow_up_a_row(sample, sample.events)
        _check_horizon(sample, sample.events)
    if outcome.levels and not treatment.levels:
        rarer = min(sample.people(outcome.values == happened) for happened in (0, 1))
        if rarer < SMALLEST_GROUP:
            raise Refusal(
                "too_few_rows",
                f"Too few rows: a dose's effect needs {SMALLEST_GROUP} people with the event"
                f"{' by `follow_up.horizon`' if sample.events else ''}, and as many without it.",
                column=outcome.name,
            )


def _is_fixed_within_people(covariate: Covariate, clusters: Ints) -> bool:
    """A patient's age varies within a hospital, so every row says something of it."""
    known = ~np.isnan(covariate.values[:, 0])
    _, first, person = np.unique(clusters[known], return_index=True, return_inverse=True)
    values = covariate.values[known]
    return bool((values == values[first][person]).all())


def _check_size(sample: Sample, count: int, unit: str, covariates: Sequence[Covariate]) -> None:
    terms = sum(max(len(covariate.levels) - 1, 1) for covariate in covariates)
    needed = max(_PEOPLE_A_TERM * (terms + 1), 0 if sample.treatment.levels else _FEWEST_FOR_A_DOSE)
    if count < needed:
        raise Refusal(
            "too_few_rows",
            f"Too few rows: {count:,} {unit} have an outcome, and {needed:,} are needed. Use more "
            "rows, name fewer covariates, or merge levels.",
        )


def check_covariate(name: str, values: Floats) -> None:
    if np.isfinite(values).sum() < 2 * SMALLEST_GROUP:
        raise Refusal(
            "empty_covariate",
            f"Column {name!r} has a value in almost none of the rows used. Leave it out of "
            "`adjust_for`.",
            column=name,
        )


def _check_variation(sample: Sample, name: str, values: Floats) -> None:
    known = ~np.isnan(values)
    levels, counts = np.unique(values[known], return_counts=True)
    if (
        not known.any()
        or sample.people(known & (values != levels[counts.argmax()])) < SMALLEST_GROUP
    ):
        raise Refusal(
            "constant_column",
            f"Column {name!r} differs from its commonest value in fewer than {SMALLEST_GROUP} of "
            "the people used. Use more rows.",
            column=name,
        )


def _check_one_follow_up_a_row(sample: Sample, events: Events) -> None:
    """In start-stop rows, a person's event is always in the row with their latest time."""
    ended = (events.status != CENSORED) & (sample.shares_of_people < 1)
    earlier = events.time < _latest_times(events, sample.clusters)[sample.clusters]
    is_last = not (ended & earlier).any() and sample.people(ended) == ended.sum()
    if ended.sum() >= 2 * SMALLEST_GROUP and is_last:
        raise InputError(
            "A person's rows look like stretches of one follow-up, since an event is always in "
            "the last. `follow_up` takes each row as a whole follow-up. Give one row a person, "
            "with their treatment and covariates at its start, and the time and status at its end."
        )


def _latest_times(events: Events, clusters: Ints) -> Floats:
    latest = np.zeros(clusters.max() + 1)
    np.maximum.at(latest, clusters, events.time)
    return latest


def _check_horizon(sample: Sample, events: Events) -> None:
    groups = sample.arms if sample.treatment.levels else [np.ones(len(events.time), dtype=bool)]
    longest = min(_longest_horizon(events.take(group), sample.clusters[group]) for group in groups)
    if events.horizon > longest:
        # Rounded down, so that it is no one's own time.
        step = 10.0 ** (math.floor(math.log10(longest)) - 1) if longest else 1.0
        offer = to_digits(math.floor(longest / step) * step, 2)
        advice = f", and choose at most {offer:g}" if offer else ""
        unused = " Of rounded times, the last period is not used." * events.read_as.is_rounded
        raise Refusal(
            "horizon_too_long",
            "Too few people were followed as far as `follow_up.horizon`"
            f"{' in one of the arms' if sample.treatment.levels else ''}. Check that it is in the "
            f"units of {events.read_as.time!r}{advice}.{unused}",
            column=events.read_as.time,
            longest=offer or None,
        )


def _longest_horizon(events: Events, clusters: Ints) -> float:
    """The latest time that enough people reach, and by which not nearly all have dropped out."""
    order = np.lexsort((events.status == CENSORED, events.time))
    time, lost = events.time[order], np.asarray(events.status[order] == CENSORED)
    latest = np.sort(_latest_times(events, clusters)[np.unique(clusters)])
    reached = latest[-int(np.clip(len(latest) // 10, SMALLEST_GROUP, 2 * SMALLEST_GROUP))]
    # Kaplan and Meier's estimate, with drop-out as the event.
    followed = np.cumprod(1 - lost / np.arange(len(time), 0, -1))
    return float(time[followed < _LEAST_SHARE_FOLLOWED].min(initial=reached))
