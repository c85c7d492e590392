"""Figures for sheet 08. Each is driven by code that the student wrote."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from course_lib import pac
from course_lib.display import Lab, Picture, Reading
from course_lib.display.colors import BLUE, GREEN, RED
from course_lib.display.controls import slider
from course_lib.display.marks import frame, move, moving, theory
from course_lib.display.style import DOTTED, legend_below, panels
from course_lib.labs.shared.pac_figures import skyline

EPSILON = 0.1
RUNS = 200


def adversary_lab(Checklist: Callable[..., pac.Problem]) -> Lab:
    edges = np.linspace(0, 0.8, 41).round(2)
    figure, (axes,) = panels(1, height=340)
    frame(axes, "population error", "training sets", xlim=(-0.01, 0.8), ylim=(0, 1.05 * RUNS))
    axes.axvline(EPSILON, label=f"ε = {EPSILON}", **DOTTED)
    good, bad = moving(axes, "-", BLUE, label="success"), moving(axes, "-", RED, label="failure")
    legend_below(figure)

    @cache
    def trials(n: int, chance: float) -> pac.Experiment:
        problem: Any = Checklist(np.arange(20) < 2, chance)
        learn = problem.learn  # it may return a list, where `error` expects an array
        problem.learn = lambda X, y: np.asarray(learn(X, y), dtype=bool)
        return pac.experiment(problem, n, RUNS, seed=n)

    def draw(n: int, chance: float) -> Reading:
        errors, rate = trials(n, chance).errors, trials(n, chance).failure_rate(EPSILON)
        move(good, *skyline(errors[errors <= EPSILON], edges[edges <= EPSILON]))
        move(bad, *skyline(errors[errors > EPSILON], edges[edges >= EPSILON]))
        return Reading(
            f"Your learner failed in {rate} of {RUNS} runs", solved=n >= 60 and rate.low > 0.25
        )

    return Lab(
        figure,
        draw,
        goal="With 60 examples or more, push the whole interval for the failure rate above 25%.",
        lesson="Now raise n until this distribution gives in, and compare that with 169.",
        alt="A histogram of the population error of the learned checklist, with the runs above ε "
        "in red.",
        n=slider("examples n", [5, 10, 15, 20, 30, 40, 60, 80, 90, 100, 120, 169], start=10),
        chance=slider("chance", [0.2, 0.35, 0.5, 0.7, 0.9, 0.95, 0.98, 0.99, 0.995], start=0.5),
    )


def two_leaks(exact_failure: Callable[..., float]) -> Picture:
    own, sizes = np.eye(9, 8, dtype=bool), np.arange(1, 62, 4)
    shared = np.c_[own, own.any(axis=1), np.zeros(9, bool)]
    worlds = {
        "mistakes spread out": (own, np.full(8, 1 / 8)),
        "mistakes mostly shared": (shared, np.array([1] * 8 + [31, 217]) / 256),
    }
    figure, row = panels(1, 1, height=340)
    for axes, (title, world) in zip(row, worlds.items(), strict=True):
        exact = [exact_failure(*world, EPSILON, n) for n in sizes.tolist()]
        axes.plot(sizes, exact, "o-", color=GREEN, markersize=4, label="yours")
        axes.plot(sizes, 8 * 0.875**sizes, "-.", color=RED, linewidth=1.5, label="union bound")
        theory(axes, sizes, 9 * np.exp(-EPSILON * sizes), "Theorem 8.3")
        frame(axes, "examples n", "P(a bad one survives)", title=title)
        axes.set(yscale="log", ylim=(3e-4, 1.5))
        axes.minorticks_off()
    legend_below(figure)
    return Picture(
        figure,
        "Left: with separate mistakes the exact probability merges with the union bound. Right: "
        "with shared mistakes it stays several times lower. Theorem 8.3 lies above both.",
    )
