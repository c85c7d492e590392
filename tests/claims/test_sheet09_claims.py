"""What the model answers of sheet 09 claim."""

import numpy as np
import pytest

from course_lib.homework.sheets.sheet09 import fewest_mistakes


def excess_error(n, noise, rng):
    x = rng.random(n)
    y = (abs(x - 0.5) < 0.2) != (rng.random(n) < noise)
    low, high = fewest_mistakes(x, y.astype(int))
    overlap = max(0, min(high, 0.7) - max(low, 0.3))
    return (1 - 2 * noise) * (max(0, high - low) + 0.4 - 2 * overlap)


def test_a_noisy_interval_needs_hundreds_of_examples_and_grows_like_one_over_epsilon():
    rng = np.random.default_rng(0)
    few, many = (
        np.quantile([excess_error(n, 0.3, rng) for _ in range(400)], 0.95) for n in (800, 3200)
    )
    assert few < 0.02
    assert few / many == pytest.approx(4, rel=0.3)  # a square root would give 2
