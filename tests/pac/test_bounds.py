import math

import numpy as np
import pytest
from scipy import stats

from course_lib import pac


@pytest.mark.parametrize("agnostic", [False, True])
def test_the_three_forms_of_the_bound_agree_and_the_sample_size_is_the_least(agnostic):
    rng = np.random.default_rng(0)
    for epsilon, delta, log_size in rng.uniform([0.001, 1e-9, 1], [0.9, 0.9, 7000], (200, 3)):
        n = pac.sample_size(epsilon, delta, log_size, agnostic)
        assert type(n) is int
        errors = [pac.error_bound(k, delta, log_size, agnostic) for k in (n, n - 1)]
        failures = [pac.failure_bound(k, epsilon, log_size, agnostic) for k in (n, n - 1)]
        assert errors[0] <= epsilon < errors[1] and failures[0] <= delta < failures[1]


def test_a_class_too_large_for_a_float_is_fine():
    log_size = math.log(2**10_000)
    assert pac.sample_size(0.1, 0.05, log_size) == 69_345
    assert pac.failure_bound(10, 0.1, log_size) == 1
    assert pac.log_failure_bound(10**6, 0.1, log_size) == pytest.approx(6931.4718 - 100_000)


@pytest.mark.parametrize("n", [1, 7, 200, 10**6])
def test_clopper_pearson_matches_scipy_and_beats_hoeffding(n):
    counts = np.unique(np.linspace(0, n, 9).astype(int))
    upper = [stats.binomtest(k, n, alternative="less").proportion_ci(0.99).high for k in counts]
    both = [stats.binomtest(k, n).proportion_ci(0.95) for k in counts]
    assert pac.held_out_bound(counts, n, 0.01) == pytest.approx(upper, abs=1e-9)
    assert np.transpose(pac.confidence_interval(counts, n)) == pytest.approx(
        np.array(both), abs=1e-9
    )
    assert (pac.held_out_bound(counts, n, 0.01, "hoeffding") >= np.array(upper) - 1e-9).all()


@pytest.mark.parametrize("method", ["clopper-pearson", "hoeffding"])
def test_one_count_gives_a_float_and_an_array_keeps_its_shape(method):
    assert isinstance(pac.held_out_bound(3, 10, 0.05, method), float)
    assert pac.held_out_bound(np.ones((2, 3), int), 10, 0.05, method).shape == (2, 3)


def test_a_held_out_bound_never_exceeds_one():
    assert pac.held_out_bound([9, 10], 10, 0.05, "hoeffding").tolist() == [1, 1]


def test_a_tiny_delta_is_not_rounded_away():
    assert pac.held_out_bound(0, 1000, 1e-30) == pytest.approx(1 - 1e-30 ** (1 / 1000))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pac.sample_size(0, 0.05, 1), "epsilon must lie strictly between 0 and 1"),
        (lambda: pac.sample_size(0.1, 5, 1), "delta must lie strictly between 0 and 1"),
        (lambda: pac.sample_size(math.nan, 0.05, 1), "epsilon must be finite"),
        (lambda: pac.sample_size(0.1, 0.05, -1), "log_size must be zero or positive"),
        (lambda: pac.sample_size(0.1, 0.05, 2**10_000), r"looks like \|H\|"),
        (lambda: pac.sample_size(1e-200, 0.05, 1, agnostic=True), "over 1e308"),
        (lambda: pac.error_bound(0, 0.05, 1), "n must be a whole number"),
        (lambda: pac.failure_bound(10, 1, 1), "epsilon must lie"),
        (lambda: pac.rectangle_sample_size(2, 0.05), "epsilon must lie"),
        (lambda: pac.held_out_bound(0.06, 200, 0.05), "mistakes must be a count"),
        (lambda: pac.held_out_bound([1, 201], 200, 0.05), "but has 201"),
        (lambda: pac.held_out_bound(1, 200, 0.05, "wald"), "method must be"),
        (lambda: pac.confidence_interval(-1, 200), "count must be a count"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
