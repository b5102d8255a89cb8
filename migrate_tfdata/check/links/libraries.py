"""Every name and keyword of TensorFlow, Keras and the shims exists in what the name is bound to."""

import ast
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from compat_shims import provided
from migrate_tfdata.check.flaw import MissingName
from migrate_tfdata.check.outline import SHIM
from migrate_tfdata.check.scopes import FUNCTIONS, Reference
from migrate_tfdata.check.version import Version, installed, tensorflow_name
from migrate_tfdata.symbols.private import private_name_exists
from migrate_tfdata.symbols.table import Symbol, is_listed_module, lookup
from migrate_tfdata.trees import walk

_SHIM_PACKAGES = (f"{SHIM}.", "compat_shims.tf1.")
_READ_AS_SOURCE = ("compat_shims", "tf_keras")
_GRAPH_METHODS = ("make_initializable_iterator", "make_one_shot_iterator")
_GRAPH_CLASS_MEMBERS = ("data.Iterator.from_string_handle", "data.Iterator.from_structure")


def missing_names(old: Version, new: Version, path: Path) -> Iterator[MissingName]:
    for (reference, keywords, is_only_named), line in new.outline(path).uses.items():
        targets = new.targets(path, reference)
        if not targets or any(target.file for target in targets):
            continue
        # With several imports to choose from, the one that works is taken.
        if all(_is_missing(target.name, is_only_named) for target in targets):
            dotted = targets[0].name
            is_new = not _mentions(old.texts[path], dotted.rpartition(".")[2])
            if is_new or (_tf1_had(dotted) and not _was_asked_of_tf2(old, path, dotted)):
                yield MissingName(path, line, f"`{dotted}` does not exist", dotted)
        for keyword in sorted(keywords):
            if all(_refuses(target.name, keyword) for target in targets):
                symbol = lookup(tensorflow_name(targets[0].name) or "")
                if (symbol and keyword in symbol.old_parameters) or not _was_given(old, path, keyword):
                    yield MissingName(
                        path, line, f"`{targets[0].name}` takes no `{keyword}`", targets[0].name
                    )
    yield from _methods_of_graph_datasets(new, path)


def _mentions(text: str, name: str) -> bool:
    return re.search(rf"\b{name}\b", text) is not None


def _was_asked_of_tf2(old: Version, path: Path, dotted: str) -> bool:
    """Whether the old code looked in `compat.v2` for a name that only TF1 has, which never worked."""
    symbol = _symbol(tensorflow_name(dotted) or "")
    if not (dotted.startswith("tensorflow.compat.v2.") and symbol and symbol.in_compat):
        return False
    targets = (target for reference, *_ in old.outline(path).uses for target in old.targets(path, reference))
    return any(target.name == dotted for target in targets)


def _was_given(old: Version, path: Path, keyword: str) -> bool:
    """Whether the old code gave this keyword to a function that 1.15 refused it for too."""
    for reference, keywords, _ in old.outline(path).uses:
        for target in old.targets(path, reference) if keyword in keywords else ():
            symbol = lookup(tensorflow_name(target.name) or "")
            if not (symbol and keyword in symbol.old_parameters):
                return True
    return False


def _symbol(name: str) -> Symbol | None:
    """The row for a name, or for the class, function or unlisted module that it is a member of."""
    whole = name
    while name and not lookup(name):
        name = name.rpartition(".")[0]
    symbol = lookup(name)
    is_member_missing = symbol and name != whole and symbol.kind == "module" and is_listed_module(name)
    return None if is_member_missing else symbol


def _tf1_had(dotted: str) -> bool:
    name = tensorflow_name(dotted) or ""
    symbol = _symbol(name)
    is_outside_table = name.startswith(("contrib.", "core", "estimator.", "examples", "python"))
    return provided.existed(name) if is_outside_table else bool(symbol and symbol.in_tf1)


@cache
def _is_missing(dotted: str, is_only_named: bool) -> bool:
    """On the shim, all that 1.15 had can be imported, and fails only where it is used."""
    name, package = tensorflow_name(dotted), dotted.partition(".")[0]
    if name is None:
        version = installed(package) if package in _READ_AS_SOURCE else None
        return bool(version and not version.targets(Path(), Reference(dotted, is_import=True)))
    if not name:
        return False
    is_shim = dotted.startswith(_SHIM_PACKAGES) and ".compat.v2" not in dotted
    if is_shim and (provided.provides(name) or (is_only_named and provided.existed(name))):
        return False
    if name.partition(".")[0] in ("core", "python"):
        # That module of flags takes its names from absl.
        return not (private_name_exists(name) or name.startswith("python.platform.flags."))
    symbol = _symbol(name)
    if is_shim or _is_compat(dotted):
        return not (symbol and symbol.in_compat)
    return not (symbol and symbol.in_tf2) or name in _GRAPH_CLASS_MEMBERS


def _is_compat(dotted: str) -> bool:
    return dotted.rfind(".compat.v1.") > dotted.rfind(".compat.v2.")


@cache
def _refuses(dotted: str, keyword: str) -> bool:
    name = tensorflow_name(dotted)
    if name is None:
        return _helper_refuses(dotted, keyword)
    symbol = lookup(name)
    if dotted.startswith(_SHIM_PACKAGES) and (taken := provided.keywords(name)) is not None:
        return keyword not in taken
    if symbol is None:
        return False
    parameters = symbol.new_parameters
    if dotted.startswith(_SHIM_PACKAGES) or _is_compat(dotted):
        parameters = symbol.old_parameters and (*symbol.old_parameters, *symbol.new_parameters)
    takes_any = not parameters or any(parameter.startswith("**") for parameter in parameters)
    return not takes_any and keyword not in parameters


def _helper_refuses(dotted: str, keyword: str) -> bool:
    shims = installed("compat_shims") if dotted.startswith("compat_shims.") else None
    for name, file in shims.targets(Path(), Reference(dotted, is_import=True)) if shims else ():
        parameters = shims.outline(file).keywords.get(name) if shims and file else None
        if parameters is not None and keyword not in parameters:
            return True
    return False


def _methods_of_graph_datasets(new: Version, path: Path) -> Iterator[MissingName]:
    """A module that has only TF2's datasets cannot ask them for these."""
    text = new.texts[path]
    if not any(f".{method}" in text for method in _GRAPH_METHODS) or any(map(new.is_on_shim, new.texts)):
        return
    named = new.outside_names(path)
    for node in walk(new.tree(path)):
        if not isinstance(node, ast.Attribute) or node.attr not in _GRAPH_METHODS or node in named:
            continue
        if not any(_defines(new, other, node.attr) for other in new.texts):
            yield MissingName(path, node.lineno, f"`{node.attr}` does not exist", node.attr)


def _defines(version: Version, path: Path, method: str) -> bool:
    nodes = walk(version.tree(path)) if f"def {method}" in version.texts[path] else ()
    return any(isinstance(node, FUNCTIONS) and node.name == method for node in nodes)
