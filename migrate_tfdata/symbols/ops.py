"""What TensorFlow's ops return and do, by canonical name. An op that is not here is assumed to be pure,
and nothing is assumed about its result."""

from migrate_tfdata.symbols.curated import names
from migrate_tfdata.symbols.table import lookup

RANDOM = (
    names("categorical gamma normal poisson shuffle truncated_normal uniform", "random.")
    | names(
        """random_brightness random_contrast random_crop random_flip_left_right random_flip_up_down
        random_hue random_jpeg_quality random_saturation sample_distorted_bounding_box""",
        "image.",
    )
    | names("nn.dropout")
)
PYTHON_CALLS = names("numpy_function py_func py_function")
# In a graph these act each time that they are run, and only then.
ACTS_ON_THE_WORLD = PYTHON_CALLS | names(
    """Assert Print debugging.Assert io.matching_files io.read_file io.write_file print timestamp
    data.experimental.get_single_element contrib.data.reduce_dataset"""
)
# TensorFlow 2 lacks these, but they are plain Python: they load arrays or hold settings.
PLAIN_PYTHON = names(
    """contrib.learn.RunConfig contrib.learn.datasets contrib.learn.preprocessing
    contrib.learn.python.learn.datasets contrib.learn.python.learn.preprocessing contrib.training.HParams
    contrib.training.python.training.hparam estimator.RunConfig examples.tutorials.mnist.input_data
    python.client.device_lib python.lib.io.file_io python.util.deprecation python.util.tf_inspect"""
)
# TensorFlow 2 has no public name for these ops, but they keep no state, so a dataset's function may use them.
STATELESS_OPS = (
    names("contrib.image contrib.layers.one_hot_encoding contrib.slim.one_hot_encoding")
    | names("contrib.framework.python.ops.audio_ops python.ops.gen_audio_ops")
    | names("merge switch with_dependencies", "python.ops.control_flow_ops.")
)
# These build no op.
NOT_OPS = PLAIN_PYTHON | names(
    """TensorShape TensorSpec as_dtype device errors executing_eagerly get_logger name_scope random.set_seed
    Dimension SparseTensorValue Summary Event app compat config flags logging resource_loader sysconfig test
    train version io.gfile io.TFRecordOptions io.TFRecordWriter io.tf_record_iterator python_io
    data.Options data.experimental.Reducer lookup.KeyValueTensorInitializer lookup.TextFileInitializer
    data.get_output_classes data.get_output_shapes data.get_output_types is_tensor"""
)
TABLES = names("lookup.StaticHashTable lookup.StaticVocabularyTable") | names(
    """index_table_from_file index_table_from_tensor index_to_string_table_from_file
    index_to_string_table_from_tensor string_to_index_table_from_file string_to_index_table_from_tensor""",
    "contrib.lookup.",
)

# One dense tensor of the first argument's type and rank, given dense arguments.
KEEPS_TYPE_AND_RANK = names(
    """abs clip_by_value cumsum ensure_shape exp floor identity ceil log rsqrt negative nn.relu
    nn.sigmoid nn.softmax pad random.shuffle reverse roll round sigmoid sign slice sort sqrt square
    stop_gradient tanh tile transpose"""
) | names(
    """adjust_brightness adjust_contrast central_crop crop_to_bounding_box flip_left_right flip_up_down
    grayscale_to_rgb pad_to_bounding_box per_image_standardization random_brightness random_contrast
    random_crop random_flip_left_right random_flip_up_down random_hue random_saturation
    resize_with_crop_or_pad rgb_to_grayscale rot90""",
    "image.",
)
CONVERSIONS = names("constant convert_to_tensor")
KEEPS_RANK = CONVERSIONS | names(
    """as_string cast cos logical_not nn.dropout nn.l2_normalize nn.log_softmax ones_like sin strings.length
    image.convert_image_dtype image.resize strings.lower strings.strip
    strings.to_hash_bucket_fast strings.to_number zeros_like"""
)
# TensorFlow 1.15 folds these into constants where the shape is known, and then runs no argument.
READS_ONLY_THE_SHAPE = names("ones_like rank shape shape_n size zeros_like")
# A size of the result depends on the values.
GIVES_UNKNOWN_SIZE = (
    PYTHON_CALLS
    | names("boolean_mask io.decode_raw")
    | names("decode_bmp decode_gif decode_image decode_jpeg decode_png", "image.")
    | names("decode_bmp decode_gif decode_image decode_jpeg decode_png", "io.")
)
KEEPS_SHAPE = names(
    """abs cast clip_by_value expand_dims identity image.convert_image_dtype image.flip_left_right one_hot
    ones_like square strings.to_hash_bucket_fast strings.to_number to_float to_int32 to_int64 transpose
    zeros_like"""
)
_ELEMENTWISE = names("div nn.sigmoid_cross_entropy_with_logits nn.weighted_cross_entropy_with_logits")
SHAPE_GIVERS = names("constant ones random.normal random.truncated_normal random.uniform reshape zeros")
RANKS = {
    **dict.fromkeys(names("io.read_file nn.l2_loss rank size"), 0),
    **dict.fromkeys(names("range shape"), 1),
    **dict.fromkeys(names("image.decode_jpeg image.decode_png io.decode_jpeg io.decode_png"), 3),
}
NEVER_SCALAR = names("concat nn.conv2d nn.embedding_lookup stack")
LAYERS = names("batch_norm batch_normalization conv1d conv2d dense fully_connected")
OTHER_REDUCTIONS = names("argmax argmin count_nonzero norm reduce_all reduce_any")
REDUCTIONS = names("reduce_max reduce_mean reduce_min reduce_prod reduce_sum")
KEEPS_TYPE = REDUCTIONS | names(
    """add boolean_mask concat div expand_dims gather gather_nd floordiv floormod matmul maximum
    minimum multiply pow reshape squeeze stack strided_slice subtract"""
)
RESULT_TYPES = {
    **dict.fromkeys(names("decode_bmp decode_gif decode_image decode_jpeg decode_png", "image."), "uint8"),
    **dict.fromkeys(names("decode_bmp decode_gif decode_image decode_jpeg decode_png", "io."), "uint8"),
    **dict.fromkeys(names("rank shape size strings.length to_int32"), "int32"),
    **dict.fromkeys(names("argmax argmin count_nonzero to_int64 strings.to_hash_bucket_fast"), "int64"),
    **dict.fromkeys(names("ones one_hot random.normal random.uniform to_float zeros"), "float32"),
    **dict.fromkeys(names("equal greater greater_equal less less_equal logical_and logical_not"), "bool"),
    **dict.fromkeys(names("in_top_k logical_or logical_xor not_equal sequence_mask"), "bool"),
    **dict.fromkeys(names("as_string io.read_file strings.join"), "string"),
    "to_double": "float64",
}
TYPE_PARAMETERS = ("dtype", "out_type", "output_type")

_DENSE_MODULES = ("bitwise.", "image.", "random.", "signal.", "strings.", "to_")
_DENSE = names(
    """add_n argsort bitcast broadcast_to cast constant convert_to_tensor cos divide einsum eye fill
    io.decode_base64 io.decode_raw io.encode_base64 io.parse_tensor io.serialize_tensor linalg.matmul linspace
    nn.avg_pool nn.conv2d nn.dropout nn.embedding_lookup nn.l2_normalize nn.log_softmax nn.max_pool norm
    ones_like range reduce_all reduce_any scatter_nd sin sparse.to_dense sparse_to_dense tensordot truediv
    where zeros_like"""
)
# A list or a named tuple of dense tensors.
SEVERAL_DENSE = names(
    """dynamic_partition image.image_gradients image.sample_distorted_bounding_box io.decode_csv top_k
    meshgrid nn.moments nn.top_k split unique unique_with_counts unstack"""
)
_NOT_DENSE = names(
    """image.combined_non_max_suppression image.non_max_suppression_padded
    image.non_max_suppression_with_scores
    strings.bytes_split strings.ngrams strings.split strings.unicode_decode strings.unicode_split
    strings.unicode_decode_with_offsets strings.unicode_split_with_offsets"""
)
SPARSE = names("SparseTensor sparse.SparseTensor string_split")
RAGGED = names("ragged.constant ragged.range ragged.stack")
RAGGED_IN_TF2 = names("bytes_split split unicode_decode unicode_split", "strings.")
KEEPS_ROWS = names("cast strings.length strings.lower strings.to_hash_bucket_fast strings.to_number")
# Dense even where an argument is sparse or ragged.
ALWAYS_DENSE = names("rank shape size sparse.to_dense sparse_to_dense")


def is_elementwise(name: str) -> bool:
    """Most of these are known by their parameters."""
    symbol = lookup(f"math.{name}") or (lookup(name) if name.startswith("nn.") else None)
    parameters = tuple(one for one in symbol.old_parameters if one != "name") if symbol else ()
    return name in _ELEMENTWISE or parameters in (("x",), ("x", "y"), ("features",))


def gives_one_dense_tensor(name: str) -> bool:
    if name in _NOT_DENSE or name in SEVERAL_DENSE or name.endswith("_sampler"):
        return False
    listed = name in _DENSE or name in KEEPS_TYPE or name in KEEPS_TYPE_AND_RANK or name in RESULT_TYPES
    return listed or name.startswith(_DENSE_MODULES) or lookup(f"math.{name}") is not None
