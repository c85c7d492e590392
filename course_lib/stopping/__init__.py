"""The termination test for SGD of Baghal, Paquette and Vavasis (arXiv 2003.10312)."""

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
