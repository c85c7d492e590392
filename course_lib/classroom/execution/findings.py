"""What a run of a notebook found, and which of its looks at an answer count."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from course_lib.classroom.execution.worker import Occasion
from course_lib.homework.exercise import Code
from course_lib.homework.judges.form import Check
from course_lib.homework.judges.verdict import Verdict, not_yet

MOST_ERRORS = 50  # shown
STOPPED = "stopped"
# Faults that the student's own machine may not have had.
CIRCUMSTANCES = {
    STOPPED,
    *("SyntaxError", "ModuleNotFoundError", "FileNotFoundError", "PermissionError"),
}
CUT_SHORT = {STOPPED, "Halt", "NotImplementedError"}
ON_NEW_INPUTS = "This passes your own check, but not on other inputs of the same kind.\n"


class Look(NamedTuple):
    occasion: Occasion
    step: str  # that of the probe. Looks at an unchanged answer share one


class Fault(NamedTuple):
    kind: str  # the class of the exception, or STOPPED
    text: str


class Judgement(NamedTuple):
    verdict: Verdict
    changed: bool = False  # it was right, but the name also held a wrong answer
    passed_practice: bool = False  # it is wrong only on inputs that the student never saw


@dataclass
class Findings:
    looks: dict[str, list[Look]] = field(default_factory=lambda: defaultdict(list))  # by exercise
    outcomes: dict[str, Any] = field(default_factory=dict)  # by step, and then by seed
    faults: dict[str, Fault] = field(default_factory=dict)  # by step

    @property
    def stopped(self) -> set[str]:
        return {step for step, fault in self.faults.items() if fault.kind == STOPPED}

    def judgement(self, check: Check, seeds: Sequence[int], *, unseen: bool = False) -> Judgement:
        """An answer counts as each check saw it, as it was last defined, and as it ended.

        If the student's checks left its value `unseen`, only the last of them counts, since
        otherwise a loop could try every number.
        """
        judged = cache(lambda step: self._judged(check, step, seeds))
        tried = [
            look
            for look in self.looks[check.name]
            if judged(look.step).verdict.status != "Not attempted"
        ]
        last = {look.occasion: look for look in tried}
        if unseen:
            last.pop("score", None)
        counted = [*last.values(), *(x for x in tried if x.occasion == "check" and not unseen)]
        if not counted:
            return judged(self.looks[check.name][-1].step if self.looks[check.name] else "")
        judgements = [judged(look.step) for look in counted]
        for judgement in judgements:
            if judgement.verdict.is_accepted:
                return judgement._replace(changed=any(j != judgement for j in judgements))
        deliberate = [look for look in tried if look.occasion in ("check", "definition")]
        as_checked = deliberate and deliberate[-1].occasion == "check"
        return judged((deliberate if as_checked else tried)[-1].step)

    def _judged(self, check: Check, step: str, seeds: Sequence[int]) -> Judgement:
        """Correct if that is so for every seed. The first is that of the student's own checks."""
        if step not in self.outcomes:
            cause = self.faults[step].text if step in self.faults else "could not be checked."
            return Judgement(not_yet("", f"Your code {cause}"))
        (practice, seed), *hidden = zip(self.outcomes[step], seeds, strict=True)
        verdict = check.judge(practice, seed)
        if not (verdict.is_accepted and isinstance(check, Code)):
            return Judgement(verdict)
        for outcomes, seed in hidden:
            _, message, diagnosis = found = check.on_new_inputs.judge(outcomes, seed)
            if not found.is_accepted:
                verdict = Verdict("Not yet", ON_NEW_INPUTS + message, diagnosis)
                return Judgement(verdict, passed_practice=True)
        return Judgement(verdict)

    def was_cut_short(self, name: str) -> bool:
        """Whether the answer, as the notebook left it, was halted or reached a starter's line."""
        return any(self._errors(look.step) & CUT_SHORT for look in self.looks[name][-1:])

    def met_circumstance(self, lost: Collection[str]) -> bool:
        """Whether a cell did, or the last look at one of the answers that `lost` their points."""
        cells = [step for step in self.faults if step[:1].isdecimal()]
        probes = [look.step for name in lost for look in self.looks[name][-1:]]
        return bool(lost) and any(self._errors(step) & CIRCUMSTANCES for step in cells + probes)

    def _errors(self, step: str) -> set[str | None]:
        kinds = {outcomes[-1].get("error") for outcomes in self.outcomes.get(step, ())}
        return kinds | ({self.faults[step].kind} if step in self.faults else set())

    def faults_by_cell(self) -> list[tuple[int, str]]:
        cells = ((step.partition(".")[0], fault.text) for step, fault in self.faults.items())
        return list(dict.fromkeys((int(cell), text) for cell, text in cells if cell.isdecimal()))

    def cell_errors(self) -> list[str]:
        return [f"Code cell {cell} {text}" for cell, text in self.faults_by_cell()[:MOST_ERRORS]]
