"""Checks for the model's parameters, which the simulation and the bounds take as arrays."""

import numpy as np
from numpy.typing import ArrayLike

from course_lib import inputs, limits
from course_lib.inputs import Array

SMALLEST, LARGEST = 1e-30, 1e30  # within these, no margin or squared length can overflow
MOST_SETTINGS = 20_000_000


def settings(**named: ArrayLike) -> list[Array]:
    """The arguments as arrays of one shape. None may be negative, and a step size not zero."""
    arrays = {name: inputs.finite(name, values) for name, values in named.items()}
    for name, array in arrays.items():
        may_be_zero = name != "step_size"
        allowed = ((array >= SMALLEST) & (array <= LARGEST)) | ((array == 0) & may_be_zero)
        if not allowed.all():
            raise ValueError(
                f"{name} must be {'zero or ' if may_be_zero else ''}positive, from {SMALLEST:g} "
                f"to {LARGEST:g}, but is {array[~allowed][0]:g}."
            )
    try:
        paired = list(np.broadcast_arrays(*arrays.values()))
    except ValueError:
        shapes = " and ".join(f"{name} {a.shape}" for name, a in arrays.items() if a.ndim)
        raise ValueError(
            f"The shapes of {shapes} do not broadcast. Arrays are paired entry by entry; "
            "for every combination, make one a column with [:, None]."
        ) from None
    what = f"the number of settings of {' and '.join(n for n, a in arrays.items() if a.ndim)}"
    limits.at_most(MOST_SETTINGS, paired[0].size, what, "Use a coarser grid.")
    return paired
