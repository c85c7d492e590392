"""Compare and describe plain values."""

import math
from typing import Any

import numpy as np

MOST_SHOWN = 6  # entries of a list
EXACTLY = 1e-6  # how far a float may be from the whole number that it stands for


def agree(value: Any, right: Any, relative: float = 1e-6, absolute: float = 1e-8) -> bool:
    """Whether two values have one shape, and differ by no more than rounding could explain.

    Where `right` is an int, nothing less than that very number will do.

    >>> agree(10**7 + 1, 1e7), agree(10**7 + 1, 10**7)
    (True, False)
    """
    if isinstance(value, list) and isinstance(right, list):
        return len(value) == len(right) and all(
            agree(ours, theirs, relative, absolute)
            for ours, theirs in zip(value, right, strict=True)
        )
    if not (isinstance(value, int | float) and isinstance(right, int | float)):
        return bool(value == right)
    if isinstance(right, int):
        return abs(value - right) <= EXACTLY
    both_nan = math.isnan(value) and math.isnan(right)
    return both_nan or math.isclose(value, right, rel_tol=relative, abs_tol=absolute)


def shape(value: Any) -> tuple[int, ...]:
    """As NumPy would give it; a ragged list such as (array, count) has just its length."""
    if not isinstance(value, list):
        return ()
    inner = {shape(entry) for entry in value}
    return (len(value), *(inner.pop() if len(inner) == 1 else ()))


def entries(value: Any) -> list[Any]:
    """Everything in some nested lists, in order."""
    if not isinstance(value, list):
        return [value]
    if list not in map(type, value):
        return value
    return [entry for part in value for entry in entries(part)]


def has_overflow(value: Any) -> bool:
    return any(isinstance(entry, float) and not math.isfinite(entry) for entry in entries(value))


def has_nan(value: Any) -> bool:
    return any(entry != entry for entry in entries(value))


def written(value: Any) -> str:
    """A short form for feedback.

    >>> written(np.array([[1.0, 1 / 3]]))
    '[[1, 0.3333333]]'
    """
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        shown = [written(entry) for entry in value[:MOST_SHOWN]]
        return f"[{', '.join(shown)}{', …' * (len(value) > MOST_SHOWN)}]"
    if isinstance(value, str):
        return repr(value)
    if isinstance(value, float):
        return f"{value + 0.0:.7g}"  # the sum turns −0 into 0
    return getattr(value, "__name__", str(value))
