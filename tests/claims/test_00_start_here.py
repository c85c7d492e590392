"""The claims that lesson 00 makes about its one run."""

from course_lib import stopping
from course_lib.labs.shared.digits import accuracy_on_test_set


def test_the_accuracy_levels_off_by_update_60(digits):
    def accuracy(cap):
        model = stopping.fit(digits.X_train, digits.y_train, max_updates=cap)
        return accuracy_on_test_set(model, digits)

    final = accuracy(1000)
    assert accuracy(20) < final - 0.05
    assert all(abs(accuracy(cap) - final) < 0.025 for cap in range(60, 190, 5))
