"""No result, report, export or refusal of any kind describes fewer than five people."""

import json

import pytest

from app.analyses import exports
from app.tables import Selection, read_dataset, select
from app.web.report import render_report
from core.analyses import ANALYSES
from core.base import InputError
from core.jobs import SPECS, run_job
from core.roles import NamesColumns
from tests.support.disclosure import (
    LONE_VALUE,
    RARE_LEVEL,
    individuals_in,
    small_cells,
    study_csv,
)
from tests.support.questions import request_about

COMMON = {"diagnosis": {"in": ["asthma", "copd"]}}
STUDIES = [
    (("titre", "score", "age"), {}),
    (("arm", "titre", "diagnosis"), {}),
    (("arm", "rash", "age"), {}),
    (("diagnosis", "score", "age"), {}),
    (("age", "diagnosis", "arm"), {}),
    (("diagnosis", "titre", "age"), COMMON),
]


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    path = tmp_path_factory.mktemp("study") / "study.csv"
    path.write_bytes(study_csv())
    return read_dataset(path)


def requests(kind):
    """The odd columns in each main role, and then in every other list of columns that is read."""
    real = {"real_spikes": ["titre", "score"]}
    for columns, where in STUDIES:
        yield request_about(kind, *columns) | real, where
    plain = request_about(kind, "arm", "score", "age")
    yield request_about(kind, "arm", "titre", "age"), {}
    for name, field in ANALYSES[kind].spec.model_fields.items():
        is_read = any(isinstance(m, NamesColumns) and m.role != "mention" for m in field.metadata)
        is_list = "tuple[" in str(field.annotation)
        if is_read and is_list and name not in plain:
            yield plain | real | {name: ["diagnosis"]}, {}


@pytest.mark.parametrize("kind", ANALYSES)
def test_nothing_that_a_job_gives_describes_an_individual(dataset, kind):
    found, answered = [], 0
    for request, where in requests(kind):
        selection = Selection.model_validate({"subject": "id", "where": where})
        try:
            result = run_job(*select(dataset, SPECS.validate_python(request), selection))
        except InputError as error:
            shown, cells = f"{error} {vars(error)}", []
        else:
            answered += 1
            document = result.model_dump_json()
            files = [export.render(result).decode() for export in exports(kind)]
            shown = "\n".join([document, render_report(result, "job", None), *files])
            cells = small_cells(json.loads(document))
        if leaks := {*individuals_in(shown), *cells}:
            found.append((request, where, leaks))
    assert found == []
    assert answered >= 3


def test_the_search_finds_what_it_looks_for():
    assert len(individuals_in(f"{RARE_LEVEL.upper()} [{LONE_VALUE}.0] 49,100 50,100 a50912")) == 3
    assert [*small_cells({"plot": {"counts": [[0, 5], [4, 9]]}, "seed": 1})] == ["plot.counts"]
    hidden = {"people": 50, "events": None, "missing_outcomes": 0, "unadjusted_mean": 0.06}
    assert [*small_cells({"arms": [hidden, {"people": 50, "events": 48}]})] == [
        "arms.(implied)"
    ] * 2
