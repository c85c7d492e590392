"""The names that a cell's text defines or imports. Patterns read even code that does not parse."""

import re
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from pathlib import Path

from course_lib.homework.judges.verdict import Verdict, not_yet

IMPORT = re.compile(r"^[ \t]*(?:from|import) +(\w+)", re.MULTILINE)


def definition(name: str) -> re.Pattern[str]:
    """A line that gives `name` a value other than the starter's dots."""
    pattern = rf"^[ \t]*(?:(?:def|class) +({name})\b|({name}) *=(?!=|\s*\.\.\.))"
    return re.compile(pattern, re.MULTILINE)


def misspelt(name: str, sources: Iterable[str], answers: Collection[str]) -> Verdict | None:
    """What to say if a cell defines nearly `name`, and that is none of the sheet's `answers`."""
    lines = (line for source in sources for line in source.splitlines() if line[:1].strip())
    found = filter(None, map(definition(r"\w+").match, lines))
    others = {match[1] or match[2] for match in found}.difference(answers)
    if close := get_close_matches(name, others, 1, cutoff=0.8):
        return not_yet(f"You defined {close[0]}. ", f"The answer must be called {name}.")
    return None


def own_modules(sources: Iterable[str], folder: Path) -> list[str]:
    """The files in `folder` that the cells import."""
    files = {f"{module}.py" for source in sources for module in IMPORT.findall(source)}
    return sorted(file for file in files if (folder / file).is_file())
