"""What a user may ask of a pair analysis."""

from typing import Literal

from pydantic import Field

from core.base import ColumnName, Frozen, Seed
from core.paper.options import PaperOptions

Method = Literal["auto", "mod_igci", "mod_kcdc", "can"]


class PairOptions(PaperOptions):
    """Settings of a pair analysis."""

    min_probability: float = Field(
        default=0.9,
        ge=0.5,
        le=1,
        strict=True,
        description="`auto` answers only if one structure is at least this probable.",
    )


class PairSpec(Frozen):
    """Which of two columns causes the other, if either?"""

    kind: Literal["pair"] = "pair"
    a: ColumnName = "a"
    b: ColumnName = "b"
    adjust_for: tuple[ColumnName, ...] = Field(default=(), max_length=20)
    method: Method = "auto"
    seed: Seed = 0
    options: PairOptions = PairOptions()

    def column_names(self) -> tuple[str, ...] | None:
        """The columns that the job reads; None stands for all that can be analysed."""
        return (self.a, self.b, *self.adjust_for)
