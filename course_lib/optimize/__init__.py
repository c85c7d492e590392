"""Optimisers. Each takes a loss and a starting point and returns a `Run`."""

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
