"""The analysis of one pair, from a table to the verdict that Tertium stands behind."""

from core.base import Ints, Progress, no_progress
from core.canonical import canonical_pair
from core.dependence import SIGNIFICANCE, measure_dependence
from core.options import PairSpec
from core.paper.methods import PAPER_METHODS, run_methods
from core.plot import plot_pair
from core.results import Evidence, Names, PairResult
from core.sample import MAX_ROWS, complete_rows, count_rows, describe_run
from core.table import Table

METHOD_ROWS = 10_000


def check_pair(spec: PairSpec, table: Table) -> tuple[Ints, dict[str, int]]:
    """The complete rows and the count of others; raises `InputError` if there is no analysis."""
    return complete_rows(table, (spec.a, spec.b))


def analyse_pair(
    spec: PairSpec, table: Table, *, progress: Progress = no_progress, brief: bool = False
) -> PairResult:
    """Say how two columns are related. `brief` leaves out evidence that changes no verdict."""
    rows, dropped = check_pair(spec, table)
    a, b = table.column(spec.a).values[rows], table.column(spec.b).values[rows]
    subject = None if table.subject is None else table.subject[rows]
    pair = canonical_pair(a, b, subject, limit=MAX_ROWS, seed=spec.seed)
    dependence = measure_dependence(pair.x, pair.y, seed=spec.seed)
    found = {}
    if dependence.p_value < SIGNIFICANCE:
        methods = PAPER_METHODS if spec.method == "auto" else (spec.method,)
        x, y = pair.x[:METHOD_ROWS], pair.y[:METHOD_ROWS]
        run = run_methods(x, y, methods, options=spec.options, seed=spec.seed, progress=progress)
        found = {k: e.mirrored() if pair.swapped else e for k, e in run._asdict().items() if e}
    return PairResult(
        names=Names(a=spec.a, b=spec.b),
        verdict="undetermined" if dependence.p_value < SIGNIFICANCE else "independent",
        reason="low_probability" if dependence.p_value < SIGNIFICANCE else None,
        warnings=(),
        summary="",
        probabilities=None,
        dependence=dependence,
        evidence=Evidence(**found),
        plot=plot_pair(a, b),
        rows=count_rows(len(pair.x), dropped, pair.dropped),
        provenance=describe_run(
            table, (spec.a, spec.b), seed=spec.seed, options=spec.options.model_dump(mode="json")
        ),
    )
