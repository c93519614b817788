"""The data that an analysis is given."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Literal, overload

import numpy as np
from numpy.typing import NDArray

from core.base import Floats, InputError, Ints, Mask

ColumnType = Literal["number", "category", "identifier"]

GAP_REASONS = ("missing", "censored", "text", "missing_code", "censored", "outside_window")
"""Why a cell has no value. `Column.gaps` holds indices into this; stored data relies on them."""
MISSING, PAST_LIMIT, TEXT, MISSING_CODE, ABOVE_LIMIT, OUTSIDE_WINDOW = range(len(GAP_REASONS))
"""A bound is `PAST_LIMIT` unless it is known to lie above the column, as >100 does.

`OUTSIDE_WINDOW` is a reading that misses the one window which serves a job of many columns.
"""


def count_gaps(gaps: Ints | NDArray[np.uint8]) -> dict[str, int]:
    """How many there are for each reason that occurs."""
    counts = Counter[str]()
    for reason, count in zip(GAP_REASONS, np.bincount(gaps).tolist(), strict=False):
        counts[reason] += count
    return dict(+counts)


@dataclass(frozen=True)
class Column:
    """One column as numbers, with NaN where a cell has no value.

    A category holds indices into `levels`. An identifier holds arbitrary codes.
    """

    name: str
    values: Floats
    type: ColumnType = "number"
    levels: tuple[str, ...] = ()
    gaps: NDArray[np.uint8] | None = None
    """For each NaN, its reason. None means that all are plainly missing."""
    coded_order: bool = False
    """Whether `levels` follow the file's own codes. Otherwise they follow the alphabet."""
    unit: str | None = None

    def lacks_for(self, *reasons: int) -> Mask:
        """The rows that have no value for one of these reasons."""
        return np.isnan(self.values) & np.isin(MISSING if self.gaps is None else self.gaps, reasons)

    def heading(self) -> "Column":
        """All that describes the column, without its rows."""
        return replace(self, values=np.empty(0), gaps=None)


class LazyColumns(Sequence[Column]):
    """Columns that are fetched by name when they are used, so that a wide table is never held.

    The last `kept` stay in memory, which by default is all that a model of many columns needs.
    """

    def __init__(
        self,
        names: Iterable[str],
        fetch: Callable[[str], Column],
        *,
        headings: tuple[Column, ...] | None = None,
        kept: int = 24,
    ) -> None:
        self.names = tuple(names)
        self.fetch = lru_cache(kept)(fetch)
        self._headings = headings

    @property
    def headings(self) -> tuple[Column, ...]:
        if self._headings is None:
            self._headings = tuple(column.heading() for column in self)
        return self._headings

    def __len__(self) -> int:
        return len(self.names)

    @overload
    def __getitem__(self, index: int) -> Column: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Column]: ...
    def __getitem__(self, index: int | slice) -> Column | Sequence[Column]:
        if isinstance(index, slice):
            return LazyColumns(self.names[index], self.fetch, kept=0)
        return self.fetch(self.names[index])


def find_column(columns: Sequence[Column], name: str) -> Column:
    """The named column. No other is fetched."""
    if isinstance(columns, LazyColumns):
        found = columns.fetch(name) if name in columns.names else None
    else:
        found = next((column for column in columns if column.name == name), None)
    if found is None:
        raise InputError(f"There is no column named {name!r}.")
    return found


@dataclass(frozen=True)
class Table:
    """The rows and columns chosen for one job."""

    columns: Sequence[Column]
    """They may be lazy: take names and types from `headings`, and never hold them all at once."""
    subject: Floats | None = None
    """Equal codes mark one person's rows, and NaN an unknown person. None: rows are independent."""
    excluded: Mapping[str, int] = field(default_factory=dict)
    """Rows removed before this table was made, counted by reason."""
    undecided: Mapping[str, int] = field(default_factory=dict)
    """Those of them that hold a bound which may or may not meet `where`, counted by column."""
    left_out: Mapping[str, str] = field(default_factory=dict)
    """Columns that a job on all columns goes without, and the code that would refuse each."""
    bounds_sided: bool = True
    """False if the dataset was stored without the sides and numbers of its bounds."""
    derived: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For each column that is computed from others, the names of those others."""
    followed: tuple[tuple[str, str], ...] = ()
    """Each status and follow-up time that the file's values show, whatever their names."""

    @property
    def headings(self) -> tuple[Column, ...]:
        """The columns without their rows."""
        if isinstance(self.columns, LazyColumns):
            return self.columns.headings
        return tuple(column.heading() for column in self.columns)

    def column(self, name: str) -> Column:
        return find_column(self.columns, name)

    def replacing(self, columns: Iterable[Column]) -> "Table":
        """The same table, with these in place of the columns that have their names."""
        new = {column.name: column for column in columns}
        headings = tuple(new.get(old.name, old).heading() for old in self.headings)
        lazy = LazyColumns(
            (heading.name for heading in headings),
            lambda name: new.get(name) or self.column(name),
            headings=headings,
            kept=0,
        )
        return replace(self, columns=lazy)
