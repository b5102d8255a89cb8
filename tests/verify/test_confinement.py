"""The programs really run, yet the user's files stay as they are and neither side sees the other's."""

import errno
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from confining import CONFINING, only
from pairs import Pair, drained, with_prelude, write_program

from migrate_tfdata.verify.check import check
from migrate_tfdata.verify.confinement import methods
from migrate_tfdata.verify.confinement.denials import refused_paths
from migrate_tfdata.verify.confinement.methods import Method
from migrate_tfdata.verify.confinement.workspace import workspace
from migrate_tfdata.verify.outcome import Verdict
from migrate_tfdata.verify.recorder import overlay
from migrate_tfdata.verify.recording import Recording
from migrate_tfdata.verify.request import Request
from migrate_tfdata.verify.text import describe

LARGE = 2 << 20
RANGE = "tf.data.Dataset.range(5)"
COUNTED = drained("tf.data.Dataset.range(count)")


@pytest.fixture
def project(tmp_path):
    """It has a folder `run` and a link to a folder beside it, and both hold a large and a small file."""
    for folder in tmp_path / "project" / "run", tmp_path / "elsewhere":
        folder.mkdir(parents=True)
        (folder / "large.bin").write_bytes(bytes(LARGE))
        (folder / "small.txt").write_text("mine")
    (tmp_path / "project" / "linked").symlink_to(tmp_path / "elsewhere")
    return tmp_path / "project"


def state(folder):
    return {
        path: (path.lstat().st_mode, path.lstat().st_mtime_ns, path.is_file() and path.read_bytes())
        for path in folder.rglob("*")
    }


def check_without_damage(pair, project, **options):
    pair.write(project)
    before = state(project.parent)
    outcome = check(Request("new.py", "old.py", cwd=project, timeout=60, **options))
    assert state(project.parent) == before
    return outcome


def assert_elements(outcome, count):
    assert (outcome.verdict, outcome.elements) == (Verdict.EQUIVALENT, count), describe(outcome)


def test_ops_and_subprocesses_change_only_their_own_side(method, project):
    prelude = """
        import os, subprocess
        assert os.path.getsize("run/large.bin") == os.path.getsize("linked/large.bin") > 1000
        with tf.Graph().as_default(), tf.compat.v1.Session() as writing:
            records = tf.data.Dataset.from_tensors("a")
            writing.run([
                tf.io.write_file("run/large.bin", "abc"),
                tf.data.experimental.TFRecordWriter("../elsewhere/large.bin").write(records),
            ])
        subprocess.run("rm linked/small.txt", shell=True)
        count = os.path.getsize("run/large.bin") + os.path.getsize("linked/large.bin")
        count += len(os.listdir("linked"))
        """

    outcome = check_without_damage(with_prelude(prelude, COUNTED), project)

    assert_elements(outcome, 3 + 17 + 1)
    assert ("not protected: files outside" in describe(outcome)) == (method is Method.COPY)


def test_every_name_of_a_file_leads_to_the_same_copy(method, project):
    prelude = f"""
        import os, sys
        for folder in "linked", "../elsewhere", {str(project / "linked")!r}, sys.argv[1]:
            with open(folder + "/large.bin", "ab") as file:
                file.write(b"+")
        count = os.path.getsize("../elsewhere/large.bin") % 1024
        """

    pair = with_prelude(prelude, COUNTED)

    assert_elements(check_without_damage(pair, project, args=[str(project.parent / "elsewhere")]), 4)


def test_other_changes_than_writes(method, project):
    prelude = """
        import multiprocessing, os, shutil, tempfile
        os.chmod("run/large.bin", 0o600)
        os.truncate("run/large.bin", 5)
        os.link("run/large.bin", "hard")
        open("hard", "a").write("+")
        os.rename(tempfile.mkstemp()[1], "run/small.txt")
        shutil.rmtree("../elsewhere", ignore_errors=True)
        with multiprocessing.Lock(), open(os.devnull, "w"):
            count = os.path.getsize("run/large.bin") + os.path.getsize("run/small.txt")
            count += os.path.exists("linked/small.txt")
        """

    assert_elements(check_without_damage(with_prelude(prelude, COUNTED), project), 6)


@pytest.mark.parametrize(
    "write",
    [
        "open('run/large.bin', 'w').write(TEXT)",
        "with tf.io.gfile.GFile('run/large.bin', 'w') as file: file.write(TEXT)",
        "__import__('os').system('echo %s > run/large.bin' % TEXT)",
    ],
    ids=["python", "tensorflow", "subprocess"],
)
def test_denial_that_the_program_ignores_does_not_hide_a_difference(write, project, monkeypatch):
    only(monkeypatch, CONFINING[1])
    prelude = f"""
        try:
            {write}
        except Exception:
            pass
        """
    old, new = with_prelude(prelude, drained("tf.data.TextLineDataset('run/large.bin')"))

    outcome = check_without_damage(Pair(old.replace("TEXT", "'a'"), new.replace("TEXT", "'b'")), project)

    assert outcome.verdict is Verdict.DIFFERENT, describe(outcome)


def test_path_that_cannot_be_led_into_a_mirror_is_named(project, monkeypatch):
    only(monkeypatch, CONFINING[1])
    (project / "where.txt").write_text(str(target := project / "run" / "small.txt"))
    prelude = """
        try:
            open(open("where.txt").read(), "w")
        except OSError:
            pass
        """

    outcome = check_without_damage(with_prelude(prelude, drained(RANGE)), project)

    assert outcome.verdict is Verdict.NOT_CHECKED
    assert f"old side was not allowed to change {target}; give the program that path" in outcome.problem


@pytest.mark.parametrize("confining", CONFINING, ids=lambda method: method.name)
def test_checkpoints_and_caches_do_not_reach_the_other_side(confining, project, monkeypatch):
    only(monkeypatch, confining)
    monkeypatch.setenv("RUN_FOLDER", str(project.parent / "out"))
    resuming = """
        import os
        import compat_shims.v1 as tf
        os.mkdir(os.path.expanduser("~/.downloads"))
        folder = os.environ["RUN_FOLDER"]
        tf.gfile.MakeDirs(folder)
        step = tf.train.get_or_create_global_step()
        work = tf.data.Dataset.range(9).make_one_shot_iterator().get_next(), step.assign_add(1)
        saver = tf.train.Saver(max_to_keep=2, sharded=True)
        with tf.train.MonitoredTrainingSession(checkpoint_dir=folder, save_checkpoint_secs=None,
                                               save_summaries_steps=None, log_step_count_steps=None) as sess:
            while sess.run(step) < 4:
                sess.run(work)
                sess.run_step_fn(lambda step_context: saver.save(step_context.session, folder + "/m", step))
        """
    monkeypatch.setenv("HOME", str(project.parent / "elsewhere"))

    assert_elements(check_without_damage(Pair(resuming, resuming), project), 4)


def test_cache_does_not_hide_a_difference(method, project):
    import tensorflow as tf

    list(tf.data.Dataset.range(5).cache(str(project / "cache")))
    pair = drained(f"{RANGE}.cache('cache')", f"{RANGE}.map(lambda n: -n).cache('cache')")

    assert check_without_damage(pair, project).verdict is Verdict.DIFFERENT


@pytest.mark.parametrize("confining", CONFINING, ids=lambda method: method.name)
def test_large_data_is_not_copied(confining, project, monkeypatch):
    only(monkeypatch, confining)
    monkeypatch.setenv("WORKSPACE", str(workspace()))
    prelude = f"""
        import os, pathlib
        assert len(open("run/large.bin", "rb").read()) == {LARGE}
        copies = pathlib.Path(os.environ["WORKSPACE"]).glob("*/files/**/large.bin")
        count = 1 + sum(not path.is_symlink() for path in copies)
        """

    assert_elements(check_without_damage(with_prelude(prelude, COUNTED), project), 1)


def test_what_an_overlay_denies_is_tried_under_landlock(project, monkeypatch):
    """Two top folders are two overlays, and a file cannot be renamed from one to the other."""
    only(monkeypatch, *CONFINING)
    if project.parts[1] == "var":
        pytest.skip("the project has to lie in another top folder than /var")
    with tempfile.TemporaryDirectory(dir="/var/tmp") as far:
        (download := Path(far, "download")).write_text("abc")
        prelude = f"""
        __import__("os").rename({str(download)!r}, "run/small.txt")
        count = len(open("run/small.txt").read())
        """
        pair = with_prelude(prelude, COUNTED)

        assert_elements(check_without_damage(pair, project), 3)

        only(monkeypatch, Method.OVERLAY)
        assert f"not allowed to change {download}" in check_without_damage(pair, project).problem
        assert download.read_text() == "abc"


def test_overlay_needs_no_privileges(tmp_path):
    as_user = ["unshare", "--user", "--map-user=1000", "--map-group=1000"]
    if not (shutil.which("unshare") and subprocess.run([*as_user, "true"], check=False).returncode == 0):
        pytest.skip("this system has no user namespaces")
    if not methods.works(Method.OVERLAY):
        pytest.skip("this system has no overlays")
    for name in "shared", "a, b: c":
        (tmp_path / name).mkdir()
    (file := tmp_path / "a, b: c" / "file").write_text("mine")
    script = f"""if True:
        import os, pathlib, runpy
        shared, file = pathlib.Path({str(tmp_path / "shared")!r}), pathlib.Path({str(file)!r})
        runpy.run_path({overlay.__file__!r})["enter"](shared / "layers", shared, [file.parent])
        file.write_text(file.read_text() + " no more")
        (shared / "seen").write_text(f"{{os.getuid()}} {{file.read_text()}}")
        """

    subprocess.run([*as_user, sys.executable, "-c", script], check=True)

    assert ((tmp_path / "shared" / "seen").read_text(), file.read_text()) == ("1000 mine no more", "mine")


def test_macos_gets_sandbox_exec_or_else_a_copy(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(methods, "works", lambda method: True)
    assert list(methods.available()) == [Method.SEATBELT]
    assert Method.SEATBELT.launcher()[:3] == ["sandbox-exec", "-D", f"WRITABLE={workspace()}"]

    monkeypatch.setattr(methods, "works", lambda method: False)
    assert list(methods.available()) == [Method.COPY]


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("rm: cannot remove 'my data/a': Permission denied", ["my data/a"]),
        ("mkdir: cannot create directory \u2018out\u2019: Permission denied", ["out"]),
        ("sh: 1: cannot create my data/a: Permission denied", ["my data/a"]),
        ("sh: 1: cannot create /out/a: Permission denied", ["/out/a"]),
        ("{{function_node __wrapped__WriteFile}} a.bin; Permission denied [Op:WriteFile]", ["a.bin"]),
        ("OSError: (name = 'a.h5', errno = 13, error message = 'Permission denied', flags = 13)", ["a.h5"]),
        ("can't write b'a' -> b'b': Permission denied", ["a", "b"]),
        ("rm: cannot remove 'a': No such file or directory", []),
    ],
)
def test_paths_are_found_in_the_words_of_other_programs(line, names, tmp_path):
    (tmp_path / "my data").mkdir()
    (stderr := tmp_path / "stderr").write_text(f"first\n{line}\n")

    found = refused_paths(Recording(stderr.open, [], "", "", False), stderr, tmp_path, [errno.EACCES])

    assert found == [tmp_path / name for name in names]


def test_old_side_from_git_follows_links_to_old_versions(method, tmp_path):
    for name in "app", "shared", "other":
        (tmp_path / name).mkdir()
    (tmp_path / "shared" / "settings.py").write_text("SIZE = 4\n")
    (tmp_path / "other" / "settings.py").write_text("SIZE = 2\n")
    (link := tmp_path / "app" / "common").symlink_to("../shared")
    (tmp_path / "app" / "settings.py").symlink_to(link / "settings.py")
    old, new = drained("tf.data.Dataset.range(__import__('settings').SIZE)")
    write_program(tmp_path / "app" / "main.py", old)
    for command in "init", "add .", "-c user.name=A -c user.email=a@example.com commit -m Start":
        subprocess.run(["git", *command.split()], cwd=tmp_path, check=True, capture_output=True)
    write_program(tmp_path / "app" / "main.py", new)
    request = Request("main.py", against="HEAD", cwd=tmp_path / "app")

    (tmp_path / "shared" / "settings.py").write_text("SIZE = 3\n")
    outcome = check(request)
    assert (outcome.verdict, outcome.elements) == (Verdict.DIFFERENT, 3), describe(outcome)

    link.unlink()
    link.symlink_to("../other")
    outcome = check(request)
    assert (outcome.verdict, outcome.elements) == (Verdict.DIFFERENT, 2), describe(outcome)
    assert (link.readlink(), (tmp_path / "shared" / "settings.py").read_text()) == (
        Path("../other"),
        "SIZE = 3\n",
    )
