"""Figures for lesson 05."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from course_lib import optimize
from course_lib.display import Lab, Picture, Reading
from course_lib.display.colors import BLUE, GREEN, GREY, INK, PALE, RED
from course_lib.display.controls import buttons, slider
from course_lib.display.marks import curves, frame, move, moving, star, theory
from course_lib.display.style import legend_below, panels
from course_lib.inputs import Array
from course_lib.labs.shared.problems import digit_problem, line_fit, single_gradients

BATCH_SIZES = 2 ** np.arange(12)
TARGET_GAP = 0.01


class Tuned(NamedTuple):
    """For each of `BATCH_SIZES`, the quickest step size and the steps it takes to the target."""

    step_size: Array
    steps: Array


@cache
def tuned(seed: int = 0, runs: int = 16) -> Tuned:
    """Tune SGD on the digits, sampling with replacement, until the mean gap is `TARGET_GAP`."""
    loss, best = digit_problem()
    found = []
    for size in BATCH_SIZES.tolist():
        grid, budget = 2 ** np.arange(-8, 3.1, 0.5), 12 + 2600 // size
        grid = grid[(grid >= min(size / 256, 1)) & (grid <= size / 8)]
        history = optimize.sgd(
            loss,
            np.zeros_like(best),
            grid,
            batch_size=size,
            steps=budget,
            sampling="replacement",
            runs=runs,
            seed=seed,
            checkpoints=40,
        ).history
        gaps = history.loss.mean(axis=-1) - loss.value(best)
        arrived = gaps <= TARGET_GAP
        steps = np.where(arrived.any(axis=0), history.step[arrived.argmax(axis=0)], np.inf)
        found.append((grid[steps.argmin()], steps.min()))
    return Tuned(*np.array(found).T)


def step_times(sizes: ArrayLike, seconds: ArrayLike) -> Picture:
    figure, (left, right) = panels(1, 1, height=300)
    micro = 1e6 * np.array(seconds)
    panes = [(left, micro, "per step"), (right, micro / np.array(sizes), "per example")]
    for axes, times, unit in panes:
        axes.plot(sizes, times, "o-")
        frame(axes, "batch size s", f"microseconds {unit}", xscale="log", yscale="log")
        axes.set_ylim(10 ** np.floor(np.log10(times.min())), 10 ** np.ceil(np.log10(times.max())))
    return Picture(
        figure,
        "Measured times on log axes. The time per step is nearly level for small batches and then "
        "rises. The time per example falls steeply and then levels off.",
    )


def cloud_lab() -> Lab:
    fit, draws, rng = line_fit(), 4000, np.random.default_rng(0)
    beta, n = np.array([0.4, 0.5]), fit.loss.terms
    each, full, sizes = single_gradients(fit.loss, beta), fit.loss.gradient(beta), np.arange(n) + 1
    orders = {
        "with replacement": optimize.sampling.with_replacement(rng, (draws,), n, 1),
        "without": optimize.sampling.shuffled(rng, (draws,), n, 1),
    }
    means = {name: each[rows].cumsum(axis=1) / sizes[:, None] for name, rows in orders.items()}
    variance = each.var(axis=0).sum()
    shares = {
        name: np.sum((g - full) ** 2, axis=-1).mean(axis=0) / variance for name, g in means.items()
    }

    figure, (plane, law) = panels(1, 1.25)
    frame(plane, "∂/∂β₁", "∂/∂β₂", xlim=(-6, 3), ylim=(-6, 3), aspect="equal")
    plane.plot(*each.T, ".", color=PALE, label="single gradients")
    plane.plot(0, 0, "+", color=INK, markersize=12)
    frame(law, "batch size s", "variance / V", xscale="log", yscale="log", ylim=(1e-4, 2))
    theory(law, sizes, 1 / sizes, "1/s")
    cloud = moving(plane, ".", BLUE, markersize=3, label="300 batch gradients")
    arrow = moving(plane, "*-", RED, markevery=[1], markersize=11, linewidth=1.2, label="∇L")
    move(arrow, *np.outer(full, [0, 1]))
    curve, here = moving(law, "-", BLUE, label="measured"), moving(law, "D", BLUE, markersize=9)
    legend_below(figure, columns=5)

    def draw(size: int, sampling: str) -> Reading:
        share = shares[sampling][size - 1]
        move(cloud, *means[sampling][:300, size - 1].T)
        move(curve, sizes[:size], np.maximum(shares[sampling][:size], 1e-4))
        move(here, size, max(share, 1e-4))
        return Reading(
            f"The variance is {share:.4f} V, so the cloud is {np.sqrt(share):.2f} times as wide "
            "as for one example",
            solved=share <= 0.01 and size <= 60,
        )

    return Lab(
        figure,
        draw,
        goal="Make the cloud a tenth as wide, with a batch of at most 60 of the 100 examples.",
        lesson="With replacement that takes 100 draws. Without, it takes about half as many, "
        "because a large batch leaves few examples to be unsure of.",
        alt="Left: batch gradients form a cloud around the true gradient, tighter than the single "
        "gradients. Right: their variance against batch size lies on the line one over s.",
        size=slider("batch size s", [1, 2, 3, 4, 6, 9, 16, 25, 36, 50, 55, 60, 70, 80, 90, 100], 9),
        sampling=buttons("draw", orders),
    )


def variances(sizes: Array, cases: Mapping[str, tuple[ArrayLike, Array]]) -> Picture:
    """Each case is a measured variance and the theorem's, for every batch size."""
    figure, row = panels(*[1] * len(cases), height=310)
    for axes, (title, (measured, law)) in zip(row, cases.items(), strict=True):
        axes.plot(sizes, measured, "o", label="measured")
        theory(axes, sizes, law, "the theorem")
        axes.sharey(row[0])
        frame(axes, "batch size s", "variance", title=title, xscale="log", yscale="log")
        axes.label_outer()
    legend_below(figure)
    return Picture(
        figure,
        "Variance against batch size. With and without replacement the dots lie on the theorem's "
        "curve. For neighbours in a sorted file they stay far above it.",
    )


def paths_lab() -> Lab:
    fit, sizes = line_fit(), np.geomspace(0.0125, 0.8, 19)
    batch_sizes, n = [2, 4, 5, 10, 20, 25, 50], fit.loss.terms
    histories = {
        size: optimize.sgd(fit.loss, fit.start, sizes, 1, size, runs=100).history
        for size in [1, *batch_sizes, n]
    }
    errors = {size: fit.error(history.beta) for size, history in histories.items()}

    figure, (ground, progress) = panels(1, 1.1)
    fit.map(ground)
    frame(progress, "epochs", "mean ‖β − β*‖²", xlim=(0, 1.02), yscale="log", ylim=(3e-3, 20))
    for size, shape, color, name in [(1, "-", RED, "SGD"), (n, "s--", GREEN, "gradient descent")]:
        best, history = errors[size][-1].argmin(), histories[size]
        ground.plot(*history.beta[:, best, 0].T, shape, color=color, linewidth=1.2, label=name)
        progress.plot(history.epoch, errors[size][:, best], shape, color=color, linewidth=1.5)
    path = moving(ground, "o-", BLUE, markersize=4, linewidth=1.6, label="your mini-batches")
    curve = moving(progress, "o-", BLUE, markersize=4)
    legend_below(figure)

    def draw(step_size: float, size: int) -> Reading:
        index, history = sizes.searchsorted(step_size), histories[size]
        error, to_match = errors[size][:, index], errors[1][-1].min()
        move(path, *history.beta[:, index, 0].T)
        move(curve, history.epoch, error)
        return Reading(
            f"{n // size} steps end at a mean squared distance of {error[-1]:.2g}. "
            f"SGD's 100 steps end at {to_match:.2g}",
            solved=size >= 10 and error[-1] <= 3 * to_match,
        )

    return Lab(
        figure,
        draw,
        goal="In ten steps or fewer, come within a factor of 3 of what SGD does in 100. Then see "
        "whether you can do it in four.",
        lesson="A batch ten times as large can take steps about ten times as long. But no batch "
        f"can pass gradient descent's cliff, here at η = {2 / fit.loss.smoothness:.2f}, so four "
        "steps are too few.",
        alt="Left: three paths in one epoch. SGD jitters to the minimum, gradient descent makes "
        "one straight step, and mini-batches lie between. Right: their mean squared distances.",
        step_size=slider("step size η", sizes, start=0.08, form="{:.2g}"),
        size=slider("batch size s", batch_sizes, start=10),
    )


def one_step(step_sizes: Array, cases: Mapping[str, tuple[Array, Array]]) -> Picture:
    """Each case is the mean change of the loss in one step, and the theorem's ceiling."""
    figure, row = panels(*[1] * len(cases), height=310)
    for axes, (title, (measured, ceiling)) in zip(row, cases.items(), strict=True):
        axes.axhline(0, color=GREY, linewidth=0.8)
        axes.plot(step_sizes, measured, label="measured")
        theory(axes, step_sizes, ceiling, "the theorem's ceiling")
        lowest = ceiling.argmin()
        axes.plot(step_sizes[lowest], ceiling[lowest], "v", color=INK, label="its best step")
        frame(axes, "step size η", "mean change in L", title=title, ylim=(-0.17, 0.12))
        axes.label_outer()
    legend_below(figure)
    return Picture(
        figure,
        "The mean change in the loss against step size is a parabola under its ceiling. Larger "
        "batches make it wider and deeper. A batch of neighbours breaks through the ceiling.",
    )


def scaling(found: Tuned) -> Picture:
    figure, row = panels(1, 1, 1, height=310)
    work = found.steps * BATCH_SIZES
    typical = float(np.median(work[:6]))
    rate = float(np.median(found.step_size[:6] / BATCH_SIZES[:6]))
    panes = [
        ("best step size", found.step_size, rate * BATCH_SIZES),
        ("steps", found.steps, typical / BATCH_SIZES),
        ("single gradients", work, np.full(len(work), typical)),
    ]
    for axes, (quantity, measured, ideal) in zip(row, panes, strict=True):
        axes.plot(BATCH_SIZES, measured, "o-", label="measured")
        theory(axes, BATCH_SIZES, ideal, "if the scaling went on")
        frame(axes, "batch size s", quantity, xscale="log", yscale="log")
    row[2].set_ylim(100, 3e4)
    legend_below(figure)
    return Picture(
        figure,
        "Up to a batch of about 100 the best step size grows in proportion, the steps fall in "
        "proportion and the work is level. Beyond it the first two level off and the work rises.",
    )


def clock(seconds: Array) -> Picture:
    figure, (axes,) = panels(1, height=280)
    curves(axes, BATCH_SIZES, {"measured": 1000 * seconds}, marker="o")
    star(axes, (BATCH_SIZES[seconds.argmin()], 1000 * seconds.min()), label="quickest")
    frame(axes, "batch size s", "milliseconds", xscale="log", yscale="log")
    legend_below(figure)
    return Picture(
        figure,
        "Time to reach the target against batch size. It falls steeply from a batch of one, is "
        "least at a few hundred, and rises again.",
    )


def machine_lab() -> Lab:
    steps, overheads = tuned().steps, [1, 3, 10, 30, 100, 300, 1000, 3000, 10_000]
    figure, (axes,) = panels(1, height=340)
    frame(axes, "batch size s", "time, in gradients", xscale="log", yscale="log", ylim=(3, 3e7))
    axes.plot(BATCH_SIZES, steps * BATCH_SIZES, "--", color=GREEN, label="arithmetic")
    waiting = moving(axes, ":", RED, label="overhead")
    total, here = moving(axes, "-", BLUE, label="total"), moving(axes, "D", BLUE, markersize=10)
    legend_below(figure)

    def draw(size: int, overhead: int) -> Reading:
        times, index = steps * (overhead + BATCH_SIZES), BATCH_SIZES.searchsorted(size)
        move(waiting, BATCH_SIZES, steps * overhead)
        move(total, BATCH_SIZES, times)
        move(here, size, times[index])
        return Reading(
            f"{steps[index]:,.0f} steps, with {size / (size + overhead):.0%} of the time on "
            f"arithmetic: {times[index] / times.min():.1f} times as slow as the best batch size",
            solved=overhead >= 1000 and times[index] <= 1.15 * times.min(),
        )

    return Lab(
        figure,
        draw,
        goal="Find the quickest batch size for this machine. Then buy one with an overhead of "
        "1,000 or more, and find it again.",
        lesson="The best batch belongs to the machine as well as to the problem. The dearer a "
        "step is, the more gradients it pays to waste in order to save one.",
        alt="The time spent on arithmetic is level and then rises with batch size. The overhead "
        "falls and then levels off. Their sum has a broad minimum.",
        size=slider("batch size s", BATCH_SIZES, start=4),
        overhead=slider("overhead of a step", overheads, start=100, form="{:,}"),
    )
