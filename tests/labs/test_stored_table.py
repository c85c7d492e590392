"""The stored table of lessons 12 and 13, against a fresh computation of part of each section."""

import numpy as np
import pytest

from course_lib.labs import capstone
from course_lib.labs.shared import trials
from course_lib.stopping import rules
from tools import full_size

pytestmark = pytest.mark.slow


def assert_same(fresh, stored, where="table"):
    """Equal, but for the few test images on which another BLAS may land the other way."""
    if isinstance(stored, dict):
        assert list(fresh) == list(stored), where
        for key in stored:
            assert_same(fresh[key], stored[key], f"{where}: {key}")
    else:
        np.testing.assert_allclose(fresh, stored, rtol=0.001, atol=0.002, err_msg=where)


def test_figure_3_and_the_certificate_on_the_digits(full_mnist):
    assert_same(full_size.poster(full_mnist(7, 9)), trials.stored()["poster"]["7 v 9"])


def test_the_contest_on_the_pair_that_misses(full_mnist):
    assert_same(full_size.contest(full_mnist(7, 9)), trials.stored()["contest"]["7 v 9"])


def test_the_cost_at_each_tolerance_is_that_of_running_the_rule(full_mnist):
    images, stored = full_mnist(7, 9), trials.stored()["patience"]["epochs"]["7 v 9"]
    assert_same(full_size.epochs_by_tolerance(images.X_train, images.y_train), stored)
    rule = rules.plateau(full_size.TOLERANCES[14])
    costs = [trials.trials(images, rule, runs=10, loss=loss)["cost"] for loss in full_size.LOSSES]
    assert_same(np.mean(costs) / len(images.y_train), stored[14])


def test_the_photographs(frog_truck):
    stored = trials.stored()["contest"]["frog v truck"]
    _, peer_right = full_size.best_logistic(frog_truck, [stored["C"]])
    assert_same(peer_right.mean(), stored["best"])
    fresh = full_size.our_rule(frog_truck, peer_right, "logistic", "plateau")
    assert_same(fresh, stored["logistic"]["plateau"])
    runs = trials.trials(frog_truck, "margin", runs=10, loss="hinge")
    for key, values in trials.stored()["poster"]["frog v truck"]["hinge"]["margin"].items():
        assert_same(runs[key], values[:10], key)


@pytest.mark.parametrize("settings", [(0.015, 2, 1000), (0, 0, 250)])
def test_replaying_the_tuning_runs_is_running_the_rule(full_mnist, settings):
    split = full_size.tuning_split(full_mnist(7, 9))
    rule, best = rules.plateau(*settings), full_size.best_logistic(split, [0.1, 1])[1].mean()
    runs = [trials.trials(split, rule, runs=10, loss=loss) for loss in full_size.LOSSES]
    gaps, epochs = capstone.replay(*settings)
    assert_same(best - np.ravel([run["accuracy"] for run in runs]), gaps[-1])
    assert_same(np.ravel([run["cost"] for run in runs]) / len(split.y_train), epochs[-1])
