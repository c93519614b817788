"""Every kind of analysis, in the one shape that a queue needs: check, split, run, combine."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any

from pydantic import Field

from core.base import Progress, no_progress
from core.options import PairSpec
from core.pair import analyse_pair, check_pair
from core.results import PairResult
from core.table import Table
from core.whole_table.covariates import analyse_adjusted_pair, check_adjusted_pair
from core.whole_table.effect import estimate_effect
from core.whole_table.effect_checks import check_effect
from core.whole_table.graph import combine_graph, plan_graph, search_graph
from core.whole_table.results import AdjustedPairResult, EffectResult, GraphResult, ScreenResult
from core.whole_table.screen import combine_screen, plan_screen, screen_pairs
from core.whole_table.specs import EffectSpec, GraphSpec, ScreenSpec

Spec = Annotated[PairSpec | ScreenSpec | GraphSpec | EffectSpec, Field(discriminator="kind")]
Result = PairResult | AdjustedPairResult | ScreenResult | GraphResult | EffectResult

_NAME_FIELDS = {
    *("a", "b", "adjust_for", "columns", "target"),
    *("tiers", "forbidden", "treatment", "outcome", "real_spikes"),
}


def rename_columns(spec: Spec, rename: Callable[[str], str]) -> Spec:
    """The same request, with `rename` applied to every column name in it."""

    def renamed(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(renamed, value))
        return None if value is None else rename(value)

    return spec.model_copy(
        update={field: renamed(value) for field, value in spec if field in _NAME_FIELDS}
    )


def plan(spec: Spec, table: Table) -> int:
    """Check the input quickly, raising `InputError`, and return the number of tasks."""
    match spec:
        case ScreenSpec():
            return plan_screen(spec, table)
        case GraphSpec():
            return plan_graph(spec, table)
        case EffectSpec():
            check_effect(spec, table)
        case PairSpec(adjust_for=()):
            check_pair(spec, table)
        case _:
            check_adjusted_pair(spec, table)
    return 1


def run_task(spec: Spec, table: Table, index: int, progress: Progress = no_progress) -> str:
    """Run one task and return its part of the result as JSON. Equal input gives equal output.

    Raises `InputError` for what only the analysis itself can reveal.
    """
    match spec:
        case ScreenSpec():
            return screen_pairs(spec, table, index, progress)
        case GraphSpec():
            return search_graph(spec, table, index, progress)
        case EffectSpec():
            return estimate_effect(spec, table, progress).model_dump_json()
        case PairSpec(adjust_for=()):
            return analyse_pair(spec, table, progress=progress).model_dump_json()
        case _:
            return analyse_adjusted_pair(spec, table).model_dump_json()


def combine(spec: Spec, table: Table, parts: Sequence[str]) -> Result:
    """Join the parts, in task order, into the result. This is quick."""
    match spec:
        case ScreenSpec():
            return combine_screen(spec, table, parts)
        case GraphSpec():
            return combine_graph(spec, table, parts)
        case EffectSpec():
            return EffectResult.model_validate_json(parts[0])
        case PairSpec(adjust_for=()):
            return PairResult.model_validate_json(parts[0])
        case _:
            return AdjustedPairResult.model_validate_json(parts[0])


def run_job(spec: Spec, table: Table) -> Result:
    """Run every task in this process."""
    return combine(spec, table, [run_task(spec, table, task) for task in range(plan(spec, table))])
