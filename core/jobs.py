"""Every kind of analysis, in the one shape that a queue needs: check, split, run, combine."""

from collections.abc import Sequence

from core.base import Progress, no_progress
from core.options import PairSpec
from core.pair import analyse_pair, check_pair
from core.results import PairResult
from core.table import Table

Spec = PairSpec
Result = PairResult


def plan(spec: Spec, table: Table) -> int:
    """Check the input quickly, raising `InputError`, and return the number of tasks."""
    check_pair(spec, table)
    return 1


def run_task(spec: Spec, table: Table, index: int, progress: Progress = no_progress) -> str:
    """Run one task and return its part of the result as JSON. Equal input gives equal output."""
    return analyse_pair(spec, table, progress=progress).model_dump_json()


def combine(spec: Spec, table: Table, parts: Sequence[str]) -> Result:
    """Join the parts, in task order, into the result. This is quick."""
    return PairResult.model_validate_json(parts[0])
