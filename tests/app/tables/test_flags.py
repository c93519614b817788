"""Results with a laboratory's flag keep their numbers."""

import numpy as np
import pytest

from app.tables import Selection, select
from core.jobs import SPECS, run_job
from tests.app.tables.test_fhir import ndjson, observation, quantity
from tests.app.tables.test_omop import column, extract, reading
from tests.support.tables import as_csv, chosen, read, read_column, values

USUAL = [3.9, 4.2, 4.6]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["5.6 H", "3.1 L"], [5.6, 3.1]),
        (["5.6H"], [5.6]),
        (["3.1 L"] * 9, [3.1] * 9),
        (["5.6 h", "3.1 l"], [5.6, 3.1]),
        (["8.4*", "2.1 (L)", "7.0 HH", "6.6 H*", "2 ↓", "6 High"], [8.4, 2.1, 7, 6.6, 2, 6]),
        (["12 h"], [None]),
        (["2 H"], [None]),
    ],
)
def test_flags_among_numbers(cells, expected):
    found, notes = read_column([*USUAL, *cells])
    assert (values(found), notes.columns[0].unit) == ([*USUAL, *expected], None)


@pytest.mark.parametrize(
    ("name", "cells", "expected", "unit"),
    [
        ("urine", [400, 650, 900, "1.5 L"], [400, 650, 900, None], None),
        ("stay_days", [1, 2, 3, "12 H"], [1, 2, 3, None], None),
        ("FEV1", ["3.1 L", "2.4 L"], [3.1, 2.4], "L"),
        ("K", ["4.1 mmol/L", "4.4 mmol/L", "5.9 mmol/L H"], [4.1, 4.4, 5.9], "mmol/L"),
    ],
)
def test_litres_and_hours_are_no_flags(name, cells, expected, unit):
    found, notes = read_column(cells, name)
    assert (values(found), notes.columns[0].unit) == (expected, unit)


def test_a_count_with_an_open_class_keeps_every_row():
    cells = ["0", "1", "2 or more", "2 or more", "2 or more"] * 3
    assert values(read_column(cells)[0]) == cells


@pytest.mark.parametrize("grades", [["4a", "4b"], ["Tis"], ["dead"], ["3+4"]])
def test_a_scale_keeps_its_other_grades(grades):
    cells = ["1", "2", "3"] * 50 + grades * 4
    assert values(read_column(cells)[0]) == cells


@pytest.mark.parametrize("others", [["l", "2..", "x"], ["prefer not to say"] * 9])
def test_slips_and_refusals_leave_a_scale_a_number(others):
    found = values(read_column(["1", "2", "3"] * 50 + others)[0])
    assert found == [1, 2, 3] * 50 + [None] * len(others)


@pytest.mark.parametrize(("factor", "expected"), [(1, [5.6, 8.4]), (18, [None, None])])
def test_omop_flags_in_the_source_count_unless_the_numbers_were_converted(factor, expected):
    results = [*((x * factor, x) for x in USUAL), (None, "5.6 H"), (None, "8.4*")]
    dataset = extract(
        *(reading(n, "a", 0, x, value_source_value=said) for n, (x, said) in enumerate(results))
    )
    assert column(dataset, "a")[3:] == expected
    assert dataset.notes.columns[1].missing_by_reason == ({} if factor == 1 else {"text": 2})


@pytest.mark.parametrize(("unit", "low"), [("mmol/L", 3.1), ("mL", None)])
def test_fhir_flags_in_a_string(unit, low):
    results = [*(quantity(x, unit) for x in USUAL), *({"valueString": t} for t in ("8*", "3.1 L"))]
    dataset = read(ndjson(*(observation(f"Patient/{n}", **r) for n, r in enumerate(results))))
    assert values(chosen(dataset, "Systolic", "subject").columns[0]) == [*USUAL, 8, low]


@pytest.mark.parametrize(("lost", "is_told"), [(4, False), (30, True)])
@pytest.mark.parametrize(
    "request_",
    [
        {"kind": "pair", "a": "drug", "b": "K"},
        {"kind": "effect", "treatment": "drug", "outcome": "K", "adjust_for": []},
    ],
)
def test_the_summary_tells_of_many_results_that_stay_text(request_, lost, is_told):
    cells = [*["raised"] * lost, *np.random.default_rng(0).normal(4, 0.4, 300 - lost).round(2)]
    dataset = read(as_csv([["drug", "K"], *([n % 2, k] for n, k in enumerate(cells))]))
    result = run_job(*select(dataset, SPECS.validate_python(request_), Selection()))
    assert (f"In {lost} rows of 300, K is text" in result.summary) == is_told
