"""What grading writes: the table, the feedback, the written answers and the summary."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median

from course_lib.classroom.authoring.master import Master
from course_lib.classroom.grading import pages, typeset
from course_lib.classroom.grading.ledger import Ledger
from course_lib.classroom.grading.marking import GRADED, Result
from course_lib.classroom.grading.pages import element
from course_lib.classroom.grading.standing import Row, absent
from course_lib.classroom.outline import HEADING, Section, has_tag, sections
from course_lib.display.notice import notice
from course_lib.homework.exercise import Number
from course_lib.homework.judges.compare import written
from course_lib.homework.judges.verdict import COLORS

BEFORE = ["file", "student", "status", "score", "max_score"]
AFTER = ["student_id", "assigned_to", "variant", "notes", "feedback"]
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
            score = row.score if row.status == GRADED else ""
            notes = " ".join([*row.notes, *self._result(row).errors[:3]])
            return [
                *(row.entry.file, row.student, row.status, score, self.max_score),
                *(row.points.get(name, "") for name in names),
                *(row.entry.account.number, row.assigned_to, row.variant, notes, row.page),
            ]

        columns = [f"{name}_points" if name in BEFORE + AFTER else name for name in names]
        return pages.spreadsheet([[*BEFORE, *columns, *AFTER], *map(cells, self.rows)])

    def _write_pages(self, folder: Path) -> None:
        title, parts = f"Sheet {self.master.name}", sections(self.master.notebook)
        for row in self.rows:
            pages.write_page(
                folder / row.page, f"{title}: {row.student}", self._feedback(row, parts)
            )
        current = [row.page for row in self.rows]
        for page in {*self.ledger.pages} - {*current}:  # its row now has a page of another name
            with suppress(FileNotFoundError):
                (folder / page).unlink()
        self.ledger.pages = current
        self.ledger.save()
        answers = self._written(parts, folder)
        pages.write_page(folder / "written.html", f"{title}: written answers", answers)
        pages.write_page(folder / "summary.html", f"{title}: the class", self._summary(parts))

    def _feedback(self, row: Row, parts: Sequence[Section]) -> Iterator[str]:
        result, points = self._result(row), row.points
        yield element("p", f"File: {row.entry.file}")
        if row.status != GRADED:
            yield notice("No score.", f"Its status is “{row.status}”.", COLORS["Not yet"])
            return
        yield element("h2", f"{row.score} of {self.max_score} checked points")
        exercises = self.master.variant(result.variant)
        for part in parts:
            yield element("h3", f"{part.number}. {part.title}")
            if part.written:
                yield element("p", f"Marked by a person, out of {part.points}. Your answer:")
                yield element("pre", result.written.get(str(part.number)) or "(None was found.)")
            for name in filter(points.__contains__, dict.fromkeys(part.checks)):
                status, message, _ = result.verdicts[name]
                exercise = exercises[name]
                if isinstance(exercise, Number) and status != "Correct":
                    message += f"\nThe answer for your numbers is {written(exercise.right)}."
                heading = f"{status}: {points[name]} of {exercise.points}."
                yield notice(heading, message, COLORS[status])
        if result.errors:
            yield element("h2", "Errors when the notebook was run")
            yield element("pre", "\n".join(result.errors))

    def _written(self, parts: Sequence[Section], folder: Path) -> Iterator[str]:
        questions = [part for part in parts if part.written]
        yield typeset.scripts(folder) if questions else element("p", "This sheet asks for none.")
        for part in questions:
            yield element("h2", f"{part.number}. {part.title} ({part.points} points)")
            statement = HEADING.split(part.cells[0].source)[-1].partition("<details>")[0]
            guide = [cell.source for cell in part.cells if has_tag(cell, "solution")]
            yield "<details><summary>The question, its solution and the marking guide</summary>"
            yield element("blockquote", "\n\n".join([statement.strip(), *guide])) + "</details>"
            silent = []
            for row in filter(lambda row: row.counts, self.rows):
                if answer := self._result(row).written.get(str(part.number)):
                    yield element("h3", row.student) + element("small", row.entry.file)
                    if row.status != GRADED:
                        yield element("p", f"Its status is “{row.status}”.")
                    yield typeset.passage(answer)
                else:
                    silent.append([row.student, row.entry.file, row.status])
            if silent:
                yield element("h3", "No answer was found from")
                yield pages.table(["Student", "File", "Status"], silent)

    def _summary(self, parts: Sequence[Section]) -> Iterator[str]:
        counted = [row for row in self.rows if row.counts]
        scored = [row for row in counted if row.status == GRADED]
        scores = [row.score for row in scored]
        attention = [
            [row.student, row.entry.file, row.status, " ".join(row.notes)]
            for row in counted
            if row.status != GRADED or row.notes
        ]
        outcomes: Counter[tuple[str, str]] = Counter()
        mistakes: Counter[tuple[str, str]] = Counter()
        for row in scored:
            for name, (status, _, diagnosis) in self._result(row).verdicts.items():
                outcomes[name, status] += 1
                if status == "Not yet" and name in row.points:
                    mistakes[name, diagnosis[:300] or "No mistake that the check knows."] += 1

        yield element("p", f"{len(scores)} of {len(counted)} students have a score.")
        if scores:
            averages = f"The mean is {mean(scores):.1f} and the median {median(scores):g}"
            yield element("p", f"{averages}, of {self.max_score} checked points.")
        yield '<p><a href="written.html">The written answers</a> are gathered by question.</p>'
        titles = {name: f"{part.number}. {part.title}" for part in parts for name in part.checks}
        statuses = ["Correct", "Not yet", "Not attempted"]
        missing = [[student] for student in absent(self.rows, self.ledger.issued)]
        tables: dict[str, tuple[list[str], Sequence[Sequence[object]]]] = {
            "The commonest mistakes": (
                ["Students", "Exercise", "Mistake"],
                [(n, titles[k], text) for (k, text), n in mistakes.most_common(MISTAKES_SHOWN)],
            ),
            "By exercise": (
                ["Exercise", *statuses],
                [[titles[k], *(outcomes[k, s] for s in statuses)] for k in self.master.exercises],
            ),
            "To look into": (["Student", "File", "Status", "Note"], attention),
            "Assigned, but not found among the submissions": (["Student"], missing),
            "Other files, not read": (["File"], [[name] for name in self.passed_over]),
        }
        for title, (heading, rows) in tables.items():
            if rows:
                yield element("h2", title) + pages.table(heading, rows)
