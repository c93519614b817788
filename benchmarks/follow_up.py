"""Both error rates of asking about a follow-up time that the request does not name.

    python -m benchmarks.follow_up FOLDER

FOLDER holds public tables as CSV. Each column is the outcome of each other, with `follow_up` left
out: once as the file is, and once with every name and level replaced by a meaningless one.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from app.tables import Dataset, ReadOptions, Selection, Summary, read_dataset, select
from app.tables.dataset import ColumnSummary
from benchmarks.follow_up_simulations import (
    A_TRIAL,
    ENDS,
    HARDER,
    LOOKALIKES,
    Columns,
    Rng,
    cohort,
    from_a_landmark,
    lookalike,
    with_an_age,
)
from core.analyses.effect.result import EffectResult
from core.analyses.effect.spec import EffectSpec
from core.analyses.pair.spec import PairSpec
from core.base import InputError, Refusal
from core.data.account import suspect_values
from core.data.follow_up.lengths import ends_unequally, find_followed
from core.data.guards import unequal_follow_up
from core.data.table import Column, Table
from core.jobs import run_job

TRUE_PAIRS = {
    "rotterdam": [("death", "dtime"), ("recur", "rtime")],
    "flchain": [("death", "futime")],
    "colon": [("status", "time")],
    "pbc": [("status", "time")],
}
"""nhefs has dates of death for the dead alone, and rhc only death within 30 days."""
ROWS = (100, 300, 1_000, 5_000, 50_000)
SHARES = (0.03, 0.15, 0.4, 0.7)
LANDMARKS = ("entry, and drop-out", "drop-out alone")
NAMES: dict[str, dict[str, str]] = {
    "Time named": {"number": "obs_days"},
    "Nameless": {},
    "Abbreviated": {"number": "TAR", "status": "stroke"},
    "Misnamed, beside `death`": {"number": "poverty", "status": "death"},
    "Misnamed": {"number": "poverty"},
}
AN_AGE = {"status": "cancer", "number": "age"}
INDEPENDENT = Selection(subject=None)


def nameless(columns: Sequence[Column], but: Mapping[str, str] | None = None) -> Dataset:
    """The columns as V0, V1 and so on, with the levels L0, L1 and so on."""
    renamed = [
        replace(
            column,
            name=(but or {}).get(column.name, f"V{place}"),
            levels=tuple(f"L{n}" for n in range(len(column.levels))),
        )
        for place, column in enumerate(columns)
    ]
    summaries = tuple(
        ColumnSummary(
            name=column.name,
            type=column.type,
            missing=0,
            missing_by_reason={},
            distinct=len(np.unique(column.values[~np.isnan(column.values)])),
            levels=column.levels,
            suspects=suspect_values(column) if column.type == "number" else (),
        )
        for column in renamed
    )
    rows = len(columns[0].values)
    return Dataset(renamed, Summary(format="csv", layout="wide", rows=rows, columns=summaries))


class Asked(NamedTuple):
    status: str
    time: str
    is_possibility: bool
    """Neither names nor the pattern of values showed a status and its time."""


def asked(dataset: Dataset, treatment: str, outcome: str, *, trial: bool = False) -> Asked | None:
    """What an effect is asked about, if it is."""
    spec = EffectSpec(treatment=treatment, outcome=outcome, adjust_for=(), randomised=trial)
    try:
        select(dataset, spec, INDEPENDENT)
    except Refusal as refusal:
        if refusal.code != "follow_up_needed":
            raise
        status, time = (str(refusal.details[key]) for key in ("status_column", "time_column"))
        accrues = refusal.details["status_column"] is None and time != outcome
        if age := refusal.details["age_column"]:
            return Asked(status, str(age), is_possibility=True)
        return Asked(status, time, accrues or "only a possibility" in str(refusal))
    return None


def is_significant(dataset: Dataset, treatment: str, outcome: str, **request: object) -> bool:
    """Whether the interval excludes zero. False if the job is refused, as when it asks."""
    spec = EffectSpec.model_validate(
        {"treatment": treatment, "outcome": outcome, "adjust_for": (), **request}
    )
    try:
        result = run_job(*select(dataset, spec, INDEPENDENT))
    except InputError:
        return False
    assert isinstance(result, EffectResult)
    low, high = result.effect.interval
    return low is not None and high is not None and not low <= 0 <= high


def is_doubted(dataset: Dataset, a: str, b: str) -> bool:
    spec, table = select(dataset, PairSpec(a=a, b=b), INDEPENDENT)
    return any(unequal_follow_up(spec, table, {a: "variable", b: "variable"}))


def matters(columns: Sequence[Column], pair: tuple[str, str], treatment: str, outcome: str) -> bool:
    """Whether the effect should be asked about, when the status and its time are given."""
    table = Table([c for c in columns if c.name in (*pair, treatment)], followed=(pair,))
    followed = next(find_followed(table, pair))
    return outcome == pair[1] or ends_unequally(followed, table.column(treatment), None)


def score_table(path: Path) -> Counter[str]:
    named = read_dataset(path, ReadOptions())
    columns = [c for c in named.columns if c.type != "identifier"]
    columns = [c for c in columns if np.nanmin(c.values) < np.nanmax(c.values)]
    dataset = nameless(columns)
    real = {new.name: old.name for new, old in zip(dataset.columns, columns, strict=True)}
    truth = {name: pair for pair in TRUE_PAIRS.get(path.stem, ()) for name in pair}
    counts, alarms = Counter[str](), Counter[str]()
    for treatment, outcome in product(real, real):
        if treatment == outcome or real[treatment] in truth:
            continue
        found = asked(dataset, treatment, outcome)
        said = found and (real.get(found.status), real[found.time])
        if pair := truth.get(real[outcome]):
            if matters(columns, pair, real[treatment], real[outcome]):
                counts.update(needed=1, asked=bool(said), right=said == pair)
            continue
        is_possibility = bool(found and found.is_possibility)
        counts.update(others=1, alarms=bool(said) and not is_possibility)
        shown = _asked_by_name(named, real[treatment], real[outcome])
        counts.update(hidden=is_possibility, shown=shown)
        if said:
            alarms[said[1]] += 1
        if treatment < outcome:
            counts.update(pairs=1, doubted=is_doubted(dataset, treatment, outcome))
    _show(path.stem, counts, ", ".join(f"{name} ({count})" for name, count in alarms.items()))
    return counts


def _asked_by_name(dataset: Dataset, treatment: str, outcome: str) -> bool:
    """Whether a possible time is asked about. A file as it is may be refused for other faults."""
    try:
        found = asked(dataset, treatment, outcome)
    except Refusal:
        return False
    return bool(found and found.is_possibility)


def _show(title: str, counts: Counter[str], note: str = "") -> None:
    print(
        f"| {title} | {counts['asked']} ({counts['right']}) of {counts['needed']} "
        f"| {counts['alarms']} of {counts['others']:,} "
        f"| {counts['hidden']}; {counts['shown']} "
        f"| {counts['doubted']} of {counts['pairs']:,} | {note} |",
        flush=True,
    )


def wrong_answers(repeats: int) -> None:
    """The share of jobs that are answered with a significant effect, though there is none."""
    rng = np.random.default_rng(1)
    kinds, sizes, shares = (
        [*ENDS, *(f"{ends}, from a landmark" for ends in LANDMARKS)],
        ROWS[:-1],
        (*SHARES, 0.9),
    )
    wrong: dict[str, list[tuple[bool, bool, bool]]] = defaultdict(list)
    for kind, rows, share, dose, _ in product(kinds, sizes, shares, (False, True), range(repeats)):
        ends = kind.removesuffix(", from a landmark")
        columns = cohort(rng, rows, ends, share, dose=dose)
        columns = columns if ends == kind else from_a_landmark(columns)
        dataset = nameless([Column(*column) for column in columns.items()])
        significant = is_significant(dataset, "V0", "V1", follow_up=None)
        found = asked(dataset, "V0", "V1") if significant else None
        unseen = significant and (not found or found.is_possibility)
        treatment = "a dose" if dose else "two arms"
        for group in (kind, f"{rows:,} rows", f"{share:.0%} events", treatment, "All"):
            wrong[group].append((significant, unseen, significant and not found))
    print("\n| Wrong answers | Jobs | Never asking | Asking on the pattern ", end="")
    print("| Asking on a possibility too |\n|---|---|---|---|---|")
    for group in (*kinds, *sorted(wrong.keys() - kinds, key=lambda g: (g[-4:], len(g), g))):
        cells = (f"{share:.1%}" for share in np.mean(wrong[group], axis=0))
        print(f"| {group} | {len(wrong[group]):,} | {' | '.join(cells)} |")


def harder_cases(repeats: int) -> None:
    """The same share, where the time has a plain name, none, or that of something else."""
    rng = np.random.default_rng(2)
    print(f"\n| Wrong answers | Jobs | Never asking | {' | '.join(NAMES)} |")
    print(f"{'|---' * (len(NAMES) + 3)}|")
    for case, make in HARDER.items():
        wrong = []
        for ends, rows, share, _ in product(ENDS, ROWS[:-1], SHARES[1:], range(repeats)):
            columns = [Column(*column) for column in make(rng, rows, ends, share).items()]
            significant = is_significant(
                nameless(columns), "V0", "V1", follow_up=None, types={"V1": "number"}
            )
            datasets = (nameless(columns, names) for names in NAMES.values())
            found = (asked(d, "V0", d.columns[1].name, trial=case == A_TRIAL) for d in datasets)
            wrong.append([significant, *(significant and not each for each in found)])
        shares = np.mean(wrong, axis=0)
        print(f"| {case} | {len(wrong):,} | {' | '.join(f'{s:.1%}' for s in shares)} |", flush=True)


def ages(repeats: int) -> None:
    """The share of jobs that say that the treated have fewer events, beside an unadjusted `age`."""
    rng = np.random.default_rng(4)
    print("\n| `age` is that | Log of the true ratio | Jobs | Never asking | Tertium | Asked |")
    print(f"{'|---' * 6}|")
    for at_the_start, effect in product((False, True), (0, 0.3, -0.3)):
        jobs = []
        for rows, share, _ in product(ROWS[:-1], SHARES[1:], range(4 * repeats)):
            columns = with_an_age(rng, rows, share, effect, at_the_start=at_the_start)
            dataset = nameless([Column(*column) for column in columns.items()], AN_AGE)
            is_lower = np.corrcoef(columns["treatment"], columns["status"])[0, 1] < 0
            fewer = is_lower and is_significant(dataset, "V0", "cancer", follow_up=None)
            found = bool(asked(dataset, "V0", "cancer"))
            jobs.append((fewer, fewer and not found, found))
        cells = " | ".join(f"{share:.1%}" for share in np.mean(jobs, axis=0))
        kind = "At the start" if at_the_start else "At the onset or last contact"
        print(f"| {kind} | {effect} | {len(jobs):,} | {cells} |", flush=True)


def simulate(
    title: str, make: Callable[[Rng, int, str, float], Columns], kinds: Iterable[str], repeats: int
) -> None:
    """The share of effects that are asked about, on the status and on the number."""
    rng = np.random.default_rng(0)
    headings = [*(f"{rows:,} rows" for rows in ROWS), *(f"{share:.0%} events" for share in SHARES)]
    print(f"\n| {title} | {' | '.join(headings)} |\n{'|---' * (len(headings) + 1)}|")
    for kind in kinds:
        hits = np.zeros((len(ROWS), len(SHARES), 2))
        for (i, rows), (j, share), _ in product(enumerate(ROWS), enumerate(SHARES), range(repeats)):
            dataset = nameless([Column(*column) for column in make(rng, rows, kind, share).items()])
            hits[i, j] += [bool(asked(dataset, "V0", outcome)) for outcome in ("V1", "V2")]
        rates = [*hits.mean(axis=1) / repeats, *hits.mean(axis=0) / repeats]
        cells = (f"{status:.0%}; {number:.0%}" for status, number in rates)
        print(f"| {kind} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--repeats", type=int, default=10)
    parts = ("tables", "answers", "harder", "ages", "cohorts", "lookalikes")
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    if options.only in (None, "tables"):
        print(
            "| Table | Asked (of the right pair), where needed | Other effects asked on the "
            "pattern | On a possibility: names hidden; shown "
            f"| Other pairs doubted | Taken for a time |\n{'|---' * 6}|"
        )
        _show("All", sum(map(score_table, sorted(options.folder.glob("*.csv"))), Counter[str]()))
    if options.only in (None, "answers"):
        wrong_answers(options.repeats)
    if options.only in (None, "harder"):
        harder_cases(options.repeats)
    if options.only in (None, "ages"):
        ages(options.repeats)
    if options.only in (None, "cohorts"):
        simulate("Follow-up ends by: asked on status; on time", cohort, ENDS, options.repeats)
    if options.only in (None, "lookalikes"):
        simulate("Protective lookalike: false alarms", lookalike, LOOKALIKES, options.repeats)


if __name__ == "__main__":
    main()
