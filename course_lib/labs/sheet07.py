"""Figures for sheet 07. Each is driven by a function that the student wrote."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from course_lib.display import Lab, Picture, Reading
from course_lib.display.colors import BLUE, GREEN, GREY, RED
from course_lib.display.controls import slider
from course_lib.display.marks import frame, move, moving, theory
from course_lib.display.style import legend_below, panels
from course_lib.inputs import Array
from course_lib.labs.shared.pac_figures import examples, mean_and_quartiles

BINS = [2**power for power in range(9)]


def gene_hunt(cross_validate: Callable[..., float]) -> Picture:
    rng, counts = np.random.default_rng(0), [1, 3, 10, 30, 100, 300, 1000]
    folds, scores = np.arange(40) % 5, []
    for _ in range(60):
        X, y = rng.integers(2, size=(40, 1000)), rng.integers(2, size=40)
        errors = (y[:, None] != X).mean(axis=0)
        scores.append([(errors[:k].min(), cross_validate(X[:, :k], y, folds)) for k in counts])
    figure, (axes,) = panels(1, height=330)
    training, yours = np.moveaxis(np.array(scores), -1, 0)
    mean_and_quartiles(axes, counts, {"training error": training, "your cross-validation": yours})
    theory(axes, counts, [0.5] * len(counts), "population error")
    frame(axes, "genes to choose from", "error", xscale="log", ylim=(0, 0.7))
    axes.set(title="the mean and the middle half of 60 studies")
    legend_below(figure)
    return Picture(
        figure,
        "As the number of genes grows to 1,000, training error falls from one half to about a "
        "quarter. The cross-validated error stays near one half.",
    )


def _chances(bins: int) -> Array:
    """P(y = 1) in each bin."""
    return 0.1 + 0.8 * bins * np.diff(np.clip(np.linspace(0, 1, bins + 1), 0.3, 0.7))


def bins_lab(fit_bins: Callable[..., ArrayLike]) -> Lab:
    figure, (left, right) = panels(1, 1.2)
    frame(left, "x", "y", xlim=(0, 1), ylim=(-0.3, 1.3), yticks=[0, 1], title="one training set")
    left.axvspan(0.3, 0.7, color=GREY, alpha=0.15, linewidth=0)
    frame(right, "bins", "error", xscale="log", ylim=(-0.02, 0.55), title="mean of 20 sets")
    right.set_xticks(BINS[::2], map(str, BINS[::2]))
    theory(right, BINS, [np.mean(0.5 - abs(_chances(b) - 0.5)) for b in BINS], "best on offer")
    steps = moving(left, "-", GREEN, linewidth=1.3, drawstyle="steps-post", label="your h")
    dots, chosen = moving(left, "|", BLUE), moving(right, "-", GREY, linewidth=1)
    lines = [
        moving(right, "o-", BLUE, label="training error"),
        moving(right, "s-", RED, label="population error"),
    ]
    legend_below(figure)

    @cache
    def study(n: int) -> tuple[Array, Array, list[Array], Array]:
        """The last training set, its fit in each class, and the mean errors over all the sets."""
        rng, errors = np.random.default_rng(n), np.zeros((2, len(BINS)))
        for _ in range(20):
            x = rng.random(n)
            y = ((abs(x - 0.5) < 0.2) != (rng.random(n) < 0.1)).astype(int)
            fits = [np.asarray(fit_bins(x, y, bins), dtype=float) for bins in BINS]
            errors[0] += [np.mean(h[(x * len(h)).astype(int)] != y) for h in fits]
            errors[1] += [np.mean(abs(h - _chances(len(h)))) for h in fits]
        return x, y, fits, errors / 20

    def draw(bins: int, n: int) -> Reading:
        (x, y, fits, errors), index = study(n), BINS.index(bins)
        move(dots, x, 1.3 * y - 0.15)
        move(steps, np.linspace(0, 1, bins + 1), np.pad(fits[index], (0, 1), "edge"))
        move(chosen, [bins] * 2, [-1, 1])
        for line, curve in zip(lines, errors, strict=True):
            move(line, BINS, curve)
        training, population = errors[:, index]
        return Reading(
            f"B = {bins}, n = {n}: mean training error {training:.3f}, "
            f"mean population error {population:.3f}",
            solved=population < 0.125,
        )

    return Lab(
        figure,
        draw,
        goal="Get the population error below 0.125. You will need both sliders.",
        lesson="The best number of bins grows with n. Training error never shows where it is.",
        alt="Left: a step function fitted to noisy labels. Right: as the bins get finer, training "
        "error falls, and population error falls and then rises.",
        bins=slider("bins B", BINS, start=2),
        n=slider("examples n", [16, 32, 64, 128, 256, 512, 1024], start=64),
    )


def one_wave(one_parameter: Callable[..., float]) -> Picture:
    x, y = np.arange(7), np.array([1, 0, 0, 1, 0, 1, 1])
    theta = float(one_parameter(x, y)) % 2  # a whole number of turns changes no label
    between = np.linspace(0, 6.1, 4000)
    figure, (axes,) = panels(1, height=300)
    axes.plot(between, np.sin(2**between * np.pi * theta), color=GREY, linewidth=1)
    axes.axhline(0, color=GREY, linewidth=0.5)
    examples(axes, animated=False, size=9)(np.c_[x, np.sin(2**x * np.pi * theta)], y == 1)
    frame(axes, "x", "sin(2ˣπθ)", title=f"your θ, modulo 2, is {theta:.6g}")
    legend_below(figure)
    return Picture(
        figure,
        "A wave that oscillates ever faster. It is above zero at each of four positive examples, "
        "and below zero at each of three negative ones.",
    )
