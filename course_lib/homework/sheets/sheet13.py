"""Checks for sheet 13, the capstone."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from course_lib.homework.exercise import Case, Code, Number, named, tidy
from course_lib.inputs import Array


def one_window(p: Any) -> float:
    """The size of a single window at which two standard errors equal the tolerance."""
    return float(4 * p.error * (100 - p.error) / p.tolerance**2)


least_wait = Number(
    "least_wait",
    points=1,
    parameters={"error": [12, 3, 5, 8, 15, 20], "tolerance": [1.3, 0.9, 1.1, 1.7]},
    wording=lambda p: [f"steady {p.error}%", rf"$\tau = {p.tolerance}$ points"],
    answer=lambda p: 6 * one_window(p),
    relative=0.005,
    mistakes=lambda p: {
        one_window(p): "That treats all t steps as one window. The gain compares two shorter ones.",
        2 * one_window(p): "You left out the older window, which is the noisier of the two.",
        4 * one_window(p): "Check the windows. There are two, and their lengths differ.",
        3 * one_window(p): "The caution multiplies the standard error, so squaring squares it too.",
        1.5 * one_window(p): "You left out the caution z.",
        6e-4 * one_window(p): "Your tolerance is in points, and your error rate is a fraction.",
        (2 + math.sqrt(2)) ** 2
        * one_window(p): "You added standard errors. It is variances that add.",
        6 * one_window(p) / (1 - p.error / 100): "A coin's variance is p(1 − p), and you used p.",
    },
)


def rows_in(p: Any) -> int:
    return int(300 + p.repeated * (p.copies - 1))


counted_error = Number(
    "counted_error",
    points=1,
    parameters={"repeated": [120, 40, 70, 90, 170, 210], "copies": [3, 4, 5]},
    wording=lambda p: [f"{p.repeated} of them", f"{p.copies} times in all"],
    answer=lambda p: 150 / rows_in(p),
    tolerance=0.005,
    mistakes=lambda p: {
        0.5: "That is the true error. But is every row new to θ when it arrives?",
        0.0: "That is the training error afterwards. Each row is scored before it is learned from.",
        1 - 150 / rows_in(p): "That is the share of the rows that it gets right.",
        15_000 / rows_in(p): "Give a fraction, and not a percentage.",
        300 / rows_in(p): "A guess at a new example is not always wrong.",
        (300 - p.repeated) / 2 / rows_in(p): "The first copy of a repeated example is new too.",
        150 / (rows_in(p) + p.repeated): "Count the rows again. The original is one of the copies.",
    },
)


def watched(
    samples: Array,
    step_size: float,
    *,
    late: bool = False,
    steered: bool = False,
    weighted: bool = True,
    averaged: bool = True,
    summed: bool = False,
    least_margin: float = 1,
) -> list[float]:
    theta = average = np.zeros(samples.shape[1])
    margins = []
    for t, xi in enumerate(samples, start=1):
        before = xi @ average
        theta = theta + step_size * ((before if steered else xi @ theta) < least_margin) * xi
        share = (2 / (t + 1) if weighted else 1 / t) if averaged else 1
        average = average + (t * theta if summed else share * (theta - average))
        margins.append(xi @ average if late else before)
    return margins


def stream_cases(rng: Generator) -> list[Case]:
    """With these step sizes no margin is within rounding of 1."""
    rows = [(np.array([[1.0], [1.0], [1.0], [2.0], [1.0]]), 0.55)]
    rows += [(tidy(rng, n, d) + 1, step) for n, d, step in [(9, 2, 0.137), (16, 3, 0.0731)] * 2]
    return named(["samples", "step_size"], rows)


average_margins = Code(
    "average_margins",
    points=2,
    reference=watched,
    given=partial(watched, late=True, steered=True),
    cases=stream_cases,
    off_limits="course_lib.stopping",
    mistakes={
        "The average has already learned from the sample that you test it on.": partial(
            watched, late=True
        ),
        "The average is steering SGD. Whose margin should decide whether θ moves?": partial(
            watched, steered=True
        ),
        "You give all the iterates the same weight.": partial(watched, weighted=False),
        "Those are the margins of the latest iterate, and not of the average.": partial(
            watched, averaged=False
        ),
        "You have the weighted sum. Divide it by the sum of the weights.": partial(
            watched, summed=True
        ),
        "You update only after a mistake. Hinge loss pulls on every margin below 1.": partial(
            watched, least_margin=1e-12
        ),
        "Shifting the list is not enough: each average still meets a sample it learned from.": (
            lambda *case: [0, *watched(*case, late=True)[:-1]]
        ),
    },
)


def gain_and_error(
    old: Array,
    new: Array,
    *,
    variance: Callable[[Array, Array], Any] = lambda a, b: np.var(a - b) / len(a),
    is_wrong: Callable[[Array], Any] = lambda margins: margins <= 0,
) -> tuple[float, float]:
    a, b = 1.0 * is_wrong(old), 1.0 * is_wrong(new)
    return float(np.mean(a - b)), float(np.sqrt(variance(a, b)))


def margin_cases(rng: Generator) -> list[Case]:
    rows = [([-1, -2, 3, 0.5, -1, 2], [2, 1, -1, 2, -3, 4]), ([0, 0, 0, 0, 0], [1, 0, 2, -1, 3])]
    for k in (9, 14, 30):
        old = tidy(rng, k)
        rows.append((old.tolist(), (old + tidy(rng, k) + 1).round(1).tolist()))
    rows.append(([2, -1, 3], [1, -4, 2]))
    return named(["old", "new"], [(np.array(a, float), np.array(b, float)) for a, b in rows])


paired_gain = Code(
    "paired_gain",
    points=2,
    reference=gain_and_error,
    cases=margin_cases,
    off_limits="course_lib.labs.shared.trials",
    mistakes={
        "You add two variances, as if the classifiers had met different examples.": partial(
            gain_and_error, variance=lambda a, b: (a.var() + b.var()) / len(a)
        ),
        "That is the spread of one difference. A mean of many varies less.": partial(
            gain_and_error, variance=lambda a, b: np.var(a - b)
        ),
        "Your variance divides by k − 1. This exercise divides by k.": partial(
            gain_and_error, variance=lambda a, b: np.var(a - b) / (len(a) - 1)
        ),
        "That is the variance of the gain. Take its square root.": partial(
            gain_and_error, variance=lambda a, b: (np.var(a - b) / len(a)) ** 2
        ),
        "You use the mean square of the differences, without removing their mean.": partial(
            gain_and_error, variance=lambda a, b: np.mean((a - b) ** 2) / len(a)
        ),
        "A margin of exactly 0 counts as a mistake.": partial(
            gain_and_error, is_wrong=lambda margins: margins < 0
        ),
        "A mistake is decided by the margin's sign, and not by the margin test's 1.": partial(
            gain_and_error, is_wrong=lambda margins: margins < 1
        ),
        "Check the sign: the gain is positive when the new classifier errs less.": (
            lambda old, new: gain_and_error(new, old)
        ),
        "You count every disagreement as a gain. One that only the old classifier wins is −1.": (
            lambda old, new: gain_and_error(np.where((old <= 0) ^ (new <= 0), -1, 1), 1 + 0 * new)
        ),
        "A difference takes three values, so its variance is not a coin's p(1 − p).": partial(
            gain_and_error, variance=lambda a, b: np.mean(a - b) * (1 - np.mean(a - b)) / len(a)
        ),
        "You divide the standard deviation by k. It is the variance that is divided by k.": partial(
            gain_and_error, variance=lambda a, b: np.var(a - b) / len(a) ** 2
        ),
        "You subtract the margins themselves. First turn each into right or wrong.": partial(
            gain_and_error, is_wrong=lambda margins: -margins
        ),
    },
)


def by_class(
    wrong: Array,
    labels: Array,
    *,
    combine: Callable[[Array], Any] = lambda variances: np.sqrt(variances.sum()) / 2,
    whole: bool = False,
) -> tuple[float, float]:
    counts = np.bincount(labels.astype(int))
    rates = np.bincount(labels.astype(int), wrong) / counts
    return float(rates.mean()), combine(rates * (1 - rates) / (len(wrong) if whole else counts))


def class_cases(rng: Generator) -> list[Case]:
    rows = []
    for zeros, ones in [(6, 3), (4, 11), (25, 5)]:
        wrong = [np.arange(k) < rng.integers(1, k // 2 + 1) for k in (zeros, ones)]
        order = rng.permutation(zeros + ones)
        rows.append((1.0 * np.concatenate(wrong)[order], np.repeat([0, 1], [zeros, ones])[order]))
    rows.append((np.array([0.0, 0, 1, 0]), np.array([0, 0, 1, 0])))
    return named(["wrong", "labels"], rows)


balanced_error = Code(
    "balanced_error",
    points=2,
    reference=by_class,
    cases=class_cases,
    mistakes={
        "That is the plain error rate, in which the common class drowns the rare one.": (
            lambda wrong, labels: (wrong.mean(), np.sqrt(wrong.var() / len(wrong)))
        ),
        "Your standard error is that of one coin tossed k times. There are two coins.": (
            lambda wrong, labels: (
                rate := by_class(wrong, labels)[0],
                np.sqrt(rate * (1 - rate) / len(wrong)),
            )
        ),
        "Each class's rate rests on that class's examples, and not on all k.": partial(
            by_class, whole=True
        ),
        "You averaged the variances. What does halving a quantity do to its variance?": partial(
            by_class, combine=lambda variances: np.sqrt(variances.mean())
        ),
        "That is the standard error of the sum of the rates, and not of their mean.": partial(
            by_class, combine=lambda variances: np.sqrt(variances.sum())
        ),
        "You averaged the standard errors. It is variances that add.": partial(
            by_class, combine=lambda variances: np.sqrt(variances).mean()
        ),
    },
)


def left_out(
    gaps: Array,
    epochs: Array,
    budget: float,
    *,
    hide_gap: bool = True,
    hide_cost: bool = True,
    badness: Callable[..., Any] = np.max,
    cost: Callable[..., Any] = np.mean,
    within: Callable[..., Any] = np.less_equal,
    renumbered: bool = False,
) -> list[float]:
    results = []
    for j in range(gaps.shape[1]):
        scores = badness(np.delete(gaps, [j] * hide_gap, axis=1), axis=1)
        allowed = within(cost(np.delete(epochs, [j] * hide_cost, axis=1), axis=1), budget)
        scores = scores[allowed] if renumbered else np.where(allowed, scores, np.inf)
        results.append(gaps[np.argmin(scores), j])
    return results


def tuning_cases(rng: Generator) -> list[Case]:
    """Costs are multiples of 1/8, so that rounding never decides whether one is within budget."""
    gaps = np.array([[0.9, 1.6, 1.1], [1.4, 0.1, 0.2], [0.7, 0.8, 1.0], [0.4, 0.3, 0.5]])
    epochs = np.array([[1, 1, 1], [2, 1, 2], [2, 3, 5], [8, 3, 4]]) / 8
    rows = [(gaps, epochs, 0.5), (gaps, epochs, 1.0), (gaps, epochs, 0.375)]
    rows.append((np.array([[0.3, 0.6], [0.3, 0.2]]), np.full((2, 2), 0.25), 0.5))
    rows.append((np.array([[-0.1, -0.2], [-0.4, -0.3]]), np.full((2, 2), 0.25), 0.5))
    rows.append((gaps[::-1], epochs[::-1], 0.25))  # the dear rows first, and a cost on the budget
    for settings, problems in [(5, 3), (7, 5), (8, 5)]:
        epochs = rng.integers(1, 9, (settings, problems)) / 8
        epochs[0] = 0.125
        rows.append((rng.permutation(epochs.size).reshape(epochs.shape) / 10, epochs, 0.5))
    return named(["gaps", "epochs", "budget"], rows)


left_out_gaps = Code(
    "left_out_gaps",
    points=3,
    reference=left_out,
    cases=tuning_cases,
    mistakes={
        "You choose once, on all the problems, so each helps to pick its own setting.": partial(
            left_out, hide_gap=False, hide_cost=False
        ),
        "The left-out problem's gap still has a say in the choice.": partial(
            left_out, hide_gap=False
        ),
        "The left-out problem's cost still has a say in the choice.": partial(
            left_out, hide_cost=False
        ),
        "You rank the settings by their mean gap. The brief is about the worst.": partial(
            left_out, badness=np.mean
        ),
        "The budget is for the mean cost, and you hold every problem to it.": partial(
            left_out, cost=np.max
        ),
        "A setting that costs exactly the budget is allowed.": partial(left_out, within=np.less),
        "You found a position among the affordable rows, and used it in the whole table.": partial(
            left_out, renumbered=True
        ),
        "A negative gap is better than a gap of 0. Keep its sign.": partial(
            left_out, badness=lambda gaps, axis: abs(gaps).max(axis)
        ),
        "A tie goes to the earliest row.": lambda gaps, epochs, budget: left_out(
            gaps[::-1], epochs[::-1], budget
        ),
        "You ignore the budget.": lambda gaps, epochs, budget: left_out(gaps, epochs, np.inf),
    },
)


def images_needed(p: Any, z: float = 1.96, width: float | None = None) -> float:
    variance = (p.lost + p.won) / 100 - ((p.lost - p.won) / 100) ** 2
    return float(z**2 * variance / ((width or p.lost - p.won - 1) / 100) ** 2)


images_to_settle = Number(
    "images_to_settle",
    points=1,
    parameters={"lost": [1.93, 1.95, 1.97, 1.99, 2.02], "won": [0.9, 0.85, 0.8, 0.75]},
    wording=lambda p: [f"on {p.lost}% of images", f"reverse happens on {p.won}%"],
    answer=images_needed,
    relative=0.025,
    mistakes=lambda p: {
        images_needed(p, z=1): "That makes one standard error fit. The interval spans 1.96.",
        images_needed(p, z=1.4): "The factor 1.96 is squared along with the standard error.",
        images_needed(p, width=p.lost - p.won): (
            "That tells the gap from 0. The question is whether it is above one point."
        ),
        images_needed(p) * (p.lost - p.won) / (p.lost + p.won): (
            "Wins and losses cancel in the mean of the differences, but not in their variance."
        ),
    },
)


def rich_after(
    wrong: Array,
    epsilon: float,
    delta: float,
    *,
    prize: Callable[[float], float] = lambda e: (1 - e / 2) / (1 - e),
    penalty: float = 0.5,
) -> int:
    rich = np.cumprod(np.where(wrong, penalty, prize(epsilon))) >= 1 / delta
    return int(np.argmax(rich)) + 1 if rich.any() else 0


def at_the_end(wrong: Array, epsilon: float, delta: float) -> int:
    return len(wrong) if rich_after(np.sort(wrong)[::-1], epsilon, delta) else 0


def betting_cases(rng: Generator) -> list[Case]:
    rows = [
        (np.array([0.0, 1, 0, 0, 0, 0]), 0.6, 0.3),
        (np.array([0.0, 1, *[0] * 10]), 0.4, 0.3),
        (np.array([0.0, 0, 0, 0, 1, 1, 1]), 0.6, 0.2),
        (np.array([1.0, 0, 1, 0]), 0.3, 0.1),
        (np.zeros(3), 0.5, 0.3),
    ]
    for k, epsilon, delta in [(60, 0.3, 0.1), (150, 0.2, 0.05), (400, 0.1, 0.05)]:
        rows.append((1.0 * (rng.random(k) < epsilon / 4), epsilon, delta))
    return named(["wrong", "epsilon", "delta"], rows)


first_certificate = Code(
    "first_certificate",
    points=3,
    reference=rich_after,
    cases=betting_cases,
    mistakes={
        "You return a position counted from 0. Return the number of examples read.": (
            lambda *case: max(rich_after(*case) - 1, 0)
        ),
        "You look at your wealth only at the end. Stop as soon as it is enough.": at_the_end,
        "Your prize is that for staking everything. A mistake costs only half.": partial(
            rich_after, prize=lambda e: 1 / (1 - e)
        ),
        "Your prize is too small: right answers do not come every time.": partial(
            rich_after, prize=lambda e: 1 + e / 2
        ),
        "Your prize is fair only for an even coin. It must depend on ε.": partial(
            rich_after, prize=lambda e: 1.5
        ),
        "Your prize is fair to the logarithm of the wealth, and not to the wealth.": partial(
            rich_after, prize=lambda e: 2 ** (e / (1 - e))
        ),
        "You have the chances the wrong way round. It is a mistake that has chance ε.": partial(
            rich_after, prize=lambda e: (1 + e) / (2 * e)
        ),
        "In wrong, a 1 is a mistake and a 0 is a right answer.": (
            lambda wrong, *rest: rich_after(1 - wrong, *rest)
        ),
        "Your mistakes cost nothing.": partial(rich_after, penalty=1),
        "If your wealth never gets there, return 0.": (
            lambda wrong, *rest: rich_after(wrong, *rest) or len(wrong)
        ),
    },
)
