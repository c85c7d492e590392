"""Checks for sheet 05, mini-batches."""

import math
from collections.abc import Callable
from functools import partial
from itertools import combinations, product
from typing import Any

import numpy as np
from numpy.random import Generator

from course_lib.homework.exercise import (
    Case,
    Code,
    Event,
    Formula,
    Number,
    Random,
    equally_likely,
    named,
    tidy,
    times,
)
from course_lib.inputs import Array

Function = Callable[..., Any]


def batch_for(p: Any, variance: float) -> float:
    return float(p.n * p.noise / (p.noise + variance * (p.n - 1)))


smallest_batch = Number(
    "smallest_batch",
    points=1,
    parameters={"n": [1000, 600, 800, 1200, 2000], "noise": [50, 30, 40, 60, 70, 80]},
    wording=lambda p: [f"$n = {p.n}$", f"$V = {p.noise}$"],
    answer=lambda p: math.ceil(batch_for(p, 0.09)),
    mistakes=lambda p: {
        math.floor(batch_for(p, 0.09)): "You rounded down, so the error is just too large.",
        math.ceil(p.noise / 0.09): "That is the batch with replacement. Without, fewer will do.",
        math.ceil(batch_for(p, 0.3)): "The law is for the variance: the square of that error.",
        math.ceil(p.noise / 0.3): "The law is for the squared error, and has a second factor here.",
    },
)

first_to_diverge = Number(
    "first_to_diverge",
    points=1,
    parameters={"step_size": [0.03, *(k / 1000 for k in (3, 6, 7, 9, 11, 12, 13, 14, 15, 17, 22))]},
    wording=lambda p: [rf"$\eta = {p.step_size}$"],
    answer=lambda p: math.floor(1 / p.step_size) + 1,
    mistakes=lambda p: {
        math.floor(1 / p.step_size): "That is the last batch size that is still stable.",
        math.floor(0.5 / p.step_size) + 1: (
            "There the steps begin to overshoot, but each overshoot is smaller than the last."
        ),
        math.floor(2 / p.step_size) + 1: "Each term has curvature 2, and not 1.",
    },
)


def squared_hinge(
    beta: Array,
    X: Array,
    y: Array,
    rows: Any,
    signed: bool = True,
    pull: Function = lambda u: u.clip(0),
) -> Any:
    signs = 2 * y[rows] - 1 if signed else y[rows]
    shortfalls = pull(1 - signs * (X[rows] @ beta))
    return -2 * (signs * shortfalls) @ X[rows] / len(rows)


def hinge_cases(rng: Generator) -> list[Case]:
    X, y = np.array([[1.0], [2.0], [3.0], [-1.0]]), np.array([1, 0, 1, 1])
    batches = [(4, 2, [3, 0]), (5, 3, [1, 4, 1]), (3, 3, [2]), (3, 2, [0, 1, 2, 2, 1])]
    return named(
        ["beta", "X", "y", "rows"],
        [
            (np.array([0.5]), X, y, np.array([0, 1, 2])),
            (np.array([0.5]), X, y, np.array([3, 1, 1])),
            *(
                (tidy(rng, d) / 2, tidy(rng, n, d), np.arange(n) % 2, np.array(rows))
                for n, d, rows in batches
            ),
        ],
    )


hinge_batch = Code(
    "hinge_batch",
    points=2,
    reference=squared_hinge,
    cases=hinge_cases,
    mistakes={
        "Your results are s times too large: you took a sum where the batch takes a mean.": (
            lambda *case: len(case[3]) * squared_hinge(*case)
        ),
        "You divided by n. A batch's mean divides by the number of rows in the batch.": (
            lambda *case: len(case[3]) / len(case[2]) * squared_hinge(*case)
        ),
        "That is the full gradient. Use only the rows of the batch.": (
            lambda beta, X, y, rows: squared_hinge(beta, X, y, np.arange(len(y)))
        ),
        "A row that was drawn twice must count twice.": (
            lambda beta, X, y, rows: squared_hinge(beta, X, y, np.unique(rows))
        ),
        "You used the labels 0 and 1 as signs, so class 0 has no say.": partial(
            squared_hinge, signed=False
        ),
        "An example whose margin is above 1 has no loss, and should not pull at all.": partial(
            squared_hinge, pull=lambda u: u
        ),
        "The hinge is squared, so an example pulls in proportion to its shortfall.": partial(
            squared_hinge, pull=lambda u: u > 0
        ),
        "Your results have the wrong sign. The chain rule brings out a minus.": times(
            -1, squared_hinge
        ),
        "The derivative of a square has a factor of 2.": times(0.5, squared_hinge),
    },
)


def dealt(order: Any, most: int) -> Any:
    return np.array_split(order, math.ceil(len(order) / most))


def badly_dealt(batches: Any, n: int, most: int) -> str:
    sizes, used = [len(batch) for batch in batches], [j for batch in batches for j in batch]
    if len(set(used)) < len(used):
        return "An example occurs twice. An epoch draws without replacement."
    if sorted(used) != list(range(n)):
        return "Each of 0, …, n − 1 must occur. Did you drop a short last batch?"
    if max(sizes) > most:
        return "A batch is larger than `most`. Which way should the number of batches be rounded?"
    if len(sizes) > math.ceil(n / most):
        return "Fewer batches would do. Check the case in which `most` divides n."
    if max(sizes) - min(sizes) > 1:
        return "You have a short batch. The sizes may differ by at most 1."
    return "" if sizes == sorted(sizes, reverse=True) else "Put the larger batches first."


def dealing_events(n: int, most: int) -> list[Event]:
    sizes = [len(batch) for batch in dealt(range(n), most)]
    together = sum(size * (size - 1) for size in sizes) / (n * (n - 1))

    def leading(j: int) -> Event:
        return Event(f"example {j} is in the first batch", lambda got: j in got[0], sizes[0] / n)

    def sharing(j: int, k: int) -> Event:
        text = f"examples {j} and {k} share a batch"
        return Event(text, lambda got: any(j in rows and k in rows for rows in got), together)

    return [*(sharing(j, k) for j, k in combinations(range(4), 2)), *map(leading, range(n))]


def shuffled_blocks(n: int, most: int, rng: Generator) -> Any:
    return sorted(dealt(np.arange(n), most), key=lambda rows: (-len(rows), rng.random()))


even_batches = Random(
    "even_batches",
    points=2,
    reference=lambda n, most, rng: dealt(rng.permutation(n), most),
    cases=lambda rng: named(["n", "most"], [(4, 2), (7, 3), (4, 9), (int(rng.integers(9, 11)), 4)]),
    flaw=badly_dealt,
    events=dealing_events,
    draws=400,
    off_limits="course_lib.optimize",
    mistakes={
        "You never shuffle.": lambda n, most, rng: dealt(np.arange(n), most),
        "You shuffle the batches, but neighbours stay together. Shuffle the examples.": (
            shuffled_blocks
        ),
        "You shuffle within each batch, which changes nothing. Shuffle before you cut.": (
            lambda n, most, rng: [rng.permutation(rows) for rows in dealt(np.arange(n), most)]
        ),
    },
)


def in_pieces(
    mean_gradient: Function,
    rows: Any,
    limit: int,
    weight: Callable[[int, int, int], float] = lambda size, limit, total: size / total,
) -> Any:
    pieces = [rows[first : first + limit] for first in range(0, len(rows), limit)]
    return sum(weight(len(piece), limit, len(rows)) * mean_gradient(piece) for piece in pieces)


def whole_pieces(mean_gradient: Function, rows: Any, limit: int) -> Any:
    return in_pieces(mean_gradient, rows[: len(rows) // limit * limit], limit)


def piece_cases(rng: Generator) -> list[Case]:
    def case(each: Array, rows: Any, limit: int) -> Case:
        def mean_gradient(piece: Any) -> Any:
            if not 1 <= len(piece) <= limit:
                raise ValueError(f"mean_gradient takes 1 to {limit} rows, and got {len(piece)}.")
            return each[piece].mean(axis=0)

        oracle = Formula(f"(rows ↦ the mean of {each.tolist()}[rows])", mean_gradient)
        return {"mean_gradient": oracle, "rows": np.array(rows), "limit": limit}

    return [
        case(np.array([[1.0], [3.0], [11.0]]), [0, 1, 2], 2),
        *(
            case(tidy(rng, 8, 2), rng.permutation(8)[:size], limit)
            for size, limit in [(4, 2), (7, 3), (8, 5), (3, 1), (5, 4)]
        ),
        case(tidy(rng, 3, 2), [2, 0], 5),
    ]


accumulated = Code(
    "accumulated",
    points=2,
    reference=in_pieces,
    cases=piece_cases,
    given=whole_pieces,
    mistakes={
        "The rows of the short last piece are left out.": whole_pieces,
        "That is a plain mean of the pieces, so a row in the short last piece counts for too "
        "much.": partial(in_pieces, weight=lambda size, limit, total: 1 / math.ceil(total / limit)),
        "You weight the short last piece as if it were full.": partial(
            in_pieces, weight=lambda size, limit, total: limit / total
        ),
        "You divide as if the short last piece were full, which shrinks the result.": partial(
            in_pieces, weight=lambda size, limit, total: size / limit / math.ceil(total / limit)
        ),
        "That is the sum over the rows, where their mean is wanted.": partial(
            in_pieces, weight=lambda size, limit, total: size
        ),
        "Each piece is a mean already, and you divide as if it were a sum.": partial(
            in_pieces, weight=lambda size, limit, total: 1 / total
        ),
    },
)


def estimates(each: Array, lost: int = 1, share: float | None = None) -> Any:
    variance = each.var(axis=0, ddof=lost).sum()
    share = 1 / len(each) if share is None else share
    return (each.mean(axis=0) ** 2).sum() - share * variance, variance


signal_and_noise = Code(
    "signal_and_noise",
    points=3,
    reference=estimates,
    cases=lambda rng: [
        {"each": np.array([[1.0], [2.0], [6.0]])},
        *({"each": tidy(rng, s, d) + 3} for s, d in [(2, 3), (4, 2), (3, 3), (6, 4)]),
        {"each": np.array([[3.0, 1.0], [-2.0, -1.0]])},
    ],
    mistakes={
        "Your noise is too small on average. The rows are closer to their own mean than to ∇L.": (
            partial(estimates, lost=0)
        ),
        "Your signal is too large on average: by Theorem 5.1, ‖g‖² holds some noise too.": partial(
            estimates, share=0
        ),
        "Those are the batch's own variance and squared mean. Both are biased.": partial(
            estimates, lost=0, share=0
        ),
        "You subtract the variance of one example. The mean of s of them has less.": partial(
            estimates, share=1
        ),
        "Your noise is right. For the signal, remove V/s, with that same estimate of V.": (
            lambda each: estimates(each, share=(len(each) - 1) / len(each) ** 2)
        ),
        "You subtract S/s, but S is a sum over the batch. First turn it into an estimate of V.": (
            lambda each: estimates(each, share=1 - 1 / len(each))
        ),
        "Do not clip the signal at 0: that would bias it upwards.": (
            lambda each: np.maximum(estimates(each), 0)
        ),
        "V adds up the variances of the coordinates. You averaged them.": (
            lambda each: estimates(each, share=1 / each.size) * np.array([1, 1 / each.shape[1]])
        ),
        "Return the signal first and the noise second.": lambda each: estimates(each)[::-1],
    },
)


def pilot(p: Any, batch_size: int) -> int:
    return int(300 + 300 * p.critical // batch_size)


fastest_batch = Number(
    "fastest_batch",
    points=2,
    tolerance=0.6,
    parameters={"critical": [128, 32, 48, 80, 96, 112, 160], "overhead": [2, 3, 4, 5, 6]},
    wording=lambda p: [
        f"need {pilot(p, 8):,} steps",
        f"need only {pilot(p, 64):,}",
        f"takes {p.overhead} ms",
    ],
    answer=lambda p: math.sqrt(p.critical * 100 * p.overhead),
    mistakes=lambda p: {
        p.critical: "That is the critical batch size. The fastest depends on the machine too.",
        100 * p.overhead: "That is the overhead, counted in examples. The steps matter too.",
        (p.critical + 100 * p.overhead) / 2: "That is the arithmetic mean of the two scales.",
        math.sqrt(p.critical * p.overhead): "Count the overhead in examples, not in milliseconds.",
    },
)


def stratified(
    each: Array,
    y: Array,
    counts: Any,
    rng: Generator,
    weights: Function = lambda shares, counts: shares,
    replace: bool = True,
) -> Any:
    means = []
    for label, count in enumerate(counts):
        members = each[y == label]
        n = len(members)
        rows = rng.integers(n, size=count) if replace else rng.permutation(n)[:count]
        means.append(members[rows].mean(axis=0))
    return weights(np.bincount(y) / len(y), np.array(counts)) @ np.array(means)


def stratified_events(each: Array, y: Array, counts: Any) -> list[Event]:
    parts = [
        [np.mean(y == k) * np.mean(rows, axis=0) for rows in product(each[y == k], repeat=count)]
        for k, count in enumerate(counts)
    ]
    return equally_likely(first + second for first, second in product(*parts))


def from_the_top(each: Array, y: Array, counts: Any, rng: Generator) -> Any:
    sizes = np.bincount(y)
    means = [each[rng.integers(n, size=s)].mean(axis=0) for n, s in zip(sizes, counts, strict=True)]
    return sizes / len(y) @ np.array(means)


stratified_gradient = Random(
    "stratified_gradient",
    points=3,
    reference=stratified,
    cases=lambda rng: named(
        ["each", "y", "counts"],
        [
            (np.array([[3.0], [30.0], [9.0]]), np.array([0, 1, 0]), (2, 2)),
            (tidy(rng, 5, 2) + 9 * np.arange(5)[:, None], np.array([1, 0, 1, 1, 0]), (2, 1)),
        ],
    ),
    events=stratified_events,
    draws=400,
    mistakes={
        "Your sampling is biased: a plain mean of the batch favours the over-drawn class.": (
            partial(stratified, weights=lambda shares, counts: counts / counts.sum())
        ),
        "You give the two classes equal weight, but they are not equal parts of the data.": partial(
            stratified, weights=lambda shares, counts: np.full(2, 0.5)
        ),
        "Within a class you took a sum where a mean is needed.": partial(
            stratified, weights=lambda shares, counts: shares * counts
        ),
        "That is unbiased for the sum of all n rows, where their mean is wanted.": (
            lambda each, *rest: len(each) * stratified(each, *rest)
        ),
        "Each class has the other's weight.": partial(
            stratified, weights=lambda shares, counts: shares[::-1]
        ),
        "You draw positions within a class, but use them as rows of the whole data.": from_the_top,
        "You draw one example from each class, whatever its quota.": (
            lambda each, y, counts, rng: stratified(each, y, (1, 1), rng)
        ),
        "Each class has the other's quota.": (
            lambda each, y, counts, rng: stratified(each, y, counts[::-1], rng)
        ),
        "You draw without replacement.": partial(stratified, replace=False),
    },
)


def in_rounds(
    gradient: Function,
    beta: Array,
    step_size: float,
    queues: Any,
    period: int,
    merge: Function = lambda ends, beta: np.mean(ends, axis=0),
    relay: bool = False,
) -> Any:
    for first in range(0, queues.shape[1], period):
        ends: list[Array] = []
        for queue in queues:
            own = ends[-1] if relay and ends else beta
            for j in queue[first : first + period]:
                own = own - step_size * gradient(own, j)
            ends.append(own)
        beta = merge(ends, beta)
    return beta


def meeting_early(gradient: Function, beta: Array, size: float, queues: Any, period: int) -> Any:
    beta = in_rounds(gradient, beta, size, queues[:, :1], 1)
    return in_rounds(gradient, beta, size, queues[:, 1:], period)


def never_finishing(gradient: Function, beta: Array, size: float, queues: Any, period: int) -> Any:
    whole = queues.shape[1] // period * period
    beta = in_rounds(gradient, beta, size, queues[:, :whole], period)
    return in_rounds(gradient, beta, size, queues[:1, whole:], period)


def merged_for_good(gradient: Function, beta: Array, size: float, queues: Any, period: int) -> Any:
    beta = in_rounds(gradient, beta, size, queues[:, :period], period)
    return in_rounds(gradient, beta, size, queues[:, period:].T.reshape(1, -1), period)


def round_cases(rng: Generator) -> list[Case]:
    def case(workers: int, steps: int, period: int, d: int) -> tuple[Any, ...]:
        a, b = rng.permutation(4) / 2 + 0.5, tidy(rng, 4, d)
        text = f"((β, j) ↦ {a.tolist()}[j] * β − {b.tolist()}[j])"
        queues = (np.arange(workers)[:, None] + rng.integers(4, size=steps)) % 4
        gradient = Formula(text, lambda beta, j: a[j] * beta - b[j])
        return gradient, tidy(rng, d) + 0.05, 0.25, queues, period

    sizes = [(2, 4, 2, 1), (2, 5, 3, 2), (3, 3, 1, 2), (3, 7, 2, 3), (2, 2, 5, 2), (1, 4, 2, 1)]
    return named(["gradient", "start", "step_size", "queues", "period"], (case(*s) for s in sizes))


local_sgd = Code(
    "local_sgd",
    points=4,
    reference=in_rounds,
    cases=round_cases,
    mistakes={
        "Your machines meet only at the end. After a meeting, each restarts from the mean.": (
            lambda gradient, start, size, queues, _: in_rounds(gradient, start, size, queues, 99)
        ),
        "Your machines meet after every step, which is mini-batch SGD.": (
            lambda gradient, start, size, queues, _: in_rounds(gradient, start, size, queues, 1)
        ),
        "The steps of a short last round are lost.": (
            lambda gradient, start, size, queues, period: in_rounds(
                gradient, start, size, queues[:, : queues.shape[1] // period * period], period
            )
        ),
        "Each machine carries on from where the one before it stopped.": partial(
            in_rounds, relay=True
        ),
        "Your machines all write into one array, so this is a single run. Give each a copy.": (
            partial(in_rounds, relay=True, merge=lambda ends, beta: ends[-1])
        ),
        "After a meeting your machines share one array. Give each a copy of the mean.": (
            merged_for_good
        ),
        "Your first meeting comes after one step. Does your count start from 0?": meeting_early,
        "After a short last round, you return one machine's copy. They meet once more.": (
            never_finishing
        ),
        "At a meeting you add up the machines' moves. Take their mean.": partial(
            in_rounds, merge=lambda ends, beta: beta + np.sum(ends - beta, axis=0)
        ),
    },
)
