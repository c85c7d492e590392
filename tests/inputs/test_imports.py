"""What the mathematics imports, and who may import its machinery."""

import re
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
