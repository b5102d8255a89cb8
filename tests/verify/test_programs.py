"""Modules, notebooks, programs that write data, and programs that run for long."""

import json
from textwrap import dedent

import pytest
from pairs import HEADER, Pair, drained, with_prelude, write_program

from migrate_tfdata.cli import main
from migrate_tfdata.verify.check import check
from migrate_tfdata.verify.outcome import Verdict
from migrate_tfdata.verify.request import Request
from migrate_tfdata.verify.text import describe

RANGE = "tf.data.Dataset.range(5)"
_WRITER = """
    with tf.io.TFRecordWriter("data.gz", "GZIP") as writer:
        for number in range(4):
            example = tf.train.Example()
            example.features.feature["label"].int64_list.value.append(number)
            example.features.feature["size"].float_list.value.append(number / 3)
            writer.write(example.SerializeToString())
    np.save("means.npy", np.arange(3.0))
    open("vocabulary.txt", "w").write("cat 0.5")
    open("stamp.txt", "w").write(str(__import__("time").time_ns()))
"""
WRITER = Pair(_WRITER.replace("tf.io.", "tf.python_io."), _WRITER)
LONG = Pair(
    f"""
    first = {RANGE}.repeat().make_one_shot_iterator().get_next()
    with tf.Session() as sess:
        for step in range(100):
            sess.run(first)
        print(sess.run({RANGE}.skip(2).make_one_shot_iterator().get_next()))
    """,
    f"""
    for number in {RANGE}.repeat().take(100):
        number.numpy()
    print(next(iter({RANGE}.skip(2))).numpy())
    """,
)


def test_module_with_relative_imports(method, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    pair = with_prelude("\n        from .settings import SIZE", drained("tf.data.Dataset.range(SIZE)"))
    (tmp_path / "package").mkdir()
    (tmp_path / "package" / "__init__.py").touch()
    (tmp_path / "package" / "settings.py").write_text("SIZE = 3\n")
    write_program(tmp_path / "package" / "old.py", pair.old)
    write_program(tmp_path / "package" / "__main__.py", pair.new)

    with pytest.raises(SystemExit, match="0"):
        main(["verify", "-m", "package.old", "package"])

    assert "3 elements" in capsys.readouterr().out


def test_notebook_runs_without_its_shell_lines(tmp_path):
    def write(name, source):
        sources = ["%matplotlib inline\n!touch installed\n" + HEADER, "%%time\n" + dedent(source).lstrip()]
        cells = [{"cell_type": "code", "source": text} for text in sources]
        (tmp_path / name).write_text(json.dumps({"nbformat": 4, "cells": cells}))

    write("old.ipynb", drained(RANGE).old)
    write("new.ipynb", drained(RANGE).new)
    outcome = check(Request("new.ipynb", "old.ipynb", cwd=tmp_path))
    assert outcome.verdict is Verdict.EQUIVALENT, describe(outcome)
    assert outcome.not_reached == ("the notebook's line `!touch installed`, which was not run",)

    write("new.ipynb", drained(f"{RANGE}.skip(1)").new)
    assert "used at new.ipynb:cell 2:2" in describe(check(Request("new.ipynb", "old.ipynb", cwd=tmp_path)))


def test_written_files_are_compared_by_content(method, tmp_path):
    pair = WRITER.with_new("number / 3", "number / 3 * (1 + 1e-6)").with_new('"GZIP"', '"ZLIB"')

    outcome = pair.check(tmp_path)

    assert (outcome.verdict, outcome.values) == (Verdict.EQUIVALENT, 3), describe(outcome)
    assert "stamp.txt, which the old side writes differently" in outcome.not_reached[0]


@pytest.mark.parametrize(
    ("correct", "mistaken", "feature"),
    [
        ("append(number)", "append(number % 3)", "data.gz: int64 feature 'label'"),
        ("range(4)", "range(3)", "data.gz: number of records"),
        ("arange(3.0)", "ones(3)", "means.npy: array"),
        ("cat 0.5", "dog 0.5", "vocabulary.txt: words"),
    ],
)
def test_mistake_in_a_written_file(correct, mistaken, feature, tmp_path):
    (difference,) = WRITER.with_new(correct, mistaken).check(tmp_path).differences

    assert difference.feature == feature


def test_long_loop_hides_neither_its_length_nor_the_next_pipeline(tmp_path):
    assert LONG.check(tmp_path, limit=10).elements == 11
    assert LONG.with_new("skip(2)", "skip(3)").check(tmp_path, limit=10).verdict is Verdict.DIFFERENT
    assert LONG.with_new("100", "99").check(tmp_path, limit=10).verdict is Verdict.DIFFERENT


def test_loop_that_outlasts_the_check_leaves_what_follows_unchecked(tmp_path):
    assert "what the old side does from old.py:7 on" in str(LONG.check(tmp_path, limit=2).problem)


def test_pipeline_that_is_never_read_is_not_checked(tmp_path):
    old, new = drained(RANGE)
    unread = f"\n        {RANGE}.make_one_shot_iterator().get_next()"

    assert "old.py:3, which the program never read" in str(Pair(unread + old, new).check(tmp_path).problem)
