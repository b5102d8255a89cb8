"""The sample of docs/guide.md trains on from stage to stage, as it does on TensorFlow 1.15.5 alone."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from launch import run_on_shim
from migrating import assert_same_output, migrate, read_sources
from tf1_programs import ROOT, SAMPLES

from migrate_tfdata.cli import main

SAMPLE = SAMPLES / "three_stages"
# Three runs in a row, each of which resumes the one before.
EXPECTED = (SAMPLE / "expected.txt").read_text()


def guide_commands():
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / "guide.md").read_text(), re.DOTALL)
    return [shlex.split(line, comments=True) for block in blocks for line in block.splitlines()]


def printed(run):
    assert run.exit_code == 0, run.stderr
    return run.stdout


def test_commands_of_the_guide(tmp_path, monkeypatch, script_runner):
    (tmp_path / "samples").symlink_to(SAMPLES)
    monkeypatch.chdir(tmp_path)
    output = ""
    for command in guide_commands():
        match command:
            case ["cp", "-r", source, target]:
                shutil.copytree(source, target)
            case ["cd", folder]:
                monkeypatch.chdir(folder)
            case ["python", "-m", "compat_shims", script]:
                output += printed(run_on_shim(script_runner, Path.cwd(), script))
                Path("launch_shim.py").unlink()
            case ["python", script]:
                output += printed(script_runner.run(Path(script).resolve(), Path.cwd()))
            case ["migrate-tfdata", *arguments]:
                with pytest.raises(SystemExit) as stopped:
                    main(arguments)
                # Status 0 of verify says "equivalent", and status 1 of --check that there is work to do.
                assert stopped.value.code == (1 if "--check" in arguments else 0), shlex.join(command)
            case _:
                pytest.fail(f"The test does not know how to run {shlex.join(command)}")
    assert_same_output(output, EXPECTED)


def test_looped_stage_is_what_the_codemod_writes(tmp_path):
    migrated = shutil.copytree(SAMPLE / "1_tf1", tmp_path / "rain")
    migrate(migrated)
    ours, theirs = (
        {path.name: source.decode() for path, source in read_sources(folder).items()}
        for folder in (migrated, SAMPLE / "2_looped")
    )
    assert ours == theirs


def test_only_the_conversion_needs_the_shims_in_the_last_stage():
    sources = read_sources(SAMPLE / "3_keras")
    assert [path.name for path, source in sources.items() if b"compat" in source] == ["convert.py"]
