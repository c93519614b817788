"""`tertium effect`: the size of an effect, no server."""

from typing import Annotated, Any

import typer

from app.commands.source import File, Shared, with_shared_options
from core.base import InputError


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text)


@with_shared_options
def effect(
    file: File,
    treatment: Annotated[str, typer.Argument(help="A column of arms, or a dose.")],
    outcome: Annotated[str, typer.Argument(help="A number, a category, or a status.")],
    *,
    adjust_for: Annotated[
        list[str] | None, _option("COLUMN", "A common cause. Repeatable.")
    ] = None,
    randomised: Annotated[
        bool, typer.Option("--randomised", help="The treatment was assigned at random.")
    ] = False,
    treated: Annotated[str | None, _option("LEVEL", "The arm to compare; by default each.")] = None,
    reference: Annotated[str | None, _option("LEVEL", "The arm to compare it with.")] = None,
    event: Annotated[str | None, _option("LEVEL", "The outcome's level that counts.")] = None,
    estimand: Annotated[
        str | None, _option("ate|att|ato", "In everyone, the treated, or the overlap population.")
    ] = None,
    follow_up: Annotated[
        str | None, _option("COLUMN", "The time to the event or the last contact.")
    ] = None,
    horizon: Annotated[float | None, _option("TIME", "The time by which to compare risks.")] = None,
    censored: Annotated[
        list[str] | None, _option("LEVEL", "A status that means no event yet. Repeatable.")
    ] = None,
    none_censored: Annotated[
        bool, typer.Option("--none-censored", help="Every status is an event of some kind.")
    ] = False,
    rounding: Annotated[
        str | None, _option("none|up|down|nearest", "How times were made whole periods.")
    ] = None,
    equal_follow_up: Annotated[
        bool, typer.Option("--equal-follow-up", help="Take the outcome as it was recorded.")
    ] = False,
    subgroups: Annotated[
        list[str] | None, _option("COLUMN", "Also give the effect in its levels. Repeatable.")
    ] = None,
    weights: Annotated[str | None, _option("COLUMN", "Sampling weights.")] = None,
    instrument: Annotated[
        str | None, _option("COLUMN", "It moves the outcome only through the treatment.")
    ] = None,
    diagram: Annotated[
        str | None, _option("FILE", "A causal diagram in dagitty's text, or that text itself.")
    ] = None,
    shared: Shared,
) -> None:
    """Estimate how much a treatment changes an outcome."""
    from app.analyses.effect.diagram_source import read_diagram
    from app.commands.analysis import analyse, without_unset

    needs_a_time = censored or none_censored or rounding
    if (follow_up is None) != (horizon is None) or (needs_a_time and not follow_up):
        raise InputError("For a time to an event, give both --follow-up and --horizon.")
    if follow_up and equal_follow_up:
        raise InputError("Give either --follow-up or --equal-follow-up.")
    if censored and none_censored:
        raise InputError("Give either --censored or --none-censored.")
    request = without_unset(
        {
            "kind": "effect",
            "treatment": treatment,
            "outcome": outcome,
            "adjust_for": adjust_for or None,
            "randomised": randomised,
            "treated": treated,
            "reference": reference,
            "event": event,
            "estimand": estimand,
            "subgroups": subgroups,
            "weights": weights,
            "instrument": instrument,
            "diagram": None if diagram is None else read_diagram(diagram),
        }
    )
    if follow_up or equal_follow_up:
        levels = () if none_censored else censored
        times = {"time": follow_up, "horizon": horizon, "censored": levels, "rounding": rounding}
        request["follow_up"] = times if follow_up else None
    try:
        analyse(file, request, shared)
    except InputError as error:
        message = str(error).replace("set --follow-up to null", "add --equal-follow-up")
        raise InputError(message.replace("give an empty list", "add --none-censored")) from None


COMMAND = effect
