"""Sheet 09: noise, infinite classes, hard fitting."""

import math
from collections.abc import Callable, Iterable
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from course_lib import special
from course_lib.homework.exercise import Case, Code, Number, named
from course_lib.inputs import Array

Bits = NDArray[np.int64]
Clause = tuple[int, int, int]


def hoeffding_size(events: float, accuracy: float) -> float:
    return math.log(events / 0.05) / (2 * accuracy**2)


leaderboard_size = Number(
    "leaderboard_size",
    points=1,
    parameters={"teams": [40, 25, 60, 80, 150, 300], "accuracy": [0.02, 0.01, 0.015, 0.03]},
    wording=lambda p: [f"{p.teams} teams", f"$t = {p.accuracy}$"],
    answer=lambda p: math.ceil(hoeffding_size(2 * p.teams, p.accuracy)),
    mistakes=lambda p: {
        math.floor(hoeffding_size(2 * p.teams, p.accuracy)): (
            "You rounded down, which leaves the bound just above δ."
        ),
        math.ceil(hoeffding_size(p.teams, p.accuracy)): (
            "That guards one side only. A score can be too high as well as too low."
        ),
        math.ceil(hoeffding_size(2, p.accuracy)): (
            "That is enough for one team. The promise is about all of them at once."
        ),
        math.ceil(hoeffding_size(2 * p.teams, p.accuracy / 2)): (
            "That is Theorem 9.2, which needs each score to within half of its ε."
        ),
        math.ceil(hoeffding_size(2 * p.teams, p.accuracy) / math.log(2)): (
            "You took the logarithm to base 2. Use the natural one."
        ),
        math.ceil(hoeffding_size(2 * p.teams, p.accuracy) / math.log(10)): (
            "You took the logarithm to base 10. Use the natural one."
        ),
        math.ceil(hoeffding_size(2 * p.teams, p.accuracy) * p.accuracy): (
            "The exponent of Lemma 9.1 has the square of t."
        ),
    },
)


two_interval_labellings = Number(
    "two_interval_labellings",
    points=1,
    parameters={"n": [10, 6, 7, 8, 9, 11, 12, 13, 14, 15, 16]},
    wording=lambda p: [f"{p.n} distinct points", f"repeat={p.n}"],
    answer=lambda p: sum(math.comb(p.n, size) for size in range(5)),
    mistakes=lambda p: {
        2**p.n: "That is every labelling. Can two intervals give 1, 0, 1, 0, 1?",
        math.comb(p.n + 1, 4): "That counts exactly two runs of 1s. There may be fewer.",
        math.comb(p.n + 1, 4) + math.comb(p.n + 1, 2): "Both intervals may miss every point.",
        math.comb(p.n + 1, 2) + 1: "That is what a single interval can do.",
        math.comb(p.n, 4) + math.comb(p.n, 2) + 1: (
            "You choose the ends among the points, which leaves out runs of one. Choose gaps."
        ),
        (math.comb(p.n + 1, 2) + 1) ** 2: (
            "That counts pairs of intervals. Many pairs give the same labelling."
        ),
        math.comb(p.n - 1, 4) + math.comb(p.n - 1, 2) + 1: (
            "A run can also start before the first point, or end after the last."
        ),
    },
)


def distinct_rows(block: Bits) -> int:
    return len(set(map(tuple, block.tolist())))


def distinct_entries(block: Bits) -> int:
    return len(np.unique(block))


def largest_shattered(
    table: Bits,
    count: Callable[[Bits], int] = distinct_rows,
    quantifier: Callable[[Iterable[bool]], bool] = any,
) -> int:
    points = range(table.shape[1])
    return max(
        k
        for k in range(len(points) + 1)
        if k == 0 or quantifier(count(table[:, cols]) >= 2**k for cols in combinations(points, k))
    )


def tables(rng: Generator) -> list[Case]:
    cube = np.indices((2, 2, 2)).reshape(3, 8).T
    found = [np.tri(4, 3, -1, dtype=int), cube[:4], np.array([[0, 1]]), cube]
    found += [np.eye(5, dtype=int), np.column_stack([cube[:, 0], cube])]
    found += [rng.integers(2, size=(rows, 5)) for rows in (3, 5, 9, 14, 24)]
    return [{"table": table} for table in found]


ENTRIES = "You count distinct entries, of which there are two at most. A labelling is a whole row."
vc_dimension = Code(
    "vc_dimension",
    points=2,
    reference=largest_shattered,
    cases=tables,
    given=partial(largest_shattered, count=distinct_entries, quantifier=all),
    mistakes={
        ENTRIES: partial(largest_shattered, count=distinct_entries),
        "You ask that every set of k points be shattered. Read the definition again.": partial(
            largest_shattered, quantifier=all
        ),
        "You count hypotheses. Two that agree on the chosen points give one labelling.": partial(
            largest_shattered, count=len
        ),
        "You try only the first k points. Another set may be better placed.": partial(
            largest_shattered, quantifier=lambda shattered: next(iter(shattered))
        ),
    },
)


lowest_ceiling = Number(
    "lowest_ceiling",
    points=1,
    parameters={"near": [20, 12, 15, 18, 24, 28], "stray": [35, 30, 32, 38, 42, 45]},
    wording=lambda p: [f"{p.near} positive", f"$x = -{p.stray}$"],
    answer=lambda p: (0.75 * p.near + 1 + p.stray / 4) / (p.near + 11),
    mistakes=lambda p: {
        0.75 * p.near + 1 + p.stray / 4: "That is the sum of the penalties. Take their mean.",
        0.25: "That is the minimiser β. The question asks for the loss there.",
        1 / (p.near + 11): "That is the 0-1 loss. The hinge loss is a ceiling over it.",
        1.0: "That is the loss at β = 0. Which way does it slope there?",
        (1 + p.stray) / (p.near + 11): (
            "That is the loss at β = 1, where only the stray pays. Try the other kinks."
        ),
    },
)


def heaviest_run(x: Array, gains: Array) -> tuple[float, float]:
    """The ends of the stretch of `x` whose gains have the largest sum, if that is positive."""
    best, ends, total, start = 0.0, (1.0, 0.0), 0.0, 0.0
    for value, gain in zip(x, gains, strict=True):
        if total <= 0:
            total, start = 0.0, value
        total += gain
        if total > best:
            best, ends = total, (start, value)
    return ends


def fewest_mistakes(x: Array, y: Bits) -> tuple[float, float]:
    values, places = np.unique(x, return_inverse=True)
    return heaviest_run(values, np.bincount(places, weights=2 * y - 1).astype(float))


def interval_flaw(result: Any, x: Array, y: Bits) -> str | None:
    def wrong(low: float, high: float) -> int:
        return int(np.sum(((low <= x) & (x <= high)) != y))

    low, high = map(float, result)
    made, least = wrong(low, high), wrong(*fewest_mistakes(x, y))
    if made == least:
        return None
    if least == y.sum():
        return "No interval that holds a point beats the empty one here, and yours does worse."
    if (low, high) == (x[y == 1].min(), x[y == 1].max()):
        return "That is the tightest fit. It can pay to leave a positive example out."
    if len(set(x)) < len(x):
        return "Another interval makes fewer mistakes. Equal values of x go in or out together."
    return "Another interval makes fewer mistakes. Both ends count as inside, and x is unsorted."


def noisy_lines(rng: Generator) -> list[Case]:
    rows: list[tuple[Any, Any]] = [
        ([1, 2, 3, 4, 5, 6], [1, 0, 0, 1, 1, 0]),
        ([5, 1, 4, 2, 3, 7, 6], [1, 1, 1, 1, 0, 0, 1]),
        ([-1, 0, 1], [0, 0, 0]),
        ([-3], [1]),
        ([1, 1, 1, 1, 1, 2, 3, 3, 3, 3, 3], [0, 0, 0, 1, 1, 1, 1, 1, 0, 0, 0]),
        ([2, 2, 2], [1, 0, 0]),
    ]
    for x in (rng.permutation(15), rng.integers(12, size=40), rng.permutation(1000)):
        inside = abs(x - np.median(x)) < np.ptp(x) / 4
        rows.append((x / 2 - 3, inside != (rng.random(len(x)) < 0.25)))
    return named(["x", "y"], [(np.array(x, float), np.array(y, int)) for x, y in rows])


best_interval = Code(
    "best_interval",
    points=3,
    reference=fewest_mistakes,
    cases=noisy_lines,
    flaw=interval_flaw,
    mistakes={
        "You scan the examples in the order given. Sort them by x first.": lambda x, y: (
            heaviest_run(x, 2.0 * y - 1)
        ),
    },
)


def heads_at_least(heads: int, flips: int) -> float:
    return float(special.bdtr(flips - heads, flips, 0.5)) if heads <= flips else 0.0


def from_wins(chance: Callable[[int, int, int], float]) -> Callable[[Bits, Bits, Bits], float]:
    """A function of the predictions, from one of the new classifier's wins, its losses and n."""
    return lambda old, new, y: chance(
        int(np.sum((new == y) & (old != y))), int(np.sum((new != y) & (old == y))), len(y)
    )


def duels(rng: Generator) -> list[Case]:
    rows = []
    # Examples that only the new one gets right, only the old one, both, and neither.
    for counts in [
        (4, 1, 2, 1),
        (1, 3, 1, 1),
        (3, 0, 2, 0),
        (0, 0, 2, 1),
        rng.integers(8, 16, size=4),
        (rng.integers(610, 640), 580, 3000, 200),
    ]:
        kind = rng.permutation(np.repeat(range(4), np.array(counts)))
        y = rng.integers(2, size=len(kind))
        rows.append((y ^ np.isin(kind, [0, 3]), y ^ np.isin(kind, [1, 3]), y))
    return named(["old", "new", "y"], rows)


fluke_chance = Code(
    "fluke_chance",
    points=2,
    reference=from_wins(lambda won, lost, n: heads_at_least(won, won + lost)),
    cases=duels,
    overflow_advice="Keep the counts as Python integers, and divide once at the end.",
    mistakes={
        "You count only more wins than were seen. As many would be as striking.": from_wins(
            lambda won, lost, n: heads_at_least(won + 1, won + lost)
        ),
        "Your sum stops one short. The coins could give the new classifier every win.": from_wins(
            lambda won, lost, n: heads_at_least(won, won + lost) - 0.5 ** (won + lost)
        ),
        "An example that both get right is no win. Count only among the disagreements.": (
            lambda old, new, y: heads_at_least(int(np.sum(new == y)), int(np.sum(old != new)))
        ),
        "You took the wrong tail, or swapped the classifiers.": from_wins(
            lambda won, lost, n: heads_at_least(lost, won + lost)
        ),
        "You toss a coin for every example. Those on which they agree are no contest.": from_wins(
            lambda won, lost, n: heads_at_least(won, n)
        ),
        "That is the chance of exactly so many wins. Add up the whole tail.": from_wins(
            lambda won, lost, n: math.comb(won + lost, won) / 2 ** (won + lost)
        ),
        "That is a two-sided test. Only a lead for the new classifier counts here.": from_wins(
            lambda won, lost, n: min(1, 2 * heads_at_least(max(won, lost), won + lost))
        ),
    },
)


def vote(guesses: Bits, weights: Any, least_lead: int = 1) -> Any:
    return (weights @ (2 * guesses - 1) >= least_lead).astype(int)


def lead(guesses: Bits, mistakes: Bits) -> Any:
    return guesses.shape[1] - 2 * mistakes


def submissions(rng: Generator) -> list[Case]:
    rows = []
    for teams, n in [(3, 5), (4, 6), (7, 9), (12, 20), (30, 16), (40, 30)]:
        guesses, y = rng.integers(2, size=(teams, n)), rng.integers(2, size=n)
        rows.append((guesses, (guesses != y).sum(axis=1)))
    rows += [(np.array([[1, 0, 1]]), np.array([1])), (np.array([[1, 0, 1, 0]]), np.array([2]))]
    return named(["guesses", "mistakes"], rows)


pooled_guess = Code(
    "pooled_guess",
    points=2,
    reference=lambda g, k: vote(g, np.sign(lead(g, k))),
    cases=submissions,
    mistakes={
        "You drop the guesses that did badly. Turned over, they are as useful as the rest.": (
            lambda g, k: vote(g, lead(g, k) > 0)
        ),
        "You turn over the good guesses. The scores count mistakes.": lambda g, k: vote(
            g, -np.sign(lead(g, k))
        ),
        "A guess that is wrong exactly half the time should have no vote.": lambda g, k: vote(
            g, np.where(lead(g, k) >= 0, 1, -1)
        ),
        "You turn over a guess that is wrong exactly half the time. Leave it out.": (
            lambda g, k: vote(g, np.where(lead(g, k) > 0, 1, -1))
        ),
        "You round half of n down. When n is odd, every guess has a vote.": lambda g, k: vote(
            g, np.sign(g.shape[1] // 2 - k)
        ),
        "A tied vote should give 0.": lambda g, k: vote(g, np.sign(lead(g, k)), least_lead=0),
        "You compare the mistakes with half the number of guesses, and not of examples.": (
            lambda g, k: vote(g, np.sign(len(g) - 2 * k))
        ),
    },
)


def peel(X: Bits, y: Bits) -> list[Clause]:
    rules: list[Clause] = []
    for _ in range(X.shape[1] + 1):  # each pass that is needed uses up a feature
        for feature, bit in np.ndindex(X.shape[1], 2):
            caught = X[:, feature] == bit
            if len(set(y[caught])) == 1:
                rules.append((feature, bit, int(y[caught][0])))
                X, y = X[~caught], y[~caught]
    return rules


def follow(rules: Iterable[Clause], X: Bits) -> Bits:
    labels = np.zeros(len(X), dtype=np.int64)
    for feature, bit, label in reversed(list(rules)):
        labels[X[:, feature] == bit] = label
    return labels


def list_flaw(result: Any, X: Bits, y: Bits) -> str | None:
    if any(i not in range(X.shape[1]) or {bit, label} - {0, 1} for i, bit, label in result):
        return "A rule is (feature, bit, label): a column of X counted from 0, then two bits."
    rules = [(int(i), bit, label) for i, bit, label in result]
    wrong = follow(rules, X) != y
    if not wrong.any():
        return None
    if (follow(rules[::-1], X) == y).all():
        return "Your list is right when read backwards. The first rule that applies decides."
    if any((X[wrong, i] == bit).any() for i, bit, _ in rules):
        return "A rule mislabels an example that reaches it. All that it catches must agree."
    return (
        "Your rules make no mistake, but a positive example gets past them all. Have you tried "
        "both bits and both labels, and tried again on the examples that are left?"
    )


def listed(rng: Generator) -> list[Case]:
    cube = np.indices((2, 2, 2)).reshape(3, 8).T
    targets = [
        (cube[:4, 1:], [(1, 0, 0), (0, 1, 1)]),
        (cube, [(2, 1, 1), (1, 0, 0), (0, 0, 1)]),
        (cube[:3], [(0, 0, 1)]),
        (cube[:3], []),
    ]
    for n, d in [(20, 4), (60, 6), (100, 12)]:
        rules = [(int(i), int(rng.integers(2)), j % 2) for j, i in enumerate(rng.permutation(d))]
        targets.append((rng.integers(2, size=(n, d)), rules))
    return named(["X", "y"], [(X, follow(rules, X)) for X, rules in targets])


decision_list = Code("decision_list", points=4, reference=peel, cases=listed, flaw=list_flaw)
