"""Programs that depend on NumPy 1 print what they did beside TensorFlow 1.15.5, whatever their outcome."""

from pathlib import Path

import pytest
from migrating import assert_same_output, migrate, migrate_and_summarize, read_sources
from tf1_programs import Program, find_numpy_programs

HELPERS = Path(__file__).parent / "helpers"
PROGRAMS = [program for program in find_numpy_programs() if program.path.parent != HELPERS]


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.path.stem)
def test_migrated_program_prints_the_same(program, tmp_path, script_runner):
    script = program.copy_to(tmp_path)

    summary = migrate_and_summarize(script.parent)
    migrated = read_sources(script.parent)
    print(b"\n".join(migrated.values()).decode())
    assert summary.status == 0, summary.findings
    migrate(script.parent)
    assert read_sources(script.parent) == migrated, "a second run changed the code"

    run = script_runner.run(script, tmp_path)
    assert run.exit_code == 0, run.stderr
    assert_same_output(run.stdout, program.reference.read_text("utf-8"))


def test_by_value_gives_the_types_of_numpy_1(tmp_path, script_runner):
    program = Program(HELPERS / "by_value_types.py")

    run = script_runner.run(program.script, tmp_path)

    assert run.exit_code == 0, run.stderr
    assert_same_output(run.stdout, program.reference.read_text("utf-8"))


def test_the_launcher_restores_the_lost_names(tmp_path, script_runner):
    program, launcher = Program(HELPERS / "lost_names.py"), tmp_path / "launch.py"
    arguments = f"sys.argv[1:] = [{str(program.script)!r}]"
    launcher.write_text(f"import sys\nfrom compat_shims.__main__ import main\n{arguments}\nmain()\n")

    run = script_runner.run(launcher, tmp_path)

    assert run.exit_code == 0, run.stderr
    assert_same_output(run.stdout, program.reference.read_text("utf-8"))


def test_every_new_name_exists(tmp_path, script_runner):
    script = tmp_path / "resolve.py"
    script.write_text(
        "from pkgutil import resolve_name\nfrom compat_shims.libraries.moved import MOVED\n"
        "print(len([resolve_name(name) for name in MOVED.values()]) > 100)\n"
    )

    run = script_runner.run(script, tmp_path)

    assert run.stdout == "True\n", run.stderr
