"""The order in which the rows of a table are drawn: as they come, or the two classes equally."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from course_lib.inputs import Array

Rows = NDArray[np.int64]
Mask = NDArray[np.bool_]
BLOCK = 32  # rows handed over together, so that one NumPy call can fold them
RARE = 1 / 3  # a class with a smaller share of the rows is rare


def has_rare_class(signs: Array) -> bool:
    return bool(min(np.mean(signs < 0), np.mean(signs > 0)) < RARE)


def passes(first: Rows, rows: Rows, allowed: Mask, rng: np.random.Generator) -> Iterator[Rows]:
    """`first`, and then `rows` again and again, each time in a new order."""
    while True:
        first = first[allowed[first]]
        for start in range(0, len(first), BLOCK):
            yield first[start : start + BLOCK]
        first = rng.permutation(rows)


class Shuffled:
    """Every row is equally likely."""

    def __init__(self, signs: Array, preliminary: int, rng: np.random.Generator) -> None:
        order = rng.permutation(len(signs))
        first_of_other_class = int(np.argmax(signs[order] != signs[order[0]]))
        self._order, self._least, self._rng = order, first_of_other_class + 1, rng
        self.preliminary = self.first(preliminary)

    def first(self, count: int) -> Rows:
        """That many different rows, or more if it takes more to have both classes."""
        return self._order[: max(count, self._least)]

    def spare(self, count: int) -> Rows:
        """Rows to hold out. They end the first pass, so that all rules share its beginning."""
        return self._order[::-1][:count]

    def blocks(self, allowed: Mask) -> Iterator[Rows]:
        unseen = self._order[len(self.preliminary) :]
        return passes(unseen, np.arange(len(allowed)), allowed, self._rng)


class Balanced:
    """A coin picks the class, which gives its next row. So the rare class's rows soon repeat."""

    def __init__(self, signs: Array, preliminary: int, rng: np.random.Generator) -> None:
        classes = (rng.permutation(np.flatnonzero(signs == sign)) for sign in (-1, 1))
        self._rare, self._common = sorted(classes, key=len)
        self.preliminary, self._rng = self.first(preliminary), rng
        rare_seen = min(len(self._rare), preliminary // 2)
        self._unseen = self._rare[rare_seen:], self._common[preliminary - rare_seen :]

    def first(self, count: int) -> Rows:
        """That many different rows, half of them rare as far as the rare rows allow."""
        rare = self._rare[: count // 2]
        return np.concatenate([rare, self._common[: count - len(rare)]])

    def spare(self, count: int) -> Rows:
        """Rows to hold out: the two classes in turn, until half of the rare rows have gone."""
        rare = self._rare[::-1][: min(count, len(self._rare)) // 2]
        common = self._common[::-1][: count - len(rare)]
        return np.insert(common, np.arange(1, len(rare) + 1), rare)

    def blocks(self, allowed: Mask) -> Iterator[Rows]:
        queues = [
            chain.from_iterable(passes(unseen, rows, allowed, self._rng))
            for unseen, rows in zip(self._unseen, (self._rare, self._common), strict=True)
        ]
        while True:
            yield np.array([next(queues[coin]) for coin in self._rng.integers(2, size=BLOCK)])
