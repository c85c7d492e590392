"""Each public function of the mathematics, at a usual size and at ten times that size."""

import inspect
import time
from timeit import repeat

import numpy as np
from threadpoolctl import threadpool_limits

from course_lib import data, losses, optimize, pac, stopping
from course_lib.stopping import bounds

MU = np.full(50, 50**-0.5)
# Files and downloads have one size, and the generators are timed through their callers.
ELSEWHERE = {"download", "folder", "read_mnist", "read_cifar10", "cifar10", "lattice"}
ELSEWHERE |= {"armijo_steps", "descent_steps", "stochastic_steps", "margin_steps"}


def jobs(k):
    """For each job, what grows with k, and a call."""
    X, y = stopping.two_gaussians(2000 * k, -MU, MU, 1)
    logistic, zero, rows = losses.Logistic(X, y, l2=0.01), np.zeros(50), "n = 2,000, d = 50"
    dnf, square, ring = pac.DNF(20, [(1, -2), (3, 4, 5)]), pac.Rectangle(), np.arange(4 * k)
    bits, points = pac.sample(dnf, 5000 * k), np.random.default_rng(0).normal(size=(100 * k, 50))
    timed = {
        f"losses.{kind.__name__}": (rows, lambda kind=kind: kind(X, y).gradient(zero))
        for kind in (losses.LeastSquares, losses.Logistic, losses.Hinge)
    }
    return timed | {
        "optimize.gradient_descent": (rows, lambda: optimize.gradient_descent(logistic, zero)),
        "optimize.armijo": (rows, lambda: optimize.armijo(logistic, zero)),
        "optimize.sgd": (rows, lambda: optimize.sgd(logistic, zero, 0.01)),
        "optimize.sgd, Adam": (
            rows,
            lambda: optimize.sgd(logistic, zero, 0.01, 3, 32, rule="adam"),
        ),
        "stopping.two_gaussians": (rows, lambda: stopping.two_gaussians(2000 * k, -MU, MU, 1)),
        "stopping.fit": (rows, lambda: stopping.fit(X, y)),
        "stopping.fit, plateau": (rows, lambda: stopping.fit(X, y, rule="plateau")),
        "stopping.simulate": (
            "1,000 runs",
            lambda: stopping.simulate(500, 1, 0.5, 8e-4, runs=1000 * k),
        ),
        "stopping.accuracy": ("100 points", lambda: stopping.accuracy(points, MU, 1)),
        "stopping.expected_loss": ("100 points", lambda: stopping.expected_loss(points, MU, 1)),
        "pac.sample": ("n = 5,000 in a 3-DNF", lambda: pac.sample(dnf, 5000 * k)),
        "pac.fit": ("n = 5,000 in a 3-DNF", lambda: pac.fit(dnf, *bits)),
        "pac.experiment": ("1,000 runs, n = 100", lambda: pac.experiment(square, 100, 1000 * k)),
        "pac.examples_needed": ("1/ε = 10", lambda: pac.examples_needed(square, 0.1 / k, 0.05)),
        "pac.labellings": (
            "2⁴ labellings (then 2⁷)",
            lambda: pac.labellings(pac.Interval(), ring[: 4 + k // 3, None] / 10),
        ),
        "pac.held_out_bound": (
            "200 counts",
            lambda: pac.held_out_bound(range(200 * k), 200 * k, 0.05),
        ),
    }


FIXED = {
    "data.mnist_sample": data.mnist_sample,
    "data.mnist": data.mnist,
    "stopping.optimal_scale": lambda: stopping.optimal_scale(1, 0.5, "hinge"),
}
FORMULAS = {
    pac.sample_size: (0.1, 0.05, 800),
    pac.error_bound: (1000, 0.05, 8),
    pac.failure_bound: (1000, 0.1, 8),
    pac.log_failure_bound: (1000, 0.1, 8),
    pac.rectangle_sample_size: (0.1, 0.05),
    pac.confidence_interval: (5, 100),
    pac.dnf_terms: (20,),
    pac.dnf_log_size: (20,),
    pac.grid_log_size: (10, 100),
    bounds.drift_floor: (0.3,),
    bounds.time_bound: (1, 0.3, 0.1),
    bounds.poster_time_bound: (1, 0.3, 0.1),
    bounds.poster_step_limit: (10, 1, 1, 1),
    bounds.log_time_bound_for_any_noise: (1, 1, 1),
    bounds.poster_sideways_bound: (1, 0.1, 10),
    bounds.sideways_bound: (1, 0.1, 10),
}


def milliseconds(job):
    return 1000 * min(repeat(job, timer=time.process_time, number=1, repeat=3))


def untimed():
    """The public functions that this table leaves out without saying so."""
    timed = {name.split(".")[1] for name in [*jobs(1), *FIXED]} | {f.__name__ for f in FORMULAS}
    public = {
        name
        for module in (data, losses, optimize, pac, stopping)
        for name in module.__all__
        if inspect.isfunction(getattr(module, name))
    }
    return public - timed - ELSEWHERE


def table():
    assert not untimed(), untimed()
    yield ["Function", "Usual size", "ms", "At ten times, ms"]
    with threadpool_limits(1):
        for (name, (size, usual)), (_, large) in zip(
            jobs(1).items(), jobs(10).values(), strict=True
        ):
            yield [f"`{name}`", size, f"{milliseconds(usual):.1f}", f"{milliseconds(large):.1f}"]
        for name, job in FIXED.items():
            yield [f"`{name}`", "fixed", f"{milliseconds(job):.1f}", ""]
        slowest = max(milliseconds(lambda f=f, a=a: f(*a)) for f, a in FORMULAS.items())
        yield [f"The slowest of {len(FORMULAS)} bounds and counts", "fixed", f"{slowest:.2f}", ""]
