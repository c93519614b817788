"""The parts of a result that say how the effect was identified."""

from typing import Literal

from pydantic import Field

from core.analyses.effect.figures import Figure, Interval
from core.base import Frozen
from core.stats.rounding import Rounded

NodeRole = Literal[
    "treatment",
    "outcome",
    "adjusted",
    "instrument",
    "front_door",
    "mediator",
    "consequence",
    "collider",
    "unneeded",
    "selected",
    "unmeasured",
]
MUST_NOT_ADJUST: tuple[NodeRole, ...] = (
    "instrument",
    "front_door",
    "mediator",
    "consequence",
    "collider",
)


class Identification(Frozen):
    """Why the estimate is an effect, if the assumptions hold."""

    strategy: Literal["randomised", "back_door", "front_door", "instrument"]
    adjust_for: tuple[str, ...]
    instrument: str | None = None
    mediators: tuple[str, ...] = Field(default=(), description="Those of the front door.")


class Unbounded(Frozen):
    """An estimate by an instrument so weak that its interval has no ends."""

    estimate: float
    interval: tuple[None, None] = (None, None)
    standard_error: None = None
    p_value: float = Field(description="Of no effect. It is valid however weak the instrument.")


class InstrumentStrength(Frozen):
    """The effect is `reduced_form` divided by `first_stage`."""

    step: str = Field(description="The change in the instrument that the two shifts are for.")
    first_stage: Figure = Field(description="On the treatment.")
    reduced_form: Figure = Field(description="On the outcome: in a trial, the intention to treat.")
    f_statistic: float | None = Field(
        description="Robust. Null if the first stage has no error, or rests on a withheld count."
    )
    weak: bool = Field(description="Whether F is below 10.")
    ruled_out: Interval | None = Field(
        description="Where the interval is unbounded, any range of effects that it leaves out."
    )


class DiagramNode(Frozen):
    """A node, and the part that it plays for this treatment and outcome."""

    name: str
    role: NodeRole
    why: str


class Implication(Frozen):
    """An independence that the diagram implies, and its test."""

    a: str
    b: str
    given: tuple[str, ...]
    p_value: float | None = Field(description="Null if the data cannot test it.")
    strength: float | None = Field(description="The dependence found, on a correlation's scale.")
    contradicted: bool = Field(description="Allowing for the number of tests.")
    rounded: Rounded = False


class DiagramAccount(Frozen):
    """The diagram as it was read, and what the data say of it."""

    nodes: tuple[DiagramNode, ...]
    arrows: tuple[tuple[str, str], ...]
    hidden_causes: tuple[tuple[str, str], ...] = Field(description="The pairs joined by `<->`.")
    must_not_adjust: tuple[str, ...] = Field(description="Each one's node says why.")
    implications: tuple[Implication, ...] = Field(description="The least likely first.")
    pairs_unexamined: int = Field(description="Unlinked pairs beyond the limit on tests.")
