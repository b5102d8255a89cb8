"""One place where the code names something in TensorFlow, and the tools that a rule rewrites it with."""

import ast
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

from migrate_tfdata.analysis.scopes import Read
from migrate_tfdata.analysis.trace import Trace
from migrate_tfdata.analysis.values import UNKNOWN, Const, Value, only
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.refusal import RefusalError
from migrate_tfdata.edits.spans import Edit, Part, Span
from migrate_tfdata.findings import Code
from migrate_tfdata.rules.names.arguments import has_unknown_arguments
from migrate_tfdata.symbols import curated
from migrate_tfdata.symbols.table import lookup

NOT_CONSTANT = object()


@dataclass
class Reference:
    draft: Draft
    trace: Trace
    read: Read
    name: str
    """The TF1 name, without `tf.` or `compat.v1.`."""
    spell: Callable[[str], str]
    """Writes a TF2 name as this place can best reach it."""

    @property
    def call(self) -> ast.Call:
        if self.read.call is None or self.has_unknown_arguments:
            raise self.refusal(
                f"`tf.{self.name}` can be rewritten only where it is called with plain arguments"
            )
        return self.read.call

    @property
    def has_unknown_arguments(self) -> bool:
        return not self.read.call or has_unknown_arguments(self.read.call)

    @cached_property
    def given(self) -> dict[str, ast.expr]:
        """The arguments by their TF1 names."""
        symbol = lookup(self.name)
        positional = dict(zip(symbol.old_parameters if symbol else (), self.call.args, strict=False))
        return positional | {keyword.arg or "": keyword.value for keyword in self.call.keywords}

    def value(self, parameter: str) -> Value:
        return self.draft.values.get(self.given[parameter], UNKNOWN) if parameter in self.given else ()

    def constant(self, parameter: str, default: object = None) -> object:
        if parameter not in self.given:
            return default
        constant = only(self.value(parameter), Const)
        return constant.value if constant else NOT_CONSTANT

    def refusal(self, reason: str, code: Code = Code.SHIMMED) -> RefusalError:
        return RefusalError(self.draft.module, self.read.node, reason, code)

    def helper(self, name: str) -> str:
        return self.draft.helper(name)

    def renamed(self, target: str) -> list[Edit]:
        return self.spelled(self.spell(target))

    def spelled(self, code: str) -> list[Edit]:
        is_same = code == ast.unparse(self.read.node)
        return [] if is_same else [self.draft.text.edit(self.read.node, code)]

    def kept(self) -> list[Edit]:
        return self.renamed(f"compat.v1.{self.name}")

    def replaced(self, *parts: Part) -> list[Edit]:
        return [self.draft.text.edit(self.call, *parts)]

    def listed(self, *parameters: str, **renamed: str) -> list[Part]:
        """An argument list of those among these that were given: first by position, then as `new=old`."""
        items: list[tuple[Part, ...]] = [(self.given[name],) for name in parameters if name in self.given]
        items += [(f"{new}=", self.given[old]) for new, old in renamed.items() if old in self.given]
        return [part for item in items for part in (", ", *item)][1:]

    def mapped_to(self, target: str, changes: Mapping[str, str | None] | None = None) -> list[Edit] | None:
        """Call `target` with the same arguments, matched by name. None if one of them has no match.

        `changes` renames parameters, or drops those that it maps to None.
        """
        symbol, text = lookup(target), self.draft.text
        assert symbol
        parameters = symbol.new_parameters
        if any(name.startswith("*") for name in parameters):
            parameters = symbol.old_parameters
        spans = text.arguments(self.call)
        holders: dict[ast.AST, ast.AST] = {keyword.value: keyword for keyword in self.call.keywords}
        edits: list[Edit] = []
        removed: list[Span] = []
        next_position: int | None = 0
        for old, node in self.given.items():
            new = changes[old] if changes and old in changes else _counterpart(old, parameters)
            holder = holders.get(node, node)
            if (
                new is None
                and not (changes and old in changes)
                and old not in curated.IDLE_PARAMETERS | {"name"}
            ):
                return None
            if new is None:
                removed.append(spans[holder])
            elif holder is node and next_position == parameters.index(new):
                next_position = parameters.index(new) + 1
            elif holder is node or new != old:
                next_position = None
                value = spans[node] if holder is node else text.with_parentheses(node)
                edits.append(text.edit(spans[holder], f"{new}=", value))
        if len(self.given) < len(spans):
            return None
        return self.renamed(target) + edits + text.removing(list(spans.values()), removed)

    def applied_by(self) -> ast.Call | None:
        """The call `dataset.apply(<this call>)`, if that is where it stands."""
        outer = self.draft.syntax.parents[self.call]
        is_apply = (
            isinstance(outer, ast.Call)
            and isinstance(outer.func, ast.Attribute)
            and outer.func.attr == "apply"
        )
        return outer if is_apply and isinstance(outer, ast.Call) else None


def _counterpart(old: str, parameters: tuple[str, ...]) -> str | None:
    return next(
        (name for name in (old, *curated.RENAMED_PARAMETERS.get(old, ())) if name in parameters), None
    )


Rule = Callable[[Reference], list[Edit]]
RULES: dict[str, Rule] = {}


def rule(names: str, prefix: str = "") -> Callable[[Rule], Rule]:
    """Register the rewrite of the TF1 names that need more than a new name."""

    def register(function: Rule) -> Rule:
        RULES.update(dict.fromkeys(curated.names(names, prefix), function))
        return function

    return register


def method_span(draft: Draft, call: ast.Call) -> Span:
    """The span of `method(...)` in `owner.method(...)`."""
    assert isinstance(call.func, ast.Attribute)
    return Span(draft.text.span(call.func).end - len(call.func.attr), draft.text.span(call).end)
