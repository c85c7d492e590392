"""Algorithm 1: SGD on folded samples, until one of them has a margin of at least 1."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal, NamedTuple

from course_lib import special
from course_lib.inputs import Array
from course_lib.stopping._whitening import MatrixStep

__all__ = ["PULLS", "Draw", "LossName", "margin_steps", "sgd_steps"]

LossName = Literal["logistic", "hinge"]  #: The keys of `PULLS`.
Pull = Callable[[Any], Any]  # takes one margin, or an array of them
StepSize = float | Array | MatrixStep  # α; `fit` may give one for each column, or a matrix

#: How hard a sample with margin u pulls θ towards itself: −ℓ′(u).
PULLS: dict[str, Pull] = {
    "logistic": lambda margin: special.expit(-margin),
    "hinge": lambda margin: 1.0 * (margin < 1),
}


class Draw(NamedTuple):
    """A sample ξ, the θ that it met, and its margin ξᵀθ."""

    xi: Array
    theta: Array
    margin: float


def margin_steps(
    samples: Iterable[Array], theta: Array, step_size: StepSize, pull: Pull
) -> Iterator[Draw]:
    """Algorithm 1: test each sample first, and learn from it only if the test has not fired.

    >>> import numpy as np
    >>> draws = margin_steps(np.ones((9, 1)), np.zeros(1), 0.25, PULLS["hinge"])
    >>> [draw.margin for draw in draws]
    [0.0, 0.25, 0.5, 0.75, 1.0]
    """
    for xi in samples:
        margin = float(xi.dot(theta))
        yield Draw(xi, theta, margin)
        if margin >= 1:
            return
        theta = theta + step_size * pull(margin) * xi


def sgd_steps(
    samples: Iterable[Array], theta: Array, step_size: StepSize, pull: Pull
) -> Iterator[Draw]:
    """The same loop without the test. Every other rule watches this one, and stops it."""
    for xi in samples:
        margin = float(xi.dot(theta))
        yield Draw(xi, theta, margin)
        theta = theta + step_size * pull(margin) * xi
