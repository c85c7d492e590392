"""Columns that nearly repeat, such as two timestamps, hide a valley too flat for Newton's test."""

from weakref import WeakKeyDictionary

import numpy as np

from course_lib.inputs import Array
from course_lib.losses.linear import LinearLoss

MOST_COLUMNS = 1000
FAINT = 1e-7  # the squared length of a combination of columns of length 1
REDUNDANT = 1e-14  # a combination this short is only rounding
_found: WeakKeyDictionary[LinearLoss, Array] = WeakKeyDictionary()


def typical_curvature(loss: LinearLoss) -> float:
    """The largest ℓ″. A hinge has none, and is taken to be like a logistic loss."""
    return loss.curvature if loss.curvature < np.inf else 1 / 4


def hidden_fall(loss: LinearLoss, gradient: Array) -> Array:
    """For each gradient, a fall in L that a move along some such valley should bring."""
    if loss not in _found:
        _found[loss] = _faint_directions(loss)
    directions = _found[loss]
    bend = typical_curvature(loss) / loss.divisor + loss.l2 * np.sum(directions**2, axis=0)
    fall: Array = np.max((gradient @ directions) ** 2 / (2 * bend), axis=-1, initial=0)
    return fall


def _faint_directions(loss: LinearLoss) -> Array:
    """As columns v, each with ‖Xv‖ = 1. XᵀX can find them, but only X can measure them."""
    X, squares = loss.design, loss.column_squares
    used = (squares > 0) & (squares < np.inf)
    if not 1 < used.sum() <= MOST_COLUMNS:
        return np.zeros((len(squares), 0))
    unit = squares[used] ** -0.5
    scaled = X[:, used] * unit
    levels, axes = np.linalg.eigh(scaled.T @ scaled)
    flat = axes[:, levels < FAINT]
    _, lengths, turn = np.linalg.svd(scaled @ flat, full_matrices=False)
    real = lengths > REDUNDANT
    directions = np.zeros((len(squares), real.sum()))
    directions[used] = unit[:, None] * (flat @ turn[real].T) / lengths[real]
    return directions
