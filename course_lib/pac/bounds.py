"""How many examples are enough: the bounds of lessons 08 and 09.

A class enters only through `log_size`, the natural logarithm of its number of members, so
2¹⁰⁰⁰⁰ hypotheses are no harder than ten.
"""

import math
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from course_lib import inputs, special
from course_lib.inputs import Array

MOST_EXAMPLES = 10**18


def _log_events(log_size: float, agnostic: bool) -> float:
    """The log of the number of events in the union bound: one per hypothesis, or one per tail."""
    if isinstance(log_size, int) and log_size >= 2**63:
        raise ValueError("log_size is log|H|, but this looks like |H|. Pass math.log(size).")
    return inputs.non_negative("log_size", log_size) + (math.log(2) if agnostic else 0)


def examples(n: int) -> int:
    """A sample size for a formula, which may be far beyond what could be drawn."""
    return inputs.count("n", n, least=1, most=MOST_EXAMPLES)


def sample_size(epsilon: float, delta: float, log_size: float, agnostic: bool = False) -> int:
    """The least n ≥ (log|H| + log(1/δ))/ε, which is enough in the realisable setting.

    With `agnostic`, the least n ≥ 2 log(2|H|/δ)/ε², which puts the empirical minimiser within ε
    of the best hypothesis whatever the labels.

    >>> sample_size(epsilon=0.1, delta=0.05, log_size=804.05)
    8071
    >>> sample_size(0.1, 0.05, math.log(1000), agnostic=True)
    2120
    """
    epsilon = inputs.fraction("epsilon", epsilon)
    cost = _log_events(log_size, agnostic) - math.log(inputs.fraction("delta", delta))
    n = 2 * cost / epsilon / epsilon if agnostic else cost / epsilon
    if math.isinf(n):
        raise ValueError(f"epsilon = {epsilon:g} and this log_size need over 1e308 examples.")
    return math.ceil(n)


def error_bound(n: int, delta: float, log_size: float, agnostic: bool = False) -> float:
    """The same bound solved for ε. A result of 1 or more promises nothing.

    >>> round(error_bound(n=100, delta=0.05, log_size=math.log(1000)), 4)
    0.099
    """
    cost = _log_events(log_size, agnostic) - math.log(inputs.fraction("delta", delta))
    return math.sqrt(2 * cost / examples(n)) if agnostic else cost / examples(n)


def log_failure_bound(n: int, epsilon: float, log_size: float, agnostic: bool = False) -> float:
    """The same bound solved for log δ. A result of 0 or more promises nothing."""
    epsilon = inputs.fraction("epsilon", epsilon)
    rate = epsilon**2 / 2 if agnostic else epsilon
    return _log_events(log_size, agnostic) - rate * examples(n)


def failure_bound(n: int, epsilon: float, log_size: float, agnostic: bool = False) -> float:
    """The same bound solved for δ, which is |H| exp(−εn), or 1 if that is larger.

    >>> round(failure_bound(n=100, epsilon=0.1, log_size=math.log(1000)), 4)
    0.0454
    """
    return math.exp(min(0, log_failure_bound(n, epsilon, log_size, agnostic)))


def rectangle_sample_size(epsilon: float, delta: float) -> int:
    """The least n ≥ (4/ε) log(4/δ), which is enough for the tightest rectangle in the plane.

    >>> rectangle_sample_size(0.1, 0.05)
    176
    """
    return sample_size(inputs.fraction("epsilon", epsilon) / 4, delta, math.log(4))


def _counts(name: str, values: ArrayLike, n: int) -> Array:
    counts = inputs.finite(name, values)
    wrong = counts[(counts < 0) | (counts > n) | (counts % 1 != 0)]
    if wrong.size:
        raise ValueError(
            f"{name} must be a count, a whole number from 0 to n = {n:,}, but has {wrong[0]:g}."
        )
    return counts


def _hoeffding(mistakes: Array, n: int, delta: float) -> Array:
    bound: Array = np.minimum(mistakes / n + math.sqrt(-math.log(delta) / (2 * n)), 1)
    return bound


def _clopper_pearson(mistakes: Array, n: int, delta: float) -> Array:
    """The error p at which P(Binomial(n, p) ≤ mistakes) = δ."""
    return np.where(mistakes < n, special.betainccinv(mistakes + 1, n - mistakes, delta), 1.0)[()]


def held_out_bound(
    mistakes: ArrayLike,
    n: int,
    delta: float,
    method: Literal["clopper-pearson", "hoeffding"] = "clopper-pearson",
) -> Array:
    """An upper bound on population error, which fails with probability at most δ.

    `mistakes` is a count among `n` examples that played no part in choosing the classifier, or an
    array of counts. To cover k classifiers at once, pass δ/k.

    >>> held_out_bound([0, 12], n=200, delta=0.05).round(4).tolist()
    [0.0149, 0.0954]
    >>> print(f"{held_out_bound(12, 200, 0.05, method='hoeffding'):.4f}")
    0.1465
    """
    methods = {"clopper-pearson": _clopper_pearson, "hoeffding": _hoeffding}
    bound, n = inputs.one_of("method", method, methods), inputs.count("n", n, least=1)
    return bound(_counts("mistakes", mistakes, n), n, inputs.fraction("delta", delta))


def confidence_interval(count: ArrayLike, n: int, delta: float = 0.05) -> tuple[Array, Array]:
    """Clopper and Pearson's interval for the probability of an event seen `count` times in `n`.

    >>> [round(float(end), 4) for end in confidence_interval(5, 100)]
    [0.0164, 0.1128]
    """
    n, tail = inputs.count("n", n, least=1), inputs.fraction("delta", delta) / 2
    counts = _counts("count", count, n)
    low = np.where(counts > 0, special.betaincinv(counts, n - counts + 1, tail), 0.0)[()]
    return low, _clopper_pearson(counts, n, tail)
