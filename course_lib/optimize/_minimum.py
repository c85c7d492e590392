"""Is this point a minimum? A small gradient cannot say, as its size depends on the units."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from course_lib.inputs import Array, all_finite
from course_lib.losses import Loss
from course_lib.losses.linear import LinearLoss
from course_lib.optimize._evaluation import points_per_batch
from course_lib.optimize._faint import hidden_fall, typical_curvature

Flags = NDArray[np.bool_]
UNDERFLOWING = 1e-300
LAST_DIGITS = 1e-28  # a fall this small, for the size of β, moves only its last digits
NUDGE = 1e-6  # a move that is short for the loss, and long for rounding
MOST_AXES_PROBED = 32  # beyond this, several axes share a probe
MOST_ITERATIONS = 200
DAMPING = 1e-9  # so that rounding in a perfectly flat direction does not look like a long way to go


def at_minimum(loss: Loss, points: Array, start: Array, precision: float) -> Flags:
    """For each of the (k, d) points: would Newton's method change neither β nor L, to speak of?"""
    found, size = np.zeros(len(points), dtype=bool), points_per_batch(loss)
    for first in range(0, len(points), size):
        beta = points[first : first + size]
        gradient = loss.gradient(beta)
        flat = abs(gradient).max(axis=-1) < UNDERFLOWING
        likely = ~flat & _slope_turns(loss, beta, gradient, 10 * precision)
        if likely.any():
            flat[likely] = _nothing_to_gain(loss, beta[likely], gradient[likely], start, precision)
        found[first : first + size] = flat
    return found


def _slope_turns(loss: Loss, beta: Array, gradient: Array, share: float) -> Flags:
    """A quick test that most points fail: a short way downhill, the ground must rise again."""
    uphill = gradient / abs(gradient).max(axis=-1, keepdims=True)
    size = np.linalg.norm(beta, axis=-1, keepdims=True)
    beyond = beta - share * np.array([size, size + 1]) * uphill
    slopes: Array = np.vecdot(probe(loss.gradient, beyond, like=beyond), uphill)
    return np.array((slopes <= 0).any(axis=0))


def _nothing_to_gain(
    loss: Loss, beta: Array, gradient: Array, start: Array, precision: float
) -> Flags:
    axes = axis_curvatures(loss, beta)
    step, fall = newton_step(loss, beta, gradient, axes)
    value, depth = loss.value(beta), _depth(loss, beta, gradient, start)
    size, size_of_goal, size_of_start = (np.vecdot(axes * b, b) for b in (beta, beta + step, start))
    journey = np.where(size_of_goal < 1e-6 * size, size_of_start, 0)  # a goal at 0 has no size
    if isinstance(loss, LinearLoss):  # it holds no constant, so its value gives a size too
        fall, journey = np.maximum(fall, hidden_fall(loss, gradient)), journey + 1e-6 * value

    # β must be near, both in its own units and in those of the loss. A constant cannot hide this.
    leeway = precision * np.maximum(1, abs(beta).max(axis=-1, keepdims=True))
    near = ((abs(step) <= leeway) & (abs(gradient) <= leeway * axes)).all(axis=-1)
    near &= fall <= (10 * precision) ** 2 * (depth + journey) + LAST_DIGITS * abs(value)

    # L must be low. A start far away cannot hide this.
    low = (fall <= precision**2 * abs(value)) | (fall <= LAST_DIGITS * size)
    # No fall is small beside a least loss of 0, or one that is lost in rounding. There we ask for
    # two more digits of β instead.
    least = probe(loss.value, beta + step, like=value)
    doubt = 10 * abs(value - least - fall) + 1e-15 * fall  # the parabola's error, and rounding
    looks_zero = np.minimum(abs(least), fall) <= doubt
    low |= looks_zero & (fall <= (precision / 100) ** 2 * depth)
    settled: Flags = near & low
    return settled


def _depth(loss: Loss, beta: Array, gradient: Array, start: Array) -> Array:
    """βᵀHβ, how far the bowl at β lies below the origin. If it is the origin, below the start."""
    bend = (probe(loss.gradient, 1.001 * beta, like=beta) - gradient) / 0.001
    depth: Array = abs(np.vecdot(beta, bend))
    origin = np.zeros_like(beta[:1])
    if not probe(loss.gradient, origin, like=origin).any():
        return np.fmax(depth, loss.value(start) - loss.value(beta))
    return depth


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
        bend = typical_curvature(loss)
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
