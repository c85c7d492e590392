"""From a key press on a slider to the decoded picture, in real JupyterLab."""

import tempfile
from pathlib import Path
from statistics import median

import nbformat

from course_lib.classroom import notebooks
from tests.browser import jupyterlab_session as session
from tests.labs.test_every_lab import BUILDERS

PRESSES = 18

# The rival is spared building the axes, which a usual `interact` callback does on every move.
SETUP = """\
import ipywidgets, matplotlib.pyplot as plt
from IPython.display import display
from tools.benchmarks._heaviest import at_its_heaviest
from tests.labs.test_every_lab import BUILDERS

plt.close(plt.figure())  # starts pyplot's inline backend

def with_interact(lab):
    for artist in lab.figure.findobj():
        artist.set_animated(False)
    for control in lab.controls.values():
        control.unobserve(lab.refresh, "value")

    def show(**_):
        lab.read()
        display(lab.figure)  # what plt.show() does under that backend

    ipywidgets.interact(show, **lab.controls)
"""


def timings(page, cell, reach):
    cell.scroll_into_view_if_needed()
    page.wait_for_timeout(500)
    keys = (["ArrowRight"] * reach + ["ArrowLeft"] * reach) * (PRESSES // 2 // reach)
    return [session.press(page, cell, key) for key in keys]


def table():
    yield ["Lab", "Default, ms", "Heaviest, ms", "Slowest, ms", "`interact`, ms", "Ratio"]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "course"
        folder.mkdir()
        for name in BUILDERS:
            builder = f"BUILDERS[{name!r}]"
            shown = [f"{builder}()", f"at_its_heaviest({builder})", f"with_interact({builder}())"]
            cells = [SETUP, *shown]
            notebook = notebooks.from_code(cells)
            notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
            nbformat.write(notebook, folder / f"{name}.ipynb")
        server = session.server(Path(scratch), (session.COURSE, "lab", folder))
        with server as address, session.browser(address) as page:
            for name in BUILDERS:
                panel = session.open_notebook(page, f"{name}.ipynb")
                session.command(page, "notebook:run-all-cells")
                cells = session.lab_cells(page, panel)
                cells.nth(2).locator("img").wait_for()
                usual, heavy, theirs = (
                    timings(page, cell, reach)
                    for cell, reach in zip(cells.all(), (3, 1, 3), strict=True)
                )
                first_visit = float(cells.nth(1).locator("pre").last.inner_text())
                slowest = max(*usual, *heavy, first_visit)
                times = [median(usual), median(heavy), slowest, median(theirs)]
                yield [f"`{name}`", *(f"{ms:.0f}" for ms in times), f"{times[3] / times[0]:.1f}"]
                page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
                page.evaluate("jupyterapp.shell.currentWidget.dispose()")
