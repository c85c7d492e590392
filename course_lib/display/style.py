"""The plot style. Importing this module applies it, so a student's own plots match the course's."""

from typing import Any

import matplotlib
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from course_lib.display.colors import BLUE, GREEN, INK, ORANGE, PURPLE, RED

WIDTH = 900  # pixels
DASHED: dict[str, Any] = {"color": INK, "linestyle": "--", "linewidth": 1.5}  # a bound, or a truth
DOTTED: dict[str, Any] = {"color": INK, "linestyle": ":", "linewidth": 1.5}  # a goal, or a level

matplotlib.rcParams.update(
    {
        "font.size": 12.5,
        "axes.titlesize": 13,
        "legend.fontsize": 11.5,
        "legend.frameon": False,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "lines.linewidth": 2.2,
        "axes.prop_cycle": cycler(
            color=[BLUE, RED, GREEN, PURPLE, ORANGE], linestyle=["-", "--", "-.", ":", "-"]
        ),
    }
)


def canvas(height: int) -> Figure:
    """A figure of the course's width that pyplot knows nothing about."""
    figure = Figure(figsize=(WIDTH / 100, height / 100), dpi=100, layout="constrained")
    FigureCanvasAgg(figure)
    return figure


def panels(*widths: float, height: int = 380) -> tuple[Figure, list[Axes]]:
    """A row of axes with the given relative widths."""
    figure = canvas(height)
    return figure, list(figure.subplots(1, len(widths), width_ratios=widths, squeeze=False)[0])


def legend_below(figure: Figure, columns: int = 4) -> None:
    """One legend for all panels, where it can cover no data."""
    entries = {
        label: handle
        for axes in figure.axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    legend = figure.legend(entries.values(), entries, loc="outside lower center", ncols=columns)
    for sample in legend.findobj():
        sample.set_animated(False)
