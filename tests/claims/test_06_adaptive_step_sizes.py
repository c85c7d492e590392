"""Each theorem of lesson 06, its counterexample, and the claims that its prose makes."""

from collections import defaultdict
from functools import partial

import numpy as np
import pytest

from course_lib import losses, optimize
from course_lib.labs import adaptive as labs
from course_lib.labs.shared import rule_race
from course_lib.optimize import rules

SEEDS = pytest.mark.parametrize("seed", range(5))


def directions(rule, gradients):
    memory = defaultdict(float)
    return np.array([rule(g, memory) for g in gradients])


def rolled(loss, start, step_size, inertia, steps):
    rule = partial(rules.momentum, inertia=inertia)
    return optimize.sgd(loss, start, step_size, steps=steps, rule=rule, checkpoints=steps).history


@SEEDS
def test_theorem_6_1_the_distance_shrinks_by_the_root_of_the_inertia(seed):
    rng = np.random.default_rng(seed)
    curvatures = np.sort(10 ** rng.uniform(-1, 2, 5))
    root_kappa = np.sqrt(curvatures[-1] / curvatures[0])
    root = rng.uniform((root_kappa - 1) / (root_kappa + 1), 1)
    low, high = (1 - root) ** 2 / curvatures[0], (1 + root) ** 2 / curvatures[-1]
    assert low < high
    start, eta = rng.normal(size=5), rng.uniform(low, high)
    path = rolled(losses.Quadratic(curvatures), start, eta, root**2, 600).beta
    scaled = np.linalg.norm(path / root ** np.arange(601)[:, None], axis=1)
    assert scaled[300:].max() == pytest.approx(scaled[:300].max(), rel=0.3)


def test_theorem_6_1_fails_on_a_strongly_convex_function_that_is_not_quadratic():
    def value(b):
        return 12.5 * b**2 - 12 * np.clip(b - 1, 0, 1) ** 2 - 24 * np.maximum(b - 2, 0)

    bent = losses.Custom(value, lambda b: 25 * b - 24 * np.clip(b - 1, 0, 1))
    points = np.linspace(-1, 4, 23)[:, None]
    slopes = (bent.value(points + 1e-7) - bent.value(points - 1e-7)) / 2e-7
    assert slopes == pytest.approx(bent.gradient(points).ravel(), abs=1e-4)
    assert (1 - 0.45**0.5) ** 2 < 0.11 < (1 + 0.45**0.5) ** 2 / 25
    tail = rolled(bent, [3.3], 0.11, 0.45, 600).beta[-6:, 0]
    assert tail[:3] == pytest.approx(tail[3:]) and abs(tail).min() > 0.5
    assert optimize.gradient_descent(bent, [3.3], 1 / 25).status == "converged"


@SEEDS
def test_proposition_6_2_scales_cancel_unless_the_valley_is_turned(seed):
    rng = np.random.default_rng(seed)
    start, rule = rng.normal(size=4), partial(rules.adagrad, tiny=0)

    def end(scales, turn):
        loss = losses.Custom(
            lambda b: scales @ np.cosh(turn @ b), lambda b: turn.T @ (scales * np.sinh(turn @ b))
        )
        return optimize.sgd(loss, start, 0.3, steps=8, rule=rule).solution

    scales, turn = 10 ** rng.uniform(-4, 4, 4), np.linalg.qr(rng.normal(size=(4, 4))).Q
    assert end(scales, np.eye(4)) == pytest.approx(end(np.ones(4), np.eye(4)))
    assert end(scales, turn) != pytest.approx(end(np.ones(4), turn), abs=0.01)


@pytest.mark.parametrize("decay", [0, 0.5, 0.999])
def test_lemma_6_3_the_corrected_memory_is_a_weighted_mean(decay):
    rule = partial(rules.adam, inertia=0, decay=decay, tiny=0)
    gradients = np.random.default_rng(0).normal(size=40)
    for t, estimate in enumerate((gradients / directions(rule, gradients)) ** 2, start=1):
        weights = decay ** np.arange(t)[::-1]
        assert estimate == pytest.approx(np.average(gradients[:t] ** 2, weights=weights))
        assert weights[-1] / weights.sum() >= 1 - decay - 1e-12


def test_what_each_rule_makes_of_a_gradient_that_drops():
    stream, t = np.where(np.arange(10_000) < 100, 100.0, 1.0), np.arange(1, 101)
    step = {name: directions(rule, stream) for name, rule in rules.RULES.items()}
    assert step["adagrad"][:100] == pytest.approx(t**-0.5) and step["adagrad"][100:].max() < 0.002
    assert step["adadelta"][0] == pytest.approx(np.sqrt(1e-6 / 0.1))
    assert step["rmsprop"][[0, -1]] == pytest.approx([10, 1])
    assert step["adam"][:100] == pytest.approx(1) and step["adam"][150:3000].max() < 0.2
    assert round(((1 - 0.9**t) / np.sqrt(1 - 0.999**t)).max(), 1) == 6.6


@pytest.mark.parametrize("C", [2.001, 3, 10, 1000])
def test_theorem_6_4_every_cycle_goes_uphill(C):
    rule = partial(rules.adam, inertia=0, decay=1 / (1 + C**2), tiny=0)
    moves = -directions(rule, np.tile([C, -1, -1], 50)).reshape(-1, 3).sum(axis=1)
    assert moves.min() >= 0.29


def test_theorem_6_4_fails_with_a_long_memory_and_no_memory_finds_the_median():
    moves = -directions(partial(rules.adam, inertia=0), np.tile([3.0, -1, -1], 50))
    assert moves.reshape(-1, 3).sum(axis=1)[1:].max() < 0
    rule = partial(rules.adam, inertia=0, decay=0)
    run = optimize.sgd(labs.three_readings(), [-2], 0.01, 500, sampling="in order", rule=rule)
    assert run.solution == pytest.approx(1, abs=0.03)


@SEEDS
def test_one_column_in_other_units_stops_sgd_but_not_adagrad(compact, seed):
    mixed, grid = compact.X * np.append(np.ones(19), 1000), 2.0 ** np.arange(-25, 5)

    def best(X, rule):
        loss = losses.Logistic(X, compact.y)
        run = optimize.sgd(
            loss, np.zeros(20), grid, 5, 32, rule=rule, average=0.5, runs=10, seed=seed
        )
        return loss.value(run.solution).mean(axis=1).min()

    assert best(compact.X, "plain") == pytest.approx(0.15, abs=0.01)
    assert best(mixed, "plain") > 0.68 and best(mixed, "adagrad") < 0.2
    assert best(compact.X * np.append(1000, np.ones(19)), "adagrad") > 0.22


@pytest.mark.parametrize("seed", [1, 2])
def test_adam_gains_on_the_axes_and_least_after_a_rotation(seed):
    raw, mixed, turned = (
        {
            rule: np.median(rule_race.tune_and_run(track, rule, seed).losses)
            for rule in ("plain", "momentum", "adam")
        }
        for track in rule_race.tracks(seed).values()
    )
    gains = [track["adam"] / track["plain"] for track in (raw, mixed, turned)]
    assert max(gains[:2]) < 0.7 < gains[2]
    for rule in ("plain", "momentum"):
        assert turned[rule] == pytest.approx(mixed[rule])
    assert turned["adam"] == pytest.approx(turned["momentum"], rel=0.15)
