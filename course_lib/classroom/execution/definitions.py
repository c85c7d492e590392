"""Which statements of a notebook give a name its value, and which are only starters."""

import ast
import re
import warnings
from collections.abc import Collection, Iterable

UNWRITTEN = re.compile(r"\.\.\.|raise NotImplementedError(\(.*\))?")


def statements(source: str) -> list[ast.stmt] | None:
    """Those at the top level of a cell, or None if it is not plain Python."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def defined_by(statement: ast.AST) -> set[str]:
    """The names that it sets on purpose. A loop's variable is not one."""
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return {name}
        case ast.ImportFrom(names=names):
            return {alias.asname or alias.name for alias in names}
        case ast.Assign() | ast.AnnAssign():
            targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
            parts = (part for target in targets for part in getattr(target, "elts", [target]))
            return {part.id for part in parts if isinstance(part, ast.Name)}
    return set()


def called_by(statement: ast.AST) -> str:
    """The function that it calls, if it is one call and no more."""
    match statement:
        case ast.Expr(value=ast.Call(func=function)):
            return ast.unparse(function)
    return ""


def only_reveals(statement: ast.AST, words_elsewhere: Collection[str]) -> bool:
    """Whether it shows the run that was predicted, and sets no name that another cell mentions."""
    match statement:
        case ast.If(test=ast.Call(func=ast.Attribute(attr="answered"))):
            names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
            bound = {name.id for name in names if isinstance(name.ctx, ast.Store)}
            return bound.union(*map(defined_by, ast.walk(statement))).isdisjoint(words_elsewhere)
    return False


def starters_in(cells: Iterable[str], answers: Collection[str]) -> set[str]:
    """The statements of a blank sheet that define its `answers`, without comments or layout."""
    found = (statement for cell in cells for statement in statements(cell) or [])
    return {ast.unparse(s) for s in found if not defined_by(s).isdisjoint(answers)}


def is_starter(statement: ast.AST, starters: Collection[str]) -> bool:
    """Whether it is one of `starters`, or holds nothing but a place for an answer."""
    match statement:
        case ast.Assign(value=only) | ast.FunctionDef(body=[only]):
            if UNWRITTEN.fullmatch(ast.unparse(only)):
                return True
    return ast.unparse(statement) in starters
