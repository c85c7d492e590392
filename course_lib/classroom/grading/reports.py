"""What grading writes: the table, the feedback, the written answers and the summary."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import mean, median

from course_lib.classroom.authoring.master import Master
from course_lib.classroom.grading import typeset
from course_lib.classroom.grading.ledger import Ledger
from course_lib.classroom.grading.marking import Result
from course_lib.classroom.grading.pages import write_page
from course_lib.classroom.grading.spreadsheet import as_csv
from course_lib.classroom.grading.standing import Row, absent
from course_lib.classroom.outline import Section, sections
from course_lib.homework.exercise import Number
from course_lib.homework.judges.compare import written
from course_lib.homework.judges.verdict import COLORS

BEFORE = ["file", "student", "status", "score", "max_score"]
AFTER = ["student_id", "assigned_to", "variant", "notes", "feedback"]
STATUSES = ["Correct", "Not yet", "Not attempted"]
MISTAKES_SHOWN = 20


@dataclass(frozen=True)
class Report:
    master: Master
    ledger: Ledger
    rows: Sequence[Row]
    passed_over: Sequence[str]

    @property
    def max_score(self) -> int:
        return sum(exercise.points for exercise in self.master.exercises.values())

    def write(self, table: Path, folder: Path) -> None:
        self.ledger.write_table(table, self._table())
        self._write_pages(folder)

    def _result(self, row: Row) -> Result:
        return self.ledger.result(row.entry.result)

    def _table(self) -> bytes:
        names = list(self.master.exercises)

        def cells(row: Row) -> list[object]:
            score = row.score if row.has_score else ""
            notes = " ".join([*row.notes, *self._result(row).errors[:3]])
            return [
                *(row.entry.file, row.student, str(row.status), score, self.max_score),
                *(row.points.get(name, "") for name in names),
                *(row.entry.account.number, row.assigned_to, row.variant, notes, row.page),
            ]

        columns = [f"{name}_points" if name in BEFORE + AFTER else name for name in names]
        return as_csv([[*BEFORE, *columns, *AFTER], *map(cells, self.rows)])

    def _write_pages(self, folder: Path) -> None:
        parts = sections(self.master.notebook)
        write = partial(write_page, sheet=self.master.name, max_score=self.max_score)
        for row in self.rows:
            write(folder / row.page, "feedback.html", parts=parts, **self._feedback(row))
        current = [row.page for row in self.rows]
        for page in {*self.ledger.pages} - {*current}:  # its row now has a page of another name
            (folder / page).unlink(missing_ok=True)
        self.ledger.pages = current
        self.ledger.save()
        questions = [part for part in parts if part.written]
        scripts = typeset.scripts(folder) if questions else []
        asked = {"questions": questions, "scripts": scripts, "answers": self._answers}
        write(folder / "written.html", "written.html", **asked)
        write(folder / "summary.html", "summary.html", **self._summary(parts))

    def _feedback(self, row: Row) -> dict[str, object]:
        result, exercises = self._result(row), self.master.variant(row.variant)
        numbers = {k: written(x.right) for k, x in exercises.items() if isinstance(x, Number)}
        return {
            "row": row,
            "result": result,
            "exercises": exercises,
            "numbers": numbers,
            "colors": COLORS,
        }

    def _answers(self, question: Section) -> Iterator[tuple[Row, str]]:
        for row in self.rows:
            if row.counts:
                yield row, self._result(row).written.get(str(question.number), "")

    def _summary(self, parts: Sequence[Section]) -> dict[str, object]:
        counted = [row for row in self.rows if row.counts]
        scored = [row for row in counted if row.has_score]
        outcomes: Counter[tuple[str, str]] = Counter()
        mistakes: Counter[tuple[str, str]] = Counter()
        for row in scored:
            for name, (status, _, diagnosis) in self._result(row).verdicts.items():
                outcomes[name, status] += 1
                if status == "Not yet" and name in row.points:
                    mistakes[name, diagnosis[:300] or "No mistake that the check knows."] += 1
        titles = {name: f"{part.number}. {part.title}" for part in parts for name in part.checks}
        commonest = mistakes.most_common(MISTAKES_SHOWN)
        return {
            "students": len(counted),
            "scores": [row.score for row in scored],
            "mean": mean,
            "median": median,
            "mistakes": [(count, titles[name], text) for (name, text), count in commonest],
            "statuses": STATUSES,
            "outcomes": [
                [titles[name], *(outcomes[name, status] for status in STATUSES)]
                for name in self.master.exercises
            ],
            "attention": [
                [row.student, row.entry.file, row.status, " ".join(row.notes)]
                for row in counted
                if row.notes or not row.has_score
            ],
            "missing": absent(self.rows, self.ledger.issued),
            "unread": self.passed_over,
        }
