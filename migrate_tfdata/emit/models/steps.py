"""A run of a model becomes a call of a step, which is made once in front of its loop.

    _, value = sess.run([train_op, loss], {rate: 0.1})

becomes

    train_step = model.step(loss, updates=train_op, feeds=[rate])
    ...
    value = train_step(batch, 0.1)
"""

import ast
from typing import NamedTuple

from migrate_tfdata.analysis.scopes import position
from migrate_tfdata.edits.layout import LONGEST_LINE, indented
from migrate_tfdata.emit.models.step_names import step_names
from migrate_tfdata.emit.nodes.datasets import Datasets
from migrate_tfdata.emit.nodes.loop_headers import loop_edit
from migrate_tfdata.emit.nodes.printer import Printer
from migrate_tfdata.emit.statements.loop_edit import LoopEdit
from migrate_tfdata.findings import Code
from migrate_tfdata.flow.facts import Facts, word_of
from migrate_tfdata.flow.graph import ModelRun, Reading
from migrate_tfdata.passes.blocks import LOOPS


class _Fetches(NamedTuple):
    used: list[ast.expr]
    updates: list[ast.expr]
    """Those whose values are thrown away."""
    targets: list[ast.expr]
    """Where there are both kinds, the targets of those that are used."""


class Steps:
    def __init__(self, datasets: Datasets) -> None:
        self.datasets, self.printer, self.facts = datasets, datasets.printer, datasets.facts
        self._made: dict[tuple[ast.stmt, str], str] = {}
        """The name of each step, by its place and its code."""

    def write(self, run: ModelRun) -> LoopEdit | None:
        message = "this run is now a step, which the loop gives its batch"
        self.printer.explain(run.node, Code.MODEL_STEP, message)
        step = self._step(run, run.step_at) if run.step_at else ""
        streams: list[Reading | str] = [*run.readings]
        if not streams and (run.loop or run.calls_next):
            # Any other such step takes its batch from a feeder by itself.
            streams = [self._batches_of(run, step)]
        batches = [self._batch(run, index, stream) for index, stream in enumerate(streams)]
        if step:
            self._write_call(run, step, batches)
        else:
            self._write_run(run, batches[0])
        return loop_edit(self.datasets, run, list(zip(batches, streams, strict=True))) if run.loop else None

    def _batches_of(self, run: ModelRun, step: str) -> str:
        """A loop that calls `next` gets a variable for them, beside the step."""
        code, place = f"{step}.batches()", run.step_at
        if run.loop or not isinstance(place, LOOPS):
            return code
        if (place, code) not in self._made:
            names = [f"{step.removesuffix('_step')}_batches"]
            name = self._made[place, code] = self.printer.names.variable(
                run.scope, code, names, is_private=True
            )
            self.printer.draft(run.node).restructuring.insert(place, f"{name} = {code}", run.node)
        return self._made[place, code]

    def _batch(self, run: ModelRun, index: int, stream: Reading | str) -> str:
        if run.loop:
            return self.printer.names.variable(run.scope, ("batch", index), ["batch", "element"])
        cursor = self.printer.cursor(stream, run.scope) if isinstance(stream, Reading) else stream
        if run.calls_next:
            return f"{self.printer.builtin('next', run.node)}({cursor})"
        return self.datasets.take(run.node, cursor, run.end_is_caught)

    def _step(self, run: ModelRun, place: ast.stmt) -> str:
        """Make the run's step, unless an equal one stands there already, and return its name."""
        printer, fetches = self.printer, _sorted_fetches(self.facts, run)
        arguments = []
        if fetches.used:
            arguments.append(self._listed(fetches.used))
        if fetches.updates:
            arguments.append(f"updates={self._listed(fetches.updates)}")
        if keys := [printer.code(key) for key, _ in _entries(run)]:
            arguments.append(f"feeds=[{', '.join(keys)}]")
        method = f"{self._model(run)}.step"
        code = f"{method}({', '.join(arguments)})"
        if (place, code) not in self._made:
            names = step_names(fetches.updates, fetches.used)
            name = self._made[place, code] = printer.names.variable(run.scope, code, names, is_private=True)
            statement = self._call(place, f"{name} = {method}", arguments)
            printer.draft(run.node).restructuring.insert(place, statement, run.node)
            printer.explain(place, Code.MODEL_STEP, "each step is made once, in front of its loop")
        return self._made[place, code]

    def _write_call(self, run: ModelRun, step: str, batches: list[str]) -> None:
        printer, parent = self.printer, self.facts.parent(run.node)
        may_end = bool(batches) and (run.calls_next or run.end_is_caught)
        values = [self._fed_value(run, key, value, may_end) for key, value in _entries(run)]
        printer.replace(run.node, self._call(run.node, step, [*batches, *values]))
        fetches = _sorted_fetches(self.facts, run)
        if fetches.updates and isinstance(parent, ast.Assign):
            printer.replace_targets(parent, run.node, [printer.code(target) for target in fetches.targets])

    def _fed_value(self, run: ModelRun, key: ast.expr, value: ast.expr, may_end: bool) -> str:
        """A value with effects is still computed before a take that may find no element."""
        printer, code = self.printer, self.printer.code(value)
        if not may_end or self.facts.effects.isdisjoint(ast.walk(value)):
            return code
        names = [f"{word_of(key) or 'fed'}_value"]
        name = printer.names.variable(run.scope, ("fed", ast.unparse(key)), names, is_private=True)
        printer.insert(run.node, f"{name} = {code}")
        return name

    def _write_run(self, run: ModelRun, batch: str) -> None:
        """A run whose fetches or feeds vary has no step, and calls the model's `run`."""
        printer = self.printer
        arguments = [printer.code(run.fetches)]
        if run.feed and not run.handle:
            arguments.append(printer.code(run.feed))
        elif entries := [f"{printer.code(key)}: {printer.code(value)}" for key, value in _entries(run)]:
            arguments.append(f"{{{', '.join(entries)}}}")
        if run.session:
            options = [one for one in run.node.keywords if one.arg not in ("fetches", "feed_dict")]
            arguments += map(printer.code, [*run.node.args[2:], *options])
        printer.replace(run.node, f"{self._model(run)}.run({', '.join(arguments)}, batch={batch})")

    def _model(self, run: ModelRun) -> str:
        if run.session:
            return self.printer.code(run.session)
        name, renamed = run.spelled_session, self.printer.draft(run.node).renamed_sessions
        return "model" if renamed.get(run.scope.owner(name)) == name else name

    def _call(self, at: ast.AST, function: str, arguments: list[str]) -> str:
        """A call that is too long for one line gets a line for each argument."""
        code, (_, column) = f"{function}({', '.join(arguments)})", position(at)
        if column + len(code) <= LONGEST_LINE or len(arguments) < 2:
            return code
        unit = self.printer.draft(at).indent_unit
        return "\n".join([f"{function}(", *(indented(f"{one},", unit) for one in arguments), ")"])

    def _listed(self, nodes: list[ast.expr]) -> str:
        """One fetch as it is, and several as a list. A list with no comments is put on one line."""
        if len(nodes) == 1:
            fetch, code = nodes[0], self.printer.code(nodes[0])
            if not isinstance(fetch, ast.List) or fetch.lineno == fetch.end_lineno or "#" in code:
                return code
            nodes = fetch.elts
        return f"[{', '.join(map(self.printer.code, nodes))}]"


def catch_stop_iteration(printer: Printer, handler: ast.ExceptHandler) -> None:
    assert handler.type
    printer.replace(handler.type, "StopIteration")
    printer.explain(handler, Code.MODEL_STEP, "`next` ends the data with this error")


def _entries(run: ModelRun) -> list[tuple[ast.expr, ast.expr]]:
    """The keys and values of a feed that is written at the run, without its string handle."""
    if not isinstance(run.feed, ast.Dict):
        return []
    entries = zip(run.feed.keys, run.feed.values, strict=True)
    return [(key, value) for key, value in entries if key and key is not run.handle]


def _sorted_fetches(facts: Facts, run: ModelRun) -> _Fetches:
    match facts.parent(run.node), run.fetches:
        case ast.Expr(), _:
            return _Fetches([], [run.fetches], [])
        case ast.Assign(targets=[ast.Tuple(elts=targets)]), ast.List(elts=ops) | ast.Tuple(elts=ops):
            has_star = any(isinstance(node, ast.Starred) for node in (*targets, *ops))
            kept = [target for target in targets if not _is_thrown_away(facts, target)]
            if len(targets) == len(ops) and not has_star and kept != targets:
                used = [op for op, target in zip(ops, targets, strict=True) if target in kept]
                return _Fetches(used, [op for op in ops if op not in used], kept)
    return _Fetches([run.fetches], [], [])


def _is_thrown_away(facts: Facts, target: ast.expr) -> bool:
    return isinstance(target, ast.Name) and set(target.id) == {"_"} and not facts.readers.get(target)
