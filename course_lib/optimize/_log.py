"""What every optimiser notes down on its way, and how those notes become a `Run`."""

from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from course_lib.inputs import Array
from course_lib.optimize._evaluation import CountedLoss, losses_at
from course_lib.optimize._minimum import Flags
from course_lib.optimize._status import CLIMB, Ending, status_of
from course_lib.optimize.records import History, Run

MOST_STORED_NUMBERS = 8_000_000


class Checkpoint(NamedTuple):
    """One entry of a history. A measure is None unless the algorithm needed it anyway."""

    step: int
    calls: int
    beta: Array
    step_size: float | Array
    loss: Array | None = None
    gradient_norm: Array | None = None


class Log:
    """Notes on some runs in lockstep. A run that overflows is held at its last finite iterate."""

    def __init__(self, counted: CountedLoss, starts: Array, calls_per_epoch: int = 1) -> None:
        self.counted, self.calls_per_epoch = counted, calls_per_epoch
        self.room = MOST_STORED_NUMBERS // starts.size  # for checkpoints
        self.checkpoints: list[Checkpoint] = []
        self.last_iterates: deque[Array] = deque(maxlen=CLIMB + 1)
        self.ended_at = np.zeros(starts.shape[:-1], dtype=np.int64)
        self.overflowed = np.zeros(starts.shape[:-1], dtype=bool)

    def history(self) -> History:
        steps, calls, betas, step_sizes, values, norms = zip(*self.checkpoints, strict=True)
        measures = {"loss": values, "gradient_norm": norms}
        complete = [name for name in measures if all(one is not None for one in measures[name])]
        return History(
            step=np.array(steps),
            calls=np.array(calls),
            epoch=(np.array(calls) - calls[0]) / self.calls_per_epoch,
            beta=np.array(betas),
            step_size=np.reshape(step_sizes, (len(steps), *self.ended_at.shape)),
            function=self.counted.loss,
            known={name: np.array(measures[name]) for name in complete},
        )

    def report(
        self,
        gradient_calls: ArrayLike,
        *,
        measure_now: bool,
        arrived: Flags | bool = False,
        stuck: Flags | bool = False,
        drifting: Flags | bool = False,
        harmless_rise: Callable[[], Array] | None = None,
    ) -> Run:
        """`measure_now` fills in the history's measures. The later arguments are `Ending`'s."""
        history, counted = self.history(), self.counted
        if measure_now:
            _ = history.loss, history.gradient_norm
        last_loss = history.loss[-1] if measure_now else losses_at(counted.loss, history.beta[-1])
        ending = Ending(
            counted.start,
            counted.first_loss,
            list(self.last_iterates),
            last_loss,
            self.overflowed,
            arrived=arrived,
            stuck=stuck,
            drifting=drifting,
            harmless_rise=harmless_rise,
        )
        return Run(
            solution=history.beta[-1].copy(),
            status=_unboxed(status_of(counted.loss, ending)),
            steps=_unboxed(self.ended_at),
            value_calls=_unboxed(np.full_like(self.ended_at, counted.value_calls)),
            gradient_calls=_unboxed(np.asarray(gradient_calls)),
            history=history,
        )


def _unboxed(per_run: NDArray[Any]) -> Any:
    """A Python value for a single run, and the array itself for several."""
    return per_run.item() if per_run.ndim == 0 else per_run
