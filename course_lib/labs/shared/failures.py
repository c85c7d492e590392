"""Lesson 12's broken worlds: the two-Gaussian model with one assumption removed at a time."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, stdtr

from course_lib import stopping
from course_lib.display import Picture
from course_lib.display.colors import BLUE, INK, PALE, RED
from course_lib.display.marks import frame
from course_lib.display.style import legend_below, panels
from course_lib.inputs import Array

DIMENSION, ROWS = 20, 2000
Labels = NDArray[Any]
Trainer = Callable[[Array, Labels, Any], Callable[[Array], Labels]]  # (X, y, loss) → predict


@dataclass(frozen=True)
class World:
    """Class means ±`signal` on the first of 20 axes, with noise of scale `sigma`."""

    sigma: float = 0.5
    signal: float = 1
    positives: float = 0.5  # the share of class 1
    correlation: float = 0  # between the noise on the first two axes
    nuisance: float = 1  # multiplies the noise on the last axis
    freedom: float = np.inf  # Student's t noise: 1 is Cauchy, and infinity is Gaussian
    scale: float = 1  # of all the data
    shift: float = 0  # of every coordinate

    def draw(self, n: int, rng: np.random.Generator) -> tuple[Array, Labels]:
        y, shape = (rng.random(n) < self.positives).astype(int), (n, DIMENSION)
        gaussian = self.freedom == np.inf
        noise = rng.standard_normal(shape) if gaussian else rng.standard_t(self.freedom, shape)
        noise[:, 1] = noise[:, :2] @ [self.correlation, np.sqrt(1 - self.correlation**2)]
        noise[:, -1] *= self.nuisance
        X = self.sigma * noise
        X[:, 0] += self.signal * (2 * y - 1)
        return self.scale * X + self.shift, y

    def best_accuracy(self) -> float:
        """That of the best classifier, when at most one assumption has been removed."""
        distance = self.signal / (self.sigma * np.sqrt(1 - self.correlation**2))
        if self.positives == 0.5:
            return float(stdtr(self.freedom, distance))
        lean = np.log(self.positives / (1 - self.positives)) / (2 * distance)
        shares = np.array([self.positives, 1 - self.positives])
        return float(shares @ ndtr([distance + lean, distance - lean]))

    def accuracies(self, *trainers: Trainer, runs: int = 20, seed: int = 0) -> Array:
        """Test accuracy by trainer, loss and run. Each run draws new data, which all share."""
        rng, scores = np.random.default_rng(seed), []
        for _ in range(runs):
            (X, y), (X_test, y_test) = self.draw(ROWS, rng), self.draw(ROWS, rng)
            predictors = [[train(X, y, loss) for loss in stopping.PULLS] for train in trainers]
            scores.append([[np.mean(p(X_test) == y_test) for p in row] for row in predictors])
        return np.moveaxis(np.array(scores), 0, -1)


def repairs(cases: Mapping[str, tuple[World, Trainer, Trainer]]) -> Picture:
    """Each case is a world, a way of training that fails in it, and the remedy."""
    figure, row = panels(1, 1, height=135 + 56 * len(cases))
    said = []
    for height, (name, (world, *trainers)) in enumerate(cases.items()):
        scores, best = world.accuracies(*trainers), world.best_accuracy()
        for axes, (broken, mended) in zip(row, scores.swapaxes(0, 1), strict=True):
            axes.plot([broken.mean(), mended.mean()], [height] * 2, "-", color=PALE)
            marks = [(broken, "X", RED, "as it comes", -15), (mended, "o", BLUE, "remedied", 9)]
            for runs, shape, color, label, lift in marks:
                axes.plot(runs, [height] * len(runs), "|", color=color, alpha=0.35)
                axes.plot(runs.mean(), height, shape, color=color, markersize=9, label=label)
                if runs is broken and f"{broken.mean():.2f}" == f"{mended.mean():.2f}":
                    continue
                axes.annotate(
                    f"{runs.mean():.2f}",
                    (runs.mean(), height),
                    (0, lift),
                    textcoords="offset points",
                    ha="center",
                    size=10,
                )
            axes.plot(best, height, "|", color=INK, markersize=17, mew=2, label="best possible")
        before, after = scores[:, 0].mean(axis=-1)
        said.append(f"{name}: {before:.2f}, remedied {after:.2f}, best {best:.2f}")
    for axes, loss in zip(row, stopping.PULLS, strict=True):
        frame(axes, "test accuracy", "", title=f"{loss} loss", xlim=(0.44, 1.03))
        axes.set(yticks=range(len(cases)), yticklabels=cases, ylim=(len(cases) - 0.4, -0.6))
        axes.label_outer()
    legend_below(figure)
    return Picture(
        figure, f"Accuracy before and after a remedy, for logistic loss. {'; '.join(said)}."
    )
