"""IPython's own syntax, in a notebook that is being graded."""

from types import ModuleType
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from IPython.core.pylabtools import import_pylab
from traitlets.config import Config

MAGICS_THAT_DEFINE = {"time", "prun", "run", "cd"}


class Shell(InteractiveShell):
    """Skips shell commands, and magics such as %pip that define no answer."""

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        if magic_name == "pylab":  # its imports, without its choice of a backend
            import_pylab(self.user_ns, import_all="--no-import-all" not in line)
        if magic_name in MAGICS_THAT_DEFINE:
            return super().run_line_magic(magic_name, line, _stack_depth + 1)

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> None:
        if magic_name == "writefile":
            self.magics_manager.magics["cell"][magic_name](line, cell)

    def system(self, cmd: str) -> None:
        pass

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> list[str]:
        return []


def shell_in(module: ModuleType) -> Shell:
    config = Config({"HistoryManager": {"enabled": False}})
    return Shell.instance(config=config, user_module=module)
