"""How a run ended. Every optimiser asks here, and the answer does not depend on any units."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from course_lib.inputs import Array
from course_lib.losses import FiniteSum, Loss
from course_lib.losses.linear import LinearLoss
from course_lib.optimize._evaluation import losses_at
from course_lib.optimize._minimum import Flags, at_minimum, axis_curvatures

PRECISION = 1e-5  # of β. A loss is flat at its minimum, so L then has twice as many digits
OVERFLOWING = 1e300
CLIMB = 5  # this many rises in a row, at the end of a descent, count as divergence
MOST_TERMS_SAMPLED = 1000
WIDEST_NOISE_FLOOR = 1000  # in usual rises


@dataclass(frozen=True, eq=False)
class Ending:
    """What is known of some runs when they end. Each flag is one per run, or one for all."""

    start: Array
    first_loss: float
    last_iterates: Sequence[Array]  # up to CLIMB + 1, of which the last is the solution
    last_loss: Array
    overflowed: Flags
    arrived: Flags | bool = False  # it ended early, at a minimum or at the user's own tolerance
    stuck: Flags | bool = False  # the algorithm found no step to take
    drifting: Flags | bool = False  # noise or momentum is still moving it
    # For a method that may go uphill by design: how far above its start each run may end.
    harmless_rise: Callable[[], Array] | None = None


def status_of(loss: Loss, end: Ending) -> NDArray[np.str_]:
    solution = end.last_iterates[-1]
    with np.errstate(all="ignore"):
        overflowed = end.overflowed | ~(abs(end.last_loss) < OVERFLOWING)
        converged = np.array(~overflowed & end.arrived)
        unsure = ~(overflowed | converged | end.drifting)
        converged[unsure] = at_minimum(loss, solution[unsure], end.start, PRECISION)

        # A run that starts at the minimum and stays there may rise by rounding alone.
        stayed = np.isclose(solution, end.start, 2 * PRECISION, 2 * PRECISION).all(axis=-1)
        rise, suspect = end.last_loss - end.first_loss, ~(overflowed | (converged & stayed))
        if end.harmless_rise is None:
            rose = _rose(loss, end.start, solution, end.last_loss, np.where(suspect, rise, 0))
            rose |= _climbing(loss, end, among=suspect & ~converged & ~rose)
        elif (rose := suspect & (rise > 0)).any():
            rose &= rise > end.harmless_rise()
    return np.select(
        [overflowed | rose, converged, np.asarray(end.stuck)],
        ["diverged", "converged", "stalled"],
        "out of steps",
    )


def _climbing(loss: Loss, end: Ending, among: Flags) -> Flags:
    climbing = np.array(among & (len(end.last_iterates) > CLIMB))
    value = np.array(end.last_loss)
    for after, before in pairwise(reversed(end.last_iterates)):
        if not climbing.any():
            break
        earlier = value.copy()
        earlier[climbing] = losses_at(loss, before[climbing])
        climbing, value = _rose(loss, before, after, value, value - earlier), earlier
    return climbing


def _rose(loss: Loss, before: Array, after: Array, value: Array, rise: Array) -> Flags:
    """Did the loss truly rise to `value`? If rounding could explain it, the slopes must agree."""
    rose = np.array(rise > 0)
    slight = rose & (rise <= 1e-9 * abs(value))
    if slight.any():
        before, after = np.broadcast_to(before, after.shape)[slight], after[slight]
        leaving, arriving = (np.vecdot(loss.gradient(at), after - before) for at in (before, after))
        rose[slight] = leaving + arriving > 1e-9 * abs(leaving)
    return rose


def harmless_rise(
    loss: Loss, start: Array, step_size: Array, *, batch_size: int | None, plain: bool
) -> Array:
    """One rise for each step size. `batch_size` is None if every step reads all of the data.

    A step that overshoots on a typical batch may double the loss. A shorter one leaves the run
    bouncing on a noise floor, however high, and so only an explosion counts as divergence.
    """
    curvature = axis_curvatures(loss, start[None]).sum()
    if isinstance(loss, LinearLoss):  # β = 0 has learned nothing, and is the level to beat
        first = float(loss.value(start))
        ignorant = float(loss.value(0 * start)) if start.any() else first
        usual = np.full_like(step_size, 2 * max(first, ignorant) - first)
    else:  # a constant may have been added, so ask how far a term could fall
        reach = np.full_like(step_size, 1 / curvature) if curvature > 0 else step_size
        usual = reach * _mean_squared_gradient(loss, start) / 2
    if batch_size is None or not isinstance(loss, FiniteSum):
        return usual
    overshoots = plain & (step_size * curvature / batch_size > 2)
    # One outlier can hold the whole loss, and so can be n times as bad as a usual term.
    return np.where(overshoots, 1, max(WIDEST_NOISE_FLOOR, 10 * loss.terms)) * usual


def _mean_squared_gradient(loss: Loss, beta: Array) -> float:
    if not isinstance(loss, FiniteSum):
        return float(np.sum(loss.gradient(beta) ** 2))
    rows = np.arange(0, loss.terms, 1 + loss.terms // MOST_TERMS_SAMPLED)
    return float(np.mean([np.sum(loss.batch_gradient(beta, row) ** 2) for row in rows[:, None]]))
