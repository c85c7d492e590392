"""Figures for sheet 02. Each is driven by a function that the student wrote."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from course_lib import losses, optimize
from course_lib.display import Lab, Reading
from course_lib.display.colors import BLUE, RED
from course_lib.display.controls import evenly, slider
from course_lib.display.marks import frame, move, moving
from course_lib.display.style import DOTTED, legend_below, panels


def units_lab(rescaled_descent: Callable[..., ArrayLike]) -> Lab:
    z = np.linspace(-1, 1, 20)
    z /= z.std()
    y, steps, floor = 3 - 2 * z, np.arange(0, 51, 5), 1e-10
    figure, (axes,) = panels(1, height=340)
    frame(axes, "steps", "gap / starting gap", xlim=(0, 50), yscale="log", ylim=(floor / 3, 3))
    plain = moving(axes, "--", RED, label="plain descent, η = 1/M")
    yours = moving(axes, "o-", BLUE, label="your rescaled descent")
    legend_below(figure)

    def draw(units: float, shift: float) -> Reading:
        loss = losses.LeastSquares(np.column_stack([np.ones(20), units * (z + shift)]), y)
        gaps = optimize.gradient_descent(loss, np.zeros(2), 1 / loss.smoothness, 50).history.loss
        weights = np.array([rescaled_descent(loss.X, y, count) for count in steps.tolist()])
        theirs = np.maximum(gaps / gaps[0], floor)
        ours = np.maximum(loss.value(weights) / gaps[0], floor)
        move(plain, np.arange(len(gaps)), theirs)
        move(yours, steps, ours)
        return Reading(
            f"Share of the gap left after 50 steps, at most: plain {theirs[-1]:.1e}, "
            f"yours {ours[-1]:.1e}",
            solved=ours[-1] >= 0.1,
        )

    return Lab(
        figure,
        draw,
        goal="Defeat your own method: leave it with a tenth of its gap or more after 50 steps.",
        lesson="Both features have the same scale, and yet the valley is narrow again.",
        alt="The gap over 50 steps, on a log scale. Plain descent levels off, while rescaled "
        "descent falls in a straight line, which flattens as the feature's zero moves away.",
        shift=slider("shift m", evenly(0, 8, 0.5), start=1),
        units=slider("units k", 2.0 ** np.arange(-5, 6), start=8),
    )


def schedule_lab(best_schedule: Callable[..., ArrayLike]) -> Lab:
    least, most = 1.0, 100.0
    curvatures, cliff = np.linspace(least, most, 600), 2 / most
    figure, (sizes, factors) = panels(1, 1.5, height=350)
    frame(sizes, "steps, sorted by size", "step size", xlim=(0, 31), yscale="log", ylim=(6e-3, 1.3))
    sizes.axhline(cliff, label="the cliff, 2/M", **DOTTED)
    frame(factors, "curvature h", "factor p(h)", xlim=(0, most + 1), ylim=(-1.05, 1.05))
    dots = moving(sizes, "o", BLUE, markersize=5)
    fixed = moving(factors, "--", RED, label="the best fixed step")
    yours = moving(factors, "-", BLUE, label="your schedule")
    legend_below(figure)

    def draw(steps: int) -> Reading:
        schedule = np.sort(np.real(best_schedule(least, most, steps)).astype(float))
        ours = np.prod(1 - schedule[:, None] * curvatures, axis=0)
        theirs = (1 - 2 * curvatures / (least + most)) ** steps
        move(dots, np.arange(1, len(schedule) + 1), schedule)
        move(fixed, curvatures, theirs)
        move(yours, curvatures, ours)
        return Reading(
            f"Worst factor: fixed step {abs(theirs).max():.3f}, yours {abs(ours).max():.3f}. "
            f"Steps beyond the cliff: {np.sum(schedule > cliff)} of {steps}",
            solved=abs(ours).max() <= 0.01,
        )

    return Lab(
        figure,
        draw,
        goal="Find how many steps cut the error a hundredfold, whatever the curvature.",
        lesson="Your schedule needs 27 steps. The best fixed step size needs 231.",
        alt="Left: the step sizes, about half of them above the cliff. Right: the factor on the "
        "error. The schedule's ripples evenly around zero; the fixed step's is large at both ends.",
        steps=slider("steps T", range(1, 31), start=8),
    )
