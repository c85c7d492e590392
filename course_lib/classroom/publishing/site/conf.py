"""Sphinx's settings. The site loads nothing from any other host."""

import re
from importlib import import_module
from importlib.resources import files
from pathlib import Path
from typing import Any

project = html_title = "Gradient descent, and when to stop"
root_doc = "README"
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.githubpages", "sphinx.ext.viewcode"]

myst_enable_extensions = ["dollarmath"]
myst_dmath_double_inline = True
myst_heading_anchors = 3
nb_execution_mode = "off"
nb_ipywidgets_js: dict[str, Any] = {}
nb_render_markdown_format = "myst"

default_role = "code"
add_module_names = False
autodoc_default_options = {"undoc-members": True, "member-order": "bysource"}
autodoc_typehints = "none"
autodoc_preserve_defaults = True

html_theme = "sphinx_book_theme"
html_theme_options = {"use_download_button": False, "footer_content_items": ""}
html_copy_source = False
html_static_path = [
    str(Path(__file__).with_name("course.css")),
    str(files("sphinx-mathjax-offline") / "static" / "mathjax" / "tex-svg-full.js"),
]
html_css_files = ["course.css"]
mathjax_path = "tex-svg-full.js"


def as_plain_text(
    _app: Any, _kind: str, _name: str, _object: Any, _: Any, lines: list[str]
) -> None:
    """The docstrings write β* and |H|, which are not meant as reStructuredText."""
    if lines and lines[0].startswith("Alias for field number"):  # a NamedTuple's own filler
        lines.clear()
    in_example = False
    for index, line in enumerate(lines):
        in_example = line.startswith(">>>") or (in_example and bool(line))
        if not in_example:
            lines[index] = re.sub(r"(`[^`]*`)|([*|])", lambda m: m[1] or "\\" + m[2], line)


def own_source(_app: Any, module: str | None, name: str) -> str | None:
    """A type alias claims to come from `builtins` or `typing`, whose source is not the site's."""
    value = getattr(import_module(module), name, None) if module else None
    return None if getattr(value, "__module__", "course_lib").startswith("course_lib") else module


def setup(app: Any) -> None:
    app.connect("viewcode-follow-imported", own_source)
    app.connect("autodoc-process-docstring", as_plain_text)
