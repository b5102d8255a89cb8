"""Where the data comes from: datasets and queues over arrays, generators and files."""

from sketch import Sketch, Stream, block

WIDTH = 3


def choose_stream(sketch: Sketch) -> Stream:
    is_queue = sketch.iterator_kind == "queue"
    structure = sketch.weighted(
        tuple=10, single=4, dict=4, namedtuple=2 * (not is_queue), nested=not is_queue
    )
    if structure == "namedtuple":
        sketch.imports.add("collections")
        sketch.input_definitions.append(['Example = collections.namedtuple("Example", ["x", "y"])'])
    dtype = sketch.weighted(float32=5, int32=2, int64=2, uint8=1)
    return Stream(structure, dtype, sketch.weighted(vector=3, scalar=2), sketch.between(7, 13))


def dataset_source(sketch: Sketch, stream: Stream) -> list[str]:
    """The links of a method chain."""
    sources = {
        "arrays": _array_dataset,
        "fed": _fed_dataset,
        "range": _range_dataset,
        "zipped": _zipped_dataset,
        "generator": _generator_dataset,
        "text": _text_dataset,
        "records": _record_dataset,
    }
    kind = sketch.weighted(
        arrays=7,
        fed=5 * sketch.can_feed_pipeline,
        range=3,
        zipped=stream.structure == "tuple" and 2,
        generator=2,
        text=2,
        records=3,
    )
    return sources[kind](sketch, stream)


def _arrays(sketch: Sketch, stream: Stream, *, may_change: bool = True) -> None:
    count = stream.at_least
    values = f"np.arange({count})"
    if stream.shape == "vector":
        values = f"np.arange({count * WIDTH}).reshape({count}, {WIDTH})"
    values += " * 37 % 256" if stream.dtype == "uint8" else sketch.one_of(" * 2", " + 1", " * 7 % 11")
    sketch.setup.append(f"$inputs = ({values}).astype(np.{stream.dtype})")
    if stream.has_label:
        sketch.setup.append(f"$targets = {sketch.one_of('np.arange({})', 'list(range({}))').format(count)}")
    if may_change and sketch.chance(0.08):
        sketch.after_building.append(
            sketch.one_of("$inputs[0] = 99", "$inputs *= 2", "$inputs = $inputs[:2]")
        )


def _slices(stream: Stream, features: str, label: str) -> str:
    return f"tf.data.Dataset.from_tensor_slices({stream.pack(features, label)})"


def _array_dataset(sketch: Sketch, stream: Stream) -> list[str]:
    _arrays(sketch, stream)
    return [_slices(stream, "$inputs", "$targets")]


def _fed_dataset(sketch: Sketch, stream: Stream) -> list[str]:
    # TensorFlow shares a fed array's memory only if it happens to be aligned, so that must not change.
    _arrays(sketch, stream, may_change=False)
    if stream.dtype != "uint8":
        stream.dtype = sketch.one_of(stream.dtype, stream.dtype, "float32")
    shape = f"[None, {WIDTH}]" if stream.shape == "vector" else "[None]"
    sketch.setup.append(f"$inputs_ph = tf.placeholder(tf.{stream.dtype}, {shape})")
    sketch.initializer_feeds["$inputs_ph"] = sketch.one_of("$inputs", "$inputs", "$inputs[::-1]")
    if stream.has_label:
        sketch.setup.append("$targets_ph = tf.placeholder(tf.int32, shape=[None])")
        sketch.initializer_feeds["$targets_ph"] = "$targets"
    if stream.shape == "vector" and sketch.chance(0.12):
        malformed = {**sketch.initializer_feeds, "$inputs_ph": sketch.one_of("$inputs[:, :2]", "$inputs[0]")}
        sketch.malformed_feeds = malformed
    return [_slices(stream, "$inputs_ph", "$targets_ph")]


def _range_dataset(sketch: Sketch, stream: Stream) -> list[str]:
    stream.dtype, stream.shape = "int64", sketch.weighted(scalar=3, ragged=1)
    source = f"tf.data.Dataset.range({stream.at_least})"
    features = "tf.range(i % 3 + 1) + i" if stream.shape == "ragged" else "i * i"
    if stream.shape == "scalar" and not stream.has_label:
        return [source]
    return [source, f".map(lambda i: {stream.pack(features, 'i')})"]


def _zipped_dataset(sketch: Sketch, stream: Stream) -> list[str]:
    _arrays(sketch, stream)
    slices = "tf.data.Dataset.from_tensor_slices"
    return [f"tf.data.Dataset.zip(({slices}($inputs), {slices}($targets)))"]


def _generator_dataset(sketch: Sketch, stream: Stream) -> list[str]:
    stream.shape = sketch.one_of(stream.shape, "ragged")
    features, shape = {
        "scalar": ("i * 3", "[]"),
        "vector": ("[i, i + 1, i * 2]", f"[{WIDTH}]"),
        "ragged": ("[i + 1] * (i % 3 + 1)", "[None]"),
    }[stream.shape]
    body = block(f"for i in range({stream.at_least})", [f"yield {stream.pack(features, 'i')}"])
    types = stream.pack(f"tf.{stream.dtype}", "tf.int32")
    shapes = stream.pack(f"tf.TensorShape({shape})", "tf.TensorShape([])")
    return [f"tf.data.Dataset.from_generator({sketch.define('generate', '', body)}, {types}, {shapes})"]


def _write_files(sketch: Sketch, stream: Stream, suffix: str, writer: str, write_row: list[str]) -> None:
    paths = [f"part-{number}.{suffix}" for number in range(sketch.between(1, 2))]
    rows = block(f"for i in range(shard, {stream.at_least}, len(paths))", write_row)
    body = block("for shard, path in enumerate(paths)", block(f"with {writer} as out", rows))
    sketch.setup += [f"$files = {paths}", f"{sketch.define('write_data', 'paths', body)}($files)"]


def _write_text(sketch: Sketch, stream: Stream) -> tuple[list[str], str, str]:
    """Return the code that parses `record`, and the features and the label that it gives."""
    stream.dtype = "float32"
    _write_files(
        sketch, stream, "csv", 'open(path, "w")', ['out.write("%d,%.1f,%d,4\\n" % (i, i / 2, i % 5))']
    )
    decode = sketch.one_of("tf.decode_csv", "tf.io.decode_csv")
    parse = [f"fields = {decode}(record, record_defaults=[[0], [0.0], [0.0], [0.0]])"]
    return parse, "tf.stack(fields[1:])" if stream.shape == "vector" else "fields[1]", "fields[0]"


def _write_records(sketch: Sketch, stream: Stream) -> tuple[list[str], str, str]:
    stream.shape = "vector" if sketch.iterator_kind == "queue" else sketch.weighted(vector=3, ragged=1)
    is_ragged = stream.shape == "ragged"
    values = "[i + 1] * (i % 3 + 1)" if is_ragged else "[i, i * 19, 250 - i]"
    write_row = [
        "example = tf.train.Example(features=tf.train.Features(feature={",
        f'    "x": tf.train.Feature(int64_list=tf.train.Int64List(value={values})),',
        '    "y": tf.train.Feature(int64_list=tf.train.Int64List(value=[i])),',
        "}))",
        "out.write(example.SerializeToString())",
    ]
    _write_files(sketch, stream, "tfrecord", "tf.python_io.TFRecordWriter(path)", write_row)
    api = sketch.one_of("tf", "tf", "tf.io")
    spec = f"{api}.VarLenFeature(tf.int64)" if is_ragged else f"{api}.FixedLenFeature([{WIDTH}], tf.int64)"
    parse = [
        f"parsed = {api}.parse_single_example(record, features={{",
        f'    "x": {spec},',
        f'    "y": {api}.FixedLenFeature([], tf.int64),',
        "})",
    ]
    features = 'tf.sparse_tensor_to_dense(parsed["x"])' if is_ragged else 'parsed["x"]'
    return parse, f"tf.cast({features}, tf.{stream.dtype})", 'parsed["y"]'


def _file_dataset(
    sketch: Sketch, stream: Stream, reader: str, parsing: tuple[list[str], str, str]
) -> list[str]:
    parse, features, label = parsing
    parser = sketch.define("parse", "record", [*parse, f"return {stream.pack(features, label)}"])
    files = "$files"
    if sketch.can_feed_pipeline and sketch.chance(0.3):
        sketch.setup.append("$files_ph = tf.placeholder(tf.string, shape=[None])")
        sketch.initializer_feeds["$files_ph"] = "$files"
        files = "$files_ph"
    if sketch.chance(0.2):
        names = f"tf.data.Dataset.from_tensor_slices({files})"
        return [names, f".interleave({reader}, cycle_length=2)", f".map({parser})"]
    return [f"{reader}({files})", f".map({parser})"]


def _text_dataset(sketch: Sketch, stream: Stream) -> list[str]:
    return _file_dataset(sketch, stream, "tf.data.TextLineDataset", _write_text(sketch, stream))


def _record_dataset(sketch: Sketch, stream: Stream) -> list[str]:
    return _file_dataset(sketch, stream, "tf.data.TFRecordDataset", _write_records(sketch, stream))


def queue_pipeline(sketch: Sketch, stream: Stream) -> tuple[list[str], str]:
    """Return the lines that build a queue graph, and the expression for its element."""
    epochs = sketch.one_of(None, 1, 1, 2) if sketch.is_ordered else sketch.between(1, 2)
    order = f"seed={sketch.between(1, 99)}" if sketch.chance(0.25) else "shuffle=False"
    options = [f"num_epochs={epochs}"] * bool(epochs) + [order] * sketch.is_ordered
    kind = sketch.weighted(slices=2, text=1, records=1)
    if kind == "slices":
        _arrays(sketch, stream)
        arrays = "[$inputs, $targets]" if stream.has_label else "[$inputs]"
        lines = [f"sample = tf.train.slice_input_producer({', '.join([arrays, *options])})"]
        features, label = "sample[0]", "sample[1]"
    else:
        parse, features, label = (_write_text if kind == "text" else _write_records)(sketch, stream)
        lines = [
            f"filename_queue = tf.train.string_input_producer({', '.join(['$files', *options])})",
            f"reader = tf.{'TextLineReader' if kind == 'text' else 'TFRecordReader'}()",
            "_, record = reader.read(filename_queue)",
            *parse,
        ]
    if sketch.chance(0.3):
        lines.append(f"scaled = tf.cast({features}, tf.float32) / 4.0")
        features, stream.dtype = "scaled", "float32"
    stream.is_endless = not epochs
    stream.at_least *= epochs or 100
    if sketch.chance(0.2):
        return lines, stream.pack(features, label)
    size = sketch.between(2, 4)
    stream.at_least //= size
    stream.is_batched = True
    tensors = stream.pack(features, label) if stream.structure == "dict" else f"[{features}, {label}]"
    extras = sketch.one_of("", ", capacity=16", ", num_threads=1")
    if not sketch.is_ordered or sketch.chance(0.3):
        extras += ", allow_smaller_final_batch=True"
    batch = f"tf.train.batch({tensors if stream.has_label else f'[{features}]'}, batch_size={size}{extras})"
    if sketch.chance(0.15):
        single = stream.pack(f"tf.expand_dims({features}, 0)", f"tf.expand_dims({label}, 0)")
        return [*lines, *_batched_on_one_branch(sketch, batch, single)], "batched"
    return lines, batch


def _batched_on_one_branch(sketch: Sketch, batch: str, single: str) -> list[str]:
    sketch.imports.add("os")
    mode = sketch.one_of('"train"', '"train"', '"test"')
    sketch.setup.append("$mode = " + sketch.one_of(mode, f'os.environ.get("GENERATED_MODE", {mode})'))
    return [*block('if $mode == "train"', [f"batched = {batch}"]), *block("else", [f"batched = {single}"])]
