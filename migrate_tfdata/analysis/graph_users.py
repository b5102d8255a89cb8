"""Scripts that never name TensorFlow, and yet work on what a TF1 module built."""

import ast
from collections.abc import Collection, Iterator

from migrate_tfdata.analysis.modules import Dialect, Module, reachable
from migrate_tfdata.analysis.summary import imported_reads
from migrate_tfdata.symbols.curated import names

_GRAPH_METHODS = names(
    """add_graph add_summary apply_gradients as_default assign assign_add assign_sub compute_gradients
    dequeue dequeue_many enqueue enqueue_many eval export_meta_graph get_next get_shape load lookup
    make_initializable_iterator make_one_shot_iterator minimize restore run save"""
)


def graph_sources(module: Module) -> list[Module]:
    """The TF1 modules whose tensors, savers or optimizers it may use itself. Those need graph scope."""
    imported = reachable([module], lambda one: one.imported)[1:]
    sources = [one for one in imported if one.dialect.builds_graphs and one.tensorflow_uses]
    if not sources or any(one.dialect is Dialect.TF2 or one.is_on_shim for one in imported):
        return []
    own_functions = {routine.name for one in imported for routine in one.summary.routines}
    holders = _holders(module, sources)
    is_user = any(_works_on(node, holders, own_functions) for node in ast.walk(module.syntax.tree))
    module.forget_syntax()
    return sources if is_user else []


def _holders(module: Module, sources: list[Module]) -> set[str]:
    """The names and attributes that may hold something that came from the sources."""
    holders = set()
    for _, read, dotted in imported_reads(module.syntax.scopes):
        loaded = reachable(module.modules.load(module, dotted)[0], lambda one: one.imported)
        if any(one in sources for one in loaded):
            holders.add(read.root.id)
    assignments = list(_assignments(module.syntax.tree))
    while found := {name for name, value in assignments if _comes_from(value, holders)} - holders:
        holders |= found
    return holders


def _assignments(tree: ast.Module) -> Iterator[tuple[str, ast.expr]]:
    parameters = {
        node.name: [parameter.arg for parameter in node.args.args if parameter.arg != "self"]
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef)
    }
    for node in ast.walk(tree):
        match node:
            case ast.Assign(targets=[target, *_], value=value) | ast.For(target=target, iter=value):
                stored = (part for part in ast.walk(target) if isinstance(getattr(part, "ctx", 0), ast.Store))
                yield from ((_last_name(part), value) for part in stored if _last_name(part))
            case ast.withitem(context_expr=value, optional_vars=ast.Name(id=name)):
                yield name, value
            case ast.Call(func=function, args=arguments):
                yield from zip(parameters.get(_last_name(function), ()), arguments, strict=False)


def _works_on(node: ast.AST, holders: set[str], own_functions: Collection[str]) -> bool:
    match node:
        case ast.BinOp(left=ast.Constant(value=str())):
            return False
        case ast.BinOp(left=left, right=right):
            return _comes_from(left, holders) or _comes_from(right, holders)
        case ast.Call(func=ast.Attribute(value=owner, attr=method)) if method in _GRAPH_METHODS:
            # In `model.saver.save()`, the owner is not the model that has a `save` of its own.
            is_own = method in own_functions and isinstance(owner, ast.Name)
            return not is_own and _comes_from(owner, holders)
    return False


def _comes_from(node: ast.expr, holders: set[str]) -> bool:
    while isinstance(node, (ast.Attribute, ast.Call, ast.Subscript)):
        if isinstance(node, ast.Attribute) and node.attr in holders:
            return True
        node = node.func if isinstance(node, ast.Call) else node.value
    return isinstance(node, ast.Name) and node.id in holders


def _last_name(node: ast.AST) -> str:
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""
