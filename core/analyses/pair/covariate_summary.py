"""An adjusted pair's result in words."""

from core.analyses.pair.conclusion import Conclusion, has_trace
from core.analyses.pair.result import Adjustment
from core.analyses.pair.sample import Trend
from core.analyses.pair.spec import PairSpec
from core.analyses.pair.structures import STRUCTURES
from core.analyses.pair.summary import (
    YOUR_STATEMENT,
    describe_missed,
    describe_remaining,
    describe_roles,
    describe_statements,
    describe_trend,
    if_you_are_right,
    why_undetermined,
)
from core.analyses.pair.wording import strength
from core.figures import p_value
from core.stats.dependence import SIGNIFICANCE, Dependence
from core.wording import listed

_SCALE = "on a scale from 0 to 1"


def summarise_adjusted_pair(
    spec: PairSpec,
    found: Conclusion,
    adjustment: Adjustment,
    plain: Dependence,
    trend: Trend,
) -> str:
    pair, given = f"{spec.a} and {spec.b}", listed(spec.adjust_for)
    if found.link == "in_doubt" or found.reason == "derived_column":
        return f"These rows do not say how {pair} are related. {why_undetermined(found)}"
    if found.link == "weak" and found.verdict == "independent":
        return (
            f"There is weak evidence of a link between {pair} (p {p_value(plain.p_value)}), too "
            f"weak for {given} to explain. {describe_trend(trend)}"
        )
    if found.verdict == "independent":
        return (
            f"No link was found between {pair}, so there is nothing for {given} to explain. "
            f"{describe_missed(trend.association)}"
        )
    linked = plain.p_value < SIGNIFICANCE
    sentences = [_what_is_left(pair, given, adjustment, linked=linked, rounded=trend.rounded)]
    if found.verdict in STRUCTURES:
        sentences.insert(0, f"{pair} are linked, so {if_you_are_right(spec, found)}.")
    if linked:
        sentences.append(describe_trend(trend, "Before adjustment"))
    return " ".join([*sentences, *filter(None, _meaning(spec, found, adjustment))])


def _what_is_left(pair: str, given: str, found: Adjustment, *, linked: bool, rounded: bool) -> str:
    before, remaining, most = (
        strength(value, rounded)
        for value in (found.before, found.remaining or 0, found.upper_bound)
    )
    if found.p_value is None:
        return (
            f"{pair} are linked, but one of them can be worked out almost exactly from {given}, "
            "so nothing of it is left to test. Adjust only for columns that do not restate it."
        )
    if found.finding == "explained":
        trace = None
        if has_trace(found.p_value):
            trace = (
                f"A small link remains (p {p_value(found.p_value)}), so a direct effect is not "
                "ruled out: ask for the effect to learn its size"
            )
        falls = "is" if rounded else f"falls from {before} to"
        return (
            f"The link between {pair} is accounted for by {given}: with "
            f"{'them' if len(found.covariates) > 1 else 'it'} held fixed, its strength {falls} "
            f"at most {most}, {_SCALE}. "
            f"{trace or 'A link weaker than that is not ruled out'}."
        )
    if found.finding == "inconclusive":
        return (
            f"The link between {pair} has a strength of {before} {_SCALE}. With {given} "
            f"held fixed it is not detected (p {p_value(found.p_value)}), but one as strong as "
            f"{most} could remain, so it is not shown to be explained. More rows "
            "would narrow this."
        )
    if not linked:
        return (
            f"{pair} show no firm link on their own, but do with {given} held fixed (strength "
            f"{remaining} {_SCALE})."
        )
    return (
        f"{pair} stay linked with {given} held fixed: the strength is {before} before "
        f"and {remaining} after, {_SCALE}."
    )


def _meaning(spec: PairSpec, found: Conclusion, adjustment: Adjustment) -> list[str | None]:
    stated = describe_statements(spec)
    if found.link != "found":
        return [
            "A covariate may mask a real link, or be a common effect of the two, in which case "
            "adjusting for it creates one."
        ]
    if adjustment.finding == "explained":
        return [stated, _roles(spec, found)]
    if found.reason == "knowledge_contradicted":
        return [stated, why_undetermined(found)]
    if found.reason is None:
        return [stated, YOUR_STATEMENT]
    if adjustment.finding == "inconclusive":
        return [stated]
    if found.possible != STRUCTURES:
        rough = "A covariate that is measured too roughly also leaves a link."
        return [stated, describe_remaining(found.possible, spec.a, spec.b), rough]
    return [
        "One may cause the other, there may be a further common cause, or a covariate may be "
        "measured too roughly; the data do not say which."
    ]


def _roles(spec: PairSpec, found: Conclusion) -> str:
    """What covariates that account for the link can be."""
    given = listed(spec.adjust_for)
    if not found.possible:
        return (
            f"By your statements, {given} can be neither a common cause nor a mediator. One of "
            "them is wrong, the way that the patients were selected made the link, or it is chance."
        )
    each = f"{'Each of ' if spec.adjust_for[1:] else ''}{given}"
    if found.possible == ("common_cause",):
        return (
            f"By your statements, neither acts on the other through {given}. "
            f"{each} may be {describe_roles(spec, spec.adjust_for)}."
        )
    if len(found.possible) == 1:
        return f"So {if_you_are_right(spec, found)}, by way of {given} as a mediator."
    return f"{each} may be {describe_roles(spec, spec.adjust_for)}; the data cannot tell which."
