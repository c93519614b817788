"""The words in which an effect asks about follow-up."""

from typing import Literal

from core.base import Refusal
from core.data.follow_up.names import dates_an_end, has_fixed_period, may_be_last_age

Evidence = Literal["names", "pattern", "possibility", "period"]

_DOUBTS: dict[Evidence, str] = {
    "names": "",
    "pattern": " Only their values suggest this, so check that the two belong together.",
    "possibility": (
        " This is only a possibility: nothing rules it out, and if it were so the answer would "
        "change."
    ),
    "period": " Its name gives a period, but some seem to have left before that ended.",
}
_EQUAL = "everyone was followed equally long"
_PER_TIME = "use the outcome over a period that everyone completed, or for each unit of time"


def about_a_pair(status: str, time: str, outcome: str, evidence: Evidence) -> Refusal:
    if outcome == status and may_be_last_age(time):
        return about_an_age(outcome, time)
    looks = "may be" if evidence == "possibility" else "looks like"
    what = "a status beside" if outcome == status else "a time beside"
    other = f"the follow-up time {time!r}" if outcome == status else f"the status {status!r}"
    within = " within its period" if has_fixed_period(status) else ""
    return _question(
        outcome,
        status,
        time,
        seen=f"{looks} {what} {other}.{_DOUBTS[evidence]}",
        remedy=f"Give {status!r} as `outcome`, with {time!r} as `follow_up.time` and a "
        f"`follow_up.horizon`{within}, and adjust for neither",
        unless=f"{_EQUAL} or it is no such time",
    )


def about_a_date(outcome: str, date: str) -> Refusal:
    return _question(
        outcome,
        outcome,
        None,
        seen=f"may be an event in time, beside the date {date!r}.",
        remedy="A date is no time, so add a column of the days from the start to the event or the "
        "last contact. Give it as `follow_up.time` with a `follow_up.horizon`",
        unless=_EQUAL,
    )


def about_a_span(outcome: str, start: str, end: str, *, is_a_status: bool) -> Refusal:
    as_time = "add a column of it, and give that as `follow_up.time` with a `follow_up.horizon`"
    return _question(
        outcome,
        outcome if is_a_status else None,
        None,
        seen=f"may depend on the time from {start!r} to {end!r}, which differs with the treatment "
        "by enough to change the answer.",
        remedy=f"If that is the follow-up, {as_time if is_a_status else _PER_TIME}",
        unless="it is no such time",
    )


def about_an_age(outcome: str, age: str) -> Refusal:
    otherwise = "" if dates_an_end(age) else ". If it is the age at the start, adjust for it"
    return _question(
        outcome,
        outcome,
        None,
        seen=f"may be an event in time, if {age!r} is the age at that event or the last contact.",
        remedy="If it is, give the time since the start as `follow_up.time` with a "
        "`follow_up.horizon`: the age itself will do only if everyone was followed from birth"
        f"{otherwise}",
        unless=_EQUAL,
        age=age,
    )


def about_a_lone_time(outcome: str) -> Refusal:
    return _question(
        outcome,
        None,
        outcome,
        seen="looks like a follow-up time, which for some people ends before the event.",
        remedy="Give the column that says who had the event as `outcome`, with "
        f"{outcome!r} as `follow_up.time` and a `follow_up.horizon`",
        unless="everyone's time is complete",
    )


def about_accrual(outcome: str, time: str) -> Refusal:
    return _question(
        outcome,
        None,
        time,
        seen=f"changes with {time!r}, which may be a follow-up time and differs with the "
        "treatment by enough to change the answer.",
        remedy=f"If it is one, {_PER_TIME}",
        unless="you mean the outcome as it was recorded, or that is no such time",
    )


def about_a_total(outcome: str, date: str) -> Refusal:
    return _question(
        outcome,
        None,
        None,
        seen=f"may be a total over follow-up, beside {date!r}, which may say when that ended.",
        remedy=f"If it is one, {_PER_TIME}",
        unless=_EQUAL,
    )


def _question(
    outcome: str,
    status: str | None,
    time: str | None,
    *,
    seen: str,
    remedy: str,
    unless: str,
    age: str | None = None,
) -> Refusal:
    return Refusal(
        "follow_up_needed",
        f"The outcome {outcome!r} {seen} If people were followed for different times, ignoring "
        f"that can reverse the effect. {remedy}; or, if {unless}, set `follow_up` to null.",
        column=outcome,
        status_column=status,
        time_column=time,
        age_column=age,
    )
