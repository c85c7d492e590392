"""Where input stops being accepted: each limit is tried from both sides."""

import numpy as np
import pytest

from course_lib import inputs, limits, losses, optimize, pac, stopping
from course_lib.optimize import _arguments
from course_lib.pac import _guards, dnf, experiments, linear, problem
from course_lib.stopping import _settings, bounds, gaussian, rules, simulation

LINE = {"target": [1, 1], "points": [[0], [1]]}


def grid(values=(0, 1), **settings):
    return pac.GridThresholds(values=values, **LINE, **settings)


def measured(**settings):
    return pac.examples_needed(pac.Advisers([0]), 0.1, 0.5, **settings)


def fitted(**settings):
    return stopping.fit(np.arange(6)[:, None], [0, 0, 0, 1, 1, 1], **settings)


def set_aside(size):
    return fitted(rule=lambda run: [run.set_aside(size), next(iter(run))])


# What is limited: a call of it, values that are just allowed, and values that are just not.
RANGES = {
    "terms": (lambda n: losses.CustomSum(max, max, n), [1], [0]),
    "log_size": (lambda size: pac.sample_size(0.1, 0.1, size), [0, 2**63 - 1], [2**63]),
    "n of a bound": (lambda n: pac.error_bound(n, 0.1, 1), [1, 10**18], [0, 10**19]),
    "n held out": (lambda n: pac.held_out_bound(0, n, 0.1), [1], [0]),
    "n of an interval": (lambda n: pac.confidence_interval(0, n), [1], [0]),
    "n of Interval": (lambda n: pac.Interval().failure_probability(n, 0.1), [1], [0]),
    "n of Rectangle": (
        lambda n: pac.Rectangle().failure_probability(n, 0.9),
        [1, 10**6],
        [0, 10**6 + 1],
    ),
    "an adviser's error": (lambda error: pac.Advisers([error]), [0, 1], [-0.01, 1.01]),
    "low": (lambda low: pac.Interval(low, 0.5), [0, 0.49], [-0.01, 0.5]),
    "high": (lambda high: pac.Interval(0.5, high), [1], [1.01]),
    "size": (lambda size: pac.IntegerThreshold(size, 0), [1], [0]),
    "cut": (lambda cut: pac.IntegerThreshold(10, cut), [0, 9], [-1, 10]),
    "d of a DNF": (pac.dnf_terms, [1], [0]),
    "k": (lambda k: pac.dnf_terms(5, k), [1, 30], [0, 31]),
    "d of a DNF that is listed": (lambda d: pac.DNF(d, []), [114], [115]),
    "d of a 1-DNF that is listed": (lambda d: pac.DNF(d, [], 1), [10**6], [10**6 + 1]),
    "d of a grid": (lambda d: pac.grid_log_size(d, 2), [1, 10**18], [0, 2 * 10**18]),
    "values to count": (lambda values: pac.grid_log_size(1, values), [1, 2**64], [0, 2**65]),
    "values to list": (lambda n: grid(range(1, n + 1)), [1], [0]),
    "noise": (lambda noise: grid(noise=noise), [0, 0.5], [-0.01, 0.51]),
    "a weight": (lambda weight: grid(weights=[weight, 1]), [0], [-0.01]),
    "runs": (lambda runs: pac.experiment(pac.Threshold(), 1, runs), [1, 10**6], [0, 10**6 + 1]),
    "runs to measure delta": (lambda runs: measured(runs=runs), [10], [9]),
    "most": (lambda most: measured(most=most), [1], [0]),
    "preliminary": (lambda size: fitted(preliminary=size), [2], [1]),
    "max_updates": (lambda most: fitted(max_updates=most), [0, 10**7], [-1, 10**7 + 1]),
    "rows set aside": (set_aside, [1, 3], [0, 4]),
    "validation size": (rules.small_validation, [1], [0]),
    "overtime": (rules.overtime, [1], [0.99]),
    "tolerance": (rules.plateau, [0, 0.49], [-0.01, 0.5]),
    "caution": (lambda caution: rules.plateau(caution=caution), [0], [-0.01]),
    "margins": (lambda n: rules.last_gain(np.ones(n)), [4], [3]),
    "dim of a bound": (lambda dim: bounds.poster_step_limit(dim, 1, 1, 1), [1], [0]),
    "signal to noise": (
        lambda ratio: stopping.optimal_scale(ratio, 1, "hinge"),
        [0.001, 1000],
        [0.00099, 1000.5],
    ),
    "Gaussian samples": (lambda n: stopping.two_gaussians(n, [0], [1], 1), [1], [0]),
    "simulated runs": (lambda runs: stopping.simulate(1, 1, 0, 1, runs=runs), [1], [0]),
}


@pytest.mark.parametrize("name", RANGES)
def test_a_range_includes_its_ends_and_no_more(name):
    call, allowed, refused = RANGES[name]
    for value in allowed:
        call(value)
    for value in refused:
        with pytest.raises(ValueError, match=r"must|too large|looks like|need|at most"):
            call(value)


class Coin(pac.Problem):
    """Three features, and an error that has to be estimated."""

    dimension = 3

    def sample(self, size, rng):
        return np.zeros((*size, 3)), rng.random(size) < 0.5

    def predict(self, h, X):
        return np.full(len(X), h)

    def learn(self, X, y):
        return y[0]


class FairCoin(Coin):
    def error(self, h):
        return 0.5


def two_runs(n, d, step_sizes, batch_size):
    loss = losses.LeastSquares(np.ones((n, d)), np.ones(n))
    return optimize.sgd(loss, np.zeros(d), [0.01] * step_sizes, 1, batch_size, runs=2)


def three_descents(n, d):
    loss = losses.LeastSquares(np.ones((n, d)), np.ones(n))
    return optimize.gradient_descent(loss, np.zeros(d), [0.01] * 3, steps=7)


def simulated(**changes):
    """Runs that need 1/(α‖μ‖²) = 4 and 8 updates."""
    return stopping.simulate(1, 2, 0, [1 / 16, 1 / 32], "hinge", runs=3, **changes)


PAIR = losses.Logistic([[1], [-1]], [0, 1])

# A limit, a job, and the size of that job counted by hand.
JOBS = {
    "runs of one setting": (simulation, "MOST_RUNS", lambda: stopping.simulate(1, 1, 0, 1), 1000),
    "the order of the rows": (limits, "MOST_NUMBERS", lambda: two_runs(9, 2, 2, 2), 2 * 9),
    "the batches": (limits, "MOST_NUMBERS", lambda: two_runs(4, 3, 2, 4), 2 * 4 * 3),
    "the iterates": (limits, "MOST_NUMBERS", lambda: two_runs(4, 3, 5, 2), 2 * 5 * 3),
    "the scores": (limits, "MOST_NUMBERS", lambda: two_runs(4, 2, 5, 3), 2 * 5 * 3),
    "hypotheses": (linear, "MOST_HYPOTHESES", lambda: grid([0, 1, 2]), 3 * 3),
    "pairs": (linear, "MOST_PAIRS", lambda: grid([0, 1, 2]), 3 * 3 * 2),
    "terms": (dnf, "MOST_TERMS", lambda: pac.DNF(2, []), 4 + 4),
    "numbers": (_guards, "MOST_NUMBERS", lambda: pac.sample(Coin(), 7), 7 * 3),
    "points": (experiments, "MOST_POINTS_TO_LABEL", lambda: pac.labellings(Coin(), np.eye(3)), 3),
    "a grid's fit": (linear, "MOST_PRODUCTS", lambda: pac.fit(grid(), [[0]] * 3, [1] * 3), 4 * 3),
    "labellings": (
        _guards,
        "MOST_NUMBERS_IN_ALL",
        lambda: pac.labellings(Coin(), np.eye(3)),
        8 * 9,
    ),
    "an experiment": (_guards, "MOST_NUMBERS_IN_ALL", lambda: pac.experiment(Coin(), 5, 4), 4 * 15),
    "a search": (_guards, "MOST_NUMBERS_IN_ALL", lambda: measured(most=20_000), 1000 * 20_000),
    "an estimate": (problem, "MOST_FEATURES_TO_ESTIMATE", lambda: Coin().error(True), 3),
    "step sizes": (_arguments, "MOST_STEP_SIZES", lambda: three_descents(2, 2), 3),
    "runs of SGD": (_arguments, "MOST_RUNS", lambda: two_runs(4, 2, 5, 3), 2 * 5),
    "steps of SGD": (_arguments, "MOST_STEPS", lambda: two_runs(4, 2, 5, 1), 2 * 5 * 4),
    "steps of descent": (_arguments, "MOST_STEPS", lambda: three_descents(2, 2), 3 * 7),
    "scores of descent": (limits, "MOST_NUMBERS", lambda: three_descents(9, 2), 3 * 9),
    "iterates of descent": (limits, "MOST_NUMBERS", lambda: three_descents(2, 9), 3 * 9),
    "values": (limits, "MOST_NUMBERS", lambda: PAIR.value(np.ones((3, 4, 1))), 12 * 2),
    "gradients": (limits, "MOST_NUMBERS", lambda: PAIR.gradient(np.ones((3, 1))), 3 * 2),
    "predictions": (limits, "MOST_NUMBERS", lambda: PAIR.predict([[1]] * 3, [[1]] * 5), 3 * 5),
    "a range": (inputs, "LONGEST_RANGE", lambda: losses.Quadratic(range(6)), 6),
    "updates of a run": (simulation, "MOST_UPDATES_OF_A_RUN", simulated, 8),
    "updates": (simulation, "MOST_UPDATES", simulated, 3 * (4 + 8)),
    "capped updates": (simulation, "MOST_UPDATES", lambda: simulated(max_updates=5), 3 * (4 + 5)),
    "settings": (
        _settings,
        "MOST_SETTINGS",
        lambda: bounds.time_bound(1, [[1], [2]], [1, 2, 3]),
        6,
    ),
    "samples": (gaussian, "MOST_DRAWN", lambda: stopping.two_gaussians(5, [0, 0], [1, 1], 1), 10),
    "integrals": (
        gaussian,
        "MOST_POINTS_TO_INTEGRATE",
        lambda: stopping.expected_loss(np.ones((4, 2)), [1, 1], 1),
        4,
    ),
}


@pytest.mark.parametrize("name", JOBS)
def test_a_job_is_refused_exactly_when_it_is_larger_than_its_limit(monkeypatch, name):
    module, limit, job, size = JOBS[name]
    monkeypatch.setattr(module, limit, size)
    job()
    monkeypatch.setattr(module, limit, size - 1)
    with pytest.raises(ValueError, match=r"too large|must be a whole number|The limit is"):
        job()


@pytest.mark.parametrize(("error", "allowed"), [(0, True), (1 + 1e-12, True), (1.001, False)])
def test_an_error_may_pass_one_by_rounding_alone(error, allowed):
    coin = FairCoin()
    coin.error = lambda h: error
    if allowed:
        assert pac.experiment(coin, 1, 1).errors == error
    else:
        with pytest.raises(ValueError, match="one probability"):
            pac.experiment(coin, 1, 1)
