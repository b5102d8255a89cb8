"""`Model`, its steps, `inputs`, `batches` and `Feeder`."""

import collections
import gc
import os
import re
import runpy
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf

from compat_shims import Feeder, Model, as_dataset, batches, graph, inputs, tf1

Dataset = tf.data.Dataset
HERE = Path(__file__).parent
SCALAR = tf.TensorSpec([], tf.int64)
Pair = collections.namedtuple("Pair", "left right")


def run_looped(script, folder):
    """Run a TF1 program with a `Feeder` for each iterator and a `Model` for each session."""
    source = script.read_text().replace("tf.Session(", "Model(").replace(".get_next()", ".inputs()")
    source = source.replace("import tensorflow as tf", "from compat_shims import Feeder, Model, tf1 as tf")
    source = source.replace("tf.data.Dataset", "Dataset")
    source = source.replace("numbers(count + 1).make_initializable_iterator()", "Feeder(numbers, count + 1)")
    source = re.sub(r"((?:numbers|rows)\(.*?)\.make_\w+_iterator\(\)", r"Feeder(lambda: \1)", source)
    (folder / "looped.py").write_text(source)
    with graph():
        runpy.run_path(str(folder / "looped.py"), {"Dataset": Dataset})


class ModelOfSteps(Model):
    def run(self, fetches, feed_dict=None):
        """Make each run as a loop over `Step.batches` would, where a step can be made for it."""
        feed_dict = feed_dict or {}
        try:
            step = self.step([fetches], feeds=feed_dict)
        except ValueError:
            return super().run(fetches, feed_dict)
        # A loop takes its batch before a feed can be refused.
        return (step(*feed_dict.values()) if feed_dict else step(step.batches().get_next()))[0]


@pytest.mark.parametrize("model_class", [Model, ModelOfSteps])
def test_runs_do_what_they_did_on_tensorflow_1(model_class, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("compat_shims.Model", model_class)

    run_looped(HERE / "programs/runs_and_iterators.py", tmp_path)

    expected = (HERE / "programs/runs_and_iterators.expected.txt").read_text()
    assert capsys.readouterr().out.splitlines() == expected.splitlines()


def saved_values(checkpoint):
    reader = tf.train.load_checkpoint(str(checkpoint))
    return {name: reader.get_tensor(name) for name in reader.get_variable_to_shape_map()}


def assert_same_checkpoint(ours, theirs):
    ours, theirs = saved_values(ours), saved_values(theirs)
    assert ours.keys() == theirs.keys()
    for name, value in theirs.items():
        assert (ours[name].dtype, ours[name].shape) == (value.dtype, value.shape)
        np.testing.assert_allclose(ours[name], value, rtol=1e-3, atol=1e-6, err_msg=name)


def test_goes_on_from_a_tensorflow_1_checkpoint_and_writes_the_same_next_one(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["", str(HERE / "checkpoints/first"), str(tmp_path / "second")])

    run_looped(HERE / "checkpoints/resume.py", tmp_path)

    assert_same_checkpoint(tmp_path / "second", HERE / "checkpoints/second")


@pytest.mark.skipif(
    "TF1_PYTHON" not in os.environ, reason="TF1_PYTHON must name a Python with TensorFlow 1.15"
)
def test_tensorflow_1_goes_on_from_a_checkpoint_of_a_model(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["", str(tmp_path / "none"), str(tmp_path / "first")])
    run_looped(HERE / "checkpoints/resume.py", tmp_path)

    command = [
        os.environ["TF1_PYTHON"],
        HERE / "checkpoints/resume.py",
        tmp_path / "first",
        tmp_path / "second",
    ]
    subprocess.run(command, check=True, env={}, timeout=120)

    assert_same_checkpoint(tmp_path / "second", HERE / "checkpoints/second")


def test_step_takes_batches_in_the_order_of_their_groups_and_then_feeds():
    with graph():
        first, unused, second = inputs(SCALAR), inputs(SCALAR), inputs(SCALAR)
        scale = tf1.placeholder_with_default(np.int64(1), [])
        total = tf1.Variable(np.int64(0))
        difference = (second - first) * scale
        add = total.assign_add(difference)
        model = Model()
    model.graph.finalize()
    model.initialize()

    assert model.step(difference)(1, tf.constant(5, tf.int64)) == 4
    assert model.step(updates=add, feeds=[scale])(1, 5, 10) is None
    assert model.step(difference, feeds=[first])(5, 2) == 3
    assert model.step({"total": total})() == {"total": 40}
    assert model.run([unused], batch=7) == [7]
    with pytest.raises(TypeError, match="takes 2 batches and 0 fed values, but it got 1"):
        model.step(difference)(1)
    with pytest.raises(ValueError, match="need 2 batches"):
        model.run(difference, batch=1)
    with pytest.raises(tf.errors.InvalidArgumentError, match="Give this run a batch"):
        model.run(unused)
    with pytest.raises(TypeError, match="have no Feeder"):
        model.step(difference).batches()


def test_step_names_the_placeholders_that_it_lacks():
    with graph():
        rate, keep = tf1.placeholder(tf.float32, name="rate"), tf1.placeholder(tf.float32, name="keep")
        product, model = rate * keep, Model()

    with pytest.raises(ValueError, match=r"not in its feeds: keep$"):
        model.step(product, feeds=["rate:0"])
    with pytest.raises(TypeError, match="must be a list"):
        model.step(product, feeds=rate)


def test_batch_may_be_eager_or_numpy_and_is_checked():
    def parts(n):
        sparse, ragged = tf.SparseTensor([[0]], [n], [2]), tf.ragged.range([n, 1])
        return {"pair": Pair(sparse, ragged), "none": None, "text": tf.strings.as_string(n), "row": [n]}

    dataset = Dataset.range(2, 3).map(parts)
    element = inputs(dataset.element_spec)
    assert element.pop("none") is None
    step = Model().step(element)

    fetched = step(next(batches(dataset)))
    again = step({**fetched, "none": None, "row": [2.5]})

    for value in fetched, again:
        assert (value["text"], value["row"].tolist(), value["row"].flags.writeable) == (b"2", [2], True)
        assert (value["pair"].left.values.tolist(), value["pair"].right.to_list()) == ([2], [[0, 1], [0]])
    with pytest.raises(ValueError, match=r"Cannot feed value of shape \(2,\)"):
        step({**fetched, "none": None, "row": tf.constant([1, 2], tf.int64)})
    with pytest.raises(ValueError, match="with the keys"):
        step(fetched)


def test_changing_a_result_does_not_change_cached_data():
    dataset = Dataset.from_tensors(np.zeros(64, np.float32)).cache().repeat(2)
    step = Model().step(inputs(dataset.element_spec))

    for batch in dataset:
        row = step(batch)
        assert not row.any()
        row += 1


def test_step_stays_right_when_its_fetch_list_or_the_graph_grows():
    with graph():
        n, model = inputs(SCALAR), Model()
        fetches = {"n": n}
        before = model.step(fetches)
        assert before(1) == {"n": 1}
        fetches["twice"] = 2 * fetches.pop("n")

    assert (model.step(fetches)(2), before(3)) == ({"twice": 4}, {"n": 3})


def test_threads_share_a_step():
    step = Model().step(inputs(SCALAR))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(step, range(200))) == list(range(200))


def test_batches_of_a_step_go_on_from_the_position_and_see_a_restart():
    with graph():
        feeder = Feeder(SCALAR)
        low, high = (
            feeder.make_initializer(lambda: Dataset.range(3)),
            feeder.make_initializer(lambda: Dataset.range(7, 9)),
        )
        n, model = feeder.inputs(), Model()
    step = model.step(n)
    elements = step.batches()

    model.run(low)
    assert (model.run(n), [step(batch) for batch in elements]) == (0, [1, 2])
    model.run(high)
    assert (elements.element_spec, step(elements.get_next()), step()) == (SCALAR, 7, 8)
    assert (feeder.output_types, feeder.output_shapes, feeder.output_classes) == (tf.int64, [], tf.Tensor)
    with pytest.raises(ValueError, match="Use make_initializer"):
        model.run(feeder.initializer)
    with pytest.raises(TypeError, match="but the dataset has"):
        feeder.make_initializer(Dataset.from_tensors(1.0))


def test_run_that_restarts_its_own_data_reads_the_earlier_pass_if_there_is_one():
    # On 1.15.5 the two race. The take wins nine times in ten, and fails if no pass was started before.
    feeder = Feeder(SCALAR)
    low, high = feeder.make_initializer(Dataset.range(3)), feeder.make_initializer(Dataset.range(7, 9))
    n, model = feeder.inputs(), Model()

    assert [model.run([low, n])[1], model.run([high, n])[1], model.run(n)] == [0, 1, 7]


def test_fed_handle_chooses_the_feeder():
    low, high, other = Dataset.range(3), Dataset.range(7, 9), Dataset.from_tensors(1.0)
    with graph():
        train, valid, unfit = Feeder(low), Feeder(high), Feeder(other)
        handle = tf1.placeholder_with_default(train.string_handle(), [])
        feeder = Feeder(SCALAR, handle=handle)
        n, in_branch = feeder.inputs(), tf1.cond(tf1.constant(True), feeder.inputs, lambda: np.int64(0))
        model = Model()
    first, second, third = model.run([each.string_handle() for each in (train, valid, unfit)])
    step = model.step(n, feeds=[handle])

    assert [step(first), step(second), model.run(n), model.run(in_branch, {handle: second})] == [0, 7, 1, 8]
    with pytest.raises(tf.errors.OutOfRangeError):
        step(second)
    model.run(valid.initializer)
    assert [step(second), step(first)] == [7, 2]
    with pytest.raises(TypeError, match="but the dataset has"):
        step(third)
    with pytest.raises(tf.errors.InvalidArgumentError, match="not the handle"):
        step("train")
    with pytest.raises(TypeError, match="without a batch"):
        step.batches()


def test_feeder_gives_none_for_a_part_that_is_none():
    n, nothing = Feeder(Dataset.range(3).map(lambda n: (n, None))).inputs()

    assert (Model().run(n), nothing) == (0, None)


def test_batches_goes_on_after_an_error_inside_a_model_block():
    dataset = Dataset.range(3).map(lambda n: 6 // (n - 1))
    with graph(), Model():
        elements = batches(dataset)
        assert int(next(elements)) == -6
        with pytest.raises(tf.errors.InvalidArgumentError):
            next(elements)
        assert [int(n) for n in elements] == [6]
        with pytest.raises(tf.errors.OutOfRangeError):
            elements.get_next()
        assert not tf.executing_eagerly()


def test_python_code_in_a_pipeline_is_eager_when_graph_scope_takes_from_it():
    def doubled():
        yield from ((tf.constant(n) * 2).numpy() for n in range(2))

    generated = Dataset.from_generator(doubled, output_signature=SCALAR)
    bridged = as_dataset(lambda: tf1.data.Dataset.range(2))
    with graph(), Model():
        assert [int(n) for n in [*batches(generated), *batches(bridged)]] == [0, 2, 0, 1]


def test_default_model_serves_eval_in_both_scopes_until_it_is_closed():
    dataset = Dataset.range(3)
    with graph():
        n, model = Feeder(dataset).inputs(), Model(default=True)
        assert n.eval() == 0
    assert n.eval() == 1
    model.close()

    assert tf1.get_default_session() is None
    with graph():
        assert tf1.get_default_session() is None


def test_run_fills_in_its_metadata():
    n, metadata = Feeder(Dataset.range(3)).inputs(), tf1.RunMetadata()

    assert Model().run(n, None, tf1.RunOptions(trace_level=tf1.RunOptions.FULL_TRACE), metadata) == 0
    assert metadata.step_stats.dev_stats


def test_dropped_model_is_freed_at_once():
    model = Model()
    model.run(Feeder(Dataset.range(3)).inputs())
    reference = weakref.ref(model)
    gc.disable()
    try:
        del model
        assert reference() is None
    finally:
        gc.enable()


def test_exported_graph_loads_without_the_shims(tmp_path, script_runner):
    dataset = Dataset.range(3)
    with graph(), Model() as model:
        n = Feeder(dataset).inputs()
        product = n * tf1.Variable(np.int64(3))
        model.initialize()
        tf1.saved_model.simple_save(model, str(tmp_path / "export"), {"n": n}, {"product": product})
    (tmp_path / "load.py").write_text(
        "import tensorflow as tf\n"
        "with tf.compat.v1.Session(graph=tf.Graph()) as sess:\n"
        "    tf.compat.v1.saved_model.load(sess, ['serve'], 'export')\n"
        f"    print(sess.run({product.name!r}, {{{n.name!r}: 2}}))\n"
        "    print([op.type for op in sess.graph.get_operations() if 'Py' in op.type or 'Iter' in op.type])\n"
    )

    run = script_runner.run(tmp_path / "load.py", tmp_path)

    assert run.stdout.split() == ["6", "[]"], run.stderr
