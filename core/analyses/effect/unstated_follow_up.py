"""Asking about follow-up, when an effect's request says nothing of it."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

import numpy as np

from core.analyses.effect import follow_up_questions as ask
from core.analyses.effect.identification import identify
from core.base import Floats
from core.data.column_types import with_stated_types
from core.data.follow_up import names
from core.data.follow_up.lengths import (
    count_states,
    ends_unequally,
    followed_by_values,
    said_no_event,
)
from core.data.follow_up.possible import (
    Comparison,
    Time,
    ends_abruptly,
    may_be_a_total,
    within_period,
)
from core.data.follow_up.values import FEWEST, FINE
from core.data.question import Unused
from core.data.sample import FEWEST_PEOPLE
from core.data.table import Column, ColumnType, LazyColumns, Table
from core.wording import fold

if TYPE_CHECKING:
    from core.analyses.effect.spec import EffectSpec


def ask_about_follow_up(
    spec: "EffectSpec",
    table: Table,
    others: Mapping[str, ColumnType],
    unused: Unused | None,
    dates: Iterable[str],
) -> None:
    """Raise a `Refusal` on the strongest sign that people were followed for different times."""
    outcome = table.column(spec.outcome)
    if (~np.isnan(outcome.values)).sum() < FEWEST_PEOPLE:  # It is refused for that.
        return
    is_a_status = count_states(outcome) <= names.MOST_STATES
    if is_a_status:
        _ask_for_a_named_time(spec, table, others)
    else:
        _ask_for_a_named_status(spec, others)
    _ask_by_pattern(spec, table)
    if unused and not is_a_status:
        _ask_for_any_status(outcome, unused)
    if unused and names.has_fixed_period(outcome.name):
        _ask_about_a_period(spec, table, unused)
    elif unused:
        _ask_by_possibility(spec, table, unused)
    _ask_about_dates(spec, is_a_status, {*dates, *filter(names.is_last_year, others)})


def _ask_for_a_named_time(
    spec: "EffectSpec", table: Table, others: Mapping[str, ColumnType]
) -> None:
    own = spec.outcome

    def may_be_its_time(name: str) -> bool:
        if name not in spec.adjust_for:
            return name != spec.treatment
        # To adjust for every column is a common slip.
        is_a_visit = table.subject is not None and fold(name) == "time" and not names.is_status(own)
        return names.is_plainly_time_of(name, own) and not is_a_visit

    numbers = (name for name, kind in others.items() if kind == "number")
    if times := names.times_beside(own, filter(may_be_its_time, numbers)):
        raise ask.about_a_pair(own, times[0], own, "names")


def _ask_for_a_named_status(spec: "EffectSpec", others: Iterable[str]) -> None:
    own = spec.outcome

    def may_be_its_status(name: str) -> bool:
        if name in spec.adjust_for:
            return names.is_status_of(name, own) and names.is_plainly_time_of(own, name)
        return name not in (own, spec.treatment) and names.is_status(name)

    if names.is_time(own) and (statuses := list(filter(may_be_its_status, others))):
        raise ask.about_a_pair(names.closest_first(own, statuses)[0], own, own, "names")


def _ask_for_any_status(time: Column, unused: Unused) -> None:
    """`stroke_days` is a time to `stroke` only if those without one have days too."""
    for flag in (flag for flag in unused.flags if names.is_named_after(time.name, flag)):
        states = unused.values(flag)[time.values > 0]
        counts = np.unique(states[~np.isnan(states)], return_counts=True)[1]
        if (counts >= FEWEST).sum() > 1 and count_states(time) > FINE:
            raise ask.about_a_pair(flag, time.name, time.name, "names")
    if unused.flags and names.is_censored_time(time.name):
        raise ask.about_a_lone_time(time.name)


def _ask_by_pattern(spec: "EffectSpec", table: Table) -> None:
    """Values are weaker evidence than names, so this asks only where the answer could be wrong.

    That is so of any time that is censored, and of a status whose follow-up differs by treatment.
    """
    outcome = spec.outcome
    for followed in followed_by_values(table, [outcome]):
        status, time = followed.status.name, followed.time.name
        compared = _compared(spec, with_stated_types(spec, table))
        if outcome == time or any(ends_unequally(followed, c, table.subject) for c in compared):
            raise ask.about_a_pair(status, time, outcome, "pattern")


def _ask_by_possibility(spec: "EffectSpec", table: Table, unused: Unused) -> None:
    """A column that merely could be the follow-up must also change the answer."""
    outcome = table.column(spec.outcome)
    statuses = _as_statuses(spec, outcome)
    totals = [1 - free for free in statuses] or [outcome.values] * (outcome.type == "number")
    by_values = bool(statuses) or (not spec.randomised and may_be_a_total(outcome.values))
    comparison = None
    ended: dict[str, float] = {}
    accrued: dict[str, float] = {}
    for name, time in _times(outcome.name, unused, by_values=by_values) if totals else ():
        comparison = comparison or _comparison(spec, table)
        # A trial's other outcomes differ by arm just as a time would, and may have a ceiling.
        if time.is_evident or not spec.randomised:
            ended[name] = comparison.change_if_ended(statuses, time)
        if time.is_named or (time.is_evident and not spec.randomised):
            accrued[name] = comparison.change_if_accrued(totals, time)
    if own := unused.not_another_statuses(_by_change(ended)):
        raise ask.about_a_pair(outcome.name, own[0], outcome.name, "possibility")
    if periods := _by_change(accrued):
        raise ask.about_accrual(outcome.name, periods[0])


def _ask_about_a_period(spec: "EffectSpec", table: Table, unused: Unused) -> None:
    """`death_5y` and `admissions_5y` are often filled in for those who left before five years."""
    outcome = table.column(spec.outcome)
    own, statuses = names.without_period(outcome.name), _as_statuses(spec, outcome)
    is_a_total = not statuses and outcome.type == "number" and names.is_total(own)
    times = [name for name in unused.numbers if names.is_plainly_time_of(name, own)]
    if not (times and (statuses or is_a_total)):
        return
    comparison = _comparison(spec, table)
    for name in times:
        values = unused.values(name)
        for status in statuses:
            time = within_period(values, status)
            if time and comparison.change_if_ended([status], time):
                raise ask.about_a_pair(outcome.name, name, outcome.name, "period")
        # Only a share in proportion to the time shows that the name is wrong.
        time = Time(values, is_named=False, is_evident=True)
        if is_a_total and comparison.change_if_accrued([outcome.values], time):
            raise ask.about_accrual(outcome.name, name)


def _times(outcome: str, unused: Unused, *, by_values: bool) -> Iterator[tuple[str, Time]]:
    for name in unused.numbers:
        if names.may_be_period_of(name, outcome):
            yield name, Time(unused.values(name), is_named=True, is_evident=True)
        elif by_values and (values := unused.as_time(name)) is not None:
            yield name, Time(values, is_named=False, is_evident=ends_abruptly(values))


def _comparison(spec: "EffectSpec", table: Table) -> Comparison:
    typed = with_stated_types(spec, table)
    covariates = LazyColumns(identify(spec).adjust_for, typed.column, kept=0)
    return Comparison(table.column(spec.outcome), _compared(spec, typed), covariates)


def _compared(spec: "EffectSpec", table: Table) -> list[Column]:
    return [table.column(name) for name in (spec.treatment, spec.instrument) if name]


def _by_change(changes: Mapping[str, float]) -> list[str]:
    return sorted(filter(changes.get, changes), key=changes.__getitem__, reverse=True)


def _as_statuses(spec: "EffectSpec", outcome: Column) -> list[Floats]:
    """Each way to read the outcome as a status: 1 for no event, 0 for one, and NaN for a gap."""
    known = ~np.isnan(outcome.values)
    codes = np.unique(outcome.values[known]).tolist()
    if not 1 < len(codes) <= (2 if spec.event is None else names.MOST_STATES):
        return []
    # To name 0 as the event is to say that 0 may not mean what it usually does.
    is_reversed = spec.event is not None and names.NO_EVENT.fullmatch(fold(str(spec.event)))
    said = [] if is_reversed else said_no_event(outcome, codes)
    readings = [said] if said else [[code] for code in codes]
    return [np.where(known, np.isin(outcome.values, free), np.nan) for free in readings]


def _ask_about_dates(spec: "EffectSpec", is_a_status: bool, dates: set[str]) -> None:
    """A file's dates are not kept, so nothing can show whether their spans differ."""
    own, dates = spec.outcome, dates - {spec.outcome, spec.treatment}
    ends = sorted(filter(names.is_last_contact, dates))
    # A trial's arms join together, and most of its outcomes are taken at a set visit.
    bounds = dates if not spec.randomised else ends if names.is_status(own) else []
    if is_a_status and (found := names.dates_beside(own, bounds)):
        raise ask.about_a_date(own, found[0])
    if ends and names.is_total(own) and not spec.randomised:
        raise ask.about_a_total(own, ends[0])
