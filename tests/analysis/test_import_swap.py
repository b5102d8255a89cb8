"""A module whose import is swapped without its tree comes out as if all the rules had seen it."""

import pytest
from migrating import migrate_and_summarize

from migrate_tfdata.analysis.dialect import decide_dialects
from migrate_tfdata.analysis.modules import Modules, Syntax
from migrate_tfdata.files.source import read_source
from migrate_tfdata.rules.import_swap import swap_of_import

TF1 = "import tensorflow as tf\n"
MAIN = f"{TF1}import model\ntf.estimator.Estimator(model.build)\n"
BUILD = "def build(features):\n    return tf.layers.dense(features, 2)\n"
MODELS = {
    "plain": (TF1, True),
    "compat": ("import tensorflow.compat.v1 as tf  # Version 1.\n", True),
    "an alias": (f"{TF1}slim = tf.contrib.slim\n", True),
    "an alias of a missing name": (f"{TF1}forest = tf.contrib.tensor_forest\n", False),
    "a second import": (f"{TF1}from tensorflow.contrib import slim\n", False),
    "an example in the docstring": (f'"""\n{TF1}"""\n{TF1}', False),
    "a private name": (f"{TF1}flatten = tf.python.util.nest.flatten\n", False),
    "keras": (f"{TF1}import keras\nlayer = keras.layers.Dense(2)\n", False),
}


@pytest.mark.parametrize(("start", "is_swapped"), MODELS.values(), ids=MODELS)
def test_the_short_way_gives_the_same_code(start, is_swapped, tmp_path):
    """All of so small a program is followed, so the command takes the long way."""
    modules = Modules(tmp_path, read_source)
    for path, text in (tmp_path / "main.py", MAIN), (tmp_path / "model.py", start + BUILD):
        path.write_text(text)
        model = modules.add(path, Syntax(read_source(path)).summary())
    decide_dialects(modules, None)
    swap = swap_of_import(model)
    migrate_and_summarize(tmp_path)
    assert (swap and swap.text) == (model.path.read_text() if is_swapped else None)


def test_an_unused_import_is_enough_to_enter_graph_scope(tmp_path):
    (tmp_path / "model.py").write_text(f"{TF1}def build():\n    return tf.get_variable('w', [])\n")
    script, rest = tmp_path / "main.py", "import model\nprint(model.build() + 1)\n"
    script.write_text(TF1 + rest)
    for _ in range(2):
        migrate_and_summarize(tmp_path)
        assert script.read_text() == f"import compat_shims.v1 as tf\n{rest}"
