"""Find the setting at which a lab takes longest to redraw."""

import time
from itertools import product

import numpy as np

from tests.labs.test_every_lab import go_to

RANDOM_SETTINGS = 30


def at_its_heaviest(builder):
    """The lab at the slowest of its corners and some random settings, or one place to its left.

    It prints the slowest redraw seen, in milliseconds, which includes any work on a first visit.
    """
    lab = builder()
    sizes = [len(control.options) for control in lab.controls.values()]
    corners = product(*((0, size - 1) for size in sizes))
    others = np.random.default_rng(0).integers(sizes, size=(RANDOM_SETTINGS, len(sizes))).tolist()
    slider, times, slowest = next(iter(lab.controls.values())), {}, 0
    for first, *rest in [*corners, *others]:
        setting = (min(first, sizes[0] - 2), *rest)
        for control, index in zip(lab.controls.values(), setting, strict=True):
            start = time.perf_counter()
            control.index = index
            slowest = max(slowest, time.perf_counter() - start)
        before, start = lab.image.value, time.perf_counter()
        slider.index += 1
        seconds = time.perf_counter() - start
        slowest = max(slowest, seconds)
        if lab.image.value != before:  # or the browser would wait for a new picture in vain
            times[setting] = seconds
    go_to(lab, max(times, key=times.get))
    print(1000 * slowest)
    return lab
