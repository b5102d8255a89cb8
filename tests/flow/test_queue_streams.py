"""Each op that takes from a queue makes a stream."""

import pytest
from graphs import code_of, graph_of, steps_of

READ = """
    names = tf.train.string_input_producer(["a.txt"], num_epochs=1)
    key, line = tf.TextLineReader().read(names)
"""


@pytest.mark.parametrize(("fetched", "has_keys"), [("line", False), ("[key, line]", True)])
def test_a_reader_yields_keys_only_if_the_program_reads_them(tmp_path, fetched, has_keys):
    (stream,) = graph_of(tmp_path, f"{READ}    tf.Session().run({fetched})").streams
    assert [pipeline.has_keys for pipeline in stream.datasets.values()] == [has_keys]


def test_a_batching_op_packs_the_ops_before_it_and_begins_a_new_slice(tmp_path):
    code = f"""{READ}
    number = tf.string_to_number(line)
    batch = tf.train.batch([number], 2)
    tf.Session().run(batch)
    """
    graph = graph_of(tmp_path, code)
    (pack,) = graph.packs.values()
    assert steps_of(pack.use)[-1] == "number = tf.string_to_number(line)"
    assert steps_of(graph.runs[0].use) == ["take _", "batch = tf.train.batch([number], 2)"]
    assert [stream.is_batched for stream in graph.streams] == [False, True]


def test_a_queue_that_a_loop_fills_gets_the_items_of_that_loop(tmp_path):
    code = """
        values = [1, 2, 3]
        queue = tf.FIFOQueue(9, [tf.int32])
        x = queue.dequeue()
        sess = tf.Session()
        for value in values:
            sess.run(queue.enqueue([value]))
        sess.run(x)
    """
    (pipeline,) = graph_of(tmp_path, code).replacements.values()
    (filling,) = pipeline.fillings
    assert list(map(code_of, (*filling.loops, *filling.items))) == ["for value in values:", "value"]
