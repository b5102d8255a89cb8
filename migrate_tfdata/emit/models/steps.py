"""Sessions become models, and their runs become calls of steps."""

import ast

from migrate_tfdata.analysis.scopes import Scope, position
from migrate_tfdata.analysis.summary import imported_reads
from migrate_tfdata.analysis.values import Session
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.layout import LONGEST_LINE, indented
from migrate_tfdata.edits.spans import Span
from migrate_tfdata.emit.nodes.datasets import Datasets
from migrate_tfdata.emit.nodes.loop_headers import loop_edit
from migrate_tfdata.emit.statements.loop_edit import LoopEdit
from migrate_tfdata.findings import Code
from migrate_tfdata.flow.facts import word_of
from migrate_tfdata.flow.graph import ModelRun, Reading
from migrate_tfdata.passes.steps import TRAINING_WORDS
from migrate_tfdata.symbols import curated
from migrate_tfdata.symbols.fates import api_name

_SUFFIXES = frozenset(["op", "ops", "step", "tensor"])
_MEASURES = frozenset(["acc", "accuracy", "cost", "loss"])
_INITIALIZERS = ("global_variables_initializer", "initialize_all_variables")


def write_models(draft: Draft) -> None:
    """Every session of the module, whether or not the analysis followed it."""
    module, text = draft.module, draft.text
    for scope, read, dotted in imported_reads(draft.syntax.scopes):
        api = api_name(module.modules.outside_name(module, dotted) or "")
        if api and api.name in curated.SESSIONS and read.call:
            draft.edits.append(text.edit(read.node, draft.bridge("Model")))
            if api.name == "InteractiveSession":
                spans, end = list(text.arguments(read.call).values()), text.span(read.call).end
                draft.edits.append(
                    text.edit(spans[-1], spans[-1], ", default=True")
                    if spans
                    else text.edit(Span(end - 1, end), "default=True)")
                )
            draft.explain(read.call, Code.MODEL_STEP, "a model runs this graph now, one step at a time")
            _rename_session(draft, scope, read.call)
        elif api and api.name in _INITIALIZERS and read.call:
            _initialize(draft, read.call)


def _rename_session(draft: Draft, scope: Scope, call: ast.Call) -> None:
    """`sess` becomes `model`, where that name is free and no other module can see the variable."""
    holder = draft.syntax.parents[call]
    target = (
        holder.optional_vars
        if isinstance(holder, ast.withitem)
        else holder.targets[0]
        if isinstance(holder, ast.Assign)
        else None
    )
    is_importable = scope.parent is None and draft.module.modules.importers[draft.module]
    if (
        not isinstance(target, ast.Name)
        or not target.id.startswith("sess")
        or is_importable
        or draft.module.path.suffix != ".py"
    ):
        return
    bindings = scope.bindings.get(target.id, [])
    is_declared = any(target.id in inner.declared_outer for inner in scope.walk())
    is_passed_on = any(
        isinstance(node, ast.arg)
        for other in scope.module.walk()
        for node in other.bindings.get(target.id, ())
    )
    if (
        "model" in scope.names()
        or is_declared
        or is_passed_on
        or not all(isinstance(node, ast.Name) for node in bindings)
        or isinstance(scope.node, ast.ClassDef)
    ):
        return
    reads = [
        read.root
        for inner in scope.walk()
        if inner.owner(target.id) is scope
        for read in inner.reads
        if read.root.id == target.id
    ]
    for node in (*bindings, *reads) if (scope, "model") not in draft.renamed else ():
        draft.edits.append(draft.text.edit(node, "model"))
        draft.explanations.setdefault(
            (node, Code.MODEL_STEP), "a model runs this graph now, one step at a time"
        )
    draft.renamed.add((scope, "model"))


def _initialize(draft: Draft, call: ast.Call) -> None:
    match run := draft.syntax.parents[call]:
        case ast.Call(func=ast.Attribute(value=session, attr="run"), args=[_], keywords=[]):
            owners = draft.values.get(session, ())
            if (
                owners
                and all(isinstance(one, Session) and one.kind in curated.SESSIONS for one in owners)
                and isinstance(draft.syntax.parents[run], ast.Expr)
            ):
                draft.edits.append(draft.text.edit(run, session, ".initialize()"))
                draft.explain(run, Code.MODEL_STEP, "the model initializes its own variables")


class Steps:
    def __init__(self, datasets: Datasets) -> None:
        self.datasets, self.printer, self.facts = datasets, datasets.printer, datasets.facts
        self._made: dict[tuple[ast.stmt, str], str] = {}

    def write(self, run: ModelRun) -> LoopEdit | None:
        printer = self.printer
        printer.explain(run.node, Code.MODEL_STEP, "this run is now a step, which the loop gives its batch")
        step = self._step(run) if run.step_at else ""
        # Otherwise a step takes its batch from a feeder by itself.
        streams: list[Reading | str] = (
            [f"{step}.batches()"] if (run.loop or run.calls_next) and not run.readings else [*run.readings]
        )
        if run.loop:
            batches = [
                printer.names.variable(run.scope, ("batch", index), ["batch", "element"])
                for index in range(len(streams))
            ]
        else:
            cursors = (printer.cursor(one, run.scope) if isinstance(one, Reading) else one for one in streams)
            batches = [
                f"next({cursor})"
                if run.calls_next
                else self.datasets.take(run.node, cursor, run.end_is_caught)
                for cursor in cursors
            ]
        if step:
            self._write_call(run, step, batches)
        else:
            self._write_run(run, batches[0])
        return loop_edit(self.datasets, run, list(zip(batches, streams, strict=True))) if run.loop else None

    def _session(self, run: ModelRun) -> str:
        if run.session:
            return self.printer.code(run.session)
        renamed = self.printer.draft(run.node).renamed
        is_renamed = (
            run.spelled_session.startswith("sess")
            and (run.scope.owner(run.spelled_session), "model") in renamed
        )
        return "model" if is_renamed else run.spelled_session

    def _entries(self, run: ModelRun) -> list[tuple[ast.expr, ast.expr]]:
        entries = zip(run.feed.keys, run.feed.values, strict=True) if isinstance(run.feed, ast.Dict) else ()
        return [(key, value) for key, value in entries if key and key is not run.handle]

    def _split(self, run: ModelRun) -> tuple[list[ast.expr], list[ast.expr], list[ast.expr]] | None:
        """The fetches whose values are used, their targets, and the updates, whose values are thrown away."""
        parent, fetches = self.facts.parent(run.node), run.fetches
        if isinstance(parent, ast.Expr):
            return [], [], [fetches]
        match parent, fetches:
            case ast.Assign(targets=[ast.Tuple(elts=targets)]), ast.List(elts=parts) | ast.Tuple(
                elts=parts
            ) if len(targets) == len(parts):
                is_plain = not any(isinstance(one, ast.Starred) for one in (*targets, *parts))
                unused = [
                    isinstance(one, ast.Name) and set(one.id) == {"_"} and not self.facts.readers.get(one)
                    for one in targets
                ]
                kept = [index for index, is_unused in enumerate(unused) if not is_unused]
                if is_plain and any(unused):
                    return (
                        [parts[index] for index in kept],
                        [targets[index] for index in kept],
                        [one for index, one in enumerate(parts) if index not in kept],
                    )
        return None

    def _step(self, run: ModelRun) -> str:
        printer, split = self.printer, self._split(run)
        assert run.step_at
        fetched, _, updates = split or ([run.fetches], [], [])
        arguments = [self._listed(fetched)] if fetched else []
        arguments += [f"updates={self._listed(updates)}"] if updates else []
        keys = [printer.code(key) for key, _ in self._entries(run)]
        arguments += [f"feeds=[{', '.join(keys)}]"] if keys else []
        code = f"{self._session(run)}.step({', '.join(arguments)})"
        if (run.step_at, code) not in self._made:
            name = self._made[run.step_at, code] = printer.names.variable(
                run.scope, code, self._names(updates, fetched), is_private=True
            )
            statement = self._call(run.step_at, f"{name} = {self._session(run)}.step", arguments)
            printer.draft(run.node).restructuring.insert(run.step_at, statement, run.node)
            printer.explain(run.step_at, Code.MODEL_STEP, "each step is made once, in front of its loop")
        return self._made[run.step_at, code]

    def _call(self, at: ast.AST, function: str, arguments: list[str]) -> str:
        draft, code = self.printer.draft(at), f"{function}({', '.join(arguments)})"
        if position(at)[1] + len(code) <= LONGEST_LINE or len(arguments) < 2:
            return code
        return "\n".join(
            [f"{function}(", *(indented(f"{one},", draft.indent_unit) for one in arguments), ")"]
        )

    def _listed(self, nodes: list[ast.expr]) -> str:
        first = nodes[0]
        if (
            len(nodes) == 1
            and isinstance(first, ast.List)
            and first.lineno != first.end_lineno
            and "#" not in self.printer.code(first)
        ):
            return f"[{', '.join(map(self.printer.code, first.elts))}]"
        codes = [self.printer.code(node) for node in nodes]
        return codes[0] if len(codes) == 1 else f"[{', '.join(codes)}]"

    @staticmethod
    def _names(leading: list[ast.expr], fetched: list[ast.expr]) -> list[str]:
        """After the author's ops: the one that trains if there is one, and else the first."""
        stems = [
            *sorted(map(_stem, _items(leading)), key=TRAINING_WORDS.isdisjoint),
            *sorted(map(_stem, _items(fetched)), key=_MEASURES.isdisjoint),
        ]
        stems.sort(key=TRAINING_WORDS.isdisjoint)
        names = ["_".join(words) for words in stems if words]
        names = ["train" if name in TRAINING_WORDS - {"update"} else name for name in names]
        longer = [f"{names[0]}_and_{other}_step" for other in reversed(names[1:]) if other != names[0]]
        if len(names) > 1 and any(name.startswith(("merged", "summ")) for name in names[1:]):
            return [f"{names[0]}_summary_step"]
        return [f"{names[0]}_step", *longer[:1], f"run_{names[0]}_step"] if names else ["step", "model_step"]

    def _write_call(self, run: ModelRun, step: str, batches: list[str]) -> None:
        printer, split, parent = self.printer, self._split(run), self.facts.parent(run.node)
        values = [self._fed_value(run, key, value, bool(batches)) for key, value in self._entries(run)]
        printer.replace(run.node, self._call(run.node, step, [*batches, *values]))
        if split and isinstance(parent, ast.Assign):
            text = printer.draft(parent).text
            front = Span(text.span(parent).start, text.with_parentheses(run.node).start)
            printer.replace(
                parent, f"{', '.join(map(printer.code, split[1]))} = " if split[1] else "", place=front
            )

    def _fed_value(self, run: ModelRun, key: ast.expr, value: ast.expr, takes: bool) -> str:
        """A value with effects is still computed before the take, which may find no element."""
        printer, code = self.printer, self.printer.code(value)
        if not (takes and (run.calls_next or run.end_is_caught)) or self.facts.effects.isdisjoint(
            ast.walk(value)
        ):
            return code
        name = printer.names.variable(
            run.scope, ("fed", ast.unparse(key)), [f"{word_of(key) or 'fed'}_value"], is_private=True
        )
        printer.insert(run.node, f"{name} = {code}")
        return name

    def _write_run(self, run: ModelRun, batch: str) -> None:
        """For fetches or feeds that vary."""
        printer = self.printer
        others = [
            printer.code(one)
            for one in (*run.node.args[2:], *run.node.keywords)
            if run.session and not (isinstance(one, ast.keyword) and one.arg in ("fetches", "feed_dict"))
        ]
        entries = ", ".join(
            f"{printer.code(key)}: {printer.code(value)}" for key, value in self._entries(run)
        )
        feed = (
            (f"{{{entries}}}" if entries else "")
            if run.handle
            else printer.code(run.feed)
            if run.feed
            else ""
        )
        arguments = [printer.code(run.fetches), *filter(None, [feed]), *others, f"batch={batch}"]
        printer.replace(run.node, f"{self._session(run)}.run({', '.join(arguments)})")


def _items(nodes: list[ast.expr]) -> list[ast.expr]:
    return [
        item for node in nodes for item in (node.elts if isinstance(node, (ast.List, ast.Tuple)) else [node])
    ]


def _stem(node: ast.expr) -> list[str]:
    return [word for word in word_of(node).lower().split("_") if word and word not in _SUFFIXES]
