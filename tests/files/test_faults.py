"""The real command under faults. Each run is a forked child, whose audit hook strikes at a chosen step."""

import errno
import itertools
import multiprocessing
import os
import resource
import shutil
import signal
import sys
import tempfile
import time
from pathlib import Path

import pytest

from migrate_tfdata import cli
from migrate_tfdata.files.atomic import Replacement
from migrate_tfdata.files.write import write_in_place
from migrate_tfdata.result import Change, Result

SAMPLES = Path(__file__).parents[2] / "samples"
STORE = ".migrate-tfdata"
TOGETHER = ("loader.py", "main.py")
SOURCES = {name: SAMPLES / "weather_loader" / name for name in TOGETHER}
SOURCES["alone.py"] = SAMPLES / "quickstart" / "main.py"
OLD = {name: path.read_bytes() for name, path in SOURCES.items()}
FORK = multiprocessing.get_context("fork")
TIMEOUT_SECONDS = 30

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


class Command:
    """`fault(step, path)` is called in the child before each step that changes the disk."""

    def __init__(self, folder, *arguments, fault=None):
        descriptor, name = tempfile.mkstemp(dir=folder.parent)
        self._log = Path(name)
        self._child = FORK.Process(target=self._main, args=(folder, arguments, fault))
        self._child.start()
        os.close(descriptor)

    @property
    def output(self):
        return self._log.read_text()

    @property
    def status(self):
        self._child.join(TIMEOUT_SECONDS)
        self.kill()
        return self._child.exitcode

    def kill(self):
        self._child.kill()
        self._child.join()

    def is_waiting(self):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while "waiting" not in self.output and self._child.is_alive() and time.monotonic() < deadline:
            time.sleep(0.01)
        return "waiting for another run" in self.output

    def _main(self, folder, arguments, fault):
        def audit(event, details):
            nonlocal fault
            step = event.removeprefix("os.")
            if event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR):
                step = "create" if details[2] & os.O_CREAT else "overwrite"
            if fault and step in ("create", "overwrite", "rename", "link", "remove", "mkdir", "rmdir"):
                # The fault's own writes are not steps.
                strike, fault = fault, None
                try:
                    strike(step, Path(str(details[step in ("rename", "link")])))
                finally:
                    fault = strike

        def fsync(descriptor):
            sys.audit("open", "", "", os.O_WRONLY | os.O_CREAT)

        os.chdir(folder)
        sys.dont_write_bytecode = True
        sys.stdout = sys.stderr = self._log.open("a", buffering=1)
        # A file's content is one more step, which can fail or be the last.
        os.fsync = fsync
        sys.addaudithook(audit)
        cli.main(arguments)


@pytest.fixture
def make_project(tmp_path):
    def make(*, hard_links=False):
        folder = Path(tempfile.mkdtemp(dir=tmp_path))
        for name, content in OLD.items():
            (folder / name).write_bytes(content)
            if hard_links:
                Path(f"{folder}-{name}").hardlink_to(folder / name)
        return folder

    return make


@pytest.fixture
def project(make_project):
    return make_project()


@pytest.fixture(scope="module")
def new(tmp_path_factory):
    """What a run without faults writes. It runs here, so that the children have nothing left to import."""
    folder = tmp_path_factory.mktemp("reference")
    for name, content in OLD.items():
        (folder / name).write_bytes(content)
    succeed(folder)
    assert all(contents(folder)[name] != OLD[name] for name in OLD)
    return contents(folder)


def contents(folder):
    return {name: (folder / name).read_bytes() for name in OLD}


@pytest.fixture
def replayed(new, monkeypatch):
    """For sweeps of hundreds of runs: repeat the codemod's answer, and refuse a half-rewritten program."""

    def migrate(project, *_):
        result = Result()
        for names in (["alone.py"], TOGETHER):
            sources = {name: project.read(project.root / name) for name in names}
            assert any(all(sources[name].raw == version[name] for name in names) for version in (OLD, new))
            result.changes.append([Change(sources[name], new[name].decode()) for name in names])
        return result

    monkeypatch.setattr("migrate_tfdata.migrate.migrate", migrate)
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)


def succeed(*arguments):
    """Without a fault, the command needs no process of its own."""
    with pytest.raises(SystemExit, match=r"^0$"):
        cli.main(list(map(str, arguments)))


def assert_undo_restores_all(folder):
    succeed("undo", folder)
    assert contents(folder) == OLD
    assert sorted(path.name for path in folder.iterdir()) == sorted(OLD)


def assert_a_run_finishes(folder, new):
    succeed(folder)
    assert contents(folder) == new
    assert {path.name for path in folder.iterdir()} == {*OLD, STORE}
    assert_undo_restores_all(folder)


def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)


def interrupt(step):
    raise KeyboardInterrupt


def fail(step):
    raise OSError(errno.EIO, "Input/output error")


def fill_disk(step):
    if step in ("create", "mkdir", "link"):
        raise OSError(errno.ENOSPC, "No space left on device")


def before(step, name, action):
    """Strikes once, just before that step on the file with that name."""
    pending = [action]

    def fault(this_step, path):
        if pending and (this_step, path.name) == (step, name):
            pending.pop()()

    return fault


def at_every_step(make_project, command, strike, hard_links):
    """Yields a project and the status for each step of the command. Only a full disk lasts."""
    for chosen in itertools.count():
        folder, struck, steps = make_project(hard_links=hard_links), FORK.RawValue("b"), itertools.count()
        if command == "undo":
            succeed(folder)

        def fault(step, path, chosen=chosen, struck=struck, steps=steps):
            if next(steps) == chosen or (struck.value and strike is fill_disk):
                struck.value = True
                strike(step)

        status = Command(folder, command, fault=fault).status
        if not struck.value:
            assert status == 0
            assert chosen > 10
            return
        yield folder, status


@pytest.mark.parametrize("hard_links", [False, True], ids=["renamed", "overwritten"])
@pytest.mark.parametrize("command", [".", "undo"])
@pytest.mark.parametrize("then", ["undo", "run"])
@pytest.mark.usefixtures("replayed")
def test_a_kill_at_any_step(make_project, new, command, then, hard_links):
    half_rewritten = 0
    for folder, status in at_every_step(make_project, command, die, hard_links):
        assert status == -signal.SIGKILL
        found = contents(folder)
        assert all(found[name] in (OLD[name], new[name]) for name in OLD)
        half_rewritten += len({found[name] == OLD[name] for name in TOGETHER}) == 2
        if then == "run":
            assert_a_run_finishes(folder, new)
        else:
            assert_undo_restores_all(folder)
    assert half_rewritten


@pytest.mark.parametrize(
    ("command", "strike", "hard_links"),
    [
        (".", fill_disk, False),
        (".", fill_disk, True),
        (".", fail, False),
        (".", interrupt, False),
        ("undo", fill_disk, False),
    ],
)
@pytest.mark.usefixtures("replayed")
def test_an_error_at_any_step_leaves_each_program_whole(make_project, new, command, strike, hard_links):
    for folder, status in at_every_step(make_project, command, strike, hard_links):
        found = contents(folder)
        assert {name: found[name] for name in TOGETHER} in [
            {name: version[name] for name in TOGETHER} for version in (OLD, new)
        ]
        assert found["alone.py"] in (OLD["alone.py"], new["alone.py"])
        is_done = found == (new if command == "." else OLD)
        assert status == (130 if strike is interrupt else 0 if is_done else 2)
        assert_undo_restores_all(folder)


@pytest.mark.parametrize("sync_fails", [False, True])
def test_a_large_program_is_synced_before_any_of_its_files_is_replaced(tmp_path, monkeypatch, sync_fails):
    group = [Replacement(tmp_path / f"{number}.py", b"old", b"new") for number in range(20)]
    for item in group:
        item.path.write_bytes(item.old)
    synced = set()

    def fsync(descriptor):
        if all(item.path.read_bytes() == item.old for item in group):
            synced.add(os.fstat(descriptor).st_ino)
        if sync_fails and len(synced) > 35:
            fail("sync")

    monkeypatch.setattr(os, "fsync", fsync)
    written, refused = write_in_place(tmp_path, [group])
    if sync_fails:
        assert (written, len(refused)) == ([], 20)
        assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"] * 20
    else:
        files = [*tmp_path.glob("*.py"), *tmp_path.glob(f"{STORE}/*/*.orig")]
        assert (written, len(files)) == ([group], 40)
        assert {path.stat().st_ino for path in files} <= synced


def limit_file_size(on_excess):
    """The kernel then stops an overwrite part of the way through."""

    def limit():
        signal.signal(signal.SIGXFSZ, on_excess)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (800, 800))

    return limit


@pytest.mark.parametrize("command", [".", "undo"])
@pytest.mark.parametrize("then", ["undo", "run"])
def test_a_torn_hard_linked_file_is_mended(make_project, new, command, then):
    folder = make_project(hard_links=True)
    if command == "undo":
        succeed(folder)
    tear = before("overwrite", "main.py", limit_file_size(signal.SIG_DFL))
    assert Command(folder, command, fault=tear).status == -signal.SIGXFSZ
    assert contents(folder)["main.py"] not in (OLD["main.py"], new["main.py"])
    if then == "run":
        assert_a_run_finishes(folder, new)
    else:
        assert_undo_restores_all(folder)
    assert Path(f"{folder}-main.py").samefile(folder / "main.py")


def test_an_overwrite_that_runs_out_of_space_is_taken_back(make_project):
    folder = make_project(hard_links=True)
    full = before("overwrite", "loader.py", limit_file_size(signal.SIG_IGN))
    run = Command(folder, *TOGETHER, fault=full)
    assert run.status == 2
    assert contents(folder) == OLD
    assert not (folder / STORE).exists()


def kill_between_two_files(folder):
    assert Command(folder, ".", fault=before("rename", "main.py", die)).status == -signal.SIGKILL
    assert contents(folder)["loader.py"] != OLD["loader.py"]


def test_a_kill_during_recovery_is_recovered_from(project, new):
    kill_between_two_files(project)
    assert Command(project, ".", fault=before("rename", "loader.py", die)).status == -signal.SIGKILL
    assert_a_run_finishes(project, new)


def test_a_run_on_an_outer_root_recovers_an_inner_one(project, new):
    kill_between_two_files(project)
    run = Command(project, "..")
    assert run.status == 0
    assert "was cut short; put back 1 file first" in run.output
    assert contents(project) == new


@pytest.mark.parametrize("options", [["--check"], ["--diff"], ["--out", "../copy"]])
def test_a_run_that_may_not_write_refuses_a_half_rewritten_program(project, options):
    kill_between_two_files(project)
    left = contents(project)
    run = Command(project, ".", *options)
    assert run.status == 2
    assert "was cut short" in run.output
    assert contents(project) == left


def test_recovery_never_overwrites_an_edit(project):
    kill_between_two_files(project)
    (project / "loader.py").write_text("mine = 1\n")
    run = Command(project, ".")
    assert run.status == 2
    assert "loader.py cannot be put back: it was edited" in run.output
    assert Command(project, "undo").status == 1
    assert contents(project)["loader.py"] == b"mine = 1\n"
    shutil.copy(next(project.glob(f"{STORE}/*/unfinished.json")).with_name("0.orig"), project / "loader.py")
    assert_undo_restores_all(project)


def test_an_edit_of_a_torn_file_is_not_taken_for_the_tear(make_project):
    folder = make_project(hard_links=True)
    assert Command(folder, ".", fault=before("overwrite", "main.py", limit_file_size(signal.SIG_DFL))).status
    edited = contents(folder)["main.py"].replace(b"import", b"IMPORT", 1)
    (folder / "main.py").write_bytes(edited)
    assert Command(folder, "undo").status == 1
    assert contents(folder)["main.py"] == edited


@pytest.mark.parametrize("midway", [False, True])
def test_a_read_only_file_holds_back_its_program(project, new, midway):
    def protect():
        (project / "main.py").chmod(0o444)

    if not midway:
        protect()
    run = Command(project, ".", fault=before("rename", "loader.py", protect))
    assert run.status == 2
    assert "it is read-only" in run.output
    assert contents(project) == {**OLD, "alone.py": new["alone.py"]}
    (project / "main.py").chmod(0o644)
    assert_a_run_finishes(project, new)


@pytest.mark.parametrize(
    "moment", [("mkdir", STORE), ("rename", "loader.py"), ("rename", "main.py")], ids="-".join
)
def test_an_edit_during_the_run_survives(project, new, moment):
    edited = OLD["main.py"] + b"# mine\n"
    run = Command(project, ".", fault=before(*moment, lambda: (project / "main.py").write_bytes(edited)))
    assert run.status == 2
    assert "it changed while the command was running" in run.output
    assert contents(project) == {**OLD, "main.py": edited, "alone.py": new["alone.py"]}
    succeed(project)
    assert contents(project) == {**new, "main.py": new["main.py"] + b"# mine\n"}
    assert Command(project, "undo").status == 0
    assert contents(project) == {**OLD, "main.py": edited}


def test_a_rollback_never_overwrites_an_edit(project):
    def edit_and_fail():
        (project / "loader.py").write_text("mine = 1\n")
        fail("rename")

    run = Command(project, ".", fault=before("rename", "main.py", edit_and_fail))
    assert run.status == 2
    assert "half rewritten" in run.output
    assert contents(project)["loader.py"] == b"mine = 1\n"
    assert OLD["loader.py"] in [path.read_bytes() for path in project.glob(f"{STORE}/*/*.orig")]


def paused_between_two_files(folder, command):
    paused, go_on = FORK.Semaphore(0), FORK.Semaphore(0)

    def pause():
        paused.release()
        go_on.acquire(timeout=TIMEOUT_SECONDS)

    first = Command(folder, command, fault=before("rename", "main.py", pause))
    assert paused.acquire(timeout=TIMEOUT_SECONDS)
    return first, go_on.release


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("undo", ["undo"]),
        (".", ["."]),
        (".", [".."]),
        (".", ["--check", "."]),
        (".", ["undo"]),
        (".", ["undo", ".."]),
        ("undo", ["."]),
    ],
    ids=str,
)
@pytest.mark.parametrize("folder_locks", [True, False], ids=["folder-lock", "user-lock"])
def test_two_commands_take_turns(project, new, first, second, folder_locks, monkeypatch):
    if not folder_locks:
        monkeypatch.setattr("migrate_tfdata.files.lock._lock_folder", lambda *_: False)
        monkeypatch.setattr(tempfile, "tempdir", str(project.parent))
    if first == "undo":
        succeed(project)
    running, go_on = paused_between_two_files(project, first)
    waiting = Command(project, *second)
    was_waiting = waiting.is_waiting()
    go_on()
    assert (was_waiting, running.status, waiting.status) == (True, 0, 0)
    assert contents(project) == (OLD if "undo" in second else new)
    assert_undo_restores_all(project)


def test_a_waiting_run_takes_over_from_one_that_is_killed(project, new):
    running, _ = paused_between_two_files(project, ".")
    waiting = Command(project, ".")
    was_waiting = waiting.is_waiting()
    running.kill()
    assert (was_waiting, waiting.status) == (True, 0)
    assert contents(project) == new


def test_runs_in_different_projects_do_not_wait(make_project):
    running, go_on = paused_between_two_files(make_project(), ".")
    other = Command(make_project(), ".")
    status = other.status
    go_on()
    assert (status, running.status) == (0, 0)
    assert "waiting" not in other.output


@pytest.mark.parametrize("link", [STORE, f"{STORE}/01700000000000000000-1"])
@pytest.mark.parametrize("target", ["outside", "missing"])
def test_nothing_is_written_through_a_linked_store(project, tmp_path, link, target):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside" / ".gitignore").write_text("theirs")
    (project / link).parent.mkdir(exist_ok=True)
    (project / link).symlink_to(tmp_path / target)
    run = Command(project, ".")
    assert run.status == 2
    assert "symbolic link" in run.output
    assert Command(project, "undo").status in (0, 2)
    assert contents(project) == OLD
    assert {path.name: path.read_text() for path in tmp_path.glob("outside/*")} == {".gitignore": "theirs"}
    assert not (tmp_path / "missing").exists()


@pytest.mark.parametrize("linked", ["src", "src/main.py"])
def test_nothing_is_written_through_a_link_made_during_the_run(project, make_project, linked):
    outside = make_project()
    make_project().rename(project / "src")
    for name in OLD:
        (project / name).unlink()

    def swap():
        (project / linked).rename(project / "moved")
        (project / linked).symlink_to(outside / Path(linked).relative_to("src"))

    changed_at = outside.stat().st_mtime_ns
    assert Command(project, ".", fault=before("mkdir", STORE, swap)).status == 2
    assert contents(outside) == OLD
    assert outside.stat().st_mtime_ns == changed_at


def test_a_record_cannot_name_a_file_of_git(project):
    assert Command(project, "alone.py").status == 0
    (project / ".git").mkdir()
    hook = (project / "alone.py").rename(project / ".git" / "hook")
    (record,) = project.glob(f"{STORE}/*/record.json")
    record.write_text(record.read_text().replace("alone.py", ".git/hook"))
    assert Command(project, "undo").status == 2
    assert hook.read_bytes() != OLD["alone.py"]
