"""Gradient descent with a fixed step size."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from course_lib.inputs import Array
from course_lib.losses import Loss, LossLike
from course_lib.optimize._arguments import checked_step_sizes, checked_steps
from course_lib.optimize._evaluation import CountedLoss
from course_lib.optimize._follow_descent import follow_descent
from course_lib.optimize.records import Run, State


def descent_steps(loss: Loss, beta: Array, step_size: Array) -> Iterator[State]:
    """β ← β − η∇L(β), for as long as the caller keeps asking."""
    while True:
        gradient = loss.gradient(beta)
        yield State(beta, gradient, step_size)
        beta = beta - step_size * gradient


def gradient_descent(
    loss: LossLike,
    start: ArrayLike,
    step_size: ArrayLike = 0.1,
    steps: int = 100,
    *,
    tolerance: float | None = None,
) -> Run:
    """Take at most `steps` (T) steps of size `step_size` (η) from `start`.

    An array of k step sizes makes k runs in lockstep. A run has converged, and ends, once it is at
    a minimum. To end it sooner, give a `tolerance`: then it is enough that ‖∇L‖ is at most that.

    >>> from course_lib.losses import Quadratic
    >>> run = gradient_descent(Quadratic([1]), [8], step_size=[0.5, 1, 3], steps=3)
    >>> run.solution.tolist(), run.status.tolist()
    ([[1.0], [0.0], [-64.0]], ['out of steps', 'converged', 'diverged'])
    """
    sizes, counted = checked_step_sizes(step_size), CountedLoss(loss, start)
    steps = checked_steps(steps, counted, runs=sizes.size)

    starts = np.tile(counted.start, (*sizes.shape, 1))  # one row for each step size
    states = descent_steps(counted, starts, sizes[..., None])
    return follow_descent(states, counted, steps, tolerance)
