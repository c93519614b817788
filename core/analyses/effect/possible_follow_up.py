"""Asking about a column that merely could be the follow-up, if it would change the answer."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from core.analyses.effect import follow_up_questions as ask
from core.analyses.effect.identification import identify
from core.base import Floats
from core.data.column_types import with_stated_types
from core.data.follow_up import names
from core.data.follow_up.lengths import said_no_event
from core.data.follow_up.meaning import (
    is_clinical,
    is_explained_beside,
    is_named_for,
    says_what_it_is,
)
from core.data.follow_up.possible import (
    Comparison,
    Time,
    within_period,
)
from core.data.follow_up.shapes import ends_abruptly, may_be_a_total
from core.data.follow_up.values import may_be_any_time, may_be_time
from core.data.question import Unused
from core.data.table import Column, LazyColumns, Table
from core.wording import fold

if TYPE_CHECKING:
    from core.analyses.effect.spec import EffectSpec


def ask_by_possibility(spec: "EffectSpec", table: Table, unused: Unused) -> None:
    if names.has_fixed_period(spec.outcome):
        _ask_about_a_period(spec, table, unused)
        _ask_about_a_span(spec, table, unused)
    else:
        _ask_about_a_status(spec, table, unused)
        _ask_about_a_time(spec, table, unused)
        _ask_about_a_span(spec, table, unused)
        _ask_about_an_age(spec, table, unused)


def _ask_about_a_status(spec: "EffectSpec", table: Table, unused: Unused) -> None:
    """Where people only drop out, no pattern shows that the outcome is itself a censored time."""
    outcome = table.column(spec.outcome)
    if outcome.type == "number" and (flags := _flags_that_may_censor(outcome, unused)):
        comparison = _comparison(spec, table)
        changes = {f: comparison.change_if_censored(_readings(unused.values(f))) for f in flags}
        if found := _by_change(changes):
            raise ask.about_a_pair(found[0], outcome.name, outcome.name, "possibility")


def _flags_that_may_censor(outcome: Column, unused: Unused) -> list[str]:
    own = outcome.name
    # The status may be named after any disease.
    flags = [flag for flag in unused.flags if names.is_time(own) or not is_clinical(flag)]
    if names.may_be_last_age(own):  # Nothing has an effect on an age at the start.
        return flags
    if names.is_no_time(own, outcome.unit) or not may_be_any_time(outcome.values):
        return []
    if not says_what_it_is(own):
        return flags

    def lacks_a_time(flag: str) -> bool:
        is_bare = names.is_a_bare_status(flag) and not is_clinical(own)
        return is_bare and not names.times_beside(flag, unused.numbers)

    return [flag for flag in flags if is_named_for(own, flag) or lacks_a_time(flag)]


def _ask_about_a_time(spec: "EffectSpec", table: Table, unused: Unused) -> None:
    outcome = table.column(spec.outcome)
    statuses = _as_statuses(spec, outcome)
    totals = _as_totals(outcome, statuses)
    by_values = bool(statuses) or may_be_a_total(outcome.values)
    comparison = None
    ended: dict[str, float] = {}
    accrued: dict[str, float] = {}
    for name, found in _times(outcome.name, unused, by_values=by_values) if totals else ():
        comparison = comparison or _comparison(spec, table)
        time = found._replace(is_unexplained=found.is_unexplained and comparison.differs(found))
        # A trial's other outcomes differ by arm just as a time would, and may have a ceiling.
        if time.is_unexplained or time.is_evident or not spec.randomised:
            readings = _either_way(outcome, statuses) if found.is_unexplained else statuses
            ended[name] = comparison.change_if_ended(readings, time)
        if time.is_unexplained or time.is_named or (time.is_evident and not spec.randomised):
            accrued[name] = comparison.change_if_accrued(totals, time)
    if own := unused.not_another_statuses(_by_change(ended)):
        raise ask.about_a_pair(outcome.name, own[0], outcome.name, "possibility")
    if periods := _by_change(accrued):
        raise ask.about_accrual(outcome.name, periods[0])


def _ask_about_a_span(spec: "EffectSpec", table: Table, unused: Unused) -> None:
    outcome = table.column(spec.outcome)
    statuses, has_a_period = _as_statuses(spec, outcome), names.has_fixed_period(outcome.name)
    totals = [] if has_a_period else _as_totals(outcome, statuses)
    needs_a_time = names.is_event_or_total(outcome.name) or (statuses and not spec.randomised)
    for start, end, span in unused.spans():
        # `start` and `end` may be two weights, and `age_dx` and `age` are both common covariates.
        is_vague = fold(end) in ("end", "out") and not needs_a_time
        is_believed = names.is_an_age(end) and end not in unused.ages and not _is_later(end)
        if is_vague or is_believed:
            continue
        comparison = _comparison(spec, table, but=end)
        whole = Time(span, is_named=False, is_evident=True)
        times = ((s, within_period(span, s) if has_a_period else whole) for s in statuses)
        ended = any(time and comparison.change_if_ended([status], time) for status, time in times)
        if ended or (totals and comparison.change_if_accrued(totals, whole)):
            raise ask.about_a_span(outcome.name, start, end, is_a_status=bool(statuses))


def _is_later(age: str) -> bool:
    return names.dates_an_end(age) or age[-1].isdigit()


def _ask_about_an_age(spec: "EffectSpec", table: Table, unused: Unused) -> None:
    """In a study of relatives or a registry, `age` is often that at the onset or last contact."""
    if spec.randomised or any(map(names.may_be_last_age, identify(spec).adjust_for)):
        return
    statuses = _as_statuses(spec, table.column(spec.outcome))
    for name in unused.ages if statuses else ():
        if _comparison(spec, table).is_undone_by_age(statuses, unused.values(name)):
            raise ask.about_an_age(spec.outcome, name)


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
        elif by_values:
            is_unexplained = not is_explained_beside(name, outcome)
            fits = may_be_any_time if is_unexplained else partial(may_be_time, landmark=True)
            if (values := unused.values_if(name, fits)) is not None:
                time = Time(values, is_named=False, is_evident=ends_abruptly(values))
                yield name, time._replace(is_unexplained=is_unexplained)


def _comparison(spec: "EffectSpec", table: Table, but: str | None = None) -> Comparison:
    typed = with_stated_types(spec, table)
    given = (name for name in identify(spec).adjust_for if name != but)
    covariates = LazyColumns(given, typed.column, kept=0)
    outcome = table.column(spec.outcome)
    return Comparison(outcome, compared_in(spec, typed), covariates, is_trial=spec.randomised)


def compared_in(spec: "EffectSpec", table: Table) -> list[Column]:
    return [table.column(name) for name in (spec.treatment, spec.instrument) if name]


def _by_change(changes: Mapping[str, float]) -> list[str]:
    return sorted(filter(changes.get, changes), key=changes.__getitem__, reverse=True)


def _as_statuses(spec: "EffectSpec", outcome: Column) -> list[Floats]:
    """Each way to read the outcome as a status: 1 for no event, 0 for one, and NaN for a gap."""
    codes = np.unique(outcome.values[~np.isnan(outcome.values)]).tolist()
    if not 1 < len(codes) <= (2 if spec.event is None else names.MOST_STATES):
        return []
    # To name 0 as the event is to say that 0 may not mean what it usually does.
    is_reversed = spec.event is not None and names.NO_EVENT.fullmatch(fold(str(spec.event)))
    return _readings(outcome.values, () if is_reversed else said_no_event(outcome, codes))


def _as_totals(outcome: Column, statuses: list[Floats]) -> list[Floats]:
    return [1 - free for free in statuses] or [outcome.values] * (outcome.type == "number")


def _either_way(outcome: Column, statuses: list[Floats]) -> list[Floats]:
    """Under a name that tells of no event, as `V3` and `status` do, 1 may mean none."""
    name = outcome.name
    tells = names.is_an_ending(name) if names.is_status(name) else says_what_it_is(name)
    return statuses if outcome.levels or tells or not statuses else _readings(outcome.values)


def _readings(status: Floats, no_event: Sequence[float] = ()) -> list[Floats]:
    """With these codes for no event, or else with each one in turn."""
    known = ~np.isnan(status)
    readings = [no_event] if no_event else [[code] for code in np.unique(status[known])]
    return [np.where(known, np.isin(status, free), np.nan) for free in readings]
