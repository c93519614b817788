"""False effects where times are whole years, and drop-out differs with the treatment.

    python -m benchmarks.rounded_times

The treatment does nothing. Each figure is a share of jobs whose risk difference is significant.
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
RATES = (0.05, 0.25)
"""In a year, of the event, and of leaving the treated arm. The other loses a tenth as fast."""
TIMINGS = ("exact", None, "rounded")


def draw(rng: np.random.Generator, rows: int, event: float, leaving: float) -> Table:
    arm = rng.integers(2, size=rows)
    death = rng.exponential(1 / event, rows)
    end = np.fmin(rng.exponential(np.where(arm, 1, 10) / leaving), rng.uniform(3, 10, rows))
    rounding = (np.ceil, np.floor, np.round)[rng.integers(3)]
    return table_of(arm=arm, died=death < end, years=rounding(np.fmin(death, end)))


def is_significant(table: Table, timing: str | None) -> bool | None:
    """None if the job is asked how its times are to be read."""
    request = {"treatment": "arm", "outcome": "died", "randomised": True}
    follow_up = {"time": "years", "horizon": 3, "timing": timing}
    try:
        result = run_job(EffectSpec.model_validate({**request, "follow_up": follow_up}), table)
    except Refusal as refusal:
        if refusal.code != "timing_needed":
            raise
        return None
    assert isinstance(result, EffectResult)
    return result.effect.p_value is not None and result.effect.p_value < 0.05


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=200)
    repeats, rng = parser.parse_args().repeats, np.random.default_rng(5)
    print(
        f"| Rows | Events | Leaving | As exact | By default | As rounded | Asked |\n{'|---' * 7}|"
    )
    for case in product(ROWS, RATES, RATES):
        tables = (draw(rng, *case) for _ in range(repeats))
        found = [[is_significant(table, timing) for timing in TIMINGS] for table in tables]
        shares = np.mean([[*map(bool, each), None in each] for each in found], axis=0)
        print("|", " | ".join([*map(str, case), *(f"{s:.1%}" for s in shares)]), "|", flush=True)


if __name__ == "__main__":
    main()
