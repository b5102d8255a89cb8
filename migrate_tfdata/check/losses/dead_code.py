"""The old program's statements that never did anything, so that dropping them loses nothing."""

import ast
from functools import cached_property

from migrate_tfdata.check.losses.elements import RUNS
from migrate_tfdata.check.losses.plumbing import Plumbing
from migrate_tfdata.check.losses.rewrite import Rewrite
from migrate_tfdata.check.scopes import last_name
from migrate_tfdata.check.steps import Step
from migrate_tfdata.check.values import CHANGE_CONTAINERS, Variable


class DeadCode:
    def __init__(self, rewrite: Rewrite, plumbing: Plumbing) -> None:
        self._rewrite, self._old, self._plumbing = rewrite, rewrite.old, plumbing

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
        match step.node:
            case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)) if (
                not self._plumbing.keeps_ops_in_place(step)
            ):
                return [
                    value
                    for target, value in zip(targets, values, strict=False)
                    if self._plumbing.graph_values.may_be_in(step, value)
                    and step.words.isdisjoint(RUNS)
                    and self._old.variables.of(step, target) not in self._needed
                ]
        return []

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
        for step in self._old.steps:
            names = (node for node in step.nodes if isinstance(node, (ast.Name, ast.Attribute)))
            passed = set()
            for parameter, value in (
                pair for call in step.calls for pair in self._old.variables.passed(call)
            ):
                if isinstance(value, (ast.Name, ast.Attribute)):
                    passed.add(value)
                    inputs.setdefault(parameter, []).append(self._old.variables.of(step, value))
            read = [
                self._old.variables.of(step, node)
                for node in names
                if isinstance(node.ctx, ast.Load) and node not in passed
            ]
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

    @cached_property
    def unused_records(self) -> dict[str, Step]:
        """The classes that only held attributes, and that the new code no longer names."""
        classes = ((step, step.node) for step in self._old.steps if isinstance(step.node, ast.ClassDef))
        return {
            node.name: step
            for step, node in classes
            if all(map(_does_nothing, step.below()))
            and not any(node.name in new.words for new in self._rewrite.new.steps)
        }


def _does_nothing(step: Step) -> bool:
    if isinstance(step.node, ast.FunctionDef):
        return step.node.name == "__init__"
    return not any(isinstance(node, ast.Call) for node in step.nodes)
