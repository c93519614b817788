"""Measure coverage for each strategy: python -m benchmarks.identification [RUNS [WORDS]]

WORDS chooses the families whose names hold them.
"""

import sys
import zlib
from collections import Counter

import numpy as np

from benchmarks.identification_simulations import FAMILIES, Case
from core import jobs
from core.analyses.effect.result import EffectResult
from core.analyses.effect.spec import EffectSpec
from core.analyses.effect.strategy import Unbounded
from core.base import InputError


def analyse(case: Case) -> EffectResult:
    result = jobs.run_job(EffectSpec(treatment="x", outcome="y", **case.request), case.table)
    assert isinstance(result, EffectResult)
    return result


def covers(result: EffectResult, truth: float) -> bool:
    if isinstance(result.effect, Unbounded):
        gap = result.instrument and result.instrument.ruled_out
        return not (gap and gap[0] < truth < gap[1])
    return result.effect.interval[0] <= truth <= result.effect.interval[1]


def measure(runs: int, words: str) -> None:
    columns = ("covered", "unadjusted", "unbounded", "contradicted", "refused")
    print(f"{'Of ' + str(runs):28}", *columns, sep="  ")
    for name in (name for name in FAMILIES if words in name):
        rng = np.random.default_rng(zlib.crc32(name.encode()))
        counts: Counter[str] = Counter()
        for case in (FAMILIES[name](rng) for _ in range(runs)):
            try:
                result = analyse(case)
            except InputError:
                counts["refused"] += 1
                continue
            counts["covered"] += covers(result, case.truth)
            if plain := result.unadjusted:
                counts["unadjusted"] += plain.interval[0] <= case.truth <= plain.interval[1]
            counts["unbounded"] += isinstance(result.effect, Unbounded)
            counts["contradicted"] += "diagram_contradicted" in {w.code for w in result.warnings}
        shares = (f"{counts[column] / runs:{len(column)}.1%}" for column in columns)
        print(f"{name:28}", *shares, sep="  ", flush=True)


if __name__ == "__main__":
    measure(int(sys.argv[1]) if sys.argv[1:] else 500, " ".join(sys.argv[2:]))
