"""Build the flow graph of a selection."""

import ast
from collections.abc import Sequence

from migrate_tfdata.analysis.scopes import FUNCTIONS
from migrate_tfdata.analysis.tensorflow.datasets import BATCHES
from migrate_tfdata.analysis.tensorflow.iterators import dataset_argument, structure_owner
from migrate_tfdata.analysis.trace import Definition, Frame, Site
from migrate_tfdata.analysis.values import (
    Container,
    DataIterator,
    Dequeue,
    Handle,
    Initializer,
    Instance,
    IteratorKind,
    Placeholder,
    Pull,
    Risk,
    Value,
    atoms,
    join,
    risks_of,
)
from migrate_tfdata.flow import forms, queues
from migrate_tfdata.flow.boundaries import Boundaries
from migrate_tfdata.flow.facts import own_nodes, word_of
from migrate_tfdata.flow.feeds import placeholder_name
from migrate_tfdata.flow.graph import (
    Arrival,
    Copy,
    Feed,
    Form,
    Function,
    Graph,
    Op,
    Pack,
    Pipeline,
    Step,
    Stream,
    Take,
    Use,
    Wire,
)
from migrate_tfdata.flow.ops import OpFinder, always_binds
from migrate_tfdata.flow.reading import Readers
from migrate_tfdata.flow.routes import Routes
from migrate_tfdata.flow.selection import Origin, Selection
from migrate_tfdata.flow.slices import Slice
from migrate_tfdata.flow.streams import PASS_DATASETS, Holding, Streams


class Builder:
    """Makes each node once, when something first needs it."""

    def __init__(self, selection: Selection, readers: Readers) -> None:
        self.selection, self.facts, self.readers = selection, selection.facts, readers
        self.graph = Graph()
        self.frames = [frame for frames in selection.active.values() for frame in frames]
        self.routes, self.ops = Routes(selection), OpFinder(selection)
        self.streams, self.boundaries = Streams(self), Boundaries(self)
        self.lent: list[tuple[Frame, Frame, Holding]] = []
        """Where a running iterator crosses: the near side, the call, and the stream."""
        self._wires: dict[object, Wire] = {}
        self._takes: dict[ast.AST, Take] = {}
        self._merged: dict[frozenset[Take], list[Step]] = {}
        self._feeds: dict[object, Feed] = {}
        self._ops: dict[tuple[ast.AST, ast.AST | None], Op] = {}
        self._made: dict[ast.AST, Stream] = {}
        self._taken: dict[tuple[Frame, ast.AST], Pull | Dequeue] = {}
        for frame in self.frames:
            for call, pull in frame.made(Pull):
                if pull.iterator in selection.origins:
                    self._taken[frame, call] = pull
            for _, dequeue in frame.made(Dequeue):
                if dequeue in selection.origins:
                    self._taken[frame, queues.taking_node(self.facts, dequeue)] = dequeue
        self.ops.roots.update(node for _, node in self._taken)

    # Steps.

    def wire(self, found: Definition) -> Wire:
        variable = found.variable
        assert variable
        base = variable.owner.cls.lineage()[-1] if isinstance(variable.owner, Instance) else None
        owner = variable.scope or (base.frame.scope if base and base.frame else base)
        return self._wires.setdefault((owner, variable.name), Wire(variable.name, variable.scope))

    def source_taken_at(self, frame: Frame, node: ast.AST) -> Pull | Dequeue | None:
        return self._taken.get((frame, node))

    def element_of(self, source: Pull | Dequeue) -> Value:
        return source.element if isinstance(source, Pull) else queues.element_of(self.facts, source)

    def take(self, node: ast.AST, source: Pull | Dequeue) -> Take:
        take = self._takes.setdefault(node, Take(node, self.facts.scope(node), [Wire("")]))
        take.element = join(take.element, self.element_of(source))
        take.is_list |= isinstance(source, Dequeue) and queues.is_wanted_as_list(self.facts, source)
        return take

    def merged(self, takes: list[Take], nearest: Take) -> list[Step]:
        """One take in the place of several, and then a copy of its element for each of those."""
        if frozenset(takes) not in self._merged:
            take = Take(nearest.node, nearest.scope, [Wire("")], nearest.element, reading=nearest.reading)
            self._merged[frozenset(takes)] = [take, *(Copy(one, take.outputs[0]) for one in takes)]
        return self._merged[frozenset(takes)]

    def feed(self, placeholder: Placeholder) -> Feed:
        node = placeholder.site.node
        if node not in self._feeds:
            self._feeds[node] = Feed(node, [Wire(placeholder_name(placeholder))], placeholder)
        return self._feeds[node]

    def graph_feed(self, node: ast.AST) -> Feed:
        """For a tensor that stays in the graph."""
        key = (self.facts.scope(node), ast.unparse(node))
        return self._feeds.setdefault(key, Feed(node, [Wire(word_of(node).lstrip("_") or "value")], None))

    def op(self, frame: Frame, unit: ast.AST, target: ast.expr | None) -> Op:
        if (unit, target) not in self._ops:
            node, value_target = queues.without_key(self.facts, unit) if target is None else (unit, target)
            op = self._ops[unit, target] = Op(node, frame.scope, value_target, omitted=self.ops.staying(unit))
            op.is_wiring, op.risks = self.ops.is_wiring(node), self._risks_in(node)
            moving = [part for part in own_nodes([value_target or node]) if not self._stays(op, part)]
            for found in (frame.definitions[part] for part in reversed(moving) if part in frame.definitions):
                is_inline = (
                    found.variable
                    and found.variable.scope
                    and found.variable.scope.block is not found.variable.scope
                )
                is_plain = not self.selection.is_lazy(found.value) and not self.ops.is_op(
                    self.facts.statement(found.site.node)
                )
                if found.variable and not is_inline and not is_plain:
                    op.targets[found.site.node] = self.wire(found)
            if isinstance(node, ast.If):
                op.optional = [
                    wire
                    for wire in op.outputs
                    if not always_binds([node], {one for one in op.targets if op.targets[one] is wire})
                ]
            changes = (part for part in moving if self._changes_its_owner(frame, part))
            reads = (read for change in changes for read in ast.walk(change) if self._is_changed(frame, read))
            bindings = (next(one for one in frame.reaching[read] if one.variable) for read in reads)
            op.changed = list(dict.fromkeys(map(self.wire, bindings)))
        return self._ops[unit, target]

    def entry(self, frame: Frame, record: ast.Dict, key: object) -> Op:
        """An entry of a dict is like an assignment to its key."""
        name, value = next(
            pair
            for pair in zip(record.keys, record.values, strict=True)
            if isinstance(pair[0], ast.Constant) and pair[0].value == key
        )
        assert name
        op = Op(
            value,
            frame.scope,
            name,
            targets={name: Wire(str(key) if str(key).isidentifier() else "")},
            is_wiring=self.ops.is_wiring(value),
            risks=self._risks_in(value),
        )
        return self._ops.setdefault((value, name), op)

    def _risks_in(self, code: ast.AST) -> frozenset[Risk]:
        """What an active function computes crosses as a map or as a function, and is no part of this."""
        nodes = set(ast.walk(code))
        callees = [
            one
            for node in nodes
            for one in self.facts.callees(node)
            if one.scope not in self.selection.active
        ]
        nodes.update(node for callee in callees for inner in callee.below() for node in inner.ops)
        return frozenset(
            risk for node in nodes for risk in risks_of(self.facts.value(node)) if risk.node is node
        )

    def _stays(self, op: Op, node: ast.AST) -> bool:
        return any(self.facts.is_inside(node, one) for one in op.omitted if hasattr(node, "lineno"))

    def _changes_its_owner(self, frame: Frame, node: ast.AST) -> bool:
        found = frame.definitions.get(node)
        is_helper = isinstance(node, ast.Call) and isinstance(self.facts.parent(node), ast.Expr)
        return is_helper or (found is not None and not found.variable)

    def _is_changed(self, frame: Frame, read: ast.AST) -> bool:
        """Whether this reads a container or a tensor that the statement round it may change in place."""
        found = [
            one for one in frame.reaching.get(read, ()) if one.variable and self.selection.is_lazy(one.value)
        ]
        is_owner = isinstance(self.facts.parent(read), (ast.Attribute, ast.Subscript)) if found else False
        return bool(found) and (is_owner or bool(atoms(frame.values.get(read, ()), Container)))

    def is_op_statement(self, unit: ast.AST) -> bool:
        assert isinstance(unit, ast.stmt)
        return self.ops.is_op(unit) or self.ops.moves_whole(unit)

    def end_time(self, frame: Frame, unit: ast.AST, target: ast.expr | None) -> int:
        parts = ast.walk(target or unit)
        times = [frame.definitions[part].site.time for part in parts if part in frame.definitions]
        return max(times, default=self.facts.site(frame, unit).time + 1)

    def is_read(self, definition: ast.AST) -> bool:
        return bool(self.facts.readers.get(definition))

    def is_made_in_finished_loop(self, made: Site, frame: Frame, node: ast.AST) -> bool:
        """Whether a loop made several, and `node` comes after it."""
        running = self.facts.site(frame, node).loops
        around = set(self.facts.ancestors(node)) if node is not frame.scope.node else set()
        loops = (loop for loop in made.loops if not isinstance(loop[1], FUNCTIONS) and loop[1] not in around)
        return any(loop not in running and loop[1] not in self.facts.thread_lists for loop in loops)

    def starts_selected_iterator(self, node: ast.AST) -> bool:
        selection, value = self.selection, self.facts.value(node)
        return bool(value) and all(
            isinstance(atom, (Initializer, Handle)) and selection.is_plumbing_atom(atom.iterator)
            for atom in value
        )

    def iterators_in(self, value: Value) -> list[DataIterator]:
        return [*atoms(value, DataIterator), *(handle.iterator for handle in atoms(value, Handle))]

    # Uses.

    def use(self, slices: Sequence[Slice], reads: bool = True) -> Use:
        """The one use that all the calls of a function show. With `reads`, it gets at its streams itself."""
        for piece in slices if reads else ():
            for take, holding in piece.holdings.items():
                assert isinstance(holding, Holding)
                piece.holdings[take] = holding = self.streams.nearest(piece.frame, holding, piece.node)
                piece.use.readings[take] = self.streams.reading(piece.frame, holding, piece.node)
        first, *others = (piece.use for piece in slices)
        first.is_whole = all(map(forms.is_whole_element, slices))
        for other in others:
            if (other.steps, other.inputs, other.readings) != (first.steps, first.inputs, first.readings):
                reason = "this needs other tensors for each caller of its function"
                raise self.facts.refusal(first.node, reason, "pass the function its dataset")
            first.routes = {
                scope: route if other.routes[scope] == route else None
                for scope, route in first.routes.items()
            }
        return first

    def pack(
        self, frames: Sequence[Frame], node: ast.AST, results: list[ast.expr], unwraps: bool = False
    ) -> Pack:
        slices = [Slice(self, frame, node, results) for frame in frames]
        for piece in slices:
            holdings = list(piece.holdings.values())
            is_one = (
                len(holdings) == 1 and isinstance(holdings[0], Holding) and holdings[0].stream.has_dataset
            )
            if not is_one or piece.use.feeds or not self.facts.is_unconditional(node):
                reason = "these tensors are not made from the elements of one queue or dataset alone"
                raise self.facts.refusal(node, reason, "read the data with tf.data, and combine it there")
            piece.check_roots()
        is_same = not unwraps and all(map(forms.is_whole_element, slices))
        self.graph.packs[results[0]] = Pack(self.use(slices), Form.SAME if is_same else Form.MAPPED, unwraps)
        return self.graph.packs[results[0]]

    # Streams.

    def made(self, origin: Origin) -> Holding:
        """The stream in the function that makes an iterator or takes from a queue."""
        if origin not in self.streams.made:
            frame, node = origin.site[:2]
            is_new = node not in self._made
            stream = self._made.setdefault(node, Stream(self.routes.home(frame.scope), Arrival.MADE, node))
            self.streams.made[origin] = self.streams.holdings[frame, stream] = Holding(
                frame, stream, [origin]
            )
            if isinstance(origin, Dequeue):
                stream.element = join(stream.element, queues.element_of(self.facts, origin))
                stream.is_batched = queues.is_batched(origin)
            else:
                stream.element = join(stream.element, origin.element)
                owner = structure_owner(origin) if origin.kind.is_structure_only else None
                stream.structure = stream.structure or (Pipeline(owner) if owner else None)
                stages = (stage for last in origin.datasets for stage in last.upstream())
                stream.is_batched |= any(one.op in (*BATCHES, "map_and_batch", "unknown") for one in stages)
            if is_new:
                self.graph.streams.append(stream)
                self._add_datasets(stream, origin)
        return self.streams.made[origin]

    def _add_datasets(self, stream: Stream, origin: Origin) -> None:
        frame = origin.site.frame
        calls = [call for call, made in frame.made(type(origin)) if made is origin]
        for call in calls:
            if not self.facts.is_unconditional(call):
                reason = "this iterator is made inside an expression that may run any number of times"
                raise self.facts.refusal(call, reason, "make it in a statement of its own")
            if isinstance(origin, Dequeue):
                stream.datasets[call] = queues.pipeline(self, origin)
            elif not origin.kind.is_structure_only:
                stream.datasets[call] = self._pipeline(call, dataset_argument(frame, call))
            elif origin in self.selection.fed_to_graph:
                self.add_structure(stream)
        builders = [pipeline.builder for pipeline in stream.datasets.values()]
        stream.is_built = any(builders)
        if len({tuple(one.use.feeds) if one else None for one in builders}) > 1:
            reason = "the datasets that this iterator may get need different placeholders"
            raise self.facts.refusal(
                stream.node, reason, "choose the dataset first, and then make one iterator"
            )

    def add_structure(self, stream: Stream) -> None:
        """Where the dataset that gave `from_structure` its shapes is fed, a function builds that."""
        owner = stream.structure.dataset if stream.structure else None
        if (
            owner
            and self.selection.is_lazy(self.facts.value(owner))
            and stream.node not in self.graph.structures
        ):
            assert isinstance(stream.node, ast.Call)
            stream.structure = self.graph.structures[stream.node] = self._pipeline(stream.node, owner)

    def _pipeline(self, call: ast.Call, dataset: ast.expr) -> Pipeline:
        if not self.selection.is_lazy(self.facts.value(dataset)):
            return Pipeline(dataset)
        if not self.facts.is_unconditional(call):
            reason = "this dataset is fed, and is used inside an expression that may run any number of times"
            raise self.facts.refusal(call, reason, "give that call a statement of its own")
        slices = [
            Slice(self, one, call, [dataset]) for one in self.facts.frames_of(call) if call in one.values
        ]
        if any(piece.holdings for piece in slices):
            reason = "this dataset is made from another iterator's element"
            raise self.facts.refusal(call, reason, "combine the two with `flat_map`")
        use = self.use(slices)
        parameters = [feed.outputs[0] for feed in use.feeds]
        return Pipeline(dataset, Function(self.routes.home(use.scope), call, parameters, use))

    def add_streams(self) -> None:
        selection = self.selection
        for origin in sorted((*selection.origins, *selection.fed_to_graph), key=lambda one: one.site.time):
            if (
                isinstance(origin, Dequeue)
                or origin.kind is not IteratorKind.FROM_HANDLE
                or origin not in selection.origins
            ):
                stream = self.made(origin).stream
                if origin in selection.fed_to_graph and stream not in self.graph.fed_to_graph:
                    self.graph.fed_to_graph.append(stream)
        for frame in self.frames:
            for call, made in frame.made(Initializer):
                is_ours = made.iterator in selection.origins or made.iterator in selection.fed_to_graph
                if made.site and is_ours and call not in self.graph.replacements:
                    self.graph.replacements[call] = self._pipeline(call, dataset_argument(frame, call))
        queues.add_producers(self)

    def add_boundaries(self) -> None:
        """Those that only sessions and other plumbing cross have not been needed so far."""
        for scope in self.selection.active:
            if isinstance(scope.node, FUNCTIONS):
                self.boundaries.of_parameters(scope)
                self.boundaries.of_result(scope)
            elif isinstance(scope.node, ast.ClassDef) and any(
                map(self.selection.is_gone_definition, own_nodes(scope.node.body))
            ):
                raise self.facts.refusal(scope.node, "this class body builds part of a graph", PASS_DATASETS)
