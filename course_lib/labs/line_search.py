"""Figures for lesson 03."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from course_lib import losses, optimize
from course_lib.display import Lab, Picture, Reading
from course_lib.display.colors import BLUE, GREEN, GREY, INK, RED
from course_lib.display.controls import buttons, evenly, slider
from course_lib.display.marks import band, contours, frame, move, moving, star, theory
from course_lib.display.style import DOTTED, legend_below, panels
from course_lib.inputs import Array
from course_lib.labs.shared.race import FINISH, tracks


def acceptance_lab() -> Lab:
    loss, here = losses.Rosenbrock(), np.zeros(2)
    height, gradient = loss.value(here), loss.gradient(here)
    sizes, rate = np.linspace(0, 0.15, 301), gradient @ gradient
    along = loss.value(here - sizes[:, None] * gradient)

    figure, (axes,) = panels(1)
    axes.plot(sizes, along, color=GREY, label="true loss")
    axes.plot(
        sizes, height - sizes * rate, ":", color=INK, linewidth=1.5, label="linear prediction"
    )
    axes.axhline(float(height), color=INK, linewidth=0.6)
    frame(axes, "step size η", "loss after the step", xlim=(0, 0.15), ylim=(0.55, 1.25))
    demand = moving(axes, "--", RED, label="Armijo's line")
    passing = moving(axes, "-", GREEN, linewidth=7, solid_capstyle="butt", label="accepted")
    trial = moving(axes, "o", BLUE, markersize=11, label="your trial")
    legend_below(figure, columns=5)

    def draw(step_size: float, c: float) -> Reading:
        drop, promised = height - loss.value(here - step_size * gradient), step_size * rate
        line, accepted = height - c * sizes * rate, drop >= c * promised
        move(demand, sizes, line)
        move(passing, sizes, np.where(along <= line, along, np.nan))
        move(trial, step_size, height - drop)
        return Reading(
            f"Promised {promised:.3f}, delivered {drop:.3f}: a share of {drop / promised:.3f}. "
            f"{'Accepted' if accepted else 'Rejected'}.",
            solved=(drop > 0) & ~accepted,
        )

    return Lab(
        figure,
        draw,
        goal="Find a step that lowers the loss and is rejected all the same.",
        lesson="Lower is not enough: a step must deliver the share c of what it promised. Raise c "
        "to 0.8 and even the lowest point of the curve is turned down.",
        alt="The loss along the negative gradient dips and rises. It is marked green where it "
        "lies below Armijo's line, which slopes less steeply than the linear prediction.",
        step_size=slider("step size η", evenly(0.002, 0.14, 0.002), start=0.04),
        c=slider("c", evenly(0.05, 0.95, 0.05), start=0.5),
    )


def longest_steps(degrees: Array, longest: Sequence[float], guaranteed: float) -> Picture:
    figure, (axes,) = panels(1, height=310)
    axes.plot(degrees, longest, "o-", markersize=4, linewidth=1, label="longest accepted step")
    theory(axes, degrees[[0, -1]], [guaranteed] * 2, "2(1 − c)/M")
    frame(axes, "angle of β from the valley floor", "step size η", ylim=(0, 1.1))
    axes.set_xticks(range(-30, 31, 10), [f"{angle}°" for angle in range(-30, 31, 10)])
    legend_below(figure)
    return Picture(
        figure,
        "The longest accepted step is 1 on the valley floor, and falls quickly to the lemma's "
        "0.1 on the walls. It is never below that line.",
    )


def _trial_marks(axes: Axes) -> tuple[Line2D, Line2D]:
    frame(axes, "trial", "step size tried", yscale="log")
    return (
        moving(axes, "o", BLUE, markersize=5, label="accepted"),
        moving(axes, "x", RED, markersize=5, label="rejected"),
    )


def _mark_trials(marks: tuple[Line2D, Line2D], history: optimize.History) -> None:
    accepted = np.diff(history.beta, axis=0).any(axis=1)
    for line, chosen in zip(marks, (accepted, ~accepted), strict=True):
        move(line, history.step[1:][chosen], history.step_size[:-1][chosen])


def thermostat_lab() -> Lab:
    valley, start, trials = losses.Quadratic([1, 10]), np.array([1.0, 0.4]), 100
    figure, (ground, sizes, close_up) = panels(1, 1.2, 0.8)
    contours(ground, valley.value, (-0.3, 1.2), (-0.6, 0.6), np.arange(0.2, 2.5, 0.3) ** 2 / 2)
    star(ground)
    path = moving(ground, "o-", BLUE, markersize=4, linewidth=1.4)
    whole, last = _trial_marks(sizes), _trial_marks(close_up)
    sizes.set(xlim=(0, trials + 1), ylim=(2e-7, 5e6), title="all trials")
    close_up.set(xlim=(trials - 19.5, trials + 1), ylim=(0.008, 2.5), ylabel="", title="close up")
    legend_below(figure)

    def draw(power: int, c: float, rule: Any) -> Reading:
        run = optimize.armijo(
            valley, start, trials, step_size=10.0**power, c=c, rule=rule, tolerance=0
        )
        move(path, *run.history.beta.T)
        _mark_trials(whole, run.history)
        _mark_trials(last, run.history)
        share = run.history.loss[-1] / run.history.loss[0]
        return Reading(
            f"{run.gradient_calls - 1} of {run.steps} trials accepted. Loss ratio: {share:.1e}",
            solved=abs(power) == 6 and share <= 1e-6,
        )

    return Lab(
        figure,
        draw,
        goal="Start with an absurd step size, 1e-6 or 1e6, and still cut the loss a millionfold "
        "in 100 trials. Try both rules.",
        lesson="Doubling or halving repairs a factor of a million in 20 trials, once. "
        "Backtracking pays for a large η₀ at every step, and never outgrows a small one.",
        alt="Left: the path in a valley. Middle and right: the step sizes tried. They climb "
        "from the first guess, then hover between accepted and rejected values.",
        power=slider("first step η₀", range(-6, 7), start=-3, form="1e{}"),
        c=slider("c", evenly(0.1, 0.9, 0.1), start=0.5),
        rule=buttons("rule", ["double-or-halve", "backtracking"]),
    )


def step_floor(smooth: optimize.History, floor: float, kinked: optimize.History) -> Picture:
    figure, (left, right) = panels(1, 1, height=340)
    for axes, history, title in (
        (left, smooth, "digits: smooth"),
        (right, kinked, "crease: not smooth"),
    ):
        marks = _trial_marks(axes)
        _mark_trials(marks, history)
        for line in marks:
            line.set_animated(False)
        axes.set_title(title)
        axes.relim()
        axes.autoscale()
    theory(left, smooth.step[[0, -1]], [floor, floor], "the floor, (1 − c)/M")
    left.set_ylim(floor / 2, 100)
    legend_below(figure)
    return Picture(
        figure,
        "Step sizes tried, on log scales. On the digits they stay above the theorem's floor. On "
        "the crease they fall through fifteen powers of ten.",
    )


def convergence(measured: Array, bound: Array) -> Picture:
    """Both have one entry per accepted step."""
    figure, (axes,) = panels(1, height=330)
    axes.plot(np.arange(len(measured)) + 1, measured, label="measured")
    theory(axes, np.arange(len(bound)) + 1, bound, "the theorem's bound")
    frame(axes, "accepted steps k", "least ‖∇L‖² so far", xscale="log", yscale="log")
    legend_below(figure)
    return Picture(
        figure,
        "On log axes the bound falls in a straight line, and the measured squared gradient falls "
        "faster, far beneath it.",
    )


def cost_of_c(values: Sequence[float], calls: Mapping[str, Sequence[Sequence[float]]]) -> Picture:
    figure, (axes,) = panels(1, height=330)
    places = range(len(values))
    for name, runs in calls.items():
        band(axes, places, runs, name)
    axes.set_xticks(places, [f"{c:g}" for c in values])
    frame(axes, "c (not to scale)", "oracle calls to finish", ylim=(0, None))
    legend_below(figure)
    return Picture(
        figure,
        "Oracle calls against c for two problems. Both curves are nearly flat from 0.0001 to 0.7 "
        "and turn upwards as c nears 1.",
    )


def race_lab() -> Lab:
    heats = {}
    for name, track in tracks().items():
        start = track.starts(1, seed=0)[0]
        searched = track.searched(start)
        heats[name] = (track, track.fixed(start, float(track.calls_to_finish(searched))), searched)

    figure, (axes,) = panels(1)
    frame(axes, "oracle calls", "share of the gap left", xscale="log", yscale="log")
    axes.set(xlim=(1, 1e4), ylim=(FINISH / 4, 30))
    axes.axhline(FINISH, label="finish line", **DOTTED)
    yours = moving(axes, "-", BLUE, label="your fixed step")
    rival = moving(axes, "--", RED, label="double or halve, untuned")
    legend_below(figure)

    def draw(place: int, problem: str) -> Reading:
        track, fixed, searched = heats[problem]
        move(yours, fixed.calls, track.remaining(fixed)[:, place - 1])
        move(rival, searched.calls, track.remaining(searched))
        mine, theirs = track.calls_to_finish(fixed)[place - 1], track.calls_to_finish(searched)
        outcome = (
            f"{mine:,.0f} calls" if np.isfinite(mine) else f"not done in {fixed.step[-1]:,} steps"
        )
        return Reading(
            f"Fixed η = {track.grid[place - 1]:.3g}: {outcome}. Line search: {theirs:,.0f} calls.",
            solved=mine < theirs,
        )

    return Lab(
        figure,
        draw,
        goal="Beat the line search with a fixed step, on each problem. Count your tries.",
        lesson="You won this heat. Now add up what your other tries cost, and remember that the "
        "slider was already in the right range.",
        alt="The share of the starting gap that is left, against oracle calls on log axes, for "
        "one fixed step and for the line search.",
        place=slider("fixed step, small to large", range(1, 17), start=1),
        problem=buttons("problem", heats),
    )


def race_results(results: Mapping[str, Mapping[str, Sequence[float]]]) -> Picture:
    figure, row = panels(*[1] * len(results), height=290)
    for axes, (name, calls) in zip(row, results.items(), strict=True):
        for place, costs in enumerate(calls.values()):
            median = float(np.median(costs))
            axes.plot(costs, [place] * len(costs), "o", color=BLUE, alpha=0.5)
            axes.text(median, place - 0.2, f"{median:,.0f}", ha="center", fontsize=11.5)
        frame(axes, "oracle calls", "", xscale="log", title=name, xlim=(5, 1e5), ylim=(3.4, -0.7))
        axes.set_yticks(range(len(calls)), list(calls))
        axes.label_outer()
    return Picture(
        figure,
        "Oracle calls from five starts on three problems. By the median, the best fixed step is "
        "cheapest or close to it, the line searches cost a few times more, and running all "
        "sixteen fixed steps costs most.",
    )
