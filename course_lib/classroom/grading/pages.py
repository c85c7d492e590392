"""Plain pages and tables in which everything that a student wrote stays text."""

import csv
import re
from collections.abc import Iterable, Sequence
from html import escape
from io import StringIO
from pathlib import Path

HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src 'unsafe-inline'; script-src 'self' file:">
<style>
body { font: 16px/1.5 system-ui, sans-serif; max-width: 56em; margin: 2em auto; padding: 0 1em }
body { overflow-wrap: anywhere }
h3 { margin: 1.2em 0 0.3em }
table { border-collapse: collapse }
th, td { text-align: left; vertical-align: top; padding: 4px 14px 4px 0; min-width: 7em }
tr { border-bottom: 1px solid #ccc }
pre, blockquote { white-space: pre-wrap; font: inherit; background: #f4f5f6; padding: 8px 12px }
pre, blockquote { margin: 0; overflow: auto; contain: paint }
</style>
"""


def element(tag: str, text: object) -> str:
    return f"<{tag}>{escape(str(text))}</{tag}>"


def table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = ["".join(element("th", cell) for cell in heading)]
    lines += ["".join(element("td", cell) for cell in row) for row in rows]
    return "<table>" + "\n".join(f"<tr>{line}</tr>" for line in lines) + "</table>"


def write_page(path: Path, title: str, parts: Iterable[str]) -> None:
    """Part by part, so that a page for a thousand students needs no more memory than one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", errors="replace") as page:
        print(HEAD, element("title", title), element("h1", title), file=page)
        page.writelines(f"{part}\n" for part in parts)


def spreadsheet(rows: Iterable[Sequence[object]]) -> bytes:
    """CSV. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    text = StringIO()
    csv.writer(text).writerows([_inert(cell) for cell in row] for row in rows)
    return text.getvalue().encode(errors="replace")


def _inert(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    # Where semicolons separate the columns, one of them would start a new cell.
    return re.sub(r"(^|;)(?=[\s\"]*[=+\-@＝＋－＠])", r"\1'", re.sub(r"[\x00-\x1f]", " ", cell))
