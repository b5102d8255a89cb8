"""How the new code spells a stream's dataset, its iterator, or a new function.

Each has one name, given when it is first asked for. Code elsewhere reaches that name by a route:
`self.dataset`, `inputs.dataset`, `record["dataset"]`, or a name that it now imports.
"""

import ast
from collections import Counter
from collections.abc import Hashable, Mapping

from migrate_tfdata.analysis.modules import Module
from migrate_tfdata.analysis.scopes import FUNCTIONS, Scope
from migrate_tfdata.edits.draft import Draft
from migrate_tfdata.edits.vocabulary import unused_name
from migrate_tfdata.emit.nodes import candidates
from migrate_tfdata.emit.nodes.editor import Editor, first_statement
from migrate_tfdata.emit.nodes.names import Names
from migrate_tfdata.findings import Code
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.flow.facts import word_of
from migrate_tfdata.flow.graph import Arrival, Function, Home, Pipeline, Reading, Route, Stream, Take


class Printer(Editor):
    def __init__(self, rewrite: Builder, drafts: Mapping[Module, Draft]) -> None:
        super().__init__(rewrite.facts, drafts)
        self.selection = rewrite.selection
        self.graph = rewrite.graph
        self.names = Names(self.selection, self.graph, drafts)
        self.inlined: dict[Stream, str] = {}
        """The datasets that are written where they are used, and get no variable."""
        self.commented: set[ast.AST] = set()
        """The statements whose comments have moved along with their code."""
        self.added_imports: dict[ast.ImportFrom, dict[str, None]] = {}
        self.added_entries: dict[ast.Dict, dict[str, str]] = {}
        self._declared: set[tuple[Scope, str]] = set()
        self._stream_counts = Counter(stream.home.scope for stream in self.graph.streams)
        for stream in self.graph.streams:
            if stream.variable and stream.is_read_elsewhere:
                self.names.reserve_for_importers(stream.home.scope, word_of(stream.variable))

    # Datasets.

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
        stem = candidates.stream_stem(self.selection, stream)
        keeps_graph = self.draft(stream.node).keeps_graph
        names = candidates.for_dataset(stream, stem, self._has_siblings(stream), keeps_graph)
        is_private = not (stream.is_built or stream.is_read_elsewhere)
        return self._name(stream.home, self._merged_into(stream), names, stream.is_stored, is_private)

    def _has_siblings(self, stream: Stream) -> bool:
        return self._stream_counts[stream.home.scope] > 1

    def _merged_into(self, stream: Stream) -> Stream:
        """The branches of an `if` put their datasets into the variable that is read after it."""
        for merged in self.graph.streams:
            follows = merged.arrival is Arrival.MERGED and stream in merged.before
            if follows and not merged.mapped_by and merged.is_stored == stream.is_stored:
                return merged
        return stream

    def builder_name(self, call: ast.AST, pipeline: Pipeline) -> str:
        """The name of the function that builds the dataset which a call was given."""
        word = word_of(pipeline.dataset) or "dataset"
        return self.names.variable(self.facts.scope(call), call, [f"make_{word}", f"build_{word}"])

    # Iterators.

    def cursor(self, reading: Reading, scope: Scope) -> str:
        """The iterator through which code in a scope reads a stream."""
        stream, route = reading.stream, reading.route
        names = self._cursor_names(stream)
        if stream.cursor_scope:
            return self.names.variable(stream.cursor_scope, (stream, "cursor"), names)
        if not (stream.is_running or stream.shares_cursor):
            return self.names.variable(scope, (reading, "cursor"), names, is_private=True)
        name = self._name(stream.home, (stream, "cursor"), names, stream.is_stored)
        if route.record and stream.home.record and not stream.is_running:
            return f"{route.record}[{self.entry(stream.home.record, name, is_set_later=True)}]"
        return self._spelled(stream.home, name, stream.is_stored, route)

    def _cursor_names(self, stream: Stream) -> list[str]:
        holder = stream.node if isinstance(stream.node, ast.arg) else self.facts.parent(stream.node)
        own_name = word_of(holder.targets[0] if isinstance(holder, ast.Assign) else holder)
        dataset = self.dataset_name(stream) if stream.has_dataset else ""
        stem = candidates.dataset_stem(dataset) or candidates.stream_stem(self.selection, stream)
        return candidates.for_iterator(own_name, stem if self._has_siblings(stream) else "", dataset)

    def dataset_or_cursor(self, reading: Reading, scope: Scope) -> str:
        """Whichever of the two a scope holds of a stream."""
        return self.cursor(reading, scope) if reading.stream.is_running else self.dataset(reading)

    def element_spec(self, take: Take) -> str:
        assert take.reading
        stream = take.reading.stream
        if stream.is_running:
            owner = self.cursor(take.reading, take.scope)
        elif stream.has_dataset:
            owner = self.dataset(take.reading) + (".output_spec" if stream.is_built else "")
        elif stream.structure and stream.structure.builder:
            owner = f"{self.builder_name(stream.node, stream.structure)}.output_spec"
        else:
            assert stream.structure and stream.structure.dataset
            owner = self.code(stream.structure.dataset)
        return f"{owner}.element_spec"

    # Functions.

    def function(self, function: Function, route: Route | None = None) -> str:
        name = self.function_name(function)
        return self._spelled(function.home, name, function.is_stored, route or Route())

    def function_name(self, function: Function) -> str:
        use = function.use
        if function.sent_by and not candidates.result_words(use):
            use = next(iter(function.sent_by.senders.values()))
        return self._name(function.home, function, candidates.for_function(use), function.is_stored)

    # Where new variables live.

    def _name(
        self, home: Home, key: Hashable, names: list[str], is_stored: bool, is_private: bool = False
    ) -> str:
        if is_stored and home.holder:
            return self.names.attribute(key, names)
        return self.names.variable(_owner(home, is_stored), key, names, is_private and not is_stored)

    def _spelled(self, home: Home, name: str, is_stored: bool, route: Route) -> str:
        if is_stored and home.holder and not route.is_stored:
            return f"{home.holder}.{name}"
        if route.record and home.record:
            return f"{route.record}[{self.entry(home.record, name)}]"
        for statement in route.imports:
            self.added_imports.setdefault(statement, {})[name] = None
            is_passed_on = route.prefix or statement is not route.imports[0]
            if is_passed_on:
                self.draft(statement).exports.add(name)
        if route.prefix or route.imports:
            self.drafts[self.facts.module_of_scope(home.scope)].exports.add(name)
        return route.prefix + name

    def entry(self, record: ast.Dict, name: str, is_set_later: bool = False) -> str:
        """The key under which a variable travels in a dict."""
        kept = {
            str(key.value): value
            for key, value in zip(record.keys, record.values, strict=True)
            if isinstance(key, ast.Constant) and value not in self.graph.removal.parts
        }
        if word_of(kept.get(name)) == name:
            return self.draft(record).literal(name)
        key = self.draft(record).literal(unused_name([name], kept))
        added = self.added_entries.setdefault(record, {})
        if not is_set_later:
            added[key] = name
        return key

    def declare(self, scope: Scope, home: Home, spelled: str, is_stored: bool) -> str:
        """Add the `global` or `nonlocal` that an assignment in `scope` needs. Returns the target."""
        owner = _owner(home, is_stored)
        if not spelled.isidentifier() or owner is scope or (scope, spelled) in self._declared:
            return spelled
        self._declared.add((scope, spelled))
        is_function = isinstance(owner.node, FUNCTIONS)
        if spelled not in scope.declared_outer:
            self.insert(first_statement(scope), f"{'nonlocal' if is_function else 'global'} {spelled}")
            self.explain(first_statement(scope), Code.EAGER_LOOP, "other functions read this variable")
        if is_function and (owner, spelled) not in self._declared:
            self._declared.add((owner, spelled))
            self.insert(first_statement(owner), f"{spelled} = None")
        return spelled

    def builtin(self, name: str, at: ast.AST) -> str:
        """Its plain name, unless a variable of that name hides it once the graph code is gone."""
        is_hidden = self.names.is_bound_around(self.facts.scope(at), name)
        return self.draft(at).builtin(name) if is_hidden else name


def _owner(home: Home, is_stored: bool) -> Scope:
    return home.outer if is_stored and home.outer else home.scope
