"""`stopping.simulate` beside a plain loop over every coordinate, in processor time."""

from functools import partial
from time import process_time
from timeit import repeat

import numpy as np
from threadpoolctl import threadpool_limits

from course_lib import stopping
from tests.stopping.plain_gaussian_loop import plain_run

RUNS = 1000
SWEEP = np.linspace(0.1, 2, 20)
# Dimension, σ, relative step, loss, test, and how many runs of the plain loop to time for each σ.
JOBS = [
    (500, 0.5, 0.1, "logistic", "update", 1000),
    (500, 0.5, 0.1, "hinge", "update", 1000),
    (500, 0.5, 0.1, "logistic", "fresh", 100),
    (2, 0.5, 0.1, "logistic", "update", 1000),
    (20, 0.5, 0.1, "logistic", "update", 1000),
    (5000, 0.5, 0.1, "logistic", "update", 5),
    (500, SWEEP, 0.1, "logistic", "update", 5),
    (500, SWEEP, 0.3, "logistic", "update", 5),
    (500, SWEEP, 0.1, "hinge", "update", 5),
]


def plain_runs(dim, sigmas, steps, loss, test, runs):
    rng = np.random.default_rng(0)
    for sigma, step in np.broadcast(sigmas, steps):
        for _ in range(runs):
            plain_run(dim, 1, float(sigma), float(step), loss, test, rng)


def seconds(job, repeats):
    return min(repeat(job, timer=process_time, number=1, repeat=repeats))


def table():
    yield ["d", "σ", "α̃", "Loss", "Test", "Ours, s", "Plain loop, s", "Ratio"]
    with threadpool_limits(1):
        for dim, sigma, relative_step, loss, test, timed in JOBS:
            step = relative_step / (dim * sigma**2)
            ours = seconds(
                partial(stopping.simulate, dim, 1, sigma, step, loss, RUNS, test=test), 3
            )
            plain = (
                RUNS / timed * seconds(partial(plain_runs, dim, sigma, step, loss, test, timed), 1)
            )
            yield [
                f"{dim:,}",
                "20 from 0.1 to 2" if np.ndim(sigma) else f"{sigma}",
                f"{relative_step}",
                loss,
                test,
                f"{ours:.3f}",
                f"{plain:.2f}" if timed == RUNS else f"{plain:.0f} (scaled up)",
                f"{plain / ours:.0f}",
            ]
