"""Figures for lesson 12."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, get_args

import numpy as np
from scipy.linalg.blas import sger
from scipy.special import ndtr

from course_lib import data, stopping
from course_lib.display import Lab, Picture, Reading
from course_lib.display.colors import BLUE, GREEN, GREY, INK, ORANGE, PALE, PURPLE, RED
from course_lib.display.controls import buttons, slider
from course_lib.display.marks import frame, move, moving, theory
from course_lib.display.style import legend_below, panels
from course_lib.inputs import Array
from course_lib.labs.shared import trials
from course_lib.labs.shared.digits import accuracy_on_test_set, weight_image
from course_lib.stopping.algorithm import LossName

MARKERS = [("*", BLUE), ("P", GREEN), ("o", RED), ("s", PURPLE), ("D", ORANGE)]
FLIPPED = (0, 0.1, 0.2, 0.25, 0.3, 0.35, 0.4)
LONG_RUN = np.geomspace(10, 50_000, 28).round().astype(int)


def figure_3(results: Mapping[str, Mapping[str, Any]], note: str = "") -> Picture:
    """One panel for each result of `trials.five_tests`."""
    figure, row = panels(*[1] * len(results))
    for axes, (title, result) in zip(row, results.items(), strict=True):
        axes.plot(trials.CHECKPOINTS, np.transpose(result["curves"]), "-", color=PALE, lw=1)
        for rule, (shape, color) in zip(trials.FIVE_TESTS, MARKERS, strict=True):
            stops = result[rule]["updates"][:10], result[rule]["accuracy"][:10]
            size, layer = (11, 4) if rule == "margin" else (6.5, 3)
            axes.plot(*stops, shape, color=color, ms=size, zorder=layer, mew=0, label=rule)
        frame(axes, "updates", "test accuracy", title=f"{title}{note}", xscale="log", ylim=(0.6, 1))
        axes.label_outer()
    legend_below(figure, columns=5)
    return Picture(
        figure,
        f"Ten runs of SGD for each of: {', '.join(results)}. Accuracy climbs steeply and then "
        "slowly. The validation set of 8 stops first and lowest, the margin test at the knee, "
        "and the validation set of 128 last and highest.",
    )


def stored_figure_3(loss: LossName) -> Picture:
    results = {name: entry[loss] for name, entry in trials.stored()["poster"].items()}
    return figure_3(results, note=f", {loss} (stored)")


def stopping_times(live: Mapping[str, Mapping[str, trials.Measurements]]) -> Picture:
    """T₀ against T: `live` by loss and then by rule, beside the stored runs."""
    stored = {f"{name} (stored)": entry for name, entry in trials.stored()["poster"].items()}
    figure, row = panels(1, 1, 1, height=330)
    for axes, (title, results) in zip(
        row, {"your digits (live)": live, **stored}.items(), strict=True
    ):
        for loss, color in zip(stopping.PULLS, (BLUE, RED), strict=True):
            for rule, symbol, dash in [("margin", "T₀", "-"), ("fresh", "T", ":")]:
                updates = results[loss][rule]["updates"]
                axes.ecdf(updates, color=color, linestyle=dash, label=f"{symbol}, {loss}")
        frame(axes, "updates", "share of runs stopped", title=title, xlim=(0, 280))
        axes.label_outer()
    legend_below(figure)
    return Picture(
        figure,
        "The share of runs that have stopped, against updates, on three data sets. The curves for "
        "the two tests nearly coincide. Hinge loss stops in under half the time of logistic.",
    )


def pair_lab() -> Lab:
    halves = [data.mnist_sample(digit, digit + 1) for digit in range(0, 10, 2)]
    train = [pair.X_train[label::2] for pair in halves for label in (0, 1)]
    test = [pair.X_test[label::2] for pair in halves for label in (0, 1)]
    figure, (left, right) = panels(1, 1.9)
    paint = weight_image(left, "red says first, blue says second", animated=True)
    frame(right, "updates", "test accuracy", xlim=(0, 260), ylim=(0.7, 1.01))
    stops = moving(right, "*", BLUE, markersize=12, label="the margin test, ten runs")
    level = moving(right, "--", INK, linewidth=1.5, label="direction between the class means")
    legend_below(figure)

    @cache
    def results(first: int, second: int, loss: LossName) -> tuple[Array, Array, Array, float]:
        X, X_test = (np.vstack([part[first], part[second]]) for part in (train, test))
        y, y_test = (np.repeat([0, 1], len(rows) // 2) for rows in (X, X_test))
        models = [stopping.fit(X, y, loss, bare=True, seed=seed) for seed in range(10)]
        accuracies = np.array([np.mean(model.predict(X_test) == y_test) for model in models])
        scores = (X_test - X.mean(axis=0)) @ ((2 * y - 1) @ X)
        updates = np.array([model.updates for model in models])
        return models[0].theta, updates, accuracies, float(np.mean((scores > 0) == y_test))

    def draw(first: int, second: int, loss: LossName) -> Reading:
        if first == second:
            paint(np.zeros(784))
            move(stops, [], [])
            move(level, [], [])
            return Reading(f"Both digits are {first}: choose two different ones", solved=False)
        theta, updates, accuracies, by_means = results(first, second, loss)
        paint(theta)
        move(stops, updates, np.maximum(accuracies, 0.705))
        move(level, [0, 260], [by_means] * 2)
        return Reading(
            f"{first} v {second}: {accuracies.mean():.1%} after {updates.mean():.0f} updates. "
            f"The class means give {by_means:.1%}",
            solved=loss == "logistic" and accuracies.mean() < 0.9,
        )

    return Lab(
        figure,
        draw,
        goal="With logistic loss, find a pair that holds the test below 90%. On the way, watch "
        "the stars and the dashed line.",
        lesson="Hard pairs take longer, with no change of settings. And on easy and hard pairs "
        "alike, the test ends near the dashed line.",
        alt="Left: the weights at the stop, as an image. Right: the accuracy and length of ten "
        "runs, close to a line that marks the accuracy of the class-mean direction.",
        first=slider("first digit", range(10), start=0),
        second=slider("second digit", range(10), start=6),
        loss=buttons("loss", stopping.PULLS),
    )


def by_correlation(correlations: Array, measured: Mapping[str, Iterable[float]]) -> Picture:
    figure, (axes,) = panels(1, height=330)
    for (label, shares), shape in zip(measured.items(), "os^", strict=False):
        axes.plot(correlations, list(shares), shape, markersize=7, label=label)
    fine = np.linspace(0, correlations.max(), 100)
    theory(axes, fine, ndtr(1 / np.sqrt(1 - fine**2)), "the proposition's best")
    axes.axhline(ndtr(1), color=GREY, linestyle=":", linewidth=1.5, label="the direction μ")
    frame(axes, "correlation between two features", "accuracy", ylim=(0.75, 1.01))
    legend_below(figure, columns=5)
    return Picture(
        figure,
        "As the correlation grows, the best accuracy rises from 84% to nearly 100%, and the "
        "proposition's direction attains it. The margin test stays near 84%, the accuracy of μ.",
    )


def whitening_lab() -> Lab:
    digits = data.mnist_sample(7, 9)
    centre = digits.X_train.mean(axis=0)
    train, test = (
        (2 * y[:, None] - 1) * (X - centre)
        for X, y in [(digits.X_train, digits.y_train), (digits.X_test, digits.y_test)]
    )
    variances, axes_of_noise = np.linalg.eigh(np.cov(train.T, bias=True))
    ridges = np.geomspace(1e3, 1e-4, 15)
    scaled = train.mean(axis=0) @ axes_of_noise / (variances + ridges[:, None] * variances.mean())
    thetas = scaled @ axes_of_noise.T
    on_train, on_test = (np.mean(thetas @ xi.T > 0, axis=1) for xi in (train, test))

    figure, (left, right) = panels(1, 1.9)
    paint = weight_image(left, "(Σ + λI)⁻¹μ", animated=True)
    frame(right, "λ, in mean pixel variances", "accuracy", xscale="log", xlim=(2e3, 5e-5))
    right.set_ylim(0.86, 1.005)
    right.plot(ridges, on_train, "s--", color=RED, label="training")
    right.plot(ridges, on_test, "o-", color=BLUE, label="test")
    cursor = moving(right, "-", INK, linewidth=1.2, label="your λ")
    legend_below(figure)

    def draw(ridge: float) -> Reading:
        position = ridges.tolist().index(ridge)
        paint(thetas[position])
        move(cursor, [ridge] * 2, [0, 1.005])
        return Reading(
            f"λ = {ridges[position]:.3g}: training accuracy {on_train[position]:.1%}, "
            f"test accuracy {on_test[position]:.1%}",
            solved=on_test[position] >= on_test[0] + 0.0199,
        )

    return Lab(
        figure,
        draw,
        goal="At the slider's left end θ is μ. Beat its test accuracy by two points, and go on.",
        lesson="The broad strokes give way to fine ones, as directions in which handwriting varies "
        "anyway are played down. Go too far, and θ trusts pixels that were quiet only by chance.",
        alt="Left: weights that sharpen from broad strokes to speckle as λ falls. Right: training "
        "accuracy rises to nearly 100%, while test accuracy rises and then falls.",
        ridge=slider("λ", ridges, start=100, form="{:.3g}"),
    )


def shrinking_mean(shares: Array, measured: Mapping[str, Iterable[float]]) -> Picture:
    figure, (axes,) = panels(1, height=320)
    for (label, lengths), shape in zip(measured.items(), "os", strict=True):
        axes.plot(shares, list(lengths), shape, markersize=7, label=label)
    theory(axes, shares, 1 - 2 * shares, "1 − 2q")
    axes.axhline(0, color=INK, linewidth=0.6)
    frame(axes, "share of labels flipped, q", "what is left of μ")
    legend_below(figure)
    return Picture(
        figure,
        "The component of the mean folded sample along μ. Under random flips it follows the line "
        "1 − 2q. Under an adversary's flips it falls faster, and is negative well before q is 1/2.",
    )


def corrupted_runs(
    digits: data.Dataset, runs: int = 4, seed: int = 0
) -> tuple[Array, Array, Array]:
    """Long runs of SGD on flipped labels, and runs on the same labels that the test stops.

    Returns accuracy at `LONG_RUN`, and the test's updates and accuracy, by loss, share and run.
    """
    rng, X = np.random.default_rng(seed), digits.X_train
    flips = rng.random((runs, len(X))) < np.reshape(FLIPPED, (-1, 1, 1))
    labels = (digits.y_train ^ flips).reshape(-1, len(X))
    models = [
        stopping.fit(X, y, loss, bare=True, seed=rng) for loss in get_args(LossName) for y in labels
    ]
    stops = np.array([(model.updates, accuracy_on_test_set(model, digits)) for model in models])

    # All the long runs go in lockstep, with one centre, one step size and one order of examples.
    centred = (X - X.mean(axis=0)).astype(np.float32)
    signs, step_size = np.tile(2.0 * labels.T - 1, 2), models[0].step_size
    logistic, hinge = stopping.PULLS.values()
    thetas, curves = np.zeros((len(models), X.shape[1]), np.float32, order="F"), []
    for updates in np.diff(LONG_RUN, prepend=0):
        for row in rng.integers(len(X), size=updates):
            pulls = signs[row] * thetas.dot(centred[row])
            pulls[: len(labels)], pulls[len(labels) :] = (
                logistic(pulls[: len(labels)]),
                hinge(pulls[len(labels) :]),
            )
            thetas = sger(step_size, signs[row] * pulls, centred[row], a=thetas, overwrite_a=True)
        said_one = thetas @ (digits.X_test - X.mean(axis=0)).T > 0
        curves.append(np.mean(said_one == digits.y_test, axis=1))
    shape = (2, len(FLIPPED), runs)
    stopped_after, stopped_with = stops.T.reshape(2, *shape)
    return np.transpose(curves).reshape(*shape, -1), stopped_after, stopped_with


def corruption_lab() -> Lab:
    curves, updates, accuracies = corrupted_runs(data.mnist_sample(7, 9))
    figure, (axes,) = panels(1)
    frame(axes, "updates", "accuracy on true labels", xscale="log", xlim=(10, 5e4), ylim=(0.5, 1))
    runs = [moving(axes, "-", GREY, linewidth=1.2) for _ in range(curves.shape[2])]
    runs[0].set_label("SGD left to run")
    stops = moving(axes, "*", BLUE, markersize=14, label="stopped by the margin test")
    legend_below(figure)

    def draw(flipped: float, loss: LossName) -> Reading:
        case = get_args(LossName).index(loss), FLIPPED.index(flipped)
        for line, curve in zip(runs, curves[case], strict=True):
            move(line, LONG_RUN, curve)
        move(stops, updates[case], accuracies[case])
        stopped, mean_curve = accuracies[case].mean(), curves[case].mean(axis=0)
        return Reading(
            f"The test stops at {stopped:.1%}. Left to run, SGD peaks at {mean_curve.max():.1%} "
            f"and ends at {mean_curve[-1]:.1%}",
            solved=stopped >= mean_curve[-1] + 0.05,
        )

    return Lab(
        figure,
        draw,
        goal="Flip enough labels that stopping beats 50,000 updates by five points.",
        lesson="The worse the labels, the more a long run has to memorise and the further it "
        "falls. The test stops short of the peak, but on the safe side of it.",
        alt="Test accuracy along four long runs, and stars for four stopped runs. With "
        "flipped labels the runs rise to a peak and then fall below the stars.",
        flipped=slider("labels flipped", FLIPPED, start=0.2, form="{:.0%}"),
        loss=buttons("loss", stopping.PULLS),
    )
