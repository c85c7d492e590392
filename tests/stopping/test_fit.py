import re
from functools import partial
from itertools import repeat

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.special import expit
from scipy.stats import norm
from sklearn.linear_model import LogisticRegression, SGDClassifier

from course_lib import data, stopping
from course_lib.classroom.material import MATERIAL
from course_lib.labs.shared.trials import trials
from course_lib.stopping import classifier, rules
from course_lib.stopping.algorithm import Draw

LOSSES = ["logistic", "hinge"]
bare_fit = partial(stopping.fit, bare=True)


def draws(samples, step_size, loss, dimension=1):
    return list(
        stopping.margin_steps(samples, np.zeros(dimension), step_size, stopping.PULLS[loss])
    )


@pytest.mark.parametrize(("a", "T"), [(2, 1), (1, 3), (1 / 2, 6), (1 / 8, 22), (2**-10, 2784)])
def test_noiseless_stopping_times_are_the_exact_ones(a, T):
    assert len(draws(repeat(np.ones(1)), a, "logistic")) - 1 == T
    assert len(draws(repeat(np.ones(1)), a, "hinge")) - 1 == np.ceil(1 / a)


@pytest.mark.parametrize(
    ("loss", "mean", "error"), [("logistic", 32.5765, 0.043), ("hinge", 15.4451, 0.024)]
)
def test_mean_stopping_time_matches_an_independent_simulation(loss, mean, error):
    samples = np.random.default_rng(0).normal([1, 0], 0.5, size=(2000, 100, 2))
    times = np.array([len(draws(run, 0.05, loss, dimension=2)) - 1 for run in samples])
    assert abs(times.mean() - mean) < 4 * np.hypot(error, times.std() / np.sqrt(len(times)))


@pytest.mark.parametrize(("loss", "peer_loss"), [("logistic", "log_loss"), ("hinge", "hinge")])
def test_the_updates_are_scikit_learns(digits, loss, peer_loss):
    model = bare_fit(digits.X_train, digits.y_train, loss, seed=3)
    rows = np.random.default_rng(3).permutation(800)[100 : 100 + model.updates]
    peer = SGDClassifier(
        peer_loss,
        penalty=None,
        fit_intercept=False,
        shuffle=False,
        learning_rate="constant",
        eta0=model.step_size,
    ).partial_fit(digits.X_train[rows] - model.centre, digits.y_train[rows], classes=[0, 1])
    assert model.theta == pytest.approx(peer.coef_[0], abs=1e-12)
    assert model.margins[:-1].max() < 1 <= model.margins[-1]


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("sigma", [0, 0.5])
def test_shifting_rescaling_and_rotating_change_nothing(loss, sigma):
    for seed in range(20):
        rng = np.random.default_rng(seed)
        X, y = stopping.two_gaussians(300, rng.normal(size=4), rng.normal(size=4), sigma, seed)
        rotation = np.linalg.qr(rng.normal(size=(4, 4))).Q
        moved = 10 ** rng.uniform(-50, 50) * (X @ rotation + 1000 * rng.normal(size=4))
        model, other = bare_fit(X, y, loss, seed=seed), bare_fit(moved, y, loss, seed=seed)
        assert other.updates == model.updates
        assert other.scores(moved) == pytest.approx(model.scores(X), abs=1e-8)


def test_reaching_the_cap_is_not_called_stopping(digits):
    full = stopping.fit(digits.X_train, digits.y_train)
    for cap, status in [
        (0, "out of updates"),
        (full.updates - 1, "out of updates"),
        (full.updates, "stopped"),
    ]:
        model = stopping.fit(digits.X_train, digits.y_train, max_updates=cap)
        assert (model.status, model.updates) == (status, cap) and status in repr(model)


def test_a_rare_class_is_waited_for_and_the_centre_is_the_midpoint():
    y = np.arange(5000) == 4321
    model = bare_fit(4.0 * y[:, None], y)
    assert model.preliminary > 100 and model.centre.tolist() == [2]
    assert np.array_equal(model.predict(4.0 * y[:, None]), y)


def test_a_seed_may_be_a_generator(digits):
    first, second, third = (
        stopping.fit(digits.X_train, digits.y_train, seed=seed).theta
        for seed in (5, np.random.default_rng(5), 6)
    )
    assert np.array_equal(first, second) and not np.array_equal(first, third)


@pytest.mark.parametrize("length", [0.01, 1, 8, 200])
@pytest.mark.parametrize("sigma", [0.05, 1, 3])
def test_expected_losses_match_numerical_integration(length, sigma):
    theta, mean, deviation = length * np.array([0.6, 0.8]), 0.6 * length, sigma * length
    penalties = {"logistic": lambda u: np.logaddexp(0, -u), "hinge": lambda u: max(0, 1 - u)}
    kinks = np.clip((np.array([-40, -5, 0, 1, 5, 40]) - mean) / deviation, -9, 9)
    for loss, penalty in penalties.items():
        integral = quad(
            lambda z, f=penalty: f(mean + deviation * z) * norm.pdf(z), -10, 10, points=kinks
        )[0]
        assert stopping.expected_loss(theta, [1, 0], sigma, loss) == pytest.approx(
            integral, abs=1e-6
        )


def test_degenerate_margins():
    assert stopping.accuracy([[0, 0], [1, 0], [-1, 0]], [1, 0], 0).tolist() == [0.5, 1, 0]
    assert stopping.expected_loss([0, 0], [1, 0], 1) == pytest.approx(np.log(2))
    assert stopping.expected_loss([1, 0], [1, 0], 0, "hinge") == 0


def plain_loop(X, y, loss, rule, seed):
    """Every named rule, written out with no library code. Returns scores, updates and work."""
    rng, n = np.random.default_rng(seed), len(X)
    order = np.concatenate([rng.permutation(n) for _ in range(20)])
    first, labels = X[order[:100]], y[order[:100]]
    means = np.array([first[labels == label].mean(axis=0) for label in (0, 1)])
    spread = np.sum((first - means[labels]) ** 2) / 100
    long = rule in ("epoch", "plateau")
    features = np.column_stack([X - means.mean(axis=0), np.full(n, long * np.sqrt(spread / 10))])
    xi = (2 * y[:, None] - 1) * features
    p = int(rule.split("-")[1]) if "-" in rule else 0
    held_out = order[n - p : n]
    rows = iter(order[100:][~np.isin(order[100:], held_out)])
    theta, thetas, wrong, best, k, work = np.zeros(xi.shape[1]), [], [], -1, None, 0
    for t in range(10**5):
        sample = xi[next(rows)]
        u = sample @ theta
        thetas.append(theta)
        k = t if k is None and u >= 1 else k
        stop = {"margin": u >= 1, "1.5k": k is not None and t >= 1.5 * k}.get(rule, False)
        if rule == "fresh":
            stop, work = xi[next(rows)] @ theta >= 1, work + 1
        if p and t and t % (2 * p) == 0:
            score, work = np.sum(xi[held_out] @ theta > 0), work + p
            stop, best = score <= best, score
        if rule == "plateau" and t in (1000, 2000, 4000):
            a, b = np.mean(wrong[t // 4 : t // 2]), np.mean(wrong[t // 2 :])
            stop = a - b + 2 * np.sqrt(4 * a * (1 - a) / t + 2 * b * (1 - b) / t) <= 0.015
        if stop or (long and t == n - 100):
            final = np.average(thetas, axis=0, weights=range(t + 1)) if long else theta
            return features @ final, t, work
        wrong.append(u <= 0)
        pull = expit(-u) if loss == "logistic" else u < 1
        theta = theta + (2 if long else 0.1) / spread * pull * sample


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("rule", rules.NAMED)
def test_every_rule_agrees_with_a_plain_loop(rule, loss):
    for seed, (n, sigma) in enumerate([(500, 0.8), (600, 0.3), (4500, 0.3), (4500, 0.5)]):
        X, y = stopping.two_gaussians(n, np.zeros(30), np.full(30, 0.4), sigma, seed)
        model = bare_fit(X, y, loss, rule=rule, seed=seed)
        scores, updates, work = plain_loop(X, y, loss, rule, seed)
        assert (model.updates, model.scored, model.cost) == (updates, work, 100 + updates + work)
        assert model.scores(X) == pytest.approx(scores, abs=1e-5)


MAKERS = {
    "fresh": rules.fresh_margin,
    "1.5k": rules.overtime,
    "validation-8": partial(rules.small_validation, 8),
    "validation-32": partial(rules.small_validation, 32),
    "epoch": rules.epochs,
    "plateau": rules.plateau,
}


@pytest.mark.parametrize("name", MAKERS)
def test_a_rule_made_with_its_defaults_is_the_named_one(name):
    X, y = stopping.two_gaussians(1200, np.zeros(30), np.full(30, 0.4), 0.3)
    model = bare_fit(X, y, rule=MAKERS[name]())
    scores, updates, work = plain_loop(X, y, "logistic", name, seed=0)
    assert (model.updates, model.scored, model.rule) == (updates, work, rules.NAMED[name].name)
    assert model.scores(X) == pytest.approx(scores, abs=1e-5)


class Script:
    """A stand-in for a run, whose margins and validation scores are given in advance."""

    def __init__(self, margins, scores=()):
        self.margins, self._scores = margins, iter(scores)
        self._draws = self._replay()

    def _replay(self):
        for updates, margin in enumerate(self.margins):
            self.updates = updates
            yield Draw(None, None, margin)

    def __iter__(self):
        return self._draws

    first_epoch = __iter__

    def skip(self):
        pass

    def set_aside(self, size):
        pass

    def score(self, samples):
        return np.array(next(self._scores))


def stops_after(rule, margins, scores=()):
    run = Script(margins, scores)
    rule.watch(run)
    return run.updates


def test_a_margin_of_exactly_one_fires_each_test():
    margins = [0, 0.99, 1, 0, 0, 0]
    assert stops_after(rules.margin(), margins) == 2
    assert stops_after(rules.overtime(1), margins) == 2
    assert stops_after(rules.fresh_margin(), [0] * 6, scores=margins) == 2


def test_validation_goes_on_while_more_margins_are_positive_even_from_none():
    scores = [[-1, -1], [0.1, -1], [5, 0], [5, 5]]
    assert stops_after(rules.small_validation(2), [0] * 99, scores) == 3 * 4


def test_the_plateau_rule_looks_after_each_doubling_and_accepts_a_gain_equal_to_its_tolerance():
    learning = [-1] * 4 + [1] * 95
    assert stops_after(rules.plateau(0, caution=0, first_check=6), learning) == 24


@pytest.mark.parametrize(("tolerance", "stop"), [(0.0465, 1000), (0.0464, 2000)])
def test_the_plateau_rule_keeps_two_standard_errors_to_spare(tolerance, stop):
    # The error rate is 0.1 throughout, so they are 2√(0.09/250 + 0.09/500) = 0.04648 at first.
    assert stops_after(rules.plateau(tolerance), ([-1] + [1] * 9) * 300) == stop


def test_the_last_gain_leaves_out_the_first_quarter_and_counts_a_zero_margin_as_wrong():
    assert rules.last_gain([1] * 5 + [0] * 5 + [1] * 10) == (1, 0)


@pytest.mark.parametrize(("n", "count", "updates"), [(499, 1, 499), (500, 1, 400), (500, 0.1, 1)])
def test_an_epoch_pays_for_the_preliminary_sample_if_that_is_at_most_a_fifth(n, count, updates):
    X, y = stopping.two_gaussians(n, [0], [1], 1)
    assert stopping.fit(X, y, rule=rules.epochs(count)).updates == updates


def test_a_rule_may_be_any_callable_and_sees_no_update_before_its_loop():
    def watch(run, seen):
        seen.append(run.updates)
        next(iter(run))

    seen = []
    model = stopping.fit([[-1], [1]], ["a", "b"], rule=partial(watch, seen=seen))
    assert seen == [0] and model.rule == "your rule"
    assert model.predict([[5]]).tolist() == ["a"]  # θ = 0, and a tie goes to the first class


@pytest.mark.parametrize("seed", range(6))
def test_the_preliminary_sample_ends_with_the_first_example_of_the_other_class(seed):
    y = np.arange(12) < 3
    labels = y[np.random.default_rng(seed).permutation(12)].tolist()
    model = bare_fit(4.0 * y[:, None], y, preliminary=2, seed=seed)
    assert model.preliminary == labels.index(not labels[0]) + 1


@pytest.mark.parametrize(("X", "spread"), [([0, 0, 6, 6], 3**2), ([-1, 1, 5, 7], 1)])
def test_the_step_is_set_by_the_spread_or_without_any_by_the_distance_to_the_centre(X, spread):
    model = bare_fit(np.c_[X], [0, 0, 1, 1], relative_step=0.5)
    assert model.step_size == pytest.approx(0.5 / spread)


@pytest.mark.parametrize("rule", rules.NAMED)
@pytest.mark.parametrize("fit", [stopping.fit, bare_fit])
def test_every_rule_ignores_units_and_obeys_the_cap(rule, fit):
    X, y = stopping.two_gaussians(600, [0, 0, 0], [1, 2, 0], 1)
    model = fit(X, y, rule=rule)
    for scale in (1e-100, 255, 1e100):
        moved = scale * (X[:, ::-1] - 40)
        assert fit(moved, y, rule=rule).scores(moved) == pytest.approx(model.scores(X))
    for cap in (0, 3):
        capped = fit(X, y, rule=rule, max_updates=cap)
        assert (capped.status, capped.updates) == ("out of updates", cap)
        assert np.isfinite(capped.scores(X)).all()


def test_a_validation_set_is_never_learned_from_and_leaves_the_start_of_the_run_alone():
    X, y = stopping.two_gaussians(300, [0], [1], 1)
    held_out, learned = [], []

    def spy(run):
        held_out.extend([*run.set_aside(20)[:, 0], *run.set_aside(12)[:, 0]])
        learned.extend(draw.xi[0] for draw in run)

    model = bare_fit(X, y, rule=spy, max_updates=1000)
    assert (len(set(held_out)), len(set(learned)), len({*held_out, *learned})) == (32, 268, 300)
    plain = bare_fit(X, y, rule=list, max_updates=1000)
    assert np.array_equal(model.margins[:168], plain.margins[:168])


@pytest.mark.parametrize("n", [2, 4, 30, 101, 499, 500, 1100, 3000])
def test_the_plateau_rule_learns_from_any_size_of_table_in_at_most_one_epoch(n):
    y = np.arange(n) % 2
    X = np.random.default_rng(n).normal(4.0 * y[:, None], 0.5, (n, 3))
    model = stopping.fit(X, y, rule="plateau", seed=0)
    assert np.array_equal(model.predict(X), y)
    assert model.updates <= n and (n < 500 or model.cost <= n)
    assert model.status == ("stopped" if n >= 1100 else "out of samples")
    assert model.status in repr(model) and "plateau" in repr(model)


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize(("d", "share"), [(1, 0.5), (2, 0.05), (20, 0.05), (20, 0.5), (100, 0.2)])
def test_the_plateau_rule_is_near_logistic_regression_with_unequal_classes_too(d, share, loss):
    rng = np.random.default_rng(d)
    y = rng.random(24_000) < share
    X = rng.normal(size=(len(y), d)) + 2 * np.outer(y, np.eye(d)[0])
    split = data.Dataset(X[:12_000], y[:12_000], X[12_000:], y[12_000:], ("0", "1"))
    peer = LogisticRegression().fit(split.X_train, split.y_train).score(split.X_test, split.y_test)
    assert trials(split, "plateau", runs=6, loss=loss)["accuracy"].mean() > peer - 0.01


def test_epochs_may_be_several_or_a_fraction(digits):
    for count in (0.5, 1, 3):
        model = stopping.fit(digits.X_train, digits.y_train, rule=rules.epochs(count))
        assert (model.cost, model.status) == (800 * count, "stopped")
    endless = stopping.fit(digits.X_train, digits.y_train, rule=rules.epochs(1e308), max_updates=9)
    assert endless.status == "out of updates"


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (lambda: "platau", "rule must be 'margin' or .* but is 'platau'"),
        (lambda: None, "rule must be"),
        (lambda: rules.plateau, "makes a rule: call it"),
        (lambda: lambda run: None, "drew no sample"),
        (lambda: lambda run: [run.set_aside(1) for _ in run], "before the loop"),
        (lambda: "validation-128", "at most half of the 200 rows"),
        (lambda: rules.small_validation(0), "size must be a whole number"),
        (lambda: rules.overtime(0.5), "factor must be at least 1"),
        (lambda: rules.epochs(0), "count must be positive"),
        (lambda: rules.plateau(tolerance=np.nan), "tolerance must be finite"),
        (lambda: rules.plateau(tolerance=1.5), "One point is 0.01"),
        (lambda: rules.Rule(print, "mine"), "needs a function of the run as watch"),
        (lambda: rules.plateau(first_check=2), "first_check must be a whole number from 4"),
    ],
)
def test_a_bad_rule_is_named(digits, rule, message):
    with pytest.raises(ValueError, match=message):
        stopping.fit(digits.X_train[:200], digits.y_train[:200], rule=rule())


def test_the_examples_in_the_manual_run(capsys):
    page = (MATERIAL / "docs/library/stopping.md").read_text("utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
    assert capsys.readouterr().out.count("Model(stopped by fifty") == 2


# From an independent implementation, 40 runs each: accuracy, its deviation, and mean updates.
FULL_SIZE = {
    "margin": [(0.920, 0.008, 175), (0.773, 0.012, 111)],
    "1.5k": [(0.924, 0.006, 262), (0.774, 0.011, 166)],
    "validation-8": [(0.871, 0.035, 37), (0.762, 0.020, 37)],
    "validation-32": [(0.917, 0.012, 174), (0.777, 0.011, 160)],
    "validation-128": [(0.931, 0.005, 730), (0.808, 0.012, 845)],
}


@pytest.mark.slow
@pytest.mark.parametrize("rule", FULL_SIZE)
def test_the_five_tests_on_the_full_sets_match_an_independent_table(rule, full_mnist, frog_truck):
    for images, expected in zip([full_mnist(7, 9), frog_truck], FULL_SIZE[rule], strict=True):
        (accuracy, deviation, updates), runs = expected, trials(images, rule, runs=20)
        errors = 4 * np.sqrt(1 / 20 + 1 / 40)
        assert runs["accuracy"].mean() == pytest.approx(accuracy, abs=errors * deviation)
        assert runs["updates"].mean() == pytest.approx(updates, abs=errors * runs["updates"].std())


def test_the_default_fit_returns_what_algorithm_1_found(monkeypatch):
    def doubled(*arguments):
        for draw in stopping.margin_steps(*arguments):
            yield draw._replace(theta=2 * draw.theta)

    X, y = stopping.two_gaussians(300, [-1, 0], [1, 0], 0.5)
    theta = stopping.fit(X, y).theta
    monkeypatch.setattr(classifier, "margin_steps", doubled)
    assert theta.any() and (stopping.fit(X, y).theta == 2 * theta).all()


@pytest.mark.parametrize("bare", [False, True])
@pytest.mark.parametrize("loss", LOSSES)
def test_algorithm_1_is_the_margin_test_on_a_watched_run_at_every_cap(loss, bare):
    fit = partial(stopping.fit, *stopping.two_gaussians(300, [-1, 0], [1, 0], 1), loss, bare=bare)
    needed = fit().updates
    for cap in (0, needed - 1, needed, None):
        direct = fit(max_updates=cap)
        watched = fit(max_updates=cap, rule=lambda run: rules.margin().watch(run))
        assert (direct.status, direct.updates) == (watched.status, watched.updates)
        assert np.array_equal(direct.theta, watched.theta)
        assert np.array_equal(direct.margins, watched.margins)
