"""Each status on both sides of the threshold that the manual gives for it."""

import pytest

from course_lib import losses, optimize


def staged(values, slope=-1.0):
    """A loss that is `values[t]` at β = t, whatever its gradient says."""
    return losses.Custom(lambda b: values[round(b[0])], lambda b: slope)


@pytest.mark.parametrize(
    ("values", "status"),
    [
        ([9, 1, 2, 3, 4, 5, 6], "diverged"),
        ([9, 3, 2, 3, 4, 5, 6], "out of steps"),
        ([9, 1, 5, 4, 3, 2, 2.5], "out of steps"),
        ([9, 1, 6, 5, 4, 3, 2], "out of steps"),
        ([1e6, 1e6 + 1e-2], "diverged"),
        ([1e6, 1e6 + 1e-4], "out of steps"),
        ([0, 1e-19], "diverged"),
        ([0, 0], "out of steps"),
    ],
)
@pytest.mark.parametrize("method", [optimize.gradient_descent, optimize.sgd])
def test_descent_diverges_after_five_rises_or_above_its_start_by_more_than_rounding(
    method, values, status
):
    assert method(staged(values), [0], 1, steps=len(values) - 1).status == status


@pytest.mark.parametrize(("tolerance", "steps"), [(0.25, 5), (0.249, 6)])
def test_descent_ends_at_the_first_gradient_within_the_tolerance(tolerance, steps):
    run = optimize.gradient_descent(losses.Quadratic([1]), [8], 0.5, steps, tolerance=tolerance)
    longer = optimize.gradient_descent(losses.Quadratic([1]), [8], 0.5, tolerance=tolerance)
    assert (run.status, run.steps) == (longer.status, longer.steps) == ("converged", steps)


def test_a_gradient_too_long_to_measure_leaves_the_run_at_its_start():
    run = optimize.gradient_descent(staged([1], slope=1e200), [0])
    assert (run.status, run.steps, run.solution) == ("diverged", 0, 0)


@pytest.mark.parametrize("slope", [1e-30, 1e-5, 1e5])
@pytest.mark.parametrize("value", [0, 1e-3, 100, 1e12])
def test_an_endless_slope_is_no_minimum_however_gentle(value, slope):
    wall = losses.Custom(lambda b: value + (b[0] != 1), lambda b: slope)
    assert optimize.armijo(wall, [1], 2000).status == "stalled"
    assert optimize.sgd(staged([value], slope), [0], 1e-9, steps=3).status == "out of steps"


@pytest.mark.parametrize(
    ("least", "error", "status"),
    [
        (1e6, 0.9e-5, "converged"),  # β decides
        (1e6, 1.1e-5, "out of steps"),
        (1e-2, 0.9e-6, "converged"),  # L decides
        (1e-2, 1.1e-6, "out of steps"),
        (0, 1.3e-7, "converged"),
        (0, 1.5e-7, "out of steps"),
    ],
)
def test_a_minimum_has_five_digits_of_beta_and_ten_of_the_loss(least, error, status):
    bowl = losses.Custom(lambda b: least + (b - 1) ** 2, lambda b: 2 * (b - 1))
    assert optimize.gradient_descent(bowl, [1 - error], steps=0).status == status


@pytest.mark.parametrize("constant", [0, -1, 1e9])
@pytest.mark.parametrize(("growth", "status"), [(1.99, "out of steps"), (2.01, "diverged")])
def test_a_rule_that_may_go_uphill_diverges_at_twice_the_height(constant, growth, status):
    bowl = losses.Custom(lambda b: constant + b**2, lambda b: 2 * b)
    size = (1 + growth**0.5) / 2
    assert optimize.sgd(bowl, [1], size, steps=1, rule="momentum").status == status


@pytest.mark.parametrize(
    ("start", "move", "status"),
    [
        (0, 0.9e-6, "converged"),
        (0, 1.1e-6, "out of steps"),
        (1000, 0.9e-3, "converged"),
        (1000, 1.1e-3, "out of steps"),
    ],
)
def test_sgd_has_not_converged_while_it_still_drifts_across_a_plain(start, move, status):
    plain = losses.Custom(lambda b: 1, lambda b: 0)
    run = optimize.sgd(plain, [start], move, steps=4, rule=lambda gradient, _: gradient + 1)
    assert run.status == status


def test_a_run_shows_its_loss_unless_it_diverged():
    good, bad = (optimize.gradient_descent(losses.Quadratic([2]), [8], s, 2) for s in (0.25, 3))
    assert "after 2 steps, at loss 4:" in repr(good) and "after 2 steps:" in repr(bad)
