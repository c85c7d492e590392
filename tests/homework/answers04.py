"""Answers to sheet 04 as students might write them."""

from itertools import count

import numpy as np
from numpy import array
from scipy.optimize import brentq

from course_lib.labs.shared.problems import Regression
from tests.homework.answers import Answers

ANSWERS = [
    Answers(
        "one_opinion(beta, X, y, penalty, rng)",
        right=[
            """j = rng.integers(len(y))
return len(y) * (np.exp(X[j] @ beta) - y[j]) * X[j] + penalty * beta""",
            """j = int(rng.random() * len(X))
slope = math.exp(sum(X[j] * beta)) - y[j]
return [len(X) * (slope * x + penalty * b / len(X)) for x, b in zip(X[j], beta)]""",
        ],
        wrong=[
            ("len(y) * ", "", "this loss is their sum"),
            ("penalty * beta", "len(y) * penalty * beta", "only once"),
            ("penalty * beta", "penalty * beta / len(y)", "too weak"),
            (" + penalty * beta", "", "left out the penalty"),
            ("integers(len(y))", "integers(0, len(y) - 1)", "never drawn"),
            ("return X.T @ (np.exp(X @ beta) - y) + penalty * beta", "exact gradient"),
            ("rng.integers", "np.random.randint", "Draw from the one"),
        ],
        example=((array([0.0]), array([[1], [2]]), array([3, 0]), 1), [-4]),
    ),
    Answers(
        "shuffled_sgd(gradient, X, y, start, step_size, epochs, rng)",
        right=[
            """beta, order = start, rng.permutation(len(y))
for _ in range(epochs):
    order = rng.permutation(order)
    for x, target in zip(X[order], y[order]):
        beta = beta - step_size * gradient(beta, x, target)
return beta""",
            """pairs = list(zip(X, y))
for _ in range(epochs):
    rng.shuffle(pairs)
    for pair in pairs:
        start = start - step_size * gradient(start, *pair)
return list(start)""",
        ],
        wrong=[
            ("y[order]", "rng.permutation(y)", "target of another row"),
            ("y[order]", "y", "targets stay"),
            ("order = rng.permutation(order)", "pass", "same order"),
            ("rng.permutation(order)", "rng.choice(len(y), len(y))", "with replacement"),
            ("X[order], y[order]", "X, y", "never shuffle"),
            ("beta = beta -", "beta -=", "modified start"),
        ],
        example=(
            (
                lambda b, x, y: (x @ b - y) * x,
                array([[1], [2]]),
                array([4, 0]),
                array([0]),
                0.25,
                1,
            ),
            [1],
        ),
    ),
    Answers(
        "late_average(average, beta, t)",
        right=[
            "return average + 2 / (t + 1) * (beta - average)",
            """before = sum(range(t))
return [(before * a + t * b) / (before + t) for a, b in zip(average, beta)]""",
        ],
        wrong=[
            ("2 / (t + 1)", "1 / t", "plain mean"),
            ("(t + 1)", "(t + 2)", "one ahead"),
            ("return ((t - 1) * average + t * beta) / (2 * t - 1)", "weight t − 1"),
            ("average += 2 / (t + 1) * (beta - average)\nreturn average", "modified average"),
        ],
        example=((array([3]), array([9]), 2), [7]),
    ),
    Answers(
        "importance_gradient(beta, X, y, rng)",
        right=[
            """p = (X**2).sum(axis=1)
p = p / p.sum()
j = rng.choice(len(y), p=p)
return 2 * (X[j] @ beta - y[j]) * X[j] / (len(y) * p[j])""",
            """sizes = np.einsum("ij,ij->i", X, X)
j = np.argmin(rng.exponential(size=len(X)) / sizes)
return list(2 * (X @ beta - y)[j] * X[j] * sizes.mean() / sizes[j])""",
        ],
        wrong=[
            (" / (len(y) * p[j])", "", "nothing corrects it"),
            ("(len(y) * p[j])", "p[j]", "L is their mean"),
            ("/ (len(y) * p[j])", "* len(y) * p[j]", "upside down"),
            ("(X**2).sum(axis=1)", "np.linalg.norm(X, axis=1)", "follow ‖x‖,"),
            (", p=p", "", "draw uniformly"),
        ],
        example=((array([0]), array([[1], [2]]), array([1, 1])), [-5]),
    ),
    Answers(
        "saga_path(gradient, start, step_size, n, rows)",
        right=[
            """table, path = np.zeros((n, len(start))), [start]
for j in rows:
    g = gradient(path[-1], j)
    path.append(path[-1] - step_size * (g - table[j] + table.mean(axis=0)))
    table[j] = g
return path""",
            """seen, total, path = {}, 0, np.tile(start, (len(rows) + 1, 1))
for t, j in enumerate(rows):
    change = gradient(path[t], j) - seen.get(j, 0)
    path[t + 1] = path[t] - step_size * (change + total / n)
    seen[j], total = seen.get(j, 0) + change, total + change
return path""",
        ],
        wrong=[
            ("table[j] = g", "pass", "plain SGD"),
            ("g = gradient", "g = table[j] = gradient", "most of it is stale"),
            ("table.mean", "table.sum", "sum of the table"),
            ("axis=0", "", "its own mean"),
            (" + table.mean(axis=0)", "", "add nothing back"),
            (
                """table, beta = np.zeros((n, len(start))), start.copy()
path = [beta]
for j in rows:
    g = gradient(beta, j)
    beta -= step_size * (g - table[j] + table.mean(axis=0))
    table[j] = g
    path.append(beta)
return path""",
                "Append copies",
            ),
        ],
        example=(
            (lambda beta, j: beta - [2, 6][j], array([0]), 0.5, 2, [0, 1, 0]),
            [[0], [1], [4], [3.75]],
        ),
    ),
]


def steps_by_counting(p):
    eta = brentq(lambda eta: 2 * eta * p.noise / 0.5 - p.target / 2, 0, 1)
    assert eta <= 1 / (2 * 5)
    return next(t for t in count() if (1 - eta * 0.5) ** t * 9 + p.target / 2 <= p.target)


NUMBERS = {
    "noise": lambda p: Regression.of([[1], [1], [2]], p.y, [0]).noise,
    "hovers_at": lambda p: np.linalg.lstsq([[1], [2]], [2, p.target])[0][0],
    "steps_needed": steps_by_counting,
}
