"""Time, FLOP/s and memory bandwidth for each marked region. The table comes at exit.

    with tallymark.region("solve"):
        ...

    @tallymark.region("step")
    def step(): ...
"""

from __future__ import annotations

import functools
import inspect
import os
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar, cast

from . import _markers
from ._markers import add_work

__all__ = ["Totals", "add_work", "read", "region", "report"]

_Function = TypeVar("_Function", bound=Callable[..., Any])


class region(_markers.Region):
    """A context manager and decorator. One object may be reused, nested and shared by threads."""

    __slots__ = ()

    def __call__(self, function: _Function) -> _Function:
        if (
            inspect.isgeneratorfunction(function)
            or inspect.iscoroutinefunction(function)
            or inspect.isasyncgenfunction(function)
        ):
            raise TypeError(
                f"calling {function!r} does not run its body, so the region would be empty; "
                "put a `with` block inside it"
            )

        @functools.wraps(function)
        def measured(*arguments: Any, **keywords: Any) -> Any:
            with self:
                return function(*arguments, **keywords)

        return cast(_Function, measured)


class Totals(NamedTuple):
    """flops and bytes are NaN when they were neither measured nor declared."""

    calls: int
    seconds: float
    flops: float
    bytes: float


def read(name: str) -> Totals:
    """A region's totals so far in this process. Raises LookupError if there are none."""
    return Totals(*_markers.read(name))


def report(path: str | os.PathLike[str] | None = None) -> None:
    """Print this process's table so far, and save its profile if a path is given."""
    _markers.report(None if path is None else os.fsencode(path))
