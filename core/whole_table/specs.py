"""What a user may ask of a whole table."""

from typing import Annotated, Literal

from pydantic import Field

from core.base import ColumnName, Frozen, Seed
from core.dependence import SIGNIFICANCE
from core.options import DetectorOptions

MAX_SCREEN_COLUMNS = 100
MAX_TARGET_SCREEN_COLUMNS = 1_000
MAX_GRAPH_COLUMNS = 20
MAX_COVARIATES = 20

Algorithm = Literal["fci", "pc", "cpc"]
IndependenceTest = Literal["gaussian", "contingency", "nonlinear"]

_GraphColumns = Annotated[tuple[ColumnName, ...], Field(min_length=1, max_length=MAX_GRAPH_COLUMNS)]
_RealSpikes = Annotated[
    tuple[ColumnName, ...],
    Field(
        max_length=MAX_COVARIATES + 2,
        description="Columns whose extreme values are real, though they look like codes for a "
        "missing value: the zeros of non-smokers' pack-years, for example.",
    ),
]


class ScreenOptions(DetectorOptions):
    """Settings of a screen."""

    false_discovery_rate: float = Field(
        default=SIGNIFICANCE,
        ge=0.0001,
        le=0.2,
        strict=True,
        description="A pair counts as linked if its q-value is below this.",
    )


class ScreenSpec(Frozen):
    """Which pairs of columns are linked, and how?"""

    kind: Literal["screen"] = "screen"
    columns: tuple[ColumnName, ...] | None = Field(
        default=None,
        min_length=1,
        max_length=MAX_TARGET_SCREEN_COLUMNS,
        description=f"At most {MAX_SCREEN_COLUMNS}, or {MAX_TARGET_SCREEN_COLUMNS:,} with a "
        "`target`. By default, all that hold numbers or two categories.",
    )
    target: ColumnName | None = Field(
        default=None, description="Screen only this column against each of the others."
    )
    seed: Seed = 0
    options: ScreenOptions = ScreenOptions()

    def column_names(self) -> tuple[str, ...] | None:
        """The columns that the job reads; None stands for all that can be analysed."""
        if self.columns is None or self.target is None or self.target in self.columns:
            return self.columns
        return (self.target, *self.columns)


class GraphOptions(Frozen):
    """Settings of a graph search."""

    alpha: float = Field(
        default=SIGNIFICANCE,
        ge=0.0001,
        le=0.2,
        strict=True,
        description="An edge is removed when a test of independence has a p-value above this.",
    )
    max_conditioning: int = Field(
        default=8,
        ge=1,
        le=8,
        strict=True,
        description="The most columns that one test holds fixed.",
    )
    subsamples: int = Field(
        default=10,
        ge=5,
        le=100,
        strict=True,
        description="Searches on subsamples, from which each edge's stability comes.",
    )


class GraphSpec(Frozen):
    """What do the columns' conditional independences say about their causal graph?"""

    kind: Literal["graph"] = "graph"
    columns: tuple[ColumnName, ...] | None = Field(
        default=None,
        min_length=2,
        max_length=MAX_GRAPH_COLUMNS,
        description="By default, all numbers and categories.",
    )
    algorithm: Algorithm = Field(
        default="fci", description="Only `fci` allows for hidden causes. `cpc` is conservative PC."
    )
    test: Literal["auto", IndependenceTest] = Field(
        default="auto",
        description="`auto` is `contingency` if the rows fill every table, else `nonlinear`.",
    )
    tiers: tuple[_GraphColumns, ...] = Field(
        default=(),
        max_length=MAX_GRAPH_COLUMNS,
        description="Groups of columns, earliest first: none causes a column of an earlier group.",
    )
    forbidden: tuple[tuple[ColumnName, ColumnName], ...] = Field(
        default=(),
        max_length=MAX_GRAPH_COLUMNS * (MAX_GRAPH_COLUMNS - 1),
        description="Pairs `[a, b]` for which a is known not to cause b.",
    )
    real_spikes: _RealSpikes = ()
    seed: Seed = 0
    options: GraphOptions = GraphOptions()

    def column_names(self) -> tuple[str, ...] | None:
        """The columns that the job reads; None stands for all that can be analysed."""
        return self.columns


class EffectSpec(Frozen):
    """How much does the treatment change the outcome, given the named confounders?"""

    kind: Literal["effect"] = "effect"
    treatment: ColumnName = Field(description="A column with two values, or a number.")
    outcome: ColumnName = Field(description="A number, or a category with two values.")
    adjust_for: tuple[ColumnName, ...] = Field(
        max_length=MAX_COVARIATES,
        description="Common causes of the two. Empty only if the treatment was randomised.",
    )
    real_spikes: _RealSpikes = ()
    seed: Seed = 0

    def column_names(self) -> tuple[str, ...] | None:
        """The columns that the job reads."""
        return (self.treatment, self.outcome, *self.adjust_for)
