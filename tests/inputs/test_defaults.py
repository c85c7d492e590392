"""A call with its options left out equals the call with the manual's defaults written in."""

import numpy as np
import pytest

from course_lib import losses, optimize, pac, stopping

LOSS = losses.LeastSquares([[1, 0], [0, 0.1], [1, 0.1]], [1, 2, 9])


@pytest.mark.parametrize(
    ("method", "defaults"),
    [
        (optimize.gradient_descent, {"step_size": 0.1, "steps": 100}),
        (optimize.armijo, {"steps": 100, "step_size": 1, "c": 0.5, "rule": "double-or-halve"}),
        (optimize.sgd, {"step_size": 0.1, "epochs": 3, "batch_size": 1, "seed": 0}),
    ],
)
def test_the_optimisers(method, defaults):
    implied, written = method(LOSS, [0, 0]), method(LOSS, [0, 0], **defaults)
    assert np.array_equal(implied.history.beta, written.history.beta)


def test_the_learning_problems():
    problem = pac.IntegerThreshold()
    assert (problem.size, problem.cut, pac.DNF(5, []).k) == (1000, 500, 3)


def test_the_learning_experiments():
    problem = pac.Threshold()
    assert np.array_equal(pac.sample(problem, 3)[0], pac.sample(problem, 3, seed=0)[0])
    implied, written = pac.experiment(problem, 3), pac.experiment(problem, 3, runs=1000, seed=0)
    assert np.array_equal(implied.errors, written.errors)
    for epsilon in (0.02, 0.03, 0.05):
        needed = pac.examples_needed(problem, epsilon, 0.005)
        assert needed == pac.examples_needed(problem, epsilon, 0.005, runs=1000, seed=0)


def test_the_stopping_runs():
    X, y = stopping.two_gaussians(50, [0], [1], 1)
    assert np.array_equal(stopping.fit(X, y).margins, stopping.fit(X, y, seed=0).margins)
    implied, written = stopping.simulate(3, 1, 1, 1), stopping.simulate(3, 1, 1, 1, seed=0)
    assert np.array_equal(implied.along, written.along)


def test_the_cap_on_a_fit():
    assert stopping.fit([[-1], [1]], [0, 1], "hinge", relative_step=1e-9).updates == 100_000


def test_the_cap_on_a_simulation():
    assert stopping.simulate(1, 1, 0, 1e-9, "hinge", runs=1).updates == 100_000
