"""The layers, optimizers and utilities of `tf.contrib`."""

from compat_shims.provided.sources import SLIM, V1, rows

ADDED: dict[str, str] = {
    **rows(
        "contrib.framework.",
        f"{V1}.train.",
        """create_global_step get_global_step get_or_create_global_step init_from_checkpoint
        list_variables load_checkpoint load_variable""",
    ),
    **rows("contrib.framework.", f"{V1}.", "TensorSpec argsort is_tensor nest sort"),
    "contrib.signal": f"{V1}.signal",
    "contrib.util.constant_value": f"{V1}.get_static_value",
    **rows("contrib.util.", f"{V1}.", "make_ndarray make_tensor_proto"),
    "contrib.training.HParams": ".legacy.hparams:HParams",
    "contrib.slim": SLIM,
    "contrib.slim.python.slim": SLIM,
    **rows(
        "contrib.framework.",
        f"{SLIM}:",
        """add_arg_scope add_model_variable arg_scope assign_from_checkpoint assign_from_checkpoint_fn
        assign_from_values filter_variables get_local_variables get_model_variables
        get_trainable_variables get_unique_variable get_variables get_variables_by_name
        get_variables_by_suffix get_variables_to_restore local_variable model_variable variable""",
    ),
    **rows(
        "contrib.layers.",
        f"{SLIM}:",
        """apply_regularization avg_pool2d batch_norm bias_add conv2d conv2d_transpose convolution2d
        convolution2d_transpose dropout flatten fully_connected instance_norm l1_l2_regularizer
        l1_regularizer l2_regularizer layer_norm linear max_pool2d one_hot_encoding repeat
        separable_conv2d separable_convolution2d softmax stack sum_regularizer
        variance_scaling_initializer xavier_initializer xavier_initializer_conv2d""",
    ),
    "contrib.layers.optimize_loss": f"{SLIM}.layers.optimizers:optimize_loss",
    **rows(
        "contrib.layers.python.layers.",
        f"{SLIM}.layers.",
        "initializers layers normalization optimizers regularizers utils",
    ),
    **rows("contrib.framework.python.ops.", f"{SLIM}:", "add_arg_scope arg_scope"),
    "contrib.framework.python.ops.variables": f"{SLIM}.ops.variables",
    **rows(
        "contrib.losses.",
        f"{SLIM}.losses.loss_ops:",
        """absolute_difference add_loss cosine_distance get_losses get_regularization_losses get_total_loss
        hinge_loss log_loss mean_squared_error sigmoid_cross_entropy softmax_cross_entropy
        sparse_softmax_cross_entropy""",
    ),
    **rows(
        "contrib.metrics.",
        f"{SLIM}.metrics.metric_ops:",
        """aggregate_metric_map aggregate_metrics streaming_accuracy streaming_auc streaming_concat
        streaming_mean streaming_mean_absolute_error streaming_mean_iou streaming_mean_squared_error
        streaming_precision streaming_recall streaming_recall_at_k streaming_root_mean_squared_error""",
    ),
}

# What to use for the names that are still missing. The longest prefix of a name decides.
ADVICE = {
    "contrib": "Use its successor in TensorFlow 2, or copy the function into your project.",
    "contrib.distributions": "Use tensorflow_probability.distributions.",
    "contrib.eager": "Eager execution is the default: use tf.GradientTape and tf.function.",
    "contrib.image": "Use tf.image or the Keras image layers.",
    "contrib.keras": "Use tf.keras.",
    "contrib.layers": "Use tf.keras.layers, or tf_slim.",
    "contrib.lite": "Use tf.lite.",
    "contrib.losses": "Use tf.compat.v1.losses or tf.keras.losses.",
    "contrib.metrics": "Use tf.compat.v1.metrics or tf.keras.metrics.",
    "contrib.opt": "Use tf.keras.optimizers.",
    "contrib.summary": "Use tf.summary.",
    "contrib.training": "Use tf.data for batching and bucketing, and tf.train for the rest.",
    "config.experimental_list_devices": "Use tf.config.list_logical_devices.",
}
