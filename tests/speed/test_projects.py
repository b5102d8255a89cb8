"""`--optimize` across modules and together with the migration, and the note that stands for it."""

import json

import pytest
from optimizing import optimized, run

PARSING = """\
import tensorflow as tf


def parse(record):
    example = tf.io.parse_single_example(record, {"x": tf.io.FixedLenFeature([4], tf.float32)})
    return tf.reshape(example["x"], [2, 2])
"""
LOADING = """\
import tensorflow as tf

import parsing

dataset = tf.data.TFRecordDataset("a.tfrecord").map(parsing.parse).batch(8)
"""
SESSION = """\
x = dataset.make_one_shot_iterator().get_next()
{model}
with tf.Session() as sess:
    {start}
    print(sess.run(x))
"""
NATIVE = LOADING + SESSION.format(model="", start="print(1)")
LOOPED = LOADING + SESSION.format(
    model="x = x * tf.Variable(2.0)", start="sess.run(tf.global_variables_initializer())"
)
BRIDGED = LOOPED.replace("tf.Session()", "tf.train.MonitoredSession()").replace(
    "sess.run(tf.global_variables_initializer())", "print(1)"
)
MOVED = ".batch(8).map(parsing.parse)"


@pytest.mark.parametrize(
    "main", [LOADING, NATIVE, LOOPED, BRIDGED], ids=["tf2", "native", "looped", "bridged"]
)
def test_optimizing_later_gives_the_same_code(main, tmp_path):
    files = {"main.py": main, "parsing.py": PARSING}
    at_once = optimized(tmp_path, files)
    assert MOVED in at_once["main.py"]
    assert "[-1, 2, 2]" in at_once["parsing.py"]
    migrated, printed = run(tmp_path, files)
    assert MOVED not in migrated["main.py"]
    assert "main.py:5:" in next(line for line in printed.splitlines() if "N208" in line)
    assert optimized(tmp_path, migrated) == at_once


def test_a_shimmed_pipeline_stays(tmp_path):
    new, printed = run(
        tmp_path, {"main.py": NATIVE, "parsing.py": PARSING}, "--optimize", "--ignore", "R301,R310"
    )
    assert "1 shimmed" in printed
    assert MOVED not in new["main.py"]


@pytest.mark.parametrize(
    "user",
    [
        "import parsing\nprint(parsing.parse(b''))\n",
        "from parsing import parse as read\nprint(read(b''))\n",
        "from parsing import *\nprint(parse(b''))\n",
    ],
)
def test_another_module_calls_the_function(user, tmp_path):
    files = {"main.py": LOADING, "parsing.py": PARSING, "user.py": user}
    assert optimized(tmp_path, files) == files


@pytest.mark.parametrize("excluded", ["main.py", "parsing.py"])
def test_both_files_must_be_writable(excluded, tmp_path):
    files = {"main.py": LOADING, "parsing.py": PARSING}
    assert run(tmp_path, files, "--optimize", "--exclude", excluded)[0] == files


def test_the_files_are_one_record_for_undo(tmp_path):
    run(tmp_path, {"main.py": LOADING, "parsing.py": PARSING}, "--optimize")
    (record,) = tmp_path.glob(".migrate-tfdata/*/record.json")
    assert len(json.loads(record.read_text())["files"]) == 2


def test_the_setting_and_the_flag_that_overrides_it(tmp_path):
    files = {"main.py": LOADING, "parsing.py": PARSING}
    files["pyproject.toml"] = "[tool.migrate-tfdata]\noptimize = true\n"
    assert run(tmp_path, files, "--no-optimize")[0] == files
    assert MOVED in run(tmp_path, files)[0]["main.py"]
