"""A job that is far too large is refused before it begins, and a long one shows its progress."""

import time
import tracemalloc

import numpy as np
import pytest

from course_lib import limits, losses, optimize, pac, progress, stopping

BOWL = losses.Quadratic([1])
MILLIONS = np.broadcast_to(0.1, 3 * 10**6)
COLUMN = np.linspace(-1, 1, 10**5)[:, None]
TALL = losses.Logistic(COLUMN, COLUMN > 0)

# A job, and what its refusal must name.
HUGE = [
    (lambda: optimize.gradient_descent(BOWL, [1], MILLIONS), "number of step sizes"),
    (lambda: optimize.sgd(BOWL, [1], MILLIONS), "number of step sizes"),
    (lambda: optimize.sgd(BOWL, [1], range(1, 10**9)), "length of step_size"),
    (lambda: optimize.sgd(BOWL, [1], runs=10**8), "step sizes × runs is"),
    (lambda: optimize.sgd(BOWL, [1], runs=10**4, steps=10**9), "runs × steps"),
    (lambda: optimize.gradient_descent(TALL, [0], MILLIONS[:9000]), "scores"),
    (lambda: TALL.value(COLUMN), "points × rows"),
    (lambda: TALL.predict(COLUMN, COLUMN), "points × rows"),
    (lambda: losses.CustomSum(max, max, 10**9), "terms"),
    (lambda: stopping.simulate(500, 1, 0.5, 1e-9, runs=10**6), "runs × updates"),
    (lambda: stopping.simulate(500, 1, 0.5, 1e-12, runs=1, max_updates=10**9), "in a run"),
    (lambda: stopping.simulate(5, 0, 0, 0.1, max_updates=10**9), "in a run"),
    (lambda: stopping.simulate(5, 1, 0.5, MILLIONS), "runs × settings"),
    (lambda: stopping.bounds.time_bound(1, COLUMN + 2, COLUMN.T + 2), "sigma and step_size"),
    (lambda: stopping.two_gaussians(10**8, [0, 0], [1, 1], 1), "n × d"),
    (lambda: pac.examples_needed(pac.Rectangle(), 1e-9, 0.05, most=10**9), "Lower `most`"),
    (lambda: pac.examples_needed(pac.Interval(), 1e-9, 0.05, 10**5, most=10**7), "runs × most"),
    (lambda: pac.experiment(pac.Rectangle(), 10**6, 10**6), "runs × n"),
]


@pytest.mark.parametrize(("job", "cause"), HUGE)
def test_a_huge_job_is_refused_at_once_with_its_cause_and_a_remedy(job, cause):
    tracemalloc.start()
    began = time.process_time()
    try:
        with pytest.raises(ValueError, match=r"the limit is [\d,]+\. \w+") as refusal:
            job()
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert cause in str(refusal.value)
    assert time.process_time() - began < 1 and peak < 50e6


def test_a_generous_cap_is_no_reason_to_refuse_a_short_job():
    assert not stopping.simulate(5, 1, 0.3, 0.1, runs=10**4, max_updates=10**9).capped.any()
    run = optimize.gradient_descent(BOWL, [1], np.linspace(0.1, 1.9, 50), steps=10**9)
    assert set(run.status) == {"converged"}
    assert pac.examples_needed(pac.Advisers(np.zeros(20_000)), 0.1, 0.5, runs=10) == 1


@pytest.mark.parametrize("seed", range(20))
def test_the_limit_on_a_simulation_does_not_overrate_its_length(seed):
    rng = np.random.default_rng(seed)
    dim, norm, sigma = rng.choice([1, 10, 10**4]), rng.choice([0, 1, 1]), 10 ** rng.uniform(-2, 1)
    step = 1 / (50 * (norm**2 + sigma**2 * dim**0.5))  # the manual counts such a run as 50 updates
    trials = stopping.simulate(dim, norm, sigma, step, "hinge", 100, seed, max_updates=200)
    assert trials.updates.mean() > 45


def test_the_history_of_a_tall_table_is_measured_within_the_limit(monkeypatch):
    expected = optimize.armijo(TALL, [0], 3).history.loss
    monkeypatch.setattr(limits, "MOST_NUMBERS", 2 * len(COLUMN))
    step = optimize.sgd(TALL, [0], 1, 1, len(COLUMN))
    assert step.history.loss == pytest.approx(expected[:2])
    assert len(optimize.gradient_descent(TALL, [0], steps=5).history.loss) == 6


LONG = {
    "Descent": lambda: optimize.gradient_descent(BOWL, [1], 1e-3, 500),
    "SGD": lambda: optimize.sgd(BOWL, [1]),
    "Simulation": lambda: stopping.simulate(5, 1, 0.3, 0.1),
    "Learning from 20 examples": lambda: pac.experiment(pac.Rectangle(), 20),
    "Fitting": lambda: pac.labellings(pac.Interval(), [[0.1], [0.5]]),
}


@pytest.mark.parametrize("title", LONG)
def test_progress_is_shown_only_once_a_job_has_taken_long(monkeypatch, capsys, title):
    LONG[title]()
    assert capsys.readouterr() == ("", "")
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    LONG[title]()
    assert f"{title}: " in capsys.readouterr().err
