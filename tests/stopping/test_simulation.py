import numpy as np
import pytest
from scipy.stats import ks_2samp

from course_lib import stopping
from course_lib.classroom.material import MATERIAL
from course_lib.stopping import bounds
from tests.stopping.plain_gaussian_loop import plain_run

LOSSES = pytest.mark.parametrize("loss", ["logistic", "hinge"])
TESTS = pytest.mark.parametrize("test", ["update", "fresh"])

# From 20,000 runs each of a separate implementation:
# d, ‖μ‖, σ, α, loss, test, then the mean and deviation of the time, and the mean accuracy.
REFERENCE = [
    (2, 1, 0.1, 0.1, "logistic", "update", 25.4198, 2.055, 1.0),
    (2, 1, 0.1, 0.1, "logistic", "fresh", 25.3696, 2.028, 1.0),
    (2, 1, 0.1, 0.1, "hinge", "update", 10.3949, 0.913, 1.0),
    (2, 1, 0.1, 0.1, "hinge", "fresh", 10.6181, 1.184, 1.0),
    (2, 1, 0.5, 0.05, "logistic", "update", 32.5765, 6.097, 0.976806),
    (2, 1, 0.5, 0.05, "logistic", "fresh", 32.3352, 5.958, 0.976802),
    (2, 1, 0.5, 0.05, "hinge", "update", 15.4451, 3.43, 0.976329),
    (2, 1, 0.5, 0.05, "hinge", "fresh", 15.7611, 3.678, 0.976272),
    (10, 1, 0.3, 0.1, "logistic", "update", 20.8798, 3.431, 0.999456),
    (10, 1, 0.3, 0.1, "logistic", "fresh", 20.7949, 3.377, 0.999454),
    (10, 1, 0.3, 0.1, "hinge", "update", 9.51005, 1.835, 0.999287),
    (10, 1, 0.3, 0.1, "hinge", "fresh", 9.77805, 2.123, 0.999275),
    (10, 1, 2, 0.0025, "logistic", "update", 198.975, 47.141, 0.67636),
    (10, 1, 2, 0.0025, "logistic", "fresh", 196.941, 45.575, 0.676287),
    (10, 1, 2, 0.0025, "hinge", "update", 83.3475, 22.345, 0.660695),
    (10, 1, 2, 0.0025, "hinge", "fresh", 83.4042, 22.217, 0.660654),
    (50, 2, 0.5, 0.005, "logistic", "update", 92.3186, 9.748, 0.999958),
    (50, 2, 0.5, 0.005, "logistic", "fresh", 92.3061, 9.637, 0.999958),
    (50, 2, 0.5, 0.005, "hinge", "update", 40.2689, 4.556, 0.999942),
    (50, 2, 0.5, 0.005, "hinge", "fresh", 40.5778, 4.893, 0.999941),
    (100, 1, 1, 1, "logistic", "update", 2.05505, 1.355, 0.552819),
    (100, 1, 1, 1, "logistic", "fresh", 2.08425, 1.411, 0.549053),
    (100, 1, 1, 1, "hinge", "update", 1.94705, 1.283, 0.553215),
    (100, 1, 1, 1, "hinge", "fresh", 1.95385, 1.337, 0.547062),
    (500, 1, 0.1, 0.02, "logistic", "update", 115.705, 6.924, 1.0),
    (500, 1, 0.1, 0.02, "logistic", "fresh", 115.675, 6.917, 1.0),
    (500, 1, 0.1, 0.02, "hinge", "update", 46.7092, 2.853, 1.0),
    (500, 1, 0.1, 0.02, "hinge", "fresh", 47.0699, 3.218, 1.0),
]
# From 2,000 runs each at d = 500 and relative step 0.1: σ, mean time, mean accuracy.
NOISE_SWEEP = {
    "logistic": [
        (0.05, 33.081, 1.0),
        (0.33, 734.996, 0.998262),
        (1, 2859.92, 0.821622),
        (2, 5930.23, 0.666804),
    ],
    "hinge": [
        (0.05, 12.9545, 1.0),
        (0.33, 324.647, 0.997466),
        (1, 1256.32, 0.800902),
        (2, 2350.54, 0.643121),
    ],
}


def agrees(values, reference, reference_runs):
    """Within four combined standard errors, allowing for the reference's rounding."""
    error = values.std(axis=-1) * np.sqrt(1 / values.shape[-1] + 1 / reference_runs)
    return np.all(abs(values.mean(axis=-1) - reference) <= 4 * error + 1e-6)


@pytest.mark.parametrize("row", REFERENCE, ids=lambda row: "-".join(map(str, row[:6])))
def test_it_agrees_with_the_reference_values(row):
    *setting, test, mean, deviation, accuracy = row
    trials = stopping.simulate(*setting, runs=5000, test=test)
    assert agrees(trials.updates, mean, 20_000) and agrees(trials.accuracy, accuracy, 20_000)
    assert trials.updates.std() == pytest.approx(deviation, rel=0.08)


@LOSSES
def test_a_noise_sweep_agrees_with_the_reference_values(loss):
    sigma, time, accuracy = np.transpose(NOISE_SWEEP[loss])
    trials = stopping.simulate(500, 1, sigma, 0.1 / (500 * sigma**2), loss, runs=300)
    assert agrees(trials.updates, time, 2000) and agrees(trials.accuracy, accuracy, 2000)


@LOSSES
@TESTS
@pytest.mark.parametrize("dim", [1, 2, 3, 40])
def test_the_whole_distribution_is_that_of_a_plain_loop(dim, loss, test):
    rng, setting = np.random.default_rng(dim), (dim, 0.8, 0.9, 0.2, loss)
    runs = [plain_run(*setting, test, rng) for _ in range(800)]
    thetas, times = map(np.array, zip(*runs, strict=True))
    trials = stopping.simulate(*setting, runs=4000, test=test)
    for ours, plain in [
        (trials.updates, times),
        (trials.along, thetas[:, 0]),
        (trials.across, np.linalg.norm(thetas[:, 1:], axis=1)),
        (trials.accuracy, stopping.accuracy(thetas, 0.8 * np.eye(dim)[0], 0.9)),
    ]:
        assert ks_2samp(ours.round(9), plain.round(9), method="asymp").pvalue > 1e-4


@TESTS
@pytest.mark.parametrize("dim", [1, 500])
def test_without_noise_the_times_are_exact(dim, test):
    logistic = stopping.simulate(dim, 1, 0, [2, 1, 1 / 2, 1 / 8, 2**-10], runs=1, test=test)
    assert logistic.updates.ravel().tolist() == [1, 3, 6, 22, 2784]
    assert (logistic.accuracy == 1).all() and not logistic.across.any()
    whole = np.arange(1, 200)
    for steps in (1 / whole, 1 / (whole - 0.5)):
        hinge = stopping.simulate(dim, 1, 0, steps, "hinge", runs=1, test=test)
        assert np.array_equal(hinge.updates[:, 0], whole)


@pytest.mark.parametrize("cap", [0, 1, 31, 32, 33, 63, 64, 65])
def test_a_run_is_capped_only_if_its_last_test_failed_too(cap):
    trials = stopping.simulate(3, 1, 0, 1 / 64, "hinge", runs=1, max_updates=cap)
    assert (trials.updates[0], trials.capped[0]) == (min(cap, 64), cap < 64)
    assert trials.along[0] == min(cap, 64) / 64


def test_more_runs_than_fit_a_full_block_of_noise():
    assert (stopping.simulate(1, 1, 0, 0.5, "hinge", runs=40_000).updates == 2).all()


def test_capped_runs_are_marked_among_the_others():
    trials = stopping.simulate(2, 1, 0.5, 0.05, max_updates=32)
    assert 0.3 < trials.capped.mean() < 0.7 and (trials.updates[trials.capped] == 32).all()
    assert repr(trials) == f"Trials(1,000 runs, {trials.capped.sum()} of them capped)"
    stuck = stopping.simulate(2, 0, 0, 1, runs=3, max_updates=100)
    assert stuck.capped.all() and (stuck.accuracy == 0.5).all()


def test_settings_broadcast_and_share_their_random_numbers_but_runs_do_not():
    trials = stopping.simulate(5, 1, [[0.5], [0.5]], [0.1, 0.2, 0.4], runs=50)
    assert trials.updates.shape == trials.accuracy.shape == trials.capped.shape == (2, 3, 50)
    assert np.array_equal(*trials.along) and len(np.unique(trials.along)) == 150
    assert (np.diff(trials.updates.mean(axis=-1)) < 0).all()
    assert stopping.simulate(5, 1, [], 0.1, runs=4).updates.shape == (0, 4)


@LOSSES
@pytest.mark.parametrize("scale", [2.0**-40, 8, 2.0**40])
def test_rescaling_the_data_and_the_step_changes_no_run_and_no_bound(loss, scale):
    plain = stopping.simulate(7, 1, 0.3, 0.05, loss, runs=50, seed=np.random.default_rng(3))
    setting = scale, 0.3 * scale, 0.05 / scale**2
    scaled = stopping.simulate(7, *setting, loss, runs=50, seed=3)
    assert np.array_equal(plain.updates, scaled.updates)
    assert scaled.accuracy == pytest.approx(plain.accuracy)
    assert bounds.time_bound(*setting, loss) == pytest.approx(bounds.time_bound(1, 0.3, 0.05, loss))
    assert bounds.poster_time_bound(*setting) == pytest.approx(
        bounds.poster_time_bound(1, 0.3, 0.05)
    )


@LOSSES
@pytest.mark.parametrize("mean_norm", [0, 1e-30, 1e30])
def test_the_extremes_give_no_nan(loss, mean_norm):
    setting = mean_norm, [[0], [1e-30], [1e30]], [1e-30, 1e30]
    trials = stopping.simulate(10**9, *setting, loss, runs=20, max_updates=50)
    assert np.isfinite([trials.accuracy, trials.along, trials.across]).all()
    assert (bounds.time_bound(*setting, loss) >= 1).all()
    assert (bounds.poster_time_bound(*setting) >= 1).all()
    assert (bounds.log_time_bound_for_any_noise(*setting) > 0).all()


def test_the_manuals_example_runs():
    text, names = (MATERIAL / "docs/library/simulation.md").read_text("utf-8"), {}
    exec(text.split("```python")[1].split("```")[0], names)
    assert names["trials"].updates.shape == (3, 1000)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"dim": 0}, "dim must be a whole number"),
        ({"mean_norm": -1}, "mean_norm must be zero or positive"),
        ({"sigma": [0.5, -2]}, "sigma must be zero or positive.* -2"),
        ({"sigma": np.nan}, "sigma must be finite"),
        ({"step_size": 0}, "step_size must be positive"),
        ({"step_size": 1e200}, r"to 1e\+30"),
        ({"sigma": [1, 2], "step_size": [1, 2, 3]}, r"sigma \(2,\) and step_size \(3,\)"),
        ({"loss": "squared"}, "'logistic' or 'hinge'"),
        ({"test": "T0"}, "'update' or 'fresh'"),
        ({"runs": 10**6, "sigma": np.ones(10)}, "runs × settings is 10,000,000, .* 5,000,000"),
        ({"max_updates": -1}, "max_updates"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(ValueError, match=message):
        stopping.simulate(**{"dim": 2, "mean_norm": 1, "sigma": 0.5, "step_size": 0.1} | change)
