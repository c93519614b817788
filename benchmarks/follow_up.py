"""Both error rates of telling a status and its follow-up time by their values alone.

    python -m benchmarks.follow_up FOLDER

FOLDER holds public tables as CSV. Every name and level is replaced by a meaningless one after the
file is read. Then each column is the outcome of each other, with `follow_up` left out.
"""

import argparse
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from app.tables import Dataset, ReadOptions, Selection, Summary, read_dataset, select
from app.tables.dataset import ColumnSummary
from benchmarks.follow_up_simulations import ENDS, LOOKALIKES, Columns, Rng, cohort, lookalike
from core.analyses.effect.spec import EffectSpec
from core.analyses.pair.spec import PairSpec
from core.base import Refusal
from core.data.account import suspect_values
from core.data.follow_up.lengths import ends_unequally, find_followed
from core.data.guards import unequal_follow_up
from core.data.table import Column, Table

TRUE_PAIRS = {
    "rotterdam": [("death", "dtime"), ("recur", "rtime")],
    "flchain": [("death", "futime")],
    "colon": [("status", "time")],
    "pbc": [("status", "time")],
}
"""nhefs has dates of death for the dead alone, and rhc only death within 30 days."""
ROWS = (100, 300, 1_000, 5_000, 50_000)
SHARES = (0.03, 0.15, 0.4, 0.7)
INDEPENDENT = Selection(subject=None)


def nameless(columns: Sequence[Column]) -> Dataset:
    """The columns as V0, V1 and so on, with the levels L0, L1 and so on."""
    renamed = [
        replace(column, name=f"V{place}", levels=tuple(f"L{n}" for n in range(len(column.levels))))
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


def asked(dataset: Dataset, treatment: str, outcome: str) -> tuple[str, str] | None:
    """The status and the time that an effect is asked about, if it is."""
    try:
        select(
            dataset, EffectSpec(treatment=treatment, outcome=outcome, adjust_for=()), INDEPENDENT
        )
    except Refusal as refusal:
        if refusal.code != "follow_up_needed":
            raise
        return str(refusal.details["status_column"]), str(refusal.details["time_column"])
    return None


def is_doubted(dataset: Dataset, a: str, b: str) -> bool:
    spec, table = select(dataset, PairSpec(a=a, b=b), INDEPENDENT)
    return any(unequal_follow_up(spec, table, {a: "variable", b: "variable"}))


def matters(columns: Sequence[Column], pair: tuple[str, str], treatment: str, outcome: str) -> bool:
    """Whether the effect should be asked about, when the status and its time are given."""
    table = Table([c for c in columns if c.name in (*pair, treatment)], followed=(pair,))
    followed = next(find_followed(table, pair))
    return outcome == pair[1] or ends_unequally(followed, table.column(treatment), None)


def score_table(path: Path) -> Counter[str]:
    columns = [c for c in read_dataset(path, ReadOptions()).columns if c.type != "identifier"]
    columns = [c for c in columns if np.nanmin(c.values) < np.nanmax(c.values)]
    dataset = nameless(columns)
    real = {new.name: old.name for new, old in zip(dataset.columns, columns, strict=True)}
    truth = {name: pair for pair in TRUE_PAIRS.get(path.stem, ()) for name in pair}
    counts, alarms = Counter[str](), Counter[str]()
    for treatment, outcome in product(real, real):
        if treatment == outcome or real[treatment] in truth:
            continue
        found = asked(dataset, treatment, outcome)
        said = found and (real[found[0]], real[found[1]])
        if pair := truth.get(real[outcome]):
            if matters(columns, pair, real[treatment], real[outcome]):
                counts.update(needed=1, asked=bool(said), right=said == pair)
            continue
        counts.update(others=1, alarms=bool(said))
        if said:
            alarms[f"{real[outcome]} as in {'/'.join(said)}"] += 1
        if treatment < outcome:
            counts.update(pairs=1, doubted=is_doubted(dataset, treatment, outcome))
    _show(path.stem, counts, ", ".join(f"{name} ({count})" for name, count in alarms.items()))
    return counts


def _show(title: str, counts: Counter[str], note: str = "") -> None:
    print(
        f"| {title} | {counts['asked']} ({counts['right']}) of {counts['needed']} "
        f"| {counts['alarms']} of {counts['others']:,} "
        f"| {counts['doubted']} of {counts['pairs']:,} | {note} |",
        flush=True,
    )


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
    parser.add_argument("--repeats", type=int, default=20)
    options = parser.parse_args()
    print("| Table | Asked (of the right pair), where needed | Other effects asked ", end="")
    print("| Other pairs doubted | False alarms |\n|---|---|---|---|---|")
    _show("All", sum(map(score_table, sorted(options.folder.glob("*.csv"))), Counter[str]()))
    simulate("Follow-up ends by: asked on status; on time", cohort, ENDS, options.repeats)
    simulate("Protective lookalike: false alarms", lookalike, LOOKALIKES, options.repeats)


if __name__ == "__main__":
    main()
