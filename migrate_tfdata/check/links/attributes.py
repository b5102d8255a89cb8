"""Every attribute that was set, and is still read, is still set."""

import ast
from collections.abc import Collection, Iterator
from pathlib import Path

from migrate_tfdata.check.flaw import BrokenLink
from migrate_tfdata.check.scopes import FUNCTIONS, last_name
from migrate_tfdata.check.version import Version
from migrate_tfdata.trees import walk


def unset_attributes(old: Version, new: Version, rewritten: Collection[Path]) -> Iterator[BrokenLink]:
    for path in rewritten:
        before = _unset_on_self(old.tree(path))
        for (owner, name), line in _unset_on_self(new.tree(path)).items():
            if (owner, name) not in before and not _is_set_from_outside(new, owner, name):
                yield BrokenLink(path, line, f"`self.{name}` would never be set")
    were_set = {name for path in rewritten for name in _set_in(old.tree(path))}
    for name in sorted(were_set.difference(*(_set_in(new.tree(path)) for path in rewritten))):
        trees = {path: new.tree(path) for path, text in new.texts.items() if name in text}
        if not any(name in _set_in(tree) for tree in trees.values()):
            yield from _reads(new, trees, name)


def _reads(new: Version, trees: dict[Path, ast.Module], name: str) -> Iterator[BrokenLink]:
    if name in _OF_LIBRARIES:
        return
    for path, tree in trees.items():
        outside = new.library_nodes(path)
        for node in walk(tree):
            if isinstance(node, ast.Attribute) and node.attr == name and node not in outside:
                yield BrokenLink(path, node.lineno, f"the attribute `{name}` would never be set")


# Datasets, iterators and files have these too, so that a read says nothing about a class of the project.
_OF_LIBRARIES = ("batch", "close", "get_next", "initializer", "join", "run")


def _set_in(code: ast.AST) -> set[str]:
    """The attributes that the code assigns to, and the members of its classes."""
    names = set()
    for node in walk(code):
        if (
            isinstance(node, ast.Attribute)
            and isinstance(node.ctx, ast.Store)
            and isinstance(node.value, ast.Name)
        ):
            names.add(node.attr)
        elif isinstance(node, ast.ClassDef):
            names.update(
                member.name for member in node.body if isinstance(member, (*FUNCTIONS, ast.ClassDef))
            )
            targets = (
                one for member in node.body if isinstance(member, ast.Assign) for one in member.targets
            )
            names.update(map(last_name, targets))
    return names


def _unset_on_self(tree: ast.Module) -> dict[tuple[str, str], int]:
    """By class and attribute: what a class reads from `self`, and never sets."""
    unset: dict[tuple[str, str], int] = {}
    for owner in (node for node in walk(tree) if isinstance(node, ast.ClassDef)):
        names = _set_in(owner)
        for node in walk(owner):
            if isinstance(node, ast.Attribute) and last_name(node.value) == "self" and node.attr not in names:
                unset.setdefault((owner.name, node.attr), node.lineno)
    return unset


def _is_set_from_outside(new: Version, owner: str, name: str) -> bool:
    """By a base class or a subclass, or through a variable that holds the object."""
    trees = [new.tree(path) for path, text in new.texts.items() if name in text or owner in text]
    nodes = [node for tree in trees for node in walk(tree)]
    classes = [node for node in nodes if isinstance(node, ast.ClassDef)]
    family = [owner]
    for member in family:
        for node in classes:
            related = [node.name, *map(last_name, node.bases)]
            family += [one for one in related if member in related and one not in family]
    stores = (node for node in nodes if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store))
    return any(name in _set_in(node) for node in classes if node.name in family) or any(
        node.attr == name and last_name(node.value) != "self" for node in stores
    )
