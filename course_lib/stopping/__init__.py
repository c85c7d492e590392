"""The termination test for SGD of Baghal, Paquette and Vavasis (arXiv 2003.10312).

Start with `margin_steps` in `algorithm.py`, which is Algorithm 1. Then read `fit` in
`classifier.py`, which folds a table into samples and calls it. `rules.py` holds the other ways to
stop: each loops over a `LiveRun`, which is the same SGD without the test.

`gaussian.py`, `simulation.py` and `bounds.py` are about the two-Gaussian model. You can skip the
modules that start with `_`: they check settings, and centre, scale, whiten and shuffle a table.
"""

from course_lib.stopping import algorithm, bounds, rules
from course_lib.stopping.algorithm import PULLS, Draw, margin_steps
from course_lib.stopping.classifier import Model, fit
from course_lib.stopping.gaussian import accuracy, expected_loss, optimal_scale, two_gaussians
from course_lib.stopping.run import LiveRun
from course_lib.stopping.simulation import Trials, simulate

__all__ = [
    "PULLS",
    "Draw",
    "LiveRun",
    "Model",
    "Trials",
    "accuracy",
    "algorithm",
    "bounds",
    "expected_loss",
    "fit",
    "margin_steps",
    "optimal_scale",
    "rules",
    "simulate",
    "two_gaussians",
]
