"""A sheet as a student uses it in the notebook."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from course_lib import inputs
from course_lib.display.colors import GREY
from course_lib.homework import kernel, names, written
from course_lib.homework.catalogue import SheetName, exercises_of
from course_lib.homework.cell_history import CellHistory
from course_lib.homework.judges.form import Check, forms, without_numbers
from course_lib.homework.judges.number import holds_number
from course_lib.homework.judges.verdict import COLORS, Feedback, Verdict
from course_lib.homework.probes.watch import Namespace
from course_lib.homework.tally import tally

PRACTICE_SEED = 0


class Sheet:
    """The checks of one sheet. Answers are looked up by name in `namespace`.

    `course assign` adds the other arguments. With a `variant`, only the form of a number is
    checked. With `private`, which gives the kind of each answer, that goes for functions too.

    >>> Sheet("01", {"slope": 8}).check("slope")
    Not yet. You answered 8. Check the sign: the slope along v is ⟨∇L, v⟩, with no minus.
    """

    def __init__(
        self,
        number: SheetName,
        namespace: Namespace,
        *,
        student: str = "",
        variant: str = "",
        private: Mapping[str, str] | None = None,
    ) -> None:
        self.namespace, self.student = namespace, student
        self.exercises: Mapping[str, Check]
        if private:
            self.exercises = forms(private)
        else:
            exercises = exercises_of(number)
            self.exercises = without_numbers(exercises) if variant else exercises
        # By exercise, the verdict of each cell whose latest check accepted the answer.
        self._accepted: dict[str, dict[object, Verdict]] = defaultdict(dict)
        self._identity: tuple[SheetName, str] = (number, variant)
        earlier = namespace.get("sheet")
        if isinstance(earlier, Sheet) and earlier._identity == self._identity:
            self._accepted = earlier._accepted  # the first cell has been run again
        self._cells = CellHistory.of(namespace)

    def verdict(self, name: str, seed: int = PRACTICE_SEED, *, echo: bool = False) -> Verdict:
        exercise = inputs.one_of("The exercise", name, self.exercises)
        with kernel.brief_output(self.namespace, show=echo):
            outcomes = exercise.probe(self.namespace, seed)
        verdict = exercise.judge(outcomes, seed)
        verdict = self._cells.unfinished(name, verdict) or verdict
        if verdict.status == "Not attempted":
            return names.misspelt(name, self._cells.sources, self.exercises) or verdict
        return verdict

    def check(self, name: str) -> Feedback:
        """Correct, not attempted, or what is wrong."""
        verdict, cell = self.verdict(name, echo=True), kernel.running_cell(self.namespace)
        if verdict.is_accepted:
            self._accepted[name][cell] = verdict
        elif cell:
            self._accepted[name].pop(cell, None)
        points = self.exercises[name].points
        earned = f"{points} point{'s' * (points > 1)}."
        return Feedback(f"{verdict.status}.", verdict.message or earned, COLORS[verdict.status])

    def answered(self, name: str) -> bool:
        """Whether `name` holds one finite number, right or wrong."""
        return holds_number(self.namespace, name)

    def show(self, figure: Callable[..., object], name: str, *others: str) -> object:
        """`figure`, driven by the student's own answers to these names, once they are correct."""
        for needed in (name, *others):
            if not self.verdict(needed).is_accepted:
                advice = f"Run this cell again once {needed} is correct."
                if self._accepted[needed]:
                    advice = (
                        f"{needed} has changed since its check. If another cell reuses its name, "
                        "choose a new name there. Then run your answer and this cell again."
                    )
                return Feedback("Waiting.", advice, GREY)
        return figure(*(self.namespace[needed] for needed in (name, *others)))

    def experiment(
        self, function: Callable[..., object], *arguments: Any, **options: Any
    ) -> object:
        """Call a slow function that no check depends on. Grading passes over it."""
        return function(*arguments, **options)

    def score(self) -> Feedback:
        """The points, what is still missing, and how to hand in."""
        verdicts, changed = {name: self.verdict(name) for name in self.exercises}, []
        for name, accepted in self._accepted.items():
            if accepted and not verdicts[name].is_accepted:
                verdicts[name] = next(iter(accepted.values()))
                changed.append(name)
        blank = written.blank_in(kernel.notebook_file(self.namespace))
        modules = names.own_modules(self._cells.sources, Path.cwd())
        return tally(self.exercises, verdicts, blank, modules, changed)
