"""Keras models that were given an iterator's tensors. Each gets the dataset of those tensors instead."""

import ast
from collections.abc import Iterator

from migrate_tfdata.analysis.trace import Site
from migrate_tfdata.analysis.values import DataIterator, join, only
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.flow.facts import items_of, word_of
from migrate_tfdata.flow.graph import Form, KerasCall, Pack, Take, Use, Wire
from migrate_tfdata.flow.selection import Origin, origins_in

_PASS_THE_DATASET = "give the model the dataset itself"


def add_keras_calls(builder: Builder) -> None:
    claimed: dict[Origin, ast.AST] = {}
    for site in builder.facts.trace.model_calls:
        if site.frame.module in builder.selection.modules:
            _Call(builder, site, claimed).add()


class _Call:
    """A `fit`, an `evaluate` or a `predict`, in one chain of calls."""

    def __init__(self, builder: Builder, site: Site, claimed: dict[Origin, ast.AST]) -> None:
        self.builder, self.facts, self.site = builder, builder.facts, site
        self.claimed = claimed
        """The one place at which a model reads each iterator."""

    def add(self) -> None:
        call = self.site.node
        assert isinstance(call, ast.Call)
        found = KerasCall(call)
        given = _arguments(call, ("x",) if word_of(call.func) == "predict" else ("x", "y"))
        self._add_validation_data(found, given)
        data = [given[name] for name in ("x", "y", "sample_weight") if name in given]
        if not data:
            self._add_wired_tensors(found)
        elif self._is_data(data[0]):
            if len(call.args) > len(data):
                reason = "the arguments after its data are given by position"
                raise self.facts.refusal(call, reason, "name them")
            found.arguments[data[0]] = self._pack(call, data)
            found.dropped += data[1:]
        is_new = all(other.node is not call for other in self.builder.graph.keras_calls)
        if is_new and (found.arguments or found.wired):
            self.builder.graph.keras_calls.append(found)

    def _add_validation_data(self, found: KerasCall, given: dict[str, ast.expr]) -> None:
        validation, epochs = given.get("validation_data"), given.get("epochs")
        if validation is None or not self._is_data(validation):
            return
        if epochs and not _is_constant(epochs, 1):
            reason = "its validation tensors go on from epoch to epoch, where a dataset starts again"
            raise self.facts.refusal(validation, reason, _PASS_THE_DATASET)
        found.arguments[validation] = self._pack(validation, items_of(validation))

    def _is_data(self, node: ast.AST) -> bool:
        return not self.builder.selection.origins.isdisjoint(origins_in(self.facts.value(node)))

    def _pack(self, place: ast.AST, nodes: list[ast.expr]) -> Pack:
        builder, frame = self.builder, self.site.frame
        for origin in origins_in(join(*(frame.values[node] for node in nodes))):
            self._claim(origin, place)
        if not only(frame.values[nodes[0]], DataIterator):
            return builder.pack(self.facts.frames_of(self.site.node), self.site.node, nodes)
        # The model was given the iterator itself.
        holding = builder.streams.denoted_by(frame, nodes[0])
        if not holding.stream.has_dataset:
            raise self.facts.refusal(place, "this iterator has no dataset of its own", _PASS_THE_DATASET)
        take = Take(nodes[0], frame.scope, [Wire("")])
        use = Use(self.site.node, frame.scope, [*take.outputs], [take])
        use.readings[take] = builder.streams.reading(frame, holding, place)
        return builder.graph.packs.setdefault(nodes[0], Pack(use, Form.SAME))

    def _claim(self, origin: Origin, place: ast.AST) -> None:
        """An iterator went on from one call to the next, where a dataset starts again."""
        readers = self.builder.readers
        if self.claimed.setdefault(origin, place) is not place or self.site.repeats_within(origin.site):
            reason = "this call goes on where an earlier one left the iterator"
            raise self.facts.refusal(place, reason, _PASS_THE_DATASET)
        is_fed = isinstance(origin, DataIterator) and any(last.sources for last in origin.datasets)
        if origin in readers.runs or is_fed or len(readers.passes.get(origin, ())) > 1:
            reason = "the iterator that feeds this is also used by a session"
            raise self.facts.refusal(place, reason, _PASS_THE_DATASET)

    def _add_wired_tensors(self, found: KerasCall) -> None:
        """`Input(tensor=x)` and `compile(target_tensors=[y])`, with a `fit` that is given no data."""
        inputs = list(self._keywords("Input", "tensor"))
        targets = list(self._keywords("compile", "target_tensors"))
        if not inputs:
            return
        calls = (one.node for one in self.facts.trace.model_calls if one.frame is self.site.frame)
        bare = [one for one in calls if isinstance(one, ast.Call) and "x" not in _arguments(one, ("x",))]
        if len(inputs) > 1 or len(targets) > 1 or len(bare) > 1:
            reason = "several models or calls share the tensors that are wired in"
            raise self.facts.refusal(found.node, reason, _PASS_THE_DATASET)
        found.wired = [*inputs, *targets]
        found.data = self._pack(found.node, [_unwrapped(keyword.value) for keyword in found.wired])
        self.builder.look([self.site.frame], inputs[0].value)

    def _keywords(self, function: str, name: str) -> Iterator[ast.keyword]:
        for node in self.site.frame.values:
            if isinstance(node, ast.Call) and word_of(node.func) == function:
                yield from (one for one in node.keywords if one.arg == name and self._is_data(one.value))


def _arguments(call: ast.Call, positional: tuple[str, ...]) -> dict[str, ast.expr]:
    """By name, and without those that are None."""
    given = dict(zip(positional, call.args, strict=False))
    given |= {keyword.arg or "": keyword.value for keyword in call.keywords}
    return {name: node for name, node in given.items() if not _is_constant(node, None)}


def _is_constant(node: ast.expr, value: object) -> bool:
    return isinstance(node, ast.Constant) and node.value == value


def _unwrapped(node: ast.expr) -> ast.expr:
    return node.elts[0] if isinstance(node, ast.List) and len(node.elts) == 1 else node
