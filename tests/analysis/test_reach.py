"""A missing name makes a flow manual only if it helps to build the flow's pipeline."""

from textwrap import indent

import pytest
from migrating import migrate_and_summarize

MISSING = "tf.contrib.tensorrt.create_inference_graph"
HEAD = f"import tensorflow as tf\ndef gone(x):\n    return {MISSING}(x)\n"
DATA = "data = tf.data.Dataset.range(3)\n"
TAKE = "x = data.make_one_shot_iterator().get_next()\n"
QUEUE = "x = tf.train.slice_input_producer([[1, 2]])[0]\n"
BATCH = "x = tf.train.batch([x], 2)\n"
PIPELINES = {
    "a stage": f"{DATA}data = data.map(gone)\n{TAKE}",
    "a stage in a branch": f"{DATA}if input():\n    data = data.map({MISSING})\n{TAKE}",
    "an inner function": f"def parse(x):\n    return gone(x)\n{DATA}data = data.map(parse)\n{TAKE}",
    "a list": f"rows = []\nrows.append(gone(1))\ndata = tf.data.Dataset.from_tensor_slices(rows)\n{TAKE}",
    "a loop's header": f"for size in gone(1):\n    data = tf.data.Dataset.range(size)\n{TAKE}",
    "before a queue's batch": f"{QUEUE}x = gone(x)\n{BATCH}",
    "a later dataset": "it = tf.data.Iterator.from_structure(tf.int64)\nx = it.make_initializer(gone(1))\n",
}
MODELS = {
    "after the take": f"{DATA}{TAKE}x = gone(x)\n",
    "behind a flag": f"{DATA}{TAKE}layer = gone if input() else tf.abs\nx = layer(x)\n",
    "before the pipeline": f"cell = {MISSING}()\n{DATA}{TAKE}",
    "after a queue's batch": f"{QUEUE}{BATCH}x = gone(x)\n",
}


@pytest.mark.parametrize("is_in_function", [False, True])
@pytest.mark.parametrize("name", [*PIPELINES, *MODELS])
def test_only_the_pipeline_counts(tmp_path, name, is_in_function):
    code = (PIPELINES | MODELS)[name] + "sess = tf.Session()\nprint(sess.run(x))\n"
    script = tmp_path / "main.py"
    script.write_text(HEAD + (f"def main():\n{indent(code, '    ')}main()\n" if is_in_function else code))
    summary = migrate_and_summarize(script)
    assert summary.status == 1
    assert [flow == "manual" for flow in summary.flows] == [name in PIPELINES]
