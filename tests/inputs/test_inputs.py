"""Data as people really pass it, through every public entry."""

from copy import deepcopy

import numpy as np
import pandas as pd
import pytest

from course_lib import data, losses, optimize, stopping

rng = np.random.default_rng(0)
y = np.arange(40) % 2
X = (rng.integers(0, 200, size=(40, 3)) + 55 * y[:, None]).astype(float)
FRAME = pd.DataFrame(X, columns=["a", "b", "c"])
BOWL = losses.Quadratic([1, 2])


def results(X, y):
    model = stopping.fit(X, y)
    fits = [
        optimize.armijo(kind(X, y), [0, 0, 0], steps=60).solution
        for kind in (losses.LeastSquares, losses.Logistic, losses.Hinge)
    ]
    return np.concatenate([*fits, model.theta, model.scores(X)])


FORMS = {
    "lists": (X.tolist(), y.tolist()),
    "integers": (X.astype(int), y),
    "uint8": (X.astype(np.uint8), y.astype(np.uint8)),
    "float32 and bool": (X.astype(np.float32), y.astype(bool)),
    "column y": (X, y[:, None]),
    "column-major": (np.asfortranarray(X), y),
    "frame and series": (pd.DataFrame(X, index=range(40, 0, -1)), pd.Series(y)),
    "nullable frames": (pd.DataFrame(X).astype("Int64"), pd.DataFrame(y).astype("Int64")),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_result_and_is_left_unchanged(form):
    given = deepcopy(FORMS[form])
    assert np.array_equal(results(*given), results(X, y))
    assert all(map(np.array_equal, given, FORMS[form]))


def test_a_model_fitted_to_a_frame_takes_an_array_and_the_reverse():
    expected = stopping.fit(X, y).scores(X)
    assert np.array_equal(stopping.fit(FRAME, y).scores(X), expected)
    assert np.array_equal(stopping.fit(X, y).scores(FRAME), expected)


def test_a_start_is_neither_changed_nor_shared():
    start = np.array([1.0, 1.0])
    for method in (optimize.gradient_descent, optimize.armijo):
        for steps in (0, 5):
            run = method(BOWL, start, steps=steps)
            assert start.tolist() == [1, 1] and not np.shares_memory(run.solution, start)


@pytest.mark.parametrize("pair", [(-1, 1), (9, 7), ("seven", "nine"), (False, True), (0.5, 2.5)])
@pytest.mark.parametrize("wrap", [list, pd.Series, pd.Categorical])
def test_any_two_labels_work_and_come_back(pair, wrap):
    labels = wrap([pair[label] for label in y])
    expected = [pair[label] for label in stopping.fit(X, y).predict(X)]
    assert stopping.fit(X, labels).predict(X).tolist() == expected

    loss, plain = losses.Logistic(X - X.mean(0), labels), losses.Logistic(X - X.mean(0), y)
    predicted, expected = (f.predict(-f.gradient([0, 0, 0]), f.X) for f in (loss, plain))
    assert predicted.tolist() == [pair[label] for label in expected]


def spoiled(array, value):
    copy = array.astype(object if value is None else float)
    copy[(3, 1)[: array.ndim]] = value
    return copy


@pytest.mark.parametrize("entry", [losses.Logistic, losses.Hinge, stopping.fit])
@pytest.mark.parametrize(
    ("X", "y", "cause"),
    [
        (spoiled(X, np.nan), y, r"X must be finite, but has NaN at index \[3, 1\]"),
        (spoiled(X, np.inf), y, "X .* infinite"),
        (X, spoiled(y, np.nan), "y .* NaN"),
        (X, spoiled(y, None), "y has missing labels"),
        (X, pd.Series(["a", "b", None, "a"] * 10), "y has missing labels"),
        (X, ["a", np.nan] * 20, "y has missing labels"),
        (X[:, 0], y, r"shape \(n, d\).*reshape"),
        (X[:0], y[:0], r"shape \(n, d\)"),
        (X, y[1:], r"y must have shape \(40,\)"),
        (X, np.eye(2)[y], r"y must have shape \(40,\)"),
        (X, 0 * y, "exactly two classes, but has 1"),
        (X, np.arange(40) % 3, "exactly two classes, but has 3: 0, 1, 2"),
        ([[1, 2], [3]], [0, 1], "rows of equal length"),
        ([["a"], ["b"]], [0, 1], "real numbers"),
        (1j * X, y, "real numbers"),
    ],
)
def test_bad_data_is_named(entry, X, y, cause):
    with pytest.raises(ValueError, match=cause):
        entry(X, y)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: optimize.gradient_descent(BOWL, [1, 1], 0), "step_size must be positive"),
        (lambda: optimize.gradient_descent(BOWL, [1, 1], [1, -1]), "step_size must be positive"),
        (lambda: optimize.gradient_descent(BOWL, [1, 1], np.nan), "step_size .* NaN"),
        (lambda: optimize.gradient_descent(BOWL, [1, 1], []), "step_size must be a number or"),
        (lambda: optimize.gradient_descent(BOWL, [1, 1], steps=-1), "steps must be a whole"),
        (lambda: optimize.gradient_descent(BOWL, [1, 1], steps=2.5), "steps must be a whole"),
        (lambda: optimize.gradient_descent(BOWL, [1, 1, 1]), r"start must have shape \(2,\)"),
        (lambda: optimize.gradient_descent(BOWL, [[1, 1]]), r"start must have shape \(d,\)"),
        (lambda: losses.Quadratic([]), "d ≥ 1"),
        (lambda: losses.Quadratic([1, 2]).value([1]), r"beta must have shape \(2,\)"),
        (lambda: optimize.gradient_descent(BOWL, [1, np.nan]), "start .* NaN"),
        (lambda: optimize.gradient_descent(BOWL, [1e200, 1]), "loss at start must be finite"),
        (lambda: optimize.armijo(BOWL, [1, 1], step_size=-1), "step_size must be positive"),
        (lambda: optimize.gradient_descent(BOWL, [1, 1], [[1]]), "a number or a flat list"),
        (lambda: optimize.armijo(BOWL, [1, 1], c=0), "c must lie strictly between"),
        (lambda: optimize.armijo(BOWL, [1, 1], c=1), "c must lie strictly between"),
        (lambda: optimize.armijo(BOWL, [1, 1], rule="wolfe"), "'backtracking', but is 'wolfe'"),
        (lambda: losses.LeastSquares(X, spoiled(y, np.nan)), "y .* NaN"),
        (lambda: losses.Logistic(X, y, l2=-1), "l2 must be zero or positive"),
        (lambda: losses.Logistic(X, y, reduction="total"), "'mean' or 'sum'"),
        (lambda: losses.Logistic(X, y).value([1, 2]), r"beta must have shape \(3,\)"),
        (lambda: stopping.fit(X, y, relative_step=0), "relative_step must be positive"),
        (lambda: stopping.fit(X, y, loss="squared"), "'logistic' or 'hinge'"),
        (lambda: stopping.fit(0 * X + 0.1, y), "identical"),
        (lambda: stopping.fit(1e200 * X, y), "Rescale X"),
        (lambda: stopping.fit(X, y).predict(X[:, :2]), "2 columns, but the training data had 3"),
        (lambda: stopping.fit(X, y, seed=-1), "seed must be"),
        (lambda: stopping.fit(FRAME, y).predict(FRAME[["b", "a", "c"]]), "'b' where .* had 'a'"),
        (lambda: losses.Hinge(FRAME, y).predict([1, 1, 1], FRAME[["a", "c", "b"]]), "'c' where"),
        (lambda: optimize.gradient_descent(BOWL, [1, 1], None), "step_size .* NoneType"),
        (lambda: stopping.two_gaussians(5, [0, 0], [1], 1), r"mean_1 must have shape \(2,\)"),
        (lambda: stopping.accuracy([1], [1, 0], 1), r"theta must have shape \(2,\)"),
        (lambda: data.mnist_sample(7, 7), "must differ"),
        (lambda: data.mnist_sample(7, 10), "from 0 to 9"),
    ],
)
def test_bad_settings_are_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_a_bare_function_is_pointed_to_custom():
    with pytest.raises(TypeError, match=r"losses\.Custom"):
        optimize.armijo(np.sum, [1])
