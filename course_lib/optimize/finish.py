"""When `gradient_descent` and `armijo` may end a run before its steps are used up."""

import numpy as np

from course_lib.inputs import Array
from course_lib.optimize.minimum import Flags, at_minimum
from course_lib.optimize.oracle import Oracle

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

    def __init__(self, oracle: Oracle, first_norm: Array) -> None:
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
