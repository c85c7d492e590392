"""Each theorem of lesson 05, its counterexample, and the claims that its prose makes."""

from itertools import combinations, product

import numpy as np
import pytest

from course_lib import losses, optimize
from course_lib.labs import mini_batches as labs
from course_lib.labs.shared.problems import digit_problem, line_fit, single_gradients


def gradients(loss, beta, batches):
    rows = np.array(list(batches))
    return loss.batch_gradient(np.tile(beta, (len(rows), 1)), rows)


def neighbours(order, size):
    return order[(np.arange(len(order))[:, None] + range(size)) % len(order)]


def small_problem(seed):
    rng = np.random.default_rng(seed)
    return losses.Logistic(rng.normal(size=(6, 3)), np.arange(6) % 2, l2=0.1), rng.normal(size=3)


@pytest.mark.parametrize("size", range(1, 7))
def test_theorem_5_1_is_exact_over_every_possible_batch(size):
    loss, beta = small_problem(size)
    V = single_gradients(loss, beta).var(axis=0).sum()
    laws = [
        (product(range(6), repeat=size), V / size),
        (combinations(range(6), size), V / size * (6 - size) / 5),
    ]
    for batches, law in laws:
        g = gradients(loss, beta, batches)
        assert g.mean(axis=0) == pytest.approx(loss.gradient(beta))
        assert g.var(axis=0).sum() == pytest.approx(law)


def test_theorem_5_1_fails_for_neighbours_of_which_128_are_worth_about_thirty():
    loss, best = digit_problem()
    each = single_gradients(loss, best)
    g = gradients(loss, best, neighbours(each[:, 0].argsort(), 128))
    assert g.mean(axis=0) == pytest.approx(0, abs=1e-7)
    assert 22 < each.var(axis=0).sum() / g.var(axis=0).sum() < 38


@pytest.mark.parametrize("size", range(1, 5))
@pytest.mark.parametrize("seed", range(3))
def test_theorem_5_2_ceiling_and_its_lowest_point(seed, size):
    loss, beta = small_problem(seed)
    M, signal = loss.smoothness, np.sum(loss.gradient(beta) ** 2)
    V = single_gradients(loss, beta).var(axis=0).sum()
    etas, g = np.linspace(0, 2, 201) / M, gradients(loss, beta, product(range(6), repeat=size))
    change = loss.value(beta - etas[:, None, None] * g).mean(axis=1) - loss.value(beta)
    ceiling = -etas * signal + etas**2 * M / 2 * (signal + V / size)
    share = size / (size + V / signal)
    assert (change <= ceiling + 1e-12).all()
    assert etas[ceiling.argmin()] * M == pytest.approx(share, abs=0.006)
    assert ceiling.min() == pytest.approx(-signal / (2 * M) * share, rel=0.01)


def test_theorem_5_2_fails_for_neighbours_which_do_no_better_than_four_random_ones():
    loss, beta, etas = line_fit().loss, np.array([0.6, 0.4]), np.linspace(0.01, 0.45, 45)
    g = gradients(loss, beta, neighbours((loss.X @ beta - loss.y).argsort(), 16))
    change = loss.value(beta - etas[:, None, None] * g).mean(axis=1) - loss.value(beta)
    signal, V = np.sum(loss.gradient(beta) ** 2), single_gradients(loss, beta).var(axis=0).sum()
    ceiling = {
        s: -etas * signal + etas**2 * loss.smoothness / 2 * (signal + V / s) for s in (4, 16)
    }
    assert (change > ceiling[16]).all() and change.min() > ceiling[4].min()


@pytest.mark.parametrize("seed", range(3))
def test_small_batches_save_steps_but_not_gradients_and_large_ones_save_neither(seed):
    found, sizes = labs.tuned(seed), labs.BATCH_SIZES
    work, small = found.steps * sizes, sizes <= 128
    assert (work[small] > 1000).all() and (work[small] < 2400).all()
    rate = found.step_size[small] / sizes[small]
    assert rate.max() <= 3 * rate.min()
    assert found.step_size[-1] <= 2 * found.step_size[sizes == 256] and work[-1] > 4 * work[0]


@pytest.mark.parametrize("seed", range(1, 4))
def test_the_critical_batch_size_grows_along_a_run(seed):
    loss, _ = digit_problem()
    path = optimize.sgd(loss, np.zeros(20), 0.25, steps=100, batch_size=16, seed=seed).history.beta
    first, last = (
        single_gradients(loss, beta).var(axis=0).sum() / np.sum(loss.gradient(beta) ** 2)
        for beta in path[[0, -1]]
    )
    assert 5 < first < 20 and last > 300


def test_four_steps_cannot_match_sgd():
    lab = labs.paths_lab()
    for _, step_size in lab.controls["step_size"].options:
        assert not lab.draw(step_size=step_size, size=25).solved
