"""What an optimiser reports."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from course_lib import limits
from course_lib.inputs import Array
from course_lib.losses import FiniteSum, Loss

MOST_STORED_NUMBERS = 8_000_000
POINTS_PER_BATCH = 32
MEANINGS = {
    "converged": "it is at a minimum, or within your tolerance",
    "out of steps": "the steps ran out before the gradient became negligible",
    "diverged": "the loss overflowed, is above its start or is climbing; try a smaller step size",
    "stalled": "no step lowers the loss, yet this is no minimum; look for a wrong gradient, a "
    "kink, badly scaled features, a huge constant in the loss or a far too small first step",
}


class State(NamedTuple):
    """Where an algorithm stands between two iterations."""

    beta: Array
    gradient: Array
    step_size: float | Array
    value: Array | None = None  # given only by an algorithm that needs L(β) anyway


@dataclass(frozen=True, eq=False)
class History:
    """Checkpoints along the first axis, from the start to the end. Entry i of each field belongs
    to the same moment. A long run keeps evenly spaced checkpoints: `step` says which.

    `loss` and `gradient_norm` read all of the data. Unless the algorithm needed them anyway, they
    are computed when first asked for, so that they add nothing to the cost of a step.
    """

    step: NDArray[np.int64]  # iterations done
    calls: NDArray[np.int64]  # oracle calls made, of both kinds; SGD makes one per example
    epoch: Array  # passes over the data that those iterations took
    beta: Array
    step_size: Array  # the step size to be tried next
    function: Loss = field(repr=False)
    known: dict[str, Array] = field(default_factory=dict, repr=False)

    @property
    def loss(self) -> Array:
        if "loss" not in self.known:
            self.known["loss"] = losses_at(self.function, self.beta)
        return self.known["loss"]

    @property
    def gradient_norm(self) -> Array:
        if "gradient_norm" not in self.known:
            self.known["gradient_norm"] = gradient_norms(self.function, self.beta)
        return self.known["gradient_norm"]


def points_per_batch(loss: Loss) -> int:
    """As many as leave room for their scores twice over."""
    terms = loss.terms if isinstance(loss, FiniteSum) else 1
    return max(1, min(POINTS_PER_BATCH, limits.MOST_NUMBERS // (2 * terms)))


def _in_batches(measure: Callable[[Array], Array], points: Array, size: int) -> Array:
    """One number per point. A batch is one matrix product, much cheaper than a call per point."""
    flat = points.reshape(-1, points.shape[-1])
    batches = np.split(flat, range(size, len(flat), size))
    with np.errstate(all="ignore"):
        return np.concatenate([measure(batch) for batch in batches]).reshape(points.shape[:-1])


def losses_at(loss: Loss, points: Array) -> Array:
    return _in_batches(loss.value, points, points_per_batch(loss))


def gradient_norms(loss: Loss, points: Array) -> Array:
    return _in_batches(
        lambda batch: np.linalg.norm(loss.gradient(batch), axis=-1), points, points_per_batch(loss)
    )


def unboxed(per_run: NDArray[Any]) -> Any:
    """A Python value for a single run, and the array itself for several."""
    return per_run.item() if per_run.ndim == 0 else per_run


@dataclass(frozen=True, eq=False)
class Run:
    """The outcome. With several runs in lockstep, every field has one entry per run.

    `solution` is the last iterate that was finite. `status` is one of the keys of `MEANINGS`.
    The call counts are the algorithm's own: values computed only for the history are left out.
    """

    solution: Array
    status: str | NDArray[np.str_]
    steps: int | NDArray[np.int64]
    value_calls: int | NDArray[np.int64]
    gradient_calls: int | NDArray[np.int64]
    history: History

    def __repr__(self) -> str:
        if isinstance(self.status, str):
            loss = losses_at(self.history.function, self.solution)
            where = "" if self.status == "diverged" else f", at loss {loss:.4g}"
            return f"Run({self.status} after {self.steps:,} steps{where}: {MEANINGS[self.status]})"
        tally = zip(*np.unique(self.status, return_counts=True), strict=True)
        return f"Run({', '.join(f'{runs} {status}' for status, runs in tally)})"
