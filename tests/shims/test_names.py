"""Which names the shim has, what it does about those it lacks, and what its tables say of them."""

import importlib
import runpy
from pathlib import Path
from unittest import mock

import pytest
import tensorflow as tf

from compat_shims import provided, tf1
from compat_shims.namespace.missing import MissingNameError

GENERATOR = Path(__file__).parents[2] / "scripts" / "generate_served_names.py"


@pytest.mark.parametrize(
    ("name", "existed", "is_provided"),
    [
        ("contrib", True, True),
        ("contrib.data.unbatch", True, True),
        ("contrib.data.LMDBDataset", True, False),
        ("contrib.data.Dataset", False, False),
        ("contrib.framework.nest.is_sequence", True, True),
        ("contrib.framework.nest.anything", False, False),
        ("contrib.learn.datasets.mnist.read_data_sets", True, True),
        ("contrib.learn.python.learn.datasets.mnist.DataSet", True, True),
        ("contrib.learn.SVM", True, False),
        ("contrib.quantize", True, False),
        ("contrib.quantize.create_training_graph", True, False),
        ("contrib.slim.conv2d", True, True),
        ("contrib.slim.anything", False, False),
        ("contrib.tpu.python.tpu.tpu_estimator.TPUEstimator", True, True),
        ("estimator.ModeKeys.TRAIN", True, True),
        ("estimator.export.PredictOutput", True, True),
        ("estimator.BoostedTreesClassifier", True, False),
        ("examples.tutorials.mnist.mnist.inference", False, True),
        ("python.ops.rnn_cell_impl._zero_state_tensors", True, True),
        ("python.ops.rnn_cell_impl._linear", False, False),
    ],
)
def test_the_tables_answer_exactly(name, existed, is_provided):
    assert (provided.existed(name), provided.provides(name)) == (existed, is_provided)
    assert (provided.advice(name) is None) is is_provided


def test_the_keywords_are_those_of_the_shims_callable():
    assert provided.keywords("contrib.learn.run_n") == {
        "feed_dict",
        "n",
        "output_dict",
        "restore_checkpoint_path",
    }
    assert "embedding_lr_multipliers" not in provided.keywords("contrib.learn.DNNClassifier")
    assert "warm_start_from" in provided.keywords("python.estimator.estimator.Estimator")
    assert provided.keywords("contrib.training.HParams") is None
    assert provided.keywords("contrib.learn.RunConfig.replace") is None


def test_the_table_of_served_names_is_up_to_date():
    """Run scripts/generate_served_names.py when this fails."""
    for package in ("tensorboard", "tensorflow_probability"):
        pytest.importorskip(package)
    generator = runpy.run_path(str(GENERATOR))
    header, *fresh = generator["table_text"](generator["served_names"]()).splitlines()
    stored_header, *stored = provided.SERVED_TABLE.read_text(encoding="utf-8").splitlines()
    if header != stored_header:
        # Another release of TensorFlow has other keywords and other private names.
        fresh, stored = (
            [
                line.partition("\t")[0]
                for line in lines
                if line.startswith(("contrib", "estimator", "examples"))
            ]
            for lines in (fresh, stored)
        )
    assert set(fresh) ^ set(stored) == set()


@pytest.mark.parametrize(
    "source",
    [
        "import compat_shims.v1.contrib.quantize",
        "from compat_shims.v1.contrib import kafka",
        "from compat_shims.v1.contrib.quantize import create_training_graph",
        "from compat_shims.v1.contrib.quantize.python.quantize import Quantize",
        "from compat_shims.v1.contrib.quantize import *",
        "from compat_shims.v1.python.platform import status_bar",
        "import compat_shims.v1 as tf\nq = tf.contrib.quantize",
        "import compat_shims.v1 as tf\nmodels = {'trees': tf.estimator.BoostedTreesClassifier}",
        "import compat_shims.v1 as tf\nassert hasattr(tf.contrib.quantize, 'create_eval_graph')",
    ],
)
def test_what_1_15_had_can_be_imported_and_named(load, source):
    assert load(f"{source}\nLOADED = True").LOADED


@pytest.mark.parametrize(
    "use",
    [
        "Trees([])",
        "class Mine(Trees): pass",
        "isinstance(1, Trees)",
        "Trees.KIND == 1",
        "if Trees: pass",
        "f'{Trees}'",
    ],
)
def test_a_missing_name_raises_with_advice_where_it_is_used(load, use):
    with pytest.raises(MissingNameError, match=r"tf\.estimator\.BoostedTreesClassifier.*decision_forests"):
        load(f"from compat_shims.v1.estimator import BoostedTreesClassifier as Trees\n{use}")


@pytest.mark.parametrize(
    ("source", "error", "message"),
    [
        ("import compat_shims.v1 as tf; tf.no_such_name", AttributeError, "has no attribute"),
        ("import compat_shims.v1 as tf; tf.contrib.data.Dataset", AttributeError, "Use tf.data.Dataset"),
        ("from compat_shims.v1.contrib import nccl", ImportError, "nccl"),
        ("from compat_shims.v1.python.ops.rnn_cell_impl import _linear", ImportError, "_linear"),
        ("import compat_shims.v1.placeholder", ModuleNotFoundError, "placeholder"),
    ],
)
def test_what_1_15_lacked_fails_as_it_did(load, source, error, message):
    with pytest.raises(error, match=message):
        load(source)


def test_a_star_import_does_not_hide_the_programs_names(load):
    module = load(
        "import os as numpy\ncore = 1\nfrom compat_shims.v1.examples.tutorials.mnist.input_data import *"
    )
    assert (module.numpy.__name__, module.read_data_sets.__name__) == ("os", "read_data_sets")
    assert not {"core", "examples", "python"} & set(dir(tf1))


def test_a_module_is_found_behind_a_function_of_its_name(load):
    module = load("""
        from compat_shims.v1.contrib.framework.python.ops.arg_scope import add_arg_scope
        from compat_shims.v1.contrib.framework.python.ops import arg_scope
    """)
    assert module.add_arg_scope is tf1.contrib.framework.add_arg_scope
    assert module.arg_scope is tf1.contrib.framework.arg_scope


def test_private_modules_have_the_classes_of_the_public_api():
    ops = tf1.python.ops
    assert ops.rnn_cell_impl.LSTMStateTuple is tf1.nn.rnn_cell.LSTMStateTuple
    assert issubclass(tf1.nn.rnn_cell.GRUCell, ops.rnn_cell.LayerRNNCell)
    assert issubclass(tf1.layers.Dense, tf1.python.layers.base.Layer)
    assert ops.script_ops.py_func is tf1.py_func
    assert tf1.python.framework.tensor_shape.vector(3) == [3]


def test_serving_a_private_name_leaves_tensorflow_as_it_is():
    assert tf1.python.util.nest.is_sequence([])
    assert not hasattr(importlib.import_module("tensorflow.python.util.nest"), "is_sequence")
    assert tf1.estimator.Estimator
    assert not hasattr(importlib.import_module("tensorflow.python.util.tf_export"), "ESTIMATOR_API_NAME")
    assert tf.keras.Model.__module__.startswith("keras.")


def test_a_patch_of_a_private_module_reaches_tensorflow_and_can_be_undone():
    real = importlib.import_module("tensorflow.python.ops.array_ops")
    before = real.concat
    with mock.patch.object(tf1.python.ops.array_ops, "concat", "patched"):
        assert (real.concat, tf1.python.ops.array_ops.concat) == ("patched", "patched")
    assert real.concat is before


def test_the_dict_of_a_module_has_its_names():
    assert tf1.nn.__dict__["relu"] is tf1.nn.relu
    assert tf1.contrib.rnn.GRUCell in [
        value for value in vars(tf1.contrib.rnn).values() if isinstance(value, type)
    ]
    assert "absent" not in vars(tf1.train)
