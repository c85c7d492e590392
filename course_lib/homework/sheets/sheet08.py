"""Checks for sheet 08, PAC bounds."""

import math
from collections.abc import Callable
from functools import partial
from itertools import combinations, count
from typing import Any

import numpy as np
from numpy.random import Generator

from course_lib import pac
from course_lib.homework.exercise import Case, Code, Number, arrays
from course_lib.homework.judges.compare import agree, written
from course_lib.homework.probes.json_data import to_json_data
from course_lib.homework.sheets.sheet07 import Whole
from course_lib.inputs import Array
from course_lib.pac.problem import Features, Labels, Size

Log = Callable[[float], float]
LIBRARY = "course_lib.pac"
BASE_2 = "You used logarithms to base 2. The theorem's log undoes an exponential, so it is natural."
BASE_10 = "You used logarithms to base 10. The theorem's log is natural: ln on a calculator."
ROUNDED_DOWN = "You rounded down, to an n that falls just short of the inequality."


def needed(size: int, epsilon: float, delta: float, log: Log = math.log) -> float:
    """The right-hand side of Theorem 8.3."""
    return (log(size) - log(delta)) / epsilon


def slips(size: int, epsilon: float, delta: float) -> dict[float, str]:
    """The usual ways to get a sample size wrong, once the class and ε are right."""
    bound = partial(needed, size, epsilon)
    wrong = {
        bound(delta, math.log2): BASE_2,
        bound(delta, math.log10): BASE_10,
        bound(1 / delta): "You added log δ, which is negative. Confidence must cost something.",
        bound(1 - delta): "δ is the chance of failure, and not the confidence 1 − δ.",
    }
    return either_rounding(wrong) | {math.floor(bound(delta)): ROUNDED_DOWN}


def either_rounding(wrong: dict[float, str]) -> dict[float, str]:
    return {whole(n): text for n, text in wrong.items() for whole in (math.floor, math.ceil)}


def email_mistakes(p: Any) -> dict[float, str]:
    miscounts = {
        2**p.words: "You gave each word two possibilities. Count them again.",
        3 * p.words: "The choices for different words multiply; they do not add.",
        p.words**3: "Base and exponent have changed places in your count of the rules.",
    }
    wrong = {needed(size, p.epsilon, 0.01): text for size, text in miscounts.items()}
    return either_rounding(wrong) | slips(3**p.words, p.epsilon, 0.01)


emails = Number(
    "emails",
    points=1,
    parameters={"words": [30, 20, 25, 35, 40, 50], "epsilon": [0.05, 0.02, 0.04, 0.1]},
    wording=lambda p: [f"{p.words} words", rf"$\varepsilon = {p.epsilon}$"],
    answer=lambda p: math.ceil(needed(3**p.words, p.epsilon, 0.01)),
    mistakes=email_mistakes,
)

with_copies = Number(
    "with_copies",
    points=1,
    parameters={"people": [8, 5, 6, 7, 9, 10, 11, 12, 14, 15, 16, 17], "copies": [10, 12]},
    wording=lambda p: [
        f"{p.people * p.copies} rows",
        f"{p.copies} times",
        f"copies = {p.people * p.copies}, {p.copies}",
    ],
    answer=lambda p: 0.799**p.people,
    tolerance=0.002,
    mistakes=lambda p: {
        0.799 ** (p.people * p.copies): "You treated the rows as independent. A copy cannot "
        "catch a mistake that its original missed.",
        0.799**p.copies: "That exponent is the number of copies. How many candidates are there?",
        0.899**p.people: "That is for the lesson's ε. Which scores does this one allow?",
        math.exp(-0.2 * p.people): "That is Lemma 8.1's upper bound. Give the exact probability.",
        0.05: "That is the δ that was promised. Do the rows meet the theorem's conditions?",
        1 - 0.799**p.people: "That is the probability of success.",
    },
)


def sparse(
    d: int,
    k: int,
    C: int,
    epsilon: float,
    delta: float,
    log: Log = math.log,
    whole: Callable[[float], int] = math.ceil,
) -> int:
    return whole(needed(math.comb(d, k) * C ** (k + 1), epsilon, delta, log))


def sparse_as_given(d: int, k: int, C: int, epsilon: float, delta: float) -> int:
    return int(math.log2(math.comb(d, k) * C ** (k + 1) / delta) / epsilon)


def sparse_classes(rng: Generator) -> list[Case]:
    return arrays(
        ["d", "k", "C", "epsilon", "delta"],
        (5, 1, 2, 0.1, 0.05),
        (10, 2, 3, 0.1, 0.05),
        *((int(rng.integers(20, 900)), k, 10, 0.02, 0.01) for k in (3, 5, 8, 13)),
        (784, 200, 256, 0.05, 0.001),
    )


sparse_sample_size = Code(
    "sparse_sample_size",
    points=2,
    reference=sparse,
    cases=sparse_classes,
    given=sparse_as_given,
    off_limits=LIBRARY,
    relative=0,
    mistakes={
        BASE_2: partial(sparse, log=math.log2),
        BASE_10: partial(sparse, log=math.log10),
        ROUNDED_DOWN: partial(sparse, whole=math.floor),
        "You round to the nearest whole number, which is sometimes too few.": partial(
            sparse, whole=round
        ),
        "You added log δ, which is negative. Dividing by δ subtracts its logarithm.": (
            lambda d, k, C, epsilon, delta: sparse(d, k, C, epsilon, 1 / delta)
        ),
        "Two bugs remain: the base of the logarithm, and the rounding.": partial(
            sparse, log=math.log2, whole=math.floor
        ),
    },
)


def first_n(chance: Callable[[int], Any], delta: float) -> int:
    return next(n for n in count() if chance(n) <= delta)


def sharper(errors: Array, epsilon: float, delta: float) -> int:
    return first_n(lambda n: np.sum((1 - errors[errors > epsilon]) ** n), delta)


def error_lists(rng: Generator) -> list[Case]:
    return arrays(
        ["errors", "epsilon", "delta"],
        ([0, 0.05, 0.5, 0.5], 0.1, 0.1),
        ([0, 0.25, 0.75], 0.25, 0.01),
        ([0, 0.5, 0.5, 1], 0.2, 0.03),
        *(([0, *rng.integers(1, 40, K) / 100, 0.3], 0.105, 0.0317) for K in (4, 5, 12, 30)),
        ([0, 0.05], 0.1, 0.05),
    )


sharper_sample_size = Code(
    "sharper_sample_size",
    points=2,
    reference=sharper,
    cases=error_lists,
    off_limits=LIBRARY,
    mistakes={
        "You wait for every imperfect hypothesis to go. Only the bad ones matter.": (
            lambda errors, epsilon, delta: sharper(errors, 0, delta)
        ),
        "A hypothesis whose error is exactly ε is not bad.": (
            lambda errors, epsilon, delta: sharper(errors, epsilon - 1e-9, delta)
        ),
        "You used Lemma 8.1's exponential. Keep the exact chance of survival.": (
            lambda errors, epsilon, delta: first_n(
                lambda n: np.exp(-n * errors[errors > epsilon]).sum(), delta
            )
        ),
        "You cover only the most stubborn hypothesis. Any of the bad ones might survive.": (
            lambda errors, epsilon, delta: first_n(
                lambda n: ((1 - errors[errors > epsilon]) ** n).max(initial=0), delta
            )
        ),
        "You still treat each bad hypothesis as if its error were ε.": (
            lambda errors, epsilon, delta: first_n(
                lambda n: (errors > epsilon).sum() * (1 - epsilon) ** n, delta
            )
        ),
        "That is the last n that fails, and not the first that works.": (
            lambda errors, epsilon, delta: sharper(errors, epsilon, delta) - 1
        ),
        "With no bad hypothesis, no example is needed. Start from n = 0.": (
            lambda errors, epsilon, delta: max(1, sharper(errors, epsilon, delta))
        ),
    },
)


class Checklist(pac.Problem):
    def __init__(self, target: Labels, chance: float) -> None:
        self.target, self.chance = target, chance

    def sample(self, size: Size, rng: Generator) -> tuple[Features, Labels]:
        X = rng.random((*size, len(self.target))) < self.chance
        return X, self.predict(self.target, X)

    def predict(self, h: Any, X: Features) -> Labels:
        return np.asarray(X[:, h].all(axis=1))

    def learn(self, X: Features, y: Labels) -> Any:
        return X[y].all(axis=0)

    def error(self, h: Any) -> Any:
        return self.passes(h) + self.passes(self.target) - 2 * self.passes(h | self.target)

    def passes(self, h: Labels) -> float:
        return float(self.chance ** h.sum())


def checklist_with(**methods: Callable[..., Any]) -> type:
    return type("Mistaken", (Checklist,), methods)


def try_methods(
    kind: Any, target: Labels, chance: float, X: Features, y: Labels, h: Labels
) -> dict[str, Any]:
    problem = kind(target, chance)
    return {
        "predict(h, X)": problem.predict(h, X),
        "learn(X, y)": (learned := problem.learn(X, y)),
        "error(h)": problem.error(h),
        "error(learn(X, y))": problem.error(np.asarray(learned, dtype=bool)),
    }


def faulty_method(result: Any, *case: Any) -> str | None:
    theirs = dict(result)
    for call, value in try_methods(Checklist, *case).items():
        if not agree(theirs[call], to_json_data(value)):
            return f"{call} gives {written(theirs[call])} where {written(value)} is right."
    return None


def checklists(rng: Generator) -> list[Case]:
    def case(target: Any, chance: float, rows: Any, h: Any) -> Case:
        target, X, h = (np.array(bits, dtype=bool) for bits in (target, rows, h))
        return {"target": target, "chance": chance, "X": X, "y": X[:, target].all(axis=1), "h": h}

    return [
        case([1, 0, 0], 0.5, [[1, 1, 0], [1, 1, 1], [0, 1, 1]], [0, 0, 1]),
        case([1, 1, 0], 0.8, [[1, 0, 1], [0, 1, 0]], [0, 1, 1]),
        case([0, 1], 0.3, [[1, 1], [0, 1], [0, 0]], [0, 0]),
        *(
            case(rng.permutation(d) < 2, 0.9, rng.random((n, d)) < 0.8, rng.permutation(d) < 3)
            for n, d in [(4, 4), (6, 5), (8, 40)]
        ),
    ]


checklist = Code(
    "Checklist",
    points=4,
    reference=Checklist,
    cases=checklists,
    call=try_methods,
    methods=("predict", "learn", "error"),
    flaw=faulty_method,
    mistakes={
        "In predict, one required item is enough for you. All of them must be present.": (
            checklist_with(predict=lambda _, h, X: X[:, h].any(axis=1))
        ),
        "In predict, you forbid the items that are not on the list. They are ignored.": (
            checklist_with(predict=lambda _, h, X: (h == X).all(axis=1))
        ),
        "In predict, @ of two Boolean arrays gives True or False, and not a count.": (
            checklist_with(predict=lambda _, h, X: h.sum() == X @ h)
        ),
        "In learn, negative examples strike off items too. They may well lack a required one.": (
            checklist_with(learn=lambda _, X, y: X.all(axis=0))
        ),
        "In learn, you keep any item that some positive example has. That rejects the others.": (
            checklist_with(learn=lambda _, X, y: X[y].any(axis=0))
        ),
        "In learn, with no positive example, nothing has been struck off the list.": (
            checklist_with(learn=lambda _, X, y: X[y].all(axis=0) & y.any())
        ),
        "Your learn returns the target. It must find the longest list that fits the sample.": (
            checklist_with(learn=lambda self, X, y: self.target)
        ),
        "Your error is right only if one list contains the other. Each can pass what the other "
        "rejects.": checklist_with(
            error=lambda self, h: abs(self.passes(self.target) - self.passes(h))
        ),
        "Your error counts only the positives that h rejects. It can also accept negatives.": (
            checklist_with(
                error=lambda self, h: self.passes(self.target) - self.passes(h | self.target)
            )
        ),
        "Your error treats the two lists as independent. An item on both is needed only once.": (
            checklist_with(
                error=lambda self, h: (
                    self.passes(h) * (1 - self.passes(self.target))
                    + self.passes(self.target) * (1 - self.passes(h))
                )
            )
        ),
        "Your error is the chance of passing either list. An input that passes both is no error.": (
            checklist_with(
                error=lambda self, h: Checklist.error(self, h) + self.passes(h | self.target)
            )
        ),
    },
)


def patient_mistakes(p: Any) -> dict[float, str]:
    factor = p.clinic / p.hospital
    factors = {
        1: "That guarantees the error at the hospital. At the clinic it may be larger.",
        (100 - p.hospital) / (100 - p.clinic): "Look at the group that is more common in use.",
        100 / p.hospital: "That would cover a clinic that sees only children. You need less.",
        1 / factor: "The shift must make the error at the hospital smaller, and so n larger.",
    }
    wrong = {needed(5000, 0.1 / other, 0.05): text for other, text in factors.items()}
    return either_rounding(wrong) | slips(5000, 0.1 / factor, 0.05)


patients = Number(
    "patients",
    points=1,
    parameters={"hospital": [10, 4, 5, 8, 20], "clinic": [60, 45, 50, 55, 70]},
    wording=lambda p: [f"are {p.hospital}% of", f"and {p.clinic}% at"],
    answer=lambda p: math.ceil(needed(5000, 0.1 * p.hospital / p.clinic, 0.05)),
    mistakes=patient_mistakes,
)


def razor(
    predictions: Whole, y: Whole, bits: Any, delta: float, log: Log = math.log, cap: float = 1
) -> float:
    fitting = bits[(predictions == y).all(axis=1)]
    return min(cap, (fitting.min() * log(2) - log(delta)) / len(y)) if len(fitting) else 1.0


def rule_books(rng: Generator) -> list[Case]:
    def book(n: int, bits: list[int], fits: list[int]) -> tuple[Any, ...]:
        y = rng.integers(2, size=n)
        slip = np.arange(n) == rng.integers(n, size=(len(bits), 1))
        return y ^ (slip & ~np.array(fits, bool)[:, None]), y, bits, int(rng.integers(1, 11)) / 100

    return arrays(
        ["predictions", "y", "bits", "delta"],
        ([[1, 1, 1, 1], [1, 0, 1, 0]], [1, 0, 1, 0], [1, 2], 0.5),
        book(30, [9, 2, 5, 7], [1, 0, 1, 1]),
        book(60, [3, 20, 12], [0, 1, 1]),
        book(4, [2, 3], [0, 0]),
        book(5, [30], [1]),
        book(2500, [4, 2000], [0, 1]),
    )


certificate = Code(
    "certificate",
    points=2,
    reference=razor,
    cases=rule_books,
    off_limits=LIBRARY,
    overflow_advice="Simplify the logarithm of the weight before you compute it.",
    mistakes={
        BASE_2: partial(razor, log=math.log2),
        "A length in bits is a logarithm to base 2. Convert it to a natural one.": (
            lambda predictions, y, bits, delta: razor(predictions, y, bits / math.log(2), delta)
        ),
        "The bound covers only rules that make no training mistake.": (
            lambda predictions, y, bits, delta: razor(0 * predictions + y, y, bits, delta)
        ),
        "That is Theorem 8.3, with equal weights. Use the lengths of the files.": (
            lambda predictions, y, bits, delta: razor(
                predictions, y, np.full(len(bits), math.log2(len(bits))), delta
            )
        ),
        "You also divide δ among the rules. The weights have shared it out already.": (
            lambda predictions, y, bits, delta: razor(predictions, y, bits, delta / len(bits))
        ),
        "The weight of a long file has underflowed to 0. Take its logarithm on paper.": (
            lambda predictions, y, bits, delta: razor(predictions, y, -np.log2(0.5**bits), delta)
        ),
        "No error is above 1, so return 1 when the bound is larger.": partial(razor, cap=math.inf),
    },
)


def failure(
    wrong: Labels, weights: Array, epsilon: float, n: int, deepest: int = 99, caught: Any = np.any
) -> float:
    bad = wrong[wrong @ weights > epsilon]
    return float(
        sum(
            (-1) ** (size + 1) * weights[~caught(group, axis=0)].sum() ** n
            for size in range(1, min(len(bad), deepest) + 1)
            for group in combinations(bad, size)
        )
    )


def as_if_independent(wrong: Labels, weights: Array, epsilon: float, n: int) -> float:
    errors = wrong @ weights
    return float(1 - np.prod(1 - (1 - errors[errors > epsilon]) ** n))


def mistake_tables(rng: Generator) -> list[Case]:
    def table(K: int, m: int, share: float, epsilon: float, n: int) -> tuple[Any, ...]:
        weights = (1 + rng.multinomial(100 - m, np.ones(m) / m)) / 100
        return rng.random((K, m)) < share, weights, epsilon, n

    return arrays(
        ["wrong", "weights", "epsilon", "n"],
        (np.array([[1, 1, 0, 0], [0, 1, 1, 0]], bool), [0.25] * 4, 0.1, 2),
        (np.eye(3, dtype=bool), [0.5, 0.25, 0.25], 0.25, 3),
        (np.eye(3, 4, dtype=bool), [0.2, 0.2, 0.3, 0.3], 0.1, 2),
        (np.eye(1, 2, dtype=bool), [0.05, 0.95], 0.1, 4),
        table(4, 6, 0.3, 0.205, 5),
        table(8, 12, 0.2, 0.105, 20),
        table(6, 40, 0.04, 0.005, 200),
    )


exact_failure = Code(
    "exact_failure",
    points=4,
    reference=failure,
    cases=mistake_tables,
    mistakes={
        "That is the union bound. Now take away what it counts twice.": partial(failure, deepest=1),
        "You stop at the pairs, which takes away too much. Go on to the larger groups.": partial(
            failure, deepest=2
        ),
        "You leave out the largest group, which holds all the bad hypotheses.": (
            lambda wrong, weights, epsilon, n: failure(
                wrong, weights, epsilon, n, deepest=np.sum(wrong @ weights > epsilon) - 1
            )
        ),
        "The signs are reversed. Groups of odd size are added.": lambda *world: -failure(*world),
        "The hypotheses do not survive independently: they face the same examples.": (
            as_if_independent
        ),
        "A group is broken up by an example on which any member errs, not only all of them.": (
            partial(failure, caught=np.all)
        ),
        "Only hypotheses with error strictly above ε belong in the union.": (
            lambda wrong, weights, epsilon, n: failure(wrong, weights, epsilon - 1e-9, n)
        ),
        "You include the good hypotheses. It is no failure if one of those survives.": (
            lambda wrong, weights, epsilon, n: failure(wrong, weights, -1, n)
        ),
    },
)
