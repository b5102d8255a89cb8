"""The layers, optimizers and utilities of `tf.contrib`.

A name that was the same object as a public one, such as all of `contrib.keras`, needs no row.
"""

from compat_shims.provided.sources import SLIM, V1, rows
from compat_shims.provided.successors import ADVICE

__all__ = ["ADDED", "ADVICE"]

_PRIVATE = "tensorflow.python"
_TFP = "tensorflow_probability"

_FROM_SLIM = {
    **dict.fromkeys(["contrib.slim", "contrib.slim.python.slim"], SLIM),
    "contrib.slim.nets": f"{SLIM}.nets",
    "contrib.layers": f"{SLIM}.layers",
    **rows(
        "contrib.layers.python.layers.",
        f"{SLIM}.layers.",
        "initializers layers normalization optimizers regularizers rev_block_lib summaries utils",
    ),
    **rows("contrib.layers.python.ops.", f"{SLIM}.layers.", "bucketization_op sparse_ops"),
    **dict.fromkeys(["contrib.framework", "contrib.framework.python.ops.variables"], f"{SLIM}.ops.variables"),
    **rows(
        "contrib.framework.",
        f"{SLIM}:",
        "add_arg_scope arg_scope arg_scoped_arguments current_arg_scope has_arg_scope",
    ),
    **dict.fromkeys(["contrib.losses", "contrib.losses.python.losses.loss_ops"], f"{SLIM}.losses.loss_ops"),
    **dict.fromkeys(
        ["contrib.losses.python.metric_learning", "contrib.losses.python.metric_learning.metric_loss_ops"],
        f"{SLIM}.losses.metric_learning",
    ),
    **dict.fromkeys(
        ["contrib.metrics", "contrib.metrics.python.ops.metric_ops"], f"{SLIM}.metrics.metric_ops"
    ),
    **rows("contrib.metrics.", f"{SLIM}.metrics.classification:", "accuracy f1_score"),
    "contrib.metrics.auc_using_histogram": f"{SLIM}.metrics.histogram_ops:auc_using_histogram",
    **rows(
        "contrib.training.",
        f"{SLIM}.training.training:",
        """add_gradients_summaries clip_gradient_norms clip_gradient_norms_fn create_train_op
        multiply_gradients train""",
    ),
    **rows(
        "contrib.training.",
        f"{SLIM}.training.evaluation:",
        """StopAfterNEvalsHook SummaryAtEndHook checkpoints_iterator evaluate_once evaluate_repeatedly
        get_or_create_eval_step wait_for_new_checkpoint""",
    ),
}

_FROM_CORE = {
    **rows(
        "contrib.framework.",
        f"{V1}.train.",
        "create_global_step get_global_step get_or_create_global_step",
    ),
    "contrib.metrics.confusion_matrix": f"{V1}.confusion_matrix",
    "contrib.tfprof.tfprof_logger.write_op_log": f"{V1}.profiler.write_op_log",
    **rows("contrib.autograph.", f"{V1}.autograph.", "to_code to_graph"),
    "contrib.keras.backend.name_scope": f"{V1}.name_scope",
    "contrib.checkpoint.Checkpointable": "tensorflow:__internal__.tracking.AutoTrackable",
    "contrib.checkpoint.CheckpointableBase": "tensorflow:__internal__.tracking.Trackable",
}

# These never got a public name, and are still where contrib took them from.
_SUMMARIES = f"{_PRIVATE}.ops.summary_ops_v2:"
_FROM_PRIVATE_MODULES = {
    **rows(
        "contrib.summary.",
        _SUMMARIES,
        """SummaryWriter always_record_summaries audio create_file_writer eval_dir generic histogram image
        import_event never_record_summaries record_summaries_every_n_global_steps scalar
        summary_writer_initializer_op""",
    ),
    "contrib.summary.create_summary_file_writer": f"{_SUMMARIES}create_file_writer",
    "contrib.summary.flush": f"{_SUMMARIES}legacy_raw_flush",
    "contrib.summary.graph": f"{_SUMMARIES}graph_v1",
    "contrib.summary.should_record_summaries": f"{_SUMMARIES}_legacy_contrib_should_record_summaries",
    **rows(
        "contrib.deprecated.",
        f"{_PRIVATE}.ops.logging_ops:",
        "audio_summary histogram_summary image_summary merge_all_summaries merge_summary scalar_summary",
    ),
    **rows(
        "contrib.framework.",
        f"{_PRIVATE}.util.deprecation:",
        "deprecated deprecated_arg_values deprecated_args",
    ),
    **rows(
        "contrib.framework.",
        f"{_PRIVATE}.framework.smart_cond:",
        "smart_case smart_cond smart_constant_value",
    ),
    **rows("contrib.framework.", f"{_PRIVATE}.framework.ops:", "prepend_name_scope strip_name_scope"),
    **rows(
        "contrib.framework.",
        f"{_PRIVATE}.ops.init_ops:",
        """convolutional_delta_orthogonal convolutional_orthogonal_1d convolutional_orthogonal_2d
        convolutional_orthogonal_3d""",
    ),
    **rows(
        "contrib.framework.",
        f"{_PRIVATE}.training.checkpoint_ops:_",
        "load_and_remap_matrix_initializer load_embedding_initializer",
    ),
    "contrib.framework.BoundedTensorSpec": f"{_PRIVATE}.framework.tensor:BoundedTensorSpec",
    "contrib.framework.RecordInput": f"{_PRIVATE}.ops.data_flow_ops:RecordInput",
    "contrib.framework.get_graph_from_inputs": f"{_PRIVATE}.framework.ops:_get_graph_from_inputs",
    "contrib.staging.StagingArea": f"{_PRIVATE}.ops.data_flow_ops:StagingArea",
    "contrib.nn.nth_element": f"{_PRIVATE}.ops.nn_ops:nth_element",
    "contrib.autograph.convert": f"{_PRIVATE}.autograph.impl.api:convert",
    # Unlike those of `tf.keras`, these were still the optimizers of standalone Keras 2.2.
    **rows(
        "contrib.keras.optimizers.",
        "tf_keras.src.optimizers.optimizer_v1:",
        "Adadelta Adagrad Adam Adamax Nadam Optimizer RMSprop SGD",
    ),
    "contrib.keras.callbacks.TensorBoard": "tf_keras.src.callbacks_v1:TensorBoard",
    **rows(
        "contrib.util.",
        f"{_PRIVATE}.framework.meta_graph:",
        "ops_used_by_graph_def stripped_op_list_for_graph",
    ),
    **rows("contrib.checkpoint.", f"{_PRIVATE}.trackable.data_structures:", "List Mapping NoDependency"),
    **rows(
        "contrib.factorization.",
        f"{_PRIVATE}.ops.clustering_ops:",
        "COSINE_DISTANCE KMEANS_PLUS_PLUS_INIT RANDOM_INIT SQUARED_EUCLIDEAN_DISTANCE",
    ),
    **rows(
        "contrib.eager.",
        f"{_PRIVATE}.eager.context:",
        "ASYNC DEVICE_PLACEMENT_EXPLICIT DEVICE_PLACEMENT_SILENT DEVICE_PLACEMENT_WARN SYNC",
    ),
    **{
        f"contrib.distributions.{name}": f"{_PRIVATE}.ops.distributions.{module}:{name}"
        for module, names in {
            "beta": "BetaWithSoftplusConcentration",
            "exponential": "ExponentialWithSoftplusRate",
            "gamma": "GammaWithSoftplusConcentrationRate",
            "laplace": "LaplaceWithSoftplusScale",
            "normal": "NormalWithSoftplusScale",
            "student_t": "StudentTWithAbsDfSoftplusScale",
            "util": """fill_triangular fill_triangular_inverse matrix_diag_transform
                reduce_weighted_logsumexp softplus_inverse tridiag""",
        }.items()
        for name in names.split()
    },
}

# The packages of these come with an extra. See `extras`.
_FROM_EXTRAS = {
    **rows(
        "contrib.tensorboard.plugins.projector.",
        "tensorboard.plugins.projector:",
        "EmbeddingInfo ProjectorConfig SpriteMetadata projector_config_pb2",
    ),
    **rows(
        "contrib.distributions.",
        f"{_TFP}:distributions.",
        "Cauchy Chi2 Deterministic HalfNormal Kumaraswamy VectorDeterministic",
    ),
    "contrib.distributions.auto_correlation": f"{_TFP}:stats.auto_correlation",
    **rows(
        "contrib.distributions.bijectors.",
        f"{_TFP}:bijectors.",
        """AbsoluteValue Bijector Exp FillTriangular Identity MatrixInverseTriL Reshape SinhArcsinh
        SoftmaxCentered Softsign Square TransformDiagonal""",
    ),
}

# For each family, the modules in `compat_shims.contrib` and the names that they have.
_OUR_OWN = {
    "distributions": {
        "distributions": """BatchReshape Binomial ExpRelaxedOneHotCategorical Geometric Independent
            InverseGamma Logistic Mixture MixtureSameFamily MultivariateNormalDiag
            MultivariateNormalDiagPlusLowRank MultivariateNormalDiagWithSoftplusScale
            MultivariateNormalFullCovariance MultivariateNormalTriL NegativeBinomial OneHotCategorical
            Poisson QuantizedDistribution RelaxedBernoulli RelaxedOneHotCategorical
            TransformedDistribution percentile""",
    },
    "distributions.bijectors": {
        "bijectors": """AffineLinearOperator AffineScalar Chain Invert MaskedAutoregressiveFlow Permute
            RealNVP Sigmoid Softplus""",
    },
    "eager": {"eager": "Iterator Network Saver Sequential defun get_optimizer_variables list_devices"},
    "eager.metrics": {
        "eager_metrics": "Accuracy BinaryAccuracy CategoricalAccuracy Mean Metric SparseAccuracy",
    },
    "factorization": {"clustering": "KMeans KMeansClustering"},
    "framework": {
        "framework": """assert_scalar_int get_name_scope get_placeholders init_from_checkpoint list_variables
            load_checkpoint load_variable py_func reduce_sum_n remove_squeezable_dimensions
            with_same_shape with_shape""",
    },
    "image": {
        "images": """angles_to_projective_transforms compose_transforms flat_transforms_to_matrices
            matrices_to_flat_transforms rotate transform translate translations_to_projective_transforms""",
        "warps": "dense_image_warp interpolate_spline sparse_image_warp",
    },
    "layers": {
        "embeddings": "bow_encoder embed_sequence embedding_lookup_unique safe_embedding_lookup_sparse",
    },
    "memory_stats": {"memory_stats": "BytesInUse BytesLimit MaxBytesInUse"},
    "nn": {
        "nn": """alpha_dropout deprecated_flipped_sigmoid_cross_entropy_with_logits
            deprecated_flipped_softmax_cross_entropy_with_logits
            deprecated_flipped_sparse_softmax_cross_entropy_with_logits sampled_sparse_softmax_loss
            scaled_softplus""",
    },
    "opt": {
        "optimizers": """AdaMaxOptimizer AdamWOptimizer DecoupledWeightDecayExtension LARSOptimizer
            LazyAdamOptimizer MomentumWOptimizer NadamOptimizer extend_with_decoupled_weight_decay""",
        "optimizer_wrappers": "MovingAverageOptimizer VariableClippingOptimizer",
        "scipy_optimizer": "ScipyOptimizerInterface",
    },
    "sparsemax": {"nn": "sparsemax"},
    "tensorboard.plugins.projector": {"projector": "visualize_embeddings"},
    "tfprof.model_analyzer": {
        "profiling": """FLOAT_OPS_OPTIONS PRINT_ALL_TIMING_MEMORY TRAINABLE_VARS_PARAMS_STAT_OPTIONS advise
            print_model_analysis""",
    },
    "training": {
        "buckets": "bucket bucket_by_sequence_length",
        "placement": "GreedyLoadBalancingStrategy RandomStrategy byte_size_load_fn",
        "sampling": "rejection_sample resample_at_rate stratified_sample",
    },
}

ADDED: dict[str, str] = {
    **_FROM_SLIM,
    **_FROM_CORE,
    **_FROM_PRIVATE_MODULES,
    **_FROM_EXTRAS,
    **{
        f"contrib.{family}.{name}": f".contrib.{module}:{name}"
        for family, modules in _OUR_OWN.items()
        for module, names in modules.items()
        for name in names.split()
    },
    "contrib.training.HParams": ".legacy.hparams:HParams",
}
