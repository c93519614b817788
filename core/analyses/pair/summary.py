"""A pair's result in words, for a reader who is not a statistician."""

from collections.abc import Iterator, Sequence

from core.analyses.pair.association import Association
from core.analyses.pair.conclusion import Conclusion
from core.analyses.pair.result import Candidate
from core.analyses.pair.sample import Trend
from core.analyses.pair.spec import PairSpec
from core.analyses.pair.structures import Reason, Structure
from core.analyses.pair.verdict import METHOD_ROWS, Judgement
from core.analyses.pair.wording import (
    METHOD_NAMES,
    correlation,
    ruled_out,
    ruled_out_label,
    verdict_label,
)
from core.data.retry import WAYS_OUT
from core.figures import p_value, uncertain_percent
from core.results import DataWarning
from core.stats.dependence import Dependence
from core.wording import listed

_WHY_UNDETERMINED: dict[Reason, str] = {
    "low_probability": "The shape makes no explanation probable enough to stand behind",
    "outside_validated_range": "The pair is unlike those on which the method was checked",
    "linear_gaussian": (
        "The points look like a straight line with bell-shaped scatter, a pattern that all three "
        "explanations produce alike"
    ),
    "exact_line": (
        "One is a straight-line function of the other, as when one quantity is recorded in two "
        "units, and that carries no sign of direction"
    ),
    "too_few_distinct_values": "There are too few distinct values for the method to read",
    "failure_region": "The Δ statistics fall where the method's rule gives no answer",
    "no_model_fit": "CAN found no curve that leaves independent noise in both columns",
    "no_direction": "The method's scores favour neither direction",
    "depends_on_spike": "The finding rests on extreme values that may be codes for a missing value",
    "derived_column": (
        "One is computed from the other, so their link is arithmetic and no finding about causes"
    ),
    "detection_limit": (
        "Rows past a detection limit had to be left out, which bends the scatter and can weaken "
        "the link or turn it round"
    ),
    "unequal_follow_up": "Follow-up was unequal",
    "knowledge_contradicted": (
        "That leaves no way for them to be linked. One of the statements is wrong, the way that "
        "the patients were selected made the link, or it is chance"
    ),
}
YOUR_STATEMENT = (
    "The data show the link, and your statement rules out the other explanations. How the patients "
    "were selected, or whose values are missing, can also make a link."
)
_NOTABLE_FALL = 0.25


def summarise_pair(
    spec: PairSpec, found: Conclusion, shape: Judgement, test: Dependence, trend: Trend
) -> str:
    """What is ruled out, what that rests on, and what it does not show."""
    if found.verdict == "independent":
        return _no_link(spec, found, test, trend)
    if found.link != "found":
        opening = f"These {test.rows:,} rows do not say how {spec.a} and {spec.b} are"
        return f"{opening} related. {why_undetermined(found)}"
    sentences = [
        _opening(spec, found, test),
        describe_statements(spec),
        why_undetermined(found) if found.reason == "knowledge_contradicted" else None,
        describe_trend(trend),
        *_grounds(spec, found, shape),
    ]
    return " ".join(filter(None, sentences))


def _no_link(spec: PairSpec, found: Conclusion, test: Dependence, trend: Trend) -> str:
    pair = f"{spec.a} and {spec.b}"
    if found.link == "weak":
        return (
            f"There is weak evidence of a link between {pair} in {test.rows:,} rows (p "
            f"{p_value(test.p_value)}), too weak to say what causes it. "
            f"{describe_trend(trend)} More rows would settle it."
        )
    return (
        f"No link between {pair} was found in {test.rows:,} rows. That does not prove that there "
        f"is no effect. {describe_missed(trend.association)} So could opposite effects in "
        "different patients, and how the patients were selected can hide a link."
    )


def _opening(spec: PairSpec, found: Conclusion, test: Dependence) -> str:
    a, b = spec.a, spec.b
    linked = f"{a} and {b} are linked (p {p_value(test.p_value)})"
    if "shape" not in found.basis:
        if found.reason is None:
            return f"{linked}, so {if_you_are_right(spec, found)}."
        if found.basis:
            return f"{linked}."
        return (
            f"{linked}, but the data do not say whether one causes the other or something else "
            "drives both."
        )
    if found.reason is None:
        (structure,) = found.possible
        share = found.probabilities and uncertain_percent(getattr(found.probabilities, structure))
        odds = f" (probability {share.replace('>', 'over ')})" if share else ""
        return f"The data suggest that {_claim(structure, a, b)}{odds}."
    gone = ruled_out_label(ruled_out(found.possible)[0], a, b)
    return f"{linked}, and the data suggest that {gone}. {describe_remaining(found.possible, a, b)}"


def _claim(structure: Structure, a: str, b: str) -> str:
    if structure == "common_cause":
        return f"something else drives both {a} and {b}"
    return verdict_label(structure, a, b)


def if_you_are_right(spec: PairSpec, found: Conclusion) -> str:
    return f"if what you stated is right, {_claim(found.possible[0], spec.a, spec.b)}"


def describe_remaining(possible: Sequence[Structure], a: str, b: str) -> str:
    return f"Either {', or '.join(_claim(structure, a, b) for structure in possible)}."


def _grounds(spec: PairSpec, found: Conclusion, shape: Judgement) -> Iterator[str]:
    if "shape" in found.basis:
        yield from _shape_grounds(spec, found, shape)
    elif found.reason is None:
        yield YOUR_STATEMENT
    elif found.reason != "knowledge_contradicted":
        if len(found.possible) == 2:
            yield describe_remaining(found.possible, spec.a, spec.b)
        yield why_undetermined(found)
    yield from (warning.message for warning in disagreement_warnings(spec, found, shape))


def _shape_grounds(spec: PairSpec, found: Conclusion, shape: Judgement) -> Iterator[str]:
    how = (
        "compared with real and simulated pairs whose causes are known"
        if spec.method == "auto"
        else f"read by the rule of {METHOD_NAMES[spec.method]}"
    )
    subject = "The rest of the answer" if "knowledge" in found.basis else "The answer"
    rows = min(shape.dependence.rows, METHOD_ROWS)
    yield f"{subject} rests on the shape of the scatter in {rows:,} rows, {how}."
    if shape.rests_on_marginals:
        yield (
            "It owes more to each column's own shape than to how the two are paired, so it says "
            "mainly that such columns usually behave this way."
        )
    yield "It is a hypothesis to test, not a proof."
    if found.verdict == "common_cause":
        yield "A cause that is measured with much error looks the same."
    elif found.reason is None:
        yield "It does not rule out a common cause as well, and says nothing of the effect's size."
    yield "How the patients were selected can produce any of these patterns."


def why_undetermined(found: Conclusion) -> str:
    assert found.reason is not None
    why = ": ".join(filter(None, [_WHY_UNDETERMINED[found.reason], found.detail]))
    return f"{why}. {WAYS_OUT}" if found.reason == "depends_on_spike" else f"{why}."


def describe_statements(spec: PairSpec) -> str | None:
    """The part of the answer that is the user's own word."""
    a, b = spec.a, spec.b
    statements = []
    for cause, effect in ((a, b), (b, a)):
        if effect in spec.exogenous:
            statements.append(f"nothing else here causes {effect} or shares a cause with it")
        elif (cause, effect) in spec.forbidden:
            statements.append(f"{cause} does not cause {effect}")
        elif not spec.may_cause(cause, effect):
            statements.append(f"{effect} comes before {cause}")
    return f"You stated that {', and that '.join(statements)}." if statements else None


def disagreement_warnings(spec: PairSpec, found: Conclusion, shape: Judgement) -> list[DataWarning]:
    if not found.shape_disagrees:
        return []
    if len(shape.possible) == 1:
        reading = _claim(shape.possible[0], spec.a, spec.b)
    else:
        reading = ruled_out_label(ruled_out(shape.possible)[0], spec.a, spec.b)
    message = (
        f"The shape of the scatter disagrees with your statement: alone, it suggests that "
        f"{reading}. The shape is sometimes wrong, so your statement stands, but check it."
    )
    return [DataWarning(code="shape_disagrees", message=message)]


def describe_trend(trend: Trend, opening: str = "On the whole") -> str:
    if trend.unordered:
        return (
            f"No trend is given: the few numbers of {listed(trend.unordered)} may be codes, and "
            "the other column does not follow their order. Give any that means no answer in "
            "`missing_values`, or compare two of them with `where`."
        )
    low, high = trend.association.interval
    if trend.without_codes_in:
        opening += f", leaving out the possible codes in {listed(trend.without_codes_in)}"
    rises = high > 0 if trend.rises is None else trend.rises
    course = f"{trend.a_high} goes with {trend.b_ends[rises]}"
    if low < 0 < high and trend.rises is None:
        course = "they show no steady rise or fall"
    figure = correlation(trend.association, trend.rounded, trend.band)
    said = f"{opening}, {course}, with a rank correlation {'' if trend.band else 'of '}{figure}."
    if trend.coded:
        said += f" That reads the few numbers of {listed(trend.coded)} as amounts, not as codes."
    return said


def describe_missed(association: Association) -> str:
    largest = max(map(abs, association.interval))
    return f"A rank correlation as large as {largest:.2g} could have been missed."


def describe_roles(spec: PairSpec, names: Sequence[str]) -> str:
    """What columns that weaken the link can be, by the user's statements. It may be nothing."""
    a, b, shared = spec.a, spec.b, spec.may_share_a_cause(spec.a, spec.b)
    roles = {
        "a common cause of the two": shared
        and any(spec.may_cause(z, a) and spec.may_cause(z, b) for z in names),
        "a mediator between them": any(
            spec.may_mediate(a, z, b) or spec.may_mediate(b, z, a) for z in names
        ),
        "a stand-in for a hidden common cause": shared,
    }
    return ", or ".join(role for role, possible in roles.items() if possible)


def describe_candidates(spec: PairSpec, ranked: Sequence[Candidate], rounded: bool) -> str:
    if not ranked:
        return "None of the candidates could be tried."
    best = ranked[0]
    notable = [c.column for c in ranked if c.remaining < (1 - _NOTABLE_FALL) * c.before]
    if not notable:
        return (
            f"No candidate, of {len(ranked):,} tried one at a time, weakens the link by as much "
            "as a quarter."
        )
    others = f", ahead of {listed(notable[1:3])}" if notable[1:] else ""
    roles = describe_roles(spec, [best.column])
    fall = "" if rounded else f" (from a strength of {best.before:.2f} to {best.remaining:.2f})"
    return (
        f"Of {len(ranked):,} tried, the column that weakens the link most is {best.column}{fall}"
        f"{others}."
    ) + (f" {best.column} may be {roles}." if roles else "")
