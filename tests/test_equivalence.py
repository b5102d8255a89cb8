"""Each TF1 program, once migrated, prints on TensorFlow 2 what it printed on TensorFlow 1.15.5.

Its flows must all be native, unless its first line gives the lowest outcome: `# looped`, `# bridged` or
`# shimmed`. With `# native beside a graph`, the flows are native and the file stays on the shim.
A program marked `# reported: CODE` must instead get that finding and a comment, and go on the shim.
"""

import ast
import re
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest
from forked import TIMEOUT_SECONDS, ScriptRunner
from migrating import (
    assert_same_output,
    migrate,
    migrate_and_summarize,
    read_sources,
    same_line,
    without_todos,
)
from tf1_programs import Program, find_programs

from migrate_tfdata.verify import assert_equivalent

SESSION_NAME = re.compile(r"\w*Session|(cached|test|get|get_default|set)_session")
# `verify` must decline to judge these programs, each for its reason.
NOT_CHECKED = {
    "flows/monitored_end_skips_later_loop": "never read",
    "meaning/op_whose_error_is_caught": "took no element",
    "meaning/unused_imports_of_lost_modules": "took no element",
    "models/iterator_fills_a_queue": "never read",
    "queues/batch_join_two_sources": "threads race",
    "silent/control_dependency_asserts": "an error that the program catches",
    "silent/ragged_array_literal": "the old side failed",
    "silent/unread_call_does_not_decide_fusion": "never read",
}
# The old side runs on today's NumPy, where its arithmetic wraps round.
if not np.__version__.startswith("1."):
    for name in ("silent/narrow_scalar_arithmetic", "silent/narrow_sum_in_plain_module"):
        NOT_CHECKED[name] = "print other numbers"


def expected_outcome(program: Program) -> str:
    marker = re.match(
        rb"# (native beside a graph|looped|bridged|shimmed|reported: \w+)\r?\n", program.script.read_bytes()
    )
    return marker[1].decode() if marker else "native"


OUTCOMES = [pytest.param(program, expected_outcome(program), id=program.name) for program in find_programs()]
REPORTED = [case for case in OUTCOMES if case.values[1].startswith("reported")]
MIGRATED = [case for case in OUTCOMES if case not in REPORTED]


def session_names(source: bytes) -> set[str]:
    names = {
        getattr(node, field, "")
        for node in ast.walk(ast.parse(source))
        if isinstance(node, (ast.Name, ast.Attribute, ast.alias))
        for field in ("id", "attr", "name")
    }
    return {name for name in names if SESSION_NAME.fullmatch(name)}


@pytest.mark.parametrize(("program", "outcome"), MIGRATED)
def test_migrated_program_prints_the_same(
    program: Program, outcome: str, tmp_path: Path, script_runner: ScriptRunner
) -> None:
    script = program.copy_to(tmp_path)
    originals = read_sources(script.parent)

    summary = migrate_and_summarize(script.parent)
    migrated = read_sources(script.parent)
    for path, source in migrated.items():
        # Pytest shows this when the test fails.
        print(f"--- {path}\n{source.decode(errors='replace')}")
    assert (summary.status, summary.outcome) == (0, outcome.split()[0]), summary.findings
    for path in originals:
        if outcome == "looped":
            assert not {"Session", "InteractiveSession"} & session_names(migrated[path])
        if outcome == "native":
            assert not session_names(migrated[path]), f"{path.name} still has a session"
            assert b"compat_shims.v1" not in migrated[path], f"{path.name} runs on the shim"

    result = migrate(script.parent)
    assert result.return_value == 0, result.output
    assert read_sources(script.parent) == migrated, "a second run changed the code"

    reason = NOT_CHECKED.get(program.name)
    with pytest.raises(AssertionError, match=f"^not checked: .*{reason}") if reason else nullcontext():
        assert_equivalent(script, cwd=tmp_path, timeout=TIMEOUT_SECONDS)

    run = script_runner.run(script, tmp_path)
    assert run.exit_code == 0, run.stderr
    assert_same_output(run.stdout, program.reference.read_text("utf-8"))


@pytest.mark.parametrize(("program", "outcome"), REPORTED)
def test_reported_program_gets_a_comment_on_the_shim(program: Program, outcome: str, tmp_path: Path) -> None:
    folder = program.copy_to(tmp_path).parent
    originals = read_sources(folder)

    summary = migrate_and_summarize(folder)

    assert (summary.status, summary.outcome) == (1, "manual")
    assert outcome.removeprefix("reported: ") in summary.codes
    commented = read_sources(folder)
    assert commented != originals
    for path, code in commented.items():
        assert (
            without_todos(code.decode()).replace("compat_shims.v1", "tensorflow") == originals[path].decode()
        )


@pytest.mark.parametrize(
    ("actual", "expected", "same"),
    [
        ("mean [0.33333334, -2.0]", "mean [0.3333333, -2.00001]", True),
        ("1e-08", "0.0", True),
        ("0.333", "0.334", False),
        ("100000", "100001", False),
        ("3", "3.0", False),
        ("b'cat' 0.5", "cat 0.5", False),
        ("[0.5]", "[0.5, 0.5]", False),
    ],
)
def test_only_decimals_have_a_tolerance(actual: str, expected: str, same: bool) -> None:
    assert same_line(actual, expected) is same
