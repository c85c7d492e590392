"""SGD on a real data set: estimate the centre and the scale, fold, and run until a rule fires."""

from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from course_lib import inputs, progress
from course_lib.inputs import Array, Seed
from course_lib.stopping import rules
from course_lib.stopping._geometry import within
from course_lib.stopping._stream import Stream
from course_lib.stopping.algorithm import PULLS, LossName, margin_steps
from course_lib.stopping.run import MOST_UPDATES, LiveRun, Status

TIE_BREAK = 1 + 1e-9  # tidy data can give a margin of exactly 1, which rounding must not decide


@dataclass(frozen=True, eq=False)
class Model:
    """A linear classifier: the second of `classes` where (x − centre)ᵀθ > 0, or else the first."""

    theta: Array
    centre: Array
    classes: NDArray[Any]
    column_names: tuple[Any, ...]
    status: Status  # "stopped" only if the rule fired
    updates: int
    preliminary: int  # samples spent on the centre and the step size
    step_size: float  # α, for the columns as `fit` rescaled them
    margins: Array  # of each sample when it was drawn: one more than there were updates
    scored: int = 0  # further margins that the rule computed: its validation work
    rule: str = rules.margin().name
    limits: Array | None = None  # x is clipped to these two rows, if X held a code such as −999

    @property
    def cost(self) -> int:
        """Draws, repeats included: to set up, to learn and to validate. Divide by n for epochs."""
        return self.preliminary + self.updates + self.scored

    def scores(self, X: ArrayLike) -> Array:
        """(x − centre)ᵀθ for each row x of X."""
        X = inputs.new_table(X, len(self.theta), self.column_names)
        return (within(self.limits, X) - self.centre) @ self.theta

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """A label for each row of X, as the training labels were written."""
        return self.classes.take(self.scores(X) > 0)

    def __repr__(self) -> str:
        if self.status == "stopped":
            return f"Model(stopped by {self.rule} after {self.updates:,} updates)"
        return f"Model({self.status}: {self.rule} had not fired after {self.updates:,})"


def fit(
    X: ArrayLike,
    y: ArrayLike,
    loss: LossName = "logistic",
    *,
    rule: str | rules.Rule | rules.Watch = "margin",
    relative_step: float | None = None,
    preliminary: int = 100,
    max_updates: int | None = None,
    bare: bool = False,
    seed: Seed = 0,
) -> Model:
    """Train by SGD until `rule` fires, or `max_updates` is reached.

    The first `preliminary` samples give the centre, a unit for each column, and the step size
    α = `relative_step` / spread. So no column's unit or origin alters a prediction. Up to 100
    columns are whitened, outlying rows are shortened, and a class with under a third of the rows
    is drawn as often as the other.
    `bare=True` does none of this but the centre and α: it is the protocol of lesson 10.

    Each rule brings its own `relative_step`, which is 0.1 for the margin test. `max_updates` is
    by default 100,000, or the epochs that the rule asks for if they take more.

    >>> model = fit([[0, 1], [1, 0], [5, 4], [4, 5]], ["low", "low", "high", "high"])
    >>> model.status, model.predict([[9, 9]]).tolist()
    ('stopped', ['high'])
    """
    X, names = inputs.table(X), inputs.column_names(X)
    classes, signs = inputs.two_classes(y, len(X))
    pull, rule = inputs.one_of("loss", loss, PULLS), rules.chosen(rule)
    relative_step = rule.relative_step if relative_step is None else relative_step
    relative_step = inputs.positive("relative_step", relative_step)
    preliminary = inputs.count("preliminary", preliminary, least=2)
    if max_updates is not None:
        max_updates = inputs.count("max_updates", max_updates, most=MOST_UPDATES)
    rng = inputs.generator(seed)

    with np.errstate(all="ignore"), progress.Bar("SGD", None, "samples") as bar:
        stream = Stream(
            X, signs, preliminary, rng, bare=bare, intercept=rule.intercept, report=bar.update
        )
        step_size = TIE_BREAK * relative_step / stream.geometry.spread
        # The columns are rescaled through the step, so ξ and θ stay in the units of X.
        alpha = step_size if bare else stream.in_table_units(step_size)
        run = LiveRun(stream, alpha, pull, max_updates, rule.averaged)
        if rule.watch is rules.watch_margins:  # the default: Algorithm 1 stops by itself
            for draw in margin_steps(islice(stream, run.max_updates + 1), run.theta, alpha, pull):
                run.record(draw)
            run.status = "stopped" if draw.margin >= 1 else "out of updates"
        else:
            rule.watch(run)
        theta, centre = stream.boundary(run.solution())
    if not run.margins:
        raise ValueError("The rule drew no sample. It must loop, as in `for draw in run: ...`.")
    return Model(
        theta=theta,
        centre=centre,
        classes=classes,
        column_names=names,
        status=run.status,
        updates=run.updates,
        preliminary=len(stream.order.preliminary),
        step_size=step_size,
        margins=np.array(run.margins),
        scored=run.scored,
        rule=rule.name,
        limits=stream.geometry.limits,
    )
