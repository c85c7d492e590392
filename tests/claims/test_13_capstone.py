import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import binom, norm, sem

from course_lib import pac, stopping
from course_lib.labs import capstone, project
from course_lib.labs.shared import stored, trials
from course_lib.stopping import rules

BOTH_LOSSES = pytest.mark.parametrize("loss", stopping.PULLS)


def surprises(loss, distinct):
    """Z − R and R by step and run, from a plain loop over `distinct` examples, recycled."""
    rng, runs = np.random.default_rng(3), 3000
    samples = rng.normal(np.eye(10)[0], 1, (distinct, runs, 10))
    theta, wrong, errors = rng.normal(0, 0.01, (runs, 10)), [], []
    for t in range(60):
        margins = np.vecdot(samples[t % distinct], theta)
        wrong.append(margins <= 0)
        errors.append(norm.cdf(-theta[:, 0] / np.linalg.norm(theta, axis=1)))
        pulls = expit(-margins) if loss == "logistic" else margins < 1
        theta = theta + 0.2 * pulls[:, None] * samples[t % distinct]
    return np.array(wrong) - errors, np.array(errors)


@BOTH_LOSSES
def test_theorem_13_1_progressive_validation_is_unbiased_and_as_precise_as_a_held_out_set(loss):
    misses, errors = surprises(loss, distinct=60)
    for start, k in [(0, 5), (0, 60), (30, 30), (50, 10)]:
        miss, r = misses[start : start + k].mean(axis=0), errors[start : start + k].mean()
        assert abs(miss.mean()) < 4 * sem(miss)
        assert 0.7 * r * (1 - r) / k < np.mean(miss**2) < r * (1 - r) / k + 4 * sem(miss**2)


@BOTH_LOSSES
def test_recycled_examples_break_progressive_validation(loss):
    misses, _ = surprises(loss, distinct=12)
    assert misses[30:].mean() < -0.15


@pytest.fixture(scope="module")
def stopped():
    """Classifiers that the plateau rule stopped at differing times, and their exact errors."""
    rng, mu = np.random.default_rng(11), np.eye(20)[0]
    models = [
        stopping.fit(
            *stopping.two_gaussians(2500, -mu, mu, 0.6, rng), loss, rule="plateau", bare=True
        )
        for loss in ["logistic", "hinge"] * 40
    ]
    assert len({model.updates for model in models}) == 3
    return models, capstone.true_errors(models, mu, 0.6), mu


@pytest.mark.parametrize("n", [50, 200, 2000])
def test_proposition_13_2_the_certificate_covers_a_stopped_classifier(stopped, n):
    _, truth, _ = stopped
    counts = np.arange(n + 1)
    for method in ("clopper-pearson", "hoeffding"):
        false = pac.held_out_bound(counts, n, 0.05, method)[:, None] < truth
        assert np.sum(false * binom.pmf(counts[:, None], n, truth), axis=0).max() <= 0.05


def test_simulated_coverage_holds_for_one_classifier_and_fails_for_the_best_of_many(stopped):
    models, truth, mu = stopped
    X, y = stopping.two_gaussians(400 * 200, -mu, mu, 0.6, seed=12)
    wrong = np.array([model.predict(X) != y for model in models]).reshape(-1, 400, 200).sum(axis=2)
    assert np.array_equal(capstone.mistakes(models, [(X[:200], y[:200])])[0], wrong[:, 0])
    assert wrong.mean(axis=1) / 200 == pytest.approx(truth, abs=0.004)
    exact, loose = (
        pac.held_out_bound(wrong, 200, 0.05, m) for m in ("clopper-pearson", "hoeffding")
    )
    assert 0.94 < np.mean(exact >= truth[:, None]) < 0.99
    assert np.mean(loose - wrong / 200) > 2 * np.mean(exact - wrong / 200)
    fewest, winners = wrong.min(axis=0), truth[wrong.argmin(axis=0)]
    assert np.mean(pac.held_out_bound(fewest, 200, 0.05) >= winners) < 0.88
    assert np.mean(pac.held_out_bound(fewest, 200, 0.05 / len(models)) >= winners) >= 0.95


@BOTH_LOSSES
def test_the_average_is_about_as_good_as_the_best_of_the_jumpy_iterates(digits, loss):
    runs = np.array([capstone.last_and_averaged(digits, 16, loss, s) for s in range(20, 30)])
    latest, averaged = runs[:, 0, 4:], runs[:, 1, -1]
    assert averaged.mean() > max(latest.mean() + 0.02, np.quantile(latest, 0.75))


def test_the_obvious_rule_mistakes_a_gain_of_one_point_for_none_over_a_third_of_the_time():
    margins = np.random.default_rng(0).random((3000, 500)) - np.repeat([0.085, 0.075], 250)
    gains, errors = np.transpose([rules.last_gain(run) for run in margins])
    assert 1 / 3 < np.mean(gains <= 0) < 1 / 2
    assert errors.mean() == pytest.approx(gains.std(), rel=0.05) == pytest.approx(0.03, abs=0.002)


def test_paired_intervals_cover_the_true_gap():
    rng, covered = np.random.default_rng(0), []
    for _ in range(400):
        peer = rng.random(1000) < 0.95
        disputed = rng.random(1000) < 0.1
        ours = peer & ~(disputed & (rng.random((10, 1000)) < rng.uniform(0.1, 0.3, (10, 1))))
        gap, half_width = trials.paired_gap(peer, ours)
        covered.append(abs(gap - 0.95 * 0.1 * 0.2) <= half_width)
    assert 0.92 < np.mean(covered) < 0.995


def test_the_defaults_are_the_smallest_tolerance_that_costs_half_an_epoch_on_the_tuning_splits():
    tolerance, caution, first_check = rules.plateau.__defaults__
    gaps, epochs = capstone.replay(tolerance, caution, first_check)
    assert gaps.mean(axis=1).max() <= 0.007 and epochs.mean() <= 0.5
    assert capstone.replay(tolerance - 0.005, caution, first_check)[1].mean() > 0.5


def test_a_finer_search_on_the_whole_training_sets_chooses_the_same_tolerance():
    entry = trials.stored()["patience"]
    affordable = np.mean(list(entry["epochs"].values()), axis=0) <= 0.5
    assert list(entry["epochs"]) == list(trials.stored()["tuning"])
    assert min(np.compress(affordable, entry["tolerances"])) == rules.plateau.__defaults__[0]


@BOTH_LOSSES
def test_the_prose_reads_the_stored_contest_rightly(loss):
    names = np.array(list(trials.stored()["contest"]))
    gap, half_width, epochs = stored.contest("plateau", loss)
    assert len(names) == 46 and names[-1] == "frog v truck"
    assert names[gap > 1].tolist() == {"logistic": ["7 v 9"], "hinge": []}[loss]
    assert loss == "hinge" or (round(gap.max(), 2), np.sum(gap > 0.95)) == (1.03, 3)
    assert gap.mean() == pytest.approx(0.4, abs=0.07) and np.sum(gap > half_width) > 23
    assert (
        epochs.mean() == pytest.approx(1 / 3, abs=0.06) and 0.9 <= epochs[-1] <= epochs.max() <= 1
    )
    assert gap.mean() - stored.contest("epoch", loss)[0].mean() == pytest.approx(0.25, abs=0.07)
    theirs, _, their_epochs = stored.contest("scikit-learn", loss)
    assert 3 < theirs.max() <= 3.6 and 7 <= their_epochs.mean() < 8


@BOTH_LOSSES
def test_on_images_the_default_is_level_with_the_bare_protocol(loss):
    for rule in ("margin", "plateau", "epoch"):
        default, bare = (stored.contest(method, loss)[0] for method in (f"default {rule}", rule))
        assert default.mean() < bare.mean() + 0.03
    names = np.array(list(trials.stored()["contest"]))
    misses = names[stored.contest("default plateau", loss)[0] > 1]
    assert misses.tolist() == {"logistic": ["7 v 8", "7 v 9"], "hinge": []}[loss]


@BOTH_LOSSES
def test_spotting_zeros_the_rule_stops_early_at_nearly_the_baselines_accuracy(loss):
    zeros = project.spotting(0)
    assert (zeros.y_train.sum(), zeros.y_test.sum(), len(zeros.y_train)) == (400, 100, 4000)
    plateau, epoch = (trials.trials(zeros, rule, 6, loss=loss) for rule in ("plateau", "epoch"))
    assert plateau["accuracy"].mean() > epoch["accuracy"].mean() - 0.005 > 0.97
    assert plateau["cost"].mean() < 0.85 * epoch["cost"].mean()
