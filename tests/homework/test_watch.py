"""What Python does in the background during a check is not held against the student."""

import subprocess
import sys

# In its own process, since a tracer that raises inside a collection can crash Python 3.11.
SCRIPT = """
import gc
from course_lib import stopping
from course_lib.homework.probes.calls import Calls

student = {}
exec("def answer(n): return len([(lambda: [k])() for k in range(n)])", student)
probe = Calls("answer", [{"n": 500}], off_limits="course_lib.stopping")
for threshold in range(1, 400, 3):
    gc.collect(1)
    gc.disable()
    garbage = [stopping.algorithm.sgd_steps([], 0, 0, 0) for _ in range(3)]
    garbage.append(garbage)
    del garbage
    gc.set_threshold(gc.get_count()[0] + threshold)
    gc.enable()
    (outcome,) = probe(student)
    assert outcome.get("value") == 500, outcome
    assert gc.isenabled()
"""


def test_collecting_the_librarys_garbage_during_a_check_is_not_using_the_library():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
