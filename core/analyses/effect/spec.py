"""What a user may ask about an effect."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    SerializerFunctionWrapHandler,
    StrictBool,
    StrictFloat,
    StrictInt,
    model_serializer,
)

from core.analyses.effect.figures import Estimand
from core.analyses.effect.identification import identify, identifying_columns
from core.analyses.effect.unstated_follow_up import ask_about_follow_up
from core.base import ColumnName, Frozen
from core.dagitty import MAX_CHARACTERS
from core.data.question import LevelFilter, Question, StatedType, Unused
from core.data.table import ColumnType, Table
from core.diagram import match_columns
from core.roles import NamesColumns, Role

MAX_COVARIATES = 200
MAX_SUBGROUP_COLUMNS = 10
LONGEST_HORIZON = 1e15

Level = StrictBool | StrictInt | StrictFloat | Annotated[str, Field(min_length=1, max_length=256)]


class FollowUp(Frozen):
    """For an outcome that is each person's status when their follow-up ended."""

    time: Annotated[ColumnName, NamesColumns("time")] = Field(
        description="The time from the start of treatment to the event, or to the last contact."
    )
    horizon: float = Field(
        gt=0, le=LONGEST_HORIZON, description="The time by which risks are compared, in its units."
    )
    censored: tuple[Level, ...] | None = Field(
        default=None,
        max_length=20,
        description="The outcome's levels that mean no event yet. By default 0, or those such as "
        "`alive`; an empty list says that none does. The others compete with `event`.",
    )
    rounding: Literal["none", "up", "down", "nearest"] | None = Field(
        default=None,
        description="How times were rounded to whole periods, such as years, during which people "
        "left. Set visits have `none`. It is asked for where it matters.",
    )


class EffectSpec(Question):
    """How much does the treatment change the outcome?"""

    kind: Literal["effect"] = "effect"
    treatment: Annotated[ColumnName, NamesColumns("treatment")] = Field(
        description="A column of arms, or a dose."
    )
    outcome: Annotated[ColumnName, NamesColumns("outcome")] = Field(
        description="A number or a category; with `follow_up`, the status."
    )
    adjust_for: Annotated[tuple[ColumnName, ...], NamesColumns("covariate")] = Field(
        default=(),
        max_length=MAX_COVARIATES,
        description="Common causes of the two. Needed, if only as an empty list, unless "
        "`randomised`, `instrument` or `diagram` is given.",
    )
    randomised: bool = Field(default=False, description="The treatment was assigned at random.")
    treated: Level | None = Field(
        default=None, description="The level to compare with `reference`. By default, each other."
    )
    reference: Level | None = Field(
        default=None, description="By default one such as `placebo`, or else the lowest code."
    )
    event: Level | None = Field(default=None, description="The outcome's level that counts.")
    estimand: Estimand = Field(
        default="ate",
        description="The effect in everyone (`ate`), in the treated (`att`), or in those who "
        "might have had either treatment (`ato`).",
    )
    follow_up: FollowUp | None = Field(
        default=None, description="Null states that everyone was followed equally long."
    )
    subgroups: Annotated[tuple[ColumnName, ...], NamesColumns("covariate")] = Field(
        default=(),
        max_length=MAX_SUBGROUP_COLUMNS,
        description="Baseline columns, within whose levels the effect is also given.",
    )
    weights: Annotated[ColumnName | None, NamesColumns("design")] = Field(
        default=None, description="A column of sampling weights."
    )
    instrument: Annotated[ColumnName | None, NamesColumns("design")] = Field(
        default=None, description="A column that moves the outcome only through the treatment."
    )
    diagram: str | None = Field(
        default=None,
        max_length=MAX_CHARACTERS,
        description="In place of `adjust_for`: a causal diagram in dagitty's text, such as "
        "`dag { u -> x  x -> y  x <-> y }`. A node that is no column, or is marked `[latent]`, is "
        "unmeasured.",
    )

    @model_serializer(mode="wrap")
    def _without_unstated_follow_up(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """Null is a statement, so a request that is sent again must not gain it."""
        fields: dict[str, Any] = dump(self)
        if "follow_up" not in self.model_fields_set:
            fields.pop("follow_up", None)
        return fields

    def without_rare_levels(self, common: LevelFilter) -> Self:
        if not (self.follow_up and self.follow_up.censored):
            return self
        censored = tuple(common(self.outcome, self.follow_up.censored))
        follow_up = self.follow_up.model_copy(update={"censored": censored})
        return self.model_copy(update={"follow_up": follow_up})

    def named_columns(self) -> Iterator[tuple[str | None, Role]]:
        for name, role in super().named_columns():
            yield name, "design" if role == "outcome" and self.follow_up else role
        yield from identifying_columns(self)

    def renamed(self, rename: Callable[[str], str]) -> Self:
        spec = super().renamed(rename)
        if self.diagram is None:
            return spec
        return spec.model_copy(update={"diagram": match_columns(self.diagram, rename)})

    def stated_types(self) -> Mapping[str, StatedType]:
        """To name a column's level is to say that it has levels."""
        has_levels = {
            self.treatment: self.treated is not None or self.reference is not None,
            self.outcome: self.event is not None,
        }
        implied: list[str] = [name for name, has in has_levels.items() if has]
        return {**self.types, **dict.fromkeys(implied, "category")}

    def companions(self, asked: Collection[str], others: Mapping[str, ColumnType]) -> list[str]:
        """None: an effect is asked for its `follow_up`."""
        return []

    def may_be_followed(self, available: Iterable[str]) -> set[str]:
        is_stated = "follow_up" in self.model_fields_set
        return set() if is_stated else {self.outcome}.intersection(available)

    def check_beside(
        self,
        table: Table,
        others: Mapping[str, ColumnType],
        unused: Unused | None = None,
        dates: Iterable[str] = (),
    ) -> None:
        if "follow_up" not in self.model_fields_set:
            ask_about_follow_up(self, table, others, unused, dates)

    def time_order(self) -> tuple[tuple[str, ...], ...]:
        found = identify(self)
        before = tuple(dict.fromkeys((*found.adjust_for, *self.subgroups)))
        offer = (found.instrument,) if found.instrument else ()
        groups = (before, offer, (self.treatment,), found.mediators, (self.outcome,))
        return tuple(filter(None, groups))
