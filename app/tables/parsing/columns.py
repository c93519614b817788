"""Deciding what one column of a table is."""

from collections.abc import Set
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from app.tables.dataset import DropReason, Limits
from app.tables.names import names_a_place
from app.tables.parsing import roles
from app.tables.parsing.bounds import limit_in, widest
from app.tables.parsing.levels import MAX_LEVELS, category, labelled
from app.tables.parsing.numbers import ERROR, NO_VALUE, Numbers, read_numbers
from app.tables.parsing.raw import Cells, RawColumn, matches
from app.tables.subjects import count_distinct
from core.base import Floats, Mask
from core.data.answers import is_no_answer
from core.data.table import ABOVE_LIMIT, MISSING_CODE, PAST_LIMIT, Column

_MOST_NUMBERED_GROUPS = 12  # More may be a measurement, such as an arm's circumference.
_MOST_KINDS_OF_MARKER = 3
_FEWEST_OF_A_CLASS = 3
_SLIPS = 0.01  # The share of a scale's cells that may be mistyped.
_YES_OR_NO = r"[012yn]|yes|no|true|false"


@dataclass(frozen=True)
class Kept:
    """A column, with how many different values it has and the unit written in its cells."""

    column: Column
    distinct: int
    unit: str | None = None
    limits: Limits = field(default_factory=Limits)

    @classmethod
    def of(cls, column: Column) -> "Kept":
        return cls(column, count_distinct(column.values))


@dataclass(frozen=True)
class Numeric:
    """A column of numbers whose doubtful marks wait for the rest of the file."""

    raw: RawColumn
    numbers: Numbers
    cells: Cells
    stated_decimal: str | None

    def settled(self, marks_in_file: Set[str]) -> Kept:
        values = self.numbers.settled(self.raw.name, self.stated_decimal, marks_in_file)
        gaps = self.numbers.gaps.copy()
        codes = [code for code, text in self.raw.value_labels.items() if is_no_answer(text)]
        coded = np.isin(values, codes)
        values[coded], gaps[coded] = np.nan, MISSING_CODE
        rows = self.cells.rows
        column = Column(self.raw.name, values[rows], gaps=gaps[rows] if gaps.any() else None)
        unit = next(iter(self.numbers.units), None)
        return Kept(column, count_distinct(values), unit, self._limits(values))

    def _limits(self, values: Floats) -> Limits:
        places = np.flatnonzero(np.isin(self.numbers.gaps, (PAST_LIMIT, ABOVE_LIMIT)))
        if not len(places):
            return Limits()
        gaps, thousands = self.numbers.gaps[places], self.numbers.thousands(values)
        bounds = zip(self.cells.texts.take(places).to_pylist(), gaps, strict=True)
        return widest(np.array([limit_in(*bound, thousands) for bound in bounds]), gaps, values)


def interpret(
    raw: RawColumn, decimal: str | None, *, as_identifier: bool = False, as_number: bool = False
) -> Column | Numeric | DropReason:
    """The column as it is to be kept, or the reason why it is not."""
    if raw.cells is None:
        return "unsupported"
    if pa.types.is_temporal(raw.cells.type) and not as_identifier:
        return "date"
    cells = Cells.of(raw.cells)
    numbers = read_numbers(cells, raw.name)
    cells = cells.with_text("0", numbers.is_sas_zero)
    is_number = ~np.isnan(numbers.values)
    is_numeric = _mostly_numbers(cells, numbers)
    filled = _filled(cells, numbers)
    unmarked = filled & ~numbers.is_marker
    if is_numeric:
        filled = unmarked
    if not filled.any():
        return "empty"
    if as_identifier:
        return _identifier(raw.name, cells, unmarked)
    numeric = Numeric(raw, numbers, cells, decimal if raw.is_text else ".")
    if as_number:
        return "mixed_units" if len(numbers.units) > 1 else numeric

    def as_category() -> Column | None:
        by_label = labelled(raw, cells, numbers.values) if raw.value_labels else None
        return by_label or category(raw.name, cells, filled, numbers.values)

    fractional = numbers.values % 1 > 0
    whole = not fractional.any()
    role = roles.role_by_name(raw.name)
    if role == "remark" and not is_numeric:
        return "free_text"
    # A yes-or-no column named "phone" or "PID" is a finding, and a fraction identifies no one.
    if filled.sum() <= 2 and matches(cells.texts.filter(filled), _YES_OR_NO).all():
        role = None
    if role == "personal":
        return "personal"
    if role == "group" and filled.sum() <= MAX_LEVELS:
        return as_category() or _identifier(raw.name, cells, unmarked)
    if role == "nominal" and not raw.value_labels:
        too_many = roles.may_be_measured(raw.name) and is_number.sum() > _MOST_NUMBERED_GROUPS
        numbered = whole and is_number.sum() > 2 and not too_many
        coded = numbered and not roles.holds_counts(raw.name, cells, numbers.values)
        if (coded or not is_number.any()) and (found := as_category()):
            return found
        if coded:
            return _identifier(raw.name, cells, unmarked)
    for grouped in numbers.doubtful.values():  # An identifier may be written as 12,345.
        fractional &= ~grouped
    if role in ("person", "record", "group") and not fractional.any():
        return _identifier(raw.name, cells, unmarked)

    if not is_numeric or len(numbers.units) > 1:
        if roles.holds_dates(cells, filled):
            return "date"
        if not is_numeric and roles.holds_codes(cells, filled):
            is_monthly = roles.holds_months(cells, filled)
            return "date" if is_monthly else _identifier(raw.name, cells, unmarked)
        if names_a_place(raw.name) and MAX_LEVELS < filled.sum() <= cells.count(filled) / 2:
            return _identifier(raw.name, cells, unmarked)
        return as_category() or ("mixed_units" if is_numeric else "free_text")
    if role == "date" and np.nanmedian(numbers.values) > 10_000:
        return "date"
    if whole and roles.holds_serial_numbers(cells, numbers.values):
        return _identifier(raw.name, cells, unmarked)
    return (labelled(raw, cells, numbers.values) if raw.value_labels else None) or numeric


def _filled(cells: Cells, numbers: Numbers) -> Mask:
    filled = ~np.isnan(numbers.values) | numbers.is_word
    signs = cells.texts.filter(~filled)
    absent = matches(signs, f"{NO_VALUE}|{ERROR}")
    if len(cells.texts) <= MAX_LEVELS and matches(cells.texts, r"\++").any():
        absent &= ~matches(signs, "[-–]")  # Beside a plus, as on a dipstick, it means negative.
    filled[~filled] = ~absent
    return filled


def _mostly_numbers(cells: Cells, numbers: Numbers) -> bool:
    """Markers and bounds do not count against the numbers, however many they are."""
    is_number, is_word = ~np.isnan(numbers.values), numbers.is_word
    if is_number.sum() <= _MOST_NUMBERED_GROUPS and _has_other_classes(cells, numbers):
        return False
    share = cells.count(is_number) / max(1, cells.count(is_number | is_word))
    # A test that is usually "negative" is still a measurement, if its numbers are many.
    return bool(
        share >= 0.5
        or (share >= 0.1 and is_number.sum() > MAX_LEVELS)
        or (is_number.sum() > _MOST_NUMBERED_GROUPS and is_word.sum() <= _MOST_KINDS_OF_MARKER)
    )


def _has_other_classes(cells: Cells, numbers: Numbers) -> bool:
    """Whether a scale holds answers such as "3 or more", "4b" or "dead", which a category keeps."""
    if matches(cells.texts.filter(numbers.gaps == ABOVE_LIMIT), r"\d\d? or more").any():
        return True
    if len(cells.texts) > min(MAX_LEVELS, cells.counts.sum() / _FEWEST_OF_A_CLASS):
        return False
    common = np.flatnonzero(numbers.is_word & (cells.counts >= _FEWEST_OF_A_CLASS))
    answers = [place for place in common.tolist() if not is_no_answer(cells.texts[place].as_py())]
    return bool(cells.counts[answers].sum() > _SLIPS * cells.counts.sum())


def _identifier(name: str, cells: Cells, filled: Mask) -> Column:
    codes = np.where(filled, np.cumsum(filled) - 1, np.nan)
    return Column(name, codes[cells.rows], "identifier")
