"""Whether measured covariates account for the link between two columns."""

import math
from dataclasses import replace
from typing import NamedTuple

from core.analyses.pair.conclusion import (
    Conclusion,
    allowed_structures,
    from_knowledge,
    has_trace,
    unlinked,
    withheld,
)
from core.analyses.pair.covariate_summary import summarise_adjusted_pair
from core.analyses.pair.disclosure import NO_PLOT
from core.analyses.pair.doubts import undermining, with_sides
from core.analyses.pair.result import AdjustedPairResult, Adjustment, Evidence, Finding, Names
from core.analyses.pair.rounding import trim_dependence
from core.analyses.pair.sample import PairSample, check_pair, draw_pair, shown_trend
from core.analyses.pair.spec import PairSpec, statements
from core.analyses.pair.structures import Reason, Structure
from core.analyses.pair.wording import headline
from core.base import InputError, check_distinct
from core.data.guards import inspect
from core.data.retry import retry_without_suspects
from core.data.sample import describe_run
from core.data.table import Table
from core.data.variables import check_columns, draw_variables
from core.results import Rows
from core.stats.conditional import (
    ConditionalDependence,
    SieveRegression,
    measure_conditional_dependence,
)
from core.stats.dependence import SIGNIFICANCE, Dependence, measure_dependence
from core.stats.rounding import p_bound, round_dependence, round_strength, round_up
from core.stats.sieve import expand
from core.wording import listed

MAX_ROWS = 50_000


class _Adjusted(NamedTuple):
    sample: PairSample
    dependence: Dependence
    adjustment: Adjustment
    rows: Rows


def check_adjusted_pair(spec: PairSpec, table: Table) -> None:
    names = (spec.a, spec.b, *spec.adjust_for)
    check_distinct(names, "`a`, `b` and `adjust_for`")
    if spec.method != "auto":
        raise InputError(
            f"The method {spec.method!r} cannot allow for covariates. Leave out `method`, or "
            "leave out `adjust_for`."
        )
    for name in spec.adjust_for:
        if not (spec.may_cause(name, spec.a) or spec.may_cause(name, spec.b)):
            raise InputError(
                f"By your statements, {name!r} causes neither {spec.a!r} nor {spec.b!r}, so "
                "holding it fixed could only hide or create a link. Leave it out of `adjust_for`."
            )
    check_pair(spec, table)
    check_columns(table, names)


def analyse_adjusted_pair(spec: PairSpec, table: Table) -> AdjustedPairResult:
    """Test a pair with its covariates held fixed, and bound what is left."""
    sample, dependence, adjustment, rows = _adjust(spec, table)
    found = _conclude(spec, adjustment, dependence.p_value)
    concerns = inspect(spec, table)
    codes = retry_without_suspects(spec, table, lambda rest: _adjust(spec, rest))
    if undermined := undermining(concerns):
        link = found.link if undermined == "derived_column" else "in_doubt"
        found = withheld(spec, undermined, link)
    elif codes and not _bears_out(codes.finding, adjustment.finding):
        detail = (
            f"without those of {listed(codes.columns)}, the answer with "
            f"{listed(spec.adjust_for)} held fixed is another"
        )
        found = withheld(spec, "depends_on_spike", "in_doubt", detail)
    trend = shown_trend(sample, codes)
    if trend.rounded:
        dependence, adjustment = round_dependence(dependence), _rounded(adjustment)
    elif trend.trimmed:
        dependence = trim_dependence(dependence)
    return AdjustedPairResult(
        headline=headline(found, spec.a, spec.b),
        link=found.link,
        possible=found.possible,
        basis=found.basis,
        association=trend.stated,
        rounded=trend.rounded,
        names=Names(a=spec.a, b=spec.b),
        verdict=found.verdict,
        reason=found.reason,
        warnings=with_sides(spec, concerns),
        summary=summarise_adjusted_pair(spec, found, adjustment, dependence, trend),
        probabilities=None,
        dependence=dependence,
        evidence=Evidence(),
        plot=NO_PLOT if trend.rounded else sample.plot(),
        rows=rows,
        provenance=describe_run(
            table,
            (spec.a, spec.b, *spec.adjust_for),
            seed=spec.seed,
            options={"adjust_for": list(spec.adjust_for)} | statements(spec),
        ),
        adjustment=adjustment,
    )


def _adjust(spec: PairSpec, table: Table) -> _Adjusted:
    names = (spec.a, spec.b, *spec.adjust_for)
    check_columns(table, names)
    drawn = draw_variables(table, names, limit=MAX_ROWS, seed=spec.seed)
    sample = draw_pair(spec, drawn.table)
    dependence = measure_dependence(sample.canonical.x, sample.canonical.y, seed=spec.seed)
    given = {name: expand(variable) for name, variable in drawn.variables.items()}
    x, y = (given.pop(name) for name in sorted((spec.a, spec.b)))
    before = measure_conditional_dependence(x, y, ()).strength
    regression = SieveRegression(list(given.values()), x.rows)
    after = regression.test(regression.residualise(x), regression.residualise(y))
    free = min(regression.free_share(x), regression.free_share(y))
    margin = _margin(before, free, detected=after.p_value < SIGNIFICANCE)
    adjustment = Adjustment(
        covariates=spec.adjust_for,
        finding=_finding(after, margin, linked=dependence.p_value < SIGNIFICANCE),
        p_value=after.p_value if after.testable else None,
        before=before,
        remaining=after.strength if after.testable else None,
        upper_bound=after.upper_bound,
        margin=margin,
    )
    return _Adjusted(sample, dependence, adjustment, drawn.rows)


def _rounded(found: Adjustment) -> Adjustment:
    bound = round_up(found.upper_bound)
    return Adjustment(
        covariates=found.covariates,
        finding=found.finding,
        p_value=None if found.p_value is None else p_bound(found.p_value),
        before=round_strength(found.before),
        remaining=None if found.remaining is None else round_strength(found.remaining),
        # A bound that was below the margin stays below it.
        upper_bound=math.nextafter(bound, 0) if found.upper_bound < found.margin else bound,
        margin=round_up(found.margin),
    )


def _margin(before: float, free: float, *, detected: bool) -> float:
    """What counts as small: in itself, and beside what a wholly direct link would leave.

    That is little where the covariates leave only a small share of one column `free`, as when a
    protocol sets a dose by age. A remainder that is known to be there has to be smaller than one
    that may be nothing.
    """
    if_direct = before * (free / max(1 - before**2 * (1 - free), 1e-9)) ** 0.5
    return float(min(0.1, 0.5 * if_direct) if detected else min(0.2, 0.75 * if_direct))


def _finding(after: ConditionalDependence, margin: float, *, linked: bool) -> Finding:
    if linked and after.upper_bound < margin:
        return "explained"
    if after.p_value < SIGNIFICANCE:
        return "survives"
    return "inconclusive" if linked else "nothing_to_explain"


def _conclude(spec: PairSpec, adjustment: Adjustment, plain_p_value: float) -> Conclusion:
    finding = adjustment.finding
    if finding == "nothing_to_explain":
        return unlinked(plain_p_value)
    if finding == "explained":
        return _explained(spec, adjustment.p_value or 0)
    reason: Reason = (
        "dependence_survives_adjustment" if finding == "survives" else "covariates_inconclusive"
    )
    if adjustment.p_value is None:  # Nothing is known of the link among like rows.
        return withheld(spec, reason, "found" if plain_p_value < SIGNIFICANCE else "not_found")
    if plain_p_value >= SIGNIFICANCE and _may_be_common_effect(spec):
        return withheld(spec, reason, unlinked(plain_p_value).link)
    return from_knowledge(spec, reason)


def _may_be_common_effect(spec: PairSpec) -> bool:
    """Whether holding the covariates fixed could link two unrelated columns.

    An exogenous column is unrelated to all that it does not cause, so only its effects can.
    """
    roots = [name for name in (spec.a, spec.b) if name in spec.exogenous]
    return not any(all(not spec.may_cause(root, z) for z in spec.adjust_for) for root in roots)


def _explained(spec: PairSpec, p_value: float) -> Conclusion:
    """With no sign of a direct link, one column can cause the other only through a covariate."""
    has_path: dict[Structure, bool] = {
        "a_causes_b": any(spec.may_mediate(spec.a, z, spec.b) for z in spec.adjust_for),
        "b_causes_a": any(spec.may_mediate(spec.b, z, spec.a) for z in spec.adjust_for),
        "common_cause": True,
    }
    possible = tuple(structure for structure in allowed_structures(spec) if has_path[structure])
    # A remainder that is small as a correlation may be a large effect on a rare outcome.
    if possible and has_trace(p_value):
        possible = allowed_structures(spec)
    found = Conclusion("explained_by_covariates", "found", possible, ("covariates",))
    if len(possible) < len(has_path):
        found = replace(found, basis=("knowledge", "covariates"))
    if not possible:
        found = replace(found, verdict="undetermined", reason="knowledge_contradicted")
    return found


def _bears_out(rest: _Adjusted | None, finding: Finding) -> bool:
    """Fewer rows bound the remainder less tightly, which is no evidence of one."""
    again = rest and rest.adjustment.finding
    return again == finding or (finding, again) == ("explained", "inconclusive")
