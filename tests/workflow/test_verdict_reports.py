"""`verify --report`."""

import json
import subprocess

from notebooks import saved
from sarif_schema import valid_sarif
from small_programs import NATIVE, read, write

REPORTS = [f"--report=r{suffix}" for suffix in (".html", ".md", ".json", ".sarif", ".patch")]
WORDS = """\
import tensorflow as tf

for word in tf.data.Dataset.from_tensor_slices(["a", "<b>old</b>"]):
    print(word.numpy())
"""


def test_a_verdict_stands_above_the_migration_that_it_checked(command):
    write({"a.py": NATIVE})
    command(".", "--report", "migration.json")
    assert command("verify", "a.py", *REPORTS).status == 0
    report = json.loads(read("r.json"))
    assert [check["verdict"] for check in report["checks"]] == ["equivalent"]
    assert report["files"] == json.loads(read("migration.json"))["files"]
    assert read("r.md").startswith("## migrate-tfdata: The data is the same\n")
    run = valid_sarif(read("r.sarif"))
    verdict = run["results"][-1]
    assert (verdict["kind"], run["tool"]["driver"]["rules"][verdict["ruleIndex"]]["id"]) == ("pass", "verify")
    assert verdict["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "a.py"


def test_a_difference_comes_with_both_values_and_a_plain_diff(command):
    write({"old.py": WORDS, "new.py": WORDS.replace("old", "new")})
    assert command("verify", "old.py", "new.py", *REPORTS).status == 1
    report = json.loads(read("r.json"))
    (difference,) = report["checks"][0]["differences"]
    assert (report["exit_status"], "<b>new</b>" in difference["new"]["value"]) == (1, True)
    assert [(file["path"], file["edits"]) for file in report["files"]] == [("new.py", [])]
    verdict = read("r.html").partition('<section id="checks"')[2].partition("</section>")[0]
    assert all(f"&lt;b&gt;{side}&lt;/b&gt;" in verdict for side in ("old", "new"))
    assert "<b>new</b>" in read("r.md").partition("### Changes")[0]
    (result,) = valid_sarif(read("r.sarif"))["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "new.py"


def test_a_check_that_could_not_run_says_why_in_each_report(command):
    assert command("verify", "gone.py", *REPORTS).status == 2
    assert all(
        "gone.py is not a file" in read(f"r{suffix}") for suffix in (".html", ".md", ".json", ".sarif")
    )
    assert valid_sarif(read("r.sarif"))["invocations"][0]["executionSuccessful"] is False


def test_a_revision_may_differ_in_ways_that_no_migration_does(command):
    write({"a.py": "x = 1\n", "n.ipynb": saved("one", "two"), "data.txt": "old"})
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init"], ["add", "."], [*author, "commit", "--message", "Old"]):
        subprocess.run(["git", *arguments], check=True, capture_output=True)
    write({"n.ipynb": saved("one"), "data.txt": "new"})
    command("verify", "a.py", "--against", "HEAD", *REPORTS)
    diffs = {file["path"]: file["diff"] for file in json.loads(read("r.json"))["files"]}
    assert diffs == {"n.ipynb": "@@ cell 2, line 1 @@\n-two\n"}
