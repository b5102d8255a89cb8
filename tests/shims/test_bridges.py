"""Eager data into graph models, and TF1 input functions into eager code."""

import gc
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tensorflow as tf

from compat_shims import Inputs, as_dataset, batches, eager, graph, graph_iterator, tf1

Dataset = tf.data.Dataset
SCALAR = tf.TensorSpec([], tf.int64)


def drain(sess, fetch, feed=None):
    values = []
    try:
        while True:
            values.append(np.asarray(sess.run(fetch, feed)).tolist())
    except tf.errors.OutOfRangeError:
        return values


def mixed_elements():
    def parts(n):
        sparse = tf.SparseTensor([[0]], [n], [2])
        ragged = tf.RaggedTensor.from_row_lengths(tf.range(n), [n])
        return {"text": tf.strings.as_string(n), "sparse": sparse}, ragged, tf.range(n)

    return Dataset.range(2, 3).map(parts)


def assert_mixed_element(value):
    features, ragged, dense = value
    assert features["text"] == b"2"
    assert type(features["text"]) is bytes
    assert features["sparse"].values.tolist() == [2]
    assert ragged.to_list() == [[0, 1]]
    assert dense.tolist() == [0, 1]
    assert dense.flags.writeable


def test_one_shot_form_advances_per_run_and_restarts_per_session():
    dataset = Dataset.range(4)
    with graph():
        n = graph_iterator(dataset).get_next()
        first, second = tf1.Session(), tf1.Session()
        assert (first.run([n, n + 10]), first.run(n), first.run(n, {n: 7})) == ([0, 10], 1, 7)
        assert (drain(second, n), drain(first, n)) == ([0, 1, 2, 3], [2, 3])


def test_an_initializer_starts_exactly_one_pass():
    reference, dataset = (Dataset.range(8).shuffle(8, seed=1) for _ in range(2))
    expected = [list(reference.as_numpy_iterator()) for _ in range(2)]
    with graph(), tf1.Session() as sess:
        iterator = graph_iterator(dataset)
        n = iterator.get_next()
        sess.run(iterator.string_handle())
        for order in expected:
            sess.run(iterator.initializer)
            assert drain(sess, n) == order


def test_build_form_takes_fed_values_and_gets_autograph():
    def double_if_odd(n):
        if n % 2 == 1:
            n *= 2
        return n

    def build(values, size):
        return Dataset.from_tensor_slices(values).map(double_if_odd).batch(size)

    with graph(), tf1.Session() as sess:
        values, size = tf1.placeholder(tf.int32, [None]), tf1.placeholder(tf.int64, [])
        iterator = graph_iterator(build, values, size)
        batch = iterator.get_next()
        assert (iterator.output_types, batch.shape.as_list()) == (tf.int32, [None])
        with pytest.raises(tf.errors.FailedPreconditionError):
            sess.run(batch)
        for fed, expected in [(2, [[2, 2], [6]]), (3, [[2, 2, 6]])]:
            sess.run(iterator.initializer, {values: [1, 2, 3], size: fed})
            assert drain(sess, batch) == expected


def test_build_form_replays_the_order_of_a_graph_pipeline_with_both_seeds():
    def build(library=Dataset):
        return library.range(9).shuffle(9, seed=4).cache()

    with graph(), tf1.Session() as sess:
        tf1.set_random_seed(6)
        expected = drain(sess, build(tf1.data.Dataset).make_one_shot_iterator().get_next())
        iterator = graph_iterator(build)
        n = iterator.get_next()
        assert drain(sess, n) == expected
        sess.run(iterator.initializer)
        assert drain(sess, n) == expected
    assert list(build().as_numpy_iterator()) != expected


def test_structure_form_switches_between_datasets():
    train, words = Dataset.range(2), Dataset.from_tensors("a")
    with graph(), tf1.Session() as sess:
        iterator = graph_iterator(SCALAR)
        n = iterator.get_next()
        sess.run(iterator.make_initializer(train))
        assert drain(sess, n) == [0, 1]
        sess.run(iterator.make_initializer(Dataset.range, tf1.constant(3, tf.int64)))
        assert drain(sess, n) == [0, 1, 2]
        with pytest.raises(TypeError, match="the dataset has"):
            iterator.make_initializer(words)


def test_handle_form_keeps_each_source_at_its_position():
    train, valid = Dataset.range(5), Dataset.range(10, 12)
    with graph(), tf1.Session() as sess:
        handle = tf1.placeholder(tf.string, [])
        n = graph_iterator(SCALAR, handle=handle).get_next()
        validation = graph_iterator(valid)
        on_train, on_valid = sess.run([graph_iterator(train).string_handle(), validation.string_handle()])
        gc.collect()
        for position in range(2):
            assert sess.run(n, {handle: on_train}) == position
            sess.run(validation.initializer)
            assert drain(sess, n, {handle: on_valid}) == [10, 11]
        with pytest.raises(tf.errors.InvalidArgumentError, match="not the string handle"):
            sess.run(n, {handle: "0"})


def test_the_pipeline_may_use_eager_tables_variables_and_generators():
    offset = tf.Variable(0, dtype=tf.int64)

    def build():
        table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["a"], np.array([5])), -1)
        words = Dataset.from_generator(lambda: "ab", output_signature=tf.TensorSpec([], tf.string))
        return words.map(lambda word: table.lookup(word) + offset)

    with graph(), tf1.Session() as sess:
        iterator = graph_iterator(build)
        n = iterator.get_next()
        with eager():
            offset.assign(10)
        sess.run(iterator.initializer)
        gc.collect()
        assert drain(sess, n) == [15, 9]


def test_any_element_structure_crosses_by_iterator():
    assert_mixed_element(graph()(lambda d: tf1.Session().run(graph_iterator(d).get_next()))(mixed_elements()))


def test_threads_that_race_for_the_first_element_share_one_pass():
    n, barrier = graph_iterator(Dataset.range(40)).get_next(), threading.Barrier(4)
    for _ in range(5):
        sess = tf1.Session(graph=n.graph)
        with ThreadPoolExecutor(4) as pool:
            parts = pool.map(lambda sess: (barrier.wait(), drain(sess, n))[1], [sess] * 4)
            assert sorted(value for part in parts for value in part) == list(range(40))


def test_a_monitored_session_trains_and_checkpoints_only_the_model(tmp_path):
    dataset = Dataset.range(4)
    with graph():
        total = tf1.get_variable("total", initializer=np.int64(0))
        step = tf1.assign_add(tf1.train.get_or_create_global_step(), 1)
        with tf1.control_dependencies([tf1.assign_add(total, graph_iterator(dataset).get_next())]):
            train = tf1.identity(step)
        with tf1.train.MonitoredTrainingSession(checkpoint_dir=str(tmp_path)) as sess:
            while not sess.should_stop():
                sess.run(train)
    assert [name for name, _ in tf.train.list_variables(tmp_path)] == ["global_step", "total"]
    assert tf.train.load_variable(tmp_path, "total") == 6


def test_get_next_works_in_a_while_loop():
    iterator = graph_iterator(Dataset.range(9))
    with graph(), tf1.Session() as sess:
        total = tf1.while_loop(lambda t: t < 5, lambda t: t + iterator.get_next(), [np.int64(0)])
        assert sess.run(total) == 6


def test_tf1_code_makes_its_own_iterator_over_an_eager_dataset():
    dataset = Dataset.range(2)
    assert not hasattr(dataset, "make_one_shot_iterator")
    with graph(), tf1.Session() as sess:
        assert drain(sess, dataset.make_one_shot_iterator().get_next()) == [0, 1]
        iterator = tf1.data.make_initializable_iterator(dataset)
        sess.run(iterator.initializer)
        assert drain(sess, iterator.get_next()) == [0, 1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: graph_iterator([1, 2]), "Expected a dataset"),
        (lambda: graph_iterator(lambda: 3), "must return a dataset"),
        (lambda: graph_iterator(Dataset.range(1), 3), "takes tensors"),
        (lambda: graph_iterator(Dataset.range(1), handle="1"), "element_spec"),
        (graph()(lambda: graph_iterator(Dataset.range(1))), "built in a graph"),
        (lambda: as_dataset(lambda: None), "must return a dataset"),
    ],
)
def test_wrong_arguments_are_named(call, message):
    with pytest.raises(TypeError, match=message):
        call()


def test_a_for_loop_feeds_any_element_structure():
    dataset = mixed_elements()
    inputs = Inputs(dataset.element_spec)
    with graph(), tf1.Session() as sess:
        [value] = [sess.run(inputs.tensors, inputs.feed(batch)) for batch in batches(dataset)]
    assert_mixed_element(value)
    with pytest.raises(ValueError, match="Expected 3 values"):
        inputs.feed(tf.constant(1))


def test_batches_goes_on_after_a_bad_element():
    dataset = Dataset.from_tensor_slices(["x", "2"]).map(tf.strings.to_number)
    with graph():
        elements = batches(dataset)
        with pytest.raises(tf.errors.InvalidArgumentError):
            next(elements)
        assert [element.numpy() for element in elements] == [2]


def from_dataset(count):
    table = tf1.contrib.lookup.index_table_from_tensor(["0", "1", "2"])
    return tf1.data.Dataset.range(count).map(lambda n: table.lookup(tf1.as_string(n)))


def from_queue(count):
    return tf1.cast(tf1.train.range_input_producer(count, 1, shuffle=False).dequeue(), tf.int64)


@pytest.mark.parametrize(
    "input_fn",
    [
        from_dataset,
        from_queue,
        lambda count: from_dataset(count).make_initializable_iterator(),
        lambda count: from_dataset(count).make_initializable_iterator().get_next(),
        lambda count: tf1.data.Dataset.range(count).make_one_shot_iterator().get_next(),
    ],
)
def test_as_dataset_can_be_read_again_and_again(input_fn):
    dataset = as_dataset(input_fn, count=3)
    assert dataset.element_spec == SCALAR
    assert [list(dataset.as_numpy_iterator()) for _ in range(2)] == [[0, 1, 2]] * 2


def test_as_dataset_keeps_the_structure():
    [element] = as_dataset(mixed_elements)
    assert element[0]["sparse"].values.numpy().tolist() == [2]
    assert element[1].to_list() == [[0, 1]]
    [(pair, nothing)] = as_dataset(lambda: (tf1.train.batch([from_queue(2), "a"], 2), None))
    assert (pair[0].numpy().tolist(), pair[1].shape, nothing) == ([0, 1], [2], None)


def test_as_dataset_raises_the_error_of_a_queue_runner():
    dataset = as_dataset(lambda: tf1.train.batch([tf1.read_file("no such file")], 1))
    with pytest.raises(tf.errors.OpError, match="no such file"):
        list(dataset)


def test_as_dataset_stops_its_threads_when_a_pass_is_abandoned():
    before = set(threading.enumerate())
    assert (
        int(next(iter(as_dataset(lambda: tf1.train.range_input_producer(3, shuffle=False).dequeue())))) == 0
    )
    gc.collect()
    assert [t.name for t in set(threading.enumerate()) - before if t.name.startswith("QueueRunner")] == []
