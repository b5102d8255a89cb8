"""Flags, [tool.migrate-tfdata] and suppression comments."""

import json
from pathlib import Path

import pytest
from notebooks import saved
from small_programs import LOOPED, MANUAL, NATIVE, RENAMED, read, write

TABLE = "[tool.migrate-tfdata]\n"
AMBIGUOUS = "import tensorflow as tf\n\n\ndef shrink(image):\n    return tf.image.resize(image, [8, 8])\n"


@pytest.mark.parametrize(
    "flags",
    [["--ignore", "R301"], ["--ignore", "n202, eager-loop"], ["--select", "R309,N", "--select", "R303"]],
)
def test_a_flow_that_needs_a_rule_which_is_off_moves_down(command, flags):
    write({"a.py": NATIVE})
    done = command(".", *flags)
    assert (done.status, "1 shimmed" in done.err, "which is turned off" in done.out) == (0, True, True)
    assert read("a.py") == NATIVE.replace("import tensorflow", "import compat_shims.v1")


@pytest.mark.parametrize(("ignored", "outcome"), [("R314", "bridged"), ("R310", "shimmed")])
def test_a_model_moves_down_no_further_than_it_must(command, ignored, outcome):
    write({"a.py": LOOPED})
    assert f"1 {outcome}" in command(".", "--ignore", ignored).err


def test_an_ignored_note_is_counted_and_not_printed(command):
    write({"a.py": NATIVE, "requirements.txt": "tensorflow==1.15\n"})
    done = command(".", "--ignore", "N")
    assert (done.status, done.out) == (0, "")
    assert done.err.startswith("2 findings turned off: 1 N202, 1 N206\n")


def test_only_ignore_lets_a_removed_name_through(command):
    write({"a.py": MANUAL})
    selected = command("--check", ".", "--select", "R")
    assert (selected.status, "M103" in selected.out) == (1, True)
    ignored = command(".", "--ignore", "M103")
    assert (ignored.status, "1 finding turned off: 1 M103" in ignored.err) == (0, True)
    assert read("a.py").startswith("import compat_shims.v1 as tf")


@pytest.mark.parametrize("rule", ["E", "E002", "M101", "M102", "M104", "file-kept"])
def test_what_says_that_code_was_left_unmigrated_cannot_be_ignored(command, rule):
    write({"a.py": RENAMED})
    done = command(".", "--ignore", rule)
    assert (done.status, "cannot be ignored" in done.err, read("a.py")) == (2, True, RENAMED)


@pytest.mark.parametrize(
    ("program", "status", "code"), [("print 1", 2, "E002"), (AMBIGUOUS, 1, "M104"), (NATIVE, 1, "M106")]
)
def test_a_failed_run_fails_with_everything_turned_off(command, program, status, code):
    write({"a.py": program})
    done = command(".", "--ignore", "M,N,R,T", "--select", "T401")
    assert (done.status, code in done.out, read("a.py")) == (status, True, program)


def test_flags_win_over_the_table(command):
    table = 'ignore = ["R301"]\nassume = "tf2"\noutput-format = "json"\n'
    write({"pyproject.toml": TABLE + table, "a.py": NATIVE, "b.py": AMBIGUOUS})

    def outcomes(*flags):
        report = json.loads(command("--check", ".", *flags).out)
        return {file["path"]: [flow["outcome"] for flow in file["flows"]] for file in report["files"]}

    assert outcomes() == {"a.py": ["shimmed"]}
    flags = ("--select", "R", "--assume", "tf1")
    assert outcomes(*flags) == {"a.py": ["native"], "b.py": []}
    assert command("--check", ".", "--output-format", "text").out.startswith("a.py:")


def test_the_table_is_found_above_the_root_but_not_above_the_repository(command):
    write({"pyproject.toml": TABLE + 'exclude = ["a.py"]', "lib/setup.py": "", "lib/a.py": RENAMED})
    assert command("--check", "lib").status == 0
    Path("lib/.git").mkdir()
    assert command("--check", "lib").status == 1


def test_a_table_saved_on_windows_works(command):
    table = "\ufeff# Réglages\r\n[tool.migrate-tfdata]\r\nexclude = ['src\\old']\r\n"
    write({"pyproject.toml": table, "src/old/a.py": RENAMED, "src/b.py": RENAMED})
    assert command("--check", ".").err.startswith("would rewrite src/b.py\n1 file:")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (
            TABLE + "output_format = 'json'",
            "unknown key `output_format` in [tool.migrate-tfdata] (did you mean",
        ),
        (TABLE + "colour = 1", "the keys are select, ignore"),
        (TABLE + "ignore = ['R999']", "unknown rule `R999`"),
        (TABLE + "ignore = 'R301'", "must be a list of strings"),
        (TABLE + "optimize = 'true'", "must be true or false"),
        (TABLE + "assume = ['tf1']", 'must be "tf1" or "tf2"'),
        (TABLE + "ignore = [R301]", "not valid TOML: Invalid value (at line 2"),
        (TABLE.encode("utf-16"), "save it as UTF-8"),
        ("[tool.migrate_tfdata]", "as [tool.migrate-tfdata]"),
        ("tool.migrate-tfdata = 1", "must be a table"),
    ],
)
def test_a_bad_table_stops_the_run(command, content, words):
    write({"pyproject.toml": content, "a.py": RENAMED})
    done = command(".")
    assert (done.status, read("a.py")) == (2, RENAMED)
    assert done.err.startswith("Error: pyproject.toml: ")
    assert words in done.err


def test_a_broken_file_without_our_table_is_not_judged(command):
    write({"pyproject.toml": "[oops", "a.py": RENAMED})
    assert command(".").status == 0


@pytest.mark.parametrize(
    "pattern", ["old", "old/", "./src/old", "src/old/*.py", "../{here}/src/old", "{cwd}/src/old"]
)
def test_exclude_takes_patterns_and_paths(command, pattern):
    write({"src/old/a.py": RENAMED, "src/old/broken.py": "print 1", "src/b.py": RENAMED})
    done = command("src", "--exclude", pattern.format(here=Path.cwd().name, cwd=Path.cwd()))
    assert (done.status, read("src/old/a.py"), read("src/b.py") == RENAMED) == (0, RENAMED, False)


def test_an_excluded_file_is_left_alone_when_named_unless_a_flag_takes_it_back(command):
    write({"pyproject.toml": TABLE + 'exclude = ["a.py"]', "a.py": RENAMED})
    done = command("a.py")
    assert (read("a.py"), "excluded" in done.err) == (RENAMED, True)
    command("a.py", "--exclude", "!a.py")
    assert "tf.math.log" in read("a.py")


def test_a_program_that_needs_an_excluded_file_is_not_reported_as_done(command):
    write({"old.py": RENAMED, "a.py": "import old\n" + RENAMED})
    done = command(".", "--exclude", "old.py")
    assert (done.status, "old.py:1" in done.out) == (1, True)


@pytest.mark.parametrize(
    ("code", "is_suppressed"),
    [
        ("tf.contrib.kafka.KafkaDataset(f)  # migrate-tfdata: ignore[M103]", True),
        (
            "tf.contrib.kafka.KafkaDataset(f)  # noqa  #migrate-tfdata:ignore[N, removed-name] on 1.15 only",
            True,
        ),
        ("# migrate-tfdata: ignore[M103]\n# More words.\n\ntf.contrib.kafka.KafkaDataset(f)", True),
        ("print(\n    tf.contrib.kafka.KafkaDataset(f),\n)  # migrate-tfdata: ignore[M103]", True),
        ("tf.contrib.kafka.KafkaDataset(f)\n# migrate-tfdata: ignore-file[M103]", True),
        ("tf.contrib.kafka.KafkaDataset(f)  # migrate-tfdata: ignore[M105]", False),
        ("x = 1  # migrate-tfdata: ignore[M103]\ntf.contrib.kafka.KafkaDataset(f)", False),
        ("if f:  # migrate-tfdata: ignore[M103]\n    tf.contrib.kafka.KafkaDataset(f)", False),
        ("tf.contrib.kafka.KafkaDataset('# migrate-tfdata: ignore-file[M103]')", False),
    ],
)
def test_a_comment_covers_its_statement_or_its_file(command, code, is_suppressed):
    write({"a.py": f"import tensorflow as tf\n{code}\n".replace("\n", "\r\n")})
    done = command(".")
    assert (done.status, "M103" in done.out) == (int(not is_suppressed), not is_suppressed)


def test_a_comment_does_not_cover_the_next_use_of_a_removed_name(command):
    code = (
        "tf.contrib.kafka.KafkaDataset(f)  # migrate-tfdata: ignore[M103]\ntf.contrib.kafka.KafkaDataset(g)\n"
    )
    write({"a.py": f"import tensorflow as tf\n{code}"})
    done = command(".")
    assert (done.status, "a.py:3:1: M103" in done.out, "a.py:2:1: M103" in done.out) == (1, True, False)


def test_a_comment_works_in_a_notebook(command):
    write(
        {
            "n.ipynb": saved(
                "import tensorflow as tf", "!ls\ntf.contrib.kafka.KafkaDataset  # migrate-tfdata: ignore[M]"
            )
        }
    )
    done = command(".")
    assert (done.status, "M103" in done.out, "1 M103" in done.err) == (0, False, True)


@pytest.mark.parametrize(
    ("comment", "words"),
    [
        ("ignore[R3O3]", "unknown rule `R3O3`"),
        ("ignore", "ignore[CODE]"),
        ("ignore[E002]", "cannot be ignored"),
    ],
)
def test_a_bad_comment_stops_the_run_before_anything_is_written(command, comment, words):
    files = {"a.py": RENAMED, "b.py": f"{RENAMED}# migrate-tfdata: {comment}\n"}
    write(files)
    done = command(".")
    assert (done.status, done.err[:15], words in done.err) == (2, "Error: b.py:4: ", True)
    assert {name: read(name) for name in files} == files
