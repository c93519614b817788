"""The account of a column: which of its values may be codes, limits or caps.

A code stands for no measurement, so it lies apart from the column or is impossible in it. A heap
that continues the column is real: a floor such as no earnings, a detection limit, or a cap on age.
"""

import re
from typing import Literal

import numpy as np
from pydantic import Field

from core.base import Floats, Frozen, Ints
from core.data.table import Column
from core.wording import words_in

_USUAL_CODE = re.compile(r"-[1-9]|-?(66+|7+|8+|9+[5678]?)(\.9+)?")
_NEVER_ZERO = re.compile(
    r"((mean|fasting|plasma|serum|blood|body|birth|total|resting|triceps|baseline) )*"
    r"(bmi|height|weight|glucose|insulin|(skin ?(fold )?)thickness|pulse|heart rate|cholesterol"
    r"|(systolic|diastolic)( (bp|blood pressure))?|blood pressure|[sd]?bp|creatinine|albumin"
    r"|sodium|potassium|h(a?emoglo)?b(in)?|hb ?a1c)( (kg|cm|mm ?hg|mg dl|mmol l|g dl))?"
)
_AMOUNT = (
    r"\b(earn|income|wage|salary|pay|cost|spend|expen|charge|pack|cig|smok|drink|alcohol|dos[ea]"
    r"|score|count|visits)"
)
_OFTEN_ZERO = re.compile(rf"{_AMOUNT}|\b(days|hours|minutes)")
_MOST_CODES = 6
_FEWEST_LEVELS = 10  # In a scale with fewer, a popular end category is ordinary.
_TAIL_ROWS = 10


class Suspect(Frozen):
    """A value at one end of a column that may not be a plain measurement."""

    kind: Literal["code", "limit", "cap"] = Field(
        description="A `code` may stand for a missing value. A `limit` or a `cap` is a heap at the "
        "low or high end that continues the column, and is taken as real."
    )
    end: Literal["minimum", "maximum"]
    value: float
    rows: int


def suspect_values(column: Column) -> tuple[Suspect, ...]:
    """The account of a column, from its lowest value to its highest."""
    if column.type != "number":
        return ()
    levels, counts = np.unique(column.values[np.isfinite(column.values)], return_counts=True)
    found: list[Suspect] = []

    def peel(kind: Literal["code", "limit", "cap"], sign: int, number: int) -> None:
        nonlocal levels, counts
        end: Literal["minimum", "maximum"] = "maximum" if sign > 0 else "minimum"
        taken = np.arange(len(levels))[::-sign] < number
        for value, rows in zip(levels[taken].tolist(), counts[taken].tolist(), strict=True):
            found.append(Suspect(kind=kind, end=end, value=value, rows=rows))
        levels, counts = levels[~taken], counts[~taken]

    # Each end is read as the top of the column, turned over if need be. A code can hide another,
    # or a heap, as -999 does the zeros above it.
    with np.errstate(over="ignore", invalid="ignore"):
        for sign in (1, -1, 1, -1):
            peel("code", sign, _count_usual_codes(sign * levels[::sign], counts[::sign], sign))
        for sign in (-1, 1):
            if len(levels) < _FEWEST_LEVELS:
                break
            if sign < 0 and levels[0] == 0:
                is_code = _is_zero_a_code(words_in(column.name), levels, counts)
            else:
                is_code = _is_heap_apart(sign * levels[::sign], counts[::sign])
            if is_code:
                peel("code", sign, 1)
            if _is_heap(counts[::sign]):
                peel("cap" if sign > 0 else "limit", sign, 1)
    return tuple(sorted(found, key=lambda suspect: suspect.value))


def names_a_measurement(words: str) -> bool:
    """Whether a name, as words, speaks of a bodily measure, money, a dose, a score or a count."""
    return bool(re.search(rf"\b{_NEVER_ZERO.pattern}\b|{_AMOUNT}", words))


def is_customary(code: float) -> bool:
    """Whether files often write this number for a missing value."""
    return _USUAL_CODE.fullmatch(f"{code:.15g}") is not None


def _count_usual_codes(levels: Floats, counts: Ints, sign: int) -> int:
    """How many of the top values are customary codes, such as 7777 and 9999, and out of place."""
    found = 0
    for number in range(1, min(_MOST_CODES, len(levels) - 2) + 1):
        code, rest = sign * levels[-number], len(levels) - number
        if not is_customary(code):
            break
        # A long run of nines, or a negative number in a column that has no other, needs no gap.
        striking = code >= 999 and f"{code:.15g}".startswith("99")
        impossible = sign < 0 and code < 0 <= -levels[rest - 1]
        is_continuous = rest >= _FEWEST_LEVELS and counts[rest] >= 3
        steps_out = abs(levels[rest] - levels[rest - 1]) > 3 * np.diff(levels[:rest][-6:]).mean()
        if (
            _lies_apart(levels[rest], int(counts[rest:].sum()), levels[:rest], counts[:rest])
            or (is_continuous and striking and counts[rest] >= 3 * counts[:rest][-3:].max())
            or (is_continuous and impossible and (steps_out or _is_heap(counts[: rest + 1])))
        ):
            found = number
    return found


def _lies_apart(value: float, rows: int, levels: Floats, counts: Ints) -> bool:
    """Whether the tail of the other values is unlikely to reach this one."""
    gap, steps = value - levels[-1], np.diff(levels)
    is_short_scale = len(levels) < _FEWEST_LEVELS
    if gap < 1.5 * steps.min() or (is_short_scale and 0 < abs(value) < 10 and np.ptp(steps) > 0):
        return False  # The next step of a scale, or of doses such as 1, 2, 4 and 8.
    if gap < 2.5 * steps.min() and len(levels) > 2 and rows > counts.sum() / 4:
        return False  # One step is skipped, and too many rows lie past it for a non-answer.
    if not is_short_scale and gap >= np.ptp(levels):
        return True
    # In an exponential tail, the mean excess over any value is the scale of the gaps to come.
    top = np.repeat(levels[-_TAIL_ROWS:], np.minimum(counts[-_TAIL_ROWS:], _TAIL_ROWS))
    excess = top[-_TAIL_ROWS:].mean() - top[-_TAIL_ROWS:][0]
    scale = max(excess, steps.min() / np.log1p(counts[-1]) / 2)
    return bool(gap > (12 if rows == 1 else 6 if rows < 4 else 4) * scale)


def _is_heap(counts: Ints) -> bool:
    """Whether the top value holds far more rows than those next to it."""
    return bool(counts[-1] >= max(5, 0.005 * counts.sum(), 4 * counts[-4:-1].max()))


def _stands_out(counts: Ints) -> bool:
    return bool(counts[-1] >= max(3, 2 * counts[-4:-1].max()))


def _is_heap_apart(levels: Floats, counts: Ints) -> bool:
    """Whether several rows share the top value, across a gap that the column does not explain."""
    value, nearest = levels[-1], levels[-2]
    if nearest < value < 0 and 0.4 < value / nearest < 0.75:
        return False  # A laboratory's half, or 1/√2, of its detection limit.
    is_far = value - nearest >= (nearest - levels[0]) / 4
    return bool(
        _stands_out(counts) and is_far and _lies_apart(value, counts[-1], levels[:-1], counts[:-1])
    )


def _is_zero_a_code(words: str, levels: Floats, counts: Ints) -> bool:
    """Whether the zeros under a positive column stand for no value.

    Shape alone cannot tell insulin's zeros from a skewed cost's, so a telling name comes first.
    """
    if _NEVER_ZERO.fullmatch(words):
        return True
    if _OFTEN_ZERO.search(words) or not _stands_out(counts[::-1]):
        return False
    rows = int(counts[1:].sum())
    quartile, median = levels[1:][np.searchsorted(np.cumsum(counts[1:]), [rows / 4, rows / 2])]
    gap = levels[1] - np.diff(levels[1:]).min()
    # The chance of so wide a gap, if the lowest quarter were spread evenly down to zero.
    chance = (1 - gap / quartile) ** (rows / 4)
    return bool(gap >= 0.15 * median and chance < 1e-5)
