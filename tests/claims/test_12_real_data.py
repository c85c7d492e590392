import numpy as np
import pytest
from scipy.stats import norm
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from course_lib import data, stopping
from course_lib.classroom import notebooks
from course_lib.classroom.material import MATERIAL
from course_lib.labs import real_data
from course_lib.labs.shared import trials
from course_lib.labs.shared.failures import World

BOTH_LOSSES = pytest.mark.parametrize("loss", stopping.PULLS)
PROBLEMS = ["7 v 9", "frog v truck"]


def cosine(a, b):
    return a @ b / np.linalg.norm(a) / np.linalg.norm(b)


@pytest.mark.parametrize("seed", range(3))
def test_proposition_12_1_the_best_direction_and_both_minimisers(seed):
    rng = np.random.default_rng(seed)
    root, mu = np.eye(3) + 0.4 * rng.normal(size=(3, 3)), 0.4 * rng.normal(size=3) + [0.5, 0, 0]
    covariance, xi = root.T @ root, mu + rng.normal(size=(30_000, 3)) @ root
    best = np.linalg.solve(covariance, mu)
    thetas = np.vstack([best, mu, rng.normal(size=(30, 3))])
    formula = norm.cdf(thetas @ mu / np.sqrt(np.sum(thetas @ covariance * thetas, axis=1)))
    assert np.mean(xi @ thetas.T > 0, axis=0) == pytest.approx(formula, abs=0.012)
    assert formula[1:].max() < formula[0] == pytest.approx(norm.cdf(np.sqrt(mu @ best)))

    signs = np.resize([1, -1], len(xi))
    hinge = LinearSVC(loss="hinge", C=0.1, fit_intercept=False, tol=0.05, random_state=0)
    for peer in (LogisticRegression(C=1e6, fit_intercept=False), hinge):
        theta = peer.fit(signs[:, None] * xi, signs).coef_[0]
        assert cosine(root @ theta, root @ best) > 0.995


def test_a_faulty_sensor_breaks_the_best_direction():
    mu, jumps, chances = np.array([1, 0.3]), np.array([-30, 0, 30]), [0.005, 0.99, 0.005]

    def exact(theta):
        return norm.cdf((theta @ mu + theta[0] * jumps) / np.linalg.norm(theta)) @ chances

    assert 1 + jumps**2 @ chances == pytest.approx(10)
    assert exact(mu / [10, 1]) < exact(mu) - 0.1


@pytest.mark.parametrize("q", [0.1, 0.3, 0.45])
def test_proposition_12_2_random_flips_shrink_the_mean(q):
    rng = np.random.default_rng(1)
    xi = rng.exponential([1, 2, 0.5], size=(200_000, 3))
    flipped = np.where(rng.random((len(xi), 1)) < q, -xi, xi)
    assert flipped.mean(axis=0) == pytest.approx((1 - 2 * q) * np.array([1, 2, 0.5]), abs=0.025)


def test_an_adversary_with_under_a_third_of_the_labels_turns_the_classifier_round(digits):
    X, y = digits.X_train, digits.y_train.copy()
    xi = (2 * y[:, None] - 1) * (X - X.mean(axis=0))
    y[np.argsort(-xi @ xi.mean(axis=0))[:260]] ^= 1
    assert np.mean((2 * y[:, None] - 1) * (X - X.mean(axis=0)), axis=0) @ xi.mean(axis=0) < 0
    corrupted = data.Dataset(X, y, digits.X_test, digits.y_test, digits.names)
    assert trials.trials(corrupted, "margin", runs=10)["accuracy"].mean() < 0.5


def test_the_stopped_hinge_is_a_plain_sum():
    samples = np.random.default_rng(0).normal(0.3, 1, (500, 10))
    *learned, last = stopping.margin_steps(samples, np.zeros(10), 0.01, stopping.PULLS["hinge"])
    assert len(learned) > 20 and last.theta == pytest.approx(0.01 * samples[: len(learned)].sum(0))


def test_stopping_costs_accuracy_on_clean_labels_and_saves_it_on_corrupted_ones(digits):
    curves, updates, accuracies = real_data.corrupted_runs(digits, runs=6, seed=7)
    saved = (accuracies - curves[..., -1]).mean(axis=-1)
    assert (saved[:, 0] < -0.02).all() and (saved[:, -2:].mean(axis=1) > 0.05).all()
    assert (np.diff(updates.mean(axis=-1)[:, [0, 2, -1]]) > 0).all()


@pytest.mark.parametrize("pair", [(0, 1), (2, 3), (4, 9), (5, 8), (6, 7)])
def test_on_any_pair_the_test_ends_near_the_class_mean_direction(pair):
    digits = data.mnist_sample(*pair)
    below = trials.two_directions(digits)["μ"] - trials.trials(digits, "margin")["accuracy"].mean()
    assert abs(below) < 0.03


@pytest.fixture(scope="module")
def lesson():
    """The functions that the lesson defines on the page."""
    names = {"np": np, "stopping": stopping}
    for cell in notebooks.read(MATERIAL / "notebooks" / "12_real_data.ipynb").cells:
        if cell.cell_type == "code" and cell.source.startswith("def "):
            exec(cell.source, names)
    return names


@pytest.mark.pristine
@pytest.mark.parametrize(
    ("world", "failure", "at_most", "remedy", "best"),
    [
        (World(shift=1), "careless(lambda X: 0)", 0.75, "protocol", 0.977),
        (World(scale=255), "careless(lambda X: 0)", 0.85, "protocol", 0.977),
        (World(positives=0.05), "careless(lambda X: X.mean(0))", 0.72, "protocol", 0.992),
        (World(positives=0.05, sigma=1), "protocol", 0.91, "moved_boundary", 0.960),
        (World(correlation=0.95, sigma=1), "protocol", 0.87, "after(whitened)", 0.999),
        (World(nuisance=20), "protocol", 0.76, "after(standardised)", 0.977),
        (World(freedom=2), "protocol", 0.88, "after(clipped)", 0.908),
        (World(freedom=1), "protocol", 0.58, "after(clipped)", 0.852),
    ],
)
def test_each_failure_fails_and_its_remedy_works(lesson, world, failure, at_most, remedy, best):
    trainers = eval(failure, lesson), eval(remedy, lesson)
    broken, mended = world.accuracies(*trainers, runs=30, seed=5).mean(axis=-1)
    assert world.best_accuracy() == pytest.approx(best, abs=0.001)
    assert (broken < at_most).all() and (mended > broken + 0.025).all()
    assert best - 0.03 < mended[0] < best + 0.005
    if remedy == "moved_boundary":
        assert (mended > 0.95).all()


@pytest.mark.pristine
def test_the_default_cures_units_and_correlation_and_eases_heavy_tails(lesson):
    default = lesson["default"]

    def means(world, *trainers):
        return world.accuracies(*trainers, seed=5).mean(axis=-1)

    assert means(World(nuisance=20), default) == pytest.approx(means(World(), default))
    bare, eased, clipped = means(
        World(freedom=1), lesson["protocol"], default, lesson["after"](lesson["clipped"])
    )
    assert (bare + 0.2 < eased).all() and (eased < clipped).all()
    assert (means(World(correlation=0.95, sigma=1), default) > 0.98).all()
    rare, rng = World(positives=0.05, sigma=1), np.random.default_rng(5)
    assert (means(rare, default) < means(rare, lesson["protocol"])).all()
    (X, y), (X_new, y_new) = rare.draw(2000, rng), rare.draw(20_000, rng)
    found = [train(X, y, "logistic")(X_new)[y_new == 1] for train in (lesson["protocol"], default)]
    assert found[0].mean() + 0.1 < found[1].mean()


def test_with_no_signal_logistic_runs_drag_on_and_hinge_runs_stop():
    tables = [World(signal=0).draw(20_100, np.random.default_rng(s)) for s in range(50, 62)]
    logistic, hinge = (
        [stopping.fit(X, y, loss, max_updates=20_000, bare=True).updates for X, y in tables]
        for loss in stopping.PULLS
    )
    assert np.median(logistic) > 3000 and max(logistic) == 20_000 and max(hinge) < 1000
    faint = [World(signal=0.1).draw(2000, np.random.default_rng(s)) for s in range(12)]
    on_faint = [stopping.fit(X, y, "hinge", bare=True).updates for X, y in faint]
    assert 0.5 < np.median(hinge) / np.median(on_faint) < 2
    assert (
        np.median([stopping.fit(X, y, relative_step=1, bare=True).updates for X, y in tables]) < 100
    )


def test_the_covariance_of_all_the_data_gives_the_best_direction_too():
    X, _ = World(correlation=0.8, sigma=1).draw(50_000, np.random.default_rng(3))
    pooled = np.cov(X[:, :2].T)
    assert pooled[0, 0] == pytest.approx(2, abs=0.05)
    assert cosine(np.linalg.solve(pooled, [1, 0]), np.array([1, -0.8])) > 0.9999


def stored(problem, loss, rule, key):
    return np.array(trials.stored()["poster"][problem][loss][rule][key])


@BOTH_LOSSES
@pytest.mark.parametrize("problem", PROBLEMS)
def test_the_prose_reads_the_stored_table_rightly(problem, loss):
    def mean(rule, key="accuracy"):
        return stored(problem, loss, rule, key).mean()

    def variation(rule):
        return stored(problem, loss, rule, "updates").std() / mean(rule, "updates")

    behind = 100 * (mean("validation-32") - mean("margin"))
    assert round(behind) in ([0, 1] if loss == "logistic" else [2, 3])
    assert loss == "hinge" or 0 < mean("1.5k") - mean("margin") < 0.01
    assert max(trials.FIVE_TESTS, key=mean) == "validation-128"
    assert min(trials.FIVE_TESTS, key=mean) == "validation-8"
    assert mean("validation-128", "cost") > 4 * mean("margin", "cost")
    assert mean("fresh", "updates") == pytest.approx(mean("margin", "updates"), rel=0.06)
    assert variation("margin") == pytest.approx(0.15 if problem == "7 v 9" else 0.3, abs=0.05)
    assert problem != "7 v 9" or variation("validation-32") == pytest.approx(0.3, abs=0.03)
    scatter = {rule: stored(problem, loss, rule, "accuracy").std() for rule in trials.FIVE_TESTS}
    assert scatter["margin"] > max(0.9 * scatter["validation-32"], scatter["validation-128"])

    best, directions = (
        trials.stored()["contest"][problem]["best"],
        trials.stored()["poster"][problem]["directions"],
    )
    gaps = {"logistic": [5, 12], "hinge": [7, 13]}
    assert round(100 * (best - mean("margin"))) == gaps[loss][PROBLEMS.index(problem)]
    assert loss == "hinge" or abs(mean("margin") - directions["μ"]) < 0.01
    assert best - directions["Σ⁻¹μ"] < (best - mean("margin")) / 4
