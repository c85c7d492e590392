"""What pyproject.toml declares, against what the code imports and what a student gets."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from course_lib.classroom.material import MATERIAL, PACKAGE
from tests.installing import run

SETTINGS = tomllib.loads((MATERIAL / "pyproject.toml").read_text("utf-8"))
EXTRAS = SETTINGS["project"]["optional-dependencies"]
# The only modules that may import a package of each extra.
USERS_OF_EXTRAS = {"site": ["classroom/publishing/site"]}


def requirements(lines):
    return {canonicalize_name(found.name): found for found in map(Requirement, lines)}


DECLARED = requirements(SETTINGS["project"]["dependencies"])


def third_party_imports(path):
    """The top-level names that a module imports, inside its functions too."""
    names = set()
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            names.add(node.module)
    return {name.split(".")[0] for name in names} - {*sys.stdlib_module_names, "course_lib"}


def declared_for(module):
    extras = [name for name, users in USERS_OF_EXTRAS.items() if module.startswith(tuple(users))]
    return {*DECLARED, *requirements(line for name in extras for line in EXTRAS[name])}


def test_every_package_that_the_library_imports_is_declared():
    providers = packages_distributions()
    imports = [
        (path.relative_to(PACKAGE).as_posix(), name)
        for path in PACKAGE.rglob("*.py")
        for name in third_party_imports(path)
    ]
    assert {"numpy", "PIL", "pooch", "sphinx"} <= {name for _, name in imports}
    undeclared = [
        (module, name)
        for module, name in imports
        if declared_for(module).isdisjoint(map(canonicalize_name, providers.get(name, [name])))
    ]
    assert undeclared == []


def test_colabs_versions_meet_every_lower_bound_but_that_of_ipywidgets():
    lines = Path(__file__).with_name("colab.txt").read_text("utf-8").splitlines()
    pins = dict(line.split("==") for line in lines if not line.startswith("#"))
    too_old = [
        name for name in DECLARED.keys() & pins if pins[name] not in DECLARED[name].specifier
    ]
    assert too_old == ["ipywidgets"]


@pytest.mark.slow
def test_a_plain_uv_run_installs_no_tool_for_development(project):
    def installed(*options):
        listed = run("uv", "export", "--frozen", "--no-hashes", *options, cwd=project)
        return {line.split("==")[0] for line in listed.splitlines() if "==" in line}

    development = {
        *requirements(SETTINGS["dependency-groups"]["dev"]),
        *requirements(EXTRAS["site"]),
    }
    development -= {"descent-course", "packaging", "psutil"}  # ipykernel needs the last two
    assert DECLARED.keys() <= installed()
    assert development & installed() == set()
    assert development <= installed("--group", "dev")
