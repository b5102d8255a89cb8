"""What runs take, return and refuse. test_model_steps.py also runs this with `Feeder` and `Model`."""

import collections
import threading

import numpy as np
import tensorflow as tf

Pair = collections.namedtuple("Pair", "left right")


def numbers(count=6):
    return tf.data.Dataset.range(count)


def shown(value):
    if isinstance(value, dict):
        return type(value).__name__, [(key, shown(item)) for key, item in value.items()]
    if isinstance(value, (list, tuple)):
        return type(value).__name__, [shown(item) for item in value]
    if isinstance(value, (np.ndarray, np.generic)):
        return type(value).__name__, str(value.dtype), value.tolist()
    return value.to_list() if hasattr(value, "to_list") else value


def attempt(sess, fetches, feed=None):
    try:
        return shown(sess.run(fetches, feed))
    except (TypeError, ValueError, RuntimeError, tf.errors.OpError) as error:
        return type(error).__name__


def drain(sess, fetch, feed=None):
    values = []
    try:
        while True:
            values.append(np.asarray(sess.run(fetch, feed)).tolist())
    except tf.errors.OutOfRangeError:
        return values


def case(function):
    with tf.Graph().as_default(), tf.Session() as sess:
        print(function.__name__, function(sess))


@case
def step_counter_is_fetched_after_its_update(sess):
    step = tf.train.get_or_create_global_step()
    train_op = tf.train.GradientDescentOptimizer(0.1).minimize(tf.Variable(1.0) ** 2, step)
    sess.run(tf.global_variables_initializer())
    return [sess.run([train_op, step])[1] for _ in range(300)] == list(range(1, 301))


@case
def seeded_op_has_one_stream_in_two_runs(sess):
    draw = tf.random_uniform([], 0, 1000, tf.int32, seed=3)
    return [int(sess.run(fetch)) for fetch in [draw, draw + 0] * 2]


@case
def variables_start_from_other_variables(sess):
    w = tf.Variable(3.0)
    derived = [tf.Variable(w * 2), tf.Variable(w.initialized_value() + 1)]
    sess.run(tf.global_variables_initializer())
    return attempt(sess, derived)


@case
def results_are_copies(sess):
    w, zeros = tf.Variable(tf.zeros([64])), tf.zeros([64])
    sess.run(w.initializer)
    before, changed = sess.run([w, zeros])
    changed += 1
    sess.run(w.assign_add(tf.ones([64])))
    return [float(value.sum()) for value in (before, sess.run([w, zeros])[1])]


@case
def only_runs_that_need_an_element_take_one(sess):
    n = numbers().make_one_shot_iterator().get_next()
    twice = n * 2
    runs = [([n, twice], None), (tf.constant(9), None), (twice, {n: 50}), (tf.group(n), None), (n, None)]
    return [attempt(sess, *run) for run in runs], int(n.eval()), int(sess.make_callable(n)())


@case
def refused_feed_takes_nothing(sess):
    x = tf.placeholder(tf.int64, [2])
    total = x + numbers().make_one_shot_iterator().get_next()
    return attempt(sess, total, {x: [1]}), attempt(sess, total, {x: [1.9, -1.9]})


@case
def feeds_are_converted(sess):
    small, text = tf.placeholder(tf.uint8), tf.placeholder(tf.string)
    sparse, state = tf.sparse_placeholder(tf.float32), Pair(tf.zeros([1]), tf.ones([1]))
    return [
        attempt(sess, small + 0, {small: [300, -1]}),
        attempt(sess, small + 0, {small: 300}),
        attempt(sess, small, {small.name: 7}),
        attempt(sess, tf.identity(text), {text: "a"}),
        attempt(sess, tf.identity(text), {text: 1}),
        attempt(sess, small + 0, {small: tf.constant(1)}),
        attempt(sess, small + 0, {"absent:0": 1}),
        attempt(sess, small + 0),
        attempt(sess, tf.sparse.to_dense(sparse), {sparse: ([[1]], [2], [3])}),
        attempt(sess, state.left + state.right, {state: Pair(np.array([2]), np.array([3]))}),
    ]


@case
def fetches_keep_their_structure(sess):
    one = tf.constant(1, name="one")
    ordered = collections.OrderedDict([("z", Pair(one, one.op)), ("a", ["one:0", ()])])
    return [attempt(sess, fetches) for fetches in (ordered, [], None, [one, None], 3)]


@case
def handles_are_fetched_and_fed(sess):
    handle, x = sess.run(tf.get_session_handle(tf.constant(4))), tf.placeholder(tf.int32)
    return attempt(sess, x + 1, {x: handle})


@case
def elements_have_any_structure(sess):
    def parts(n):
        return {
            "sparse": tf.SparseTensor([[0]], [n], [2]),
            "pair": Pair(tf.as_string(n), tf.ragged.range([n, 2])),
        }

    element = numbers().skip(1).map(parts).make_one_shot_iterator().get_next()
    return attempt(sess, [element["sparse"], element["pair"]])


@case
def one_part_is_fed_and_the_other_taken(sess):
    left, right = numbers().map(lambda n: (n, -n)).make_one_shot_iterator().get_next()
    return [attempt(sess, left + right, feed) for feed in ({left: 10}, {left: 1, right: 1}, {left: 10})]


@case
def two_takes_in_one_run(sess):
    iterator = numbers(5).make_one_shot_iterator()
    return drain(sess, iterator.get_next() + iterator.get_next())


@case
def initializer_reads_its_feed_from_a_group(sess):
    count = tf.placeholder(tf.int64, [])
    iterator = numbers(count + 1).make_initializable_iterator()
    n = iterator.get_next()
    tf.add_to_collection(tf.GraphKeys.TABLE_INITIALIZERS, iterator.initializer)
    results = [attempt(sess, n), attempt(sess, iterator.initializer)]
    for size in (1, 2):
        results += [attempt(sess, [tf.tables_initializer(), count * 2], {count: size}), drain(sess, n)]
    return results


@case
def run_starts_the_pass_that_it_reads(sess):
    iterator = numbers().make_initializable_iterator()
    with tf.control_dependencies([iterator.initializer]):
        first = iterator.get_next()
    return [int(sess.run(fetch)) for fetch in (first, iterator.get_next(), first)]


@case
def each_session_has_its_position(sess):
    n = numbers().make_one_shot_iterator().get_next()
    with tf.Session() as other:
        values = [int(each.run(n)) for each in (sess, sess, other, sess)]
    return values, attempt(other, n)


@case
def only_the_chosen_branch_takes(sess):
    def high():
        return numbers(13).skip(10).make_one_shot_iterator()

    low = numbers(3).make_one_shot_iterator()
    is_low = tf.placeholder(tf.bool, [])
    n = tf.cond(is_low, lambda: low.get_next(), lambda: high().get_next())
    return int(sess.run(n, {is_low: True})), drain(sess, n, {is_low: False}), drain(sess, n, {is_low: True})


@case
def loop_takes_in_each_turn(sess):
    iterator = numbers(7).make_one_shot_iterator()
    start = [0, tf.constant(0, tf.int64)]
    _, total = tf.while_loop(lambda i, _: i < 3, lambda i, total: (i + 1, total + iterator.get_next()), start)
    return drain(sess, total)


@case
def pass_goes_on_after_an_error(sess):
    n = numbers(3).map(lambda n: 6 // (n - 1)).make_one_shot_iterator().get_next()
    return [attempt(sess, n) for _ in range(4)]


@case
def queue_runner_reads_an_iterator(sess):
    batch = tf.train.batch([numbers().make_one_shot_iterator().get_next()], 2)
    coordinator = tf.train.Coordinator()
    threads = tf.train.start_queue_runners(sess, coordinator)
    values = drain(sess, batch)
    coordinator.request_stop()
    coordinator.join(threads)
    return values


@case
def threads_share_a_pass(sess):
    n, values = numbers(200).make_one_shot_iterator().get_next(), []
    threads = [threading.Thread(target=lambda: values.extend(drain(sess, n))) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return sorted(values) == list(range(200))


@case
def keras_function_takes(sess):
    n = numbers().make_one_shot_iterator().get_next()
    function = tf.keras.backend.function([], [n * 2])
    return [int(function([])[0]) for _ in range(2)]
