"""Optimisers. Each takes a loss and a starting point and returns a `Run`.

Start with `descent.py`, and then read `line_search.py` and `stochastic.py`. Each opens with the
algorithm itself, a loop of a few lines: `descent_steps`, `armijo_steps` and `stochastic_steps`.
Below it is the function that you call, which checks its arguments and sets that loop going.

`rules.py` holds momentum, Adam and their kin, and `sampling.py` chooses the batches. You can skip
the modules that start with `_`: they check arguments, keep the history and decide the status.
"""

from course_lib.optimize import rules, sampling
from course_lib.optimize.descent import descent_steps, gradient_descent
from course_lib.optimize.line_search import armijo, armijo_steps
from course_lib.optimize.records import History, Run
from course_lib.optimize.stochastic import sgd, stochastic_steps

__all__ = [
    "History",
    "Run",
    "armijo",
    "armijo_steps",
    "descent_steps",
    "gradient_descent",
    "rules",
    "sampling",
    "sgd",
    "stochastic_steps",
]
