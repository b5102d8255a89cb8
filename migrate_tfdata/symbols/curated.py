"""What comparing object identities cannot tell about a TF1 name."""


def names(text: str, prefix: str = "") -> frozenset[str]:
    return frozenset(prefix + name for name in text.split())


def _moved(text: str, old: str, new: str) -> dict[str, str]:
    return {old + name: new + name for name in text.split()}


_REDUCTIONS = (
    "reduce_all reduce_any reduce_logsumexp reduce_max reduce_mean reduce_min reduce_prod reduce_sum"
)
_ASSERTS = """assert_equal assert_greater assert_greater_equal assert_integer assert_less assert_less_equal
    assert_near assert_negative assert_non_negative assert_non_positive assert_none_equal assert_positive
    assert_rank assert_rank_at_least assert_rank_in assert_scalar assert_type"""
_GFILE = {
    "Copy": "copy",
    "DeleteRecursively": "rmtree",
    "Exists": "exists",
    "FastGFile": "GFile",
    "Glob": "glob",
    "IsDirectory": "isdir",
    "ListDirectory": "listdir",
    "MakeDirs": "makedirs",
    "MkDir": "mkdir",
    "Remove": "remove",
    "Rename": "rename",
    "Stat": "stat",
    "Walk": "walk",
}

# Another object in TF2, with the same results once the arguments are matched up by name.
_KEEPS_ITS_NAME = f"""{_REDUCTIONS} argmax argmin boolean_mask case cond constant convert_to_tensor device
    feature_column.categorical_column_with_vocabulary_file feature_column.make_parse_example_spec
    executing_eagerly expand_dims foldl foldr gather gather_nd map_fn name_scope norm ones_like pad
    reverse_sequence scalar_mul scan shape size squeeze transpose while_loop zeros_like
    data.Dataset data.FixedLengthRecordDataset data.Iterator data.TFRecordDataset data.TextLineDataset
    data.experimental.Counter data.experimental.CsvDataset data.experimental.RandomDataset
    data.experimental.SqlDataset data.experimental.choose_from_datasets
    data.experimental.make_batched_features_dataset data.experimental.make_csv_dataset
    data.experimental.sample_from_datasets debugging.assert_all_finite debugging.assert_shapes
    image.crop_and_resize io.decode_csv io.decode_raw io.parse_example io.parse_single_example
    io.serialize_many_sparse io.serialize_sparse linalg.norm lookup.StaticHashTable
    lookup.StaticVocabularyTable math.argmax math.argmin math.bincount math.confusion_matrix
    math.count_nonzero math.in_top_k math.log_softmax math.scalar_mul math.softmax nn.avg_pool
    nn.avg_pool2d nn.conv1d nn.conv2d nn.conv3d nn.depth_to_space nn.depthwise_conv2d nn.dropout
    nn.embedding_lookup nn.in_top_k nn.log_softmax nn.max_pool nn.moments
    nn.sigmoid_cross_entropy_with_logits nn.softmax nn.softmax_cross_entropy_with_logits nn.space_to_depth
    nn.sparse_softmax_cross_entropy_with_logits nn.weighted_cross_entropy_with_logits random.poisson
    sparse.add sparse.concat sparse.reduce_max sparse.reduce_sum sparse.segment_mean sparse.segment_sum
    sparse.split strings.length strings.reduce_join strings.substr strings.to_hash_bucket
    strings.to_number"""
EQUIVALENT = {
    **_moved(_KEEPS_ITS_NAME, "", ""),
    **_moved(_REDUCTIONS, "math.", "math."),
    **_moved(_ASSERTS, "", "debugging."),
    **_moved(_ASSERTS, "debugging.", "debugging."),
    **_moved("assert_equal assert_greater assert_less assert_rank", "", ""),
    **_moved("decode_csv decode_raw parse_example parse_single_example", "", "io."),
    **_moved("serialize_many_sparse serialize_sparse", "", "io."),
    **_moved("bincount confusion_matrix count_nonzero", "", "math."),
    **_moved("depth_to_space space_to_depth", "", "nn."),
    **_moved("add concat reduce_max reduce_sum segment_mean segment_sum split", "sparse_", "sparse."),
    **_moved("reduce_join substr", "", "strings."),
    **_moved("to_hash_bucket to_number", "string_", "strings."),
    **{f"gfile.{old}": f"io.gfile.{new}" for old, new in _GFILE.items()},
    **_moved(
        """AUTOTUNE Counter CsvDataset Optional RandomDataset Reducer SqlDataset TFRecordWriter
        bucket_by_sequence_length choose_from_datasets copy_to_device dense_to_sparse_batch
        enumerate_dataset get_single_element group_by_reducer group_by_window ignore_errors
        make_batched_features_dataset make_csv_dataset map_and_batch parallel_interleave
        parse_example_dataset prefetch_to_device rejection_resample sample_from_datasets scan
        shuffle_and_repeat unbatch unique""",
        "contrib.data.",
        "data.experimental.",
    ),
    **_moved("KeyValueTensorInitializer TextFileIndex TextFileInitializer", "contrib.lookup.", "lookup."),
    "contrib.lookup.HashTable": "lookup.StaticHashTable",
    "contrib.lookup.IdTableWithHashBuckets": "lookup.StaticVocabularyTable",
    "arg_max": "argmax",
    "arg_min": "argmin",
    "floor_div": "math.floordiv",
    "manip.gather_nd": "gather_nd",
    "multinomial": "random.categorical",
    "nn.softmax_cross_entropy_with_logits_v2": "nn.softmax_cross_entropy_with_logits",
    "random.multinomial": "random.categorical",
    "random.set_random_seed": "random.set_seed",
    "random_poisson": "random.poisson",
    "set_random_seed": "random.set_seed",
    "verify_tensor_all_finite": "debugging.assert_all_finite",
}

# A TF1 parameter that the TF2 function lacks takes the first of these that it has.
RENAMED_PARAMETERS = {
    "box_ind": ("box_indices",),
    "bytes": ("input_bytes",),
    "concat_dim": ("axis",),
    "dim": ("axis",),
    "dimension": ("axis",),
    "batch_dim": ("batch_axis",),
    "device_name_or_function": ("device_name",),
    "dirname": ("path",),
    "filename": ("path", "pattern"),
    "filter": ("filters",),
    "fn1": ("true_fn",),
    "fn2": ("false_fn",),
    "in_order": ("topdown",),
    "input_tensor": ("input",),
    "keep_dims": ("keepdims",),
    "msg": ("message",),
    "newname": ("dst",),
    "newpath": ("dst",),
    "oldname": ("src",),
    "oldpath": ("src",),
    "output_dtype": ("dtype",),
    "preferred_dtype": ("dtype_hint",),
    "reduction_axes": ("axis",),
    "reduction_indices": ("axis",),
    "seq_dim": ("seq_axis",),
    "split_dim": ("axis",),
    "squeeze_dims": ("axis",),
    "string_tensor": ("input",),
    "t": ("x",),
    "targets": ("labels",),
    "tensor": ("input",),
    "thresh": ("threshold",),
    "value": ("input",),
}
# Private names that programs often import, with the public TF1 names of the same things.
PUBLIC_NAMES = {
    **_moved("app flags gfile test", "python.platform.", ""),
    **_moved("dtypes errors", "python.framework.", ""),
    **_moved("Dataset Iterator TFRecordDataset TextLineDataset", "python.data.", "data."),
    "python.data.ops.dataset_ops.Dataset": "data.Dataset",
    "python.data.ops.dataset_ops.DatasetV2": "data.Dataset",
    "python.framework.constant_op.constant": "constant",
    "python.lib.io.file_io.FileIO": "gfile.GFile",
    **_moved(
        "HashTable index_table_from_tensor index_to_string_table_from_tensor",
        "python.ops.lookup_ops.",
        "contrib.lookup.",
    ),
    "contrib.slim.python.slim.queues.QueueRunners": "contrib.slim.queues.QueueRunners",
    "python.keras": "keras",
    "contrib.keras": "keras",
    "contrib.eager.enable_eager_execution": "enable_eager_execution",
    "python.framework.errors_impl": "errors",
    "python.util.nest.is_sequence": "nest.is_nested",
    "python.platform.tf_logging": "logging",
}
# In TF2 these modules hold Keras's classes, and these functions of Keras's.
KERAS_ALIASES = names("initializers losses metrics optimizers")
KERAS_FUNCTIONS = names(
    """constant glorot_normal glorot_uniform he_normal he_uniform identity lecun_normal lecun_uniform
    mean_absolute_error mean_squared_error ones orthogonal random_normal random_uniform truncated_normal
    variance_scaling zeros"""
)
# These never changed a result, so they can go where TF2 lacks them.
IDLE_PARAMETERS = names("optimize shared_name use_cudnn_on_gpu validate_indices verify_shape")

# By canonical name: the types of the first argument that TF2 refuses or treats otherwise, and what to do.
CHANGED_FOR_TYPES: dict[str, tuple[tuple[str, ...], str]] = {
    **dict.fromkeys(
        names(
            "adjust_contrast adjust_hue adjust_saturation random_contrast random_hue random_saturation",
            "image.",
        ),
        (("float16",), "cast the picture to float32 and back"),
    ),
    "realdiv": (("int", "uint"), "use `tf.truncatediv`"),
    "reduce_variance": (("int", "uint"), "cast the values to float32 first"),
    "truncatediv": (("float",), "use `tf.realdiv`"),
}

# These work eagerly, and TF2 has nothing that gives the same results.
STAYS_COMPAT = names(
    """Dimension Event Print SparseTensorValue Summary app batch_gather batch_to_space batch_to_space_nd
    clip_by_average_norm convert_to_tensor_or_sparse_tensor div extract_image_patches flags logging py_func
    resource_loader setdiff1d space_to_batch sparse_matmul sparse_merge sparse_reduce_max_sparse
    sparse_reduce_sum_sparse sparse_to_dense string_split where test.get_temp_dir train.NewCheckpointReader
    train.summary_iterator io.TFRecordCompressionType io.tf_record_iterator
    python_io.TFRecordCompressionType python_io.tf_record_iterator ragged.RaggedTensorValue
    ragged.constant_value data.get_output_classes data.get_output_shapes data.get_output_types
    image nn.xw_plus_b nn.pool nn.convolution nn.conv2d_transpose nn.dilation2d nn.erosion2d
    nn.separable_conv2d nn.ctc_beam_search_decoder nn.embedding_lookup_sparse nn.weighted_moments
    sparse.merge sparse.reduce_max_sparse sparse.reduce_sum_sparse strings.split
    convert_to_tensor_or_indexed_slices manip.batch_to_space_nd nn.depthwise_conv2d_native nn.relu_layer
    random.stateless_multinomial sparse_segment_sqrt_n"""
)

NAMED_CASTS = names("to_bfloat16 to_complex128 to_complex64 to_double to_float to_int32 to_int64")

# Gone from TF2, but a rule in rules/names writes what they did.
REBUILT = (
    NAMED_CASTS
    | names("TRAIN EVAL PREDICT", "estimator.ModeKeys.")
    | names("TRAIN EVAL INFER", "contrib.learn.ModeKeys.")
    | names(
        """assert_element_shape batch_and_drop_remainder padded_batch_and_drop_remainder reduce_dataset
        sliding_window_batch sloppy_interleave""",
        "contrib.data.",
    )
    | names(
        """index_table_from_file index_table_from_tensor index_to_string_table_from_file
        index_to_string_table_from_tensor string_to_index_table_from_file
        string_to_index_table_from_tensor""",
        "contrib.lookup.",
    )
)

SESSIONS = names("Session InteractiveSession")
MONITORED_SESSIONS = names("MonitoredSession MonitoredTrainingSession SingularMonitoredSession", "train.")
SESSION_OPTIONS = names("ConfigProto GPUOptions GraphOptions OptimizerOptions RunOptions")
PLACEHOLDERS = names("placeholder placeholder_with_default")
ITERATOR_MAKERS = names(
    "make_initializable_iterator make_one_shot_iterator Iterator.from_structure Iterator.from_string_handle",
    "data.",
)
# With no variables in the graph, and tables that fill themselves, these have nothing left to do.
IDLE_INITIALIZERS = names(
    """global_variables_initializer initialize_all_tables initialize_all_variables initialize_local_variables
    initializers.global_variables initializers.local_variables initializers.tables_initializer
    local_variables_initializer tables_initializer"""
)
MODE_SWITCHES = names(
    """disable_control_flow_v2 disable_eager_execution disable_resource_variables disable_v2_behavior
    disable_v2_tensorshape enable_control_flow_v2 enable_eager_execution enable_resource_variables
    enable_v2_behavior enable_v2_tensorshape reset_default_graph"""
)
# These serve a model where there is one. Otherwise they only open a session, or store the graph.
SESSION_HELPERS = names("contrib.learn.run_n summary.FileWriter train.Supervisor")
# These disappear with the flow that they serve.
PLUMBING = (
    SESSIONS
    | MONITORED_SESSIONS
    | SESSION_HELPERS
    | SESSION_OPTIONS
    | PLACEHOLDERS
    | ITERATOR_MAKERS
    | IDLE_INITIALIZERS
    | MODE_SWITCHES
    | names("get_default_graph get_default_session variable_scope")
)

PRODUCERS = names("input_producer range_input_producer slice_input_producer string_input_producer", "train.")
HAND_BUILT_QUEUES = names("FIFOQueue PaddingFIFOQueue PriorityQueue RandomShuffleQueue")
# One of these can become a dataset, if the program fills it without threads.
FIFO_QUEUES = names("FIFOQueue queue.FIFOQueue")
READERS = names("FixedLengthRecordReader TFRecordReader TextLineReader WholeFileReader")
BATCHERS = names(
    "batch batch_join maybe_batch maybe_shuffle_batch shuffle_batch shuffle_batch_join", "train."
)
_SLIM_RUNNERS = names("contrib.slim.queues.QueueRunners")
THREADS = names("Coordinator queue_runner.start_queue_runners start_queue_runners", "train.") | _SLIM_RUNNERS
MATCHERS = names("io.match_filenames_once train.match_filenames_once")
TRANSLATED_QUEUES = PRODUCERS | READERS | BATCHERS | THREADS | MATCHERS
QUEUES = (
    PRODUCERS
    | HAND_BUILT_QUEUES
    | READERS
    | BATCHERS
    | _SLIM_RUNNERS
    | names("IdentityReader io.match_filenames_once queue")
    | names(
        """QueueRunner add_queue_runner limit_epochs match_filenames_once maybe_batch_join
        maybe_shuffle_batch_join queue_runner start_queue_runners""",
        "train.",
    )
)
# These build queues of their own, and add runners for them to the graph. They go by their last part.
RUNNER_MAKERS = names(
    """BigQueryReader DatasetDataProvider ParallelReader SyncReplicasOptimizer batch_sequences_with_states
    bucket bucket_by_sequence_length parallel_read prefetch_queue queue_parsed_features read_batch_examples
    read_batch_features read_batch_record_features read_keyed_batch_examples read_keyed_batch_features
    rejection_sample single_pass_read skip_gram_sample stratified_sample"""
)

# A name that starts with one of these lets a graph, or an iterator's position, leave the process.
EXPORTS = (
    *("graph_util", "io.write_graph", "train.export_meta_graph", "train.write_graph"),
    *("lite.TFLiteConverter", "lite.TocoConverter"),
    *("saved_model.Builder", "saved_model.builder", "saved_model.simple_save"),
    *("contrib.data.make_saveable", "data.experimental.make_saveable"),
)
GRAPH_LOADERS = ("import_graph_def", "saved_model.load", "train.import_meta_graph")
# TF2 has these names too, but TF1 code that uses them depends on a graph.
GRAPH_BOUND = names(
    "data.experimental.make_saveable_from_iterator graph_util import_graph_def io.write_graph keras lite"
) | names("train.write_graph train.ExponentialMovingAverage")
