"""What the parts that build a graph share, and the streams and uses that they make together."""

import ast
from collections.abc import Sequence

from migrate_tfdata.analysis.scopes import FUNCTIONS
from migrate_tfdata.analysis.tensorflow.datasets import BATCHES
from migrate_tfdata.analysis.tensorflow.iterators import dataset_argument, structure_owner
from migrate_tfdata.analysis.trace import Frame
from migrate_tfdata.analysis.values import Dequeue, Initializer, join, risks_of
from migrate_tfdata.flow import forms, queues
from migrate_tfdata.flow.boundaries.receiving import Receiver
from migrate_tfdata.flow.boundaries.table import Boundaries
from migrate_tfdata.flow.facts import own_nodes
from migrate_tfdata.flow.graph import Arrival, Form, Function, Graph, Pack, Pipeline, Stream, Use
from migrate_tfdata.flow.ops import OpFinder
from migrate_tfdata.flow.queue_pipelines import queue_pipeline
from migrate_tfdata.flow.reading import Readers
from migrate_tfdata.flow.routes import Routes
from migrate_tfdata.flow.selection import Origin, Selection, is_from_handle
from migrate_tfdata.flow.slices import Slice
from migrate_tfdata.flow.slicing import slice_of
from migrate_tfdata.flow.steps import Steps
from migrate_tfdata.flow.streams import PASS_DATASETS, Holding, Streams
from migrate_tfdata.flow.units import Units

_MAY_BATCH = (*BATCHES, "map_and_batch", "unknown")


class Builder:
    """Makes each node once, when something first needs it.

    A slice needs the boundaries that its values cross, and a boundary needs the slices of what is sent across
    it. So the parts reach each other through this object.
    """

    def __init__(self, selection: Selection, readers: Readers) -> None:
        self.selection, self.facts, self.readers = selection, selection.facts, readers
        self.graph = Graph()
        self.routes = Routes(selection)
        self.ops = OpFinder(selection)
        self.units = Units(self.ops)
        self.steps = Steps(self.units)
        self.streams = Streams(self)
        self.boundaries = Boundaries(self)
        self.receiver = Receiver(self)
        self._holdings: dict[Origin, Holding] = {}
        self._streams: dict[ast.AST, Stream] = {}

    # Uses.

    def use(self, slices: Sequence[Slice], reads: bool = True) -> Use:
        """The one use that all the calls of a function show. With `reads`, it gets at its streams itself."""
        if reads:
            for piece in slices:
                self._add_readings(piece)
        first, *others = (piece.use for piece in slices)
        first.is_whole = forms.are_whole_elements(self.ops, slices)
        for other in others:
            if (other.steps, other.inputs, other.readings) != (first.steps, first.inputs, first.readings):
                reason = "this needs other tensors for each caller of its function"
                raise self.facts.refusal(first.node, reason, "pass the function its dataset")
            for scope, route in first.routes.items():
                if other.routes[scope] != route:
                    first.routes[scope] = None
        return first

    def _add_readings(self, piece: Slice) -> None:
        for take, taken in piece.taken.items():
            assert taken.holding
            taken.holding = self.streams.nearest(piece.frame, taken.holding, piece.node)
            piece.use.readings[take] = self.streams.reading(piece.frame, taken.holding, piece.node)

    def look(self, frames: Sequence[Frame], node: ast.expr) -> Use:
        """The use of a tensor that plain code only looks at."""
        use = self.use([slice_of(self, frame, node, [node]) for frame in frames], reads=False)
        self.graph.looks.append(use)
        return use

    def pack(
        self, frames: Sequence[Frame], node: ast.AST, results: list[ast.expr], unwraps: bool = False
    ) -> Pack:
        slices = [slice_of(self, frame, node, results) for frame in frames]
        for piece in slices:
            if not (forms.sole_dataset(piece) and self.facts.is_unconditional(node)):
                reason = "these tensors are not made from the elements of one queue or dataset alone"
                raise self.facts.refusal(node, reason, "read the data with tf.data, and combine it there")
            # A mapped function makes its Python choices once, and leaves out a draw that nothing reads.
            piece.use.risks |= {risk for risk in risks_of(piece.value) if risk.is_only_a_draw}
            piece.check_is_exact()
        use = self.use(slices)
        form = Form.SAME if use.is_whole and not unwraps else Form.MAPPED
        pack = self.graph.packs[results[0]] = Pack(use, form, unwraps)
        return pack

    # Streams.

    def add_streams(self) -> None:
        selection, graph = self.selection, self.graph
        origins = {*selection.origins, *selection.fed_to_graph}
        for origin in sorted(origins, key=lambda one: one.site.time):
            if is_from_handle(origin) and origin in selection.origins:
                continue  # Its takes read the stream whose handle is fed.
            stream = self.made(origin).stream
            if origin in selection.fed_to_graph and stream not in graph.fed_to_graph:
                graph.fed_to_graph.append(stream)
        for frame in selection.active_frames:
            for call, initializer in frame.made(Initializer):
                if initializer.site and initializer.iterator in origins and call not in graph.replacements:
                    graph.replacements[call] = self._pipeline(call, dataset_argument(frame, call))
        # A producer becomes a dataset where it stands, and travels as its queue did.
        for queue in queues.producers_of(selection):
            graph.replacements.setdefault(queue.site.node, Pipeline(queue=queue))

    def made(self, origin: Origin) -> Holding:
        """The stream in the function that makes an iterator or takes from a queue."""
        if origin not in self._holdings:
            frame, node = origin.site[:2]
            is_new = node not in self._streams
            stream = self._streams.setdefault(node, Stream(self.routes.home(frame.scope), Arrival.MADE, node))
            self._holdings[origin] = Holding(frame, stream, [origin])
            self._add_element(stream, origin)
            if is_new:
                self.graph.streams.append(stream)
                self._add_datasets(stream, origin)
        return self._holdings[origin]

    def _add_element(self, stream: Stream, origin: Origin) -> None:
        """Each call of the function may give the stream elements of another kind."""
        if isinstance(origin, Dequeue):
            stream.element = join(stream.element, queues.element_of(self.facts, origin))
            stream.is_batched = queues.is_batched(origin)
            return
        stream.element = join(stream.element, origin.element)
        stages = (stage for last in origin.datasets for stage in last.upstream())
        stream.is_batched |= any(stage.op in _MAY_BATCH for stage in stages)
        if origin.kind.is_structure_only and not stream.structure and (owner := structure_owner(origin)):
            stream.structure = Pipeline(owner)

    def _add_datasets(self, stream: Stream, origin: Origin) -> None:
        frame = origin.site.frame
        for call in frame.calls_that_made(origin):
            if not self.facts.is_unconditional(call):
                reason = "this iterator is made inside an expression that may run any number of times"
                raise self.facts.refusal(call, reason, "make it in a statement of its own")
            if isinstance(origin, Dequeue):
                stream.datasets[call] = queue_pipeline(self, origin)
            elif not origin.kind.is_structure_only:
                stream.datasets[call] = self._pipeline(call, dataset_argument(frame, call))
            elif origin in self.selection.fed_to_graph:
                self.add_structure(stream)
        stream.is_built = any(pipeline.builder for pipeline in stream.datasets.values())
        if len({pipeline.feeds for pipeline in stream.datasets.values()}) > 1:
            reason = "the datasets that this iterator may get need different placeholders"
            remedy = "choose the dataset first, and then make one iterator"
            raise self.facts.refusal(stream.node, reason, remedy)

    def add_structure(self, stream: Stream) -> None:
        """Where the dataset that gave `from_structure` its shapes is fed, a function builds that."""
        owner = stream.structure.dataset if stream.structure else None
        if owner is None or stream.node in self.graph.structures:
            return
        if self.selection.is_lazy(self.facts.value(owner)):
            stream.structure = self.graph.structures[stream.node] = self._pipeline(stream.node, owner)

    def _pipeline(self, call: ast.AST, dataset: ast.expr) -> Pipeline:
        if not self.selection.is_lazy(self.facts.value(dataset)):
            return Pipeline(dataset)
        if not self.facts.is_unconditional(call):
            reason = "this dataset is fed, and is used inside an expression that may run any number of times"
            raise self.facts.refusal(call, reason, "give that call a statement of its own")
        slices = [slice_of(self, frame, call, [dataset]) for frame in self.facts.frames_reaching(call)]
        if any(piece.taken for piece in slices):
            reason = "this dataset is made from another iterator's element"
            raise self.facts.refusal(call, reason, "combine the two with `flat_map`")
        use = self.use(slices)
        parameters = [feed.outputs[0] for feed in use.feeds]
        return Pipeline(dataset, Function(self.routes.home(use.scope), call, parameters, use))

    # Boundaries.

    def add_boundaries(self) -> None:
        """Those that only sessions and other plumbing cross have not been needed so far."""
        for scope in self.selection.active:
            node = scope.node
            if isinstance(node, FUNCTIONS):
                self.boundaries.of_parameters(scope)
                self.boundaries.of_result(scope)
            elif isinstance(node, ast.ClassDef) and self._builds_graph(node):
                raise self.facts.refusal(node, "this class body builds part of a graph", PASS_DATASETS)

    def _builds_graph(self, cls: ast.ClassDef) -> bool:
        return any(map(self.selection.is_gone_definition, own_nodes(cls.body)))
