"""Real data sets, as two-class problems.

Start with `mnist_sample` in `sample.py`, which needs no download and returns a `Dataset`.
`full_sets.py` reads the whole of MNIST and CIFAR-10, once `download` has fetched them.
"""

from course_lib.data._store import download, folder
from course_lib.data.dataset import Dataset
from course_lib.data.full_sets import CIFAR10_CLASSES, cifar10, mnist, read_cifar10, read_mnist
from course_lib.data.sample import TRAINING_IMAGES_PER_DIGIT, mnist_sample

__all__ = [
    "CIFAR10_CLASSES",
    "TRAINING_IMAGES_PER_DIGIT",
    "Dataset",
    "cifar10",
    "download",
    "folder",
    "mnist",
    "mnist_sample",
    "read_cifar10",
    "read_mnist",
]
