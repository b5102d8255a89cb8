"""The places where code that runs on both Pythons keeps its Python 2."""

import ast
import re
from collections.abc import Iterator

from migrate_tfdata.analysis.scopes import blocks_of
from migrate_tfdata.python2.names import BUILTINS, MEMBERS, METHODS
from migrate_tfdata.python2.tree import Tree, last_name

_VERSION = re.compile(
    r"version_info|\bsys\.(?:hex)?version\b|\b(?:str|bytes) (?:is|is not|==|!=) (?:str|bytes)\b"
    r"|(?<![a-z])(?:is)?py(?:thon)?_?(?:[23]|ver|major)",
    re.IGNORECASE,
)
_PROBED = {*BUILTINS, *METHODS, *(name.rpartition(".")[2] for name in MEMBERS), "next"}
_MISSING_NAME_ERRORS = {"AttributeError", "ImportError", "ModuleNotFoundError", "NameError"}
_LONGEST_PROBE = 3


def guarded_nodes(tree: Tree) -> set[ast.AST]:
    """All that is under a test of the version, or in a `try` that expects a name to be missing."""
    flags = {
        last_name(target)
        for node in tree.parents
        if isinstance(node, ast.Assign) and _mentions_version(node.value)
        for target in node.targets
    }
    tops = (top for node in tree.parents for top in _guarded_by(node, flags))
    return {node for top in tops for node in ast.walk(top)}


def _guarded_by(node: ast.AST, flags: set[str]) -> Iterator[ast.AST]:
    if _is_guard(node, flags):
        yield node
    for block in blocks_of(node) if isinstance(node, ast.stmt) else ():
        for index, statement in enumerate(block):
            leaves = isinstance(statement, ast.If) and isinstance(
                statement.body[-1], ast.Return | ast.Continue
            )
            if leaves and _is_guard(statement, flags):
                yield from block[index:]


def _is_guard(node: ast.AST, flags: set[str]) -> bool:
    if isinstance(node, ast.If | ast.IfExp):
        return _tests_version(node.test, flags)
    if isinstance(node, ast.BoolOp):
        return any(_tests_version(value, flags) for value in node.values[:-1])
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return any(_tests_version(decorator, flags) for decorator in node.decorator_list)
    return isinstance(node, ast.Try) and _is_probe(node)


def _mentions_version(value: ast.expr) -> bool:
    return isinstance(value, ast.Compare | ast.Subscript | ast.Attribute | ast.UnaryOp) and bool(
        _VERSION.search(ast.unparse(value))
    )


def _tests_version(test: ast.expr, flags: set[str]) -> bool:
    for node in ast.walk(test):
        if isinstance(node, ast.Name | ast.Attribute) and last_name(node) in flags:
            return True
        match node:
            case ast.Call(ast.Name("hasattr"), [_, ast.Constant(name)]) if name in _PROBED:
                return True
    return bool(_VERSION.search(ast.unparse(test)))


def _is_probe(statement: ast.Try) -> bool:
    """A broad handler counts only for a short attempt, since whole training loops have one."""
    imports = [isinstance(inner, ast.Import | ast.ImportFrom) for inner in statement.body]
    is_short = len(statement.body) <= _LONGEST_PROBE and not any(
        any(blocks_of(one)) for one in statement.body
    )
    for handler in statement.handlers:
        classes = {last_name(node) for node in ast.walk(handler.type)} if handler.type else {"Exception"}
        if isinstance(handler.body[-1], ast.Raise):
            continue
        if classes & _MISSING_NAME_ERRORS:
            return True
        if classes & {"BaseException", "Exception"} and (is_short or all(imports)):
            return True
    return False
