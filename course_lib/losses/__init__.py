"""Functions to minimise. Each offers two oracles: `value(beta)` and `gradient(beta)`.

Start with `Quadratic` in `landscapes.py`. Then read `LinearLoss` in `linear.py`, which least
squares, logistic loss and hinge loss share. `base.py` turns your own functions into a loss.
"""

from course_lib.losses.base import Custom, CustomSum, FiniteSum, Loss, LossLike
from course_lib.losses.landscapes import Adversary, Crease, Quadratic, Rosenbrock
from course_lib.losses.linear import Hinge, LeastSquares, Logistic

__all__ = [
    "Adversary",
    "Crease",
    "Custom",
    "CustomSum",
    "FiniteSum",
    "Hinge",
    "LeastSquares",
    "Logistic",
    "Loss",
    "LossLike",
    "Quadratic",
    "Rosenbrock",
]
