import json
import math
import tracemalloc
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import SGDClassifier

from course_lib import losses, optimize, progress
from course_lib.optimize import _follow_sgd, _log, rules, sampling
from tests.optimize.pytorch import record

PYTORCH = json.loads(Path(record.__file__).with_name("trajectories.json").read_text("utf-8"))
KINDS = [losses.LeastSquares, losses.Logistic, losses.Hinge]
MEAN = losses.LeastSquares(np.ones((5, 1)), [1, 2, 3, 4, 10])


def problem(seed, n=23, d=3):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, d)), rng.permutation(n) % 2, rng.normal(size=d)


@pytest.mark.parametrize("average", [False, True])
@pytest.mark.parametrize(("kind", "name"), [(losses.Logistic, "log_loss"), (losses.Hinge, "hinge")])
def test_it_agrees_with_scikit_learn_on_the_same_order(digits, kind, name, average):
    X, y = digits.X_train, digits.y_train
    l2 = 0 if average else 0.01  # scikit-learn's running mean only approximates the shrinking
    peer = SGDClassifier(name, alpha=l2, learning_rate="constant", eta0=0.02, average=average)
    peer.set_params(fit_intercept=False, shuffle=False, max_iter=2, tol=None).fit(X, y)
    loss = kind(X, y, l2=l2)
    run = optimize.sgd(loss, np.zeros(784), 0.02, 2, sampling="in order", average=average)
    assert run.solution == pytest.approx(peer.coef_.ravel(), abs=1e-8)


def test_a_shuffled_run_with_a_schedule_agrees_with_scikit_learn(digits):
    X, y, order = digits.X_train, digits.y_train, np.random.default_rng(7).permutation(800)
    peer = SGDClassifier("log_loss", penalty=None, learning_rate="invscaling", eta0=0.3)
    peer.set_params(fit_intercept=False, shuffle=False, max_iter=1, tol=None)
    run = optimize.sgd(
        losses.Logistic(X, y), np.zeros(784), 0.3, 1, schedule=lambda t: (t + 1) ** -0.5, seed=7
    )
    assert run.solution == pytest.approx(peer.fit(X[order], y[order]).coef_.ravel(), abs=1e-8)


@pytest.mark.parametrize("case", PYTORCH["runs"], ids=lambda case: case["rule"])
def test_every_rule_follows_pytorch(case):
    loss = losses.Logistic(record.X, record.Y, l2=record.L2)
    rule = partial(rules.RULES[case["rule"]], **case["settings"])
    budget = (case["step_size"], record.EPOCHS, record.BATCH_SIZE)
    run = optimize.sgd(loss, record.START, *budget, sampling="in order", rule=rule)
    assert run.history.beta[1:] == pytest.approx(np.array(case["path"]), rel=1e-9, abs=1e-12)


def test_pytorch_has_vouched_for_every_rule():
    assert {case["rule"] for case in PYTORCH["runs"]} == set(rules.RULES)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("reduction", ["mean", "sum"])
@pytest.mark.parametrize("size", [1, 4])
def test_a_batch_gradient_is_the_gradient_of_a_loss_made_of_those_rows(kind, reduction, size):
    X, y, _ = problem(0)
    rng, loss = np.random.default_rng(1), kind(X, y, reduction=reduction, l2=0.3)
    beta, rows = rng.normal(size=(2, 5, 3)), rng.integers(23, size=(5, size))
    own, shared = loss.batch_gradient(beta, rows), loss.batch_gradient(beta, rows[0])
    for i, run in np.ndindex(2, 5):
        for found, batch in [(own, rows[run]), (shared, rows[0])]:
            # Two rows of zeros bring both labels, and nothing to the gradient.
            part = kind([*X[batch], [0, 0, 0], [0, 0, 0]], [*y[batch], 0, 1], reduction="sum")
            mean = part.gradient(beta[i, run]) / size
            expected = mean * (23 if reduction == "sum" else 1) + 0.3 * beta[i, run]
            assert found[i, run] == pytest.approx(expected)


def test_a_short_last_batch_is_a_mean_over_its_own_rows():
    run = optimize.sgd(MEAN, [0], 0.5, epochs=1, batch_size=3, sampling="in order")
    assert run.history.beta.ravel().tolist() == pytest.approx([0, 2, 7])
    assert run.history.calls.tolist() == [0, 3, 5] and run.history.epoch.tolist() == [0, 0.6, 1]


@pytest.mark.parametrize("batch_size", [23, 10**9])
def test_a_full_batch_is_gradient_descent(batch_size):
    X, y, start = problem(2)
    loss = losses.Logistic(X, y, l2=0.1)
    ours = optimize.sgd(loss, start, 0.5, 20, batch_size).history
    theirs = optimize.gradient_descent(loss, start, 0.5, 20).history
    for field in ("beta", "loss", "gradient_norm", "epoch", "step_size"):
        assert getattr(ours, field) == pytest.approx(getattr(theirs, field))


@pytest.mark.parametrize("seed", range(24))
def test_each_run_of_a_lockstep_is_a_plain_loop_over_its_own_batches(seed):
    rng = np.random.default_rng(seed)
    X, y, start = problem(seed)
    loss, size, steps = KINDS[seed % 3](X, y, l2=0.05), int(rng.choice([1, 2, 5, 23])), 30
    scheme, rule = rng.choice(list(sampling.SCHEMES)), list(rules.RULES)[seed // 4]
    sizes, share = [0.003, 0.02], rng.choice([0, 0.25, 1])
    options = {"sampling": scheme, "rule": rule, "average": share, "runs": 3, "seed": seed}
    run = optimize.sgd(
        loss, start, sizes, None, size, steps=steps, schedule=lambda t: 5 / (5 + t), **options
    )
    stream = sampling.batches(sampling.SCHEMES[scheme], np.random.default_rng(seed), (3,), 23, size)
    drawn = list(islice(stream, steps))
    for i, r in np.ndindex(2, 3):
        memory = dict.fromkeys(["velocity", "squares", "moves", "mean", "t"], 0)
        path = [start]
        for t, rows in enumerate(drawn):
            g = np.mean([loss.batch_gradient(path[-1], np.array([j])) for j in rows[r]], axis=0)
            path.append(path[-1] - sizes[i] * 5 / (5 + t) * rules.RULES[rule](g, memory))
        expected = np.mean(path[-max(1, math.ceil(share * steps)) :], axis=0)
        assert run.solution[i, r] == pytest.approx(expected)
    assert (run.gradient_calls == sum(rows.shape[-1] for rows in drawn)).all()
    assert run.history.step_size[-1, :, 0] == pytest.approx(np.array(sizes) * 5 / 34)


@pytest.mark.parametrize(
    ("step_size", "runs", "shape"),
    [(0.1, None, ()), (0.1, 1, (1,)), (0.1, 4, (4,)), ([0.1], None, (1,)), ([0.1, 0.2], 4, (2, 4))],
)
def test_shapes(step_size, runs, shape):
    run = optimize.sgd(MEAN, [0], step_size, runs=runs)
    assert run.solution.shape == (*shape, 1)
    assert np.shape(run.status) == np.shape(run.steps) == np.shape(run.gradient_calls) == shape
    assert np.array_equal(run.value_calls, np.zeros(shape))
    assert run.history.loss.shape == run.history.step_size.shape == (16, *shape)
    assert "out of steps" in repr(run)


def test_a_shuffle_is_new_for_each_run_and_epoch_and_replacement_is_uniform():
    rng = np.random.default_rng(0)
    epochs = np.array(list(islice(sampling.batches(sampling.shuffled, rng, (3,), 50, 50), 2)))
    assert (np.sort(epochs) == np.arange(50)).all()
    assert len(np.unique(epochs.reshape(6, 50), axis=0)) == 6
    draws = list(islice(sampling.batches(sampling.with_replacement, rng, (), 5, 3), 10_000))
    assert np.bincount(np.ravel(draws)) / 30_000 == pytest.approx(0.2, abs=0.012)


def test_a_seed_repeats_a_run_and_the_start_is_left_alone():
    start = np.zeros(1)
    first, again, other = (optimize.sgd(MEAN, start, seed=seed).solution for seed in (1, 1, 2))
    assert first == again != other and start == 0


@pytest.mark.parametrize("loss", [MEAN, losses.Custom(lambda b: math.cosh(b[0]), np.sinh)])
@pytest.mark.parametrize("average", [0, 1])
def test_a_run_that_diverges_spoils_no_other(loss, average):
    sizes, options = [0.01, 3, 50, 1e300], {"steps": 300, "average": average}
    together = optimize.sgd(loss, [1], sizes, **options)
    assert together.status.tolist() == ["out of steps", *["diverged"] * 3]
    assert np.isfinite(together.history.beta).all() and together.steps[-1] < 10
    for index, size in enumerate(sizes):
        alone = optimize.sgd(loss, [1], size, **options)
        assert together.solution[index] == pytest.approx(alone.solution)
        assert (together.status[index], together.steps[index]) == (alone.status, alone.steps)


def test_noise_around_the_minimiser_is_neither_divergence_nor_convergence():
    assert set(optimize.sgd(MEAN, [4], 0.05, runs=50).status) == {"out of steps"}
    assert optimize.sgd(MEAN, [0], 1e-12).status == "out of steps"


def test_it_converges_when_every_example_can_be_fitted():
    X, _, best = problem(3)
    run = optimize.sgd(losses.LeastSquares(X, X @ best), np.zeros(3), [1e-4, 0.05], epochs=50)
    assert run.status.tolist() == ["out of steps", "converged"]
    assert run.solution[1] == pytest.approx(best)


def test_your_own_rule_and_your_own_finite_sum_plug_in():
    y = [1, 2, 90]
    distances = losses.CustomSum(lambda b, j: abs(b - y[j]), lambda b, j: np.sign(b - y[j]), 3)

    def halved_in_place(gradient, memory):
        gradient /= 2
        return gradient

    run = optimize.sgd(distances, [0], 0.02, epochs=200, rule=halved_in_place, runs=4)
    assert run.solution == pytest.approx(2, abs=0.05)


@pytest.mark.parametrize("runs", [None, 3])
def test_your_own_terms_give_the_runs_of_the_built_in_loss(runs):
    X, y, start = problem(5)
    own = losses.CustomSum(
        lambda b, j: math.pow(X[j] @ b - y[j], 2),
        lambda b, j: list(2 * (X[j] @ b - y[j]) * X[j]),
        23,
    )
    ours, theirs = (
        optimize.sgd(loss, start, [0.05, 1e200], 1, 4, runs=runs)
        for loss in (own, losses.LeastSquares(X, y))
    )
    assert ours.history.loss == pytest.approx(theirs.history.loss)
    assert (ours.status == theirs.status).all() and np.all(ours.status[1] == "diverged")


@pytest.mark.parametrize("kept", [1, None])
def test_the_status_does_not_depend_on_the_checkpoints(kept):
    run = optimize.sgd(losses.Quadratic([1, 2]), [1, 1], [1e-3, 0.5, 9], 900, checkpoints=kept)
    assert run.status.tolist() == ["out of steps", "converged", "diverged"]
    assert optimize.sgd(MEAN, [0], 9, steps=10**9, checkpoints=kept).steps == 500


def test_a_wide_noise_floor_is_no_divergence_even_from_the_minimiser():
    loss = losses.LeastSquares(np.ones((4, 1)), [9, 11, 8, 12])
    run = optimize.sgd(loss, [10], 0.45, runs=100)
    assert set(run.status) == {"out of steps"} and run.history.loss[-1].max() > 2 * 2.5


@pytest.mark.parametrize("steps", [1, 30])
def test_a_schedule_is_asked_only_about_the_steps_taken(steps):
    schedule = np.linspace(1, 0, steps).item
    assert optimize.sgd(MEAN, [0], steps=steps, schedule=schedule).steps == steps


def test_a_schedule_that_counts_from_one_is_told_so():
    with pytest.raises(ZeroDivisionError, match="counted from 0"):
        optimize.sgd(MEAN, [0], schedule=lambda t: 1 / t)


@pytest.mark.parametrize(
    ("scheme", "size", "calls"),
    [("replacement", 4, 12), ("replacement", 8, 24), ("shuffle", 8, 15)],
)
def test_with_replacement_every_batch_is_full_however_large(scheme, size, calls):
    seen = []
    loss = losses.CustomSum(lambda b, j: 1, lambda b, j: seen.append(j) or 1, terms=5)
    run = optimize.sgd(loss, [0], batch_size=size, steps=3, sampling=scheme, rule="momentum")
    assert run.gradient_calls == len(seen) == calls


def test_an_epoch_with_replacement_is_the_fewest_full_batches_that_hold_n():
    rng = np.random.default_rng(0)
    lengths = [len(sampling.with_replacement(rng, (), n, 4)) for n in (4, 5, 7, 9)]
    assert lengths == [4, 8, 8, 12]


def test_a_loss_that_is_no_sum_takes_one_step_an_epoch():
    run = optimize.sgd(losses.Quadratic([1]), [8], 0.5, epochs=3)
    assert (run.steps, run.gradient_calls, run.solution) == (3, 3, 1)


def test_one_run_may_use_a_rule_that_would_mix_several():
    def normalised(gradient, memory):
        return gradient / np.linalg.norm(gradient)

    bowl = losses.Quadratic([1, 1])
    run = optimize.sgd(bowl, [6, 8], 5, steps=1, rule=normalised)
    assert run.solution == pytest.approx([3, 4])
    with pytest.raises(ValueError, match="one run affect another"):
        optimize.sgd(bowl, [6, 8], [1, 5], rule=normalised)


def test_a_random_rule_or_one_that_knows_the_dimension_may_run_in_lockstep():
    bowl, rng = losses.Quadratic([1, 1, 1]), np.random.default_rng(0)
    run = optimize.sgd(bowl, [8, 8, 8], 1, steps=1, runs=2, rule=lambda g, _: g / [1, 2, 4])
    assert run.solution.tolist() == [[0, 4, 6]] * 2
    run = optimize.sgd(bowl, [8, 8, 8], 1, steps=1, runs=2, rule=lambda g, _: rng.normal(g, 0.01))
    assert run.solution == pytest.approx(0, abs=0.05)


def test_momentum_with_no_inertia_is_plain_sgd():
    run = optimize.sgd(MEAN, [0], rule=partial(rules.momentum, inertia=0))
    assert run.solution == optimize.sgd(MEAN, [0]).solution


def test_the_history_of_your_own_function_is_not_rewritten_by_a_later_change():
    target = [1]
    loss = losses.Custom(lambda b: (b - target) ** 2, lambda b: 2 * (b - target))
    run = optimize.sgd(loss, [0], 0.25, steps=2)
    target[0] = 50
    assert run.history.loss.tolist() == [1, 0.25, 0.0625]


def test_steps_do_not_read_all_the_data_and_memory_does_not_grow_with_them():
    class Watched(losses.LeastSquares):
        points = 0

        def value(self, beta):
            self.points += beta.size // 3
            return super().value(beta)

    peaks = []
    for steps in (1_000, 10_000):
        loss = Watched(*problem(4)[:2])
        tracemalloc.start()
        run = optimize.sgd(loss, np.zeros(3), 0.01, steps=steps)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert loss.points == 2 and len(run.history.step) == 101
    assert peaks[1] < 2 * peaks[0]


def test_checkpoints_may_be_listed_and_are_thinned_to_fit(monkeypatch):
    every = optimize.sgd(MEAN, [0], steps=40).history
    listed = optimize.sgd(MEAN, [0], steps=40, checkpoints=[7, 3.2, 7]).history
    assert listed.step.tolist() == [0, 3, 7, 40]
    assert (listed.beta == every.beta[listed.step]).all()
    monkeypatch.setattr(_log, "MOST_STORED_NUMBERS", 8)
    for wanted in (40, range(41)):
        kept = optimize.sgd(MEAN, [0], steps=40, runs=2, checkpoints=wanted).history.step
        assert len(kept) <= 6 and kept[-1] == 40


@pytest.mark.parametrize(
    ("room", "kept"), [(12, [0, 10, 20, 30, 40]), (7, [0, 20, 40]), (2, [0, 40])]
)
@pytest.mark.parametrize(
    "limit", [(_log, "MOST_STORED_NUMBERS"), (_follow_sgd, "USUAL_STORED_NUMBERS")]
)
def test_checkpoints_are_as_many_as_fit_and_evenly_spaced(monkeypatch, limit, room, kept):
    monkeypatch.setattr(*limit, room)
    assert optimize.sgd(MEAN, [0], steps=40, runs=3).history.step.tolist() == kept


def test_only_a_long_run_shows_progress(monkeypatch, capsys):
    optimize.sgd(MEAN, [0], steps=1000)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    optimize.sgd(MEAN, [0], steps=1000)
    assert "/1000" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("epochs", "steps"), [(0, 0), (0.2, 1), (0.6, 3), (0.7, 4), (0.62, 4), (2, 10)]
)
def test_part_of_an_epoch_is_rounded_up_to_whole_steps(epochs, steps):
    assert optimize.sgd(MEAN, [0], epochs=epochs, average=True).steps == steps


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"step_size": [0.1, 0]}, "step_size must be positive"),
        ({"epochs": -1}, "epochs must be zero or positive"),
        ({"epochs": 1e12}, "1,000,000,000"),
        ({"epochs": 1, "steps": 1}, "not both"),
        ({"batch_size": 0}, "batch_size must be a whole number"),
        ({"batch_size": 2.5}, "batch_size must be a whole number"),
        ({"runs": 0}, "runs must be a whole number"),
        ({"runs": 10**9}, "fewer step sizes or runs"),
        ({"sampling": "shuffled"}, "'shuffle' or 'replacement'"),
        ({"rule": "Adam"}, "'adam'"),
        ({"rule": lambda gradient, memory: None}, "returned None"),
        ({"rule": lambda gradient, memory: (gradient, memory)}, "one direction"),
        ({"rule": lambda gradient, memory: gradient.sum()}, r"shape \(\)"),
        ({"rule": lambda gradient, memory: gradient / gradient.max(), "runs": 2}, "axis=-1"),
        ({"rule": partial(rules.adam, decay=99)}, "decay must be in"),
        ({"rule": partial(rules.momentum, inertia=1)}, "inertia must be in"),
        ({"average": 1.01}, "share from 0 to 1"),
        ({"schedule": lambda t: math.inf}, r"schedule\(0\) must be finite"),
        ({"checkpoints": 0}, "checkpoints must be a whole number"),
        ({"schedule": lambda t: 1.0 - t}, r"schedule\(2\) must be zero or positive"),
        ({"schedule": "decay"}, "function of the step"),
        ({"checkpoints": [99]}, "steps from 0 to 15"),
        ({"seed": -1}, "seed must be"),
        ({"start": [0, 0]}, r"shape \(1,\)"),
        ({"start": [1e200], "steps": 10**9}, "loss at start"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        optimize.sgd(MEAN, **{"start": [0]} | options)


@pytest.mark.parametrize("step_size", [0.01, [0.01, 0.02]])
def test_runs_on_long_rows_are_plain_loops_and_leave_the_data_and_numpy_as_they_were(step_size):
    rng, d = np.random.default_rng(0), _follow_sgd.LONG_ROW + 5
    X, y = rng.normal(size=(9, d)) / d**0.5, rng.normal(size=9)
    loss, buffer = losses.LeastSquares(X, y), np.getbufsize()
    run = optimize.sgd(loss, np.zeros(d), step_size, epochs=1, runs=3)
    assert np.getbufsize() == buffer and np.array_equal(loss.X, X)
    orders = sampling.shuffled(np.random.default_rng(0), (3,), 9, 1)
    for size, solutions in zip(np.ravel(step_size), run.solution.reshape(-1, 3, d), strict=True):
        for order, solution in zip(orders, solutions, strict=True):
            beta = np.zeros(d)
            for j in order:
                beta -= size * 2 * (X[j] @ beta - y[j]) * X[j]
            assert solution == pytest.approx(beta, rel=1e-10)
