"""Which of a file's columns may be the status or the follow-up time of those asked about.

They are judged on all of the file's rows: `where` changes no column's meaning, but may hide it.
"""

from collections.abc import Callable, Collection, Iterator, Sequence

import numpy as np

from app.tables.dataset import Summary
from app.tables.values import without_codes
from core.base import Floats, Mask
from core.data.follow_up.names import MOST_STATES, bounds_among, is_no_time, may_be_last_age
from core.data.follow_up.search import Pair, is_nested, search_values
from core.data.question import Question
from core.data.table import Column

_MOST_SPANS = 30
_MOST_REVERSED = 0.01  # The share of ends that a slip may put before their starts.


class FollowUpSearch:
    """Among the columns that are asked about, and those that have no other role."""

    def __init__(
        self, notes: Summary, spec: Question, stated: Callable[[str], Column], keep: Mask
    ) -> None:
        self._rows, self._stated, self._keep = notes.rows, stated, keep
        self._columns = {c.name: c for c in notes.columns if c.type != "identifier"}
        self._asked = spec.may_be_followed(self._columns)
        spoken_for = {*spec.own_roles(self._columns), *spec.exogenous} - self._asked
        types, columns = spec.stated_types(), self._columns.values()
        numbers = [c for c in columns if c.type == types.get(c.name, c.type) == "number"]
        self._statuses = [
            c.name for c in columns if c.distinct <= MOST_STATES and c.name not in spoken_for
        ]
        self._numbers = [
            c.name for c in numbers if c.name not in spoken_for and not is_no_time(c.name, c.unit)
        ]
        # A start may be 0 for everyone, but a flag such as `age_over_65` is none.
        self._others = [
            c.name
            for c in numbers
            if c.name not in self._asked and not 1 < c.distinct <= MOST_STATES
        ]
        self.ages = [n for n in self._others if n not in spoken_for and may_be_last_age(n)]

    def followed(self) -> tuple[Pair, ...]:
        """The statuses and times whose values show what they are."""
        return self._search(self._asked)

    @property
    def flags(self) -> list[str]:
        return [n for n in self._statuses if n not in self._asked and self._columns[n].distinct > 1]

    @property
    def numbers(self) -> list[str]:
        return [name for name in self._numbers if name not in self._asked]

    def spans(self) -> Iterator[tuple[str, str, Floats]]:
        for start, end in bounds_among(self._others)[:_MOST_SPANS]:
            span = self.values(end) - self.values(start)
            if np.sum(span < 0) < _MOST_REVERSED * np.sum(span > 0):
                yield start, end, span

    def values(self, name: str) -> Floats:
        return self._measured(name)[self._keep]

    def values_if(self, name: str, fits: Callable[[Floats], bool]) -> Floats | None:
        if name in self._statuses or not fits(values := self._measured(name)):
            return None
        return values[self._keep]

    def not_another_statuses(self, times: Sequence[str]) -> list[str]:
        fetch = self._measured
        taken = {
            time
            for status, time in self._search(times)
            if not any(is_nested(fetch(own), fetch(status), fetch(time)) for own in self._asked)
        }
        return [time for time in times if time not in taken]

    def _search(self, asked: Collection[str]) -> tuple[Pair, ...]:
        numbers = [name for name in self._numbers if self._columns[name].distinct > MOST_STATES]
        return search_values(asked, self._statuses, numbers, self._measured, self._rows)

    def _measured(self, name: str) -> Floats:
        """Without the values that look like codes, which a status keeps."""
        summary = self._columns[name]
        suspects = summary.suspects if summary.distinct > MOST_STATES else ()
        codes = [suspect.value for suspect in suspects if suspect.kind == "code"]
        return without_codes(self._stated(name), codes).values
