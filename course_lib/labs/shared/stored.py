"""The stored full-size results, as the tables of lessons 12 and 13."""

from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np
from IPython.display import Markdown

from course_lib import stopping
from course_lib.inputs import Array
from course_lib.labs.shared import trials

METHODS = {
    "plateau": "plateau rule",
    "epoch": "one averaged epoch",
    "scikit-learn": "scikit-learn's early stopping",
    "margin": "margin test",
    "default plateau": "plateau rule without `bare`",
}


def table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> Markdown:
    lines = [heading, [":--", *["--:"] * (len(heading) - 1)], *rows]
    return Markdown("\n".join(f"| {' | '.join(line)} |" for line in lines))


def scoreboard(problem: str) -> Markdown:
    """Means and standard deviations over the 40 stored runs of each test."""
    results, rows = trials.stored()["poster"][problem], []
    for rule in trials.FIVE_TESTS:
        rows.append([rule])
        for loss in stopping.PULLS:
            accuracy, updates, cost = (
                np.array(results[loss][rule][key]) for key in ("accuracy", "updates", "cost")
            )
            rows[-1] += [
                f"{100 * accuracy.mean():.1f} ± {100 * accuracy.std():.1f}",
                f"{updates.mean():.0f} ± {updates.std():.0f}",
                f"{cost.mean():,.0f}",
            ]
    columns = [text for loss in stopping.PULLS for text in (f"{loss}: % right", "updates", "cost")]
    return table([f"{problem} (stored)", *columns], rows)


def gaps() -> Markdown:
    rows = []
    for name, entry in trials.stored()["poster"].items():
        margin = [np.mean(entry[loss]["margin"]["accuracy"]) for loss in stopping.PULLS]
        shares = [*margin, *entry["directions"].values(), trials.stored()["contest"][name]["best"]]
        rows.append([name, *(f"{share:.1%}" for share in shares)])
    heading = ["margin test, logistic", "hinge", "direction μ", "(Σ + λI)⁻¹μ", "converged"]
    return table(["Full sets (stored)", *heading], rows)


def steps() -> Markdown:
    pairs = trials.stored()["tuning"]
    keys = [key for key in next(iter(pairs.values())) if key != "runs"]
    rows = [[name, *(f"{100 * pair[key]:z.2f}" for key in keys)] for name, pair in pairs.items()]
    return table(["Tuning pair (stored)", *keys], rows)


def patience() -> Markdown:
    """Mean epochs on the tuning pairs' whole training sets, at tolerances near the default."""
    entry, shown = trials.stored()["patience"], [5, 10, 13, 14, 15, 20]
    epochs = {**entry["epochs"], "mean": np.mean(list(entry["epochs"].values()), axis=0)}
    rows = [[name, *(f"{costs[i]:.3f}" for i in shown)] for name, costs in epochs.items()]
    heading = [f"τ = {100 * entry['tolerances'][i]:.1f}" for i in shown]
    return table(["Epochs (stored)", *heading], rows)


def contest(method: str, loss: str) -> Array:
    """Rows for the gap and its interval's half-width, in points, and the epochs, by problem."""
    rows = [row[loss][method] for row in trials.stored()["contest"].values()]
    return np.transpose([(100 * r["gap"], 100 * r["half_width"], r["epochs"]) for r in rows])


def summary() -> Markdown:
    names, rows = list(trials.stored()["contest"]), []
    for (method, label), loss in product(METHODS.items(), stopping.PULLS):
        gap, _, epochs = contest(method, loss)
        worst = f"{gap.max():.2f} ({names[gap.argmax()]})"
        cost = f"{epochs.mean():.2f}", f"{epochs.max():.2f}"
        rows.append([f"{label}, {loss}", f"{gap.mean():.2f}", worst, str(np.sum(gap > 1)), *cost])
    heading = ["mean gap", "worst gap", "misses", "mean epochs", "most epochs"]
    return table(["46 problems (stored)", *heading], rows)


def mistakes() -> dict[str, tuple[int, int]]:
    """Test mistakes of the plateau rule with seed 0, and the size of the test set."""
    counts = {name: entry["certificate"] for name, entry in trials.stored()["poster"].items()}
    return {f"{name} (stored)": (entry["mistakes"], entry["n"]) for name, entry in counts.items()}
