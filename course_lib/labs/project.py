"""Problems and a scoreboard for the project of sheet 13, made from the bundled digits."""

import numpy as np
from IPython.display import Markdown
from numpy.typing import NDArray

from course_lib import data, inputs, stopping
from course_lib.inputs import Array
from course_lib.labs.shared import stored, trials
from course_lib.stopping import rules
from course_lib.stopping.algorithm import LossName

AnyRule = str | rules.Rule | rules.Watch

TUNING = [(0,), (8,), (1, 3, 5, 7, 9)]
FINAL = [(1,), (3,), (9,), (4, 7), (2, 3, 5, 7), (0, 1, 2, 3, 4)]
SEEDS = range(5)


def spotting(*digits: int) -> data.Dataset:
    """The whole bundled sample, with label 1 for these digits and 0 for the rest."""
    if not 0 < len({inputs.count("each digit", digit, most=9) for digit in digits}) < 10:
        raise ValueError("Name between one and nine digits, as in spotting(4, 7).")
    pairs = {low: data.mnist_sample(low, low + 1) for low in range(0, 10, 2)}
    X_train = np.vstack([pair.X_train for pair in pairs.values()])
    X_test = np.vstack([pair.X_test for pair in pairs.values()])
    y_train = np.isin(np.concatenate([low + pair.y_train for low, pair in pairs.items()]), digits)
    y_test = np.isin(np.concatenate([low + pair.y_test for low, pair in pairs.items()]), digits)
    names = "the rest", ", ".join(map(str, digits))
    return data.Dataset(X_train, y_train.astype(np.int64), X_test, y_test.astype(np.int64), names)


def tuning_split(images: data.Dataset) -> data.Dataset:
    """Every fifth training image stands in for the test set, which is not read."""
    X, y, fifth = images.X_train, images.y_train, np.arange(len(images.y_train)) % 5 == 0
    return data.Dataset(X[~fifth], y[~fifth], X[fifth], y[fifth], images.names)


def outcomes(
    images: data.Dataset, rule: AnyRule, loss: LossName
) -> tuple[NDArray[np.bool_], Array]:
    """For each seed, which test images the model gets right, and its cost in epochs."""
    X, y = images.X_train, images.y_train
    models = [stopping.fit(X, y, loss, rule=rule, bare=True, seed=seed) for seed in SEEDS]
    right = np.array([model.predict(images.X_test) == images.y_test for model in models])
    return right, np.array([model.cost / len(X) for model in models])


def scoreboard(rule: AnyRule, final: bool = False, loss: LossName = "logistic") -> Markdown:
    """Points behind one averaged epoch, with paired 95% intervals, for `rule` and for "plateau".

    Every run uses the bare protocol. Only with `final` are test images read, and on problems that
    tuning never met.
    """
    rows, totals = [], []
    for digits in FINAL if final else TUNING:
        images = spotting(*digits) if final else tuning_split(spotting(*digits))
        baseline, _ = outcomes(images, "epoch", loss)
        rows.append([images.names[1], f"{baseline.mean():.1%}"])
        for right, epochs in (outcomes(images, each, loss) for each in (rule, "plateau")):
            gap, half_width = trials.paired_gap(baseline, right)
            rows[-1] += [f"{100 * gap:z.2f} ± {100 * half_width:.2f}", f"{epochs.mean():.2f}"]
            totals.append([100 * gap, epochs.mean()])
    rows.append(["mean", "", *(f"{mean:z.2f}" for mean in np.reshape(totals, (-1, 4)).mean(0))])
    title = f"Digits to spot ({'final' if final else 'tuning'})"
    columns = [f"gap: {rules.chosen(rule).name}", "epochs", "gap: the plateau rule", "epochs"]
    return stored.table([title, "one epoch", *columns], rows)
