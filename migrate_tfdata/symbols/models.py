"""What the names that need a graph depend on. Most go by their last part, as contrib has them too."""

from migrate_tfdata.symbols.curated import names

VARIABLE_MAKERS = names("Variable get_local_variable get_variable local_variable model_variable variable")
VARIABLE_INITIALIZERS = names("initialize_variables variables_initializer")
VARIABLE_COLLECTIONS = names(
    """biases global_step global_variables local_variables metric_variables model_variables
    moving_average_variables trainable_variables variables weights"""
)
COLLECTION_READERS = names("get_collection get_collection_ref")
_GRAPH_SEARCHES = names("as_graph_element get_operation_by_name get_operations get_tensor_by_name")
GRAPH_LOOKUPS = COLLECTION_READERS | _GRAPH_SEARCHES
# These find ops in the graph by themselves.
GATHERERS = _GRAPH_SEARCHES | names(
    """add_check_numerics_ops all_summary_ops all_v2_summary_ops convert_collection_to_dict create_train_op
    get_losses get_regularization_loss get_regularization_losses get_total_loss import_graph_def
    import_meta_graph merge_all merge_all_summaries optimize_loss summarize_activations
    summarize_collection"""
)
# These build no op where their argument already has the type.
MAY_GIVE_THEIR_ARGUMENT = names("cast convert_to_tensor to_double to_float to_int32 to_int64")

METHODS_THAT_USE_ALL_ARGUMENTS = names(
    """__call__ apply apply_gradients call compute_gradients enqueue enqueue_many log_prob minimize prob
    put"""
)
METHODS_THAT_GIVE_VARIABLES = names("average get_slot variables variables_to_restore")
OPS_OF_A_LAYER = names(
    """get_input_at get_losses_for get_output_at get_updates_for inbound_nodes input input_mask inputs layers
    losses metrics output output_mask outputs state_updates updates"""
)
TENSOR_METHODS = names("assign assign_add assign_sub get_shape items keys numpy pop set_shape update values")

# What an event writer is asked where it stores more than the graph.
EVENT_METHODS = names("add_event add_meta_graph add_run_metadata add_session_log add_summary get_logdir")
KERAS_RUNS = names("evaluate fit predict")
# Packages that make variables in the default graph.
MODEL_LIBRARIES = ("sonnet.", "tensorflow_hub.", "tensorlayer.", "tensorpack.", "tf_slim.", "tflearn.")

_FAMILIES = (
    *("assign", "gradients", "layers.", "losses.", "nn.", "scatter_", "summary."),
    *("contrib.crf.", "contrib.layers.", "contrib.losses.", "contrib.rnn.static_", "contrib.slim.losses."),
)
_OTHERS = names(
    """avg_pool2d batch_norm conv2d conv2d_transpose create_train_op dropout flatten fully_connected
    input_layer layer_norm linear_model max_pool2d one_hot_encoding repeat separable_conv2d sequence_loss
    softmax stack"""
)


def uses_all_arguments(name: str) -> bool:
    """Whether running the result runs each tensor that the call is given. A class only keeps them."""
    leaf = name.rpartition(".")[2]
    return not leaf[:1].isupper() and (name.startswith(_FAMILIES) or leaf in _OTHERS)


def is_metric(name: str) -> bool:
    """These give a value, which only reads variables, and the op that updates it."""
    leaf = name.rpartition(".")[2]
    return name.startswith("metrics.") or (name.startswith("contrib.") and leaf.startswith("streaming_"))
