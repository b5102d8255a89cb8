"""Which stages the default migration changes, so that they are not slower than on TensorFlow 1.15."""

import re

import pytest
from optimizing import optimized, run

PROGRAM = """\
import sys

import numpy as np
import tensorflow as tf

import elsewhere


def scale(x):
    return tf.to_float(x) / 255.0


def parse(record):
    example = tf.parse_single_example(record, {{"x": tf.FixedLenFeature([4], tf.int64)}})
    {body}


records = tf.data.TFRecordDataset("a.tfrecord")
dataset = {dataset}
batch = dataset.make_one_shot_iterator().get_next()
with tf.Session() as sess:
    print(sess.run(batch))
"""
APART = "records.map(parse).shuffle(1000).batch(128)"
LIGHT = 'return scale(example.pop("x"))'


def parallel_calls(folder, dataset=APART, body=LIGHT, *flags):
    new, printed = run(folder, {"main.py": PROGRAM.format(dataset=dataset, body=body)}, *flags)
    assert "1 native" in printed
    assert run(folder, new, *flags)[0] == new
    return [int(number) for number in re.findall(r"num_parallel_calls=(\d+)", new["main.py"])]


@pytest.mark.parametrize(
    ("dataset", "expected"),
    [
        (APART, [64]),
        ("records.map(map_func=parse).repeat().batch(batch_size=32)", [32]),
        ("records.map(parse).repeat().batch(int(sys.argv[1]))", [16]),
        ("records.map(parse).padded_batch(20, [None])", [20]),
        ("records.map(parse).map(lambda x: x * 2).batch(128)", [64]),
        ("records.shuffle(9).shuffle(9, seed=1).repeat().map(parse).batch(128)", [64]),
        ("records.shuffle(9, seed=1).repeat().map(parse).batch(128)", []),
        ("records.map(parse).batch(128)", []),
        ("records.map(parse).repeat().batch(8)", []),
        ("records.map(parse).repeat()", []),
        ("records.map(parse, num_parallel_calls=2).repeat().batch(128)", [2]),
        ("records.batch(128).map(lambda x: tf.size(x)).repeat().batch(128)", []),
        ("records.map(lambda x: tf.py_func(bytes, [x], tf.string)).map(parse).repeat().batch(128)", []),
    ],
)
def test_pipelines(dataset, expected, tmp_path):
    assert parallel_calls(tmp_path, dataset) == expected


@pytest.mark.parametrize(
    "body",
    [
        'return scale(example["x"]) + tf.random_uniform([], seed=1)',
        'return tf.nn.dropout(scale(example["x"]), rate=0.5)',
        'return tf.py_func(np.sort, [example["x"]], tf.int64)',
        'return tf.Print(example["x"], [record])',
        'return elsewhere.augment(example["x"])',
        'return tf.cond(example["x"][0] > 0, elsewhere.draw, elsewhere.draw)',
        'return tf.random_shuffle(example["x"]) if False else example["x"]',
        "return tf.image.decode_jpeg(record)",
    ],
)
def test_a_function_that_is_heavy_or_may_have_state_stays(body, tmp_path):
    assert parallel_calls(tmp_path, APART, body) == []


def test_the_rule_can_be_turned_off(tmp_path):
    assert parallel_calls(tmp_path, APART, LIGHT, "--ignore", "R313") == []


def test_a_map_that_moves_after_the_batch_loses_the_number(tmp_path):
    new = optimized(tmp_path, {"main.py": PROGRAM.format(dataset=APART, body=LIGHT)})
    assert "records.shuffle(1000).batch(128).map(parse)\n" in new["main.py"]


@pytest.mark.parametrize(
    ("stages", "uses_helper"),
    [(".batch(32)", True), (".shuffle(9).batch(int(sys.argv[1]))", True), (".batch(8)", False), ("", False)],
)
def test_only_a_generator_that_feeds_large_batches_gets_the_helper(stages, uses_helper, tmp_path):
    dataset = f"tf.data.Dataset.from_generator(lambda: range(99), tf.int32){stages}"
    new, _ = run(tmp_path, {"main.py": PROGRAM.format(dataset=dataset, body=LIGHT)})
    assert ("import from_generator" in new["main.py"]) == uses_helper
    assert run(tmp_path, new)[0] == new
