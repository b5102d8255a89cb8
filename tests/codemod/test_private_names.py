"""Names from `tensorflow.python` and `tensorflow.core`, and imports of modules that are gone."""

import textwrap

import pytest
from migrating import migrate, without_todos

from migrate_tfdata.symbols.fates import ApiName, api_name
from migrate_tfdata.symbols.private import private_name_exists

MODEL = 'weights = tf.get_variable("weights", [2])\n'


@pytest.mark.parametrize(
    ("private", "public"),
    [
        ("tensorflow.python.ops.array_ops.stack", "stack"),
        ("tensorflow.python.ops.array_ops.where_v2", "where_v2"),
        ("tensorflow.python.framework.ops.GraphKeys.UPDATE_OPS", "GraphKeys.UPDATE_OPS"),
        ("tensorflow.python.ops.rnn_cell_impl.LSTMStateTuple", "nn.rnn_cell.LSTMStateTuple"),
        ("tensorflow.python.layers.core.Dense", "layers.Dense"),
        ("tensorflow.python.keras.layers.core.Dense", "keras.layers.Dense"),
        ("tensorflow.python.keras.backend", "keras.backend"),
        ("tensorflow.python.platform.flags.FLAGS", "flags.FLAGS"),
        ("tensorflow.core.example.example_pb2.Example", "train.Example"),
        ("tensorflow_core.python.client.session.Session", "Session"),
        ("tensorflow_estimator.python.estimator.estimator.Estimator", "estimator.Estimator"),
    ],
)
def test_a_private_name_stands_for_its_public_twin(private, public):
    assert api_name(private) == ApiName(public, 1)


@pytest.mark.parametrize(
    ("name", "exists"),
    [
        ("core.example.example_pb2.Example", True),
        ("core.framework.types_pb2.DT_FLOAT", True),
        ("core.example.example_pb2.Absent", False),
        ("python.client.device_lib.list_local_devices", True),
        ("python.ops.array_ops.stack", False),
        ("python.ops.rnn_cell_impl.LayerRNNCell", False),
    ],
)
def test_what_the_installed_tensorflow_has(name, exists):
    assert private_name_exists(name) is exists


def migrated(tmp_path, source):
    script = tmp_path / "main.py"
    script.write_text(textwrap.dedent(source).lstrip())
    migrate(tmp_path)
    first = script.read_text()
    migrate(tmp_path)
    assert script.read_text() == first
    return without_todos(first)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "from tensorflow.python.ops import array_ops\nprint(array_ops.stack([1]))",
            "print(tf.stack([1]))",
        ),
        (
            "from tensorflow.python.layers.core import Dense\nprint(Dense(1))",
            "from compat_shims.v1.layers import Dense\nprint(Dense(1))",
        ),
        (
            "from tensorflow.python.framework import tensor_shape\nprint(tensor_shape.vector(1))",
            "from compat_shims.v1.python.framework import tensor_shape\nprint(tensor_shape.vector(1))",
        ),
        (
            "import tensorflow.python.ops.rnn_cell_impl as cells\nprint(cells.LayerRNNCell)",
            "import compat_shims.v1.python.ops.rnn_cell_impl as cells\nprint(cells.LayerRNNCell)",
        ),
        (
            "from tensorflow.python.client import device_lib\nprint(device_lib.list_local_devices())",
            "from tensorflow.python.client import device_lib\nprint(device_lib.list_local_devices())",
        ),
        (
            "from tensorflow.python.framework import dtypes\nprint(dtypes.int32, dtypes.int32_ref)",
            "from compat_shims.v1 import dtypes\nprint(dtypes.int32, tf.python.framework.dtypes.int32_ref)",
        ),
        (
            "from tensorflow.contrib import cudnn_rnn\nprint(cudnn_rnn)",
            "from compat_shims.v1.contrib import cudnn_rnn\nprint(cudnn_rnn)",
        ),
        (
            "import tensorflow.contrib.slim.nets\nprint(tf.contrib.slim.nets.vgg)",
            "import compat_shims.v1.contrib.slim.nets\nprint(tf.contrib.slim.nets.vgg)",
        ),
    ],
)
def test_imports_in_a_module_on_the_shim(tmp_path, before, after):
    result = migrated(tmp_path, f"import tensorflow as tf\n{before}\n{MODEL}")
    assert result == f"import compat_shims.v1 as tf\n{after}\n{MODEL}"


def test_private_names_with_twins_do_not_keep_a_flow_from_being_native(tmp_path):
    source = """
        import tensorflow as tf
        from tensorflow.core.example import example_pb2
        from tensorflow.python.client import session
        from tensorflow.python.ops import array_ops

        pairs = tf.data.Dataset.range(4).map(lambda n: array_ops.stack([n, n]))
        pair = pairs.make_one_shot_iterator().get_next()
        with session.Session() as sess:
            print(sess.run(pair), example_pb2.Example())
    """
    result = migrated(tmp_path, source)
    assert "tf.stack([n, n])" in result
    assert "tf.train.Example()" in result
    assert [line for line in result.splitlines() if "import" in line] == ["import tensorflow as tf"]


def test_tf2_code_keeps_its_private_names(tmp_path):
    source = (
        "import tensorflow as tf\nfrom tensorflow.python.ops import math_ops\n"
        "print(math_ops.cast(tf.constant(1), tf.float32).numpy())\n"
    )
    assert migrated(tmp_path, source) == source


def test_a_contrib_name_for_a_core_function_is_written_as_that_function(tmp_path):
    source = "import tensorflow as tf\ndef spectrum(x):\n    return tf.contrib.signal.stft(x, 4, 2)\n"
    assert migrated(tmp_path, source) == source.replace("contrib.", "")
