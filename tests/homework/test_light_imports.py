import subprocess
import sys

import pytest

from course_lib.homework.catalogue import bundled

HEAVY = ["IPython", "ipywidgets", "matplotlib", "scipy", "pandas"]


def loaded_by(code):
    report = f"\nimport sys; print(*(name for name in {HEAVY} if name in sys.modules))"
    return subprocess.check_output([sys.executable, "-c", code + report], text=True).split()


def test_setting_up_any_sheet_loads_only_numpy():
    setups = [f"from course_lib.labs import sheet{n}; Sheet('{n}', {{}})" for n in bundled()]
    assert loaded_by("\n".join(["from course_lib.homework import Sheet", *setups])) == []


@pytest.mark.parametrize(
    ("code", "needed"),
    [
        ("Sheet('03', {'longest_step': 1, 'backtrack': max}).score()", None),
        ("Sheet('01', {'softmax_gradient': lambda *_: 0}).score()", "scipy"),
        ("from course_lib.labs import sheet03; sheet03.growth_lab", "matplotlib"),
        ("import course_lib.classroom.execution.worker", None),
    ],
)
def test_a_library_loads_when_it_is_needed(code, needed):
    loaded = loaded_by(f"from course_lib.homework import Sheet\n{code}")
    assert needed in loaded if needed else loaded == []
