"""Which lines are paired, and which reason stands beside which block."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from handmade_reports import changed
from hypothesis import given, settings
from hypothesis import strategies as st
from unexplained import blocks_without_a_reason

from migrate_tfdata.findings import Code
from migrate_tfdata.report.hunks import Kind
from migrate_tfdata.report.model import Place, Remark
from migrate_tfdata.report.reasons import explained_blocks

SAMPLES = Path(__file__).parents[2] / "samples"
LINES = st.lists(
    st.sampled_from(["", "a = 1", "  a = 1", "a = f(b)", "b = f(a)", "g()", ")", "# c"]), max_size=25
)


def from_diff(diff):
    """Each line starts with a sign. `@ message` at its end is an edit at that old line."""
    old, new, edits = [], [], []
    for row in diff.split("\n"):
        line, _, message = row[1:].partition(" @ ")
        if not row.startswith("+"):
            old.append(line)
        if not row.startswith("-"):
            new.append(line)
        if message:
            edits.append((len(old), message))
    return changed("a.py", "\n".join(old) + "\n", "\n".join(new) + "\n", edits)


def reasons(file):
    return [
        [one.message for one in block.reasons] for block in explained_blocks(file) if block.needs_a_reason
    ]


@pytest.mark.parametrize(
    ("diff", "expected"),
    [
        (" import a @ import\n+import b\n \n+@eager()\n def f(): @ scope\n   pass", [["import"], ["scope"]]),
        (" a() @ first\n+x()\n b() @ second\n+y()\n c()", [["first"], ["second"]]),
        ("+x()\n a() @ first\n+y()\n b() @ second", [["first"], ["second"]]),
        ("-a(old) @ name\n+a(new)\n b() @ below\n \n+y()\n c()", [["name"], ["below"]]),
        (" a()\n-# Start it. @ comment\n b()\n-sess.close() @ close", [["comment"], ["close"]]),
        (" f(1, @ call\n-  old,\n   2,\n-  older,\n   3)", [["call"], ["call"]]),
        ("-try: @ loop\n+for x in y:\n   a()\n   b()\n-except E:\n-  pass", [["loop"], ["loop"]]),
        (" a()\n-m = g(x) @ moved\n b()\n c()\n+m = g(x)\n d()", [["moved"], ["moved"]]),
        (" import a\n+import b\n \n-f(old) @ name\n+f(new)", [[], ["name"]]),
        (" import a\n+from b import c, new\n \n-f(old) @ name\n+f(new)", [["name"], ["name"]]),
        ("-import a as old\n b()\n-f(old) @ name\n+f(new)", [["name"], ["name"]]),
        (" a()\n-b() @ handler\n-g(x)\n c()\n d()\n+g(x)", [["handler"], ["handler"]]),
        ("-while a: @ loop\n+for x in y:\n   b()\n   c()\n+  if not a: break\n d()", [["loop"], ["loop"]]),
    ],
    ids=[
        "insertions",
        "after",
        "before",
        "adjacent",
        "deletions",
        "long",
        "clause",
        "moved",
        "none of its own",
        "new import",
        "unused import",
        "moved along",
        "end of a loop",
    ],
)
def test_each_block_gets_its_own_reasons(diff, expected):
    assert reasons(from_diff(diff)) == expected


def test_a_todo_is_explained_by_its_finding():
    file = from_diff(" a()\n+# TODO(migrate-tfdata): gone\n f(1,\n   gone)\n other()")
    file.findings = [Remark(Place("a.py", 0, line, 1), Code.REMOVED_NAME, "gone") for line in (3, 4)]
    assert [reason.place.line for reason in explained_blocks(file)[0].reasons] == [3]


def test_a_conversion_explains_what_no_other_edit_does():
    file = from_diff(" a() @ converted\n-print 1\n+print(1)\n b()\n-f(old) @ name\n+f(new)")
    file.edits[0] = replace(file.edits[0], code=Code.PYTHON_3)
    assert reasons(file) == [["converted"], ["name"]]


@given(LINES, LINES)
@settings(deadline=None, database=None)
def test_the_blocks_turn_the_old_lines_into_the_new(old, new):
    (comparison,) = changed(
        "a.py", *("".join(f"{line}\n" for line in side) for side in (old, new))
    ).comparisons
    lines = list(old)
    for block in reversed([block for hunk in comparison.hunks for block in hunk]):
        if block.kind is Kind.SAME:
            assert [old[index] for index in block.old] == [new[index] for index in block.new]
        else:
            lines[block.old.start : block.old.stop] = new[block.new.start : block.new.stop]
    assert lines == new


def test_a_long_run_of_changed_lines_is_paired():
    old = "".join(f"x{number} = old({number})\n" for number in range(900))
    (block,) = changed("a.py", old, old.replace("old", "new")).comparisons[0].differing_blocks
    assert block.pairs == [(index, index) for index in range(900)]


def test_the_changes_to_the_samples_have_reasons(tmp_path):
    # In the checkout, the benchmarks import some of the samples, which would hold them back.
    shutil.copytree(SAMPLES, tmp_path / "samples")
    assert blocks_without_a_reason(tmp_path / "samples") == []
