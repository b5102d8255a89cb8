"""The kind of value that well-known functions and methods return, by the last part of their names."""

import ast
from enum import Enum, auto

from migrate_tfdata.python2.tree import last_name


class Kind(Enum):
    """A list, an array or a tensor of numbers has the kind of its items."""

    INTEGER = auto()
    FLOAT = auto()
    TEXT = auto()
    WIDE_TEXT = auto()
    """A literal without `u` that is not ASCII, which Python 2 counted in bytes."""
    BYTES = auto()
    HOLDS_BYTES = auto()
    """A string tensor, what a session gives for one, or a list of bytes."""
    FETCHED = auto()
    """Something else that a session gave, which may be bytes."""
    BINARY_FILE = auto()
    TEXT_FILE = auto()
    DICT = auto()
    SET = auto()
    ORDERED_DICT = auto()
    NONE = auto()
    UNKNOWN = auto()


def _each(kind: Kind, names: str) -> dict[str, Kind]:
    return dict.fromkeys(names.split(), kind)


RESULTS = {
    **_each(
        Kind.INTEGER, "DEFINE_integer argmax argmin count count_nonzero get_shape index int len long ord"
    ),
    **_each(Kind.INTEGER, "randint range shape size to_int32 to_int64 xrange"),
    **_each(
        Kind.FLOAT, "DEFINE_float average ceil clock cos exp float float16 float32 float64 floor l2_loss"
    ),
    **_each(
        Kind.FLOAT, "linspace log log10 log2 mean median moments norm normal rand randn random random_normal"
    ),
    **_each(Kind.FLOAT, "round rsqrt sigmoid sin softmax softplus sqrt std tanh time to_double to_float"),
    **_each(Kind.FLOAT, "total_seconds true_divide truediv truncated_normal uniform var"),
    **_each(Kind.FLOAT, "batch_norm batch_normalization conv2d dense dropout fully_connected l2_normalize"),
    **_each(Kind.FLOAT, "sigmoid_cross_entropy_with_logits softmax_cross_entropy_with_logits"),
    **_each(Kind.FLOAT, "dot matmul sparse_softmax_cross_entropy_with_logits"),
    **_each(Kind.TEXT, "as_str as_text basename decode format raw_input repr str unicode"),
    **_each(
        Kind.BYTES, "SerializeToString as_bytes b64decode b64encode check_output encode pack tobytes tostring"
    ),
    **_each(
        Kind.HOLDS_BYTES, "FixedLengthRecordDataset TextLineDataset as_string list_files match_filenames_once"
    ),
    **_each(Kind.HOLDS_BYTES, "read_file string_input_producer string_join string_split tf_record_iterator"),
    **_each(Kind.BINARY_FILE, "BytesIO GzipFile ZipFile extractfile urlopen"),
    **_each(Kind.DICT, "Counter defaultdict dict"),
    **_each(Kind.SET, "frozenset set"),
    "OrderedDict": Kind.ORDERED_DICT,
}
# These give floats unless they are told another type.
FLOAT_ARRAYS = frozenset(["empty", "eye", "get_variable", "ones", "random_uniform", "zeros"])
# The result has the kind of the first argument or, for a method, of its object.
KEEP_KIND = frozenset(
    """
    Variable abs array asarray batch cache concat concatenate constant convert_to_tensor copy
    expand_dims flatten from_tensor_slices from_tensors get_next identity item list lower lstrip
    make_initializable_iterator make_one_shot_iterator max maximum min minimum next pow prefetch
    prod ravel reduce_max reduce_mean reduce_min reduce_sum repeat replace reshape rstrip shuffle skip
    sorted square squeeze stack strip sum take tolist transpose tuple upper
    """.split()  # noqa: SIM905
)
# Where nothing else is known, a variable with one of these words in its name holds floats.
FLOAT_WORDS = frozenset(
    """
    acc accuracy avg cost costs duration elapsed entropy eps epsilon grad grads logit logits loss losses
    lr precision prob probs rate recall sigma std stddev temperature variance weights
    """.split()  # noqa: SIM905
)
COUNT_WORDS = frozenset("count dim epoch epochs every len n num sample sampling size step steps".split())  # noqa: SIM905


def named_type(call: ast.Call, keyword: str) -> Kind | None:
    """As in `tf.cast(x, tf.float32)`, `x.astype("int32")` or `np.zeros(3, dtype=int)`."""
    types = [one.value for one in call.keywords if one.arg == keyword]
    if last_name(call.func) in (
        "array",
        "asarray",
        "astype",
        "cast",
        "constant",
        "placeholder",
        *FLOAT_ARRAYS,
    ):
        types += call.args[:2] if last_name(call.func) in ("astype", "placeholder") else call.args[1:2]
    for node in types:
        name = str(node.value) if isinstance(node, ast.Constant) else last_name(node)
        if name.startswith(("float", "double")):
            return Kind.FLOAT
        if name.startswith(("int", "uint")):
            return Kind.INTEGER
        if name == "string":
            return Kind.HOLDS_BYTES
    return None


def is_codec_call(call: ast.Call) -> bool:
    """Models and tokenizers have an `encode` and a `decode` too."""
    if not call.args or isinstance(call.args[0], ast.Constant):
        return True
    return last_name(call.args[0]).lower().endswith(("charset", "codec", "encoding"))
