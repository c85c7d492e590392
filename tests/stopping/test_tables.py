"""The default of `stopping.fit` on untidy tables: mixed units, outliers and rare classes."""

from collections import Counter
from itertools import islice

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import fractional_matrix_power
from scipy.stats import norm
from sklearn import datasets
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import train_test_split
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from course_lib import stopping
from course_lib.stopping import rules, run
from course_lib.stopping._whitening import whitening

BOTH_LOSSES = pytest.mark.parametrize("loss", stopping.PULLS)
EVERY_RULE = pytest.mark.parametrize("rule", rules.NAMED)
BEST = norm.cdf(2)  # the best balanced accuracy on `easy`


def easy(n=3000, share=0.5, seed=0):
    """Five Gaussian columns. In the first, the classes are four standard deviations apart."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(n) < round(share * n)
    return rng.normal(size=(n, 5)) + 4 * np.outer(y, np.eye(5)[0]), y


def balanced_accuracies(X, y, X_test, y_test, seeds=5, **options):
    models = (stopping.fit(X, y, seed=seed, **options) for seed in range(seeds))
    return np.array([balanced_accuracy_score(y_test, model.predict(X_test)) for model in models])


def peer_accuracy(X, y, X_test, y_test):
    peer = make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced"))
    return balanced_accuracy_score(y_test, peer.fit(X, y).predict(X_test))


def split(X, y, seed=1):
    X, X_test, y, y_test = train_test_split(X, y, test_size=0.4, stratify=y, random_state=seed)
    return X, y, X_test, y_test


def wine_without(label):
    X, y = datasets.load_wine(return_X_y=True)
    return X[y != label], y[y != label]


REAL = {f"wine without {label}": wine_without(label) for label in range(3)}
REAL["breast cancer"] = datasets.load_breast_cancer(return_X_y=True)


@BOTH_LOSSES
@pytest.mark.parametrize("name", REAL)
def test_on_real_tables_the_margin_test_comes_near_the_standardised_class_means(name, loss):
    X, y, X_test, y_test = parts = split(*REAL[name])
    peer = make_pipeline(StandardScaler(), NearestCentroid()).fit(X, y)
    expected = balanced_accuracy_score(y_test, peer.predict(X_test))
    assert balanced_accuracies(*parts, 20, loss=loss).mean() > expected - 0.03


@BOTH_LOSSES
@pytest.mark.parametrize("name", REAL)
@pytest.mark.parametrize("rule", ["plateau", "epoch"])
def test_on_real_tables_an_averaged_rule_comes_near_logistic_regression(name, rule, loss):
    splits = [split(*REAL[name], seed) for seed in range(1, 6)]
    ours = np.mean([balanced_accuracies(*parts, rule=rule, loss=loss) for parts in splits])
    assert ours > np.mean([peer_accuracy(*parts) for parts in splits]) - 0.025


def with_an_outlier(column):
    return np.where(np.arange(len(column)) % 500 == 7, 1e12, column)


UNTIDY = {
    "row number": lambda X, y, rng: np.c_[X, np.arange(len(X))],
    "time stamp": lambda X, y, rng: np.c_[X, 1.7e18 + 1e9 * np.arange(len(X))],
    "constant": lambda X, y, rng: np.c_[X, np.full((len(X), 3), [0, 0.1, 1e200])],
    "one-hot": lambda X, y, rng: np.c_[X, np.eye(20)[rng.integers(20, size=len(X))]],
    "rare flags": lambda X, y, rng: np.c_[X, 1e6 * (rng.random((len(X), 20)) < 0.002)],
    "heavy tail": lambda X, y, rng: np.c_[X, rng.lognormal(0, 2, len(X))],
    "outliers in the signal": lambda X, y, rng: np.c_[with_an_outlier(X[:, 0]), X[:, 1:]],
    "outliers in the noise": lambda X, y, rng: np.c_[X, with_an_outlier(rng.random(len(X)))],
    "missing codes": lambda X, y, rng: np.c_[
        X, np.where(rng.random(X.shape) < 0.05, -999, X[::-1])
    ],
    "copies": lambda X, y, rng: np.c_[X, 3 * X + 1, X.sum(axis=1)],
    "outliers in a flag": lambda X, y, rng: np.c_[X[:, 1:], with_an_outlier(X[:, 0] > 2)],
}


@BOTH_LOSSES
@pytest.mark.parametrize("share", [0.5, 0.03])
@pytest.mark.parametrize("rule", ["margin", "plateau"])
@pytest.mark.parametrize("name", UNTIDY)
def test_an_untidy_column_costs_little(name, rule, share, loss):
    tables = easy(share=share), easy(seed=1)
    rng = np.random.default_rng(2)
    train, test = ((UNTIDY[name](X, y, rng), y) for X, y in tables)
    assert balanced_accuracies(*train, *test, rule=rule, loss=loss).mean() > BEST - 0.03


@BOTH_LOSSES
@EVERY_RULE
def test_every_rule_learns_a_class_of_one_in_a_hundred_from_a_table_sorted_by_label(rule, loss):
    X, y = easy(6000, share=0.01)
    X, y = X[np.argsort(y)], np.sort(y)
    for flip in (False, True):
        X_test, y_test = easy(seed=1)
        scores = balanced_accuracies(X, y ^ flip, X_test, y_test ^ flip, 3, rule=rule, loss=loss)
        assert scores.mean() > BEST - 0.03


@pytest.mark.parametrize("rule", ["margin", "validation-8", "plateau"])
@pytest.mark.parametrize("rare", range(1, 6))
@pytest.mark.parametrize("n", [16, 1500])
def test_a_class_of_a_few_rows_is_learned_as_well_as_by_scikit_learn(n, rare, rule):
    test, tables = easy(seed=99), [easy(n, rare / n, seed) for seed in range(6)]
    ours = np.mean([balanced_accuracies(*table, *test, 1, rule=rule) for table in tables])
    assert ours > np.mean([peer_accuracy(*table, *test) for table in tables]) - 0.06


@BOTH_LOSSES
def test_the_plateau_rule_is_near_the_best_on_a_rare_class_whose_rows_repeat(loss):
    rng = np.random.default_rng(0)
    y = rng.random(40_000) < 0.01
    parts = split(rng.normal(size=(len(y), 20)) + 2 * np.outer(y, np.eye(20)[0]), y)
    ours = balanced_accuracies(*parts, rule="plateau", loss=loss)
    assert ours.min() > peer_accuracy(*parts) - 0.02


@BOTH_LOSSES
def test_wrong_labels_between_distant_classes_never_turn_the_classifier_round(loss):
    X, y = easy(1000)
    X[:, 0] += 1000 * y
    careless = y ^ (np.arange(1000) % 12 == 0)
    models = [stopping.fit(X, careless, loss, seed=seed) for seed in range(400)]
    assert min(np.mean(model.predict(X) == y) for model in models) > 0.9


def mixed_table(rng):
    n = int(rng.choice([16, 40, 300, 1200]))
    X, y = easy(n, max(rng.choice([0.5, 0.2, 0.01]), 1 / n), rng)
    extras = rng.random(n) < 0.02, rng.integers(5, size=n), rng.standard_cauchy(n), np.ones(n)
    return np.column_stack([X, *extras]), y


@BOTH_LOSSES
@EVERY_RULE
def test_no_columns_unit_or_origin_changes_a_score(rule, loss):
    for seed in range(12):
        rng = np.random.default_rng(seed)
        X, y = mixed_table(rng)
        if rule.startswith("validation") and len(X) < 300:
            continue
        unit = rng.choice([-1, 1], 9) * 10 ** rng.uniform(-100, 100, 9)
        origin, new = 1000 * rng.normal(size=9), mixed_table(rng)[0]
        model = stopping.fit(X, y, loss, rule=rule, seed=seed)
        other = stopping.fit(unit * (X - origin), y, loss, rule=rule, seed=seed)
        assert (other.updates, other.status) == (model.updates, model.status)
        assert other.scores(unit * (new - origin)) == pytest.approx(model.scores(new), abs=1e-6)
        assert other.theta * unit == pytest.approx(model.theta, abs=1e-6)
        assert other.centre / unit + origin == pytest.approx(model.centre, abs=1e-6)


@pytest.mark.parametrize(("loss", "peer_loss"), [("logistic", "log_loss"), ("hinge", "hinge")])
def test_the_updates_are_scikit_learns_on_a_wide_tables_columns_divided_by_their_ranges(
    loss, peer_loss
):
    rng, ranges = np.random.default_rng(0), np.geomspace(1e-3, 1e3, 101)
    y = np.arange(900) % 2
    flags = rng.random((900, 101)) < 0.4 + 0.2 * y[:, None]
    X = flags * ranges + 7
    model = stopping.fit(X, y, loss, seed=3)
    first, rows = np.split(np.random.default_rng(3).permutation(900)[: 100 + model.updates], [100])
    means = np.array([flags[first][y[first] == label].mean(axis=0) for label in (0, 1)])
    step = 0.1 / np.mean(np.sum((flags[first] - means[y[first]]) ** 2, axis=1))
    peer = SGDClassifier(
        peer_loss,
        penalty=None,
        fit_intercept=False,
        shuffle=False,
        learning_rate="constant",
        eta0=step,
    ).partial_fit(flags[rows] - means.mean(axis=0), y[rows], classes=[0, 1])
    assert model.step_size == pytest.approx(step)
    assert model.theta * ranges == pytest.approx(peer.coef_[0])
    assert model.centre == pytest.approx(means.mean(axis=0) * ranges + 7)


def test_the_updates_are_scikit_learns_on_a_narrow_tables_whitened_columns():
    rng, ranges = np.random.default_rng(0), np.geomspace(1e-3, 1e3, 12)
    y = np.arange(900) % 2
    flags = rng.random((900, 12)) + 0.5 * rng.random((900, 1)) < 0.65 + 0.2 * y[:, None]
    noise = flags - np.array([flags[y == label].mean(axis=0) for label in (0, 1)])[y]
    W = fractional_matrix_power(np.corrcoef(noise.T) + 3 * 12 / 900 * np.eye(12), -0.5)
    W = np.diag(1 / noise.std(axis=0)) @ W @ np.diag(noise.std(axis=0))
    model = stopping.fit(flags * ranges + 7, y, seed=3)
    rows = np.random.default_rng(3).permutation(900)[100 : 100 + model.updates]
    options = {"learning_rate": "constant", "eta0": model.step_size, "shuffle": False}
    peer = SGDClassifier("log_loss", penalty=None, fit_intercept=False, **options)
    peer.partial_fit((flags[rows] - (model.centre - 7) / ranges) @ W, y[rows], classes=[0, 1])
    assert model.theta * ranges == pytest.approx(W @ peer.coef_[0])


@BOTH_LOSSES
@pytest.mark.parametrize("seed", range(3))
def test_the_margin_test_finds_a_label_in_the_difference_of_two_similar_columns(seed, loss):
    rng = np.random.default_rng(seed)
    revenue = rng.lognormal(10, 0.5, 3000)
    cost = revenue * rng.normal(1, 0.1, 3000)
    parts = split(np.c_[revenue, cost], revenue > cost)
    assert balanced_accuracies(*parts, 10, loss=loss).mean() > 0.8
    assert balanced_accuracies(*parts, 10, loss=loss, bare=True).mean() < 0.7


def test_whitening_leaves_columns_of_unequal_spread_uncorrelated():
    rng = np.random.default_rng(0)
    noise = rng.multivariate_normal([0, 0], [[1, 0.9], [0.9, 1]], 1000) * [0.4, 0.1]
    W = whitening(noise, 0 * noise, rng.choice([-1.0, 1], 1000))
    assert abs(np.corrcoef((noise @ W).T)[0, 1]) < 0.05


@pytest.mark.parametrize("columns", [30, 120])
@pytest.mark.parametrize("code", [-999, 9999])
def test_a_code_for_missing_values_in_many_weak_columns_costs_little(columns, code):
    rng, y = np.random.default_rng(0), np.arange(3000) % 2
    weak = rng.normal(0.2 * y[:, None], 1, (3000, columns))
    weak[rng.random(weak.shape) < 0.03] = code
    parts = split(np.c_[rng.normal(4 * y), weak], y)
    assert balanced_accuracies(*parts, rule="epoch").mean() > peer_accuracy(*parts) - 0.02


@pytest.mark.parametrize("name", REAL)
def test_without_a_code_the_model_is_linear_everywhere(name):
    X, y = REAL[name]
    model = stopping.fit(X, y)
    assert model.scores(100 * X) == pytest.approx((100 * X - model.centre) @ model.theta)


def test_a_data_frames_bad_column_is_named():
    X, y = easy(20)
    for bad in ("text", pd.Timestamp("2020-01-01"), pd.NA, np.nan):
        with pytest.raises(ValueError, match=r"X\['city'\]"):
            stopping.fit(pd.DataFrame(X).assign(city=bad), y)


def test_a_rule_sees_weights_and_samples_in_the_users_units():
    X, y = easy()
    X *= [1e3, 1, 1e-3, 5, 7]
    draws = []
    model = stopping.fit(X, y, rule=lambda run: draws.extend(islice(run, 20)))
    assert np.array_equal(draws[-1].theta, model.theta)
    row = np.random.default_rng(0).permutation(len(X))[119]
    assert draws[-1].xi == pytest.approx((2 * y[row] - 1) * (X[row] - model.centre))
    assert model.scores(X) == pytest.approx((X - model.centre) @ model.theta)


def test_an_outlier_is_shortened_and_keeps_the_sign_of_its_margin():
    X, y = easy(600)
    rows = np.random.default_rng(0).permutation(600)[100:]
    X[rows[::10], 0] *= 1e9
    draws = []
    model = stopping.fit(X, y, rule=lambda run: draws.extend(islice(run, 500)))
    folded = (2 * y[rows, None] - 1) * (X[rows] - model.centre)
    assert max(abs(draw.xi).max() for draw in draws) < 20
    assert np.array_equal(
        np.sign(model.margins), np.sign(np.vecdot(folded, [draw.theta for draw in draws]))
    )


def test_a_column_that_is_constant_but_for_rounding_gets_no_weight():
    X, y = easy()
    rounded = np.where(X[:, 1] > 0, 0.3, 0.1 + 0.2)
    model = stopping.fit(np.c_[X, rounded, np.full(len(X), 1e20)], y, rule="epoch")
    assert model.theta[5:].tolist() == [0, 0]
    assert model.theta[:5] == pytest.approx(stopping.fit(X, y, rule="epoch").theta)


def test_a_column_that_is_constant_in_the_preliminary_sample_is_still_learned():
    y = np.arange(4000) % 2
    flag = (y == 1) & (np.arange(4000) % 10 == 1)
    flag[np.random.default_rng(0).permutation(4000)[:100]] = False
    model = stopping.fit(1e-6 * flag[:, None], y, rule="epoch")
    assert model.predict([[0], [1e-6]]).tolist() == [0, 1]


def test_a_column_beyond_floating_point_is_named():
    X, y = easy()
    for unit in (1e-200, 1e200):
        with pytest.raises(ValueError, match="column 2 of X"):
            stopping.fit(X * [1, 1, unit, 1, 1], y)


def rows_drawn(n, rare, sizes=()):
    """The rows that are held out and learned from, when the first `rare` rows form one class."""
    held_out, learned = [], []

    def spy(run):
        for size in sizes:
            held_out.extend(abs(run.set_aside(size)).argmax(axis=1))
        learned.extend(abs(draw.xi).argmax() for draw in run)

    X = np.eye(n)
    model = stopping.fit(X, np.arange(n) < rare, rule=spy, max_updates=1999)
    assert abs(model.centre).max() < 0.5  # so a row's greatest entry names it
    return np.array(held_out), np.array(learned), model


@pytest.mark.parametrize(("rare", "share"), [(6, 0.5), (99, 0.5), (100, 1 / 3)])
def test_a_class_with_under_a_third_of_the_rows_is_drawn_half_of_the_time(rare, share):
    _, learned, model = rows_drawn(300, rare)
    assert np.mean(learned < rare) == pytest.approx(share, abs=0.035)
    counts = Counter(learned[learned < rare]).values()
    assert len(counts) == rare and max(counts) - min(counts) <= 2
    assert (model.preliminary, model.cost) == (100, 2099)


@pytest.mark.parametrize(("rare", "rare_held_out"), [(3, 1), (10, 5), (80, 16)])
def test_a_validation_set_shares_a_rare_class_and_is_never_learned_from(rare, rare_held_out):
    held_out, learned, _ = rows_drawn(300, rare, sizes=(19, 13))
    assert len(set(held_out)) == 32 and np.sum(held_out < rare) == rare_held_out
    assert set(learned) == set(range(300)) - set(held_out)


def test_an_epoch_of_a_long_table_is_not_cut_short():
    X, y = easy(100_300)
    model = stopping.fit(X, y, rule="epoch")
    assert (model.status, model.cost) == ("stopped", 100_300)


@pytest.mark.parametrize("bare", [False, True])
def test_the_default_cap_gives_way_to_epochs_but_the_users_does_not(monkeypatch, bare):
    monkeypatch.setattr(run, "USUAL_UPDATES", 50)
    monkeypatch.setattr(run, "MOST_UPDATES", 2000)

    def outcome(rule, n=600, **options):
        model = stopping.fit(*easy(n), rule=rule, bare=bare, **options)
        return model.status, model.updates

    assert outcome(rules.epochs(3)) == ("stopped", 1700)
    assert outcome("plateau") == ("out of samples", 500)
    assert outcome(lambda run: list(run.first_epoch())) == ("out of samples", 500)
    assert outcome(list) == ("out of updates", 50)
    assert outcome("epoch", max_updates=60) == ("out of updates", 60)
    assert outcome(rules.epochs(1e308)) == ("out of updates", 2000)
    assert outcome("epoch", n=3000) == ("stopped", 2900)
