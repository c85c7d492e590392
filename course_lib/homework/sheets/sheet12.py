"""Checks for sheet 12, real data and where the test fails."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from course_lib import special
from course_lib.homework.exercise import Case, Code, Number, named, tidy
from course_lib.inputs import Array


def reading(p: Any, scorings: int, each: int = 3) -> int:
    """Examples read, if each scoring and the updates before it take `each` times the set's size."""
    return int(p.preliminary + scorings * each * p.size)


examples_read = Number(
    "examples_read",
    points=1,
    parameters={"size": [20, *range(21, 40)], "preliminary": [100, 70, 130]},
    wording=lambda p: [f"set of $p = {p.size}$", f"sample of {p.preliminary} examples"],
    answer=lambda p: reading(p, 4),
    mistakes=lambda p: {
        reading(p, 4, each=2): "You left out the scoring, which reads examples too.",
        reading(p, 4, each=2) + p.size: "The held-out set is read again at every scoring.",
        reading(p, 3): "The rule must pay for the scoring that tells it to stop.",
        reading(p, 6): "You ran on until the score fell. A tie is also a failure to rise.",
        reading(p, 4) - p.preliminary: "You left out the preliminary sample.",
    },
)


weight_ratio = Number(
    "weight_ratio",
    points=1,
    parameters={"signal": [2, 3, 4, 5, 6], "variance": [9, 6, 7, 8, 10, 12]},
    wording=lambda p: [
        rf"\mu = ({p.signal}, 1)",
        f"3 & {p.variance}",
        f"[{p.signal}, 1], [[2, 3], [3, {p.variance}]]",
    ],
    answer=lambda p: (2 - 3 * p.signal) / (p.variance * p.signal - 3),
    mistakes=lambda p: {
        1 / p.signal: "That is the direction μ, which is best only for round noise.",
        2 / (p.variance * p.signal): "You allowed for the two variances, but not the covariance.",
        (3 * p.signal + p.variance) / (2 * p.signal + 3): "You multiplied by Σ, not its inverse.",
        (2 + 3 * p.signal) / (p.variance * p.signal + 3): (
            "Check the signs of the off-diagonal entries of your inverse."
        ),
        (p.variance - 3 * p.signal) / (2 * p.signal - 3): (
            "Check your inverse: the two diagonal entries change places."
        ),
        (p.variance * p.signal - 3) / (2 - 3 * p.signal): "Your ratio is upside down.",
        (3 * p.signal - 2) / (p.variance * p.signal - 3): "The size is right. Check the sign.",
    },
)


def scaled(X: Array, by: Array, ddof: int = 0, flat: float = 1) -> Any:
    deviation = by.std(axis=0, ddof=ddof)
    return (X - by.mean(axis=0)) / np.where(deviation > 0, deviation, flat)


def both_scaled(X_train: Array, X_new: Array, **options: Any) -> Any:
    return scaled(X_train, X_train, **options), scaled(X_new, X_train, **options)


def tables(rng: Generator) -> list[Case]:
    pairs = [
        (np.array([[1.0], [5.0]]) / unit, np.array([[7.0], [9.0]]) / unit) for unit in (1, 100)
    ]
    for n, d in [(3, 2), (4, 3), (5, 2), (3, 3), (4, 2)]:
        rising = 8 * np.arange(n)[:, None]
        pairs.append((tidy(rng, n, d) + rising, tidy(rng, 3, d) + rising[:3] / 2))
    pairs[-1][0][:, 0] = 2
    pairs[-1][1][0, 0] = 3
    return named(["X_train", "X_new"], pairs)


standardise = Code(
    "standardise",
    points=2,
    reference=lambda X_train, X_new: both_scaled(X_train, X_new),
    cases=tables,
    given=lambda *both: [(X - X.mean(axis=0)) / X.std(axis=0) for X in both],
    overflow_advice="What is the standard deviation of a column that never varies?",
    mistakes={
        "You scale the new rows by their own statistics, so the same example would be changed "
        "differently in different company.": lambda *both: [scaled(X, X) for X in both],
        "Your statistics come from both tables together, so the new rows leak into training.": (
            lambda *both: [scaled(X, np.vstack(both)) for X in both]
        ),
        "Your variance divides by n − 1. Divide by n, as np.std does.": partial(
            both_scaled, ddof=1
        ),
        "You wipe out a column that is constant in training. It should only be shifted.": partial(
            both_scaled, flat=np.inf
        ),
        "A tiny number as the divisor magnifies any new value in a constant column.": partial(
            both_scaled, flat=1e-8
        ),
        "You divide by at least 1, so a column that varies only a little is never scaled up.": (
            lambda X, new: [(Z - X.mean(axis=0)) / X.std(axis=0).clip(1) for Z in (X, new)]
        ),
        "You shift the new rows by their own mean. The shift is learned in training too.": (
            lambda X, new: (scaled(X, X), scaled(new, X) - scaled(new, X).mean(axis=0))
        ),
        "A constant column is not scaled, but it should still be shifted to 0.": (
            lambda X, new: [np.where(X.std(axis=0) > 0, scaled(Z, X), Z) for Z in (X, new)]
        ),
        "nan_to_num turns a division by 0 into a huge number. Change the divisor instead.": (
            lambda *both: [np.nan_to_num(X) for X in both_scaled(*both, flat=0)]
        ),
    },
)


def waited(
    scores: Array, patience: int, ties: bool = False, reset: bool = True, last: bool = False
) -> tuple[int, int]:
    best = misses = 0
    for k in range(1, len(scores)):
        rival = scores[k - 1 if last else best]
        if scores[k] > rival or (ties and scores[k] == rival):
            best, misses = k, 0 if reset else misses
        else:
            misses += 1
        if misses == patience:
            return k, best
    return len(scores) - 1, best


def histories(rng: Generator) -> list[Case]:
    fixed = [
        ([3, 5, 4, 6], 1),
        ([3, 5, 5, 4, 7], 2),
        ([2, 6, 3, 4, 5, 9], 3),
        ([4, 3, 5, 4, 6, 5, 5, 8], 2),
        ([1, 2, 4, 3], 2),
        ([0, 0, 0, 1], 2),
        ([7], 1),
    ]
    drawn = [(rng.integers(6, size=12) + np.arange(12) // 2, wait) for wait in (1, 2, 3, 4)]
    return named(["scores", "patience"], [(np.array(s), wait) for s, wait in fixed + drawn])


stop_and_keep = Code(
    "stop_and_keep",
    points=2,
    reference=lambda scores, patience: waited(scores, patience),
    cases=histories,
    mistakes={
        "You count a tie as a new record.": partial(waited, ties=True),
        "Your count of misses carries on after a new record.": partial(waited, reset=False),
        "You compare each score with the one before it, and not with the record.": partial(
            waited, last=True
        ),
        "You wait for one miss too many.": lambda scores, patience: waited(scores, patience + 1),
        "You keep the best of all the scores, including some that come after the stop.": (
            lambda scores, patience: (waited(scores, patience)[0], scores.argmax())
        ),
        "Return the stop first, and the scoring that is kept second.": (
            lambda *case: waited(*case)[::-1]
        ),
        "You return the record itself. Return its index.": (
            lambda scores, patience: ((found := waited(scores, patience))[0], scores[found[1]])
        ),
        "The first score is a record even if it is 0.": (
            lambda scores, patience: waited(scores, patience - (scores[0] == 0))
        ),
    },
)


def iterate(mu: Array, curvature: Array, alpha: float, k: int) -> Any:
    limit = np.linalg.solve(curvature, mu)
    return limit - np.linalg.matrix_power(np.eye(len(mu)) - alpha * curvature, k) @ limit


def descended(mu: Array, Sigma: Array, alpha: float, k: int) -> Any:
    return iterate(mu, Sigma + np.outer(mu, mu), alpha, k)


def descents(rng: Generator) -> list[Case]:
    rows = [(np.array([1.0, 0.0]), np.array([[2.0, 1.0], [1.0, 2.0]]), 0.1, 2)]
    for d, alpha, k in [(2, 0.01, 1), (3, 0.01, 7), (2, 0.01, 0), (3, 0.01, 40), (3, 1e-6, 10**6)]:
        root = rng.integers(-2, 3, (d, d))
        rows.append((rng.integers(1, 4, d) / 2, root @ root.T + np.eye(d), alpha, k))
    return named(["mu", "Sigma", "alpha", "k"], rows)


def slipped(
    mu: Array,
    Sigma: Array,
    alpha: float,
    k: int,
    *,
    power: Callable[..., Any] = np.linalg.matrix_power,
    identity: Callable[[int], Any] = np.eye,
    aim_by_sigma: bool = False,
) -> Any:
    curvature = Sigma + np.outer(mu, mu)
    limit = np.linalg.solve(Sigma if aim_by_sigma else curvature, mu)
    return limit - power(identity(len(mu)) - alpha * curvature, k) @ limit


descent_after = Code(
    "descent_after",
    points=3,
    reference=descended,
    cases=descents,
    mistakes={
        "You took E[ξξᵀ] to be Σ. That holds only when the mean is zero.": iterate,
        "You added the number μᵀμ to Σ. For a 1-D array, mu @ mu.T is not a matrix.": (
            lambda mu, Sigma, *rest: iterate(mu, Sigma + mu @ mu, *rest)
        ),
        "You raised each entry to the power k. For arrays, ** is not a matrix power.": partial(
            slipped, power=np.power
        ),
        "For a 1-D array, mu * mu.T only squares each entry. The matrix μμᵀ is np.outer.": (
            lambda mu, Sigma, *rest: iterate(mu, Sigma + mu * mu, *rest)
        ),
        "In NumPy, 1 - A subtracts every entry from 1. The identity matrix is np.eye.": partial(
            slipped, identity=lambda d: 1
        ),
        "The minimiser points along Σ⁻¹μ, but is shorter. Set the gradient to zero.": partial(
            slipped, aim_by_sigma=True
        ),
        "You take one step too many.": lambda *case: descended(*(*case[:3], case[3] + 1)),
        "Your steps are twice too long. The ½ in the penalty cancels the 2.": (
            lambda mu, Sigma, alpha, k: descended(mu, Sigma, 2 * alpha, k)
        ),
        "That is the minimiser. The run has had only k steps.": (
            lambda mu, Sigma, *_: np.linalg.solve(Sigma + np.outer(mu, mu), mu)
        ),
    },
)


def balanced(cut: float, scores: Array, y: Array) -> float:
    return float(np.mean(scores[y == 1] > cut) + np.mean(scores[y == 0] <= cut)) / 2


def best_by(merit: Callable[[float, Array, Array], Any], scores: Array, y: Array) -> Any:
    return max(np.unique(scores), key=lambda cut: merit(cut, scores, y))


def beaten(cut: float, scores: Array, y: Array) -> str | None:
    yours, best = (balanced(float(c), scores, y) for c in (cut, best_by(balanced, scores, y)))
    if yours < best - 1e-9:
        return f"Its balanced accuracy is {yours:.3f}, and {best:.3f} is possible."
    return None


def ignoring_ties(scores: Array, y: Array) -> Any:
    order = np.argsort(scores, kind="stable")
    losses = np.where(y == 1, 1 / y.sum(), -1 / (1 - y).sum())
    return scores[order[np.cumsum(losses[order]).argmin()]]


def between_scores(scores: Array, y: Array) -> Any:
    values = np.unique(scores)
    return max((values[1:] + values[:-1]) / 2, key=lambda cut: balanced(cut, scores, y))


def rankings(rng: Generator) -> list[Case]:
    rows = [
        ([11, 12, 13, 14, 15, 16], [0, 0, 0, 1, 0, 0]),
        ([1, 2, 2, 2, 2, 3], [0, 0, 1, 1, 1, 1]),
        ([5, 3, 3, 3, 4, 1, 2, 3], [1, 0, 1, 1, 1, 0, 0, 1]),
        ([40, -3, -2, -1, -4], [1, 0, 1, 1, 0]),
        ([0, 0.501, 0.502, 0.503, 0.504, 20], [0, 0, 0, 1, 1, 1]),  # too fine for a grid of cuts
        ([1, 2, 3, 4], [1, 1, 0, 0]),  # a constant answer is best
    ]
    y = np.arange(12) % 4 // 3
    drawn = [(rng.integers(5, size=12) + 3 * y + shift, y) for shift in (-20, 10, 30)]
    return named(["scores", "y"], [(np.array(s, float), np.array(y)) for s, y in rows + drawn])


balanced_cut = Code(
    "balanced_cut",
    points=3,
    reference=partial(best_by, balanced),
    cases=rankings,
    flaw=beaten,
    mistakes={
        "You minimise the number of mistakes, which lets the common class outvote the rare one.": (
            partial(best_by, lambda cut, scores, y: np.mean((scores > cut) == y))
        ),
        "You say 1 for a score equal to the cut. The classifier says 0 there.": partial(
            best_by, lambda cut, scores, y: balanced(cut - 1e-9, scores, y)
        ),
        "Your sweep stops between equal scores, where no cut can separate them.": ignoring_ties,
        "You try only the cuts between scores. A constant answer may beat them all.": (
            between_scores
        ),
        "That is a position among the sorted scores. Return the cut itself.": (
            lambda scores, y: np.unique(scores).searchsorted(best_by(balanced, scores, y))
        ),
        "That is the midpoint of the class means, which is best only in the Gaussian model.": (
            lambda scores, y: (scores[y == 0].mean() + scores[y == 1].mean()) / 2
        ),
        "That is the balanced accuracy. Return the cut that attains it.": (
            lambda scores, y: balanced(best_by(balanced, scores, y), scores, y)
        ),
    },
)


def labelled_mean(from_positives: float, from_negatives: float) -> float:
    return (from_positives - from_negatives) / (from_positives + from_negatives)


def labelled_means(p: Any) -> tuple[float, float]:
    """The means of the examples that are labelled 0, and of those that are labelled 1."""
    share, q = p.positives / 100, p.flipped / 100
    return (
        labelled_mean(share * q, (1 - share) * (1 - q)),
        labelled_mean(share * (1 - q), (1 - share) * q),
    )


shifted_centre = Number(
    "shifted_centre",
    points=2,
    parameters={"positives": [10, 5, 8, 12, 20, 25], "flipped": [15, 4, 6, 9, 18]},
    wording=lambda p: [f"Only {p.positives}% of", f"flips {p.flipped}% of"],
    answer=lambda p: sum(labelled_means(p)) / 2,
    tolerance=0.001,
    mistakes=lambda p: {
        0: "The two means move inwards by the same amount only if the classes are equally common.",
        p.positives / 50 - 1: "That is the mean of all the data, and not the midpoint.",
        labelled_means(p)[1]: "That is the mean of the examples labelled 1. You need both means.",
        (labelled_means(p)[1] - labelled_means(p)[0]) / 2: (
            "That is half the difference of the means, the new μ. The centre is half their sum."
        ),
        -sum(labelled_means(p)) / 2: "Check the sign: the common class is the one at −1.",
    },
)


def trimmed(X: Array, k: int) -> Any:
    return np.sort(X, axis=0)[k : len(X) - k].mean(axis=0)


def midpoint(average: Callable[[Array, int], Any], X: Array, y: Array, k: int) -> Any:
    return (average(X[y == 0], k) + average(X[y == 1], k)) / 2


def within_limits(X: Array, k: int) -> Any:
    low, high = np.sort(X, axis=0)[[k, -1 - k]]
    return X.mean(axis=0, where=(low <= X) & (high >= X))


def wild_tables(rng: Generator) -> list[Case]:
    X = np.array([[0.0, 8], [-9, 1], [2, 3], [4, 70], [6, 5], [50, 7]])
    with_ties = np.array([[0.0], [0], [3], [9], [5], [6], [8]])
    rows = [(X, np.repeat([0, 1], 3), 1), (with_ties, np.repeat([0, 1], [4, 3]), 1)]
    for sizes, d, k in [((4, 5), 2, 1), ((7, 4), 2, 1), ((6, 8), 3, 2), ((3, 2), 2, 0)]:
        y = rng.permutation(np.repeat([0, 1], sizes))
        rows.append(((3 * rng.standard_cauchy((len(y), d))).round(1) + 5 * y[:, None], y, k))
    return named(["X", "y", "k"], rows)


trimmed_centre = Code(
    "trimmed_centre",
    points=2,
    reference=partial(midpoint, trimmed),
    cases=wild_tables,
    overflow_advice="Here it may be the mean of nothing: what does the slice [k:-k] give for 0?",
    mistakes={
        "You trim and average the two classes together.": lambda X, y, k: trimmed(X, k),
        "You drop whole rows, sorted by the first column. Each column has its own extremes.": (
            partial(midpoint, lambda X, k: X[X[:, 0].argsort()][k : len(X) - k].mean(axis=0))
        ),
        "You sort along the rows, which mixes up the features.": partial(
            midpoint, lambda X, k: np.sort(X)[k : len(X) - k].mean(axis=0)
        ),
        "You drop only the largest values. A wild one may have either sign.": partial(
            midpoint, lambda X, k: np.sort(X, axis=0)[: len(X) - k].mean(axis=0)
        ),
        "You trim by value, so equal values stay or go together. Drop exactly k at each end.": (
            partial(midpoint, within_limits)
        ),
        "That is the midpoint of the medians, which drop all but the middle, whatever k is.": (
            partial(midpoint, lambda X, k: np.median(X, axis=0))
        ),
        "That is half the difference of the two means. The centre is half their sum.": (
            lambda X, y, k: (trimmed(X[y == 1], k) - trimmed(X[y == 0], k)) / 2
        ),
    },
)


def binomial(accuracy: float, p: int) -> Any:
    right = np.arange(p + 1)
    return special.comb(p, right) * accuracy**right * (1 - accuracy) ** (p - right)


def survival(accuracies: Array, p: int, ties: bool = False, top: int | None = None) -> list[float]:
    alive = [binomial(accuracies[0], p)[:top]]
    for accuracy in accuracies[1:]:
        lower = np.cumsum(np.append(0, alive[-1]))
        alive.append(binomial(accuracy, p)[:top] * (lower[1:] if ties else lower[:-1]))
    return [chances.sum() for chances in alive]


def single_rises(accuracies: Array, p: int) -> Any:
    return [1, *(survival(accuracies[k : k + 2], p)[1] for k in range(len(accuracies) - 1))]


def learning_curves(rng: Generator) -> list[Case]:
    rows = [(np.array([0.5, 0.5, 0.5]), 2), (np.array([0.0, 0.5, 1.0, 1.0]), 3)]
    rows += [(np.sort(rng.integers(50, 96, k)) / 100, p) for k, p in [(1, 4), (4, 8), (7, 24)]]
    return named(["accuracies", "p"], rows)


still_running = Code(
    "still_running",
    points=4,
    reference=lambda accuracies, p: survival(accuracies, p),
    cases=learning_curves,
    overflow_advice="An accuracy may be exactly 0 or 1.",
    mistakes={
        "You let the run go on after a tie.": partial(survival, ties=True),
        "You multiply the chances of the single rises. They are not independent: a score that "
        "has just risen is likely to be high, and so hard to beat.": (
            lambda *case: np.cumprod(single_rises(*case))
        ),
        "Each of your entries looks at the last rise only. All the earlier ones are needed too.": (
            single_rises
        ),
        "Those are the chances of having stopped.": lambda *case: 1 - np.array(survival(*case)),
        "Your scores go from 0 to p − 1. A set of p examples has p + 1 possible scores.": (
            lambda accuracies, p: survival(accuracies, p, top=p)
        ),
        "Those are the chances given that the run got that far. Do not rescale them to sum to 1.": (
            lambda *case: (going := np.array(survival(*case))) / np.append(1, going[:-1])
        ),
    },
)
