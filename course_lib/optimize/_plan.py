"""The arguments of `sgd`, checked, and turned into what its loop needs."""

import math
from collections.abc import Callable, Iterator
from itertools import count, repeat
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from course_lib import inputs
from course_lib.inputs import Array, Seed
from course_lib.losses import FiniteSum, LossLike
from course_lib.losses.base import Rows
from course_lib.optimize._arguments import checked_rule, checked_step_sizes, refuse_too_large
from course_lib.optimize._evaluation import CountedLoss
from course_lib.optimize.rules import UpdateRule
from course_lib.optimize.sampling import SCHEMES, batches


class Plan:
    """Takes the arguments of `sgd`, in the same order and with the same meanings."""

    def __init__(
        self,
        loss: LossLike,
        start: ArrayLike,
        step_size: ArrayLike,
        epochs: float | None,
        batch_size: int,
        steps: int | None,
        sampling: str,
        schedule: Callable[[int], float] | None,
        average: float,
        rule: str | UpdateRule,
        runs: int | None,
    ) -> None:
        self.counted, sizes = CountedLoss(loss, start), checked_step_sizes(step_size)
        first, _ = self.counted.start, self.counted.first_loss  # both must be finite
        self.rule = checked_rule(rule, first, lockstep=sizes.size > 1 or runs is not None)

        self.terms = n = loss.terms if isinstance(loss, FiniteSum) else 1
        self._scheme = inputs.one_of("sampling", sampling, SCHEMES)
        replacing = sampling == "replacement"
        batch_size = inputs.count("batch_size", batch_size, least=1)
        self.batch_size = batch_size = batch_size if replacing else min(batch_size, n)
        self._per_epoch = math.ceil(n / batch_size)
        self._epoch_length = self._per_epoch * batch_size if replacing else n
        self.noisy = n > 1 and (batch_size < n or replacing)

        self.steps = _budget(epochs, steps, self._per_epoch)
        self._repeats = () if runs is None else (inputs.count("runs", runs, least=1),)
        streams, d = math.prod(self._repeats), len(first)
        widest = max(n, batch_size * d, sizes.size * d, sizes.size * batch_size)
        refuse_too_large(streams * sizes.size, self.steps, streams * widest)
        if not 0 <= inputs.number("average", average) <= 1:
            raise ValueError(f"average must be a share from 0 to 1, or True, but is {average}.")

        self.starts = np.tile(first, (*sizes.shape, *self._repeats, 1))
        # A step size per entry of β: NumPy multiplies equal shapes faster than it broadcasts.
        self._sizes = (sizes.T * np.ones_like(self.starts).T).T if sizes.ndim else sizes
        self._schedule = schedule

    @property
    def gradient(self) -> Callable[[Array, Rows], Array]:
        """A batch of every example gives the full gradient, with gradient descent's rounding."""
        if self.noisy and isinstance(self.counted.loss, FiniteSum):
            return self.counted.loss.batch_gradient
        return lambda beta, rows: self.counted.gradient(beta)

    def batches(self, seed: Seed) -> Iterator[Rows]:
        rng = inputs.generator(seed)
        return batches(self._scheme, rng, self._repeats, self.terms, self.batch_size)

    def step_sizes(self) -> Iterator[Array]:
        if self._schedule is None:
            return repeat(self._sizes)
        return (self._sizes * _factor(self._schedule, t) for t in count())

    def step_size_at(self, t: int) -> Array:
        """One for each run."""
        factor = _factor(self._schedule, t) if self._schedule else 1
        return factor * np.broadcast_to(self._sizes, self.starts.shape)[..., 0]

    def examples_read(self, steps: Any) -> Any:
        """After a number of steps, or an array of them."""
        epochs, rest = divmod(steps, self._per_epoch)
        return epochs * self._epoch_length + rest * self.batch_size


def _budget(epochs: float | None, steps: int | None, per_epoch: int) -> int:
    if steps is None:
        passes = inputs.non_negative("epochs", 3 if epochs is None else epochs)
        return inputs.count("epochs × batches per epoch", np.ceil(round(passes * per_epoch, 6)))
    if epochs is not None:
        raise ValueError(f"Give epochs or steps, not both: epochs is {epochs}, and steps {steps}.")
    return inputs.count("steps", steps)


def _factor(schedule: Callable[[int], float], t: int) -> float:
    if not callable(schedule):
        raise TypeError(
            f"schedule must be a function of the step, such as lambda t: 1 / (1 + t / 100), "
            f"but is {schedule!r}."
        )
    try:
        factor = schedule(t)
    except ZeroDivisionError as error:
        error.add_note(f"Your schedule raised this at t = {t}. Steps are counted from 0.")
        raise
    if not (isinstance(factor, float) and 0 <= factor < math.inf):
        return inputs.non_negative(f"schedule({t})", factor)
    return factor
