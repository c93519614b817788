"""Asking about follow-up, when an effect's request says nothing of it."""

from collections.abc import Mapping, Sequence

import numpy as np

from core.base import Refusal
from core.data.follow_up.lengths import ends_unequally, followed_by_values
from core.data.follow_up.names import MOST_STATES, closest_first, is_status, is_time, times_beside
from core.data.table import Column, ColumnType, Table


def ask_about_follow_up(outcome: Column, others: Mapping[str, ColumnType]) -> None:
    """Raise a `Refusal` if the outcome looks like a status beside a time, or like that time."""
    own = outcome.name
    if len(np.unique(outcome.values[~np.isnan(outcome.values)])) <= MOST_STATES:
        if times := times_beside(own, (name for name, kind in others.items() if kind == "number")):
            raise _question(own, times[0], own)
    elif is_time(own) and (statuses := [n for n in others if n != own and is_status(n)]):
        raise _question(closest_first(own, statuses)[0], own, own)


def ask_by_values(table: Table, outcome: str, compared: Sequence[str]) -> None:
    """Values are weaker evidence than names, so this asks only where the answer could be wrong.

    That is so of any time that is censored, and of a status whose follow-up differs by treatment.
    """
    for followed in followed_by_values(table, [outcome]):
        status, time = followed.status.name, followed.time.name
        if outcome == time or any(
            ends_unequally(followed, table.column(name), table.subject) for name in compared
        ):
            doubt = " Only their values suggest this, so check that the two belong together."
            raise _question(status, time, outcome, doubt)


def _question(status: str, time: str, outcome: str, doubt: str = "") -> Refusal:
    looks_like = "a status beside" if outcome == status else "a time beside"
    other = f"the follow-up time {time!r}" if outcome == status else f"the status {status!r}"
    unless = "everyone was followed equally long" + (" or it is no such time" if doubt else "")
    return Refusal(
        "follow_up_needed",
        f"The outcome {outcome!r} looks like {looks_like} {other}.{doubt} If people were followed "
        f"for different times, ignoring that can reverse the effect. Give {status!r} as `outcome`, "
        f"with {time!r} as `follow_up.time` and a `follow_up.horizon`; or, if {unless}, set "
        "`follow_up` to null.",
        column=outcome,
        status_column=status,
        time_column=time,
    )
