"""Gradient descent that finds its own step size by Armijo's test (Armijo, 1966)."""

from collections.abc import Callable, Iterator
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from course_lib import inputs
from course_lib.inputs import Array
from course_lib.losses import Loss, LossLike
from course_lib.optimize._evaluation import CountedLoss
from course_lib.optimize._follow_descent import follow_descent
from course_lib.optimize.records import Run, State

ROUNDING = 4 * np.finfo(float).eps


def armijo_steps(
    loss: Loss,
    beta: Array,
    step_size: float,
    c: float,
    after_accept: Callable[[float], float],
) -> Iterator[State]:
    """One trial per iteration: accept it if L(β − η∇L) ≤ L(β) − cη‖∇L‖², or else halve η."""
    value, gradient = loss.value(beta), loss.gradient(beta)
    while True:
        yield State(beta, gradient, step_size, value)
        trial = beta - step_size * gradient
        trial_value = loss.value(trial)
        promised = step_size * (gradient @ gradient)  # the fall along the tangent
        if trial_value <= value - c * promised:
            beta, value, gradient = trial, trial_value, loss.gradient(trial)
            step_size = after_accept(step_size)
        elif promised <= ROUNDING * abs(value) or (trial == beta).all():
            return  # a shorter step would be lost in rounding
        else:
            step_size /= 2


def armijo(
    loss: LossLike,
    start: ArrayLike,
    steps: int = 100,
    *,
    step_size: float = 1.0,
    c: float = 0.5,
    rule: Literal["double-or-halve", "backtracking"] = "double-or-halve",
    tolerance: float | None = None,
) -> Run:
    """Make at most `steps` trials, the first with `step_size` (η₀). A rejected trial counts.

    After an accepted trial, "double-or-halve" doubles η and "backtracking" goes back to η₀.
    `tolerance` is as in `gradient_descent`. The run also ends when rounding hides any further
    decrease: as "converged" if it is at a minimum, and as "stalled" if not.

    >>> from course_lib.losses import Quadratic
    >>> run = armijo(Quadratic([2]), [1])
    >>> run.history.beta.ravel().tolist(), run.status
    ([1.0, 1.0, 0.0], 'converged')
    """
    first = inputs.positive("step_size", step_size)
    c = inputs.fraction("c", c)
    next_sizes: dict[str, Callable[[float], float]] = {
        "double-or-halve": lambda accepted: min(2 * accepted, float(np.finfo(float).max)),
        "backtracking": lambda accepted: first,
    }
    after_accept = inputs.one_of("rule", rule, next_sizes)
    counted = CountedLoss(loss, start)

    trials = armijo_steps(counted, counted.start, first, c, after_accept)
    return follow_descent(trials, counted, steps, tolerance)
