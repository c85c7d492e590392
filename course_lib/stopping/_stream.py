"""A table of examples as an endless supply of folded samples."""

from collections.abc import Callable, Iterator

import numpy as np

from course_lib.inputs import Array
from course_lib.stopping._geometry import as_given, reciprocal, unit_free, within
from course_lib.stopping._sampling import Balanced, Rows, Shuffled, has_rare_class
from course_lib.stopping._whitening import SURVEY_ROWS, MatrixStep

INTERCEPT_SHARE = 0.1  # the square of the constant feature, as a share of the spread


class Stream:
    """The first `preliminary` rows set the geometry. The rest follow, but for those held out."""

    def __init__(
        self,
        X: Array,
        signs: Array,
        preliminary: int,
        rng: np.random.Generator,
        *,
        bare: bool,
        intercept: bool,
        report: Callable[[int], None],
    ) -> None:
        self.X, self.signs, self.held_out_count = X, signs, 0
        self._report = report  # is told of each block of rows
        balanced = not bare and has_rare_class(signs)
        self.order = (Balanced if balanced else Shuffled)(signs, preliminary, rng)
        rows, survey = self.order.preliminary, self.order.first(max(preliminary, SURVEY_ROWS))
        self.geometry = (
            as_given(X[rows], signs[rows]) if bare else unit_free(X, signs, rows, survey)
        )
        # Appended to every example: one number for an intercept, or else none.
        self.constant = np.sqrt([INTERCEPT_SHARE * self.geometry.spread] if intercept else [])
        self._per_unit = reciprocal(self.geometry.units)

    def in_table_units(self, step_size: float) -> Array | MatrixStep:
        """SGD on the rows x·W with a step α is SGD on the rows x with the step α·W·Wᵀ.

        So the samples, and θ, can stay in the table's own units.
        """
        if self.geometry.mixing is None:
            return step_size * np.append(self._per_unit**2, np.ones_like(self.constant))
        columns = self.X.shape[1]
        change = np.eye(columns + len(self.constant))
        change[:columns, :columns] = self._per_unit[:, None] * self.geometry.mixing
        return MatrixStep(step_size * change @ change.T)

    def boundary(self, weights: Array) -> tuple[Array, Array]:
        """θ and the centre, for weights that were learned from this stream."""
        theta, constant_weight = np.split(weights, [self.X.shape[1]])
        centre, scaled = self.geometry.centre, theta * self.geometry.units
        if len(self.constant) and theta.any():  # adding b to every score moves the centre along θ
            shift = self.constant @ constant_weight * scaled / (scaled @ scaled)
            centre = centre - shift * self.geometry.units
        return theta, centre

    def fold(self, rows: Rows) -> Array:
        """ξ = sign · (x − centre) for each row. An outlier is shortened, but not turned."""
        columns, radius = self.X.shape[1], self.geometry.radius
        centred = within(self.geometry.limits, self.X[rows]) - self.geometry.centre
        factors = self.signs[rows]
        xi = np.empty((len(rows), columns + len(self.constant)))
        xi[:, :columns], xi[:, columns:] = centred, self.constant
        if radius < np.inf:
            centred *= self._per_unit
            if self.geometry.mixing is not None:
                centred = centred @ self.geometry.mixing
            factors /= np.maximum(1, np.sqrt(np.vecdot(centred, centred)) / radius)
        xi *= factors[:, None]
        return xi

    def __iter__(self) -> Iterator[Array]:
        training = np.ones(len(self.X), dtype=bool)
        training[self.order.spare(self.held_out_count)] = False
        for rows in self.order.blocks(training):
            self._report(len(rows))
            yield from self.fold(rows)
