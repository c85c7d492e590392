"""The kinds of check, on sheet 01 and on the manual's examples as a private sheet."""

import re
import sys
from collections import deque
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

from course_lib.classroom.material import MATERIAL
from course_lib.homework import Sheet
from course_lib.homework.catalogue import exercises_of, module_of
from course_lib.homework.exercise import Code, Event, Number
from course_lib.homework.judges.random_function import RISK
from course_lib.homework.packing import packed_probes
from tests.homework.answers import namespace_with
from tests.homework.test_every_check import Sandboxed

HUBER = "huber_gradient(beta, X, y, delta)"
EPOCH = "shuffled_epoch(targets, rng)"
SHARE = "share_of_heads(chance, flips, rng)"
WALK = "beta = 0\nfor j in {}:\n    beta = (beta + targets[j]) / 2\nreturn beta"


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    names = ["lecturers/checks.md", "lecturers/random_checks.md", "contributing/sheets.md"]
    page = "".join((MATERIAL / "docs" / name).read_text("utf-8") for name in names)
    path = tmp_path_factory.mktemp("private") / "my quiz.py"
    path.write_text("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), "utf-8")
    return path


def verdict(sheet, signature, body, seed=0):
    return Sheet(sheet, namespace_with(signature, body)).verdict(signature.split("(")[0], seed)


def judged(exercise, answer):
    return exercise.judge(exercise.probe({exercise.name: answer}, 0), 0)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (
            "a = 1\nreturn np.linalg.solve(X, y)",
            "line 3 of your cell, in huber_gradient: return np",
        ),
        ("X.T @ y", "returned None"),
        ("raise SystemExit", "SystemExit"),
        ("while True:\n    try: pass\n    except Exception: pass", "never end"),
        ("while True:\n    try: 1 / 0\n    except: pass", "never end"),
        ("while True:\n    try:\n        while True: pass\n    except: continue", "never end"),
        ("while True:\n    try: X.sum()\n    finally: continue", "never end"),
        ("def f():\n    while 1: pass\nwhile 1:\n    try: f()\n    except: pass", "never end"),
        ("r = X @ beta\nraise NotImplementedError", "Delete that line"),
        ("r = 1\nraise NotImplementedError", "Delete that line"),
        ("return np.zeros((len(beta), 1))", "shape (1, 1), and should have shape (1,)"),
        ("return ['1.5']", "found text"),
        ("return print", "found a builtin"),
        ("import itertools; return itertools.count()", "over 100,000 entries"),
        ("return np.zeros((9999, 9999))", "over 100,000 entries"),
        ("a = []; a.append(a); return a", "over 10 deep"),
        ("return [10**400]", "overflow"),
    ],
)
def test_a_broken_function_is_explained(body, words):
    tracer = sys.gettrace()
    assert words in verdict("01", HUBER, body).message
    assert sys.gettrace() is tracer


@pytest.mark.parametrize(
    ("answer", "status", "words"),
    [
        (251, "Correct", ""),
        (np.array([251.0]), "Correct", ""),
        (..., "Not attempted", "Set break_even"),
        (252, "Not yet", "rounded up"),
        (251.67, "Not yet", "round"),
        (250.27, "Not yet", "Only the rounding is missing"),
        (503, "Not yet", "two matrix-vector products"),
        (17, "Not yet", "hint"),
        (np.nan, "Not yet", "nan"),
        (np.inf, "Not yet", "inf"),
        ("251", "Not yet", "one number"),
        ([251, 252], "Not yet", "one number"),
    ],
)
def test_numbers(answer, status, words):
    found = Sheet("01", {"break_even": answer}).verdict("break_even")
    assert found.status == status and words in found.message


@pytest.mark.parametrize(
    ("answer", "options", "right", "wrong"),
    [
        (8_070_001, {}, 8_070_001.0, 8_070_000),
        (4.5399e-5, {}, 4.54e-5, 0),
        (2.75, {}, 2.7505, 2.76),
        (1234.5, {"relative": 0.005}, 1230, 1200),
        (0.5, {"tolerance": 0.1}, 0.58, 0.7),
    ],
)
def test_whole_numbers_are_exact_and_small_ones_relative(answer, options, right, wrong):
    exercise = Number("x", 1, answer, {}, **options)
    assert [judged(exercise, x).status for x in (right, wrong)] == ["Correct", "Not yet"]


@pytest.mark.parametrize(
    ("result", "right", "wrong"),
    [
        (10**8, 1e8, 10**8 + 1),
        (3e-20, 3.0000001e-20, 0),
        (True, np.True_, False),
        ((None, "diverged"), [None, "diverged"], (0, "diverged")),
        ([[1, 2], [3]], (np.array([1, 2]), range(3, 4)), [[1], [2, 3]]),
        ({2, 1}, [1, 2], {1}),
        ([1.5, 2], deque([1.5, 2]), deque([2, 1.5])),
        ([1.5, 2], {"a": 1.5, "b": 2}.values(), pd.Series([2, 1.5])),
        ([[1, 2], [3, 4]], pd.DataFrame([[1, 2], [3, 4]]), pd.DataFrame([[1, 3], [2, 4]])),
        ([1.5, 2], pd.DataFrame({"gradient": [1.5, 2]}), np.array([[1.5], [2]])),
    ],
)
def test_results_of_every_form(result, right, wrong):
    exercise = Code("f", 1, lambda: result, lambda rng: [{}], absolute=0)
    assert judged(exercise, lambda: right).status == "Correct"
    assert judged(exercise, lambda: wrong).status == "Not yet"


def test_a_returned_function_can_be_applied_and_a_list_must_stay_unchanged():
    exercise = Code(
        "scaler",
        1,
        lambda factors: lambda x: max(factors) * x,
        lambda rng: [{"factors": [3, 1]}],
        call=lambda function, factors: function(factors)(2),
    )
    assert judged(exercise, lambda factors: lambda x: x * 3).status == "Correct"
    assert "modified factors" in judged(exercise, lambda f: f.sort() or (lambda x: x * 3)).message


def test_the_documented_answers_test_the_documented_checks(examples):
    module = module_of(examples)
    (answers,) = module.ANSWERS
    for body in answers.right:
        assert verdict(examples, answers.signature, body).status == "Correct"
    for body, words in [*answers.wrong_bodies(), ("return np.nan", "nan")]:
        assert words in verdict(examples, answers.signature, body).message
    for code in "abcdef":
        variant = module.enough.variant(code)
        assert variant.right == module.NUMBERS["enough"](variant.setting) != module.enough.right


@pytest.mark.parametrize(
    ("signature", "body"),
    [
        (EPOCH, WALK.format("np.argsort(rng.random(len(targets)))")),
        (EPOCH, WALK.format("rng.spawn(1)[0].choice(len(targets), len(targets), replace=False)")),
        (SHARE, "return np.mean(rng.random(flips) < chance)"),
        (SHARE, "return sum(rng.uniform() > 1 - chance for _ in range(flips)) / flips"),
    ],
)
def test_any_valid_use_of_the_generator_passes(examples, signature, body):
    assert {verdict(examples, signature, body, seed).status for seed in range(3)} == {"Correct"}


@pytest.mark.parametrize(
    ("signature", "body", "words"),
    [
        (
            EPOCH,
            WALK.format("(rng.random(len(targets)) * len(targets)).astype(int)"),
            "replacement",
        ),
        (EPOCH, WALK.format("range(len(targets))"), "never shuffle"),
        (EPOCH, WALK.format("np.roll(range(len(targets)), rng.integers(6))"), "luck cannot"),
        (EPOCH, WALK.format("np.random.permutation(len(targets))"), "the one you are given"),
        (EPOCH, "rng.shuffle(targets)\n" + WALK.format("range(len(targets))"), "modified targets"),
        (SHARE, "return np.mean(rng.random(flips) > chance)", "counted tails"),
        (SHARE, "return chance", "same result"),
        (SHARE, "return np.sum(rng.random(flips) < chance)", "between 0 and 1"),
        (SHARE, "return rng.random(flips) < chance", "shape"),
        (SHARE, "pass", "returned None"),
    ],
)
def test_wrong_random_code_is_diagnosed(examples, signature, body, words):
    status, message, _ = verdict(examples, signature, body)
    assert status == "Not yet" and words in message, message


@pytest.mark.parametrize("chance", [0, 0.003, 1 / 6, 0.5, 0.99, 1])
def test_the_counts_that_are_refused_are_as_rare_as_claimed(chance):
    event, counts = Event("", bool, chance), np.arange(501)
    refused = np.array([event.tail(count, 500) < RISK / 2 for count in counts])
    assert refused.any() and binom.pmf(counts[refused], 500, chance).sum() < RISK


@pytest.mark.parametrize(("draws", "bias"), [(500, 0.2), (2000, 0.1)])
def test_the_documented_biases_are_seen_among_a_hundred_events(draws, bias):
    event, counts = Event("", bool, 0.5), np.arange(draws + 1)
    refused = np.array([event.tail(count, draws) < RISK / 200 for count in counts])
    assert binom.pmf(counts[refused], draws, 0.5 + bias).sum() > 0.99


def test_a_private_sheets_probes_travel_without_its_references(examples):
    packed = packed_probes(module_of(examples), seed=5)
    loader = Sandboxed(packed["one_step"])
    assert loader.load().cases[0]["gradient"]([2]) == [8]
    assert [code.co_name for code in loader.code] == ["<lambda>"]


def test_a_variant_is_the_same_in_every_version():
    numeric = ("slope", "after_five_steps", "break_even")
    settings = [vars(exercises_of("01")[name].variant("a").setting) for name in numeric]
    assert settings == [
        {"point": (3, -3), "facing": (-4, 3)},
        {"bottom": 3, "start": 26},
        {"n": 20000, "d": 1800},
    ]


def test_parameters_that_change_nothing_are_refused():
    with pytest.raises(ValueError, match="has no variant"):
        replace(exercises_of("01")["slope"], answer=1.0).variant("a")


def test_a_students_text_stays_text():
    sheet = Sheet("01", namespace_with(HUBER, "raise ValueError('<script>')"))
    html = sheet.check("huber_gradient")._repr_html_()
    assert "&lt;script&gt;" in html and "<script>" not in html


def test_an_unknown_sheet_or_exercise_lists_the_known_ones(tmp_path):
    with pytest.raises(ValueError, match="'01'"):
        Sheet("99", {})
    with pytest.raises(ValueError, match="'huber_gradient'"):
        Sheet("01", {}).check("hubber")
    with pytest.raises(ValueError, match=r"quiz\.py is missing"):
        Sheet(tmp_path / "quiz.ipynb", {})


def test_a_difference_beyond_the_entries_shown_is_pointed_out():
    ramp = Code("ramp", 1, lambda n: np.arange(n) / 2, lambda rng: [{"n": 12}])
    answer = {"ramp": lambda n: np.minimum(np.arange(n), 9) / 2}
    assert "entry 10, counted from 0: 4.5 for 5." in ramp.judge(ramp.probe(answer, 0), 0).message


def test_a_percentage_is_recognised():
    share = Number("share", 1, 0.367, {})
    assert "percentage" in share.judge(share.probe({"share": 36.7}, 0), 0).message


def test_the_unrounded_answer_to_a_bound_lacks_only_its_rounding():
    assert "Only the rounding" in Sheet("08", {"emails": 751.27}).verdict("emails").message
    assert "Only the rounding" not in Sheet("08", {"emails": 749.27}).verdict("emails").message


def test_a_flood_of_output_is_cut_short_and_a_little_is_shown(capsys):
    flood = Sheet("01", namespace_with(HUBER, "while True: print('again')"))
    assert "never end" in repr(flood.check("huber_gradient"))
    assert capsys.readouterr().out == "again\n" * 20 + (
        "\n[The rest of your code's output is not shown.]\n"
    )
    brief = Sheet("01", namespace_with(HUBER, "print('once')\n1 / 0"))
    brief.check("huber_gradient"), brief.score()
    assert capsys.readouterr().out == "once\n"


def test_a_bare_except_does_not_swallow_an_interrupt():
    body = "import signal\nwhile True:\n    try: signal.raise_signal(2)\n    except: pass"
    tracer = sys.gettrace()
    with pytest.raises(KeyboardInterrupt):
        verdict("01", HUBER, body)
    assert sys.gettrace() is tracer


def test_the_score_keeps_what_a_check_accepted_and_says_what_is_missing():
    namespace = {"slope": -8}
    sheet = Sheet("01", namespace)
    sheet.check("slope")
    namespace["slope"] = 0.5
    score = repr(sheet.score())
    assert "Score: 1 of 19" in score and "It has changed since" in score
    assert "Still to do: after_five_steps, " in score and "To hand in" in score


def test_an_assigned_score_counts_the_numbers_that_are_still_blank():
    score = repr(Sheet("01", {"slope": 3}, variant="abc").score())
    assert "Score: 0 of 19 checked points, and 1 more to be decided." in score
    assert "?/1  slope: recorded" in score and "0/1  after_five_steps: not attempted" in score
    private = Sheet("q.py", {"a": 1}, variant="abc", private={"a": "number", "f": "function"})
    assert repr(private.score()).startswith("1 of 2 answers are recorded")


@pytest.mark.parametrize(
    ("value", "answered"),
    [(34, True), ((33, 4), False), ("3", False), (np.inf, False), (..., False)],
)
def test_only_one_finite_number_is_a_prediction(value, answered):
    assert Sheet("05", {"first_to_diverge": value}).answered("first_to_diverge") == answered
