import hashlib

import numpy as np
import pytest

from core.base import InputError
from core.data.sample import MAX_ROWS, choose_rows, complete_rows, describe_run
from core.data.table import GAP_REASONS, Column, LazyColumns, Table


def table_of(a, b, **fields):
    return Table((Column("a", np.array(a, float)), Column("b", np.array(b, float))), **fields)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (table_of(range(60), range(61)), "Unequal lengths: 'a' has 60, 'b' has 61"),
        (table_of(range(60), range(60), subject=np.arange(5.0)), "subject has 5"),
        (table_of([*range(49), np.nan], range(50)), "49 complete rows"),
        (table_of([], []), "0 complete rows"),
        (table_of(range(90), range(90), subject=np.arange(90.0) // 2), "45 people"),
        (table_of([1] * 60 + [2], [*range(60), np.nan]), "'a' is constant"),
        (table_of(*np.zeros((2, MAX_ROWS + 1))), "Too many rows"),
    ],
)
def test_input_that_cannot_be_analysed_is_refused_by_cause(table, message):
    with pytest.raises(InputError, match=message):
        complete_rows(table, ("a", "b"))


def test_each_dropped_row_is_counted_once():
    a, b, subject = np.tile(np.arange(60.0), (3, 1))
    a[:3] = b[2:5] = subject[4:6] = np.nan
    gaps = np.full(60, GAP_REASONS.index("censored"), np.uint8)
    table = Table((Column("a", a), Column("b", b, gaps=gaps)), subject, {"where": 7})
    rows, dropped = complete_rows(table, ("a", "b"))
    assert rows.tolist() == list(range(6, 60))
    assert dropped == {"where": 7, "missing": 2, "censored": 3, "missing_subject": 1}


def test_the_row_chosen_for_a_person_ignores_row_order_and_codes():
    rng = np.random.default_rng(0)
    values, subject = rng.integers(4, size=(600, 2)).astype(float), rng.integers(150, size=600)
    rows, dropped = choose_rows(values, subject.astype(float), limit=1000, seed=3)
    assert sorted(subject[rows]) == sorted(set(subject))
    assert dropped == {"repeated_subject": 600 - len(rows)}

    order, recoded = rng.permutation(600), rng.permutation(150)[subject].astype(float)
    again, _ = choose_rows(values[order], recoded[order], limit=1000, seed=3)
    assert np.array_equal(values[order][again], values[rows])


def digest_of(table):
    return describe_run(table, ("a", "b"), seed=0, options={}).input_sha256


def plain_digest(table):
    return hashlib.sha256(b"".join(each.values.tobytes() for each in table.columns)).hexdigest()


def sorted_flags(*counts, **fields):
    return table_of(np.repeat([0, 0, 1, 1], counts), np.repeat([0, 1, 0, 1], counts), **fields)


def test_a_sorted_files_count_cannot_be_tried_against_its_digest():
    tables = [sorted_flags(440, 60, 500 - count, count) for count in range(6)]
    found = [digest_of(table) == plain_digest(table) for table in tables]
    assert found == [True, False, False, False, False, True]


def test_input_that_could_be_guessed_has_no_digest():
    rng = np.random.default_rng(0)
    level, place = np.divmod(np.arange(1000), 100)
    for table in (
        sorted_flags(400_000, 60_000, 39_998, 2),
        sorted_flags(440, 60, 498, 2, subject=np.arange(1000.0)),
        sorted_flags(440, 60, 480, 20, subject=np.arange(1000.0) // 10),
        table_of(10 * level, place < 3 + level),
        table_of(level < 5, np.isin(np.arange(1000), [7, 90, 200, 310, 450, 777])),
        table_of(*rng.integers(2, size=(2, 16))),
    ):
        assert digest_of(table) is None


def test_ordinary_input_keeps_its_digest():
    rng = np.random.default_rng(0)
    for table in (
        table_of(rng.integers(2, size=150), rng.permutation(150) < 6),
        table_of(*rng.integers(5, size=(2, 50))),
        table_of(np.arange(10) < 5, np.sort(rng.normal(size=10))),
    ):
        assert digest_of(table) == plain_digest(table)


def test_a_wide_tables_columns_are_hardly_read_again_for_its_digest():
    rng = np.random.default_rng(0)
    read = []

    def fetch(name):
        read.append(name)
        return Column(name, rng.integers(2, size=500).astype(float))

    names = list("abcdefgh")
    describe_run(Table(LazyColumns(names, fetch, kept=0)), names, seed=0, options={})
    assert len(read) <= len(names) + 1
