"""Which files count in a git repository, and that the ignore files mean the same outside one."""

import os
import shutil
from pathlib import Path

import pytest
from repositories import commit_all, git, isolate_git

from migrate_tfdata.files.project import find_projects

TREE = """
    a.py b1.py B.py #c.py !d.py é.py src/a.py src/gen.py src/deep/a.py src/deep/build/x.py src/x.py/y.py
    build/x.py build/keep.py build/sub/x.py docs/a/b/c.py
""".split()  # noqa: SIM905
IGNORE_FILES = [
    "*\n!*/\n!*.py",
    "*\n!*.py",
    "/*\n!/src",
    "/*\n!/src/\n/src/*\n!/src/deep",
    "gen.py\n!src",
    "gen.py\n!src/",
    "*.py\n!src/**",
    "*.py\n!src/*",
    "*.py\n!*/",
    "build/\n!build/keep.py",
    "build/*\n!build/keep.py",
    "build/**\n!build/keep.py",
    "build/**\n!build/sub/\n!build/sub/x.py",
    "build/**/",
    "/build",
    "**/build",
    "**/deep/*.py",
    "src/**/a.py",
    "docs/**/c.py",
    "src/*.py",
    "src/*/",
    "*/",
    "/*/",
    "*/a.py",
    "**",
    "**/",
    "**/*.py\n!a.py",
    "x.py/",
    "?.py",
    "[a-b]*.py",
    "[!a].py",
    "[^a].py",
    "b[[:digit:]].py",
    "[[:upper:]].py",
    "[a.py",
    "#c.py",
    "\\#c.py\n\\!d.py",
    "a.py  ",
    " a.py",
    "./a.py",
    "src//a.py",
    "a.py\\",
    "/\n!\né.py",
]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    isolate_git(monkeypatch, tmp_path)
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")


def make(*names, text=""):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")


def targets(name="."):
    (project,) = find_projects([Path(name)])
    return sorted(map(os.path.relpath, project.targets))


def warnings():
    return [(path.name, text) for path, text in find_projects([Path()])[0].warnings]


def test_outside_a_repository_patterns_mean_what_they_mean_to_git():
    make(*TREE)
    git("init", "--bare", "../history")
    ours, theirs = {}, {}
    for patterns in IGNORE_FILES:
        make(".gitignore", text=patterns + "\n")
        listed = git("--git-dir=../history", "--work-tree=.", "ls-files", "-z", "-o", "--exclude-standard")
        theirs[patterns] = sorted(name for name in listed.split("\0") if name.endswith(".py"))
        ours[patterns] = targets()
    assert ours == theirs


def test_a_tracked_file_counts_wherever_it_is():
    make("a.py", "data/load.py", "data/gone.py", "x_pb2.py")
    commit_all()
    make(".gitignore", text="data/\n*_pb2.py\n")
    make("data/scratch.py", "y_pb2.py", "new/b.py")
    Path("data/gone.py").unlink()
    assert targets() == ["a.py", "data/load.py", "new/b.py", "x_pb2.py"]
    assert targets("data") == ["data/load.py", "data/scratch.py"]
    assert targets("y_pb2.py") == ["y_pb2.py"]


def test_an_allow_list_and_the_global_excludes_are_obeyed(tmp_path):
    git("init")
    make(".gitignore", text="*.ipynb\n!/src/*.ipynb\n")
    make(tmp_path / "git/ignore", text="mine.py\n")
    make("a.ipynb", "mine.py", "src/a.ipynb", "src/mine.py", "src/b.py")
    assert targets() == targets("src") == ["src/a.ipynb", "src/b.py"]


def test_a_project_in_a_subfolder_follows_its_repository_unless_that_ignores_it():
    git("init")
    make(".gitignore", text="*_pb2.py\n/scratch\n")
    make(*(f"{folder}/{name}" for folder in ("p", "scratch") for name in ("setup.py", "a_pb2.py")))
    assert targets("p") == ["p/setup.py"]
    assert targets("scratch") == ["scratch/a_pb2.py", "scratch/setup.py"]


def test_submodules_and_nested_repositories_have_their_own_rules(monkeypatch):
    for folder in ("../library", "nested", "ignored"):
        make(f"{folder}/a_pb2.py")
        make(f"{folder}/.gitignore", text="local.py\n")
        commit_all(folder)
    git("init")
    git("-c", "protocol.file.allow=always", "submodule", "add", str(Path("../library").resolve()), "module")
    make(".gitignore", text="*_pb2.py\nignored\n")
    make("local.py", "module/local.py", "nested/local.py")
    # As in a hook, where git says which repository the commit is for.
    monkeypatch.setenv("GIT_INDEX_FILE", str(Path(".git/index").resolve()))
    assert targets() == ["local.py", "module/a_pb2.py", "nested/a_pb2.py"]


def test_another_worktree_counts_only_when_it_is_named():
    make("a.py")
    commit_all()
    git("worktree", "add", "trees/feature")
    make(".git/info/exclude", text="local.py\n")
    make("trees/feature/local.py")
    assert (targets(), warnings()) == (["a.py"], [("feature", "skipped, since it is another git worktree")])
    assert targets("trees/feature") == ["trees/feature/a.py"]


def test_the_programs_that_a_repository_names_are_not_run(tmp_path):
    make("src/a.py")
    commit_all()
    monitor = tmp_path / "monitor"
    make(monitor, text=f"#!/bin/sh\ntouch '{tmp_path}/ran'\n")
    monitor.chmod(0o755)
    git("config", "core.fsmonitor", str(monitor))
    assert (targets("src"), (tmp_path / "ran").exists()) == (["src/a.py"], False)
    git("ls-files", "--others")
    assert (tmp_path / "ran").exists()


def test_without_git_the_ignore_files_decide_and_a_warning_says_so(monkeypatch):
    git("init")
    make(".gitignore", text="*\n!*/\n!*.py\n")
    make("src/a.py", "src/a.ipynb")
    monkeypatch.setenv("PATH", "")
    assert not shutil.which("git")
    assert (targets(), "git is not installed" in warnings()[0][1]) == (["src/a.py"], True)


@pytest.mark.skipif(os.geteuid() == 0, reason="root can read any folder")
def test_a_folder_that_git_cannot_read_is_a_failure():
    git("init")
    make("p/setup.py", "p/locked/a.py")
    Path("p/locked").chmod(0)
    failures = find_projects([Path("p")])[0].failures
    Path("p/locked").chmod(0o700)
    assert [failure.path.name for failure in failures] == ["locked"]
