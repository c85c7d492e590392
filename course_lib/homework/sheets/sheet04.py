"""Checks for sheet 04, stochastic gradient descent."""

import math
from collections.abc import Callable, Iterable
from functools import partial
from itertools import permutations, product
from typing import Any

import numpy as np
from numpy.random import Generator

from course_lib.homework.exercise import (
    Case,
    Code,
    Event,
    Formula,
    Number,
    Random,
    equally_likely,
    named,
    tidy,
    times,
)
from course_lib.inputs import Array

Function = Callable[..., Any]


def slopes_at_the_bottom(p: Any) -> Array:
    x, y = np.array([1, 1, 2]), np.array(p.y)
    slopes: Array = 2 * x * (x * (x @ y) / (x @ x) - y)
    return slopes


def noise_of(p: Any) -> float:
    return float(np.mean(slopes_at_the_bottom(p) ** 2))


noise = Number(
    "noise",
    points=1,
    parameters={"y": [(1, 5, 3), *product(range(1, 5), range(6, 10), (1, 2, 4))]},
    wording=lambda p: [f"$y = {p.y}$"],
    answer=noise_of,
    mistakes=lambda p: {
        3 * noise_of(p): "You took a sum where V* takes a mean.",
        1.5 * noise_of(p): "You divided by n − 1. These are all the examples, and not a sample.",
        noise_of(p) / 4: "The derivative of a square has a factor of 2, which gets squared too.",
        0: "The gradients cancel at β*, but their squares do not. Square first, then average.",
        float(np.mean(abs(slopes_at_the_bottom(p)))): "V* is a mean of squared lengths.",
        float(np.mean((slopes_at_the_bottom(p) / [1, 1, 2]) ** 2)): (
            "By the chain rule, each gradient has a factor of its own x."
        ),
    },
)

hovers_at = Number(
    "hovers_at",
    points=1,
    tolerance=0.01,
    parameters={"target": [14, *range(15, 40)]},
    wording=lambda p: [f"(2, {p.target})"],
    answer=lambda p: (2 + 2 * p.target) / 5,
    mistakes=lambda p: {
        (18 + 2 * p.target) / 13: (
            "That is the minimiser of L. This loader does not give each example the same chance."
        ),
        (2 + p.target / 2) / 2: (
            "That is halfway between the two files' own fits. One file's loss is more curved, and "
            "pulls harder."
        ),
        (2 + p.target) / 3: "You balanced the residuals. A gradient is a residual times its x.",
    },
)


def poisson_estimate(beta: Array, X: Array, y: Array, penalty: float, j: Any, scale: float) -> Any:
    return scale * (np.exp(X[j] @ beta) - y[j]) * X[j] + penalty * beta


def poisson(
    beta: Array,
    X: Array,
    y: Array,
    penalty: float,
    rng: Generator,
    powers: tuple[int, int] = (1, 0),  # of n, on the example and on the penalty
    unseen: int = 0,
) -> Any:
    n = len(y)
    j = rng.integers(n - unseen)
    return poisson_estimate(beta, X, y, penalty * n ** powers[1], j, n ** powers[0])


def poisson_cases(rng: Generator) -> list[Case]:
    settings = [
        (np.array([0.5]), np.array([[1.0], [2.0], [-1.0]]), np.array([3.0, 0, 1]), 2.0),
        (rng.integers(1, 6, 3) / 10, tidy(rng, 2, 3) + 0.05, np.array([0.0, 4]), 0.5),
    ]
    return named(["beta", "X", "y", "penalty"], settings)


one_opinion = Random(
    "one_opinion",
    points=2,
    reference=poisson,
    cases=poisson_cases,
    events=lambda beta, X, y, penalty: equally_likely(
        poisson_estimate(beta, X, y, penalty, j, len(y)) for j in range(len(y))
    ),
    mistakes={
        "That is unbiased for a mean of the terms, but this loss is their sum.": partial(
            poisson, powers=(0, 0)
        ),
        "You scaled the penalty up with the example. It occurs in L only once.": partial(
            poisson, powers=(1, 1)
        ),
        "That is one nth of an unbiased estimate: you shared L out, and did not scale back up.": (
            partial(poisson, powers=(0, -1))
        ),
        "You shared the penalty among the examples, so on average it is n times too weak.": partial(
            poisson, powers=(1, -1)
        ),
        "You left out the penalty.": lambda beta, X, y, _, rng: poisson(beta, X, y, 0, rng),
        "The penalty has a ½ in it, which cancels the 2 from its square.": (
            lambda beta, X, y, penalty, rng: poisson(beta, X, y, 2 * penalty, rng)
        ),
        "Your sampling is biased: the last example is never drawn. rng.integers excludes its "
        "upper end already.": partial(poisson, unseen=1),
        "That is the exact gradient, at the price of all n examples. Use just one.": (
            lambda beta, X, y, penalty, rng: (np.exp(X @ beta) - y) @ X + penalty * beta
        ),
        "That points downhill. Return the gradient, and not the step.": times(-1, poisson),
    },
)


def visiting(
    gradient: Function, X: Array, y: Array, beta: Array, step_size: float, rows: Iterable[Any]
) -> Any:
    for j in rows:
        beta = beta - step_size * gradient(beta, X[j], y[j])
    return beta


def sgd_with(orders: Callable[[int, int, Generator], Any]) -> Function:
    """SGD that visits the rows which `orders(n, epochs, rng)` lists."""
    return lambda gradient, X, y, start, step_size, epochs, rng: visiting(
        gradient, X, y, start, step_size, np.ravel(orders(len(y), epochs, rng))
    )


def unpaired(
    gradient: Function,
    X: Array,
    y: Array,
    beta: Array,
    step_size: float,
    epochs: int,
    rng: Generator,
) -> Any:
    X, y = rng.permutation(X), rng.permutation(y)
    return visiting(gradient, X, y, beta, step_size, [*range(len(y))] * epochs)


def unpaired_afresh(*case: Any) -> Any:
    gradient, X, y, beta, step_size, epochs, rng = case
    for _ in range(epochs):
        beta = unpaired(gradient, X, y, beta, step_size, 1, rng)
    return beta


def rows_alone(*case: Any) -> Any:
    gradient, X, y, beta, step_size, epochs, rng = case
    for _ in range(epochs):
        beta = visiting(gradient, rng.permutation(X), y, beta, step_size, range(len(y)))
    return beta


def epoch_cases(rng: Generator) -> list[Case]:
    gradient = Formula("((β, x, y) ↦ (x·β − y) x)", lambda beta, x, y: (x @ beta - y) * x)
    X, y = np.array([[1.0], [2.0], [-1.5]]), np.array([1, 7, 12]) + rng.integers(9, size=3) / 10
    return named(
        ["gradient", "X", "y", "start", "step_size", "epochs"],
        [(gradient, X[:n], y[:n], np.ones(1), 0.1, k) for n, k in [(2, 1), (2, 2), (3, 1)]],
    )


def epoch_events(
    gradient: Function, X: Array, y: Array, start: Array, step_size: float, epochs: int
) -> list[Event]:
    plans = product(permutations(range(len(y))), repeat=epochs)
    return equally_likely(visiting(gradient, X, y, start, step_size, np.ravel(p)) for p in plans)


shuffled_sgd = Random(
    "shuffled_sgd",
    points=2,
    reference=sgd_with(lambda n, epochs, rng: [rng.permutation(n) for _ in range(epochs)]),
    cases=epoch_cases,
    events=epoch_events,
    given=unpaired,
    off_limits="course_lib.optimize",
    mistakes={
        "Some rows of X meet the target of another row.": unpaired_afresh,
        "The rows of X are shuffled, but their targets stay where they were.": rows_alone,
        "Every epoch of a run has the same order.": sgd_with(
            lambda n, epochs, rng: [rng.permutation(n)] * epochs
        ),
        "You draw with replacement, so an epoch can miss an example.": sgd_with(
            lambda n, epochs, rng: rng.integers(n, size=n * epochs)
        ),
        "You never shuffle. rng.permutation returns a new array, and leaves its argument alone.": (
            sgd_with(lambda n, epochs, rng: [range(n)] * epochs)
        ),
    },
)


def budget(p: Any, floor: float = 0.5, transient: float = 0.5) -> float:
    """The steps needed when the bound's two terms get these shares of the target."""
    step_size = floor * p.target * 0.5 / (2 * p.noise)
    return math.log(transient * p.target / 9) / math.log(1 - 0.5 * step_size)


steps_needed = Number(
    "steps_needed",
    points=2,
    parameters={"noise": [2, 3, 4, 5, 6], "target": [0.08, 0.02, 0.04, 0.05, 0.06]},
    wording=lambda p: [f"$V^* = {p.noise}$", f"$D_t \\le {p.target}$"],
    answer=lambda p: math.ceil(budget(p)),
    mistakes=lambda p: {
        math.floor(budget(p)): "You rounded down, and the bound is still just above the target.",
        math.ceil(budget(p, transient=1)): (
            "The floor has used up half of the target. The first term gets only the other half."
        ),
        math.ceil(budget(p, floor=1)): (
            "Your step size is twice too large. Check the 2 in the floor, and the half."
        ),
        math.ceil(budget(p, floor=1, transient=1)): (
            "You gave the whole target to each term, so their sum is twice the target."
        ),
        math.ceil(budget(p, floor=0.25)): "Your step size is half of what the floor allows.",
        math.ceil(math.log(18 / p.target) * 16 * p.noise / p.target): (
            "That is enough, but not the fewest: you replaced 1 − ηλ by exp(−ηλ)."
        ),
    },
)


def blend(share: Callable[[int], float]) -> Function:
    return lambda average, beta, t: average + share(t) * (beta - average)


late_average = Code(
    "late_average",
    points=2,
    reference=blend(lambda t: 2 / (t + 1)),
    cases=lambda rng: named(
        ["average", "beta", "t"],
        [
            (np.array([0.0]), np.array([6.0]), 3),
            *(
                (tidy(rng, d), tidy(rng, d) + 0.05, t)
                for d, t in [(2, 2), (3, 1), (2, 7), (4, 999)]
            ),
        ],
    ),
    mistakes={
        "That is the plain mean, in which every iterate has the same weight.": blend(
            lambda t: 1 / t
        ),
        "That is a plain mean of t + 1 points. Iterate k should have weight k.": blend(
            lambda t: 1 / (t + 1)
        ),
        "Your count is one ahead: beta is iterate t, and average covers t − 1 of them.": blend(
            lambda t: 2 / (t + 2)
        ),
        "Check the total weight: 1 + 2 + … + t is not t²/2.": blend(lambda t: 2 / t),
        "You gave the old average weight t − 1. It stands for all the earlier iterates.": blend(
            lambda t: t / (2 * t - 1)
        ),
        "You gave the old average weight 1. It stands for all the earlier iterates.": blend(
            lambda t: t / (t + 1)
        ),
        "You swapped the shares of the old average and the new iterate.": blend(
            lambda t: (t - 1) / (t + 1)
        ),
    },
)


def reweighted(
    beta: Array,
    X: Array,
    y: Array,
    rng: Generator,
    factor: Callable[[int, float], float] = lambda n, chance: 1 / (n * chance),
    power: float = 1,
    uniform: bool = False,
) -> Any:
    sizes = (X**2).sum(axis=1) ** power
    chances = sizes / sizes.sum()
    j = rng.integers(len(y)) if uniform else chances.cumsum().searchsorted(rng.random())
    return factor(len(y), chances[j]) * 2 * (X[j] @ beta - y[j]) * X[j]


def reweighted_events(beta: Array, X: Array, y: Array) -> list[Event]:
    sizes = (X**2).sum(axis=1)  # whole numbers, in these cases
    estimates = 2 * ((X @ beta - y) * sizes.mean() / sizes)[:, None] * X
    return equally_likely(np.repeat(estimates, sizes.astype(int), axis=0))


importance_gradient = Random(
    "importance_gradient",
    points=3,
    reference=reweighted,
    cases=lambda rng: named(
        ["beta", "X", "y"],
        [
            (np.ones(1), np.array([[1.0], [3.0]]), np.array([2.0, 1.0])),
            (tidy(rng, 2), np.array([[1.0, 0], [1, -1], [2, 3]]), tidy(rng, 3) + 0.05),
        ],
    ),
    events=reweighted_events,
    mistakes={
        "Your sampling is biased, and nothing corrects it: long rows count for too much.": partial(
            reweighted, factor=lambda n, chance: 1
        ),
        "That is unbiased for the sum of the terms, but L is their mean.": partial(
            reweighted, factor=lambda n, chance: 1 / chance
        ),
        "Your correction is upside down. A row that is drawn often must count for less.": partial(
            reweighted, factor=lambda n, chance: n * chance
        ),
        "You multiplied by the chance. The draw has done that already.": partial(
            reweighted, factor=lambda n, chance: chance
        ),
        "Your chances follow ‖x‖, where they should follow ‖x‖².": partial(reweighted, power=0.5),
        "You correct for unequal chances, but draw uniformly, so the estimate is biased.": partial(
            reweighted, uniform=True
        ),
        "That is ordinary SGD: you draw every row with the same chance.": partial(
            reweighted, power=0
        ),
        "The derivative of a square has a factor of 2.": times(0.5, reweighted),
    },
)


def saga(
    gradient: Function,
    start: Array,
    step_size: float,
    n: int,
    rows: Iterable[int],
    direction: Function = lambda g, old, mean, n: g - old + mean,
) -> Any:
    table, path = np.zeros((n, len(start))), [start]
    for j in rows:
        g = gradient(path[-1], j)
        path.append(path[-1] - step_size * direction(g, table[j], table.mean(axis=0), n))
        table[j] = g
    return path


def saga_cases(rng: Generator) -> list[Case]:
    def case(targets: Array, start: Array, rows: Any) -> tuple[Any, ...]:
        gradient = Formula(f"((β, j) ↦ β − {targets.tolist()}[j])", lambda b, j: b - targets[j])
        return gradient, start, 0.25, len(targets), np.array(rows)

    return named(
        ["gradient", "start", "step_size", "n", "rows"],
        [
            case(np.array([[4.0], [-8.0]]), np.zeros(1), [0, 1, 0]),
            *(
                case(tidy(rng, n, d), tidy(rng, d) + 0.05, [*rng.integers(n, size=4), 1, 1, 0])
                for n, d in [(3, 2), (2, 2), (5, 3)]
            ),
        ],
    )


saga_path = Code(
    "saga_path",
    points=4,
    reference=saga,
    cases=saga_cases,
    mistakes={
        "That is plain SGD. Is the table ever written to?": partial(
            saga, direction=lambda g, old, mean, n: g
        ),
        "You step along the mean of the updated table. That is biased: most of it is stale.": (
            partial(saga, direction=lambda g, old, mean, n: mean + (g - old) / n)
        ),
        "Your mean already holds the new gradient, which biases the step. Write it in later.": (
            partial(saga, direction=lambda g, old, mean, n: g - old + mean + (g - old) / n)
        ),
        "You add the sum of the table where its mean is needed.": partial(
            saga, direction=lambda g, old, mean, n: g - old + n * mean
        ),
        "You subtract the old entry, but add nothing back, so the step is biased.": partial(
            saga, direction=lambda g, old, mean, n: g - old
        ),
        "You average over all entries of the table. Each coordinate needs its own mean.": partial(
            saga, direction=lambda g, old, mean, n: g - old + mean.mean()
        ),
        "Your path lists one array many times, and -= changes them all. Append copies.": (
            lambda *case: saga(*case)[-1:] * (len(case[-1]) + 1)
        ),
        "Your path leaves out the start.": lambda *case: saga(*case)[1:],
        "That is the last point alone. Return the whole path.": lambda *case: saga(*case)[-1],
    },
)
