"""Lesson 06's race between the update rules, each tuned, on three versions of the digits."""

from functools import cache
from typing import NamedTuple

import numpy as np

from course_lib import data, losses, optimize
from course_lib.inputs import Array

GRID = 2.0 ** np.arange(-9, 9)
EPOCHS, BATCH_SIZE = 4, 32


class Track(NamedTuple):
    loss: losses.Logistic
    X_test: Array
    y_test: Array


class Result(NamedTuple):
    step_size: float
    losses: Array  # at the end, one per seed
    accuracy: float


@cache
def tracks(seed: int = 0) -> dict[str, Track]:
    """The same classifiers are on offer in all three. Only the coordinates differ."""
    digits, rng = data.mnist_sample(7, 9), np.random.default_rng(seed)
    inked = digits.X_train.any(axis=0)
    train, test = digits.X_train[:, inked], digits.X_test[:, inked]
    units = np.diag(10 ** rng.uniform(-3, 0, inked.sum()))
    rotation = np.linalg.qr(rng.standard_normal(units.shape)).Q
    changes = {
        "pixels as they are": np.eye(len(units)),
        "mixed units": units,
        "mixed units, rotated": units @ rotation,
    }
    labels = digits.y_test.astype(float)
    return {
        name: Track(losses.Logistic(train @ change, digits.y_train), test @ change, labels)
        for name, change in changes.items()
    }


def tune_and_run(track: Track, rule: str, seed: int = 0) -> Result:
    """Pick the step size on three seeds, and report it on twelve others."""
    loss, rng = track.loss, np.random.default_rng(seed)
    zero, budget = np.zeros(loss.X.shape[1]), (EPOCHS, BATCH_SIZE)
    trial = optimize.sgd(loss, zero, GRID, *budget, rule=rule, runs=3, seed=rng, checkpoints=1)
    best = GRID[loss.value(trial.solution).mean(axis=-1).argmin()]
    run = optimize.sgd(loss, zero, best, *budget, rule=rule, runs=12, seed=rng, checkpoints=1)
    accuracy = np.mean(loss.predict(run.solution, track.X_test) == track.y_test)
    return Result(float(best), loss.value(run.solution), float(accuracy))
