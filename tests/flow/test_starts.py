"""Where each pass over a stream begins, and which runs read it."""

import pytest
from graphs import code_of, graph_of, refusal_of


def test_each_run_of_an_initializer_starts_a_pass_with_its_own_readers(tmp_path):
    code = """
        it = numbers.make_initializable_iterator()
        x = it.get_next()
        sess = tf.Session()
        sess.run(it.initializer)
        sess.run(x)
        sess.run(it.initializer)
        sess.run(x + 1)
        sess.run(x + 2)
    """
    starts = [start for run in graph_of(tmp_path, code).runs for start in run.starts]
    readers = [sorted(map(code_of, start.readers)) for start in starts]
    assert readers == [["sess.run(x)"], ["sess.run(x + 1)", "sess.run(x + 2)"]]


def test_each_session_starts_a_one_shot_iterator(tmp_path):
    code = """
        x = numbers.make_one_shot_iterator().get_next()
        with tf.Session() as sess:
            sess.run(x)
        with tf.Session(config=None) as sess:
            sess.run(x)
    """
    starts = graph_of(tmp_path, code).starts
    assert [code_of(start.node) for start in starts] == ["tf.Session()", "tf.Session(config=None)"]


def test_a_stream_that_arrives_in_an_open_session_starts_after_that(tmp_path):
    code = """
        def inputs():
            return numbers.make_one_shot_iterator().get_next()
        sess = tf.Session()
        x = inputs()
        sess.run(x)
    """
    (start,) = graph_of(tmp_path, code).starts
    assert (code_of(start.node), start.is_after) == ("inputs()", True)


def test_a_fed_dataset_is_built_with_the_values_of_its_start(tmp_path):
    code = """
        size = tf.placeholder(tf.int64)
        it = numbers.batch(size).make_initializable_iterator()
        sess = tf.Session()
        sess.run(it.initializer, {size: 2})
        sess.run(it.get_next())
    """
    run = graph_of(tmp_path, code).runs[0]
    (start,) = run.starts
    assert start.reading.stream.is_built
    assert [code_of(run.fed[feed].node) for feed in start.builder] == ["2"]


def test_an_initializer_of_a_structure_says_which_dataset_starts(tmp_path):
    code = """
        it = tf.data.Iterator.from_structure(tf.int64, [])
        training = it.make_initializer(numbers)
        sess = tf.Session()
        sess.run(training)
        sess.run(it.get_next())
    """
    graph = graph_of(tmp_path, code)
    assert [code_of(start.dataset) for start in graph.runs[0].starts] == ["training"]
    assert [code_of(pipeline.dataset) for pipeline in graph.replacements.values()] == ["numbers"]


def test_a_take_from_a_handle_reads_the_stream_whose_handle_is_fed(tmp_path):
    code = """
        handle = tf.placeholder(tf.string)
        x = tf.data.Iterator.from_string_handle(handle, tf.int64).get_next()
        sess = tf.Session()
        training = sess.run(numbers.make_one_shot_iterator().string_handle())
        sess.run(x, {handle: training})
    """
    (reading,) = graph_of(tmp_path, code).runs[-1].use.readings.values()
    assert code_of(reading.stream.node) == "numbers.make_one_shot_iterator()"


def test_an_iterator_that_another_method_reads_is_shared(tmp_path):
    code = """
        class Data:
            def __init__(self):
                self.it = numbers.make_initializable_iterator()
                self.x = self.it.get_next()
            def reset(self, sess):
                sess.run(self.it.initializer)
            def take(self, sess):
                return sess.run(self.x)
        data, sess = Data(), tf.Session()
        data.reset(sess)
        data.take(sess)
    """
    (stream,) = graph_of(tmp_path, code).streams
    assert stream.shares_cursor


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        (
            """
            x = numbers.make_initializable_iterator().get_next()
            tf.Session().run(x)
            """,
            "nothing starts the iterator",
        ),
        (
            """
            x = numbers.make_one_shot_iterator().get_next()
            first = tf.Session()
            second = tf.Session()
            second.run(x)
            first.run(x)
            """,
            "two open sessions",
        ),
    ],
    ids=["no start", "two positions at once"],
)
def test_a_read_without_one_pass_is_refused(tmp_path, code, reason):
    assert reason in refusal_of(tmp_path, code)
