"""What type checkers know of frames and columns, whose libraries may be missing."""

from typing import Any, Protocol, TypeVar


class _HasColumns(Protocol):
    @property
    def columns(self) -> Any: ...


class _HasName(Protocol):
    @property
    def name(self) -> Any: ...


# Of pandas, polars or Arrow. The result is of the same kind.
Frame = TypeVar("Frame", bound=_HasColumns)
Labelled = TypeVar("Labelled", bound=_HasColumns | _HasName)
