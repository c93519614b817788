"""Asking about follow-up, when an effect's request says nothing of it."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

import numpy as np

from core.analyses.effect.identification import identify
from core.base import Floats, Refusal
from core.data.column_types import with_stated_types
from core.data.follow_up.lengths import ends_unequally, followed_by_values, said_no_event
from core.data.follow_up.names import (
    MOST_STATES,
    NO_EVENT,
    closest_first,
    dates_beside,
    has_fixed_period,
    is_last_year,
    is_plainly_time_of,
    is_status,
    is_status_of,
    is_time,
    times_beside,
)
from core.data.follow_up.possible import change_by_time
from core.data.question import FindTime
from core.data.table import Column, ColumnType, LazyColumns, Table
from core.wording import fold

if TYPE_CHECKING:
    from core.analyses.effect.spec import EffectSpec

_BY_VALUES = " Only their values suggest this, so check that the two belong together."
_POSSIBLE = (
    " This is only a possibility: that column differs with the treatment, nothing shows that it "
    "is no such time, and if it were one the answer would change."
)


def ask_by_names(spec: "EffectSpec", table: Table, others: Mapping[str, ColumnType]) -> None:
    """Raise a `Refusal` if the outcome looks like a status beside a time, or like that time."""
    own, is_a_status = spec.outcome, _has_few_states(table.column(spec.outcome))

    def may_go_with_it(name: str) -> bool:
        if name not in spec.adjust_for:
            return name not in (own, spec.treatment)
        # To adjust for every column is a common slip.
        if not is_a_status:
            return is_status_of(name, own) and is_plainly_time_of(own, name)
        may_be_a_visit = table.subject is not None and fold(name) == "time" and not is_status(own)
        return is_plainly_time_of(name, own) and not may_be_a_visit

    partners = list(filter(may_go_with_it, others))
    if is_a_status:
        if times := times_beside(own, (name for name in partners if others[name] == "number")):
            raise _question(own, times[0], own)
    elif is_time(own) and (statuses := list(filter(is_status, partners))):
        raise _question(closest_first(own, statuses)[0], own, own)


def ask_by_values(spec: "EffectSpec", table: Table, find_time: FindTime | None) -> None:
    """Values are weaker evidence than names, so this asks only where the answer could be wrong.

    That is so of any time that is censored, and of a status whose follow-up differs by treatment.
    A column that merely could be a cohort's follow-up must also change the answer.
    """
    outcome = spec.outcome
    # A trial's arms join together, and its other outcomes differ by arm just as a time would.
    is_open = find_time and not spec.randomised
    readings = _as_statuses(spec, table.column(outcome)) if is_open else []
    if not (readings or table.followed):
        return
    table = with_stated_types(spec, table)
    compared = [table.column(name) for name in (spec.treatment, spec.instrument) if name]
    for followed in followed_by_values(table, [outcome]):
        status, time = followed.status.name, followed.time.name
        if outcome == time or any(ends_unequally(followed, c, table.subject) for c in compared):
            raise _question(status, time, outcome, _BY_VALUES)
    if not (readings and find_time):
        return
    covariates = LazyColumns(identify(spec).adjust_for, table.column, kept=0)
    if possible := find_time(change_by_time(readings, compared, covariates)):
        raise _question(outcome, possible, outcome, _POSSIBLE)


def ask_about_dates(
    spec: "EffectSpec", table: Table, others: Iterable[str], dates: Iterable[str]
) -> None:
    """A file's dates are not kept, so nothing can show whether their spans differ in a cohort."""
    outcome, years = table.column(spec.outcome), filter(is_last_year, others)
    found = dates_beside(outcome.name, {*dates, *years} - {spec.outcome, spec.treatment})
    if found and _has_few_states(outcome) and not spec.randomised:
        raise Refusal(
            "follow_up_needed",
            f"The outcome {outcome.name!r} may be an event in time, beside the date {found[0]!r}. "
            "If people were followed for different times, ignoring that can reverse the effect. "
            "A date is no time, so add a column of the days from the start to the event or the "
            "last contact. Give it as `follow_up.time` with a `follow_up.horizon`; or, if everyone "
            "was followed equally long, set `follow_up` to null.",
            column=outcome.name,
            status_column=outcome.name,
            time_column=None,
        )


def _has_few_states(outcome: Column) -> bool:
    return len(np.unique(outcome.values[~np.isnan(outcome.values)])) <= MOST_STATES


def _as_statuses(spec: "EffectSpec", outcome: Column) -> list[Floats]:
    """Each way to read the outcome as a status: 1 for no event, 0 for one, and NaN for a gap."""
    known = ~np.isnan(outcome.values)
    codes = np.unique(outcome.values[known]).tolist()
    most = 2 if spec.event is None else MOST_STATES
    if not 1 < len(codes) <= most or has_fixed_period(outcome.name):
        return []
    # To name 0 as the event is to say that 0 may not mean what it usually does.
    is_reversed = spec.event is not None and NO_EVENT.fullmatch(fold(str(spec.event)))
    said = [] if is_reversed else said_no_event(outcome, codes)
    readings = [said] if said else [[code] for code in codes]
    return [np.where(known, np.isin(outcome.values, free), np.nan) for free in readings]


def _question(status: str, time: str, outcome: str, doubt: str = "") -> Refusal:
    looks = "may be" if doubt == _POSSIBLE else "looks like"
    what = "a status beside" if outcome == status else "a time beside"
    other = f"the follow-up time {time!r}" if outcome == status else f"the status {status!r}"
    unless = "everyone was followed equally long" + (" or it is no such time" if doubt else "")
    return Refusal(
        "follow_up_needed",
        f"The outcome {outcome!r} {looks} {what} {other}.{doubt} If people were followed "
        f"for different times, ignoring that can reverse the effect. Give {status!r} as `outcome`, "
        f"with {time!r} as `follow_up.time` and a `follow_up.horizon`, and adjust for neither; or, "
        f"if {unless}, set `follow_up` to null.",
        column=outcome,
        status_column=status,
        time_column=time,
    )
