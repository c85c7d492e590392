"""Run a problem's learner, once or thousands of times."""

from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from course_lib import inputs, limits, progress
from course_lib.inputs import Seed
from course_lib.pac import _guards
from course_lib.pac.bounds import MOST_EXAMPLES, examples
from course_lib.pac.problem import Features, Labels, Problem
from course_lib.pac.records import Experiment, Fit

MOST_POINTS_TO_LABEL = 16
USUAL_MOST = 10_000  # examples, in a search for the number needed
CHUNK = 2**16  # numbers drawn at a time in lockstep: few enough to stay in the processor's cache


def sample(problem: Problem, n: int, seed: Seed = 0) -> tuple[Features, Labels]:
    """One training set: X of shape (n, d), and y as False and True."""
    (X, _), n = _guards.probe(problem), examples(n)
    _guards.refuse_too_large(n, X.shape[1])
    return _guards.draw(problem, (n,), inputs.generator(seed))


def fit(problem: Problem, X: ArrayLike, y: ArrayLike) -> Fit:
    """Run the problem's learner on these examples."""
    table = _guards.features(problem, X)
    labels = _guards.bits("y", inputs.column(y, len(table)))
    h = problem.learn(table, labels)
    mistakes = _guards.predict(problem, h, table) != labels
    return Fit(problem, h, float(mistakes.mean()), table.shape[1], inputs.column_names(X))


def experiment(
    problem: Problem, n: int, runs: int = 1000, seed: Seed = 0, tested_on: Problem | None = None
) -> Experiment:
    """Draw `runs` training sets of `n` examples, learn from each, and find each population error.

    The errors are measured under the distribution of `tested_on`, if that is given.
    """
    (X, y), n = _guards.probe(problem), examples(n)
    runs, rng = inputs.count("runs", runs, least=1, most=10**6), inputs.generator(seed)
    _guards.refuse_too_large(n, d := X.shape[1], runs)
    judge = problem if tested_on is None else _guards.checked(tested_on)
    related = isinstance(judge, type(problem)) or isinstance(problem, type(judge))
    if not related or judge.dimension != problem.dimension:
        raise ValueError("tested_on must be the same kind of problem, in the same dimension.")
    if type(problem).error is Problem.error:
        _guards.predict(problem, problem.learn(X, y), X)  # a wrong shape would broadcast in silence

    errors = np.empty(runs)
    together = max(1, CHUNK // (n * d)) if problem.lockstep else 1
    with progress.Bar(f"Learning from {n:,} examples", runs, "runs") as bar:
        for first in range(0, runs, together):
            chunk = errors[first : first + together]
            size = (len(chunk), n) if problem.lockstep else (n,)
            h = problem.learn(*_guards.draw(problem, size, rng))
            found = inputs.finite("error", judge.error(h))
            if found.size != chunk.size or not 0 <= found.min() <= found.max() <= 1 + 1e-9:
                raise ValueError(f"error must return one probability per hypothesis, not {found}.")
            chunk[:] = found
            bar.update(len(chunk))
    return Experiment(errors)


def examples_needed(
    problem: Problem,
    epsilon: float,
    delta: float,
    runs: int = 1000,
    seed: Seed = 0,
    most: int = USUAL_MOST,
) -> int:
    """Measure the n at which the learner ends within ε of the best in all but a share δ of runs.

    It doubles n and then bisects to within 3%, so it assumes that more data do not hurt.
    """
    level = _guards.checked(problem).least_error + inputs.fraction("epsilon", epsilon)
    delta, rng = inputs.fraction("delta", delta), inputs.generator(seed)
    if inputs.count("runs", runs, least=1) * delta < 5:
        raise ValueError(f"To measure delta = {delta:g}, runs must be {5 / delta:.0f} or more.")
    most = inputs.count("most", most, least=1, most=MOST_EXAMPLES)
    if most > USUAL_MOST:  # a long search must not end in a refusal
        _guards.refuse_too_large(most, _guards.probe(problem)[0].shape[1], runs, name="most")

    def enough(n: int) -> bool:
        return bool(np.mean(experiment(problem, n, runs, rng).errors > level) <= delta)

    low, high = 0, 1
    while not enough(high):
        if high == most:
            raise ValueError(f"{most:,} examples are not enough. Raise `most` to look further.")
        low, high = high, min(2 * high, most)
    while high - low > max(1, 0.03 * high):
        middle = (low + high) // 2
        low, high = (low, middle) if enough(middle) else (middle, high)
    return high


def labellings(problem: Problem, X: ArrayLike) -> dict[tuple[int, ...], Fit]:
    """The learner's fit to each of the 2ⁿ ways to label X. If none errs, X is shattered."""
    table = _guards.features(problem, X)
    if len(table) > MOST_POINTS_TO_LABEL:
        raise ValueError(
            f"{len(table)} points have 2^{len(table)} labellings, which is too large to finish. "
            f"The limit is {MOST_POINTS_TO_LABEL} points."
        )
    count, fits = 2 ** len(table), {}
    what, remedy = "labellings × the numbers in X", "Use fewer points."
    limits.at_most(_guards.MOST_NUMBERS_IN_ALL, count * table.size, what, remedy)
    with progress.Bar("Fitting", count, "labellings") as bar:
        for y in product((0, 1), repeat=len(table)):
            fits[y] = fit(problem, table, y)
            bar.update()
    return fits
