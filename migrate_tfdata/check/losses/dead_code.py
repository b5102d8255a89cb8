"""The old program's statements that never did anything, so that dropping them loses nothing."""

import ast
from collections.abc import Iterator
from functools import cached_property

from migrate_tfdata.check.losses.elements import RUNS
from migrate_tfdata.check.losses.plumbing import Plumbing
from migrate_tfdata.check.losses.rewrite import Rewrite
from migrate_tfdata.check.losses.runs import operands
from migrate_tfdata.check.scopes import last_name
from migrate_tfdata.check.steps import Step
from migrate_tfdata.check.values import CHANGE_CONTAINERS, Variable
from migrate_tfdata.trees import walk


class DeadCode:
    def __init__(self, rewrite: Rewrite, plumbing: Plumbing) -> None:
        self._old, self._plumbing = rewrite.old, plumbing

    def is_never_reached(self, step: Step) -> bool:
        """With no threads and no hooks, nothing asks a coordinator or a session to stop."""
        return any(self._waits_for_a_stop(inner) for inner in (step, *step.ancestors()))

    def _waits_for_a_stop(self, step: Step) -> bool:
        match step.parent:
            case Step(node=ast.If(test=ast.Call() as test, body=body)) as outer if step.node in body:
                return last_name(test.func) == "should_stop" and self._plumbing.includes(outer, test)
        return False

    def builds_unused_ops(self, step: Step) -> bool:
        """Whether it only builds ops on graph values, and no run needs them."""
        made = self._made_by(step)
        if made is None or self._plumbing.keeps_ops_in_place(step):
            return False
        is_graph_code = any(self._plumbing.graph_values.may_be_in(step, part) for part in step.header)
        return is_graph_code and self._needed.isdisjoint(made)

    def unused_items(self, step: Step) -> list[ast.expr]:
        """As `builds_unused_ops`, for each value of `a, b = x, y`."""
        if self._plumbing.keeps_ops_in_place(step) or not step.words.isdisjoint(RUNS):
            return []
        match step.node:
            case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)):
                made = (self._old.variables.of(step, target) for target in targets)
                unused = (value for one, value in zip(made, values, strict=False) if one not in self._needed)
                return [value for value in unused if self._plumbing.graph_values.may_be_in(step, value)]
        return []

    def unused_feeds(self, step: Step) -> Iterator[ast.expr]:
        """The values that a run was fed, although its fetches did not need them."""
        for run in (call for call in step.calls if last_name(call.func) in RUNS):
            fetches, others = operands(self._old, step, run)
            for feeds in (node for node in others if isinstance(node, ast.Dict)):
                for key, value in zip(feeds.keys, feeds.values, strict=True):
                    is_computed = any(isinstance(node, (ast.BinOp, ast.Call)) for node in walk(value))
                    if is_computed and key and not self._may_need(step, fetches, key):
                        yield value

    def _may_need(self, step: Step, fetches: list[ast.expr], key: ast.expr) -> bool:
        values, variable = self._plumbing.graph_values, self._old.variables.of(step, key)
        return not variable or any(values.may_share_a_source(step, fetch, variable) for fetch in fetches)

    def _made_by(self, step: Step) -> list[Variable | None] | None:
        """The variables that a step builds, if that is all that it does."""
        node, variables = step.node, self._old.variables
        if not step.words.isdisjoint(RUNS):
            return None
        if isinstance(node, (ast.Assign, ast.AnnAssign, ast.AugAssign)):
            return [variables.of(step, target) for target in step.targets]
        if not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)):
            return None
        function = node.value.func
        if isinstance(function, ast.Attribute) and function.attr in {*CHANGE_CONTAINERS, "set_shape"}:
            is_graph_value = self._plumbing.holds_graph_value(step, function.value)
            return [variables.of(step, function.value)] if is_graph_value else None
        return (
            [] if self._old.tensorflow_call(node.value) and self._plumbing.is_pure(step, node.value) else None
        )

    @cached_property
    def _needed(self) -> set[Variable | None]:
        """The variables whose values reach a statement that does more than build."""
        inputs: dict[Variable | None, list[Variable | None]] = {}
        pending: list[Variable | None] = []
        variables = self._old.variables
        for step in self._old.steps:
            names = [node for node in step.nodes if isinstance(node, (ast.Name, ast.Attribute))]
            reads: dict[ast.AST, Variable | None] = {
                node: variables.of(step, node) for node in names if isinstance(node.ctx, ast.Load)
            }
            handed_on = [(receiver, node) for receiver, node in self._handed_on(step) if node in reads]
            for receiver, node in handed_on:
                inputs.setdefault(receiver, []).append(reads[node])
            function, targets = self._unpacking(step)
            for index, target in enumerate(targets):
                inputs.setdefault(variables.of(step, target), []).append(_item(last_name(function), index))
            read = [reads[node] for node in reads.keys() - {function, *(node for _, node in handed_on)}]
            made = self._made_by(step)
            if made is None:
                pending += read
            for variable in made or ():
                inputs.setdefault(variable, []).extend(read)
        needed: set[Variable | None] = set()
        while pending:
            if (variable := pending.pop()) not in needed:
                needed.add(variable)
                pending += inputs.get(variable, ())
        return needed

    def _handed_on(self, step: Step) -> Iterator[tuple[Variable, ast.AST]]:
        """An argument is needed only if its parameter is, and an item of a result only if its target is."""
        for call in step.calls:
            yield from self._old.variables.passed(call)
        match step.node, step.function:
            case ast.Return(value=ast.Tuple(elts=items)), ast.FunctionDef(name=name) if (
                name in self._unpacked
            ):
                for index, item in enumerate(items):
                    yield _item(name, index), item
                    yield Variable(name), item

    @cached_property
    def _unpacked(self) -> set[str]:
        return {last_name(self._unpacking(step)[0]) for step in self._old.steps}

    def _unpacking(self, step: Step) -> tuple[ast.AST, list[ast.expr]]:
        """The function and the targets of `a, b = f(...)`. Any other step has no targets."""
        match step.node:
            case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Call(func=function)):
                if last_name(function) in self._old.functions and all(map(last_name, targets)):
                    return function, targets
        return step.node, []


def _item(function: str, index: int) -> Variable:
    return Variable(f"{function}()[{index}]")
