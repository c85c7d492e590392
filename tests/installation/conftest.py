import json
import subprocess
import sys

import pytest

from tests.installing import run


class Environment:
    """A new virtual environment, outside the checkout."""

    def __init__(self, folder, python):
        self.python = folder / ("Scripts" if sys.platform == "win32" else "bin") / "python"
        run("uv", "venv", "--python", python, folder)

    def install(self, *arguments):
        run("uv", "pip", "install", "--no-config", "--python", self.python, *arguments)

    def versions(self):
        listed = json.loads(run("uv", "pip", "list", "--format=json", "--python", self.python))
        return {package["name"]: package["version"] for package in listed}


@pytest.fixture(scope="module")
def environment(tmp_path_factory, project, require):
    found = subprocess.run(["uv", "python", "find", ">=3.11,<3.13"], capture_output=True, text=True)
    require(
        found.returncode == 0, "the old versions need Python 3.11 or 3.12: uv python install 3.12"
    )
    return Environment(tmp_path_factory.mktemp("old") / "environment", found.stdout.strip())
