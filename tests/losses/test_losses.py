import math

import numpy as np
import pytest
from scipy.optimize import approx_fprime, rosen, rosen_der
from sklearn.metrics import hinge_loss, log_loss, mean_squared_error

from course_lib import losses

LINEAR = [losses.LeastSquares, losses.Logistic, losses.Hinge]


def problem(seed):
    rng = np.random.default_rng(seed)
    n, d = rng.integers(2, 30), rng.integers(1, 8)
    return rng.normal(size=(n, d)), rng.permutation(np.arange(n) % 2), rng.normal(size=d)


@pytest.mark.parametrize("seed", range(5))
def test_values_match_scikit_learn(seed):
    X, y, beta = problem(seed)
    scores = X @ beta
    expected = [
        mean_squared_error(y, scores),
        log_loss(y, 1 / (1 + np.exp(-scores))),
        hinge_loss(y, scores),
    ]
    for kind, mean in zip(LINEAR, expected, strict=True):
        assert kind(X, y).value(beta) == pytest.approx(mean)
        total = kind(X, y, reduction="sum", l2=3).value(beta)
        assert total == pytest.approx(len(y) * mean + 1.5 * beta @ beta)


@pytest.mark.parametrize("kind", LINEAR)
@pytest.mark.parametrize("options", [{}, {"reduction": "sum", "l2": 0.7}])
def test_gradients_match_finite_differences(kind, options):
    for seed in range(10):
        X, y, beta = problem(seed)
        loss = kind(X, y, **options)
        assert loss.gradient(beta) == pytest.approx(approx_fprime(beta, loss.value), abs=1e-4)


@pytest.mark.parametrize(
    "loss",
    [
        losses.Quadratic([1, 7]),
        losses.Crease(),
        losses.Adversary(1),
        losses.Rosenbrock(),
        losses.Custom(rosen, rosen_der),
        *(kind([[1, 2], [3, -1], [0, 1]], [0, 1, 1], l2=0.1) for kind in LINEAR),
    ],
    ids=lambda loss: type(loss).__name__,
)
def test_a_stack_of_points_gives_each_points_value_and_true_gradient(loss):
    stack = np.random.default_rng(0).normal(size=(3, 4, 2))
    values, gradients = loss.value(stack), loss.gradient(stack)
    for index in np.ndindex(3, 4):
        assert values[index] == pytest.approx(loss.value(stack[index]))
        assert gradients[index] == pytest.approx(approx_fprime(stack[index], loss.value), abs=1e-3)


def test_rosenbrock_is_scipys():
    assert losses.Rosenbrock().value([-1.2, 1]) == pytest.approx(rosen(np.array([-1.2, 1])))


@pytest.mark.parametrize(
    ("margin", "value", "slope"),
    [(-1e4, 1e4, -1), (1e4, 0, 0), (40, math.exp(-40), -math.exp(-40)), (-40, 40, -1)],
)
def test_logistic_loss_is_accurate_at_extreme_margins(margin, value, slope):
    loss = losses.Logistic([[1], [-1]], [1, 0])
    assert loss.value([margin]) == pytest.approx(value, rel=1e-12, abs=0)
    assert loss.gradient([margin])[0] == pytest.approx(slope, rel=1e-12, abs=0)


def test_hinge_loss_at_extreme_margins():
    loss = losses.Hinge([[1], [-1]], [1, 0])
    assert loss.value([[-1e4], [1e4]]).tolist() == [10_001, 0]
    assert loss.gradient([[-1e4], [1e4]]).tolist() == [[-1], [0]]


@pytest.mark.parametrize("kind", LINEAR[:2])
@pytest.mark.parametrize("seed", range(8))
def test_smoothness_is_the_largest_curvature_at_zero(kind, seed):
    X, y, beta = problem(seed)
    loss = kind(X, y, l2=0.3)
    hessian = np.atleast_2d(approx_fprime(0 * beta, loss.gradient))
    assert loss.smoothness == pytest.approx(np.linalg.eigvalsh(hessian)[-1], rel=1e-4)


def test_a_bowl_is_as_smooth_as_its_steepest_axis():
    assert losses.Quadratic([3, 7, 0]).smoothness == 7


@pytest.mark.parametrize(("reduction", "scale"), [("mean", 1), ("sum", 3)])
def test_term_smoothness_is_the_largest_curvature_of_one_term(reduction, scale):
    loss = losses.LeastSquares([[1, 0], [3, 4], [0, 2]], [1, 2, 3], reduction=reduction, l2=0.5)
    hessian = approx_fprime(np.zeros(2), loss.batch_gradient, 1e-3, np.array([1]))
    assert loss.term_smoothness == pytest.approx(np.linalg.eigvalsh(hessian)[-1])
    assert loss.term_smoothness == 2 * 25 * scale + 0.5


@pytest.mark.parametrize("kind", LINEAR)
def test_a_loss_gives_back_its_data(kind):
    X, y, _ = problem(0)
    assert np.array_equal(kind(X, y).X, X)


def test_a_score_of_zero_predicts_the_first_class_and_any_more_the_second():
    loss = losses.Logistic([[1], [-1]], ["b", "a"])
    assert loss.predict([1], [[-0.01], [0], [0.01]]).tolist() == ["a", "a", "b"]


def test_the_hinge_is_flat_at_its_kink():
    assert losses.Hinge([[1], [-1]], [1, 0]).gradient([[1], [0.999]]).tolist() == [[0], [-1]]


def test_a_batch_of_half_the_terms_of_a_sum_counts_double():
    loss = losses.LeastSquares([[1], [1]], [3, 3], reduction="sum")
    assert loss.batch_gradient(np.zeros(1), np.array([0])) == loss.gradient([0]) == -12


def test_your_own_terms_are_averaged():
    y = [1, 2, 9]
    loss = losses.CustomSum(lambda b, j: (b - y[j]) ** 2, lambda b, j: 2 * (b - y[j]), terms=3)
    assert loss.gradient([[0], [4]]).tolist() == [[-8], [0]]


@pytest.mark.parametrize("pair", [(1.0, np.sign), (np.sum, np.ones(2))])
def test_a_result_in_place_of_either_function_is_refused(pair):
    with pytest.raises(TypeError, match="functions themselves"):
        losses.Custom(*pair)


def test_your_function_cannot_disturb_the_point():
    def vandal(beta):
        beta *= 2
        return beta

    point = np.ones(2)
    assert losses.Custom(np.sum, vandal).gradient(point).tolist() == [2, 2]
    assert point.tolist() == [1, 1]


@pytest.mark.parametrize(
    ("gradient", "cause"),
    [(lambda beta: None, "returned None"), (lambda beta: 1.0, "must return 2 numbers")],
)
def test_a_faulty_gradient_function_is_named(gradient, cause):
    with pytest.raises(ValueError, match=f"gradient function.*{cause}"):
        losses.Custom(np.sum, gradient).gradient([1, 2])


def test_an_error_in_your_function_names_the_point():
    with pytest.raises(ValueError, match=r"at beta = \[-1\.\]"):
        losses.Custom(lambda beta: math.log(beta[0]), np.reciprocal).value([-1])


def test_changing_the_data_later_does_not_change_the_loss():
    X, y = np.ones((2, 1)), np.ones(2)
    loss = losses.LeastSquares(X, y)
    X[:], y[:] = 5, 7
    assert loss.value([3]) == 4
