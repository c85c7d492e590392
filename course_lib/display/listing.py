"""Show the library's own code in a lesson."""

import inspect
from collections.abc import Callable
from typing import Any

from IPython.display import Markdown


def source(function: Callable[..., Any]) -> Markdown:
    """The code of `function`, highlighted, without its docstring."""
    header, *rest = inspect.getsource(function).split('"""', 2)
    return Markdown(f"```python\n{header.rstrip()}{rest[-1] if rest else ''}```")
