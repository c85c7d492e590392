"""Each theorem of lesson 10, its counterexample, and the claims that its prose makes."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit
from scipy.stats import norm

from course_lib import losses, optimize, stopping
from course_lib.labs.when_to_stop import CHECKPOINTS, endless_sgd

TILT = np.array([[1, 0.8], [0, 0.6]])


@pytest.mark.parametrize("seed", range(5))
def test_proposition_10_1_accuracy_of_recentred_and_folded_samples(seed):
    rng = np.random.default_rng(seed)
    mean_0, mean_1 = rng.normal(size=(2, 3))
    mu, thetas = (mean_1 - mean_0) / 2, rng.normal(size=(20, 3))
    zeta, y = stopping.two_gaussians(40_000, mean_0, mean_1, 1.5, seed)
    xi = (2 * y[:, None] - 1) * (zeta - (mean_0 + mean_1) / 2)
    predicted = stopping.accuracy(thetas, mu, 1.5)
    assert (xi @ thetas.T > 0).mean(axis=0) == pytest.approx(predicted, abs=0.012)
    best = norm.cdf(np.linalg.norm(mu) / 1.5)
    assert predicted.max() < best == pytest.approx(stopping.accuracy(7 * mu, mu, 1.5))


@pytest.mark.parametrize("b", [0.3, 1, 4])
def test_lemma_10_2_steins_identity_holds_for_gaussians_and_not_for_coins(b):
    def difference(z):
        return z * np.tanh(b * z + 0.2) - b * (1 - np.tanh(b * z + 0.2) ** 2)

    assert norm.expect(difference) == pytest.approx(0, abs=1e-8)
    assert difference(np.array([-1, 1])).mean() > 0.01


@pytest.mark.parametrize("loss", ["logistic", "hinge"])
@pytest.mark.parametrize("seed", range(4))
def test_lemma_10_3_the_minimiser_is_rho_mu(loss, seed):
    rng = np.random.default_rng(seed)
    mu = rng.normal(size=3)
    sigma = rng.uniform(0.6, 2) * np.linalg.norm(mu)
    found = minimize(stopping.expected_loss, rng.normal(size=3), (mu, sigma, loss), tol=1e-10).x
    rho = stopping.optimal_scale(np.linalg.norm(mu), sigma, loss)
    assert found == pytest.approx(rho * mu, abs=1e-4)


@pytest.mark.parametrize(
    ("sigma", "rho"), [(0.25, 16.863236), (0.5, 4.671344), (1, 1.433961), (2, 0.491201)]
)
def test_lemma_10_3_hinge_values(sigma, rho):
    assert stopping.optimal_scale(1, sigma, "hinge") == pytest.approx(rho, abs=1e-6)


def test_the_mean_update_is_a_pull_and_a_drag():
    mu, sigma, theta = np.array([1, 0.5]), 0.8, np.array([-0.3, 1.2])
    xi = np.random.default_rng(0).normal(mu, sigma, (400_000, 2))
    p = expit(-xi @ theta)
    split = p.mean() * mu - sigma**2 * np.mean(p * (1 - p)) * theta
    assert p @ xi / len(p) == pytest.approx(split, abs=0.003)


def test_tilted_noise_breaks_the_proposition_and_the_lemma():
    mu, signs = np.array([1, 0]), np.resize([1, -1], 40_000)
    xi = mu + np.random.default_rng(1).normal(size=(40_000, 2)) @ TILT
    found = optimize.armijo(losses.Logistic(signs[:, None] * xi, signs), [0, 0], 300).solution
    assert found == pytest.approx(2 * np.linalg.solve(TILT.T @ TILT, mu), rel=0.05)
    assert np.mean(xi @ found > 0) > np.mean(xi @ mu > 0) + 0.1


def test_fifteen_degrees_cost_less_than_a_point():
    angles = np.radians([0, 15])
    straight, off = stopping.accuracy(np.column_stack([np.cos(angles), np.sin(angles)]), [1, 0], 1)
    assert straight - off < 0.01


@pytest.mark.parametrize("seed", [1, 2])
def test_long_training_gains_little_and_with_flipped_labels_loses(digits, seed):
    clean, noisy = (np.median(endless_sgd(digits, share, seed=seed), axis=0) for share in (0, 0.2))
    assert 0 < clean[-1] - clean[CHECKPOINTS.searchsorted(450)] <= 0.035
    assert noisy[-1] < noisy.max() - 0.03 and noisy.max() > 0.88


def test_on_digits_it_stops_near_the_class_mean_direction_and_small_steps_are_steadier(digits):
    X, y = digits.X_train, digits.y_train
    difference = X[y == 1].mean(axis=0) - X[y == 0].mean(axis=0)
    spreads = []
    for step in (0.1, 1):
        models = [
            stopping.fit(X, y, relative_step=step, bare=True, seed=seed) for seed in range(100, 140)
        ]
        spreads.append(np.std([np.mean(m.predict(digits.X_test) == digits.y_test) for m in models]))
        if step == 0.1:
            cosines = [m.theta @ difference / np.linalg.norm(m.theta) for m in models]
            assert np.mean(cosines) / np.linalg.norm(difference) > 0.9
    assert spreads[1] > 3 * spreads[0]


def test_the_margin_test_stops_before_flipped_labels_do_harm(digits):
    rng = np.random.default_rng(1)
    careless = digits.y_train ^ (rng.random((40, 800)) < 0.2)
    models = [stopping.fit(digits.X_train, labels, bare=True, seed=rng) for labels in careless]
    assert np.mean([model.predict(digits.X_test) == digits.y_test for model in models]) > 0.885
