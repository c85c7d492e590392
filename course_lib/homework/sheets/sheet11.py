"""Checks for sheet 11, why it stops."""

import math
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator

from course_lib import special
from course_lib.homework.exercise import Case, Code, Event, Formula, Number, Random, named, tidy
from course_lib.inputs import Array

LIBRARY = "course_lib.stopping"


def rolls_kept(faces: int, end: int) -> float:
    return (end - 1) / (faces - end + 1)


mean_pile = Number(
    "mean_pile",
    points=1,
    parameters={
        "die": [(10, 9), *((faces, faces - k) for faces in (8, 12, 14, 20) for k in (1, 2, 3))]
    },
    wording=lambda p: [
        f"from 1 to {p.die[0]}",
        f"at least {p.die[1]}",
        f"ends_from = {p.die[0]}, {p.die[1]}",
    ],
    answer=lambda p: rolls_kept(*p.die) * p.die[1] / 2,
    mistakes=lambda p: {
        rolls_kept(*p.die) * (p.die[0] + 1) / 2: (
            "You applied Wald's identity to the rolls kept. Their number is not a stopping time: "
            "you look at a roll before deciding to keep it."
        ),
        (rolls_kept(*p.die) + 1) * (p.die[0] + 1) / 2: "That total includes the last roll.",
        (rolls_kept(*p.die) + 1) * p.die[1] / 2: (
            "Your mean for a kept roll is right, but you counted the last roll as kept."
        ),
        rolls_kept(*p.die): "That is the mean number of rolls kept. The pile is their sum.",
    },
)


def speed(p: Any) -> float:
    return float(5 * p.chance - 1)


rounds_bound = Number(
    "rounds_bound",
    points=1,
    parameters={"target": [20, *range(21, 40)], "chance": [0.3, 0.25, 0.4, 0.6]},
    wording=lambda p: [f"hold {p.target} coins", f"probability {p.chance}"],
    answer=lambda p: p.target / speed(p),
    mistakes=lambda p: {
        (p.target - 3) / speed(p): "You took the target for a ceiling. The last win can pass it.",
        (p.target + 3) / speed(p): "The lemma's score starts at 0, but you start with some coins.",
        (p.target + 1) / speed(p): (
            "That bound holds, but the ceiling can be lower: you never play from the target itself."
        ),
        p.target / (4 * p.chance): "Your speed counts the wins and leaves out the losses.",
    },
)


def summary(
    margins: Array, *, never: float | None = None, strict: bool = False, last: bool = False
) -> Any:
    fired = margins > 1 if strict else margins >= 1
    never = margins.shape[1] if never is None else never
    updates = np.where(fired.any(axis=1), fired.argmax(axis=1), never)
    return np.nanmean(updates), 1 - (fired[:, -1] if last else fired.any(axis=1)).mean()


def summary_cases(rng: Generator) -> list[Case]:
    tables = [
        [[0, 2, 3], [0, 0.5, 0.5]],
        [[0, 2, 0.5, 0.5], [0, 0.5, 0.5, 2]],
        [[0, 1, 2]],
        [[2, 3], [0, 2], [0, 0]],
    ]
    drawn = [
        np.vstack([tidy(rng, n, cap) - 0.25, np.arange(cap) + 0.5]) for n, cap in [(3, 4), (5, 3)]
    ]
    return [{"margins": np.array(table, dtype=float)} for table in [*tables, *drawn]]


summarise = Code(
    "summarise",
    points=2,
    reference=summary,
    given=partial(summary, never=0, strict=True, last=True),
    cases=summary_cases,
    mistakes={
        "A run that never fires counts as 0 updates in your mean.": partial(summary, never=0),
        "You drop the capped runs from the mean, which keeps only the lucky ones.": partial(
            summary, never=np.nan
        ),
        "A capped run counts as one update too few: its last test was silent too.": (
            lambda margins: summary(margins, never=margins.shape[1] - 1)
        ),
        "You call a run capped if its last margin is low, though it may have fired before.": (
            partial(summary, last=True)
        ),
        "You test with >. A margin of exactly 1 fires.": partial(summary, strict=True),
        "A capped run counts as the number of runs. The cap is the number of columns.": (
            lambda margins: summary(margins, never=len(margins))
        ),
        "You count the test that fires. Column k is tested after k updates.": (
            lambda margins: (summary(margins)[0] + 1 - summary(margins)[1], summary(margins)[1])
        ),
        "Your second number counts the capped runs. It should be their share.": (
            lambda margins: (summary(margins)[0], summary(margins)[1] * len(margins))
        ),
    },
)


def is_honest(
    rule: Callable[..., int], rounds: int, *, sight: int = 0, first: int = 1, spared: int = 0
) -> bool:
    """Whether each past leads to one decision. `sight` adds tosses to the past."""
    games = [(tosses, rule(tosses)) for tosses in product([-1, 1], repeat=rounds)]
    for k in range(first, rounds + 1 - spared):
        decisions = {(tosses[: max(k - 1 + sight, 0)], played >= k) for tosses, played in games}
        if len(decisions) > len({past for past, _ in decisions}):
            return False
    return True


def rule_cases(rng: Generator) -> list[Case]:
    def before(text: str, event: Callable[[Array], Any], extra: int = 0) -> Formula:
        return Formula(f"({text})", lambda t: min(int((~event(t)).cumprod().sum()) + extra, len(t)))

    def table(played: list[int]) -> Formula:
        text = f"(N = {played} for the tosses −−, −+, +−, ++)"
        return Formula(text, lambda t: played[2 * int(t[0] > 0) + int(t[1] > 0)])

    lead = int(rng.integers(1, 3))
    rows = [
        (before("quit after the first loss", lambda t: t < 0, 1), 3),
        (before("quit just before the first loss", lambda t: t < 0), 3),
        (Formula("(play all if the first toss wins, or none)", lambda t: 3 * int(t[0] > 0)), 3),
        (Formula("(skip the last round if it loses)", lambda t: 3 + int(t[3] > 0)), 4),
        (Formula("(quit when the purse first peaks)", lambda t: int(t.cumsum().argmax()) + 1), 4),
        (Formula("(play once if the last toss wins, or never)", lambda t: int(t[2] > 0)), 3),
        (Formula("(never play)", lambda t: 0), 1),
        (Formula("(always play two rounds)", lambda t: 2), 4),
        (before(f"quit once {lead} ahead", lambda t: t.cumsum() >= lead, 1), 5),
        *((table(rng.integers(1, 3, 2).repeat(2).tolist()), 2) for _ in range(2)),
        *((table(rng.integers(0, 3, 4).tolist()), 2) for _ in range(3)),
    ]
    order = [0, 1, *(2 + rng.permutation(len(rows) - 2))]
    return named(["rule", "rounds"], [rows[index] for index in order])


is_stopping_time = Code(
    "is_stopping_time",
    points=3,
    reference=is_honest,
    cases=rule_cases,
    mistakes={
        "You let the player see toss k before deciding whether to play round k.": partial(
            is_honest, sight=1
        ),
        "You refuse an honest rule. Use all k − 1 tosses before round k, and ask only that they "
        "settle whether N ≥ k.": partial(is_honest, sight=-1),
        "You never examine round 1, whose past is empty.": partial(is_honest, first=2),
        "You never examine the last round.": partial(is_honest, spared=1),
        "Your tosses are 0 and 1. A rule expects −1 and 1.": (
            lambda rule, rounds: is_honest(lambda t: rule([max(x, 0) for x in t]), rounds)
        ),
    },
)


def silent(thetas: Array, mu: Array, sigma: float, line: float = 1, power: int = 1) -> Any:
    """For each θ, the chance that a fresh margin is below the line."""
    lengths = np.linalg.norm(thetas, axis=1)
    with np.errstate(all="ignore"):
        return np.where(lengths, special.ndtr((line - thetas @ mu) / (sigma * lengths**power)), 1)


def fresh_time(thetas: Array, mu: Array, sigma: float, line: float = 1, power: int = 1) -> Any:
    return silent(thetas, mu, sigma, line, power).cumprod().sum()


def path_cases(rng: Generator) -> list[Case]:
    rows = [(np.c_[[0.25, 0.5, 2.0]], np.array([1.0]), 0.5)]
    for j, d, sigma in [(4, 2, 0.8), (6, 3, 1.5), (3, 3, 2.0), (1, 2, 1.0)]:
        thetas = (tidy(rng, j, d) + 0.05) / 2
        thetas[: j // 3] = 0
        rows.append((thetas, tidy(rng, d), sigma))
    rows.append((np.c_[[0.0, 1.0, 0.0]], np.array([2.0]), 1.0))
    return named(["thetas", "mu", "sigma"], rows)


mean_fresh_time = Code(
    "mean_fresh_time",
    points=3,
    reference=fresh_time,
    cases=path_cases,
    overflow_advice="What is the margin of θ = 0, and can its test fire?",
    off_limits=LIBRARY,
    mistakes={
        "You add each test's own chance of silence. To get that far, all before it must be "
        "silent too.": lambda *case: silent(*case).sum(),
        "You multiply the chances of firing. The run goes on when a test does not fire.": (
            lambda *case: (1 - silent(*case)).cumprod().sum()
        ),
        "You leave out the runs in which no test fires. They count as j.": (
            lambda *case: fresh_time(*case) - len(case[0]) * silent(*case).prod()
        ),
        "You count tests. If the very first one fires, T is 0.": (
            lambda *case: fresh_time(*case) + 1 - silent(*case).prod()
        ),
        "Your result is 1 too large. If the very first test fires, T is 0.": (
            lambda *case: fresh_time(*case) + 1
        ),
        "You compare the margin with 0, as for accuracy. The test compares it with 1.": (
            partial(fresh_time, line=0)
        ),
        "You have the chance that a test fires, where you need the chance that it does not.": (
            lambda thetas, mu, sigma: fresh_time(thetas, mu, -sigma)
        ),
        "You divided by σ², where a standard deviation has σ.": (
            lambda thetas, mu, sigma: fresh_time(thetas, mu, sigma**2)
        ),
        "You skip a row of zeros. Its test cannot fire, but it still takes a turn.": (
            lambda thetas, *rest: fresh_time(thetas[thetas.any(axis=1)], *rest)
        ),
        "Your run ends at a row of zeros. Its margin is 0, so its test cannot fire.": (
            lambda thetas, *rest: (silent(thetas, *rest) * thetas.any(axis=1)).cumprod().sum()
        ),
        "The margin's standard deviation depends on the length of θ, as well as on σ.": (
            partial(fresh_time, power=0)
        ),
    },
)


def flip_drift(pull: Callable[[float], float], x: float, a: float, flipped: float) -> float:
    return a * (pull(x) - flipped * (pull(x) + pull(-x)))


def drift_cases(rng: Generator) -> list[Case]:
    logistic = Formula("(the logistic pull)", lambda u: special.expit(-u))
    hinge = Formula("(the hinge's pull)", lambda u: 1.0 * (u < 1))
    squared = Formula("(u ↦ 1 − u)", lambda u: 1 - u)
    rows = [(logistic, 1.0, 0.5, 0.1), (hinge, 0.5, 0.2, 0.3), (hinge, -2.0, 2.0, 0.25)]
    for pull in (logistic, squared):
        rows.append((pull, float(tidy(rng, 1)[0]) + 0.05, 0.3, int(rng.integers(1, 45)) / 100))
    return named(["pull", "x", "a", "flipped"], rows)


careless_drift = Code(
    "careless_drift",
    points=2,
    reference=flip_drift,
    cases=drift_cases,
    mistakes={
        "You give a flipped sample the same pull as a true one. Its margin is different.": (
            lambda p, x, a, q: a * (1 - 2 * q) * p(x)
        ),
        "Your flipped samples push the progress forwards. They step along −μ.": (
            lambda p, x, a, q: a * ((1 - q) * p(x) + q * p(-x))
        ),
        "You weight the true samples by 1. They too have a chance, and it is less than 1.": (
            lambda p, x, a, q: a * (p(x) - q * p(-x))
        ),
        "p(−x) = 1 − p(x) holds only for the logistic pull. Call `pull` for both margins.": (
            lambda p, x, a, q: a * (p(x) - q)
        ),
        "You left out the step a.": lambda p, x, a, q: flip_drift(p, x, 1, q),
        "That is the mean progress after the update. Return the change.": (
            lambda p, x, a, q: x + flip_drift(p, x, a, q)
        ),
    },
)


def largest_step(
    dim: int, mean_norm: float, sigma: float, target: float, constant: float = 8.1
) -> float:
    allowed = target * mean_norm**2 / ((dim - 1) * sigma**2)
    return 2 * allowed / (4.3 + math.sqrt(4.3**2 + 4 * constant * allowed)) / mean_norm**2


guaranteed_step = Code(
    "guaranteed_step",
    points=2,
    reference=largest_step,
    cases=lambda rng: named(
        ["dim", "mean_norm", "sigma", "target"],
        [
            (5, 1.0, 0.25, 0.5),
            (2, 2.0, 0.5, 0.1),
            *((int(rng.integers(3, 900)), m, m / 5, 0.2) for m in (0.5, 3.0, 10.0)),
        ],
    ),
    absolute=0,
    mistakes={
        "You count d sideways directions. One of the d is along μ.": (
            lambda dim, *rest: largest_step(dim + 1, *rest)
        ),
        "You bound one sideways coordinate. θ⊥ has more than one.": (
            lambda dim, *rest: largest_step(2, *rest)
        ),
        "You dropped the 8.1, so your step is too large for the guarantee.": partial(
            largest_step, constant=0
        ),
        "That is a = α‖μ‖². Return α.": lambda *case: largest_step(*case) * case[1] ** 2,
        "You divided a by ‖μ‖. It is α‖μ‖².": lambda *case: largest_step(*case) * case[1],
        "You used σ where the bound has r = σ/‖μ‖.": (
            lambda dim, m, sigma, target: largest_step(dim, m, sigma * m, target)
        ),
        "You bound E‖θ⊥‖² itself. The target is for ‖μ‖² times that.": (
            lambda dim, m, sigma, target: largest_step(dim, m, sigma, target * m**2)
        ),
    },
)


def two_number_step(
    along: float,
    across: float,
    dim: int,
    sigma: float,
    alpha: float,
    rng: Generator,
    *,
    mistake: str = "",
) -> tuple[float, float]:
    z_1, z_2, new_1, new_2 = rng.standard_normal(4).tolist()
    sideways = 0 if mistake == "margin" else across * sigma * z_2
    if along * (1 + sigma * z_1) + sideways >= 1 and mistake != "always":
        return along, across
    if mistake == "redrawn":
        z_1, z_2 = new_1, new_2
    faulty = {"count": rng.chisquare(dim - 1), "plane": 0, "mean": dim - 2}
    others = faulty.get(mistake, rng.chisquare(dim - 2))
    square = (across + alpha * sigma * z_2) ** 2 + (alpha * sigma) ** 2 * others
    if mistake == "perpendicular":
        square -= 2 * across * alpha * sigma * z_2
    return along + alpha * (1 + sigma * z_1), square if mistake == "squared" else math.sqrt(square)


def step_events(along: float, across: float, dim: int, sigma: float, alpha: float) -> list[Event]:
    """Chances by quadrature over Z₂, widened to cover its error. It needs `along` > 0."""
    z_2, stride = special.ndtri((np.arange(1000) + 0.5) / 1000), alpha * sigma
    highest = (1 - along - across * sigma * z_2) / (along * sigma)  # the Z₁ that still updates

    def moved(result: Any) -> bool:
        new_along, new_across = result
        return not (math.isclose(new_along, along) and math.isclose(new_across, across))

    def event(text: str, happens: Callable[[Any], bool], chances: Array) -> Event:
        return Event(
            text, happens, (max(chances.mean() - 0.003, 0), min(chances.mean() + 0.003, 1))
        )

    def along_below(z: float) -> Event:
        limit = along + alpha + stride * z
        text = f"θ moved, and `along` ended below {limit:.9g}"
        return event(
            text, lambda r: moved(r) and r[0] < limit, special.ndtr(np.minimum(highest, z))
        )

    def across_below(limit: float) -> Event:
        room = np.maximum(limit**2 - (across + stride * z_2) ** 2, 0) / stride**2
        text = f"θ moved, and `across` ended below {limit:.3g}"
        return event(
            text,
            lambda r: moved(r) and r[1] < limit,
            special.ndtr(highest) * special.chdtr(dim - 2, room),
        )

    typical = math.sqrt(across**2 + stride**2 * (dim - 1))
    return [
        Event("the result is a pair, with `across` ≥ 0", lambda r: len(r) == 2 and r[1] >= 0, 1),
        event("θ moved", moved, special.ndtr(highest)),
        *map(along_below, (-0.7, 0, 0.7)),
        *(across_below(share * typical) for share in (0.35, 0.5, 0.7, 0.9, 1.1, 1.5)),
    ]


hinge_step = Random(
    "hinge_step",
    points=4,
    reference=two_number_step,
    cases=lambda rng: named(
        ["along", "across", "dim", "sigma", "alpha"],
        [
            (1.0, 0.0, 3, 0.5, 1.0),
            (0.01, 0.0, 3, 0.5, 3.0),
            (0.5, int(rng.integers(25, 35)) / 10, 4, 1.5, 0.5),
            (0.5, 0.5, 10**15, 1.0, 1e-7),
        ],
    ),
    events=step_events,
    draws=1000,
    off_limits=LIBRARY,
    mistakes={
        diagnosis: partial(two_number_step, mistake=mistake)
        for mistake, diagnosis in {
            "always": "You always update. The hinge lets go once the margin reaches 1.",
            "redrawn": "Your margin and your update use different draws. They share one sample.",
            "count": "You have one sideways coordinate too many. Two of the d are drawn already.",
            "plane": "You stay in the plane. The sample has noise in all the other directions too.",
            "perpendicular": "You take all the sideways noise to be perpendicular to θ. One "
            "coordinate of it lies along the sideways part of θ, and can shorten it.",
            "margin": "Your margin leaves out the sideways part of θ, which meets noise too.",
            "mean": "You use the mean of the other coordinates' squares. Draw their sum.",
            "squared": "You return the squared length of the sideways part. Return its length.",
        }.items()
    },
)
