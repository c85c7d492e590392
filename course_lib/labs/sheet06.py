"""Figures for sheet 06. Each plugs a rule that the student wrote into `optimize.sgd`."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from course_lib import losses, optimize
from course_lib.display import Lab, Picture, Reading
from course_lib.display.colors import BLUE, RED
from course_lib.display.controls import evenly, slider
from course_lib.display.marks import band, frame, move, moving
from course_lib.display.style import legend_below, panels
from course_lib.inputs import Array
from course_lib.labs.shared.problems import compact_digits
from course_lib.optimize import rules
from course_lib.optimize.rules import UpdateRule


def look_ahead_lab(nesterov: UpdateRule) -> Lab:
    valley, steps = losses.Quadratic([1, 25]), 60
    figure, (axes,) = panels(1)
    frame(axes, "steps", "loss", xlim=(0, steps), ylim=(1e-10, 1e3), yscale="log")
    lines = {
        rules.momentum: moving(axes, "--", RED, label="heavy ball"),
        nesterov: moving(axes, "-", BLUE, label="your rule"),
    }
    legend_below(figure)

    def draw(step_size: float, inertia: float) -> Reading:
        ends = []
        for rule, line in lines.items():
            tuned = partial(_with_setting, rule, inertia)
            history = optimize.sgd(valley, [3, 1], step_size, steps=steps, rule=tuned).history
            move(line, history.step, history.loss)
            ends.append(history.loss[-10:].max())
        return Reading(
            f"Highest loss in the last 10 steps: heavy ball {ends[0]:.0e}, yours {ends[1]:.0e}",
            solved=ends[0] < 1e-6 and ends[1] > 1e3,
        )

    return Lab(
        figure,
        draw,
        goal="Find settings at which the heavy ball ends below 1e-6, and your rule diverges.",
        lesson="Looking ahead damps the swings when the inertia is high, but it has a price: the "
        "longest safe step is shorter.",
        alt="The loss against steps in a narrow valley, for the heavy ball and Nesterov's rule.",
        step_size=slider("η", evenly(0.01, 0.12, 0.01), start=0.04),
        inertia=slider("inertia γ", evenly(0, 0.95, 0.05), start=0.9),
    )


def four_tracks(shared_rate: UpdateRule) -> Picture:
    """Three rules at every step size, as the loss is scaled, stretched and turned."""
    X, mixed, turned = _tracks()
    return _sweeps(
        {
            "A: original": (X, 1),
            "B: loss × 1,000": (X, 1000),
            "C: mixed units": (mixed, 1),
            "D: C, rotated": (turned, 1),
        },
        {
            "your rule": shared_rate,
            "a rate for each weight": partial(rules.adam, inertia=0),
            "plain SGD": rules.plain,
        },
        np.geomspace(1e-5, 10, 19),
        "Final loss against step size on four tracks. Scaling the loss moves only plain SGD's "
        "curve. A rate for each weight wins with mixed units, and loses its lead after a rotation.",
    )


def turned_back(full_adagrad: UpdateRule) -> Picture:
    """Adagrad with a diagonal and with a full matrix, before and after a rotation."""
    _, mixed, turned = _tracks()
    return _sweeps(
        {"C: mixed units": (mixed, 1), "D: C, rotated": (turned, 1)},
        {"your rule": full_adagrad, "Adagrad": rules.adagrad},
        np.geomspace(0.01, 100, 9),
        "Final loss against step size. The rotation spoils Adagrad, and leaves the full-matrix "
        "rule's curve as it was.",
    )


def _with_setting(
    rule: Callable[..., Array], setting: float, gradient: Array, memory: rules.Memory
) -> Array:
    return np.asarray(rule(gradient, memory, setting))


def _magnified(rule: UpdateRule, factor: float, gradient: Array, memory: rules.Memory) -> Array:
    return np.asarray(rule(factor * gradient, memory))


def _tracks() -> tuple[Array, Array, Array]:
    """The compact digits, the same in mixed units, and those after a rotation."""
    X, _ = compact_digits()
    mixed = X * np.geomspace(0.15, 18, 20)
    return X, mixed, mixed @ np.linalg.qr(np.random.default_rng(0).normal(size=(20, 20)))[0]


def _sweeps(
    tracks: Mapping[str, tuple[Array, float]],
    entrants: Mapping[str, UpdateRule],
    step_sizes: Array,
    alt: str,
) -> Picture:
    """One panel for each track, which is some features and a factor on their loss."""
    _, y = compact_digits()
    figure, row = panels(*[1] * len(tracks))
    for axes, (title, (X, factor)) in zip(row, tracks.items(), strict=True):
        loss = losses.Logistic(X, y)
        for name, rule in entrants.items():
            scaled = partial(_magnified, rule, factor)
            run = optimize.sgd(
                loss, np.zeros(20), step_sizes, 4, 32, rule=scaled, runs=5, checkpoints=1
            )
            band(axes, step_sizes, np.fmin(loss.value(run.solution), 9).T, name)
        frame(axes, "step size η", "final loss", xscale="log", ylim=(0, 0.8), title=title)
        axes.label_outer()
    legend_below(figure)
    return Picture(figure, alt)
