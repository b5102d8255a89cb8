"""Names that TensorFlow 2 lacks, and that still do not tie a pipeline to the graph."""

import pytest
from tracing import escaped, fetched, possible_takes, trace_of

from migrate_tfdata.analysis.survey.obstacles import obstacles_in
from migrate_tfdata.analysis.values import GraphState, Plumbing, atoms, sources_of


@pytest.mark.parametrize(
    "value",
    [
        "tf.contrib.training.HParams(size=2).size",
        "tf.contrib.learn.datasets.load_dataset('mnist').train.images",
        "input_data.read_data_sets('folder').train.images",
        "len(device_lib.list_local_devices())",
        "tf.contrib.image.rotate(tf.zeros([2, 2]), 1.0)",
        "tf.parse_example([], tf.feature_column.make_parse_example_spec(columns))['age']",
    ],
)
def test_no_graph_state(tmp_path, value):
    code = f"""
        from tensorflow.examples.tutorials.mnist import input_data
        from tensorflow.python.client import device_lib
        columns = [tf.feature_column.embedding_column(age, 2, initializer=tf.zeros_initializer())]
        sess.run(tf.identity({value}))
        """
    assert not sources_of(fetched(trace_of(tmp_path, code)))


def test_run_n_is_a_repeated_run_in_a_session_of_its_own(tmp_path):
    trace = trace_of(tmp_path, "tf.contrib.learn.run_n({'b': b}, n=3)")
    (run,) = trace.runs
    assert possible_takes(trace) == "b"
    assert run.site.loops
    assert run.sessions == (trace.sessions[1],)


@pytest.mark.parametrize("helper", ["tf.summary.FileWriter('logs', sess.graph)", "tf.train.Supervisor()"])
@pytest.mark.parametrize(
    ("beside", "is_plumbing"),
    [("", True), ("tf.Variable(0)", False), ("def log(writer): writer.add_summary(tf.Summary())", False)],
)
def test_session_helper_is_plumbing_only_without_a_model(tmp_path, helper, beside, is_plumbing):
    value = fetched(
        trace_of(
            tmp_path, f"import other\nsess.run({helper})", {"other.py": f"import tensorflow as tf\n{beside}"}
        )
    )
    assert bool(atoms(value, Plumbing)) == is_plumbing
    assert bool(atoms(sources_of(value), GraphState)) != is_plumbing


@pytest.mark.parametrize(
    ("code", "doubt"),
    [
        ("tf.train.Supervisor(logdir='run')", "`logdir`"),
        ("tf.train.Supervisor(init_fn=print)", "`init_fn`"),
        ("tf.train.Supervisor().managed_session('grpc://worker')", "`master`"),
        ("sv = tf.train.Supervisor()\nwhile not sv.should_stop():\n    sv.request_stop()", "stopped"),
        ("sv = tf.train.Supervisor()\nwith sv.managed_session(): pass\nsv.should_stop()", "stopped"),
    ],
)
def test_supervisor_that_does_more_than_a_session(tmp_path, code, doubt):
    trace = trace_of(tmp_path, code)
    assert any(doubt in reason for _, reason in trace.doubts)
    assert not escaped(trace)


def test_a_name_that_needs_no_graph_is_not_said_to(tmp_path):
    (module,) = trace_of(tmp_path, "tf.contrib.training.HParams(size=2)").modules
    reasons = [obstacle.reason for obstacle in obstacles_in(module)]
    assert reasons == ["`tf.contrib.training.HParams` is not in TensorFlow 2"]
