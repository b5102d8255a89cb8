"""Once the user has ported the model, another run clears the scopes and the shim."""

import pytest
from migrating import migrate_and_summarize

INPUTS = """\
import compat_shims.v1 as tf
from compat_shims import eager


@eager()
def numbers():
    rows = tf.data.Dataset.range(8).shuffle(8, seed=1)
    return rows.map(lambda row: tf.compat.v2.where(row > 1, tf.cast(row, tf.float32), 0.0))
"""
FIRST_RELEASE = "import tensorflow as tf2\n" + INPUTS.replace("tf.compat.v2", "tf").replace("tf.", "tf2.")
PLAIN_INPUTS = """\
import tensorflow as tf


def numbers():
    rows = tf.data.Dataset.range(8).shuffle(8, seed=1)
    return rows.map(lambda row: tf.where(row > 1, tf.cast(row, tf.float32), 0.0))
"""
TRAIN = """\
import tensorflow as tf
from compat_shims import batches, eager

import inputs

with eager():
    # Pairs are enough.
    dataset = inputs.numbers().batch(2)
total = tf.Variable(0.0)
for pair in batches(dataset):
    total.assign_add(tf.reduce_sum(pair))
print(total.numpy(), next(batches(dataset)))
"""
PLAIN_TRAIN = """\
import tensorflow as tf

import inputs

# Pairs are enough.
dataset = inputs.numbers().batch(2)
total = tf.Variable(0.0)
for pair in dataset:
    total.assign_add(tf.reduce_sum(pair))
print(total.numpy(), next(iter(dataset)))
"""
SHIM = "import compat_shims.v1 as tf\n"


def migrated(folder, *options, **files):
    for name, text in files.items():
        (folder / f"{name}.py").write_text(text)
    assert migrate_and_summarize(folder, *options).status == 0
    return {name: (folder / f"{name}.py").read_text() for name in files}


@pytest.mark.parametrize("inputs", [INPUTS, FIRST_RELEASE], ids=["today", "0.1.0"])
def test_scopes_and_shim_go(tmp_path, inputs):
    plain = {"inputs": PLAIN_INPUTS, "train": PLAIN_TRAIN}
    assert migrated(tmp_path, inputs=inputs, train=TRAIN) == plain
    assert migrated(tmp_path, **plain) == plain


def test_tf1_names_beside_the_scopes_are_renamed(tmp_path):
    inputs = INPUTS.replace("eager\n", "eager\nimport scale\nFLAGS = tf.flags.FLAGS\n", 1) + "print(FLAGS)\n"
    new = migrated(
        tmp_path, inputs=inputs, train=TRAIN, scale=f"{SHIM}def scaled(x):\n    return tf.log(x)\n"
    )
    assert new["scale"] == "import tensorflow as tf\ndef scaled(x):\n    return tf.math.log(x)\n"
    assert "FLAGS = tf.compat.v1.flags.FLAGS" in new["inputs"]
    assert "compat_shims" not in "".join(new.values())


@pytest.mark.parametrize(
    "other",
    [
        f"{SHIM}import inputs\ntf.get_variable('w', [])\n",
        f"{SHIM}import compat_shims, inputs\ncompat_shims.inputs(inputs.numbers().element_spec)\n",
        "import compat_shims, inputs\nwith compat_shims.graph():\n    inputs.numbers()\n",
    ],
)
def test_they_stay_while_another_script_has_a_graph(tmp_path, other):
    new = migrated(tmp_path, inputs=INPUTS, train=TRAIN, other=other)
    assert (new["inputs"], new["train"]) == (INPUTS, TRAIN)


def test_they_stay_for_callers_outside_the_project(tmp_path):
    assert migrated(tmp_path, inputs=INPUTS) == {"inputs": INPUTS}


def test_they_stay_if_the_rule_is_off(tmp_path):
    files = {"inputs": INPUTS, "train": TRAIN}
    assert migrated(tmp_path, "--ignore", "R310", **files) == files
