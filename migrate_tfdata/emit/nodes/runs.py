"""A run becomes its takes and its ops, and a conversion of the results to NumPy."""

import ast
import re

from migrate_tfdata.analysis.tensorflow.session_helpers import run_count
from migrate_tfdata.analysis.tensorflow.tensors import all_dense
from migrate_tfdata.analysis.values import Container, Tensor, Value, atoms, leaves
from migrate_tfdata.edits.layout import LONGEST_LINE
from migrate_tfdata.edits.spans import enclosed
from migrate_tfdata.emit.nodes import feeds
from migrate_tfdata.emit.nodes.bodies import Body
from migrate_tfdata.emit.nodes.datasets import Datasets
from migrate_tfdata.emit.nodes.loop_headers import loop_edit
from migrate_tfdata.emit.statements.loop_edit import LoopEdit
from migrate_tfdata.findings import Code
from migrate_tfdata.flow.facts import word_of
from migrate_tfdata.flow.graph import Feed, Run, Take, Use, Wire


def write_run(datasets: Datasets, run: Run) -> LoopEdit | None:
    printer = datasets.printer
    printer.explain(run.node, Code.EAGER_LOOP, "the ops that this ran are now called here")
    for start in run.starts:
        datasets.write_start(start)
    if run.use:
        return _Fetch(datasets, run, run.use).write()
    if run.is_idle and printer.facts.statement(run.node) not in printer.graph.removal.statements:
        fetches = printer.facts.runs[run.node][0].fetches.node
        printer.replace(
            run.node,
            str([None] * len(fetches.elts)) if isinstance(fetches, (ast.List, ast.Tuple)) else "None",
        )
    return None


class _Fetch:
    def __init__(self, datasets: Datasets, run: Run, use: Use) -> None:
        self.datasets, self.printer, self.facts = datasets, datasets.printer, datasets.facts
        self.run, self.use, self.node = run, use, run.node
        self.draft, self.parent = self.printer.draft(run.node), self.facts.parent(run.node)
        fetches = self.facts.runs[run.node][0].fetches.node
        assert fetches
        self.fetches, self.is_display = fetches, use.results != [fetches]
        self.is_leading = self.facts.is_unconditional(run.node) and not self.facts.effects_before(run.node)
        self._mapping = ""

    def write(self) -> LoopEdit | None:
        if count := run_count(self.facts.runs[self.node][0]):
            self._write_repeated(count)
            return None
        is_taken_apart = self._is_unpacked() or isinstance(self.parent, (ast.Starred, ast.Expr))
        is_same_type = (
            is_taken_apart or not (self.is_display or self.use.takes[0].is_list or self._gives_list())
            if self.use.takes
            else False
        )
        if self.use.is_whole and is_same_type:
            return self._write_element()
        self._name_the_feed()
        body = Body(
            self.printer, self.use, self._source, as_expression=not self.is_leading, named=self._early_feeds()
        ).write()
        codes = body.results()
        if isinstance(self.parent, ast.Expr):
            body.lines += [code for code in codes if not code.isidentifier()]
            self.draft.restructuring.removed.add(self.parent)
        else:
            self._write_result(body, codes)
        if self.is_leading:
            self.printer.insert(self.node, *body.lines)
        return (
            loop_edit(
                self.datasets,
                self.run,
                [(body.received[take], self.use.readings[take]) for take in self.use.takes],
            )
            if self.run.loop
            else None
        )

    def _write_repeated(self, count: ast.expr) -> None:
        """`run_n` gives a list, with one result for each run."""
        is_once = isinstance(count, ast.Constant) and count.value == 1
        is_inline = not (is_once and self.is_leading)
        body = Body(self.printer, self.use, self._source, as_expression=is_inline).write()
        result = self._converted(self.facts.value(self.fetches), body.results()[0])
        if not is_inline:
            self.printer.insert(self.node, *body.lines)
        elif body.lines:
            result = self._in_function(body.lines, result)
        clause = "" if is_once else f" for _ in range({self.printer.code(count)})"
        self.printer.replace(self.node, f"[{result}{clause}]")

    def _early_feeds(self) -> set[Wire]:
        """A fed value was computed before the take, so it had its effects even in a run that met the end."""
        if not (self.run.takes and self.run.end_is_caught):
            return set()
        given = ((feed, fed.node) for feed, fed in self.run.fed.items() if fed.node)
        return {feed.outputs[0] for feed, node in given if not self.facts.effects.isdisjoint(ast.walk(node))}

    def _gives_list(self) -> bool:
        return any(one.kind == "list" for one in atoms(self.facts.value(self.fetches), Container))

    def _name_the_feed(self) -> None:
        """A feed that is computed at the run is computed once."""
        nodes = [fed.node for fed in self.run.fed.values() if fed.key and fed.node]
        if len(nodes) > 1 and self.is_leading and not isinstance(nodes[0], (ast.Name, ast.Attribute)):
            self._mapping = self.printer.names.variable(self.run.scope, "feed", ["feed"])
            self.printer.insert(self.node, f"{self._mapping} = {self.printer.code(nodes[0])}")

    def _source(self, root: Take | Feed) -> str | None:
        if isinstance(root, Feed):
            fed = self.run.fed[root]
            return feeds.converted(
                self.printer,
                self.node,
                root,
                feeds.given(self.printer, root, fed, self._mapping),
                None if fed.key else fed.node or _default(root),
            )
        if self.run.loop:
            return None
        reading = self.use.readings[root]
        start = self.run.peeks.get(reading)
        cursor = (
            self.datasets.iterate(self.node, self.datasets.started(start))
            if start
            else self.printer.cursor(reading, self.run.scope)
        )
        return self.datasets.take(self.node, cursor, self.run.end_is_caught)

    def _write_element(self) -> LoopEdit | None:
        """The fetch is the element itself."""
        (take,), value, loop = self.use.takes, self.facts.value(self.fetches), self.run.loop
        if not loop:
            code = self._source(take) or ""
            self.printer.replace(
                self.node, code if isinstance(self.parent, ast.Expr) else self._converted(value, code)
            )
            return None
        is_numpy = (
            bool(loop.starts) and all_dense(value) and not self.run.may_write and not self.draft.keeps_graph
        )
        is_assigned = isinstance(self.parent, ast.Assign) and len(self.parent.targets) == 1
        if isinstance(self.parent, ast.Expr) or (
            is_numpy and is_assigned and isinstance(self.parent, ast.Assign)
        ):
            assert isinstance(self.parent, ast.stmt)
            target = self.printer.code(self.parent.targets[0]) if isinstance(self.parent, ast.Assign) else "_"
            self.draft.restructuring.removed.add(self.parent)
            edit = loop_edit(
                self.datasets, self.run, [(target, self.use.readings[take])], is_numpy and target != "_"
            )
            edit.replaced = self.parent
            return edit
        if self.is_display and not is_numpy:
            body = Body(self.printer, self.use, self._source).write()
            self._write_result(body, body.results())
            self.printer.insert(self.node, *body.lines)
            return loop_edit(self.datasets, self.run, [(body.received[take], self.use.readings[take])])
        word = word_of(self.fetches)
        is_named = word and not {"next", "op"}.intersection(word.split("_"))
        noun = "batch" if self.use.readings[take].stream.is_batched else "element"
        target = Body(self.printer, self.use, self._source).name(Wire(word if is_named else ""), noun)
        self.printer.replace(self.node, target if is_numpy else self._converted(value, target))
        return loop_edit(self.datasets, self.run, [(target, self.use.readings[take])], is_numpy)

    def _write_result(self, body: Body, codes: list[str]) -> None:
        values = [self.facts.value(result) for result in self.use.results if isinstance(result, ast.expr)]
        listed = ", ".join(map(self._converted, values, codes))
        if self.is_display and self._write_one_by_one(body, list(map(self._converted, values, codes))):
            return
        is_spread = (
            isinstance(self.parent, ast.Starred)
            and len(codes) > 1
            and not (body.lines and not self.is_leading)
        )
        if not self.is_display or (len(codes) > 1 and (is_spread or self._is_unpacked())):
            result = listed
        else:
            result = (
                f"[{listed}]"
                if isinstance(self.fetches, ast.List)
                else f"({listed}{',' if len(codes) == 1 else ''})"
            )
        if body.lines and not self.is_leading:
            result = self._in_function(body.lines, result)
        self.printer.replace(self.parent if is_spread else self.node, result)

    def _write_one_by_one(self, body: Body, codes: list[str]) -> bool:
        """Where one line would be too long for all the values, each gets its own. Says whether they did."""
        match self.parent:
            case ast.Assign(targets=[ast.Tuple(elts=targets)]) as statement if (
                len(targets) == len(codes) and self.is_leading
            ):
                names = [target.id for target in targets if isinstance(target, ast.Name)]
                lines = [f"{name} = {code}" for name, code in zip(names, codes, strict=False)]
                is_read_later = any(
                    re.search(rf"(?<![.\w]){name}\b", code)
                    for index, name in enumerate(names)
                    for code in codes[index + 1 :]
                )
                if (
                    len(names) == len(codes)
                    and not is_read_later
                    and statement.col_offset + len(" ".join(lines)) > LONGEST_LINE
                ):
                    body.lines += lines[:-1]
                    self.printer.replace(statement, lines[-1])
                    return True
        return False

    def _in_function(self, lines: list[str], result: str) -> str:
        """What the run's own text reads may be a comprehension's variable, so that goes in as arguments."""
        by_node = self.draft.syntax.scopes.by_node
        inline = {
            name
            for outer in self.facts.ancestors(self.node)
            if outer in by_node
            for name in by_node[outer].bindings
        }
        parameters = list(
            dict.fromkeys(
                node.id for node in ast.walk(self.node) if isinstance(node, ast.Name) and node.id in inline
            )
        )
        stem = word_of(self.fetches).removeprefix("next_") or "values"
        name = self.printer.names.variable(
            self.run.scope,
            self.node,
            [f"next_{stem}" if self.use.takes else f"compute_{stem}", f"fetch_{stem}"],
        )
        self.printer.insert(
            self.node, self.printer.definition(self.node, name, parameters, [*lines, f"return {result}"])
        )
        return f"{name}({', '.join(parameters)})"

    def _converted(self, value: Value, code: str) -> str:
        if not atoms(leaves(value), Tensor):
            return "None"
        is_one_dense_tensor = all_dense(value) and len(atoms(value, Tensor)) == len(value)
        return (
            f"{enclosed(code)}.numpy()" if is_one_dense_tensor else f"{self.draft.helper('to_numpy')}({code})"
        )

    def _is_unpacked(self) -> bool:
        return isinstance(self.parent, ast.Assign) and all(
            isinstance(one, (ast.Tuple, ast.List)) for one in self.parent.targets
        )


def _default(feed: Feed) -> ast.AST | None:
    return feed.placeholder.arguments["input"].node if feed.placeholder else None
