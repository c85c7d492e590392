"""How far above its start a run of SGD may end, without having diverged."""

import numpy as np

from course_lib.inputs import Array
from course_lib.losses import FiniteSum, Loss
from course_lib.losses.linear import LinearLoss
from course_lib.optimize.curvature import axis_curvatures

MOST_TERMS_SAMPLED = 1000
WIDEST_NOISE_FLOOR = 1000  # in usual rises


def harmless_rise(
    loss: Loss, start: Array, step_size: Array, *, batch_size: int | None, plain: bool
) -> Array:
    """One rise for each step size. `batch_size` is None if every step reads all of the data.

    A step that overshoots on a typical batch may double the loss. A shorter one leaves the run
    bouncing on a noise floor, however high, and so only an explosion counts as divergence.
    """
    curvature = axis_curvatures(loss, start[None]).sum()
    if isinstance(loss, LinearLoss):  # β = 0 has learned nothing, and is the level to beat
        first = float(loss.value(start))
        ignorant = float(loss.value(0 * start)) if start.any() else first
        usual = np.full_like(step_size, 2 * max(first, ignorant) - first)
    else:  # a constant may have been added, so ask how far a term could fall
        reach = np.full_like(step_size, 1 / curvature) if curvature > 0 else step_size
        usual = reach * _mean_squared_gradient(loss, start) / 2
    if batch_size is None or not isinstance(loss, FiniteSum):
        return usual
    overshoots = plain & (step_size * curvature / batch_size > 2)
    # One outlier can hold the whole loss, and so can be n times as bad as a usual term.
    return np.where(overshoots, 1, max(WIDEST_NOISE_FLOOR, 10 * loss.terms)) * usual


def _mean_squared_gradient(loss: Loss, beta: Array) -> float:
    if not isinstance(loss, FiniteSum):
        return float(np.sum(loss.gradient(beta) ** 2))
    rows = np.arange(0, loss.terms, 1 + loss.terms // MOST_TERMS_SAMPLED)
    return float(np.mean([np.sum(loss.batch_gradient(beta, row) ** 2) for row in rows[:, None]]))
