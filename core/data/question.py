"""What every kind of request holds."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Annotated, Literal, Protocol, Self

from pydantic import Field

from core.base import ColumnName, Floats, Seed
from core.data.follow_up.names import follow_ups_of
from core.data.table import ColumnType, Table
from core.knowledge import Knowledge
from core.roles import NamesColumns, Role, named_columns, rename_columns

StatedType = Literal["number", "category"]
LevelFilter = Callable[
    [str, Sequence[bool | int | float | str]], Sequence[bool | int | float | str]
]
"""Given a column's name and some of its levels, withholds those that few people have."""

_COMPARED = ("variable", "outcome", "candidate")


class Unused(Protocol):
    """The columns of a file that a question gives no role, and that may hold its follow-up."""

    @property
    def flags(self) -> Sequence[str]:
        """Those with as few values as a status has."""

    @property
    def numbers(self) -> Sequence[str]:
        """Those of numbers whose name and unit do not rule a time out."""

    @property
    def ages(self) -> Sequence[str]:
        """Those that may be an age at the event or the last contact."""

    def spans(self) -> Iterator[tuple[str, str, Floats]]:
        """Each start and end that the file may hold, in any role, with the time between them."""

    def values(self, name: str) -> Floats:
        """In the rows that are analysed."""

    def values_if(self, name: str, fits: Callable[[Floats], bool]) -> Floats | None:
        """The same, if the whole column fits. One with a status's few values is not fetched."""

    def not_another_statuses(self, times: Sequence[str]) -> list[str]:
        """Those of these times that go with no status but the one that is asked about."""


class Question(Knowledge):
    """The base of each kind's spec."""

    kind: str
    types: Annotated[dict[ColumnName, StatedType], NamesColumns("mention")] = Field(
        default={},
        max_length=2_000,
        description="Says that a column's numbers are codes for categories, or are amounts.",
    )
    real_spikes: Annotated[tuple[ColumnName, ...], NamesColumns("mention")] = Field(
        default=(),
        max_length=2_000,
        description="Columns whose heaped or outlying values are real, though they look like codes "
        "for a missing value.",
    )
    seed: Seed = 0

    def named_columns(self) -> Iterator[tuple[str | None, Role]]:
        """The columns that the job reads, with their roles. None stands for all."""
        return ((name, role) for name, role in named_columns(self) if role != "mention")

    def column_names(self) -> tuple[str, ...] | None:
        """The columns that the job reads; None stands for all that can be analysed."""
        names = [name for name, _ in self.named_columns()]
        return None if None in names else tuple(dict.fromkeys(filter(None, names)))

    def roles(self, available: Iterable[str]) -> dict[str, Role]:
        """The role of each of these columns that has one. A column's first mention counts."""
        named = dict(reversed(list(self.named_columns())))
        return {name: role for name in available if (role := named.get(name, named.get(None)))}

    def own_roles(self, available: Iterable[str]) -> dict[str, Role]:
        """Candidates beside a question's own columns are only advice, and cannot spoil it."""
        roles = self.roles(available)
        return {name: role for name, role in roles.items() if role != "candidate"} or roles

    def renamed(self, rename: Callable[[str], str]) -> Self:
        """The same request, with `rename` applied to every column's name in it."""
        return rename_columns(self, rename)

    def without_rare_levels(self, common: LevelFilter) -> Self:
        """The same request, with `common` applied to the levels that it lists."""
        return self

    def stated_types(self) -> Mapping[str, StatedType]:
        """What `types` says, and what the question's other fields imply."""
        return self.types

    def companions(self, asked: Collection[str], others: Mapping[str, ColumnType]) -> list[str]:
        """The file's columns that the guards need in order to judge those that are asked about."""
        found = follow_ups_of(asked, others)
        return [name for status, times in found.items() for name in (status, *times)]

    def may_be_followed(self, available: Iterable[str]) -> set[str]:
        """The columns whose answer would mislead if they were a status or its follow-up time."""
        roles = self.own_roles(available)
        asked = {name for name, role in roles.items() if role in _COMPARED}
        return asked.difference(self.exogenous)

    def check_beside(
        self,
        table: Table,
        others: Mapping[str, ColumnType],
        unused: Unused | None = None,
        dates: Iterable[str] = (),
    ) -> None:
        """Raise a `Refusal` if the file's other columns show that the question needs more said."""

    def time_order(self) -> tuple[tuple[str, ...], ...]:
        """Groups of columns, earliest first, by which dated readings are chosen."""
        return self.tiers
