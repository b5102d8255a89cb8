"""A missing name costs its own line a comment, and holds nothing else back."""

import pytest
from migrating import migrate_and_summarize, read_sources, without_todos

TODO = "TODO(migrate-tfdata)"
MISSING = "tf.contrib.tensorrt.create_inference_graph"
INPUTS = """\
import tensorflow as tf


def numbers():
    return tf.data.Dataset.range(4).map(tf.to_float)
"""
TRAIN = f"""\
import tensorflow as tf

import inputs


def export(graph):
    # For the robot.
    return {MISSING}(graph)


def train():
    total = tf.Variable(0.0)
    step = total.assign_add(inputs.numbers().make_one_shot_iterator().get_next())
    with tf.Session() as sess:
        sess.run(total.initializer)
        print(sess.run(step))
"""


@pytest.fixture
def project(tmp_path):
    (tmp_path / "inputs.py").write_text(INPUTS)
    (tmp_path / "train.py").write_text(TRAIN)
    return tmp_path


def test_the_rest_of_the_program_is_migrated(project):
    summary = migrate_and_summarize(project)

    assert (summary.status, summary.flows, summary.codes) == (1, ["looped"], ["M103"])
    assert "tf.to_float" not in (project / "inputs.py").read_text()
    train = (project / "train.py").read_text()
    assert train.count(TODO) == 1
    assert f"    # For the robot.\n    # {TODO}: `{MISSING}` is gone" in train


def test_a_flow_that_needs_the_name_is_manual(project):
    (project / "inputs.py").write_text(INPUTS.replace("tf.to_float", f"lambda n: {MISSING}(n)"))
    assert migrate_and_summarize(project).flows == ["manual"]


def test_a_flow_that_only_runs_beside_the_name_is_not(project):
    (project / "train.py").write_text(TRAIN + "    export(sess.graph)\n")
    summary = migrate_and_summarize(project)
    assert (summary.status, summary.flows) == (1, ["looped"])


def test_a_second_run_reports_it_again_and_changes_nothing(project):
    migrate_and_summarize(project)
    commented = read_sources(project)

    second = migrate_and_summarize(project)

    assert (second.status, second.codes) == (1, ["M103"])
    assert read_sources(project) == commented


def test_the_comment_goes_with_its_cause_and_takes_no_other_along(project):
    migrate_and_summarize(project)
    train = project / "train.py"
    train.write_text(
        train.read_text().replace(f"    return {MISSING}(graph)", "    # Done.\n    return graph")
    )

    assert migrate_and_summarize(project).status == 0
    assert "    # For the robot.\n    # Done.\n    return graph\n" in train.read_text()


def test_a_comment_in_code_that_went_native_still_counts_until_its_name_is_gone(tmp_path):
    (script := tmp_path / "main.py").write_text(
        "import numpy as np\nimport tensorflow as tf\n\nprint(tf.log(1.0), np.fastCopyAndTranspose)\n"
    )
    assert migrate_and_summarize(script).status == 1
    assert "tf.math.log" in script.read_text()
    assert migrate_and_summarize(script).codes == ["M103"]

    script.write_text(script.read_text().replace(", np.fastCopyAndTranspose)", ")"))

    assert migrate_and_summarize(script).status == 0
    assert TODO not in script.read_text()


def test_a_flow_whose_data_would_differ_is_lifted_once_that_is_mended(tmp_path):
    (script := tmp_path / "main.py").write_text(
        "import tensorflow as tf\n\ntf.set_random_seed(1)\n"
        "noise = tf.nn.dropout(tf.ones([2]), 0.5)\n"
        "held_out = tf.data.Dataset.range(9).shuffle(9).take(2).make_one_shot_iterator().get_next()\n"
        "print(tf.Session().run(held_out))\n"
    )
    assert [migrate_and_summarize(script).flows for _ in range(2)] == [["manual"], ["manual"]]

    script.write_text(script.read_text().replace("shuffle(9)", "shuffle(9, seed=2)"))

    assert migrate_and_summarize(script).flows == ["native"]
    assert TODO not in script.read_text()


def test_each_name_has_one_finding(tmp_path):
    names = [
        MISSING,
        "tf.contrib.tensorrt.calib_graph_to_infer_graph",
        MISSING,
        "tf.contrib.mpi_collectives.size",
    ]
    program = "import tensorflow as tf\n\n" + "".join(f"{name}()\n" for name in names)
    (script := tmp_path / "main.py").write_text(program)

    findings = [found for found in migrate_and_summarize(script).findings if found["code"] != "N210"]

    listed = [found["message"].split("`")[1] for found in findings]
    assert len(listed) == len(set(listed)) and MISSING in listed
    assert without_todos(script.read_text()) == program.replace("tensorflow", "compat_shims.v1")


def test_a_name_that_tf1_lacked_too_is_only_a_note(tmp_path):
    (script := tmp_path / "main.py").write_text(
        "import tensorflow as tf\n\nx = tf.placeholder(tf.int32)\nif x is None:\n    tf.mul(x, x)\n"
    )
    summary = migrate_and_summarize(script)
    assert summary.status == 0
    assert "N210" in summary.codes
    assert TODO not in script.read_text()


def test_an_input_fn_that_an_estimator_reads_is_a_flow_on_the_shim(tmp_path):
    (tmp_path / "inputs.py").write_text(INPUTS.replace("numbers", "train_input_fn"))
    (tmp_path / "main.py").write_text(
        "import tensorflow as tf\n\nimport inputs\n\n"
        "estimator = tf.estimator.LinearRegressor([])\n"
        "estimator.train(inputs.train_input_fn)\n"
        "estimator.evaluate(tf.estimator.inputs.numpy_input_fn({}, shuffle=False))\n"
    )
    summary = migrate_and_summarize(tmp_path)
    assert (summary.status, summary.flows) == (0, ["shimmed", "shimmed"])
    assert all(b"import compat_shims.v1 as tf" in code for code in read_sources(tmp_path).values())


def test_a_script_that_only_calls_the_shim_holds_nothing_back(tmp_path):
    script = "import train\n\n\ndef main():\n    train.make_total()\n    train.train(None)\n"
    total = 'def make_total():\n    return tf.get_variable("total", [])\n\n\ndef train(total):\n'
    (tmp_path / "play.py").write_text(script)
    (tmp_path / "inputs.py").write_text(INPUTS)
    (tmp_path / "train.py").write_text(TRAIN.replace("def train():\n    total = tf.Variable(0.0)\n", total))
    (tmp_path / "view.py").write_text(
        "import tensorflow as tf\n\nimport train\n\nprint(tf.Session().run(tf.ones(1)))\n"
    )

    summary = migrate_and_summarize(tmp_path)

    assert "M101" not in summary.codes
    assert "compat_shims" in (tmp_path / "train.py").read_text()
    assert (tmp_path / "play.py").read_text() == script


def test_a_comment_whose_first_word_is_long_is_not_written_twice(tmp_path):
    name = "tf.contrib.receptive_field.compute_receptive_field_from_graph_def"
    nested = "def a():\n    def b():\n        def c():\n            " + name + "()\n"
    (tmp_path / "main.py").write_text(f"import tensorflow as tf\n{nested}")
    migrate_and_summarize(tmp_path)
    first = read_sources(tmp_path)
    assert migrate_and_summarize(tmp_path).status == 1
    assert read_sources(tmp_path) == first


def test_what_standalone_keras_did_is_reported_until_its_comment_goes(tmp_path):
    script = tmp_path / "main.py"
    script.write_text(
        "import numpy as np\nfrom keras.layers import Dense\nfrom keras.models import Sequential\n"
        "from keras.optimizers import SGD\nnp.random.seed(7)\nmodel = Sequential([Dense(1, input_dim=1)])\n"
        "model.compile(SGD(lr=0.1), 'mse')\nmodel.fit(np.ones((2, 1)), np.ones(2))\n"
    )
    assert [migrate_and_summarize(tmp_path).status for _ in range(2)] == [1, 1]
    script.write_text("".join(line for line in script.read_text().splitlines(True) if line[0] != "#"))
    assert migrate_and_summarize(tmp_path).status == 0
