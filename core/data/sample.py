"""Choosing the rows of a table that an analysis uses."""

import hashlib
import math
from collections import Counter
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from itertools import chain
from typing import Any

import numpy as np

from core.base import SMALLEST_GROUP, Floats, InputError, Ints, Refusal
from core.data.table import OUTSIDE_WINDOW, Column, Table, count_gaps
from core.results import Provenance, Rows

MIN_ROWS = 50
MAX_ROWS = 1_000_000
FEWEST_PEOPLE = 10
"""No kind of analysis runs on fewer. A small trial's effect needs the least."""

SHARED_WINDOW = "outside the one window in time that all of the job's columns share"
WIDEN_WINDOW = "Widen `window_days`, or name fewer `columns`."

_UNGUESSABLE_BITS, _BITS_A_RARE_VALUE = 64, 8

_SET_ASIDE = {
    "outside_window": "have these readings, but further apart than `window_days`",
    "out_of_order": "have them only in the wrong order in time",
    "where": "are left out by `where`",
    "censored": "hold only a bound, such as <5, that may or may not meet `where`",
}


def complete_rows(
    table: Table, names: Sequence[str], *, fewest: int = MIN_ROWS
) -> tuple[Ints, dict[str, int]]:
    """Indices of the rows that have every named value, and the others counted by reason.

    Raises `InputError` if the columns cannot be analysed.
    """
    columns = [table.column(name) for name in names]
    check_lengths(columns, table.subject)
    size = len(columns[0].values)

    # A row with several gaps counts once, under the most specific reason. The window is to blame
    # only where a wider one would complete the row.
    reason, apart = np.full(size, -1), np.zeros(size, dtype=bool)
    for column in columns:
        why = 0 if column.gaps is None else column.gaps.astype(np.int64)
        apart |= (unpaired := column.lacks_for(OUTSIDE_WINDOW))
        reason = np.maximum(reason, np.where(np.isfinite(column.values) | unpaired, -1, why))
    reason[apart & (reason < 0)] = OUTSIDE_WINDOW
    dropped = Counter(table.excluded) + Counter(count_gaps(reason[reason >= 0]))

    keep = reason < 0
    people = int(keep.sum())
    if table.subject is not None:
        dropped["missing_subject"] = int((keep & np.isnan(table.subject)).sum())
        keep &= ~np.isnan(table.subject)
        people = len(np.unique(table.subject[keep]))
    if people < fewest:
        unit = "complete rows" if table.subject is None else "people with a complete row"
        raise Refusal(
            "too_few_rows",
            f"Too few rows: there are {people} {unit} for {', '.join(map(repr, names))}, "
            f"and at least {fewest} are needed.{set_aside(table, dropped)}",
        )
    for column in columns:
        values = column.values[keep]
        if values.min() == values.max():
            raise Refusal(
                "constant_column",
                f"Column {column.name!r} is constant in the complete rows, so it cannot be "
                "related to anything. Choose a column that varies.",
                column=column.name,
            )
    return np.flatnonzero(keep), {why: count for why, count in dropped.items() if count}


def set_aside(table: Table, dropped: Mapping[str, int]) -> str:
    """Sentences on the rows that the request itself lost, which may be why too few are left."""
    counts = ((table.excluded.get(reason), words) for reason, words in _SET_ASIDE.items())
    said = "".join(f" Another {count:,} {words}." for count, words in counts if count)
    if count := lost_to_shared_window(table, dropped):
        said += f" Another {count:,} have these readings, but {SHARED_WINDOW}. {WIDEN_WINDOW}"
    return said


def lost_to_shared_window(table: Table, dropped: Mapping[str, int]) -> int:
    """Their readings may fit a window of their own, and so are not said to lie too far apart."""
    return dropped.get("outside_window", 0) - table.excluded.get("outside_window", 0)


def check_lengths(columns: Sequence[Column], subject: Floats | None) -> None:
    lengths = {repr(column.name): len(column.values) for column in columns}
    if subject is not None:
        lengths["subject"] = len(subject)
    if len(set(lengths.values())) > 1:
        listed = ", ".join(f"{name} has {length:,}" for name, length in lengths.items())
        raise InputError(f"Unequal lengths: {listed}. Give one value a row, null where missing.")
    if (size := max(lengths.values())) > MAX_ROWS:
        raise InputError(f"Too many rows: {size:,}, and the limit is {MAX_ROWS:,}. Send a sample.")


def choose_rows(
    values: Floats, subject: Floats | None, *, limit: int, seed: int
) -> tuple[Ints, dict[str, int]]:
    """Choose one row a person, then at most `limit` rows, both by seeded draws.

    The rows of `values` that come back, and their shuffled order, do not depend on the order in
    which they were given. The counts say how many were left out, by reason.
    """
    rng = np.random.default_rng(seed)
    rows = np.lexsort(values.T[::-1])
    if subject is not None:
        rows = rows[_one_row_a_person(values[rows], subject[rows], rng)]
    people = len(rows)
    rows = rng.permutation(rows)[:limit]
    dropped = {"repeated_subject": len(values) - people, "sampled_out": people - len(rows)}
    return rows, {why: count for why, count in dropped.items() if count}


def _one_row_a_person(ordered: Floats, subject: Floats, rng: np.random.Generator) -> Ints:
    distinct = np.r_[0, np.cumsum((ordered[1:] != ordered[:-1]).any(axis=1))]
    _, person, counts = np.unique(subject, return_inverse=True, return_counts=True)
    by_person = np.argsort(person, kind="stable")
    starts = np.cumsum(counts) - counts
    # People take their draws in an order set by their values, since their codes are arbitrary.
    tags = rng.integers(2**63, size=distinct[-1] + 1, dtype=np.uint64)
    turn = np.argsort(np.add.reduceat(tags[distinct[by_person]], starts), kind="stable")
    return np.sort(by_person[starts[turn] + rng.integers(counts[turn])])


def count_rows(used: int, *dropped: dict[str, int]) -> Rows:
    """The account of rows, from each stage's counts."""
    merged = {why: count for counts in dropped for why, count in counts.items()}
    return Rows(received=used + sum(merged.values()), used=used, dropped=merged)


def describe_run(
    table: Table,
    names: Sequence[str],
    *,
    seed: int,
    options: dict[str, Any],
    model_sha256: str | None = None,
) -> Provenance:
    """The provenance of an analysis of the named columns."""
    return Provenance(
        version=version("tertium"),
        seed=seed,
        options=options,
        input_sha256=input_digest(table, names),
        model_sha256=model_sha256,
    )


def input_digest(table: Table, names: Sequence[str]) -> str | None:
    """None where trying each small count against it would find the true one."""
    if (cells := _guessable_cells(table, names)) is not None:
        if table.subject is not None:
            people = np.unique(table.subject, return_inverse=True)[1]
            cells = np.unique(cells * len(cells) + people) // len(cells)
        if np.bincount(cells).min() < SMALLEST_GROUP:
            return None
    digest = hashlib.sha256()
    arrays = (table.column(name).values for name in names)
    for array in chain(arrays, [] if table.subject is None else [table.subject]):
        # NaN and zero each have several bit patterns.
        digest.update(np.where(np.isnan(array), np.nan, array + 0.0).astype("<f8").tobytes())
    return digest.hexdigest()


def _guessable_cells(table: Table, names: Sequence[str]) -> Ints | None:
    """Each row's cell in the columns' joint table, unless they hold too many bits to guess.

    A result may show the common values and most cells' counts, and subjects' codes may just count
    up. So the bits are in rare values, and in the runs beyond a sorted file's one for each cell.
    """
    cells, rare = np.zeros(1, dtype=np.int64), 0
    for name in names:
        _, codes, counts = np.unique(
            table.column(name).values, return_inverse=True, return_counts=True
        )
        rare += int((counts < SMALLEST_GROUP).sum())
        filled, cells = np.unique(cells * len(counts) + codes, return_inverse=True)
        runs = 1 + np.count_nonzero(np.diff(cells))
        # One row out of place makes two runs, and takes a position and a cell to describe.
        order = (runs - len(filled)) / 2 * math.log2(len(cells) / runs * len(filled))
        if order + len(filled) + _BITS_A_RARE_VALUE * rare >= _UNGUESSABLE_BITS:
            return None
    return cells
