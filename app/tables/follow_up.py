"""Which of a file's columns may be the status or the follow-up time of those asked about.

They are judged on all of the file's rows: `where` changes no column's meaning, but may hide it.
"""

from collections.abc import Callable
from functools import partial

from app.tables.dataset import Summary
from app.tables.values import without_codes
from core.base import Floats, Mask
from core.data.follow_up.names import MOST_STATES, is_no_time
from core.data.follow_up.search import Pair, is_nested, search_values
from core.data.follow_up.values import may_be_time
from core.data.question import Change, Question
from core.data.table import Column


def followed_in(
    notes: Summary, spec: Question, stated: Callable[[str], Column]
) -> tuple[Pair, ...]:
    """The statuses and times whose values show what they are."""
    asked, statuses, numbers = _candidates(notes, spec)
    return search_values(asked, statuses, numbers, partial(_measured, notes, stated), notes.rows)


def possible_time(
    notes: Summary, spec: Question, stated: Callable[[str], Column], keep: Mask, change: Change
) -> str | None:
    """The unused number that would `change` most as the time, unless it is another status's."""
    asked, statuses, numbers = _candidates(notes, spec)
    fetch = partial(_measured, notes, stated)
    changes = {
        name: size
        for name in numbers
        if name not in asked
        and may_be_time(values := fetch(name), landmark=True)
        and (size := change(values[keep]))
    }
    taken = {
        time
        for status, time in search_values(changes, statuses, numbers, fetch, notes.rows)
        if not any(is_nested(fetch(own), fetch(status), fetch(time)) for own in asked)
    }
    return max(
        (name for name in changes if name not in taken), key=changes.__getitem__, default=None
    )


def _candidates(notes: Summary, spec: Question) -> tuple[set[str], list[str], list[str]]:
    """What is asked about, and the possible statuses and times that have no other role."""
    usable = [column for column in notes.columns if column.type != "identifier"]
    asked = spec.may_be_followed(column.name for column in usable)
    spoken_for = {*spec.own_roles(column.name for column in usable), *spec.exogenous} - asked
    usable = [column for column in usable if column.name not in spoken_for]
    types = spec.stated_types()
    numbers = [c for c in usable if c.type == types.get(c.name, c.type) == "number"]
    return (
        asked,
        [column.name for column in usable if column.distinct <= MOST_STATES],
        [c.name for c in numbers if c.distinct > MOST_STATES and not is_no_time(c.name, c.unit)],
    )


def _measured(notes: Summary, stated: Callable[[str], Column], name: str) -> Floats:
    """Without the values that look like codes, which a status keeps."""
    summary = next(column for column in notes.columns if column.name == name)
    suspects = summary.suspects if summary.distinct > MOST_STATES else ()
    return without_codes(stated(name), [s.value for s in suspects if s.kind == "code"]).values
