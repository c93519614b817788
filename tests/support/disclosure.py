"""A small study with people who stand out, and a search for them in what a job leaves behind."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from core.base import SMALLEST_GROUP

RARE_LEVEL = "Zellweger"
"""The diagnosis of four people."""
LOYAL_LEVEL = "Alkaptonuria"
"""That of one person, who has many rows."""
LONE_VALUE = 50_912
"""The highest titre."""

# Four titres lie in each of these ranges, and no statistic has a reason to.
_EXTREMES = ((48_000, 49_450), (50_550, 52_000))
_COUNTS = {"rows", "people", "count", "counts", "below", "above"}
_COUNTS |= {"events", "competing_events", "missing_outcomes"}
_NOT_CELLS = {"provenance", "warnings", "options"}


def study_csv(people: int = 240) -> bytes:
    """Columns `id`, `arm`, `diagnosis`, `age`, `titre`, `score` and `rash`.

    Three of the active arm have a rash, and for two on placebo it is not known.
    """
    rng = np.random.default_rng(0)
    age = rng.uniform(30, 80, people).round(1)
    arm = rng.choice(["placebo", "active"], people)
    diagnosis = np.where(age + rng.normal(0, 15, people) > 55, "copd", "asthma").astype(object)
    diagnosis[:5] = [LOYAL_LEVEL, *[RARE_LEVEL] * 4]
    titre = 50_000 + np.clip(5 * (age - 55) + rng.normal(0, 100, people), -300, 300).round()
    titre[10:18] = [LONE_VALUE, 50_790, 50_700, 50_620, 49_380, 49_300, 49_210, 49_090]
    score = (titre - 50_000) / 50 + 3 * (arm == "active") + rng.normal(20, 3, people)
    rash = np.where((arm == "placebo") & (rng.random(people) < 0.4), "yes", "no")
    rash[np.flatnonzero(arm == "active")[-3:]] = "yes"
    rash[np.flatnonzero(arm == "placebo")[-2:]] = ""
    columns = (arm, diagnosis, age, titre, score.round(1), rash)
    rows = [f"P{i}," + ",".join(str(column[i]) for column in columns) for i in range(people)]
    return "\n".join(["id,arm,diagnosis,age,titre,score,rash", *rows, *rows[:1] * 7]).encode()


def individuals_in(text: str) -> list[str]:
    """The rare levels and extreme values that a document shows."""
    levels = [level for level in (RARE_LEVEL, LOYAL_LEVEL) if level.lower() in text.lower()]
    numbers = re.findall(r"(?<![\w.-])(\d\d,?\d\d\d)(?:\.\d+)?(?![\w-])", text)
    return levels + [
        number
        for number in numbers
        if any(low < int(number.replace(",", "")) < high for low, high in _EXTREMES)
    ]


def _implied_counts(group: dict[str, Any]) -> Iterator[float]:
    if type(group.get("events")) is int:
        yield group["people"] - group["events"]
    if 0 < (risk := group.get("unadjusted_mean", 0)) < 1:
        people = group["people"] - group["missing_outcomes"]
        yield from (risk * people, (1 - risk) * people)


def small_cells(document: Any, path: tuple[str, ...] = ()) -> Iterator[str]:
    """The places in a result that count too few people, or whose risk gives such a count back."""
    if isinstance(document, dict):
        if any(round(count, 6) in range(1, SMALLEST_GROUP) for count in _implied_counts(document)):
            yield ".".join((*path, "(implied)"))
        for key in document.keys() - _NOT_CELLS:
            yield from small_cells(document[key], (*path, key))
    elif isinstance(document, list):
        for entry in document:
            yield from small_cells(entry, path)
    elif type(document) is int and 0 < document < SMALLEST_GROUP and path[-1] in _COUNTS:
        yield ".".join(path)
