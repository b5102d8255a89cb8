"""`import compat_shims.v1 as tf` in a module that eager code imports."""

import importlib
import pickle
import runpy
import sys
import unittest

import pytest
import tensorflow as tf

from compat_shims import graph, provided, tf1
from compat_shims.namespace.lookup import ABSENT, find

MODEL = """
    import functools
    import compat_shims.v1 as tf

    x = tf.placeholder(tf.int32, [2])
    sess = tf.InteractiveSession()

    def total(values):
        return tf.reduce_sum(x).eval({x: values})

    def make_scaler(factor):
        return lambda values: (x * factor).eval({x: values}).tolist()

    def lazily():
        return (tf.constant(n).eval() for n in range(2))

    @functools.lru_cache
    def cached():
        return tf.placeholder(tf.int32)

    class Model:
        def __init__(self):
            self.y = x + 1

        @property
        def width(self):
            return self.y.shape[0].value

        @staticmethod
        def static():
            return tf.executing_eagerly()

        @classmethod
        def make(cls):
            return cls(), tf.executing_eagerly()
"""


def test_a_module_and_all_it_defines_run_as_tf1(load):
    old = load(MODEL)
    assert tf.executing_eagerly()
    assert old.total([1, 2]) == 3
    assert old.make_scaler(2)([1, 2]) == [2, 4]
    assert list(old.lazily()) == [0, 1]
    assert old.cached() is old.cached()
    assert old.cached.cache_info().hits == 1
    model, was_eager = old.Model.make()
    assert (model.width, was_eager, model.static()) == (2, False, False)
    assert pickle.loads(pickle.dumps(old.total)) is old.total
    graph()(old.sess.close)()


@pytest.mark.parametrize(
    "statement",
    [
        "import compat_shims.v1 as tf",
        "from compat_shims import v1",
        "from compat_shims.v1 import *",
        "from compat_shims.v1 import keras",
        "from compat_shims.v1.data import Dataset",
        "from compat_shims.v1.contrib import lookup",
        "from compat_shims.v1.keras.layers import Dense",
        "import compat_shims.v1.contrib.data as contrib_data",
        "import compat_shims.v1.compat.v1 as tf",
    ],
)
def test_each_form_of_import_enters_graph_scope_every_time(load, statement):
    source = f"import tensorflow as plain\n{statement}\nWAS_EAGER = plain.executing_eagerly()"
    assert [load(source, name).WAS_EAGER for name in ("first", "second")] == [False, False]


def test_tf1_gives_the_names_without_the_scope(load):
    assert load("from compat_shims import tf1\nWAS_EAGER = tf1.executing_eagerly()").WAS_EAGER


def test_a_failed_import_leaves_the_scope(load):
    with pytest.raises(ZeroDivisionError):
        load("import compat_shims.v1 as tf\n1 / 0")
    assert tf.executing_eagerly()


def test_reload_and_run_path_leave_the_scope(load):
    old = load("import compat_shims.v1 as tf\nx = tf.placeholder(tf.int32)\ndef f(): return (x + 1).op.type")
    assert importlib.reload(old).f() == "AddV2"
    assert runpy.run_path(old.__file__)["x"].op.type == "Placeholder"
    assert sys.getprofile() is None


def test_an_import_in_a_function_lasts_until_it_returns(load):
    module = load("""
        def old(fail):
            import compat_shims.v1 as tf
            return 1 / 0 if fail else tf.executing_eagerly()
    """)
    assert module.old(False) is False
    with pytest.raises(ZeroDivisionError):
        module.old(True)
    assert tf.executing_eagerly()


@pytest.mark.parametrize(
    ("source", "is_eager"),
    [
        ("from common import *\nWAS_EAGER = tf.executing_eagerly()", False),
        ("from common import tf\nWAS_EAGER = tf.executing_eagerly()", False),
        ("from common import *\nimport tensorflow as tf\nWAS_EAGER = tf.executing_eagerly()", True),
    ],
)
def test_a_module_that_borrows_tf_is_tf1_code(load, source, is_eager):
    load("import compat_shims.v1 as tf", "common")
    assert load(source).WAS_EAGER is is_eager


def test_a_function_given_to_py_function_runs_eagerly(load):
    old = load("""
        import compat_shims.v1 as tf

        def double(n):
            return (n * 2).numpy()

        def first():
            numbers = tf.data.Dataset.range(3, 5).map(lambda n: tf.py_function(double, [n], tf.int64))
            return tf.Session().run(numbers.prefetch(1).make_one_shot_iterator().get_next())
    """)
    assert old.first() == 6


def test_test_cases_each_get_a_new_graph(load):
    old = load("""
        import compat_shims.v1 as tf

        class Case(tf.test.TestCase):
            def test_one(self):
                tf.get_variable("w", [])
                with self.cached_session():
                    self.assertEqual(tf.constant(1).eval(), 1)

            test_two = test_one
    """)
    result = unittest.TestSuite(map(old.Case, ["test_one", "test_two"])).run(unittest.TestResult())
    assert (result.testsRun, result.errors, result.failures) == (2, [], [])


def test_compat_spellings():
    assert tf1.compat.v1.contrib.data.unbatch is tf1.contrib.data.unbatch
    assert tf1.compat.v1.py_func is tf1.py_func
    assert tf1.compat.v2 is tf.compat.v2
    assert tf1.compat.as_str(b"a") == "a"


@pytest.mark.parametrize("table", [provided.ADDED, provided.REPLACED], ids=["added", "replaced"])
def test_every_listed_name_resolves(table):
    for name in table:
        assert find(name) is not ABSENT, name
