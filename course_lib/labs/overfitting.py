"""Figures for lesson 07."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from numpy.polynomial import Legendre, legendre
from numpy.typing import ArrayLike

from course_lib import data, pac
from course_lib.display import Lab, Picture, Reading
from course_lib.display.colors import BLUE, GREEN, GREY, RED
from course_lib.display.controls import buttons, evenly, slider
from course_lib.display.marks import frame, move, moving, theory
from course_lib.display.style import DASHED, DOTTED, legend_below, panels
from course_lib.inputs import Array, Seed
from course_lib.labs.shared.digits import weight_image
from course_lib.labs.shared.pac_figures import (
    boundaries,
    error_histogram,
    examples,
    mean_and_quartiles,
    plane,
    skyline,
)

__all__ = ["error_histogram"]  # the lesson takes it from here

NOISE = 0.3
DEGREES = 16
LINE = np.linspace(-1, 1, 400)
SIZES = [16, 20, 25, 32, 40, 50, 64, 100, 150, 250, 400]
IMAGE_COUNTS = [25, 50, 100, 200, 300, 400, 450, 500, 600, 700, 800]
TINT = "#CDE3F1"


def noisy_wave(size: int | tuple[int, int], seed: Seed = 0) -> tuple[Array, Array]:
    """x uniform on [−1, 1], and y = sin(πx) plus Gaussian noise."""
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 1, size)
    return x, np.sin(np.pi * x) + NOISE * rng.standard_normal(size)


def _wave_axes(axes: Axes) -> None:
    theory(axes, LINE, np.sin(np.pi * LINE), "the truth")
    frame(axes, "x", "y", xlim=(-1, 1), ylim=(-2.5, 2.5), xticks=[-1, 0, 1])


def three_fits(x: Array, y: Array, fits: Sequence[Legendre]) -> Picture:
    figure, row = panels(*[1] * len(fits), height=310)
    for axes, polynomial in zip(row, fits, strict=True):
        _wave_axes(axes)
        axes.plot(LINE, polynomial(LINE), color=RED, label="the fit")
        axes.plot(x, y, "o", color=BLUE, markersize=5, label="training set")
        axes.set(title=f"degree {polynomial.degree()}")
        axes.label_outer()
    legend_below(figure)
    return Picture(
        figure,
        "Sixteen points near a sine wave. A line misses the bends, degree 3 follows the wave, and "
        "degree 15 hits every point but shoots out of the picture between them.",
    )


def every_degree(x: Array, y: Array) -> tuple[Array, Array, Array]:
    """For each row's training set and each degree: coefficients, training and population error."""
    # One QR factorisation serves all degrees, since each adds one column to the last.
    Q, R = np.linalg.qr(legendre.legvander(x, DEGREES - 1))
    parts = y[:, None] @ Q
    coefficients = np.cumsum(np.linalg.inv(R) * parts, axis=-1)
    training = np.mean((np.cumsum(Q * parts, axis=-1) - y[..., None]) ** 2, axis=1)
    nodes, weights = legendre.leggauss(30)
    misses = legendre.legvander(nodes, DEGREES - 1) @ coefficients - np.sin(np.pi * nodes)[:, None]
    return coefficients, training, NOISE**2 + weights / 2 @ misses**2


def polynomial_lab() -> Lab:
    sets = {n: noisy_wave((200, n), seed=n) for n in SIZES}
    fits = {n: every_degree(*sets[n]) for n in SIZES}
    typical = {n: np.median(fits[n][1:], axis=1) for n in SIZES}
    fewest = next(n for n in SIZES if typical[n][1, 12] <= 0.13)

    figure, (left, right) = panels(1, 1)
    _wave_axes(left)
    left.set(title="one training set")
    frame(right, "degree q", "mean squared error", xlim=(-0.5, 15.5), yscale="log")
    right.set(ylim=(0.004, 100), title="median of 200 training sets", xticks=range(0, 16, 3))
    right.axhline(NOISE**2, label="noise", **DOTTED)
    dots, curve = moving(left, "o", BLUE, markersize=4), moving(left, "-", RED)
    lines = [
        moving(right, "o-", BLUE, markersize=4, label="training error"),
        moving(right, "s-", RED, markersize=4, label="error on new data"),
    ]
    chosen = moving(right, "-", GREY, linewidth=1)
    legend_below(figure)

    def draw(degree: int, n: int) -> Reading:
        move(dots, sets[n][0][0], sets[n][1][0])
        move(curve, LINE, np.clip(legendre.legval(LINE, fits[n][0][0, :, degree]), -50, 50))
        for line, errors in zip(lines, typical[n], strict=True):
            move(line, range(DEGREES), errors)
        move(chosen, [degree] * 2, [1e-3, 1e3])
        training, new = typical[n][:, degree]
        return Reading(
            f"Degree {degree} on {n} points: median error {training:.3f} in training, "
            + (f"{new:.3f}" if new < 1000 else "over 1,000")
            + " on new data",
            solved=degree == 12 and n == fewest,
        )

    return Lab(
        figure,
        draw,
        goal="Find the best degree for 16 points. Then set the degree to 12, and find the fewest "
        "points that bring its error on new data below 0.13.",
        lesson="Thirteen coefficients took about five points each. No degree is too high in "
        "itself, only too high for the data that you have.",
        alt="Left: a polynomial fitted to noisy points. Right: as the degree rises, training error "
        "falls steadily, while error on new data falls and then climbs out of the picture.",
        degree=slider("degree q", range(DEGREES), start=1),
        n=slider("points n", SIZES, start=16),
    )


@cache
def digit_fits(n: int, seed: int = 1) -> dict[str, tuple[Array, float, float]]:
    """Least squares on n images, for two kinds of label: the weights, training and test error."""
    digits = data.mnist_sample(7, 9)
    coins = np.random.default_rng(seed).integers(2, size=1000)
    training = np.column_stack([coins[:n], digits.y_train[:n]])
    test = np.column_stack([coins[800:], digits.y_test])
    beta = np.linalg.lstsq(digits.X_train[:n], 2.0 * training - 1)[0]
    errors = [
        np.mean((X @ beta >= 0) != y, axis=0)
        for X, y in [(digits.X_train[:n], training), (digits.X_test, test)]
    ]
    return dict(zip(["coin flips", "true"], zip(beta.T, *errors, strict=True), strict=True))


def labels_lab() -> Lab:
    fits = {n: digit_fits(n) for n in IMAGE_COUNTS}
    first_miss = next(n for n in IMAGE_COUNTS if fits[n]["coin flips"][1] > 0)
    figure, (left, right) = panels(1, 1.9)
    paint = weight_image(left, "the weights β", animated=True)
    frame(right, "training images n", "share wrong", xlim=(0, 820), ylim=(-0.03, 0.65))
    right.axvline(784, label="n = d", **DOTTED)
    lines = [
        moving(right, "o-", BLUE, label="training images"),
        moving(right, "s-", RED, label="200 new images"),
    ]
    legend_below(figure)

    def draw(n: int, labels: str) -> Reading:
        beta, training, test = fits[n][labels]
        limit = np.quantile(abs(beta), 0.9)  # a few rarely inked pixels get enormous weights
        paint(np.clip(beta, -limit, limit))
        so_far = [count for count in IMAGE_COUNTS if count <= n]
        errors = np.transpose([fits[count][labels][1:] for count in so_far])
        for line, curve in zip(lines, errors, strict=True):
            move(line, so_far, curve)
        return Reading(
            f"{training * n:.0f} of {n} training images wrong, and {test:.0%} of new ones",
            solved=labels == "coin flips" and n == first_miss,
        )

    return Lab(
        figure,
        draw,
        goal="Find the first n on the slider at which the fit gets a coin flip wrong. Then look "
        "at the true labels: could you tell them from coin flips by training error?",
        lesson="Least squares gives way well before n reaches d = 784. Until then, sense and "
        "nonsense both score a perfect zero.",
        alt="Left: the weights as an image of speckles. Right: with coin flips for labels, "
        "training error stays at zero as n grows, and error on new images stays near one half.",
        n=slider("training images n", IMAGE_COUNTS, start=300),
        labels=buttons("labels", fits[25]),
    )


def _shade(axes: Axes, labels: ArrayLike, low: float, high: float) -> None:
    colors, extent = ListedColormap(["white", TINT]), (low, high, low, high)
    axes.imshow(np.asarray(labels), cmap=colors, extent=extent, origin="lower")


def three_classes() -> Picture:
    figure, (line, box, table) = panels(1, 1, 1.25, height=290)
    X = np.stack(np.meshgrid(LINE, LINE), axis=-1)
    _shade(line, X @ [2, 3] >= 0.5, -2, 2)
    plane(line, title="linear threshold")
    _shade(box, pac.Rectangle().predict(([-0.6, -0.3], [0.5, 0.6]), X), -2, 2)
    plane(box, title="axis-aligned rectangle")

    bits = np.indices((2,) * 4, dtype=bool).reshape(4, -1).T
    formula = pac.DNF(4, [(1, -3), (-1, 2, 4)])
    truth = formula.predict(formula.target, bits).reshape(4, 4)
    _shade(table, truth, -0.5, 3.5)
    for (row, column), value in np.ndenumerate(truth):
        table.text(column, row, str(int(value)), ha="center", va="center")
    frame(table, "x₃ x₄", "x₁ x₂", title="(x₁ ∧ ¬x₃) ∨ (¬x₁ ∧ x₂ ∧ x₄)")
    for axis in (table.xaxis, table.yaxis):
        axis.set_ticks(range(4), ["00", "01", "10", "11"])
    return Picture(
        figure,
        "One hypothesis from each of three classes, shaded where it says 1: a half-plane, a "
        "rectangle, and six of the sixteen cells in a truth table.",
    )


def villain_lab() -> Lab:
    problem = pac.GridThresholds()
    X, y = pac.sample(problem, 10, seed=3)
    figure, (left, right) = panels(1, 1)
    plane(left, 2.1, title="the training set")
    examples(left, animated=False)(X, y)
    plane(right, 2.1, title="the hidden population")
    right.plot(*problem.points[problem.labels].T, ".", color=BLUE, markersize=4)
    right.plot(*problem.points[~problem.labels].T, ".", color=GREY, markersize=2)
    lines = [moving(axes, "-", GREEN, label="your h") for axes in (left, right)]
    missed = moving(left, "x", RED, markersize=13, markeredgewidth=2, label="h is wrong")
    wrong = moving(right, "x", RED, markersize=5)
    legend_below(figure)

    def draw(angle: float, level: float) -> Reading:
        h = [np.cos(np.radians(angle)), np.sin(np.radians(angle)), level]
        mistakes, error = problem.predict(h, X) != y, problem.error(h)
        for line in lines:
            move(line, *boundaries(h))
        move(missed, *X[mistakes].T)
        move(wrong, *problem.points[problem.predict(h, problem.points) != problem.labels].T)
        return Reading(
            f"Empirical error {mistakes.mean():.0%}, population error {error:.1%}",
            solved=not mistakes.any() and error >= 0.2,
        )

    return Lab(
        figure,
        draw,
        goal="Play the villain. Make no mistake on the training set, and get at least 20% of the "
        "population wrong.",
        lesson="From the left panel alone, your line is as good as the true one. A guarantee for "
        "every minimiser of empirical error has to cover yours too.",
        alt="Left: ten labelled points and a line, with the points it gets wrong crossed. Right: "
        "the same line over the whole population, with its mistakes in red.",
        angle=slider("direction of β, degrees", range(-30, 151, 5), start=125),
        level=slider("threshold λ", evenly(-1.5, 1.5, 0.1), start=0),
    )


def fixed_and_chosen(scores: ArrayLike, error: float, chosen: Sequence[pac.Fit], n: int) -> Picture:
    """The empirical `scores` of a fixed hypothesis with this `error`, beside those of many fits."""
    errors = {
        "h fixed in advance": (scores, [error]),
        "h chosen from the data": (
            [fit.empirical_error for fit in chosen],
            [fit.population_error for fit in chosen],
        ),
    }
    figure, row = panels(1, 1, height=320)
    for axes, (title, (empirical, population)) in zip(row, errors.items(), strict=True):
        bars = skyline(np.asarray(empirical), (np.arange(n + 2) - 0.5) / n)
        axes.fill_between(*bars, color=TINT, label="empirical error")
        axes.axvline(np.mean(np.asarray(empirical)), color=BLUE, linewidth=4, label="its mean")
        truth = np.mean(np.asarray(population))
        axes.axvline(truth, color=RED, linestyle="--", label="mean population error")
        frame(axes, "error", "training sets", title=title, xlim=(-0.03, 0.5), ylim=(0, None))
    legend_below(figure)
    return Picture(
        figure,
        "Two histograms of empirical error. For a fixed hypothesis it is centred on the population "
        "error. For the chosen one it lies well to the left of the population error.",
    )


def sandwich(sizes: Sequence[int], errors: ArrayLike, best: float) -> Picture:
    """`errors` is indexed by size, by run, and by empirical or population."""
    figure, (axes,) = panels(1, height=340)
    empirical, population = np.transpose(errors)
    series = {"mean empirical error": empirical, "mean population error": population}
    mean_and_quartiles(axes, sizes, series)
    axes.axhline(best, label="the best hypothesis", **DASHED)
    frame(axes, "examples n", "error of the minimiser", xscale="log")
    axes.set_xticks(sizes, map(str, sizes))
    legend_below(figure)
    return Picture(
        figure,
        "As n grows, mean population error falls and mean empirical error rises. They close in on "
        "the error of the best hypothesis from opposite sides.",
    )
