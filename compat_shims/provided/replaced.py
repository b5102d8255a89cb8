"""Names whose `tf.compat.v1` form needs Keras 2, acts on the whole process or differs from 1.15.5."""

from compat_shims.provided.keras_names import STANDALONE_NAMES
from compat_shims.provided.sources import KERAS, RNN_CELLS, rows

REPLACED: dict[str, str] = {
    "keras": KERAS,
    "layers": f"{KERAS}.__internal__.legacy.layers",
    "nn.rnn_cell": RNN_CELLS,
    **rows(
        "data.experimental.",
        ".legacy.transformations:",
        "make_batched_features_dataset make_csv_dataset rejection_resample shuffle_and_repeat",
    ),
    **rows("image.", ".data:", "central_crop per_image_standardization"),
    **rows(
        "image.",
        ".data.boxes:",
        """non_max_suppression non_max_suppression_overlaps non_max_suppression_padded
        non_max_suppression_with_scores""",
    ),
    **dict.fromkeys(["io.tf_record_iterator", "python_io.tf_record_iterator"], ".data:tf_record_iterator"),
    **{f"keras.{old}": f"{KERAS}:{new}" for old, new in STANDALONE_NAMES.items()},
    "keras.backend.switch": ".data:switch",
    **rows(
        "keras.preprocessing.image.",
        ".data.augmentation:",
        "ImageDataGenerator apply_affine_transform random_rotation random_shear random_shift random_zoom",
    ),
    "numpy_function": ".data:numpy_function_on_copies",
    "py_func": ".data:numpy_function_on_copies",
    "py_function": ".legacy.callbacks:py_function",
    **dict.fromkeys(["decode_csv", "io.decode_csv"], ".legacy.strings:decode_csv"),
    **dict.fromkeys(["string_to_number", "strings.to_number"], ".legacy.strings:to_number"),
    "strings.split": ".legacy.strings:split",
    **dict.fromkeys(["random.uniform", "random_uniform"], ".legacy.seeds:random_uniform"),
    "train.global_step": ".legacy.training:global_step",
    "test.TestCase": ".legacy.testing:TestCase",
    **dict.fromkeys(["VERSION", "__version__", "version.VERSION"], ".legacy.modes:VERSION"),
    **rows(
        "",
        ".legacy.modes:",
        """disable_control_flow_v2 disable_eager_execution disable_resource_variables
        disable_tensor_equality disable_v2_behavior disable_v2_tensorshape enable_control_flow_v2
        enable_eager_execution enable_resource_variables enable_tensor_equality enable_v2_behavior
        enable_v2_tensorshape""",
    ),
}


def exact_helper(name: str) -> tuple[str, str] | None:
    """Return the module and the name of the plain TF2 helper that gives 1.15.5's results, if there is one."""
    module, _, helper = REPLACED.get(name, "").partition(":")
    return (f"compat_shims{module}", helper) if f"{module}.".startswith(".data.") else None
