"""What a student's notebook says, read from the text of its cells alone."""

import ast
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from nbformat import NotebookNode

from course_lib.classroom.notebooks import LARGEST_NOTEBOOK
from course_lib.classroom.outline import HEADING, Section, has_tag
from course_lib.homework.written import MARKER, PROMPT

CALL = re.compile(r"^[^#\n]{0,200}?\b(Sheet\()", re.MULTILINE)
VARIANT_NOTICE = re.compile(r"\*\*This is variant `(\w{1,40})`")
DEFINITION = re.compile(r"^(?:def +(\w+)|(\w+) *=(?!=))", re.MULTILINE)
PICTURE = re.compile(r"\b(data:image/[\w+;,/=%.-]+|attachment:[^\s)\"]+)")
OWN_MARKER = re.compile(r"[*_# ]{0,9}(?:exercise|question|answer) (\d{1,3})\b", re.IGNORECASE)
LONGEST_ANSWER = 50_000  # characters


class Cell(NamedTuple):
    kind: str
    source: str


class Setup(NamedTuple):
    """The arguments of a call of `Sheet`."""

    sheet: str
    student: str = ""
    variant: str = ""
    private: Mapping[str, str] | None = None

    def is_of(self, sheet: str) -> bool:
        return PurePosixPath(self.sheet.replace("\\", "/")).stem.zfill(2) == sheet.zfill(2)


@dataclass(frozen=True)
class Submission:
    cells: Sequence[Cell]

    @property
    def code(self) -> list[str]:
        return [source for kind, source in self.cells if kind == "code"]

    def setups(self) -> list[Setup]:
        """Its calls of `Sheet`, those with a variant first. They are read, and not run."""
        calls = (
            source[call.start(1) :][:10_000]
            for source in self.code
            for call in CALL.finditer(source)
        )
        found = [setup for text in islice(calls, 20) if (setup := _setup(text))]
        return sorted(found, key=lambda setup: not setup.variant)

    def announced_variant(self) -> str:
        notices = (VARIANT_NOTICE.search(source) for _, source in self.cells)
        return next((notice[1] for notice in notices if notice), "")

    def defines(self, name: str) -> bool:
        return any(name in _defined(source) for source in self.code)

    def holds_solutions(self) -> bool:
        return any(kind != "code" and "**Marking guide.**" in text for kind, text in self.cells)

    def written(self, sections: Sequence[Section]) -> dict[int, str]:
        """For each written exercise, all that was added after its marker or under its heading."""
        parts: dict[int, dict[str, None]] = {s.number: {} for s in sections if s.written}
        for number, text in self._additions(sections):
            if number in parts and (text := PROMPT.sub("", text).strip()):
                text = PICTURE.sub("a picture, which is in the notebook", text)
                parts[number][text] = None  # a copied cell counts once
        return {number: _shortened("\n\n".join(texts)) for number, texts in parts.items()}

    def _additions(self, sections: Sequence[Section]) -> Iterator[tuple[int, str]]:
        given = [
            (section.number, cell.source)
            for section in sections
            for cell in section.cells
            if not has_tag(cell, "solution")
        ]
        home = {_squeezed(source): number for number, source in given}
        lines = {_squeezed(line) for _, source in given for line in source.splitlines()}
        written = {section.number for section in sections if section.written}
        number, past_score = 0, False
        for kind, source in self.cells:
            past_score |= source.startswith("sheet.score(")
            if _squeezed(source) in home and source.strip():
                number = home[_squeezed(source)]
                continue
            if source.startswith("## Your score\n"):  # however this release words it
                continue
            before, *marked = [source] if kind == "code" else MARKER.split(source)
            if kind != "code" and (heading := HEADING.search(before)):
                number = int(heading[1][:3])
                before = "\n".join(x for x in before.splitlines() if _squeezed(x) not in lines)
            elif (past_score or number not in written) and (own := OWN_MARKER.match(before)):
                number = int(own[1]) if kind != "code" else number
            yield number, before
            for digits, text in zip(marked[::2], marked[1::2], strict=True):
                number = int(digits)
                yield number, text


def of(notebook: NotebookNode) -> Submission:
    return Submission([Cell(cell.cell_type, cell.source) for cell in notebook.cells])


def parse(content: bytes) -> Submission:
    """Outputs, metadata and cell ids are not looked at, so no editor can spoil them."""
    if len(content) > LARGEST_NOTEBOOK:
        raise ValueError("it is over 100 MB. Clear its outputs and save it again")
    if not content.strip():
        raise ValueError("it is empty")
    try:
        cells = [
            Cell(str(cell["cell_type"]), re.sub("\r\n?", "\n", "".join(cell.get("source") or "")))
            for cell in json.loads(content)["cells"]
        ]
    except (ValueError, RecursionError) as cause:
        if b"{" not in content[:8]:
            raise ValueError("it is another kind of file") from None
        raise ValueError(f"it is damaged ({cause})") from None
    except (KeyError, TypeError, AttributeError):
        raise ValueError("it is JSON, but has no list of cells") from None
    if odd := {cell.kind for cell in cells} - {"code", "markdown", "raw"}:
        raise ValueError(f"it is damaged: a cell has the type {min(odd)[:40]!r}")
    return Submission(cells)


def _setup(text: str) -> Setup | None:
    for bracket in islice(re.finditer(r"\)", text), 30):
        with suppress(SyntaxError, ValueError, TypeError, LookupError, RecursionError, MemoryError):
            call: Any = ast.parse(text[: bracket.end()], mode="eval").body
            given = {
                keyword.arg: ast.literal_eval(keyword.value)
                for keyword in call.keywords
                if keyword.arg != "namespace"
            }
            sheet = ast.literal_eval(call.args[0]) if call.args else given["number"]
            student, variant = (str(given.get(key, "")) for key in ("student", "variant"))
            return Setup(str(sheet)[:200], student[:300], variant[:40], given.get("private"))
    return None


def _defined(source: str) -> set[str]:
    return {function or variable for function, variable in DEFINITION.findall(source)}


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _shortened(answer: str) -> str:
    return answer[:LONGEST_ANSWER] + "\n[The rest is in the notebook.]" * (
        len(answer) > LONGEST_ANSWER
    )
