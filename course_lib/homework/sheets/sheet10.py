"""Checks for sheet 10, when to stop SGD."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from course_lib import special
from course_lib.homework.exercise import Case, Code, Number, named, tidy, times
from course_lib.inputs import Array

LIBRARY = "course_lib.stopping"


def standard_margin(p: Any) -> float:
    """μᵀθ/(σ‖θ‖), for μ₀ = (1, 2) and θ = (3, 4)."""
    return float((3 * (p.mean[0] - 1) + 4 * (p.mean[1] - 2)) / (10 * p.sigma))


centred_accuracy = Number(
    "centred_accuracy",
    points=1,
    parameters={
        "mean": [(7, 4), (7, 2), (5, 2), (9, 0), (1, 6), (3, 6), (9, 2), (7, 0), (1, 8)],
        "sigma": [2, 3, 4, 2.5],
    },
    wording=lambda p: [rf"$\mu_1 = {p.mean}$", rf"$\sigma = {p.sigma}$"],
    answer=lambda p: special.ndtr(standard_margin(p)),
    mistakes=lambda p: {
        special.ndtr(2 * standard_margin(p)): (
            "You took μ to be the whole difference of the class means. Measure it from the centre."
        ),
        special.ndtr(
            standard_margin(p) / p.sigma
        ): "You divided by σ², where a standard deviation has σ.",
        special.ndtr(
            5 * standard_margin(p)
        ): "You left out ‖θ‖. A longer θ spreads the margins too.",
        special.ndtr(
            standard_margin(p) / 5
        ): "You divided by ‖θ‖², where a standard deviation has ‖θ‖.",
        special.ndtr(math.dist(p.mean, (1, 2)) / (2 * p.sigma)): (
            "That is the best possible accuracy. This θ does not point along μ."
        ),
        100
        * special.ndtr(standard_margin(p)): "That is a percentage. Give a number between 0 and 1.",
        special.ndtr(-standard_margin(p)): "That is the chance of a mistake.",
        standard_margin(p): "That is the mean margin, in standard deviations. Now apply Φ.",
    },
)


updates_in_feet = Number(
    "updates_in_feet",
    points=1,
    parameters={"alpha": [0.0003, *(k / 100_000 for k in range(11, 30)), 0.00035, 0.00045]},
    wording=lambda p: [f"alpha = {p.alpha}"],
    answer=lambda p: math.ceil(1 / (225 * p.alpha)),
    mistakes=lambda p: {
        math.ceil(1 / (25 * p.alpha)): "That is the count in yards. The units do matter.",
        math.ceil(1 / (75 * p.alpha)): (
            "You scaled the margin once. The conversion enlarges both θ and the tested sample."
        ),
        math.ceil(1 / (15 * p.alpha)): "You used the sample's length, where a margin has ξᵀξ.",
        math.floor(1 / (225 * p.alpha)): "After that many updates the margin is still below 1.",
        math.ceil(
            1 / (225 * p.alpha) + 1
        ): "You counted the sample that fires. It makes no update.",
    },
)


def midpoint(X: Array, y: Array) -> Any:
    return (X[y == 0].mean(axis=0) + X[y == 1].mean(axis=0)) / 2


def folded_rest(
    X: Array,
    y: Array,
    least: int,
    *,
    centre: Callable[[Array, Array], Any] = midpoint,
    signs: tuple[int, int] = (-1, 1),
    extra: int = 0,
    whole: bool = False,
) -> Any:
    used = max(least, int(np.argmax(y != y[0])) + 1) + extra
    folded = np.where(y, signs[1], signs[0])[:, None] * (X - centre(X[:used], y[:used]))
    return folded if whole else folded[used:]


def pooled(X: Array, y: Array) -> Any:
    return X.mean(axis=0)


def faulty_fold(X: Array, y: Array, least: int, low: int = 0) -> Any:
    return np.where(y, 1, low)[least:, None] * (X[least:] - X[:least].mean(axis=0))


def fold_cases(rng: Generator) -> list[Case]:
    settings = [
        ([0, 1, 0, 0, 1], 3, 1),
        ([1, 1, 0, 1, 0, 1, 0], 4, 2),
        ([0, 0, 0, 1, 1, 0], 2, 2),
        ([1, 1, 0, 0, 1, 0], 1, 3),
        ([1, 0, 0, 1], 2, 2),
        ([0, 0, 0, 0, 1, 1, 0, 1], 3, 1),
    ]
    rows = [(tidy(rng, len(y), d) + 10 * np.c_[y], np.array(y), least) for y, least, d in settings]
    return named(["X", "y", "least"], rows)


fold_the_rest = Code(
    "fold_the_rest",
    points=2,
    reference=folded_rest,
    given=faulty_fold,
    cases=fold_cases,
    off_limits=LIBRARY,
    mistakes={
        "Your centre is the mean of the rows, which leans towards the commoner class.": partial(
            folded_rest, centre=pooled
        ),
        "Your rows of class 0 are zero. Folding should reflect them.": partial(
            folded_rest, signs=(0, 1)
        ),
        "Your folding is right. Your centre still ignores which class each row is in.": partial(
            faulty_fold, low=-1
        ),
        "Your centre is one number. Take each mean down the rows, with `axis=0`.": partial(
            folded_rest, centre=lambda X, y: midpoint(X, y).mean()
        ),
        "You reflect class 1. It is class 0 that is reflected.": times(-1, folded_rest),
        "You recentre, but do not fold.": partial(folded_rest, signs=(1, 1)),
        "You return the preliminary rows too. They have been spent on the centre.": partial(
            folded_rest, whole=True
        ),
        "Your preliminary sample is one row too long.": partial(folded_rest, extra=1),
        "Your preliminary sample grows in blocks. Add one row at a time.": (
            lambda X, y, least: folded_rest(X, y, least * (np.argmax(y != y[0]) // least + 1))
        ),
        "Your centre uses every row. Only the preliminary ones have been seen by then.": (
            lambda X, y, least: folded_rest(X, y, least, centre=lambda *_: midpoint(X, y))
        ),
    },
    overflow_advice="Here it is more likely the mean of a class that has not yet appeared.",
)


def mixture(
    theta: Array, centre: Array, mean_0: Array, mean_1: Array, sigma: float, share: float
) -> Any:
    margins = np.array([centre - mean_0, mean_1 - centre]) @ theta
    return special.ndtr(margins / (sigma * np.linalg.norm(theta))) @ [1 - share, share]


def with_fair_coin(function: Callable[..., Any]) -> Callable[..., Any]:
    """The mistake of ignoring the last argument, `share`."""
    return lambda *case: function(*case[:-1], 0.5)


def mixture_cases(rng: Generator) -> list[Case]:
    rows = [(np.array([2.0]), np.array([0.5]), np.array([-1.0]), np.array([4.0]), 2.0, 0.2)]
    for d, sigma, share in [(2, 1.5, 0.3), (3, 2.5, 0.9), (1, 3.0, 0.5), (2, 2.0, 0.0)]:
        rows.append((tidy(rng, d) + 0.05, tidy(rng, d), tidy(rng, d), tidy(rng, d), sigma, share))
    return named(["theta", "centre", "mean_0", "mean_1", "sigma", "share"], rows)


mixture_accuracy = Code(
    "mixture_accuracy",
    points=3,
    reference=mixture,
    cases=mixture_cases,
    off_limits=LIBRARY,
    mistakes={
        "You weight the classes equally. One of them turns up more often.": (
            with_fair_coin(mixture)
        ),
        "Your weights are swapped: `share` is the chance of class 1.": (
            lambda *case: mixture(*(*case[:5], 1 - case[5]))
        ),
        "You count class 0 as right when its score is positive. It is right when negative.": (
            lambda theta, v, mean_0, *rest: mixture(theta, v, 2 * v - mean_0, *rest)
        ),
        "You divided by σ², where a standard deviation has σ.": (
            lambda *case: mixture(*(*case[:4], case[4] ** 2, case[5]))
        ),
        "You left out ‖θ‖. The length of θ cannot change an accuracy.": (
            lambda *case: mixture(*(*case[:4], case[4] / np.linalg.norm(case[0]), case[5]))
        ),
        "You divided by ‖θ‖², where a standard deviation has ‖θ‖.": (
            lambda *case: mixture(*(*case[:4], case[4] * np.linalg.norm(case[0]), case[5]))
        ),
        "You multiply by ‖θ‖. Put brackets round the whole standard deviation.": (
            lambda *case: mixture(*(*case[:4], case[4] / (case[0] @ case[0]), case[5]))
        ),
        "That is the accuracy at the midpoint. Use the centre that you are given.": (
            lambda theta, v, *rest: mixture(theta, (rest[0] + rest[1]) / 2, *rest)
        ),
        "That is the chance of a mistake.": lambda *case: 1 - mixture(*case),
    },
)


def patient(
    samples: Array,
    alpha: float,
    patience: int,
    *,
    passes: Callable[[float], bool] = lambda margin: margin >= 1,
    pull: Callable[[float], Any] = lambda margin: special.expit(-margin),
    after_failing: Callable[[int], int] = lambda streak: 0,
    late: bool = False,
) -> tuple[Array, int]:
    theta, streak = np.zeros(samples.shape[1]), 0
    for updates, xi in enumerate(samples):
        margin = float(xi @ theta)
        streak = streak + 1 if passes(margin) else after_failing(streak)
        moved = theta + alpha * pull(margin) * xi
        if streak == patience:
            return moved if late else theta, updates
        theta = moved
    return theta, len(samples)


def patient_cases(rng: Generator) -> list[Case]:
    rows = [
        (np.c_[[2.0, 1.0, 2.0, 3.0, 1.0]], 1.5, 2),
        (np.c_[[2.0, 1.0, 0.25, 2.0, 3.0, 1.0, 2.0]], 1.5, 2),
        (np.c_[[2.0, 1.0, 1.0, 0.25, 1.0, 1.0, 1.0]], 1.5, 3),
        (np.c_[[1.0, 1.0, 3.0]], 2.0, 1),
        (np.c_[[1.0, -0.5, 2.0]], 0.1, 1),
        *((tidy(rng, 12, d) + 1.05, 0.37, patience) for d, patience in [(2, 1), (3, 3), (2, 2)]),
    ]
    return named(["samples", "alpha", "patience"], rows)


def miscounted(samples: Array, alpha: float, patience: int) -> tuple[Array, int]:
    theta, updates = patient(samples, alpha, patience)
    return theta, min(updates + 1, len(samples))


def skipping_passes(samples: Array, alpha: float, patience: int) -> tuple[Array, int]:
    failed: list[bool] = []

    def pull(margin: float) -> Any:
        failed.append(margin < 1)
        return special.expit(-margin) * failed[-1]

    return patient(samples, alpha, patience, pull=pull)[0], sum(failed)


patient_sgd = Code(
    "patient_sgd",
    points=3,
    reference=patient,
    cases=patient_cases,
    off_limits=LIBRARY,
    mistakes={
        "You count all passes. A failing sample ends the streak.": partial(
            patient, after_failing=lambda streak: streak
        ),
        "A failing sample only shortens your streak. It must end it.": partial(
            patient, after_failing=lambda streak: max(streak - 1, 0)
        ),
        "You skip the samples that pass. All but the one that stops the run make an update.": (
            skipping_passes
        ),
        "You learn from the sample that stops the run. Test first.": partial(patient, late=True),
        "You test with >. A margin of exactly 1 passes.": partial(patient, passes=lambda u: u > 1),
        "You do not learn from a sample that passes. Only the last one is spared.": partial(
            patient, pull=lambda u: special.expit(-u) * (u < 1)
        ),
        "Your pull grows with the margin. The worst samples should pull hardest.": partial(
            patient, pull=lambda u: special.expit(u)
        ),
        "You stop at the first pass, whatever the patience.": (
            lambda samples, alpha, _: patient(samples, alpha, 1)
        ),
        "You wait for one pass more than `patience`.": (
            lambda samples, alpha, patience: patient(samples, alpha, patience + 1)
        ),
        "Your θ is right and your count is one too high. Count updates, not tests.": miscounted,
        "When the samples run out your count is one short: each of them made an update.": (
            lambda *case: (patient(*case)[0], min(patient(*case)[1], len(case[0]) - 1))
        ),
    },
)


minimiser_length = Number(
    "minimiser_length",
    points=2,
    parameters={"norm": [2, 3, 4, 5, 1.5], "sigma": [3, 2, 4, 5, 2.5]},
    wording=lambda p: [rf"$\|\mu\| = {p.norm}$", rf"$\sigma = {p.sigma}$"],
    answer=lambda p: p.norm / (p.norm**2 + p.sigma**2),
    mistakes=lambda p: {
        1 / (p.norm**2 + p.sigma**2): "That is the multiple of μ. The question asks for a length.",
        1 / p.norm: "That makes the mean margin 1, but the loss charges for its variance too.",
        2 * p.norm / p.sigma**2: "That is the minimiser of the logistic loss.",
        p.norm / p.sigma**2: "You took the pull to be 1. It fades as the mean margin grows.",
        p.norm / (p.norm**2 + p.sigma): "The variance of the margin has σ², not σ.",
        p.norm / (p.norm**2 + 10 * p.sigma**2): (
            "You used E‖ξ‖², which grows with d. A margin sees only the noise along θ."
        ),
    },
)


def exponential(theta: Array, mu: Array, sigma: float, spread: float = 0.5, drag: float = 1) -> Any:
    mean_pull = np.exp(spread * sigma**2 * (theta @ theta) - mu @ theta)
    return mean_pull * (mu - drag * sigma**2 * theta)


mean_update = Code(
    "mean_update",
    points=2,
    reference=exponential,
    cases=lambda rng: [
        {"theta": np.array([1.0]), "mu": np.array([2.0]), "sigma": 0.5},
        *(
            {"theta": (tidy(rng, d) + 0.05) / 2, "mu": tidy(rng, d), "sigma": sigma}
            for d, sigma in [(2, 0.8), (3, 1.5), (2, 0.0), (4, 0.3)]
        ),
    ],
    mistakes={
        "You have no drag: you averaged p and ξ separately, but p depends on ξ.": partial(
            exponential, drag=0
        ),
        "Your drag pushes θ outwards. Check the sign of p′.": partial(exponential, drag=-1),
        "You used the pull at the mean margin. The mean of the pull is larger.": partial(
            exponential, spread=0
        ),
        "That is the update for the sample ξ = μ. The noise changes the mean.": partial(
            exponential, spread=0, drag=0
        ),
        "Your drag has σ. Stein's identity brings one σ, and the sample's noise another.": (
            lambda theta, mu, sigma: exponential(theta, mu, sigma, drag=1 / sigma if sigma else 0)
        ),
        "The variance in your exponent has ‖θ‖, where it needs ‖θ‖².": (
            lambda theta, mu, sigma: exponential(theta, mu, sigma, 0.5 / math.hypot(*theta))
        ),
        "You lost the ½ in the exponent of E[exp(tZ)].": partial(exponential, spread=1),
        "The variance lowers your mean pull. Since (−t)² = t², it should raise it.": partial(
            exponential, spread=-0.5
        ),
        "That is the gradient. The update goes the other way.": times(-1, exponential),
    },
)


def posterior(scores: Array, theta: Array, mu: Array, sigma: float, share: float) -> Any:
    return special.expit(
        2 * scores * (mu @ theta) / (sigma**2 * (theta @ theta)) + special.logit(share)
    )


def posterior_cases(rng: Generator) -> list[Case]:
    rows = [
        (np.array([-1.0, 0.5]), np.array([0.5]), np.array([3.0]), 2.0, 0.5),
        (np.array([0.0, 2.0]), np.array([3.0, 4.0]), np.array([2.0, 0.0]), 1.5, 0.2),
        *((tidy(rng, 3), tidy(rng, d) + 0.05, tidy(rng, d), 2.5, 0.7) for d in (2, 3, 5)),
        (np.array([-3000.0, 60.0, 3000.0]), np.array([1.0]), np.array([2.0]), 1.0, 0.5),
    ]
    return named(["scores", "theta", "mu", "sigma", "share"], rows)


chance_of_one = Code(
    "chance_of_one",
    points=4,
    reference=posterior,
    cases=posterior_cases,
    overflow_advice="Simplify the ratio of the two densities before you compute it.",
    mistakes={
        "That is expit of the score itself: the timid probability.": lambda t, *_: special.expit(t),
        "Your log-odds from the score are half of the truth. Expand both squares again.": (
            lambda scores, *rest: posterior(scores / 2, *rest)
        ),
        "Your log-odds from the score are twice the truth. A density has 2 × the variance.": (
            lambda scores, *rest: posterior(2 * scores, *rest)
        ),
        "You ignore `share`. Bayes' rule weights each density by its class's chance.": (
            with_fair_coin(posterior)
        ),
        "Your prior is the wrong way round: `share` is the chance of class 1.": (
            lambda *case: posterior(*(*case[:4], 1 - case[4]))
        ),
        "You add the log of `share`. The prior odds are share/(1 − share).": (
            lambda *case: posterior(*(*case[:4], case[4] / (1 + case[4])))
        ),
        "You divide by the score's standard deviation. The log-odds have its variance.": (
            lambda t, theta, *rest: posterior(t * rest[1] * np.linalg.norm(theta), theta, *rest)
        ),
        "You gave the score the variance σ². Its variance depends on θ too.": (
            lambda t, theta, *rest: posterior(t * (theta @ theta), theta, *rest)
        ),
        "You assume that θ points along μ. A badly aimed θ deserves less confidence.": (
            lambda t, theta, mu, *rest: posterior(
                t, theta, theta * np.linalg.norm(mu) / np.linalg.norm(theta), *rest
            )
        ),
        "That is the chance of class 0.": lambda *case: 1 - posterior(*case),
    },
)
