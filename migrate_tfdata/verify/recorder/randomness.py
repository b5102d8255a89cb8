"""Make whatever the source leaves to chance the same on both sides, and leave the rest alone.

An op without a seed of its own gets one fixed seed, and a shuffle without one the same order in every pass.
What that hides (reshuffling, racing) is written down as a fact of the pipeline, and compared as such.

Dropout drops the same units in every step, whichever library does it. Each unseeded generator of NumPy or
`random` gets the next of a row of seeds.

    format            that of the recording. Format 1 has neither of those two rules
    keep_graph_seed   a graph seed alone counts as a seed, since it decides which elements are taken
    skip_shuffles     shuffles do nothing, since the old side shuffles in queues, whose order no dataset has
    ignored_seeds     op seeds that fix no order on the old side
    skip_interleaving an interleave reads one input after the other, as the old side's one queue thread does
    streams_by_line   eager draws from equal lines share a stream, as one op that several runs use does
"""

from __future__ import annotations

import random
import sys
from collections import Counter
from types import FrameType
from typing import Any

import numpy as np
import tensorflow as tf

from . import places
from .job import job
from .log import log
from .patching import Hook, bound, internal, when_imported, wrap
from .pipelines import dataset_ops, facts

# Marks an eager tensor that depends on a random op.
DRAWN = "_recorded_draw"
_PINNED = (20151109, 7)
_KERAS_SEED = 9112015
_RANDOM_OPS = ("random_uniform", "random_uniform_int", "random_standard_normal", "truncated_normal")
_RANDOM_OP_INPUTS = ("shape", "minval", "maxval", "value", "logits", "num_samples")
_RESIZE_OPS = ("resize_bilinear", "resize_nearest_neighbor", "resize_bicubic", "resize_area")

_pinned: Counter[str] = Counter()
_streams: dict[Any, Any] = {}
_first_sites: dict[Any, int] = {}


def install() -> None:
    dataset = dataset_ops.DatasetV2
    wrap(internal("framework.random_seed"), "get_seed", _get_seed)
    wrap(dataset, "shuffle", _shuffle)
    wrap(dataset, "interleave", _interleave)
    wrap(dataset, "with_options", _with_options)
    for owner in dataset, dataset_ops.DatasetV1:
        wrap(owner, "map", _map)
        wrap(owner, "filter", _filter)
    wrap(internal("data.experimental.ops.batching"), "_MapAndBatchDataset", _map_and_batch)
    for module in "data.ops.readers", "data.experimental.ops.interleave_ops":
        for name in "ParallelInterleaveDataset", "_ParallelInterleaveDataset":
            if hasattr(internal(module), name):
                wrap(getattr(internal(module), name), "__init__", _parallel_interleave)
    for name in (*_RANDOM_OPS, "random_shuffle", "multinomial"):
        wrap(internal("ops.gen_random_ops"), name, _own_stream)
    for name in _RESIZE_OPS:
        wrap(internal("ops.gen_image_ops"), name, _resize)
    when_imported("keras.src.backend.tensorflow.random", lambda module: wrap(module, "dropout", _dropout))


def hooks() -> list[tuple[Any, str, Hook]]:
    return [
        (internal("data.experimental.ops.shuffle_ops"), "shuffle_and_repeat", _shuffle_and_repeat),
        (internal("framework.random_seed"), "set_seed", _set_seed),
        (internal("framework.random_seed"), "set_random_seed", _set_seed),
    ]


def seed_python() -> None:
    random.seed(_PINNED[0])
    np.random.seed(_PINNED[0])
    # Every generator of NumPy asks this module for its seed.
    seeding: Any = sys.modules[np.random.SeedSequence.__module__]
    seeding = sys.modules.get("numpy.random._bit_generator", seeding)
    seeding.randbits = lambda _: _next_seed(sys._getframe(1))
    wrap(random.Random, "seed", _seed_generator)
    random.seed = vars(random)["_inst"].seed
    if job.format > 1:
        wrap(random, "randint", _seed_for_keras)
        wrap(np.random, "randint", _seed_for_keras)


def _next_seed(caller: FrameType) -> int:
    """Libraries make generators too, and not the same ones on both sides."""
    if job.format == 1 or not places.program_path(caller.f_code.co_filename):
        return _PINNED[0]
    _pinned["generators"] += 1
    return _PINNED[0] + _pinned["generators"]


def _seed_generator(plain: Hook, generator: Any, a: Any = None, version: int = 2) -> None:
    if a is None:
        a = _next_seed(next(frame for frame in places.frames() if frame.f_globals is not vars(random)))
    plain(generator, a, version)


def _seed_for_keras(plain: Hook, *args: Any, **kwargs: Any) -> Any:
    """Keras seeds its layers from the program's generators, each release in its own way."""
    module = str(next(places.frames()).f_globals.get("__name__"))
    if "keras" in module and module.endswith(("backend", "seed_generator")):
        return _KERAS_SEED
    return plain(*args, **kwargs)


def _dropout(plain: Hook, inputs: Any, rate: Any, noise_shape: Any = None, seed: Any = None) -> Any:
    """Keras 3 has seeds of its own."""
    if not job.follows_model or not 0 < rate < 1:
        return plain(inputs, rate, noise_shape, seed)
    if noise_shape is not None:
        noise_shape = [
            tf.shape(inputs)[axis] if size is None else size for axis, size in enumerate(noise_shape)
        ]
    return tf.nn.dropout(inputs, rate, noise_shape)


def graph_seed() -> Any:
    if tf.executing_eagerly():
        return internal("eager.context").global_seed()
    return tf.compat.v1.get_default_graph().seed


def is_left_to_chance(seed: Any) -> bool:
    if seed is None:
        return graph_seed() is None or not job.keep_graph_seed
    return isinstance(seed, int) and seed in (_KERAS_SEED, *job.ignored_seeds)


def static_size(size: Any) -> int | None:
    with log.muted():
        value = tf.get_static_value(size) if tf.is_tensor(size) else size
    return None if value is None or value < 0 else int(value)


def _get_seed(plain: Hook, op_seed: Any) -> Any:
    seeds = plain(op_seed)
    # Making an iterator asks for a seed too, and uses it for nothing that the program built.
    if not is_left_to_chance(op_seed) or "iterator" in next(places.frames()).f_code.co_name:
        return seeds
    _pinned.update(all=1, by_graph_seed=int(graph_seed() is not None))
    log.note("pinned", graph_seed=graph_seed() is not None)
    return _PINNED


def _set_seed(plain: Hook, seed: Any) -> None:
    """Setting a seed again starts the draws anew, which pinned ops would not show."""
    setting = f"{plain.__name__} {places.call_site()} {seed}"
    _pinned[setting] += 1
    if _pinned[setting] > 1 and seed is not None and not places.called_through("compat_shims", "estimator"):
        log.note("seeded again", at=places.here())
    plain(seed)


def _shuffle(plain: Hook, *args: Any, **kwargs: Any) -> Any:
    call = bound(plain, *args, **kwargs)
    given = dict(call.arguments)
    if not is_left_to_chance(given["seed"]):
        shuffled = plain(*args, **kwargs)
        facts(shuffled)["seeded"] = True
        if isinstance(given["seed"], int):
            log.note("seeded shuffle", seed=given["seed"])
        return shuffled
    call.arguments["reshuffle_each_iteration"] = False
    if job.skip_shuffles:
        call.arguments["buffer_size"] = 1
    log.note("pinned shuffle")
    shuffled = plain(*call.args, **call.kwargs)
    facts(shuffled)["shuffle"] = {
        "size": static_size(given["buffer_size"]),
        "reshuffles": given["reshuffle_each_iteration"] in (None, True),
        "graph_seed": graph_seed() is not None,
        "eager": tf.executing_eagerly(),
        "passes": 0,
        # A seed that only the new side has is taken away, yet it would have replayed the order.
        "seed": None if job.skip_shuffles or given["seed"] is None else (places.call_site(), given["seed"]),
    }
    return shuffled


def _shuffle_and_repeat(plain: Hook, buffer_size: Any, count: Any = None, seed: Any = None) -> Any:
    if is_left_to_chance(seed):
        return lambda dataset: dataset.shuffle(buffer_size, seed).repeat(count)
    return plain(buffer_size, count, seed)


def _map(plain: Hook, *args: Any, **kwargs: Any) -> Any:
    """Parallel calls would draw random numbers in a racing order."""
    call = bound(plain, *args, **kwargs)
    is_racing = (
        call.arguments["num_parallel_calls"] is not None and call.arguments.get("deterministic") is False
    )
    if tf.is_tensor(call.arguments["num_parallel_calls"]) and tf.executing_eagerly():
        # A tensor of the wrong type must still raise.
        plain(call.args[0], lambda *_: 0, call.arguments["num_parallel_calls"])
    call.arguments["num_parallel_calls"] = None
    if "deterministic" in call.arguments:
        call.arguments["deterministic"] = None
    before = _pinned["all"]
    mapped = plain(*call.args, **call.kwargs)
    facts(mapped).update(draws=_pinned["all"] - before, eager=tf.executing_eagerly())
    facts(mapped)["racing"] = is_racing or facts(mapped).get("racing")
    return mapped


def _map_and_batch(
    _: Hook, dataset: Any, function: Any, size: Any, _calls: Any, drop: Any, use_legacy_function: bool = False
) -> Any:
    apply = dataset.map_with_legacy_function if use_legacy_function else dataset.map
    return apply(function).batch(size, drop)


def _filter(plain: Hook, *args: Any, **kwargs: Any) -> Any:
    before = _pinned.copy()
    filtered = plain(*args, **kwargs)
    if job.format > 1:
        facts(filtered).update(draws=_pinned["all"] - before["all"], eager=tf.executing_eagerly())
    if _pinned["by_graph_seed"] != before["by_graph_seed"]:
        log.note("graph seed selects", at=places.here())
    return filtered


def _interleave(plain: Hook, *args: Any, **kwargs: Any) -> Any:
    call = bound(plain, *args, **kwargs)
    is_racing = (
        call.arguments["num_parallel_calls"] is not None and call.arguments.get("deterministic") is False
    )
    if is_racing:
        call.arguments["deterministic"] = True
    is_skipped = _skip_interleaving(call.arguments)
    if is_skipped:
        call.arguments["num_parallel_calls"] = call.arguments["deterministic"] = None
    interleaved = plain(*call.args, **call.kwargs)
    facts(interleaved).update(racing=is_racing, interleaves=is_skipped)
    return interleaved


def _parallel_interleave(plain: Hook, dataset: Any, *args: Any, **kwargs: Any) -> None:
    call = bound(plain, dataset, *args, **kwargs)
    is_racing, call.arguments["sloppy"] = call.arguments["sloppy"] is True, False
    is_skipped = _skip_interleaving(call.arguments)
    plain(*call.args, **call.kwargs)
    facts(dataset).update(racing=is_racing, interleaves=is_skipped)


def _skip_interleaving(arguments: dict[str, Any]) -> bool:
    if static_size(arguments["cycle_length"]) == 1:
        return False
    log.note("interleave")
    if job.skip_interleaving:
        arguments["cycle_length"] = 1
    return job.skip_interleaving


def _with_options(plain: Hook, dataset: Any, options: Any, *args: Any, **kwargs: Any) -> Any:
    name = "deterministic" if hasattr(options, "deterministic") else "experimental_deterministic"
    is_racing = getattr(options, name) is False
    if is_racing:
        options = options.merge(tf.data.Options())
        setattr(options, name, True)
    changed = plain(dataset, options, *args, **kwargs)
    facts(changed)["racing"] = is_racing
    return changed


def _own_stream(plain: Hook, *args: Any, **kwargs: Any) -> Any:
    """Eager calls with one seed share a stream, where each op of a graph has its own. So has a function."""
    if (kwargs.get("seed"), kwargs.get("seed2")) != _PINNED:
        return plain(*args, **kwargs)
    given = bound(plain, *args, **kwargs).arguments
    is_dropout = any("dropout" in frame.f_code.co_name for frame in places.library_frames())
    if is_dropout and job.format > 1 and plain.__name__ == "random_uniform":
        return tf.raw_ops.StatelessRandomUniform(shape=given["shape"], seed=_PINNED, dtype=given["dtype"])
    if not tf.executing_eagerly():
        return plain(*args, **kwargs)
    settings = {name: value for name, value in given.items() if name not in _RANDOM_OP_INPUTS}
    names = [name for name in given if name in _RANDOM_OP_INPUTS]
    inputs = [tf.convert_to_tensor(given[name]) for name in names]
    signature = tuple(tf.TensorSpec([None] * value.shape.rank, value.dtype) for value in inputs)
    callers = tuple((frame.f_code, frame.f_lasti) for frame in places.library_frames())
    line = (places.line_text(), callers, signature, given.get("dtype"))
    site = places.call_site()
    if _first_sites.setdefault(line, site) != site:
        log.note("draw with several callers")
    key = (None if job.streams_by_line else site, line)
    if key not in _streams:
        _streams[key] = tf.function(
            lambda *values: plain(**dict(zip(names, values)), **settings), signature, autograph=False
        )
    with log.muted():
        drawn = _streams[key](*inputs)
    setattr(drawn, DRAWN, True)
    return drawn


def _resize(plain: Hook, *args: Any, **kwargs: Any) -> Any:
    """Resizing is not random, but it is the first suspect when pixels differ."""
    given = bound(plain, *args, **kwargs).arguments
    options = {name: bool(given.get(name)) for name in ("align_corners", "half_pixel_centers")}
    log.note("resize", at=places.here(), method=plain.__name__, **options)
    return plain(*args, **kwargs)
