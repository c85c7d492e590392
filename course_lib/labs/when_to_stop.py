"""Figures for lesson 10."""

from collections.abc import Mapping
from itertools import islice
from typing import get_args

import numpy as np
from matplotlib.axes import Axes
from scipy.special import expit

from course_lib import data, losses, stopping
from course_lib.display import Lab, Picture, Reading
from course_lib.display.colors import BLUE, GREEN, GREY, INK, PALE, RED
from course_lib.display.controls import buttons, evenly, slider
from course_lib.display.marks import band, contours, curves, frame, move, moving, star, theory
from course_lib.display.style import legend_below, panels
from course_lib.inputs import Array, Seed
from course_lib.labs.shared.digits import (
    accuracy_on_test_set,
    gallery,
    training_panels,
    weight_image,
)
from course_lib.stopping.algorithm import LossName

CHECKPOINTS = np.unique(np.geomspace(3, 50_000, 30).round().astype(int))


def endless_sgd(digits: data.Dataset, flipped: float, runs: int = 5, seed: Seed = 0) -> Array:
    """Test accuracy at each of `CHECKPOINTS`, per run, with a share of training labels flipped."""
    rng = np.random.default_rng(seed)
    centre = digits.X_train.mean(axis=0)
    centred, unseen = digits.X_train - centre, digits.X_test - centre
    wrong = rng.random((runs, len(centred))) < flipped
    signs = np.where(wrong, -1, 1) * (2 * digits.y_train - 1)
    step_size = 0.3 / np.mean(np.sum(centred**2, axis=1))
    theta, accuracies, each_run = np.zeros((runs, len(centre))), [], np.arange(runs)
    for updates in np.diff(CHECKPOINTS, prepend=0):
        for rows in rng.integers(len(centred), size=(updates, runs)):
            x, sign = centred[rows], signs[each_run, rows]
            theta += (step_size * sign * expit(-sign * np.vecdot(x, theta)))[:, None] * x
        accuracies.append(np.mean((theta @ unseen.T > 0) == digits.y_test, axis=1))
    return np.array(accuracies).T


def learning_curves(accuracies: Mapping[str, Array]) -> Picture:
    figure, (axes,) = panels(1, height=340)
    for label, runs in accuracies.items():
        band(axes, CHECKPOINTS, runs, label)
    frame(axes, "updates", "test accuracy", xscale="log", ylim=(0.5, 1))
    legend_below(figure)
    return Picture(
        figure,
        "Test accuracy against updates on a log axis. With true labels it climbs for a few "
        "hundred updates and then barely moves. With flipped labels it peaks and then falls.",
    )


def _plane(axes: Axes, reach: float, xlabel: str, ylabel: str) -> None:
    frame(axes, xlabel, ylabel, xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
    axes.plot(0, 0, "+", color=INK, markersize=12)


def _level_line(theta: Array, level: float) -> Array:
    """Two far points on the line ξᵀθ = level, as rows x and y; nothing when θ = 0."""
    length = np.linalg.norm(theta)
    along = np.array([-theta[1], theta[0]]) / length
    ends: Array = level * theta / length**2 + np.outer([-20, 20], along)
    return ends.T


def folding_lab() -> Lab:
    means, sigma = np.array([[0.4, 0.4], [2.4, 1.6]]), 0.45
    samples, labels = stopping.two_gaussians(240, means[0], means[1], sigma)
    figure, (raw, folded) = panels(1, 1, height=410)
    _plane(raw, 4, "ζ₁", "ζ₂")
    _plane(folded, 4, "ξ₁", "ξ₂")
    raw.set(title="as drawn", xlim=(-2, 4), ylim=(-2, 4))
    folded.set_title("recentred, then folded")
    clouds = []
    for label, (shape, color) in enumerate([("x", RED), ("o", BLUE)]):
        raw.plot(
            *samples[labels == label].T, shape, color=color, markersize=4, label=f"y = {label}"
        )
        clouds.append(moving(folded, shape, color, markersize=4, alpha=0.7))
    pivot = moving(raw, "D", INK, markersize=10, label="your centre")
    legend_below(figure)

    def draw(across: float, up: float) -> Reading:
        centre = np.array([across, up])
        move(pivot, across, up)
        for label, cloud in enumerate(clouds):
            move(cloud, *((2 * label - 1) * (samples[labels == label] - centre)).T)
        apart = np.linalg.norm(means.sum(axis=0) - 2 * centre)
        return Reading(f"The two folded means are {apart:.2f} apart", solved=apart < 0.25)

    return Lab(
        figure,
        draw,
        goal="Place the centre so that the two classes fold onto a single cloud.",
        lesson="Only the midpoint of the two means does it. The labels have gone: one Gaussian "
        "cloud is left, and a good θ points at it.",
        alt="Left: two round clouds of points and a movable centre. Right: the same points after "
        "the centre is subtracted and class 0 is reflected through the origin.",
        across=slider("centre v₁", evenly(-0.5, 3, 0.1), start=0.6),
        up=slider("centre v₂", evenly(-0.5, 3, 0.1), start=1.8),
    )


def losses_and_pulls() -> Picture:
    margins = np.linspace(-3, 4, 701)
    figure, (left, right) = panels(1, 1, height=320)
    both = {"logistic": losses.Logistic, "hinge": losses.Hinge}
    values = {
        name: loss([[1], [-1]], [1, 0]).value(margins[:, None]) for name, loss in both.items()
    }
    curves(left, margins, values)
    curves(right, margins, {name: list(map(stopping.PULLS[name], margins)) for name in both})
    frame(left, "margin u", "loss ℓ(u)")
    frame(right, "margin u", "pull −ℓ′(u)")
    legend_below(figure)
    return Picture(
        figure,
        "Left: both losses fall as the margin grows, and the hinge reaches zero at 1. Right: the "
        "logistic pull fades smoothly from 1 to 0; the hinge's drops from 1 to 0 at margin 1.",
    )


def accuracy_by_angle(degrees: Array, measured: Mapping[str, Array], predicted: Array) -> Picture:
    figure, (axes,) = panels(1, height=330)
    for (label, shares), shape in zip(measured.items(), "os", strict=True):
        axes.plot(degrees, shares, shape, markersize=5, label=label)
    theory(axes, degrees, predicted, "the proposition")
    frame(axes, "angle from μ to θ, in degrees", "accuracy", xticks=range(-90, 91, 30))
    legend_below(figure)
    return Picture(
        figure,
        "Accuracy against the angle of θ. With round noise the points lie on the predicted arch, "
        "highest at zero. With tilted noise they peak higher, well to one side.",
    )


def stein_sides(scales: Array, sides: Mapping[str, tuple[Array, Array]]) -> Picture:
    figure, row = panels(*[1] * len(sides), height=310)
    for axes, (title, (left, right)) in zip(row, sides.items(), strict=True):
        axes.plot(scales, left, "o", label="mean of Z g(Z)")
        axes.plot(scales, right, "--", color=RED, label="mean of g′(Z)")
        frame(axes, "sharpness b", "sample mean", title=title, ylim=(-0.05, 1.05))
    legend_below(figure)
    return Picture(
        figure,
        "The two sides of Stein's identity. For Gaussian samples they coincide. For coin flips "
        "one rises to 1 while the other falls to 0.",
    )


def minimiser_lab() -> Lab:
    mu, sigma = np.array([0.8, 0.6]), 0.8
    samples = mu + sigma * np.random.default_rng(0).standard_normal((200, 2))
    scales = {loss: stopping.optimal_scale(1, sigma, loss) for loss in get_args(LossName)}
    figure, (cloud, section) = panels(1, 1.3, height=400)
    _plane(cloud, 3.2, "ξ₁", "ξ₂")
    cloud.set(xlim=(-2, 5), ylim=(-2.3, 4.7))
    cloud.plot(*samples.T, ".", color=PALE)
    star(cloud, mu, label="μ")
    lengths = np.linspace(0, 4.6, 47)
    frame(section, "length of θ", "expected loss f(θ)", xlim=(0, 4.6), ylim=(0.2, 1.15))
    arrow = moving(cloud, "o-", BLUE, markevery=[1], label="θ")
    boundary = moving(cloud, "--", RED, label="ξᵀθ = 0")
    profile, here = moving(section, "-", BLUE), moving(section, "o", BLUE, markersize=10)
    legend_below(figure)

    def draw(heading: float, length: float, loss: LossName) -> Reading:
        direction = np.array([np.cos(np.radians(heading)), np.sin(np.radians(heading))])
        theta = length * direction
        value = stopping.expected_loss(theta, mu, sigma, loss)
        least = stopping.expected_loss(scales[loss] * mu, mu, sigma, loss)
        move(arrow, *np.outer(theta, [0, 1]))
        move(boundary, *_level_line(theta, 0))
        move(
            profile, lengths, stopping.expected_loss(np.outer(lengths, direction), mu, sigma, loss)
        )
        move(here, length, value)
        return Reading(
            f"Expected loss {value:.4f}, accuracy {stopping.accuracy(theta, mu, sigma):.2%}",
            solved=value <= 1.002 * least,
        )

    return Lab(
        figure,
        draw,
        goal="Make the expected loss as small as you can, for each loss. Here ‖μ‖ = 1 and σ = 0.8. "
        "Which slider changes the accuracy?",
        lesson="For both losses the best θ points straight at μ. The length matters to the loss "
        "alone: the accuracy was at its best as soon as the heading was right.",
        alt="Left: the folded cloud, θ and the boundary perpendicular to it. Right: the expected "
        "loss along the ray through θ, which dips and then rises.",
        heading=slider("heading of θ", range(-30, 111), start=80, form="{}°"),
        length=slider("length of θ", evenly(0.1, 4.5, 0.1), start=1.5),
        loss=buttons("loss", stopping.PULLS),
    )


def minimisers(cases: Mapping[str, tuple[losses.Loss, Array, Array]]) -> Picture:
    """Each case is a sample's loss, the point where descent ended, and the lemma's ρμ."""
    figure, row = panels(*[1] * len(cases), height=400)
    for axes, (title, (loss, found, predicted)) in zip(row, cases.items(), strict=True):
        levels = loss.value(found) + np.array([0.004, 0.02, 0.06, 0.15, 0.3])
        contours(axes, loss.value, (-1, 8), (-6.5, 2.5), levels, resolution=25)
        axes.axline((0, 0), tuple(predicted), color=GREEN, linewidth=1.2, label="multiples of μ")
        axes.plot(
            *found, "o", color=BLUE, markersize=13, fillstyle="none", label="found by descent"
        )
        axes.plot(*predicted, "x", color=RED, markersize=8, label="the lemma's ρμ")
        frame(axes, "θ₁", "θ₂", title=title)
        axes.label_outer()
    legend_below(figure)
    return Picture(
        figure,
        "Contours of three losses. With round noise the minimiser found by descent coincides "
        "with the lemma's point, for logistic and hinge loss. With tilted noise it is far away.",
    )


def algorithm_lab() -> Lab:
    mu, sigma, longest = np.array([0.8, 0.6]), 0.5, 80
    samples = mu + sigma * np.random.default_rng(2).standard_normal((longest, 2))
    best = stopping.accuracy(mu, mu, sigma)

    figure, (plane, trace) = panels(1, 1.25, height=410)
    _plane(plane, 3, "ξ₁", "ξ₂")
    plane.set(xlim=(-1, 3), ylim=(-1, 3))
    star(plane, mu, label="μ")
    frame(trace, "samples drawn", "margin ξᵀθ", xlim=(0, longest), ylim=(-0.4, 1.6))
    trace.axhline(1, color=GREEN, linestyle="--")
    earlier, margins = moving(plane, ".", GREY), moving(trace, ".", GREY, label="earlier samples")
    path = moving(plane, ".-", BLUE, linewidth=1.5, label="path of θ")
    boundary = moving(plane, ":", INK, linewidth=1.2, label="ξᵀθ = 0")
    stop_line = moving(plane, "--", GREEN, label="ξᵀθ = 1")
    newest = moving(plane, "D", RED, markersize=8, label="new sample")
    newest_margin = moving(trace, "D", RED, markersize=8)
    legend_below(figure, columns=6)

    def draw(drawn: int, step_size: float, loss: LossName) -> Reading:
        steps = stopping.margin_steps(samples, np.zeros(2), step_size, stopping.PULLS[loss])
        xis, thetas, met = map(np.array, zip(*islice(steps, drawn), strict=True))
        move(earlier, *xis[:-1].T)
        move(newest, *xis[-1])
        move(path, *thetas.T)
        move(boundary, *_level_line(thetas[-1], 0))
        move(stop_line, *_level_line(thetas[-1], 1))
        move(margins, np.arange(1, len(met)), met[:-1])
        move(newest_margin, len(met), min(met[-1], 1.55))
        newest_margin.set_marker("^" if met[-1] > 1.55 else "D")
        accuracy, stopped = stopping.accuracy(thetas[-1], mu, sigma), met[-1] >= 1
        return Reading(
            f"Sample {len(met)} has margin {met[-1]:.2f}: {'stop' if stopped else 'update'}. "
            f"Accuracy {accuracy:.2%}; the best possible is {best:.2%}",
            solved=loss == "logistic" and stopped and len(met) <= 30 and accuracy >= best - 0.001,
        )

    return Lab(
        figure,
        draw,
        goal="Wind back to the first sample, and step forward until the test fires. Then, with "
        "logistic loss, stop within 30 samples and within 0.1 points of the best accuracy.",
        lesson="A large α stops sooner, on the word of fewer samples. A small α averages more of "
        "them, so θ points closer to μ.",
        alt="Left: θ grows from the origin towards μ, and the line of margin 1 moves in towards "
        "the samples. Right: their margins drift upwards to 1.",
        drawn=slider("samples drawn", range(1, longest + 1), start=45),
        step_size=slider("step size α", np.geomspace(0.025, 1.6, 19), start=0.025, form="{:.2g}"),
        loss=buttons("loss", stopping.PULLS),
    )


def digits_lab() -> Lab:
    digits = data.mnist_sample(7, 9)
    figure, paint = training_panels(xscale="log", xlim=(0.8, 2000))

    def draw(relative_step: float, seed: int, loss: LossName) -> Reading:
        model = stopping.fit(
            digits.X_train, digits.y_train, loss, relative_step=relative_step, bare=True, seed=seed
        )
        paint(model)
        accuracy = accuracy_on_test_set(model, digits)
        return Reading(
            f"Stopped after {model.updates:,} updates, with test accuracy {accuracy:.1%}",
            solved=loss == "logistic" and accuracy >= 0.9 and model.updates <= 100,
        )

    return Lab(
        figure,
        draw,
        goal="With logistic loss, stop within 100 updates at 90% or better. Skill, or luck?",
        lesson="Now try the other seeds. Small steps give nearly the same answer every time; "
        "large steps are a lottery.",
        alt="Left: the weights at the stop, as an image. Right: the margin of each example, "
        "spreading upwards until one reaches 1.",
        relative_step=slider("relative step", [0.02, 0.03, 0.05, 0.1, 0.2, 0.3, 0.5, 1, 2, 3], 0.1),
        seed=slider("seed", range(20), start=0),
        loss=buttons("loss", stopping.PULLS),
    )


def weights(vectors: Mapping[str, Array]) -> Picture:
    figure, row = panels(*[1] * len(vectors), height=300)
    for axes, (label, vector) in zip(row, vectors.items(), strict=True):
        weight_image(axes, label)(vector)
    return Picture(
        figure,
        "Three weight images. The one where SGD stopped looks like the difference of the class "
        "means; the one from converged logistic regression is finer grained.",
    )


def mistakes(model: stopping.Model, digits: data.Dataset) -> Picture:
    """The test digits that `model` gets wrong, the most confident first."""
    order = np.argsort(-abs(model.scores(digits.X_test)))
    wrong = order[(model.predict(digits.X_test) != digits.y_test)[order]]
    titles = [f"{digits.names[y]} → {digits.names[1 - y]}" for y in digits.y_test[wrong]]
    alt = f"The {len(wrong)} misread test digits, each under its true and its predicted label."
    return gallery(digits.X_test[wrong], titles, alt)
