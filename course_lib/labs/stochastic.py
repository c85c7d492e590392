"""Figures for lesson 04."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from course_lib import optimize
from course_lib.display import Lab, Picture, Reading
from course_lib.display.colors import BLUE, GREEN, INK, RED
from course_lib.display.controls import buttons, evenly, slider
from course_lib.display.marks import band, curves, frame, move, moving, theory
from course_lib.display.style import DOTTED, legend_below, panels
from course_lib.inputs import Array, Seed
from course_lib.labs.shared.problems import (
    DISTANCE,
    Regression,
    digit_problem,
    line_fit,
    single_gradients,
)

__all__ = ["Regression", "digit_problem", "line_fit", "single_gradients"]  # for the lessons

Claim = tuple[Array, Array, Array]  # steps, what was measured, and its bound


def arrows_lab() -> Lab:
    fit, step_size = line_fit(), 0.1
    x, ends = fit.loss.X[:, 1], np.array([-1.1, 2.6])
    figure, (ground, points) = panels(1, 1.15)
    fit.map(ground)
    frame(points, "x", "y", xlim=ends, ylim=(-2.5, 4.5))
    kinds = [(BLUE, "o", "steps downhill"), (RED, "x", "steps uphill")]
    arrows = [moving(ground, "-", color, linewidth=0.7, alpha=0.7) for color, _, _ in kinds]
    dots = [moving(points, mark, color, markersize=5, label=name) for color, mark, name in kinds]
    mean = moving(ground, "o-", INK, markevery=[1], linewidth=3, label="mean of the steps")
    line = moving(points, "--", INK, label="the line β")
    legend_below(figure, columns=5)

    def draw(intercept: float, slope: float) -> Reading:
        beta = np.array([intercept, slope])
        each, full = single_gradients(fit.loss, beta), fit.loss.gradient(beta)
        uphill = each @ full < 0
        for chosen, arrow, dot in zip((~uphill, uphill), arrows, dots, strict=True):
            there_and_back = beta - step_size * each[chosen, None] * np.array([[0], [1], [np.nan]])
            move(arrow, *there_and_back.reshape(-1, 2).T)
            move(dot, x[chosen], fit.loss.y[chosen])
        move(mean, *np.array([beta, beta - step_size * each.mean(axis=0)]).T)
        move(line, ends, intercept + slope * ends)
        return Reading(
            f"{uphill.sum()} of the 100 examples would step uphill. ‖∇L‖ = "
            f"{np.linalg.norm(full):.2f}; a typical ‖∇Lⱼ‖ is "
            f"{np.sqrt(np.mean(np.sum(each**2, axis=1))):.2f}",
            solved=uphill.sum() >= 45,
        )

    return Lab(
        figure,
        draw,
        goal="Find a line for which at least 45 of the 100 examples would step uphill.",
        lesson="Far from the minimum the examples agree. Close to it, about half of them lie on "
        "each side of the line: their pulls cancel, but each pull is still strong.",
        alt="Left: a fan of 100 steps, one per example, on a contour map, with their mean in "
        "black. Right: the examples and the current line.",
        intercept=slider("intercept β₁", evenly(-2, 2.2, 0.1), start=-0.8),
        slope=slider("slope β₂", evenly(-1.5, 2, 0.1), start=0.2),
    )


def step_costs(sizes: ArrayLike, seconds: ArrayLike) -> Picture:
    """Each row of `seconds` is for a step of gradient descent and a step of SGD."""
    figure, (axes,) = panels(1, height=300)
    full, single = 1e6 * np.array(seconds).T
    curves(axes, sizes, {"SGD": single, "gradient descent": full}, marker="o")
    frame(axes, "examples n", "microseconds per step", xscale="log", yscale="log")
    legend_below(figure)
    return Picture(
        figure,
        "Measured time per step against the number of examples, on log axes. Gradient descent "
        "climbs steadily, and SGD stays level at a few microseconds.",
    )


def race_lab(seed: Seed = 0) -> Lab:
    loss, best = digit_problem()
    least, zero, n, longest = loss.value(best), np.zeros_like(best), loss.terms, 14
    budgets, copies_of = np.arange(1, longest + 1), {"copied 10 times": 10, "as they are": 1}
    long_sizes, short_sizes = 2 ** np.arange(-1, 3.1, 0.5), 2 ** np.arange(-11.0, -3)
    descent = optimize.gradient_descent(loss, zero, long_sizes, longest).history.loss - least
    # Drawing with replacement from ten copies is drawing from the original, ten times as often.
    marks = [*np.geomspace(1, 10 * n, 28), *n * budgets, *10 * n * budgets]
    history = optimize.sgd(
        loss,
        zero,
        short_sizes,
        10 * longest,
        sampling="replacement",
        runs=5,
        seed=seed,
        checkpoints=marks,
    ).history
    low, middle, high = np.quantile(history.loss - least, [0, 0.5, 1], axis=-1)
    copied_gaps = middle[history.step.searchsorted(10 * n * budgets)].min(axis=1)
    overtaken = budgets[(descent[budgets].min(axis=1) < copied_gaps).argmax()]

    figure, (by_step, by_epoch) = panels(1, 1, height=360)
    gap_axis = {"yscale": "log", "ylim": (1e-5, 1)}
    frame(by_step, "steps", "gap L − L*", xscale="log", xlim=(0.8, 2e5), **gap_axis)
    frame(by_epoch, "epochs", "gap L − L*", xticks=range(0, longest + 1, 2), **gap_axis)
    by_epoch.set_xlim(0, longest + 0.3)
    drawn = [
        (
            moving(axes, "s--", RED, markersize=5, label="gradient descent"),
            moving(axes, "-", BLUE, label="SGD, median of 5"),
            moving(axes, "-", BLUE, linewidth=0.6, label="their range"),
        )
        for axes in (by_step, by_epoch)
    ]
    legend_below(figure)

    def draw(epochs: int, data: str) -> Reading:
        per_epoch = copies_of[data] * n
        end = int(history.step.searchsorted(epochs * per_epoch))
        i, j, steps = descent[epochs].argmin(), middle[end].argmin(), history.step[: end + 1]
        for (full, single, edges), x in zip(drawn, (steps, steps / per_epoch), strict=True):
            first = int(x is steps)  # a log axis has no step 0
            move(full, np.arange(first, epochs + 1), descent[first : epochs + 1, i])
            move(single, x[first:], middle[first : end + 1, j])
            outline = [*low[first : end + 1, j], np.nan, *high[first : end + 1, j]]
            move(edges, [*x[first:], np.nan, *x[first:]], outline)
        return Reading(
            f"Gradient descent, η = {long_sizes[i]:.2g}: gap {descent[epochs, i]:.1e}.   "
            f"SGD, η = {short_sizes[j]:.2g}: gap {middle[end, j]:.1e}",
            solved=data != "as they are" and epochs == overtaken,
        )

    return Lab(
        figure,
        draw,
        goal="Find the budget at which gradient descent takes the lead on the copied data. Is it "
        "sooner or later without the copies?",
        lesson="More data puts off the day, but gradient descent wins in the end. It gains a "
        "digit every few epochs, while SGD needs ten times the work for each.",
        alt="The gap of both methods, each tuned for the budget. Per step gradient descent is far "
        "ahead. Per epoch SGD drops at once, and then flattens.",
        epochs=slider("budget in epochs", budgets, start=7),
        data=buttons("examples", copies_of),
    )


def floor_lab() -> Lab:
    fit, steps, target = line_fit(), 400, 0.02
    sizes = np.geomspace(0.002, 0.128, 19)
    history = optimize.sgd(
        fit.loss, fit.start, sizes, steps=steps, sampling="replacement", runs=200, checkpoints=200
    ).history
    errors = fit.error(history.beta)

    figure, (ground, progress) = panels(1, 1.3)
    fit.map(ground)
    ground.set(xlim=(-0.6, 2), ylim=(-0.6, 1.7))
    frame(progress, "steps", DISTANCE, xlim=(0, steps), yscale="log", ylim=(3e-3, 20))
    progress.axhline(target, label="goal", **DOTTED)
    path = moving(ground, "-", RED, linewidth=0.9, label="one run")
    cloud = moving(ground, ".", BLUE, markersize=4, label="where 200 runs end")
    move(moving(ground, "*", INK, markersize=14, markeredgecolor="white"), *fit.best)
    curve = moving(progress, "-", BLUE)
    legend_below(figure)

    def draw(step_size: float) -> Reading:
        index = sizes.searchsorted(step_size)
        move(path, *history.beta[:, index, 0].T)
        move(cloud, *history.beta[-1, index].T)
        move(curve, history.step, errors[:, index])
        return Reading(
            f"After {steps} steps the mean squared distance is {errors[-1, index]:.3f}",
            solved=errors[-1, index] <= target,
        )

    return Lab(
        figure,
        draw,
        goal=f"End below {target}. There are two ways to fail: find both.",
        lesson="Long steps arrive early and then rattle around in a wide cloud. Short steps would "
        "make a tight cloud, but have not arrived.",
        alt="Left: one jagged path, and the cloud in which 200 runs end around the minimum. "
        "Right: their mean squared distance falls and then levels off.",
        step_size=slider("step size η", sizes, start=0.05, form="{:.2g}"),
    )


def against_bounds(claims: Mapping[str, Claim], alt: str, xscale: str = "linear") -> Picture:
    figure, row = panels(*[1] * len(claims), height=320)
    for axes, (title, (steps, measured, bound)) in zip(row, claims.items(), strict=True):
        axes.plot(steps, measured, label="measured")
        theory(axes, steps, bound, "the theorem's bound")
        frame(axes, "steps", DISTANCE, title=title, xscale=xscale, yscale="log")
    legend_below(figure)
    return Picture(figure, alt)


def floors(claims: Mapping[str, Claim]) -> Picture:
    return against_bounds(
        claims,
        "Two measured curves fall and level off, each under a bound of the same shape. A third, "
        "with one far outlier in the data, leaps to many times its bound.",
    )


def schedule_lab() -> Lab:
    fit, steps, target = line_fit(), 4000, 1.5e-3
    offset = 4 * fit.loss.term_smoothness / fit.flattest
    first_size, powers = 2 / (fit.flattest * offset), evenly(0, 3, 0.25)

    def history_for(power: float) -> optimize.History:
        return optimize.sgd(
            fit.loss,
            fit.start,
            first_size,
            steps=steps,
            sampling="replacement",
            schedule=lambda t: (1 + t / offset) ** -power,
            runs=100,
            checkpoints=np.geomspace(1, steps, 60),
        ).history

    histories = {power: history_for(power) for power in powers}
    t = histories[0].step[1:]
    scale = max(offset * float(fit.error(fit.start[None])), 8 * fit.noise / fit.flattest**2)

    figure, (left, right) = panels(1, 1.4, height=350)
    shared = {"xscale": "log", "yscale": "log", "xlim": (1, steps)}
    frame(left, "steps t", "step size", ylim=(1e-7, 0.1), **shared)
    frame(right, "steps t", DISTANCE, ylim=(3e-4, 30), **shared)
    theory(right, t, scale / (t + offset), "Theorem 4.4's bound, for p = 1")
    right.axhline(target, label="goal", **DOTTED)
    sizes, curve = moving(left, "-", BLUE), moving(right, "-", BLUE, label="mean of 100 runs")
    legend_below(figure)

    def draw(power: float) -> Reading:
        history = histories[power]
        errors = fit.error(history.beta[1:])
        move(sizes, t, history.step_size[1:, 0])
        move(curve, t, errors)
        return Reading(
            f"The step size ends at {history.step_size[-1, 0]:.1e}, and the mean squared "
            f"distance at {errors[-1]:.1e}",
            solved=errors[-1] <= target,
        )

    return Lab(
        figure,
        draw,
        goal=f"End below {target}. Then find a schedule that breaks through the dashed bound.",
        lesson="Decay too slowly, and the floor sinks slowly. Decay too fast, and the steps add "
        "up to a finite length, which runs out before the minimiser.",
        alt="Left: the step size against time. Right: the mean squared distance, under a dashed "
        "bound that falls as one over t.",
        power=slider("power p", powers, start=0.25),
    )


def averages(steps: Array, claims: Mapping[str, tuple[Array, Array, Array]]) -> Picture:
    """Each problem has the errors of the last iterate and of the mean, and the mean's bound."""
    figure, row = panels(*[1] * len(claims), height=330)
    for axes, (title, (last, mean, bound)) in zip(row, claims.items(), strict=True):
        curves(axes, steps, {"mean of the iterates": mean, "last iterate": last})
        theory(axes, steps, bound, "the theorem's bound")
        frame(axes, "steps T", DISTANCE, title=title, xscale="log", yscale="log")
    legend_below(figure)
    return Picture(
        figure,
        "On least squares the last iterate levels off while the mean keeps falling, far under "
        "its bound. In a lopsided bowl the mean levels off too, and the bound falls through it.",
    )


def orders(epochs: Array, errors: Mapping[str, Array]) -> Picture:
    figure, (axes,) = panels(1, height=310)
    for label, runs in errors.items():
        band(axes, epochs, runs.T, label)
    frame(axes, "epochs", "gap L − L*", yscale="log")
    legend_below(figure)
    return Picture(
        figure,
        "Both ways of sampling fall alike at first. Then shuffling levels off lower than sampling "
        "with replacement, and dips at the end of every epoch.",
    )


def sorted_data(epochs: Array, accuracies: Mapping[str, Array]) -> Picture:
    figure, (axes,) = panels(1, height=310)
    curves(axes, epochs, accuracies)
    for half in np.arange(0.5, epochs[-1]):
        label = "the sorted run is reading 9s"
        axes.axvspan(half, half + 0.5, color=GREEN, alpha=0.12, linewidth=0, label=label)
    frame(axes, "epochs", "test accuracy", ylim=(0.45, 1))
    legend_below(figure)
    return Picture(
        figure,
        "Shuffled, the accuracy rises above 90% and stays there. Sorted, it spikes briefly each "
        "time the label changes and falls back towards 50%.",
    )
