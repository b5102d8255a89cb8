"""What to use for the names of `tf.contrib` that the shim lacks. The longest prefix of a name decides."""


def _each(prefix: str, names: str, advice: str) -> dict[str, str]:
    return {f"contrib.{prefix}{name}": advice for name in names.split()}


_FOR_FAMILIES = {
    "all_reduce": "Use a tf.distribute strategy, or tf.distribute.NcclAllReduce.",
    "autograph": "Use tf.function, or tf.autograph.",
    "bayesflow": "Use tensorflow_probability.monte_carlo.",
    "boosted_trees": "Use the gradient boosted trees of the package ydf.",
    "checkpoint": "Use tf.train.Checkpoint and tf.Module.",
    "cloud": "Read gs:// paths as any other file. For BigQuery, use google-cloud-bigquery.",
    "cloud.configure_gcs": "Delete the call. TensorFlow reads GOOGLE_APPLICATION_CREDENTIALS by itself.",
    "compiler": "Use tf.function(jit_compile=True).",
    "constrained_optimization": "Use the package tensorflow-constrained-optimization.",
    "copy_graph": "Use tf.graph_util.import_graph_def.",
    "distributions": "Use tensorflow_probability.distributions.",
    "distributions.bijectors": "Use tensorflow_probability.bijectors.",
    "eager": "Eager execution is the default: use tf.GradientTape and tf.function.",
    "factorization": "Use tf.contrib.factorization.KMeans, or scikit-learn.",
    "feature_column": "Use the sequence columns of core, with tf_keras.experimental.SequenceFeatures.",
    "ffmpeg": "Use tf.audio for WAV files, and call ffmpeg through tf.numpy_function for the rest.",
    "graph_editor": "Call the function that builds the ops again, or use import_graph_def with an input_map.",
    "image": "Use tf.image or the Keras image layers.",
    "integrate": "Use tensorflow_probability.math.ode.",
    "keras": "Use tf.keras.",
    "layers": "Use tf.keras.layers, or tf.feature_column.",
    "linear_optimizer": "Use tf.train.FtrlOptimizer, which also has L1 and L2 terms.",
    "mixed_precision": "Use tf.compat.v1.mixed_precision.MixedPrecisionLossScaleOptimizer.",
    "model_pruning": "Use tensorflow_model_optimization.sparsity.keras.",
    "nn": "Use tf.nn.",
    "opt": "Use tf.keras.optimizers, or subclass tf.compat.v1.train.Optimizer.",
    "optimizer_v2": "Use the class of this name in tf.compat.v1.train, or tf_keras.optimizers.legacy.",
    "quantization": "Use the op of this name in tf.quantization or tf.raw_ops.",
    "quantize": (
        "Quantize after training with tf.lite.TFLiteConverter, "
        "or during it with tensorflow_model_optimization.quantization.keras."
    ),
    "receptive_field": "Use the package receptive_field.",
    "recurrent": "Use tf.nn.dynamic_rnn.",
    "resampler": "Use tf.contrib.image.dense_image_warp, which takes offsets instead of places.",
    "summary": "Use tf.summary.",
    "tensor_forest": "Use ydf.RandomForestLearner, or scikit-learn's RandomForestClassifier.",
    "tensorrt": "Use tf.experimental.tensorrt.Converter, on a TensorFlow that was built with TensorRT.",
    "tfprof": "Use tf.compat.v1.profiler.",
    "timeseries": "Use tensorflow_probability.sts, or tf.keras.utils.timeseries_dataset_from_array.",
    "training": "Use tf.data for batching and sampling, and tf.train for the rest.",
}

ADVICE = {
    "contrib": "Use its successor in TensorFlow 2, or copy the function into your project.",
    **{f"contrib.{family}": advice for family, advice in _FOR_FAMILIES.items()},
    **_each("distributions.", "WishartCholesky WishartFull", "Use tfp.distributions.WishartTriL."),
    **_each("distributions.bijectors.", "Affine", "Chain tfp.bijectors.Shift with ScaleMatvecTriL."),
    **_each(
        "eager.",
        "restore_network_checkpoint restore_variables_on_create save_network_checkpoint",
        "Use tfe.Saver on variables that exist, or tf.train.Checkpoint, which also restores later ones.",
    ),
    **_each(
        "eager.",
        "errstate inf_callback inf_nan_callback nan_callback seterr",
        "Use tf.debugging.enable_check_numerics.",
    ),
    **_each("factorization.", "GMM GmmAlgorithm gmm", "Use sklearn.mixture.GaussianMixture."),
    **_each("factorization.", "WALSMatrixFactorization WALSModel", "Use the package implicit."),
    **_each("ffmpeg.", "decode_audio", "Use tf.audio.decode_wav, on files converted to 16-bit WAV."),
    **_each("framework.", "zero_initializer", "Run the initializer of a variable that starts as tf.zeros."),
    **_each("image.", "bipartite_match", "Use scipy.optimize.linear_sum_assignment in tf.numpy_function."),
    **_each("image.", "connected_components", "Use skimage.measure.label in tf.numpy_function."),
    **_each("keras.wrappers.", "scikit_learn", "Use the package scikeras."),
    **_each("opt.", "AdamGSOptimizer", "Use tf.train.AdamOptimizer."),
    **_each("opt.", "LazyAdamGSOptimizer", "Use tf.contrib.opt.LazyAdamOptimizer."),
    **_each("saved_model.", "load_keras_model", "Use tf.keras.models.load_model."),
    **_each("saved_model.", "python save_keras_model", "Use the model's own save or export."),
    **_each("summary.", "create_db_writer", "Use tf.contrib.summary.create_file_writer."),
    **_each("tfprof.", "ProfileContext", "Use tf.profiler.experimental.Profile."),
    **_each(
        "training.",
        "NextQueuedSequenceBatch SequenceQueueingStateSaver batch_sequences_with_states",
        "Cut the sequences with Dataset.window, and carry the state in a variable or a stateful Keras RNN.",
    ),
    **_each("training.", "weighted_resample", "Use tf.contrib.training.resample_at_rate."),
}
