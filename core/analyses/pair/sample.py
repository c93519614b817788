"""The rows of one pair, and what can be said of them without asking which causes which."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from core.analyses.pair.association import Association, Span, rank_correlation, rises_and_falls
from core.analyses.pair.canonical import CanonicalPair, canonical_pair
from core.analyses.pair.disclosure import without_small_cells
from core.analyses.pair.plot import Plot, plot_pair
from core.analyses.pair.rounding import round_association, trim_association
from core.analyses.pair.spec import PairSpec
from core.base import SMALLEST_GROUP, Floats, InputError, Ints
from core.data.column_types import may_be_codes
from core.data.retry import Retry
from core.data.sample import MAX_ROWS, complete_rows
from core.data.table import Column, Table
from core.data.variables import count_levels
from core.stats.rounding import has_rare_level, has_small_cell


def suits_a_pair(column: Column, rows: Ints | None = None) -> bool:
    """Numbers, or at most two levels: in `rows`, or else in the column's heading."""
    if column.type != "category":
        return column.type == "number"
    return (len(column.levels) if rows is None else count_levels(column, rows)) <= 2


def check_pair(spec: PairSpec, table: Table) -> tuple[Ints, dict[str, int]]:
    """The complete rows and the count of others; raises `InputError` if there is no analysis."""
    if spec.a == spec.b:
        raise InputError(f"Both a and b name the column {spec.a!r}. Choose two columns.")
    rows, dropped = complete_rows(table, (spec.a, spec.b))
    for name in (spec.a, spec.b):
        check_suits_a_pair(table.column(name), rows)
    return rows, dropped


def check_suits_a_pair(column: Column, rows: Ints) -> None:
    if not suits_a_pair(column, rows):
        what = "identifiers" if column.type == "identifier" else "several unordered categories"
        raise InputError(
            f"Column {column.name!r} holds {what}, and a pair needs numbers or two categories. "
            "Choose another column, keep two categories with `where`, or recode it as numbers."
        )


class Trend(NamedTuple):
    """A pair's rank correlation, with the words that give its sign a meaning."""

    association: Association
    a_high: str
    b_ends: tuple[str, str]
    without_codes_in: tuple[str, ...]
    """The columns whose possible codes it leaves out. They could give it any size or sign."""
    coded: tuple[str, ...]
    """The columns whose few numbers may be codes for categories."""
    unordered: tuple[str, ...]
    """Those of them along which the other column both rises and falls."""
    rounded: bool = False
    trimmed: bool = False
    rises: bool | None = None
    """Of a linked pair whose coarsened interval may not show it."""
    band: Span | None = None
    """What to say in place of the estimate, which is then only the band's weak end."""

    @property
    def stated(self) -> Association | None:
        """None where the sign would only reflect how categories were numbered."""
        return None if self.unordered else self.association


@dataclass(frozen=True)
class PairSample:
    """One complete row a person, in the user's units and in canonical form."""

    a: Column
    b: Column
    canonical: CanonicalPair
    dropped: dict[str, int]
    coded: tuple[str, ...]

    def trend(self, without_codes_in: tuple[str, ...] = ()) -> Trend:
        pair = self.canonical
        turned = (pair.a_units.scale < 0) != (pair.b_units.scale < 0)
        association = rank_correlation(pair.x, -pair.y if turned else pair.y)
        unordered = tuple(
            own.name
            for own, other in ((self.a, self.b), (self.b, self.a))
            if own.name in self.coded and rises_and_falls(own.values, other.values)
        )
        ends = _name_ends(self.a)[1], _name_ends(self.b)
        return Trend(association, *ends, without_codes_in, self.coded, unordered)

    def plot(self, curve: Floats | None = None) -> Plot:
        levels = self.a.levels, self.b.levels
        columns = self.a.values, self.b.values
        return without_small_cells(plot_pair(*columns, curve, levels=levels), columns)


def shown_trend(sample: PairSample, codes: Retry[Any] | None) -> Trend:
    """The trend without possible codes, as coarse as it has to be with them or without."""
    without: PairSample | None = codes.finding.sample if codes and codes.finding else None
    trend = without.trend(codes.columns) if codes and without else sample.trend()
    tables = [(each.a.values, each.b.values) for each in (sample, without) if each]
    if any(has_small_cell(*sides) for sides in tables):
        return trend._replace(association=round_association(trend.association), rounded=True)
    if any(has_rare_level(np.unique(x, return_counts=True)[1]) for sides in tables for x in sides):
        return trend._replace(association=trim_association(trend.association), trimmed=True)
    return trend


def draw_pair(spec: PairSpec, table: Table) -> PairSample:
    rows, dropped = check_pair(spec, table)
    columns = table.column(spec.a), table.column(spec.b)
    a, b = (column.values[rows] for column in columns)
    subject = None if table.subject is None else table.subject[rows]
    pair = canonical_pair(a, b, subject, limit=MAX_ROWS, seed=spec.seed)
    first, second = (
        Column(column.name, values[pair.rows], column.type, column.levels)
        for column, values in zip(columns, (a, b), strict=True)
    )
    coded = tuple(column.name for column in columns if may_be_codes(spec, column))
    return PairSample(first, second, pair, dropped | pair.dropped, coded)


def _name_ends(column: Column) -> tuple[str, str]:
    """Words for a drawn column's low and high values. A level of a few people is not named."""
    if column.type != "category":
        return f"lower {column.name}", f"higher {column.name}"
    codes, counts = np.unique(column.values, return_counts=True)
    low, high = (
        f"{column.name} = {column.levels[int(codes[end])]}"
        if counts[end] >= SMALLEST_GROUP
        else f"the rare level of {column.name}"
        for end in (0, -1)
    )
    return low, high
