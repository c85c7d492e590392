"""Figures for sheet 05. Each is driven by a function that the student wrote."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from course_lib import losses, optimize
from course_lib.display import Lab, Picture, Reading
from course_lib.display.colors import BLUE, INK, PALE
from course_lib.display.controls import slider
from course_lib.display.marks import band, curves, frame, move, moving, theory
from course_lib.display.style import legend_below, panels
from course_lib.inputs import Array
from course_lib.labs.shared.problems import (
    compact_digits,
    digit_problem,
    line_fit,
    minimiser,
    single_gradients,
)

Answer = Callable[..., ArrayLike]


def critical_batch(signal_and_noise: Answer) -> Picture:
    """s* along a run: exactly, and from batches of 16 with and without the student's repair."""
    (loss, _), rng = digit_problem(), np.random.default_rng(0)
    path = optimize.gradient_descent(loss, np.zeros(20), step_size=0.25, steps=24).history.beta
    found = []
    for beta in path[::2]:
        each = single_gradients(loss, beta)
        batches = each[rng.integers(len(each), size=(400, 16))]
        signal, noise = np.mean([np.asarray(signal_and_noise(rows)) for rows in batches], axis=0)
        exact, naive = (
            rows.var(axis=-2).sum() / (rows.mean(axis=-2) ** 2).sum() for rows in (each, batches)
        )
        found.append((exact, noise / signal, naive))
    steps, (exact, yours, naive) = np.arange(0, 25, 2), np.transpose(found)
    figure, (axes,) = panels(1)
    curves(axes, steps, {"your estimates": yours, "each batch at face value": naive}, marker="o")
    theory(axes, steps, exact, "from all the data")
    frame(axes, "steps of gradient descent", "critical batch size s*", ylim=(0, None))
    legend_below(figure)
    return Picture(
        figure,
        "The critical batch size rises along a run, and the corrected estimates follow it. The "
        "uncorrected ones stay below the size of the batches that they come from.",
    )


def rare_class_lab(stratified_gradient: Answer) -> Lab:
    X, y = compact_digits()
    kept = np.r_[np.flatnonzero(y == 0), np.flatnonzero(y == 1)[:20]]
    with_intercept = np.column_stack([X[kept], np.full(len(kept), 3)])
    loss = losses.Logistic(with_intercept, y[kept], l2=0.01)
    each, y = single_gradients(loss, minimiser(loss)), y[kept]
    size, draws, rng = 42, 200, np.random.default_rng(0)
    uniform = each.var(axis=0).sum() / size

    @cache
    def cloud_of(nines: int) -> Array:
        rng, counts = np.random.default_rng([0, nines]), (size - nines, nines)
        return np.array([stratified_gradient(each, y, counts, rng) for _ in range(draws)])

    figure, (cloud, record) = panels(1, 1.3)
    ordinary = each[rng.integers(len(y), size=(draws, size))].mean(axis=1)
    reach = 1.3 * abs(ordinary[:, :2]).max()
    cloud.plot(*ordinary[:, :2].T, "x", color=PALE, label="ordinary batches")
    frame(cloud, "g₁", "g₂", xlim=(-reach, reach), ylim=(-reach, reach))
    dots = moving(cloud, "o", BLUE, markersize=3, label="your batches")
    move(moving(cloud, "*", INK, markersize=14, zorder=3, label="∇L"), *each.mean(axis=0)[:2])
    theory(record, [0, size], [1, 1], "ordinary variance")
    frame(record, "9s in the batch", "variance ÷ ordinary", xlim=(0, size), ylim=(0, 3))
    stem = moving(record, "o-", BLUE, markevery=[1], markersize=9)
    legend_below(figure)

    def draw(nines: int) -> Reading:
        estimates = cloud_of(nines)
        ratio = ((estimates - each.mean(axis=0)) ** 2).sum(axis=1).mean() / uniform
        move(dots, *estimates[:, :2].T)
        move(stem, [nines, nines], [0, min(ratio, 2.95)])
        return Reading(
            f"A quota of {nines} gives {ratio:.2f} times the variance of an ordinary batch",
            solved=ratio <= 0.5,
        )

    return Lab(
        figure,
        draw,
        goal="Cut the variance to half of an ordinary batch's, or less.",
        lesson="The best batch is not a miniature of the data. Now try both ends of the slider.",
        alt="Left: two clouds of batch gradients, both centred on the true gradient. Right: the "
        "variance of the stratified batches, relative to that of ordinary ones.",
        nines=slider("9s in the batch", range(1, size), start=2),
    )


def meetings(local_sgd: Answer) -> Picture:
    """Four machines share the line fit's points, dealt at random or by the size of y."""
    fit, rng, periods = line_fit(), np.random.default_rng(0), [1, 5, 25, 50, 250]

    def gap(in_order: bool, period: int) -> Array:
        shares = (fit.loss.y.argsort() if in_order else rng.permutation(100)).reshape(4, 25)
        queues = np.hstack([rng.permuted(shares, axis=1) for _ in range(10)])
        end = local_sgd(fit.term_gradient, fit.start, 0.02, queues, period)
        return np.asarray(fit.loss.value(end) - fit.loss.value(fit.best))

    figure, (axes,) = panels(1)
    for name, in_order in [("dealt at random", False), ("dealt in order of y", True)]:
        band(axes, periods, [[gap(in_order, period) for period in periods] for _ in range(7)], name)
    frame(axes, "steps between meetings", "final gap", xscale="log", yscale="log")
    axes.set_xticks(periods, map(str, periods))
    axes.set_title("Four machines, ten shuffled epochs each: the median and range of 7 runs")
    legend_below(figure)
    return Picture(
        figure,
        "The final gap against the steps between meetings. It rises much further for data dealt in "
        "order than for data dealt at random.",
    )
