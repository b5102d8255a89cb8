"""Names whose rewrite depends on where they stand."""

import pytest
from migrating import migrate_and_summarize

START = "import tensorflow as tf\n\nprint(tf.log(1.0))\n"


@pytest.fixture
def migrated(tmp_path):
    def migrate(code, **modules):
        for name, text in {"main": START + code, **modules}.items():
            (tmp_path / f"{name}.py").write_text(text)
        assert migrate_and_summarize(tmp_path).status == 0
        return (tmp_path / "main.py").read_text().partition("log(1.0))\n")[2]

    return migrate


def test_a_patch_of_a_private_name_stays(migrated):
    code = "from tensorflow.python.ops import math_ops\nold = math_ops.log\nmath_ops.log = print\nold(1.0)\n"
    assert migrated(code) == code


def test_an_alias_in_another_module_is_renamed_only_there(migrated, tmp_path):
    code = "import config\nprint(config.limit, config.to_text(1))\n"
    config = "import numpy as np\nimport tensorflow as tf\nlimit = np.infty\nto_text = tf.as_string\n"
    assert migrated(code, config=config) == code
    assert "limit = np.inf\n" in (tmp_path / "config.py").read_text()


def test_plumbing_that_is_only_mentioned_goes(migrated):
    assert migrated("tf.enable_eager_execution\n") == ""


def test_a_tensor_of_parallel_calls_gets_64_bits(migrated):
    code = "count = tf.constant(2)\ndata = tf.data.Dataset.range(4).map(abs, num_parallel_calls=count)\n"
    assert migrated(code) == code.replace("=count", "=tf.cast(count, tf.int64)")
