"""A run that is prepared once and made many times."""

import copy
from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import tensorflow as tf

from compat_shims import internals
from compat_shims.steps.feeders import Positions, Start
from compat_shims.steps.feeds import Feed, Slot
from compat_shims.steps.groups import InputGroup
from compat_shims.steps.needs import find_needs

if TYPE_CHECKING:
    from compat_shims.steps.model import Model


class Plan:
    """What one choice of fetches, updates and feeds needs. It holds no model, so a model is freed at once."""

    def __init__(self, graph: tf.Graph, fetches: Any, updates: Any, feeds: Sequence[Any]) -> None:
        # These keep the objects alive whose ids are in the plan's key.
        self._arguments = fetches, updates, feeds = _snapshot((fetches, updates, feeds))
        self.feeds = [Feed(graph, key) for key in feeds]
        self._mapper = None if fetches is None else internals.fetch_mapper(graph, fetches)
        returned = self._mapper.unique_fetches() if self._mapper else []
        wanted = [
            *returned,
            *internals.fetch_mapper(graph, [] if updates is None else updates).unique_fetches(),
        ]
        self._fed_names = [slot.tensor.name for feed in self.feeds for slot in feed.slots]
        self.groups, starts, self.unfed = find_needs(graph, wanted, set(self._fed_names))
        self._group_slots = [[Slot(tensor) for tensor in group.placeholders] for group in self.groups]
        self._returned_names = [element.name for element in returned]

        # A pass that this very run reads has to start first. Any other gets its tensors from the run itself.
        read = {group.feeder for group in self.groups}
        self.early_starts = [start for start in starts if start.feeder in read]
        self._late_starts = [start for start in starts if start.feeder not in read]
        wanted += [tensor for start in self._late_starts for tensor in start.pipeline.tensors]
        self.uses_feeders = bool(starts or read - {None})

        group_names = [tensor.name for group in self.groups for tensor in group.placeholders]
        self._names = [*group_names, *self._fed_names]
        self.call = Call(graph, wanted, list(dict.fromkeys(self._names)))

    def run(
        self, model: "Model", batches: Mapping[InputGroup, Any], values: Sequence[Any], *tracing: Any
    ) -> Any:
        """Make the run. A group that has no batch takes one from its feeder, once the feeds are checked."""
        fed = [array for feed, value in zip(self.feeds, values, strict=True) for array in feed.arrays(value)]
        for start in self.early_starts:
            self._start_early(model, start, fed)
        if len(batches) < len(self.groups):
            batches = {
                **batches,
                **take(model.positions, [each for each in self.groups if each not in batches]),
            }
        arrays = [
            slot.array(value)
            for group, slots in zip(self.groups, self._group_slots, strict=True)
            for slot, value in zip(slots, group.values(batches[group]), strict=True)
        ]
        known = dict(zip(self._names, arrays + fed, strict=True))
        known.update(self.call.run(model, list(known.values()), *tracing))
        for start in self._late_starts:
            model.positions.start(start, [known[tensor.name] for tensor in start.pipeline.tensors])
        if self._mapper is None:
            return None
        return self._mapper.build_results([known.get(name) for name in self._returned_names])

    def _start_early(self, model: "Model", start: Start, fed: list[Any]) -> None:
        values = model.run(start.pipeline.tensors, dict(zip(self._fed_names, fed, strict=True)))
        model.positions.start(start, values)


class Call:
    """A run in the session's own terms: arrays for distinct dense tensors in, and arrays out."""

    def __init__(self, graph: tf.Graph, wanted: list[Any], feeds: list[str]) -> None:
        for element in wanted:
            op = element if isinstance(element, tf.Operation) else element.op
            if not graph.is_fetchable(op):
                raise ValueError(f"Operation {op.name!r} has been marked as not fetchable.")
        self.feeds = feeds
        self.targets = list(dict.fromkeys(each.name for each in wanted if isinstance(each, tf.Operation)))
        # A prepared run refuses to fetch what it feeds.
        tensors = (each.name for each in wanted if not isinstance(each, tf.Operation))
        self.fetches = [name for name in dict.fromkeys(tensors) if name not in feeds]
        self._handle: int | None = None

    def run(self, model: "Model", arrays: list[Any], *tracing: Any) -> Any:
        """Return pairs of a fetched tensor's name and its value. `tracing` is run options and metadata."""
        if tracing or not (self.fetches or self.targets):
            feed_dict = dict(zip(self.feeds, arrays, strict=True))
            results, _ = tf.compat.v1.Session.run(model, (self.fetches, self.targets), feed_dict, *tracing)
        else:
            if self._handle is None:
                self._handle = internals.make_callable(model, self.feeds, self.fetches, self.targets)
            results = internals.run_callable(model, self._handle, arrays)
        return zip(self.fetches, results, strict=True)


def take(positions: Positions, groups: Sequence[InputGroup]) -> dict[InputGroup, Any]:
    """Take an element for each group. One that fails does not hold back the others, as in a TF1 run."""
    batches, errors = {}, []
    for group in groups:
        assert group.feeder is not None
        try:
            batches[group] = positions.take(group.feeder)
        except tf.errors.OpError as error:
            errors.append(error)
    if errors:
        raise errors[0]
    return batches


def plan_key(value: Any) -> Hashable:
    """Return what tells one structure of fetches or feeds from another. Tensors count by identity."""
    if isinstance(value, (list, tuple)):
        return type(value), *map(plan_key, value)
    if isinstance(value, (tf.Tensor, tf.Operation)) or value is None:
        return id(value)
    if isinstance(value, Mapping):
        return type(value), tuple(value), *map(plan_key, value.values())
    if isinstance(value, (str, bytes)):
        return value
    if hasattr(type(value), "__attrs_attrs__"):
        return type(value), *map(plan_key, tf.nest.flatten(value))
    return id(value)


def _snapshot(value: Any) -> Any:
    """Copy the containers of a structure, which the caller may change later."""
    if isinstance(value, dict):
        copied = copy.copy(value)
        copied.update({key: _snapshot(item) for key, item in value.items()})
        return copied
    if isinstance(value, (list, tuple)):
        items = [_snapshot(item) for item in value]
        if isinstance(value, list):
            return items
        return value._make(items) if hasattr(value, "_make") else tuple(items)
    return value
