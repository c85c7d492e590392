"""The digits that come with the course, so that it works offline."""

from importlib.resources import files

import numpy as np

from course_lib.data.dataset import Dataset, two_digits

TRAINING_IMAGES_PER_DIGIT = 400  #: Of the 500 that are bundled.


def mnist_sample(first: int = 7, second: int = 9) -> Dataset:
    """Two digits from the bundled MNIST sample: 400 training and 100 test images of each.

    Rows alternate between the digits; `first` has label 0. The images are by LeCun, Cortes and
    Burges, under CC BY-SA 3.0: see LICENSE.md beside this file.

    >>> mnist_sample(7, 9)
    Dataset(7 v 9: 800 training and 200 test images of 784 pixels)
    """
    digits = two_digits(first, second)
    with (files("course_lib.data") / "mnist_sample.npz").open("rb") as file:
        images = np.load(file)["images"][digits]
    X = images.swapaxes(0, 1).reshape(-1, 28 * 28) / 255
    y = np.arange(len(X), dtype=np.int64) % 2
    split = 2 * TRAINING_IMAGES_PER_DIGIT
    return Dataset(X[:split], y[:split], X[split:], y[split:], (str(digits[0]), str(digits[1])))
