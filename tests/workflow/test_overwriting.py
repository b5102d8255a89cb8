"""A report replaces an earlier report, and never a file of the user's."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from small_programs import NATIVE, RENAMED, read, write

from migrate_tfdata.report.formats import FORMATS

HUNK = "@@ -1 +1 @@\n-print(tf.log(1.0))\n+print(tf.math.log(1.0))\n"
USERS_FILES = {
    "README.md": "# Notes\n\n## migrate-tfdata: 2 files need a person\n",
    "plan.md": "## migrate-tfdata: what we still have to do\n",
    "index.html": "<!doctype html>\n<title>About migrate-tfdata</title>",
    "config.json": json.dumps({"format": 1, "version": "0.1.0", "files": []}),
    "list.json": "[1]",
    "broken.json": "{",
    "lint.sarif": json.dumps({"runs": [{"tool": {"driver": {"name": "ruff"}}}]}),
    "git.patch": f"diff --git a/a.py b/a.py\n--- a/a.py\n+++ b/a.py\n{HUNK}",
    "dated.patch": f"--- a/a.py\t2020-01-01\n+++ b/a.py\t2020-01-02\n{HUNK}",
    "bare.patch": "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-print(tf.log(1.0))\n+print(tf.log(2.0))\n",
}


@pytest.mark.parametrize("name", USERS_FILES)
@pytest.mark.parametrize("arguments", [["."], ["verify", "a.py", "a.py"]])
def test_a_users_file_is_refused_before_the_work_starts(command, name, arguments):
    write({"a.py": RENAMED, name: USERS_FILES[name]})
    done = command(*arguments, "--report", name)
    assert (done.status, done.out, f"{name} exists, and is not a report" in done.err) == (2, "", True)
    assert (read("a.py"), read(name)) == (RENAMED, USERS_FILES[name])


@pytest.mark.parametrize("suffix", FORMATS)
def test_an_empty_file_and_an_earlier_report_are_replaced(command, suffix):
    write({"a.py": RENAMED, "b.py": NATIVE, f"r{suffix}": ""})
    Path(f"r{suffix}").chmod(0o600)
    for name in ("a.py", "b.py"):
        assert command("--check", name, "--report", f"r{suffix}").status == 1
        assert name in read(f"r{suffix}")
    assert Path(f"r{suffix}").stat().st_mode & 0o777 == 0o600


def test_a_patch_of_the_first_release_is_replaced(command):
    write({"a.py": RENAMED, "b c.py": NATIVE.replace("\n", "\r\n").rstrip()})
    write({"r.patch": command("--diff", ".").out})
    assert read("r.patch").startswith("--- a/a.py\n")
    assert command(".", "--report", "r.patch").status == 0


@pytest.mark.parametrize("target", ["notes.md", "__init__.py", "missing.md"])
def test_a_link_does_not_lead_a_report_to_another_file(command, target):
    write({"notes.md": "Mine", "__init__.py": ""})
    Path("r.md").symlink_to(target)
    assert command(".", "--report", "r.md").status == 2
    assert (read("notes.md"), read("__init__.py"), Path("missing.md").exists()) == ("Mine", "", False)


def test_a_link_to_an_earlier_report_stays_a_link(command):
    command(".", "--report", "old/r.md")
    Path("latest.md").symlink_to("old/r.md")
    write({"a.py": RENAMED})
    assert command(".", "--report", "latest.md").status == 0
    assert (Path("latest.md").is_symlink(), "a.py" in read("old/r.md")) == (True, True)


@pytest.mark.parametrize("flags", [["--report", "new/../mine/a.md"], ["--out", "new/../mine"]])
def test_a_way_through_a_missing_folder_is_no_way_round(command, flags):
    write({"src/a.md": "Other", "mine/a.md": "Mine"})
    assert (command("src", *flags).status, read("mine/a.md")) == (2, "Mine")


def test_a_report_does_not_replace_a_file_that_out_copied(command):
    write({"src/README.md": "Mine"})
    assert command("src", "--out", "copy", "--report", "copy/README.md").status == 2
    assert read("copy/README.md") == "Mine"


def test_the_report_of_the_shims_replaces_only_its_like(tmp_path):
    def report_to(name):
        program = f"from compat_shims.usage import report_at_exit; report_at_exit({name!r}); print('ran')"
        done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)
        return done.returncode, done.stdout, (tmp_path / name).read_text()

    (tmp_path / "train.py").write_text(RENAMED)
    (tmp_path / "left.txt").write_text("a.py:6: tf.abs, tf.log\nLines that used the shims: 1. Files: 1.\n")
    assert report_to("train.py") == (2, "", RENAMED)
    assert report_to("left.txt") == (0, "ran\n", "Lines that used the shims: 0. Files: 0.\n")
