"""Git repositories in the working directory, whatever the settings of the user who runs the tests."""

import os
import subprocess


def isolate_git(monkeypatch, home):
    for name in [name for name in os.environ if name.startswith(("GIT_", "PRE_COMMIT"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(home / "gitconfig"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home))
    (home / "gitconfig").write_text("[user]\nname = test\nemail = test@example.invalid\n")


def git(*arguments):
    return subprocess.run(["git", *arguments], check=True, capture_output=True, text=True).stdout


def commit_all(folder="."):
    for arguments in (["init"], ["add", "."], ["commit", "--no-verify", "--message", "Old"]):
        git("-C", folder, *arguments)
