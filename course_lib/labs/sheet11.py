"""Figures for sheet 11. Each is driven by a function that the student wrote."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from course_lib import stopping
from course_lib.display import Lab, Picture, Reading
from course_lib.display.colors import BLUE, GREEN, GREY, RED
from course_lib.display.controls import buttons, evenly, slider
from course_lib.display.marks import frame, move, moving, theory
from course_lib.display.style import legend_below, panels
from course_lib.inputs import Array
from course_lib.stopping.simulation import FIRES_AT

SHARES, STEPS, CAP, RUNS = evenly(0, 0.45, 0.025), [0.025, 0.05, 0.1, 0.2], 5000, 60


@cache
def _careless_times(loss: str) -> Array:
    """Algorithm 1's updates on samples ±1, for each share of wrong labels, step and run."""
    rng = np.random.default_rng(0)
    share, step, _ = (
        grid.ravel() for grid in np.meshgrid(SHARES, STEPS, range(RUNS), indexing="ij")
    )
    times, live, theta = np.zeros(len(share)), np.arange(len(share)), np.zeros(len(share))
    while len(live) and times[live[0]] < CAP:
        xi = np.where(rng.random(len(live)) < share[live], -1, 1)
        going = xi * theta < FIRES_AT
        theta = theta + step[live] * stopping.PULLS[loss](xi * theta) * xi
        live, theta = live[going], theta[going]
        times[live] += 1
    return times.reshape(len(SHARES), len(STEPS), RUNS)


def careless_lab(careless_drift: Callable[..., Any]) -> Lab:
    progress = evenly(-0.5, 1.5, 0.02)
    times = {loss: _careless_times(loss) for loss in stopping.PULLS}
    figure, (left, right) = panels(1, 1, height=360)
    frame(left, "progress x", "drift / a", xlim=(-0.5, 1.5), ylim=(-0.5, 1.05))
    frame(right, "share of wrong labels", "mean updates", yscale="log")
    right.set(xlim=(-0.01, 0.46), ylim=(3, 2 * CAP))
    left.axhline(0, color=GREY, linestyle="-", linewidth=1)
    left.axvline(1, color=GREEN, linestyle="--")
    theory(right, [0, 0.45], [CAP, CAP], "the cap")
    drift = moving(left, "-", BLUE, label="your drift")
    means = moving(right, "o", GREY, markersize=5, label=f"mean of {RUNS} runs")
    here = moving(right, "D", RED, markersize=9, label="your share")
    legend_below(figure)

    def draw(flipped: float, a: float, loss: str) -> Reading:
        table = times[loss][:, STEPS.index(a)]
        runs, pull = table[SHARES.index(flipped)], stopping.PULLS[loss]
        move(drift, progress, [float(careless_drift(pull, x, a, flipped)) / a for x in progress])
        move(means, SHARES, table.mean(axis=1))
        move(here, flipped, runs.mean())
        return Reading(
            f"Mean {runs.mean():,.0f} updates, with {np.mean(runs == CAP):.0%} of runs capped",
            solved=flipped < 0.39 and np.mean(runs == CAP) > 0.5,
        )

    return Lab(
        figure,
        draw,
        goal="With fewer than 40% of the labels wrong, make most of the runs hit the cap.",
        lesson="Look at where the drift crosses zero. Then try the other loss.",
        alt="Left: the drift against the progress. Right: the mean stopping time, on a log scale, "
        "climbing with the share of wrong labels, slowly at first and then steeply.",
        flipped=slider("share of wrong labels", SHARES, start=0.1),
        a=slider("step a", STEPS, start=0.1),
        loss=buttons("loss", stopping.PULLS),
    )


def billion_dimensions(hinge_step: Callable[..., Any]) -> Picture:
    rng, alpha, spread, runs, updates = np.random.default_rng(0), 0.04, 9, 100, 60
    figure, row = panels(1, 1, height=330)

    mu, theta, full = np.eye(100)[0], np.zeros((runs, 100)), [(0.0, 0.0)]
    for xi in rng.normal(mu, (spread / 100) ** 0.5, (updates, runs, 100)):
        theta = theta + alpha * stopping.PULLS["hinge"](np.vecdot(xi, theta))[:, None] * xi
        full.append((theta[:, 0].mean(), np.linalg.norm(theta[:, 1:], axis=1).mean()))
    for axes, means, name in zip(row, np.transpose(full), ["along", "across"], strict=True):
        axes.plot(means, "o", color=GREY, markevery=3, label="full vectors, d = 100")
        frame(axes, "updates", name)

    for dim, style, colour in [(100, "-", BLUE), (10**9, "--", RED)]:
        pairs, sigma = [[(0.0, 0.0)] * runs], (spread / dim) ** 0.5
        for _ in range(updates):
            pairs.append([hinge_step(*pair, dim, sigma, alpha, rng) for pair in pairs[-1]])
        for axes, means in zip(row, np.mean(pairs, axis=1).T, strict=True):
            axes.plot(means, style, color=colour, label=f"your step, d = {dim:,}")
    legend_below(figure)
    return Picture(
        figure,
        "The two numbers against the updates. In 100 dimensions your step follows the full "
        "vectors. In a billion it starts the same way, and halts once the progress reaches 1.",
    )
