"""The two small problems that many lessons and sheets share: compact digits, and a line fit."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike, NDArray

from course_lib import data, losses, optimize
from course_lib.display.marks import contours, star
from course_lib.inputs import Array, Seed

DISTANCE = "mean ‖β − β*‖²"  # the axis label for `Regression.error`


@cache
def _principal_components() -> tuple[Array, NDArray[np.int64]]:
    digits = data.mnist_sample(7, 9)
    centred = digits.X_train - digits.X_train.mean(axis=0)
    directions = np.linalg.eigh(centred.T @ centred).eigenvectors
    return centred @ directions[:, :-21:-1], digits.y_train


def compact_digits() -> tuple[Array, NDArray[np.int64]]:
    """The 800 training 7s and 9s, each reduced to its 20 leading principal components."""
    X, y = _principal_components()
    return X.copy(), y.copy()


def minimiser(loss: losses.Logistic) -> Array:
    """β*, by a run long enough to reach rounding level."""
    run = optimize.armijo(loss, np.zeros(loss.X.shape[1]), steps=20_000)
    if run.status != "converged":
        raise ValueError(f"No minimiser was found: {run}")
    return run.solution


@cache
def digit_problem() -> tuple[losses.Logistic, Array]:
    """Lesson 02's compact digits with λ = 0.01, and their minimiser."""
    loss = losses.Logistic(*compact_digits(), l2=0.01)
    return loss, minimiser(loss)


@dataclass(frozen=True, eq=False)
class Regression:
    """A least-squares loss, a start, and the constants that lesson 04's theorems speak of."""

    loss: losses.LeastSquares
    start: Array
    best: Array  # β*
    flattest: float  # λ
    noise: float  # V*

    @classmethod
    def of(cls, X: ArrayLike, y: ArrayLike, start: ArrayLike) -> "Regression":
        loss = losses.LeastSquares(X, y)
        best = np.linalg.lstsq(loss.X, loss.y)[0].astype(float)
        flattest = np.linalg.eigvalsh(2 * loss.X.T @ loss.X / loss.terms)[0]
        noise = np.mean(np.sum(single_gradients(loss, best) ** 2, axis=1))
        return cls(loss, np.array(start, dtype=float), best, float(flattest), float(noise))

    def error(self, beta: Array) -> Array:
        """The squared distance to β*, averaged over the runs: the last axis but one."""
        error: Array = np.sum((beta - self.best) ** 2, axis=-1).mean(axis=-1)
        return error

    def term_gradient(self, beta: Array, j: int) -> Array:
        """∇Lⱼ(β), in the form that the sheets hand to a student's code."""
        gradient: Array = 2 * (self.loss.X[j] @ beta - self.loss.y[j]) * self.loss.X[j]
        return gradient

    def map(self, axes: Axes) -> None:
        levels = self.loss.value(self.best) + np.arange(0.3, 7, 0.55) ** 2
        contours(axes, self.loss.value, (-2.4, 2.6), (-2, 2.4), levels, resolution=41)
        star(axes, self.best)


def single_gradients(loss: losses.FiniteSum, beta: Array) -> Array:
    """Row j is ∇Lⱼ(β)."""
    return loss.batch_gradient(np.tile(beta, (loss.terms, 1)), np.arange(loss.terms)[:, None])


def line_fit(seed: Seed = 0) -> Regression:
    """A line through 100 noisy points: β₁ is its intercept and β₂ its slope."""
    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 2.5, 100)
    y = 1 + 0.5 * x + rng.normal(0, 0.7, 100)
    return Regression.of(np.column_stack([np.ones(100), x]), y, start=[-2, -0.5])
