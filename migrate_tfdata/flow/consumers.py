"""Keras models that were given an iterator's tensors. Each gets the dataset of those tensors instead."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field

from migrate_tfdata.analysis.trace import Site
from migrate_tfdata.analysis.values import DataIterator, join, only
from migrate_tfdata.flow.build import Builder
from migrate_tfdata.flow.facts import Facts, word_of
from migrate_tfdata.flow.graph import Form, KerasCall, Pack, Take, Use, Wire
from migrate_tfdata.flow.selection import Origin, origins_in
from migrate_tfdata.flow.slices import Slice

_PASS_THE_DATASET = "give the model the dataset itself"


def add_keras_calls(builder: Builder) -> None:
    claimed: dict[Origin, ast.AST] = {}
    for site in builder.facts.trace.model_calls:
        if site.frame.module in builder.selection.modules:
            call = _Call(builder, site, claimed)
            call.add()


@dataclass
class _Call:
    builder: Builder
    site: Site
    claimed: dict[Origin, ast.AST]
    facts: Facts = field(init=False)

    def add(self) -> None:
        self.facts, call = self.builder.facts, self.site.node
        assert isinstance(call, ast.Call)
        given = _arguments(call, ("x",) if word_of(call.func) == "predict" else ("x", "y"))
        data = [given[name] for name in ("x", "y", "sample_weight") if name in given]
        found = KerasCall(call)
        if (validation := given.get("validation_data")) and self._is_data(validation):
            epochs = given.get("epochs")
            if epochs and not (isinstance(epochs, ast.Constant) and epochs.value == 1):
                reason = "its validation tensors go on from epoch to epoch, where a dataset starts again"
                raise self.facts.refusal(validation, reason, _PASS_THE_DATASET)
            parts = validation.elts if isinstance(validation, (ast.Tuple, ast.List)) else [validation]
            found.arguments[validation] = self._pack(validation, parts)
        if not data:
            self._add_wired_tensors(found)
        elif self._is_data(data[0]):
            if call.args[len(data) :]:
                raise self.facts.refusal(
                    call, "the arguments after its data are given by position", "name them"
                )
            found.arguments[data[0]], found.dropped = self._pack(call, data), list(data[1:])
        is_new = all(other.node is not call for other in self.builder.graph.keras_calls)
        if is_new and (found.arguments or found.wired):
            self.builder.graph.keras_calls.append(found)

    def _is_data(self, node: ast.AST) -> bool:
        return not self.builder.selection.origins.isdisjoint(origins_in(self.facts.value(node)))

    def _pack(self, place: ast.AST, nodes: list[ast.expr]) -> Pack:
        """An iterator went on from one call to the next, where a dataset starts again."""
        builder, frame = self.builder, self.site.frame
        for origin in origins_in(join(*(frame.values[node] for node in nodes))):
            if self.claimed.setdefault(origin, place) is not place or self.site.repeats_within(origin.site):
                reason = "this call goes on where an earlier one left the iterator"
                raise self.facts.refusal(place, reason, _PASS_THE_DATASET)
            is_fed = isinstance(origin, DataIterator) and any(last.sources for last in origin.datasets)
            if origin in builder.readers.runs or is_fed or len(builder.readers.passes.get(origin, ())) > 1:
                reason = "the iterator that feeds this is also used by a session"
                raise self.facts.refusal(place, reason, _PASS_THE_DATASET)
        if not only(frame.values[nodes[0]], DataIterator):
            return builder.pack(self.facts.frames_of(self.site.node), self.site.node, nodes)
        holding = builder.streams.denoted_by(frame, nodes[0])
        if not holding.stream.has_dataset:
            raise self.facts.refusal(place, "this iterator has no dataset of its own", _PASS_THE_DATASET)
        take = Take(nodes[0], frame.scope, [Wire("")])
        use = Use(self.site.node, frame.scope, [*take.outputs], [take])
        use.readings[take] = builder.streams.reading(frame, holding, place)
        return builder.graph.packs.setdefault(nodes[0], Pack(use, Form.SAME))

    def _add_wired_tensors(self, found: KerasCall) -> None:
        """`Input(tensor=x)` and `compile(target_tensors=[y])`, with a `fit` that is given no data."""
        inputs, targets = (
            list(self._keywords("Input", "tensor")),
            list(self._keywords("compile", "target_tensors")),
        )
        if not inputs:
            return
        calls = (one.node for one in self.facts.trace.model_calls if one.frame is self.site.frame)
        bare = [one for one in calls if isinstance(one, ast.Call) and "x" not in _arguments(one, ("x",))]
        if len(inputs) > 1 or len(targets) > 1 or len(bare) > 1:
            reason = "several models or calls share the tensors that are wired in"
            raise self.facts.refusal(found.node, reason, _PASS_THE_DATASET)
        found.wired = [*inputs, *targets]
        values = [keyword.value for keyword in found.wired]
        found.data = self._pack(
            found.node,
            [one.elts[0] if isinstance(one, ast.List) and len(one.elts) == 1 else one for one in values],
        )
        look = Slice(self.builder, self.site.frame, values[0], values[:1])
        self.builder.graph.looks.append(self.builder.use([look], reads=False))

    def _keywords(self, function: str, name: str) -> Iterator[ast.keyword]:
        for node in self.site.frame.values:
            if isinstance(node, ast.Call) and word_of(node.func) == function:
                yield from (one for one in node.keywords if one.arg == name and self._is_data(one.value))


def _arguments(call: ast.Call, positional: tuple[str, ...]) -> dict[str, ast.expr]:
    given = dict(zip(positional, call.args, strict=False)) | {
        one.arg or "": one.value for one in call.keywords
    }
    return {
        name: node
        for name, node in given.items()
        if not (isinstance(node, ast.Constant) and node.value is None)
    }
