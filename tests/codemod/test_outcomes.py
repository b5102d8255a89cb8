"""Flows move up once their obstacle is gone."""

import pytest
from migrating import migrate_and_summarize, without_todos

PLAIN = """\
import tensorflow as tf

dataset = tf.data.Dataset.range(6).batch(2)
numbers = dataset.make_one_shot_iterator().get_next()
with tf.Session() as sess:
    for _ in range(3):
        print(sess.run(numbers))
"""

QUEUE = """\
import tensorflow as tf

numbers = tf.train.range_input_producer(6, shuffle=False).dequeue()
with tf.Session() as sess:
    tf.train.start_queue_runners(sess)
    print(sess.run(numbers))
"""

MODEL = """\
import tensorflow as tf

dataset = tf.data.Dataset.range(6).batch(2)
numbers = dataset.make_one_shot_iterator().get_next()
total = tf.Variable(0, dtype=tf.int64)
step = total.assign_add(tf.reduce_sum(numbers))
with tf.Session() as sess:
    sess.run(total.initializer)
    print(sess.run(step))
"""

INPUTS = """\
import tensorflow as tf


def input_fn():
    dataset = tf.data.Dataset.range(8).map(lambda n: ({"x": tf.to_float(n)}, n)).batch(4)
    return dataset.make_one_shot_iterator().get_next()
"""

RELOAD = 'tf.train.import_meta_graph("model", return_elements=["IteratorGetNext:0"])\n'
RUNNER = "print(tf.get_collection(tf.GraphKeys.QUEUE_RUNNERS)[0])\n"


@pytest.fixture
def script(tmp_path):
    return tmp_path / "main.py"


@pytest.mark.parametrize(
    ("program", "obstacle", "cause", "lifted_to"),
    [
        pytest.param(PLAIN, RELOAD, "import_meta_graph", "native", id="data"),
        pytest.param(QUEUE, RUNNER, "runners themselves", "native", id="queue"),
        pytest.param(MODEL, RELOAD, "import_meta_graph", "looped", id="model"),
    ],
)
def test_a_second_run_lifts_a_flow_whose_obstacle_is_gone(program, obstacle, cause, lifted_to, script):
    script.write_text(program + obstacle)
    first = migrate_and_summarize(script)
    assert (first.status, first.outcome) == (0, "shimmed")
    assert all(cause in finding["message"] for finding in first.findings)
    assert "N204" in first.codes
    shimmed = script.read_text()
    assert shimmed == (program + obstacle).replace("import tensorflow", "import compat_shims.v1")

    script.write_text(shimmed.removesuffix(obstacle))
    second = migrate_and_summarize(script)

    assert (second.status, second.outcome) == (0, lifted_to)
    lifted = script.read_text()
    script.write_text(program)
    migrate_and_summarize(script)
    assert lifted == script.read_text(), "the detour through the shim left a trace"


def test_a_queue_that_is_built_by_hand_holds_no_other_flow_back(script):
    script.write_text(QUEUE + "tf.FIFOQueue(2, tf.int32)\n")
    assert migrate_and_summarize(script).flows == ["native", "shimmed"]


def test_a_flow_is_lifted_once_its_rule_is_on_again(script):
    script.write_text(PLAIN)
    assert migrate_and_summarize(script, "--ignore", "R301,R310").outcome == "shimmed"

    assert migrate_and_summarize(script).outcome == "native"
    assert "compat_shims" not in script.read_text()


def test_mode_keys_alone_need_no_person(script):
    script.write_text("import tensorflow as tf\n\nprint(tf.estimator.ModeKeys.PREDICT)\n")

    assert migrate_and_summarize(script, "--assume", "tf1").status == 0
    assert 'print("infer")\n' in script.read_text()


def test_asking_for_the_mode_is_not_ambiguous_beside_compat_v1(tmp_path):
    (tmp_path / "main.py").write_text(
        "import tensorflow as tf\n\n"
        "if not tf.executing_eagerly():\n"
        "    print(tf.compat.v1.Session().run(tf.constant(1)))\n"
    )
    assert "M104" not in migrate_and_summarize(tmp_path).codes


@pytest.mark.parametrize(
    ("imported", "action", "outcome"),
    [
        ("network", 'tf.train.export_meta_graph("graph.meta")', "looped"),
        ("train", 'tf.train.export_meta_graph("graph.meta")', "looped"),
        ("network", 'tf.train.import_meta_graph("graph.meta")', "looped"),
        ("train", RELOAD, "shimmed"),
    ],
)
def test_a_pipeline_stays_in_the_graph_only_if_its_stored_tensors_are_looked_up(
    tmp_path, imported, action, outcome
):
    (tmp_path / "network.py").write_text(
        "import tensorflow as tf\n\n\ndef scaled(x):\n    return tf.Variable(2, dtype=tf.int64) * x\n"
    )
    (tmp_path / "train.py").write_text(
        "import network\n" + MODEL.replace("reduce_sum(numbers)", "reduce_sum(network.scaled(numbers))")
    )
    (tmp_path / "export.py").write_text(
        f"import tensorflow as tf\nimport network\nimport {imported}\n\nnetwork.scaled(1)\n{action}\n"
    )
    assert migrate_and_summarize(tmp_path).outcome == outcome


@pytest.mark.parametrize(
    ("session", "steps", "outcome"),
    [
        ("tf.Session()", ["sess.run(reset)", "tf.train.start_queue_runners(sess)"], "native"),
        ("tf.Session()", ["tf.train.start_queue_runners(sess)", "sess.run(reset)"], "shimmed"),
        ("tf.train.MonitoredSession()", ["sess.run(reset)"], "shimmed"),
        ("tf.train.Supervisor().managed_session()", ["sess.run(tf.group(reset))"], "shimmed"),
    ],
)
def test_a_queue_stays_if_its_epochs_are_reset_while_it_runs(script, session, steps, outcome):
    body = "".join(f"    {line}\n" for line in [*steps, "print(sess.run(number))"])
    script.write_text(
        "import tensorflow as tf\n\n"
        "number = tf.train.range_input_producer(6, num_epochs=1).dequeue()\n"
        "reset = tf.local_variables_initializer()\n"
        f"with {session} as sess:\n{body}"
    )
    assert migrate_and_summarize(script).outcome == outcome


def test_calling_the_dataset_class_failed_on_1_15_too(script):
    script.write_text(PLAIN.replace("Dataset.range", "Dataset().range"))
    summary = migrate_and_summarize(script)
    assert summary.status == 0
    assert "N210" in summary.codes


def test_a_second_run_leaves_a_looped_program_that_prints_batches_alone(script):
    script.write_text(MODEL.replace("sess.run(step)", "sess.run([numbers])"))
    assert migrate_and_summarize(script).outcome == "looped"
    migrated = script.read_text()
    migrate_and_summarize(script)
    assert script.read_text() == migrated


@pytest.mark.parametrize(
    ("use", "outcome"),
    [
        ("print(tf.get_collection(tf.GraphKeys.QUEUE_RUNNERS)[0])", "shimmed"),
        ('print(sess.graph.get_tensor_by_name("input_producer/fraction_of_32_full_Size:0"))', "shimmed"),
        ("for one in tf.get_collection(tf.GraphKeys.QUEUE_RUNNERS): one.create_threads(sess)", "native"),
    ],
)
def test_a_queue_stays_if_its_parts_are_taken_from_the_graph(script, use, outcome):
    script.write_text(f"{QUEUE}    {use}\n")
    assert migrate_and_summarize(script).outcome == outcome
    assert ("range_input_producer" in script.read_text()) == (outcome == "shimmed")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("import time\nnow = time.clock\n", "import time\nnow = time.perf_counter\n"),
        (
            "import collections as c\nx = c.Mapping\n",
            "import collections as c\nx = c.abc.Mapping\n",
        ),
        ("from collections import Iterable\nIterable\n", "from collections.abc import Iterable\nIterable\n"),
        ("import numpy as np\nx = np.int0(np.NAN)\n", "import numpy as np\nx = np.intp(np.nan)\n"),
        ("import base64\nbase64.encodestring(b'')\n", "import base64\nbase64.encodebytes(b'')\n"),
        (
            "def f(t, e):\n    t.isAlive(), e.getchildren()\n",
            'def f(t, e):\n    t.is_alive(), e.findall("*")\n',
        ),
        (
            "import inspect\ndef f():\n    spec = inspect.getargspec(f)\n    spec.args, spec.keywords\n",
            "import inspect\ndef f():\n    spec = inspect.getfullargspec(f)\n    spec.args, spec.varkw\n",
        ),
        (
            "import inspect\na, b, c, d = inspect.getargspec(len)\n",
            "import inspect\na, b, c, d = inspect.getfullargspec(len)[:4]\n",
        ),
        ("import inspect, six\nspec = inspect.getargspec if six.PY2 else None\n",) * 2,
        ("import inspect\ndef f():\n    return inspect.getargspec(f)\n", None),
        ("from fractions import gcd\n", None),
        ("import numpy as np\nx = np.irr([1, 2])\n", None),
        ("from scipy.misc import face\n", None),
    ],
)
def test_lost_names_in_a_module_without_tensorflow(script, before, after):
    helper = script.with_name("helper.py")
    helper.write_text(before)
    script.write_text(f"{PLAIN}\n\ndef later():\n    import helper\n")

    summary = migrate_and_summarize(script.parent)

    assert (summary.status, summary.outcome) == (0 if after else 1, "native")
    assert without_todos(helper.read_text()) == (after or before)


@pytest.mark.parametrize("importing", ["import faces", "from faces.src import faces"])
def test_a_module_may_have_the_name_of_its_project(tmp_path, importing):
    source = tmp_path / "faces" / "src"
    source.mkdir(parents=True)
    for folder in (source, source.parent):
        (folder / "__init__.py").touch()
    (source / "faces.py").write_text(INPUTS.replace("input_fn", "batch"))
    (source / "main.py").write_text(
        f"import tensorflow as tf\n{importing}\n\nprint(tf.Session().run(faces.batch()))\n"
    )
    assert migrate_and_summarize(source.parent).outcome == "native"


def test_indentation_may_go_from_spaces_to_a_tab(script):
    script.write_text(PLAIN.replace("        print", "\t    print") + "    print('done')\n")
    summary = migrate_and_summarize(script)
    assert (summary.status, summary.outcome) == (0, "native")
    assert script.read_text().endswith("range(3):\n\tprint(next(iterator).numpy())\nprint('done')\n")


def test_a_new_function_has_the_commonest_indentation_of_its_file(script):
    script.write_text(
        "import tensorflow as tf\n"
        "def show(value):\n"
        "  print(value)\n"
        "limit = tf.placeholder(tf.int64, [])\n"
        "iterator = tf.data.Dataset.range(limit).make_initializable_iterator()\n"
        "number = iterator.get_next()\n"
        "with tf.Session() as sess:\n"
        "    for size in (2, 3):\n"
        "        sess.run(iterator.initializer, {limit: size})\n"
        "        show(sess.run(number))\n"
    )
    assert migrate_and_summarize(script).outcome == "native"
    assert "\n    return tf.data.Dataset.range(limit)\n" in script.read_text()


def test_comments_outlast_an_argument_that_is_dropped(script):
    script.write_text(
        f"{PLAIN}tf.keras.Sequential().fit_generator(\n    iter([]),\n    # verbose=2,\n    workers=0,\n)\n"
    )
    migrate_and_summarize(script)
    assert "workers" not in script.read_text()
    assert "# verbose=2," in script.read_text()


def test_an_input_fn_of_one_line_returns_its_dataset(script):
    script.write_text(
        "import tensorflow as tf\n\n\ndef input_fn():\n"
        "    return tf.data.Dataset.range(3).make_one_shot_iterator().get_next()\n"
    )
    assert migrate_and_summarize(script).outcome == "native"
    assert script.read_text().endswith("    return tf.data.Dataset.range(3)\n")


def test_a_second_run_widens_nothing_in_a_looped_pipeline(script):
    fed = (
        "pixels = tf.placeholder(tf.uint8, [None, 3])\n"
        "dataset = tf.data.Dataset.from_tensor_slices(pixels).map(\n"
        "    lambda row: tf.py_func(brighter, [tf.cast(row, tf.int64)], tf.int64)\n)\n"
        "iterator = dataset.make_initializable_iterator()\n"
        "numbers = iterator.get_next()\n"
    )
    start, end = MODEL.index("dataset ="), MODEL.index("total =")
    script.write_text(f"{MODEL[:start]}def brighter(row):\n    return row + 3\n{fed}{MODEL[end:]}")
    assert migrate_and_summarize(script).outcome == "looped"
    migrated = script.read_text()
    migrate_and_summarize(script)
    assert script.read_text() == migrated


def test_a_loop_for_eager_mode_alone_is_no_trap(script):
    script.write_text(
        "import tensorflow as tf\n"
        "dataset = tf.data.Dataset.range(3)\n"
        "if tf.executing_eagerly():\n"
        "    for number in dataset:\n"
        "        print(number)\n"
        "else:\n"
        "    with tf.Session() as sess:\n"
        "        print(sess.run(dataset.make_one_shot_iterator().get_next()))\n"
    )
    summary = migrate_and_summarize(script)
    assert (summary.status, summary.outcome) == (0, "shimmed")


@pytest.mark.parametrize(
    ("call", "enters_scope"), [("model.main()", False), ("model.saver.save(None, 'a')", True)]
)
def test_a_script_enters_graph_scope_unless_it_only_starts_the_model(tmp_path, call, enters_scope):
    model = (
        "import tensorflow as tf\nstep = tf.Variable(0)\nsaver = tf.train.Saver()\ndef main():\n    pass\n"
    )
    (tmp_path / "model.py").write_text(model)
    (tmp_path / "start.py").write_text(f"import model\n{call}\n")
    assert migrate_and_summarize(tmp_path).status == 0
    assert ("compat_shims.v1" in (tmp_path / "start.py").read_text()) == enters_scope
