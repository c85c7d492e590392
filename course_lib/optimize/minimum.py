"""Is this point a minimum? A small gradient cannot say, as its size depends on the units."""

import numpy as np
from numpy.typing import NDArray

from course_lib.inputs import Array
from course_lib.losses import Loss
from course_lib.optimize.curvature import axis_curvatures, newton_step, probe
from course_lib.optimize.records import points_per_batch

Flags = NDArray[np.bool_]
UNDERFLOWING = 1e-300
ROUNDING = 1e-28  # a fall this small, for the size of β, moves only its last digits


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

    # β must be near, both in its own units and in those of the loss. A constant cannot hide this.
    leeway = precision * np.maximum(1, abs(beta).max(axis=-1, keepdims=True))
    near = ((abs(step) <= leeway) & (abs(gradient) <= leeway * axes)).all(axis=-1)
    near &= fall <= (10 * precision) ** 2 * (depth + journey) + ROUNDING * abs(value)

    # L must be low. A start far away cannot hide this.
    low = (fall <= precision**2 * abs(value)) | (fall <= ROUNDING * size)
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
