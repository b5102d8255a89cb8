"""Where the old side comes from, what it runs on, and what happens when a side does not run well."""

import subprocess
import sys
import tracemalloc
from pathlib import Path

import pytest
from click.testing import CliRunner
from pairs import Pair, drained, write_program

from migrate_tfdata.cli import main, rewrite
from migrate_tfdata.verify import assert_equivalent
from migrate_tfdata.verify.check import check
from migrate_tfdata.verify.outcome import Verdict
from migrate_tfdata.verify.request import Request

RANGE = "tf.data.Dataset.range(5)"


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


def status_of(*arguments: str) -> object:
    with pytest.raises(SystemExit) as stop:
        main(["verify", *arguments])
    return stop.value.code


def test_command_passes_arguments_and_exits_by_verdict(
    tmp_path: Path, capsys: pytest.CaptureFixture[str]
) -> None:
    drained(RANGE, "tf.data.Dataset.range(int(__import__('sys').argv[2]))").write(tmp_path)

    assert status_of("old.py", "new.py", "--", "--limit", "5") == 0
    assert (
        "equivalent: 5 elements and 5 values matched\nbaseline: old.py, run on compat_shims"
        in capsys.readouterr().out
    )
    assert status_of("old.py", "new.py", "--", "--limit", "6") == 1
    assert status_of("old.py", "new.py") == 2
    assert "not checked: the new side failed: new.py:3: IndexError" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.py b.py c.py", "at most two"),
        ("missing.py", "missing.py is not a file"),
        ("missing:load", "no module named 'missing'"),
        ("new.py", "no originals are kept"),
        ("new.py --limit 0", "at least 1"),
        ("new.py --timeout nan", "positive number"),
        ("new.py --against old.py", "is not a recording"),
        ("old.py new.py --record old.py", "is left alone"),
        ("old.py new.py --record no/folder", "does not exist"),
        ("old.py new.py --tf1-python ./missing", "cannot run ./missing"),
        (f"old.py new.py --tf1-python {sys.executable}", "not 1.15"),
    ],
)
def test_bad_input_gets_a_message(
    arguments: str, message: str, tmp_path: Path, capsys: pytest.CaptureFixture[str]
) -> None:
    drained(RANGE).write(tmp_path)

    assert status_of(*arguments.split()) == 2
    assert message in "".join(capsys.readouterr())


def test_half_migrated_project_from_its_kept_originals(tmp_path: Path) -> None:
    images = "tf.data.Dataset.from_tensors(np.arange(25.0).reshape(5, 5, 1))"
    for name, source in drained(f"{images}.map(lambda x: tf.image.resize(x, [3, 3]))")._asdict().items():
        write_program(
            tmp_path / f"{name}_half.py", source.replace("print(element)", "print(element.numpy())")
        )
    (tmp_path / "main.py").write_text("import old_half\nimport new_half\n")
    assert CliRunner().invoke(rewrite, ["."], standalone_mode=False).return_value == 0

    assert assert_equivalent("main.py").elements == 2

    migrated = tmp_path / "old_half.py"
    migrated.write_text(migrated.read_text().replace("compat.v1.", ""))
    with pytest.raises(AssertionError, match="half-pixel"):
        assert_equivalent("main.py")


def test_old_side_from_git(tmp_path: Path) -> None:
    old, new = drained("tf.data.Dataset.range(__import__('settings').SIZE)")
    write_program(tmp_path / "main.py", old)
    (tmp_path / "settings.py").write_text("SIZE = 4\n")
    for command in "init", "add .", "-c user.name=A -c user.email=a@example.com commit -m Start":
        subprocess.run(["git", *command.split()], check=True, capture_output=True)
    write_program(tmp_path / "main.py", new)

    assert assert_equivalent("main.py", against="HEAD").elements == 4

    (tmp_path / "settings.py").write_text("SIZE = 3\n")
    assert check(Request("main.py", against="HEAD")).verdict is Verdict.DIFFERENT
    assert "neither a recording nor a revision" in str(check(Request("main.py", against="--help")).problem)


def test_old_side_from_git_has_the_old_submodule(tmp_path: Path) -> None:
    old, new = drained("tf.data.Dataset.range(__import__('common').SIZE)")
    write_program(tmp_path / "main.py", old)
    (tmp_path / "common").mkdir()
    (tmp_path / "common" / "__init__.py").write_text("SIZE = 4\n")
    for folder in "common", ".":
        for command in "init", "add .", "-c user.name=A -c user.email=a@example.com commit -m Start":
            subprocess.run(["git", *command.split()], cwd=folder, check=True, capture_output=True)
    write_program(tmp_path / "main.py", new)
    (tmp_path / "common" / "__init__.py").write_text("SIZE = 3\n")

    assert check(Request("main.py", against="HEAD")).verdict is Verdict.DIFFERENT


def test_logs_are_kept_and_replace_a_link(tmp_path: Path) -> None:
    (tmp_path / "notes").write_text("mine")
    (tmp_path / "old.out").symlink_to("notes")

    drained("tf.data.Dataset.range(2)").check(tmp_path, logs=Path())

    assert [(tmp_path / name).read_text() for name in ("old.out", "notes")] == ["0\n1\n", "mine"]


def test_functions_that_return_tensors_and_datasets(tmp_path: Path) -> None:
    Pair(
        """
        def load():
            number, = tf.train.slice_input_producer([tf.range(7)], num_epochs=1, shuffle=False)
            return {"twice": tf.train.batch([number], 2) * 2}
        """,
        """
        def load(drop=True):
            batches = tf.data.Dataset.range(7, output_type=tf.int32).batch(2, drop)
            return batches.map(lambda n: {"twice": n * 2})
        def load_all():
            return load(False)
        def nothing():
            pass
        """,
    ).write(tmp_path)

    assert assert_equivalent("old:load", "new.py:load").elements == 3
    assert check(Request("new:load_all", "old:load")).verdict is Verdict.DIFFERENT
    assert "must return a dataset" in str(check(Request("new:nothing", "old:load")).problem)


def test_endless_pipeline_stops_at_the_limit(tmp_path: Path) -> None:
    outcome = drained(f"{RANGE}.repeat()").check(tmp_path, limit=12)

    assert (outcome.verdict, outcome.elements) == (Verdict.EQUIVALENT, 12)
    assert "after their first 12 elements" in outcome.not_reached[0]
    assert drained(f"{RANGE}.repeat()", RANGE).check(tmp_path, limit=12).verdict is Verdict.DIFFERENT


def test_memory_does_not_grow_with_the_data(tmp_path: Path) -> None:
    pair = drained("tf.data.Dataset.from_tensors(tf.ones([200, 200])).repeat()")
    peaks = []
    for limit in 10, 100:
        tracemalloc.start()
        assert pair.check(tmp_path, limit=limit).elements == limit
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()

    assert peaks[1] < 2 * peaks[0]


@pytest.mark.parametrize(
    ("new", "problem"),
    [
        ("print('hello')", "took no element and fetched no value"),
        (f"list({RANGE})\nraise SystemExit(3)", "new.py:4: SystemExit: 3"),
        (f"list({RANGE})\n__import__('os')._exit(4)", "exited with status 4"),
        ("def broken(:", "SyntaxError"),
    ],
)
def test_side_that_fails_is_never_a_pass(new: str, problem: str, tmp_path: Path) -> None:
    outcome = Pair(drained(RANGE).old, new).check(tmp_path)

    assert outcome.verdict is Verdict.NOT_CHECKED
    assert problem in str(outcome.problem)


def test_running_a_map_in_order_does_not_hide_its_bad_argument(tmp_path: Path) -> None:
    outcome = drained(f"{RANGE}.map(abs, num_parallel_calls=tf.constant(2))").check(tmp_path)

    assert outcome.verdict is Verdict.NOT_CHECKED
    assert "the new side" in str(outcome.problem)
    assert "num_parallel_calls" in str(outcome.problem)


def test_hang_stops_at_the_time_limit(tmp_path: Path) -> None:
    forgotten_runners = "tf.Session().run(tf.train.range_input_producer(3).dequeue())"

    assert "still running after 2 seconds" in str(
        Pair(forgotten_runners, "").check(tmp_path, timeout=2).problem
    )


def test_old_side_that_never_repeats_is_not_blamed_on_the_migration(tmp_path: Path) -> None:
    outcome = drained("tf.data.Dataset.from_tensors(__import__('os').urandom(8))").check(tmp_path)

    assert "other data each time it runs" in str(outcome.problem)


def test_op_that_may_have_moved_to_numpy_is_not_checked(tmp_path: Path) -> None:
    old = drained(f"{RANGE}.batch(2)").old.replace("run(element)", "run(tf.reduce_sum(element))")

    outcome = Pair(old, f"print([n.numpy().max() for n in {RANGE}.batch(2)])").check(tmp_path)

    assert "has moved to NumPy" in str(outcome.problem)


def test_errors_cannot_write_to_the_terminal(tmp_path: Path, capsys: pytest.CaptureFixture[str]) -> None:
    Pair("raise ValueError('\\x1b[2J')", "").write(tmp_path)

    assert status_of("old.py", "new.py") == 2
    assert "ValueError: \\x1b[2J" in capsys.readouterr().out
