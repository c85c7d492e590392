"""One epoch of `optimize.sgd` beside the same fits with `SGDClassifier`, on one thread."""

import time
from functools import partial
from statistics import geometric_mean
from timeit import timeit

import numpy as np
from scipy.special import expit
from sklearn.linear_model import SGDClassifier
from threadpoolctl import threadpool_limits

from course_lib import data, losses, optimize, stopping

STEP_SIZES = np.geomspace(1e-4, 1e-1, 100)
DIMENSIONS = [2, 10, 50, 100, 200, 300, 500, 784, 1000]


def problems():
    for d in DIMENSIONS:
        mu = np.full(d, d**-0.5)
        yield stopping.two_gaussians(5_000, -mu, mu, 1)
    digits = data.mnist(7, 9)
    yield digits.X_train, digits.y_train


def ours(X, y, step_size=0.01, runs=None):
    optimize.sgd(losses.Logistic(X, y), np.zeros(X.shape[1]), step_size, epochs=1, runs=runs)


def scikit_learn(X, y, step_size=0.01, seed=0):
    same = {"penalty": None, "fit_intercept": False, "learning_rate": "constant", "tol": None}
    SGDClassifier("log_loss", eta0=step_size, max_iter=1, random_state=seed, **same).fit(X, y)


def bare_loop(X, y):
    beta = np.zeros(X.shape[1])
    for j in np.random.default_rng(0).permutation(len(y)):
        beta -= 0.01 * (expit(X[j] @ beta) - y[j]) * X[j]


JOBS = {
    ("100 seeds", "`SGDClassifier`"): (
        lambda X, y: ours(X, y, runs=100),
        lambda X, y: [scikit_learn(X, y, seed=seed) for seed in range(100)],
    ),
    ("100 step sizes", "`SGDClassifier`"): (
        lambda X, y: ours(X, y, STEP_SIZES),
        lambda X, y: [scikit_learn(X, y, size) for size in STEP_SIZES],
    ),
    ("One run", "NumPy loop"): (ours, bare_loop),
    ("One run", "`SGDClassifier`"): (ours, scikit_learn),
}


def milliseconds(jobs, X, y):
    """The best of three for each job. They take turns, so that a busy spell slows them all."""
    rounds = [
        [timeit(partial(job, X, y), timer=time.process_time, number=1) for job in jobs]
        for _ in range(3)
    ]
    return 1000 * np.min(rounds, axis=0)


def table():
    yield ["Job", "n × d", "Ours, ms", "Alternative", "Theirs, ms", "Ratio"]
    cases = list(problems())
    with threadpool_limits(1):
        for (job, rival), pair in JOBS.items():
            ratios = []
            for X, y in cases:
                mine, theirs = milliseconds(pair, X, y)
                ratios.append(theirs / mine)
                size = "{:,} × {}".format(*X.shape)
                yield [job, size, f"{mine:.1f}", rival, f"{theirs:.1f}", f"{ratios[-1]:.2f}"]
            yield [job, "geometric mean", "", rival, "", f"**{geometric_mean(ratios):.2f}**"]
