"""Record a `compat_shims.Model`: its batches are eager elements, and its steps are session runs."""

from __future__ import annotations

from typing import Any

import tensorflow as tf

from . import eager_iterators, pipelines, samples, slices, taps
from .log import log
from .patching import Hook, when_imported, wrap

_FILLS_QUEUE = "_recorded_fills_queue"


def install() -> None:
    when_imported("compat_shims.steps.passes", _watch_passes)
    when_imported("compat_shims.steps.groups", lambda module: wrap(module.InputGroup, "__init__", _new_group))
    when_imported("compat_shims.steps.feeders", _watch_feeders)
    when_imported("compat_shims.steps.plans", _watch_plans)


def _watch_passes(module: Any) -> None:
    wrap(module.Position, "start", _start)
    wrap(module.Position, "_take", _take)


def _watch_feeders(module: Any) -> None:
    wrap(module.Feeder, "_take_for", _take_on_demand)
    wrap(module.Demand, "__new__", _new_demand)


def _watch_plans(module: Any) -> None:
    wrap(module, "take", _take_together)
    wrap(module.Plan, "run", _run_plan)
    wrap(module.Call, "run", _run_call)


def _new_group(plain: Hook, group: Any, *args: Any, **kwargs: Any) -> None:
    plain(group, *args, **kwargs)
    slices.batch_ops.update(tensor.op for tensor in group.placeholders)


def _new_demand(plain: Hook, kind: type, key: Any, feeder: Any) -> Any:
    slices.batch_ops.add(key.op)
    return plain(kind, key, feeder)


def _start(plain: Hook, position: Any, dataset: Any) -> None:
    samples.write_if_due()
    plain(position, dataset)
    vars(position).pop(eager_iterators.ORIGIN, None)


def _take(plain: Hook, position: Any) -> Any:
    """A pass counts from its first element, as that of a TF1 iterator does."""
    if eager_iterators.ORIGIN not in vars(position) and position.dataset is not None:
        vars(position)[eager_iterators.ORIGIN] = pipelines.new_pass(pipelines.describe(position.dataset))
    return eager_iterators.next_element(plain, position)


def _take_together(plain: Hook, positions: Any, groups: Any) -> Any:
    """The elements of one run are one step, and all are lost if one is missing."""
    if len(groups) < 2 or not log.is_listening:
        return plain(positions, groups)
    try:
        with log.deferred() as events:
            batches = plain(positions, groups)
    except tf.errors.OutOfRangeError:
        log.write({"event": "end", "lost": len(groups) - 1})
        raise
    run = next(log.numbers)
    for event in events:
        log.write({**event, "run": run})
    return batches


def _take_on_demand(plain: Hook, feeder: Any, *args: Any) -> Any:
    """The graph calls this on a thread of its own, in the middle of a run."""
    with log.deferred() as events:
        parts = plain(feeder, *args)
    for event in events:
        if event["event"] == "take":
            log.write({**event, "run": taps.runs[-1] if taps.runs else None, "traced": True})
    return parts


def _run_plan(plain: Hook, plan: Any, model: Any, *args: Any) -> Any:
    """What goes into a queue counts when it comes out."""
    if _FILLS_QUEUE not in vars(plan):
        call = plan.call
        targets, fetches = (
            [*map(model.graph.as_graph_element, names)] for names in (call.targets, call.fetches)
        )
        vars(plan)[_FILLS_QUEUE] = slices.Slicer(call.feeds, {}, ()).slice(targets, fetches).fills_queue
    if not vars(plan)[_FILLS_QUEUE]:
        return plain(plan, model, *args)
    with log.muted():
        return plain(plan, model, *args)


def _run_call(plain: Hook, call: Any, model: Any, arrays: Any, *tracing: Any) -> Any:
    """A call that is given options, even None, goes by way of `Session.run`, which is recorded."""
    return plain(call, model, arrays, *(tracing or [None]))
