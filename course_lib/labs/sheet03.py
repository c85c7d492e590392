"""Figures for sheet 03. Each watches the oracle calls of a function that the student wrote."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from course_lib import losses
from course_lib.display import Lab, Picture, Reading
from course_lib.display.colors import BLUE, GREEN, INK, RED
from course_lib.display.controls import slider
from course_lib.display.marks import frame, move, moving, theory
from course_lib.display.style import DOTTED, legend_below, panels
from course_lib.inputs import Array
from course_lib.labs.shared.problems import compact_digits, minimiser


def _watch_trials(search: Callable[..., Any], loss: losses.Logistic, *settings: float) -> Array:
    """A row for each trial from β = 0: its step size, its loss, and 1 if it was accepted."""
    base = latest = np.zeros(loss.X.shape[1])
    slope = loss.gradient(base)
    trials: list[list[Any]] = []

    def move_to(point: Array) -> None:
        if trials and np.allclose(point, latest, rtol=1e-12, atol=0):
            trials[-1][2] = 1

    def gradient(beta: ArrayLike) -> Array:
        nonlocal base, slope
        base = np.array(beta)
        slope = loss.gradient(base)
        move_to(base)
        return slope.copy()

    def value(beta: ArrayLike) -> Any:
        nonlocal latest
        latest = np.array(beta)
        height = loss.value(latest)
        if distance := np.linalg.norm(latest - base):
            trials.append([distance / np.linalg.norm(slope), height, 0])
        return height

    final, _ = search(value, gradient, base.copy(), *settings)
    move_to(np.asarray(final))
    return np.array(trials)


def growth_lab(grow_or_halve: Callable[..., Any]) -> Lab:
    loss, goal = losses.Logistic(*compact_digits()), 1e-5
    first, lowest = loss.value(np.zeros(20)), loss.value(minimiser(loss))
    figure, (steps, progress) = panels(1.4, 1, height=350)
    frame(steps, "trials", "step size tried", xlim=(0, 101), yscale="log", ylim=(2e-7, 5e6))
    frame(progress, "trials", "gap", xlim=(0, 101), yscale="log", ylim=(1e-11, 2))
    passed = moving(steps, "o", BLUE, markersize=4, label="accepted")
    failed = moving(steps, "x", RED, markersize=5, label="rejected")
    progress.axhline(goal, label="goal", **DOTTED)
    curve = moving(progress, "-", BLUE)
    legend_below(figure)

    def draw(growth: float, guess: float) -> Reading:
        sizes, heights, verdicts = _watch_trials(grow_or_halve, loss, guess, growth, 100).T
        trial, accepted = np.arange(1, len(sizes) + 1), verdicts == 1
        gaps = np.minimum.accumulate(np.where(accepted, heights, first)) - lowest
        move(passed, trial[accepted], sizes[accepted])
        move(failed, trial[~accepted], sizes[~accepted])
        move(curve, trial, gaps)
        return Reading(
            f"Growth {growth:g} from a first guess of {guess:g}: the final gap is {gaps[-1]:.1e}",
            solved=guess <= 1e-6 and gaps[-1] <= goal,
        )

    return Lab(
        figure,
        draw,
        goal=f"From a first guess of 1e-06, bring the gap below {goal:g}.",
        lesson="Now try both ends of the growth slider. They waste trials in different ways.",
        alt="Left: the step size of each trial, which climbs from the first guess and then rises "
        "and falls in a sawtooth. Right: the gap, which hardly falls until the climb is over.",
        growth=slider("growth", [1.05, 1.1, 1.2, 1.5, 2, 3, 4, 8, 16, 64, 256, 1024], start=1.1),
        guess=slider("first guess", [float(f"1e{power}") for power in range(-6, 7)], start=1e-6),
    )


def wolfe_window(wolfe_step: Callable[..., float]) -> Picture:
    """The search from β = 0, where g = −1, so that a point is also its own step size."""
    asked: list[float] = []

    def height(beta: Any) -> Any:
        return 6 - beta + 4 * np.maximum(beta - 5.1, 0) ** 2

    def value(beta: ArrayLike) -> Any:
        asked.append(float(np.asarray(beta)[0]))
        return height(asked[-1])

    def gradient(beta: ArrayLike) -> Any:
        return 8 * np.maximum(np.asarray(beta) - 5.1, 0) - 1

    found = float(wolfe_step(value, gradient, np.zeros(1), 0.5, 0.7))
    sizes, tried = np.linspace(0, 8.5, 851), np.array(sorted(set(asked) - {0}))
    line = 6 - sizes / 2
    window = sizes[(height(sizes) <= line) & (gradient(sizes) >= -0.7)]

    figure, (axes,) = panels(1, height=340)
    axes.plot(sizes, height(sizes), color=BLUE, label="loss")
    theory(axes, sizes, line, "Armijo's line")
    axes.axvspan(window[0], window[-1], color=GREEN, alpha=0.2, linewidth=0, label="passes both")
    axes.plot(tried, np.minimum(height(tried), 7.8), "x", color=RED, markersize=9, label="tried")
    axes.plot(found, height(found), "o", color=INK, label="returned")
    summary = f"Your search tried {len(tried)} step sizes, and returned {found:.3g}"
    frame(axes, "step size η", "loss (cut off at 8)", xlim=(0, 8.5), ylim=(0, 8), title=summary)
    legend_below(figure, columns=5)
    return Picture(
        figure,
        f"A straight slope turns into a wall, with a narrow acceptable window there. {summary}.",
    )
