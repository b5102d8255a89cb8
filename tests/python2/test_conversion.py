"""`--python2`, from the original bytes to the reports and back."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from migrating import migrate
from notebooks import saved

from migrate_tfdata.files.undo import undo

TODO = "# TODO(migrate-tfdata): in Python 2, "
PIPELINE = """\
import tensorflow as tf

def total((first, second)):
    return reduce(max, [first, second])

dataset = tf.data.Dataset.range(6).shuffle(4, seed=3).repeat(2)
number = dataset.make_one_shot_iterator().get_next()
with tf.Session() as sess:
    for step in xrange(2):
        print "number", sess.run(number), step / 2
"""
PLAIN = """\
import cPickle, itertools, string, sys
from itertools import izip

class Counter(object):
    def __init__(self): self.count = 0
    def __iter__(self): return self
    def __nonzero__(self): return self.count > 0
    def next(self):
        self.count += 1
        return self.count

counter = Counter()
print bool(counter), counter.next(), next(counter), list(itertools.islice(counter, 2))
table = {'a': 010, 'b': 2L}
for key in table.keys():
    if key <> 'a':
        del table[key]
print table.has_key('a'), sorted(table.itervalues()), `table['a']`
order = range(3)
order.reverse()
print order, map(str, order), zip(order, 'ab'), list(izip(order, 'a')), filter(None, order)
print ('%d') % 3, string.letters[:0], isinstance('a', basestring), len('C:\\users')
print
try:
    raise ValueError, 'no'
except ValueError, error:
    print >>sys.stdout, error, sorted([2, 1], cmp=lambda a, b: a - b)
"""
# What Python 2.7 prints.
PLAIN_OUTPUT = """\
False 1 2 [3, 4]
True [8] 8
[2, 1, 0] ['2', '1', '0'] [(2, 'a'), (1, 'b')] [(2, 'a')] [2, 1]
3  True 8

no [1, 2]
"""


def text(name="main.py"):
    return Path(name).read_bytes().decode()


def output():
    return subprocess.run([sys.executable, "main.py"], capture_output=True, text=True, check=True).stdout


def test_a_converted_program_prints_what_it_did(run):
    assert run(PLAIN, "--python2") == (0, [], [])
    assert output() == PLAIN_OUTPUT
    converted = text()
    assert (run({}, "--python2").status, text()) == (0, converted)


@pytest.mark.parametrize(
    "code",
    [
        "print('a', 1)",
        "for key, value in table.items(): print(key)",
        "rows = list(map(lambda x: x, enumerate(zip(a, b))))",
        "def f(long, list): return long, table.keys(), node.next",
        "json.dumps(hparams.values())",
        "from six.moves import range\nsteps = range(9)",
        "try:\n    import cPickle as pickle\nexcept ImportError:\n    import pickle",
        "text = unicode if six.PY2 else str",
        "name = u'a'",
    ],
)
def test_what_is_right_as_it_is_stays(run, code):
    run(f"print 1\n{code}\n", "--python2", "--ignore", "M108")
    assert text() == f"print(1)\n{code}\n"


def test_a_name_whose_replacement_is_taken_is_left_to_a_person(run):
    code = "import Queue\ndef ask(input):\n    queue = Queue.Queue()\n    return raw_input()\n"
    summary = run(code, "--python2")
    assert (summary.codes, text()) == (["M107", "M107"], code)
    assert not any("--python2" in finding["message"] for finding in summary.findings)


def test_everything_refers_to_the_original(run):
    run(PIPELINE, "--python2", "--check", "--report", "r.json", "--report", "r.patch")
    (file,) = json.loads(text("r.json"))["files"]
    assert [(flow["line"], flow["outcome"]) for flow in file["flows"]] == [(7, "native")]
    assert {(1, "R312"), (6, "R304"), (8, "R301")} <= {(edit["line"], edit["code"]) for edit in file["edits"]}
    assert (10, 43, "M108") in [(one["line"], one["column"], one["code"]) for one in file["findings"]]

    run({}, "--python2")
    migrated = text()
    assert not undo(Path.cwd()).refused
    assert text() == PIPELINE
    subprocess.run(["git", "apply", "r.patch"], check=True)
    assert text() == migrated


def test_a_line_in_a_message_is_the_originals(run):
    shimmed = PIPELINE.replace("tf.Session()", "tf.train.Supervisor().managed_session()").replace(
        "sess.run(number)", "sess.run(number + tf.Variable(0, dtype=tf.int64))"
    )
    (note,) = (one for one in run(shimmed, "--python2").findings if one["code"] == "N204")
    assert (note["line"], "(line 8)" in note["message"]) == (7, True)


@pytest.mark.parametrize("options", [[], ["--python2"]])
def test_a_risk_is_reported_until_its_comment_is_deleted(run, options):
    assert run(PIPELINE, "--python2").status == 1
    converted = text()
    again = run({}, *options)
    line = converted.split("\n")[again.findings[0]["line"] - 1]
    assert (again.status, again.codes, "step / 2" in line, text()) == (1, ["M108"], True, converted)
    reviewed = "".join(line for line in converted.splitlines(keepends=True) if TODO not in line)
    assert (run(reviewed, *options).status, text()) == (0, reviewed)


def test_the_files_that_ran_with_a_python2_file_are_checked_too(run):
    half = "def half(n): return n / 2\n"
    files = {"a.py": half, "both.py": "import six\n" + half, "apart.py": half}
    files |= {"pyproject.toml": "[tool.migrate-tfdata]\npython2 = true\n"}
    assert run(files | {"main.py": "import a, both\nprint 1\n"}, "--no-python2").codes == ["E002"]
    assert run({}).codes == ["M108"]
    assert [TODO in text(name) for name in ("a.py", "both.py", "apart.py")] == [True, False, False]


def test_a_python3_file_only_loses_its_stray_name(run):
    code = "steps = range(3)\nprint(f'{len(steps) / 2}', unicode(1))\n"
    assert (run(code, "--python2").status, text()) == (0, code.replace("unicode", "str"))


def test_a_package_gets_its_dots_and_a_script_does_not(run):
    package = {
        "data/__init__.py": "",
        "data/vocab.py": "SIZE = 3\n",
        "data/tool.py": "import vocab\nprint 1\n",
    }
    package["data/reader.py"] = "import vocab\nfrom vocab import SIZE\n"
    run(package | {"main.py": "from data import reader\nprint reader.SIZE\n"}, "--python2")
    assert (output(), text("data/tool.py")) == ("3\n", "import vocab\nprint(1)\n")


@pytest.mark.parametrize(
    ("top", "encoding"), [("", "utf-8-sig"), ("#!/usr/bin/python2\n# coding: latin-1\n", "latin-1")]
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_bytes_round_the_changes_survive(run, top, encoding, newline):
    def saved_as(code):
        return code.replace("\n", newline).encode(encoding)

    run({"main.py": saved_as(f"{top}if x:\n\tprint u'é', 7 / 2")}, "--python2")
    todo = f"\t{TODO}`7 / 2` rounded down; write `//` to keep that\n"
    expected = f"{top.replace('python2', 'python3')}if x:\n{todo}\tprint(u'é', 7 / 2)"
    assert Path("main.py").read_bytes() == saved_as(expected)


def test_tabs_that_mix_with_spaces_count_as_eight(run):
    assert "`--python2`" in run("if 1:\n        x = '''\n\t'''\n\tprint(len(x))\n").findings[0]["message"]
    assert (run({}, "--python2").status, output()) == (0, "2\n")


@pytest.mark.parametrize(("code", "line"), [("print 1\nx = (1\n+ :)\n", 3), ("print 1\nx = b'é'\n", 2)])
def test_a_file_that_cannot_be_converted_is_named_and_left_alone(run, code, line):
    summary = run({"main.py": code, "other.py": "print 1\n"}, "--python2")
    assert [(one["code"], one["line"]) for one in summary.findings] == [("E002", line)]
    assert (text(), text("other.py")) == (code, "print(1)\n")


def test_an_error_that_is_not_python2_keeps_its_message(run):
    (finding,) = run("<<<<<<< ours\nx = 1\n=======\n>>>>>>> theirs\n", "--python2").findings
    assert "merge conflict" in finding["message"]


def test_a_division_in_a_range_is_reported_once(run):
    assert run("for step in xrange(7 / 2): pass\n", "--python2").codes == ["M108"]


def test_a_notebook_is_converted_cell_by_cell(run):
    imports, _, rest = PIPELINE.partition("\n\n")
    original = saved(f"%matplotlib inline\n{imports}", f"!ls\n{rest}")
    summary = run({"n.ipynb": original}, "--python2")
    assert summary.flows == ["native"]
    assert (2, 9, "M108") in [(one["cell"], one["line"], one["code"]) for one in summary.findings]
    first, second = ("".join(cell["source"]) for cell in json.loads(text("n.ipynb"))["cells"])
    assert (first.startswith("%matplotlib inline\n"), "from functools import reduce" in first) == (True, True)
    assert (second.startswith("!ls\n"), 'print("number", ' in second) == (True, True)
    assert run({}).codes == ["M108"]
    undo(Path.cwd())
    assert Path("n.ipynb").read_bytes() == original


def test_the_flag_says_so_if_it_finds_no_python2(run):
    run("print(7 / 2)\n")
    assert "found no file to convert" in migrate(Path(), "--python2").stderr


def test_fissix_is_loaded_only_for_python2(run):
    run("print(1)\n")
    command = [sys.executable, "-X", "importtime", "-m", "migrate_tfdata", "--python2", "."]
    assert "fissix" not in subprocess.run(command, capture_output=True, text=True, check=True).stderr
