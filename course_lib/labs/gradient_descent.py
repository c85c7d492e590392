"""Figures for lesson 01."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from course_lib import data, losses, optimize
from course_lib.display import Lab, Picture, Reading
from course_lib.display.colors import BLUE, GREY, INK, RED
from course_lib.display.controls import evenly, slider
from course_lib.display.marks import contours, curves, frame, move, moving, star, theory
from course_lib.display.style import legend_below, panels
from course_lib.inputs import Array
from course_lib.labs.shared.digits import first_digits, weight_image

__all__ = ["first_digits"]  # the lesson takes it from here


def compass_lab() -> Lab:
    bowl, here = losses.Quadratic([2, 6]), np.array([2.0, 1.0])
    height, gradient = bowl.value(here), bowl.gradient(here)
    distances = np.linspace(0, 1.5, 40)

    figure, (ground, section) = panels(1.25, 1)
    contours(
        ground, bowl.value, (-1.4, 3.8), (-1.2, 2.7), levels=[0.25, 1, 2.5, 4.5, 7, 10, 14, 19]
    )
    star(ground)
    ground.plot(*here, "o", color=INK, label="you")
    frame(section, "distance walked", "loss", xlim=(0, 1.5), ylim=(0, 16))
    section.axhline(float(height), color=GREY, linewidth=0.8)
    ray = moving(ground, "-", BLUE, linewidth=3, label="your walk")
    profile = moving(section, "-", BLUE, linewidth=3)
    tangent = moving(section, "--", RED, label="slope at the start")
    legend_below(figure)

    def draw(heading: float) -> Reading:
        direction = np.array([np.cos(np.radians(heading)), np.sin(np.radians(heading))])
        walk, slope = here + distances[:, None] * direction, gradient @ direction
        move(ray, *walk.T)
        move(profile, distances, bowl.value(walk))
        move(tangent, distances, height + slope * distances)
        return Reading(
            f"Direction v = ({direction[0]:.2f}, {direction[1]:.2f}): slope {slope:+.2f}",
            solved=slope <= -0.999 * np.linalg.norm(gradient),
        )

    return Lab(
        figure,
        draw,
        goal="Turn until the slope at the start is as negative as it can be.",
        lesson="The steepest way leaves the contour at a right angle, and it misses the minimum.",
        alt="Left: elliptical contours of the bowl, with a straight walk from the point (2, 1). "
        "Right: the loss along that walk, and its tangent at the start.",
        heading=slider("heading", range(0, 361, 2), start=150, form="{}°"),
    )


def slopes_by_heading(degrees: Array, measured: Mapping[str, Array], predicted: Array) -> Picture:
    figure, (axes,) = panels(1, height=340)
    curves(axes, degrees, measured)
    theory(axes, degrees, predicted, "⟨∇L, v⟩")
    frame(axes, "heading of v, in degrees", "measured slope", xticks=range(0, 361, 45))
    legend_below(figure)
    return Picture(
        figure,
        "Measured slopes against heading form waves. As the step shrinks they settle onto the "
        "predicted cosine, whose lowest point is near 236 degrees.",
    )


def crease_walks() -> Picture:
    crease, here = losses.Crease(), np.ones(2)
    distances = np.linspace(0, 0.8, 30)
    figure, (ground, section) = panels(1, 1, height=350)
    contours(ground, crease.value, (-0.5, 1.9), (-0.3, 1.7), levels=np.arange(0.5, 7, 0.5))
    star(ground)
    for label, heading in {
        "along the crease": -here,
        "along −(3, −1)": -crease.gradient(here),
    }.items():
        walk = here + distances[:, None] * heading / np.linalg.norm(heading)
        ground.plot(*walk.T, label=label)
        section.plot(distances, crease.value(walk))
    frame(section, "distance walked", "loss")
    legend_below(figure)
    return Picture(
        figure,
        "Diamond-shaped contours with a crease along the diagonal. From (1, 1) the loss falls "
        "along the crease, but rises along the negative of the reported gradient.",
    )


def line_fit_lab() -> Lab:
    rng = np.random.default_rng(1)
    x = rng.uniform(-1, 2, 30)
    X, y = np.column_stack([np.ones(30), x]), 1 + 2 * x + 0.6 * rng.standard_normal(30)
    loss, best = losses.LeastSquares(X, y), np.linalg.lstsq(X, y)[0]
    least, ends = loss.value(best), np.array([-1.2, 2.2])

    figure, (picture, ground) = panels(1.2, 1)
    picture.plot(x, y, "o", color=GREY, markersize=5, label="data")
    frame(picture, "x", "y", xlim=ends, ylim=(-3, 7))
    contours(ground, loss.value, (-2, 4.5), (-1.5, 4.5), levels=least + np.arange(0.5, 7, 0.6) ** 2)
    frame(ground, "intercept β₁", "slope β₂")
    star(ground, best)
    fitted = moving(picture, "-", BLUE, linewidth=3, label="the line now")
    path = moving(ground, "o-", RED, markersize=5, linewidth=1.5, label="path of β")
    legend_below(figure)

    def draw(steps: int, step_size: float) -> Reading:
        run = optimize.gradient_descent(loss, [3, -1], step_size, steps)
        move(path, *run.history.beta.T)
        move(fitted, ends, run.solution[0] + run.solution[1] * ends)
        now = run.history.loss[-1]
        return Reading(
            f"After {steps} steps the loss is {now:.3g}; the least possible is {least:.3g}"
            + (". Diverging!" if run.status == "diverged" else ""),
            solved=steps <= 8 and now <= 1.01 * least,
        )

    return Lab(
        figure,
        draw,
        goal="Get within 1% of the least possible loss in at most 8 steps.",
        lesson="Only a narrow range of step sizes is this quick. Lesson 02 explains why.",
        alt="Left: thirty points and a line that turns to fit them. Right: the same line as a "
        "point moving across the contours of the loss towards the minimum.",
        steps=slider("steps T", range(41), start=8),
        step_size=slider("step size η", evenly(0.02, 0.9, 0.02), start=0.06),
    )


def gradient_check(spacings: Array, errors: Mapping[str, Sequence[float]]) -> Picture:
    figure, (axes,) = panels(1, height=340)
    curves(axes, spacings, errors, marker="o", markersize=4)
    frame(axes, "ε", "relative error", xscale="log", yscale="log")
    legend_below(figure)
    return Picture(
        figure,
        "Relative error against ε on log axes. Both right gradients dip below one part in a "
        "billion at some ε; the error of the wrong gradient stays flat near one half.",
    )


def costs(by_rows: Mapping[int, ArrayLike], by_columns: Mapping[int, ArrayLike]) -> Picture:
    """Each mapping takes a size to the seconds for the closed form and for one gradient."""
    figure, both = panels(1, 1, height=350)
    both[0].sharey(both[1])
    for axes, times, label in zip(
        both, (by_rows, by_columns), ("examples n", "features d"), strict=True
    ):
        closed, step = 1000 * np.array(list(times.values())).T
        curves(axes, list(times), {"closed form": closed, "one gradient": step}, marker="o")
        frame(axes, label, "milliseconds", xscale="log", yscale="log")
        axes.set_xticks(list(times), [f"{size:,}" for size in times])
        for index, align in ((0, "left"), (-1, "right")):
            axes.text(
                list(times)[index],
                np.sqrt(closed[index] * step[index]),
                f"×{closed[index] / step[index]:.0f}",
                ha=align,
                va="center",
            )
    legend_below(figure)
    return Picture(
        figure,
        "Measured times on log axes. As n grows, the closed form and one gradient slow down "
        "together. As d grows, the closed form pulls away.",
    )


def digits_lab() -> Lab:
    digits = data.mnist_sample(7, 9)
    train = losses.Logistic(digits.X_train, digits.y_train)
    test = losses.Logistic(digits.X_test, digits.y_test)
    history = optimize.gradient_descent(train, np.zeros(784), 0.5, 5000).history
    stops = np.unique(np.geomspace(1, 5000, 120).round().astype(int))
    betas = history.beta[stops]
    train_losses, test_losses = history.loss[stops], test.value(betas)
    train_errors = np.sum(train.predict(betas, digits.X_train) != digits.y_train, axis=1)
    test_errors = np.sum(train.predict(betas, digits.X_test) != digits.y_test, axis=1)

    figure, (left, right) = panels(1, 1.8)
    paint = weight_image(left, "weights: red says 7, blue says 9", animated=True)
    frame(right, "steps", "logistic loss", xscale="log", yscale="log")
    right.set(xlim=(1, 5500), ylim=(0.008, 2))
    training_curve = moving(right, "-", BLUE, label="training loss")
    test_curve = moving(right, "--", RED, label="test loss")
    legend_below(figure)

    def draw(steps: int) -> Reading:
        now = int(stops.searchsorted(steps))
        paint(betas[now])
        move(training_curve, stops[: now + 1], train_losses[: now + 1])
        move(test_curve, stops[: now + 1], test_losses[: now + 1])
        return Reading(
            f"Step {steps:,}: {train_errors[now]} of 800 training and {test_errors[now]} of 200 "
            f"test digits wrong, ‖β‖ = {np.linalg.norm(betas[now]):.1f}",
            solved=train_errors[now] == 0,
        )

    return Lab(
        figure,
        draw,
        goal="Go on until not one training digit is wrong. Watch the test digits as you do.",
        lesson="Perfect on the training set, and no better on new digits than near step 100. "
        "The weights have turned from a picture into speckle.",
        alt="Left: the weights as an image. Right: the training and test losses so far. Both "
        "wobble for ten steps and then fall; after about 100 steps only the training loss does.",
        steps=slider("steps T", stops, start=700, form="{:,}"),
    )


def stretched(factors: Array, series: Mapping[str, Array]) -> Picture:
    figure, (axes,) = panels(1, height=320)
    curves(axes, factors, series)
    frame(axes, "stretch factor a", "loss at aβ", yscale="log")
    legend_below(figure)
    return Picture(
        figure,
        "Loss against the stretch factor. With the true labels it falls without end. With one "
        "contradiction it reaches a lowest point and climbs again.",
    )
