"""Figures for lesson 13."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import get_args

import numpy as np

from course_lib import data, stopping
from course_lib.display import Lab, Picture, Reading
from course_lib.display.colors import BLUE, GREEN, INK, PALE, PURPLE, RED
from course_lib.display.controls import buttons, evenly, slider
from course_lib.display.marks import frame, move, moving, theory
from course_lib.display.style import legend_below, panels
from course_lib.inputs import Array
from course_lib.labs.shared import stored, trials
from course_lib.stopping import rules
from course_lib.stopping.algorithm import LossName
from course_lib.stopping.run import LiveRun

LOOKS = np.arange(25, 701, 45)


def last_and_averaged(
    digits: data.Dataset, relative_step: float, loss: LossName, seed: int
) -> Array:
    """Test accuracy at each of `LOOKS`: a row for the latest iterate, and one for the average."""
    pairs: list[tuple[Array, Array]] = []

    def record(run: LiveRun) -> None:
        looks = set(LOOKS.tolist())
        pairs.extend((run.theta, run.solution()) for _ in run if run.updates in looks)

    rule = rules.Rule("no test", record, relative_step, averaged=True)
    X, y = digits.X_train, digits.y_train
    model = stopping.fit(X, y, loss, rule=rule, max_updates=LOOKS[-1], bare=True, seed=seed)
    scores = np.concatenate(pairs) @ (digits.X_test - model.centre).T
    accuracies: Array = np.mean((scores > 0) == digits.y_test, axis=1)
    return accuracies.reshape(-1, 2).T


def averaging_lab() -> Lab:
    digits, steps, seeds = data.mnist_sample(7, 9), (0.1, 0.25, 0.5, 1, 2, 4, 8, 16), range(6)
    results = {
        (step, loss): np.stack([last_and_averaged(digits, step, loss, s) for s in seeds], axis=1)
        for step, loss in product(steps, get_args(LossName))
    }
    figure, row = panels(1, 1, height=350)
    lines = []
    for axes, title, color in zip(row, ("latest iterate", "average"), (RED, BLUE), strict=True):
        frame(axes, "updates", "test accuracy", title=title, xlim=(0, 700), ylim=(0.75, 0.98))
        axes.label_outer()
        lines += [moving(axes, "-", color, linewidth=1.3) for _ in seeds]

    def draw(relative_step: float, loss: LossName) -> Reading:
        curves = results[relative_step, loss]
        for line, curve in zip(lines, np.concatenate(curves), strict=True):
            move(line, LOOKS, curve)
        latest, averaged = curves[..., -1].mean(axis=1)
        return Reading(
            f"After one epoch, over six runs: latest iterate {latest:.1%}, average {averaged:.1%}",
            solved=averaged >= 0.93 and averaged >= latest + 0.01,
        )

    return Lab(
        figure,
        draw,
        goal="End with an average that scores 93%, and beats the latest iterate by a point.",
        lesson="Long steps get beyond the class means, but make the iterate jump about. The "
        "average keeps the progress and cancels the jumps, over a wide range of steps.",
        alt="Test accuracy through one epoch for six runs. With long steps the latest iterate "
        "is erratic, while the average of the iterates climbs smoothly and ends higher.",
        relative_step=slider("relative step", steps, start=0.1),
        loss=buttons("loss", stopping.PULLS),
    )


def progressive(cases: Mapping[str, Array]) -> Picture:
    """Each case holds mistakes and true errors, in an array of shape (runs, 2, steps)."""
    figure, (left, right) = panels(1, 1, height=370)
    for (name, runs), color, shape in zip(cases.items(), (BLUE, RED), "os", strict=True):
        wrong, error = runs.swapaxes(0, 1)
        steps = np.arange(wrong.shape[1]).reshape(-1, 20)
        left.plot(error.mean(axis=0), color=color, linewidth=1.5, label=f"true error, {name}")
        counted = wrong.mean(axis=0)[steps].mean(axis=1)
        left.plot(steps.mean(axis=1), counted, shape, color=color, label=f"counted, {name}")
        windows = np.array([5, 10, 20, 40, 80, 160, 320])
        misses = [(wrong - error)[:, -k:].mean(axis=1) for k in windows]
        right.plot(windows, np.sqrt(np.mean(np.square(misses), axis=1)), shape, color=color)
        if color == BLUE:
            p = np.array([error[:, -k:].mean() for k in windows])
            theory(right, windows, np.sqrt(p * (1 - p) / windows), "the theorem's bound")
    frame(left, "step", "error rate", ylim=(-0.01, 0.4))
    frame(right, "window: the last k steps", "root mean square miss", xscale="log", ylim=(0, 0.3))
    legend_below(figure, columns=3)
    return Picture(
        figure,
        "Left: with new examples the counted error rate lies on the true one; with recycled "
        "examples it drops to zero while the true error stays high. Right: the miss follows the "
        "theorem's bound with new examples, and stays far above it with recycled ones.",
    )


def replay(tolerance: float, caution: float, first_check: int) -> tuple[Array, Array]:
    """The plateau rule on the stored tuning runs: its gaps and its epochs, by pair and run."""
    pairs = trials.stored()["tuning"].values()
    gain, error, gap, epochs = (
        np.array([[run[key] for run in pair["runs"]] for pair in pairs])
        for key in ("gain", "error", "gap", "epochs")
    )
    fires = (gain + caution * error <= tolerance) & (np.array(trials.CHECKS) >= first_check)
    stop = np.where(fires.any(axis=-1), fires.argmax(axis=-1), len(trials.CHECKS))[..., None]
    return np.take_along_axis(gap, stop, -1)[..., 0], np.take_along_axis(epochs, stop, -1)[..., 0]


def design_lab() -> Lab:
    figure, (axes,) = panels(1, height=360)
    frame(axes, "epochs", "points below the best", xlim=(0, 1.03), ylim=(-0.6, 4.5))
    axes.axhline(0.7, color=INK, linestyle="--", linewidth=1.2)
    marks = [
        (
            moving(axes, shape, color, markersize=4, alpha=0.4),
            moving(axes, shape, color, markersize=12, markeredgecolor=INK, zorder=3, label=name),
        )
        for name, shape, color in zip(
            trials.stored()["tuning"], "os^D", (BLUE, RED, GREEN, PURPLE), strict=True
        )
    ]
    legend_below(figure)

    def draw(caution: float, tolerance: float, first_check: int) -> Reading:
        gaps, epochs = replay(tolerance / 100, caution, first_check)
        for (runs, mean), cost, gap in zip(marks, epochs, 100 * gaps, strict=True):
            move(runs, cost, np.minimum(gap, 4.4))
            move(mean, cost.mean(), min(gap.mean(), 4.4))
        worst = 100 * gaps.mean(axis=1).max()
        return Reading(
            f"Stored runs: the worst pair is {worst:.2f} points behind, and the mean cost is "
            f"{epochs.mean():.2f} epochs",
            solved=worst <= 0.7 and epochs.mean() <= 0.5,
        )

    return Lab(
        figure,
        draw,
        goal="Bring all four large markers under the dashed line at 0.7 points, for a mean cost "
        "of at most half an epoch.",
        lesson="The easy pair still stops at once, and the hard ones are given time. Several "
        "settings do it, which is a good sign: the rule is not balanced on a knife edge.",
        alt="The gap to tuned logistic regression against the cost, for twenty runs on each of "
        "four pairs of digits, with their means. Early stops on hard pairs are far behind.",
        caution=slider("caution z", evenly(0, 3, 0.5), start=0),
        tolerance=slider("tolerance τ, in points", evenly(0, 3, 0.5), start=0),
        first_check=slider("first check", trials.CHECKS[:4], start=250),
    )


def results_lab() -> Lab:
    names = list(trials.stored()["contest"])
    places = np.arange(len(names))
    figure, (axes,) = panels(1, height=350)
    frame(axes, "", "points below the best", xlim=(-1, len(names)), ylim=(-0.7, 4))
    tuned = trials.stored()["tuning"]
    axes.set_xticks(places, ["•" * (name in tuned) + name for name in names], rotation=90, size=9.5)
    axes.axhline(0, color=PALE, linewidth=1)
    axes.axhline(1, color=INK, linestyle="--", linewidth=1.2)
    bars, dots = moving(axes, "-", BLUE, linewidth=1.3), moving(axes, "o", BLUE, markersize=5)
    chosen = moving(axes, "o", RED, markersize=14, fillstyle="none", markeredgewidth=2)

    by_name = slider("problem", places, start=0)
    by_name.options = list(zip(names, places.tolist(), strict=True))

    def draw(problem: int, method: str, loss: LossName) -> Reading:
        gap, half, epochs = stored.contest(method, loss)
        ends = np.column_stack([gap - half, gap + half, np.nan * gap])
        move(bars, places.repeat(3), ends.ravel())
        move(dots, places, gap)
        move(chosen, problem, gap[problem])
        return Reading(
            f"Stored: {names[problem]} is {gap[problem]:z.2f} ± {half[problem]:.2f} points behind, "
            f"after {epochs[problem]:.2f} epochs",
            solved=method == "plateau" and gap[problem] > 1,
        )

    return Lab(
        figure,
        draw,
        goal="Audit the claim: find where the plateau rule misses its target of one point.",
        lesson="It is a narrow miss, and two more pairs pass just as narrowly. With intervals this "
        "wide, the test sets cannot say on which side of the line any of the three belongs.",
        alt="The gap to tuned logistic regression on 46 problems, with 95% intervals. The plateau "
        "rule's gaps lie between zero and about one point.",
        problem=by_name,
        method=buttons("method", list(stored.METHODS)[:3]),
        loss=buttons("loss", stopping.PULLS),
    )


def coverage(slack: Mapping[str, Array]) -> Picture:
    """Histograms of a claimed bound less the true error. Below zero the claim was false."""
    figure, row = panels(*[1] * len(slack), height=300)
    bins, said = np.linspace(-10, 18, 29), []
    for axes, (name, values) in zip(row, slack.items(), strict=True):
        points = np.clip(100 * values, bins[0], bins[-1])
        axes.hist(points[points >= 0], bins.tolist(), color=BLUE)
        axes.hist(points[points < 0], bins.tolist(), color=RED, hatch="//")
        axes.axvline(0, color=INK, linewidth=1.2)
        said.append(f"{name}: true in {np.mean(values >= 0):.0%}")
        frame(axes, "claim − true error, in points", "", title=said[-1], yticks=[])
    return Picture(figure, f"Histograms of the claimed less the true error. {'; '.join(said)}.")


def mistakes(models: Sequence[stopping.Model], sets: Iterable[tuple[Array, Array]]) -> Array:
    """Entry (i, j) counts the mistakes of model j on set i, whose labels are 0 and 1."""
    thetas = np.array([model.theta for model in models])
    offsets = np.array([model.centre @ model.theta for model in models])
    return np.array([np.sum((offsets < X @ thetas.T) != y[:, None], axis=0) for X, y in sets])


def true_errors(models: Iterable[stopping.Model], mu: Array, sigma: float) -> Array:
    """Exact error rates on two equally likely Gaussian classes, with means −μ and μ."""
    by_class = [
        [stopping.accuracy(m.theta, mu + side * m.centre, sigma) for side in (1, -1)]
        for m in models
    ]
    errors: Array = 1 - np.mean(by_class, axis=1)
    return errors
