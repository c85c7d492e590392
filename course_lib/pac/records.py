"""What a fit and an experiment report."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from course_lib import inputs
from course_lib.inputs import Array
from course_lib.pac import _guards
from course_lib.pac.bounds import confidence_interval
from course_lib.pac.problem import Labels, Problem


@dataclass(frozen=True, eq=False)
class Fit:
    """The hypothesis learned from one training set."""

    problem: Problem = field(repr=False)
    hypothesis: Any
    empirical_error: float
    columns: int = field(repr=False)
    column_names: tuple[Any, ...] = field(repr=False)

    @property
    def population_error(self) -> float:
        """Under the problem's own distribution, wherever the training set came from."""
        return float(self.problem.error(self.hypothesis))

    def predict(self, X: ArrayLike) -> Labels:
        table = inputs.new_table(X, self.columns, self.column_names)
        return _guards.predict(self.problem, self.hypothesis, _guards.features(self.problem, table))


class Rate(NamedTuple):
    """An observed frequency, and a 95% confidence interval for the probability behind it."""

    observed: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.observed:.1%} (95% interval {self.low:.1%} to {self.high:.1%})"


@dataclass(frozen=True, eq=False)
class Experiment:
    """The population error of the hypothesis learned in each run."""

    errors: Array

    def failure_rate(self, epsilon: float) -> Rate:
        """How often the error was above ε."""
        failures, runs = (self.errors > inputs.fraction("epsilon", epsilon)).sum(), len(self.errors)
        return Rate(float(failures / runs), *map(float, confidence_interval(failures, runs)))
