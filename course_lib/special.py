"""`scipy.special`, imported at the first use of one of its functions. It is slow to load."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from scipy.special import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        if name.startswith("_"):  # a tool that inspects modules is no user
            raise AttributeError(name)
        return globals().setdefault(name, getattr(import_module("scipy.special"), name))
