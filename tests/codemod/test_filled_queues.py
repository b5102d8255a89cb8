"""A queue that is filled by hand, and `run_n`, stay on the shim unless their data is certain."""

import pytest
from migrating import migrate_and_summarize

PROGRAM = """\
import tensorflow as tf

values = [1, 2]
stream = iter(values)
fed = tf.placeholder(tf.int32)
queue = tf.FIFOQueue(9, tf.int32, shapes=[[]])
number = queue.dequeue()
sess = tf.Session()
{}
print(sess.run(number))
"""
FILL = "sess.run(queue.enqueue(1))\n"
UNKNOWN_COUNT = "how often this fills the queue"
NOT_YET = "may not have its value yet"


def migrated(tmp_path, code):
    script = tmp_path / "main.py"
    script.write_text(PROGRAM.format(code))
    return migrate_and_summarize(script)


def test_a_plainly_filled_queue_is_native(tmp_path):
    assert migrated(tmp_path, FILL).outcome == "native"


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("values.append(3)\nsess.run(queue.enqueue_many([values]))", NOT_YET),
        ("for n in values:\n    n *= 2\n    sess.run(queue.enqueue(n))", NOT_YET),
        ("for n in values:\n    sess.run(queue.enqueue(n))\n    break", UNKNOWN_COUNT),
        ("for n in stream:\n    sess.run(queue.enqueue(n))\n    print(n)", UNKNOWN_COUNT),
        ("next(stream)\nfor n in stream:\n    sess.run(queue.enqueue(n))", UNKNOWN_COUNT),
        ("[sess.run(queue.enqueue(n)) for n in values]", UNKNOWN_COUNT),
        (f"for n in values:\n    {FILL}    {FILL}", "in several places"),
        ("sess.run([queue.enqueue(1), queue.enqueue(2)])", "in which order"),
        ("sess.run(queue.close())\n" + FILL, "filled after this"),
        ("tf.Session().run(queue.enqueue(1))", "in one session"),
        (FILL + "sess.run(tf.group(queue.enqueue(2)))", "is given an op that fills"),
        (FILL + "sess.run(queue.enqueue(number + 1))", "no eager form"),
        (FILL + "sess.run(queue.size())", "no eager form"),
        ("sess.run(queue.enqueue_many([[fed, 3]]), {fed: 1})", "cannot be followed"),
        (FILL + "tf.RunOptions(timeout_in_ms=10)", "time limit"),
        ("tf.train.QueueRunner(queue, [queue.enqueue(1)]).create_threads(sess)", "built by hand"),
    ],
)
def test_a_queue_whose_items_are_not_certain_stays_on_the_shim(tmp_path, code, reason):
    summary = migrated(tmp_path, code)
    assert summary.outcome == "shimmed"
    assert any(reason in finding["message"] for finding in summary.findings), summary.findings


def test_run_n_does_not_repeat_a_call_that_makes_its_feed(tmp_path):
    script = tmp_path / "main.py"
    script.write_text(
        "import random\nimport tensorflow as tf\n"
        "x = tf.placeholder(tf.float32)\n"
        "print(tf.contrib.learn.run_n({'y': x * 2}, {x: random.random()}, n=2))\n"
    )
    assert migrate_and_summarize(script).status == 0
    assert "import compat_shims.v1 as tf" in script.read_text()
    assert "run_n" in script.read_text()
