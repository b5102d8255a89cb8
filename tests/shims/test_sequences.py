"""The recurrent and sequence families of contrib have the variables, values and gradients of 1.15.5.

Each reference in programs/sequences/ is the standard output of its script on TensorFlow 1.15.5.
"""

import shutil
from pathlib import Path

import pytest
from forked import ScriptRunner
from launch import run_on_shim
from migrating import assert_same_output

PROGRAMS = Path(__file__).with_name("programs") / "sequences"
NAMES = sorted(path.name.removesuffix(".expected.txt") for path in PROGRAMS.glob("*.expected.txt"))


@pytest.mark.parametrize("name", NAMES)
def test_prints_what_tensorflow_1_printed(name: str, tmp_path: Path, script_runner: ScriptRunner) -> None:
    for file in f"{name}.py", "probe.py":
        shutil.copy(PROGRAMS / file, tmp_path)
    run = run_on_shim(script_runner, tmp_path, f"{name}.py")
    assert run.exit_code == 0, run.stderr
    assert_same_output(run.stdout, (PROGRAMS / f"{name}.expected.txt").read_text("utf-8"))
