"""Measure how a loss bends near some points, of shape (k, d), and where its minimum should be."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from course_lib.inputs import Array, all_finite
from course_lib.losses import Loss
from course_lib.losses.linear import LinearLoss

NUDGE = 1e-6  # a move that is short for the loss, and long for rounding
MOST_AXES_PROBED = 32  # beyond this, several axes share a probe
MOST_ITERATIONS = 200
DAMPING = 1e-9  # so that rounding in a perfectly flat direction does not look like a long way to go


def probe(oracle: Callable[[Array], Array], points: Array, like: Array) -> Array:
    """Ask about points that the run never visited. Where the loss is undefined, it gives NaN."""
    answers = np.full_like(like, np.nan)
    with suppress(ArithmeticError, ValueError):
        if all_finite(points):
            return oracle(points)
        finite = np.isfinite(points).all(axis=-1)
        answers[finite] = oracle(points[finite])
    return answers


def axis_curvatures(loss: Loss, beta: Array) -> Array:
    """Roughly the second derivative along each axis. It tells us the units of that axis."""
    if isinstance(loss, LinearLoss):
        bend = loss.curvature if loss.curvature < np.inf else 1 / 4  # a hinge is like a logistic
        return np.broadcast_to(bend * loss.column_squares / loss.divisor + loss.l2, beta.shape)
    gradient, least = loss.gradient(beta), np.full_like(beta, np.inf)
    for width in (NUDGE, NUDGE**2, NUDGE**3):  # the units are unknown, so try several
        nudged = beta + np.copysign(width * np.maximum(1, abs(beta)), beta)
        for first in range(min(beta.shape[-1], MOST_AXES_PROBED)):
            axes, point = np.s_[:, first::MOST_AXES_PROBED], beta.copy()
            point[axes] = nudged[axes]
            if (point != beta).any():
                change = probe(loss.gradient, point, like=beta) - gradient
                found = abs(change[axes] / (nudged - beta)[axes])
                least[axes] = np.where((found > 0) & (found < least[axes]), found, least[axes])
    return np.where(least < np.inf, least, 0)


def newton_step(loss: Loss, beta: Array, gradient: Array, axes: Array) -> tuple[Array, Array]:
    """The step to the minimum of the parabola that fits the loss at β, and the fall it promises.

    This solves H · step = −∇L by conjugate gradients. Each axis is rescaled to curvature 1, so that
    its units do not matter. H is never formed: H · v is how fast the gradient changes along v.
    The fall is infinite if the parabola has no minimum.
    """
    unit = np.where(axes > 0, axes**-0.5, 0)
    downhill = -gradient * unit
    steepness = _length(downhill)
    reach = np.maximum(NUDGE * _length(beta * np.sqrt(axes)), 1000 * steepness)

    step, residual = np.zeros_like(beta), downhill / steepness
    direction, left = residual, _dot(residual, residual)
    bowl = ((axes > 0) | (gradient == 0)).all(axis=-1, keepdims=True) & (left > 0)
    for _ in range(min(MOST_ITERATIONS, 3 * beta.shape[-1])):
        solving = bowl & (left > NUDGE**2)
        if not solving.any():
            break
        nudge = np.where(solving, reach / _length(direction), np.nan)
        change = probe(loss.gradient, beta + nudge * direction * unit, like=beta) - gradient
        bent = change * unit / nudge + DAMPING * direction
        length = left / _dot(direction, bent)
        bowl &= ~solving | ((length > 0) & (length < np.inf))
        step = np.where(solving, step + length * direction, step)
        residual = np.where(solving, residual - length * bent, residual)
        left, before = _dot(residual, residual), left
        direction = residual + left / before * direction

    step = step * steepness
    fall = (_dot(downhill, step) + DAMPING * _dot(step, step)) / 2
    return step * unit, np.where(bowl, abs(fall), np.inf)[:, 0]


def _dot(a: Array, b: Array) -> Array:
    product: Array = np.vecdot(a, b)[:, None]
    return product


def _length(vectors: Array) -> Array:
    length: Array = np.hypot.reduce(abs(vectors), axis=-1, keepdims=True)  # squares could underflow
    return length
