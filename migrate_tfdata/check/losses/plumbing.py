"""Recognize the TF1 plumbing of the old program that the new one does without."""

import ast
from functools import cached_property

from migrate_tfdata.check.losses import plumbing_names as names
from migrate_tfdata.check.losses.rewrite import Rewrite, Side
from migrate_tfdata.check.scopes import last_name, split_attributes
from migrate_tfdata.check.steps import Step
from migrate_tfdata.check.values import Results

_QUEUES = names.PRODUCERS | names.BATCHERS | names.READERS
_MAKERS = names.SESSIONS | _QUEUES | names.THREADS | names.ACT_IN_RUNS
_MAKING_METHODS = names.ITERATORS | names.ITERATOR_METHODS | names.TEST_SESSIONS
_TAKE_NO_DATA = (
    names.SESSIONS
    | names.DECORATION
    | names.DESCRIPTIONS
    | {"FIFOQueue", "from_string_handle", "from_structure"}
)


def _is_receiver(step: Step, call: ast.Call) -> bool:
    return any(
        isinstance(one.func, ast.Attribute) and one.func.value is call and one.func.attr == "run"
        for one in step.calls
    )


class Plumbing:
    def __init__(self, rewrite: Rewrite) -> None:
        self._rewrite, self._old = rewrite, rewrite.old
        self.is_on_shim = {path: rewrite.new.version.is_on_shim(path) for path in rewrite.old.paths}

    @cached_property
    def graph_values(self) -> Results:
        """Plumbing, and the tensors that have a value only while a session runs."""
        return Results(self._old.variables, self._makes_plumbing)

    @cached_property
    def tensorflow_values(self) -> Results:
        def is_source(node: ast.AST) -> bool:
            is_stage = isinstance(node, ast.Call) and last_name(node.func) in names.DATASET_METHODS
            return is_stage or bool(self._old.tensorflow_call(node)) or self._makes_plumbing(node)

        return Results(self._old.variables, is_source)

    @cached_property
    def elements(self) -> Results:
        def is_source(node: ast.AST) -> bool:
            is_take = isinstance(node, ast.Call) and last_name(node.func) == "get_next"
            return is_take or self._old.tensorflow_call(node) in names.BATCHERS

        return Results(self._old.variables, is_source)

    @cached_property
    def starts(self) -> Results:
        def is_source(node: ast.AST) -> bool:
            return last_name(node) in ("initializer", "make_initializer")

        def is_other_entry(node: ast.AST) -> bool:
            """One dict may hold an initializer among all the other ops."""
            is_entry = isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Constant)
            return is_entry and "init" not in ast.unparse(node)

        return Results(self._old.variables, is_source, is_other_entry)

    @cached_property
    def handles(self) -> Results:
        return Results(self._old.variables, lambda node: last_name(node) == "string_handle")

    @cached_property
    def has_lost_queues(self) -> bool:
        def count(side: Side) -> int:
            return sum(side.real_name(node) in _QUEUES for node in side.outside_names)

        return count(self._rewrite.new) < count(self._old)

    def keeps_ops_in_place(self, step: Step) -> bool:
        """A module that keeps its session moves ops only out of queues."""
        return self.is_on_shim[step.path] and not self.has_lost_queues

    def _makes_plumbing(self, node: ast.AST) -> bool:
        if isinstance(node, ast.Attribute):
            return node.attr in ("init", "initializer")
        is_method = isinstance(node, ast.Call) and last_name(node.func) in _MAKING_METHODS
        function = self._old.tensorflow_call(node)
        return is_method or function in _MAKERS or function.startswith("random_")

    def includes(self, step: Step, call: ast.Call) -> bool:
        function, method = self._old.tensorflow_call(call), last_name(call.func)
        has_lost_session = not self.is_on_shim[step.path]
        if self._old.outside_names.get(call.func) in ("compat_shims.batches", "compat_shims.eager"):
            return has_lost_session
        if method in names.ITERATORS or function in names.ITERATORS | names.DESCRIPTIONS | names.PLACEHOLDERS:
            return True
        if function == "run_n" or (function == "Session" and _is_receiver(step, call)):
            return True  # No other statement can use its session.
        if function in _QUEUES | names.THREADS | names.DECORATION:
            return not self.keeps_ops_in_place(step)
        if function:
            return has_lost_session and (
                function in names.SESSIONS or self._seeds_unused_graph(step, function)
            )
        if not isinstance(call.func, ast.Attribute):
            is_alias = (
                self.graph_values.may_be_in(step, call.func) and method not in self._old.variables.functions
            )
            return is_alias and has_lost_session and self._rewrite.is_unread(step, call.func)
        receiver = last_name(call.func.value)
        if receiver == "self" and method in names.TEST_SESSIONS | {"evaluate"}:
            return has_lost_session
        values = self.tensorflow_values if method in ("eval", "run") else self.graph_values
        if not values.may_be_in(step, call.func.value):
            return False
        if method in names.ITERATOR_METHODS:
            return True
        if method in ("eval", "run") and not has_lost_session:
            # `GraphRuns` says what must take its place.
            return bool(call.args or call.keywords) or method not in self._old.functions
        if (
            method not in ("eval", "read")
            and receiver
            and (step.path, receiver, method) in self._rewrite.new.method_calls
            and not (method == "run" and self._is_no_longer_run(step))
        ):
            return False
        if (
            method in names.QUEUE_METHODS | names.FILLING_METHODS | names.THREAD_METHODS
            and self.has_lost_queues
        ):
            return True
        return has_lost_session and method in names.SESSION_METHODS | names.THREAD_METHODS

    def _is_no_longer_run(self, step: Step) -> bool:
        """Another function may use the same name for an object of the author's."""
        routine = (
            new for new in self._rewrite.new.steps if (new.path, new.routine) == (step.path, step.routine)
        )
        return not any("run" in new.words for new in routine)

    def _seeds_unused_graph(self, step: Step, function: str) -> bool:
        """A seed for the default graph never reached the ops of a graph that the program made itself."""
        if function != "set_random_seed" or any("as_default" in outer.words for outer in step.ancestors()):
            return False
        return any("as_default" in other.words for other in self._old.steps)

    def data_of(self, call: ast.Call) -> list[ast.AST]:
        """The parts of a call of plumbing through which data passes."""
        if self._old.real_name(call.func) in _TAKE_NO_DATA:
            return []
        keywords = [keyword for keyword in call.keywords if keyword.arg in names.DATA_PARAMETERS]
        return [call.func, *call.args[:1], *keywords]

    def is_configured_by(self, step: Step, target: ast.expr) -> bool:
        """As in `config.gpu_options.allow_growth = True`."""
        while isinstance(target, (ast.Attribute, ast.Subscript)):
            target = target.value
            is_named = isinstance(split_attributes(target)[0], ast.Name)
            if is_named and self.holds_graph_value(step, target) and self._rewrite.is_unread(step, target):
                return True
        return False

    def holds_graph_value(self, step: Step, variable: ast.AST | str) -> bool:
        variables = self._old.variables
        found = variables.named(step, variable) if isinstance(variable, str) else variables.of(step, variable)
        return found in self.graph_values.holders

    def has_vanished(self, function: str) -> bool:
        """Whether a function of graph code is gone. Its statements must still be somewhere."""
        if self._old.functions[function] <= self._rewrite.new.functions[function]:
            return False
        steps = (step for one in self._old.variables.functions[function] for step in one.below())
        return any(self.graph_values.may_be_in(step, node) for step in steps for node in step.nodes)

    def is_pure(self, step: Step, call: ast.Call) -> bool:
        """It only computes a value, or builds an op that does nothing until it is run."""
        dotted = self._old.outside_names.get(call.func, "")
        if dotted.startswith(("math.", "numpy.", "os.path.")):
            return "random" not in dotted and "save" not in dotted
        if self._old.tensorflow_call(call):
            return names.ACT_AT_ONCE.isdisjoint(dotted.split("."))
        return last_name(call.func) in names.PURE_CALLS or self.tensorflow_values.may_be_in(step, call)
