"""In a real kernel, a check speaks of the answer that its cell holds now."""

import pytest
from jupyter_client.manager import start_new_kernel

SETUP = "from course_lib.homework import Sheet\nsheet = Sheet('01', globals())"
STARTER = "def huber_gradient(beta):\n    ..."


@pytest.fixture(scope="module")
def client():
    manager, client = start_new_kernel()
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
