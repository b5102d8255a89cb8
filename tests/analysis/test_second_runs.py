"""Modules whose dialect or outcome a second run once judged in another way."""

from migrating import migrate_and_summarize

EARLY_TF2 = """\
import tensorflow.compat.v2 as tf


def is_in_graph():
    return tf.compat.v1.get_default_graph().building_function


def unused(x):
    return tf.to_float(x)


tf.compat.v1.enable_v2_behavior()
for row in tf.data.Dataset.range(3):
    print(row)
"""
OLD_KERAS = """\
import keras

model = keras.Sequential([keras.layers.BatchNormalization(input_shape=[2])])
model.compile(keras.optimizers.SGD(lr=0.1), "mse")
model.fit_generator(rows, 2, nb_epoch=1)
model.evaluate(x, y)
"""


def test_code_for_early_tf2_is_left_alone(tmp_path):
    script = tmp_path / "main.py"
    script.write_text(EARLY_TF2)
    summary = migrate_and_summarize(script)
    assert (summary.status, summary.codes, script.read_text()) == (0, ["N210"], EARLY_TF2)


def test_keras_code_stays_on_the_shim_while_its_comment_is_open(tmp_path):
    script = tmp_path / "main.py"
    script.write_text(OLD_KERAS)
    assert "M105" in migrate_and_summarize(script, "--assume", "tf1").codes
    first = script.read_text()
    assert "compat_shims.v1" in first
    assert "M105" in migrate_and_summarize(script).codes
    assert script.read_text() == first
