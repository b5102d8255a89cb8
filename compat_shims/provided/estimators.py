"""Estimator, `tf.contrib.learn` and the example datasets."""

from compat_shims.provided.sources import ESTIMATOR_MODULES, rows

_LEARN = "contrib.learn.python.learn"
_OURS = ".contrib.learn"

_DATASETS = {
    **rows(f"{_LEARN}.datasets.", f"{_OURS}.datasets:", "DATASETS load_dataset"),
    **rows(f"{_LEARN}.datasets.", f"{_OURS}.synthetic:", "SYNTHETIC make_dataset"),
    **rows(
        f"{_LEARN}.datasets.base.",
        f"{_OURS}.datasets:",
        "Dataset Datasets load_boston load_csv_with_header load_csv_without_header load_iris shrink_csv",
    ),
    f"{_LEARN}.datasets.base.maybe_download": f"{_OURS}.downloads:maybe_download",
    f"{_LEARN}.datasets.mnist": f"{_OURS}.mnist",
    **rows(f"{_LEARN}.datasets.synthetic.", f"{_OURS}.synthetic:", "circles spirals"),
    **rows(
        f"{_LEARN}.datasets.text_datasets.",
        f"{_OURS}.datasets:",
        "DBPEDIA_URL load_dbpedia maybe_download_dbpedia",
    ),
    "examples.tutorials.mnist.input_data.read_data_sets": f"{_OURS}.mnist:read_data_sets",
    **rows(
        "examples.tutorials.mnist.mnist.",
        f"{_OURS}.mnist_network:",
        "IMAGE_PIXELS IMAGE_SIZE NUM_CLASSES evaluation inference loss training",
    ),
}

_LEARN_ESTIMATORS = {
    **rows(
        "contrib.learn.",
        f"{_OURS}.canned:",
        """DNNClassifier DNNLinearCombinedClassifier DNNLinearCombinedRegressor DNNRegressor LinearClassifier
        LinearRegressor""",
    ),
    **rows("contrib.learn.", f"{_OURS}.estimator:", "Estimator NotFittedError SKCompat"),
    "contrib.learn.Experiment": f"{_OURS}.experiment:Experiment",
    "contrib.learn.learn_runner.run": f"{_OURS}.experiment:run",
    **rows(
        f"{_LEARN}.",
        f"{_OURS}.exports:",
        """ExportStrategy InputFnOps build_default_serving_input_fn build_parsing_serving_input_fn
        make_export_strategy""",
    ),
    **rows(
        f"{_LEARN}.",
        f"{_OURS}.feeding:",
        """infer_real_valued_columns_from_input infer_real_valued_columns_from_input_fn numpy_input_fn
        pandas_input_fn""",
    ),
    **rows("contrib.learn.", f"{_OURS}.model_ops:", "MetricSpec ModelFnOps PredictionKey ProblemType"),
    **rows(
        "contrib.learn.monitors.",
        f"{_OURS}.monitors:",
        "BaseMonitor EveryN ValidationMonitor replace_monitors_with_hooks",
    ),
    **rows(f"{_LEARN}.", f"{_OURS}.run_config:", "Environment RunConfig TaskType"),
}

_COLUMNS = {
    **rows("contrib.layers.", ".contrib.columns.crossing:", "SPARSE_FEATURE_CROSS_DEFAULT_HASH_KEY"),
    **rows(
        "contrib.layers.",
        ".contrib.columns.makers:",
        """bucketized_column create_feature_spec_for_parsing crossed_column embedding_column
        infer_real_valued_columns one_hot_column real_valued_column sparse_column_with_hash_bucket
        sparse_column_with_integerized_feature sparse_column_with_keys sparse_column_with_vocabulary_file
        weighted_sparse_column""",
    ),
    **rows(
        "contrib.layers.",
        ".contrib.columns.layers:",
        "input_from_feature_columns weighted_sum_from_feature_columns",
    ),
}

# Most of `contrib.tpu` and `contrib.cluster_resolver` had public names too, and so needs no rows.
ADDED: dict[str, str] = {
    "estimator": f"{ESTIMATOR_MODULES}.api._v1.estimator",
    # An input function that only compares its mode need not load Estimator and Keras.
    "estimator.ModeKeys": ".legacy.mode_keys:ModeKeys",
    "contrib.learn.ModeKeys": ".legacy.mode_keys:LearnModeKeys",
    **_COLUMNS,
    **_DATASETS,
    **_LEARN_ESTIMATORS,
    **rows("contrib.distribute.", ".contrib.distribute:", "AllReduceCrossDeviceOps MirroredStrategy"),
    **rows(
        "contrib.tpu.",
        "tensorflow.python.tpu.ops.tpu_ops:",
        "infeed_dequeue infeed_dequeue_tuple infeed_enqueue infeed_enqueue_tuple outfeed_dequeue"
        " outfeed_dequeue_tuple outfeed_enqueue outfeed_enqueue_tuple",
    ),
    **rows("contrib.tpu.", "tensorflow.python.tpu.training_loop:", "repeat while_loop"),
    "contrib.tpu.InfeedQueue": "tensorflow.python.tpu.tpu_feed:InfeedQueue",
    "contrib.estimator.add_metrics": f"{ESTIMATOR_MODULES}.extenders:add_metrics",
    **rows(
        "contrib.estimator.",
        ".contrib.estimator:",
        """binary_classification_head clip_gradients_by_norm export_all_saved_models
        export_saved_model_for_mode forward_features logistic_regression_head multi_class_head
        poisson_regression_head regression_head""",
    ),
    **rows("contrib.predictor.", ".contrib.predictor:", "from_estimator from_saved_model"),
    **rows(
        "contrib.learn.preprocessing.",
        f"{_OURS}.preprocessing:",
        "ByteProcessor CategoricalProcessor CategoricalVocabulary TOKENIZER_RE VocabularyProcessor tokenizer",
    ),
    **rows(
        "contrib.learn.",
        f"{_OURS}.readers:",
        "read_batch_examples read_batch_features read_batch_record_features read_keyed_batch_examples",
    ),
    **rows(f"{_LEARN}.graph_actions.", f"{_OURS}.graph_actions:", "infer run_feeds run_feeds_iter run_n"),
}

# What to use for the names that are still missing. The longest prefix of a name decides.
ADVICE = {
    "contrib.distribute": "Use tf.distribute.",
    "contrib.estimator": "Use its successor in tf.estimator, or train a Keras model.",
    "contrib.learn": "Use tf.estimator, or train a Keras model and read its data with tf.data.",
    "contrib.tpu": "Use tf.distribute.TPUStrategy.",
    "estimator": "Train a Keras model or write a loop; compat_shims.as_dataset(input_fn) gives the data.",
    **dict.fromkeys(
        [f"estimator.BoostedTrees{kind}" for kind in ("Classifier", "Estimator", "Regressor")],
        "Use tensorflow_decision_forests or ydf.",
    ),
    "examples": "Use tf.keras.datasets or tensorflow_datasets.",
}
