"""Objects that only hold variables. Each of their entries is followed by itself, as an attribute is.

state = SimpleNamespace()           parts = {}
state.iterator = ...                parts["iterator"] = ...
"""

import ast

from migrate_tfdata.analysis.machine import Machine
from migrate_tfdata.analysis.values import Class, Instance, Value, only


def new_holder(machine: Machine, node: ast.AST, is_dict: bool) -> Value:
    cls = machine.holder_classes.setdefault(node, Class(None))
    return (machine.allocate((node, Instance), lambda: Instance(cls, is_dict=is_dict)),)


def entry_name(owner: Value, node: ast.Subscript) -> str | None:
    """The key, if this is an entry of such a dict."""
    holder = only(owner, Instance)
    return _written_key(node) if holder and holder.is_dict else None


def only_holds_variables(machine: Machine, display: ast.Dict) -> bool:
    """For `name = {}`, where one function uses `name` only as `name["key"]`, and no other code sees it."""
    module, scope = machine.frame.module, machine.scope
    match module.syntax.parents.get(display):
        case ast.Assign(targets=[ast.Name(id=name) as target]) if not display.keys:
            is_shared = isinstance(scope.node, ast.ClassDef) or (
                not scope.parent and module.modules.importers[module]
            )
            if is_shared or scope.bindings.get(name) != [target] or machine.loops:
                return False
            if any(name in inner.names() for inner in scope.children):
                return False
            reads = [read.root for read in scope.reads if read.root.id == name]
            return all(_written_key(module.syntax.parents[read]) for read in reads)
    return False


def _written_key(node: ast.AST) -> str | None:
    match node:
        case ast.Subscript(slice=ast.Constant(value=str(key)), ctx=ast.Load() | ast.Store()):
            return key if key.isidentifier() else None
    return None
