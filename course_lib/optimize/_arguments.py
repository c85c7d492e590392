"""Check the arguments of an optimiser before a long run begins."""

from collections import defaultdict
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from course_lib import inputs, limits
from course_lib.inputs import Array
from course_lib.losses.linear import LinearLoss
from course_lib.optimize._evaluation import CountedLoss
from course_lib.optimize.rules import RULES, UpdateRule

MOST_STEP_SIZES = 100_000
MOST_RUNS = 2_000_000  # over all step sizes
MOST_STEPS = 10**11  # over all runs


def checked_rule(chosen: str | UpdateRule, start: Array, lockstep: bool) -> UpdateRule:
    """The rule, once it has passed some trials, each with a memory of its own."""
    rule = chosen if callable(chosen) else inputs.one_of("rule", chosen, RULES)
    if isinstance(rule, partial) and rule.func in RULES.values():
        for name in {"inertia", "decay"} & set(rule.keywords):
            if not 0 <= inputs.number(name, rule.keywords[name]) < 1:
                raise ValueError(f"{name} must be in [0, 1), but is {rule.keywords[name]}.")

    def trial(gradient: Array) -> Array:
        with np.errstate(all="ignore"):
            direction = rule(gradient.copy(), defaultdict(float))
        if not isinstance(direction, np.ndarray) or direction.shape != gradient.shape:
            found = f"shape {direction.shape}" if hasattr(direction, "shape") else repr(direction)
            raise ValueError(
                "rule(gradient, memory) must return one direction, an array of the gradient's "
                f"shape {gradient.shape}, but returned {found}."
            )
        return direction

    gradient = np.arange(2, len(start) + 2).astype(float)
    alone = trial(gradient)
    is_random = not np.array_equal(alone, trial(gradient))
    if (
        lockstep
        and not is_random
        and not np.allclose(trial(np.outer([1, 1e3], gradient))[0], alone)
    ):
        raise ValueError(
            "This rule lets one run affect another. Each row of the gradient is a separate run, "
            "so take norms, sums and maxima with axis=-1, keepdims=True."
        )
    return rule


def refuse_too_large(runs: int, steps: int, widest_array: int) -> None:
    """`runs` is the number in lockstep, counting each step size."""
    remedy = "Use fewer step sizes or runs in one call"
    limits.at_most(MOST_RUNS, runs, "step sizes × runs", f"{remedy}.")
    limits.at_most(
        MOST_STEPS, runs * steps, "step sizes × runs × steps", f"{remedy}, or fewer steps."
    )
    limits.at_most(
        limits.MOST_NUMBERS,
        widest_array,
        "the array of rows, scores or features that the runs work on",
        f"{remedy}, or fewer examples in a step.",
    )


def checked_step_sizes(step_size: ArrayLike) -> Array:
    sizes = inputs.finite("step_size", step_size)
    if sizes.ndim > 1 or sizes.size == 0:
        raise ValueError(f"step_size must be a number or a flat list, but has shape {sizes.shape}.")
    remedy = "A few dozen, spaced by np.geomspace, are enough to find a good one."
    limits.at_most(MOST_STEP_SIZES, sizes.size, "the number of step sizes", remedy)
    inputs.positive("step_size", sizes.min())
    return sizes


def checked_steps(steps: int, counted: CountedLoss, runs: int) -> int:
    """The number of steps for `runs` runs of gradient descent."""
    steps = inputs.count("steps", steps)
    scores = counted.loss.terms if isinstance(counted.loss, LinearLoss) else 1
    refuse_too_large(runs, steps, runs * max(scores, len(counted.start)))
    return steps
