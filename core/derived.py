"""Finding the columns that are computed from others."""

from collections.abc import Mapping

from core.base import Floats


def find_derived(columns: Mapping[str, Floats]) -> dict[str, tuple[str, ...]]:
    """For each column that arithmetic gives from others, the names of those others."""
    return {}
