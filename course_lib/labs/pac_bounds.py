"""Figures for lesson 08."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from course_lib import pac
from course_lib.display import Lab, Picture, Reading
from course_lib.display.colors import GREEN, GREY, INK, RED
from course_lib.display.controls import buttons, slider
from course_lib.display.marks import frame, move, moving, theory
from course_lib.display.style import DOTTED, canvas, legend_below, panels
from course_lib.inputs import Array
from course_lib.labs.shared.pac_figures import (
    DELTA,
    MARKS,
    against_bounds,
    boundaries,
    error_bars,
    error_histogram,
    examples,
    plane,
    repetition_panels,
)

__all__ = ["error_histogram"]  # the lesson takes it from here

EPSILON = 0.1
BUDGET = 100_000
Rates = Mapping[int, pac.Rate]


def exponential_fact() -> Picture:
    figure, (left, right) = panels(1, 1, height=290)
    epsilon, n = np.linspace(0, 1, 100), np.arange(61)
    left.plot(epsilon, 1 - epsilon, label="exact")
    theory(left, epsilon, np.exp(-epsilon), "the exponential above it")
    frame(left, "ε", "1 − ε")
    right.plot(n, (1 - EPSILON) ** n)
    theory(right, n, np.exp(-EPSILON * n), "the exponential above it")
    frame(right, "n", "(1 − ε)ⁿ at ε = 0.1")
    legend_below(figure)
    return Picture(
        figure,
        "Left: the line 1 − ε touches exp(−ε) at zero and lies below it elsewhere. Right: at "
        "ε = 0.1 their n-th powers are almost the same curve.",
    )


def dice(*pairs: tuple[set[int], set[int]]) -> Picture:
    """Each pair of events as two rows of faces."""
    figure, row = panels(*[1] * len(pairs), height=210)
    for axes, (first, second) in zip(row, pairs, strict=True):
        for height, event, (shape, color) in zip((1, 0), (first, second), MARKS, strict=False):
            axes.plot(list(event), [height] * len(event), shape, color=color, markersize=20)
        for face in first & second:
            axes.axvspan(face - 0.4, face + 0.4, color=GREY, alpha=0.25, linewidth=0)
        title = f"A or B: {len(first | second)}/6.  Bound: {len(first) + len(second)}/6"
        frame(axes, "face", "", title=title, xlim=(0.4, 6.6), ylim=(-0.7, 1.7), xticks=range(1, 7))
        axes.set_yticks([1, 0], ["A", "B"])
    return Picture(
        figure,
        "Two pairs of events on a die. Odd and at most 2 share the face 1, which the bound counts "
        "twice. One and at least 4 share no face, so the bound is exact.",
    )


def elimination_lab() -> Lab:
    problem, counts = pac.GridThresholds(), np.arange(1, 101)
    bad = problem.errors > EPSILON
    sets = {seed: pac.sample(problem, 100, seed) for seed in range(1, 9)}
    alive = {
        seed: np.cumsum([problem.mistakes(X[[j]], y[[j]]) for j in range(100)], axis=0) == 0
        for seed, (X, y) in sets.items()
    }
    figure, (left, right) = panels(1, 1.45)
    plane(left)
    frame(right, "examples n", "bad hypotheses left", xlim=(0, 100), ylim=(-0.1, 1000))
    right.set_yscale("symlog", linthresh=1, linscale=0.4)
    right.set_yticks([0, 1, 10, 100, 1000], ["0", "1", "10", "100", "1000"])
    theory(right, counts, len(bad) * np.exp(-EPSILON * counts), "|H| exp(−εn)")
    expected = ((1 - problem.errors[bad]) ** counts[:, None]).sum(axis=1)
    right.plot(counts, expected, ":", color=GREY, label="mean count")
    bad_lines = moving(left, "-", RED, linewidth=0.7, label="bad")
    good_lines = moving(left, "-", GREEN, linewidth=1.6, label="good")
    place, count = examples(left, size=6), moving(right, "-", RED, drawstyle="steps-post")
    legend_below(figure, columns=6)

    def draw(n: int, training_set: int) -> Reading:
        (X, y), standing = sets[training_set], alive[training_set][:n]
        left_over = (standing & bad).sum(axis=1)
        place(X[:n], y[:n])
        move(bad_lines, *boundaries(problem.hypotheses[standing[-1] & bad]))
        move(good_lines, *boundaries(problem.hypotheses[standing[-1] & ~bad]))
        move(count, counts[:n], left_over)
        return Reading(
            f"After {n} examples, {left_over[-1]} bad and {(standing[-1] & ~bad).sum()} good "
            f"hypotheses fit. The worst has error {problem.errors[standing[-1]].max():.1%}",
            solved=(left_over == 0).sum() == 1,
        )

    return Lab(
        figure,
        draw,
        goal="Stop at the very example that eliminates the last bad hypothesis.",
        lesson="From here on it does not matter which survivor the learner picks. Try other "
        "training sets: the moment varies, and the last to go is usually only just bad.",
        alt="Left: a few labelled points and a fan of the lines that still fit them. Right: the "
        "number of bad lines falls as examples arrive, below a dashed exponential.",
        n=slider("examples n", counts.tolist(), start=6),
        training_set=slider("training set", sets, start=1),
    )


def calculator_lab() -> Lab:
    features = range(3, 61)
    log_sizes = {
        "3-DNF": [pac.dnf_log_size(d) for d in features],
        "grid, C = 100": [pac.grid_log_size(d, 100) for d in features],
        "grid, C = 10": [pac.grid_log_size(d, 10) for d in features],
    }
    figure, (axes,) = panels(1, height=350)
    frame(axes, "features d", "examples that suffice", xlim=(0, 61), yscale="log", ylim=(30, 3e7))
    lines = [
        moving(axes, dash, color, label=name)
        for name, dash, (_, color) in zip(log_sizes, ["-", "--", "-."], MARKS, strict=False)
    ]
    axes.axhline(BUDGET, label="budget", **DOTTED)
    point = moving(axes, "o", INK, markersize=9)
    legend_below(figure)

    @cache
    def sizes(kind: str, epsilon: float, delta: float) -> list[int]:
        return [pac.sample_size(epsilon, delta, log_size) for log_size in log_sizes[kind]]

    def draw(d: int, epsilon: float, delta: float, kind: str) -> Reading:
        for name, line in zip(log_sizes, lines, strict=True):
            move(line, features, sizes(name, epsilon, delta))
        index, needed = features.index(d), sizes(kind, epsilon, delta)
        move(point, d, needed[index])
        return Reading(
            f"n ≥ ({log_sizes[kind][index]:,.1f} + {-np.log(delta):.1f}) / {epsilon:g}, "
            f"so {needed[index]:,} examples suffice",
            solved=(kind, epsilon) == ("3-DNF", EPSILON)
            and delta <= 1e-6
            and needed[index] == max(n for n in needed if n <= BUDGET),
        )

    return Lab(
        figure,
        draw,
        goal="You can afford 100,000 examples. For 3-DNF with ε = 0.1, find the most features "
        "that you can allow. Then make δ one in a million.",
        lesson="The extra confidence cost about 110 examples, and not one feature. Now see "
        "what halving ε costs.",
        alt="The sample size against the number of features, on a log scale. The curve for 3-DNF "
        "climbs through the budget line, far above the two for linear thresholds.",
        d=slider("features d", features, start=10),
        epsilon=slider("error ε", [0.01, 0.02, 0.05, 0.1, 0.2], start=EPSILON),
        delta=slider("failure δ", [1e-9, 1e-6, 0.001, 0.01, 0.05, 0.2], start=DELTA),
        kind=buttons("class", log_sizes),
    )


def repetitions_lab() -> Lab:
    problem, sizes = pac.IntegerThreshold(), range(2, 131, 2)
    figure, run = repetition_panels(
        sizes, lambda n, epsilon: pac.failure_bound(n, epsilon, problem.log_size), "Theorem 8.3"
    )

    def draw(n: int, epsilon: float) -> Reading:
        rate = run(problem, n, epsilon)
        return Reading(
            f"Failed in {rate} of 1,000 runs. Exact: {problem.failure_probability(n, epsilon):.1%}",
            solved=epsilon <= EPSILON and n <= 36 and rate.high < DELTA,
        )

    return Lab(
        figure,
        draw,
        goal="With ε = 0.1 and at most 36 examples, get the whole confidence interval below δ.",
        lesson="The exact curve crosses δ at n = 29, and the theorem's at 100. The two lines are "
        "nearly parallel: the theorem has the rate right, but its δ is about |H| times too large.",
        alt="Left: a histogram of 1,000 population errors. Right: the observed failure rate sits "
        "on the exact curve, far to the left of the theorem's.",
        n=slider("examples n", sizes, start=20),
        epsilon=slider("error ε", [0.05, 0.1, 0.15, 0.2], start=EPSILON),
    )


def _promise(axes: Axes, sizes: ArrayLike, log_size: float) -> None:
    bound = [pac.failure_bound(n, EPSILON, log_size) for n in np.asarray(sizes)]
    theory(axes, sizes, bound, "Theorem 8.3")
    axes.axhline(DELTA, label=f"δ = {DELTA}", **DOTTED)
    frame(axes, "examples n", "P(error > ε)")


def tight_and_loose(advisers: pac.Advisers, tight: Rates, dnf: pac.DNF, loose: Rates) -> Picture:
    figure, (left, right) = panels(1, 1, height=350)
    sizes = np.arange(50, 121)
    exact = [advisers.failure_probability(n, EPSILON) for n in sizes.tolist()]
    left.plot(sizes, exact, color=GREEN, label="exact")
    _promise(left, sizes, advisers.log_size)
    left.set(title="1,000 advisers", yscale="log")
    _promise(right, np.r_[30, 8000:8200, 20_000], dnf.log_size)
    right.set(title=f"3-DNF, d = {dnf.d}", xscale="log")
    for axes, rates in [(left, tight), (right, loose)]:
        error_bars(axes, list(rates), list(rates.values()), "observed, with 95% interval")
    legend_below(figure)
    return Picture(
        figure,
        "Left: for the advisers the observed failure rate runs just below the bound. Right: for "
        "3-DNF it falls to zero by 200 examples, while the bound stays at 1 until 8,000.",
    )


def distributions() -> dict[str, Array]:
    """Four ways to weight the points of `pac.lattice()`."""
    X = pac.lattice()
    near = [np.linalg.norm(X - centre, axis=1) for centre in ([1.1, 1.1], [-1.1, -1.1])]
    return {
        "uniform": np.ones(len(X)),
        "islands": 1.0 * (np.minimum(*near) < 0.7),
        "borderline": np.exp(-((X @ [2, 3] - 1) ** 2)),
        "spiky": 1 / np.random.default_rng(0).permutation(np.arange(1, len(X) + 1)),
    }


def _population(axes: Axes, problem: pac.GridThresholds) -> None:
    shade = np.sqrt(problem.weights / problem.weights.max()).reshape(32, 32)
    axes.imshow(shade, cmap="Blues", vmin=0, vmax=1.5, extent=(-2, 2, -2, 2), origin="lower")
    axes.plot(*boundaries(problem.target), color=INK, linewidth=1)
    axes.set(xlim=(-2, 2), ylim=(-2, 2), xticks=[], yticks=[])
    axes.spines[:].set_visible(True)


def four_worlds(worlds: Mapping[str, pac.GridThresholds], rates: Mapping[str, Rates]) -> Picture:
    figure = canvas(height=380)
    grid = figure.add_gridspec(2, 3, width_ratios=[1, 1, 3.6])
    right = figure.add_subplot(grid[:, 2])
    for index, (name, problem) in enumerate(worlds.items()):
        axes = figure.add_subplot(grid[divmod(index, 2)], title=name)
        _population(axes, problem)
        error_bars(right, list(rates[name]), list(rates[name].values()), name, index, line="-")
    _promise(right, np.arange(1, 111), problem.log_size)
    legend_below(figure, columns=6)
    return Picture(
        figure,
        "Left: four very different distributions on a square. Right: their failure rates fall at "
        "different speeds, and all lie under the one curve that the theorem gives.",
    )


def shifted(trained_on: pac.GridThresholds, tested_on: pac.GridThresholds) -> Picture:
    fit = pac.fit(trained_on, *pac.sample(trained_on, 1000))
    figure, row = panels(1, 1, height=290)
    for axes, name, problem in zip(row, ("trained", "used"), (trained_on, tested_on), strict=True):
        _population(axes, problem)
        axes.lines[0].set_label("the truth")
        axes.plot(*boundaries(fit.hypothesis), "--", color=RED, label="learned")
        axes.set(title=f"where it was {name}: error {problem.error(fit.hypothesis):.0%}")
    legend_below(figure)
    return Picture(
        figure,
        "A learned line separates two islands perfectly, though it is not the true boundary. On "
        "data that lie along the true boundary, it gets many points wrong.",
    )


def data_and_parameters(
    parameters: Sequence[int], measured: Sequence[int], bound: Sequence[int]
) -> Picture:
    picture = against_bounds(
        parameters,
        {"measured": measured},
        {"Theorem 8.3, at 64 bits a parameter": bound},
        "On log scales, the measured sample size and the bound both rise roughly in proportion to "
        "the number of parameters, with the bound some twenty to forty times higher.",
        xlabel="parameters",
        ylabel="examples needed",
        xscale="log",
        yscale="log",
    )
    picture.figure.axes[0].set_xticks(parameters, map(str, parameters))
    return picture
