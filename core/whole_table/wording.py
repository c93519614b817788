"""Phrases that the summaries share."""

from collections.abc import Iterable, Sequence

from core.spikes import find_spikes
from core.table import Column


def listed(names: Sequence[str]) -> str:
    """`a`, `a and b`, or `a, b and c`."""
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def heaped_names(columns: Iterable[Column]) -> list[str]:
    return [c.name for c in columns if c.type == "number" and find_spikes(c.values)]


def heap_caution(names: Sequence[str]) -> list[str]:
    """A sentence on the named columns, which have a heap of equal values at one end; or none."""
    if not names:
        return []
    return [
        f"Many rows have exactly the lowest or highest value of {listed(names)}. If that is a code "
        "for a missing value, name it in `missing_values` and run this again."
    ]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
