"""What the mathematics imports, and who may import its machinery."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PACKAGES = ["losses", "optimize", "pac", "stopping", "data"]


@pytest.mark.parametrize("package", PACKAGES)
def test_nothing_outside_a_package_uses_its_private_modules(package):
    private = re.compile(rf"\b{package}(\.| import (\(\s*)?(\w+,\s*)*)_[a-z]")
    patterns = [
        "course_lib/**/*.py",
        "tools/**/*.py",
        "notebooks/**/*.ipynb",
        "exercises/**/*.ipynb",
    ]
    outside = [
        path
        for pattern in patterns
        for path in ROOT.glob(pattern)
        if not path.is_relative_to(ROOT / "course_lib" / package)
    ]
    assert outside
    assert not [path for path in outside if private.search(path.read_text("utf-8"))]


def loaded_by(code):
    """The packages outside the standard library that `code` loads in a new Python."""
    script = f"import sys; old = set(sys.modules); {code}; print(*set(sys.modules) - old)"
    names = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    found = {name.partition(".")[0] for name in names} - sys.stdlib_module_names
    # NumPy's compiled modules register Cython's runtime, and Python its own build settings.
    return {name for name in found if not re.match("_?cython_|_sysconfigdata", name)}


@pytest.mark.parametrize("package", PACKAGES)
def test_importing_a_package_loads_only_numpy(package):
    assert loaded_by(f"import course_lib.{package}") == {"course_lib", "numpy"}


def test_short_jobs_that_need_no_special_function_load_only_numpy():
    jobs = [
        "from course_lib import data, losses, optimize, pac, stopping",
        "digits = data.mnist_sample()",
        "X, y = digits.X_train, digits.y_train",
        "optimize.sgd(losses.LeastSquares(X, y), 0 * X[0], [1e-4, 1e-3], steps=600)",
        "optimize.gradient_descent(losses.Rosenbrock(), [0, 0], 1e-3, steps=600)",
        "pac.experiment(pac.Rectangle(), 20)",
        "stopping.fit(X, y, 'hinge')",
    ]
    assert loaded_by("; ".join(jobs)) == {"course_lib", "numpy"}


def test_scipy_is_loaded_once_it_is_needed():
    averaged = "stopping.fit([[0], [1]], [0, 1], 'hinge', rule='epoch')"
    assert "scipy" in loaded_by(f"from course_lib import stopping; {averaged}")
