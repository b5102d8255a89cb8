"""Graph code that calls TF2 code runs that call eagerly, or leaves its line to a person."""

from migrating import migrate_and_summarize, read_sources

HELPER = """\
import tensorflow as tf


def load():
    return list(tf.data.Dataset.range(3).as_numpy_iterator())
"""

MAIN = """\
import sys

import tensorflow as tf

from helper import load

x = tf.placeholder(tf.float32, [None])
weight = tf.Variable(1.0)
with tf.Session() as sess:
    sess.run(weight.initializer)
    print(sess.run(weight * x, {{x: {fed}}}))
"""


def migrated(folder, fed):
    (folder / "helper.py").write_text(HELPER)
    (folder / "main.py").write_text(MAIN.format(fed=fed))
    return migrate_and_summarize(folder), (folder / "main.py").read_text()


def test_a_call_that_can_stand_apart_runs_eagerly(tmp_path):
    summary, code = migrated(tmp_path, "load()")
    assert summary.status == 0
    assert "with eager():" in code


def test_any_other_call_costs_only_its_own_line(tmp_path):
    summary, code = migrated(tmp_path, "load() if sys.argv[1:] else [0]")
    assert (summary.status, summary.codes) == (1, ["M105"])
    assert "import compat_shims.v1 as tf" in code
    assert "# TODO(migrate-tfdata): TF1 and TF2 code meet here" in code

    sources = read_sources(tmp_path)
    assert migrate_and_summarize(tmp_path).codes == ["M105"]
    assert read_sources(tmp_path) == sources
