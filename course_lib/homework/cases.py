"""Small tools for writing an exercise's inputs and mistakes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from course_lib.homework.probes.calls import Case
from course_lib.inputs import Array


@dataclass(frozen=True)
class Formula:
    """A function to hand to a student's code, which feedback shows as `text`.

    It takes lists where `function` needs arrays.
    """

    text: str
    function: Callable[..., Any]

    def __call__(self, *arguments: Any) -> Any:
        return self.function(
            *(np.asarray(x) if isinstance(x, list | tuple | range) else x for x in arguments)
        )

    def __str__(self) -> str:
        return self.text


def tidy(rng: np.random.Generator, *shape: int) -> Array:
    """Random numbers short enough to copy from a message."""
    return rng.normal(0, 1.5, shape).round(1) + 0.0


def named(names: list[str], settings: Iterable[tuple[Any, ...]]) -> list[Case]:
    """Cases, from the names of the arguments and rows of their values."""
    return [dict(zip(names, setting, strict=True)) for setting in settings]


def arrays(names: list[str], *settings: tuple[Any, ...]) -> list[Case]:
    """Cases in which each list has become an array."""
    rows = [tuple(np.array(v) if isinstance(v, list) else v for v in row) for row in settings]
    return named(names, rows)


def times(factor: float, function: Callable[..., Any]) -> Callable[..., Any]:
    """The mistake of being out by a constant factor."""
    return lambda *case: factor * function(*case)
