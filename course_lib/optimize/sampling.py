"""Which examples each step of SGD sees.

A scheme returns the row numbers for one epoch, in the order of their use: of shape (n,) for one
run, or (runs, n). With replacement there may be a few more, so that the last batch is full.
"""

from collections.abc import Callable, Iterator

import numpy as np

from course_lib.losses.base import Rows

__all__ = ["batches", "in_order", "shuffled", "with_replacement"]

Shape = tuple[int, ...]
Scheme = Callable[[np.random.Generator, Shape, int, int], Rows]


def shuffled(rng: np.random.Generator, runs: Shape, n: int, batch_size: int) -> Rows:
    """Every example once, in a new random order."""
    return rng.permuted(np.broadcast_to(np.arange(n), (*runs, n)), axis=-1)


def with_replacement(rng: np.random.Generator, runs: Shape, n: int, batch_size: int) -> Rows:
    """Independent uniform draws."""
    return rng.integers(n, size=(*runs, n + -n % batch_size), dtype=np.intp)


def in_order(rng: np.random.Generator, runs: Shape, n: int, batch_size: int) -> Rows:
    """Every example once, as stored."""
    return np.broadcast_to(np.arange(n), (*runs, n))


SCHEMES: dict[str, Scheme] = {
    "shuffle": shuffled,
    "replacement": with_replacement,
    "in order": in_order,
}


def batches(
    scheme: Scheme, rng: np.random.Generator, runs: Shape, n: int, batch_size: int
) -> Iterator[Rows]:
    """Epoch after epoch, cut into batches. The last of an epoch may be short.

    >>> stream = batches(in_order, np.random.default_rng(0), (), n=5, batch_size=2)
    >>> [next(stream).tolist() for _ in range(4)]
    [[0, 1], [2, 3], [4], [0, 1]]
    """
    while True:
        order = scheme(rng, runs, n, batch_size)
        whole = order.shape[-1] - order.shape[-1] % batch_size
        yield from order[..., :whole].reshape(*runs, -1, batch_size).swapaxes(0, -2)
        if whole < n:
            yield order[..., whole:]
