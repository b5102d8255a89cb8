"""What a newcomer meets: the wheel, what it loads, and the first command."""

import re
import subprocess
import sys
import zipfile
from pathlib import Path

from small_programs import RENAMED

REPOSITORY = Path(__file__).resolve().parents[2]


def test_the_wheel_has_the_templates_and_the_pages(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", str(tmp_path)]
    subprocess.run(build, cwd=REPOSITORY, check=True, capture_output=True)
    folders = ("rules/pages", "report/formats/html/templates")
    paths = [path for folder in folders for path in (REPOSITORY / "migrate_tfdata" / folder).iterdir()]
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {path.relative_to(REPOSITORY).as_posix() for path in paths} <= set(wheel.namelist())


def test_a_run_without_reports_imports_nothing_of_theirs(tmp_path):
    (tmp_path / "a.py").write_text(RENAMED)
    command = [sys.executable, "-X", "importtime", "-m", "migrate_tfdata", "a.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    imported = {line.split()[-1] for line in done.stderr.splitlines()}
    assert "migrate_tfdata.migrate" in imported
    assert not imported & {
        "jinja2",
        "pygments",
        "tomllib",
        "migrate_tfdata.report.model",
        "migrate_tfdata.rules.page",
    }


def test_the_first_command_of_the_readme_writes_a_program_that_runs(command, script_runner, tmp_path):
    first = re.search(r"bin/migrate-tfdata ([\w/ -]+?) *(?:&&|\n)", (REPOSITORY / "README.md").read_text())
    sample, *options = first[1].split()
    # In the checkout itself, since the codemod reads all the code round the sample.
    assert command(str(REPOSITORY / sample), *options).status == 0
    run = script_runner.run(tmp_path / "migrated/main.py", tmp_path)
    assert (run.exit_code, run.stdout) == (0, (REPOSITORY / sample / "expected.txt").read_text())
