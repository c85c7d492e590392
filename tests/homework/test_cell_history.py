"""In a real kernel, a check speaks of the answer that its cell holds now."""

import pytest
from jupyter_client.manager import start_new_kernel

from course_lib.classroom import notebooks
from course_lib.classroom.authoring import master
from course_lib.homework import Sheet, names, written
from course_lib.homework.catalogue import bundled

SETUP = "from course_lib.homework import Sheet\nsheet = Sheet('01', globals())"
STARTER = "def huber_gradient(beta):\n    ..."


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    manager, client = start_new_kernel(cwd=tmp_path_factory.mktemp("sheet"))
    yield client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def run(client, cell, source):
    """Run `source` as the cell with that id, as JupyterLab does, and return what it printed."""
    content = {"code": source, "silent": False}
    request = client.session.msg("execute_request", content, metadata={"cellId": cell})
    client.shell_channel.send(request)
    printed = ""
    while True:
        message = client.get_iopub_msg(timeout=120)
        if message["parent_header"].get("msg_id") == request["header"]["msg_id"]:
            printed += message["content"].get("text", "")
            if message["content"].get("execution_state") == "idle":
                return printed


@pytest.mark.parametrize(
    ("cells", "reply"),
    [
        ([("a", "slope = ...")], "Not attempted"),
        ([("a", "slope = ...\nslip")], "Not attempted"),
        ([("a", "slope = ..."), ("b", "slip")], "Not attempted"),
        ([("a", "slope = ..."), ("a", "slope = -(2 * 4")], "raised SyntaxError"),
        ([("a", "slope = ..."), ("b", "\n\nslope = -eight")], "raised NameError"),
        ([("a", "x = 1 / 0\nslope = -8")], "raised ZeroDivisionError"),
        ([("a", "slope = -(8"), ("setup", SETUP)], "raised SyntaxError"),
        ([("a", "slope = -(8"), ("a", "slope = -8")], "Correct"),
        ([("a", "slope = -(8"), ("b", "slope = -8")], "Correct"),
        ([("a", "slope = -(8"), ("a", "slope = ...")], "Not attempted"),
        # The kernel still holds −8, but grading would find it in no cell.
        ([("a", "slope = -8"), ("a", "slope = -8)")], "raised SyntaxError"),
        ([("a", "slope = -8"), ("b", "slope = -8)")], "Correct"),
        ([("a", "\n\nslope = -8\nslip")], "Correct"),
        ([("a", "slope = 8\nslip")], "Check the sign"),
        ([("a", "slop = -8")], "You defined slop"),
    ],
)
def test_a_check_names_the_error_that_kept_an_answer_from_being_defined(client, cells, reply):
    for cell, source in [("a", "slope = ..."), ("b", "del slope"), ("setup", SETUP), *cells]:
        run(client, cell, source)
    assert reply in run(client, "check", "print(sheet.check('slope'))")


def test_a_broken_function_beside_its_starter_is_an_attempt_in_the_score_too(client):
    for cell, source in [("setup", SETUP), ("c", STARTER), ("d", "def huber_gradient(b)\n    b")]:
        run(client, cell, source)
    assert "huber_gradient: not yet" in run(client, "score", "print(sheet.score())")


def test_an_answer_below_the_starters_raise_is_an_attempt(client):
    starter = "def huber_gradient(*_):\n    raise NotImplementedError\n"
    for below, reply in [("    # to do\nx = 1", "Not attempted"), ("    return 0", "Delete that")]:
        run(client, "d", starter + below)
        assert reply in run(client, "check", "print(sheet.check('huber_gradient'))")


def test_an_accepted_answer_outlives_its_name_and_a_second_run_of_the_first_cell(client):
    cells = [("a", "slope = -8"), ("check", "sheet.check('slope')"), ("b", "slope = 3")]
    for cell, source in [("setup", SETUP), *cells, ("setup", SETUP)]:
        run(client, cell, source)
    assert "Score: 1 of" in run(client, "score", "print(sheet.score())")
    assert "reuses its name" in run(client, "lab", "print(sheet.show(print, 'slope'))")


def test_the_score_asks_for_a_zip_once_the_sheet_imports_a_file_of_the_students(client):
    run(client, "setup", SETUP)
    assert "zip" not in run(client, "score", "print(sheet.score())")
    run(client, "e", "open('mine.py', 'w').close()\nimport mine")
    assert "imports mine.py" in run(client, "score", "print(sheet.score())")
    run(client, "e", "")


@pytest.mark.parametrize("call", ["print(n)", "print('x' * 100, end='')"])
def test_a_flood_outside_a_check_is_cut_short_and_the_next_cell_prints_again(client, call):
    run(client, "setup", SETUP)
    printed = run(client, "f", f"for n in range(100_000): {call}")
    assert printed.count("\n") < 2010 and len(printed) < 510_000 and "interrupt" in printed
    assert run(client, "f", "print(1)") == "1\n"


@pytest.mark.parametrize("number", bundled())
def test_no_name_that_a_sheet_or_its_solutions_use_looks_like_a_misspelt_answer(number):
    sheet = master.load(number)
    code = notebooks.code_of(sheet.notebook)
    assert [name for name in sheet.exercises if names.misspelt(name, code, sheet.exercises)] == []


def test_a_class_is_attempted_once_one_of_its_methods_is_written():
    cells, namespace = notebooks.code_of(master.load("08").notebook), {}
    starter = next(cell for cell in cells if cell.startswith("class Checklist"))
    begun = starter.replace("raise NotImplementedError", "return X[:, h].all(axis=1)", 1)
    for source, status in [(starter, "Not attempted"), (begun, "Not yet")]:
        exec(f"from course_lib import pac\n{source}", namespace)
        assert Sheet("08", namespace).verdict("Checklist").status == status


def test_a_written_answer_may_start_with_a_numbered_heading():
    marker, following = "**Your answer to exercise 8:**", "### 9. Next (written, 3 points)\nText"
    assert written.blank([marker, following]) == [8]
    assert written.blank([marker, "### 1. Union bound\nText", following]) == []
