"""Check what goes into a problem's methods and what comes out, and refuse endless jobs."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from course_lib import inputs, limits
from course_lib.pac.problem import Features, Labels, Problem, Size

MOST_NUMBERS = 10**8  # in one training set
MOST_NUMBERS_IN_ALL = 10**11


def checked(problem: Problem) -> Problem:
    if not isinstance(problem, Problem):
        raise TypeError(f"Expected a problem such as pac.Rectangle(), but got {problem!r}.")
    return problem


def bits(name: str, values: ArrayLike) -> Labels:
    array = np.asarray(values)
    if array.dtype != bool and not np.isin(inputs.finite(name, array), (0, 1)).all():
        raise ValueError(f"{name} must hold only 0 and 1, or False and True.")
    return array if array.dtype == bool else array.astype(float) == 1


def features(problem: Problem, X: ArrayLike) -> Features:
    already_bits = checked(problem).binary and isinstance(X, np.ndarray) and X.dtype == bool
    table: Features = np.asarray(X) if already_bits else inputs.table(X)
    inputs.table(table[:1] if table.ndim == 2 else table)  # bits need only their shape checked
    if problem.dimension not in (None, table.shape[1]):
        raise ValueError(f"X must have {problem.dimension} columns, but has {table.shape[1]}.")
    return bits("X", table) if problem.binary else table


def refuse_too_large(n: int, d: int, runs: int = 1, name: str = "n") -> None:
    """`name` is the caller's word for the number of examples."""
    limits.at_most(MOST_NUMBERS, n * d, f"{name} × features", f"Lower `{name}`.")
    what = f"runs × {name} × features"
    limits.at_most(MOST_NUMBERS_IN_ALL, runs * n * d, what, f"Lower `runs` or `{name}`.")


def draw(problem: Problem, size: Size, rng: np.random.Generator) -> tuple[Features, Labels]:
    X, y = map(np.asarray, problem.sample(size, rng))
    if X.shape[:-1] != size or y.shape != size:
        raise ValueError(
            f"For size {size}, sample must return X of shape (*size, d) and y of shape size, but "
            f"returned shapes {X.shape} and {y.shape}."
        )
    return X, bits("The y that sample returns", y)


def predict(problem: Problem, h: Any, X: Features) -> Labels:
    labels = bits("What predict returns", problem.predict(h, X))
    if labels.shape != (len(X),):
        raise ValueError(f"predict must return shape ({len(X)},), but returned {labels.shape}.")
    return labels


def probe(problem: Problem) -> tuple[Features, Labels]:
    """A few examples, to count the features and to try the problem out on."""
    return draw(checked(problem), (5,), np.random.default_rng(0))
