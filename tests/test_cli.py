"""The command round a stand-in codemod, which renames `old` to `new` and asks for a person at `manual`."""

import io
import os
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace

import pytest
from notebooks import saved

from migrate_tfdata.cli import main
from migrate_tfdata.files.source import SourceError, parse
from migrate_tfdata.findings import Code, Finding
from migrate_tfdata.report import console
from migrate_tfdata.result import Change, Flow, Outcome, Result


def rename_old(project, options, advance):
    result = Result()
    for path in project.files:
        advance()
        if path not in project.targets:
            continue
        try:
            source = project.read(path)
            parse(source.text)
        except SourceError as error:
            result.findings.append(error.finding(path))
            continue
        result.changes.append([Change(source, source.text.replace("old", options.assume or "new"))])
        result.flows += [Flow(path, 1, 1, Outcome.NATIVE)] * source.text.count("old")
        if "manual" in source.text:
            result.findings.append(Finding(path, 1, 2, Code.FLOW_KEPT, "kept"))
            result.flows.append(Flow(path, 1, 2, Outcome.MANUAL))
        if "note" in source.text:
            result.findings.append(Finding(path, 1, 1, Code.USES_DATA_HELPERS, "note"))
    return result


@pytest.fixture
def run(tmp_path, monkeypatch, capsysbinary):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=b"", codemod=rename_old):
        monkeypatch.setitem(sys.modules, "migrate_tfdata.migrate", SimpleNamespace(migrate=codemod))
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as stop:
            main(arguments)
        out, err = capsysbinary.readouterr()
        return stop.value.code, out, err.decode()

    return run


def make(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content)


def tree(top="."):
    return {str(path.relative_to(top)): path.read_bytes() for path in Path(top).rglob("*") if path.is_file()}


def test_a_run_reports_counts_that_add_up_and_can_be_undone(run):
    files = {"s/a.py": b"old", "s/b.py": b"same", "s/c.py": b"old, manual", "s/d.py": b"print old"}
    make(files)
    status, out, err = run("s")
    assert status == 2
    assert out.startswith(b"s/c.py:1:2: M101 kept\ns/d.py:1:1: E002 this is Python 2 code")
    assert err == (
        "4 files: 1 rewritten, 1 unchanged, 1 needs a person (1 partly rewritten), 1 failed\n"
        "3 flows: 2 native, 0 looped, 0 bridged, 0 shimmed, 1 manual\n"
    )
    assert [Path(name).read_bytes() for name in files] == [b"new", b"same", b"new, manual", b"print old"]
    assert run("undo") == (0, b"", "2 files: 2 restored, 0 not restored\n")
    assert tree() == files
    assert run("undo") == (0, b"", "nothing to undo in .\n")


@pytest.mark.parametrize(("content", "status"), [(b"same", 0), (b"note", 0), (b"manual", 1), (b"(", 2)])
def test_without_changes_nothing_is_written(run, content, status):
    make({"a.py": content})
    os.utime("a.py", (1, 1))
    assert run("a.py")[0] == status
    assert (tree(), Path("a.py").stat().st_mtime) == ({"a.py": content}, 1)


def test_undo_names_an_edited_file(run):
    make({"a.py": b"old"})
    run("a.py")
    make({"a.py": b"mine"})
    status, out, err = run("undo", "a.py")
    assert (status, err) == (1, "1 file: 0 restored, 1 not restored\n")
    assert out.startswith(b"a.py:1:1: M106 not restored: it was edited")


def test_a_named_link_stays_a_link(run):
    make({"real/a.py": b"old"})
    Path("link.py").symlink_to("real/a.py")
    assert run("link.py", "--assume", "tf1")[0] == 0
    assert (Path("link.py").is_symlink(), Path("real/a.py").read_bytes()) == (True, b"tf1")


def test_check_writes_nothing(run):
    make({"a.py": b"old", "b.py": b"same"})
    status, _, err = run("--check", ".")
    assert status == 1
    assert err.startswith("would rewrite a.py\n2 files: 1 to rewrite, 1 unchanged")
    assert tree() == {"a.py": b"old", "b.py": b"same"}
    assert run("--check", "b.py")[0] == 0


def test_check_counts_each_file_as_it_lists_it(run):
    make({"a.py": b"old", "b.py": b"old, manual", "c.py": b"manual  \n# old", "d.py": b"manual"})
    assert run("--check", ".")[2].splitlines()[:4] == [
        "would rewrite a.py",
        "would partly rewrite b.py",
        "would add a TODO to c.py",
        "4 files: 1 to rewrite, 0 unchanged, 3 need a person (1 partly to rewrite, 1 to mark with a TODO), "
        "0 failed",
    ]


@pytest.mark.parametrize("tool", [["git", "apply"], ["patch", "-p1", "--binary"]])
def test_the_diff_applies(run, tool):
    if not shutil.which(tool[0]):
        pytest.skip(f"{tool[0]} is not installed")
    files = {
        "crlf.py": b"a\r\nold\r\nmanual\r\n",
        "cr.py": b"a\rold\r",
        "sub/no end.py": b"a\n\x0c\nold",
        "bom é.py": b"\xef\xbb\xbfold\n",
        'odd"\n.py': b"# coding: latin-1\nold  # \xe9\n",
    }
    make(files)
    status, patch, err = run("--diff", ".")
    assert (status, tree()) == (1, files)
    assert err.startswith("crlf.py:1:2: M101 kept\n")
    subprocess.run(tool, input=patch, check=True)
    assert tree() == {name: content.replace(b"old", b"new") for name, content in files.items()}


def test_a_diff_of_files_elsewhere_has_no_parent_steps(run, monkeypatch):
    make({"p/a.py": b"old\n", "here/x": b""})
    monkeypatch.chdir("here")
    _, out, err = run("--diff", "../p")
    assert out == b"--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-old\n+new\n"
    assert err.startswith("the patch applies in ../p\n")


@pytest.mark.parametrize(
    ("stdin", "status", "out", "finding"),
    [
        (b"old\r\n", 0, b"new\r\n", ""),
        (b"", 0, b"", ""),
        (b"manual", 1, b"manual", "<stdin>:1:2: M101"),
        (b"old\xff(", 2, b"old\xff(", "<stdin>:1:1: E001"),
    ],
)
def test_standard_input_goes_to_standard_output(run, stdin, status, out, finding):
    result = run("-", stdin=stdin)
    assert result[:2] == (status, out)
    assert result[2].startswith(finding)
    assert tree() == {}


def test_out_copies_the_data_and_leaves_the_source_alone(run):
    make({"p/a.py": b"old", "p/data/x.bin": b"\0", "p/.gitignore": b"data", "p/.git/HEAD": b"", "far": b"f"})
    Path("p/a.py").chmod(0o555)
    Path("p/alias.py").symlink_to(Path("p/a.py").resolve())
    Path("p/far").symlink_to("../far")
    before = tree("p")
    assert run("p", "--out", "deep/copy")[0] == 0
    expected = {"a.py": b"new", "alias.py": b"new", "data/x.bin": b"\0", ".gitignore": b"data", "far": b"f"}
    assert tree("deep/copy") == expected
    assert Path("deep/copy/alias.py").readlink() == Path("a.py")
    assert Path("deep/copy/a.py").stat().st_mode & 0o777 == 0o555
    assert tree("p") == before


def test_out_neither_copies_itself_nor_overwrites(run):
    make({"a.py": b"old"})
    assert run(".", "--out", "copy")[0] == 0
    assert run(".", "--out", "copy") == (
        2,
        b"",
        "Error: copy already exists; --out needs a new or empty folder\n",
    )
    assert tree() == {"a.py": b"old", "copy/a.py": b"new"}


def test_a_failed_copy_is_removed(run, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left")

    make({"p/a.py": b"old", "p/data": b""})
    monkeypatch.setattr(shutil, "copy2", full)
    status, _, err = run("p", "--out", "copy")
    assert (status, Path("copy").exists()) == (2, False)
    assert "No space left" in err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "Missing argument"),
        ([""], "is empty"),
        (["gone.py"], "gone.py: No such file"),
        (["-", "."], "other paths"),
        ([".", "--diff", "--out", "x"], "write nothing"),
        ([".", "--assume", "tf3"], "tf3"),
        (["undo", "gone"], "does not exist"),
    ],
)
def test_usage_errors(run, arguments, words):
    status, out, err = run(*arguments)
    assert (status, out) == (2, b"")
    assert words in err


def test_control_characters_are_escaped(run):
    make({"a\x1b[2J\n.py": b"manual"})
    assert run(".")[1] == b"a\\x1b[2J\\n.py:1:2: M101 kept\n"


@pytest.mark.parametrize(("name", "text"), [("b.py", "("), ("context.py", "new")])
def test_a_bad_change_holds_back_its_group(run, name, text):
    def codemod(project, options, advance):
        changes = {"a.py": "new", name: text}
        return Result([[Change(project.read(Path(key).resolve()), new) for key, new in changes.items()]])

    files = {"a.py": b"old", "b.py": b"old", "context.py": b"old"}
    make(files)
    status, out, _ = run("a.py", "b.py", codemod=codemod)
    assert (status, out.count(b"E005"), tree()) == (2, 2, files)


@pytest.mark.parametrize(
    ("error", "status", "out", "words"),
    [(KeyboardInterrupt(), 130, b"", "Interrupted"), (KeyError("x"), 2, b"old", "E005")],
)
def test_a_stopped_run_ends_with_a_message(run, error, status, out, words):
    def codemod(*_):
        raise error

    result = run("-", stdin=b"old", codemod=codemod)
    assert result[:2] == (status, out)
    assert words in result[2]


def test_a_closed_pipe_ends_with_a_message(run, monkeypatch):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as pipe, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", pipe)
        assert run("-", stdin=b"old") == (2, b"", "Error: cannot write to standard output: Broken pipe\n")


@pytest.mark.parametrize(
    ("terminal", "delay", "shown"), [(True, 0, True), (True, 60, False), (False, 0, False)]
)
def test_progress_shows_only_for_long_runs_on_a_terminal(run, monkeypatch, terminal, delay, shown):
    make({"a.py": b"", "b.py": b""})
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    monkeypatch.setattr(console, "PROGRESS_DELAY_SECONDS", delay)
    assert ("2/2" in run(".")[2]) is shown


def test_the_module_runs_and_starts_without_heavy_imports():
    command = [sys.executable, "-X", "importtime", "-m", "migrate_tfdata", "--version"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout == f"migrate-tfdata {version('migrate-tfdata')}\n"
    imported = {line.split()[-1] for line in done.stderr.splitlines()}
    assert not imported & {"libcst", "migrate_tfdata.files.notebook", "packaging", "pathspec", "tensorflow"}


def test_a_notebook_is_checked_copied_rewritten_and_restored(run):
    before, after = saved("!ls old", "%time old"), saved("!ls old", "%time new")
    files = {"p/n.ipynb": before, "p/.ipynb_checkpoints/n-checkpoint.ipynb": before}
    make(files)
    status, _, err = run("--check", "p")
    assert (status, tree()) == (1, files)
    assert err.startswith("would rewrite p/n.ipynb\n1 file:")
    assert run("-", stdin=before)[:2] == (0, after)
    assert (run("p", "--out", "copy")[0], tree("copy")) == (0, {"n.ipynb": after})
    shutil.rmtree("copy")
    assert (run("p/n.ipynb")[0], Path("p/n.ipynb").read_bytes()) == (0, after)
    assert (run("undo", "p")[0], tree()) == (0, files)


def test_the_diff_of_a_notebook_shows_source_and_can_be_left_out_of_a_patch(run):
    make({"a.py": b"old\n", "n.ipynb": saved("same", "!ls\nold"), "z.py": b"old\n"})
    patch = run("--diff", ".")[1]
    assert b"--- a/n.ipynb:cell 2\t\n+++ b/n.ipynb:cell 2\t\n@@ -1,2 +1,2 @@\n !ls\n-old\n+new\n---" in patch
    subprocess.run(["git", "apply", "--exclude=*.ipynb:cell *"], input=patch, check=True)
    assert tree() == {"a.py": b"new\n", "n.ipynb": saved("same", "!ls\nold"), "z.py": b"new\n"}


def test_findings_and_their_messages_name_cells(run):
    def codemod(project, options, advance):
        script, path = project.files
        line = project.read(path).text.split("\n").index("x = 2") + 1
        own = f"see line {line}, `line 1`, `__show__(f(y))` and `__magic__(0, y)`"
        return Result(
            findings=[
                Finding(path, line, 5, Code.FLOW_KEPT, own),
                Finding(path, 1, 1, Code.USES_DATA_HELPERS, "whole"),
                Finding(script, 9, 1, Code.FILE_KEPT, f"line 9 and n.ipynb:{line}"),
            ]
        )

    make({"a.py": b"", "n.ipynb": saved("!ls $y", "", "%%time\nx = 2")})
    assert run(".", codemod=codemod)[1].decode().splitlines() == [
        "a.py:9:1: M106 line 9 and n.ipynb:cell 3:2",
        "n.ipynb:1:1: N202 whole",
        "n.ipynb:cell 3:2:5: M101 see cell 3, line 2, `line 1`, `f(y)` and `!ls $y`",
    ]


def test_notebooks_that_cannot_be_migrated_are_named_and_left_alone(run):
    files = {
        "cut.ipynb": saved("old")[:-9],
        "r.ipynb": saved("old", metadata={"kernelspec": {"language": "R"}}),
        "two.ipynb": saved("old", "\nprint old"),
    }
    make(files)
    status, out, err = run(".")
    assert (status, tree()) == (2, files)
    assert b"E001 the notebook is not valid JSON" in out
    assert b"two.ipynb:cell 2:2:1: E002 this is Python 2" in out
    assert err.startswith("warning: r.ipynb: skipped, since its language is R\n")


def test_a_notebook_that_lost_a_marker_is_not_written(run):
    def codemod(project, options, advance):
        return Result([[Change(project.read(project.files[0]), "a = 1\n")]])

    make({"n.ipynb": saved("a", "b")})
    status, out, _ = run(".", codemod=codemod)
    assert (status, tree()) == (2, {"n.ipynb": saved("a", "b")})
    assert out.startswith(b"n.ipynb:1:1: E005 not rewritten: a bug in migrate-tfdata lost or moved the")


def test_pins_get_a_note_with_what_the_new_code_needs(run):
    pins = {
        ".gitignore": b"build",
        "build/requirements.txt": b"tensorflow<2",
        "pyproject.toml": b'tensorflow = "^1.15"',
        "requirements/gpu.txt": b"six\ntensorflow-gpu==1.15",
        "src/n.ipynb": saved("%tensorflow_version 1.x", "%%bash\npip install tensorflow==1.4"),
    }
    make({**pins, "src/a.py": b"import os, tf_keras\nold\n"})

    def codemod(project, options, advance):
        source = project.read(Path("src/a.py").resolve())
        return Result([[Change(source, source.text.replace("old", "import compat_shims.v1"))]])

    status, out, _ = run("src", codemod=codemod)
    words = '"tensorflow>=2.16" "tf-keras>=2.16" migrate-tfdata'
    advice = " asks for TensorFlow 1; for the migrated code, replace it with "
    assert [line.split(advice) for line in out.decode().splitlines()] == [
        [
            'pyproject.toml:1:1: N206 `tensorflow = "^1.15"`',
            '`tensorflow = ">=2.16"`, and add `tf-keras = ">=2.16"` and `migrate-tfdata = "*"`',
        ],
        [
            "requirements/gpu.txt:2:1: N206 `tensorflow-gpu==1.15`",
            "`tensorflow>=2.16`, and add `tf-keras>=2.16` and `migrate-tfdata`",
        ],
        ["src/n.ipynb:cell 1:1:1: N206 `%tensorflow_version 1.x`", f"`%pip install {words}`"],
        ["src/n.ipynb:cell 2:2:13: N206 `tensorflow==1.4`", f"`{words}`"],
    ]
    assert (status, {name: Path(name).read_bytes() for name in pins}) == (0, pins)
    assert run("src", codemod=codemod)[:2] == (0, out)


def test_plain_tf2_code_needs_only_tensorflow(run):
    make({"a.py": b"old", "requirements-dev.txt": b"tensorflow<2"})
    assert run("a.py")[1].endswith(b"replace it with `tensorflow>=2.16`\n")
