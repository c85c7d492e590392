"""When to stop. A rule loops over a run of SGD, and returns when it has seen enough.

Any function of that shape will do as `stopping.fit(X, y, rule=...)`:

>>> def three_in_a_row(run):
...     for _ in run:
...         if run.updates >= 2 and min(run.margins[-3:]) >= 1:
...             return
>>> from course_lib.stopping import fit
>>> fit([[-1], [1]], [0, 1], "hinge", rule=three_in_a_row, relative_step=0.25)
Model(stopped by three_in_a_row after 6 updates)
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from course_lib import inputs
from course_lib.stopping.run import LiveRun

__all__ = [
    "Rule",
    "Watch",
    "epochs",
    "fresh_margin",
    "last_gain",
    "margin",
    "overtime",
    "plateau",
    "small_validation",
]

Watch = Callable[[LiveRun], object]  #: A function that loops over a run, and returns to stop it.

LONG_RELATIVE_STEP = 2.0  # this and the plateau rule's defaults are chosen in lesson 13


@dataclass(frozen=True)
class Rule:
    """A function that watches a run, and the kind of SGD that it was made for."""

    name: str
    watch: Watch
    relative_step: float = 0.1
    averaged: bool = False  # return the mean of the iterates, with weight t on the t-th
    intercept: bool = False  # learn where the boundary lies, as well as its direction

    def __post_init__(self) -> None:
        if not callable(self.watch):
            raise ValueError(
                f"Rule(name, watch) needs a function of the run as watch, but got {self.watch!r}."
            )


def margin() -> Rule:
    """The poster's T₀: stop at the first sample whose margin is at least 1."""
    return Rule("the margin test", watch_margins)


def watch_margins(run: LiveRun) -> None:
    """The margin test as a part of a longer rule. For the test alone, `fit` runs `margin_steps`."""
    for draw in run:
        if draw.margin >= 1:
            return


def fresh_margin() -> Rule:
    """The poster's T: the same test on a second sample, which is not learned from."""

    def watch(run: LiveRun) -> None:
        for _ in run:
            if run.score(run.skip()) >= 1:
                return

    return Rule("the fresh-sample test", watch)


def overtime(factor: float = 1.5) -> Rule:
    """The poster's 1.5k: if the margin test fires after k updates, go on to `factor` · k."""
    factor = inputs.number("factor", factor)
    if factor < 1:
        raise ValueError(f"factor must be at least 1, but is {factor:g}.")

    def watch(run: LiveRun) -> None:
        watch_margins(run)
        _continue_to(factor * run.updates, run)

    return Rule(f"the {factor:g}k test", watch)


def small_validation(size: int) -> Rule:
    """Score `size` held-out samples every 2 · `size` updates; stop when the score does not rise."""
    size = inputs.count("size", size, least=1)

    def watch(run: LiveRun) -> None:
        held_out, best = run.set_aside(size), -1
        for _ in run:
            if run.updates and run.updates % (2 * size) == 0:
                right = int(np.sum(run.score(held_out) > 0))
                if right <= best:
                    return
                best = right

    return Rule(f"a validation set of {size}", watch)


def epochs(count: float = 1) -> Rule:
    """No test at all: the plateau rule's averaged SGD, for a fixed number of passes."""
    count = min(inputs.positive("count", count), 1e9)  # max_updates ends the run long before

    def watch(run: LiveRun) -> None:
        _continue_to(run.updates_in(count), run)

    return Rule("the epoch count", watch, LONG_RELATIVE_STEP, averaged=True, intercept=True)


def plateau(tolerance: float = 0.015, caution: float = 2, first_check: int = 1000) -> Rule:
    """The course's own rule: stop once doubling the work has clearly gained under `tolerance`.

    A margin is computed before its sample is learned from, so in the first epoch its sign is a
    free held-out prediction (progressive validation: Blum, Kalai and Langford, 1999). Look at
    them after `first_check` updates, and whenever that count has doubled.

    A rare class's rows repeat within the epoch, and a repeated row's margin is not held out.
    The rule then watches a balanced error rate that is too low, and uses only its fall.
    """
    tolerance = inputs.non_negative("tolerance", tolerance)
    if tolerance >= 0.5:
        raise ValueError(f"tolerance must be below 0.5, but is {tolerance:g}. One point is 0.01.")
    caution = inputs.non_negative("caution", caution)
    first_check = inputs.count("first_check", first_check, least=4)

    def watch(run: LiveRun) -> None:
        check = first_check
        for _ in run.first_epoch():
            if run.updates == check:
                gain, standard_error = last_gain(run.margins[:check])
                if gain + caution * standard_error <= tolerance:
                    return
                check *= 2

    return Rule("the plateau rule", watch, LONG_RELATIVE_STEP, averaged=True, intercept=True)


def last_gain(margins: ArrayLike) -> tuple[float, float]:
    """The error rate of the second quarter less that of the last half, and its standard error.

    >>> last_gain([0, 0, -1, -1, 2, 2, 2, 2])
    (1.0, 0.0)
    """
    wrong = inputs.vector("margins", margins) <= 0
    t = inputs.count("the number of margins", len(wrong), least=4)
    older, newer = wrong[t // 4 : t // 2], wrong[t // 2 :]
    variance = older.var() / len(older) + newer.var() / len(newer)
    return float(older.mean() - newer.mean()), float(np.sqrt(variance))


def _continue_to(updates: float, run: LiveRun) -> None:
    if run.updates < updates:
        for _ in run:
            if run.updates >= updates:
                return


NAMED = {
    "margin": margin(),
    "fresh": fresh_margin(),
    "1.5k": overtime(1.5),
    "validation-8": small_validation(8),
    "validation-32": small_validation(32),
    "validation-128": small_validation(128),
    "epoch": epochs(1),
    "plateau": plateau(),
}


def chosen(rule: str | Rule | Watch) -> Rule:
    """The rule that a name or a bare function stands for."""
    if isinstance(rule, Rule):
        return rule
    if callable(rule):
        name = getattr(rule, "__name__", "your rule")
        if globals().get(name) is rule:
            raise ValueError(f"rules.{name} makes a rule: call it, as in rule=rules.{name}(...).")
        return Rule(name, rule)
    return inputs.one_of("rule", rule, NAMED)
