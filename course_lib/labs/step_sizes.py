"""Figures for lesson 02."""

import numpy as np

from course_lib import losses, optimize
from course_lib.display import Lab, Picture, Reading
from course_lib.display.colors import BLUE, GREY, INK, PALE, RED
from course_lib.display.controls import buttons, evenly, slider
from course_lib.display.marks import contours, frame, move, moving, star, theory, valley_rings
from course_lib.display.style import DOTTED, legend_below, panels
from course_lib.inputs import Array
from course_lib.labs.shared.problems import compact_digits, minimiser

__all__ = ["compact_digits", "minimiser"]  # notebooks take them from here

Claim = tuple[Array, Array]
GRID = 2.0 ** np.arange(-5, 11)


def valley_lab() -> Lab:
    start, floor, rings = np.array([1.0, 0.4]), 1e-9, valley_rings()

    figure, (ground, progress) = panels(1.2, 1)
    frame(ground, "β₁", "β₂", xlim=(-0.35, 1.25), ylim=(-0.6, 0.6), aspect="equal")
    star(ground)
    frame(progress, "steps", "loss / starting loss", xlim=(0, 40), yscale="log", ylim=(floor, 100))
    progress.axhline(1e-6, label="goal", **DOTTED)
    valley = moving(ground, "-", PALE, linewidth=1.1)
    path = moving(ground, "o-", BLUE, markersize=4, linewidth=1.4, label="gradient descent")
    curve = moving(progress, "-", BLUE)
    legend_below(figure)

    def draw(step_size: float, steepness: int) -> Reading:
        run = optimize.gradient_descent(losses.Quadratic([1, steepness]), start, step_size, 40)
        share = run.history.loss / run.history.loss[0]
        move(valley, rings.real, rings.imag / np.sqrt(steepness))
        move(path, *run.history.beta.T)
        move(curve, run.history.step, np.maximum(share, floor))
        return Reading(
            f"Each step multiplies β₁ by {1 - step_size:.3f} and β₂ by "
            f"{1 - step_size * steepness:.3f}. Loss ratio at the end: {share[-1]:.1e}",
            solved=steepness >= 10 and share[-1] <= 1e-6,
        )

    return Lab(
        figure,
        draw,
        goal="With M = 10, cut the loss a millionfold in 40 steps. Then see how large M can be "
        "before no step size will do it.",
        lesson="The quickest runs zigzag. They let β₂ overshoot so that β₁ can move faster. "
        "Beyond M = 12 no step size is quick enough.",
        alt="Left: the path of gradient descent in a narrow elliptical valley. Right: its loss "
        "over 40 steps on a log scale, with a goal line at one millionth.",
        step_size=slider("step size η", evenly(0.005, 0.3, 0.005), start=0.05),
        steepness=slider("curvature M across", range(1, 31), start=10),
    )


def contraction(step_sizes: Array, measured: Array, predicted: Array) -> Picture:
    figure, (axes,) = panels(1, height=330)
    axes.axhspan(1, 1.5, color=RED, alpha=0.1, linewidth=0, label="diverges")
    axes.plot(step_sizes, measured, "o", color=BLUE, label="measured")
    theory(axes, step_sizes, predicted, "max(|1 − ηλ|, |1 − ηM|)")
    frame(axes, "step size η", "factor per step", ylim=(0.75, 1.35))
    legend_below(figure)
    return Picture(
        figure,
        "The measured factor per step lies on the predicted V. It falls gently to 0.82 near a "
        "step size of 0.18, then climbs steeply and passes 1 at 0.2.",
    )


def ceilings(loss: losses.Logistic) -> Picture:
    """The descent lemma along the first step: on `loss`, and on |β|, which is not smooth."""
    figure, (smooth, kinked) = panels(1, 1, height=350)
    absolute = losses.Custom(lambda beta: abs(beta[0]), np.sign)
    cases = [
        (smooth, loss, np.zeros(loss.X.shape[1]), loss.smoothness, "digits, from β = 0"),
        (kinked, absolute, np.array([0.01]), 10, "L(β) = |β| from β = 0.01, trying M = 10"),
    ]
    for axes, function, start, smoothness, title in cases:
        sizes, gradient = np.linspace(0, 2.2, 100) / smoothness, function.gradient(start)
        drop = sizes * (1 - smoothness * sizes / 2) * (gradient @ gradient)
        axes.plot(
            sizes, function.value(start - sizes[:, None] * gradient), label="loss after the step"
        )
        theory(axes, sizes, function.value(start) - drop, "the lemma's ceiling")
        frame(axes, "step size η", "loss", title=title)
        axes.set_xticks(np.arange(3) / smoothness, ["0", "1/M", "2/M"])
    legend_below(figure)
    return Picture(
        figure,
        "Left: on the digits the loss stays under a parabola that is lowest at step 1/M. Right: "
        "the absolute value turns at its kink and breaks through the parabola.",
    )


def tangents() -> Picture:
    beta = np.linspace(-2, 2, 201)
    figure, (smooth, kinked, bumpy) = panels(1, 1, 1, height=290)
    cases = [
        (smooth, beta**2, 0.7, [1.4], "convex and smooth"),
        (kinked, 2 * abs(beta), 0.0, [-1.2, 0.1, 1.0], "convex, with a kink"),
        (bumpy, (beta**2 - 1.5) ** 2 + 0.5 * beta + 0.7, 1.18, [0.0], "not convex"),
    ]
    for axes, values, at, slopes, title in cases:
        height = np.interp(at, beta, values)
        axes.plot(beta, values)
        for slope in slopes:
            axes.plot(beta, height + slope * (beta - at), "--", color=RED, linewidth=1.5)
        axes.plot(at, height, "o", color=INK)
        frame(axes, "β", "loss", title=title, ylim=(-1.5, 4.2), xticks=[], yticks=[])
    return Picture(
        figure,
        "Three graphs. A parabola lies above its tangent. A V lies above each of three lines "
        "through its tip. A double well dips below the tangent at its shallower bottom.",
    )


def rates(smooth: Claim, convex: Claim, strong: Claim) -> Picture:
    """Each claim is a measured quantity and its bound, at T = 1, 2, …"""
    figure, row = panels(1, 1, 1, height=330)
    claims = [
        ("(a) smooth", "least ‖∇L‖² so far", *smooth),
        ("(b) and convex", "gap", *convex),
        ("(c) with λ = 0.01 added", "gap", *strong),
    ]
    for axes, (title, quantity, measured, bound) in zip(row, claims, strict=True):
        steps = np.arange(len(measured)) + 1
        axes.plot(steps, measured, label="measured")
        theory(axes, steps, bound, "the theorem's bound")
        frame(axes, "steps T", quantity, yscale="log", title=title)
    legend_below(figure)
    return Picture(
        figure,
        "Three log plots over 200 steps. In each the measured curve stays under the theorem's "
        "bound and falls much faster than it.",
    )


def budget_lab() -> Lab:
    steps, multiples = 100, 2 ** np.array(evenly(-3, 8, 0.5))
    digits, adversary = losses.Logistic(*compact_digits()), losses.Adversary(steps)
    best = minimiser(digits)
    cases = {
        "adversary": (adversary, 1.0, 1.0, 0.0),
        "digits": (
            digits,
            np.linalg.norm(best),
            np.linalg.norm(digits.X, axis=1).mean(),
            float(digits.value(best)),
        ),
    }
    figure, both = panels(1, 1)
    gaps, lines = {}, {}
    for axes, (name, (loss, radius, lipschitz, least)) in zip(both, cases.items(), strict=True):
        sizes = multiples * radius / (lipschitz * np.sqrt(steps))
        run = optimize.gradient_descent(loss, np.zeros(loss.dimension or 0), sizes, steps)
        gaps[name] = np.minimum.accumulate(run.history.loss - least)
        theory(axes, [0, steps], [radius * lipschitz / np.sqrt(steps)] * 2, "RG/√T, for T = 100")
        frame(axes, "steps", "best gap so far", title=name, xlim=(0, steps))
        lines[name] = moving(axes, "-", BLUE, label="gradient descent")
    both[0].set(ylim=(0.09, 0.104))
    frame(both[1], "steps", "best gap so far", yscale="log", ylim=(1e-10, 10))
    legend_below(figure)

    def draw(multiple: float) -> Reading:
        chosen = {name: gap[:, multiples.searchsorted(multiple)] for name, gap in gaps.items()}
        for name, gap in chosen.items():
            move(lines[name], range(steps + 1), gap)
        return Reading(
            f"η = {multiple:.3g} × R/(G√T) leaves a gap of {chosen['adversary'][-1]:.4f} on the "
            f"adversary and {chosen['digits'][-1]:.1e} on the digits",
            solved=chosen["digits"][-1] <= gaps["digits"][-1, multiples.searchsorted(1)] / 1000,
        )

    return Lab(
        figure,
        draw,
        goal="On the digits, end with a gap 1,000 times smaller than the theorem's step size "
        "leaves. Can you gain anything on the adversary?",
        lesson="The digits want a step dozens of times longer than the theorem's. On the "
        "adversary no step size helps, so the theorem could not have promised more.",
        alt="Left: on the adversary the gap stays flat at 0.0995, just under the bound of 0.1. "
        "Right: on the digits the gap lies far below the bound.",
        multiple=slider("multiple of R/(G√T)", multiples, start=1, form="{:.3g}"),
    )


def diagnosis(gaps: Array) -> str:
    """A loss curve in a few words."""
    if gaps[-1] > gaps[0]:
        return "ends above its start: far too large"
    if gaps[-1] > 1.5 * gaps.min() or (np.diff(gaps[len(gaps) // 2 :]) > 1e-12).any():
        return "bounces or turns upwards: too large"
    if gaps[-1] <= 1e-3:
        return "falls steeply: about right"
    return "falls gently: too small"


def grid_lab() -> Lab:
    X, y = compact_digits()
    plain, start = losses.Logistic(X, y), np.zeros(X.shape[1])
    least = plain.value(minimiser(plain))
    gaps = {
        units: optimize.gradient_descent(
            losses.Logistic(scale * X, y), start, GRID, 100
        ).history.loss
        - least
        for units, scale in {"as they are": 1, "÷ 8": 1 / 8, "× 255": 255}.items()
    }
    figure, (left, right) = panels(1.3, 1)
    shared = {"yscale": "log", "ylim": (3e-7, 1e3)}
    frame(left, "steps", "gap L − L*", xlim=(0, 100), title="the loss curve", **shared)
    frame(
        right, "log₂ η", "gap after 100 steps", xlim=(-5.7, 10.7), title="the whole grid", **shared
    )
    curve, grid = moving(left, "-", BLUE), moving(right, "o-", GREY, linewidth=1, markersize=5)
    chosen = moving(right, "D", BLUE, markersize=10)

    def draw(power: int, units: str) -> Reading:
        gap = gaps[units][:, power + 5]
        move(curve, range(101), gap)
        move(grid, np.log2(GRID), np.minimum(gaps[units][-1], 600))
        move(chosen, power, min(gap[-1], 600))
        chosen.set_marker("^" if gap[-1] > 600 else "D")
        return Reading(
            f"η = {2.0**power:g}, final gap {gap[-1]:.1e}. The curve {diagnosis(gap)}",
            solved=units == "÷ 8" and gap[-1] <= 1e-5,
        )

    return Lab(
        figure,
        draw,
        goal="Find the best step size for the features as they are. Then divide them by 8, and "
        "reach a gap below 1e-5 again.",
        lesson="The best step size moved six places, a factor of 8². Now try × 255, the scale of "
        "raw pixels: every step size on the grid is too large.",
        alt="Left: the loss curve of one step size. Right: the final gap for all sixteen step "
        "sizes, which slides down to one best value and then jumps up.",
        power=slider("log₂ η", range(-5, 11), start=-3),
        units=buttons("features", gaps),
    )


def pothole() -> losses.Custom:
    """A wide bowl with its bottom at 0, and a narrow dip near 4."""

    def dip(beta: Array) -> Array:
        depth: Array = 1.2 * np.exp(-((beta - 4) ** 2) / 0.32)
        return depth

    return losses.Custom(
        lambda beta: beta**2 / 8 - dip(beta), lambda beta: beta / 4 + dip(beta) * (beta - 4) / 0.16
    )


def pothole_lab() -> Lab:
    loss, line = pothole(), np.linspace(-3, 7, 300)
    figure, (ground, progress) = panels(1.5, 1)
    ground.plot(line, loss.value(line[:, None]), color=GREY)
    frame(ground, "β", "loss", xlim=(-3, 7), ylim=(-0.3, 6))
    frame(progress, "steps", "loss", xlim=(0, 100), ylim=(-0.3, 6))
    path = moving(ground, "o-", BLUE, markersize=4, linewidth=1, label="iterates")
    end = moving(ground, "D", RED, markersize=9, label="last iterate")
    curve = moving(progress, "-", BLUE)
    legend_below(figure)

    def draw(step_size: float, start: float) -> Reading:
        history = optimize.gradient_descent(loss, [start], step_size, 100).history
        move(path, history.beta[:, 0], history.loss)
        move(end, history.beta[-1], history.loss[-1])
        move(curve, [*history.step, 100], [*history.loss, history.loss[-1]])
        return Reading(
            f"Ends at β = {history.beta[-1, 0]:.2f} with loss {history.loss[-1]:.2f} and "
            f"gradient of size {history.gradient_norm[-1]:.3f}",
            solved=start >= 5 and history.loss[-1] < 0.01,
        )

    return Lab(
        figure,
        draw,
        goal="Start at 5 or beyond, and end at the true bottom.",
        lesson="The bottom of the dip has curvature 6.4, so steps above 2/6.4 cannot settle there, "
        "and longer ones bounce out or jump it. They would miss a narrow best minimum too.",
        alt="A wide bowl with a narrow dip in its right wall. Small steps from the right come to "
        "rest in the dip, and the loss curve flattens well above zero.",
        step_size=slider("step size η", evenly(0.05, 2, 0.05), start=0.1),
        start=slider("start", evenly(-3, 6.5, 0.25), start=6),
    )


def four_runs(run: optimize.Run, loss: losses.Loss) -> Picture:
    """The paths of four runs made in lockstep."""
    figure, row = panels(1, 1, 1, 1, height=290)
    for index, axes in enumerate(row):
        contours(axes, loss.value, (-0.3, 1.2), (-0.8, 0.8), np.arange(0.2, 2.5, 0.3) ** 2 / 2)
        axes.plot(*run.history.beta[:, index].T, "o-", markersize=3, linewidth=1.1)
        star(axes)
        axes.set(title=f"η = {run.history.step_size[0, index]:g}", yticks=[-0.5, 0, 0.5])
        axes.label_outer()
    return Picture(
        figure,
        "Four paths in one valley. The first crawls, the second glides to the minimum, the third "
        "zigzags to it, and the fourth zigzags outwards and leaves the picture.",
    )
