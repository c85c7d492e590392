"""Each theorem of lesson 11, the steps of its proof, its counterexample and the prose's claims."""

from itertools import product

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.special import expit
from scipy.stats import norm

from course_lib import stopping
from course_lib.labs.why_it_stops import drift
from course_lib.stopping import bounds

LOSSES = pytest.mark.parametrize("loss", ["logistic", "hinge"])
TESTS = pytest.mark.parametrize("test", ["update", "fresh"])
MU = np.array([1.0, 0.0])
GRID = norm.ppf((np.arange(200) + 0.5) / 200)  # equally likely values of a standard Gaussian


def psi(z):
    return quad(lambda value: (value - z) * norm.pdf(value), z, z + 20)[0]


def path(xi, alpha, loss="logistic", decay=0):
    theta = np.zeros_like(xi)
    for k in range(len(xi) - 1):
        pull = stopping.PULLS[loss](np.vecdot(xi[k], theta[k]))[:, None]
        theta[k + 1] = (1 - alpha * decay) * theta[k] + alpha * pull * xi[k]
    return theta


def first(event):
    """The index of the first True in each column, or the number of rows."""
    return np.where(event.any(axis=0), event.argmax(axis=0), len(event))


def one_round(x, across, r, loss):
    """The margin and Δ/a at θ = (x, across), over a grid of equally likely samples."""
    xi_1, xi_2 = 1 + r * GRID[:, None], r * GRID
    margin = x * xi_1 + across * xi_2
    return margin, stopping.PULLS[loss](margin) * xi_1


@pytest.mark.parametrize("gamma", [-0.3, 0, 0.2])
def test_lemma_11_1_walds_identity_over_every_game_unless_the_player_peeks(gamma):
    X = np.array(list(product([-1, 1], repeat=10))).T
    chance = ((1 + gamma * X) / 2).prod(axis=0)

    def surplus(N):
        played = np.arange(10)[:, None] < N
        return ((X - gamma) * played).sum(axis=0) @ chance

    assert surplus(first(X.cumsum(axis=0) >= 2) + 1) == pytest.approx(0, abs=1e-12)
    assert surplus(first(X < 0) + 1) == pytest.approx(0, abs=1e-12)
    assert surplus(first(X < 0)) > 0.6


def test_lemma_11_2_the_drift_bound_is_attained_and_a_fair_coin_has_none():
    def capped_means(gamma):
        alive, survival = np.eye(5)[4], []  # alive[i] is the chance of a purse of 4 − i
        for _ in range(4000):
            survival.append(alive.sum())
            alive = np.convolve(alive, [(1 + gamma) / 2, 0, (1 - gamma) / 2])[1:500]
        return np.cumsum(survival)

    for gamma in (0.1, 0.25):
        assert 0.9999 * 5 / gamma < capped_means(gamma).max() <= 5 / gamma + 1e-9
    fair = capped_means(0)
    assert fair[3999] > 1.9 * fair[999] > 1.9**2 * fair[249]


def test_lemma_11_2_needs_a_ceiling_and_not_just_a_target():
    payments = 1000 * (np.random.default_rng(0).random((10_000, 200)) < 1 / 1000)
    assert payments.mean() == pytest.approx(1, abs=0.1)
    assert first(payments >= 5).mean() == pytest.approx(1000, rel=0.25)


def test_algorithm_1_peeks_and_the_two_repairs_do_not():
    xi, fresh = np.random.default_rng(1).normal(MU, 0.5, (2, 40, 10_000, 2))
    theta, noise = path(xi, 0.2), (xi[..., 0] - 1).cumsum(axis=0)
    T0, T = (first(np.vecdot(samples, theta) >= 1) for samples in (xi, fresh))
    totals = [noise[N - 1, range(10_000)].mean() for N in (T, T0 + 1, T0)]
    assert totals[:2] == pytest.approx([0, 0], abs=0.07) and totals[2] < -0.4


def test_the_clocks_are_close_but_not_equal():
    T0, T = (
        stopping.simulate(10, 1, 0.3, 0.1, "hinge", 20_000, seed=1, test=test).updates.mean()
        for test in ("update", "fresh")
    )
    assert pytest.approx(1.03, abs=0.008) == T / T0


@LOSSES
def test_noise_makes_it_stop_sooner_at_a_fair_fraction_of_the_line(loss):
    trials = stopping.simulate(2, 1, [0, 0.33, 1, 2], 1 / 32, loss, seed=1)
    assert (np.diff(trials.updates.mean(axis=-1)) < 0).all()
    assert trials.along[1].mean() > 0.6


@LOSSES
def test_lemma_11_3_the_drift_is_above_its_floor_and_is_what_the_lab_draws(loss):
    rng = np.random.default_rng(0)
    for r, x, across in zip(
        rng.uniform(0.02, 0.99, 60),
        1 - rng.exponential(size=60) ** 3,
        rng.exponential(size=60),
        strict=True,
    ):
        mean_step = one_round(x, across, r, loss)[1].mean()
        assert mean_step >= bounds.drift_floor(r, loss) > 0
        assert drift(np.array([x]), across, r, loss) == pytest.approx([mean_step], abs=0.01)
    assert one_round(2, 0, 0.33, loss)[1].mean() < bounds.drift_floor(0.33, loss)


def test_lemma_11_3_the_pairing_identity_and_the_sharpness_of_the_hinge_floor():
    w = np.linspace(-8, 8, 33)
    paired = 1 - np.sinh(1) / (np.cosh(1) + np.cosh(w))
    assert expit(-1 - w) + expit(-1 + w) == pytest.approx(paired)
    floor = bounds.drift_floor(0.7, "hinge")
    assert one_round(1 - 1e-9, 0, 0.7, "hinge")[1].mean() == pytest.approx(floor, abs=1e-3)


@pytest.mark.parametrize(("loss", "r"), [("logistic", 2**0.5), ("hinge", (np.pi / 2) ** 0.5)])
def test_the_noise_at_which_the_drift_turns_backwards(loss, r):
    assert stopping.optimal_scale(1, r, loss) == pytest.approx(1)
    below, above = (drift(np.ones(1), 0, r * factor, loss) for factor in (0.99, 1.01))
    assert below > 0 > above


@LOSSES
@pytest.mark.parametrize(("r", "a"), [(0.05, 0.01), (0.33, 0.1), (0.33, 20), (0.9, 1)])
def test_theorem_11_4_the_score_gains_gamma_in_every_round(loss, r, a):
    ceiling, gamma = 1 + a * (1 + 2 * r), a * (bounds.drift_floor(r, loss) - r * psi(2))
    prize = 2 * gamma + 2 * a * r * psi(1 / r)
    assert bounds.time_bound(1, r, a, loss) == pytest.approx((ceiling + prize) / gamma - 1)
    for x, across in product([-3, 0, 0.9, 0.999, 1, 1.001, ceiling, 2 * ceiling], [0, 0.5, 5]):
        margin, step = one_round(x, across, r, loss)
        gain = np.minimum(x + a * step, ceiling).mean() - min(x, ceiling)
        assert gain + (x >= 1) * prize * np.mean(margin >= 1 - 1e-12) >= gamma


@LOSSES
@pytest.mark.parametrize("a", [0.1, 5])
def test_theorem_11_4_the_score_gains_gamma_along_the_paths_of_algorithm_1(loss, a):
    """The test and the update share a sample, and the round that fires updates too."""
    r, runs = 0.33, np.arange(4000)
    ceiling, gamma = 1 + a * (1 + 2 * r), a * (bounds.drift_floor(r, loss) - r * psi(2))
    xi = np.random.default_rng(2).normal(MU, r, (80, len(runs), 2))
    theta = path(xi, a, loss)
    rounds = first(np.vecdot(xi, theta) >= 1) + 1
    score = np.minimum(theta[rounds, runs, 0], ceiling) + 2 * gamma + 2 * a * r * psi(1 / r)
    assert score.mean() >= gamma * rounds.mean()


@LOSSES
@TESTS
@pytest.mark.parametrize("dim", [1, 2, 500])
def test_theorem_11_4_bounds_the_simulated_times(dim, loss, test):
    sigma, step = 2 * np.c_[[0, 0.1, 0.33, 0.6, 0.95]], np.geomspace(0.003, 30, 7)
    trials = stopping.simulate(dim, 2, sigma, step, loss, runs=200, test=test)
    bound = bounds.time_bound(2, sigma, step, loss)
    assert not trials.capped.any() and np.isfinite(bound).all()
    assert (trials.updates.mean(axis=-1) <= bound).all()


@pytest.mark.parametrize(
    ("loss", "constant", "slope", "speed", "reach"),
    [("logistic", 8.1, 4.3, 0.236, 0.98), ("hinge", 5.6, 2.8, 0.365, 1.22)],
)
def test_theorem_11_4_its_constants_and_the_posters(loss, constant, slope, speed, reach):
    assert psi(2) == pytest.approx(norm.pdf(2) - 2 * norm.cdf(-2)) and psi(2) < 0.0085
    assert 1.66 + 0.66 * psi(1 / 0.33) < 1.661
    assert bounds.drift_floor(0.33, loss) - 0.33 * psi(2) > speed
    assert 1 + 1.661 / speed <= constant and 1 / speed <= slope
    r, a = np.c_[np.linspace(0, 0.33, 34)], np.geomspace(1e-6, 1e6, 49)
    ours = bounds.time_bound(1, r, a, loss)
    assert (np.diff(ours, axis=0) > 0).all() and (ours <= constant + slope / a).all()
    assert (constant + slope / a <= bounds.poster_time_bound(1, r, a)).all()
    assert np.isinf(bounds.time_bound(1, [reach, reach + 0.01], 1, loss)).tolist() == [False, True]


def test_the_posters_theorem_1_as_it_is_printed():
    m, sigma, alpha, c1, c2 = 3, 0.99, 5, 0.7, 1.9
    tail = alpha * sigma**3 / m / np.sqrt(2 * np.pi) * np.exp(-(m**2) / (2 * sigma**2))
    lead = 2 * (c1 + c2 * alpha * m**2) ** 2 / (alpha * m**2)
    printed = 2 + lead * (norm.sf(m / sigma) + tail + 1)
    assert bounds.poster_time_bound(m, [sigma, 1], alpha, c1, c2) == pytest.approx(
        [printed, np.inf]
    )
    relative_step = bounds.poster_step_limit(10**6, 3, 6, c3=5) * 10**6 * 6**2
    assert relative_step == pytest.approx(5 / 2**2, rel=1e-5)


@pytest.mark.parametrize(("loss", "slack"), [("logistic", [1.4, 3]), ("hinge", [2, 4])])
def test_theorem_11_4_its_slack(loss, slack):
    time = stopping.simulate(10, 1, [0, 0.33], 0.01, loss, seed=1, test="fresh").updates
    bound = bounds.time_bound(1, [0, 0.33], 0.01, loss)
    assert bound / time.mean(axis=-1) == pytest.approx(slack, rel=0.1)


def test_theorem_11_4_fails_with_an_l2_penalty():
    xi = np.random.default_rng(1).normal(MU, 0.1, (500, 50, 2))
    assert first(np.vecdot(xi, path(xi, 0.1, decay=1)) >= 1).min() > 9 * bounds.time_bound(
        1, 0.1, 0.1
    )


@LOSSES
@TESTS
@pytest.mark.parametrize("mean_norm", [0, 1])
def test_theorem_11_5_any_noise_stops_with_a_geometric_tail(mean_norm, loss, test):
    sigma, step = np.c_[[1, 5, 100]], np.array([1, 100])
    times = stopping.simulate(1, mean_norm, sigma, step, loss, test=test).updates
    q = norm.sf((mean_norm + 1) / sigma) * norm.sf((mean_norm + 4 / step) / sigma)
    assert np.exp(bounds.log_time_bound_for_any_noise(mean_norm, sigma, step)) == pytest.approx(
        2 / q
    )
    assert (times.mean(axis=-1) <= 2 / q).all()
    assert ((times >= 6).mean(axis=-1) <= (1 - q) ** 3).all()


def test_theorem_11_5_is_loose_certifies_nothing_and_needs_noise():
    digits = bounds.log_time_bound_for_any_noise(1, 1, 0.01) / np.log(10)
    assert digits == pytest.approx(35_000, rel=0.01)
    trials = stopping.simulate(10, 0, [1, 0], 0.1, runs=200, seed=1, max_updates=500)
    assert trials.capped.mean(axis=-1).tolist() == [0, 1] and (trials.accuracy == 0.5).all()


@LOSSES
@pytest.mark.parametrize(("test", "extra"), [("fresh", 0), ("update", 1)])
def test_theorem_11_6_bounds_the_sideways_error(loss, test, extra):
    sigma, step = np.c_[[0.1, 0.5, 2]], np.geomspace(0.01, 10, 5)
    trials = stopping.simulate(2, 1, sigma, step, loss, runs=2000, test=test)
    bound = bounds.poster_sideways_bound(sigma, step, trials.updates.mean(axis=-1) + extra)
    error = trials.across.std(axis=-1) / 2000**0.5
    assert (trials.across.mean(axis=-1) <= bound + 4 * error).all()


def test_theorem_11_6_is_attained_by_one_hinge_update_and_fails_along_mu():
    one = stopping.simulate(2, 1, 0.05, 10, "hinge", runs=20_000, test="fresh")
    assert (one.updates == 1).all()
    assert one.across.mean() == pytest.approx(bounds.poster_sideways_bound(0.05, 10, 1), rel=0.02)
    assert np.mean(stopping.simulate(2, 1, 0.3, 10, "hinge", test="fresh").updates == 1) > 0.97
    many = stopping.simulate(2, 1, 0.1, 0.01, seed=1, test="fresh")
    assert many.along.mean() > 3 * bounds.poster_sideways_bound(0.1, 0.01, many.updates.mean())


@LOSSES
@pytest.mark.parametrize("dim", [2, 50])
def test_theorem_11_7_bounds_the_mean_square_in_every_sideways_direction(dim, loss):
    sigma, step = np.c_[[0.1, 0.5, 2]], np.geomspace(0.01, 10, 5)
    trials = stopping.simulate(dim, 1, sigma, step, loss, runs=2000, test="fresh")
    squares = trials.across**2 / (dim - 1)
    bound = bounds.sideways_bound(sigma, step, trials.updates.mean(axis=-1))
    assert (squares.mean(axis=-1) <= bound**2 + 4 * squares.std(axis=-1) / 2000**0.5).all()


@pytest.mark.parametrize(("loss", "slack"), [("logistic", 3), ("hinge", 1.3)])
def test_theorem_11_7_follows_the_error_while_the_posters_bound_levels_off(loss, slack):
    step = np.array([0.002, 0.02])
    trials = stopping.simulate(2, 1, 0.3, step, loss, runs=2000, seed=1, test="fresh")
    time, error = trials.updates.mean(axis=-1), trials.across.mean(axis=-1)
    assert bounds.sideways_bound(0.3, step, time) / error == pytest.approx(slack, rel=0.12)
    assert np.divide(*bounds.poster_sideways_bound(0.3, step, time)) == pytest.approx(1, abs=0.25)
    assert np.divide(*error) == pytest.approx(0.1**0.5, rel=0.2)


def test_theorem_11_7_fails_with_tilted_noise():
    noise = np.random.default_rng(1).normal(size=(2, 12_000, 30, 2))
    xi, fresh = MU + 2 * noise @ [[1, 0.8], [0, 0.6]]
    theta = path(xi, 5e-5)
    T = first(np.vecdot(fresh, theta) >= 1)
    assert abs(theta[T, range(30), 1]).mean() > 1.3 * bounds.sideways_bound(2, 5e-5, T.mean())


def test_a_relative_step_keeps_its_aim_as_the_dimension_grows_and_a_fixed_one_does_not():
    angles, times = [], []
    for dim in (10, 1000):
        step = np.array([0.1, 0.1 / (dim * 0.33**2)])
        trials = stopping.simulate(dim, 1, 0.33, step, runs=200, seed=1, test="fresh")
        assert np.mean(trials.across[1] ** 2) <= 0.1 * (4.3 + 8.1 * step[1])
        angles.append(np.degrees(np.arctan2(trials.across, trials.along)).mean(axis=-1))
        times.append(trials.updates.mean(axis=-1))
    assert angles[1][0] > 50 and angles[0][1] < angles[1][1] < 1.5 * angles[0][1]
    assert times[1][0] < times[0][0] and 60 < times[1][1] / times[0][1] < 100


def test_the_posters_figure_2():
    sigma = np.array([0.5, 1, 2])
    logistic, hinge = (
        stopping.simulate(500, 1, sigma, 0.1 / (500 * sigma**2), loss, runs=100, seed=1)
        for loss in ("logistic", "hinge")
    )
    best, reached = norm.cdf(1 / sigma), logistic.accuracy.mean(axis=-1)
    assert (reached / best).round(2).tolist() == [0.99, 0.98, 0.96]
    assert np.round([best[2], reached[2], 0.5 / best[2]], 2).tolist() == [0.69, 0.67, 0.72]
    assert (hinge.updates.mean(axis=-1) < logistic.updates.mean(axis=-1) / 2).all()
    assert (hinge.accuracy.mean(axis=-1) < reached).all()
