"""Asking about follow-up, when an effect's request says nothing of it."""

from collections.abc import Iterable, Mapping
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
from core.data.follow_up.possible import Comparison, ends_abruptly, may_accrue
from core.data.question import Unused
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
    is_a_status = count_states(table.column(spec.outcome)) <= names.MOST_STATES
    if is_a_status:
        _ask_for_a_named_time(spec, table, others)
    else:
        _ask_for_a_named_status(spec, others, unused.flags if unused else ())
    _ask_by_pattern(spec, table)
    if unused:
        _ask_by_possibility(spec, table, unused)
    if is_a_status:
        _ask_about_dates(spec, others, dates)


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


def _ask_for_a_named_status(
    spec: "EffectSpec", others: Iterable[str], flags: Iterable[str]
) -> None:
    own, flags = spec.outcome, list(flags)

    def may_be_its_status(name: str) -> bool:
        if name in spec.adjust_for:
            return names.is_status_of(name, own) and names.is_plainly_time_of(own, name)
        return name not in (own, spec.treatment) and names.is_status(name)

    statuses = [name for name in flags if names.is_named_after(own, name)]
    statuses += filter(may_be_its_status, others) if names.is_time(own) else ()
    if statuses:
        raise ask.about_a_pair(names.closest_first(own, statuses)[0], own, own, "names")
    if flags and names.is_censored_time(own):
        raise ask.about_a_lone_time(own)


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
    if names.has_fixed_period(outcome.name):
        return
    statuses = _as_statuses(spec, outcome)
    totals = [1 - free for free in statuses] or ([outcome.values] if may_accrue(outcome) else [])
    if not totals:
        return
    typed = with_stated_types(spec, table)
    covariates = LazyColumns(identify(spec).adjust_for, typed.column, kept=0)
    comparison = Comparison(outcome, _compared(spec, typed), covariates)
    ended: dict[str, float] = {}
    accrued: dict[str, float] = {}
    for time in unused.times():
        is_evident = names.may_be_period_of(time.name, outcome.name) or ends_abruptly(time.values)
        # A trial's other outcomes differ by arm just as a time would.
        if is_evident or not spec.randomised:
            ended[time.name] = comparison.change_if_ended(statuses, time.values, is_evident)
        if is_evident:
            accrued[time.name] = comparison.change_if_accrued(totals, time.values)
    if own := unused.not_another_statuses(_by_change(ended)):
        raise ask.about_a_pair(outcome.name, own[0], outcome.name, "possibility")
    if periods := _by_change(accrued):
        raise ask.about_accrual(outcome.name, periods[0])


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


def _ask_about_dates(spec: "EffectSpec", others: Iterable[str], dates: Iterable[str]) -> None:
    """A file's dates are not kept, so nothing can show whether their spans differ."""
    own = spec.outcome
    found = names.dates_beside(
        own, {*dates, *filter(names.is_last_year, others)} - {own, spec.treatment}
    )
    if spec.randomised:  # Its arms join together, so only the ends can differ.
        found = [date for date in found if names.is_status(own) and names.is_last_contact(date)]
    if found:
        raise ask.about_a_date(own, found[0])
