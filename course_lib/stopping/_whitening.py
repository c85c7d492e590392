"""Mix the columns of a narrow table so that its noise is round, as the margin test assumes."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from course_lib.inputs import Array

MOST_COLUMNS = 100  # beyond this, the covariance costs more than the training
SURVEY_ROWS = 1000
RIDGE = 3  # times columns / rows: about the error of an eigenvalue that the survey estimates
NO_NOISE = 1e-4  # a column that varies less than this within a class counts as constant
CLEAR_GAP = 3  # standard errors between the class means of a useful column
RANGE_IN_DEVIATIONS = 2.5  # of a Gaussian column, less a tenth at each end


def whitening(tamed: Array, excess: Array, signs: Array) -> Array:
    """A matrix W such that, within a class, the columns of `tamed @ W` are nearly uncorrelated.

    `excess` is what clipping took from each entry. A new row is not clipped, so a wild entry would
    swamp its score. A column that has those, and is of no clear use, is therefore shrunk.
    """
    rows, second = len(tamed), signs > 0
    means = np.array([tamed[~second].mean(axis=0), tamed[second].mean(axis=0)])
    noise = tamed - means[second.astype(int)]
    covariance = noise.T @ noise / rows
    deviations = np.sqrt(covariance.diagonal()).clip(NO_NOISE)

    ridge = RIDGE * max(1, np.sum(deviations > NO_NOISE)) / rows
    variances, axes = np.linalg.eigh(covariance / np.outer(deviations, deviations))
    root = axes / np.sqrt(variances.clip(0) + ridge) @ axes.T
    matrix = root * deviations / deviations[:, None]  # standardise, whiten, and scale back

    gap = (means[1] - means[0]) @ matrix
    error = np.sqrt((matrix.T @ covariance @ matrix).diagonal().clip(0) / (rows * second.var()))
    wildness = RANGE_IN_DEVIATIONS * np.hypot.reduce(excess, axis=0) / np.sqrt(rows)
    shrunk: Array = matrix / np.where(abs(gap) > CLEAR_GAP * error, 1, wildness.clip(1))[:, None]
    return shrunk


@dataclass(slots=True)
class MatrixStep:
    """A step size that is a matrix. It takes the place of α in α · pull · ξ."""

    matrix: Array
    factor: float = 1.0

    def __mul__(self, other: Any) -> Any:
        if isinstance(other, np.ndarray):
            return self.factor * self.matrix.dot(other)
        return MatrixStep(self.matrix, self.factor * other)
