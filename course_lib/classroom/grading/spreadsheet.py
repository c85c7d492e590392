"""CSV in which everything that a student wrote stays text."""

import csv
import re
from collections.abc import Iterable, Sequence
from io import StringIO


def as_csv(rows: Iterable[Sequence[object]]) -> bytes:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    text = StringIO()
    csv.writer(text).writerows([_inert(cell) for cell in row] for row in rows)
    return text.getvalue().encode(errors="replace")


def _inert(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    # Where semicolons separate the columns, one of them would start a new cell.
    return re.sub(r"(^|;)(?=[\s\"]*[=+\-@＝＋－＠])", r"\1'", re.sub(r"[\x00-\x1f]", " ", cell))
