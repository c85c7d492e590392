"""Turn what users pass into clean arrays and numbers, or say what is wrong with it."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from course_lib import limits

Array = NDArray[np.float64]
Seed = int | np.random.Generator
Choice = TypeVar("Choice")
LONGEST_RANGE = 10**7


def all_finite(array: Array) -> bool:
    """np.isfinite(array).all(), in half the time for the small arrays of an optimiser's step."""
    return bool(np.count_nonzero(np.isfinite(array)) == array.size)


def finite(name: str, values: ArrayLike) -> Array:
    """`values` as a float array with no NaN and no infinity. It may share their memory."""
    if isinstance(values, range):  # it takes no memory until it is written out
        limits.at_most(LONGEST_RANGE, len(values), f"the length of {name}", "Use a shorter range.")
    try:
        array = np.asarray(values)
        if array.dtype == object and array.ndim == 0:
            raise TypeError("it is neither a number nor a dense array")
        if array.dtype.kind in "cmM":
            raise TypeError(f"it holds {array.dtype} values")
        array = np.asarray(array, dtype=float, order="C")
    except (TypeError, ValueError) as cause:
        raise ValueError(
            f"{name} must be real numbers, in rows of equal length with none missing, but this "
            f"{type(values).__name__} is not: {cause}"
        ) from None
    if not all_finite(array):
        index = np.argwhere(~np.isfinite(np.atleast_1d(array)))[0].tolist()
        culprit = "NaN" if np.isnan(np.atleast_1d(array)[tuple(index)]) else "an infinite value"
        raise ValueError(f"{name} must be finite, but has {culprit} at index {index}.")
    return array


def table(X: ArrayLike) -> Array:
    """The data matrix: one row per sample, one column per feature."""
    try:
        array = finite("X", X)
    except ValueError:
        for name in column_names(X):
            finite(f"X[{name!r}]", X[name])  # type: ignore[index]
        raise
    if array.ndim != 2 or array.size == 0:
        raise ValueError(
            f"X must have shape (n, d) with n, d ≥ 1, but has shape {array.shape}. Use "
            "X.reshape(-1, 1) for one feature, X.reshape(1, -1) for one sample and "
            "X.reshape(len(X), -1) for images."
        )
    return array


def column_names(X: ArrayLike) -> tuple[Any, ...]:
    """Those of a data frame. An array has none."""
    return tuple(getattr(X, "columns", ()))


def new_table(X: ArrayLike, columns: int | None, names: tuple[Any, ...]) -> Array:
    """A data matrix with the same columns as the training data."""
    array = table(X)
    if array.shape[1] != columns:
        raise ValueError(f"X has {array.shape[1]} columns, but the training data had {columns}.")
    for given, trained in zip(column_names(X), names, strict=False):
        if given != trained:
            raise ValueError(f"X has the column {given!r} where the training data had {trained!r}.")
    return array


def vector(name: str, values: ArrayLike) -> Array:
    """One point, of shape (d,)."""
    array = np.atleast_1d(finite(name, values))
    if array.ndim != 1 or array.size == 0:
        raise ValueError(f"{name} must have shape (d,) with d ≥ 1, but has shape {array.shape}.")
    return array


def points(name: str, values: ArrayLike, dimension: int | None) -> Array:
    """One point of shape (d,), or a stack of them of shape (..., d)."""
    array = finite(name, values)
    array = array if array.ndim else array[None]
    if dimension not in (None, array.shape[-1]):
        raise ValueError(
            f"{name} must have shape ({dimension},), one entry per feature, "
            f"but has shape {array.shape}."
        )
    return array


def column(y: ArrayLike, rows: int) -> NDArray[Any]:
    """One entry per row of X, whether given flat or as a column."""
    array = np.asarray(y)
    if array.shape not in [(rows,), (rows, 1)]:
        raise ValueError(
            f"y must have shape ({rows},), one entry per row of X, but has shape {array.shape}."
        )
    return array.reshape(rows)


def two_classes(y: ArrayLike, rows: int) -> tuple[NDArray[Any], Array]:
    """The two label values in order, and each label as a sign: −1 for the first, +1 for the second.

    >>> classes, signs = two_classes(["seven", "nine", "seven"], rows=3)
    >>> classes.tolist(), signs.tolist()
    (['nine', 'seven'], [1.0, -1.0, 1.0])
    """
    labels = column(y, rows)
    if labels.dtype.kind == "f":
        finite("y", labels)
    try:
        if labels.dtype.kind == "U":  # NumPy has turned any NaN among the strings into "nan"
            np.unique(np.asarray(y, dtype=object))
        classes = np.unique(labels)
    except TypeError:
        raise ValueError("y has missing labels (NaN or None), or labels of mixed types.") from None
    if any(label != label for label in classes):
        raise ValueError("y has missing labels (NaN).")
    if len(classes) != 2:
        shown = ", ".join(map(repr, classes[:5].tolist())) + (", …" if len(classes) > 5 else "")
        raise ValueError(f"y must have exactly two classes, but has {len(classes)}: {shown}.")
    return classes, np.where(labels == classes[1], 1.0, -1.0)


def number(name: str, value: ArrayLike) -> float:
    """One finite number."""
    array = finite(name, value)
    if array.ndim:
        raise ValueError(f"{name} must be one number, but has shape {array.shape}.")
    return float(array)


def positive(name: str, value: ArrayLike) -> float:
    """One number above zero."""
    result = number(name, value)
    if result <= 0:
        raise ValueError(f"{name} must be positive, but is {result:g}.")
    return result


def non_negative(name: str, value: ArrayLike) -> float:
    """One number, zero or above."""
    result = number(name, value)
    if result < 0:
        raise ValueError(f"{name} must be zero or positive, but is {result:g}.")
    return result


def fraction(name: str, value: float) -> float:
    """One number strictly between 0 and 1."""
    result = number(name, value)
    if not 0 < result < 1:
        raise ValueError(
            f"{name} must lie strictly between 0 and 1, but is {result:g}. Write 5% as 0.05."
        )
    return result


def count(name: str, value: float, least: int = 0, most: int = 10**9) -> int:
    """A whole number in a range. 1e4 will do for 10,000."""
    whole = isinstance(value, Integral) or number(name, value).is_integer()
    if not (whole and least <= float(value) <= most):
        raise ValueError(f"{name} must be a whole number from {least} to {most:,}, but is {value}.")
    return int(value)


def generator(seed: Seed) -> np.random.Generator:
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise ValueError(f"seed must be an int ≥ 0 or a Generator, but is {seed!r}.") from None


def one_of(name: str, key: str, options: Mapping[str, Choice]) -> Choice:
    """The option that `key` names."""
    if key not in list(options):
        raise ValueError(f"{name} must be {' or '.join(map(repr, options))}, but is {key!r}.")
    return options[key]
