"""The figures of each lesson and each sheet. A function named `*_lab` builds a `Lab`."""

import re
import sys
from importlib.util import LazyLoader, find_spec, module_from_spec
from types import ModuleType


def __getattr__(name: str) -> ModuleType:
    """A sheet imports its figures in its first cell, but they load only when one is shown."""
    spec = re.fullmatch(r"sheet\d\d|project", name) and find_spec(f"{__name__}.{name}")
    if not (spec and spec.loader):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    spec.loader = LazyLoader(spec.loader)
    module = globals()[name] = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
