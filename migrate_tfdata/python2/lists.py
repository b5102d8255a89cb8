"""Code that needs a list from `range`, `map`, `filter`, `zip` or a dict, as Python 2 gave."""

import ast
from collections.abc import Iterator

from migrate_tfdata.files.syntax_errors import has_python3_syntax
from migrate_tfdata.python2.names import Change
from migrate_tfdata.python2.tree import Tree, last_name

# The fixer of each.
_FUNCTIONS = {"filter": "filter", "map": "map", "range": "xrange", "zip": "zip"}
_VIEWS = ("items", "keys", "values")
_LIST_METHODS = ("append", "extend", "insert", "pop", "remove", "reverse", "sort")


def iterators_used_as_lists(tree: Tree) -> Iterator[tuple[ast.expr, str, Change]]:
    for call in tree.calls:
        name = last_name(call.func)
        if name in _FUNCTIONS and tree.dotted(call.func) == name:
            subject, fixer = f"`{name}(...)`", _FUNCTIONS[name]
        elif name in _VIEWS and isinstance(call.func, ast.Attribute) and not call.args:
            subject, fixer = f"`.{name}()`", "dict"
        else:
            continue
        if not any(_needs_list(tree, use, name) for use in _uses(tree, call)):
            continue
        # Other classes have a dict's methods too, and may well give a list.
        if (
            fixer != "dict"
            or _is_of_dict(tree, call)
            or not ("pandas" in tree.text or has_python3_syntax(tree.text))
        ):
            yield call, f"using {subject} as a list", Change("put `list(...)` round it", fixer)


def _uses(tree: Tree, call: ast.Call) -> list[ast.expr]:
    """The call itself, or the reads of the variable that holds nothing else."""
    match tree.parents[call]:
        case ast.Assign([ast.Name() as target]) if tree.assigned(target) == [call]:
            reads = (read.root for scope in tree.scope_of(call).walk() for read in scope.reads)
            return [read for read in reads if read.id == target.id and tree.bindings(read) == [target]]
    return [call]


def _needs_list(tree: Tree, use: ast.expr, maker: str) -> bool:
    is_one_pass = maker in ("filter", "map", "zip")
    match tree.parents[use]:
        case ast.Subscript(value, index, context) if value is use:
            # The `values()` of an operation is a tuple, and that of HParams is a dict.
            is_position = maker != "values" or (isinstance(index, ast.Slice) or _is_of_dict(tree, use))
            return not isinstance(context, ast.Load) or (maker != "range" and is_position)
        case ast.Attribute(_, method):
            return method in _LIST_METHODS and (maker, method) != ("values", "pop")
        case ast.BinOp(left, ast.Add() | ast.Mult(), right):
            other = right if left is use else left
            return isinstance(other, ast.List | ast.ListComp) or (
                isinstance(other, ast.Call) and last_name(other.func) == maker
            )
        case ast.Call(function, [first, *_]) if first is use:
            user = tree.dotted(function)
            if user in ("random.shuffle", "numpy.random.shuffle"):
                return True
            if user in ("numpy.array", "numpy.asarray", "random.choice"):
                return maker != "range" and (maker != "values" or _is_of_dict(tree, use))
            return user == "len" and is_one_pass
    return False


def _is_of_dict(tree: Tree, use: ast.expr) -> bool:
    match use:
        case ast.Call(ast.Attribute(ast.Name() as receiver)):
            return any(isinstance(value, ast.Dict | ast.DictComp) for value in tree.assigned(receiver))
    return False
