"""From a table to a sample: which rows are used, and what makes the question unanswerable."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from core.analyses.effect.checks import (
    check_arms_left_out,
    check_columns,
    check_covariate,
    check_sample,
)
from core.analyses.effect.design import Covariate, as_covariate, design_matrix
from core.analyses.effect.disclosure import stray_gaps
from core.analyses.effect.figures import Horizon
from core.analyses.effect.levels import Levels, choose_arms
from core.analyses.effect.matching import shares_of_arms, within_subjects
from core.analyses.effect.rounded_times import as_a_life_table, check_rounding, period_ends
from core.analyses.effect.sample import (
    CENSORED,
    COMPETING,
    EVENT,
    Events,
    Measure,
    Sample,
    as_measure,
    has_levels,
    shares_of_people,
    with_levels,
)
from core.analyses.effect.spec import EffectSpec, FollowUp
from core.analyses.effect.statuses import check_no_gaps, choose_censored, choose_event
from core.base import SMALLEST_GROUP, Floats, InputError, Ints
from core.data.sample import complete_rows, count_rows
from core.data.table import Column, Table, count_gaps
from core.data.units import standardise
from core.data.variables import MAX_COVARIATE_LEVELS
from core.results import Rows
from core.wording import words_in

MAX_ROWS = 50_000
MAX_CELLS = 4_000_000

_MOST_STATES = 12
_LARGEST_SET = 20
_TIME_UNIT = re.compile(r"\b(hour|day|week|month|year)s?\b")
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def prepare(spec: EffectSpec, table: Table, *, also: Sequence[str] = ()) -> tuple[Sample, Rows]:
    """Raises `InputError` for all that is known before any model is fitted.

    Rows must be complete in the columns named in `also`, which `Sample.measure` then gives.
    """
    further = [*filter(None, [spec.instrument]), *also]
    terms = check_columns(spec, table, further)
    rows, dropped = _usable_rows(spec, table, further)

    treatment, arms, matched = table.column(spec.treatment), None, None
    if has_levels(treatment, treatment.values[rows]):
        levels = Levels(treatment, treatment.values[rows], _people(table, rows))
        arms = choose_arms(spec, levels)
        compared = np.isin(treatment.values[rows], arms)
        rows, dropped["other_arms"] = rows[compared], int((~compared).sum())
        check_arms_left_out(spec, float(1 - compared.mean()))
        if not further:
            observed = ~np.isnan(table.column(spec.outcome).values[rows])
            matched = within_subjects(spec, _people(table, rows), treatment.values[rows], observed)
    if matched is not None:
        rows, dropped["lacking_an_arm"] = rows[matched], int((~matched).sum())

    limit = min(MAX_ROWS, MAX_CELLS // max(terms, 1))
    dropped["sampled_out"] = max(len(rows) - limit, 0)
    rows, clusters = _in_fixed_order(spec, table, rows, limit, in_sets=matched is not None)
    if arms:
        column = table.column(spec.outcome)
        stray = stray_gaps(np.isnan(column.values[rows]), treatment.values[rows], clusters)
        dropped = Counter(dropped) + _reasons_for_gaps(column, rows[stray])
        rows, clusters = rows[~stray], clusters[~stray]
    outcome, events = _read_outcome(spec, table, rows, clusters)
    weights = table.column(spec.weights).values[rows] if spec.weights else np.ones(len(rows))
    covariates = tuple(_covariate(table.column(n), rows, clusters) for n in sorted(spec.adjust_for))
    doses = treatment.values[rows]
    shares = shares_of_people(clusters) if matched is None else shares_of_arms(clusters, doses)
    sample = Sample(
        treatment=with_levels(levels, doses, arms) if arms else as_measure(treatment, doses),
        outcome=outcome,
        design=design_matrix(covariates, len(rows)),
        weights=weights / weights.max() * shares,
        clusters=clusters,
        cluster_count=int(clusters.max()) + 1,
        covariates=covariates,
        events=events,
        others={name: _on_rows(table.column(name), rows) for name in further},
        groupings={name: _on_rows(table.column(name), rows) for name in spec.subgroups},
        randomised=spec.randomised,
        is_matched=matched is not None,
        seed=spec.seed,
    )
    sample = as_a_life_table(sample)
    check_sample(sample)
    check_rounding(sample, spec.follow_up)
    return sample, count_rows(len(rows), {why: count for why, count in dropped.items() if count})


def _usable_rows(spec: EffectSpec, table: Table, further: list[str]) -> tuple[Ints, dict[str, int]]:
    """Gaps in covariates cost no rows, nor do missing outcomes if covariates can stand in."""
    amounts = {"weights": spec.weights, "follow_up.time": spec.follow_up and spec.follow_up.time}
    needed = [spec.treatment, *further]
    for field, name in amounts.items():
        if name and np.ptp(_amounts(table.column(name), field)) != 0:
            needed.append(name)
    # This also refuses an outcome that is constant or has too few values.
    # Under follow-up, everyone may have the event in the end.
    status = table.column(spec.outcome).values
    is_one_status = spec.follow_up and np.ptp(status) == 0
    named = needed if is_one_status else [*needed, spec.outcome]
    rows, dropped = complete_rows(table, named, fewest=2 * SMALLEST_GROUP)
    if (spec.adjust_for or further) and not spec.follow_up:
        rows, dropped = complete_rows(table, needed, fewest=0)
    if spec.weights:
        counts = table.column(spec.weights).values[rows] > 0
        rows, dropped["zero_weight"] = rows[counts], int((~counts).sum())
        if len(rows) < 2 * SMALLEST_GROUP:
            raise InputError(f"Too few rows: {spec.weights!r} gives nearly all a weight of zero.")
    return rows, dropped


def _reasons_for_gaps(column: Column, rows: Ints) -> Counter[str]:
    return Counter(count_gaps(np.zeros_like(rows) if column.gaps is None else column.gaps[rows]))


def _amounts(column: Column, field: str) -> Floats:
    if column.type != "number" or (column.values < 0).any():
        raise InputError(
            f"`{field}` must be a column of numbers, none of them negative, and {column.name!r} is "
            "not. Give any codes in `missing_values`."
        )
    return column.values


def _people(table: Table, rows: Ints) -> Ints:
    if table.subject is None:
        return np.arange(len(rows))
    return np.unique(table.subject[rows], return_inverse=True)[1]


def _in_fixed_order(
    spec: EffectSpec, table: Table, rows: Ints, limit: int, *, in_sets: bool
) -> tuple[Ints, Ints]:
    """At most `limit` rows and their people, shuffled in a way that only their values decide.

    The seed plays no part, so that it cannot decide whether a job is refused.
    """
    digest = np.zeros(len(rows), dtype=np.uint64)
    for name in (spec.treatment, spec.outcome, *sorted(spec.adjust_for)):
        values = table.column(name).values[rows]
        known, plain = np.isfinite(values), np.zeros(len(rows))
        if known.any() and np.ptp(values[known]):
            plain[known] = standardise(values[known])[0].round(4) + 0.0
        digest = (digest ^ plain.view(np.uint64)) * _MIXER
        digest ^= digest >> np.uint64(32)
    rng, people = np.random.default_rng(0), _people(table, rows)
    totals = np.zeros(people.max() + 1, dtype=np.uint64)
    np.add.at(totals, people, digest)
    people = rng.permutation(len(totals))[np.argsort(np.argsort(totals, kind="stable"))][people]

    order = rng.permutation(np.lexsort((digest, people)))
    order = order[np.argsort(people[order], kind="stable")]
    # Everyone's first row comes before anyone's second, which keeps the most people. But a matched
    # set is of use only whole.
    visit = np.arange(len(order)) - np.searchsorted(people[order], people[order])
    visit //= _LARGEST_SET if in_sets else 1
    order = order[np.argsort(visit, kind="stable")[:limit]]
    return rows[order], people[order]


def _read_outcome(
    spec: EffectSpec, table: Table, rows: Ints, people: Ints
) -> tuple[Measure, Events | None]:
    column = table.column(spec.outcome)
    values = column.values[rows]
    if spec.follow_up:
        most = _MOST_STATES if column.type == "number" else MAX_COVARIATE_LEVELS
        if len(np.unique(values)) > most:
            raise InputError(
                f"With `follow_up`, the outcome is the status at the end of follow-up, and "
                f"{spec.outcome!r} has too many values for that: the limit is {most}. If it is the "
                "time, give it as `follow_up.time`. If they are causes, name the `event`, and "
                "merge the others."
            )
        times = table.column(spec.follow_up.time).values[rows]
        return _read_status(spec, spec.follow_up, Levels(column, values, people), values, times)
    if not has_levels(column, values):
        return as_measure(column, values), None
    levels = Levels(column, values, people)
    event = choose_event(spec, levels, levels.codes[:1])
    check_no_gaps(spec, levels, [event])
    happened = np.where(np.isnan(values), np.nan, values == event)
    return Measure(column.name, happened, ("other", levels.name(event))), None


def _read_status(
    spec: EffectSpec, follow_up: FollowUp, levels: Levels, values: Floats, times: Floats
) -> tuple[Measure, Events]:
    censored = choose_censored(spec, levels, follow_up.censored)
    event = choose_event(spec, levels, censored)
    check_no_gaps(spec, levels, [event, *censored])
    unit = _TIME_UNIT.search(words_in(follow_up.time))
    read_as = Horizon(
        time=follow_up.time,
        horizon=follow_up.horizon,
        unit=unit and f"{unit[1]}s",
        censored=levels.names([code for code in levels.common if code in censored]),
        competing=levels.names([code for code in levels.common if code not in (event, *censored)]),
        is_rounded=follow_up.rounding not in (None, "none"),
    )
    status = np.select([np.isin(values, censored), values == event], [CENSORED, EVENT], COMPETING)
    events = Events(period_ends(times, follow_up), status, read_as)
    happened = events.by_horizon(EVENT).astype(float)
    return Measure(spec.outcome, happened, ("other", levels.name(event))), events


def _covariate(column: Column, rows: Ints, people: Ints) -> Covariate:
    check_covariate(column.name, column.values[rows])
    return as_covariate(column, rows, people)


def _on_rows(column: Column, rows: Ints) -> Column:
    return replace(column, values=column.values[rows], gaps=None)
