"""The modules that a migration rewrote, before and after, and which of their names are gone."""

import ast
from collections import Counter
from collections.abc import Collection
from functools import cached_property
from pathlib import Path

from compat_shims.provided import tf1_names
from migrate_tfdata.check.losses.plumbing_names import DATASET_METHODS
from migrate_tfdata.check.scopes import FUNCTIONS, last_name, parameter_names
from migrate_tfdata.check.steps import Step, steps_of
from migrate_tfdata.check.values import Variable, Variables
from migrate_tfdata.check.version import Version, tensorflow_name
from migrate_tfdata.symbols.curated import NAMED_CASTS
from migrate_tfdata.symbols.table import lookup

MODEL = "compat_shims.Model"
_Mention = tuple[Path, str, str]
"""A file, a routine in it or nothing for anywhere, and a name."""


class Side:
    def __init__(self, version: Version, paths: Collection[Path], before: "Side | None" = None) -> None:
        self.version, self.paths = version, paths
        # The author's own objects may have a method named `step`.
        self._authors_steps: Collection[_Mention] = before.model_steps if before else ()
        self.steps = [step for path in paths for step in steps_of(path, version.tree(path))]

    @cached_property
    def variables(self) -> Variables:
        return Variables(self.steps)

    @cached_property
    def outside_names(self) -> dict[ast.AST, str]:
        return {node: name for path in self.paths for node, name in self.version.outside_names(path).items()}

    def real_name(self, node: ast.AST) -> str:
        """The last part of a name, whatever it was imported as."""
        return self.outside_names.get(node, last_name(node)).rpartition(".")[2]

    def names_tensorflow(self, node: ast.AST) -> bool:
        return tensorflow_name(self.outside_names.get(node, "")) is not None

    def name_in_tf2(self, node: ast.AST) -> str:
        """As `real_name`, but the same for all the names that TensorFlow has for one function."""
        name = tensorflow_name(self.outside_names.get(node, "")) or ""
        if name in NAMED_CASTS:
            return "cast"
        is_method = name.rpartition(".")[0].rpartition(".")[2][:1].isupper()
        place = tf1_names.place(name) if name.startswith("python.") and not is_method else None
        symbol = lookup(place.twin if place else name)
        return (symbol.twin or symbol.name).rpartition(".")[2] if symbol else self.real_name(node)

    def tensorflow_call(self, node: ast.AST) -> str:
        """The last part of the function's name, if this is a call of TensorFlow or Keras."""
        dotted = self.outside_names.get(node.func, "") if isinstance(node, ast.Call) else ""
        is_tensorflow = tensorflow_name(dotted) is not None or dotted.startswith("keras.")
        return dotted.rpartition(".")[2] if is_tensorflow else ""

    def has_eager_iterators(self, path: Path) -> bool:
        return not self.version.is_on_shim(path) or "batches(" in self.version.texts[path]

    def is_read_by_the_graph(self, path: Path, iterator: str) -> bool:
        methods = ["inputs"] if self.has_eager_iterators(path) else ["get_next", "inputs"]
        return any((path, iterator, method) in self.method_calls for method in methods)

    def is_of_library(self, step: Step, node: ast.AST) -> bool:
        """As `data` in `tf.data` and `batch` in `rows.batch(2)`, which say nothing of `self.data`."""
        if not isinstance(node, ast.Attribute):
            return False
        is_stage = node.attr in DATASET_METHODS and any(call.func is node for call in step.calls)
        return is_stage or node in self.version.library_nodes(step.path)

    @cached_property
    def reads(self) -> set[_Mention]:
        found = set()
        for step in self.steps:
            for node in step.nodes:
                if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
                    if not self.is_of_library(step, node):
                        found.add((Path(), "", node.attr))
                elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                    found.add((step.path, step.routine, node.id))
                    found.add((step.path, self.variables.named(step, node.id).routine, node.id))
        return found

    @cached_property
    def bound(self) -> set[Variable | None]:
        found = {self.variables.of(step, target) for step in self.steps for target in step.targets}
        for step in self.steps:
            if isinstance(step.node, FUNCTIONS):
                found.update(self.variables.named(step, name) for name in parameter_names(step.node.args))
        return found

    @cached_property
    def sessions(self) -> set[str]:
        """The names of the variables that are given a new session or `Model`."""
        makers = (step for step in self.steps if any(self._makes_session(step, call) for call in step.calls))
        return {target.id for step in makers for target in step.targets if isinstance(target, ast.Name)}

    def _makes_session(self, step: Step, call: ast.Call) -> bool:
        """Following names takes time, so it is left out where the spelling decides."""
        if last_name(call.func) == "Model":
            return self.version.outside_names(step.path).get(call.func) == MODEL
        return last_name(call.func).endswith("Session")

    @cached_property
    def model_steps(self) -> dict[_Mention, list[ast.Call]]:
        """The calls of `Model.step` that make each variable's step."""
        found: dict[_Mention, list[ast.Call]] = {}
        for step in self.steps:
            match step.node:
                case ast.Assign(
                    targets=[ast.Name(id=name)], value=ast.Call(func=ast.Attribute(attr="step")) as call
                ):
                    if (step.path, step.routine, name) not in self._authors_steps:
                        found.setdefault((step.path, step.routine, name), []).append(call)
        return found

    def model_step(self, step: Step, function: ast.expr) -> ast.Call | None:
        """The definition above of the step that is called here."""
        if not isinstance(function, ast.Name):
            return None
        made = self.model_steps.get((step.path, step.routine, function.id), [])
        return next((call for call in reversed(made) if call.lineno <= function.lineno), None)

    @cached_property
    def parameters(self) -> Counter[str]:
        functions = (step.node for step in self.steps if isinstance(step.node, FUNCTIONS))
        return Counter(name for function in functions for name in parameter_names(function.args))

    @cached_property
    def functions(self) -> Counter[str]:
        return Counter(step.node.name for step in self.steps if isinstance(step.node, FUNCTIONS))

    @cached_property
    def method_calls(self) -> set[tuple[Path, str, str]]:
        """By file, receiver and method."""
        nodes = ((step.path, node) for step in self.steps for node in step.nodes)
        return {
            (path, last_name(one.value), one.attr) for path, one in nodes if isinstance(one, ast.Attribute)
        }


class Rewrite:
    def __init__(self, old: Version, new: Version, paths: Collection[Path]) -> None:
        self.old = Side(old, paths)
        self.new = Side(new, paths, before=self.old)
        self.sessions = self.old.sessions | self.new.sessions
        """A session's variable may have been renamed to another of these."""

    def is_unread(self, step: Step, target: ast.AST | str) -> bool:
        """Whether the new code does not read this variable or attribute of the old code."""
        return self._mention(step, target) not in self.new.reads

    def is_left_over(self, step: Step, target: ast.AST | str) -> bool:
        """Whether the old code read it, and the new code does not."""
        name = target if isinstance(target, str) else last_name(target)
        reads_itself = sum(last_name(node) == name for node in step.nodes) > 1
        return (
            not reads_itself
            and self._mention(step, target) in self.old.reads
            and self.is_unread(step, target)
        )

    def _mention(self, step: Step, target: ast.AST | str) -> _Mention:
        while isinstance(target, ast.Subscript):
            target = target.value
        if isinstance(target, ast.Attribute):
            return Path(), "", target.attr
        name = target if isinstance(target, str) else last_name(target)
        is_local = (
            isinstance(step.node, (ast.Global, ast.Nonlocal)) or self.old.variables.named(step, name).path
        )
        return step.path, step.routine if is_local else "", name

    def is_result_unused(self, function: str) -> bool:
        calls = (step.node.value for step in self.new.steps if isinstance(step.node, ast.Expr))
        called = {call.func for call in calls if isinstance(call, ast.Call)}
        nodes = (node for step in self.new.steps if function in step.words for node in step.nodes)
        mentions = {node for node in nodes if last_name(node) == function}
        return bool(mentions) and mentions <= called
