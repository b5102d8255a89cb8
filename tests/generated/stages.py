"""The transformations between a dataset's source and its iterator."""

from sketch import Sketch, Stream


def dataset_stages(sketch: Sketch, stream: Stream) -> list[str]:
    """The links of a method chain. `{so_far}` in one stands for the dataset that it extends."""
    early = [
        (0.4, _arithmetic),
        (0.15, _filter),
        (0.08, _py_func),
        (0.07, _noise),
        (0.08, _take),
        (0.08, _skip),
        (0.05, _shard),
        (0.05, _concatenate),
        (0.05, _flat_map),
        (0.08, _cache),
    ]
    chosen = [stage for rate, stage in early if sketch.chance(rate)]
    sketch.random.shuffle(chosen)
    late = [
        stage for rate, stage in [(0.25, _shuffle), (0.35, _repeat), (0.8, _batch)] if sketch.chance(rate)
    ]
    if not sketch.is_ordered:
        late = [_shuffle, *(stage for stage in late if stage is not _shuffle)]
    elif sketch.chance(0.25):
        sketch.random.shuffle(late)
    links = [stage(sketch, stream) for stage in chosen + late]
    if sketch.chance(0.25):
        links.append(f".prefetch({sketch.one_of(1, 2, 'tf.data.experimental.AUTOTUNE')})")
    return links


def _map(sketch: Sketch, stream: Stream, change: str, options: str = "") -> str:
    parameters, features, label = stream.parameters()
    changed = change.format(x=features)
    if "$" in change or sketch.chance(0.5):
        return f".map(lambda {parameters}: {stream.pack(changed, label)}{options})"
    body = [f"result = {changed}", f"return {stream.pack('result', label)}"]
    return f".map({sketch.define('preprocess', parameters, body)}{options})"


def _arithmetic(sketch: Sketch, stream: Stream) -> str:
    kind = sketch.weighted(plain=4, to_float=3, captured=2, divide=stream.dtype != "uint8")
    if kind == "to_float" or stream.dtype == "uint8":
        stream.dtype = "float32"
        change = sketch.one_of("tf.cast({x}, tf.float32) / 255.0", "tf.to_float({x}) - 0.5")
    elif kind == "captured":
        sketch.setup.append(f"$offset = {sketch.between(1, 5)}")
        if sketch.chance(0.6):
            sketch.one_of(sketch.after_building, sketch.each_step).append("$offset += 10")
        change = "{x} + $offset"
    elif kind == "divide":
        change = "tf.div({x}, 2)"
    else:
        change = sketch.one_of("{x} * 2", "{x} + 1", "tf.minimum({x}, 9)", "tf.square({x})")
    return _map(sketch, stream, change, ", num_parallel_calls=2" * sketch.chance(0.2))


def _filter(sketch: Sketch, stream: Stream) -> str:
    parameters, features, label = stream.parameters()
    stream.at_least = max(stream.at_least - 5, 0) if stream.has_label else 0
    key = label if stream.has_label else f"tf.reduce_sum(tf.cast({features}, tf.int32))"
    test = sketch.weighted(modulo=5, threshold=4, identity=1)
    condition = {
        "modulo": f"tf.not_equal({key} % 4, 1)",
        "threshold": f"{key} > 1",
        "identity": f"{key} != 2",
    }
    return f".filter(lambda {parameters}: {condition[test]})"


def _py_func(sketch: Sketch, stream: Stream) -> str:
    body = [f"return (value + 3).astype(np.{stream.dtype})"]
    if stream.shape != "scalar" and sketch.chance(0.3):
        body = ["value += 1", "return value"]
    function = sketch.define("adjust", "value", body)
    parameters, features, label = stream.parameters()
    wrapper = [
        f"result = tf.py_func({function}, [{features}], tf.{stream.dtype})",
        f"result.set_shape({features}.get_shape())",
        f"return {stream.pack('result', label)}",
    ]
    return f".map({sketch.define('apply_adjust', parameters, wrapper)})"


def _noise(sketch: Sketch, stream: Stream) -> str:
    stream.dtype = "float32"
    draw = f"{sketch.one_of('tf.random_uniform', 'tf.random_normal')}([], seed={sketch.between(1, 99)})"
    return _map(sketch, stream, f"tf.cast({{x}}, tf.float32) + {draw}")


def _take(sketch: Sketch, stream: Stream) -> str:
    count = sketch.between(5, 9)
    stream.at_least = min(stream.at_least, count)
    return f".take({count})"


def _skip(sketch: Sketch, stream: Stream) -> str:
    count = sketch.between(1, 3)
    stream.at_least = max(stream.at_least - count, 0)
    return f".skip({_maybe_fed(sketch, 'skip_ph', count)})"


def _shard(sketch: Sketch, stream: Stream) -> str:
    stream.at_least //= 2
    return f".shard(2, {sketch.between(0, 1)})"


def _concatenate(sketch: Sketch, stream: Stream) -> str:
    return f".concatenate({{so_far}}.take({sketch.between(1, 3)}))"


def _flat_map(sketch: Sketch, stream: Stream) -> str:
    parameters, features, label = stream.parameters()
    stream.at_least *= 2
    single = f"tf.data.Dataset.from_tensors({stream.pack(features, label)})"
    return f".flat_map(lambda {parameters}: {single}.repeat(2))"


def _cache(sketch: Sketch, stream: Stream) -> str:
    return ".cache()"


def _shuffle(sketch: Sketch, stream: Stream) -> str:
    options = [sketch.one_of("4", "100", "buffer_size=8")]
    if sketch.is_ordered:
        options.append(f"seed={sketch.between(1, 99)}")
    if sketch.chance(0.15):
        options.append("reshuffle_each_iteration=False")
    return f".shuffle({', '.join(options)})"


def _repeat(sketch: Sketch, stream: Stream) -> str:
    if sketch.is_ordered and stream.at_least and sketch.chance(0.45):
        stream.is_endless, stream.at_least = True, 1000
        return ".repeat()"
    count = sketch.between(1, 3)
    stream.at_least *= count
    return f".repeat({count})"


def _batch(sketch: Sketch, stream: Stream) -> str:
    size = sketch.between(2, 4)
    # With an open order, which elements are dropped and how much is padded would be open too.
    if not sketch.is_ordered and stream.shape == "ragged":
        return ".prefetch(1)"
    drops = sketch.is_ordered and sketch.chance(0.2)
    stream.at_least = stream.at_least // size if drops else -(-stream.at_least // size)
    stream.is_batched, stream.has_open_batch_size = True, not drops
    options = ", drop_remainder=True" * drops
    count = _maybe_fed(sketch, "batch_size_ph", size)
    if count.isdigit() and sketch.chance(0.4):
        sketch.setup.append(f"$batch_size = {size}")
        sketch.after_building += ["$batch_size *= 2"] * sketch.chance(0.15)
        count = "$batch_size"
    if stream.shape == "ragged":
        return f".padded_batch({count}, padded_shapes={stream.pack('[None]', '[]')}{options})"
    return f".batch({count}{options})"


def _maybe_fed(sketch: Sketch, role: str, value: int) -> str:
    if not (sketch.can_feed_pipeline and sketch.chance(0.15)):
        return str(value)
    sketch.setup.append(f"${role} = tf.placeholder(tf.int64, shape=[])")
    sketch.initializer_feeds[f"${role}"] = str(value)
    return f"${role}"
