"""Marks that many figures share."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator
from numpy.typing import ArrayLike, NDArray

from course_lib.display.colors import INK, PALE
from course_lib.display.style import DASHED
from course_lib.inputs import Array

Span = tuple[float, float]


def frame(axes: Axes, xlabel: str, ylabel: str, **settings: Any) -> None:
    """Label the axes. Minor ticks go: they clutter a log scale and are slow to draw."""
    axes.set(xlabel=xlabel, ylabel=ylabel, **settings)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_minor_locator(NullLocator())


def curves(axes: Axes, x: ArrayLike, series: Mapping[str, ArrayLike], **style: Any) -> None:
    """One labelled curve per entry, each with its own colour and dash."""
    for label, y in series.items():
        axes.plot(x, y, label=label, **style)


def theory(axes: Axes, x: ArrayLike, y: ArrayLike, label: str) -> None:
    """What a theorem says, always in thin black dashes."""
    axes.plot(x, y, label=label, **DASHED)


def band(axes: Axes, x: ArrayLike, runs: ArrayLike, label: str) -> None:
    """The median of the rows of `runs`, shaded from the lowest to the highest."""
    low, middle, high = np.quantile(np.asarray(runs, dtype=float), [0, 0.5, 1], axis=0)
    (line,) = axes.plot(x, middle, label=label)
    axes.fill_between(np.asarray(x), low, high, color=line.get_color(), alpha=0.18, linewidth=0)


def star(axes: Axes, point: ArrayLike = (0, 0), label: str = "minimum") -> None:
    axes.plot(*np.asarray(point), "*", color=INK, markersize=14, label=label)


def contours(
    axes: Axes,
    height: Callable[[Array], Array],
    x: Span,
    y: Span,
    levels: ArrayLike,
    resolution: int = 121,
) -> None:
    """A contour map of a function of (β₁, β₂), on equal scales."""
    grid = np.stack(np.meshgrid(np.linspace(*x, resolution), np.linspace(*y, resolution)), axis=-1)
    heights = [height(row) for row in grid]  # by rows: a large data set must not meet all at once
    axes.contour(*np.moveaxis(grid, -1, 0), heights, levels, colors=PALE, linewidths=1.1)
    frame(axes, "β₁", "β₂", xlim=x, ylim=y, aspect="equal")


def valley_rings() -> NDArray[np.complex128]:
    """Circles in the complex plane, as one broken line. Squeezed, they are a valley's contours."""
    angles = np.append(np.linspace(0, 2 * np.pi, 90), np.nan)
    return np.concatenate([r * np.exp(1j * angles) for r in np.arange(0.2, 2.5, 0.3)])


def moving(axes: Axes, shape: str, color: str, **style: Any) -> Line2D:
    """An empty line for a lab to move. `shape` is a Matplotlib format such as "o-"."""
    return axes.plot([], [], shape, color=color, animated=True, **style)[0]


def move(line: Line2D, x: ArrayLike, y: ArrayLike) -> None:
    """Give a line new points. Those of a diverging run are pulled in to where Agg can draw them."""
    line.set_data(*(np.clip(np.atleast_1d(values), -1e12, 1e12) for values in (x, y)))
