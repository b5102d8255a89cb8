"""The JSON, SARIF, Markdown and patch reports, and GitHub's annotations."""

import io
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from notebooks import saved
from sarif_schema import valid_sarif
from small_programs import EACH_OUTCOME, MANUAL, NATIVE, RENAMED, read, write

from migrate_tfdata.report.formats import FORMATS
from migrate_tfdata.report.formats.markdown_text import prose

ALL_REPORTS = [f"--report=reports/r{suffix}" for suffix in FORMATS]
RELOAD = 'tf.train.import_meta_graph("model.meta", input_map={"x:0": 1})'
NOTEBOOK = saved("import tensorflow as tf", "!ls\n" + NATIVE.partition("\n\n")[2])


def test_json_has_each_outcome_with_its_stages_edits_and_diff(command):
    write(EACH_OUTCOME)
    done = command("--check", ".", *ALL_REPORTS)
    report = json.loads(read("reports/r.json"))
    assert {name: read(name) for name in EACH_OUTCOME} == EACH_OUTCOME
    assert (report["exit_status"], report["pending"]) == (done.status, True)
    assert report["summary"]["flows"] == {"native": 1, "looped": 1, "bridged": 1, "shimmed": 1, "manual": 1}
    assert report["summary"]["files"] == {"rewritten": 4, "unchanged": 1, "needs_person": 1, "failed": 0}
    native = next(file for file in report["files"] if file["path"] == "native.py")
    assert native["flows"][0]["stages"] == {
        "before": ["range", "shuffle", "repeat"],
        "after": ["range", "shuffle_then_repeat"],
    }
    assert {(3, "R304"), (5, "R301")} <= {(edit["line"], edit["code"]) for edit in native["edits"]}
    assert "\n-with tf.Session() as sess:\n" in native["diff"]


def test_a_run_in_place_reports_what_its_check_did(command):
    write({**EACH_OUTCOME, "n.ipynb": NOTEBOOK})
    checked, done = (
        json.loads(command(".", "--output-format=json", *more).out) for more in (["--check"], [])
    )
    assert done == checked | {"pending": False}
    notebook = next(file for file in done["files"] if file["path"] == "n.ipynb")
    assert [(flow["cell"], flow["line"]) for flow in notebook["flows"]] == [(2, 3)]
    assert (2, 2, "R304") in [(edit["cell"], edit["line"], edit["code"]) for edit in notebook["edits"]]
    assert "@@ cell 2, line 1 @@\n !ls\n-dataset" in notebook["diff"]


def test_a_file_that_could_not_be_written_has_no_edits(command):
    write({"a.py": RENAMED})
    Path("a.py").chmod(0o444)
    assert command(".", *ALL_REPORTS).status == 2
    (file,) = json.loads(read("reports/r.json"))["files"]
    assert (file["status"], file["edits"], file["diff"], read("reports/r.patch")) == ("failed", [], "", "")


def test_the_patch_gives_what_a_run_in_place_writes(command):
    files = {
        "crlf.py": NATIVE.replace("\n", "\r\n").encode(),
        "a folder/no end.py": RENAMED.rstrip().encode(),
        "bom é.py": RENAMED.encode("utf-8-sig"),
        "latin.py": f"# coding: latin-1\n# é\n{RENAMED}".encode("latin-1"),
        "my notebook.ipynb": NOTEBOOK.replace(b"\n", b"\r\n"),
        "one line.ipynb": json.dumps(json.loads(NOTEBOOK)).encode(),
    }
    write(files)
    subprocess.run(["git", "init", "--quiet"], check=True)
    command("--check", ".", "--report", "r.patch")
    subprocess.run(["git", "apply", "--whitespace=nowarn", "r.patch"], check=True)
    patched = {name: Path(name).read_bytes() for name in files}
    write(files)
    assert command(".").status == 0
    assert patched == {name: Path(name).read_bytes() for name in files}
    assert not patched.items() & files.items()


def test_sarif_is_valid_and_has_edits_only_while_they_are_pending(command):
    write({"a b/é.py": MANUAL, "n.ipynb": NOTEBOOK, "two.py": "print 1"})
    run = valid_sarif(command("--check", ".", "--output-format", "sarif").out)
    rules = [rule["id"] for rule in run["tool"]["driver"]["rules"]]
    assert all(rules[result["ruleIndex"]] == result["ruleId"] for result in run["results"])
    results = {result["ruleId"]: result for result in run["results"]}
    assert [results[code]["level"] for code in ("E002", "M103", "R304", "N202")] == [
        "error",
        "error",
        "warning",
        "note",
    ]
    place = results["M103"]["locations"][0]["physicalLocation"]
    assert (place["artifactLocation"]["uri"], place["region"]["startLine"]) == ("a%20b/%C3%A9.py", 4)
    assert results["R304"]["message"]["text"].startswith("cell 2, line 2: ")
    assert run["invocations"][0]["executionSuccessful"] is False

    command(".", "--report", "r.sarif")
    assert "R304" not in [result["ruleId"] for result in valid_sarif(read("r.sarif"))["results"]]


def test_a_fingerprint_survives_new_lines_above(command):
    def fingerprints(program):
        write({"a.py": program})
        results = json.loads(command("--check", ".", "--output-format", "sarif").out)["runs"][0]["results"]
        return [result["partialFingerprints"] for result in results]

    assert fingerprints("# Old.\n" + MANUAL) == fingerprints("# New.\n# Old.\n" + MANUAL) != []


def test_markdown_fits_a_comment_and_counts_what_it_left_out(command):
    program = "import tensorflow as tf\n" + f"print(tf.log(1.0), '{'é' * 300}')\n" * 4
    write({**{f"m{number}.py": program for number in range(40)}, "z.py": MANUAL})
    command("--check", ".", "--report", "r.md")
    comment = read("r.md")
    left_out = re.search(r"Left out to fit a comment:\*\* (\d+) of 41 diffs\.", comment)
    assert len(comment.encode()) < 65_536
    assert comment.count("<details>") == comment.count("</details>") == 41 - int(left_out[1])
    assert comment.index("`z.py:4` **M103**") < comment.index("<details>")


def test_source_text_stays_text_in_markdown(command):
    text = '"""\n```\n</details><img src=x> [a](b) @team\n"""\n'
    write({"<b>`a`_*b*.py": f"import tensorflow as tf\n{text}print(tf.log(1.0))\n", "[x](y).py": MANUAL})
    command("--check", ".", "--report", "r.md")
    page = MarkdownIt().render(read("r.md"))
    assert not {"a", "b", "em", "img"} & set(re.findall(r"<(\w+)", page))
    assert (page.count("</details>"), "Left out" in page) == (2, False)
    assert " ```\n &lt;/details&gt;&lt;img src=x&gt; [a](b) @team\n" in page
    assert "<code>[x](y).py:4</code>" in page


@pytest.mark.parametrize(
    "word", ["@team", "#12", "www.example.org", ":tada:", "*a*", "<i>", "a`b", "f(x)", "$x$"]
)
def test_a_word_that_could_be_markup_is_quoted(word):
    (inline,) = MarkdownIt().parseInline(prose(f"see `a b`, and {word} too"))
    assert {token.type for token in inline.children} == {"text", "code_inline"}
    assert [token.content for token in inline.children if token.type == "code_inline"] == [
        "a b",
        word.rstrip(":"),
    ]


def test_annotations_name_files_from_the_top_of_the_checkout(command, monkeypatch):
    write({"src/a,100%.py": MANUAL, "src/b.py": RENAMED})
    monkeypatch.setenv("GITHUB_WORKSPACE", str(Path.cwd()))
    monkeypatch.chdir("src")
    done = command("--check", ".", "--output-format", "github")
    lines = done.out.splitlines()
    assert done.status == 1
    assert lines[0].startswith(
        "::error title=M103 removed-name,file=src/a%2C100%25.py,line=4,col=10::"
        "a,100%25.py:4:10: M103 `tf.contrib"
    )
    assert lines[-1] == (
        "::warning title=Not migrated yet,file=src/b.py,line=3,col=7::"
        "b.py:3:7: migrate-tfdata would rewrite this file (R303)"
    )


@pytest.mark.parametrize(
    "files", [{}, {os.fsdecode(b"\xff\n.py"): MANUAL}, {"a.py": b"\xff", "b.ipynb": "{"}]
)
def test_every_format_takes_an_empty_run_odd_names_and_unreadable_files(command, files):
    write(files)
    done = command(".", *ALL_REPORTS)
    assert done.err.count("wrote reports/r.") == len(FORMATS)
    assert len(json.loads(read("reports/r.json"))["files"]) == len(files)
    assert bool(valid_sarif(read("reports/r.sarif"))["results"]) is bool(files)


def test_standard_input_gets_a_report(command, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(RENAMED.encode())))
    assert "tf.math.log" in command("-", "--report", "r.md").out
    assert "+print(tf.math.log(1.0))" in read("r.md")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--report", "r.pdf"], "must end in one of .html"),
        (["--report", "a.py/r.md"], "not a folder"),
        (["--report", "."], "is a directory"),
        (["--diff", "--output-format", "json"], "use --report FILE.json"),
    ],
)
def test_a_report_that_cannot_be_made_is_refused_before_the_run(command, flags, words):
    write({"a.py": RENAMED})
    done = command(".", *flags)
    assert (done.status, words in done.err, read("a.py")) == (2, True, RENAMED)


def test_a_report_that_cannot_be_written_does_not_stop_the_others(command):
    write({"a.py": RENAMED})
    done = command(".", "--report", "r.md", "--report", "r.md/inside.json", "--report", "r.patch")
    assert (done.status, "Error: cannot write the report r.md/inside.json" in done.err) == (2, True)
    assert "+print(tf.math.log(1.0))" in read("r.patch")


def test_a_closed_pipe_does_not_cost_the_reports(tmp_path):
    (tmp_path / "a.py").write_text(MANUAL)
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as pipe:
        command = [sys.executable, "-m", "migrate_tfdata", ".", *ALL_REPORTS]
        subprocess.run(command, cwd=tmp_path, stdout=pipe, stderr=pipe)
    assert {path.suffix for path in (tmp_path / "reports").iterdir()} == set(FORMATS)


def test_sarif_names_files_from_the_top_of_the_checkout(command, monkeypatch):
    def places(folder):
        monkeypatch.chdir(folder)
        results = valid_sarif(command("--check", ".", "--output-format", "sarif").out)["results"]
        return [(result["locations"], result["partialFingerprints"]) for result in results]

    write({"src/a.py": RENAMED})
    subprocess.run(["git", "init", "--quiet"], check=True)
    from_top = places(".")
    assert from_top[0][0][0]["physicalLocation"]["artifactLocation"]["uri"] == "src/a.py"
    assert places("src") == from_top


def test_a_flow_whose_files_were_not_written_is_manual(command):
    write({"a.py": NATIVE, "b.py": "import a\n" + RENAMED, "c.py": NATIVE})
    Path("b.py").chmod(0o444)
    done = command(".", "--report", "r.json")
    assert "2 flows: 1 native, 0 looped, 0 bridged, 0 shimmed, 1 manual" in done.err
    unwritten = json.loads(read("r.json"))["files"][0]
    assert [(flow["outcome"], flow["stages"]["after"]) for flow in unwritten["flows"]] == [("manual", [])]
    assert [finding["code"] for finding in unwritten["findings"]] == ["E003"]


def test_json_has_the_place_of_a_cause_in_another_file(command):
    write({"a.py": NATIVE, "n.ipynb": saved("import a\nimport tensorflow as tf", "x = 1\n" + RELOAD)})
    files = json.loads(command("--check", ".", "--output-format=json").out)["files"]
    (note,) = (found for found in files[0]["findings"] if found["code"] == "N204")
    assert "(n.ipynb:cell 2:2)" in note["message"]
    assert note["cause"] == {"path": "n.ipynb", "cell": 2, "line": 2, "column": 1}
