"""Try each part of the installation. Imports wait until they are tried, since any may be broken."""

import sys
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from course_lib.classroom.material import FIRST_LESSON, MATERIAL, course_notebooks

LIBRARIES = ["numpy", "scipy", "matplotlib", "ipywidgets", "jupyterlab"]
REINSTALL = "Run `uv sync --reinstall` in a checkout, or your `pip install` with --force-reinstall."


class Finding(NamedTuple):
    part: str
    healthy: bool
    detail: str


def libraries() -> str:
    return ", ".join(f"{name} {import_module(name).__version__}" for name in LIBRARIES)


def lessons() -> str:
    (MATERIAL / FIRST_LESSON).stat()
    return f"{len(course_notebooks())} notebooks in {MATERIAL}"


def digits() -> str:
    from course_lib import data

    return repr(data.mnist_sample())


def sliders() -> str:
    from jupyter_core.paths import jupyter_path

    for folder in jupyter_path("labextensions", "@jupyter-widgets", "jupyterlab-manager"):
        if Path(folder).is_dir():
            return "JupyterLab's widget extension is installed"
    raise FileNotFoundError("JupyterLab cannot find the extension jupyterlab_widgets")


def kernel() -> str:
    from course_lib.classroom import notebooks

    trial = notebooks.from_code(
        [
            f"import os, sys; assert os.path.samefile(sys.prefix, {sys.prefix!r}), sys.prefix",
            "from course_lib.labs.start_here import replay_lab; replay_lab()",
        ]
    )
    notebooks.execute(trial, Path.home(), timeout=120)
    return "starts in this environment and draws a lab"


CHECKS: dict[Callable[[], str], str] = {
    libraries: REINSTALL,
    lessons: "In a checkout, `git restore notebooks` brings them back. Otherwise install again.",
    digits: REINSTALL,
    sliders: REINSTALL,
    kernel: f'Fix any fault above, then run "{sys.executable}" -m ipykernel install --sys-prefix',
}


def examine() -> Iterator[Finding]:
    for check, remedy in CHECKS.items():
        try:
            yield Finding(check.__name__, True, check())
        except Exception as error:
            cause = (str(error).strip() or type(error).__name__).splitlines()[-1]
            yield Finding(check.__name__, False, f"{cause}\n     To fix it: {remedy}")
