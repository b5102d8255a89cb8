"""A program whose loop calls the steps of a `compat_shims.Model`."""

import pytest
from pairs import Pair

from migrate_tfdata.verify.outcome import Verdict
from migrate_tfdata.verify.text import describe

_DATA = """
    def rows(count):
        x = np.arange(12, dtype=np.float32).reshape(6, 2) / 10
        return tf.data.Dataset.from_tensor_slices((x, x[:, :1] ** 2)).take(count).shuffle(4).batch(2)

    def build(x, y):
        loss = tf.reduce_mean((x @ tf.compat.v1.get_variable("w", [2, 1]) - y) ** 2)
        return loss, tf.compat.v1.train.AdamOptimizer(0.1).minimize(loss)
"""
_OLD = f"""{_DATA}
    count = tf.placeholder(tf.int64, [])
    iterator = rows(count).make_initializable_iterator()
    loss, train_op = build(*iterator.get_next())
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        for size in 6, 3:
            sess.run(iterator.initializer, {{count: size}})
            try:
                while True:
                    sess.run([loss, train_op])
            except tf.errors.OutOfRangeError:
                pass
"""
_NEW = f"\n    from compat_shims import Feeder, Model, graph, inputs, tf1{_DATA}"
EXPLICIT = Pair(
    _OLD,
    f"""{_NEW}
    spec = rows(6).element_spec
    with graph():
        loss, train_op = build(*inputs(spec))
        model = Model()
    step = model.step(loss, updates=train_op)
    model.initialize()
    for size in 6, 3:
        for batch in rows(size):
            step(batch)
    """,
)
FEEDER = Pair(
    _OLD,
    f"""{_NEW}
    with graph():
        count = tf1.placeholder(tf.int64, [])
        feeder = Feeder(rows, count)
        loss, train_op = build(*feeder.inputs())
        model = Model()
    step = model.step(loss, updates=train_op)
    model.initialize()
    for size in 6, 3:
        model.run(feeder.initializer, {{count: size}})
        for batch in step.batches():
            step(batch)
    """,
)
TWO_FEEDERS = Pair(
    """
    short, long, spare = (tf.data.Dataset.range(n).make_one_shot_iterator() for n in (3, 9, 5))
    total = short.get_next() + long.get_next()
    chosen = tf.cond(total > 0, spare.get_next, lambda: total)
    with tf.Session() as sess:
        try:
            while True:
                print(sess.run(chosen))
        except tf.errors.OutOfRangeError:
            pass
    """,
    """
    from compat_shims import Feeder, Model, graph, tf1

    short, long, spare = (Feeder(tf.data.Dataset.range(n)) for n in (3, 9, 5))
    with graph():
        total = short.inputs() + long.inputs()
        step = Model().step(tf1.cond(total > 0, spare.inputs, lambda: total))
    for batch in step.batches():
        print(step(batch))
    """,
)
MISTAKES = {
    "batch used twice": (EXPLICIT.with_new("step(batch)", "step(batch), step(batch)"), "1 taken for 2 runs"),
    "no update": (EXPLICIT.with_new("updates=train_op", "updates=[]"), "a variable"),
    "other labels": (EXPLICIT.with_new("step(batch)", "step((batch[0], -batch[1]))"), "differs"),
    "batches reversed": (FEEDER.with_new("in step.batches()", "in [*step.batches()][::-1]"), "a variable"),
    "other pass": (FEEDER.with_new("count: size", "count: 6"), "an element has"),
}


@pytest.mark.parametrize("pair", [EXPLICIT, FEEDER, TWO_FEEDERS], ids=["explicit", "feeder", "two feeders"])
def test_looped_program_is_equivalent(pair, tmp_path):
    outcome = pair.check(tmp_path)

    assert outcome.verdict is Verdict.EQUIVALENT, describe(outcome)


@pytest.mark.parametrize("name", MISTAKES)
def test_mistake_in_a_looped_program_is_caught(name, tmp_path):
    pair, words = MISTAKES[name]

    outcome = pair.check(tmp_path)

    assert outcome.verdict is Verdict.DIFFERENT, describe(outcome)
    assert words in describe(outcome)
