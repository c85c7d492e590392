"""Find work on an exercise that a notebook shows, and that running it did not bring out."""

import ast
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from course_lib.classroom.execution.definitions import defined_by, is_starter, statements
from course_lib.classroom.outline import HEADING
from course_lib.classroom.submission import Submission
from course_lib.homework.judges.verdict import Verdict, not_yet
from course_lib.homework.names import definition, misspelt

NOT_RUN = "Your answer is in a comment or a text cell, so it was not run. It needs a code cell."
CODE = re.compile(r"\breturn |\w\s*=\s*(?!\.\.\.)\S")
# The start of a comment that fills its line, or that holds only a number after a starter's dots.
COMMENT = re.compile(r"^[ \t]*#+|(?<== )\.\.\. *#+(?= *[-+.]?\d[\d./e-]* *$)", re.MULTILINE)


@dataclass(frozen=True)
class Attempts:
    work: Submission
    blank: Submission  # the sheet as it was handed out, with no cells if that is not known
    starters: Collection[str]
    answers: Collection[str]  # the names of all the exercises
    errors: Mapping[int, str]  # by code cell, counted from 1

    def unfinished(self, name: str, verdict: Verdict) -> Verdict | None:
        """What to say in place of `verdict`, if an attempt at `name` did not run to its end."""
        if verdict.is_accepted:
            return None
        places = [n for n, source in enumerate(self.work.code, 1) if self._defines(source, name)]
        if verdict.status == "Not attempted":
            places = places or list(self._added_under_heading(name))
        if places and places[-1] in self.errors:
            cause = f"Your attempt did not finish: code cell {places[-1]} {self.errors[places[-1]]}"
            earlier = f"\n{verdict.message}" if verdict.status == "Not yet" else ""
            return Verdict("Not yet", cause + earlier, "The cell did not run to its end.")
        if verdict.status == "Not yet":
            return None
        if slip := misspelt(name, self.work.code, self.answers):
            return slip
        if places:
            evidence = f"Code cell {places[-1]} holds an attempt, but it gave no new answer. "
            return not_yet(evidence, verdict.message)
        return not_yet("", NOT_RUN) if self._is_in_text(name) else None

    def _defines(self, source: str, name: str) -> bool:
        if name not in source:
            return False
        if (parsed := statements(source)) is None:
            return bool(definition(name).search(source))
        nodes = (node for statement in parsed for node in _outside_functions(statement))
        return any(name in defined_by(n) and not is_starter(n, self.starters) for n in nodes)

    def _added_under_heading(self, name: str) -> Iterator[int]:
        """Code cells with new lines, between the exercise's heading and its check."""
        place, added = 0, list[int]()
        for kind, source in self.work.cells if self.blank.cells else ():
            place += kind == "code"
            if kind != "code":
                added = [] if HEADING.search(source) else added
                continue
            if any(self._is_new(line.partition("#")[0]) for line in source.splitlines()):
                added.append(place)
            if re.search(rf"""\.check\(["']{name}["']""", source):
                yield from added
                return

    def _is_in_text(self, name: str) -> bool:
        """Whether a cell would define it, with code of the student's, if all its lines ran."""
        for _, source in self.work.cells:
            typed = source.splitlines()
            bare = [COMMENT.sub("", line) for line in typed]
            own = (
                b for t, b in zip(typed, bare, strict=True) if self._is_new(t) and self._is_new(b)
            )
            if any(map(definition(name).match, bare)) and any(map(CODE.search, own)):
                return True
        return False

    def _is_new(self, line: str) -> bool:
        return "".join(line.split()) not in self._given_lines

    @cached_property
    def _given_lines(self) -> set[str]:
        lines = [line for _, source in self.blank.cells for line in source.splitlines()]
        code = [line.partition("#")[0] for line in lines]
        return {"".join(line.split()) for line in ["", *lines, *code]}


def _outside_functions(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    if not isinstance(node, ast.FunctionDef | ast.ClassDef):
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, ast.expr):
                yield from _outside_functions(child)
