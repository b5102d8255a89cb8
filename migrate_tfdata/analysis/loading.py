"""The modules that a module loads by a name which it computes, through `importlib` and the like."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from migrate_tfdata.analysis.scopes import Scopes

_TAKE_A_NAME = ("__import__", "import_module", "run_module")
_TAKE_A_FILE = ("load_source", "module_from_spec")
LOADERS = (*_TAKE_A_NAME, *_TAKE_A_FILE)


class Load(NamedTuple):
    start: str
    """The part of the name that is written out."""
    is_whole: bool
    members: frozenset[str]
    """The attributes that are read from the result."""


def loads_in(scopes: Scopes) -> Iterator[Load]:
    nodes = list(ast.walk(scopes.module.node))
    holders = {node.value: node.targets for node in nodes if isinstance(node, ast.Assign)}
    by_getattr = list(_read_by_getattr(nodes))
    for call in (node for node in nodes if isinstance(node, ast.Call) and node.args):
        function = ast.unparse(call.func).rpartition(".")[2]
        if function in LOADERS:
            spellings = {ast.unparse(one) for one in (call, *holders.get(call, ()))}
            members = frozenset(
                node.attr for node in scopes.attributes if ast.unparse(node.value) in spellings
            )
            members |= {name for holder, name in by_getattr if holder in spellings}
            name = call.args[0] if function in _TAKE_A_NAME else None
            yield Load(_written_start(name), isinstance(name, ast.Constant), members)


def _read_by_getattr(nodes: list[ast.AST]) -> Iterator[tuple[str, str]]:
    for node in nodes:
        match node:
            case ast.Call(func=ast.Name(id="getattr"), args=[holder, ast.Constant(value=str(name)), *_]):
                yield ast.unparse(holder), name


def _written_start(name: ast.expr | None) -> str:
    match name:
        case ast.Constant(value=str(text)):
            return re.split("[%{]", text)[0]
        case ast.BinOp(left=start) | ast.JoinedStr(values=[start, *_]):
            return _written_start(start)
        case ast.Call(func=ast.Attribute(value=start, attr="format")):
            return _written_start(start)
    return ""
