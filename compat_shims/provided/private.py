"""The names below `tensorflow.python` and `tensorflow.core` that moved and had no public name.

A private name that had a public one needs no row: the shim finds it in the table of 1.15.5's names.
"""

from compat_shims.provided.sources import ESTIMATOR_MODULES, V1, rows

_COLUMN_TYPES = "tensorflow.python.feature_column.feature_column_v2_types"
_CELLS = "tf_keras.src.layers.rnn.legacy_cells"
_CELL_WRAPPERS = "tf_keras.src.layers.rnn.legacy_cell_wrappers"

PACKAGES = {"core": "tensorflow.core", "python": "tensorflow.python"}

# TensorFlow 2 ships leftovers of these, whose classes are not the ones that its public API has.
STALE = {
    "python.estimator": ESTIMATOR_MODULES,
    "python.keras": "tf_keras.src",
    "python.layers": "tf_keras.src.legacy_tf_layers",
    "python.ops.rnn_cell": _CELLS,
    "python.ops.rnn_cell_impl": _CELLS,
    "python.ops.rnn_cell_wrapper_impl": _CELL_WRAPPERS,
}

MOVED = {
    "python.ops.rnn_cell_impl.assert_like_rnncell": f"{_CELL_WRAPPERS}:assert_like_rnncell",
    "core.protobuf.graph_debug_info_pb2": "tensorflow.core.framework.graph_debug_info_pb2",
    "python.data.ops.iterator_ops.IteratorV2": "tensorflow.python.data.ops.iterator_ops:OwnedIterator",
    "python.data.util.nest.is_sequence": "tensorflow.python.data.util.nest:is_nested",
    "python.feature_column.feature_column_v2.FeatureColumn": f"{_COLUMN_TYPES}:FeatureColumn",
    "python.framework.common_shapes.unknown_shape": ".legacy.shapes:unknown_shape",
    "python.framework.ops.RegisterShape": ".legacy.shapes:RegisterShape",
    **rows("python.framework.tensor_shape.", ".legacy.shapes:", "matrix scalar vector"),
    "python.layers.utils": "tensorflow.python.layers.utils",
    "python.pywrap_tensorflow.EventsWriter": "tensorflow.python.client._pywrap_events_writer:EventsWriter",
    "python.ops.variables.RefVariable": "tensorflow.python.ops.ref_variable:RefVariable",
    **rows(
        "python.saved_model.utils_impl.",
        "tensorflow.python.saved_model.path_helpers:",
        """get_assets_dir get_or_create_assets_dir get_or_create_variables_dir get_variables_dir
        get_variables_path""",
    ),
    "python.training.gen_training_ops": "tensorflow.python.ops.gen_training_ops",
    "python.training.training_ops": "tensorflow.python.ops.gen_training_ops",
    "python.util.nest.is_sequence": f"{V1}.nest.is_nested",
}

ADVICE = dict.fromkeys(
    PACKAGES, "It was private to TensorFlow. Use a public name, or copy it into your project."
)
