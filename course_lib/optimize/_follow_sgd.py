"""The bookkeeping around SGD. It is done at checkpoints, so that no step reads all the data."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from heapq import merge
from itertools import groupby, islice, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from course_lib import inputs, progress
from course_lib.inputs import Array
from course_lib.losses import FiniteSum, Loss
from course_lib.optimize._status import CLIMB, Ending, harmless_rise, status_of
from course_lib.optimize.records import MOST_STORED_NUMBERS, History, Run, losses_at, unboxed

Steps = NDArray[np.int64]
USUAL_CHECKPOINTS, USUAL_STORED_NUMBERS = 100, 1_000_000
STEPS_PER_PAUSE = 500  # to look for overflow, and to show progress
AT_REST = 1e-6  # a move, relative to β


def marks_within(steps: int, checkpoints: ArrayLike | None, size: int) -> Steps:
    """The steps to record, from 0 to the last, thinned if iterates of `size` would not fit."""
    capacity = max(1, MOST_STORED_NUMBERS // size)
    if checkpoints is None:
        checkpoints = np.clip(USUAL_STORED_NUMBERS // size, 1, USUAL_CHECKPOINTS)
    if np.ndim(checkpoints) == 0:
        wanted = inputs.count("checkpoints", inputs.number("checkpoints", checkpoints), least=1)
        chosen = np.linspace(0, steps, min(wanted, steps, capacity) + 1)
    else:
        chosen = inputs.vector("checkpoints", checkpoints)
        if chosen.min() < 0 or chosen.max().round() > steps:
            raise ValueError(
                f"checkpoints must be steps from 0 to {steps:,}, but they run from "
                f"{chosen.min():g} to {chosen.max():g}."
            )
        chosen = chosen[:: math.ceil(len(chosen) / capacity)]
    return np.unique(np.append(chosen, [0, steps]).round().astype(np.int64))


class Path(NamedTuple):
    """What was seen of the runs. One that overflows is held at its last finite checkpoint."""

    marks: Steps
    betas: Array
    ended_at: Steps  # the last step, or the one at which the overflow was noticed
    overflowed: NDArray[np.bool_]
    last_iterates: list[Array]


def trace(start: Array, iterates: Iterator[Array], marks: Steps) -> Path:
    steps, recorded = int(marks[-1]), set(marks.tolist())
    last_steps = range(max(0, steps - CLIMB), steps)
    pauses = merge(sorted(recorded), last_steps, range(0, steps, STEPS_PER_PAUSE))
    betas, last_iterates = [start.copy()], [start.copy()] if 0 in last_steps else []
    ended_at, overflowed = np.full(start.shape[:-1], steps), np.zeros(start.shape[:-1], dtype=bool)
    with progress.bar("SGD", steps, "steps") as bar, np.errstate(all="ignore"):
        for before, now in pairwise(pause for pause, _ in groupby(pauses)):
            (beta,) = deque(islice(iterates, now - before), maxlen=1)
            bar.update(now - before)
            if not np.isfinite(beta).all():
                lost = ~np.isfinite(beta).all(axis=-1) & ~overflowed
                ended_at[lost], overflowed[lost] = now, True
                if overflowed.all():
                    break
            if now in last_steps:
                last_iterates.append(beta.copy())
            if now in recorded:
                betas.append(np.where(overflowed[..., None], betas[-1], beta))
    return Path(
        marks[: len(betas)], np.array(betas), ended_at, overflowed, [*last_iterates, betas[-1]]
    )


def report(
    path: Path,
    loss: Loss,
    first_loss: float,
    examples_read: Callable[[Steps], Steps],
    step_size_at: Callable[[int], Array],
    *,
    batch_size: int | None,
    plain: bool,
) -> Run:
    """`batch_size` is None if every step read all of the data, and `plain` is about the rule."""
    calls, n = examples_read(path.marks), loss.terms if isinstance(loss, FiniteSum) else 1
    last_taken = max(0, int(path.ended_at.max()) - 1)  # a schedule may end with the run
    sizes = np.array([step_size_at(min(t, last_taken)) for t in path.marks.tolist()])
    history = History(path.marks, calls, calls / n, path.betas, sizes, loss)
    if not isinstance(loss, FiniteSum):  # cheap now, and your own functions may change later
        _ = history.loss, history.gradient_norm
    start, last = path.betas.reshape(-1, path.betas.shape[-1])[0], path.betas[-1]
    ending = Ending(start, first_loss, path.last_iterates, losses_at(loss, last), path.overflowed)
    if batch_size is not None or not plain:  # or else it is gradient descent, and judged as such
        largest = sizes.max(axis=0)
        ending = replace(
            ending,
            drifting=_drifting(path.last_iterates),
            harmless_rise=lambda: harmless_rise(
                loss, start, largest, batch_size=batch_size, plain=plain
            ),
        )
    return Run(
        solution=path.betas[-1].copy(),
        status=unboxed(status_of(loss, ending)),
        steps=unboxed(path.ended_at),
        value_calls=unboxed(np.zeros_like(path.ended_at)),
        gradient_calls=unboxed(np.asarray(examples_read(path.ended_at))),
        history=history,
    )


def _drifting(iterates: list[Array]) -> NDArray[np.bool_]:
    """Did the last step move the run? If so, we spare it a full gradient, which is expensive."""
    before, last = iterates[-2:][0], iterates[-1]
    with np.errstate(all="ignore"):
        return np.array(abs(last - before).max(axis=-1) > AT_REST * (1 + abs(last).max(axis=-1)))
