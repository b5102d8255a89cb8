"""A run that is prepared once and made many times."""

import copy
from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import tensorflow as tf

from compat_shims import internals
from compat_shims.steps.feeders import Feeder, Positions, Start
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
        unreturned = [] if updates is None else internals.fetch_mapper(graph, updates).unique_fetches()
        self._fed_names = [slot.tensor.name for feed in self.feeds for slot in feed.slots]
        needs = find_needs(graph, returned + unreturned, set(self._fed_names))
        self.groups, self.unfed, self._demands = needs.groups, needs.unfed, needs.demands
        self._slots = [Slot(tensor) for group in self.groups for tensor in group.placeholders]

        on_demand = {demand.feeder for demand in needs.demands}
        self._read = on_demand | {group.feeder for group in needs.groups if group.feeder}
        self._starts = needs.starts
        self._awaited = [
            start for start in needs.starts if start in needs.awaited or start.feeder in on_demand
        ]
        self.restarts_its_data = any(start.feeder in self._read for start in needs.starts)
        self.uses_feeders = bool(self._read or needs.starts)
        # A pass that starts after the run gets its tensors from the run itself.
        later = (start for start in needs.starts if start not in self._awaited)
        unreturned = unreturned + [tensor for start in later for tensor in start.pipeline.tensors]

        own_feeds = [*(slot.tensor for slot in self._slots), *(demand.key for demand in needs.demands)]
        self.call = Call(graph, returned + unreturned, [*(each.name for each in own_feeds), *self._fed_names])
        self._returned = [self.call.place_of(element) for element in returned]

    def run(
        self, model: "Model", batches: Mapping[InputGroup, Any], values: Sequence[Any], *tracing: Any
    ) -> Any:
        """Make the run. A group that has no batch takes one from its feeder, once the feeds are checked."""
        fed: list[Any] = []
        for feed, value in zip(self.feeds, values, strict=True):
            fed += feed.arrays(value)
        later = []
        for start in self._starts:
            if self._starts_first(start, model.positions):
                model.positions.start(start, model.run(start.pipeline.tensors, self._feed_dict(fed)))
            else:
                later.append(start)
        if missing := [group for group in self.groups if group not in batches]:
            batches = {
                **batches,
                **take(model.positions, {group: self._feeder_of(group, model, fed) for group in missing}),
            }
        parts: list[Any] = []
        for group in self.groups:
            parts += group.values(batches[group])
        keys = [model.positions.key] * len(self._demands)
        results = self.call.run(model, [*map(Slot.array, self._slots, parts), *keys, *fed], *tracing)
        for start in later:
            model.positions.start(
                start, [results[self.call.place_of(each)] for each in start.pipeline.tensors]
            )
        return self._mapper and self._mapper.build_results([results[place] for place in self._returned])

    def _starts_first(self, start: Start, positions: Positions) -> bool:
        """In TF1 a take raced with an initializer in its run. It mostly won, and read the earlier pass."""
        return start in self._awaited or (start.feeder in self._read and not positions.has_pass(start.feeder))

    def _feed_dict(self, fed: list[Any]) -> dict[str, Any]:
        return dict(zip(self._fed_names, fed, strict=True))

    def _feeder_of(self, group: InputGroup, model: "Model", fed: list[Any]) -> Feeder:
        if group.feeder is None:
            message = f"You must feed a value for {group.placeholders[0].name}. Give this run a batch."
            raise tf.errors.InvalidArgumentError(None, None, message)
        if (handle := group.feeder.handle) is None:
            return group.feeder
        feed_dict = self._feed_dict(fed)
        value = feed_dict[handle.name] if handle.name in feed_dict else model.run(handle, feed_dict)
        return group.feeder.chosen_by(value)


class Call:
    """A run in the session's own terms: arrays for dense tensors in, and arrays out."""

    def __init__(self, graph: tf.Graph, wanted: list[Any], feeds: list[str]) -> None:
        ops = [each if isinstance(each, tf.Operation) else each.op for each in wanted]
        for op in ops:
            if not graph.is_fetchable(op):
                raise ValueError(f"Operation {op.name!r} has been marked as not fetchable.")
        self.feeds = feeds
        self.targets = list(dict.fromkeys(each.name for each in wanted if isinstance(each, tf.Operation)))
        # A prepared run refuses to fetch what it feeds, or to feed a tensor twice, and it makes no handles.
        tensors = (each.name for each in wanted if not isinstance(each, tf.Operation))
        self.fetches = [name for name in dict.fromkeys(tensors) if name not in feeds]
        self._can_be_prepared = (
            bool(self.fetches or self.targets)
            and len(set(feeds)) == len(feeds)
            and not any(op.type.startswith("GetSessionHandle") for op in ops)
        )
        self._places = {name: place for place, name in enumerate([*self.fetches, *feeds])}
        self._handle: int | None = None

    def place_of(self, element: Any) -> int:
        """Return where the result of `run` has the value of a tensor, or None for an op."""
        return self._places.get(element.name, -1)

    def run(self, model: "Model", arrays: list[Any], *tracing: Any) -> list[Any]:
        """`tracing` is run options and metadata, or nothing."""
        if self._can_be_prepared and not tracing:
            if self._handle is None:
                self._handle = internals.make_callable(model, self.feeds, self.fetches, self.targets)
            results = internals.run_callable(model, self._handle, arrays)
        else:
            feed_dict = dict(zip(self.feeds, arrays, strict=True))
            results, _ = tf.compat.v1.Session.run(model, (self.fetches, self.targets), feed_dict, *tracing)
        return [*results, *arrays, None]


def take(positions: Positions, feeders: Mapping[InputGroup, Feeder]) -> dict[InputGroup, Any]:
    """Take an element for each group. One that fails does not hold back the others, as in a TF1 run."""
    batches, errors = {}, []
    for group, feeder in feeders.items():
        try:
            batches[group] = positions.take(feeder)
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
