"""Each command from start to exit, but for `data`, and `grade`, which has its own table."""

import subprocess
import tempfile
import time
from pathlib import Path

from course_lib.classroom.material import MATERIAL
from tests.browser import jupyterlab_session as session

SOLVED = MATERIAL / "exercises" / "solutions"


def seconds(*arguments, folder):
    start = time.perf_counter()
    subprocess.run([session.COURSE, *arguments], cwd=folder, check=True, capture_output=True)
    return f"{time.perf_counter() - start:.2f}"


def table():
    yield ["Command", "Seconds"]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for size in (30, 300):
            (folder / f"{size}.txt").write_text("".join(f"Student {i}\n" for i in range(size)))
        commands = {
            "`course --help`": ["--help"],
            "`course doctor`": ["doctor"],
            "`course copy`": ["copy", "mine"],
            "`course check`, sheet 01 solved": ["check", *SOLVED.glob("01_*")],
            "`course check`, sheet 13 solved": ["check", *SOLVED.glob("13_*")],
            "`course assign`, 30 students": ["assign", "01", "--students=30.txt", "--out=few"],
            "`course assign`, 300 students": ["assign", "01", "--students=300.txt", "--out=many"],
            "`course rebuild`, lesson 00": ["rebuild", "mine/notebooks/00_start_here.ipynb"],
            "`course site`": ["site", "--out=site"],
        }
        for name, arguments in commands.items():
            yield [name, seconds(*arguments, folder=folder)]
        start = time.perf_counter()
        with session.server(folder, (session.COURSE, "lab", folder / "mine")):
            yield ["`course lab`, until it serves", f"{time.perf_counter() - start:.2f}"]
