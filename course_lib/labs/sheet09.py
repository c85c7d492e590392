"""Figures for sheet 09. Each is driven by a function that the student wrote."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from course_lib import pac
from course_lib.display import Lab, Picture, Reading
from course_lib.display.colors import GREEN, INK, RED
from course_lib.display.controls import evenly, slider
from course_lib.display.marks import band, frame, move, moving, theory
from course_lib.display.style import DOTTED, legend_below, panels
from course_lib.labs.shared.pac_figures import DELTA, examples

LOW, HIGH = 0.3, 0.7


def noisy_interval_lab(best_interval: Callable[..., ArrayLike]) -> Lab:
    sizes = [10, 20, 40, 80, 160, 320, 640]
    inputs, luck, jitter = np.random.default_rng(1).random((3, sizes[-1]))
    figure, (axes,) = panels(1, height=340)
    frame(axes, "x", "", xlim=(0, 1), ylim=(-0.4, 4.4))
    axes.set_yticks([0, 1, 2, 3, 4], ["y = 0", "y = 1", "target", "tightest fit", "your fit"])
    axes.plot([LOW, HIGH], [2, 2], "|-", color=INK, markersize=14)
    for end in (LOW, HIGH):
        axes.axvline(end, **DOTTED)
    place = examples(axes, size=4)
    tightest, yours = (moving(axes, "|-", color, markersize=14) for color in (RED, GREEN))

    def draw(n: int, noise: float) -> Reading:
        x = inputs[:n]
        clean = (x >= LOW) & (x <= HIGH)
        y = clean != (luck[:n] < noise)
        ends = np.asarray(best_interval(x.copy(), y.astype(int)), dtype=float)
        low, high = np.clip(ends, 0, 1)
        overlap = max(0, min(high, HIGH) - max(low, LOW))
        apart = max(0, high - low) + HIGH - LOW - 2 * overlap
        place(np.column_stack([x, y + 0.6 * (jitter[:n] - 0.5)]), y)
        move(tightest, [x[y].min(), x[y].max()], [3, 3])
        move(yours, [low, high], [4, 4])
        yours.set_visible(bool(low <= high))
        return Reading(
            f"Training error: yours {np.mean(((low <= x) & (x <= high)) != y):.3f}, "
            f"target {np.mean(clean != y):.3f}. "
            f"Population: yours {noise + (1 - 2 * noise) * apart:.3f}, target {noise:.3f}",
            solved=noise == 0.3 and apart < 0.05,
        )

    return Lab(
        figure,
        draw,
        goal="Flip 30% of the labels, and bring your population error within 0.02 of the target's.",
        lesson="The tightest fit is lost, and yours is not. Now flip half of the labels.",
        alt="Noisy labels along a line, under three intervals. The tightest fit stretches to the "
        "furthest positive examples, and the fit with the fewest mistakes stays near the target.",
        n=slider("examples n", sizes, start=40),
        noise=slider("chance of a flip q", evenly(0, 0.5, 0.1), start=0.2),
    )


def leaderboard(pooled_guess: Callable[..., ArrayLike]) -> Picture:
    """Ten test sets of coin flips, each scoring more and more random guesses."""
    rng, counts, n = np.random.default_rng(0), np.array([4, 16, 64, 256]), 200
    best, pooled = np.zeros((2, 10, len(counts)))
    for run in range(10):
        y, guesses = rng.integers(2, size=n), rng.integers(2, size=(counts[-1], n))
        mistakes = (guesses != y).sum(axis=1)
        for place, count in enumerate(counts):
            vote = np.asarray(pooled_guess(guesses[:count].copy(), mistakes[:count].copy()))
            best[run, place], pooled[run, place] = mistakes[:count].min() / n, np.mean(vote != y)
    scores = np.arange(n + 1)
    fooled = [scores[pac.held_out_bound(scores, n, DELTA / (K + 1)) < 0.5].max() for K in counts]

    figure, (axes,) = panels(1, height=350)
    band(axes, counts, best, "best single guess")
    band(axes, counts, pooled, "your pooled guess")
    theory(axes, counts, np.divide(fooled, n), "false certificates below")
    axes.axhline(0.5, label="true error", **DOTTED)
    frame(axes, "random guesses scored, K", "error on the test set", xscale="log", ylim=(0, 0.55))
    axes.set_xticks(counts, map(str, counts))
    legend_below(figure)
    return Picture(
        figure,
        "As more random guesses are scored, the best one's test error stays above the level that "
        "would earn a false certificate. The pooled guess falls far below it.",
    )
