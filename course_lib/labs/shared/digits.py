"""Digits and weights as images, for every lesson that uses them."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from course_lib import data, stopping
from course_lib.display import Picture
from course_lib.display.colors import BLUE, INK, RED
from course_lib.display.marks import frame, move, moving
from course_lib.display.style import DASHED, canvas, legend_below, panels
from course_lib.inputs import Array

SIDE = 28
PER_ROW = 12


def gallery(images: Array, titles: Sequence[object], alt: str) -> Picture:
    """Up to 36 digits, each under its title."""
    shown = images[: 3 * PER_ROW]
    rows = max(1, -(-len(shown) // PER_ROW))
    figure = canvas(height=102 * rows)
    for axes in figure.subplots(rows, PER_ROW, squeeze=False).flat:
        axes.set_axis_off()
    for axes, image, title in zip(figure.axes, shown, titles, strict=False):
        axes.imshow(image.reshape(SIDE, SIDE), cmap="gray_r", vmin=0, vmax=1)
        axes.set_title(str(title), fontsize=11.5, pad=2)
    return Picture(figure, alt)


def first_digits(digits: data.Dataset) -> Picture:
    names = [digits.names[label] for label in digits.y_train[:24]]
    alt = f"24 handwritten digits, {' and '.join(digits.names)} in turn, in many styles."
    return gallery(digits.X_train[:24], names, alt)


def weight_image(axes: Axes, label: str, animated: bool = False) -> Callable[[Array], None]:
    """Prepare `axes` for one weight per pixel, and return the function that paints them."""
    blank = np.zeros((SIDE, SIDE))
    image = axes.imshow(
        blank, cmap="RdBu", vmin=-1, vmax=1, interpolation="nearest", animated=animated
    )
    axes.set(xticks=[], yticks=[], xlabel=label)
    axes.spines[:].set_visible(False)

    def paint(weights: Array) -> None:
        image.set_data(weights.reshape(SIDE, SIDE) / (abs(weights).max() or 1))

    return paint


def training_panels(**x_axis: object) -> tuple[Figure, Callable[[stopping.Model], None]]:
    """A model's weights beside the margins it met, and the function that paints both."""
    figure, (left, right) = panels(1, 2)
    paint_weights = weight_image(left, "weights: red says 7, blue says 9", animated=True)
    frame(right, "examples drawn", "margin", ylim=(-1.3, 1.6), **x_axis)
    right.axhline(1, label="stop at or above this line", **DASHED)
    right.axhline(0, color=INK, linewidth=0.6)
    learned = moving(right, ".", BLUE, markersize=6, label="learned from")
    fired = moving(right, "*", RED, markersize=17, label="stopped the run")
    legend_below(figure)

    def paint(model: stopping.Model) -> None:
        paint_weights(model.theta)
        draws, margins = np.arange(len(model.margins)) + 1, np.clip(model.margins, -1.25, 1.5)
        move(learned, draws[:-1], margins[:-1])
        move(fired, draws[margins >= 1], margins[margins >= 1])

    return figure, paint


def accuracy_on_test_set(model: stopping.Model, digits: data.Dataset) -> float:
    return float(np.mean(model.predict(digits.X_test) == digits.y_test))
