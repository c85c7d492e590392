"""The plateau rule beside scikit-learn's early stopping, on one thread: time and test accuracy.

The full image sets are included once `course data` has downloaded them.
"""

import sys
from time import process_time

import numpy as np
from sklearn.linear_model import SGDClassifier
from threadpoolctl import threadpool_limits

from course_lib import data, stopping

SIZES = [(200, 5), (2000, 20), (20_000, 100), (200_000, 20), (5000, 2000)]


def problems():
    for n, d in SIZES:
        mu = np.full(d, d**-0.5)
        train, test = (
            stopping.two_gaussians(m, -mu, mu, 0.5, s) for s, m in enumerate([n, 10_000])
        )
        yield "Gaussians", data.Dataset(*train, *test, ("0", "1"))
    yield "Bundled 7 v 9", data.mnist_sample(7, 9)
    for name, load in [("MNIST 7 v 9", data.mnist), ("Frog v truck", data.cifar10)]:
        try:
            yield name, load()
        except FileNotFoundError:
            print(f"{name} is left out: run `course data` first.", file=sys.stderr)


def ours(X, y, seed):
    return stopping.fit(X, y, rule="plateau", seed=seed)


def theirs(X, y, seed):
    return SGDClassifier("log_loss", early_stopping=True, random_state=seed).fit(X, y)


def measure(fit, images):
    """The median time in ms, and the mean accuracy, over five seeds."""
    times, accuracies = [], []
    for seed in range(5):
        start = process_time()
        model = fit(images.X_train, images.y_train, seed)
        times.append(1000 * (process_time() - start))
        accuracies.append(np.mean(model.predict(images.X_test) == images.y_test))
    return np.median(times), np.mean(accuracies)


def table():
    yield ["Data", "n × d", "Plateau, ms", "Accuracy", "`SGDClassifier`, ms", "Accuracy", "Ratio"]
    with threadpool_limits(1):
        for name, images in problems():
            both = measure(ours, images), measure(theirs, images)
            cells = [text for time, share in both for text in (f"{time:.1f}", f"{share:.1%}")]
            size = "{:,} × {:,}".format(*images.X_train.shape)
            yield [name, size, *cells, f"{both[1][0] / both[0][0]:.1f}"]
