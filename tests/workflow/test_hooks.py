"""The hooks, under the real pre-commit."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from repositories import commit_all, git, isolate_git
from small_programs import RENAMED, read, write

MANIFEST = Path(__file__).resolve().parents[2] / ".pre-commit-hooks.yaml"
MIGRATED = RENAMED.replace("tf.log", "tf.math.log")
PROGRAM = {"library.py": RENAMED, "main.py": "import library\n" + RENAMED}


@pytest.fixture(autouse=True)
def repository(command, tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    isolate_git(monkeypatch, home)
    monkeypatch.setenv("PRE_COMMIT_HOME", str(home / "pre-commit"))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    # The installed command stands in for the environment that pre-commit would build, with TensorFlow in it.
    configure([hook | {"language": "system"} for hook in yaml.safe_load(MANIFEST.read_text())])
    commit_all()


def configure(hooks):
    write({".pre-commit-config.yaml": yaml.dump({"repos": [{"repo": "local", "hooks": hooks}]})})


def stage(files):
    write(files)
    git("add", *files)


def pre_commit(*arguments):
    return subprocess.run([sys.executable, "-m", "pre_commit", *arguments], capture_output=True, text=True)


def test_the_manifest_is_valid():
    assert pre_commit("validate-manifest", str(MANIFEST)).returncode == 0


@pytest.mark.parametrize(("hook", "rewrites"), [("migrate-tfdata-check", False), ("migrate-tfdata", True)])
def test_a_hook_fails_until_the_tracked_files_are_migrated(hook, rewrites):
    stage({"a.py": RENAMED})
    write({"untracked.py": RENAMED})
    assert (pre_commit("run", hook).returncode, read("a.py")) == (1, MIGRATED if rewrites else RENAMED)
    stage({"a.py": MIGRATED})
    assert (pre_commit("run", hook).returncode, read("untracked.py")) == (0, RENAMED)


@pytest.mark.parametrize("unstaged", [RENAMED.replace("1.0", "2.0"), "# Far from the rewrite.\n" + RENAMED])
def test_a_program_with_unstaged_changes_is_left_whole(command, unstaged):
    stage({**PROGRAM, "apart.py": RENAMED})
    write({"library.py": unstaged})
    done = pre_commit("run", "migrate-tfdata")
    assert (done.returncode, "Rolling back" in done.stdout) == (1, False)
    assert "library.py:1:1: M106 not rewritten: it has unstaged changes" in done.stdout
    assert list(map(read, ["library.py", "main.py", "apart.py"])) == [unstaged, PROGRAM["main.py"], MIGRATED]
    assert (command("undo").status, read("apart.py")) == (0, RENAMED)

    git("add", ".")
    pre_commit("run", "migrate-tfdata")
    assert read("library.py") == unstaged.replace("tf.log", "tf.math.log")


def test_a_local_hook_without_the_flag_is_as_safe_in_a_real_commit():
    hook = {"id": "own", "name": "own", "entry": "migrate-tfdata .", "language": "system"}
    configure([hook | {"pass_filenames": False}])
    write({"a.py": "", "untracked.py": RENAMED})
    git("add", "a.py", ".pre-commit-config.yaml")
    pre_commit("install")
    write({"a.py": RENAMED})
    assert subprocess.run(["git", "commit", "--all", "--message", "New"], capture_output=True).returncode == 1
    assert (read("a.py"), read("untracked.py")) == (MIGRATED, RENAMED)


def test_undo_restores_the_rest_of_a_program_that_was_partly_rolled_back(command):
    write(PROGRAM)
    command(".")
    write({"library.py": RENAMED + "print('unstaged')\n"})
    assert command("undo").status == 0
    assert (read("library.py"), read("main.py")) == (RENAMED + "print('unstaged')\n", PROGRAM["main.py"])
    assert not Path(".migrate-tfdata").exists()


def test_undo_still_refuses_an_edit_of_the_new_code(command):
    write(PROGRAM)
    command(".")
    write({"library.py": MIGRATED + "print(tf.log(1.0))\n"})
    assert (command("undo").status, "tf.math.log" in read("main.py")) == (1, True)
