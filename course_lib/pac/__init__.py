"""Learning theory that can be run: bounds, and real learners to hold them against.

Start with `bounds.py` for the formulas. For the learners, read `Problem` in `problem.py`, then its
simplest example in `thresholds.py`, and then `experiment` in `experiments.py`, which runs one many
times. You can skip the modules that start with `_`: they check arguments and pack bits.
"""

from course_lib.pac.advisers import Advisers
from course_lib.pac.bounds import (
    confidence_interval,
    error_bound,
    failure_bound,
    held_out_bound,
    log_failure_bound,
    rectangle_sample_size,
    sample_size,
)
from course_lib.pac.boxes import Box, Interval, Rectangle
from course_lib.pac.dnf import DNF, dnf_log_size, dnf_terms
from course_lib.pac.experiments import (
    examples_needed,
    experiment,
    fit,
    labellings,
    sample,
)
from course_lib.pac.linear import GridThresholds, grid_log_size, lattice
from course_lib.pac.problem import Problem
from course_lib.pac.records import Experiment, Fit, Rate
from course_lib.pac.thresholds import IntegerThreshold, Threshold

__all__ = [
    "DNF",
    "Advisers",
    "Box",
    "Experiment",
    "Fit",
    "GridThresholds",
    "IntegerThreshold",
    "Interval",
    "Problem",
    "Rate",
    "Rectangle",
    "Threshold",
    "confidence_interval",
    "dnf_log_size",
    "dnf_terms",
    "error_bound",
    "examples_needed",
    "experiment",
    "failure_bound",
    "fit",
    "grid_log_size",
    "held_out_bound",
    "labellings",
    "lattice",
    "log_failure_bound",
    "rectangle_sample_size",
    "sample",
    "sample_size",
]
