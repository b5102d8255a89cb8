"""Calls agree with the functions that the migration changed or added."""

import ast
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from migrate_tfdata.check.flaw import BrokenLink
from migrate_tfdata.check.scopes import FUNCTIONS, last_name, parameter_names
from migrate_tfdata.check.version import Version
from migrate_tfdata.trees import children, walk

_BRIDGES = ("Feeder", "graph_iterator", "make_initializer")


class Signature(NamedTuple):
    """A constructor goes by the name of its class."""

    name: str
    positional: tuple[str, ...]
    required: frozenset[str]
    keyword_only: frozenset[str]
    takes_more: bool
    takes_any_keyword: bool
    has_result: bool

    def accepts(self, call: ast.Call, skipped: int = 0) -> bool:
        keywords, count = {keyword.arg for keyword in call.keywords}, len(call.args) - skipped
        if None in keywords or any(isinstance(argument, ast.Starred) for argument in call.args):
            return True
        given, rest = self.positional[:count], self.positional[count:]
        return (
            (self.takes_more or count <= len(self.positional))
            and keywords.isdisjoint(given)
            and (self.takes_any_keyword or keywords <= {*rest, *self.keyword_only})
            and self.required <= {*given, *keywords}
        )


def wrong_calls(old: Version, new: Version, rewritten: Collection[Path]) -> Iterator[BrokenLink]:
    changed = {
        signature.name
        for path in rewritten
        for signature in set(_signatures(new, path)) - set(_signatures(old, path))
    }
    if found := list(_wrong_calls(new, changed)):
        before = Counter((link.path, link.message) for link in _wrong_calls(old, changed))
        for link in found:
            before[link.path, link.message] -= 1
            if before[link.path, link.message] < 0:
                yield link


def _wrong_calls(version: Version, names: Collection[str]) -> Iterator[BrokenLink]:
    """Calls go by name, so a call only has to fit one of the functions that have that name."""
    paths = [path for path, text in version.texts.items() if any(name in text for name in names)]
    own = {path: [one for one in _signatures(version, path) if one.name in names] for path in paths}
    anywhere = [signature for signatures in own.values() for signature in signatures]
    for path in paths:
        nodes = walk(version.tree(path))
        outside = {*version.outside_names(path), *_called_parameters(version, path)}
        for call in (node for node in nodes if isinstance(node, ast.Call) and node.func not in outside):
            name, skipped = _callee(call, nodes)
            nearby = [one for one in own[path] if one.name == name and isinstance(call.func, ast.Name)]
            named = nearby or [one for one in anywhere if one.name == name]
            if named and not any(one.accepts(call, skipped) for one in named):
                yield BrokenLink(path, call.lineno, f"the arguments of `{name}` would not fit its parameters")
        yield from _wrong_builders(path, nodes, own[path])
        yield from _wrong_stages(path, nodes, own[path])
        own_names = {one.name for one in own[path]}
        imported = [one for one in anywhere if one.name not in own_names]
        yield from _missing_results(path, nodes, [*own[path], *imported])


def _called_parameters(version: Version, path: Path) -> Iterator[ast.AST]:
    for read in version.scopes(path).reads:
        owner = read.context.scope.owner(read.name).node if read.call and not read.attributes else None
        if isinstance(owner, FUNCTIONS) and read.name in parameter_names(owner.args):
            yield read.node


def _wrong_builders(path: Path, nodes: list[ast.AST], signatures: list[Signature]) -> Iterator[BrokenLink]:
    """A bridge calls the function that it is given with the values of the placeholders that follow it."""
    for call in (node for node in nodes if isinstance(node, ast.Call) and last_name(node.func) in _BRIDGES):
        name = last_name(call.args[0]) if call.args else ""
        counts = [len(one.positional) for one in signatures if one.name == name]
        if counts and len(call.args) - 1 not in counts:
            yield BrokenLink(path, call.lineno, f"`{name}` would not take the placeholders that it is given")


def _wrong_stages(path: Path, nodes: list[ast.AST], signatures: list[Signature]) -> Iterator[BrokenLink]:
    takers = {one.name for one in signatures if one.positional or one.takes_more}
    names = {one.name for one in signatures} - takers
    for call in (node for node in nodes if isinstance(node, ast.Call) and last_name(node.func) == "map"):
        if call.args and (name := last_name(call.args[0])) in names:
            yield BrokenLink(path, call.lineno, f"`{name}` would not take the element that it is given")


def _missing_results(path: Path, nodes: list[ast.AST], signatures: list[Signature]) -> Iterator[BrokenLink]:
    names = {one.name for one in signatures} - {one.name for one in signatures if one.has_result}
    statements = (node.value for node in nodes if isinstance(node, ast.Expr))
    called_for_effect = {call.func for call in statements if isinstance(call, ast.Call)}
    for node in nodes:
        if (
            isinstance(node, (ast.Name, ast.Attribute))
            and last_name(node) in names
            and node not in called_for_effect
        ):
            yield BrokenLink(path, node.lineno, f"`{last_name(node)}` would return nothing")


def _callee(call: ast.Call, nodes: list[ast.AST]) -> tuple[str, int]:
    """The name of what is called, and how many arguments only stand for `self`."""
    if not (isinstance(call.func, ast.Attribute) and call.func.attr == "__init__"):
        return last_name(call.func), 0
    if base := last_name(call.func.value):
        return base, 1
    classes = [node for node in nodes if isinstance(node, ast.ClassDef) and call in walk(node)]
    return (last_name(classes[-1].bases[0]) if classes and classes[-1].bases else ""), 0


def _signatures(version: Version, path: Path) -> Iterator[Signature]:
    nodes = walk(version.tree(path))
    classes = {member: node for node in nodes if isinstance(node, ast.ClassDef) for member in node.body}
    for node in (node for node in nodes if isinstance(node, FUNCTIONS)):
        arguments, owner = node.args, classes.get(node)
        is_bound = owner is not None and "staticmethod" not in map(last_name, node.decorator_list)
        positional = [one.arg for one in (*arguments.posonlyargs, *arguments.args)][is_bound:]
        keyword_only = dict(
            zip((one.arg for one in arguments.kwonlyargs), arguments.kw_defaults, strict=True)
        )
        required = positional[: len(positional) - len(arguments.defaults)]
        required += [name for name, default in keyword_only.items() if default is None]
        yield Signature(
            owner.name if owner and node.name == "__init__" else node.name,
            tuple(positional),
            frozenset(required),
            frozenset(keyword_only),
            takes_more=arguments.vararg is not None,
            takes_any_keyword=arguments.kwarg is not None,
            has_result=node.name == "__init__" or any(map(_gives_result, node.body)),
        )


def _gives_result(node: ast.AST) -> bool:
    if isinstance(node, (ast.Yield, ast.YieldFrom)) or (isinstance(node, ast.Return) and node.value):
        return True
    return not isinstance(node, FUNCTIONS) and any(map(_gives_result, children(node)))
