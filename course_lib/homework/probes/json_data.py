"""Results as plain data, which JSON can carry: numbers, booleans, text, None, and lists of them."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Set
from numbers import Integral
from typing import Any, SupportsFloat

import numpy as np

MOST_ENTRIES = 100_000
DEEPEST = 10
LONGEST_TEXT = 200
TOO_LARGE = f"over {MOST_ENTRIES:,} entries, or lists over {DEEPEST} deep"


class NotData(TypeError):
    """Its message completes the sentence "The check found …"."""


def to_json_data(value: Any) -> Any:
    """Sets and dictionaries become sorted lists, and all else that has entries becomes lists.

    >>> to_json_data(({3, 1}, range(2), {"done": True}, None, 2 + 0j))
    [[1, 3], [0, 1], [['done', True]], None, 2.0]
    """
    entries = 0

    def listed(values: Iterable[Any], depth: int) -> list[Any]:
        converted = []
        for entry in values:
            if entries > MOST_ENTRIES or depth >= DEEPEST:
                raise NotData(TOO_LARGE)
            converted.append(convert(entry, depth + 1))
        return converted

    def convert(value: Any, depth: int) -> Any:
        nonlocal entries
        entries += 1
        if isinstance(value, float):  # NumPy's too
            return float(value)
        if type(value) is bool or value is None:
            return value
        if type(value) is int and abs(value) < 2**63:
            return value
        if type(value) is list or type(value) is tuple:  # the usual case, before the slow tests
            return listed(value, depth)
        if hasattr(value, "tolist") and not isinstance(value, type):
            if getattr(value, "size", 0) > MOST_ENTRIES:
                raise NotData(TOO_LARGE)
            if type(value) is np.ndarray and value.dtype.char in "?lfd" and value.ndim <= 2:
                entries += value.size
                return value.tolist()
            return convert(value.tolist(), depth)
        if hasattr(value, "__array__") and not isinstance(value, type):
            return convert(np.asarray(value), depth)
        if isinstance(value, Set | Mapping):
            members = convert(list(value.items() if isinstance(value, Mapping) else value), depth)
            try:
                return sorted(members)
            except TypeError:
                return sorted(members, key=repr)
        if isinstance(value, str):
            return str(value)[:LONGEST_TEXT]
        if isinstance(value, Collection | Iterator):
            return listed(value, depth)
        if isinstance(value, Integral) and abs(int(value)) >= 2**1023:
            return float("inf") if int(value) > 0 else float("-inf")
        if isinstance(value, complex) and value.imag == 0:  # as np.linalg.eigvals may return
            return value.real
        if isinstance(value, SupportsFloat):
            return float(value)
        raise NotData(f"a {type(value).__name__}")

    return convert(value, 0)
