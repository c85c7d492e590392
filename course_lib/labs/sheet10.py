"""Figures for sheet 10. Each is driven by a function that the student wrote."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from course_lib import stopping
from course_lib.display import Lab, Picture, Reading
from course_lib.display.colors import BLUE, GREEN, GREY, INK, PURPLE, RED
from course_lib.display.controls import evenly, slider
from course_lib.display.marks import frame, move, moving, theory
from course_lib.display.style import legend_below, panels
from course_lib.stopping.gaussian import density

MU, SIGMA = np.eye(20)[0], 0.5


def centre_lab(mixture_accuracy: Callable[..., Any]) -> Lab:
    x, centres, one = np.linspace(-4, 4, 161), evenly(-2, 4, 0.1), np.ones(1)
    figure, (left, right) = panels(1, 1, height=360)
    frame(left, "ζ", "share × density", xlim=(-4, 4), ylim=(0, 0.6))
    frame(right, "centre v", "accuracy", xlim=(-2, 4), ylim=(0.4, 1.02))
    clouds = moving(left, "-", RED, label="class 0"), moving(left, "-.", BLUE, label="class 1")
    boundary = moving(left, "--", GREEN)
    curve = moving(right, "-", INK, label="your formula")
    pooled = moving(right, "s", PURPLE, markersize=8, label="mean of the data")
    chosen = moving(right, "D", GREEN, markersize=8, label="your centre")
    legend_below(figure, columns=5)

    def draw(centre: float, share: float, sigma: float) -> Reading:
        def accuracy(v: float, share: float = share) -> float:
            return float(mixture_accuracy(one, v * one, -one, one, sigma, share))

        heights = [accuracy(v) for v in centres]
        for cloud, mean, weight in zip(clouds, (-1, 1), (1 - share, share), strict=True):
            move(cloud, x, weight * density((x - mean) / sigma) / sigma)
        move(boundary, [centre, centre], [0, 1])
        move(curve, centres, heights)
        move(pooled, 2 * share - 1, accuracy(2 * share - 1))
        move(chosen, centre, accuracy(centre))
        return Reading(
            f"Accuracy {accuracy(centre):.1%}: {accuracy(centre, 0):.1%} on class 0, "
            f"and {accuracy(centre, 1):.1%} on class 1",
            solved=share <= 0.1 and sigma == 1 and accuracy(centre) >= max(heights) - 0.001,
        )

    return Lab(
        figure,
        draw,
        goal="Keep σ = 1, make class 1 a tenth of the data or less, and find the best centre.",
        lesson="Compare it with the midpoint, 0, and with the mean of the data.",
        alt="Left: the two classes' densities, weighted by their shares, and a boundary. Right: "
        "accuracy against the centre, which peaks on the rarer class's side of the midpoint.",
        centre=slider("centre v", centres, start=0),
        share=slider("share of class 1", evenly(0.05, 0.5, 0.05), start=0.3),
        sigma=slider("noise σ", evenly(0.4, 1.6, 0.2), start=1),
    )


def patience_or_step(patient_sgd: Callable[..., Any]) -> Picture:
    """Two ways to lengthen the same 60 runs, with bars of two standard errors."""
    streams = np.random.default_rng(0).normal(MU, SIGMA, (60, 300, len(MU)))
    ways = {
        "α = 0.3, patience from 1 to 8": [(0.3, patience) for patience in (1, 2, 3, 5, 8)],
        "patience 1, α from 0.3 to 0.025": [(alpha, 1) for alpha in (0.3, 0.15, 0.08, 0.04, 0.025)],
    }
    figure, (axes,) = panels(1, height=340)
    for (label, settings), shape in zip(ways.items(), ["o-", "s--"], strict=True):
        runs = [[patient_sgd(samples, *setting) for samples in streams] for setting in settings]
        updates = np.mean([[count for _, count in row] for row in runs], axis=1)
        scores = stopping.accuracy([[theta for theta, _ in row] for row in runs], MU, SIGMA)
        errors = 2 * scores.std(axis=1) / len(streams) ** 0.5
        axes.errorbar(updates, scores.mean(axis=1), errors, fmt=shape, label=label)
    theory(axes, axes.get_xlim(), [stopping.accuracy(MU, MU, SIGMA)] * 2, "best possible")
    frame(axes, "mean updates", "accuracy", title="d = 20, σ = 0.5: 60 runs, ± 2 standard errors")
    legend_below(figure)
    return Picture(
        figure,
        "Accuracy against the number of updates, for growing patience and for a shrinking step. "
        "Both curves rise from the same point towards the best possible accuracy.",
    )


def calibration(chance_of_one: Callable[..., ArrayLike]) -> Picture:
    rng = np.random.default_rng(0)
    samples = rng.normal(MU, SIGMA, (500, len(MU)))
    *_, last = stopping.margin_steps(samples, 0 * MU, 0.05, stopping.PULLS["logistic"])
    X, y = stopping.two_gaussians(20_000, -MU, MU, SIGMA, seed=rng)
    edges = np.linspace(-1.2, 1.2, 25)
    ones, everything = (np.histogram(part @ last.theta, edges)[0] for part in (X[y == 1], X))
    scores = np.linspace(-1.2, 1.2, 200)

    figure, (axes,) = panels(1, height=320)
    axes.plot(scores, expit(scores), ":", color=GREY, label="expit(score)")
    yours = np.asarray(chance_of_one(scores, last.theta, MU, SIGMA, 0.5))
    axes.plot(scores, yours, "-", color=BLUE, label="your probability")
    axes.plot((edges[1:] + edges[:-1]) / 2, ones / everything, "o", color=RED, label="counted")
    frame(axes, "score", "chance of class 1")
    legend_below(figure)
    return Picture(
        figure,
        "The counted share of class 1 climbs steeply from 0 to 1 as the score passes zero, and "
        "your curve follows it. The plain logistic curve stays between 0.2 and 0.8.",
    )
