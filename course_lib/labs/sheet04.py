"""Figures for sheet 04. Each is driven by a function that the student wrote."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from course_lib import optimize
from course_lib.display import Picture
from course_lib.display.colors import GREY
from course_lib.display.marks import band, curves, frame
from course_lib.display.style import legend_below, panels
from course_lib.labs.shared.problems import DISTANCE, Regression, line_fit

Answer = Callable[..., ArrayLike]


def three_reports(late_average: Answer) -> Picture:
    """The last iterate, the plain mean and the student's mean, of the same runs."""
    fit, t = line_fit(), np.arange(1, 2001)
    run = optimize.sgd(
        fit.loss, fit.start, 0.03, 20, sampling="replacement", runs=20, checkpoints=t
    )
    iterates = run.history.beta[1:]
    late = [iterates[0].ravel()]  # the runs side by side, as one long vector
    for step, beta in enumerate(iterates[1:], start=2):
        late.append(np.asarray(late_average(late[-1], beta.ravel(), step)))
    reports = {
        "last iterate": iterates,
        "plain mean": iterates.cumsum(axis=0) / t[:, None, None],
        "your weighted mean": np.reshape(late, iterates.shape),
    }
    figure, (axes,) = panels(1)
    curves(axes, t, {name: fit.error(report) for name, report in reports.items()})
    frame(axes, "steps", DISTANCE, xscale="log", yscale="log", title="20 runs with η = 0.03")
    legend_below(figure)
    return Picture(
        figure,
        "Error against steps. The last iterate falls first and then stalls. Both means go on "
        "falling, and the weighted one leaves the start behind sooner.",
    )


def far_point(importance_gradient: Answer) -> Picture:
    """Both ways of sampling, at each step size, on the line fit with lesson 04's outlier."""
    near, rng = line_fit(), np.random.default_rng(0)
    fit = Regression.of([*near.loss.X, [1, 30]], [*near.loss.y, 16], near.start)
    X, y, sizes, runs = fit.loss.X, fit.loss.y, np.geomspace(2e-4, 0.13, 12), 5
    both = uniform, yours = np.tile(fit.start, (2, len(sizes), runs, 1))
    errors = np.zeros(both.shape[:-1])
    with np.errstate(all="ignore"):
        for step, rows in enumerate(rng.integers(len(y), size=(300, runs, 1))):
            uniform -= sizes[:, None, None] * fit.loss.batch_gradient(uniform, rows)
            for size, betas in zip(sizes, yours, strict=True):
                for beta in betas:
                    beta -= size * np.asarray(importance_gradient(beta, X, y, rng))
            if step >= 100:
                errors = np.maximum(errors, np.fmin(((both - fit.best) ** 2).sum(axis=-1), 1e9))

    figure, (axes,) = panels(1)
    worst = dict(zip(["uniform sampling", "your sampling"], errors.max(axis=-1), strict=True))
    curves(axes, sizes, worst, marker="o")
    smoothness = 2 * (fit.loss.X**2).sum(axis=1)
    for name, value in [("first", smoothness.max()), ("second", smoothness.mean())]:
        axes.axvline(2 / value, color=GREY, linestyle=":", linewidth=1.5)
        axes.annotate(f"{name} line ", (2 / value, 0.15), ha="right")
    axes.set_title(f"The worst error that any of {runs} runs has, from step 101 to step 300")
    frame(axes, "step size η", "‖β − β*‖²", xscale="log", yscale="log", ylim=(0.1, 1e4))
    legend_below(figure)
    return Picture(
        figure,
        "Worst error against step size. The two curves agree for short steps. Uniform sampling "
        "then blows up, while the other curve falls to a minimum and blows up much later.",
    )


def no_floor(saga_path: Answer) -> Picture:
    """SGD and the student's SAGA, with one step size, on the line fit."""
    fit, step_size, steps, runs = line_fit(), 0.02, 2000, 5
    n, rng = fit.loss.terms, np.random.default_rng(0)
    history = optimize.sgd(
        fit.loss, fit.start, step_size, steps=steps, sampling="replacement", runs=runs, seed=rng
    ).history
    yours = [
        saga_path(fit.term_gradient, fit.start, step_size, n, rows)
        for rows in rng.integers(n, size=(runs, steps))
    ]
    paths = {"SGD": history.beta.swapaxes(0, 1), "your SAGA": np.array(yours)[:, history.step]}
    figure, (axes,) = panels(1)
    for name, path in paths.items():
        band(axes, history.epoch, ((path - fit.best) ** 2).sum(axis=-1), name)
    axes.set_title(f"η = {step_size} throughout: the median and range of {runs} runs")
    frame(axes, "epochs", "‖β − β*‖²", yscale="log")
    legend_below(figure)
    return Picture(figure, "Error against epochs. SGD meets its floor, and SAGA falls through it.")
