"""The input pipelines and lookup tables of `tf.contrib`."""

from compat_shims.provided.sources import V1, rows

ADDED: dict[str, str] = {
    **rows(
        "contrib.data.",
        f"{V1}.data.experimental.",
        """AUTOTUNE Counter CsvDataset Optional RandomDataset Reducer SqlDataset TFRecordWriter
        bucket_by_sequence_length choose_from_datasets copy_to_device dense_to_sparse_batch
        enumerate_dataset get_next_as_optional get_single_element group_by_reducer group_by_window
        ignore_errors make_saveable_from_iterator map_and_batch parallel_interleave
        parse_example_dataset prefetch_to_device sample_from_datasets scan unbatch unique""",
    ),
    **rows(
        "contrib.data.",
        ".legacy.transformations:",
        """batch_and_drop_remainder make_batched_features_dataset make_csv_dataset
        padded_batch_and_drop_remainder read_batch_features rejection_resample shuffle_and_repeat
        sloppy_interleave""",
    ),
    **rows("contrib.data.", ".data:", "assert_element_shape reduce_dataset sliding_window_batch"),
    **rows(
        "contrib.lookup.",
        ".internals:lookup.",
        """FastHashSpec HasherSpec IdTableWithHashBuckets InitializableLookupTableBase
        KeyValueTensorInitializer LookupInterface MutableHashTable StrongHashSpec TableInitializerBase
        TextFileIdTableInitializer TextFileIndex TextFileInitializer TextFileStringTableInitializer
        index_table_from_file index_to_string_table_from_file""",
    ),
    "contrib.lookup.MutableDenseHashTable": ".internals:lookup.DenseHashTable",
    **rows(
        "contrib.lookup.",
        ".legacy.lookup:",
        """HashTable index_table_from_tensor index_to_string index_to_string_table_from_tensor
        string_to_index string_to_index_table_from_file string_to_index_table_from_tensor""",
    ),
}

_NO_STATISTICS = "Use the TensorFlow Profiler."
_SAVE_ITERATOR = "Save the iterator with tf.train.Checkpoint or make_saveable_from_iterator."
# What to use for the names that are still missing. The longest prefix of a name decides.
ADVICE = {
    "contrib.data.CheckpointInputPipelineHook": _SAVE_ITERATOR,
    **{
        f"contrib.data.{name}": f"Use tf.data.{name}, whose `map` takes num_parallel_calls for num_threads."
        for name in ("Dataset", "FixedLengthRecordDataset", "TFRecordDataset", "TextLineDataset")
    },
    "contrib.data.Iterator": "Use tf.compat.v1.data.Iterator.",
    "contrib.data.LMDBDataset": "Read the database with the lmdb package and Dataset.from_generator.",
    "data.experimental.CheckpointInputPipelineHook": _SAVE_ITERATOR,
    "data.experimental.MapVectorizationOptions": "Call batch before map.",
    "data.experimental.StatsAggregator": _NO_STATISTICS,
    "data.experimental.StatsOptions": _NO_STATISTICS,
    "data.experimental.bytes_produced_stats": _NO_STATISTICS,
    "data.experimental.latency_stats": _NO_STATISTICS,
}
