"""How the course looks: one plot style, still pictures, the lab widget, and source listings."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__all__ = ["Lab", "Picture", "Reading", "source"]

if TYPE_CHECKING:
    from course_lib.display.lab import Lab, Reading
    from course_lib.display.listing import source
    from course_lib.display.picture import Picture
else:

    def __getattr__(name: str) -> Any:
        """Matplotlib and ipywidgets load at the first use, so that `colors` does without them."""
        homes = {"Lab": "lab", "Reading": "lab", "Picture": "picture", "source": "listing"}
        if name not in homes:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{homes[name]}"), name)
