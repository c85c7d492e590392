"""How a sheet asks for a written answer, and which of those are still blank."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

MARKER = re.compile(r"^[*_# ]{0,9}Your answer to exercise (\d{1,3})[:*_ ]{0,9}", re.I | re.M)
INSTRUCTION = (
    "Click here, press Enter, and replace this paragraph with your answer. Text between dollar "
    "signs, as in `$x^2$`, becomes mathematics. Shift+Enter shows the result."
)
# Sheets that students hold have either wording.
PROMPT = re.compile(rf"[*_]?({re.escape(INSTRUCTION)}|Double-click here, and write\.)[*_]?")
NEXT_PART = re.compile(
    r"^(### \d+\. .*\d points?\b.*\)|## (Warm-up|Core|Stretch|Your score)\b|sheet\.)", re.M
)


def blank(sources: Iterable[str]) -> list[int]:
    """The exercises with nothing but the prompt between their marker and the next part."""
    answers: dict[int, str] = {}
    _, *marked = MARKER.split("\n".join(sources))
    for number, text in zip(map(int, marked[::2]), marked[1::2], strict=True):
        answers[number] = answers.get(number, "") + PROMPT.sub("", NEXT_PART.split(text)[0])
    return [number for number, text in answers.items() if not text.strip()]


def blank_in(notebook: Path | None) -> list[int] | None:
    """Those of a saved notebook, or None if it cannot be read."""
    try:
        cells = json.loads(notebook.read_bytes())["cells"] if notebook else None
        return blank("".join(cell["source"]) for cell in cells) if cells else None
    except (OSError, ValueError, LookupError, TypeError):
        return None
