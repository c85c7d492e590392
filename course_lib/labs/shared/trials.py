"""Measurements for lessons 12 and 13. The same code runs live and fills the stored table."""

import json
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

from course_lib import data, stopping
from course_lib.inputs import Array
from course_lib.labs.shared.digits import accuracy_on_test_set
from course_lib.stopping import rules
from course_lib.stopping.algorithm import LossName
from course_lib.stopping.run import LiveRun

FIVE_TESTS = ("margin", "1.5k", "validation-8", "validation-32", "validation-128")
CHECKPOINTS = np.unique(np.geomspace(8, 1536, 24).round().astype(int))
CHECKS = (250, 500, 1000, 2000, 4000, 8000)  # where the stored tuning runs were looked at
STORED_TABLE = files("course_lib.labs.shared") / "full_size.json"

Measurements = dict[str, Array]  # "updates", "cost" and "accuracy", with one entry per seed


@cache
def stored() -> dict[str, Any]:
    """Results on the full data sets. `python -m tools.full_size` computes them again."""
    results: dict[str, Any] = json.loads(STORED_TABLE.read_text("utf-8"))
    return results


def trials(
    images: data.Dataset, rule: str | rules.Rule | rules.Watch, runs: int = 40, **options: Any
) -> Measurements:
    """Fit with seeds 0, 1, …, and score each model on the test set.

    `options` go to `fit`. The protocol is the bare one, unless they say `bare=False`.
    """
    options = {"bare": True} | options
    models = [
        stopping.fit(images.X_train, images.y_train, rule=rule, seed=seed, **options)
        for seed in range(runs)
    ]
    return {
        "updates": np.array([model.updates for model in models]),
        "cost": np.array([model.cost for model in models]),
        "accuracy": np.array([accuracy_on_test_set(model, images) for model in models]),
    }


def unstopped(
    images: data.Dataset, checkpoints: Iterable[int], runs: int = 10, **options: Any
) -> Array:
    """Test accuracy at each checkpoint of bare runs that no rule stops, with one row per seed."""
    wanted, curves = set(checkpoints), []
    thetas: list[Array] = []

    def record(run: LiveRun) -> None:
        thetas[:] = [draw.theta for draw in run if run.updates in wanted]

    for seed in range(runs):
        X, y = images.X_train, images.y_train
        model = stopping.fit(
            X, y, rule=record, max_updates=max(wanted), bare=True, seed=seed, **options
        )
        said_one = np.array(thetas) @ (images.X_test - model.centre).T > 0
        curves.append(np.mean(said_one == images.y_test, axis=1))
    return np.array(curves)


def five_tests(images: data.Dataset, loss: LossName, runs: int = 10) -> dict[str, Any]:
    """The poster's Figure 3 as numbers: the first ten runs in full, and where each test fired."""
    stops = {rule: trials(images, rule, runs, loss=loss) for rule in FIVE_TESTS}
    return {"curves": unstopped(images, CHECKPOINTS, min(runs, 10), loss=loss), **stops}


def two_directions(images: data.Dataset) -> dict[str, float]:
    """Test accuracy of μ and of (Σ + λI)⁻¹μ, where λ is the mean variance of a feature."""
    X, y = images.X_train, images.y_train
    means = np.array([X[y == label].mean(axis=0) for label in (0, 1)])
    noise, mu = X - means[y], (means[1] - means[0]) / 2
    covariance = noise.T @ noise / len(X)
    shrunk = covariance + np.diag(covariance).mean() * np.eye(len(mu))
    unseen = images.X_test - means.mean(axis=0)
    return {
        name: float(np.mean((unseen @ theta > 0) == images.y_test))
        for name, theta in {"μ": mu, "Σ⁻¹μ": np.linalg.solve(shrunk, mu)}.items()
    }


def paired_gap(peer_right: NDArray[np.bool_], right: NDArray[np.bool_]) -> tuple[float, float]:
    """How far our accuracy is below a peer's, and half the width of its 95% interval.

    `right` has a row per seed and a column per test image, and `peer_right` one row or as many.
    Pairing by image removes the luck that both classifiers share; the luck of the images and that
    of the seeds are then added.
    """
    lost = peer_right.astype(float) - right
    by_image, by_seed = lost.mean(axis=0), lost.mean(axis=1)
    variance = by_image.var(ddof=1) / len(by_image) + by_seed.var(ddof=1) / len(by_seed)
    return float(lost.mean()), float(1.96 * np.sqrt(variance))
