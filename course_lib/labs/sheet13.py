"""Figures for sheet 13. Each is driven by a function that the student wrote."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from course_lib import pac, stopping
from course_lib.display import Lab, Picture, Reading
from course_lib.display.colors import BLUE, GREY, RED
from course_lib.display.controls import evenly, slider
from course_lib.display.marks import frame, move, moving, theory
from course_lib.display.style import legend_below, panels
from course_lib.stopping.algorithm import sgd_steps

EPSILON, DELTA = 0.1, 0.05


def two_watches(average_margins: Callable[..., ArrayLike]) -> Picture:
    mu, sigma, step_size, hinge = np.eye(20)[0], 1.0, 0.5, stopping.PULLS["hinge"]
    streams = np.random.default_rng(0).normal(mu, sigma, (100, 400, len(mu)))
    latest = [[draw.margin for draw in sgd_steps(s, 0 * mu, step_size, hinge)] for s in streams]
    yours = [np.asarray(average_margins(samples, step_size)) for samples in streams]
    steps = np.arange(streams.shape[1]).reshape(-1, 40)

    figure, (axes,) = panels(1, height=330)
    for margins, shape, color, label in [
        (latest, "s--", RED, "latest iterate"),
        (yours, "o-", BLUE, "average (your margins)"),
    ]:
        counted = np.mean(np.array(margins) <= 0, axis=0)[steps].mean(axis=1)
        axes.plot(steps.mean(axis=1), counted, shape, color=color, label=label)
    theory(axes, [0, steps.size], [1 - stopping.accuracy(mu, mu, sigma)] * 2, "best possible")
    frame(axes, "step", "counted error rate", title="Mean of 100 runs", ylim=(0.14, 0.34))
    legend_below(figure)
    return Picture(
        figure,
        "The counted error of the latest iterate levels off early, well above the best "
        "possible. That of the average goes on falling towards the best.",
    )


def peeking_lab(first_certificate: Callable[..., Any]) -> Lab:
    luck = np.random.default_rng(0).random((300, 800))
    sizes, errors = np.arange(1, luck.shape[1] + 1), evenly(0.02, 0.12, 0.02)
    counts = [np.arange(n // 10 + 1) for n in sizes.tolist()]
    most_allowed = [
        np.sum(pac.held_out_bound(k, n, DELTA) < EPSILON) - 1 for n, k in enumerate(counts, start=1)
    ]
    shares = {}
    for error in errors:
        wrong = 1.0 * (luck < error)
        passes = wrong.cumsum(axis=1) <= most_allowed
        stops = np.array([[first_certificate(run, EPSILON, DELTA)] for run in wrong])
        certified = passes, np.logical_or.accumulate(passes, axis=1), (stops > 0) & (stops <= sizes)
        shares[error] = np.mean(certified, axis=1)

    figure, (axes,) = panels(1, height=350)
    frame(axes, "held-out examples n", "share certified", xlim=(0, sizes[-1]), ylim=(-0.02, 1.02))
    theory(axes, [0, sizes[-1]], [DELTA] * 2, "δ")
    lines = [
        moving(axes, "-", GREY, linewidth=1, label="look once, at n"),
        moving(axes, "-.", RED, label="peek until n"),
        moving(axes, "-", BLUE, label="your bet"),
    ]
    legend_below(figure)

    def draw(error: float) -> Reading:
        for line, share in zip(lines, shares[error], strict=True):
            move(line, sizes, share)
        once, peeking, betting = shares[error][:, -1]
        return Reading(
            f"The claim is {'true' if error < EPSILON else 'false'}. Certified by one look in "
            f"{once:.0%} of runs, peeking {peeking:.0%}, betting {betting:.0%}",
            solved=error >= EPSILON and peeking > 3 * DELTA,
        )

    return Lab(
        figure,
        draw,
        goal="Catch one method certifying a false claim more than three times as often as δ.",
        lesson="Compare the three curves with δ. Which of them would you still trust?",
        alt="The share of 300 runs in which each of three methods certifies an error below 10%, "
        "against the number of held-out examples.",
        error=slider("true error", errors, start=0.02),
    )
