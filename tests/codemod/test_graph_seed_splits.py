"""A graph seed alone may decide the order of the elements, but not which of them are taken."""

import textwrap
from pathlib import Path

import pytest
from migrating import migrate_and_summarize

from migrate_tfdata.rules.behaviour.splits.op_counts import COUNTED_CALLS, COUNTED_METHODS

HEADER = """\
import numpy as np
import tensorflow as tf

tf.set_random_seed(1)
Dataset = tf.data.Dataset
"""

DRAIN = """
seen = []
try:
    while True:
        seen.append(sess.run(x))
except tf.errors.OutOfRangeError:
    print(sorted(seen))
"""
TWO_LOOPS = """
held_out = [int(sess.run(x)) for _ in range(3)]
rest = [int(sess.run(x)) for _ in range(7)]
"""
TRAIN = """
for step in range(5):
    print(sess.run(train))
"""
MODEL = """
weight = tf.Variable(0.0)
loss = tf.reduce_sum(weight * tf.to_float(x))
train = tf.train.GradientDescentOptimizer(0.1).minimize(loss)
"""
SHUFFLED = "Dataset.range(10).shuffle(10)"
FILE = "tf.data.TextLineDataset('a.txt').shuffle(100)"


def program(building, running, start=""):
    session = textwrap.indent(start + running.lstrip("\n"), "    ")
    model = MODEL if "train)" in running else "\n"
    return f"{HEADER}{building}{model}with tf.Session() as sess:\n{session}\n"


def reading(dataset, running, before=""):
    return program(f"{before}x = {dataset}.make_one_shot_iterator().get_next()", running)


def dequeuing(tensor, running):
    start = "sess.run(tf.local_variables_initializer())\ntf.train.start_queue_runners(sess)\n"
    return program(f"x = {tensor}", running, start)


SPLITS = {
    "take": reading(f"{SHUFFLED}.take(3)", DRAIN),
    "skip after repeat(1)": reading(f"{SHUFFLED}.repeat(1).skip(3)", DRAIN),
    "shard of files": reading("Dataset.list_files('*.txt').shard(2, 0)", DRAIN),
    "cached part of an endless stream": reading(f"{SHUFFLED}.repeat().take(3).cache()", DRAIN),
    "filter by place": reading(f"{SHUFFLED}.enumerate().filter(lambda i, n: i < 3)", DRAIN),
    "csv reader": reading("tf.data.experimental.make_csv_dataset('a.csv', 2, num_epochs=1).take(1)", DRAIN),
    "random filter": reading("Dataset.range(9).filter(lambda n: tf.random_uniform([]) < 0.5)", DRAIN),
    "lots": reading(
        "Dataset.range(9).map(draw).filter(lambda n, lot: lot < 0.5)",
        DRAIN,
        "def draw(n):\n    lot = tf.random_uniform([])\n    return n, lot\n",
    ),
    "slice of a shuffled tensor": program(
        "order = tf.random_shuffle(tf.range(9))\n"
        "iterator = Dataset.from_tensor_slices(order[:3]).make_initializable_iterator()\n"
        "x = iterator.get_next()",
        DRAIN,
        "sess.run(iterator.initializer)\n",
    ),
    "slice of a fetched order": program(
        "x = tf.random_shuffle(tf.range(9))", "order = sess.run(x)\nheld_out = order[:3]"
    ),
    "two loops": reading(SHUFFLED, TWO_LOOPS),
    "two loops on an endless stream": reading(f"{FILE}.repeat()", TWO_LOOPS),
    "two calls": reading(
        FILE,
        "held_out, rest = take(sess, size), take(sess, 2 * size)",
        "size = int(input())\ndef take(sess, count):\n    return [sess.run(x) for _ in range(count)]\n",
    ),
    "shares": reading(FILE, "for name, n in SIZES:\n    parts[name] = [sess.run(x) for _ in range(n)]"),
    "validation before training": reading(SHUFFLED, "for _ in range(2):\n    sess.run(loss)" + TRAIN),
    "first batch": reading(f"{FILE}.batch(3)", "np.save('held_out', sess.run(x))"),
    "sum of a sample": reading(
        SHUFFLED, "total = 0\nfor _ in range(5):\n    total += sess.run(x)\nprint(total)"
    ),
    "slice of a whole pass": reading(SHUFFLED, DRAIN + "held_out = seen[:3]"),
    "dealt by place": reading(
        SHUFFLED,
        "a, b = [], []\nfor i in range(10):\n    n = sess.run(x)\n"
        "    if i < 3:\n        a.append(n)\n    else:\n        b.append(n)",
    ),
    "producer": dequeuing("tf.train.range_input_producer(10).dequeue()", TWO_LOOPS),
    "producer on the shim": dequeuing(
        "tf.train.slice_input_producer([tf.range(10)], num_epochs=1)[0]\nqueue = tf.FIFOQueue(1, tf.int32)",
        TWO_LOOPS,
    ),
    "hand-built queue": program(
        "queue = tf.RandomShuffleQueue(10, 0, tf.int32, [[]])\nx = queue.dequeue()",
        "sess.run(queue.enqueue_many([tf.range(10)]))" + TWO_LOOPS,
    ),
}

NO_SPLITS = {
    "op seed": reading("Dataset.range(10).shuffle(10, seed=2).take(3)", TWO_LOOPS),
    "seed of None": reading(f"{SHUFFLED}.take(3)", DRAIN).replace("seed(1)", "seed(None)"),
    "take before the shuffle": reading("Dataset.range(10).take(3).shuffle(3)", DRAIN),
    "take of all": reading(f"{SHUFFLED}.take(10).skip(0).shard(1, 0)", DRAIN),
    "steps of an endless stream": reading(f"{FILE}.repeat().batch(2).take(5)", DRAIN),
    "whole pass": reading(FILE, DRAIN),
    "counted whole pass": reading(
        "Dataset.from_tensor_slices(np.arange(N)).shuffle(N).batch(4)",
        "seen = [sess.run(x) for _ in range(N // 4)]",
        "N = 12\n",
    ),
    "pass of a computed length": reading(FILE, "seen = [sess.run(x) for _ in range(int(input()))]"),
    "shapes": reading(f"{FILE}.batch(2)", "for _ in range(3):\n    print(sess.run(x).shape)"),
    "training": reading(SHUFFLED, TRAIN),
    "training in two phases": reading(SHUFFLED, TRAIN + TRAIN),
    "training and evaluation on an endless stream": reading(f"{SHUFFLED}.repeat()", TRAIN + "sess.run(loss)"),
    "training by feeding": reading(
        SHUFFLED,
        "for _ in range(5):\n    n = sess.run(x)\n    print(n, sess.run(feed_dict={x: n}, fetches=train))",
    ),
    "either loop": reading(SHUFFLED, "if input():\n    sess.run(loss)\nelse:\n    sess.run(train)"),
    "sorted by value": reading(
        SHUFFLED,
        "a, b = [], []\nfor i in range(10):\n    n = sess.run(x)\n"
        "    if n < 3:\n        a.append(n)\n    else:\n        b.append(n)",
    ),
    "random filter in each epoch": reading(
        "Dataset.range(9).filter(lambda n: tf.random_uniform([]) < 0.5).repeat()", TRAIN
    ),
    "filter after noise": reading(
        "Dataset.range(9).map(lambda n: (n, tf.to_float(n) + tf.random_uniform([])))"
        ".filter(lambda n, y: n > 2)",
        DRAIN,
    ),
    "training from a queue": dequeuing("tf.train.range_input_producer(10).dequeue()", TRAIN),
    "queue in order": dequeuing("tf.train.range_input_producer(10, shuffle=False).dequeue()", TWO_LOOPS),
}


# Nothing says how many ops this builds, so the shim's later seeds may be other ones.
UNCOUNTED = "tf.nn.l2_loss(1.0)"
NOT_KEPT_BY_THE_SHIM = ["csv reader"]


def migrated(code, folder):
    (folder / "main.py").write_text(code)
    summary = migrate_and_summarize(folder)
    assert not [code for code in summary.codes if code.startswith("E")]
    return summary


def after_uncounted_ops(code):
    code = code.replace("lambda n: tf.random_", f"lambda n: {UNCOUNTED} * tf.random_")
    return code.replace("    lot =", f"    {UNCOUNTED}\n    lot =").replace(HEADER, f"{HEADER}{UNCOUNTED}\n")


@pytest.mark.parametrize("code", SPLITS.values(), ids=SPLITS)
def test_a_split_is_reported_once(code, tmp_path):
    assert migrated(after_uncounted_ops(code), tmp_path).codes.count("M105") == 1


@pytest.mark.parametrize("name", [name for name in SPLITS if name not in NOT_KEPT_BY_THE_SHIM])
def test_a_split_that_the_shim_keeps_stays_on_the_shim(name, tmp_path):
    summary = migrated(SPLITS[name], tmp_path)
    assert (summary.status, summary.outcome) == (0, "shimmed")
    assert migrate_and_summarize(tmp_path, "--check").status == 0


@pytest.mark.parametrize(
    "before",
    [
        f"def build():\n    return {UNCOUNTED}\nbuild()\n",
        f"build = lambda: {UNCOUNTED}\nbuild()\n",
        "def build():\n    return tf.Variable(0)\nbuild()\n",
        "class Model:\n    def __init__(self):\n        self.w = tf.Variable(0)\nModel()\n",
        "import sonnet\nsonnet.build()\n",
        "tf.keras.layers.Input([1])\n",
        "tf.range(3)[0]\n",
    ],
)
def test_ops_that_cannot_be_counted_are_seen_wherever_they_are_built(before, tmp_path):
    assert "M105" in migrated(reading(f"{SHUFFLED}.take(3)", DRAIN, before), tmp_path).codes


def test_each_counted_call_is_compared_with_tensorflow_1():
    compared = (Path(__file__).parents[1] / "shims/programs/op_counts.py").read_text()
    assert [name for name in COUNTED_CALLS | COUNTED_METHODS if f".{name}(" not in compared] == []


@pytest.mark.parametrize("code", NO_SPLITS.values(), ids=NO_SPLITS)
def test_another_order_of_the_same_elements_is_not_reported(code, tmp_path):
    assert "graph seed" not in str(migrated(after_uncounted_ops(code), tmp_path).findings)
