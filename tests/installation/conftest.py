import json
import sys

import pytest

from tests.installing import run


class Environment:
    """A new virtual environment, outside the checkout."""

    def __init__(self, folder):
        self.python = folder / ("Scripts" if sys.platform == "win32" else "bin") / "python"
        run("uv", "venv", "--python", sys.executable, folder)

    def install(self, *arguments):
        run("uv", "pip", "install", "--no-config", "--python", self.python, *arguments)

    def versions(self):
        listed = json.loads(run("uv", "pip", "list", "--format=json", "--python", self.python))
        return {package["name"]: package["version"] for package in listed}


@pytest.fixture(scope="module")
def environment(tmp_path_factory, project, require):
    require(sys.version_info < (3, 13), "the old versions have no wheels for Python 3.13")
    return Environment(tmp_path_factory.mktemp("old") / "environment")
