"""The check knows the looped form: a `Model`, its steps, and the inputs that a loop feeds."""

import pytest
from checking import objections

GRAPH = """\
rate = tf.placeholder(tf.float32, [])
w = tf.get_variable("w", initializer=0.0)
loss = tf.reduce_mean(w * x)
train_op = tf.train.GradientDescentOptimizer(rate).minimize(loss)
"""
OLD = f"""\
import tensorflow as tf
dataset = tf.data.Dataset.from_tensor_slices([1.0, 2.0]).batch(2)
# Make an iterator.
iterator = dataset.make_initializable_iterator()
x = iterator.get_next()
# The model.
{GRAPH}\
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    sess.run(w.initializer)
    sess.run(iterator.initializer)  # Start the iterator.
    while True:
        try:
            _, value = sess.run([train_op, loss], {{rate: 0.1}})
        except tf.errors.OutOfRangeError:
            break
        print(value)
    tf.train.Saver().save(sess, "model")
"""
NEW = f"""\
import compat_shims.v1 as tf
from compat_shims import Feeder, Model, batches, eager, inputs
with eager():
    dataset = tf.compat.v2.data.Dataset.from_tensor_slices([1.0, 2.0]).batch(2)
x = inputs(dataset.element_spec)
# The model.
{GRAPH}\
with Model() as model:
    model.initialize()
    model.run(w.initializer)
    train_step = model.step(loss, updates=train_op, feeds=[rate])
    for batch in batches(dataset):
        value = train_step(batch, 0.1)
        print(value)
    tf.train.Saver().save(model, "model")
"""
WITH_FEEDER = (
    NEW.replace("x = inputs(dataset.element_spec)", "iterator = Feeder(dataset)\nx = iterator.inputs()")
    .replace(
        "    train_step =", "    model.run(iterator.initializer)  # Start the iterator.\n    train_step ="
    )
    .replace("batches(dataset)", "train_step.batches()")
)
LOST_RUN = "`_, value = sess.run([train_op, loss], {rate: 0.1})` would be lost"


@pytest.mark.parametrize("new", [NEW, WITH_FEEDER])
def test_a_right_loop_passes(new):
    assert objections(OLD, new) == []


@pytest.mark.parametrize(
    ("right", "wrong", "objection"),
    [
        (" updates=train_op,", "", LOST_RUN),
        (", feeds=[rate]", "", LOST_RUN),
        ("batch, 0.1", "batch", LOST_RUN),
        ("batch, 0.1", "", "the step `train_step` would not get a value for each of its feeds"),
        ("(loss, updates", "(updates", "the step `train_step` would return nothing"),
        ("train_step(batch, 0.1)", "0.1", "the step `train_step` would never be called"),
        ("train_step = model", "model", "`train_step` would be undefined"),
        ("model.initialize()", "pass", "`sess.run(tf.global_variables_initializer())` would be lost"),
        ("model.run(w.initializer)", "pass", "`sess.run(w.initializer)` would be lost"),
        ("save(model", "save(sess", "`sess` would be undefined"),
        ("# The model.\n", "", "the comment `# The model.` would be lost"),
    ],
)
def test_a_part_of_the_loop_is_lost(right, wrong, objection):
    assert objection in objections(OLD, NEW.replace(right, wrong))


def test_a_feeder_is_still_initialized():
    new = WITH_FEEDER.replace("model.run(iterator.initializer)", "pass")
    assert objections(OLD, new) == ["`sess.run(iterator.initializer)  # Start the iterator.` would be lost"]


def test_a_step_returns_what_is_unpacked():
    old = OLD.replace("_, value = sess.run([", "_, weight, value = sess.run([").replace(
        "_op, loss]", "_op, w, loss]"
    )
    new = NEW.replace("(loss, updates", "([w, loss], updates").replace("value =", "weight, value =")
    assert objections(old, new) == []
    assert objections(old, new.replace("weight, value =", "_, weight, value =")) == [
        "the step `train_step` would return another number of values than are unpacked"
    ]


def test_a_feeder_gives_its_function_a_value_for_each_parameter():
    builder = "def build(size):\n    return dataset\niterator = Feeder(build)"
    assert objections(OLD, WITH_FEEDER.replace("iterator = Feeder(dataset)", builder)) == [
        "`build` would not take the placeholders that it is given"
    ]


@pytest.mark.parametrize("source", ["inputs(dataset.element_spec)", "Feeder(dataset).inputs()"])
def test_inputs_are_tensors_of_the_graph(source):
    new = NEW.replace("inputs(dataset.element_spec)", f"{source}\nwith eager():\n    tf.square(x)")
    assert objections(OLD, new) == ["`tf.square` would be given a graph's tensor in eager mode"]


def test_the_author_may_have_a_model_with_steps_too():
    own = "def play(Model):\n    model = Model()\n    state = model.step(1)\n    return state\n"
    assert objections(OLD + own, NEW + own) == []


def test_a_feeder_may_replace_a_graph_iterator():
    old = WITH_FEEDER.replace("Feeder", "graph_iterator").replace(".inputs()", ".get_next()")
    assert objections(old, WITH_FEEDER) == []


def test_a_step_in_a_module_that_is_given_its_session():
    start = "def fit(sess, model):\n"
    old = f"{start}    _, value = sess.run([model.train_op, model.loss])\n"
    new = f"{start}    train_step = sess.step(model.loss, updates=model.train_op)\n    value = train_step()\n"
    assert objections({"main.py": OLD, "fitting.py": old}, {"main.py": NEW, "fitting.py": new}) == []
    assert objections(old, new.replace(", updates=model.train_op", "")) == [
        "`_, value = sess.run([model.train_op, model.loss])` would be lost"
    ]


def test_a_fed_value_may_be_drawn_before_the_batch_is_taken():
    old = OLD.replace("rate: 0.1", "rate: float(input())")
    new = NEW.replace("batch, 0.1", "batch, rate_value")
    drawn = new.replace("        value =", "        rate_value = float(input())\n        value =")
    assert objections(old, drawn) == []
    assert objections(old, drawn.replace("float(input())", "0.1")) != []
