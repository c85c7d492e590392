"""What an optimiser reports."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from course_lib.inputs import Array
from course_lib.losses import Loss
from course_lib.optimize._evaluation import gradient_norms, losses_at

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
