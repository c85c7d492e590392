"""Make a ledger from format 1, which saved results without saying whose they were."""

import csv
import json
import re
import shutil
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from hashlib import sha256
from html import escape
from pathlib import Path
from typing import cast

from course_lib.classroom.execution.assessment import CIRCUMSTANCE
from course_lib.classroom.execution.status import GRADED, Kind, Status
from course_lib.classroom.grading.layout import accounts_of
from course_lib.classroom.grading.ledger import Entry, Ledger
from course_lib.classroom.grading.marking import Result
from course_lib.homework.judges.verdict import Verdict

ANSWER = re.compile(r"<small>([^<]*)</small>\n<blockquote>([^<]*)</blockquote>")
APOSTROPHE = re.compile(r"(^|;)'(?=[\s\"]*[=+\-@＝＋－＠])")  # put before what looks like a formula
BEFORE_POINTS, AFTER_POINTS = 5, 5  # columns


def migrated(saved: Path, table: Path) -> Ledger | None:
    """Nothing that is there is changed. Each row gets the saved result that its pages show."""
    if not (saved / "table").exists():
        return None
    digest, sheet, source, _ = json.loads((saved / "table").read_bytes())
    ledger, report = Ledger(saved, sheet, tables=[digest]), saved.parent
    ledger.guard_table(table)
    if not table.exists():  # its rows cannot be carried over, so its pages are kept instead
        if (report / "written.html").exists() and not (report / "written_earlier.html").exists():
            shutil.copyfile(report / "written.html", report / "written_earlier.html")
        return ledger

    with table.open(encoding="utf-8", newline="") as file:
        heading, *cells = ([APOSTROPHE.sub(r"\1", x) for x in row] for row in csv.reader(file))
    rows = [dict(zip(heading, row, strict=True)) for row in cells]
    names = {column: _exercise(column, heading) for column in heading[BEFORE_POINTS:-AFTER_POINTS]}
    results, answers = defaultdict(list), defaultdict(set)
    for path in sorted(saved.glob(f"{'?' * 64}.json")):
        result = Result.of(
            json.loads(path.read_bytes()) | {"status": GRADED}
        )  # the table has its own
        results[result.variant].append(result)
    for name, answer in ANSWER.findall(_text(report / "written.html")):
        answers[name].add(answer)

    accounts = accounts_of([row["file"] for row in rows], {})
    for row in rows:
        shown = _text(report / row["feedback"]), answers[escape(row["file"])]
        content = _result_of(row, names, results[row["variant"]], *shown)
        name = f"migrated_{sha256(content.as_json()).hexdigest()}"
        ledger.store(name, content)
        upload, times = row["file"], [(saved / "table").stat().st_mtime_ns]
        ledger.entries.append(Entry(upload, accounts[upload], "", name, source, times=times))
        ledger.pages.append(row["feedback"])
    return ledger


def _result_of(
    row: Mapping[str, str],
    names: Mapping[str, str],
    candidates: Sequence[Result],
    feedback: str,
    answers: set[str],
) -> Result:
    kind, _, cause = row["status"].partition(": ")
    status = Status(cast(Kind, kind), cause)
    right = {name: row[column] != "0" for column, name in names.items() if status == GRADED}

    def fits(result: Result) -> bool:
        if {escape(text) for text in result.written.values() if text} != answers:
            return False
        texts = [*(f"{v.status}: " for v in result.verdicts.values()), *result.errors]
        texts += [verdict.message for verdict in result.verdicts.values()]
        correct = {name: v.status == "Correct" for name, v in result.verdicts.items()}
        return not right or (correct == right and all(escape(x) in feedback for x in texts))

    bare = {name: Verdict("Correct" if yes else "Not yet") for name, yes in right.items()}
    found = max(filter(fits, candidates), key=lambda x: len(x.errors), default=None)
    result = found or Result(status, variant=row["variant"], verdicts=bare)
    return replace(
        result,
        status=status,
        student=row["assigned_to"],
        verdicts=result.verdicts if right else {},
        notes=[CIRCUMSTANCE] * ("A limit, a syntax error or" in row["notes"]),
    )


def _exercise(column: str, heading: Sequence[str]) -> str:
    """An exercise that was named like another column had `_points` added."""
    return name if (name := column.removesuffix("_points")) in heading else column


def _text(page: Path) -> str:
    return page.read_text("utf-8") if page.exists() else ""
