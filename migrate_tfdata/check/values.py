"""Which expressions of a program may hold the result of some kind of call, such as `get_next`.

Values are followed by name alone, whatever the order of the statements, so this errs towards "may".
"""

import ast
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from migrate_tfdata.check.scopes import FUNCTIONS, last_name, parameter_names
from migrate_tfdata.check.steps import Step, local_names
from migrate_tfdata.trees import children, walk

CHANGE_CONTAINERS = frozenset(["add", "append", "extend", "insert", "setdefault", "update"])
GIVE_PLAIN_VALUES = frozenset(
    ["as_list", "eval", "evaluate", "fit", "float", "format", "int", "len", "numpy", "predict", "run", "str"]
)
_Test = Callable[[ast.AST], bool]


class Variable(NamedTuple):
    """Attributes and the variables of modules go by name alone. A function's result is `name()`."""

    name: str
    path: Path | None = None
    routine: str = ""


class Variables:
    def __init__(self, steps: list[Step]) -> None:
        self.steps, self._locals = steps, local_names(steps)
        self._lambda_parameters = {name for step in steps for name in _reads_of_lambda_parameters(step)}
        takers = (step for step in steps if "string_handle" in step.words and "run" not in step.words)
        holders = {last_name(target) for step in takers for target in step.targets} - {""}
        self._handle_ops = {"string_handle", *holders}
        self.functions: dict[str, list[Step]] = {}
        """By the name that they are called by, which for a constructor is that of its class."""
        for step in steps:
            if isinstance(step.node, FUNCTIONS):
                owner = step.parent.node if step.parent else None
                is_constructor = step.node.name == "__init__" and isinstance(owner, ast.ClassDef)
                names = [
                    step.node.name,
                    *([owner.name] if is_constructor and isinstance(owner, ast.ClassDef) else []),
                ]
                for name in names:
                    self.functions.setdefault(name, []).append(step)

    def named(self, step: Step, name: str) -> Variable:
        is_local = (step.path, step.routine, name) in self._locals
        return Variable(name, step.path, step.routine) if is_local else Variable(name)

    def of(self, step: Step, node: ast.AST) -> Variable | None:
        """An item counts as its container."""
        while isinstance(node, (ast.Subscript, ast.Starred)):
            node = node.value
        if isinstance(node, ast.Name):
            return None if node in self._lambda_parameters else self.named(step, node.id)
        return Variable(node.attr) if isinstance(node, ast.Attribute) else None

    def may_give_handle(self, node: ast.AST) -> bool:
        """An entry of a dict is taken to be named like the variable that it was made from."""
        key = getattr(node.slice, "value", None) if isinstance(node, ast.Subscript) else None
        return (key if isinstance(key, str) else last_name(node)) in self._handle_ops

    def assignments(self, step: Step) -> Iterator[tuple[Variable | None, Step, ast.AST]]:
        """Where the step lets values go, each with the step and the expression that give it."""
        unpacked = self._unpacked(step)
        yield from unpacked or ((variable, step, value) for variable, value in self._stores(step))
        yield from ((variable, step, value) for variable, value in self._inner_stores(step))

    def _unpacked(self, step: Step) -> list[tuple[Variable | None, Step, ast.AST]]:
        """For `a, b = f()`, if each `return` of `f` spells out that many values."""
        match step.node:
            case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Call(func=called)):
                functions = self.functions.get(last_name(called), ())
            case _:
                return []
        variables = [self.of(step, target) for target in targets]
        found: list[tuple[Variable | None, Step, ast.AST]] = []
        for inner in (inner for function in functions for inner in function.below()):
            if isinstance(inner.node, ast.Return):
                items = inner.node.value.elts if isinstance(inner.node.value, ast.Tuple) else []
                if len(items) != len(targets) or None in variables:
                    return []
                found += [(variable, inner, item) for variable, item in zip(variables, items, strict=True)]
        if found and isinstance(called, ast.Attribute):
            # It may as well be a method of TensorFlow's that has the same name.
            found += [(variable, step, called.value) for variable in variables]
        return found

    def _stores(self, step: Step) -> Iterator[tuple[Variable | None, ast.AST]]:
        node = step.node
        if isinstance(node, (ast.Assign, ast.AugAssign, ast.AnnAssign)) and node.value:
            for target in step.targets:
                yield self.of(step, target), node.value
                if isinstance(target, ast.Subscript):
                    yield self.of(step, target), target.slice
        elif isinstance(node, ast.For):
            yield from ((self.of(step, target), node.iter) for target in step.targets)
        elif isinstance(node, ast.Return) and node.value and step.function:
            yield Variable(f"{step.function.name}()"), node.value

    def _inner_stores(self, step: Step) -> Iterator[tuple[Variable | None, ast.AST]]:
        for inner in step.nodes:
            if isinstance(inner, ast.withitem) and inner.optional_vars:
                yield self.of(step, inner.optional_vars), inner.context_expr
            elif isinstance(inner, ast.comprehension):
                yield from ((self.of(step, part), inner.iter) for part in walk(inner.target))
            elif isinstance(inner, ast.Call):
                yield from self._arguments(step, inner)

    def _arguments(self, step: Step, call: ast.Call) -> Iterator[tuple[Variable | None, ast.AST]]:
        if isinstance(call.func, ast.Attribute) and call.func.attr in CHANGE_CONTAINERS:
            yield from ((self.of(step, call.func.value), argument) for argument in call.args)
        yield from self.passed(call)

    def passed(self, call: ast.Call) -> Iterator[tuple[Variable, ast.AST]]:
        """The parameters of the program's own functions, each with the argument that it gets."""
        for function in self.functions.get(last_name(call.func), ()):
            assert isinstance(function.node, FUNCTIONS)
            names = [name for name in parameter_names(function.node.args) if name not in ("self", "cls")]
            positional = [one for one in call.args if not (isinstance(one, ast.Name) and one.id == "self")]
            given = [*zip(names, positional, strict=False), *((one.arg, one.value) for one in call.keywords)]
            yield from ((self.named(function, name), value) for name, value in given if name)


def _reads_of_lambda_parameters(step: Step) -> Iterator[ast.Name]:
    for function in (node for node in step.nodes if isinstance(node, ast.Lambda)):
        parameters = parameter_names(function.args)
        yield from (one for one in walk(function.body) if isinstance(one, ast.Name) and one.id in parameters)


class Results:
    def __init__(self, variables: Variables, is_source: _Test, is_other: _Test | None = None) -> None:
        """`is_other` tells the expressions that hold no such result, whatever they are made of."""
        self._variables, self._is_source, self._is_other = variables, is_source, is_other
        self._feeds: dict[Variable, list[Variable]] = {}
        self._sourced: list[Variable] = []
        for step in variables.steps:
            for variable, giver, value in variables.assignments(step):
                for origin in self._origins(giver, value) if variable else ():
                    assert variable
                    (self._sourced if origin is None else self._feeds.setdefault(origin, [])).append(variable)
        self.holders = self._made_from(self._sourced)

    def _made_from(self, variables: list[Variable]) -> set[Variable]:
        found, pending = set[Variable](), list(variables)
        while pending:
            if (variable := pending.pop()) not in found:
                found.add(variable)
                pending += self._feeds.get(variable, ())
        return found

    def may_share_a_source(self, step: Step, node: ast.AST, variable: Variable) -> bool:
        """Whether an expression may be made of something that the variable may be made of too."""
        shared = (made for made in self._made_from_each_source if variable in made)
        return variable not in self.holders or any(
            not made.isdisjoint(self._origins(step, node)) for made in shared
        )

    @cached_property
    def _made_from_each_source(self) -> list[set[Variable]]:
        return [self._made_from([variable]) for variable in set(self._sourced)]

    def may_be_in(self, step: Step, node: ast.AST) -> bool:
        return any(origin is None or origin in self.holders for origin in self._origins(step, node))

    def _origins(self, step: Step, expression: ast.AST) -> Iterator[Variable | None]:
        """The variables that a value is made of, and None for each source in it."""
        stack = [expression]
        while stack:
            node = stack.pop()
            if self._is_source(node):
                yield None
            elif self._is_other and self._is_other(node):
                continue
            elif isinstance(node, ast.Call) and last_name(node.func) in GIVE_PLAIN_VALUES:
                # A fetched handle is still part of the iterator.
                fetched = (inner for part in (node.func, *node.args[:1]) for inner in walk(part))
                stack += filter(self._variables.may_give_handle, fetched)
                continue
            elif isinstance(node, ast.Call):
                yield Variable(f"{last_name(node.func)}()")
            elif isinstance(node, (ast.Name, ast.Attribute)) and (variable := self._variables.of(step, node)):
                yield variable
                yield Variable(f"{last_name(node)}()")  # A property, or a function that is passed on.
            stack += children(node)
