"""`tf.contrib.tfprof.model_analyzer`, on `tf.compat.v1.profiler`."""

from typing import Any

import tensorflow as tf

profiler = tf.compat.v1.profiler
_Options = profiler.ProfileOptionBuilder

TRAINABLE_VARS_PARAMS_STAT_OPTIONS = _Options.trainable_variables_parameter()
FLOAT_OPS_OPTIONS = _Options.float_operation()
PRINT_ALL_TIMING_MEMORY = _Options(_Options.time_and_memory()).order_by("name").build()


def print_model_analysis(
    graph: tf.Graph,
    run_meta: Any = None,
    op_log: Any = None,
    tfprof_cmd: str = "scope",
    tfprof_options: Any = 0,
) -> Any:
    """The options 0 stand for the count of trainable parameters."""
    return profiler.profile(graph, run_meta, op_log, tfprof_cmd, tfprof_options)


def advise(graph: tf.Graph, run_meta: Any = None, tfprof_options: Any = 0) -> Any:
    return profiler.advise(graph, run_meta, tfprof_options)
