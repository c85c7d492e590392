"""k-DNF formulas, learned by elimination."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import combinations, product
from typing import Any

import numpy as np

from course_lib import inputs
from course_lib.pac import _bits
from course_lib.pac._bits import Terms, Words
from course_lib.pac.problem import Features, Labels, Problem, Size

MOST_TERMS = 2 * 10**6
MOST_EXACT_FEATURES = 20


def dnf_terms(d: int, k: int = 3) -> int:
    """How many terms have from 1 to k literals: choose the variables, then which to negate.

    >>> dnf_terms(10), dnf_terms(20)
    (1160, 9920)
    """
    d, k = inputs.count("d", d, least=1), inputs.count("k", k, least=1, most=30)
    return sum(math.comb(d, length) << length for length in range(1, k + 1))


def dnf_log_size(d: int, k: int = 3) -> float:
    """log of the number of k-DNF formulas, each of which is a subset of the terms."""
    return dnf_terms(d, k) * math.log(2)


class DNF(Problem):
    """x is uniform on {0, 1}ᵈ, and y = 1 when x satisfies some term of `target`.

    The term (1, −5, 10) means x₁ and not x₅ and x₁₀. A hypothesis is an array with one term to a
    row, where a short term repeats its last literal. Population error is exact for d ≤ 20.
    """

    binary = True

    def __init__(self, d: int, target: Iterable[Sequence[int]], k: int = 3) -> None:
        if (count := dnf_terms(d, k)) > MOST_TERMS:
            raise ValueError(
                f"Listing all {count:,} terms is too large to finish: the limit is "
                f"{MOST_TERMS:,}. pac.dnf_log_size counts any class."
            )
        self.d = self.dimension = int(d)
        self.k, self.log_size = min(int(k), self.d), dnf_log_size(d, k)
        self.target = np.array([self._row(term) for term in target], np.int64).reshape(-1, self.k)

    def _row(self, term: Sequence[int]) -> list[int]:
        literals = inputs.finite("A term", term)
        known = ((literals % 1 == 0) & (literals != 0) & (abs(literals) <= self.d)).all()
        if not (literals.ndim == 1 and 1 <= len(literals) <= self.k and known):
            raise ValueError(
                f"target must be a list of terms such as [(1, -2)], each with 1 to {self.k} "
                f"literals from ±1 to ±{self.d}, but has {term!r}."
            )
        return [*term, *[term[-1]] * (self.k - len(term))]

    @cached_property
    def terms(self) -> Terms:
        """Every term with at most k literals."""
        blocks = []
        for length in range(1, self.k + 1):
            variables = np.array(list(combinations(range(1, self.d + 1), length)))
            signed = variables[:, None] * np.array(list(product((1, -1), repeat=length)))
            blocks.append(
                np.pad(signed.reshape(-1, length), [(0, 0), (0, self.k - length)], "edge")
            )
        return np.concatenate(blocks)

    def sample(self, size: Size, rng: np.random.Generator) -> tuple[Features, Labels]:
        X = rng.integers(2, size=(self.d, *size), dtype=bool).T
        return X, self.predict(self.target, X)

    def predict(self, h: Any, X: Features) -> Labels:
        return np.unpackbits(
            _bits.formula(h, _bits.literals_of(X)).view(np.uint8), count=len(X)
        ).view(bool)

    def learn(self, X: Features, y: Labels) -> Any:
        """Start from every term, and strike out each that a negative example satisfies."""
        alive, negatives = self.terms.copy(), _bits.literals_of(X) & _bits.pack(~y)
        while len(alive) and negatives.size:
            words = max(1, _bits.BLOCK // len(alive))  # longer strides as the terms die
            alive = alive[~_bits.holds(alive, negatives[:, :words]).any(axis=1)]
            negatives = negatives[:, words:]
        return alive

    def error(self, h: Any) -> Any:
        if self.d > MOST_EXACT_FEATURES:
            return super().error(h)
        wrong = _bits.formula(h, self._every_input) ^ _bits.formula(self.target, self._every_input)
        return np.bitwise_count(wrong).sum() / 2**self.d

    @cached_property
    def _every_input(self) -> Words:
        return _bits.literals_of(np.indices((2,) * self.d, dtype=bool).reshape(self.d, -1).T)
