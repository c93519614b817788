"""The analysis of one pair, from a table to the verdict that Tertium stands behind."""

from collections.abc import Callable
from typing import NamedTuple

from core.analyses.pair.association import Span
from core.analyses.pair.disclosure import NO_PLOT
from core.analyses.pair.doubts import Look, conclude_with_care, safer_test, with_sides
from core.analyses.pair.result import Evidence, Names, PairResult
from core.analyses.pair.rounding import Figures, trim_dependence
from core.analyses.pair.sample import PairSample, draw_pair, shown_trend
from core.analyses.pair.spec import PairSpec, statements
from core.analyses.pair.summary import disagreement_warnings, summarise_pair
from core.analyses.pair.verdict import METHOD_ROWS, judge, model_sha256
from core.analyses.pair.wording import headline
from core.base import Progress, no_progress
from core.data.guards import inspect
from core.data.retry import retry_without_suspects
from core.data.sample import count_rows, describe_run
from core.data.table import Table
from core.stats.dependence import SIGNIFICANCE, Dependence
from core.stats.rounding import round_dependence


class Examined(NamedTuple):
    """A result as it is shown, and the exact findings, for a caller that decides by them."""

    result: PairResult
    test: Dependence
    evidence: Evidence
    sample: PairSample
    correlated: PairSample
    """The rows behind `association`, which leaves out possible codes."""
    band: Span | None


def analyse_pair(
    spec: PairSpec,
    table: Table,
    *,
    progress: Progress = no_progress,
    brief: bool = False,
    exact: bool = False,
) -> PairResult:
    """Say how two columns are related. `exact` leaves `dependence` and `evidence` unrounded."""
    result, test, evidence, *_ = examine_pair(spec, table, progress=progress, brief=brief)
    return result.model_copy(update={"dependence": test, "evidence": evidence}) if exact else result


def examine_pair(
    spec: PairSpec,
    table: Table,
    *,
    progress: Progress = no_progress,
    brief: bool = False,
    significance: float = SIGNIFICANCE,
    coarsen: Callable[[PairSample, Dependence], Figures | None] | None = None,
) -> Examined:
    """The pair is `independent` unless the dependence test's p-value is below `significance`.

    `brief` leaves out evidence that changes no verdict. `coarsen` may give what to say of a linked
    pair, in place of the rounded figures.
    """

    def look(table: Table, *, brief: bool = True, progress: Progress = no_progress) -> Look:
        sample = draw_pair(spec, table)
        pair = sample.canonical
        shape = judge(pair, spec, significance=significance, brief=brief, progress=progress)
        return Look(shape, sample)

    seen = shape, sample = look(table, brief=brief, progress=progress)
    concerns, codes = inspect(spec, table), retry_without_suspects(spec, table, look)
    found = conclude_with_care(spec, table, concerns, seen, codes, look)
    test = safer_test(seen, codes)
    trend = shown_trend(sample, codes)
    shown, evidence = trim_dependence(test) if trend.trimmed else test, shape.evidence
    if trend.rounded:
        shown = round_dependence(test, significance)
        # The detector's scores follow the counts, and no verdict reads them on so short a scale.
        evidence = evidence.model_copy(update={"classifier": None})
    correlated = codes.finding.sample if codes and codes.finding else sample
    if coarsen and trend.rounded and seen.linked and (coarser := coarsen(correlated, test)):
        association, shown, rises, band = coarser
        # Every link without a direction reads alike, or the wording would part their tables.
        unordered = trend.coded if rises is None else ()
        trend = trend._replace(association=association, rises=rises, unordered=unordered, band=band)

    drawn = len(sample.canonical.rows)
    used = min(drawn, METHOD_ROWS) if seen.linked else drawn
    result = PairResult(
        headline=headline(found, spec.a, spec.b),
        link=found.link,
        possible=found.possible,
        basis=found.basis,
        association=trend.stated,
        rounded=trend.rounded,
        names=Names(a=spec.a, b=spec.b),
        verdict=found.verdict,
        reason=found.reason,
        warnings=(*with_sides(spec, concerns), *disagreement_warnings(spec, found, shape)),
        summary=summarise_pair(spec, found, shape, shown, trend),
        probabilities=found.probabilities,
        dependence=shown,
        evidence=evidence,
        plot=NO_PLOT if trend.rounded else sample.plot(shape.curve),
        rows=count_rows(
            used, sample.dropped, {"sampled_out": drawn - used} if used < drawn else {}
        ),
        provenance=describe_run(
            table,
            (spec.a, spec.b),
            seed=spec.seed,
            options={"method": spec.method, **spec.options.model_dump(mode="json")}
            | statements(spec),
            model_sha256=model_sha256(spec.method),
        ),
    )
    return Examined(result, test, shape.evidence, sample, correlated, trend.band)
