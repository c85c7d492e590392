"""What the preliminary sample says about a table: its centre, its spread and its units."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from course_lib.inputs import Array
from course_lib.stopping._sampling import Rows
from course_lib.stopping._whitening import MOST_COLUMNS, whitening

FENCE = 2  # an entry this many units beyond both class medians is an outlier
CODE = 10  # one that is this much further out, and repeats, stands for something else
REACH = 2  # a row this many times as far from the centre as a typical one is an outlier
NO_DIFFERENCE = 1e-14  # a smaller relative difference, as between 0.3 and 0.1 + 0.2, is none


class Geometry(NamedTuple):
    centre: Array
    spread: float  # measured after `units` and `mixing`, as is `radius`
    units: Array  # one for each column; 0 for a constant column, which is ignored
    radius: float  # a row further than this from the centre is shortened
    mixing: Array | None = None  # what whitens the columns, once they are divided by their units
    limits: Array | None = None  # the lowest and the highest entries, if a column holds a code


def as_given(sample: Array, signs: Array) -> Geometry:
    """The bare protocol: all columns share one unit, and every row is taken as it is."""
    if (sample[0] == sample).all():
        raise ValueError(
            f"The {len(sample)} preliminary rows of X are identical, so they set no scale. "
            "Check X, or raise preliminary."
        )
    centre, spread = centre_and_spread(sample, signs)
    if not 1e-290 < spread < 1e290:
        raise ValueError("The rows of X must differ by between 1e-145 and 1e145. Rescale X.")
    return Geometry(centre, spread, np.ones(len(centre)), np.inf)


def unit_free(X: Array, all_signs: Array, preliminary: Rows, survey: Rows) -> Geometry:
    """Give each column a unit of its own, and let no outlier set the centre or the spread."""
    sample, signs = X[preliminary], all_signs[preliminary]
    medians, ranges = np.stack([median_and_range(sample[signs == s]) for s in (-1, 1)], axis=1)
    units = ranges.max(axis=0)
    unmeasured = units <= NO_DIFFERENCE * abs(medians[0])
    if unmeasured.any():  # too few entries of the sample vary, so ask the whole column
        units[unmeasured] = whole_range(X, medians[0], unmeasured)[unmeasured]
    check_units(units)

    per_unit, half_gap = reciprocal(units), (medians[1] - medians[0]) / 2
    middle, fence = medians[0] + half_gap, FENCE + abs(half_gap) * per_unit

    surveyed = X[survey]
    limits = limits_for_codes(surveyed, middle, fence * units, CODE * units, among=~unmeasured)
    mixing = None
    if len(units) <= MOST_COLUMNS:
        rows = (within(limits, surveyed) - middle) * per_unit
        tamed = rows.clip(-fence, fence)
        mixing = whitening(tamed, rows - tamed, all_signs[survey])

    tamed = ((sample - middle) * per_unit).clip(-fence, fence)
    centre, spread = centre_and_spread(tamed, signs)
    centred = tamed - centre
    if mixing is not None:
        centred = centred @ mixing
        _, spread = centre_and_spread(centred, signs)
    typical = np.sqrt(np.sum(centred**2) / len(centred))
    radius = REACH * (typical or 1.0)
    return Geometry(middle + centre * units, spread or 1.0, units, radius, mixing, limits)


def limits_for_codes(
    rows: Array, middle: Array, fence: Array, far: Array, among: NDArray[np.bool_]
) -> Array | None:
    """Fence in each column whose extreme entry is far out and repeats, as −999 for "missing"."""
    extremes, sides = np.array([rows.min(axis=0), rows.max(axis=0)]), np.array([[-1], [1]])
    coded = among & (sides * (extremes - middle) > fence + far)
    for side, column in np.argwhere(coded):
        coded[side, column] = np.sum(rows[:, column] == extremes[side, column]) > 1
    return middle + sides * np.where(coded, fence, np.inf) if coded.any() else None


def within(limits: Array | None, rows: Array) -> Array:
    return rows if limits is None else rows.clip(limits[0], limits[1])


def median_and_range(rows: Array) -> tuple[Array, Array]:
    """Each column's median, and its range less a tenth at each end; 0 if under ten entries vary.

    The tenth is of the entries that differ from the median, so a sparse column keeps its range.
    """
    rows = np.sort(rows if len(rows) % 2 else rows[:-1], axis=0)  # an odd number has a middle
    median = rows[len(rows) // 2]
    trim, columns = np.sum(rows != median, axis=0) // 10, np.arange(len(median))
    return median, np.where(trim > 0, rows[-1 - trim, columns] - rows[trim, columns], 0)


def whole_range(X: Array, usual: Array, wanted: NDArray[np.bool_]) -> Array:
    """How far each wanted column strays from its usual value, outliers apart; 0 if it is constant.

    An outlier here is a distance of over e^2.3 ≈ 10 times the geometric mean distance.
    """
    rows, columns = np.divmod(np.flatnonzero((usual != X) & wanted), len(usual))
    distances = abs(X[rows, columns] - usual[columns])
    real = distances > NO_DIFFERENCE * abs(usual[columns])
    columns, distances, units = columns[real], distances[real], np.zeros(len(usual))
    mean_logs = np.bincount(columns, np.log(distances)) / np.bincount(columns)
    ordinary = distances < np.exp(mean_logs + 2.3)[columns]
    np.maximum.at(units, columns[ordinary], distances[ordinary])
    return units


def reciprocal(units: Array) -> Array:
    """1 / units, with 0 for a constant column."""
    return 1 / np.where(units > 0, units, np.inf)


def check_units(units: Array) -> None:
    if not units.any():
        raise ValueError("The rows of X are identical, so there is nothing to learn from.")
    extreme = (units > 1e145) | ((units > 0) & (units < 1e-145))
    if extreme.any():
        raise ValueError(
            f"The entries in column {extreme.argmax()} of X must differ by between 1e-145 and "
            "1e145. Rescale X."
        )


def centre_and_spread(X: Array, signs: Array) -> tuple[Array, float]:
    """The midpoint of the class means, and the mean squared distance to the own-class mean.

    Noiseless classes have no spread; the squared distance from the centre to a mean stands in.
    """
    means = np.array([X[signs < 0].mean(axis=0), X[signs > 0].mean(axis=0)])
    spread = np.sum((X - means[(signs > 0).astype(int)]) ** 2) / len(X)
    signal = np.sum((means[1] - means[0]) ** 2) / 4
    return means.mean(axis=0), float(signal if spread <= 1e-12 * signal else spread)
