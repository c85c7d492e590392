"""Evaluate terms and formulas on 64 examples at once, with one bit of a word for each."""

import numpy as np
from numpy.typing import NDArray

from course_lib.pac.problem import Features, Labels

Terms = NDArray[np.int64]
Words = NDArray[np.uint64]

BLOCK = 2**15  # words at a time


def pack(bits: Labels) -> Words:
    """64 entries of the last axis to a word, padded with zeros."""
    packed = np.packbits(np.ascontiguousarray(bits), axis=-1)
    words = np.zeros((*bits.shape[:-1], -(-bits.shape[-1] // 64)), np.uint64)
    words.view(np.uint8)[..., : packed.shape[-1]] = packed
    return words


def literals_of(X: Features) -> Words:
    """Row i holds xᵢ for every example, and row −i its negation. Row 0 is true for all of them."""
    real, columns = pack(np.ones((1, len(X)), bool)), pack(X.T)
    return np.concatenate([real, columns, columns[::-1] ^ real])


def holds(terms: Terms, literals: Words) -> Words:
    """For each term, a bit for each example that satisfies it."""
    words: Words = np.bitwise_and.reduce(literals[terms.T], axis=0)
    return words


def formula(terms: Terms, literals: Words) -> Words:
    """A bit for each example that satisfies at least one of the terms."""
    result: Words = np.zeros_like(literals[0])
    if not len(result):
        return result
    rows = max(1, BLOCK // len(result))
    for first in range(0, len(terms), rows):
        result |= np.bitwise_or.reduce(holds(terms[first : first + rows], literals), axis=0)
        undecided = result != literals[0]  # a word whose bits are all set needs no more terms
        if np.count_nonzero(undecided) < len(result) / 2:
            result[undecided] |= formula(terms[first + rows :], literals.compress(undecided, 1))
            break
    return result
