"""The order of dicts and sets, and of what a seeded `random` picks."""

import ast
import re
from collections.abc import Iterator

from migrate_tfdata.python2.risks.calls import Kind
from migrate_tfdata.python2.risks.kinds import Kinds, Risk
from migrate_tfdata.python2.tree import Tree, last_name

_VIEWS = {prefix + view for prefix in ("", "iter", "view") for view in ("items", "keys", "values")}
_NUMBER_THEIR_ITEMS = ("array", "asarray", "concat", "enumerate", "join", "list", "stack", "tuple", "zip")
_IGNORE_ORDER = {"Counter", "add_n", "all", "any", "dict", "frozenset", "group", "len", "max", "mean", "min"}
_IGNORE_ORDER |= {"set", "sorted", "sum", "update"}
_RECORD_ORDER = ("append", "extend", "insert", "write", "writerow")
_PICKS = ("choice", "randint", "randrange", "sample", "shuffle")
_SEED = re.compile(r"(?<![\w.])(?:random\.(?:seed|Random)|Random)\(\s*[^\s)]|from random import .*\bseed\b")


def dict_orders(kinds: Kinds) -> Iterator[Risk]:
    tree = kinds.tree
    for node in tree.parents:
        if not isinstance(node, ast.expr) or isinstance(tree.parents[node], ast.Attribute):
            continue
        if isinstance(node, ast.Call) and last_name(node.func) == "most_common":
            yield node, f"{tree.quote(node)} put equal counts in another order; sort by the key too"
        elif _is_unordered(kinds, node):
            if _is_sorted_with_ties(tree, node):
                yield node, f"sorting {tree.quote(node)} left ties in another order; sort by the key too"
            elif _order_matters(kinds, node, is_list=_is_view(node)):
                yield (
                    node,
                    f"{tree.quote(node)} came in another order; sort it, rebuild any saved ids",
                )


def _is_view(node: ast.expr) -> bool:
    return isinstance(node, ast.Call) and last_name(node.func) in _VIEWS


def _is_unordered(kinds: Kinds, node: ast.expr) -> bool:
    match node:
        case ast.Call(ast.Attribute(table, view), []) if view in _VIEWS:
            is_other_class = view == "values" and re.search(r"h_?params?$|hps?$|op$", last_name(table))
            return Kind.ORDERED_DICT not in kinds.of(table) and not is_other_class
        case ast.Name(_, ast.Store()) | ast.Attribute(_, _, ast.Store()) | ast.Subscript():
            return False
    return kinds.is_only(node, Kind.DICT) or kinds.is_only(node, Kind.SET)


def _is_sorted_with_ties(tree: Tree, node: ast.expr) -> bool:
    """A key that takes the whole item, or the key of a dict, leaves no ties."""
    call = tree.parents[node]
    if not (isinstance(call, ast.Call) and last_name(call.func) == "sorted"):
        return False
    for keyword in call.keywords:
        if keyword.arg == "key":
            return (
                bool(re.search(r"\[1\]|\(1\)|\.get\b", code := ast.unparse(keyword.value)))
                and "[0]" not in code
            )
    return False


def _order_matters(kinds: Kinds, node: ast.AST, *, is_list: bool) -> bool:
    """`is_list` says that the node already holds the items in a row, and is no longer the dict or the set."""
    tree = kinds.tree
    match parent := tree.parents[node]:
        case ast.For(_, source) if source is node:
            return _records_order(parent)
        case ast.comprehension(_, source) if source is node:
            whole = tree.parents[parent]
            return isinstance(whole, ast.ListComp | ast.GeneratorExp) and _order_matters(
                kinds, whole, is_list=True
            )
        case ast.Call(function):
            name = last_name(function)
            if name in _IGNORE_ORDER or (name == "zip" and sum(map(_is_view, parent.args)) > 1):
                return False
            if name == "enumerate" or (name == "zip" and any(_counts(one) for one in parent.args)):
                return True
            if name in _NUMBER_THEIR_ITEMS:
                return _order_matters(kinds, parent, is_list=True)
            return is_list and name in (*_PICKS, *_RECORD_ORDER, "from_tensor_slices", "print")
        case ast.Assign([ast.Name() as target]) if is_list:
            reads = [
                read
                for scope in tree.scope_of(target).walk()
                for read in scope.reads
                if read.root.id == target.id
            ]
            if any(read.attributes == ("sort",) for read in reads):
                return False
            later = (read.root for read in reads if read.root.lineno > (parent.end_lineno or 0))
            return any(_order_matters(kinds, read, is_list=True) for read in later)
        case ast.Attribute(_, method):
            return is_list and method in ("index", "pop")
        case ast.BinOp() if is_list:
            return _order_matters(kinds, parent, is_list=True)
    return is_list and isinstance(parent, ast.Assign | ast.Return | ast.Subscript | ast.Tuple | ast.Yield)


def _counts(node: ast.expr) -> bool:
    return isinstance(node, ast.Call) and last_name(node.func) in ("arange", "count", "range", "xrange")


def _records_order(loop: ast.For) -> bool:
    for node in (inner for statement in loop.body for inner in ast.walk(statement)):
        match node:
            case ast.Yield() | ast.AugAssign(ast.Name(), ast.Add(), ast.Constant(1)):
                return True
            case ast.Call(function) if last_name(function) in (*_RECORD_ORDER, *_PICKS):
                return True
            case ast.Assign([ast.Subscript()], ast.Call(ast.Name("len"))):
                return True
    return False


def seeded_choices(kinds: Kinds, program: list[str]) -> Iterator[Risk]:
    """`random()`, `uniform` and `gauss` still give the same numbers, and so does NumPy."""
    if not any(map(_SEED.search, program)):
        return
    tree = kinds.tree
    for call in tree.calls:
        if last_name(call.func) in _PICKS and _is_standard_random(tree, call.func):
            yield (
                call,
                f"{tree.quote(call)} picked otherwise for the same seed; accept that, or load the old picks",
            )


def _is_standard_random(tree: Tree, function: ast.expr) -> bool:
    if dotted := tree.dotted(function):
        return dotted.startswith("random.")
    if not isinstance(function, ast.Attribute):
        return False
    # A generator is often made in one function and passed to another under the same name.
    made = {
        last_name(target)
        for node in tree.parents
        if isinstance(node, ast.Assign) and _makes_generator(tree, node.value)
        for target in node.targets
    }
    return last_name(function.value) in made or _makes_generator(tree, function.value)


def _makes_generator(tree: Tree, node: ast.expr) -> bool:
    return isinstance(node, ast.Call) and tree.dotted(node.func) == "random.Random"
