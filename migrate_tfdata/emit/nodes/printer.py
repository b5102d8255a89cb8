"""What all parts of the printer share: quoting the author's code, and spelling streams and functions."""

import ast
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import takewhile

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.scopes import FUNCTIONS, Scope
from migrate_tfdata.edits.draft import Draft, unused_name
from migrate_tfdata.edits.layout import indented, shifted
from migrate_tfdata.edits.spans import Edit, Part, Span, parses
from migrate_tfdata.emit.nodes.names import Names
from migrate_tfdata.findings import Code
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.flow.facts import body_of, name_of, word_of
from migrate_tfdata.flow.graph import (
    Arrival,
    Function,
    Home,
    Op,
    Pipeline,
    Reading,
    Route,
    Stream,
    Take,
    Use,
    Wire,
)

_LONGEST_PAIR = 16
_PLUMBING_WORDS = frozenset(["batch", "element", "get", "it", "iter", "iterator", "next", "op"])


class Printer:
    def __init__(self, rewrite: Builder, drafts: Mapping[Module, Draft]) -> None:
        self.facts, self.selection, self.graph, self.drafts = (
            rewrite.facts,
            rewrite.selection,
            rewrite.graph,
            drafts,
        )
        self.names = Names(rewrite, drafts)
        self.inlined: dict[Stream, str] = {}
        """The datasets that are written where they are used, and get no variable."""
        self.commented: set[ast.AST] = set()
        self.added_imports: dict[ast.ImportFrom, dict[str, None]] = {}
        self.added_entries: dict[ast.Dict, dict[str, str]] = {}
        self._declared: set[tuple[Scope, str]] = set()
        for stream in (one for one in self.graph.streams if one.variable and one.is_read_elsewhere):
            self.names.reserve_for_importers(stream.home.scope, [word_of(stream.variable)])
        self._siblings = Counter(stream.home.scope for stream in self.graph.streams)

    # Code.

    def draft(self, node: ast.AST) -> Draft:
        return self.drafts[self.facts.module(node)]

    def code(self, node: ast.AST, overrides: Iterable[Edit] = ()) -> str:
        """The edited text of a node, with no indentation."""
        return self.joined(node, [node], overrides)

    def joined(self, at: ast.AST, parts: Iterable[Part], overrides: Iterable[Edit] = ()) -> str:
        draft, edits = self.draft(at), list(overrides)
        pieces = (
            part if isinstance(part, str) else shifted(draft.render(part, edits), remove=draft.indent_of(at))
            for part in parts
        )
        code = "".join(pieces)
        return f"({code})" if isinstance(at, ast.expr) and "\n" in code and not parses(code) else code

    def replace(self, node: ast.AST, *parts: Part, place: Span | None = None) -> None:
        draft = self.draft(node)
        placed = (
            shifted(part, add=draft.indent_of(node)) if isinstance(part, str) else part for part in parts
        )
        draft.edits.append(draft.text.edit(place or node, *placed))

    def insert(self, node: ast.AST, *lines: str, after: bool = False, is_eager: bool = False) -> None:
        """Put statements beside the one that holds a node. For a parameter, they open its function."""
        statement = self.facts.statement(node)
        if isinstance(node, ast.arg):
            statement, after = first_statement(self.facts.scope(node)), False
        while self.facts.is_elif(statement):
            statement = self.facts.statement(self.facts.parent(statement))
        at = None if isinstance(node, (ast.stmt, ast.arg)) and not isinstance(node, ast.Return) else node
        for line in lines:
            self.draft(node).restructuring.insert(statement, line, at, after=after, is_eager=is_eager)

    def explain(self, node: ast.AST, rule: Code, message: str) -> None:
        self.draft(node).explanations.setdefault((node, rule), message)

    def definition(self, at: ast.AST, name: str, parameters: Iterable[str], body: Iterable[str]) -> str:
        unit = self.draft(at).indent_unit
        return "\n".join([f"def {name}({', '.join(parameters)}):", *(indented(line, unit) for line in body)])

    # New variables.

    def _name(
        self, home: Home, key: object, candidates: list[str], is_stored: bool, is_private: bool = False
    ) -> str:
        if is_stored and home.holder:
            return self.names.attribute(key, candidates)
        return self.names.variable(
            home.outer if is_stored and home.outer else home.scope,
            key,
            candidates,
            is_private and not is_stored,
        )

    def _spelled(self, home: Home, name: str, is_stored: bool, route: Route) -> str:
        if is_stored and home.holder and not route.is_stored:
            return f"{home.holder}.{name}"
        if route.record and home.record:
            return f"{route.record}[{self.entry(home.record, name)}]"
        for statement in route.imports:
            self.added_imports.setdefault(statement, {})[name] = None
            self.draft(statement).exports.update(
                [name] if route.prefix or statement is not route.imports[0] else []
            )
        if route.prefix or route.imports:
            self.drafts[self.facts.module_of_scope(home.scope)].exports.add(name)
        return route.prefix + name

    def entry(self, record: ast.Dict, name: str, is_set_later: bool = False) -> str:
        """The key under which a variable travels in a dict."""
        kept = {
            key.value: value
            for key, value in zip(record.keys, record.values, strict=True)
            if isinstance(key, ast.Constant) and value not in self.graph.removal.parts
        }
        if name in kept and word_of(kept[name]) == name:
            return self.draft(record).literal(name)
        key = self.draft(record).literal(unused_name([name], list(map(str, kept))))
        self.added_entries.setdefault(record, {}).update({} if is_set_later else {key: name})
        return key

    def declare(self, scope: Scope, home: Home, spelled: str, is_stored: bool) -> str:
        """For an assignment in `scope`."""
        owner = home.outer if is_stored and home.outer else home.scope
        if spelled.isidentifier() and owner is not scope and (scope, spelled) not in self._declared:
            self._declared.add((scope, spelled))
            is_function = isinstance(owner.node, FUNCTIONS)
            if spelled not in scope.declared_outer:
                self.insert(first_statement(scope), f"{'nonlocal' if is_function else 'global'} {spelled}")
                self.explain(first_statement(scope), Code.EAGER_LOOP, "other functions read this variable")
            if is_function and (owner, spelled) not in self._declared:
                self._declared.add((owner, spelled))
                self.insert(first_statement(owner), f"{spelled} = None")
        return spelled

    def dataset(self, reading: Reading) -> str:
        stream = reading.stream
        if stream in self.inlined:
            return self.inlined[stream]
        if stream.variable and not reading.route.is_stored:
            return self._spelled(stream.home, ast.unparse(stream.variable), False, reading.route)
        return self._spelled(stream.home, self.dataset_name(stream), stream.is_stored, reading.route)

    def dataset_name(self, stream: Stream) -> str:
        if stream.variable:
            return word_of(stream.variable)
        stem = self._stem(stream)
        names = ["dataset", "batches" if stream.is_batched else "examples", "pipeline"]
        names.insert(
            0 if stem and self._siblings[stream.home.scope] > 1 else 2,
            f"{stem}_dataset" if stem else "dataset",
        )
        if any(one.queue for one in stream.datasets.values()):
            is_read = any(one.queue and one.queue.name.startswith("read") for one in stream.datasets.values())
            names.insert(0, "records" if is_read else "batches" if stream.is_batched else "examples")
        if self.draft(stream.node).keeps_graph:
            names = [name for name in names if name != "batches"]
        return self._name(
            stream.home,
            self._key(stream),
            [f"make_{one}" for one in names] if stream.is_built else names,
            stream.is_stored,
            not (stream.is_built or stream.is_read_elsewhere),
        )

    def _key(self, stream: Stream) -> Stream:
        """The branches of an `if` put their datasets into the variable that is read after it."""
        merged = (one for one in self.graph.streams if one.arrival is Arrival.MERGED and stream in one.before)
        return next(
            (one for one in merged if not one.mapped_by and one.is_stored == stream.is_stored), stream
        )

    def _stem(self, stream: Stream) -> str:
        statement = self.facts.statement(stream.node)
        target = (
            stream.node
            if isinstance(stream.node, ast.arg)
            else statement.targets[0]
            if isinstance(statement, ast.Assign)
            else None
        )
        targets = target.elts if isinstance(target, ast.Tuple) else [target]
        words = [
            word_of(one).strip("_").split("_")
            for one in targets
            if one is target or self.selection.is_gone_definition(one)
        ]
        shared = takewhile(lambda same: len(set(same)) == 1, zip(*words, strict=False))
        return "_".join(same[0] for same in shared if same[0] and same[0] not in _PLUMBING_WORDS)

    def cursor(self, reading: Reading, scope: Scope) -> str:
        """The iterator through which code in a scope reads a stream."""
        stream = reading.stream
        named = (
            re.fullmatch(r"(?:make_)?(\w+?)_?(?:data|dataset|ds|set)", self.dataset_name(stream))
            if stream.has_dataset
            else None
        )
        stem = (named[1] if named else self._stem(stream)) if self._siblings[stream.home.scope] > 1 else ""
        candidates = [*self._own_name(stream), f"{stem}_iterator" if stem and stem != "data" else "iterator"]
        if stream.cursor_scope:
            return self.names.variable(stream.cursor_scope, (stream, "cursor"), candidates)
        if stream.is_running or stream.shares_cursor:
            name = self._name(stream.home, (stream, "cursor"), candidates, stream.is_stored)
            if reading.route.record and stream.home.record and not stream.is_running:
                return f"{reading.route.record}[{self.entry(stream.home.record, name, is_set_later=True)}]"
            return self._spelled(stream.home, name, stream.is_stored, reading.route)
        return self.names.variable(scope, (reading, "cursor"), candidates, is_private=True)

    def _own_name(self, stream: Stream) -> list[str]:
        parent = stream.node if isinstance(stream.node, ast.arg) else self.facts.parent(stream.node)
        word = word_of(parent.targets[0] if isinstance(parent, ast.Assign) else parent)
        return [word] if "iter" in word else []

    def spec(self, take: Take, reading: Reading | None = None) -> str:
        reading = reading or take.reading
        assert reading
        stream = reading.stream
        if stream.is_running:
            return f"{self.cursor(reading, take.scope)}.element_spec"
        if not stream.has_dataset:
            assert stream.structure and stream.structure.dataset
            if stream.structure.builder:
                return f"{self.builder_name(stream.node, stream.structure)}.output_spec.element_spec"
            return f"{self.code(stream.structure.dataset)}.element_spec"
        return f"{self.dataset(reading)}{'.output_spec' if stream.is_built else ''}.element_spec"

    def builder_name(self, call: ast.AST, pipeline: Pipeline) -> str:
        """For the function that builds the dataset which a call was given."""
        word = word_of(pipeline.dataset) or "dataset"
        return self.names.variable(self.facts.scope(call), call, [f"make_{word}", f"build_{word}"])

    def builtin(self, name: str, scope: Scope) -> bool:
        """Whether a builtin is still within reach once the graph code is gone."""
        owner = scope.owner(name)
        return owner is None or name not in self.names.bound(owner)

    def function_names(self, use: Use) -> list[str]:
        """After what a function makes, or else after the function that it stands in."""
        words = [word for word in map(_word_for, use.results) if word]
        called = (
            word_of(node.func)
            for op in use.steps
            if isinstance(op, Op)
            for node in ast.walk(op.node)
            if isinstance(node, ast.Call)
        )
        names = (
            ["parse"]
            if len(words) > 1 and any(name.startswith(("parse_", "decode_")) for name in called)
            else []
        )
        stem = (
            "_and_".join(words)
            if len(words) == 2 and len("".join(words)) <= _LONGEST_PAIR
            else words[0]
            if words
            else name_of(use.scope).strip("_").removesuffix("_op")
        )
        return [*names, f"compute_{stem}" if stem else "compute"]

    def function_name(self, function: Function) -> str:
        sent = next(iter(function.sent_by.senders.values())) if function.sent_by else function.use
        candidates = self.function_names(function.use if any(map(_word_for, function.use.results)) else sent)
        return self._name(function.home, function, candidates, function.is_stored)

    def function(self, function: Function, route: Route | None) -> str:
        return self._spelled(
            function.home, self.function_name(function), function.is_stored, route or Route()
        )


def first_statement(scope: Scope) -> ast.stmt:
    """After the docstring, if anything follows that."""
    first, *others = body_of(scope)
    has_docstring = isinstance(first, ast.Expr) and isinstance(first.value, ast.Constant)
    return others[0] if has_docstring and others else first


def _word_for(result: ast.expr | Wire) -> str:
    return (result.name if isinstance(result, Wire) else word_of(result)).strip("_")
