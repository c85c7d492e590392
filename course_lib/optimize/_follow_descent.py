"""Follow `gradient_descent` or `armijo` step by step, and end each run once it has arrived."""

from collections import deque
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from course_lib import inputs, progress
from course_lib.inputs import Array
from course_lib.losses import Loss
from course_lib.optimize._evaluation import CountedLoss
from course_lib.optimize._minimum import Flags, at_minimum
from course_lib.optimize._status import CLIMB, Ending, status_of
from course_lib.optimize.records import MOST_STORED_NUMBERS, History, Run, State, unboxed

MOST_CHECKPOINTS = 5_000
STEPS_PER_REPORT = 200  # of progress
SHRUNK = 2e-11  # the share of the first gradient at which to look for a minimum
STRIDE = 8  # steps between looks, so that the runs of a lockstep share them
FIRST_ROUTINE_LOOK = 128  # steps. A run that starts near the minimum cannot shrink that much
PRECISION, ROUTINE_PRECISION = 1e-8, 1e-10  # more than a status needs, as there are steps to spare


class AtTolerance:
    """The user's own test: ‖∇L‖ ≤ tolerance, scaled down if L and ‖∇L‖ both start below 1."""

    def __init__(self, tolerance: float, first_loss: float, first_norm: Array) -> None:
        self.small = tolerance * np.minimum(1, np.maximum(first_norm, abs(first_loss)))

    def unfinished(self, running: Flags, step: int, beta: Array, norm: Array) -> Flags:
        return running & (norm > self.small)


class AtMinimum:
    """The default. To test for a minimum is expensive, so it waits for a sign or a routine look."""

    def __init__(self, oracle: CountedLoss, first_norm: Array) -> None:
        self.oracle, self.first_norm = oracle, first_norm
        self.small, self.next_look = SHRUNK * first_norm, FIRST_ROUTINE_LOOK

    def unfinished(self, running: Flags, step: int, beta: Array, norm: Array) -> Flags:
        if step > STRIDE and step % STRIDE:
            return running
        if np.count_nonzero(due := running & (norm <= self.small)):
            self.small = np.where(due, np.where(norm > 0, norm / 100, -1), self.small)
            running = running & ~self._at_minimum(beta, due, PRECISION)
        if step == self.next_look:
            due, self.next_look = running & (norm <= self.first_norm), 2 * step
            running = running & ~self._at_minimum(beta, due, ROUTINE_PRECISION)
        return running

    def _at_minimum(self, beta: Array, due: Flags, precision: float) -> Flags:
        found = np.array(due)
        found[due] = at_minimum(self.oracle.loss, beta[due], self.oracle.start, precision)
        return found


class Checkpoint(NamedTuple):
    step: int
    calls: int
    state: State
    gradient_norm: Array


class Path(NamedTuple):
    checkpoints: list[Checkpoint]
    last_iterates: list[Array]
    ended_at: NDArray[np.int64]
    overflowed: NDArray[np.bool_]
    unfinished: NDArray[np.bool_]


def drive(states: Iterator[State], oracle: CountedLoss, steps: int, tolerance: float | None) -> Run:
    """Follow `states` for at most `steps` iterations, and report."""
    steps = inputs.count("steps", steps)
    with np.errstate(all="ignore"):
        first = next(states)
        first_loss = inputs.number("The loss at start", oracle.loss.value(oracle.start))
        norm = _norm(inputs.finite("The gradient at start", first.gradient))
        finish = (
            AtMinimum(oracle, norm)
            if tolerance is None
            else AtTolerance(inputs.non_negative("tolerance", tolerance), first_loss, norm)
        )
        path = _follow(first, _with_progress(states, steps), oracle, finish)
    history, ended_at = _history(path.checkpoints, oracle.loss), path.ended_at
    ending = Ending(
        oracle.start,
        first_loss,
        path.last_iterates,
        history.loss[-1],
        path.overflowed,
        arrived=~path.unfinished,
        stuck=ended_at < steps,
    )
    # A run that ended before the others in its lockstep is not charged for their later steps.
    not_charged = history.step[-1] - ended_at
    return Run(
        solution=history.beta[-1].copy(),
        status=unboxed(status_of(oracle.loss, ending)),
        steps=unboxed(ended_at),
        value_calls=unboxed(np.full_like(ended_at, oracle.value_calls)),
        gradient_calls=unboxed(oracle.gradient_calls - not_charged),
        history=history,
    )


def _with_progress(states: Iterator[State], steps: int) -> Iterator[State]:
    """The first `steps` states. Most runs end too soon to be worth making a bar for."""
    yield from islice(states, min(steps, STEPS_PER_REPORT))
    if steps > STEPS_PER_REPORT:
        with progress.bar("Descent", steps, "steps") as bar:
            for step, state in zip(range(STEPS_PER_REPORT, steps), states, strict=False):
                if step % STEPS_PER_REPORT == 0:
                    bar.update(STEPS_PER_REPORT)
                yield state


def _follow(
    first: State, rest: Iterator[State], oracle: CountedLoss, finish: AtMinimum | AtTolerance
) -> Path:
    capacity = min(MOST_CHECKPOINTS, max(2, MOST_STORED_NUMBERS // first.beta.size))
    running = np.ones(first.beta.shape[:-1], dtype=bool)
    overflowed, ended_at = ~running, np.zeros(running.shape, dtype=np.int64)
    latest = Checkpoint(0, 0, first, _norm(first.gradient))
    checkpoints, stride = [], 1
    last_iterates: deque[Array] = deque(maxlen=CLIMB + 1)
    for step, state in enumerate(chain([first], rest)):
        norm = _norm(state.gradient)
        ended_at[running] = step
        moved = running & (norm < np.inf)
        if np.count_nonzero(moved) < moved.size:  # hold each finished run where it ended
            overflowed |= running & ~moved
            beta = np.where(moved[..., None], state.beta, latest.state.beta)
            state = State(beta, state.gradient, state.step_size)
            norm = np.where(moved, norm, latest.gradient_norm)
        latest = Checkpoint(step, oracle.value_calls + oracle.gradient_calls, state, norm)
        if step % stride == 0:
            checkpoints.append(latest)
        if len(checkpoints) > capacity + 1:
            checkpoints, stride = checkpoints[::2], 2 * stride
        last_iterates.append(state.beta)
        running = finish.unfinished(moved, step, state.beta, norm)
        if not np.count_nonzero(running):
            break
    if checkpoints[-1] is not latest:
        checkpoints.append(latest)
    return Path(checkpoints, list(last_iterates), ended_at, overflowed, running)


def _history(checkpoints: list[Checkpoint], loss: Loss) -> History:
    steps, calls, states, norms = zip(*checkpoints, strict=True)
    known = {"gradient_norm": np.array(norms)}
    if all(state.value is not None for state in states):
        known["loss"] = np.array([state.value for state in states])
    return History(
        step=np.array(steps),
        calls=np.array(calls),
        epoch=np.array(calls, dtype=float) - calls[0],
        beta=np.array([state.beta for state in states]),
        step_size=np.reshape([state.step_size for state in states], np.shape(norms)),
        function=loss,
        known=known,
    )


def _norm(gradient: Array) -> Array:
    norm: Array = np.sqrt(np.vecdot(gradient, gradient))
    return norm
