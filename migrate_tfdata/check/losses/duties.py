"""The deeds of an old step that the new program must still do: all but those of plumbing and dead code."""

import ast
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from compat_shims.provided.options import DROPPED_OPTIONS
from migrate_tfdata.check.losses import deeds, plumbing_names
from migrate_tfdata.check.losses.dead_code import DeadCode
from migrate_tfdata.check.losses.elements import RUNS, runs_that_take
from migrate_tfdata.check.losses.plumbing import Plumbing
from migrate_tfdata.check.losses.rewrite import Rewrite
from migrate_tfdata.check.losses.runs import GraphRuns
from migrate_tfdata.check.scopes import FUNCTIONS, import_of, last_name, parameter_names
from migrate_tfdata.check.steps import Step
from migrate_tfdata.check.values import CHANGE_CONTAINERS
from migrate_tfdata.trees import children

_COUNTERS = ("count", "range", "xrange")
# A notebook shows the value of a cell's last statement through the first of these.
_ONLY_PASS_ON = ("__show__", "apply", "get_shape")
_DROPPED_OPTIONS = [path.rpartition(".")[2] for path in DROPPED_OPTIONS]
_REARRANGED_PACKAGES = ("compat_shims.v1", "keras.", "scipy.", "tensorflow.")


class Duties:
    def __init__(self, rewrite: Rewrite, plumbing: Plumbing, added: list[Step]) -> None:
        self._rewrite, self._old, self._plumbing = rewrite, rewrite.old, plumbing
        self._dead = DeadCode(rewrite, self._plumbing)
        self._runs = GraphRuns(rewrite, plumbing, added)
        self._known: dict[Step, list[str]] = {}

    @cached_property
    def _takes(self) -> set[ast.Call]:
        return runs_that_take(self._old, self._plumbing)

    @cached_property
    def _fed_parameters(self) -> set[str]:
        """The names whose placeholders have all become parameters."""
        makers = (step for step in self._old.steps if "placeholder" in step.words)
        made = Counter(last_name(target) for step in makers for target in step.targets)
        added = self._rewrite.new.parameters - self._old.parameters
        return {name for name, count in made.items() if added[name] >= count}

    def of(self, step: Step) -> list[str]:
        if step not in self._known:
            self._known[step] = [] if self._dead.is_never_reached(step) else list(self._duties(step))
        return self._known[step]

    def is_plumbing(self, step: Step) -> bool:
        is_graph_code = any(self._plumbing.includes(step, call) for call in step.calls)
        return is_graph_code or set(self.of(step)) <= {deeds.HANDLE_THE_END, deeds.LEAVE_AT_THE_END, "loop"}

    def _duties(self, step: Step) -> Iterator[str]:
        node = step.node
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            yield from self._imports(step, node)
        elif isinstance(node, (ast.Global, ast.Nonlocal)):
            kept = (name for name in node.names if not self._may_drop_declaration(step, name))
            yield from (f"declare {name}" for name in kept)
        elif isinstance(node, FUNCTIONS):
            yield from self._function(step, node)
        elif isinstance(node, ast.ExceptHandler) and self._only_tells_the_coordinator(step):
            yield deeds.HANDLE_THE_END  # The coordinator raised any other error again.
        elif _is_docstring(step) and step.parent and self._is_lost_helper(step.parent):
            return
        elif self._holds_only_plumbing(step):
            yield from self._operations(step, effects_only=True)
        else:
            is_unused = self._dead.builds_unused_ops(step)
            is_left_over = bool(step.targets) and all(self._is_left_over(step, one) for one in step.targets)
            operations = list(self._operations(step, effects_only=is_unused or is_left_over))
            yield from operations
            for target in step.targets:
                if not is_unused and self._must_store(step, target, has_operations=bool(operations)):
                    yield deeds.store(target)
            if not (is_unused or self._may_drop_return(step)):
                yield from deeds.structure(self._old, step)

    def _is_lost_helper(self, function: Step) -> bool:
        """It held nothing but plumbing, so its docstring has nothing left to describe."""
        is_gone = isinstance(function.node, FUNCTIONS) and self._plumbing.has_vanished(function.node.name)
        return is_gone and not any(self.of(step) for step in function.children if not _is_docstring(step))

    def _is_left_over(self, step: Step, target: ast.expr) -> bool:
        """A plain value that only plumbing read, such as the capacity of a queue."""
        is_plain = isinstance(step.node, ast.Assign) and not self._plumbing.tensorflow_values.may_be_in(
            step, target
        )
        return is_plain and isinstance(target, ast.Name) and self._rewrite.is_left_over(step, target)

    def _only_tells_the_coordinator(self, handler: Step) -> bool:
        return all("request_stop" in step.words and not self.of(step) for step in handler.children)

    def _holds_only_plumbing(self, step: Step) -> bool:
        if isinstance(step.node, (ast.ClassDef, ast.ExceptHandler, ast.While)):
            return False
        has_statements = any(not isinstance(child.node, ast.Pass) for child in step.children)
        return has_statements and not any(self.of(inner) for inner in step.below())

    def _imports(self, step: Step, node: ast.Import | ast.ImportFrom) -> Iterator[str]:
        for alias in node.names:
            name, loaded, _ = import_of(node, alias)
            may_be_gone = loaded.startswith(_REARRANGED_PACKAGES) and self._rewrite.is_unread(step, name)
            is_graph_value = isinstance(node, ast.ImportFrom) and self._plumbing.holds_graph_value(
                step, alias.name
            )
            if not (may_be_gone or is_graph_value or self._rewrite.is_left_over(step, name)):
                yield f"store {name}"

    def _may_drop_declaration(self, step: Step, name: str) -> bool:
        same_routine = (
            new for new in self._rewrite.new.steps if (new.path, new.routine) == (step.path, step.routine)
        )
        was_used = any(name in other.words for other in step.parent.below()) if step.parent else False
        return was_used and not any(name in new.words for new in same_routine)

    def _function(self, step: Step, node: ast.FunctionDef | ast.AsyncFunctionDef) -> Iterator[str]:
        if not self._plumbing.has_vanished(node.name):
            yield f"define {node.name}"
            for name in parameter_names(node.args):
                if not self._plumbing.holds_graph_value(step, name):
                    yield deeds.parameter(node.name, name)

    def _must_store(self, step: Step, target: ast.expr, has_operations: bool) -> bool:
        plumbing, rewrite = self._plumbing, self._rewrite
        if isinstance(target, ast.Name) and target.id in rewrite.sessions:
            return False
        is_ignored = set(last_name(target)) == {"_"} and "run" in step.words
        if is_ignored and rewrite.new.model_steps:
            return False  # A step does not return the values of its updates.
        if step.words & plumbing_names.ITERATORS and rewrite.new.is_read_by_the_graph(
            step.path, last_name(target)
        ):
            return True
        is_graph_value = plumbing.holds_graph_value(step, target)
        is_op = "initializer" not in step.words and not any(
            plumbing.includes(step, one) for one in step.calls
        )
        only_unpacks = isinstance(step.node, ast.Assign) and isinstance(step.node.value, ast.Name)
        if is_graph_value and is_op and not only_unpacks and plumbing.keeps_ops_in_place(step):
            # A dataset that a function returns may go straight into a bridge.
            return not (rewrite.is_left_over(step, target) or step.words & plumbing_names.DATASET_METHODS)
        if plumbing.is_configured_by(step, target):
            return False
        if _is_dropped_option(target):
            return plumbing.is_on_shim[step.path] and "eager(" not in rewrite.new.version.texts[step.path]
        if "placeholder" in step.words and not isinstance(target, ast.Subscript):
            was_unused = rewrite.is_unread(step, target) and not rewrite.is_left_over(step, target)
            return was_unused and plumbing.is_on_shim[step.path]
        if isinstance(step.node, (ast.For, ast.With)):
            name = last_name(target)
            first = next((inner for inner in step.below() if name in inner.words), None)
            is_read_inside = first is not None and first.reads(name)
            return is_read_inside and not (is_graph_value or rewrite.is_unread(step, target))
        if isinstance(step.node, ast.Assign) and self._old.names_tensorflow(step.node.value):
            # A name that TF2 lacks cannot have an alias, so its uses are spelled out.
            return not rewrite.is_unread(step, target)
        if isinstance(target, ast.Subscript) and not is_graph_value:
            return True
        if not plumbing.tensorflow_values.may_be_in(step, target):
            return not rewrite.is_left_over(step, target)
        # The ops of a pipeline may be joined into one statement, and graph values may get other names.
        may_move = (is_graph_value and not isinstance(target, ast.Attribute)) or (
            has_operations and isinstance(target, ast.Name)
        )
        if isinstance(target, ast.Attribute) and _reads_its_target(step, target):
            return False  # It only took a pipeline one stage further, and an earlier store remains.
        is_gone = rewrite.is_unread(step, target) if is_graph_value else rewrite.is_left_over(step, target)
        return not (may_move or is_gone)

    def _may_drop_return(self, step: Step) -> bool:
        if not (isinstance(step.node, ast.Return) and step.function):
            return False
        is_graph_value = any(self._plumbing.graph_values.may_be_in(step, part) for part in step.header)
        name, value = step.function.name, step.node.value
        is_last = step.node is step.function.body[-1]
        if (
            is_last
            and isinstance(value, ast.Call)
            and last_name(value.func) == "run"
            and self._runs.starts_a_pass(step, value)
        ):
            return True  # The run of an initializer gave None.
        return self._plumbing.has_vanished(name) or (is_graph_value and self._rewrite.is_result_unused(name))

    def _operations(self, step: Step, effects_only: bool) -> Iterator[str]:
        stack = [(part, effects_only) for part in step.header]
        unused = [*self._dead.unused_items(step), *self._dead.unused_feeds(step)]
        while stack:
            node, effects_only = stack.pop()
            data = children(node)
            if isinstance(node, ast.Call) and self._is_plumbing_call(step, node):
                data = self._plumbing.data_of(node)
                yield from () if effects_only else self._successors(step, node)
            elif (operation := deeds.operation(self._old, node)) and self._must_do(step, node, effects_only):
                yield operation
            stack += [(part, effects_only or part not in data or part in unused) for part in children(node)]

    def _is_plumbing_call(self, step: Step, call: ast.Call) -> bool:
        return self._plumbing.includes(step, call) or self._runs.has_become_a_step(step, call)

    def _must_do(self, step: Step, node: ast.AST, effects_only: bool) -> bool:
        if not isinstance(node, ast.Call):
            return not (effects_only and isinstance(node, ast.BinOp))
        plumbing, name = self._plumbing, last_name(node.func)
        if name in CHANGE_CONTAINERS and plumbing.is_configured_by(step, node.func):
            return False
        only_counts = name in _COUNTERS and (isinstance(step.node, ast.For) or plumbing.has_lost_queues)
        if only_counts or name in _ONLY_PASS_ON:
            return False
        return not (plumbing.has_vanished(name) or (effects_only and plumbing.is_pure(step, node)))

    def _successors(self, step: Step, plumbing: ast.Call) -> Iterator[str]:
        """What takes the place of a call of plumbing."""
        name = self._old.real_name(plumbing.func)
        if name in RUNS and (
            self._plumbing.is_on_shim[step.path] or self._runs.has_become_a_step(step, plumbing)
        ):
            yield from self._runs.duties(step, plumbing)
        if last_name(plumbing.func) in RUNS and plumbing in self._takes:
            yield deeds.TAKE
        elif name in plumbing_names.BATCHERS:
            yield deeds.BATCH
        elif name in plumbing_names.PRODUCERS:
            yield deeds.PRODUCE
        elif name == "placeholder" and not self._fed_parameters.isdisjoint(map(last_name, step.targets)):
            yield deeds.CONVERT
        elif name == "run" and self._runs.starts_a_pass(step, plumbing):
            yield deeds.START


def _reads_its_target(step: Step, target: ast.Attribute) -> bool:
    others = (node for node in step.nodes if isinstance(node, ast.Attribute) and node is not target)
    return ast.unparse(target) in map(ast.unparse, others)


def _is_docstring(step: Step) -> bool:
    return isinstance(step.node, ast.Expr) and isinstance(step.node.value, ast.Constant)


def _is_dropped_option(target: ast.expr) -> bool:
    """These options of a dataset never changed its data."""
    return any(f".{option}." in f"{ast.unparse(target)}." for option in _DROPPED_OPTIONS)
