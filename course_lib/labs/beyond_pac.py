"""Figures for lesson 09."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from course_lib import data, losses, pac
from course_lib.display import Lab, Picture, Reading
from course_lib.display.colors import BLUE, GREEN, GREY, ORANGE, RED
from course_lib.display.controls import buttons, slider
from course_lib.display.marks import frame, move, moving, theory
from course_lib.display.style import DASHED, DOTTED, legend_below, panels
from course_lib.inputs import Array
from course_lib.labs.shared.pac_figures import (
    DELTA,
    Solvable,
    against_bounds,
    boundaries,
    examples,
    outline,
    plane,
    repetition_panels,
    skyline,
)
from course_lib.labs.shared.problems import compact_digits, minimiser

THREE_POINTS = [(-2, 0), (0, 2), (2, -1)]
MODEL_COUNTS = 2 ** np.arange(11)


def tails(t: Array, observed: Mapping[str, ArrayLike], bound: Array) -> Picture:
    return against_bounds(
        t,
        observed,
        {"exp(−2nt²)": bound},
        "On a log scale, the chance that a mean of 100 independent flips is too low by t stays "
        "under the bound and bends with it. For copied flips it falls slowly and crosses it.",
        xlabel="shortfall t",
        ylabel="P(mean ≤ p − t)",
        yscale="log",
    )


def two_rates(epsilons: Sequence[float], needed: Mapping[str, ArrayLike], size: int) -> Picture:
    """`needed` has the realisable measurements first, and the class has `size` members."""
    bounds = {
        name: [pac.sample_size(epsilon, DELTA, np.log(size), agnostic) for epsilon in epsilons]
        for name, agnostic in [("Theorem 8.3", False), ("Theorem 9.2", True)]
    }
    picture = against_bounds(
        1 / np.array(epsilons),
        needed,
        bounds,
        "On log scales the measured sample sizes make two straight lines, each below its bound and "
        "parallel to it. The line with noise is twice as steep as the realisable one.",
        xlabel="1/ε",
        ylabel="examples needed",
        xscale="log",
        yscale="log",
    )
    picture.figure.axes[0].set_xticks(1 / np.array(epsilons), [f"{1 / e:g}" for e in epsilons])
    return picture


def strips() -> Picture:
    problem, epsilon = pac.Rectangle(), 0.2
    low, high = problem.target
    depth = epsilon / 4 / (high - low)[0]
    figure, row = panels(1, 1, height=340)
    for axes, n in zip(row, (10, 80), strict=True):
        X, y = pac.sample(problem, n, seed=2)
        fit = pac.fit(problem, X, y)
        for step in (high - low - depth) * np.eye(2):
            for corners in [(low + step, high), (low, high - step)]:
                axes.fill(*outline(*corners), color=ORANGE, alpha=0.3, linewidth=0, linestyle="-")
        axes.patches[0].set_label("strips")
        theory(axes, *outline(low, high), "target")
        axes.plot(*outline(*fit.hypothesis), color=GREEN, label="tightest fit")
        examples(axes, animated=False, size=4.5)(X, y)
        title = f"n = {n}: error {fit.population_error:.2f}"
        frame(axes, "x₁", "x₂", title=title, xlim=(0, 1), ylim=(0, 1), aspect="equal")
    legend_below(figure, columns=5)
    return Picture(
        figure,
        "A target square with a strip inside each edge. With few examples some strips are empty "
        "and the fit is small. With more, every strip is hit and the fit reaches into all four.",
    )


def rectangles_lab() -> Lab:
    problems: dict[str, Solvable] = {
        "rectangle": pac.Rectangle(),
        "interval": pac.Interval(),
        "threshold": pac.Threshold(),
        "threshold, worst fit": pac.Threshold(learner="worst"),
    }
    sizes = range(5, 201, 5)
    figure, run = repetition_panels(
        sizes, lambda n, epsilon: pac.failure_bound(n, epsilon / 4, np.log(4)), "Theorem 9.3"
    )
    fewest = next(n for n in sizes if pac.Rectangle().failure_probability(n, 0.1) <= DELTA)

    def draw(n: int, kind: str) -> Reading:
        return Reading(
            f"Error above 0.1 in {run(problems[kind], n, 0.1)} of 1,000 runs. "
            f"Exact: {problems[kind].failure_probability(n, 0.1):.1%}",
            solved=kind == "rectangle" and n == fewest,
        )

    return Lab(
        figure,
        draw,
        goal="Find the first n on the slider at which the rectangle's exact failure probability "
        "is below δ. Then compare the classes with fewer edges to find.",
        lesson="To the nearest example, four edges take 73, the two ends of an interval 46, and a "
        "single threshold 29. All three classes are infinite.",
        alt="Left: a histogram of the errors of 1,000 learned rectangles. Right: the observed "
        "failure rate lies on the exact curve, which falls faster than the bound.",
        n=slider("examples n", sizes, start=30),
        kind=buttons("class", problems),
    )


def shattering_classes() -> dict[str, pac.Problem]:
    # This grid is fine enough to find a line for the lab's points whenever there is one.
    return {"rectangles": pac.Rectangle(), "lines": pac.GridThresholds(values=range(-8, 9))}


def shattering_lab() -> Lab:
    problems, patterns = shattering_classes(), np.array(list(product((False, True), repeat=4)))
    cells = 9.0 * np.array([(index % 8, -(index // 8) * 1.3) for index in range(16)])
    figure, (left, right) = panels(1, 1.9)
    plane(left, 3.6, xticks=[-2, 0, 2], yticks=[-2, 0, 2])
    right.set(xlim=(-5, 68), ylim=(-17, 7), aspect="equal", title="all 16 labellings")
    right.set_axis_off()
    for index, (across, up) in enumerate(cells):
        right.plot(*outline((across - 4, up - 4), (across + 4, up + 4)), "-", color=GREY, lw=0.6)
        right.text(across, up + 4.5, str(index), ha="center", fontsize=11)
    impossible = moving(right, "s", RED, markersize=42, alpha=0.3, markeredgewidth=0)
    right.plot([], [], "s", color=RED, alpha=0.3, markersize=12, label="none fits")
    cursor = moving(right, "-", GREEN, linewidth=3)
    shape = moving(left, "-", GREEN, label="a hypothesis that fits")
    place, place_small = examples(left, size=11), examples(right, size=5)
    legend_below(figure)

    @cache
    def fits(kind: str, across: int, up: int) -> list[pac.Fit]:
        return list(pac.labellings(problems[kind], [*THREE_POINTS, (across, up)]).values())

    def draw(labelling: int, across: int, up: int, kind: str) -> Reading:
        X, found = np.array([*THREE_POINTS, (across, up)]), fits(kind, across, up)
        possible, h = np.array([f.empirical_error == 0 for f in found]), found[labelling].hypothesis
        place(X, patterns[labelling])
        place_small((cells[:, None] + X).reshape(-1, 2), patterns.ravel())
        move(impossible, *cells[~possible].T)
        move(cursor, *outline(cells[labelling] - 4, cells[labelling] + 4))
        # The points are whole numbers, so a little slack lifts the outline clear of them.
        path = boundaries(h - [0, 0, 0.5]) if kind == "lines" else outline(h[0] - 0.4, h[1] + 0.4)
        move(shape, *path)
        shape.set_visible(bool(possible[labelling] and labelling > 0))
        return Reading(
            f"{kind.capitalize()} fit {possible.sum()} of the 16 labellings. "
            f"Labelling {labelling} {'is' if possible[labelling] else 'is not'} one of them",
            solved=possible.all(),
        )

    return Lab(
        figure,
        draw,
        goal="Step through the labellings to see why some fail. Then move the fourth point until "
        "rectangles shatter all four.",
        lesson="Each point now sticks out furthest on one side, so a rectangle can drop any of "
        "them. Now try lines: wherever you put the point, they manage 14 at most.",
        alt="Left: four points with one labelling, and a rectangle around the positive ones. "
        "Right: all sixteen labellings in miniature, with the impossible ones shaded.",
        labelling=slider("labelling", range(16), start=5),
        across=slider("fourth point, x₁", range(-3, 4), start=0),
        up=slider("fourth point, x₂", range(-3, 4), start=1),
        kind=buttons("class", problems),
    )


def elimination(sizes: Sequence[int], errors: Mapping[str, ArrayLike], log_size: float) -> Picture:
    return against_bounds(
        sizes,
        {name: np.max(runs, axis=1) for name, runs in errors.items()},
        {"Theorem 9.4, δ = 0.05": [min(1, pac.error_bound(n, DELTA, log_size)) for n in sizes]},
        "With clean labels the error of elimination drops to zero long before the bound leaves 1. "
        "With 1% of labels flipped it dips, and then climbs through the bound to 0.41.",
        xlabel="examples n",
        ylabel="worst error of 20 runs",
        xscale="log",
    )


def surrogates() -> Picture:
    """The three penalties, and their means over a few digits along a line through a good β."""
    X, y = compact_digits()
    beta = minimiser(losses.Logistic(X, y, l2=0.01))
    X, y = X[:40], y[:40]
    figure, (left, right) = panels(1, 1, height=330)
    rng = np.random.default_rng(0)
    distances, margins = np.linspace(-1, 1, 401), np.linspace(-2, 3, 501)
    line = beta + distances[:, None] * rng.standard_normal(len(beta))
    for axes, x, features, labels, weights in [
        (left, margins, np.array([[1.0], [-1.0]]), np.array([1, 0]), margins[:, None]),
        (right, distances, X, y, line),
    ]:
        logistic, hinge = losses.Logistic(features, labels), losses.Hinge(features, labels)
        axes.plot(x, np.mean(logistic.y * (weights @ features.T) <= 0, axis=1), label="0-1 loss")
        axes.plot(x, logistic.value(weights) / np.log(2), label="logistic / log 2")
        axes.plot(x, hinge.value(weights), label="hinge")
    frame(left, "margin", "penalty", title="one example")
    frame(right, "distance along a line in β", "mean loss", title=f"{len(X)} digits", ylim=(0, 1))
    legend_below(figure)
    return Picture(
        figure,
        "Left: the 0-1 penalty is a step, and the logistic and hinge penalties are convex curves "
        "above it. Right: on digits the 0-1 loss is a staircase, under two convex bowls.",
    )


def coverage(errors: Array, false: Mapping[str, ArrayLike]) -> Picture:
    return against_bounds(
        errors,
        false,
        {f"δ = {DELTA}": np.full(len(errors), DELTA)},
        "The share of false certificates at each true error. For Clopper–Pearson it wavers "
        "under 5%, and for Hoeffding it stays below 1%.",
        xlabel="true population error",
        ylabel="share of false certificates",
    )


def winning_mistakes(seed: int = 0) -> Array:
    """The fewest test mistakes among the first K random classifiers, when labels are coin flips.

    One row for each of 1,000 sets of labels, and one column for each K in MODEL_COUNTS.
    """
    images, rng = data.mnist_sample(7, 9).X_test, np.random.default_rng(seed)
    scores = (images - images.mean(axis=0)) @ rng.standard_normal((784, MODEL_COUNTS[-1]))
    agreement = rng.choice([-1.0, 1.0], (1000, len(images))) @ np.sign(scores)
    mistakes: Array = (len(images) - agreement) / 2
    return np.minimum.accumulate(mistakes, axis=1)[:, MODEL_COUNTS - 1]


def spending_lab() -> Lab:
    winners, scores = winning_mistakes().astype(int).T, np.arange(201)
    certificates = {
        level: np.array(
            [
                pac.held_out_bound(scores, 200, DELTA / models**power)[mistakes]
                for models, mistakes in zip(MODEL_COUNTS, winners, strict=True)
            ]
        )
        for level, power in [("δ", 0), ("δ/K", 1)]
    }
    false = {level: np.mean(bounds < 0.5, axis=1) for level, bounds in certificates.items()}
    figure, (left, right) = panels(1, 1)
    frame(left, "the winner's certificate", "repetitions", xlim=(0.36, 0.68), ylim=(0, 620))
    left.axvline(0.5, label="the true error", **DASHED)
    frame(right, "classifiers tried, K", "share false", xscale="log", xlim=(0.8, 1300))
    right.set(ylim=(-0.03, 1.03))
    right.axhline(DELTA, label=f"δ = {DELTA}", **DOTTED)
    bars, curve = moving(left, "-", BLUE), moving(right, "o-", RED, label="false certificates")
    legend_below(figure)

    def draw(models: int, level: str) -> Reading:
        index = int(MODEL_COUNTS.searchsorted(models))
        move(bars, *skyline(certificates[level][index], np.linspace(0.36, 0.68, 17)))
        move(curve, MODEL_COUNTS[: index + 1], false[level][: index + 1])
        return Reading(
            f"The best of {models:,} gets {winners[index].mean() / 200:.1%} wrong on average. "
            f"Its certificate is false {false[level][index]:.1%} of the time",
            solved=level == "δ" and index == (false[level] > 0.5).argmax(),
        )

    return Lab(
        figure,
        draw,
        goal="Find the fewest classifiers on the slider that make a “95%” certificate false more "
        "often than not. Then repair it.",
        lesson="A few dozen tries are enough to certify a coin as better than chance. Certify at "
        "δ/K, and the promise holds again for every K.",
        alt="Left: a histogram of certified bounds, with those left of the true error of one half "
        "being false. Right: the share that is false rises with the number of classifiers.",
        models=slider("classifiers K", MODEL_COUNTS.tolist(), start=4),
        level=buttons("certify at", certificates),
    )
