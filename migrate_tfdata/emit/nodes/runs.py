"""A run becomes its takes and its ops, and a conversion of the results to NumPy.

print(sess.run(total))   ->  print(compute_total(next(iterator)).numpy())
"""

import ast
import re

from migrate_tfdata.analysis.tensorflow.session_helpers import run_count
from migrate_tfdata.analysis.tensorflow.tensors import all_dense
from migrate_tfdata.analysis.values import Container, Tensor, Value, atoms, leaves
from migrate_tfdata.edits.layout import LONGEST_LINE
from migrate_tfdata.edits.spans import enclosed
from migrate_tfdata.emit.nodes import feeds
from migrate_tfdata.emit.nodes.bodies import Body
from migrate_tfdata.emit.nodes.candidates import element_noun, names_an_op
from migrate_tfdata.emit.nodes.datasets import Datasets
from migrate_tfdata.emit.nodes.loop_headers import loop_edit
from migrate_tfdata.emit.statements.loop_edit import LoopEdit
from migrate_tfdata.findings import Code
from migrate_tfdata.flow.facts import word_of
from migrate_tfdata.flow.graph import Feed, Reading, Run, Take, Use, Wire
from migrate_tfdata.passes.blocks import starts_its_statement

_DISPLAYS = (ast.List, ast.Tuple)


def write_run(datasets: Datasets, run: Run) -> LoopEdit | None:
    printer = datasets.printer
    printer.explain(run.node, Code.EAGER_LOOP, "the ops that this ran are now called here")
    for start in run.starts:
        datasets.write_start(start)
    if run.use:
        return _Fetch(datasets, run, run.use).write()
    if run.is_idle and printer.facts.statement(run.node) not in printer.graph.removal.statements:
        fetches = printer.facts.runs[run.node][0].fetches.node
        result = [None] * len(fetches.elts) if isinstance(fetches, _DISPLAYS) else None
        printer.replace(run.node, repr(result))
    return None


class _Fetch:
    """A run that hands values to Python."""

    def __init__(self, datasets: Datasets, run: Run, use: Use) -> None:
        self.datasets, self.printer, self.facts = datasets, datasets.printer, datasets.facts
        self.run, self.use, self.node = run, use, run.node
        self.draft, self.parent = self.printer.draft(run.node), self.facts.parent(run.node)
        traced = self.facts.runs[run.node][0]
        assert traced.fetches.node
        self.fetches, self.count = traced.fetches.node, run_count(traced)
        self.value = self.facts.value(self.fetches)
        self.is_display = use.results != [self.fetches]
        """The fetches are written out as a list or a tuple, and each is a result of its own."""
        self.is_leading = starts_its_statement(self.facts, run.node)
        """Its statement starts with it, so its steps can be statements in front of that one."""
        self._feed_variable = ""

    def write(self) -> LoopEdit | None:
        if self.count:
            self._write_repeated(self.count)
            return None
        if not self._is_the_element():
            self._name_the_feed()
            return self._write_steps(as_expression=not self.is_leading)
        if self.run.loop:
            return self._write_loop_element()
        code = self._take(self.use.takes[0])
        is_unused = isinstance(self.parent, ast.Expr)
        self.printer.replace(self.node, code if is_unused else self._converted(self.value, code))
        return None

    def _is_the_element(self) -> bool:
        """Whether the element can stand for the result. It is a tuple where the run may have given a list."""
        if not self.use.is_whole:
            return False
        if self._is_unpacked() or isinstance(self.parent, (ast.Starred, ast.Expr)):
            return True
        is_list = any(container.kind == "list" for container in atoms(self.value, Container))
        return not (is_list or self.is_display or self.use.takes[0].is_list)

    def _is_unpacked(self) -> bool:
        targets = self.parent.targets if isinstance(self.parent, ast.Assign) else []
        return bool(targets) and all(isinstance(target, _DISPLAYS) for target in targets)

    # Takes and feeds.

    def _body(self, as_expression: bool = False) -> Body:
        return Body(self.printer, self.use, self._source, as_expression=as_expression)

    def _source(self, root: Take | Feed) -> str | None:
        if isinstance(root, Feed):
            return self._fed(root)
        return None if self.run.loop else self._take(root)

    def _take(self, take: Take) -> str:
        reading = self.use.readings[take]
        if start := self.run.peeks.get(reading):
            cursor = self.datasets.iterate(self.node, self.datasets.started(start))
        else:
            cursor = self.printer.cursor(reading, self.run.scope)
        return self.datasets.take(self.node, cursor, self.run.end_is_caught)

    def _fed(self, feed: Feed) -> str:
        fed = self.run.fed[feed]
        code = feeds.given(self.printer, feed, fed, self._feed_variable)
        node = None if fed.key else fed.node or _default(feed)
        return feeds.converted(self.printer, self.node, feed, code, node)

    def _name_the_feed(self) -> None:
        """A feed that is computed at the run is computed once."""
        nodes = [fed.node for fed in self.run.fed.values() if fed.key and fed.node]
        if len(nodes) > 1 and self.is_leading and not isinstance(nodes[0], (ast.Name, ast.Attribute)):
            self._feed_variable = self.printer.names.variable(self.run.scope, "feed", ["feed"])
            self.printer.insert(self.node, f"{self._feed_variable} = {self.printer.code(nodes[0])}")

    # A loop's element, as it is.

    def _write_loop_element(self) -> LoopEdit | None:
        assert self.run.loop
        reading = self.use.readings[self.use.takes[0]]
        # `as_numpy_iterator` needs eager mode and dense tensors, and its arrays are read-only.
        suits_numpy = all_dense(self.value) and not self.run.may_write and not self.draft.keeps_graph
        is_numpy = suits_numpy and bool(self.run.loop.starts)
        match self.parent:
            case ast.Expr() as statement:
                return self._move_to_header(statement, "_", reading)
            case ast.Assign(targets=[target]) as statement if is_numpy:
                return self._move_to_header(statement, self.printer.code(target), reading)
        if self.is_display and not is_numpy:
            return self._write_steps(as_expression=False)
        word = word_of(self.fetches)
        name = self._body().name(Wire("" if names_an_op(word) else word), element_noun(reading.stream))
        self.printer.replace(self.node, name if is_numpy else self._converted(self.value, name))
        return loop_edit(self.datasets, self.run, [(name, reading)], is_numpy)

    def _move_to_header(self, statement: ast.stmt, target: str, reading: Reading) -> LoopEdit:
        self.draft.restructuring.removed.add(statement)
        edit = loop_edit(self.datasets, self.run, [(target, reading)], is_numpy=target != "_")
        edit.replaced = statement
        return edit

    # Values that steps make.

    def _write_steps(self, as_expression: bool) -> LoopEdit | None:
        body = self._body(as_expression).write()
        codes = body.results()
        if isinstance(self.parent, ast.Expr):
            body.lines += [code for code in codes if not code.isidentifier()]
            self.draft.restructuring.removed.add(self.parent)
        else:
            self._write_result(body, codes)
        if not as_expression:
            self.printer.insert(self.node, *body.lines)
        if not self.run.loop:
            return None
        takes = [(body.received[take], self.use.readings[take]) for take in self.use.takes]
        return loop_edit(self.datasets, self.run, takes)

    def _write_result(self, body: Body, codes: list[str]) -> None:
        values = [self.facts.value(result) for result in self.use.results if isinstance(result, ast.expr)]
        results = list(map(self._converted, values, codes))
        if self.is_display and (lines := self._one_by_one(results)):
            body.lines += lines[:-1]
            self.printer.replace(self.parent, lines[-1])
            return
        needs_function = bool(body.lines) and not self.is_leading
        is_spread = isinstance(self.parent, ast.Starred) and len(results) > 1 and not needs_function
        code = ", ".join(results)
        is_bare = is_spread or (len(results) > 1 and self._is_unpacked())
        if self.is_display and not is_bare:
            code = _display_like(self.fetches, results)
        if needs_function:
            code = self._in_function(body.lines, code)
        self.printer.replace(self.parent if is_spread else self.node, code)

    def _one_by_one(self, results: list[str]) -> list[str]:
        """An assignment for each value, where one line would be too long for them all."""
        match self.parent:
            case ast.Assign(targets=[ast.Tuple(elts=targets)]) as statement if self.is_leading:
                names = [target.id for target in targets if isinstance(target, ast.Name)]
                if len(names) == len(targets) == len(results) and not _reads_earlier_target(names, results):
                    lines = [f"{name} = {code}" for name, code in zip(names, results, strict=True)]
                    if statement.col_offset + len(" ".join(lines)) > LONGEST_LINE:
                        return lines
        return []

    def _write_repeated(self, count: ast.expr) -> None:
        """`run_n` gives a list, with one result for each run."""
        is_once = isinstance(count, ast.Constant) and count.value == 1
        body = self._body(as_expression=not (is_once and self.is_leading)).write()
        result = self._converted(self.value, body.results()[0])
        if not body.as_expression:
            self.printer.insert(self.node, *body.lines)
        elif body.lines:
            result = self._in_function(body.lines, result)
        clause = ""
        if not is_once:
            clause = f" for _ in {self.printer.builtin('range', self.node)}({self.printer.code(count)})"
        self.printer.replace(self.node, f"[{result}{clause}]")

    def _in_function(self, lines: list[str], result: str) -> str:
        """Steps that cannot stand in front of the run's statement go into a function. Returns its call."""
        stem = word_of(self.fetches).removeprefix("next_") or "values"
        verb = "next" if self.use.takes else "compute"
        name = self.printer.names.variable(self.run.scope, self.node, [f"{verb}_{stem}", f"fetch_{stem}"])
        parameters = self._inline_variables()
        definition = self.printer.definition(self.node, name, parameters, [*lines, f"return {result}"])
        self.printer.insert(self.node, definition)
        return f"{name}({', '.join(parameters)})"

    def _inline_variables(self) -> list[str]:
        """The variables that the run reads of the comprehensions and lambdas round it."""
        by_node = self.draft.syntax.scopes.by_node
        scopes = [by_node[outer] for outer in self.facts.ancestors(self.node) if outer in by_node]
        names = dict.fromkeys(node.id for node in ast.walk(self.node) if isinstance(node, ast.Name))
        return [name for name in names if any(name in scope.bindings for scope in scopes)]

    def _converted(self, value: Value, code: str) -> str:
        if not atoms(leaves(value), Tensor):
            return "None"
        is_one_dense_tensor = all_dense(value) and len(atoms(value, Tensor)) == len(value)
        if is_one_dense_tensor:
            return f"{enclosed(code)}.numpy()"
        return f"{self.draft.helper('to_numpy')}({code})"


def _display_like(display: ast.AST, items: list[str]) -> str:
    if isinstance(display, ast.List):
        return f"[{', '.join(items)}]"
    return f"({items[0]},)" if len(items) == 1 else f"({', '.join(items)})"


def _reads_earlier_target(names: list[str], values: list[str]) -> bool:
    return any(
        re.search(rf"(?<![.\w]){name}\b", value)
        for index, name in enumerate(names)
        for value in values[index + 1 :]
    )


def _default(feed: Feed) -> ast.AST | None:
    return feed.placeholder.arguments["input"].node if feed.placeholder else None
