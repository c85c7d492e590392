"""A table of examples as an endless supply of folded samples."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from course_lib.inputs import Array
from course_lib.stopping._geometry import Geometry, reciprocal
from course_lib.stopping._sampling import Balanced, Rows, Shuffled


@dataclass(eq=False)
class Stream:
    """The rows that `order` draws, apart from those that are held out."""

    X: Array
    signs: Array
    order: Shuffled | Balanced
    geometry: Geometry
    constant: Array  # appended to every example: one number for an intercept, or else empty
    held_out: int = 0

    def __post_init__(self) -> None:
        self._per_unit = reciprocal(self.geometry.units)

    def fold(self, rows: Rows) -> Array:
        """ξ = sign · (x − centre) for each row. An outlier is shortened, but not turned."""
        columns, radius = self.X.shape[1], self.geometry.radius
        centred, factors = self.X[rows] - self.geometry.centre, self.signs[rows]
        xi = np.empty((len(rows), columns + len(self.constant)))
        xi[:, :columns], xi[:, columns:] = centred, self.constant
        if radius < np.inf:
            centred *= self._per_unit
            factors /= np.maximum(1, np.sqrt(np.vecdot(centred, centred)) / radius)
        xi *= factors[:, None]
        return xi

    def __iter__(self) -> Iterator[Array]:
        training = np.ones(len(self.X), dtype=bool)
        training[self.order.spare(self.held_out)] = False
        for rows in self.order.blocks(training):
            yield from self.fold(rows)
