"""Wrong intervals where times are whole years, and people leave during them.

    python -m benchmarks.rounded_times

The treatment does nothing. Each cell has the shares of jobs whose interval misses the truth: for
the risk difference, then for the treated arm's risk. A job that is asked gives no interval.
"""

import argparse
from itertools import product

import numpy as np

from benchmarks.simulated import table_of
from core.analyses.effect.result import EffectResult
from core.analyses.effect.spec import EffectSpec
from core.base import Refusal
from core.data.table import Table
from core.jobs import run_job

ROWS = (300, 2_000, 20_000)
EVENTS = (0.05, 0.25)
LEAVING = ((0.005, 0.05), (0.025, 0.25), (0.2, 0.2))
"""Yearly rates, in each arm."""
HORIZON = 3


def draw(rng: np.random.Generator, rows: int, event: float, leaving: tuple[float, float]) -> Table:
    arm = rng.integers(2, size=rows)
    death = rng.exponential(1 / event, rows)
    end = np.fmin(rng.exponential(1 / np.take(leaving, arm)), rng.uniform(2, 10, rows))
    return table_of(arm=arm, died=death < end, years=np.ceil(np.fmin(death, end)))


def misses(table: Table, risk: float, rounding: str | None) -> tuple[bool, bool, bool]:
    """Whether the effect's interval misses, whether the risk's does, and whether it is asked."""
    request = {"treatment": "arm", "outcome": "died", "randomised": True}
    follow_up = {"time": "years", "horizon": HORIZON, "rounding": rounding}
    try:
        result = run_job(EffectSpec.model_validate({**request, "follow_up": follow_up}), table)
    except Refusal as refusal:
        if refusal.code != "rounding_needed":
            raise
        return False, False, True
    assert isinstance(result, EffectResult)
    assert result.effect.p_value is not None
    low, high = result.arms[1].interval
    return result.effect.p_value < 0.05, not low <= risk <= high, False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=100)
    repeats, rng = parser.parse_args().repeats, np.random.default_rng(6)

    def show(title: str, jobs: list[list[tuple[bool, bool, bool]]]) -> None:
        shares = np.mean(jobs, axis=0)
        cells = " | ".join(f"{effect:.1%}; {risk:.1%}" for effect, risk, _ in shares)
        print(f"| {title} | {cells} | {shares[1, 2]:.1%} |", flush=True)

    print(f"| Rows, events, leaving | `none` | By default | `up` | Asked |\n{'|---' * 5}|")
    for rows in ROWS:
        jobs = []
        for event, leaving in product(EVENTS, LEAVING):
            risk = -np.expm1(-event * HORIZON)
            for table in (draw(rng, rows, event, leaving) for _ in range(repeats)):
                jobs.append([misses(table, risk, rounding) for rounding in ("none", None, "up")])
            show(f"{rows:,}, {event}, {leaving}", jobs[-repeats:])
        show(f"{rows:,}, all", jobs)


if __name__ == "__main__":
    main()
