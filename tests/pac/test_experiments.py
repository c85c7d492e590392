"""The interface for a student's own class, and what happens to bad input."""

import re
from itertools import cycle

import numpy as np
import pandas as pd
import pytest

from course_lib import pac
from course_lib.classroom.material import MATERIAL


class Ray(pac.Problem):
    """The tightest threshold, written for one training set and with no formula for its error."""

    def sample(self, size, rng):
        X = rng.random((*size, 1))
        return X, (X[:, 0] >= 0.5).astype(int)

    def predict(self, h, X):
        return X[:, 0] >= h

    def learn(self, X, y):
        return X[y].min(initial=1)


def ray_with(**methods):
    return type("Changed", (Ray,), methods)()


def test_a_students_class_agrees_with_the_built_in_one():
    ours, theirs = (
        pac.experiment(p, 12, runs=200, seed=3).errors for p in (pac.Threshold(), Ray())
    )
    assert theirs == pytest.approx(ours, abs=0.012)


def test_an_estimated_error_is_not_measured_on_the_training_set():
    memoriser = ray_with(learn=lambda _, X, y: X[y], predict=lambda _, h, X: np.isin(X[:, 0], h))
    fit = pac.fit(memoriser, *pac.sample(memoriser, 20_000, seed=0))
    assert fit.empirical_error == 0 and fit.population_error == pytest.approx(0.5, abs=0.015)


@pytest.mark.parametrize("runs", [1, 327, 328, 1000])
def test_a_seed_fixes_the_runs_and_no_run_repeats_another(runs):
    first, again, other = (pac.experiment(pac.Rectangle(), 100, runs, s).errors for s in (1, 1, 2))
    assert np.array_equal(first, again) and len({*first, *other}) == 2 * runs


def test_a_failure_is_an_error_strictly_above_epsilon():
    rate = pac.Experiment(np.array([0.1] * 95 + [0.2] * 5)).failure_rate(0.1)
    assert str(rate) == "5.0% (95% interval 1.6% to 11.3%)"


def test_errors_can_be_measured_under_another_distribution():
    trials = pac.experiment(pac.Threshold(0.5), 5000, runs=5, tested_on=pac.Threshold(0.2))
    assert trials.errors == pytest.approx(0.3, abs=0.005)


@pytest.mark.parametrize(("problem", "exact"), [(pac.Threshold(), 29), (pac.Rectangle(), 73)])
def test_the_measured_sample_size_is_near_the_exact_one(problem, exact):
    assert pac.examples_needed(problem, 0.1, 0.05, runs=10_000) == pytest.approx(exact, rel=0.06)


def test_a_subclass_may_be_tested_on_its_parent_and_the_reverse():
    interval, box = pac.Interval(0.2, 0.4), pac.Box([0.2], [0.9])
    for trained, tested in [(interval, box), (box, interval)]:
        errors = pac.experiment(trained, 5000, runs=2, tested_on=tested).errors
        assert errors == pytest.approx(0.5, abs=0.005)


def needing(needed):
    """A learner whose error is exactly 0.25 from `needed` examples on, and 1 before."""
    return ray_with(learn=lambda _, X, y: len(X), error=lambda _, n: 0.25 if n >= needed else 1)


@pytest.mark.parametrize("needed", [1, 2, 3, 7, 20, 33, 1000])
def test_the_measured_sample_size_is_enough_and_at_most_three_percent_too_large(needed):
    found = pac.examples_needed(needing(needed), 0.25, 0.5, runs=10)
    assert type(found) is int and needed <= found <= needed / 0.97


def test_the_search_for_a_sample_size_never_passes_most():
    with pytest.raises(ValueError, match="not enough"):
        pac.examples_needed(needing(2), 0.25, 0.5, runs=10, most=1)
    with pytest.raises(ValueError, match="10,000 examples are not enough"):
        pac.examples_needed(needing(10_001), 0.25, 0.5, runs=10)


def test_bits_reach_a_learner_as_numbers_unless_it_asks_for_bits():
    for binary, kind in [(False, float), (True, bool)]:
        problem = ray_with(binary=binary, learn=lambda _, X, y: X[0, 0])
        assert pac.fit(problem, np.ones((1, 1), bool), [1]).hypothesis.dtype == kind


def test_a_share_of_exactly_delta_may_fail():
    errors = cycle([0, 1])
    assert pac.examples_needed(ray_with(error=lambda *_: next(errors)), 0.1, 0.5, 10, most=1) == 1


def test_the_seed_decides_a_sample_and_a_measured_sample_size():
    X, _ = pac.sample(pac.Threshold(), 4, seed=5)
    assert np.array_equal(X, np.random.default_rng(5).random((4, 1)))
    first, again = (
        [pac.examples_needed(pac.Threshold(), 0.1, 0.5, 10, seed) for seed in range(6)]
        for _ in range(2)
    )
    assert first == again and len(set(first)) > 1


@pytest.mark.parametrize("problem", [pac.Rectangle(), pac.GridThresholds(), pac.DNF(4, [(1, -2)])])
def test_lists_frames_and_columns_give_the_same_fit_and_are_left_alone(problem):
    X, y = pac.sample(problem, 30)
    before, expected = X.copy(), pac.fit(problem, X, y).hypothesis
    for table, labels in [
        (X.tolist(), y.astype(int).tolist()),
        (pd.DataFrame(X), pd.Series(y, dtype=float)),
        (np.ascontiguousarray(X), y[:, None]),
    ]:
        assert np.array_equal(pac.fit(problem, table, labels).hypothesis, expected)
    assert np.array_equal(X, before)


def frame_fit():
    return pac.fit(pac.Rectangle(), pd.DataFrame({"a": [0.5], "b": [0.2]}), [1])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pac.DNF(500, []), "too large to finish"),
        (lambda: pac.GridThresholds(values=range(1000)), "too large to finish"),
        (lambda: pac.GridThresholds(values=range(10**12)), "number of values"),
        (lambda: pac.GridThresholds(points=np.ones((5, 784))), r"10\^785 hypotheses"),
        (lambda: pac.labellings(pac.Interval(), np.ones((40, 1))), "too large to finish"),
        (lambda: pac.experiment(pac.Rectangle(), 10**6, 10**6), "runs × n × features"),
        (lambda: pac.sample(pac.Rectangle(), 10**9), "n × features"),
        (lambda: pac.experiment(pac.Rectangle(), 0), "n must be a whole number"),
        (lambda: pac.experiment(pac.Rectangle(), 5, runs=2.5), "runs must be"),
        (lambda: pac.experiment(pac.Rectangle(), 5, seed=-1), "seed must be"),
        (lambda: pac.experiment(pac.Rectangle(), 5, 5).failure_rate(10), "epsilon must lie"),
        (lambda: pac.experiment(pac.Interval(), 5, tested_on=pac.Threshold()), "same kind"),
        (lambda: pac.examples_needed(pac.Interval(), 0.1, 0.001), "5000 or more"),
        (lambda: pac.examples_needed(pac.Interval(), 0.1, 0.05, most=10), "not enough"),
        (lambda: pac.fit(pac.Rectangle(), [[0, np.nan]], [1]), "NaN"),
        (lambda: pac.fit(pac.Rectangle(), [[0, 0], [0, np.nan]], [1, 1]), "NaN"),
        (lambda: pac.fit(pac.DNF(1, []), np.ones((0, 1), bool), []), r"shape \(n, d\)"),
        (lambda: pac.fit(pac.DNF(1, []), np.array(True), [1]), r"shape \(n, d\)"),
        (lambda: pac.fit(pac.Rectangle(), [[0, 0, 0]], [1]), "must have 2 columns"),
        (lambda: pac.fit(pac.Rectangle(), [[0, 0]], [-1]), "only 0 and 1"),
        (lambda: pac.fit(pac.Rectangle(), [[0, 0]], [1, 0]), "one entry per row"),
        (lambda: pac.fit(pac.DNF(2, []), [[0, 0.5]], [1]), "only 0 and 1"),
        (lambda: pac.fit(pac.DNF(2, []), np.ones(2, bool), [1]), r"shape \(n, d\)"),
        (lambda: frame_fit().predict(pd.DataFrame({"b": [0], "a": [0]})), "column 'b'"),
        (lambda: pac.DNF(3, [(0, 1)]), "from ±1 to ±3"),
        (lambda: pac.DNF(3, [(1.5,)]), "from ±1 to ±3"),
        (lambda: pac.DNF(3, [(1, -4)]), "from ±1 to ±3"),
        (lambda: pac.DNF(3, (1, 2)), "list of terms"),
        (lambda: pac.DNF(5, [(1, 2, 3)], k=2), "1 to 2 literals"),
        (lambda: pac.Interval(0.7, 0.2), "low < high"),
        (lambda: pac.Box([0, 0], [1]), r"high must have shape \(2,\)"),
        (lambda: pac.Rectangle([0, 0, 0], [1, 1, 1]), r"low must have shape \(2,\)"),
        (lambda: pac.Threshold(learner="best"), "learner must be"),
        (lambda: pac.GridThresholds(target=(2, 3, 0.5)), "from `values`"),
        (lambda: pac.GridThresholds(weights=np.zeros(1024)), "not all 0"),
        (lambda: pac.GridThresholds(weights=[1, 2]), "1024 numbers"),
        (lambda: pac.GridThresholds(noise=10), "at most 0.5"),
        (lambda: pac.Advisers([0, 10]), "probabilities"),
        (lambda: pac.Advisers([0.1, 0.3]).failure_probability(5, 0.2), "never wrong"),
        (lambda: pac.sample(ray_with(sample=lambda *_: ([1], [1])), 5), "sample must return"),
        (lambda: pac.sample(ray_with(sample=lambda _, s, r: (r.random((*s, 1)), 1)), 5), "y of"),
        (lambda: pac.experiment(ray_with(predict=lambda _, h, X: h <= X), 5), "predict must"),
        (lambda: pac.experiment(ray_with(error=lambda *_: 12), 5), "one probability"),
        (lambda: pac.experiment(ray_with(error=lambda *_: None), 5), "error must be"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_class_in_place_of_a_problem_is_named():
    with pytest.raises(TypeError, match=r"such as pac.Rectangle\(\)"):
        pac.experiment(pac.Rectangle, 10)


def test_the_manuals_examples_print_what_it_says(capsys):
    code = "".join(
        re.findall(
            r"```python\n(.*?)```", (MATERIAL / "docs/library/pac.md").read_text("utf-8"), re.DOTALL
        )
    )
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"print\(.*  # (.*)", code)
