"""The attributes of `tf.data.Options` that TensorFlow 2 dropped, by their paths."""

# The value is the TF2 option that does the same job, if one does.
DROPPED_OPTIONS = {
    "experimental_distribute.auto_shard": "experimental_distribute.auto_shard_policy",
    "experimental_optimization.autotune": "autotune.enabled",
    "experimental_optimization.autotune_algorithm": None,
    "experimental_optimization.autotune_buffers": None,
    "experimental_optimization.autotune_cpu_budget": "autotune.cpu_budget",
    "experimental_optimization.filter_with_random_uniform_fusion": None,
    "experimental_optimization.hoist_random_uniform": None,
    "experimental_optimization.map_vectorization": None,
    "experimental_stateful_whitelist": None,
    "experimental_stats": None,
}
# These hold options of their own.
OPTION_GROUPS = ("experimental_stats", "map_vectorization")
