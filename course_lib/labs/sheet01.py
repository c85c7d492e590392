"""Figures for sheet 01. Each is driven by a function that the student wrote."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from course_lib import data
from course_lib.display import Lab, Picture, Reading
from course_lib.display.colors import BLUE, GREY, RED
from course_lib.display.controls import slider
from course_lib.display.marks import frame, move, moving, theory
from course_lib.display.style import canvas, legend_below, panels
from course_lib.labs.shared.digits import weight_image


def outlier_lab(huber_gradient: Callable[..., ArrayLike]) -> Lab:
    x = np.linspace(-1.5, 1.5, 24)
    X, clean = (
        np.column_stack([np.ones(24), x]),
        2 * x + np.random.default_rng(0).normal(0, 0.3, 24),
    )
    spoiled, ends = np.isin(range(24), [19, 21, 23]), np.array([-1.7, 1.7])
    figure, (axes,) = panels(1)
    frame(axes, "x", "y", xlim=ends, ylim=(-15, 5))
    theory(axes, ends, 2 * ends, "truth")
    points = moving(axes, "o", GREY, markersize=5, label="data")
    squares = moving(axes, "-.", RED, zorder=3, label="least squares")
    yours = moving(axes, "-", BLUE, label="100 steps along your gradient")
    legend_below(figure)

    def draw(delta: float, drop: float) -> Reading:
        y, beta = clean - drop * spoiled, np.zeros(2)
        for _ in range(100):
            beta = beta - np.asarray(huber_gradient(beta, X, y, delta))
        plain = np.linalg.lstsq(X, y)[0]
        move(points, x, y)
        move(squares, ends, plain[0] + plain[1] * ends)
        move(yours, ends, beta[0] + beta[1] * ends)
        return Reading(
            f"True slope 2; least squares gets {plain[1]:.2f}; δ = {delta:.2g} gets {beta[1]:.2f}",
            solved=drop >= 10 and abs(beta[1] - 2) <= 0.3,
        )

    return Lab(
        figure,
        draw,
        goal="With the outliers dropped by 10 or more, find the slope to within 0.3.",
        lesson="Now try both ends of the δ slider. They fail for different reasons.",
        alt="Points along a line, with three outliers far below it. The least-squares line tilts "
        "towards the outliers, and the Huber line tilts less.",
        delta=slider("δ", np.geomspace(0.005, 20, 19), start=5, form="{:.2g}"),
        drop=slider("outliers dropped by", range(17), start=12),
    )


def ten_digits(softmax_gradient: Callable[..., ArrayLike]) -> Picture:
    """Train on 30 images of each digit, and show each class's weights."""
    pairs = [data.mnist_sample(digit, digit + 1) for digit in range(0, 10, 2)]
    X = np.concatenate([pair.X_train[:60] for pair in pairs])
    labels = np.concatenate([2 * i + pair.y_train[:60] for i, pair in enumerate(pairs)])
    B = np.zeros((784, 10))
    for _ in range(20):
        B = B - 0.5 * np.asarray(softmax_gradient(B, X, labels))
    right = [
        (pair.X_test @ B).argmax(axis=1) == 2 * i + pair.y_test for i, pair in enumerate(pairs)
    ]

    figure = canvas(height=420)
    for digit, axes in enumerate(figure.subplots(2, 5).flat):
        weight_image(axes, str(digit))(B[:, digit])
    summary = f"After 20 steps, {np.mean(right):.0%} of 1,000 unseen digits are read correctly"
    figure.suptitle(summary)
    return Picture(figure, f"Ten weight images, each resembling its digit in blue. {summary}.")
