"""Figures for sheet 12. Each is driven by a function that the student wrote."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from course_lib import data
from course_lib.display import Lab, Picture, Reading
from course_lib.display.colors import BLUE, GREY, INK, RED
from course_lib.display.controls import slider
from course_lib.display.marks import frame, move, moving
from course_lib.display.style import legend_below, panels
from course_lib.inputs import Array
from course_lib.labs.shared import trials

STEPS = [digit * 10**power for power in range(5) for digit in (1, 2, 3, 5, 7)] + [10**5]
SIZES, SCORINGS = (8, 32), np.arange(1, 7)


def bend_lab(descent_after: Callable[..., ArrayLike]) -> Lab:
    mu, ends = np.array([1.0, 0.0]), (0.8, 1.2e5)
    figure, (left, right) = panels(1, 1, height=350)
    frame(left, "steps k", "degrees from μ", xscale="log", xlim=ends, ylim=(-2, 50))
    frame(right, "steps k", "accuracy", xscale="log", xlim=ends, ylim=(0.5, 1))
    paths = [moving(axes, "-", BLUE, label="your path") for axes in (left, right)]
    limits = [moving(axes, "--", INK, linewidth=1.5, label="Σ⁻¹μ") for axes in (left, right)]
    points = [moving(axes, "o", RED, markersize=9, label="after k steps") for axes in (left, right)]
    legend_below(figure)

    @cache
    def measured(glare: float) -> tuple[Array, Array, Array]:
        """Angle, accuracy and length at each of `STEPS`. Angle and accuracy end with the best."""
        Sigma = 0.25 * np.eye(2) + glare**2
        path = [np.asarray(descent_after(mu, Sigma, 0.1 / Sigma.trace(), k)) for k in STEPS]
        thetas = np.array([*path, np.linalg.solve(Sigma, mu)])
        angles = np.degrees(np.arctan2(abs(thetas[:, 1]), thetas[:, 0]))
        accuracies = ndtr(thetas @ mu / np.sqrt(np.vecdot(thetas @ Sigma, thetas)))
        return angles, accuracies, np.linalg.norm(path, axis=1)

    def draw(k: int, glare: float) -> Reading:
        (angles, accuracies, lengths), here = measured(glare), STEPS.index(k)
        for values, path, limit, point in zip(
            (angles, accuracies), paths, limits, points, strict=True
        ):
            move(path, STEPS, values[:-1])
            move(limit, ends, [values[-1]] * 2)
            move(point, k, values[here])
        grown = lengths[here] / lengths[-1]
        return Reading(
            f"{abs(angles[-1] - angles[here]):.1f}° from Σ⁻¹μ, accuracy {accuracies[here]:.1%} "
            f"(best {accuracies[-1]:.1%}), with {grown:.1%} of the final length",
            solved=glare >= 4 and accuracies[here] >= accuracies[-1] - 0.01 and grown < 0.5,
        )

    return Lab(
        figure,
        draw,
        goal="With a glare of 4 or more, come within a point of the best accuracy while θ has "
        "under half of its final length.",
        lesson="There is still a good time to stop early, but it comes after the bend.",
        alt="Against the steps, on a log scale: the angle between θ and μ rises from 0 to nearly "
        "45 degrees, and some time later the accuracy rises to its best.",
        k=slider("steps k", STEPS, start=5, form="{:,}"),
        glare=slider("glare g", [0.5, 1, 2, 4, 8, 16], start=4),
    )


@cache
def _real_runs(size: int) -> tuple[Array, Array]:
    """At each scoring: SGD's mean accuracy, and the share of the lesson's runs that go on."""
    digits, updates = data.mnist_sample(7, 9), 2 * size * SCORINGS
    stops = trials.trials(digits, f"validation-{size}", runs=100)["updates"]
    accuracies = trials.unstopped(digits, updates.tolist(), runs=20).mean(axis=0)
    return accuracies, np.mean(stops > updates[:, None], axis=1)


def quitting(still_running: Callable[..., ArrayLike]) -> Picture:
    figure, row = panels(1, 1, height=340)
    for axes, size in zip(row, SIZES, strict=True):
        (accuracies, going), updates = _real_runs(size), 2 * size * SCORINGS
        chances = np.asarray(still_running(accuracies.copy(), size))
        axes.plot(updates, accuracies, ":", color=GREY, label="accuracy of SGD")
        axes.plot(updates, chances, "o-", color=BLUE, label="your chance of going on")
        axes.plot(updates, going, "s", color=RED, label="share of 100 real runs")
        frame(axes, "updates", "", title=f"7 v 9, p = {size}", xticks=updates)
    legend_below(figure)
    return Picture(
        figure,
        "For validation sets of 8 and 32, the chance of going on falls to almost nothing by the "
        "fourth scoring. Real runs on the digits do much the same.",
    )
