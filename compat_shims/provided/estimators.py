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

ADDED: dict[str, str] = {
    "estimator": f"{ESTIMATOR_MODULES}.api._v1.estimator",
    # An input function that only compares its mode need not load Estimator and Keras.
    "estimator.ModeKeys": ".legacy.mode_keys:ModeKeys",
    "contrib.learn.ModeKeys": ".legacy.mode_keys:LearnModeKeys",
    **_DATASETS,
    **rows(
        "contrib.learn.preprocessing.",
        f"{_OURS}.preprocessing:",
        "ByteProcessor CategoricalProcessor CategoricalVocabulary TOKENIZER_RE VocabularyProcessor tokenizer",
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
