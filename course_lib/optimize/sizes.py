"""How large a call of an optimiser may be."""

from course_lib import limits

MOST_STEP_SIZES = 100_000
MOST_RUNS = 2_000_000  # over all step sizes
MOST_STEPS = 10**11  # over all runs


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
