"""What is kept of a module to link it, since the trees of a large program would fill the memory."""

import ast
from typing import NamedTuple

from migrate_tfdata.check.scopes import FUNCTIONS, Binding, Reference, Scopes, parameter_names


class Use(NamedTuple):
    reference: Reference
    keywords: frozenset[str] = frozenset()
    is_only_named: bool = True
    """It is imported, or given another name."""


class Outline(NamedTuple):
    bindings: dict[str, list[Binding]]
    """Those of the module itself. Its star imports are under `*`."""
    public: frozenset[str] | None
    """The names in `__all__`."""
    keywords: dict[str, frozenset[str]]
    """The parameters of its functions, but for those that take any keyword."""
    uses: dict[Use, int]
    """Each with its first line."""
    unbound_locals: dict[str, int]


def outline_of(scopes: Scopes) -> Outline:
    bindings = scopes.module.bindings
    uses = {
        Use(Reference(dotted, is_import=True)): line for dotted, line, probes in scopes.imports if not probes
    }
    unbound_locals: dict[str, int] = {}
    for read in scopes.reads:
        if read.context.is_probing:
            continue
        if reference := scopes.reference(read):
            keywords = (
                frozenset(one.arg for one in read.call.keywords if one.arg) if read.call else frozenset()
            )
            uses.setdefault(Use(reference, keywords, read.node in scopes.aliased), read.node.lineno)
        elif scopes.is_unbound_local(read):
            unbound_locals.setdefault(read.name, read.node.lineno)
    functions = (node for node in scopes.tree.body if isinstance(node, FUNCTIONS) and not node.args.kwarg)
    parameters = {node.name: frozenset(parameter_names(node.args)) for node in functions}
    public = _listed_in_all(scopes.tree) if len(bindings.get("__all__", ())) == 1 else None
    return Outline(bindings, public, parameters, uses, unbound_locals)


def _listed_in_all(tree: ast.Module) -> frozenset[str] | None:
    for node in tree.body:
        match node:
            case ast.Assign(
                targets=[ast.Name(id="__all__")], value=ast.List(elts=items) | ast.Tuple(elts=items)
            ):
                return frozenset(str(item.value) for item in items if isinstance(item, ast.Constant))
    return None
