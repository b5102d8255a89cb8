"""What the code round a run does with the elements that it fetched."""

import ast
from collections.abc import Iterator
from enum import Enum, auto

from migrate_tfdata.analysis.trace import Frame
from migrate_tfdata.rules.behaviour.splits.counts import called_name
from migrate_tfdata.symbols.curated import names

# These calls, of a value or on it, give the same elements in another form, or sum them up.
_CONVERSIONS = names(
    """array asarray astype concatenate copy decode dumps flatten float format frozenset hstack int item join
    list map max mean min ravel repr reshape set sort sorted squeeze stack str sum tolist tuple vstack"""
)
_ADDING = names("add append extend insert update")
_WRITING = names("dump save savetxt savez write writelines writerow writerows")
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_WRAPPERS = (ast.Tuple, ast.List, ast.Dict, ast.Starred, ast.keyword, ast.JoinedStr, ast.FormattedValue)


class Use(Enum):
    SHOWN = auto()
    KEPT = auto()
    """They are collected, or written to a file."""
    DIVIDED = auto()
    """Their places in the order decide what becomes of them."""


def uses_of(frame: Frame, node: ast.AST) -> set[Use]:
    return set(_Follower().value(frame, node))


def reads_of(frame: Frame, name: str) -> Iterator[ast.AST]:
    """Where a frame reads a variable or an attribute, given as it is written."""
    for node in frame.values:
        if isinstance(node, (ast.Name, ast.Attribute)) and isinstance(node.ctx, ast.Load):
            last_word = node.id if isinstance(node, ast.Name) else node.attr
            if name.endswith(last_word) and ast.unparse(node) == name:
                yield node


class _Follower:
    def __init__(self) -> None:
        self._seen: set[tuple[Frame, ast.AST]] = set()

    def value(self, frame: Frame, node: ast.AST) -> Iterator[Use]:
        if (frame, node) in self._seen:
            return
        self._seen.add((frame, node))
        parents = frame.module.syntax.parents
        parent = parents.get(node)
        if isinstance(parent, ast.Attribute) and called_name(parents[parent]) == parent.attr:
            if parent.attr in _CONVERSIONS:
                yield from self.value(frame, parents[parent])
        elif isinstance(parent, ast.Call):
            yield from self._argument(frame, parent)
        elif isinstance(parent, ast.Subscript) and parent.value is node:
            is_cut = isinstance(parent.slice, ast.Slice) and (parent.slice.lower or parent.slice.upper)
            yield from [Use.DIVIDED] if is_cut else self.value(frame, parent)
        elif isinstance(parent, _COMPREHENSIONS):
            is_only_converted = any(part.iter in self._nodes() for part in parent.generators)
            if not is_only_converted:
                yield Use.KEPT
            yield from self.value(frame, parent)
        elif isinstance(parent, (ast.comprehension, ast.For)) and parent.iter is node:
            yield from self._target(frame, parent.target)
        elif isinstance(parent, ast.Assign):
            for target in parent.targets:
                yield from self._target(frame, target)
        elif isinstance(parent, ast.AugAssign) and _is_list(node):
            yield from self._collected(frame, parent.target, parent)
        elif isinstance(parent, ast.AugAssign) and isinstance(parent.op, ast.Add):
            yield from self._target(frame, parent.target)
        elif isinstance(parent, (ast.Return, ast.Yield)) and frame.caller and frame.call:
            yield from self.value(frame.caller, frame.call)
        elif isinstance(parent, _WRAPPERS) or _is_formatting(parent):
            assert parent
            yield from self.value(frame, parent)

    def _nodes(self) -> set[ast.AST]:
        return {node for _, node in self._seen}

    def _argument(self, frame: Frame, call: ast.Call) -> Iterator[Use]:
        name = called_name(call)
        if name in _ADDING and isinstance(call.func, ast.Attribute):
            yield from self._collected(frame, call.func.value, call)
        elif name in _WRITING:
            yield Use.KEPT
        elif name == "print":
            yield Use.SHOWN
        elif name in _CONVERSIONS:
            yield from self.value(frame, call)

    def _target(self, frame: Frame, target: ast.AST) -> Iterator[Use]:
        if isinstance(target, ast.Subscript):
            yield Use.KEPT
        elif isinstance(target, (ast.Tuple, ast.List)):
            for part in target.elts:
                yield from self._target(frame, part)
        else:
            for read in reads_of(frame, ast.unparse(target)):
                yield from self.value(frame, read)

    def _collected(self, frame: Frame, container: ast.expr, adding: ast.AST) -> Iterator[Use]:
        yield Use.KEPT
        syntax = frame.module.syntax
        around = (
            container if isinstance(container, ast.IfExp) else syntax.parents[syntax.statement_of(adding)]
        )
        is_choice = isinstance(around, ast.IfExp) or (isinstance(around, ast.If) and _adds_either_way(around))
        if isinstance(around, (ast.If, ast.IfExp)) and is_choice and not self._is_about_them(around.test):
            yield Use.DIVIDED
        for read in reads_of(frame, ast.unparse(container)):
            yield from self.value(frame, read)

    def _is_about_them(self, test: ast.expr) -> bool:
        """Elements that are sorted by what they are go the same way in any order."""
        followed = {node.id for node in self._nodes() if isinstance(node, ast.Name)}
        words = [node for node in ast.walk(test) if isinstance(node, ast.Name)]
        counted = {
            call.args[0]
            for call in ast.walk(test)
            if isinstance(call, ast.Call) and called_name(call) == "len"
        }
        return any(word.id in followed and word not in counted for word in words)


def _adds_either_way(choice: ast.If) -> bool:
    return all(
        any(called_name(node) in _ADDING for statement in branch for node in ast.walk(statement))
        for branch in (choice.body, choice.orelse)
    )


def _is_list(node: ast.AST) -> bool:
    return isinstance(node, (ast.List, ast.ListComp)) or called_name(node) in ("list", "set", "tolist")


def _is_formatting(node: ast.AST | None) -> bool:
    return (
        isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mod) and isinstance(node.left, ast.Constant)
    )
