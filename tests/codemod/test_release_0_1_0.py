"""What release 0.1.0 wrote still works. Its files must never be made again, since users keep theirs.

Each `.txt` file is what the original printed on TensorFlow 1.15.5. tests/verify/test_recordings.py opens that
release's recordings.
"""

import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from migrating import assert_same_output, migrate_and_summarize, read_sources

from migrate_tfdata.cli.undo_command import undo

RELEASE = Path(__file__).with_name("programs") / "release_0_1_0"


@pytest.fixture
def project(tmp_path):
    shutil.copytree(RELEASE, tmp_path, dirs_exist_ok=True)
    (tmp_path / "kept_originals").rename(tmp_path / ".migrate-tfdata")
    (tmp_path / "pyproject.toml").touch()
    return tmp_path


@pytest.mark.parametrize(
    ("name", "outcome"), [("native", "native"), ("bridged", "looped"), ("shimmed", "native")]
)
def test_its_output_runs_before_and_after_another_run(project, script_runner, name, outcome):
    script = project / f"{name}.py"

    def assert_prints_its_reference():
        run = script_runner.run(script, project)
        assert run.exit_code == 0, run.stderr
        assert_same_output(run.stdout, script.with_suffix(".txt").read_text())

    written = script.read_text()
    assert_prints_its_reference()

    summary = migrate_and_summarize(script)

    assert (summary.status, summary.outcome) == (0, outcome)
    if outcome == name:
        assert script.read_text() == written
    else:
        assert "graph_iterator" not in script.read_text()
        assert_prints_its_reference()


@pytest.mark.parametrize("is_migrated_again", [False, True])
def test_undo_restores_the_originals_that_it_kept(project, is_migrated_again):
    originals = {
        project / json.loads(record.read_text())["files"][0]["path"]: record.with_name("0.orig").read_bytes()
        for record in project.glob(".migrate-tfdata/*/record.json")
    }
    if is_migrated_again:
        migrate_and_summarize(project)

    done = CliRunner().invoke(undo, [str(project)], catch_exceptions=False, standalone_mode=False)

    assert done.return_value == 0, done.output
    assert read_sources(project) == originals
