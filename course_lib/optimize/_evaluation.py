"""A loss as an algorithm sees it: every call is counted, and overflow is NaN, not an error."""

import numpy as np
from numpy.typing import ArrayLike

from course_lib import inputs
from course_lib.inputs import Array
from course_lib.losses import Custom, Loss, LossLike


class CountedLoss:
    def __init__(self, loss: LossLike) -> None:
        if not isinstance(loss, LossLike):
            raise TypeError(
                f"loss must have the methods value and gradient, but is a {type(loss).__name__}. "
                "For your own functions, pass losses.Custom(value, gradient)."
            )
        self.loss = loss if isinstance(loss, Loss) else Custom(loss.value, loss.gradient)
        self.value_calls = self.gradient_calls = 0

    def checked_start(self, start: ArrayLike) -> Array:
        self.start = inputs.points("start", inputs.vector("start", start), self.loss.dimension)
        return self.start

    def value(self, beta: Array) -> Array:
        self.value_calls += 1
        return self.loss.value(beta) if inputs.all_finite(beta) else np.array(np.nan)

    def gradient(self, beta: Array) -> Array:
        self.gradient_calls += 1
        if inputs.all_finite(beta):
            return self.loss.gradient(beta)
        # The runs that overflowed ask about the start instead, so that the others can go on.
        alive = np.isfinite(beta).all(axis=-1, keepdims=True)
        return np.where(alive, self.loss.gradient(np.where(alive, beta, self.start)), np.nan)
