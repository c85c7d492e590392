"""Marks and figures that lessons 07 to 09 share."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from course_lib import pac
from course_lib.display import Picture
from course_lib.display.colors import BLUE, GREEN, INK, PURPLE, RED
from course_lib.display.marks import frame, move, moving
from course_lib.display.style import DOTTED, legend_below, panels
from course_lib.inputs import Array
from course_lib.pac.problem import Features, Labels

Solvable = pac.IntegerThreshold | pac.Threshold | pac.Interval | pac.Rectangle
DELTA = 0.05
MARKS = [("o", BLUE), ("s", RED), ("^", GREEN), ("D", PURPLE)]


def plane(axes: Axes, reach: float = 2, **settings: Any) -> None:
    span = (-reach, reach)
    frame(axes, "x₁", "x₂", xlim=span, ylim=span, aspect="equal", **settings)


def examples(
    axes: Axes, animated: bool = True, size: float = 7
) -> Callable[[Features, Labels], None]:
    """Prepare `axes` for labelled points, and return the function that places them."""
    style: dict[str, Any] = {"markersize": size, "animated": animated, "zorder": 3}
    (ones,) = axes.plot([], [], "o", color=BLUE, label="y = 1", **style)
    (zeros,) = axes.plot([], [], "s", color=INK, markerfacecolor="white", label="y = 0", **style)

    def place(X: Features, y: Labels) -> None:
        move(ones, *X[y].T)
        move(zeros, *X[~y].T)

    return place


def boundaries(hypotheses: ArrayLike) -> tuple[Array, Array]:
    """The lines xᵀβ = λ of one or many (β₁, β₂, λ), as one path with breaks. β = 0 has none."""
    first, second, level = np.atleast_2d(hypotheses).T
    normal = first + 1j * second
    normal, level = normal[normal != 0], level[normal != 0]
    ends = (normal / abs(normal))[:, None] * ((level / abs(normal))[:, None] + [-6j, 6j, np.nan])
    return ends.real.ravel(), ends.imag.ravel()


def outline(low: ArrayLike, high: ArrayLike) -> tuple[Array, Array]:
    """The path around a rectangle."""
    across, up = np.array([low, high], dtype=float).T
    return across[[0, 1, 1, 0, 0]], up[[0, 0, 1, 1, 0]]


def skyline(values: Array, edges: Array) -> tuple[Array, Array]:
    """The outline of a histogram whose bins hold their right edges. The end bins take any rest."""
    bins = np.clip(np.searchsorted(edges, values) - 1, 0, len(edges) - 2)
    counts = np.bincount(bins, minlength=len(edges) - 1)
    return np.repeat(edges, 2), np.pad(np.repeat(counts, 2), 1).astype(float)


def error_bars(
    axes: Axes, x: ArrayLike, rates: Sequence[pac.Rate], label: str, mark: int = 0, line: str = ""
) -> None:
    """Observed rates with their confidence intervals."""
    observed, low, high = np.transpose(rates)
    (shape, color), spread = MARKS[mark], [observed - low, high - observed]
    axes.errorbar(x, observed, spread, fmt=shape + line, color=color, linewidth=1.4, label=label)


def mean_and_quartiles(axes: Axes, x: Sequence[int], series: Mapping[str, Array]) -> None:
    """For each entry, the mean of its rows, shaded over their middle half."""
    for (label, runs), (shape, color) in zip(series.items(), cycle(MARKS)):
        axes.plot(x, runs.mean(axis=0), shape + "-", color=color, label=label)
        axes.fill_between(x, *np.quantile(runs, [0.25, 0.75], axis=0), color=color, alpha=0.15)


def against_bounds(
    x: ArrayLike,
    measured: Mapping[str, ArrayLike],
    bounds: Mapping[str, ArrayLike],
    alt: str,
    **axis: Any,
) -> Picture:
    """Each measured series as marks, and the bound in the same position as dashes of its colour."""
    figure, (axes,) = panels(1, height=350)
    for (label, y), (shape, color) in zip(measured.items(), cycle(MARKS)):
        axes.plot(x, y, shape + "-", color=color, linewidth=1.2, label=label)
    for (label, y), (_, color) in zip(bounds.items(), cycle(MARKS)):
        shade = color if len(bounds) > 1 else INK
        axes.plot(x, y, linestyle="--", color=shade, linewidth=1.5, label=label)
    frame(axes, **axis)
    legend_below(figure)
    return Picture(figure, alt)


def error_histogram(trials: pac.Experiment, epsilon: float) -> Picture:
    figure, (axes,) = panels(1, height=290)
    x, height = skyline(trials.errors, np.linspace(0, 0.4, 41).round(2))
    axes.fill_between(x, height, color=BLUE, linewidth=0)
    axes.fill_between(x, height, where=x >= epsilon, color=RED, linewidth=0)
    axes.axvline(epsilon, **DOTTED)
    title = f"{trials.failure_rate(epsilon).observed:.1%} of the runs have error above {epsilon:g}"
    frame(axes, "population error", "training sets", title=title, xlim=(0, 0.4), ylim=(0, None))
    return Picture(
        figure,
        "A histogram of population error over many training sets. Most are small, and a thin tail "
        f"runs out beyond {epsilon:g}.",
    )


def repetition_panels(
    sizes: range, bound: Callable[[int, float], float], bound_label: str
) -> tuple[Figure, Callable[[Solvable, int, float], pac.Rate]]:
    """A histogram beside failure rates, and the function that runs 1,000 repetitions into both."""
    edges = np.linspace(0, 0.5, 51).round(2)
    figure, (left, right) = panels(1, 1.15)
    frame(left, "population error", "training sets", xlim=(0, 0.5), ylim=(0, 1000))
    left.set_yscale("symlog", linthresh=1, linscale=0.3)
    left.set_yticks([0, 1, 10, 100, 1000], ["0", "1", "10", "100", "1000"])
    frame(right, "examples n", "P(error > ε)", yscale="log", ylim=(5e-4, 1.5))
    right.set(xlim=(0, 1.03 * sizes[-1]))
    right.axhline(DELTA, label=f"δ = {DELTA}", **DOTTED)
    good, bad = moving(left, "-", BLUE), moving(left, "-", RED, label="error > ε")
    exact = moving(right, "-", GREEN, label="exact")
    promised = moving(right, "--", INK, linewidth=1.5, label=bound_label)
    interval = moving(right, "_-", RED, markersize=10)
    seen = moving(right, "o", RED, label="observed")
    legend_below(figure, columns=5)

    @cache
    def theory(problem: Solvable, epsilon: float) -> Array:
        return np.transpose(
            [(problem.failure_probability(n, epsilon), bound(n, epsilon)) for n in sizes]
        )

    def run(problem: Solvable, n: int, epsilon: float) -> pac.Rate:
        trials = pac.experiment(problem, n, runs=1000, seed=n)
        rate, failed = trials.failure_rate(epsilon), trials.errors > epsilon
        move(good, *skyline(trials.errors[~failed], edges[edges <= epsilon]))
        move(bad, *skyline(trials.errors[failed], edges[edges >= epsilon]))
        for line, curve in zip((exact, promised), theory(problem, epsilon), strict=True):
            move(line, sizes, np.maximum(curve, 1e-9))
        move(interval, [n, n], [max(rate.low, 1e-9), rate.high])
        move(seen, n, max(rate.observed, 1e-9))
        return rate

    return figure, run
