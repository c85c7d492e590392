import math
from itertools import product

import numpy as np
import pytest

from course_lib import pac
from course_lib.labs import pac_bounds as labs

WORLDS = {
    name: pac.GridThresholds(weights=weights, ties="worst")
    for name, weights in labs.distributions().items()
}


def test_lemma_8_1_holds_on_the_unit_interval_and_its_powers_fail_beyond():
    epsilon, n = np.linspace(0, 1, 201)[:, None], np.arange(1, 100)
    assert ((1 - epsilon) ** n <= np.exp(-epsilon * n)).all()
    assert math.exp(-3 * 2) < (1 - 3) ** 2


def test_lemma_8_2_for_every_pair_of_events_on_a_die():
    events = np.array(list(product((False, True), repeat=6)))
    first, second = events[:, None], events[None]
    slack = first.sum(axis=-1) + second.sum(axis=-1) - (first | second).sum(axis=-1)
    assert (slack >= 0).all() and np.array_equal(slack == 0, ~(first & second).any(axis=-1))
    titles = [
        axes.get_title() for axes in labs.dice(({1, 3, 5}, {1, 2}), ({1}, {4, 5, 6})).figure.axes
    ]
    assert titles == ["A or B: 4/6.  Bound: 5/6", "A or B: 4/6.  Bound: 4/6"]


@pytest.mark.parametrize("name", WORLDS)
def test_theorem_8_3_holds_for_the_worst_learner_in_every_world(name):
    world = WORLDS[name]
    for epsilon, delta in [(0.1, 0.05), (0.3, 0.2)]:
        n = pac.sample_size(epsilon, delta, world.log_size)
        assert pac.experiment(world, n, 300, seed=11).failure_rate(epsilon).high < delta


def test_theorem_8_3_holds_exactly_for_random_advisers():
    rng = np.random.default_rng(0)
    for size, epsilon, delta in rng.uniform([1, 0.01, 0.001], [300, 0.5, 0.5], (100, 3)):
        problem = pac.Advisers([0, *rng.uniform(epsilon, 1.05 * epsilon, int(size))])
        n = pac.sample_size(epsilon, delta, problem.log_size)
        assert 0 < problem.failure_probability(n, epsilon) <= delta


def test_the_worlds_differ_and_a_shift_breaks_the_guarantee():
    rates = {name: pac.experiment(w, 15, 400, 12).failure_rate(0.1) for name, w in WORLDS.items()}
    easiest = rates.pop("borderline")
    assert all(easiest.high < rate.low for rate in rates.values())
    for n in (100, 1000):
        away = pac.experiment(WORLDS["islands"], n, 50, seed=13, tested_on=WORLDS["borderline"])
        assert (away.errors > 0.1).all()


def test_the_counts_in_the_prose():
    assert (pac.GridThresholds().errors > 0.1).sum() == 967
    sizes = [pac.dnf_log_size(10), pac.dnf_log_size(20)]
    sizes += [pac.grid_log_size(*grid) for grid in [(2, 10), (2, 100), (10, 100)]]
    assert [pac.sample_size(0.1, 0.05, size) for size in sizes] == [8071, 68_791, 100, 169, 537]
    assert pac.dnf_log_size(1000) / 1000**3 == pytest.approx(0.92, abs=0.005)
    assert 2950 < pac.dnf_log_size(20) / math.log(10) < 3000
    assert pac.failure_bound(200, 0.1, math.log(1000)) < 0.05 / 20_000
    usual, sure = (pac.sample_size(0.1, delta, pac.dnf_log_size(22)) for delta in (0.05, 1e-6))
    assert sure - usual == pytest.approx(110, abs=3)
    assert sure < 100_000 < pac.sample_size(0.1, 0.05, pac.dnf_log_size(23))


@pytest.mark.parametrize(("d", "terms", "functions"), [(3, 26, 256), (4, 64, 43_146)])
def test_many_formulas_compute_the_same_function(d, terms, functions):
    problem, inputs = pac.DNF(d, []), np.array(list(product((False, True), repeat=d)))
    tables = np.array([0])
    for term in problem.terms:
        table = problem.predict(term[None], inputs) @ 2 ** np.arange(2**d)
        tables = np.union1d(tables, tables | table)
    assert (len(problem.terms), len(tables)) == (terms, functions)


def test_the_bound_is_nearly_tight_for_advisers_and_loose_for_3_dnf():
    advisers = pac.Advisers([0] + [0.1001] * 999)
    rate = pac.experiment(advisers, 80, 600, seed=14).failure_rate(0.1)
    assert 0.05 < rate.low <= advisers.failure_probability(80, 0.1) <= rate.high
    dnf = pac.DNF(10, [(1, -5, 10), (-3, 2), (-1, 2, 10)])
    assert 125 <= pac.examples_needed(dnf, 0.1, 0.05, runs=400, seed=15) <= 8071 / 50


def test_each_parameter_of_a_box_costs_a_little_over_ten_examples():
    few, many = (
        pac.examples_needed(pac.Box([0] * d, [0.5 ** (1 / d)] * d), 0.1, 0.05, seed=16)
        for d in (1, 16)
    )
    assert 10 < (many - few) / 30 < 13
