"""Asking about follow-up, when an effect's request says nothing of it."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

import numpy as np

from core.analyses.effect import follow_up_questions as ask
from core.analyses.effect.possible_follow_up import ask_by_possibility, compared_in
from core.data.column_types import with_stated_types
from core.data.follow_up import names
from core.data.follow_up.lengths import (
    count_states,
    ends_unequally,
    followed_by_values,
)
from core.data.follow_up.values import FEWEST, FINE
from core.data.question import Unused
from core.data.sample import FEWEST_PEOPLE
from core.data.table import Column, ColumnType, Table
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
    if unused:
        ask_by_possibility(spec, table, unused)
    ends = set(filter(names.dates_an_end, others))
    if unused and ends:  # Beside its start, an end's values have shown whether it matters.
        ends -= {end for _, end, _ in unused.spans()}
    _ask_about_dates(spec, is_a_status, {*dates, *ends})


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
        compared = compared_in(spec, with_stated_types(spec, table))
        if outcome == time or any(ends_unequally(followed, c, table.subject) for c in compared):
            raise ask.about_a_pair(status, time, outcome, "pattern")


def _ask_about_dates(spec: "EffectSpec", is_a_status: bool, dates: set[str]) -> None:
    """A file's dates are not kept, so nothing can show whether their spans differ."""
    own, dates = spec.outcome, dates - {spec.outcome, spec.treatment}
    ends = sorted(filter(names.is_last_contact, dates))
    # A trial's arms join together, and most of its outcomes are taken at a set visit.
    bounds = dates if not spec.randomised else ends if names.is_status(own) else []
    if is_a_status and (found := names.dates_beside(own, bounds)):
        about = ask.about_an_age if names.may_be_last_age(found[0]) else ask.about_a_date
        raise about(own, found[0])
    if ends and names.is_total(own) and not spec.randomised:
        raise ask.about_a_total(own, ends[0])
