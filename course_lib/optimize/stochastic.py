"""Stochastic gradient descent, with any batch size, sampling scheme, schedule and update rule."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import count, islice, repeat
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from course_lib import inputs
from course_lib.inputs import Array, Seed
from course_lib.losses import FiniteSum, LossLike
from course_lib.losses.base import Rows
from course_lib.optimize._arguments import (
    budget,
    checked_rule,
    checked_step_sizes,
    factor,
    refuse_too_large,
)
from course_lib.optimize._evaluation import CountedLoss
from course_lib.optimize._follow_sgd import Steps, marks_within, report, trace
from course_lib.optimize.records import Run, losses_at
from course_lib.optimize.rules import Memory, UpdateRule, plain
from course_lib.optimize.sampling import SCHEMES, batches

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
    oracle, sizes = CountedLoss(loss), checked_step_sizes(step_size)
    first, n = oracle.checked_start(start), loss.terms if isinstance(loss, FiniteSum) else 1
    first_loss = inputs.number("The loss at start", losses_at(oracle.loss, first))
    scheme = inputs.one_of("sampling", sampling, SCHEMES)
    update = checked_rule(rule, first, lockstep=sizes.size > 1 or runs is not None)
    batch_size = inputs.count("batch_size", batch_size, least=1)
    batch_size = batch_size if sampling == "replacement" else min(batch_size, n)
    per_epoch = math.ceil(n / batch_size)
    steps = budget(epochs, steps, per_epoch)
    repeats = () if runs is None else (inputs.count("runs", runs, least=1),)
    streams, d = math.prod(repeats), len(first)
    widest = max(n, batch_size * d, sizes.size * d, sizes.size * batch_size)
    refuse_too_large(streams * sizes.size, steps, streams * widest)
    if not 0 <= inputs.number("average", average) <= 1:
        raise ValueError(f"average must be a share from 0 to 1, or True, but is {average}.")

    beta = np.tile(first, (*sizes.shape, *repeats, 1))
    # A step size per entry of β: NumPy multiplies equal shapes faster than it broadcasts.
    eta = (sizes.T * np.ones_like(beta).T).T if sizes.ndim else sizes
    # A batch that holds every example is the full gradient, with gradient descent's own rounding.
    noisy = n > 1 and (batch_size < n or sampling == "replacement")
    iterates = stochastic_steps(
        loss.batch_gradient
        if noisy and isinstance(loss, FiniteSum)
        else lambda b, _: oracle.gradient(b),
        beta,
        batches(scheme, inputs.generator(seed), repeats, n, batch_size),
        repeat(eta) if schedule is None else (eta * factor(schedule, t) for t in count()),
        update,
    )
    if average:
        iterates = averaged(iterates, skip=steps - math.ceil(average * steps))

    def examples_read(done: Steps) -> Steps:
        epoch_length = per_epoch * batch_size if sampling == "replacement" else n
        return done // per_epoch * epoch_length + done % per_epoch * batch_size

    def step_size_at(t: int) -> Array:
        share = factor(schedule, t) if schedule else 1
        return share * np.broadcast_to(eta, beta.shape)[..., 0]

    path = trace(beta, iterates, marks_within(steps, checkpoints, beta.size))
    return report(
        path,
        oracle.loss,
        first_loss,
        examples_read,
        step_size_at,
        batch_size=batch_size if noisy else None,
        plain=update is plain,
    )
