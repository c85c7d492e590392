"""Checks for sheet 01, gradient descent."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from course_lib import special
from course_lib.homework.exercise import Case, Code, Formula, Number, named, tidy, times
from course_lib.inputs import Array

Function = Callable[[Array], Any]
SUM_FOR_MEAN = "Your results are n times too large: you took a sum where the loss takes a mean."
SIGN = "Your results have the wrong sign. The gradient points uphill; the minus comes in the step."


def residuals_of(*residuals: float) -> Case:
    """A regression with exactly these residuals."""
    return {"beta": np.ones(1), "X": np.ones((len(residuals), 1)), "y": 1.0 - np.array(residuals)}


def summed(mean: Callable[..., Any]) -> Callable[..., Any]:
    """A function of (β, X, …) with its 1/n left out."""
    return lambda beta, X, *rest: len(X) * mean(beta, X, *rest)


def regressions(rng: Generator) -> list[Case]:
    simple = {"beta": np.array([1.0]), "X": np.array([[1.0], [2.0]]), "y": np.array([0.5, 6.0])}
    sizes = [(3, 2), (3, 3), (2, 4), (1, 2), (6, 3)]
    return [
        simple,
        *({"beta": tidy(rng, d), "X": tidy(rng, n, d), "y": tidy(rng, n)} for n, d in sizes),
    ]


def bowl(rng: Generator, dimension: int) -> Formula:
    """The gradient of a random quadratic on which step sizes up to 0.5 converge."""
    curvatures, bottom = rng.uniform(0.5, 3, dimension).round(1), tidy(rng, dimension)
    text = f"(β ↦ {curvatures.tolist()} * (β − {bottom.tolist()}))"
    return Formula(text, lambda beta: curvatures * (beta - bottom))


def slope_mistakes(p: Any) -> dict[float, str]:
    (a, b), length = p.point, math.hypot(*p.facing)
    gradient, right = (2 * a * b, a**2 + 6 * b), slope_at(p)
    return {
        -right: "Check the sign: the slope along v is ⟨∇L, v⟩, with no minus.",
        right * length: "A slope is per unit of distance, so the direction must have length 1.",
        right / length: "You divided by the squared length of the direction. Divide by its length.",
        math.copysign(math.hypot(*gradient), right): (
            "That is the slope in the steepest direction, not in the one asked for."
        ),
        right - a**2 * p.facing[1] / length: (
            "Check ∂L/∂β₂: the first term, β₁²β₂, depends on β₂ as well."
        ),
    }


def slope_at(p: Any) -> float:
    (a, b), (u, v) = p.point, p.facing
    return float(2 * a * b * u + (a**2 + 6 * b) * v) / math.hypot(u, v)


slope = Number(
    "slope",
    points=1,
    parameters={
        "point": [(a, b) for a in (1, 2, 3, -1, -2, -3) for b in (2, 1, 3, 4, -1, -2, -3)],
        "facing": [(3, -4), (3, 4), (-3, 4), (4, 3), (4, -3), (-4, 3), (-6, -8), (8, -6)],
    },
    wording=lambda p: [f"${p.point}$", f"${p.facing}$"],
    answer=slope_at,
    mistakes=slope_mistakes,
)


def offset_after(p: Any, steps: int, curvature: int = 4) -> float:
    return float((p.start - p.bottom) * (1 - curvature * 0.375) ** steps)


after_five_steps = Number(
    "after_five_steps",
    points=1,
    parameters={
        "bottom": [3, 1, 2, 4, 5, 6, 7],
        "start": [11, *range(12, 40)],
    },
    wording=lambda p: [rf"\beta - {p.bottom}", rf"$\beta = {p.start}$"],
    answer=lambda p: p.bottom + offset_after(p, 5),
    mistakes=lambda p: {
        p.bottom + offset_after(p, 4): "That is the iterate after four steps.",
        p.bottom + offset_after(p, 6): "That is the iterate after six steps.",
        p.bottom - offset_after(p, 5): (
            "The distance is right, but not the side: each step overshoots the minimum."
        ),
        offset_after(p, 5): "That is the offset from the minimum. The question asks for β.",
        p.bottom + offset_after(p, 5, curvature=2): (
            "The derivative of 2(β − a)² is 4(β − a); you have lost a factor of 2."
        ),
        p.bottom + offset_after(p, 5, curvature=-4): (
            "You stepped along the gradient, which is uphill."
        ),
    },
)


def slope_by_difference(
    value: Function, beta: Array, direction: Array, epsilon: float, power: int = 1
) -> Any:
    step = epsilon * direction / np.linalg.norm(direction) ** power
    return (value(beta + step) - value(beta - step)) / (2 * epsilon)


def one_sided(value: Function, beta: Array, direction: Array, epsilon: float) -> Any:
    return (value(beta + epsilon * direction / np.linalg.norm(direction)) - value(beta)) / epsilon


def slope_cases(rng: Generator) -> list[Case]:
    cubes = Formula("(β ↦ Σ βᵢ³)", lambda beta: np.sum(beta**3))
    waves = Formula("(β ↦ Σ sin βᵢ)", lambda beta: np.sum(np.sin(beta)))
    settings = [
        (cubes, np.array([1.0, 2.0]), np.array([0.0, -3.0]), 0.1),
        (cubes, tidy(rng, 2), tidy(rng, 2) + 0.05, 0.25),
        *((waves, tidy(rng, d), tidy(rng, d) + 0.05, size) for d, size in [(1, 0.3), (5, 1e-3)]),
    ]
    return named(["value", "beta", "direction", "epsilon"], settings)


measured_slope = Code(
    "measured_slope",
    points=2,
    reference=slope_by_difference,
    cases=slope_cases,
    mistakes={
        "Your direction was not scaled to length 1.": partial(slope_by_difference, power=0),
        "You divided the direction by its squared length.": partial(slope_by_difference, power=2),
        "Your results match a one-sided difference. Look both ways from β.": one_sided,
        "Your results are twice too large: the points are 2ε apart.": times(2, slope_by_difference),
        "You multiplied by ε: `x / 2 * epsilon` means (x / 2) * epsilon. Add brackets.": (
            lambda *case: slope_by_difference(*case) * case[-1] ** 2
        ),
        "That is the difference of the two values. Divide by the distance between the points.": (
            lambda *case: slope_by_difference(*case) * 2 * case[-1]
        ),
        "Your points are ε/2 from β. They should be ε from it.": (
            lambda *case: slope_by_difference(*(*case[:-1], case[-1] / 2))
        ),
        "You dropped the sign. A slope is negative when you face downhill.": (
            lambda *case: abs(slope_by_difference(*case))
        ),
        "Wrong sign: take the value ahead minus the value behind.": times(-1, slope_by_difference),
    },
)


def huber(beta: Array, X: Array, y: Array, delta: float) -> Any:
    return np.clip(X @ beta - y, -delta, delta) @ X / len(y)


def huber_with(slopes: Callable[[Array, float], Any]) -> Callable[..., Any]:
    return lambda beta, X, y, delta: slopes(X @ beta - y, delta) @ X / len(y)


def huber_cases(rng: Generator) -> list[Case]:
    cases = [*regressions(rng), residuals_of(2, 0.5), residuals_of(-0.5)]
    deltas = [2.0, 0.5, 1.5, 3.0, 0.2, 2.5, 2.0, 0.5]
    return [case | {"delta": delta} for case, delta in zip(cases, deltas, strict=True)]


huber_gradient = Code(
    "huber_gradient",
    points=3,
    reference=huber,
    cases=huber_cases,
    mistakes={
        SUM_FOR_MEAN: summed(huber),
        SIGN: times(-1, huber),
        "Your results are twice too large: the ½ in ½r² cancels the 2.": times(2, huber),
        "You treat every residual as small. Beyond ±δ the slope stops growing.": huber_with(
            lambda r, delta: r
        ),
        "Your results match a slope of ±1 for large residuals, where it is ±δ.": huber_with(
            lambda r, delta: np.where(abs(r) <= delta, r, np.sign(r))
        ),
        "You limit the slope on one side only. A residual can be below −δ too.": huber_with(
            np.minimum
        ),
        "A residual of exactly ±δ falls between your cases, and gets no slope.": huber_with(
            lambda r, delta: np.clip(r, -delta, delta) * (abs(r) != delta)
        ),
        "You give large negative residuals the slope +δ. Keep their sign.": huber_with(
            lambda r, delta: np.where(abs(r) <= delta, r, delta)
        ),
    },
)


def path(gradient: Function, start: Array, step_size: float, steps: int) -> list[Array]:
    iterates = [start]
    for _ in range(steps):
        iterates.append(iterates[-1] - step_size * gradient(iterates[-1]))
    return iterates


def one_step_short(gradient: Function, start: Array, step_size: float, steps: int) -> list[Array]:
    return path(gradient, start, step_size, steps - 1)


def uphill(gradient: Function, start: Array, step_size: float, steps: int) -> list[Array]:
    return path(gradient, start, -step_size, steps)


def faulty_path(gradient: Function, start: Array, step_size: float, steps: int) -> list[Array]:
    iterates = [start]
    for _ in range(1, steps):
        start -= step_size * gradient(start)
        iterates.append(start)
    return iterates


descent_path = Code(
    "descent_path",
    points=2,
    reference=path,
    given=faulty_path,
    off_limits="course_lib.optimize",
    cases=lambda rng: [
        {"gradient": bowl(rng, d), "start": tidy(rng, d) + 0.05, "step_size": size, "steps": steps}
        for d, size, steps in [(1, 0.25, 2), (2, 0.1, 5), (3, 0.5, 1), (2, 0.3, 0)]
    ],
    mistakes={
        "Your path is one step short. T steps visit T + 1 points.": one_step_short,
        "Your path leaves out the start.": lambda *case: path(*case)[1:],
        "Every row is the last iterate: your list holds one array, many times over.": (
            lambda *case: [path(*case)[-1]] * (case[-1] + 1)
        ),
        "Your list holds one array many times over, and it is a step short.": faulty_path,
        "Your first row changes after it is stored: it is the array that the loop updates.": (
            lambda *case: [path(*case)[-1], *path(*case)[1:]]
        ),
        "Your path climbs: step against the gradient.": uphill,
    },
)


def until_flat(
    gradient: Function,
    start: Array,
    step_size: float,
    tolerance: float,
    max_steps: int,
    *,
    size: Function = np.linalg.norm,
    earliest: int = 0,
    overshoot: int = 0,
) -> tuple[Array, int]:
    iterates = path(gradient, start, step_size, max_steps + 1)
    flat = (t for t in range(earliest, max_steps) if size(gradient(iterates[t])) <= tolerance)
    steps = min(next(flat, max_steps) + overshoot, max_steps)
    return iterates[steps], steps


def flat_cases(rng: Generator) -> list[Case]:
    double = Formula("(β ↦ 2β)", lambda beta: 2 * beta)
    settings = [
        (double, np.array([3.0, 4.0]), 0.25, 0.55, 50),
        (double, np.array([0.01]), 0.25, 0.1, 50),
        (double, np.array([2.0]), 0.25, 1.0, 50),
        (double, np.array([1.0, -2.0]), 1.0, 0.1, 7),
        (double, np.array([5.0]), 0.25, 0.1, 0),
        *((bowl(rng, d), tidy(rng, d), 0.2, 1e-3, 200) for d in (2, 4)),
    ]
    return named(["gradient", "start", "step_size", "tolerance", "max_steps"], settings)


descend_until_flat = Code(
    "descend_until_flat",
    points=3,
    reference=until_flat,
    cases=flat_cases,
    off_limits="course_lib.optimize",
    mistakes={
        "Your results match a test of ‖∇L‖² against the tolerance, where it needs ‖∇L‖.": partial(
            until_flat, size=lambda g: g @ g
        ),
        "Your results match a test of the largest entry of ∇L, where it needs the length.": partial(
            until_flat, size=lambda g: abs(g).max()
        ),
        "Your results match a test with <. A length equal to the tolerance passes.": partial(
            until_flat, size=lambda g: np.nextafter(np.linalg.norm(g), np.inf)
        ),
        "You update before testing: you take a step even when the start is flat.": partial(
            until_flat, earliest=1
        ),
        "You update before testing: you step once more after the test passes.": partial(
            until_flat, overshoot=1
        ),
        "Your point is right and your count is one too high. Count updates, not tests.": (
            lambda *case: (until_flat(*case)[0], min(until_flat(*case)[1] + 1, case[-1]))
        ),
        "When the steps run out your count is one short: range(n) ends at n − 1.": (
            lambda *case: (until_flat(*case)[0], min(until_flat(*case)[1], case[-1] - 1))
        ),
        "You make one update more than max_steps allows.": (
            lambda *case: until_flat(*(*case[:-1], case[-1] + 1))
        ),
        "That is the point alone. Return a pair: the point, and the number of updates.": (
            lambda *case: until_flat(*case)[0]
        ),
        "Return the point first and the count second.": lambda *case: until_flat(*case)[::-1],
    },
)


def log_cosh(beta: Array, X: Array, y: Array) -> Any:
    return np.mean(np.logaddexp(X @ beta - y, y - X @ beta)) - np.log(2)


log_cosh_loss = Code(
    "log_cosh_loss",
    points=2,
    reference=log_cosh,
    cases=lambda rng: [
        *regressions(rng),
        *(residuals_of(r) for r in (3.1, -5.1, 720, -800, 1e4, -1e4)),
        residuals_of(0, -1000),
    ],
    overflow_advice="Take the larger of the two powers outside the logarithm, for each residual.",
    mistakes={
        SUM_FOR_MEAN: summed(log_cosh),
        "Your results are log 2 too large: cosh has a ½ in it.": lambda *case: (
            log_cosh(*case) + np.log(2)
        ),
        "You halved the logarithm. The ½ is inside it, and comes out as − log 2.": (
            lambda *case: (log_cosh(*case) + np.log(2)) / 2
        ),
        "You took the logarithm to base 2. Use the natural one.": times(1 / np.log(2), log_cosh),
        "Your results match |r| − log 2, which is accurate only for large residuals.": (
            lambda beta, X, y: np.mean(abs(X @ beta - y)) - np.log(2)
        ),
    },
)


def cost_ratio(p: Any) -> float:
    """The closed form's cost, in gradient steps."""
    return float((3 * p.n * p.d + p.d**2) / (12 * p.n))


break_even = Number(
    "break_even",
    points=1,
    parameters={
        "n": [50_000, 10_000, 20_000, 30_000, 40_000, 60_000],
        "d": [1_000, *range(1_100, 4_000, 100)],
    },
    wording=lambda p: [
        f"$n = {p.n:,}$".replace(",", "{,}"),
        f"$d = {p.d:,}$".replace(",", "{,}"),
    ],
    answer=lambda p: math.ceil(cost_ratio(p)) - 1,
    mistakes=lambda p: {
        math.ceil(cost_ratio(p)): "You rounded up, but that many steps cost no less than the "
        "closed form.",
        cost_ratio(p): "Steps come whole. Which way must you round?",
        p.d // 4: "You left out the cost of solving the d × d system.",
        math.floor(2 * cost_ratio(p)): (
            "A step has two matrix-vector products, Xβ and then Xᵀr. You counted one."
        ),
        math.floor(4 * cost_ratio(p)): (
            "A step costs more than nd: two products, of 2nd operations each."
        ),
    },
)


def cross_entropy(
    B: Array, X: Array, labels: NDArray[np.int64], axis: int | None = 1, truth: int = 1
) -> Any:
    return X.T @ (special.softmax(X @ B, axis=axis) - truth * np.eye(B.shape[1])[labels]) / len(X)


def softmax_cases(rng: Generator) -> list[Case]:
    cases = [
        {"B": tidy(rng, d, K), "X": tidy(rng, n, d), "labels": rng.integers(K, size=n)}
        for n, d, K in [(2, 2, 3), (3, 3, 3), (6, 2, 4)]
    ]
    cases[0]["labels"] = np.array([2, 0])
    far = {"B": np.array([[1.0, 2.0, 3.0]]), "X": np.array([[900.0], [-900.0]])}
    return [*cases, far | {"labels": np.array([0, 1])}]


def whole_columns(B: Array, X: Array, labels: NDArray[np.int64]) -> Any:
    return X.T @ (special.softmax(X @ B, axis=1) - np.isin(range(B.shape[1]), labels)) / len(X)


softmax_gradient = Code(
    "softmax_gradient",
    points=4,
    reference=cross_entropy,
    cases=softmax_cases,
    overflow_advice="Subtract from each row of scores that row's own largest entry.",
    mistakes={
        SUM_FOR_MEAN: summed(cross_entropy),
        SIGN: times(-1, cross_entropy),
        "Your probabilities sum to 1 over the samples. They should over the classes.": partial(
            cross_entropy, axis=0
        ),
        "Your probabilities sum to 1 over the whole matrix. Each row should.": partial(
            cross_entropy, axis=None
        ),
        "Your results leave out the labels: differentiate the second term as well.": partial(
            cross_entropy, truth=0
        ),
        "You subtract 1 from whole columns. Each row has its own true class.": whole_columns,
        "Your result is transposed. The gradient has the shape of B.": lambda *case: (
            cross_entropy(*case).T
        ),
    },
)
