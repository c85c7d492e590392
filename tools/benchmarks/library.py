"""The library beside what a student would use instead, on one thread."""

from functools import partial
from timeit import repeat

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.linear_model import SGDClassifier
from threadpoolctl import threadpool_limits

from course_lib import losses, optimize, stopping

GRID = 2.0 ** np.arange(-5, 11)
SIZES = [(200, 5), (800, 784), (20_000, 100)]


def plain_descent(X, y, sizes):
    """The loop that a student would write, keeping a loss curve as the library does."""
    signs = 2 * y - 1
    for size in sizes:
        beta, curve = np.zeros(X.shape[1]), []
        for _ in range(100):
            margins = signs * (X @ beta)
            curve.append(np.logaddexp(0, -margins).mean())
            beta = beta + size * (signs * expit(-margins)) @ X / len(y)


def jobs(X, y):
    zero, ridge = np.zeros(X.shape[1]), losses.Logistic(X, y, l2=0.01)
    descend = partial(optimize.gradient_descent, losses.Logistic(X, y), zero, tolerance=0)
    return {
        ("100 steps", "NumPy loop"): (lambda: descend(0.1), lambda: plain_descent(X, y, [0.1])),
        ("100 steps, 16 step sizes", "NumPy loop"): (
            lambda: descend(GRID),
            lambda: plain_descent(X, y, GRID),
        ),
        ("`armijo` to 1e-6", "SciPy L-BFGS-B"): (
            lambda: optimize.armijo(ridge, zero, 10_000, tolerance=1e-6),
            lambda: minimize(
                ridge.value,
                zero,
                jac=ridge.gradient,
                method="L-BFGS-B",
                options={"gtol": 1e-6, "ftol": 0},
            ),
        ),
        ("`stopping.fit`", "`SGDClassifier`, early stopping"): (
            lambda: stopping.fit(X, y),
            lambda: SGDClassifier("log_loss", early_stopping=True, random_state=0).fit(X, y),
        ),
    }


def table():
    yield ["Job", "n × d", "Ours, ms", "Alternative", "Theirs, ms", "Ratio"]
    with threadpool_limits(1):
        for n, d in SIZES:
            mu = np.full(d, d**-0.5)
            for (job, rival), pair in jobs(*stopping.two_gaussians(n, -mu, mu, 0.5)).items():
                ours, theirs = (1000 * min(repeat(run, number=1, repeat=3)) for run in pair)
                yield [
                    job,
                    f"{n:,} × {d}",
                    f"{ours:.1f}",
                    rival,
                    f"{theirs:.1f}",
                    f"{theirs / ours:.1f}",
                ]
