"""Compute the stored table of lessons 12 and 13 again, from the sets that `course data` downloaded.

Run it as `uv run --group dev python -m tools.full_size`. COURSE_DATA may name another folder.
"""

import argparse
import json
from functools import partial
from itertools import combinations, product

import numpy as np
from sklearn.linear_model import LogisticRegression, SGDClassifier
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from course_lib import stopping
from course_lib.labs.project import tuning_split
from course_lib.labs.shared import trials
from course_lib.stopping import rules
from tools import full_data

LOSSES = {"logistic": "log_loss", "hinge": "hinge"}  # our names, and scikit-learn's
PENALTIES = (0.001, 0.01, 0.1, 1, 10)
TUNING_PAIRS = [(0, 1), (2, 6), (3, 5), (7, 9)]
STEPS = (0.5, 1, 2, 4, 8)
TOLERANCES = np.arange(31) / 1000
SEEDS, PEER_SEEDS = range(10), range(5)


def name_of(images):
    return " v ".join(images.names)


def right(model, images):
    return model.predict(images.X_test) == images.y_test


def best_logistic(images, penalties=PENALTIES):
    """The C that scores best on the test set, which flatters the peer, and what it gets right."""
    X, y = images.X_train, images.y_train
    scored = {C: right(LogisticRegression(C=C, max_iter=5000).fit(X, y), images) for C in penalties}
    return max(scored.items(), key=lambda item: item[1].mean())


def summary(models, epochs, images, peer_right):
    gap, half_width = trials.paired_gap(peer_right, np.array([right(m, images) for m in models]))
    return {"gap": gap, "half_width": half_width, "epochs": np.mean(epochs)}


def our_rule(images, peer_right, loss, rule, bare=True):
    X, y = images.X_train, images.y_train
    models = [stopping.fit(X, y, loss, rule=rule, bare=bare, seed=seed) for seed in SEEDS]
    return summary(models, [model.cost / len(X) for model in models], images, peer_right)


def early_stopping(images, peer_right, loss):
    peer = partial(SGDClassifier, LOSSES[loss], early_stopping=True)
    models = [peer(random_state=seed).fit(images.X_train, images.y_train) for seed in PEER_SEEDS]
    return summary(models, [model.n_iter_ for model in models], images, peer_right)


def contest(images):
    """Each rule, on the bare protocol and on the default, against the best logistic regression."""
    C, peer_right = best_logistic(images)
    row = {"C": C, "best": peer_right.mean()}
    for loss in LOSSES:
        row[loss] = {
            prefix + rule: our_rule(images, peer_right, loss, rule, bare)
            for prefix, bare in [("", True), ("default ", False)]
            for rule in ("margin", "plateau", "epoch")
        } | {"scikit-learn": early_stopping(images, peer_right, loss)}
    return row


def tuning(split):
    """Whole epochs at each step size, and at the chosen one every check on the way."""
    X, y = split.X_train, split.y_train
    best, table = best_logistic(split)[1].mean(), {}
    for step in STEPS:
        fit = partial(stopping.fit, X, y, rule="epoch", relative_step=step, bare=True)
        runs = [partial(fit, loss, seed=seed) for loss in LOSSES for seed in SEEDS]
        if step == rules.LONG_RELATIVE_STEP:
            table["runs"] = [checks(run, split, best) for run in runs]
        ends = [right(run(), split) for run in runs]
        table[f"gap at step {step}"] = best - np.mean(ends)
    return table


def checks(run, split, best):
    """What the plateau rule would see at each check, and the result of stopping there or never."""
    models = [run(max_updates=updates) for updates in trials.CHECKS] + [run()]
    gain, error = np.transpose([rules.last_gain(model.margins[:-1]) for model in models[:-1]])
    gap = [best - right(model, split).mean() for model in models]
    epochs = [model.cost / len(split.y_train) for model in models]
    return {"gain": gain, "error": error, "gap": gap, "epochs": epochs}


def epochs_by_tolerance(X, y):
    """The plateau rule's mean cost at each of `TOLERANCES`, over both losses and all the seeds."""
    costs, times = [], [t for t in trials.CHECKS if t >= 1000]
    for loss, seed in product(LOSSES, SEEDS):
        run = stopping.fit(X, y, loss, rule="epoch", bare=True, seed=seed)
        gain, error = np.transpose([rules.last_gain(run.margins[:t]) for t in times])
        fires = gain + 2 * error <= TOLERANCES[:, None]
        costs.append(run.preliminary + np.where(fires, times, run.updates).min(axis=1))
    return np.mean(costs, axis=0) / len(y)


def patience(mnist):
    """The default tolerance is the smallest whose mean cost here is at most half an epoch.

    The cost is taken on the tuning pairs' whole training sets. No accuracy enters the choice.
    """
    pairs = (mnist(*pair) for pair in TUNING_PAIRS)
    epochs = {name_of(pair): epochs_by_tolerance(pair.X_train, pair.y_train) for pair in pairs}
    return {"tolerances": TOLERANCES, "epochs": epochs}


def poster(images):
    """The poster's Figure 3 and the fresh-sample test, with what lessons 12 and 13 set beside."""
    model = stopping.fit(images.X_train, images.y_train, rule="plateau", bare=True, seed=0)
    return {
        **{
            loss: trials.five_tests(images, loss, runs=40)
            | {"fresh": trials.trials(images, "fresh", loss=loss)}
            for loss in LOSSES
        },
        "directions": trials.two_directions(images),
        "certificate": {"mistakes": np.sum(~right(model, images)), "n": len(images.y_test)},
    }


def rounded(value):
    """Plain lists and dictionaries of numbers with five decimals."""
    if isinstance(value, dict):
        return {key: rounded(entry) for key, entry in value.items()}
    if isinstance(value, list | np.ndarray):
        return [rounded(entry) for entry in value]
    return round(np.asarray(value).item(), 5)


def regenerate(mnist, frog_truck):
    table = {"tuning": {}, "patience": patience(mnist), "poster": {}, "contest": {}}
    for pair in tqdm(TUNING_PAIRS, "tuning"):
        images = mnist(*pair)
        table["tuning"][name_of(images)] = tuning(tuning_split(images))
    for images in tqdm([mnist(7, 9), frog_truck], "poster"):
        table["poster"][name_of(images)] = poster(images)
    for pair in tqdm([*combinations(range(10), 2), None], "contest"):
        images = mnist(*pair) if pair else frog_truck
        table["contest"][name_of(images)] = contest(images)
    store(table)


def store(table):
    text = json.dumps(rounded(table), ensure_ascii=False, separators=(",", ":"))
    trials.STORED_TABLE.write_text(text.replace("}},", "}},\n") + "\n", "utf-8")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.parse_args()
    try:
        full_data.mnist(7, 9)
        frog_truck = full_data.frog_truck()
    except (OSError, ValueError) as error:
        parser.exit(1, f"{error}\n")
    with threadpool_limits(1):
        regenerate(full_data.mnist, frog_truck)


if __name__ == "__main__":
    main()
