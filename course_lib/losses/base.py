"""What a loss is, and how your own function becomes one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from course_lib import inputs, limits
from course_lib.inputs import Array

Rows = NDArray[np.intp]
Term = Callable[[Array, int], ArrayLike]
MOST_OWN_TERMS = 10**7


@runtime_checkable
class LossLike(Protocol):
    """All that an optimiser asks of a loss: its value and its gradient at one point."""

    def value(self, beta: Array, /) -> ArrayLike: ...

    def gradient(self, beta: Array, /) -> ArrayLike: ...


class Loss(ABC):
    """A loss whose oracles take one point, of shape (d,), or a stack of shape (..., d)."""

    dimension: int | None = None

    @abstractmethod
    def value(self, beta: ArrayLike) -> Array:
        """L(β): one number per point."""

    @abstractmethod
    def gradient(self, beta: ArrayLike) -> Array:
        """∇L(β), or a subgradient at a kink, in the shape of `beta`."""

    def _points(self, beta: ArrayLike) -> Array:
        return inputs.points("beta", beta, self.dimension)


class FiniteSum(Loss):
    """A loss that is the mean of n = `terms` losses Lⱼ, so that SGD can sample them."""

    terms: int

    @abstractmethod
    def batch_gradient(self, beta: Array, rows: Rows) -> Array:
        """The mean of ∇Lⱼ(β) over the s numbers j in `rows`. For speed, nothing is checked.

        `rows` has shape (s,), or (runs, s) to give each run of β, (..., runs, d), its own batch.
        """


class Custom(Loss):
    """A loss made of your own two functions, each written for one point of shape (d,).

    >>> quartic = Custom(lambda beta: beta[0] ** 4, lambda beta: 4 * beta**3)
    >>> quartic.value([[1], [2]]).tolist(), quartic.gradient([2]).tolist()
    ([1.0, 16.0], [32.0])
    """

    def __init__(
        self, value: Callable[[Array], ArrayLike], gradient: Callable[[Array], ArrayLike]
    ) -> None:
        if not (callable(value) and callable(gradient)):
            raise TypeError("Pass the two functions themselves, as in Custom(f, g), not f(beta).")
        self._value, self._gradient = value, gradient

    def value(self, beta: ArrayLike) -> Array:
        beta = self._points(beta)
        return _at_each(beta, self._value, "value", size=1).reshape(beta.shape[:-1])[()]

    def gradient(self, beta: ArrayLike) -> Array:
        beta = self._points(beta)
        return _at_each(beta, self._gradient, "gradient", size=beta.shape[-1]).reshape(beta.shape)


class CustomSum(FiniteSum):
    """The mean of `terms` losses Lⱼ, given by your own functions of one point and one j.

    >>> y = [1, 2, 9]
    >>> loss = CustomSum(lambda b, j: abs(b - y[j]), lambda b, j: np.sign(b - y[j]), terms=3)
    >>> float(loss.value([0])), loss.batch_gradient(np.array([5.0]), np.array([2])).tolist()
    (4.0, [-1.0])
    """

    def __init__(self, value: Term, gradient: Term, terms: int) -> None:
        self.terms = inputs.count("terms", terms, least=1)
        remedy = "Each value calls your function once per term. Let a term hold many examples."
        limits.at_most(MOST_OWN_TERMS, self.terms, "terms", remedy)
        self._gradient, every = gradient, range(self.terms)
        self._whole = Custom(self._mean(value, every), self._mean(gradient, every))

    def value(self, beta: ArrayLike) -> Array:
        return self._whole.value(beta)

    def gradient(self, beta: ArrayLike) -> Array:
        return self._whole.gradient(beta)

    def batch_gradient(self, beta: Array, rows: Rows) -> Array:
        batches = np.broadcast_to(rows, (*beta.shape[:-1], rows.shape[-1]))
        gradient = np.full_like(beta, np.nan)
        for run in np.ndindex(beta.shape[:-1]):
            if np.isfinite(beta[run]).all():
                mean = self._mean(self._gradient, batches[run].tolist())
                gradient[run] = _at_each(beta[run], mean, "gradient", beta.shape[-1])
        return gradient

    @staticmethod
    def _mean(term: Term, rows: Sequence[int]) -> Callable[[Array], ArrayLike]:
        return lambda beta: sum(np.add(term(beta.copy(), j), 0.0) for j in rows) / len(rows)


def _at_each(beta: Array, function: Callable[[Array], ArrayLike], name: str, size: int) -> Array:
    rows = beta.reshape(-1, beta.shape[-1])
    results = np.empty((len(rows), size))
    for index, row in enumerate(rows):
        try:
            result = function(row.copy())
        except OverflowError:  # math.exp raises where NumPy returns inf
            result = np.full(size, np.inf)
        except Exception as error:
            error.add_note(
                f"Your {name} function raised this at beta = {row}. An optimiser can back away "
                "from NaN, which np.log returns where math.log raises."
            )
            raise
        if result is None:
            raise ValueError(f"Your {name} function returned None. Is its `return` missing?")
        if np.size(result) != size:
            raise ValueError(
                f"Your {name} function must return {size} number{'s' * (size > 1)} for a point "
                f"of shape {row.shape}, but returned shape {np.shape(result)}."
            )
        results[index] = np.ravel(result)
    return results
