"""How the optimisers evaluate a loss: counted for an algorithm, and in batches for a report."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from course_lib import inputs, limits
from course_lib.inputs import Array
from course_lib.losses import Custom, FiniteSum, Loss, LossLike

POINTS_PER_BATCH = 32


class CountedLoss(Loss):
    """A loss as an algorithm sees it: every call is counted, and overflow is NaN, not an error."""

    def __init__(self, loss: LossLike, start: ArrayLike) -> None:
        if not isinstance(loss, LossLike):
            raise TypeError(
                f"loss must have the methods value and gradient, but is a {type(loss).__name__}. "
                "For your own functions, pass losses.Custom(value, gradient)."
            )
        self.loss = loss if isinstance(loss, Loss) else Custom(loss.value, loss.gradient)
        self.start = inputs.points("start", inputs.vector("start", start), self.loss.dimension)
        self.value_calls = self.gradient_calls = 0

    @cached_property
    def first_loss(self) -> float:
        with np.errstate(all="ignore"):
            return inputs.number("The loss at start", self.loss.value(self.start))

    def value(self, beta: ArrayLike) -> Array:
        self.value_calls += 1
        return self.loss.value(beta) if inputs.all_finite(np.asarray(beta)) else np.array(np.nan)

    def gradient(self, beta: ArrayLike) -> Array:
        self.gradient_calls += 1
        if inputs.all_finite(np.asarray(beta)):
            return self.loss.gradient(beta)
        # The runs that overflowed ask about the start instead, so that the others can go on.
        alive = np.isfinite(beta).all(axis=-1, keepdims=True)
        return np.where(alive, self.loss.gradient(np.where(alive, beta, self.start)), np.nan)


def points_per_batch(loss: Loss) -> int:
    """As many as leave room for their scores twice over."""
    terms = loss.terms if isinstance(loss, FiniteSum) else 1
    return max(1, min(POINTS_PER_BATCH, limits.MOST_NUMBERS // (2 * terms)))


def _in_batches(measure: Callable[[Array], Array], points: Array, size: int) -> Array:
    """One number per point. A batch is one matrix product, much cheaper than a call per point."""
    flat = points.reshape(-1, points.shape[-1])
    batches = np.split(flat, range(size, len(flat), size))
    with np.errstate(all="ignore"):
        return np.concatenate([measure(batch) for batch in batches]).reshape(points.shape[:-1])


def losses_at(loss: Loss, points: Array) -> Array:
    return _in_batches(loss.value, points, points_per_batch(loss))


def gradient_norms(loss: Loss, points: Array) -> Array:
    return _in_batches(
        lambda batch: np.linalg.norm(loss.gradient(batch), axis=-1), points, points_per_batch(loss)
    )
