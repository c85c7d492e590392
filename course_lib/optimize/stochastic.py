"""Stochastic gradient descent, with any batch size, sampling scheme, schedule and update rule."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Literal

from numpy.typing import ArrayLike

from course_lib.inputs import Array, Seed
from course_lib.losses import LossLike
from course_lib.losses.base import Rows
from course_lib.optimize._follow_sgd import follow_sgd
from course_lib.optimize._plan import Plan
from course_lib.optimize.records import Run
from course_lib.optimize.rules import Memory, UpdateRule

Sampling = Literal["shuffle", "replacement", "in order"]


def stochastic_steps(
    gradient: Callable[[Array, Rows], Array],
    beta: Array,
    batches: Iterable[Rows],
    step_sizes: Iterable[Array],
    rule: UpdateRule,
) -> Iterator[Array]:
    """β ← β − η · rule(gradient of one batch), for each batch in turn. It changes β in place."""
    memory: Memory = defaultdict(float)
    for rows, step_size in zip(batches, step_sizes, strict=False):
        beta -= step_size * rule(gradient(beta, rows), memory)
        yield beta


def averaged(iterates: Iterator[Array], skip: int) -> Iterator[Array]:
    """The first `skip` iterates as they are, and then the running mean of those that follow."""
    yield from islice(iterates, skip)
    total: Array | float = 0.0
    for number, beta in enumerate(iterates, start=1):
        total = total + beta
        yield total / number


def sgd(
    loss: LossLike,
    start: ArrayLike,
    step_size: ArrayLike = 0.1,
    epochs: float | None = None,
    batch_size: int = 1,
    *,
    steps: int | None = None,
    sampling: Sampling = "shuffle",
    schedule: Callable[[int], float] | None = None,
    average: float = 0,
    rule: str | UpdateRule = "plain",
    runs: int | None = None,
    seed: Seed = 0,
    checkpoints: ArrayLike | None = None,
) -> Run:
    """Run SGD for `epochs` passes over the data (3 by default), or else for `steps` batches.

    Step t = 0, 1, … has size `step_size` × `schedule(t)`, and follows `rule`: one of `RULES` by
    name, or your own. `average` is the share of the iterates, counted from the end, whose mean is
    reported in place of the last: True for all, 0.5 for the second half.

    `runs` makes that many runs on independent samples, and an array of k step sizes makes k runs
    on the same samples. `checkpoints` is how many evenly spaced steps the history keeps (up to 100
    by default), or a list of them. A loss that is no `FiniteSum` counts as one term, with no noise.

    >>> from course_lib.losses import LeastSquares
    >>> to_the_mean = LeastSquares([[1], [1], [1]], [1, 2, 9])
    >>> sgd(to_the_mean, [0], 0.5, epochs=1, schedule=lambda t: 1 / (t + 1)).solution.round(9)
    array([4.])
    >>> sgd(to_the_mean, [0], step_size=[0.01, 0.1], runs=5).solution.shape
    (2, 5, 1)
    """
    plan = Plan(
        loss, start, step_size, epochs, batch_size, steps, sampling, schedule, average, rule, runs
    )

    beta, batches = plan.starts.copy(), plan.batches(seed)
    iterates = stochastic_steps(plan.gradient, beta, batches, plan.step_sizes(), plan.rule)
    if average:
        iterates = averaged(iterates, skip=plan.steps - math.ceil(average * plan.steps))
    return follow_sgd(iterates, plan, checkpoints)
