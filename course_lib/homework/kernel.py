"""What a sheet asks of the kernel that it runs in. Without a kernel, little of it is needed."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from io import StringIO
from itertools import count
from pathlib import Path
from typing import Any

from course_lib.homework.probes.watch import Namespace

MOST_LINES, MOST_CHARACTERS, MOST_DISPLAYS = 20, 2000, 3
MOST_LINES_OF_A_CELL, MOST_CHARACTERS_OF_A_CELL = 2000, 500_000
FLOODED = "[The rest of this cell's output is not shown. If it never ends, interrupt the kernel.]"


def shell_of(namespace: Namespace) -> Any:
    """The IPython shell whose cells run in `namespace`, if there is one."""
    return namespace["get_ipython"]() if "get_ipython" in namespace else None


@dataclass
class _LimitedWrite:
    write: Callable[[str], object]
    lines: int = 0
    characters: int = 0

    @property
    def is_full(self) -> bool:
        return self.lines > MOST_LINES_OF_A_CELL or self.characters > MOST_CHARACTERS_OF_A_CELL

    def __call__(self, text: str) -> int:
        if not self.is_full:
            self.write(text[:MOST_CHARACTERS_OF_A_CELL])
            self.lines += text.count("\n")
            self.characters += len(text)
            if self.is_full:
                self.write(f"\n{FLOODED}\n")
        return len(text)


def limit_printing(_cell: object) -> None:
    """Run before each cell. An endless `print` would freeze the page, with unsaved work in it."""
    stream: Any = sys.stdout
    write = stream.write  # IPython 9 puts its own back after each cell, and earlier ones keep ours
    stream.write = _LimitedWrite(write.write if isinstance(write, _LimitedWrite) else write)


def running_cell(namespace: Namespace) -> str | None:
    """The id of the cell that is running, where the front end sends one."""
    request = getattr(shell_of(namespace), "parent_header", None) or {}
    cell: str | None = request.get("metadata", {}).get("cellId")
    return cell


def notebook_file(namespace: Namespace) -> Path | None:
    """Where the notebook is saved, as Jupyter's server told the kernel."""
    name = namespace.get("__session__")
    return Path(name) if isinstance(name, str) else None


class _Beginning(StringIO):
    def write(self, text: str) -> int:
        super().write(text[: max(0, MOST_CHARACTERS + 1 - self.tell())])
        return len(text)


@contextmanager
def _few_displays(shell: Any, most: int) -> Iterator[None]:
    formatter, calls = shell.display_formatter, count()
    formatted = formatter.format
    formatter.format = lambda *x, **y: formatted(*x, **y) if next(calls) < most else ({}, {})
    try:
        yield
    finally:
        formatter.format = formatted


@contextmanager
def brief_output(namespace: Namespace, *, show: bool) -> Iterator[None]:
    """`show` only the beginning of what the block prints or displays, or else none of it."""
    printed, shell = _Beginning(), shell_of(namespace)
    displays = _few_displays(shell, MOST_DISPLAYS * show) if shell else nullcontext()
    with redirect_stdout(printed), redirect_stderr(printed), displays:
        yield
    if show:
        lines = printed.getvalue()[:MOST_CHARACTERS].splitlines(keepends=True)[:MOST_LINES]
        print(*lines, sep="", end="")
        if "".join(lines) != printed.getvalue():
            print("\n[The rest of your code's output is not shown.]")
