"""The respellings keep what a program prints. The shims stand in for TensorFlow 1.15.5 here."""

import shutil
from random import Random

import pytest
from comparison import write_files
from migrating import assert_same_output
from respelling import RESPELLINGS, respell
from respelling.subjects import recorded_programs
from shims.launch import run_on_shim
from tf1_programs import SAMPLES

RECORDED = recorded_programs()


@pytest.mark.parametrize("change", RESPELLINGS, ids=lambda change: change.__name__)
def test_a_respelling_finds_programs_to_change(change):
    assert any(respell(program, change, Random(0)) for program, _ in RECORDED)


@pytest.mark.parametrize("seed", range(4))
def test_all_respellings_together_keep_the_output(seed, tmp_path, script_runner):
    random = Random(seed)
    program, expected = random.choice(RECORDED)
    for change in RESPELLINGS:
        program = respell(program, change, random) or program
    write_files(program, tmp_path / "code")
    shutil.copytree(SAMPLES / "data", tmp_path / "data")

    run = run_on_shim(script_runner, tmp_path, "code/main.py")

    assert run.exit_code == 0, run.stderr
    assert_same_output(run.stdout, expected)
