"""Effects on public tables, beside their known answers.

python -m benchmarks.effects_known FOLDER
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from app.tables import Dataset, ReadOptions, Selection, select
from app.tables.parsing.exports import parse
from core.analyses.effect.figures import Figure
from core.analyses.effect.result import EffectResult
from core.analyses.effect.spec import EffectSpec
from core.data.table import Table
from core.figures import rounded_interval
from core.jobs import run_job

Request = dict[str, Any]
Reader = Callable[[EffectResult], Any]


@dataclass(frozen=True)
class Case:
    file: str
    request: Request
    known: dict[str, tuple[Reader, float]]


def _effect(result: EffectResult) -> Any:
    return result.effect


def _hazard_ratio(result: EffectResult) -> Any:
    return result.hazard_ratio


def _risk(level: str) -> Reader:
    def read(result: EffectResult) -> Figure:
        arm = next(arm for arm in result.arms if arm.level == level)
        return Figure(estimate=arm.mean, interval=arm.interval)

    return read


def _restricted_mean(level: str) -> Reader:
    return lambda result: next(arm.restricted_mean for arm in result.arms if arm.level == level)


def _ask(treatment: str, outcome: str, covariates: str = "", **more: Any) -> Request:
    return {"treatment": treatment, "outcome": outcome, "adjust_for": covariates.split(), **more}


def _five_years(time: str) -> Request:
    return {"time": time, "horizon": 1826}


_NSW = "age educ black hisp marr nodegree re74 re75"
_NODE_POSITIVE = {"nodes": {"min": 1}}

CASES = (
    Case(
        "nhefs",
        _ask(
            "qsmk", "wt82_71", "sex race age education smokeintensity smokeyrs exercise active wt71"
        ),
        {"kg": (_effect, 3.45)},
    ),
    Case(
        "nhefs",
        _ask("hbp", "death", "age sex", missing_values={"hbp": [2]}),
        {"hypertension, known only to be above": (_effect, 0)},
    ),
    Case("nsw", _ask("treat", "re78", randomised=True), {"dollars": (_effect, 1794)}),
    Case("nsw", _ask("treat", "re78", _NSW, randomised=True), {"adjusted": (_effect, 1794)}),
    Case(
        "nsw_cps",
        _ask("treat", "re78", _NSW, estimand="att", subject=None),
        {"treated": (_effect, 1794)},
    ),
    Case("rhc", _ask("rhc", "death_d30", "*"), {"risk difference": (_effect, 0.055)}),
    Case(
        "indo_rct",
        _ask("rx", "outcome", randomised=True),
        {
            "risk difference": (_effect, 27 / 295 - 52 / 307),
            "p-value": (lambda result: result.effect.p_value, 0.0047),
        },
    ),
    Case(
        "colon",
        _ask("rx", "status", randomised=True, follow_up=_five_years("time"))
        | {"where": {"etype": {"in": [2]}}},
        {
            "risk, Obs": (_risk("Obs"), 0.474),
            "risk, Lev": (_risk("Lev"), 0.465),
            "risk, Lev+5FU": (_risk("Lev+5FU"), 0.366),
            "days, Obs": (_restricted_mean("Obs"), 1339),
            "days, Lev": (_restricted_mean("Lev"), 1323),
            "days, Lev+5FU": (_restricted_mean("Lev+5FU"), 1451),
        },
    ),
    Case(
        "rotterdam",
        _ask("hormon", "death", "age meno size grade nodes pgr er chemo", where=_NODE_POSITIVE)
        | {"follow_up": _five_years("dtime")},
        {
            "hazard ratio": (_hazard_ratio, 0.70),
            "risk difference": (_effect, -0.09),
            "days gained": (lambda result: result.restricted_mean, 86),
        },
    ),
    Case(
        "rotterdam",
        _ask("year", "death", "age nodes size grade", follow_up=_five_years("dtime")),
        {"hazard ratio a year": (_hazard_ratio, 0.97)},
    ),
    Case(
        "flchain",
        _ask("sample.yr", "death", "age sex", follow_up=_five_years("futime")),
        {"hazard ratio a year": (_hazard_ratio, 1.054)},
    ),
    Case(
        "pbc",
        _ask("trt", "status", randomised=True, event=2, follow_up=_five_years("time")),
        {"incidence, 1": (_risk("1"), 0.284), "incidence, 2": (_risk("2"), 0.282)},
    ),
    Case(
        "respiratory",
        _ask("treat", "outcome", randomised=True, subject={"columns": ["center", "id"]}),
        {"risk difference": (_effect, 0.24)},
    ),
    Case(
        "anorexia",
        _ask("Treat", "Postwt", "Prewt", randomised=True, treated="FT", reference="Cont"),
        {"pounds": (_effect, 9.0)},
    ),
    Case(
        "card",
        _ask("educ", "lwage", "exper black south married smsa", instrument="nearc4"),
        {"a year of school": (_effect, 0.124)},
    ),
    Case(
        "sesame",
        _ask("watched", "postlet", "site setting", instrument="encouraged"),
        {"letters": (_effect, 12.5)},
    ),
)


@cache
def _read(path: Path) -> Dataset:
    with path.open("rb") as file:
        return parse([(path.name, file)], ReadOptions())


def selected(path: Path, request: Request) -> tuple[EffectSpec, Table]:
    dataset, request = _read(path), dict(request)
    if request["adjust_for"] == ["*"]:
        asked = (request["treatment"], request["outcome"])
        request["adjust_for"] = [c.name for c in dataset.notes.columns if c.name not in asked]
    chosen = {field: request.pop(field) for field in Selection.model_fields if field in request}
    spec = EffectSpec.model_validate(request)
    question, table = select(dataset, spec, Selection.model_validate(chosen))
    assert isinstance(question, EffectSpec)
    return question, table


def answer(path: Path, request: Request) -> EffectResult:
    result = run_job(*selected(path, request))
    assert isinstance(result, EffectResult)
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", metavar="FILE")
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    print("| Table | Figure | Known | Ours (95% interval) | Holds | Seeds' range / SE | CPU s |")
    print("|---|---|---|---|---|---|---|")
    for case in CASES:
        if options.only and case.file not in options.only:
            continue
        path, start = options.folder / f"{case.file}.csv", time.process_time()
        results = [answer(path, case.request | {"seed": seed}) for seed in range(options.seeds)]
        seconds = (time.process_time() - start) / options.seeds
        estimates = [result.effect.estimate for result in results]
        moved = (max(estimates) - min(estimates)) / (results[0].effect.standard_error or 1)
        for title, (read, known) in case.known.items():
            if isinstance(ours := read(results[0]), float):
                shown, holds = f"{ours:.4f}", round(ours, 4) == known
            else:
                shown = "{} ({} to {})".format(*rounded_interval(ours.estimate, ours.interval))
                holds = (
                    ours.interval[0] <= known <= ours.interval[1] if known else ours.estimate > 0
                )
            print(
                f"| {case.file} | {title} | {known:.4g} | {shown} | {'yes' if holds else 'NO'} "
                f"| {moved:.2f} | {seconds:.1f} |"
            )


if __name__ == "__main__":
    main()
