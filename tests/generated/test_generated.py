"""Generated programs print the same once migrated. The shims stand in for TensorFlow 1.15.5 here."""

import ast
from pathlib import Path

import pytest
from comparison import judge, write_files
from forked import ScriptRunner
from generator import Program, draw_programs
from shims.launch import run_on_shim

SEED = 0


@pytest.mark.parametrize("program", draw_programs(24, SEED), ids=lambda program: program.name)
def test_success_is_never_reported_for_other_data(
    program: Program, tmp_path: Path, script_runner: ScriptRunner
) -> None:
    write_files(program, tmp_path / "old")
    original = run_on_shim(script_runner, tmp_path, "old/main.py")
    assert original.exit_code == 0, original.stderr

    judgement = judge(program, original.stdout, script_runner, tmp_path / "new")

    for path in sorted(tmp_path.glob("*/**/*.py")):
        # Pytest shows this when the test fails.
        print(f"--- {path}\n{path.read_text()}")
    assert not judgement.verdict.is_failure, f"{judgement.reason}\n{judgement.messages}"
    assert not judgement.check_fired


@pytest.mark.parametrize("model_share", [0.0, 1.0])
def test_programs_can_be_drawn_with_or_without_a_model(model_share: float) -> None:
    assert {program.has_model for program in draw_programs(100, SEED, model_share)} == {bool(model_share)}


def test_a_seed_gives_the_same_distinct_python_37_programs() -> None:
    programs = draw_programs(200, SEED)

    assert programs == draw_programs(200, SEED)
    assert len({program.name for program in programs}) == 200
    for program in programs:
        for text in program.files.values():
            ast.parse(text, feature_version=(3, 7))
