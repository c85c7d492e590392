"""The figures of docs/contributing/performance.md, and the tables behind them.

Run it as `uv run --group dev python -m tools.benchmarks [PART ...]`.
A part is a module of this folder whose `table()` yields a heading and then rows.
"""

import pkgutil
import sys
from importlib import import_module
from itertools import chain
from pathlib import Path

FOLDER = Path(__file__).parent
PARTS = [module.name for module in pkgutil.iter_modules([FOLDER]) if module.name[0] != "_"]

for part in sys.argv[1:] or PARTS:
    rows = import_module(f"tools.benchmarks.{part}").table()
    heading = next(rows)
    for row in chain([heading, ["---"] * len(heading)], rows):
        print("|", " | ".join(row), "|", flush=True)
    print()
