"""Each theorem of lesson 01, its counterexample, and the claims that its prose makes."""

import numpy as np
import pytest

from course_lib import losses, optimize


@pytest.mark.parametrize("seed", range(5))
def test_theorem_1_1_no_direction_is_steeper_than_minus_the_gradient(compact, seed):
    rng = np.random.default_rng(seed)
    beta = rng.normal(size=20)
    g = compact.gradient(beta)
    directions = np.vstack([-g, -g + 0.3 * np.linalg.norm(g) * rng.normal(size=(200, 20))])
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    slopes = (compact.value(beta + 1e-7 * directions) - compact.value(beta)) / 1e-7
    assert slopes == pytest.approx(directions @ g, abs=1e-6)
    assert slopes.argmin() == 0 and slopes[0] == pytest.approx(-np.linalg.norm(g), abs=1e-6)


def test_theorem_1_1_fails_on_the_crease():
    crease, here = losses.Crease(), np.ones(2)
    sizes = np.logspace(-10, 0)[:, None]
    assert (crease.value(here - sizes * crease.gradient(here)) > crease.value(here)).all()
    assert (crease.value(here - sizes * here) < crease.value(here)).all()


@pytest.fixture(scope="module")
def long_run(digits):
    box = losses.Logistic(digits.X_train, digits.y_train)
    return box, optimize.gradient_descent(box, np.zeros(784), 0.5, 5000).history


def test_theorem_1_2_stretching_a_separator_always_helps_until_labels_conflict(digits, long_run):
    box, history = long_run
    assert np.array_equal(box.predict(history.beta[-1], digits.X_train), digits.y_train)
    stretches = np.geomspace(1, 1000, 30)[:, None] * history.beta[-1]
    values = box.value(stretches)
    assert (np.diff(values) < 0).all() and 0 < values[-1] < 1e-50
    rows = [*range(800), 0]
    spoiled = losses.Logistic(digits.X_train[rows], digits.y_train[rows] ^ (np.arange(801) == 800))
    values = spoiled.value(stretches)
    assert 0 < values.argmin() < 29 and values.min() > 2 * np.log(2) / 801


def test_long_training_grows_the_weights_and_does_not_help_on_new_digits(digits, long_run):
    box, history = long_run
    assert (np.diff(np.linalg.norm(history.beta[20:], axis=1)) > 0).all()
    assert (np.diff(history.loss[10:]) < 0).all()
    assert 70 < losses.Logistic(digits.X_test, digits.y_test).value(history.beta).argmin() < 150
    errors = (box.predict(history.beta, digits.X_test) != digits.y_test).sum(axis=1)
    assert errors[3500:].min() >= errors[90:130].max()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("size", [0.01, 0.03, 0.05, 0.1, 0.2])
def test_ten_steps_beat_200_jiggles_of_any_size(long_run, seed, size):
    box, history = long_run
    dials = np.zeros(784)
    for jiggle in np.random.default_rng(seed).normal(0, size, (200, 784)):
        dials = min(dials, dials + jiggle, key=box.value)
    assert history.loss[11] < box.value(dials)
