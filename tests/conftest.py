import os
import shutil
from functools import lru_cache, partial

import pytest

from course_lib import data, losses
from course_lib.labs.shared.problems import compact_digits
from tests.installing import commit_working_tree
from tools import full_data

# Two workers share the cores; more BLAS threads in their kernels would only fight.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture(scope="session")
def require():
    """Skip for a user who lacks something. CI must have it, so there the test fails."""

    def check(present, reason):
        if not present:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)

    return check


@pytest.fixture(scope="session")
def project(tmp_path_factory, require):
    """A git repository of the working tree, to install from."""
    require(shutil.which("uv") and shutil.which("git"), "needs uv and git on PATH")
    return commit_working_tree(tmp_path_factory.mktemp("repository") / "project")


def or_skip(find):
    """Even CI may lack the full data sets, unless it says that it has them."""
    try:
        return find()
    except full_data.MissingDataError as error:
        (pytest.fail if os.environ.get("COURSE_DATA_REQUIRED") else pytest.skip)(str(error))


@pytest.fixture(scope="session")
def mnist_folder():
    return or_skip(full_data.mnist_folder)


@pytest.fixture(scope="session")
def full_mnist(mnist_folder):
    """full_mnist(first, second) is that pair's Dataset. The latest is kept: do not modify it."""
    return lru_cache(maxsize=1)(partial(data.read_mnist, mnist_folder))


@pytest.fixture(scope="session")
def frog_truck():
    return or_skip(full_data.frog_truck)


@pytest.fixture(scope="session")
def digits():
    return data.mnist_sample(7, 9)


@pytest.fixture(scope="session")
def compact():
    return losses.Logistic(*compact_digits())
