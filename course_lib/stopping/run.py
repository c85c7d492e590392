"""One run of SGD as a stopping rule sees it, with the bookkeeping that a rule should not need."""

from collections.abc import Callable, Iterator
from functools import cache
from math import isfinite
from typing import Literal

import numpy as np

from course_lib import inputs
from course_lib.inputs import Array
from course_lib.stopping._stream import Stream
from course_lib.stopping.algorithm import Draw, Pull, StepSize, sgd_steps

Status = Literal["stopped", "out of updates", "out of samples"]

USUAL_UPDATES, MOST_UPDATES = 100_000, 10**7


@cache
def _daxpy() -> Callable[..., Array]:
    """y += a·x, in one BLAS call where NumPy needs two."""
    from scipy.linalg.blas import daxpy  # slow to import, and needed only for averaging

    return daxpy


class LiveRun:
    """Loop over it to drive SGD. Each `Draw` comes before its sample is learned from.

    A second loop carries on where the first left off. The draws end at `max_updates`.
    """

    def __init__(
        self,
        stream: Stream,
        step_size: StepSize,
        pull: Pull,
        max_updates: int | None,
        averaged: bool,
    ) -> None:
        self.theta: Array = np.zeros(stream.X.shape[1] + len(stream.constant))
        self.updates = 0
        self.margins: list[float] = []  # of every draw so far, the current one included
        self.scored = 0
        self.status: Status = "stopped"
        self._stream, self._samples = stream, iter(stream)
        self._averaged, self._weighted_sum = averaged, np.zeros_like(self.theta)
        self.max_updates = USUAL_UPDATES if max_updates is None else max_updates
        self._max_may_rise = max_updates is None
        self._draws = self._recorded(step_size, pull)

    def __iter__(self) -> Iterator[Draw]:
        return self._draws

    def _recorded(self, step_size: StepSize, pull: Pull) -> Iterator[Draw]:
        for draw in sgd_steps(self._samples, self.theta, step_size, pull):
            self.record(draw)
            yield draw
            if self.updates == self.max_updates:
                self.status = "out of updates"
                return

    def record(self, draw: Draw) -> None:
        """Note the next draw. A loop over the run does this by itself."""
        self.theta, self.updates = draw.theta, len(self.margins)
        if not isfinite(draw.margin):
            raise ValueError(
                f"SGD diverged: a margin overflowed after {self.updates:,} updates. "
                "Lower relative_step, or look for huge entries in X."
            )
        self.margins.append(draw.margin)
        if self._averaged:
            self._weighted_sum = _daxpy()(draw.theta, self._weighted_sum, a=self.updates)

    def solution(self) -> Array:
        """The latest θ or, if averaged, the mean of the iterates with weight t on the t-th."""
        if self._averaged and self.updates:
            return self._weighted_sum / (self.updates * (self.updates + 1) / 2)
        return self.theta

    def updates_in(self, epochs: float) -> int:
        """How many updates bring the cost to `epochs` passes, preliminary sample included.

        A table under five times the size of that sample cannot spare it, and is not charged.
        The default `max_updates` rises to allow that many.
        """
        rows, preliminary = len(self._stream.X), len(self._stream.order.preliminary)
        updates = max(1, round(epochs * rows) - (preliminary if rows >= 5 * preliminary else 0))
        if self._max_may_rise:
            self.max_updates = min(max(self.max_updates, updates), max(MOST_UPDATES, rows))
        return updates

    def first_epoch(self) -> Iterator[Draw]:
        """The draws of one epoch. If the rule outlasts them, the run is "out of samples"."""
        last = self.updates_in(epochs=1)
        for draw in self:
            yield draw
            if self.updates >= last:
                self.status = "out of samples"
                return

    def skip(self) -> Array:
        """The next folded sample, which SGD then passes over."""
        return next(self._samples)

    def set_aside(self, size: int) -> Array:
        """`size` folded samples that SGD will never learn from."""
        size, rows = inputs.count("size", size, least=1), len(self._stream.X)
        if self.margins:
            raise ValueError("Call set_aside before the loop: SGD has already drawn samples.")
        if self._stream.held_out_count + size > rows // 2:
            raise ValueError(
                f"A validation set may take at most half of the {rows} rows of X, but the rule "
                f"asks for {self._stream.held_out_count + size}."
            )
        self._stream.held_out_count += size
        return self._stream.fold(self._stream.order.spare(self._stream.held_out_count)[-size:])

    def score(self, samples: Array) -> Array:
        """The margins of folded `samples` at the latest θ. Each is counted as validation work."""
        margins = samples @ self.theta
        self.scored += margins.size
        return margins
