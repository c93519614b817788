"""How often an effect's 95% intervals hold the truth: python -m benchmarks.effects"""

import argparse
import math
import time
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from benchmarks.effect_simulations import CURVE_DOSE, FAMILIES, INTRICATE, Simulation, simulate
from core.analyses.effect.analysis import estimate_effect
from core.analyses.effect.result import EffectResult
from core.analyses.effect.spec import EffectSpec
from core.base import InputError

_SLOW = {"missing covariates": 3} | dict.fromkeys(INTRICATE, 2)
"""These take part in only one draw of so many."""


def holds(result: EffectResult, figure: str, truth: float) -> bool | None:
    """None if the result has no such figure."""
    if figure == "curve":
        found = next((point for point in result.curve if point.dose == CURVE_DOSE), None)
    else:
        found = getattr(result, figure)
    if found is None:
        return None
    low, high = found.interval
    if low is None:
        gap = result.instrument and result.instrument.ruled_out
        return not (gap and gap[0] < truth < gap[1])
    return bool(low <= truth <= high)


@dataclass
class Tally:
    refused: int = 0
    held: dict[str, list[bool]] = field(default_factory=lambda: defaultdict(list))
    errors: list[float] = field(default_factory=list)
    """In standard errors."""

    def add(self, study: Simulation) -> None:
        try:
            result = estimate_effect(EffectSpec.model_validate(study.request), study.table)
        except InputError:
            self.refused += 1
            return
        for figure, truth in study.truths.items():
            if (found := holds(result, figure, truth)) is not None:
                self.held[figure].append(found)
        if error := result.effect.standard_error:
            self.errors.append((result.effect.estimate - study.truths["effect"]) / error)


def _coverage(held: list[bool]) -> str:
    share = float(np.mean(held))
    return f"{len(held)} | {share:.1%} ± {100 * math.sqrt(share * (1 - share) / len(held)):.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=1000)
    parser.add_argument("--minutes", type=float, default=math.inf, help="Stop early after this.")
    parser.add_argument("--seed", type=int, default=2014)
    parser.add_argument("--only", nargs="+", choices=FAMILIES, metavar="FAMILY")
    options = parser.parse_args()
    tallies, start = {family: Tally() for family in options.only or FAMILIES}, time.monotonic()
    for draw in range(options.draws):
        for index, family in enumerate(FAMILIES):
            if family in tallies and draw % _SLOW.get(family, 1) == 0:
                tallies[family].add(
                    simulate(np.random.default_rng([options.seed, index, draw]), family)
                )
        if time.monotonic() - start > 60 * options.minutes:
            break
    show(tallies)


def show(tallies: dict[str, Tally]) -> None:
    print("| Family | Refused | Answered | Covered | Bias / SE | SD / SE | Other figures |")
    print("|---|---|---|---|---|---|---|")
    for family, tally in tallies.items():
        others = (
            f"{k.replace('_', ' ')} {np.mean(v):.1%}"
            for k, v in tally.held.items()
            if k != "effect"
        )
        print(
            f"| {family} | {tally.refused} | {_coverage(tally.held['effect'])} "
            f"| {np.mean(tally.errors):.2f} | {np.std(tally.errors):.2f} | {', '.join(others)} |"
        )
    overall = [held for tally in tallies.values() for held in tally.held["effect"]]
    print(f"| All | | {_coverage(overall)} | | | |\n\n{time.process_time():.0f} CPU seconds")


if __name__ == "__main__":
    main()
