"""Follow `sgd` from checkpoint to checkpoint, so that no step reads all of the data."""

import math
from collections import deque
from collections.abc import Iterator
from heapq import merge
from itertools import groupby, islice, pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from course_lib import inputs, progress
from course_lib.inputs import Array
from course_lib.losses import FiniteSum
from course_lib.optimize._log import Checkpoint, Log
from course_lib.optimize._plan import Plan
from course_lib.optimize._status import CLIMB, harmless_rise
from course_lib.optimize.records import Run
from course_lib.optimize.rules import plain

Steps = NDArray[np.int64]
USUAL_CHECKPOINTS, USUAL_STORED_NUMBERS = 100, 1_000_000
STEPS_PER_PAUSE = 500  # to look for overflow, and to show progress
LONG_ROW = 192  # numbers; a multiple of 16
AT_REST = 1e-6  # a move, relative to β


def follow_sgd(iterates: Iterator[Array], plan: Plan, checkpoints: ArrayLike | None) -> Run:
    """Follow `iterates` for the steps of the plan, and report."""
    loss, log = plan.counted.loss, Log(plan.counted, plan.starts, calls_per_epoch=plan.terms)
    marks = _marks(plan.steps, checkpoints, plan.starts.size, log.room).tolist()
    betas = _record(log, plan.starts, iterates, marks)
    last_taken = max(0, int(log.ended_at.max()) - 1)  # a schedule may end with the run
    log.checkpoints = [
        Checkpoint(t, plan.examples_read(t), beta, plan.step_size_at(min(t, last_taken)))
        for t, beta in zip(marks, betas, strict=False)
    ]

    def rise() -> Array:
        largest = np.array([checkpoint.step_size for checkpoint in log.checkpoints]).max(axis=0)
        size, start = plan.batch_size if plan.noisy else None, plan.counted.start
        return harmless_rise(loss, start, largest, batch_size=size, plain=plan.rule is plain)

    is_descent = plan.rule is plain and not plan.noisy  # and then it is judged as such
    return log.report(
        plan.examples_read(log.ended_at),
        measure_now=not isinstance(loss, FiniteSum),  # cheap, and your own functions may change
        drifting=False if is_descent else _drifting(list(log.last_iterates)),
        harmless_rise=None if is_descent else rise,
    )


def _marks(steps: int, checkpoints: ArrayLike | None, size: int, room: int) -> Steps:
    """The steps to record, from 0 to the last, thinned to `room`. β has `size` numbers."""
    capacity = max(1, room)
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


def _record(log: Log, start: Array, iterates: Iterator[Array], marks: list[int]) -> list[Array]:
    """Note how the runs end, and return β at each mark, until every run has overflowed."""
    steps, marked, betas = marks[-1], set(marks), [start]
    last_steps = range(max(0, steps - CLIMB), steps)
    pauses = merge(marks, last_steps, range(0, steps, STEPS_PER_PAUSE))
    log.ended_at[...] = steps
    if 0 in last_steps:
        log.last_iterates.append(start)
    with progress.Bar("SGD", steps, "steps") as bar, np.errstate(all="ignore"):
        if start.shape[-1] >= LONG_ROW:  # to scale long rows, NumPy should not copy them first
            np.setbufsize(LONG_ROW)  # the end of `errstate` undoes this
        for before, now in pairwise(pause for pause, _ in groupby(pauses)):
            (beta,) = deque(islice(iterates, now - before), maxlen=1)
            bar.update(now - before)
            if not np.isfinite(beta).all():
                lost = ~np.isfinite(beta).all(axis=-1) & ~log.overflowed
                log.ended_at[lost], log.overflowed[lost] = now, True
                if log.overflowed.all():
                    break
            if now in last_steps:
                log.last_iterates.append(beta.copy())
            if now in marked:
                betas.append(np.where(log.overflowed[..., None], betas[-1], beta))
    log.last_iterates.append(betas[-1])
    return betas


def _drifting(iterates: list[Array]) -> NDArray[np.bool_]:
    """Did the last step move the run? If so, we spare it a full gradient, which is expensive."""
    before, last = iterates[-2:][0], iterates[-1]
    with np.errstate(all="ignore"):
        return np.array(abs(last - before).max(axis=-1) > AT_REST * (1 + abs(last).max(axis=-1)))
