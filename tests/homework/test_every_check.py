"""Each check of each sheet, against the answers in `answersNN.py`."""

import json
import pickle
from dataclasses import replace
from io import BytesIO
from types import CodeType

import numpy as np
import pytest

from course_lib.homework.catalogue import bundled, exercises_of, module_of
from course_lib.homework.exercise import Code, Number, Random
from course_lib.homework.judges.compare import agree
from course_lib.homework.packing import packed_probes
from course_lib.homework.probes.json_data import to_json_data
from tests.homework.answers import answers_to, namespace_with
from tests.homework.figures import figures_driven_by


def each(kind, having=lambda number, exercise: True):
    return pytest.mark.parametrize(
        ("number", "exercise"),
        [
            pytest.param(number, exercise, id=f"sheet{number}-{name}")
            for number in bundled()
            for name, exercise in exercises_of(number).items()
            if isinstance(exercise, kind) and having(number, exercise)
        ],
    )


def answers_for(number, exercise):
    (answers,) = [found for found in answers_to(number).ANSWERS if found.name == exercise.name]
    return answers


def notebook_with(number, exercise, body):
    prelude = getattr(answers_to(number), "PRELUDE", "")
    return namespace_with(answers_for(number, exercise).signature, body, prelude)


def judged(exercise, namespace, seed=0):
    return exercise.judge(json.loads(json.dumps(exercise.probe(namespace, seed))), seed)


@each(Code)
def test_two_right_answers_pass_on_any_inputs(number, exercise):
    bodies = answers_for(number, exercise).right
    assert len(set(bodies)) >= 2
    for body in bodies:
        for seed in range(2 if isinstance(exercise, Random) else 25):
            verdict = judged(exercise, notebook_with(number, exercise, body), seed)
            assert verdict.status == "Correct", f"seed {seed}\n{body}\n{verdict.message}"


@each(Code)
def test_three_wrong_answers_fail_with_the_right_diagnosis(number, exercise):
    wrong = list(answers_for(number, exercise).wrong_bodies())
    assert len(wrong) >= 3
    for body, words in wrong:
        namespace = notebook_with(number, exercise, body)
        status, message, _ = judged(exercise, namespace)
        assert status == "Not yet" and words in message, f"{body}\n{status}. {message}"
        assert judged(exercise, namespace, seed=1).status != "Correct", f"on other inputs:\n{body}"


@each(Code, having=lambda number, exercise: exercise.mistakes)
def test_each_known_mistake_gets_its_own_diagnosis(number, exercise):
    lenient = replace(exercise, given=None)
    for diagnosis, mistake in exercise.mistakes.items():
        verdict = lenient.judge(exercise.task(0).outcomes_of(mistake), 0)
        assert verdict.diagnosis == diagnosis, f"{verdict.status}. {verdict.message}"


@each(Code)
def test_constants_and_the_worked_example_earn_nothing(number, exercise):
    for constant in (0, True, np.nan, [], "yes", answers_for(number, exercise).example[1]):
        namespace = {exercise.name: lambda *_, constant=constant: constant}
        assert judged(replace(exercise, mistakes={}), namespace).status == "Not yet", constant


@each(Code)
def test_the_worked_example_is_right(number, exercise):
    arguments, stated = answers_for(number, exercise).example
    task = replace(exercise.task(0), cases=[dict(enumerate(arguments))])
    (found,) = task.outcomes_of(exercise.reference)
    if "value" not in found:  # the example is of a plain call, and the check makes another
        (found,) = replace(task, call=None).outcomes_of(exercise.reference)
    results = found["value"] if task.draws else [found["value"]]
    assert any(agree(result, to_json_data(stated), relative=5e-3) for result in results) or (
        exercise.flaw and not exercise.flaw(to_json_data(stated), *arguments)
    ), results[0]


@each(Code)
def test_grading_uses_inputs_that_the_students_checks_did_not_show(number, exercise):
    shown, *others = (
        json.dumps(exercise.task(seed).outcomes_of(exercise.reference))
        + repr([list(map(str, case.values())) for case in exercise.task(seed).cases])
        for seed in range(3)
    )
    assert any(other != shown for other in others)


@each(Random)
def test_the_stated_chances_hold_in_a_longer_run(number, exercise):
    longer = replace(exercise, draws=4 * exercise.draws)
    verdict = longer.judge(longer.task(7).outcomes_of(exercise.reference), 7)
    assert verdict.status == "Correct", verdict.message


@each(Code, having=lambda number, exercise: figures_driven_by(number, exercise.name))
def test_right_answers_can_drive_the_figures(number, exercise):
    for figure in figures_driven_by(number, exercise.name):
        for body in answers_for(number, exercise).right:
            function = notebook_with(number, exercise, body)[exercise.name]
            assert figure(**{exercise.name: function}) is not None


@each(Number)
def test_every_variant_is_right_and_diagnoses_its_own_mistakes(number, exercise):
    assert exercise.is_telling(), "a known mistake gives the published answer"
    variants = [exercise.variant(str(code)) for code in range(200)]
    assert len({round(variant.right, 12) for variant in variants}) >= 10
    for variant in [exercise, *variants]:
        worked_out = answers_to(number).NUMBERS[exercise.name](variant.setting)
        assert judged(variant, {exercise.name: worked_out}).status == "Correct", variant.setting
        for wrong, diagnosis in variant.wrong.items():
            if np.isfinite(wrong):
                assert judged(variant, {exercise.name: wrong}).diagnosis == diagnosis
    diagnoses = {diagnosis for variant in variants for diagnosis in variant.wrong.values()}
    assert len(diagnoses) <= max(len(variant.wrong) for variant in variants) + 2, diagnoses


@each(Number)
def test_variants_with_one_statement_have_one_answer(number, exercise):
    answers = {}
    for variant in [exercise, *(exercise.variant(str(code)) for code in range(200))]:
        wording = tuple(variant.wording(variant.setting))
        assert answers.setdefault(wording, variant.right) == variant.right, wording


class Sandboxed(pickle.Unpickler):
    """Loads as the sandbox must, without any sheet's module, and notes the code that comes in."""

    def __init__(self, packed):
        super().__init__(BytesIO(packed))
        self.code = []

    def find_class(self, module, name):
        assert not module.startswith("course_lib.homework.sheets"), f"an input uses {module}"
        found = super().find_class(module, name)
        if name != "_make_function":
            return found
        return lambda code, *rest: self.code.append(code) or found(code, *rest)


@pytest.mark.parametrize("number", bundled(), ids="sheet{}".format)
def test_packed_probes_work_and_hold_no_reference(number):
    coding = {
        name: found for name, found in exercises_of(number).items() if isinstance(found, Code)
    }
    references = [getattr(exercise.reference, "__code__", None) for exercise in coding.values()]
    for name, packed in packed_probes(module_of(number), seed=3).items():
        loader = Sandboxed(packed)
        probe = loader.load()
        assert all(isinstance(code, CodeType) for code in loader.code)
        assert [code.co_name for code in loader.code if code in references] == [], name
        if exercise := coding.get(name):
            body = answers_for(number, exercise).right[0]
            outcomes = probe(notebook_with(number, exercise, body))
            assert exercise.judge(outcomes, seed=3).status == "Correct"


@each(Random)
def test_the_fewer_draws_on_new_inputs_still_refuse_a_constant(number, exercise):
    (shown, *_) = exercise.task(0).outcomes_of(exercise.reference)[0]["value"]
    assert exercise.on_new_inputs.draws < exercise.draws
    assert judged(exercise.on_new_inputs, {exercise.name: lambda *_: shown}, 1).status == "Not yet"


def single(value):
    if isinstance(value, list | tuple):
        return type(value)(map(single, value))
    is_float = isinstance(value, float | np.ndarray) and np.asarray(value).dtype == float
    return np.float32(value) if is_float else value


@each(Code)
def test_rounding_that_the_students_check_allows_never_fails_on_hidden_inputs(number, exercise):
    """An answer in single precision, wherever that passes, and else one rounded at the end."""
    answers = [
        lambda *given: exercise.reference(*single(given)),
        lambda *given: single(exercise.reference(*given)),
        exercise.reference,
    ]
    answer = next(f for f in answers if judged(exercise, {exercise.name: f}).status == "Correct")
    for seed in range(1, 3 if isinstance(exercise, Random) else 40):
        verdict = judged(exercise.on_new_inputs, {exercise.name: answer}, seed)
        assert verdict.status == "Correct", f"seed {seed}: {verdict.message}"
