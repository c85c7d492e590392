"""Update rules. Each turns a gradient into a direction, and the step is β ← β − η · direction.

A rule keeps what it needs in `memory`, a dictionary whose entries all start at 0. Its arithmetic
is entry by entry, so one run, of shape (d,), and many, of shape (..., d), are the same to it.
To change a setting, pass `functools.partial(adam, decay=0.9)`. The defaults are PyTorch's, but
for `momentum`, which is off there unless asked for.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from course_lib.inputs import Array

__all__ = [
    "RULES",
    "Memory",
    "UpdateRule",
    "adadelta",
    "adagrad",
    "adam",
    "momentum",
    "plain",
    "rmsprop",
]

Memory = dict[str, Any]  #: What a rule carries from one step to the next.
UpdateRule = Callable[[Array, Memory], Any]  #: A function from a gradient to a direction.


def plain(gradient: Array, memory: Memory) -> Any:
    """The gradient itself."""
    return gradient


def momentum(gradient: Array, memory: Memory, inertia: float = 0.9) -> Any:
    """The heavy ball: every past gradient, each fading by `inertia` per step (Polyak, 1964)."""
    memory["velocity"] = inertia * memory["velocity"] + gradient
    return memory["velocity"]


def adagrad(gradient: Array, memory: Memory, tiny: float = 1e-10) -> Any:
    """Divide by the root of the sum of squared gradients (Duchi, Hazan and Singer, 2011)."""
    memory["squares"] = memory["squares"] + gradient**2
    return gradient / (np.sqrt(memory["squares"]) + tiny)


def rmsprop(gradient: Array, memory: Memory, decay: float = 0.99, tiny: float = 1e-8) -> Any:
    """Adagrad with a fading mean in place of the sum (Tieleman and Hinton, 2012)."""
    memory["squares"] = decay * memory["squares"] + (1 - decay) * gradient**2
    return gradient / (np.sqrt(memory["squares"]) + tiny)


def adadelta(gradient: Array, memory: Memory, decay: float = 0.9, tiny: float = 1e-6) -> Any:
    """RMSProp times the size of its own recent moves, meant for η = 1 (Zeiler, 2012)."""
    memory["squares"] = decay * memory["squares"] + (1 - decay) * gradient**2
    move = gradient * np.sqrt((memory["moves"] + tiny) / (memory["squares"] + tiny))
    memory["moves"] = decay * memory["moves"] + (1 - decay) * move**2
    return move


def adam(
    gradient: Array, memory: Memory, inertia: float = 0.9, decay: float = 0.999, tiny: float = 1e-8
) -> Any:
    """RMSProp with momentum, both corrected for their start at 0 (Kingma and Ba, 2015).

    >>> from collections import defaultdict
    >>> adam(np.array([1000, -0.001]), defaultdict(float)).round(4).tolist()
    [1.0, -1.0]
    """
    memory["t"] = t = memory["t"] + 1
    memory["mean"] = inertia * memory["mean"] + (1 - inertia) * gradient
    memory["squares"] = decay * memory["squares"] + (1 - decay) * gradient**2
    mean, squares = memory["mean"] / (1 - inertia**t), memory["squares"] / (1 - decay**t)
    return mean / (np.sqrt(squares) + tiny)


#: The rules that `sgd` knows by name.
RULES: dict[str, UpdateRule] = {
    rule.__name__: rule for rule in (plain, momentum, adagrad, rmsprop, adadelta, adam)
}
