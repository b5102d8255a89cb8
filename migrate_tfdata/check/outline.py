"""What is kept of a module to link it, since the trees of a large program would fill the memory."""

import ast
import builtins
import re
from types import BuiltinFunctionType
from typing import NamedTuple

from migrate_tfdata.check.scopes import FUNCTIONS, Binding, Import, Read, Reference, Scopes, parameter_names

SHIM = "compat_shims.v1"
ALWAYS_BOUND = frozenset([*dir(builtins), "__class__", "__file__", "__path__"])
_BUILT_IN = -1
_IMPORT_OF_TENSORFLOW = re.compile(r"^ *import (tensorflow(?:\.compat\.v1)?) as \w+ *(?:#.*)?$", re.MULTILINE)


class Use(NamedTuple):
    reference: Reference
    keywords: tuple[str, ...] = ()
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
    """Each with its first line. Uses of builtins and of the module's own definitions are left out."""
    unbound: dict[str, int]
    """The names that are read before they are bound, each with a line."""
    imports: list[Import]
    swapped: str | None = None
    """The module whose import now loads the shim."""


def outline_of(tree: ast.Module) -> Outline:
    scopes = Scopes(tree)
    bindings = scopes.module.bindings
    uses = {
        Use(Reference(one.dotted, is_import=True)): one.line for one in scopes.imports if not one.is_probing
    }
    early = (read for read in scopes.reads_too_early() if read.name not in ALWAYS_BOUND)
    unbound = {read.name: read.node.lineno for read in early}
    defined_at = _times_of_definitions(bindings)
    for read in scopes.reads:
        if read.context.is_probing:
            continue
        reference = scopes.reference(read)
        if (reference is None or read.context.passed_over) and scopes.is_unbound(read):
            unbound.setdefault(read.name, read.node.lineno)
        elif reference is None:
            continue
        elif defined_at.get(read.name) == _BUILT_IN and _takes_builtin_for_object(read):
            unbound.setdefault(read.name, read.node.lineno)
        elif reference.is_import or defined_at.get(reference.name, reference.time) >= reference.time:
            given = read.call.keywords if read.call else ()
            keywords = tuple([one.arg for one in given if one.arg])
            uses.setdefault(Use(reference, keywords, read.node in scopes.aliased), read.node.lineno)
    functions = (node for node in tree.body if isinstance(node, FUNCTIONS) and not node.args.kwarg)
    parameters = {node.name: frozenset(parameter_names(node.args)) for node in functions}
    public = _listed_in_all(tree) if len(bindings.get("__all__", ())) == 1 else None
    return Outline(bindings, public, parameters, uses, unbound, scopes.imports)


def _takes_builtin_for_object(read: Read) -> bool:
    """As `iter.get_next()` does, once the author's `iter` is gone."""
    is_function = isinstance(vars(builtins).get(read.name), BuiltinFunctionType)
    return is_function and any(not name.startswith("_") for name in read.attributes[:1])


def outline_after_swap(outline: Outline, old: str, new: str) -> Outline | None:
    """The outline of the new text, if it differs from the old one only by importing the shim.

    That is all that happens to most files of a large program, which then need not be parsed again.
    """
    found = _IMPORT_OF_TENSORFLOW.search(old)
    if found is None or new != old[: found.start(1)] + SHIM + old[found.end(1) :]:
        return None
    module, line = found[1], old.count("\n", 0, found.start()) + 1
    lines = [one.line for one in outline.imports if module in (one.dotted, one.bound_to)]
    return outline._replace(swapped=module) if lines == [line] else None


def _times_of_definitions(bindings: dict[str, list[Binding]]) -> dict[str, int]:
    """When each name is first bound, of those that never stand for an import."""
    if "*" in bindings:
        return {}
    times = dict.fromkeys(ALWAYS_BOUND.difference(bindings), _BUILT_IN)
    for name, made in bindings.items():
        if not any(binding.alias_of for binding in made):
            times[name] = min(binding.time for binding in made)
    return times


def _listed_in_all(tree: ast.Module) -> frozenset[str] | None:
    for node in tree.body:
        match node:
            case ast.Assign(
                targets=[ast.Name(id="__all__")], value=ast.List(elts=items) | ast.Tuple(elts=items)
            ):
                return frozenset(str(item.value) for item in items if isinstance(item, ast.Constant))
    return None
