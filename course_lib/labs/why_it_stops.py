"""Figures for lesson 11. Throughout ‖μ‖ = 1, so that r = σ and a = α."""

from collections.abc import Mapping
from itertools import product
from typing import Any, Literal, get_args

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from course_lib import stopping
from course_lib.display import Lab, Picture, Reading
from course_lib.display.colors import BLUE, GREEN, GREY, INK, RED
from course_lib.display.controls import buttons, evenly, slider
from course_lib.display.marks import curves, frame, move, moving, theory
from course_lib.display.style import legend_below, panels
from course_lib.inputs import Array
from course_lib.stopping import bounds
from course_lib.stopping.algorithm import LossName
from course_lib.stopping.gaussian import mean_excess

LOSSES: tuple[LossName, ...] = get_args(LossName)
CLOCKS: dict[str, Literal["update", "fresh"]] = {"T": "fresh", "T₀": "update"}
MU = np.array([1.0, 0.0])


def _panel_per_loss(
    xlabel: str, ylabel: str, height: int = 340, **settings: Any
) -> tuple[Figure, dict[LossName, Axes]]:
    figure, row = panels(1, 1, height=height)
    for loss, axes in zip(LOSSES, row, strict=True):
        frame(axes, xlabel, ylabel, title=f"{loss} loss", **settings)
        axes.label_outer()
    return figure, dict(zip(LOSSES, row, strict=True))


def progress_lab() -> Lab:
    step_size, runs = 1 / 32, 12
    noise = np.random.default_rng(0).standard_normal((runs, 400, 2))

    def progress(samples: Array, loss: LossName) -> Array:
        """Rows of (updates so far, μᵀθ), up to the stop."""
        draws = stopping.margin_steps(samples, np.zeros(2), step_size, stopping.PULLS[loss])
        return np.array([(updates, draw.theta[0]) for updates, draw in enumerate(draws)])

    figure, row = _panel_per_loss("updates", "progress μᵀθ", height=370, ylim=(-0.25, 1.2))
    paths, stops, calm_times = {}, {}, {}
    for loss, axes in row.items():
        calm = progress(MU + 0 * noise[0], loss)
        calm_times[loss] = calm[-1, 0]
        axes.set_xlim(0, 1.3 * calm_times[loss])
        axes.axhline(1, color=GREEN, linestyle="--")
        axes.plot(*calm.T, ":", color=INK, label="without noise")
        paths[loss] = moving(axes, "-", BLUE, linewidth=0.8, label=f"{runs} runs")
        stops[loss] = moving(axes, "D", RED, label="the test fires")
    legend_below(figure)

    def draw(sigma: float) -> Reading:
        times = {}
        for loss in LOSSES:
            walks = [progress(samples, loss) for samples in MU + sigma * noise]
            ends = np.array([walk[-1] for walk in walks])
            broken_line = np.vstack([part for walk in walks for part in (walk, [np.nan] * 2)])
            move(paths[loss], *broken_line.T)
            move(stops[loss], *ends.T)
            times[loss] = ends[:, 0].mean()
        words = [f"{loss} {times[loss]:.0f} (without noise {calm_times[loss]:.0f})" for loss in row]
        return Reading(
            f"Mean updates: {', '.join(words)}",
            solved=all(times[loss] <= calm_times[loss] / 2 for loss in LOSSES),
        )

    return Lab(
        figure,
        draw,
        goal="Using the noise alone, halve the time that the test takes to fire, for both losses.",
        lesson="Noise spreads the margins around their mean, and the test needs only one of them "
        "to reach 1. It fires sooner, on a θ that has made less progress.",
        alt="For each loss, twelve jagged paths climb from zero towards a line at height 1. Each "
        "ends in a diamond where the test fired, mostly well before it reaches the line.",
        sigma=slider("noise σ", evenly(0, 3, 0.1), start=0.4),
    )


def wald_sides(sides: Mapping[str, ArrayLike]) -> Picture:
    """Each entry holds pairs: γ times the mean number of rounds, and the mean winnings."""
    figure, (axes,) = panels(1, height=320)
    for (label, pairs), shape in zip(sides.items(), "osX", strict=True):
        axes.plot(*np.transpose(pairs), shape, markersize=8, label=label)
    theory(axes, [-3, 2], [-3, 2], "Wald's identity")
    frame(axes, "γ × mean number of rounds", "mean winnings")
    legend_below(figure)
    return Picture(
        figure,
        "Mean winnings against what Wald's identity predicts. Two rules for quitting lie on the "
        "diagonal. The rule that quits just before a loss lies well above it.",
    )


def capped_times(times: Mapping[float, Array], ceiling: float) -> Picture:
    """For each drift γ, the mean of min(N, j) against the cap j."""
    figure, (axes,) = panels(1, height=320)
    caps = np.geomspace(1, max(map(np.max, times.values())), 40)
    means = {f"γ = {drift:g}": np.minimum.outer(caps, N).mean(axis=1) for drift, N in times.items()}
    curves(axes, caps, means)
    for drift in filter(None, times):
        theory(axes, caps[[0, -1]], [ceiling / drift] * 2, "the bound K/γ")
    frame(axes, "cap j", "mean of min(N, j)", xscale="log", yscale="log")
    legend_below(figure)
    return Picture(
        figure,
        "The mean length of a capped game, as the cap grows. With a positive drift it levels off "
        "at the bound. With a fair coin it keeps rising.",
    )


def two_clocks(trials: Mapping[LossName, Mapping[str, stopping.Trials]]) -> Picture:
    figure, row = _panel_per_loss("updates", "share of runs", height=300, ylim=(0, 0.25))
    for loss, axes in row.items():
        for (clock, runs), shape in zip(trials[loss].items(), ["o-", "x--"], strict=True):
            shares = np.bincount(runs.updates, minlength=36)[:36] / runs.updates.size
            axes.plot(shares, shape, linewidth=1.2, markersize=5, label=clock)
        means = ", ".join(
            f"{name} {runs.updates.mean():.2f}" for name, runs in trials[loss].items()
        )
        axes.set_title(f"{loss}: means {means}")
    legend_below(figure)
    return Picture(
        figure,
        "The distributions of the two stopping times. For logistic loss they almost coincide. "
        "For hinge loss the fresh test has a slightly longer tail.",
    )


def drift(progress: Array, across: float, sigma: float, loss: LossName) -> Array:
    """E[Δ]/a at θ = (progress, across): minus the slope of the expected loss along μ."""
    theta, nudge = np.column_stack(np.broadcast_arrays(progress, across)), 1e-5 * MU
    behind, ahead = stopping.expected_loss([theta - nudge, theta + nudge], MU, sigma, loss)
    return np.asarray((behind - ahead) / 2e-5)


def drift_lab() -> Lab:
    progress = np.array(evenly(-1, 2.5, 0.025))
    figure, (axes,) = panels(1, height=350)
    frame(axes, "progress x", "mean step E[Δ] / a", xlim=(-1, 2.5), ylim=(-0.6, 1.4))
    axes.axhline(0, color=GREY, linestyle="-", linewidth=1)
    axes.axvline(1, color=GREEN, linestyle="--")
    exact = moving(axes, "-", BLUE, label="exact drift")
    floor = moving(axes, "--", INK, linewidth=1.5, label="the lemma's floor κ")
    legend_below(figure)

    def draw(sigma: float, across: float, loss: LossName) -> Reading:
        steps, kappa = drift(progress, across, sigma, loss), float(bounds.drift_floor(sigma, loss))
        least = steps[progress <= 1].min()
        move(exact, progress, steps)
        move(floor, [-1, 1], [kappa, kappa])
        promise = f"the floor is {kappa:.3f}" if kappa > 0 else "the lemma promises nothing"
        return Reading(f"Least drift left of the line {least:.3f}; {promise}", solved=least < 0)

    return Lab(
        figure,
        draw,
        goal="Make the drift point backwards somewhere left of the line x = 1. How little noise "
        "will do it, for each loss?",
        lesson="The drag has beaten the pull: the minimiser θ* itself now has a progress below 1. "
        "That takes r > √2 for logistic loss, and r > √(π/2) for hinge loss.",
        alt="The mean step in progress falls as progress grows. Left of the line at 1 it stays "
        "above the lemma's floor; right of it, it drops below.",
        sigma=slider("noise r", evenly(0.05, 2, 0.05), start=0.35),
        across=slider("sideways length of θ", evenly(0, 3, 0.25), start=0),
        loss=buttons("loss", LOSSES),
    )


def prize_lab() -> Lab:
    """The mean gain of Theorem 11.4's score, for hinge loss and θ along μ."""
    r, a = bounds.LOW_NOISE, 0.25
    height, gamma = (
        1 + a * (1 + 2 * r),
        a * (bounds.drift_floor(r, "hinge") - r * mean_excess(-2, 1)),
    )
    x = np.array(evenly(0, 2, 0.02))
    xi = 1 + r * ndtri((np.arange(1000)[:, None] + 0.5) / 1000)  # equally likely samples
    after = x + a * stopping.PULLS["hinge"](x * xi) * xi
    climb = (np.minimum(after, height) - np.minimum(x, height)).mean(axis=0) / gamma
    fires = (x * xi >= 1).mean(axis=0)

    figure, (axes,) = panels(1, height=350)
    frame(axes, "progress x", "mean gain / γ", xlim=(0, 2), ylim=(-0.2, 3.2))
    axes.set_xticks([0, 0.5, 1, height, 2], ["0", "0.5", "1", "h", "2"])
    axes.axvline(1, color=GREEN, linestyle="--")
    axes.plot(x, climb, ":", color=GREY, label="from min(x, h)")
    won = moving(axes, "-.", RED, label="from the prize")
    both = moving(axes, "-", BLUE, label="in all")
    theory(axes, [0, 2], [1, 1], "the speed γ that we want")
    legend_below(figure)

    def draw(prize: float) -> Reading:
        gain = climb + prize * fires
        move(won, x, prize * fires)
        move(both, x, gain)
        return Reading(
            f"Hinge loss, r = {r}, a = {a}: the worst round gains {max(gain.min(), 0):.2f} γ",
            solved=gain.min() >= 1,
        )

    return Lab(
        figure,
        draw,
        goal="Raise the prize until every round gains at least γ, which is just under aκ.",
        lesson="The prize takes over where the drift gives out. The proof will pay a little over "
        "2γ, since all it knows of the chance of firing is that it is at least 1/2.",
        alt="The mean gain from progress is high on the left and fades to zero beyond the line. "
        "The gain from the prize rises there instead. Their sum is drawn against the speed γ.",
        prize=slider("prize b / γ", evenly(0, 2.5, 0.25), start=0.5),
    )


def bound_lab() -> Lab:
    sigmas = sorted([bounds.LOW_NOISE, *evenly(0, 1.5, 0.1)])
    steps = np.geomspace(0.01, 10, 10)
    times = {
        (loss, clock): stopping.simulate(
            10, 1, np.c_[sigmas], steps, loss, runs=200, test=test
        ).updates.mean(axis=-1)
        for loss, (clock, test) in product(LOSSES, CLOCKS.items())
    }
    figure, row = _panel_per_loss(
        "step a", "mean updates", 370, xscale="log", yscale="log", xlim=(0.008, 12), ylim=(0.7, 5e3)
    )
    lines = {
        loss: {
            "T": moving(axes, "o", BLUE, fillstyle="none", markersize=9, label="T"),
            "T₀": moving(axes, "x", RED, label="T₀"),
            "course": moving(axes, "--", INK, linewidth=1.5, label="Theorem 11.4"),
            "poster": moving(axes, ":", GREY, label="the poster's formula, c₁ = 2, c₂ = 1"),
        }
        for loss, axes in row.items()
    }
    legend_below(figure)

    def draw(sigma: float) -> Reading:
        slacks = {}
        for loss in LOSSES:
            heights = {clock: times[loss, clock][sigmas.index(sigma)] for clock in CLOCKS}
            heights["course"] = bounds.time_bound(1, sigma, steps, loss)
            heights["poster"] = bounds.poster_time_bound(1, sigma, steps)
            for name, line in lines[loss].items():
                move(line, steps, heights[name])
            slacks[loss] = heights["course"][0] / heights["T"][0]
        words = [f"{loss} {x:.1f}" if x < np.inf else f"{loss} ∞" for loss, x in slacks.items()]
        return Reading(
            f"Theorem 11.4's bound over the mean of T, at a = 0.01: {', '.join(words)}",
            solved=np.isinf(list(slacks.values())).sum() == 1,
        )

    return Lab(
        figure,
        draw,
        goal="See how tight the bound can be. Then find a noise at which it has given up for one "
        "loss but not for the other.",
        lesson="The proof gives up, and the algorithm does not notice. The proof waits for the "
        "mean margin to reach 1, but with this much noise a lucky sample fires the test first.",
        alt="Mean stopping time against the step, on log axes, for both losses. The simulated "
        "times fall as 1 over the step, parallel to the two bounds and below them.",
        sigma=slider("noise r", sigmas, start=bounds.LOW_NOISE),
    )


def any_noise(sigmas: Array, times: Mapping[str, Array], log_bound: Array) -> Picture:
    figure, (axes,) = panels(1, height=300)
    for (label, means), shape in zip(times.items(), "ox", strict=True):
        axes.plot(sigmas, means, shape, fillstyle="none", markersize=8, label=label)
    theory(axes, sigmas, np.exp(log_bound), "the bound 2/q")
    frame(axes, "noise σ", "mean updates", xscale="log", yscale="log")
    legend_below(figure)
    return Picture(
        figure,
        "With a step of 1, both losses stop after a few updates at every noise level. The bound "
        "is about ten for huge noise, and climbs to hundreds of millions as the noise falls to 1.",
    )


def sideways(steps: Array, sigma: float, trials: Mapping[LossName, stopping.Trials]) -> Picture:
    """The trials must be in the plane, where `across` is |vᵀθ|."""
    figure, row = _panel_per_loss(
        "step α", "mean of |vᵀθ| at the stop", xscale="log", yscale="log", ylim=(3e-3, 4)
    )
    for loss, axes in row.items():
        time = trials[loss].updates.mean(axis=-1)
        poster = bounds.poster_sideways_bound(sigma, steps, time)
        axes.plot(steps, trials[loss].across.mean(axis=-1), "o", label="simulated")
        axes.plot(steps, poster, ":", color=GREY, label="Theorem 11.6 (the poster's)")
        theory(axes, steps, bounds.sideways_bound(sigma, steps, time), "Theorem 11.7")
    legend_below(figure)
    return Picture(
        figure,
        "The sideways error against the step, on log axes. As the step shrinks the poster's "
        "bound levels off, while the error and the sharper bound fall together with slope 1/2.",
    )


def accuracy_lab() -> Lab:
    sigmas, dims = np.array(evenly(0.1, 2, 0.1)), [2, 10, 50, 200, 500]
    relative_steps, shown = [0.1, 0.2, 0.3, 0.5, 1, 3], 10
    sweeps = {
        (dim, loss): stopping.simulate(
            dim, 1, sigmas, np.c_[relative_steps] / (dim * sigmas**2), loss, runs=40
        )
        for dim, loss in product(dims, LOSSES)
    }
    best = ndtr(1 / sigmas)

    figure, (left, right) = panels(1, 1, height=360)
    frame(left, "noise σ", "accuracy", xlim=(0, 2.05), ylim=(0.45, 1.02))
    frame(right, "noise σ", "mean accuracy / best", xlim=(0, 2.05), ylim=(0.45, 1.02))
    theory(left, sigmas, best, "best possible")
    theory(right, sigmas, best / best, "best possible")
    for axes, guess in [(left, np.full_like(best, 0.5)), (right, 0.5 / best)]:
        axes.plot(sigmas, guess, ":", color=GREY, label="guessing")
    dots = moving(left, ".", BLUE, markersize=4, label="ten runs")
    ratio_line = moving(right, "-", INK, label="mean of 40 runs")
    markers = [moving(axes, "D", RED, markersize=8, label="your σ") for axes in (left, right)]
    legend_below(figure, columns=5)

    def draw(sigma: float, relative_step: float, dim: int, loss: LossName) -> Reading:
        trials, step = sweeps[dim, loss], relative_steps.index(relative_step)
        here, means = sigmas.searchsorted(sigma), trials.accuracy[step].mean(axis=-1)
        ratio, time = means[here] / best[here], trials.updates[step, here].mean()
        move(dots, sigmas.repeat(shown), trials.accuracy[step, :, :shown].ravel())
        move(ratio_line, sigmas, means / best)
        move(markers[0], sigma, means[here])
        move(markers[1], sigma, ratio)
        return Reading(
            f"Accuracy {means[here]:.1%}, which is {ratio:.3f} of the best, "
            f"after {time:,.0f} updates",
            solved=sigma == 2 and ratio >= 0.95 and dim == 500,
        )

    return Lab(
        figure,
        draw,
        goal="In 500 dimensions and at σ = 2, get 0.95 of the best accuracy. Then lower the "
        "dimension: what changes, and what does not?",
        lesson="Only the smallest step does it, and it costs thousands of updates. With the step "
        "scaled by 1/(dσ²), the dimension sets the cost and matters much less to the accuracy.",
        alt="Left: the accuracy of ten stopped runs follows the best possible accuracy down as "
        "the noise grows. Right: the ratio of the two sags slowly from 1, far above guessing.",
        sigma=slider("noise σ", sigmas, start=1),
        relative_step=slider("relative step", relative_steps, start=0.3),
        dim=slider("dimension d", dims, start=500),
        loss=buttons("loss", LOSSES),
    )
