"""Which of a file's columns may be the status or the follow-up time of those asked about."""

from collections.abc import Callable

from app.tables.dataset import Summary
from app.tables.values import without_codes
from core.data.follow_up.names import MOST_STATES
from core.data.follow_up.search import Pair, search_values
from core.data.question import Question
from core.data.table import Column


def followed_in(
    notes: Summary, spec: Question, stated: Callable[[str], Column]
) -> tuple[Pair, ...]:
    """Judged on all of the file's rows: `where` changes no column's meaning, but may hide it."""
    usable = [column for column in notes.columns if column.type != "identifier"]
    asked = spec.may_be_followed(column.name for column in usable)
    spoken_for = {*spec.own_roles(column.name for column in usable), *spec.exogenous} - asked
    usable = [column for column in usable if column.name not in spoken_for]
    types = spec.stated_types()
    numbers = [c for c in usable if c.type == types.get(c.name, c.type) == "number"]
    codes = {c.name: [s.value for s in c.suspects if s.kind == "code"] for c in numbers}
    return search_values(
        asked,
        [column.name for column in usable if column.distinct <= MOST_STATES],
        [column.name for column in numbers if column.distinct > MOST_STATES],
        lambda name: without_codes(stated(name), codes.get(name, ())).values,
        notes.rows,
    )
