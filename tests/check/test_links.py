"""The check objects to new code that names something which is not there."""

import ast
from pathlib import Path

import pytest
from checking import objections

from migrate_tfdata.check.flaw import MissingName
from migrate_tfdata.check.outline import outline_of
from migrate_tfdata.check.program import OutputCheck

TF1 = "import tensorflow as tf\n"
SHIM = "import compat_shims.v1 as tf\n"
MODEL = "def build(inputs):\n    return tf.layers.dense(inputs, 2)\n"


@pytest.mark.parametrize(
    ("old", "new", "objection"),
    [
        ("x = tf.to_float(1)", "x = tf.to_float(1)", "`tensorflow.to_float` does not exist"),
        ("x = tf.to_float(1)", "x = tf.cats(1, tf.float32)", "`tensorflow.cats` does not exist"),
        ("tf.reduce_sum(1, keep_dims=True)", "tf.reduce_sum(1, keep_dims=True)", "takes no `keep_dims`"),
        ("x = tf.log(1.0)", "x = tf.math.log(1.0)\nnp.e", "`np` would be undefined"),
        ("x = tf.log(1.0)", "y = x\nx = tf.math.log(1.0)", "`x` would be undefined"),
        ("def f(): return 1", "def f():\n    y = x\n    x = 1\n    return 1", "`x` would be undefined"),
        ("x = 1", "from compat_shims.data import stale\nx = 1", "`compat_shims.data.stale` does not exist"),
        ("x = 1", "from compat_shims.data import fresh\nx = fresh(make=1)", "takes no `make`"),
        ("x = tf.log(1.0)", "x = tf.compat.v2.log(1.0)", "`tensorflow.compat.v2.log` does not exist"),
        ("x = 1", "import tf_keras\nx = tf_keras.layers.Dence", "`tf_keras.layers.Dence` does not exist"),
        ("def f(d): d.make_one_shot_iterator()", "def f(d): d.make_one_shot_iterator()", "does not exist"),
    ],
)
def test_a_name_that_is_not_there(old, new, objection):
    assert any(objection in message for message in objections(TF1 + old, TF1 + new))


@pytest.mark.parametrize(
    "code",
    [
        "print(never_defined)",
        "x = tf.scalar_summary('loss', 1)",
        "x = tf.compat.v2.random_uniform([])",
        "try:\n    log = tf.log\nexcept AttributeError:\n    log = tf.math.log",
        "def set_up():\n    global x\n    x = 1\ndef use():\n    return x",
        "class A:\n    x = 1\n    y = x\n    def f(self):\n        return [z for z in (y := [1])]",
    ],
)
def test_what_worked_or_failed_in_the_same_way_before_is_no_flaw(code):
    assert objections(TF1 + code, f"{TF1}{code}\nimport os") == []


@pytest.mark.parametrize(
    ("old", "missing"),
    [
        (f"{TF1}tf.placeholder(tf.int32)", []),
        (f"{TF1}def f():\n    return tf.contrib.timeseries.ARModel()", ["ARModel"]),
        (f"{TF1}import tensorflow as other\nother.to_float(tf.placeholder(tf.int32))", ["to_float"]),
        (f'"""\n{TF1}"""\n{TF1}tf.placeholder(tf.int32)', ["placeholder"]),
    ],
)
def test_an_outline_made_before_the_import_was_swapped_gives_the_same_flaws(old, missing):
    path, new = Path("main.py"), old.replace(TF1, SHIM, 1)
    reused, parsed = (
        OutputCheck({path: old}, lambda *_: None, outlines=outlines).flaws({path: new}, [path])
        for outlines in ({path: outline_of(ast.parse(old))}, {})
    )
    assert reused == parsed
    assert [flaw.name.rpartition(".")[2] for flaw in reused if isinstance(flaw, MissingName)] == missing


def test_a_later_star_import_rebinds_tf():
    main = "from inputs import *\n\nx = tf.placeholder(tf.float32)\n"
    old = {"main.py": TF1 + main, "inputs.py": TF1}
    assert objections(old, {"main.py": SHIM + main})[0] == "`tensorflow.placeholder` does not exist"
    assert objections(old, {"main.py": SHIM + main, "inputs.py": SHIM}) == []
    hidden = {"main.py": TF1 + main, "inputs.py": TF1 + "__all__ = []\n"}
    assert objections(hidden, {"main.py": SHIM + main}) == []


def test_a_file_that_the_program_needs_was_not_rewritten():
    old = {
        "main.py": TF1 + "import source\nprint(source.numbers(), tf.log(1.0))\n",
        "source.py": TF1 + "def numbers():\n    return tf.data.Dataset.range(3).map(tf.to_float)\n",
    }
    new = {"main.py": old["main.py"].replace("tf.log", "tf.math.log")}
    assert objections(old, new) == ["`tensorflow.to_float` does not exist"]


def test_another_module_imports_what_is_gone():
    old = {"main.py": "from sizes import METHOD\n", "sizes.py": TF1 + "METHOD = tf.image.ResizeMethod.AREA\n"}
    assert objections(old, {"sizes.py": TF1}) == ["`sizes.METHOD` would be undefined"]


def test_a_call_keeps_an_argument_whose_parameter_is_gone():
    old = {
        "loop.py": "def read(sess, batch):\n    print(sess.run(batch))\n",
        "main.py": TF1 + "import loop\nloop.read(tf.Session(), tf.constant(1))\n",
    }
    loop = "def read(batch):\n    print(batch.numpy())\n"
    right, wrong = (f"{TF1}import loop\nloop.read({start}tf.constant(1))\n" for start in ("", "None, "))
    assert objections(old, {"loop.py": loop, "main.py": right}) == []
    assert objections(old, {"loop.py": loop, "main.py": wrong}) == [
        "the arguments of `read` would not fit its parameters"
    ]


def test_an_attribute_is_still_read_but_no_longer_set():
    old = """
        import tensorflow as tf
        class Model:
            def __init__(self, inputs):
                self.inputs = inputs
            def build(self):
                return self.inputs * tf.Variable(2)
        Model(tf.train.range_input_producer(3).dequeue())
    """
    new = old.replace("tensorflow", "compat_shims.v1").replace("self.inputs = inputs", "pass")
    assert "`self.inputs` would never be set" in objections(old, new)


@pytest.mark.parametrize(
    ("script", "objection"),
    [
        ("model.build(tf.ones([1, 2]))", "`build` builds ops in a graph, and would be given an eager tensor"),
        (
            "y = model.build([[1.0]])\ntf.square(y)",
            "`tf.square` would be given a graph's tensor in eager mode",
        ),
    ],
)
def test_eager_code_meets_a_graph(script, objection):
    old = {"model.py": TF1 + MODEL, "main.py": f"{TF1}import model\n{script}\n"}
    assert objections(old, {"model.py": SHIM + MODEL}) == [objection]
    assert objections(old, {name: text.replace(TF1, SHIM) for name, text in old.items()}) == []


def test_a_graph_op_in_an_eager_scope():
    new = f"{SHIM}from compat_shims import eager\nwith eager():\n    x = tf.placeholder(tf.int32)\n"
    assert objections(f"{TF1}x = tf.placeholder(tf.int32)\n", new) == [
        "`tf.placeholder` needs a graph, and would be called in eager mode"
    ]


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("def compute():\n    return index\nprint(compute())\nfor index in range(2):\n    pass", "index"),
        ("if tf.ones([]):\n    iterator = iter([])\nelse:\n    next(iterator)", "iterator"),
        ("from numpy import *\nnext(iterator)", "iterator"),
        ("iter.get_next()", "iter"),
    ],
)
def test_a_name_that_is_not_bound_on_the_way_to_its_use(code, name):
    assert objections(TF1, TF1 + code) == [f"`{name}` would be undefined"]


@pytest.mark.parametrize(
    "code",
    [
        "for turn in range(2):\n    if not turn:\n        rows = iter([1])\n    else:\n        next(rows)",
        "def generate():\n    yield size\nrows = generate()\nsize = 2\nnext(rows)",
        "def compute(a, b):\n    return a\ndef show(compute):\n    print(compute(1))\nshow(abs)",
    ],
)
def test_a_name_that_is_bound_in_time(code):
    assert objections(TF1, TF1 + code) == []


def test_a_mapped_function_takes_its_element():
    new = f"{TF1}def parse():\n    return 1\ntf.data.Dataset.range(2).map(parse)\n"
    assert objections(TF1, new) == ["`parse` would not take the element that it is given"]


def test_a_builtin_that_a_variable_hides():
    old = "next = 1\nfor x in data:\n    print(x)\n"
    new = "next = 1\nprint(next(data))\n"
    assert "`next` would not be the builtin" in objections(old, new)
    assert objections(old, old + "import builtins\nbuiltins.next(data)\n") == []


def test_a_public_name_that_is_gone():
    listed = '__all__ = ["sess"]\n'
    assert "`sess` would be undefined" in objections(f"{TF1}{listed}sess = tf.Session()\n", listed)


@pytest.mark.parametrize("first", ["sets/__init__.py", "sets/voc.py"])
def test_a_module_may_import_from_itself(first):
    module = "import numpy as np\nclass voc:\n    one = np.{}(1)\nif __name__ == '__main__':\n"
    module += "    from sets.voc import voc\n    voc()\n"
    package = "import numpy as np\nfrom .voc import voc\nzero = np.{}(0)\n"
    texts = {first: "", "sets/__init__.py": package, "sets/voc.py": module}
    old, new = ({name: text.format(kind) for name, text in texts.items()} for kind in ("float", "float64"))
    assert objections(old, new) == []
