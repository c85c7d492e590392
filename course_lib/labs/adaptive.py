"""Figures for lesson 06."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import partial
from itertools import islice

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.image import AxesImage
from numpy.typing import ArrayLike

from course_lib import data, losses, optimize
from course_lib.display import Lab, Picture, Reading
from course_lib.display.colors import BLUE, GREY, PALE, RED
from course_lib.display.controls import buttons, evenly, slider
from course_lib.display.marks import curves, frame, move, moving, star, theory, valley_rings
from course_lib.display.style import DASHED, DOTTED, legend_below, panels
from course_lib.inputs import Array
from course_lib.labs.shared.digits import SIDE
from course_lib.labs.shared.rule_race import EPOCHS, Result
from course_lib.optimize import rules

NAMES = {
    "plain": "plain SGD",
    "momentum": "momentum",
    "adagrad": "Adagrad",
    "adadelta": "Adadelta",
    "rmsprop": "RMSProp",
    "adam": "Adam",
}


def _pixel_map(axes: Axes, values: Array, low: float, high: float, label: str) -> AxesImage:
    """A positive number per pixel on a log scale, and grey for NaN or 0."""
    colours = colormaps["viridis"].with_extremes(bad="#DDDDDD")
    image = axes.imshow(
        values.reshape(SIDE, SIDE), cmap=colours, norm=LogNorm(low, high), interpolation="nearest"
    )
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set_visible(False)
    axes.figure.colorbar(image, ax=axes, label=label).minorticks_off()
    return image


def sparsity(inked: Array, gradient_size: Array) -> Picture:
    figure, (left, right) = panels(1, 1, height=290)
    _pixel_map(left, inked, 1e-3, 1, "share of images inked")
    _pixel_map(right, gradient_size, 3e-3, 0.5, "typical size of gradient")
    return Picture(
        figure,
        "Two images of the pixel grid. The centre is inked in most digits and has large gradients. "
        "Both fall steeply towards the edge, and the grey border is never inked.",
    )


def momentum_lab() -> Lab:
    steepness, start, steps, floor = 50, np.array([1.0, 0.2]), 40, 1e-10
    valley, rings = losses.Quadratic([1, steepness]), valley_rings()
    figure, (ground, progress) = panels(1.2, 1)
    ground.plot(rings.real, rings.imag / np.sqrt(steepness), color=PALE, linewidth=1.1)
    frame(ground, "β₁", "β₂", xlim=(-0.5, 1.15), ylim=(-0.55, 0.55), aspect="equal")
    ground.set_xticks([-0.5, 0, 0.5, 1])
    star(ground)
    frame(progress, "steps", "loss / starting loss", xlim=(0, steps), yscale="log")
    progress.set_ylim(floor, 100)
    progress.axhline(1e-6, label="goal", **DOTTED)
    plain = optimize.gradient_descent(valley, start, evenly(0.001, 0.04, 0.001), steps).history.loss
    best = plain[:, plain[-1].argmin()]
    progress.plot(best / best[0], "--", color=RED, label="the best without momentum")
    path = moving(ground, "o-", BLUE, markersize=4, linewidth=1.4, label="with momentum")
    curve = moving(progress, "-", BLUE)
    legend_below(figure)

    def draw(inertia: float, step_size: float) -> Reading:
        rule = partial(rules.momentum, inertia=inertia)
        history = optimize.sgd(valley, start, step_size, steps=steps, rule=rule).history
        share = history.loss / history.loss[0]
        move(path, *history.beta.T)
        move(curve, history.step, np.maximum(share, floor))
        return Reading(
            f"Loss ratio {share[-1]:.1e}, against {best[-1] / best[0]:.1e} without momentum",
            solved=share[-1] <= 1e-6,
        )

    return Lab(
        figure,
        draw,
        goal="Cut the loss a millionfold in 40 steps. Without momentum that was impossible beyond "
        "M = 12, and here M = 50.",
        lesson="Too little inertia, and the ball creeps along the floor. Too much, and it rolls "
        "past the minimum and swings. Inertia also moves the cliff, so η may pass 2/M = 0.04.",
        alt="Left: the path of the heavy ball in a narrow valley. Right: its loss over 40 steps, "
        "beside the best that gradient descent can do.",
        inertia=slider("inertia γ", evenly(0, 0.95, 0.05), start=0.35),
        step_size=slider("step size η", evenly(0.005, 0.08, 0.005), start=0.03),
    )


def heavy_ball(distances: Mapping[str, Array], factor: float) -> Picture:
    figure, row = panels(*[1] * len(distances), height=300)
    for axes, (title, distance) in zip(row, distances.items(), strict=True):
        steps = np.arange(len(distance))
        axes.plot(steps, distance, label="measured")
        theory(axes, steps, distance[0] * factor**steps, "shrinking by √γ per step")
        frame(axes, "steps", "distance to β*", title=title, yscale="log")
    legend_below(figure)
    return Picture(
        figure,
        "Left: on a quadratic the distance falls parallel to the theorem's line. "
        "Right: on a function that is not quadratic it cycles for ever and does not fall.",
    )


def rotation_lab() -> Lab:
    steps, floor, rings = 40, 1e-10, valley_rings()
    grid, start = 2 ** np.arange(-10, 2, 0.25), 1 + 0.4j
    figure, (ground, progress) = panels(1, 1.2)
    frame(ground, "β₁", "β₂", xlim=(-0.6, 1.3), ylim=(-0.6, 1.3), aspect="equal")
    star(ground)
    frame(progress, "steps", "loss / starting loss", xlim=(0, steps), yscale="log")
    progress.set_ylim(floor, 10)
    valley = moving(ground, "-", PALE, linewidth=1.1)
    lines = {
        rule: (
            moving(ground, f"{mark}{dash}", color, markersize=3, linewidth=1.1, label=name),
            moving(progress, dash, color),
        )
        for rule, name, mark, dash, color in [
            ("plain", "gradient descent", "s", "--", RED),
            ("adagrad", "Adagrad", "o", "-", BLUE),
        ]
    }
    legend_below(figure)

    def draw(angle: int, steepness: int) -> Reading:
        turn, ends = np.exp(1j * np.radians(angle)), {}
        axes = np.array([[turn.real, turn.imag], [-turn.imag, turn.real]])
        loss = losses.LeastSquares(np.sqrt([[1], [steepness]]) * axes, [0, 0])
        turned = turn * (rings.real + 1j * rings.imag / np.sqrt(steepness))
        move(valley, turned.real, turned.imag)
        for rule, (path, curve) in lines.items():
            first = [(turn * start).real, (turn * start).imag]
            history = optimize.sgd(loss, first, grid, steps, batch_size=2, rule=rule).history
            best = np.maximum(loss.value(history.beta[-1]), floor / 2 * loss.value(first)).argmin()
            values = loss.value(history.beta[:, best])
            share = np.maximum(values / values[0], floor)
            move(path, *history.beta[:, best].T)
            move(curve, history.step, share)
            ends[rule] = share[-1]
        adagrad = f"{ends['adagrad']:.1e}" if ends["adagrad"] > floor else f"below {floor:.0e}"
        return Reading(
            f"Loss ratio with the best step size: gradient descent {ends['plain']:.1e}, "
            f"Adagrad {adagrad}",
            solved=steepness >= 100 and ends["adagrad"] >= ends["plain"] / 3,
        )

    return Lab(
        figure,
        draw,
        goal="At angle 0, check that Adagrad does not care about M. Then, with M at least 100, "
        "turn the valley until Adagrad's lead is less than a factor of 3.",
        lesson="Gradient descent never noticed the turn. Adagrad can stretch the axes but cannot "
        "turn them, and in a diagonal valley both coordinates see the same steep walls.",
        alt="Left: two paths in a narrow valley that can be turned. Right: their losses. With the "
        "valley along an axis, Adagrad is quicker by many orders of magnitude.",
        angle=slider("angle of the valley", range(0, 91, 5), start=0, form="{}°"),
        steepness=slider("curvature M across", [3, 10, 30, 100, 300, 1000], start=100),
    )


def responses(gradients: Array, directions: Mapping[str, Array], alt: str) -> Picture:
    """What each rule makes of one stream of gradients."""
    figure, (left, right) = panels(1, 1.6, height=310)
    steps = np.arange(len(gradients)) + 1
    left.plot(steps, gradients, color=GREY)
    frame(left, "steps", "gradient fed in", xscale="log", yscale="log")
    right.axhline(1, color=PALE, linewidth=1)
    curves(right, steps, directions)
    frame(right, "steps", "length of step / η", xscale="log", yscale="log")
    legend_below(figure)
    return Picture(figure, alt)


def first_repairs(gradients: Array, directions: Mapping[str, Array]) -> Picture:
    return responses(
        gradients,
        directions,
        "The gradient drops a hundredfold at step 100. Adagrad's steps shrink and never recover. "
        "Adadelta's are tiny and creep upwards. RMSProp's start at 10, dip, and return to 1.",
    )


def corrections(gradients: Array, directions: Mapping[str, Array]) -> Picture:
    return responses(
        gradients,
        directions,
        "Without the correction Adam's early steps are up to 6.6 times too long. With it they are "
        "exactly 1, until the gradient drops. Then both stay far too short for thousands of steps.",
    )


def _rates(rule: str, loss: losses.Logistic, steps: int) -> Array:
    """What multiplies each pixel's gradient (for Adam, its mean) at each step, with the usual η."""
    usual = {"adagrad": 0.01, "adadelta": 1.0, "rmsprop": 0.01, "adam": 0.001}[rule]
    read: dict[str, Callable[[rules.Memory], Array]] = {
        "adagrad": lambda m: m["squares"] ** -0.5,
        "adadelta": lambda m: np.sqrt((m["moves"] + 1e-6) / (m["squares"] + 1e-6)),
        "rmsprop": lambda m: m["squares"] ** -0.5,
        "adam": lambda m: (m["squares"] / (1 - 0.999 ** m["t"])) ** -0.5,
    }
    stream = optimize.sampling.batches(
        optimize.sampling.shuffled, np.random.default_rng(0), (), loss.terms, 8
    )
    beta, memory, rates = np.zeros(SIDE**2), defaultdict[str, float](float), []
    with np.errstate(divide="ignore"):
        for rows in islice(stream, steps):
            beta -= usual * rules.RULES[rule](loss.batch_gradient(beta, rows), memory)
            rates.append(np.where(memory["squares"] > 0, usual * read[rule](memory), np.nan))
    return np.array(rates)


def rates_lab() -> Lab:
    digits, steps = data.mnist_sample(7, 9), 500
    loss, inked = losses.Logistic(digits.X_train, digits.y_train), (digits.X_train > 0).mean(axis=0)
    rates = {NAMES[r]: _rates(r, loss, steps) for r in ("adagrad", "adadelta", "rmsprop", "adam")}
    busy, rare = inked.argmax(), abs(inked - 0.005).argmin()

    figure, (left, right) = panels(1, 1.15)
    image = _pixel_map(left, np.ones(SIDE**2), 1e-3, 100, "")
    image.set_animated(True)
    frame(right, "steps", "rate", xlim=(0, steps), yscale="log", ylim=(1e-3, 1e3))
    pixels = [(busy, "o", "-", BLUE, "busiest pixel"), (rare, "s", "--", RED, "a rare pixel")]
    lines = []
    for pixel, mark, dash, color, name in pixels:
        spot = moving(left, mark, color, markersize=8, markeredgecolor="white", zorder=5)
        move(spot, pixel % SIDE, pixel // SIDE)
        lines.append(moving(right, mark + dash, color, markevery=[-1], label=name))
    legend_below(figure)

    def draw(step: int, rule: str) -> Reading:
        now = rates[rule][step - 1]
        image.set_data(now.reshape(SIDE, SIDE))
        for line, pixel in zip(lines, (busy, rare), strict=True):
            move(line, np.arange(step) + 1, rates[rule][:step, pixel])
        ratio = now[rare] / now[busy]
        compared = f"{ratio:,.0f} times the busiest one's" if ratio > 0 else "not set: no ink yet"
        return Reading(
            f"{np.isfinite(now).sum()} pixels have had a gradient. The rare pixel's rate is "
            f"{compared}",
            solved=step >= 400 and now[busy] > rates[rule][99, busy],
        )

    return Lab(
        figure,
        draw,
        goal="Adagrad's rates can only fall. Find a rule under which the busiest pixel's rate is "
        "higher at the end of the run than it was at step 100.",
        lesson="As the fit improves the gradients shrink, and a rule that forgets speeds up again. "
        "Adagrad brings a decaying schedule with it; the others need one from you.",
        alt="Left: each pixel's rate as an image, lowest in the centre and highest at the rim of "
        "the digits. Right: the rates of a busy pixel and of a rare one over time.",
        step=slider("steps", [1, 2, 3, 5, 10, 20, 30, *range(50, steps + 1, 25)], start=250),
        rule=buttons("rule", rates),
    )


def race(results: Mapping[str, Mapping[str, Result]]) -> Picture:
    figure, row = panels(*[1] * len(results), height=320)
    for axes, (title, by_rule) in zip(row, results.items(), strict=True):
        for place, result in enumerate(by_rule.values()):
            seeds = (result.losses, np.full(len(result.losses), place))
            axes.plot(*seeds, "|", color=BLUE, markersize=11, label="one seed")
            axes.plot(np.median(result.losses), place, "D", color=RED, label="median")
            axes.text(0.8, place, f"η = {result.step_size:.2g}", ha="right", va="center", size=11)
        frame(axes, f"loss after {EPOCHS} epochs", "", title=title, xscale="log", xlim=(0.04, 0.8))
        axes.set_xticks([0.05, 0.1, 0.2, 0.4], ["0.05", "0.1", "0.2", "0.4"])
        axes.set_yticks(range(len(by_rule)), [NAMES[rule] for rule in by_rule])
        axes.set_ylim(len(by_rule) - 0.5, -0.5)
        axes.label_outer()
    legend_below(figure)
    return Picture(
        figure,
        "Final training loss of six tuned rules. On the plain pixels and with mixed units, Adam "
        "and Adagrad are clearly ahead of plain SGD. After a rotation all six are close.",
    )


def three_readings() -> losses.LeastSquares:
    """The mean of (β − y)² for y = −8, 1 and 1. Its minimiser is −2."""
    return losses.LeastSquares(np.ones((3, 1)), [-8, 1, 1])


def median_lab() -> Lab:
    loss, steps, sizes = three_readings(), 1500, [0.003, 0.01, 0.03]
    decays = [0, 0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99, 0.999]
    paths = {
        decay: optimize.sgd(
            loss,
            [-2],
            sizes,
            steps=steps,
            sampling="in order",
            rule=partial(rules.adam, inertia=0, decay=decay),
            checkpoints=steps // 3,
        ).history.beta[..., 0]
        for decay in decays
    }
    figure, (axes,) = panels(1, height=320)
    frame(axes, "steps", "β", xlim=(0, steps), ylim=(-2.6, 1.4))
    axes.axhline(-2, label="the minimiser, their mean", **DASHED)
    axes.axhline(1, color=RED, linestyle=":", label="their median")
    curve = moving(axes, "-", BLUE, label="Adam")
    legend_below(figure)

    def draw(decay: float, step_size: float) -> Reading:
        path = paths[decay][:, sizes.index(step_size)]
        move(curve, 3 * np.arange(len(path)), path)
        return Reading(
            f"Started at the minimiser, with loss {loss.value([-2]):.1f}. Ends at β = "
            f"{path[-1]:.2f}, with loss {loss.value(path[-1:]):.1f}",
            solved=abs(path[-1] + 2) <= 0.05,
        )

    return Lab(
        figure,
        draw,
        goal="Make Adam stay within 0.05 of where it started. Does a shorter step cure it, or only "
        "delay it?",
        lesson="The memory must be much longer than the gap between large gradients. Here that is "
        "three steps. With an outlier once in 10,000 steps, even 0.999 would be too short.",
        alt="Adam starts at the minimiser, minus 2, and with a short memory walks steadily away "
        "from it towards the median of the data, 1.",
        decay=slider("decay ρ", decays, start=0.1),
        step_size=slider("step size η", sizes, start=0.01),
    )


def drifts(steps: ArrayLike, paths: Mapping[str, ArrayLike], bound: ArrayLike) -> Picture:
    figure, (axes,) = panels(1, height=310)
    curves(axes, steps, paths)
    theory(axes, steps, bound, "the theorem's least drift")
    frame(axes, "steps", "β / η   (up is uphill)")
    legend_below(figure)
    return Picture(
        figure,
        "With a short memory Adam climbs steadily, faster than the theorem's line. With the "
        "default memory, and with the running maximum, it goes downhill.",
    )
