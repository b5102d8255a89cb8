"""The runner, the usage report, and what an import loads."""

import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from launch import run_on_shim

import compat_shims

PACKAGE = Path(compat_shims.__file__).parent


def write(path: Path, source: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(source).lstrip())
    return path


def python(folder: Path, *arguments: str, **environment: str) -> subprocess.CompletedProcess[str]:
    command, environment = [sys.executable, *arguments], os.environ | environment
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=60)


def test_a_script_gets_its_arguments_its_folder_and_its_exit_status(tmp_path, script_runner):
    write(tmp_path / "code/helper.py", "import tensorflow.compat.v1 as tf\nx = tf.placeholder(tf.int32)")
    script = """
        import sys, numpy as np, tensorflow.contrib.lookup, helper
        from keras.layers import Dense
        from tensorflow.python.framework import ops
        print(__name__, sys.argv, helper.x.graph is ops.get_default_graph(), np.float is float)
        print(tensorflow.contrib.lookup.HashTable.__name__, Dense.__module__.split(".")[0])
        sys.exit(3)
    """
    write(tmp_path / "code/main.py", script)
    run = run_on_shim(script_runner, tmp_path, "code/main.py", "-m", "--report", "x")
    assert run.stdout == "__main__ ['code/main.py', '-m', '--report', 'x'] True True\nHashTable tf_keras\n"
    assert run.exit_code == 3


def test_gin_gets_the_tf1_names_and_other_libraries_do_not(tmp_path, script_runner):
    write(tmp_path / "gin/__init__.py", "")
    write(tmp_path / "gin/tf/__init__.py", "from gin.tf.utils import Hook")
    write(
        tmp_path / "gin/tf/utils.py", "import tensorflow as tf\nclass Hook(tf.estimator.SessionRunHook): ..."
    )
    script = """
        import compat_shims.v1 as tf
        import gin.tf
        print(issubclass(gin.tf.Hook, tf.train.SessionRunHook))
        import tensorflow
        print(hasattr(tensorflow, "estimator"))
    """

    run = script_runner.run(write(tmp_path / "main.py", script), tmp_path)

    assert run.stdout.split() == ["True", "False"], run.stderr


def test_functions_that_a_decorator_holds_are_in_graph_scope(tmp_path, script_runner):
    tests = """
        import click, pytest
        import compat_shims.v1 as tf

        @pytest.fixture
        def session():
            with tf.Graph().as_default(), tf.Session() as sess:
                yield sess

        @pytest.fixture
        def number(session):
            return tf.placeholder_with_default(2, [])

        @click.command()
        def command():
            return tf.executing_eagerly()

        @tf.function
        def width(x):
            return x.shape[0].value if x[0] > 0 else 0

        class TestModel:
            @pytest.fixture
            def doubled(self, number):
                return 2 * number

            def test_fixtures_share_a_graph(self, session, doubled):
                assert doubled.graph is tf.get_default_graph() is session.graph
                assert doubled.eval() == 4

        def test_fixture_has_left_its_session():
            assert tf.get_default_session() is None
    """
    script = """
        import pytest, tensorflow as tf
        status = pytest.main(["-q", "-p", "no:cacheprovider", "test_old.py"])
        import test_old
        is_eager = test_old.command.main([], standalone_mode=False)
        print(int(status), is_eager, int(test_old.width(tf.ones([3]))))
    """
    write(tmp_path / "test_old.py", tests)

    run = script_runner.run(write(tmp_path / "main.py", script), tmp_path)

    assert run.stdout.splitlines()[-1] == "0 False 3", run.stdout + run.stderr


def test_a_module_runs_with_flags_and_relative_imports(tmp_path, script_runner):
    write(tmp_path / "project/__init__.py", "import tensorflow as tf\nbase = tf.constant(2)")
    module = """
        import tensorflow as tf
        from . import base
        tf.app.flags.DEFINE_integer("factor", 1, "")
        tf.app.run(lambda _: print(tf.Session().run(base * tf.app.flags.FLAGS.factor)))
    """
    write(tmp_path / "project/train.py", module)
    run = run_on_shim(script_runner, tmp_path, "-m", "project.train", "--factor=4")
    assert (run.exit_code, run.stdout) == (0, "8\n")


@pytest.mark.parametrize(("options", "seen"), [((), "tensorflow"), (("--package", "lib"), "compat_shims.v1")])
def test_an_installed_library_keeps_tensorflow_unless_it_is_named(tmp_path, script_runner, options, seen):
    write(tmp_path / "site-packages/lib.py", "import tensorflow as tf\nprint(tf.__name__)")
    write(tmp_path / "main.py", "import sys\nsys.path.append('site-packages')\nimport lib")
    assert run_on_shim(script_runner, tmp_path, *options, "main.py").stdout == f"{seen}\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [((), "name a script"), (("absent.py",), "does not exist"), (("-m", "absent"), "no module named")],
)
def test_usage_errors(tmp_path, arguments, message):
    run = python(tmp_path, "-m", "compat_shims", *arguments)
    assert (run.returncode, message in run.stderr) == (2, True)


def test_the_report_lists_source_lines_even_after_a_crash(tmp_path):
    script = """
        import os
        import tensorflow as tf
        def parse(n):
            return tf.to_float(n)
        numbers = tf.data.Dataset.range(2).map(parse)
        os.chdir("..")
        raise KeyError
    """
    write(tmp_path / "main.py", script)
    assert python(tmp_path, "-m", "compat_shims", "--report", "left.txt", "main.py").returncode == 1
    assert (tmp_path / "left.txt").read_text().splitlines() == [
        "main.py:4: tf.to_float",
        "main.py:5: tf.data.Dataset",
        "Lines that used the shims: 2. Files: 1.",
    ]


def test_a_process_ends_with_bridges_in_mid_pass_and_reports_them(tmp_path):
    script = """
        import itertools
        import tensorflow as tf
        from compat_shims import as_dataset, graph_iterator, tf1
        n = graph_iterator(tf.data.Dataset.from_generator(itertools.count, tf.int64).prefetch(2)).get_next()
        sess = tf1.Session(graph=n.graph)
        queued = iter(as_dataset(lambda: tf1.train.range_input_producer(3, shuffle=False).dequeue()))
        print(sess.run(n), int(next(queued)))
    """
    write(tmp_path / "main.py", script)
    run = python(tmp_path, "main.py", COMPAT_SHIMS_REPORT="-")
    assert (run.returncode, run.stdout) == (0, "0 0\n")
    assert "main.py:4: graph_iterator\nmain.py:5: tf.Session\nmain.py:6: as_dataset, tf.train" in run.stderr


def test_the_list_of_names_imports_no_tensorflow(tmp_path):
    source = "import sys, compat_shims.provided; print('tensorflow' in sys.modules)"
    assert python(tmp_path, "-c", source).stdout == "False\n"


def test_the_data_helpers_load_nothing_else(tmp_path, script_runner):
    source = "import sys, compat_shims.data\nprint(*sorted(m for m in sys.modules if 'compat_shims' in m))"
    run = script_runner.run(write(tmp_path / "main.py", source), tmp_path)
    assert {".".join(name.split(".")[:2]) for name in run.stdout.split()} == {
        "compat_shims",
        "compat_shims.data",
    }


def test_a_missing_private_name_points_to_the_versions_that_work(tmp_path, script_runner):
    source = """
        from tensorflow.python.ops import control_flow_util
        del control_flow_util.ENABLE_CONTROL_FLOW_V2
        import compat_shims.v1 as tf
    """
    run = script_runner.run(write(tmp_path / "main.py", source), tmp_path)
    assert re.search(r"ImportError: .*ENABLE_CONTROL_FLOW_V2.* works with TensorFlow 2\.16 to", run.stderr)


def test_without_slim_the_error_says_what_to_install(tmp_path, script_runner):
    source = (
        "import sys\nsys.modules['tf_slim'] = None\nfrom compat_shims.v1.contrib import slim\nslim.conv2d"
    )
    run = script_runner.run(write(tmp_path / "main.py", source), tmp_path)
    assert "pip install tf-slim" in run.stderr


@pytest.mark.parametrize("page", ["shims.md", "training.md", "estimator.md"])
def test_the_examples_in_the_manual_print_what_they_say(tmp_path, script_runner, page):
    blocks = re.findall(r"```python\n(.*?)```", (PACKAGE.parent / "docs" / page).read_text(), re.DOTALL)
    assert blocks
    for block in blocks:
        file_name = re.match(r"# (\w+\.py)\n", block)
        script = write(tmp_path / (file_name[1] if file_name else "example.py"), block)
        run = script_runner.run(script, tmp_path)
        assert run.exit_code == 0, run.stderr
        assert run.stdout.splitlines() == re.findall(r"print\(.*\)  # (.*)", block)


def test_only_internals_reaches_into_tensorflow():
    """`tf.__internal__` does not count: TensorFlow exports it for its own libraries, such as tf-keras."""
    private = re.compile(r"(from|import) tensorflow\.python|\btf\.[\w.]*\b_[a-z]|migrate_tfdata")
    users = {path.name for path in PACKAGE.rglob("*.py") if private.search(path.read_text())}
    assert users <= {"internals.py", "model_internals.py"}
