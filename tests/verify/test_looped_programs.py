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
HANDLES = Pair(
    """
    shuffled, plain = tf.data.Dataset.range(9).shuffle(9), tf.data.Dataset.range(5)
    first, second = shuffled.make_initializable_iterator(), plain.make_one_shot_iterator()
    handle = tf.placeholder(tf.string, [])
    n = tf.data.Iterator.from_string_handle(handle, tf.int64, []).get_next()
    with tf.Session() as sess:
        sess.run(first.initializer)
        for value in sess.run([first.string_handle(), second.string_handle()]) * 2:
            print(sess.run(n, {handle: value}))
    """,
    """
    from compat_shims import Feeder, Model, graph, tf1

    shuffled, plain = tf.data.Dataset.range(9).shuffle(9), tf.data.Dataset.range(5)
    with graph():
        first, second, handle = Feeder(shuffled), Feeder(plain), tf1.placeholder(tf.string, [])
        n, model = Feeder(plain.element_spec, handle=handle).inputs(), Model()
    for value in model.run([first.string_handle(), second.string_handle()]) * 2:
        print(model.run(n, {handle: value}))
    """,
)
_RESTART = """
        train = iterator.make_initializer(shuffled)
        with tf.control_dependencies([n]):
            valid = iterator.make_initializer(plain)
        sess.run(train)
        print(sess.run(n), sess.run([valid, n]), sess.run(n))
"""
RESTART_IN_A_TAKE = Pair(
    f"""
    shuffled, plain = tf.data.Dataset.range(9).shuffle(9), tf.data.Dataset.range(5)
    with tf.Session() as sess:
        iterator = tf.data.Iterator.from_structure(tf.int64, [])
        n = iterator.get_next(){_RESTART}""",
    f"""
    from compat_shims import Feeder, Model

    shuffled, plain = tf.data.Dataset.range(9).shuffle(9), tf.data.Dataset.range(5)
    with Model() as sess:
        iterator = Feeder(plain.element_spec)
        n = iterator.inputs(){_RESTART}""",
)
RIGHT = {
    "explicit": EXPLICIT,
    "feeder": FEEDER,
    "two feeders": TWO_FEEDERS,
    "handles": HANDLES,
    "restart in a take": RESTART_IN_A_TAKE,
}
MISTAKES = {
    "batch used twice": (EXPLICIT.with_new("step(batch)", "step(batch), step(batch)"), "1 taken for 2 runs"),
    "no update": (EXPLICIT.with_new("updates=train_op", "updates=[]"), "a variable"),
    "other labels": (EXPLICIT.with_new("step(batch)", "step((batch[0], -batch[1]))"), "differs"),
    "batches reversed": (FEEDER.with_new("in step.batches()", "in [*step.batches()][::-1]"), "a variable"),
    "other pass": (FEEDER.with_new("count: size", "count: 6"), "an element has"),
    "other handle": (HANDLES.with_new("second.string_handle", "first.string_handle"), "element"),
}


@pytest.mark.parametrize("name", RIGHT)
def test_looped_program_is_equivalent(name, tmp_path):
    outcome = RIGHT[name].check(tmp_path)

    assert outcome.verdict is Verdict.EQUIVALENT, describe(outcome)


@pytest.mark.parametrize("name", MISTAKES)
def test_mistake_in_a_looped_program_is_caught(name, tmp_path):
    pair, words = MISTAKES[name]

    outcome = pair.check(tmp_path)

    assert outcome.verdict is Verdict.DIFFERENT, describe(outcome)
    assert words in describe(outcome)
