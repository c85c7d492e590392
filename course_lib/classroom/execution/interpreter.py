"""Turn a notebook's cells into statements, and run them as a kernel would.

IPython is slow to load, so that waits for a cell that is not plain Python.
"""

import ast
import builtins
import codeop
import inspect
import linecache
import re
import sys
from functools import cached_property
from types import CodeType, ModuleType
from typing import Any

WRAPPER = re.compile(r"^%%(time|capture|prun)\b.*", re.MULTILINE)  # the cell runs without it


class Interpreter:
    def __init__(self) -> None:
        self._module = sys.modules["__main__"] = ModuleType("__main__")
        self.namespace = vars(self._module)
        self.namespace.update(exit=sys.exit, quit=sys.exit)
        vars(builtins).update(get_ipython=lambda: self._shell, display=lambda *_, **__: None)
        self._compile: Any = codeop.Compile()  # it remembers imports from __future__
        self._compile.flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT

    def statements(self, cell: str, place: int) -> list[tuple[ast.stmt, CodeType]]:
        source, file = WRAPPER.sub("", cell), f"<cell {place}>"
        try:
            nodes = ast.parse(source, "cell").body
        except SyntaxError:
            source = self._shell.transform_cell(source)
            nodes = ast.parse(source, "cell").body
        linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
        return [(node, self._compiled(node, file, node is nodes[-1])) for node in nodes]

    def _compiled(self, node: ast.stmt, file: str, is_last: bool) -> Any:
        if is_last and isinstance(node, ast.Expr):
            return self._compile(ast.Expression(node.value), file, "eval")
        return self._compile(ast.Module([node], []), file, "exec")

    def execute(self, code: CodeType) -> None:
        result = eval(code, self.namespace)
        if code.co_flags & inspect.CO_COROUTINE:
            import asyncio

            result = asyncio.run(result)
        if result is not None:
            self.namespace["_"] = result

    @cached_property
    def _shell(self) -> Any:
        from course_lib.classroom.execution.magics import shell_in

        own = dict(self.namespace)
        shell = shell_in(self._module)
        self.namespace.update(own)
        return shell
