"""Programs that differ only in their spelling have the same graph."""

import pytest
from graphs import graph_of, steps_of

PLAIN = """
    it = pairs.make_initializable_iterator()
    x, y = it.get_next()
    total = x + y
    sess = tf.Session()
    sess.run(it.initializer)
    sess.run(total)
"""
SPELLINGS = {
    "one line": """
        it = pairs.make_initializable_iterator(); x, y = it.get_next(); total = x + y
        sess = tf.Session(); sess.run(it.initializer); sess.run(total)
    """,
    "eval": """
        it = pairs.make_initializable_iterator()
        x, y = it.get_next()
        total = x + y
        with tf.Session():
            it.initializer.run()
            total.eval()
    """,
    "other names for TensorFlow's": """
        from tensorflow.compat.v1 import Session as Runner, data
        it = data.make_initializable_iterator(pairs)
        x, y = it.get_next()
        total = x + y
        sess = Runner()
        sess.run(fetches=[it.initializer])
        sess.run(fetches=total)
    """,
    "in a function": """
        def main():
            it = pairs.make_initializable_iterator()
            x, y = it.get_next()
            total = x + y
            sess = tf.Session()
            sess.run(it.initializer)
            sess.run(total)
        main()
    """,
}


def outline_of(graph):
    """For each run, the streams that it starts and the steps that it uses."""
    return [
        ([graph.streams.index(start.reading.stream) for start in run.starts], run.use and steps_of(run.use))
        for run in graph.runs
    ]


@pytest.mark.parametrize("code", [PLAIN, *SPELLINGS.values()], ids=["plain", *SPELLINGS])
def test_the_graph_is_the_same(tmp_path, code):
    fetching = ["take _", "x, y = it.get_next()", "total = x + y"]
    assert outline_of(graph_of(tmp_path, code)) == [([0], None), ([], fetching)]


@pytest.mark.parametrize(
    "body",
    [
        "return it.get_next()",
        "element = it.get_next(); return element",
        "x, y = it.get_next(); return x, y",
        "x, y = it.get_next(); return [x, y]",
        "element = it.get_next(); return element[0], element[1]",
    ],
)
def test_an_element_crosses_unchanged_however_it_is_repacked(tmp_path, body):
    code = f"""
        def inputs():
            it = pairs.make_one_shot_iterator()
            {body}
        tf.Session().run(inputs())
    """
    forms = [one.form.name for boundary in graph_of(tmp_path, code).boundaries for one in boundary.crossings]
    assert forms == ["SAME"]
