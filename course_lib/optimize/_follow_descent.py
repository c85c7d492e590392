"""Follow `gradient_descent` or `armijo` step by step, and end each run once it has arrived."""

from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from course_lib import inputs, progress
from course_lib.inputs import Array
from course_lib.optimize._evaluation import CountedLoss
from course_lib.optimize._log import Checkpoint, Log
from course_lib.optimize._minimum import Flags, at_minimum
from course_lib.optimize.records import Run, State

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

    def __init__(self, counted: CountedLoss, first_norm: Array) -> None:
        self.counted, self.first_norm = counted, first_norm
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
        found[due] = at_minimum(self.counted.loss, beta[due], self.counted.start, precision)
        return found


def follow_descent(
    states: Iterator[State], counted: CountedLoss, steps: int, tolerance: float | None
) -> Run:
    """Follow `states` for at most `steps` iterations, and report."""
    steps = inputs.count("steps", steps)
    with np.errstate(all="ignore"):
        first, first_loss = next(states), counted.first_loss
        norm = _norm(inputs.finite("The gradient at start", first.gradient))
        finish = (
            AtMinimum(counted, norm)
            if tolerance is None
            else AtTolerance(inputs.non_negative("tolerance", tolerance), first_loss, norm)
        )
        log = Log(counted, first.beta)
        unfinished = _record(log, first, _with_progress(states, steps), finish)
    # A run that ended before the others in its lockstep is not charged for their later steps.
    calls = counted.gradient_calls - (log.checkpoints[-1].step - log.ended_at)
    return log.report(calls, measure_now=True, arrived=~unfinished, stuck=log.ended_at < steps)


def _with_progress(states: Iterator[State], steps: int) -> Iterator[State]:
    """The first `steps` states. Most runs end too soon to be worth making a bar for."""
    yield from islice(states, min(steps, STEPS_PER_REPORT))
    if steps > STEPS_PER_REPORT:
        with progress.Bar("Descent", steps, "steps") as bar:
            for step, state in zip(range(STEPS_PER_REPORT, steps), states, strict=False):
                if step % STEPS_PER_REPORT == 0:
                    bar.update(STEPS_PER_REPORT)
                yield state


def _record(
    log: Log, first: State, rest: Iterator[State], finish: AtMinimum | AtTolerance
) -> Flags:
    """Fill in the log until the states or the runs end. Returns which runs had not finished."""
    room, stride = min(MOST_CHECKPOINTS, max(2, log.room)), 1
    running, held_beta, held_norm = ~log.overflowed, first.beta, _norm(first.gradient)
    for step, (beta, gradient, step_size, value) in enumerate(chain([first], rest)):
        norm = _norm(gradient)
        log.ended_at[running] = step
        moved = running & (norm < np.inf)
        if np.count_nonzero(moved) < moved.size:  # hold each finished run where it ended
            log.overflowed |= running & ~moved
            beta, value = np.where(moved[..., None], beta, held_beta), None
            norm = np.where(moved, norm, held_norm)
        held_beta, held_norm = beta, norm
        calls = log.counted.value_calls + log.counted.gradient_calls
        latest = Checkpoint(step, calls, beta, step_size, value, norm)
        if step % stride == 0:
            log.checkpoints.append(latest)
        if len(log.checkpoints) > room + 1:
            log.checkpoints, stride = log.checkpoints[::2], 2 * stride
        log.last_iterates.append(beta)
        running = finish.unfinished(moved, step, beta, norm)
        if not np.count_nonzero(running):
            break
    if log.checkpoints[-1] is not latest:
        log.checkpoints.append(latest)
    return running


def _norm(gradient: Array) -> Array:
    norm: Array = np.sqrt(np.vecdot(gradient, gradient))
    return norm
